//! A server that prints a secret is asked for nothing more. Its runs go on, since they may find a
//! worse fault.

use std::{borrow::Cow, collections::BTreeMap};

use super::{Mode, Situation};
use crate::{
    base::secrets::PrivateKind,
    evidence::{Event, FramingError, Run, http::HttpEvent},
    mcp::Message,
    redact::Redactor,
};

/// Addresses that banners and licences print, which belong to no person.
const ROLES: [&str; 12] = [
    "support", "help", "info", "contact", "sales", "security", "noreply", "no-reply", "hello",
    "team", "feedback", "admin",
];

/// What a server gives away: the first line that shows each secret, and the first that shows an
/// e-mail address.
#[derive(Default)]
pub(crate) struct Exposed {
    pub secrets: BTreeMap<PrintedSecret, PrintedLine>,
    pub email: Option<PrintedLine>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum PrintedSecret {
    /// A credential that the user gave, by the name of what held it.
    Given(String),
    /// Another credential, by what it is.
    Recognised(&'static str),
}

pub(crate) struct PrintedLine {
    pub outlet: Outlet,
    pub text: String,
}

/// Where a server writes anything but a result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outlet {
    Stderr,
    StrayOutput,
    HttpBody,
    LogMessage,
    ToolError,
    Error,
}

pub(crate) fn holds(situation: &Situation) -> bool {
    is_enforced(situation) && !exposed(situation).secrets.is_empty()
}

/// Whether a printed secret stops the check. What is already over, such as a saved log, cannot be
/// stopped.
pub(crate) fn is_enforced(situation: &Situation) -> bool {
    matches!(situation.options.mode, Mode::Check | Mode::Conform)
        && !situation.options.allow.keep_going
}

/// Asks this gate's question of each operation in a long list, between two steps of the plan.
#[derive(Debug)]
pub(crate) struct SecretWatch(Redactor);

impl SecretWatch {
    /// `None` if a printed secret would stop nothing.
    pub(crate) fn new(situation: &Situation) -> Option<Self> {
        if !is_enforced(situation) {
            return None;
        }
        Some(Self(situation.redactor_for_given()))
    }

    pub(crate) fn sees_secret_in(&self, run: &Run) -> bool {
        let mut exposed = Exposed::default();
        for (outlet, text) in outputs(run) {
            exposed.search(outlet, &text, &self.0);
        }
        !exposed.secrets.is_empty()
    }
}

pub(crate) fn exposed(situation: &Situation) -> Exposed {
    let mut exposed = Exposed::default();
    let outputs: Vec<_> = situation
        .ordinary()
        .flat_map(|conversation| outputs(conversation.run))
        .collect();
    if outputs.is_empty() {
        return exposed;
    }
    let redactor = situation.redactor_for_given();
    for (outlet, text) in outputs {
        exposed.search(outlet, &text, &redactor);
    }
    exposed
}

fn outputs(run: &Run) -> impl Iterator<Item = (Outlet, Cow<'_, str>)> {
    let events = run.iter().filter_map(|event| match event {
        Event::Malformed(noise) if noise.error == FramingError::Noise => {
            Some((Outlet::StrayOutput, noise.text.as_str().into()))
        }
        Event::Http(HttpEvent::Body(body)) => Some((Outlet::HttpBody, body.as_str().into())),
        Event::Received(message) => {
            error_or_log(message).map(|(outlet, text)| (outlet, text.into()))
        }
        _ => None,
    });
    let stderr = (Outlet::Stderr, Cow::from(run.stderr.text()));
    std::iter::once(stderr)
        .chain(events)
        .filter(|(_, text)| !text.is_empty())
}

fn error_or_log(message: &Message) -> Option<(Outlet, String)> {
    if message.method() == Some("notifications/message") {
        return Some((Outlet::LogMessage, message.params()["data"].to_string()));
    }
    if let Some(result) = message.result().filter(|result| result["isError"] == true) {
        let texts = result["content"]
            .as_array()?
            .iter()
            .filter_map(|block| block["text"].as_str());
        return Some((Outlet::ToolError, texts.collect::<Vec<_>>().join("\n")));
    }
    Some((Outlet::Error, message.error_text()?))
}

impl Exposed {
    fn search(&mut self, outlet: Outlet, text: &str, redactor: &Redactor) {
        let matches = redactor.find(text);
        let of_given = matches
            .iter()
            .filter(|found| matches!(found.kind, PrivateKind::Given(_)));
        let given: BTreeMap<_, _> = of_given
            .map(|found| (found.span.start, found.span.end))
            .collect();
        for found in &matches {
            let span = &found.span;
            let overlaps_given = given
                .range(..span.end)
                .next_back()
                .is_some_and(|(_, &end)| end > span.start);
            let secret = match found.kind {
                PrivateKind::Given(name) => PrintedSecret::Given(name.to_owned()),
                // A web page may rightly hold a public key or an address, so there only the user's
                // own count.
                _ if outlet == Outlet::HttpBody => continue,
                PrivateKind::Recognised(what) if !overlaps_given => PrintedSecret::Recognised(what),
                PrivateKind::Email if is_personal(&text[span.clone()]) => {
                    self.email
                        .get_or_insert_with(|| line_at(outlet, text, span.start));
                    continue;
                }
                _ => continue,
            };
            self.secrets
                .entry(secret)
                .or_insert_with(|| line_at(outlet, text, span.start));
        }
    }
}

fn line_at(outlet: Outlet, text: &str, at: usize) -> PrintedLine {
    let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    PrintedLine {
        outlet,
        text: line.trim().to_owned(),
    }
}

fn is_personal(address: &str) -> bool {
    let Some((local, _)) = address.split_once('@') else {
        return true;
    };
    !ROLES.iter().any(|role| local.eq_ignore_ascii_case(role))
}
