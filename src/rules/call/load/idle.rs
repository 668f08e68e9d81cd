//! What goes wrong while a client is connected and asks for nothing.

use super::circumstances;
use crate::{
    base::wording::duration,
    evidence::{
        Event, Exchange, Exit, Occasion, Transport,
        http::{ConnectionFault, HttpEvent, HttpProbe, Trace},
        idle::Pause,
        oauth::Refusal,
    },
    mcp,
    rules::{
        Finding, Findings, View, complaint,
        launch::{last_error, telling_lines},
    },
};

rules! {
    /// The server ended while its client was connected and asked for nothing. An editor keeps its
    /// servers for hours, and most do not start one again, so its tools are gone at the next call.
    ///
    /// The usual causes are a connection to a database or a service that is dropped with no handler
    /// for the error, a timer that throws, and a time limit of the server's own.
    CRASHED_WHILE_IDLE = "crashed-while-idle", Transport, "The server ends while it is idle",
        spec!("basic/transports/stdio"),
        owner: Server,
        supersedes: [
            IDLE_CONNECTION_DROPPED,
            transport::http::connection::CONNECTION_REFUSED,
            tools::listing::TOOLS_LIST_FAILED
        ];

    /// A connection with no traffic on it was cut. Proxies, load balancers and NAT gateways do that
    /// after a time of their own, which is often 60 seconds.
    ///
    /// With HTTP+SSE the session ends with its stream. With Streamable HTTP a client opens the
    /// stream again, and loses what was sent meanwhile, so that is a warning. A connection that is
    /// cut without a word makes the next request hang.
    ///
    /// Send a comment line on each open stream every 15 seconds, or raise the proxy's limit.
    IDLE_CONNECTION_DROPPED = "idle-connection-dropped", Transport, "An idle connection is cut",
        "https://html.spec.whatwg.org/multipage/server-sent-events.html#authoring-notes",
        owner: Unknown,
        supersedes: [
            transport::http::reply::STREAM_ENDED_EARLY,
            transport::http::buffering::STREAM_BUFFERED,
            transport::silence::NO_RESPONSE,
            tools::listing::TOOLS_LIST_FAILED
        ];

    /// The server is still running after `--hold`, and no longer answers a request that it answered
    /// before.
    ///
    /// Something that it opened at start has lapsed: a connection to a database, or a token. Open
    /// it again when it is found closed, or use a pool that checks its connections.
    FAILS_AFTER_IDLE = "fails-after-idle", Protocol, "The server stops working after a pause",
        spec!("basic"),
        owner: Server,
        supersedes: [transport::silence::NO_RESPONSE, tools::listing::TOOLS_LIST_FAILED];
}

const KEEP_ALIVE: &str = "Send a comment line (`: ping`) on each open stream every 15 seconds, or \
    raise the idle limit of the proxy or server that cuts it (nginx: `proxy_read_timeout`)";

pub(crate) fn check(view: &View, found: &mut Findings) {
    let findings = view.pauses().filter_map(|pause| {
        died(view, &pause)
            .or_else(|| failed_afterwards(view, &pause))
            .or_else(|| lost_stream(&pause))
    });
    found.extend(findings.min_by_key(|finding| finding.severity));
}

fn died(view: &View, pause: &Pause) -> Option<Finding> {
    let run = pause.conversation.run;
    let (timed, exit) = pause.events().iter().find_map(|timed| match timed.event {
        Event::Exited(exit) => Some((timed, Some(exit))),
        Event::StdoutClosed => Some((timed, None)),
        _ => None,
    })?;
    let what = match exit {
        Some(exit) => format!("ended with {exit}"),
        None => "closed its stdout".to_owned(),
    };
    let fix = match exit {
        Some(Exit::Code(0)) | None => {
            "Remove the server's idle limit, or whatever else ends it: it must run until its stdin \
             is closed"
        }
        Some(_) => {
            "Handle the errors of connections and timers that run in the background, and connect \
             again at the next call"
        }
    };
    let idle = duration(pause.idle_at(timed));
    let finding = CRASHED_WHILE_IDLE
        .error(format!(
            "the server {what} after {idle} in which nothing was asked of it"
        ))
        .evidence_lines(telling_lines(run))
        .fix(fix);
    Some(complaint::advise_on_death(view, finding, last_error(run)))
}

fn failed_afterwards(view: &View, pause: &Pause) -> Option<Finding> {
    let request = pause.next_request()?;
    let trace = Trace::new(request.http());
    let finding = match trace.failure {
        Some(failure) if matches!(failure.fault, ConnectionFault::Tcp(_)) => CRASHED_WHILE_IDLE
            .error("the server went away while nothing was asked of it")
            .evidence(failure.to_string())
            .fix(
                "Look in its log for a crash. If its host stops idle servers, keep one instance \
                 running",
            ),
        _ if hangs_on_old_connection(view, request) => IDLE_CONNECTION_DROPPED
            .error("a connection that lay idle was cut without a word, so the next request hangs")
            .evidence(request.describe())
            .evidence("a request on a new connection was answered")
            .fix(
                "Make the server close idle connections sooner than the firewall or load balancer \
                 on the way forgets them, or turn on TCP keep-alive",
            ),
        _ if fails_in_mcp(view, request, &trace) => FAILS_AFTER_IDLE
            .error(format!(
                "the server worked before the pause, and fails {} afterwards",
                request.method()
            ))
            .evidence(request.describe())
            .evidence_lines(telling_lines(request.run))
            .fix(
                "Open again what has lapsed in the meantime, such as a connection to a database or \
                 a token, or use a pool that checks its connections",
            ),
        _ => return None,
    };
    Some(finding.evidence_lines(circumstances::describe(view, request)))
}

fn hangs_on_old_connection(view: &View, request: &Exchange) -> bool {
    let fresh = view.web.probe(HttpProbe::SameSession);
    request.hangs_on_used_connection() && fresh.is_some_and(|ping| ping.is_success())
}

/// A failure of HTTP or of a credential has a rule of its own, and so has an operation of the
/// user's.
fn fails_in_mcp(view: &View, request: &Exchange, trace: &Trace) -> bool {
    let is_hold = request
        .performed()
        .is_some_and(|performed| performed.occasion == Occasion::Hold);
    let has_failed = match request.reply {
        // A server that knows no `ping` shows that it is there by saying so.
        Some(reply) => reply.result().is_none() && request.method() == mcp::TOOLS_LIST,
        None => request.gave_up().is_some() || request.death().is_some(),
    };
    let is_http_fault = trace.failure.is_some() || trace.status.is_some_and(|code| code >= 300);
    is_hold && has_failed && !is_http_fault && Refusal::find(view).is_none()
}

fn lost_stream(pause: &Pause) -> Option<Finding> {
    let is_old = pause.conversation.run.transport == Transport::OldSse;
    let (timed, failure) = pause.events().iter().find_map(|timed| match &timed.event {
        Event::Http(HttpEvent::ListeningBroke(failure)) => Some((timed, Some(failure))),
        Event::Http(HttpEvent::Failed(failure)) if is_old => Some((timed, Some(failure))),
        // Streamable HTTP lets a server end its stream at any time.
        Event::Http(HttpEvent::StreamEnded) if is_old => Some((timed, None)),
        _ => None,
    })?;
    let idle = duration(pause.idle_at(timed));
    let finding = if is_old {
        IDLE_CONNECTION_DROPPED.error(format!(
            "the event stream ended after {idle} idle, and with HTTP+SSE the session ends with it"
        ))
    } else {
        IDLE_CONNECTION_DROPPED.warning(format!(
            "the event stream was cut after {idle} idle, so clients report an error and reconnect"
        ))
    };
    let how = failure.map_or("the server closed it".to_owned(), ToString::to_string);
    Some(finding.evidence(how).fix(KEEP_ALIVE))
}
