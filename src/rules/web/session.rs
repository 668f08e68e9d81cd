//! Sessions that a server forgets, or cannot have two of.

use super::hitch::{Hitch, blame};
use crate::{
    evidence::{Carrier, Exchange, http::SESSION_HEADER},
    mcp,
    rules::{Finding, Findings, View},
};

const SESSIONS: &str = spec!("2025-11-25", "basic/transports#session-management");
const NEW_EACH_TIME: &str =
    "Create a new server object and transport for each session, or for each request if it is stateless";

rules! {
    /// The server does not know a session that it has only just issued.
    ///
    /// Sessions live in one process's memory, and the next request reached another replica, worker or
    /// serverless instance. It fails now and then, and only in production. Run the server stateless, route
    /// each session to one replica, or run one replica.
    SESSION_LOST = "session-lost", Transport, "The server forgets its sessions", SESSIONS;

    /// The server works once: for its first client, or its first request.
    ///
    /// One transport or server object is shared by all. The log says `Server already initialized`,
    /// `Already connected to a transport` or `Stateless transport cannot be reused across requests`. Create
    /// them for each session or request. A check uses up that one turn, so restart the server after it.
    SINGLE_USE = "single-use", Transport, "The server serves only one client or request", SESSIONS;
}

pub fn check(view: &View, found: &mut Findings) {
    blame(view, found, |hitch| {
        Some(single_use(hitch).or_else(|| lost(hitch))?.evidence_lines(hitch.lines()).blocking())
    });
}

fn single_use(hitch: &Hitch) -> Option<Finding> {
    let admits_it = hitch.says(&["already initialized", "already connected to a transport", "cannot be reused"]);
    let broke = hitch.trace.status.map_or(hitch.trace.failure.is_some(), |status| matches!(status, 400 | 409 | 500));
    let is_initialize = hitch.exchange.method() == mcp::INITIALIZE;
    let (message, used_by_us) = if hitch.is_second_client() && (broke || admits_it) {
        ("the server accepted one client, and fails for the next", true)
    } else if fails_after_first_request(hitch) {
        ("the server answered one request, and fails on every later one", true)
    } else if admits_it && (is_initialize || hitch.trace.status == Some(500)) {
        ("the server has had a client already, and accepts no other", false)
    } else {
        return None;
    };
    let restart = if used_by_us {
        "This check used up its one turn, so restart it"
    } else {
        "Until then, restart it for each client"
    };
    Some(SINGLE_USE.error(message).fix(format!("{NEW_EACH_TIME}. {restart}")))
}

fn fails_after_first_request(hitch: &Hitch) -> bool {
    let mut exchanges = hitch.view.exchanges();
    let first_worked = exchanges.next().is_some_and(|first| first.reply.is_some() && first.status() < Some(500));
    // A handler can fail on a request for many reasons, but hardly on a notification, or without a word.
    let is_telling = hitch.exchange.request.is_notification() || hitch.error.is_none() && hitch.trace.body == Some("");
    first_worked && is_telling && !hitch.is_first() && exchanges.all(|later: &Exchange| later.status() == Some(500))
}

fn lost(hitch: &Hitch) -> Option<Finding> {
    let has_session =
        hitch.trace.sent_header(SESSION_HEADER).is_some() || hitch.exchange.run.carrier == Carrier::OldSse;
    let is_unknown = match hitch.trace.status.filter(|_| has_session && hitch.trace.verb == "POST")? {
        404 if hitch.code() != Some(mcp::METHOD_NOT_FOUND) && !hitch.is_answered() => true,
        404 => hitch.says(&["session"]),
        400..600 => {
            hitch.says(&["session", "server not initialized", "no transport found"])
                && hitch.exchange.method() != mcp::TOOLS_CALL
        }
        _ => false,
    };
    let mut later =
        hitch.view.exchanges().filter(|exchange| ![mcp::INITIALIZE, mcp::DISCOVER].contains(&exchange.method()));
    let fix = if later.any(|exchange| exchange.status().is_some_and(|status| status < 300)) {
        "Route each session to one replica (sticky sessions on `Mcp-Session-Id`), or run the server stateless"
    } else {
        "Run the server stateless, or keep each session's transport between requests. With several replicas or \
         workers, make the load balancer sticky on `Mcp-Session-Id`"
    };
    is_unknown.then(|| SESSION_LOST.error("the server does not know the session that it issued a moment ago").fix(fix))
}
