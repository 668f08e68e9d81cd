//! What clients ask for beside the tools as they connect: resources, prompts and a log level.

use std::collections::HashSet;

use super::{
    examples,
    listing::{DECLARED_LIST_FAILED, handshake_of, has_failed, is_unknown_method, last_words},
};
use crate::{
    base::wording::list,
    clients::Lapse,
    evidence::{Exchange, oauth::mentions},
    mcp::{self, List, Message},
    rules::{
        About, Finding, View,
        complaint::{Complaint, Trouble},
        launch::last_error,
    },
};

/// How a server says that it has no handler, if not with the code for that.
const UNSERVED: &[&str] = &[
    "method not found",
    "unknown method",
    "unsupported method",
    "not implemented",
    "not supported",
];

#[rustfmt::skip]
const OF_DATABASE: &[&str] = &[
    "internal error", "internal server error", "aggregateerror", "database", "connection", "pool",
    "ssl", "certificate", "timeout",
];

/// Why a request failed, from the most serious to the least.
enum Failure {
    Death,
    /// The error shows a fault that the tools share.
    Shared(Complaint),
    /// The error shows nothing, and the entry names a database.
    Database(Complaint),
    Other(Option<Complaint>),
    Unserved,
}

/// One finding for the worst of the failures, with all of them as its evidence.
pub(super) fn failed(view: &View) -> Option<Finding> {
    let failures: Vec<(&Exchange, Failure)> = view
        .exchanges()
        .filter(|exchange| is_declared(view, exchange) && has_failed(exchange))
        .map(|exchange| (exchange, Failure::of(view, exchange)))
        .filter(|(exchange, failure)| !is_without_templates(exchange, failure))
        .collect();
    let (worst, failure) = failures.iter().min_by_key(|(_, failure)| failure.order())?;
    let others = failures
        .iter()
        .filter(|(exchange, _)| exchange.method() != worst.method())
        .map(|(exchange, _)| exchange.describe());
    let finding = describe(worst, failure)
        .evidence(worst.describe())
        .evidence_lines(examples(others.collect::<Vec<_>>().into_iter()))
        .evidence_lines(last_words(worst));
    let finding = weigh(view, finding, worst, failure);
    if fails_like_tools(view, worst) {
        return Some(finding);
    }
    Some(finding.about([About::exchange(worst)]))
}

fn weigh(view: &View, finding: Finding, exchange: &Exchange, failure: &Failure) -> Finding {
    if exchange.method() == mcp::SET_LOG_LEVEL {
        return match exchange.status() {
            Some(400..) => view.weigh(finding, Lapse::LogLevelRefused),
            _ => finding,
        };
    }
    match failure {
        Failure::Death => view.weigh(finding, Lapse::OtherListKills),
        Failure::Other(_) => view.weigh(finding, Lapse::OtherListFails),
        // Only the code tells a client that there is no handler.
        Failure::Unserved if !is_unknown_method(exchange) => {
            view.weigh(finding, Lapse::OtherListFails)
        }
        Failure::Unserved | Failure::Shared(_) | Failure::Database(_) => finding,
    }
}

/// A list whose pages name a cursor twice.
pub(super) fn endless(view: &View) -> Option<Finding> {
    let mut seen = HashSet::new();
    let page = view.exchanges().find(|page| {
        let cursor = page.reply.and_then(Message::next_cursor);
        // Each walk starts afresh.
        if page.request.params()["cursor"].is_null() {
            seen.clear();
        }
        is_declared(view, page) && cursor.is_some_and(|cursor| !seen.insert(cursor))
    })?;
    let method = page.method();
    let finding = DECLARED_LIST_FAILED
        .warning(format!(
            "`{method}` never ends, and a client that follows cursors stalls on it"
        ))
        .about([About::exchange(page)])
        .evidence(format!(
            "{method}: a page repeats the `nextCursor` of an earlier one"
        ))
        .fix("Return the page that `params.cursor` names, and leave `nextCursor` out of the last");
    Some(view.weigh(finding, Lapse::OtherListFails))
}

impl Failure {
    fn of(view: &View, exchange: &Exchange) -> Self {
        if exchange.death().is_some() {
            return Self::Death;
        }
        let Some(words) = exchange.reply.and_then(Message::error_text) else {
            return Self::Other(None);
        };
        if is_unknown_method(exchange) || mentions(&words, UNSERVED) {
            return Self::Unserved;
        }
        // The same credential got the tools, so it only lacks the scope for this.
        if matches!(exchange.status(), Some(401 | 403)) || List::of(exchange.method()).is_none() {
            return Self::Other(None);
        }
        // Several SDKs keep the reason to stderr.
        let complaint = Complaint::read(view, &words)
            .or_else(|| Complaint::naming(view, &last_error(exchange.run)?));
        match complaint {
            Some(complaint) if complaint.is_of_setup() => Self::Shared(complaint),
            None if may_be_of_database(exchange) => {
                Complaint::of_database(view).map_or(Self::Other(None), Self::Database)
            }
            complaint => Self::Other(complaint),
        }
    }

    fn order(&self) -> u8 {
        match self {
            Self::Death => 0,
            Self::Shared(_) => 1,
            Self::Database(_) => 2,
            Self::Other(_) => 3,
            Self::Unserved => 4,
        }
    }
}

/// Whether an error is a driver's, or says nothing. Node.js gives no message for a connection that
/// was refused at several addresses.
fn may_be_of_database(exchange: &Exchange) -> bool {
    let error = exchange.reply.and_then(Message::error);
    let message = error.and_then(|error| error["message"].as_str());
    message.is_none_or(|message| message.is_empty() || mentions(message, OF_DATABASE))
}

fn describe(exchange: &Exchange, failure: &Failure) -> Finding {
    let method = exchange.method();
    let capability = capability(method).unwrap_or_default();
    let answer = match List::of(method) {
        Some(_) => "a list, even an empty one",
        None => "an empty result",
    };
    let serve =
        format!("Answer `{method}` with {answer}, or remove `{capability}` from the capabilities");
    let declares = format!("the server declares `{capability}`, but `{method}` fails");
    match failure {
        Failure::Death => DECLARED_LIST_FAILED
            .error(format!("the server dies on `{method}`, which clients send as they connect"))
            .fix(serve),
        Failure::Shared(complaint) => {
            let why = list(complaint.trouble.map(Trouble::describe));
            complaint.advise(DECLARED_LIST_FAILED.error(format!(
                "the server connects, but `{method}` shows that {why}"
            )))
        }
        Failure::Database(complaint) => complaint.advise(DECLARED_LIST_FAILED.error(format!(
            "the server connects, but `{method}` fails, most likely since it cannot use its database"
        ))),
        Failure::Other(Some(complaint)) => complaint.advise(DECLARED_LIST_FAILED.warning(declares)),
        Failure::Other(None) | Failure::Unserved => DECLARED_LIST_FAILED.warning(declares).fix(serve),
    }
}

/// The capability with which a server promises to serve `method`.
fn capability(method: &str) -> Option<&'static str> {
    match method {
        mcp::SET_LOG_LEVEL => Some("logging"),
        mcp::TOOLS_LIST => None,
        _ => List::of(method).map(|list| list.capability),
    }
}

fn is_declared(view: &View, exchange: &Exchange) -> bool {
    capability(exchange.method()).is_some_and(|capability| {
        handshake_of(view, exchange)
            .is_some_and(|handshake| !handshake.capabilities()[capability].is_null())
    })
}

/// Many servers that have resources have no handler for templates, which clients put up with.
fn is_without_templates(exchange: &Exchange, failure: &Failure) -> bool {
    exchange.method() == "resources/templates/list" && matches!(failure, Failure::Unserved)
}

/// Whether `tools/list` failed in the same way, so that the two are one fault.
fn fails_like_tools(view: &View, failed: &Exchange) -> bool {
    let error = failed.reply.and_then(Message::error_text);
    let mut pages = view.listings.iter().flat_map(|listing| &listing.pages);
    pages.any(|page| has_failed(page) && page.reply.and_then(Message::error_text) == error)
}
