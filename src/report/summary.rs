//! What was seen in each layer, in a few words.

use crate::{
    base::{Layer, wording},
    diagnosis::{Diagnosis, Status},
    evidence::{Transport, summary::shape},
    mcp::Era,
    rules::{self, Severity, View},
};

pub(super) fn of(layer: Layer, view: &View, diagnosis: &Diagnosis) -> String {
    let codes = |severity| {
        let here = diagnosis
            .findings
            .iter()
            .filter(|finding| finding.layer == layer && finding.severity == severity);
        let mut codes: Vec<&str> = here.map(|finding| finding.rule.code).collect();
        codes.dedup();
        wording::list(codes)
    };
    match diagnosis.layers.get(layer) {
        Status::Failed => codes(Severity::Error),
        Status::Stopped => codes(Severity::Stop),
        Status::Blocked => "not reached".to_owned(),
        Status::Skipped => why_skipped(layer, view).to_owned(),
        Status::Passed | Status::Warned => {
            seen(layer, view).unwrap_or_else(|| codes(Severity::Warning))
        }
    }
}

fn why_skipped(layer: Layer, view: &View) -> &'static str {
    match layer {
        Layer::Config => "no config file was read",
        Layer::Launch if view.target.remote().is_some() => "a URL starts nothing",
        Layer::Auth if view.target.launch().is_some() => "stdio has none",
        Layer::Auth if view.heard() => "no credential was given or asked for",
        Layer::Tools if view.revision().is_some() => "none were listed",
        Layer::Call => "no tool was called",
        _ => "not checked",
    }
}

fn seen(layer: Layer, view: &View) -> Option<String> {
    Some(match layer {
        Layer::Transport | Layer::Protocol if !view.heard() && view.is_logged_as_connected() => {
            "the log says that the client connected".to_owned()
        }
        Layer::Config => format!("read as {} reads it", view.target.client?.name),
        Layer::Launch => match view
            .ordinary()
            .find_map(|conversation| conversation.exchanges.first()?.latency())
        {
            Some(time) => format!("started, and answered in {}", wording::duration(time)),
            None => "started".to_owned(),
        },
        Layer::Transport => match view.transport()? {
            Transport::Stdio => "stdio, one JSON-RPC message a line".to_owned(),
            _ => rules::transport::http::route_summary(view)?,
        },
        Layer::Auth => view
            .revision()
            .map(|_| "the credential was accepted".to_owned())?,
        Layer::Protocol => eras(view)?,
        Layer::Tools => {
            let names = view.listing()?.tools.iter().map(|tool| tool.name());
            let count = wording::count(view.tools().len(), "tool");
            if (1..=4).contains(&view.tools().len()) {
                format!("{count}: {}", wording::list(names))
            } else {
                count
            }
        }
        Layer::Call => {
            rules::call::verification(view).or_else(|| Some(shape(rules::call::outcome(view)?)))?
        }
    })
}

/// Which kinds of client can connect.
fn eras(view: &View) -> Option<String> {
    let was_tried = |era| view.handshakes.iter().any(|handshake| handshake.era == era);
    Some(
        match (view.revision_in(Era::Legacy), view.revision_in(Era::Modern)) {
            (Some(legacy), Some(modern)) => {
                format!("{modern} and {legacy}: modern and legacy clients can connect")
            }
            (Some(legacy), None) if was_tried(Era::Modern) => {
                format!("{legacy}: legacy clients can connect, and those that fall back")
            }
            (None, Some(modern)) if was_tried(Era::Legacy) => {
                format!("{modern}: only modern clients can connect")
            }
            (Some(only), None) | (None, Some(only)) => {
                format!("{only}; the {} era was not tried", only.era().other())
            }
            (None, None) => return None,
        },
    )
}
