//! Sessions that a server forgets, or cannot have two of.

mod expiry;

use super::failed::{HttpFailure, blame};
use crate::{
    evidence::{Exchange, http::SESSION_HEADER},
    mcp,
    rules::{Finding, Findings, View, call::load::circumstances},
};

const SESSIONS: &str = spec!("2025-11-25", "basic/transports#session-management");
const NEW_EACH_TIME: &str = "Create a new server object and transport for each session, or for \
    each request if it is stateless";
const STICKY_SESSIONS: &str = "Route each session to one replica (sticky sessions on \
    `Mcp-Session-Id`), or run the server stateless";

rules! {
    /// The server does not know a session that it has only just issued.
    ///
    /// Sessions live in one process's memory, and the next request reached another replica, worker
    /// or serverless instance. It fails now and then, and only in production. Run the server
    /// stateless, route each session to one replica, or run one replica.
    SESSION_LOST = "session-lost", Transport, "The server forgets its sessions", SESSIONS,
        owner: Server, rank: Symptom, supersedes: [transport::http::path::ENDPOINT_NOT_FOUND];

    /// A session that had worked is unknown to the server after a pause, or in the middle of a load
    /// test, and stays unknown on new connections.
    ///
    /// The server has a time limit for sessions, ends one when its stream closes, or has restarted.
    /// A client should then start a new session, but several fail every call until the user
    /// reconnects. Keep sessions for hours, or run the server stateless.
    SESSION_EXPIRED = "session-expired", Transport, "A session expires", SESSIONS,
        owner: Server, rank: Symptom, supersedes: [transport::http::path::ENDPOINT_NOT_FOUND];

    /// Requests that overlap fail before they reach the tool, and the same request works alone.
    ///
    /// A stateless server on the TypeScript SDK connects one server object to each request's
    /// transport, and an object takes one at a time. Its log says `Already connected to a
    /// transport`. Create the server object inside the request handler.
    SERVER_OBJECT_SHARED = "server-object-shared", Transport,
        "Overlapping requests share one server object", SESSIONS,
        owner: Server, rank: Symptom;

    /// The server works once: for its first client, or its first request.
    ///
    /// One transport or server object is shared by all. The log says `Server already initialized`,
    /// `Already connected to a transport` or `Stateless transport cannot be reused across
    /// requests`. Create them for each session or request. A check uses up that one turn, so
    /// restart the server after it.
    SINGLE_USE = "single-use", Transport, "The server serves only one client or request", SESSIONS,
        owner: Server, rank: Symptom,
        supersedes: [protocol::probe::PROBE_CRASHES_SERVER, protocol::probe::PROBE_IGNORED];
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    blame(view, found, |failed| {
        let finding = shared_object(failed)
            .or_else(|| single_use(failed))
            .or_else(|| expiry::explain(failed))
            .or_else(|| lost(failed))?;
        Some(finding.evidence_lines(failed.lines()))
    });
}

fn shared_object(failed: &HttpFailure) -> Option<Finding> {
    const INSIDE: &str = "Create the server object inside the request handler, as its transport is";
    if !circumstances::has_overlapped(failed.view, failed.exchange)
        || failed.trace.status != Some(500)
    {
        return None;
    }
    if failed.is_used_up() {
        let message = "requests that overlap fail, because they share one server object";
        return Some(SERVER_OBJECT_SHARED.error(message).fix(INSIDE));
    }
    // The SDK answers a tool's own failure under the request's id, and never with a 500. Node
    // names no `Server`, and a session has an object of its own.
    let is_likely = !failed.is_answered()
        && failed.trace.sent_header(SESSION_HEADER).is_none()
        && failed.trace.header("server").is_none()
        && circumstances::works_at_times(failed.view, failed.exchange);
    let finding = SERVER_OBJECT_SHARED
        .error(
            "requests that overlap fail before they reach the tool, most likely because they share \
             one server object",
        )
        .fix(format!(
            "If the server's log says `Already connected to a transport`, that is the cause. \
             {INSIDE}. Any other exception there is the cause instead"
        ));
    is_likely.then_some(finding)
}

fn single_use(failed: &HttpFailure) -> Option<Finding> {
    const USED_BY_US: &str = "This check used up its one turn, so restart it";
    const USED_BEFORE: &str = "Until then, restart it for each client";
    let (message, restart) = if failed.refuses_second_client() {
        (
            "the server accepted one client, and fails for the next",
            USED_BY_US,
        )
    } else if fails_after_first_request(failed) {
        (
            "the server answered one request, and fails on every later one",
            USED_BY_US,
        )
    } else if failed.is_used_up() {
        (
            "the server has had a client already, and accepts no other",
            USED_BEFORE,
        )
    } else {
        return None;
    };
    let fix = format!("{NEW_EACH_TIME}. {restart}");
    Some(SINGLE_USE.error(message).fix(fix))
}

fn fails_after_first_request(failed: &HttpFailure) -> bool {
    let mut exchanges = failed.view.exchanges();
    let first_worked = exchanges
        .next()
        .is_some_and(|first| first.reply.is_some() && first.status() < Some(500));
    // A handler can fail on a request for many reasons, but hardly on a notification, or without a
    // word.
    let is_telling = failed.exchange.request.is_notification()
        || (failed.error.is_none() && failed.trace.body == Some(""));
    first_worked
        && is_telling
        && !failed.is_first()
        && exchanges.all(|later: &Exchange| later.status() == Some(500))
}

fn lost(failed: &HttpFailure) -> Option<Finding> {
    if !failed.has_unknown_session() {
        return None;
    }
    let mut later = failed
        .view
        .exchanges()
        .filter(|exchange| ![mcp::INITIALIZE, mcp::DISCOVER].contains(&exchange.method()));
    let fix = if later.any(|exchange| exchange.status().is_some_and(|status| status < 300)) {
        STICKY_SESSIONS
    } else {
        "Run the server stateless, or keep each session's transport between requests. With several \
         replicas or workers, make the load balancer sticky on `Mcp-Session-Id`"
    };
    Some(
        SESSION_LOST
            .error("the server does not know the session that it issued a moment ago")
            .fix(fix),
    )
}
