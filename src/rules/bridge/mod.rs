//! A bridge such as `mcp-remote` fails because of the URL behind it.

mod advice;

use super::{
    Finding, Findings, Investigation, Precedence, Rank, Rule, RuleGroup, RuleSet, Severity, View,
    launch::{self, crash},
    privacy,
    tools::listing,
    transport::{
        NO_RESPONSE,
        http::{gate, tls},
    },
};
use crate::{
    base::{Layer, Location},
    clients::Field,
    target::Bridge,
};

rules! {
    /// The entry runs a bridge, such as `mcp-remote`, which passes the conversation on to a URL.
    /// When a bridge fails, its URL is checked with the bridge's own headers and transport, and a
    /// fault there becomes the root cause.
    ///
    /// This note says that the URL did not explain the failure, so look at the bridge itself: its
    /// options, its version and its runtime.
    BRIDGE_FOLLOWED = "bridge-followed", Transport, "The URL behind the bridge was checked too",
        "https://github.com/punkpeye/mcp-remote",
        owner: User;
}

pub(crate) static GROUPS: &[RuleGroup] = &[RuleGroup {
    rules: RULES,
    check,
}];

/// A finished check of a bridge's URL.
#[derive(Debug)]
pub(crate) struct Behind {
    pub investigation: Investigation,
    /// The root cause first.
    pub findings: Vec<Finding>,
}

impl Behind {
    fn root_cause(&self) -> Option<&Finding> {
        self.findings.first().filter(|first| first.is_cause())
    }
}

/// What a bridge shows when its URL fails it: it ends, is silent, or passes on an error.
pub(crate) struct Symptoms;

impl RuleSet for Symptoms {
    fn includes(&self, rule: &Rule) -> bool {
        let ends = [&crash::CRASHED_AT_START, &crash::SILENT_EXIT];
        match rule.layer {
            Layer::Config | Layer::Call => false,
            Layer::Launch => ends.contains(&rule),
            Layer::Transport => rule == &NO_RESPONSE,
            Layer::Auth => !privacy::logs::RULES.includes(rule),
            Layer::Protocol => true,
            Layer::Tools => listing::RULES.includes(rule),
        }
    }
}

static AS_CAUSE: Precedence = Precedence {
    rank: Rank::Cause,
    supersedes: &[&Symptoms],
};

fn check(view: &View, found: &mut Findings) {
    let Some((bridge, behind)) = view.bridge().zip(view.investigation.behind.as_deref()) else {
        return;
    };
    let url_view = View::new(&behind.investigation);
    let Some(cause) = cause(&bridge, behind, view) else {
        return found.push(no_explanation(&bridge, behind));
    };
    let name = bridge.kind.name;
    let finding = Finding {
        message: format!("behind `{name}`, {}", cause.message),
        precedence: AS_CAUSE,
        about: Vec::new(),
        location: place(&cause, &bridge, view),
        ..cause
    };
    let said = view.runs.first().and_then(launch::last_error);
    let finding = finding
        .evidence_lines(said.map(|line| format!("`{name}` said: {line}")))
        .evidence("its URL was checked directly, with the same headers and transport");
    found.push(advice::for_bridge(finding, &bridge, &url_view));
}

/// Whether the target is a bridge whose URL has shown why it fails.
pub(crate) fn is_explained(view: &View) -> bool {
    let behind = view.investigation.behind.as_deref();
    let cause = behind.and_then(|behind| cause(&view.bridge()?, behind, view));
    cause.is_some()
}

fn cause(bridge: &Bridge, behind: &Behind, view: &View) -> Option<Finding> {
    fault(bridge, behind).filter(|fault| explains(fault, bridge, view))
}

/// What is wrong at the URL, for a bridge of this kind.
fn fault(bridge: &Bridge, behind: &Behind) -> Option<Finding> {
    let mut findings = behind.findings.iter();
    if bridge.kind.is_node
        && let Some(untrusted) = findings.find(|it| it.rule == &tls::TLS_UNTRUSTED_BY_NODE)
    {
        return Some(Finding {
            severity: Severity::Error,
            ..untrusted.clone()
        });
    }
    behind.root_cause().cloned()
}

/// Whether the bridge would have met `cause` too.
fn explains(cause: &Finding, bridge: &Bridge, view: &View) -> bool {
    // What a check refuses to send, the bridge does send.
    if gate::RULES.includes(cause.rule) || privacy::logs::RULES.includes(cause.rule) {
        return false;
    }
    if tls::RULES.includes(cause.rule) {
        return !bridge.has_own_trust();
    }
    match cause.layer {
        // It may have the token of an earlier login, or one from elsewhere.
        Layer::Auth if bridge.kind.logs_in || bridge.has_unknown_credential() => {
            was_refused(view) && !bridge.has_unknown_credential()
        }
        Layer::Tools => listing::RULES.includes(cause.rule),
        _ => true,
    }
}

/// Whether the bridge's own words show that it lacks a login, or that its credential was refused.
fn was_refused(view: &View) -> bool {
    const SIGNS: [&str; 7] = [
        "authorize",
        "for authorization",
        "authentication",
        "forbidden",
        "oauth error",
        "401",
        "403",
    ];
    let errors = view.exchanges().filter_map(|it| it.reply?.error_text());
    let stderr = view.runs.iter().map(|run| run.stderr.text().to_string());
    stderr.chain(errors).any(|text| {
        let text = text.to_lowercase();
        SIGNS.iter().any(|sign| text.contains(sign))
    })
}

/// The argument to look at.
fn place(cause: &Finding, bridge: &Bridge, view: &View) -> Option<Location> {
    let facts = view.config.as_ref()?;
    let credential = bridge.credential_word();
    let word = credential
        .filter(|_| cause.layer == Layer::Auth)
        .unwrap_or(bridge.url_word());
    let mut args = facts.entry.as_ref()?.settings_of(Field::Args);
    let setting = args.find(|setting| setting.value.contains(word))?;
    Some(facts.file.location(&setting.span))
}

fn no_explanation(bridge: &Bridge, behind: &Behind) -> Finding {
    let name = bridge.kind.name;
    match behind.root_cause() {
        None => BRIDGE_FOLLOWED.note(format!(
            "the URL works without `{name}`, so the fault is in the bridge or its options"
        )),
        Some(cause) => BRIDGE_FOLLOWED
            .note(format!(
                "the URL could not be checked as `{name}` uses it, so the fault may be in either"
            ))
            .evidence(format!("{}: {}", cause.rule.code, cause.message)),
    }
}
