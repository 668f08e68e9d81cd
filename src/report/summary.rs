//! What was seen in each layer, in a few words.

use std::time::Duration;

use crate::{
    base::{Layer, wording},
    diagnosis::{Diagnosis, Status},
    evidence::{Transport, summary::shape},
    mcp::Era,
    rules::{self, Severity, View},
};

pub(super) fn of(layer: Layer, view: &View, diagnosis: &Diagnosis) -> String {
    match diagnosis.layers.get(layer) {
        Status::Failed => codes(diagnosis, layer, Severity::Error),
        Status::Stopped => codes(diagnosis, layer, Severity::Stop),
        Status::Blocked => "not reached".to_owned(),
        Status::Skipped => why_skipped(layer, view).to_owned(),
        Status::Passed | Status::Warned => {
            seen(layer, view).unwrap_or_else(|| codes(diagnosis, layer, Severity::Warning))
        }
    }
}

/// The codes of a layer's findings of one severity.
fn codes(diagnosis: &Diagnosis, layer: Layer, severity: Severity) -> String {
    let mut codes: Vec<&str> = diagnosis
        .findings
        .iter()
        .filter(|finding| finding.layer == layer && finding.severity == severity)
        .map(|finding| finding.rule.code)
        .collect();
    codes.dedup();
    wording::list(codes)
}

fn why_skipped(layer: Layer, view: &View) -> &'static str {
    match layer {
        Layer::Config => "no config file was read",
        Layer::Launch if view.target.remote().is_some() => "a URL starts nothing",
        Layer::Auth if view.target.launch().is_some() => "stdio has none",
        Layer::Auth if view.heard() => "no credential was given or asked for",
        Layer::Tools if view.revision().is_some() => "none were listed",
        Layer::Call if rules::call::untested(view).is_some() => "the tool is untested",
        Layer::Call if rules::call::fetch::judged(view).next().is_some() => {
            "nothing could be fetched"
        }
        Layer::Call if view.options.sweep => "nothing more to fetch, and no tool was called",
        Layer::Call => "no tool was called",
        _ => "not checked",
    }
}

fn seen(layer: Layer, view: &View) -> Option<String> {
    match layer {
        Layer::Transport | Layer::Protocol if !view.heard() && view.is_logged_as_connected() => {
            Some("the log says that the client connected".to_owned())
        }
        Layer::Config => Some(format!("read as {} reads it", view.target.client?.name)),
        Layer::Launch => Some(launch(view)),
        Layer::Transport => match view.transport()? {
            Transport::Stdio => Some("stdio, one JSON-RPC message a line".to_owned()),
            _ => rules::transport::http::route_summary(view),
        },
        Layer::Auth if view.revision().is_some() => Some("the credential was accepted".to_owned()),
        Layer::Auth => None,
        Layer::Protocol => eras(view),
        Layer::Tools => tools(view),
        Layer::Call => calls(view),
    }
}

fn calls(view: &View) -> Option<String> {
    let call = rules::call::verification(view).or_else(|| rules::call::outcome(view).map(shape));
    match (call, rules::call::fetch::summary(view)) {
        (Some(call), Some(fetched)) => Some(format!("{call}; {fetched}")),
        (call, fetched) => call.or(fetched),
    }
}

/// How long the first answer took.
pub(super) fn startup(view: &View) -> Option<Duration> {
    view.ordinary()
        .find_map(|conversation| conversation.exchanges.first()?.latency())
}

fn launch(view: &View) -> String {
    match startup(view) {
        Some(time) => format!("started, and answered in {}", wording::duration(time)),
        None => "started".to_owned(),
    }
}

fn tools(view: &View) -> Option<String> {
    let names = view.listing()?.tools.iter().map(|tool| tool.name());
    let count = wording::count(view.tools().len(), "tool");
    if (1..=4).contains(&view.tools().len()) {
        return Some(format!("{count}: {}", wording::list(names)));
    }
    Some(count)
}

/// Which kinds of client can connect.
fn eras(view: &View) -> Option<String> {
    let summary = match (view.revision_in(Era::Legacy), view.revision_in(Era::Modern)) {
        (Some(legacy), Some(modern)) => {
            format!("{modern} and {legacy}: modern and legacy clients can connect")
        }
        (Some(legacy), None) if was_tried(view, Era::Modern) => {
            format!("{legacy}: legacy clients can connect, and those that fall back")
        }
        (None, Some(modern)) if was_tried(view, Era::Legacy) => {
            format!("{modern}: only modern clients can connect")
        }
        (Some(only), None) | (None, Some(only)) => {
            format!("{only}; the {} era was not tried", only.era().other())
        }
        (None, None) => return None,
    };
    Some(summary)
}

fn was_tried(view: &View, era: Era) -> bool {
    view.handshakes.iter().any(|handshake| handshake.era == era)
}
