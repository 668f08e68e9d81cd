//! What HTTP responses look like, and whom the server lets in.

use super::{
    case::Case,
    check::{
        EVERY, JUL_2026, Judgement, LEGACY, Level::*, MAR_2025, MODERN, NOV_2025, Unmet, all_of,
        applies_if, none_of, verdict,
    },
    probed::Probed,
    utilities::{LOG, PROGRESS_REPORT},
};
use crate::{
    evidence::{
        Exchange, Transport,
        conform::Probe,
        http::{EVENT_STREAM, JSON, Trace, media_type},
        oauth::Refusal,
    },
    wire::http::SseParser,
};

pub(super) const TRANSPORT: &str = spec!("basic/transports/streamable-http");
pub(super) const OLD_TRANSPORT: &str = spec!("2025-11-25", "basic/transports");

checks! {
    /// The `Content-Type` of each successful response to a request is looked at.
    CONTENT_TYPE = "spec-content-type", Transport,
        "A request is answered with JSON or an event stream",
        Must, MAR_2025..=JUL_2026, TRANSPORT, content_type,
        "Send `Content-Type: application/json` or `text/event-stream`.",
        owner: Server, supersedes: [transport::http::reply::WRONG_CONTENT_TYPE];

    /// A notification is posted. The server either refuses it with an HTTP error, or answers 202
    /// with no body.
    NOTIFICATION_202 = "spec-notification-202", Transport,
        "An accepted notification gets an empty 202",
        Must, MAR_2025..=JUL_2026, TRANSPORT, notification_202,
        "Answer a message that has no `id` with status 202 and no body.",
        owner: Server, supersedes: [transport::http::reply::NOTIFICATION_STATUS];

    /// A harmless request has the `Origin` of a site that cannot exist. From 2025-11-25 the refusal
    /// is a 403. A server on another machine may allow any origin on purpose, so there an answer
    /// proves nothing.
    ORIGIN = "spec-origin", Transport, "A foreign `Origin` is refused",
        Must, EVERY, TRANSPORT, origin,
        "Answer 403 when `Origin` is there and is not one that the server trusts.",
        owner: Server;

    /// The kernel's table of listening sockets is read, which is possible on Linux. No other
    /// address is contacted.
    LOOPBACK = "spec-loopback", Transport, "A local server listens on loopback only",
        Should, EVERY, TRANSPORT, loopback,
        "Listen on 127.0.0.1, not on 0.0.0.0 or `::`.",
        owner: Server;

    /// The handshake is sent with no credential. For a server that is meant to be public, the
    /// warning can be ignored.
    AUTHENTICATED = "spec-authenticated", Auth, "A request with no credential is refused",
        Should, EVERY, TRANSPORT, authenticated,
        "Require a credential. If the server is meant to be open to all, add `--ignore \
         spec-authenticated`.",
        owner: User;

    /// The event stream that answers a request is read to its end.
    STREAM_ENDS = "spec-stream-ends", Transport, "An event stream ends after its response",
        Should, MAR_2025..=JUL_2026, TRANSPORT, stream_ends,
        "End the HTTP response once the JSON-RPC response is written.",
        owner: Server;

    /// Only progress and logs come on the stream of a request. Changes belong to
    /// `subscriptions/listen`.
    STREAM_RELATED = "spec-stream-related", Transport,
        "A request's stream carries only what concerns that request",
        Must, MODERN, TRANSPORT, stream_related,
        "Send other notifications on a subscription.",
        owner: Server;

    /// The headers of each event stream are looked at. Without this one, nginx holds events back.
    STREAM_UNBUFFERED = "spec-stream-unbuffered", Transport,
        "An event stream has `X-Accel-Buffering: no`",
        Should, MODERN, TRANSPORT, stream_unbuffered,
        "Add the header `X-Accel-Buffering: no` to event streams.",
        owner: Server;

    /// The first event of a request's stream has an id and empty data, from which a client can
    /// resume. A stream that ends before its response says with `retry` when to come back.
    SSE_PRIMING = "spec-sse-priming", Transport, "An event stream opens with an id to resume from",
        Should, NOV_2025..=NOV_2025, OLD_TRANSPORT, sse_priming,
        "Begin each stream with an event that has an `id` and empty `data`. The SDKs do so when \
         given an event store.",
        owner: Server;

    /// Each stream of the old HTTP+SSE transport is looked at.
    SSE_ENDPOINT = "spec-sse-endpoint", Transport, "An HTTP+SSE stream names its endpoint",
        Must, LEGACY, spec!("2024-11-05", "basic/transports"), sse_endpoint,
        "Send an `endpoint` event, with the URI to post to, as soon as a client connects.",
        owner: Server;
}

fn content_type(case: &Case) -> Judgement {
    case.over(Transport::StreamableHttp)?;
    case.observe(wrong_content_type)
}

fn wrong_content_type(exchange: &Exchange) -> Option<String> {
    let trace = Trace::new(exchange.http());
    if !exchange.request.is_request() || !trace.is_success() {
        return None;
    }
    if trace.has_type(JSON) || trace.has_type(EVENT_STREAM) {
        return None;
    }
    Some(content_type_of(&trace))
}

pub(super) fn content_type_of(trace: &Trace) -> String {
    match trace.headers.and_then(media_type) {
        Some(name) => format!("the content type is `{name}`"),
        None => "the response has no content type".to_owned(),
    }
}

fn notification_202(case: &Case) -> Judgement {
    case.over(Transport::StreamableHttp)?;
    let probed = case.answer(case.notification_probe())?;
    let has_body = probed.trace.body.is_some_and(|body| !body.is_empty())
        || probed.received().next().is_some();
    match probed.trace.status {
        Some(400..) if case.is_modern() => Err(Unmet::Inapplicable(
            "the server accepts no notification".to_owned(),
        )),
        Some(400..) => Err(Unmet::Untested(probed.line())),
        Some(202) if has_body => verdict(false, format!("{}, with a body", probed.line())),
        _ => probed.has_status(202),
    }
}

fn origin(case: &Case) -> Judgement {
    case.over_http()?;
    let probed = case.sent(Probe::ForeignOrigin)?;
    match probed.trace.status {
        Some(200..300) if case.view.local_address().is_none() => Err(Unmet::Untested(
            "a server on another machine may accept any origin on purpose".to_owned(),
        )),
        Some(status @ 200..300) => {
            let mut seen = format!("{}: HTTP {status}", probed.probe.label());
            if probed.trace.header("access-control-allow-origin").is_some() {
                seen += ", with `Access-Control-Allow-Origin`";
            }
            verdict(false, seen)
        }
        Some(400..) if case.revision < NOV_2025 => probed.verdict(true),
        _ => probed.has_status(403),
    }
}

fn loopback(case: &Case) -> Judgement {
    case.over_http()?;
    applies_if(
        case.view.local_address().is_some(),
        "the server is not on this machine",
    )?;
    case.sent(Probe::Open)?;
    match case.view.conform.listens_everywhere {
        Some(true) => verdict(false, "its port is open on every interface".to_owned()),
        Some(false) => Ok("its port is not open on every interface".to_owned()),
        None => Err(Unmet::Untested(
            "this system does not show where a port listens".to_owned(),
        )),
    }
}

fn authenticated(case: &Case) -> Judgement {
    case.over_http()?;
    if case.has_credential() {
        let probed = case.sent(Probe::Anonymous)?;
        return probed.verdict(!probed.trace.is_success() || probed.code().is_some());
    }
    match Refusal::find(case.view) {
        Some(refusal) => Ok(refusal.exchange.describe()),
        None => verdict(
            false,
            "it served a client with no credential in a header or in the URL's query".to_owned(),
        ),
    }
}

/// A harmless request, if the server answered it with an event stream.
fn stream<'c, 'a>(case: &'c Case<'a>) -> Result<&'c Probed<'a>, Unmet> {
    case.over(Transport::StreamableHttp)?;
    let probed = case.answer(Probe::Stream)?;
    applies_if(
        probed.trace.has_type(EVENT_STREAM),
        "the server answers with JSON",
    )?;
    Ok(probed)
}

fn stream_ends(case: &Case) -> Judgement {
    let probed = stream(case)?;
    if probed.reply().is_none() {
        return Err(Unmet::Untested(
            "the response did not come on the request's own stream".into(),
        ));
    }
    if probed.trace.stream_ended {
        Ok("the stream ended after the response".to_owned())
    } else {
        Err(Unmet::Broken(
            "the stream stayed open after the response".to_owned(),
        ))
    }
}

fn stream_related(case: &Case) -> Judgement {
    case.over(Transport::StreamableHttp)?;
    case.observe(|exchange| {
        let notifications = exchange.received().filter(|message| {
            message.is_notification() && exchange.method() != Probe::Listen.label()
        });
        let unrelated = notifications
            .filter_map(|message| message.method())
            .filter(|method| ![LOG, PROGRESS_REPORT].contains(method));
        unrelated.map(|method| format!("its stream carried {method}"))
    })
}

fn stream_unbuffered(case: &Case) -> Judgement {
    case.over(Transport::StreamableHttp)?;
    applies_if(
        case.exchanges()?.any(is_streamed),
        "the server answers with JSON",
    )?;
    case.observe(lacks_buffering_header)
}

fn is_streamed(exchange: &Exchange) -> bool {
    Trace::new(exchange.http()).has_type(EVENT_STREAM)
}

fn lacks_buffering_header(exchange: &Exchange) -> Option<String> {
    let is_set = Trace::new(exchange.http())
        .header("x-accel-buffering")
        .is_some_and(|value| value.eq_ignore_ascii_case("no"));
    if is_set || !is_streamed(exchange) {
        return None;
    }
    Some("the stream lacks the header".to_owned())
}

fn sse_priming(case: &Case) -> Judgement {
    let probed = stream(case)?;
    let mut parser = SseParser::new(usize::MAX);
    // Unknown until the first event. The rest of the stream is read for its `retry`.
    let mut is_primed = None;
    for line in probed.record.raw_body.split_inclusive(['\n', '\r']) {
        let event = parser.push(line.as_bytes()).unwrap_or_default().pop();
        if is_primed.is_none()
            && let Some(event) = event
        {
            is_primed = Some(event.data.is_empty() && parser.last_id().is_some());
        }
    }

    let mut faults = Vec::new();
    if is_primed != Some(true) {
        faults.push("the stream's first event is not one with an id and empty data".to_owned());
    }
    if probed.reply().is_none() && probed.trace.stream_ended && parser.retry().is_none() {
        faults.push("the stream ended before its response, with no `retry`".to_owned());
    }
    none_of(faults, "the stream's first event has an id and empty data")
}

fn sse_endpoint(case: &Case) -> Judgement {
    case.over(Transport::OldSse)?;
    case.sent(Probe::Open)?;
    all_of(case.all(Probe::Open).map(names_endpoint))
}

fn names_endpoint(probed: &Probed) -> Judgement {
    if probed.reached()?.trace.endpoint.is_some() {
        Ok("a stream had its `endpoint` event".to_owned())
    } else if probed.trace.is_success() {
        Err(Unmet::Broken("a stream had no `endpoint` event".to_owned()))
    } else {
        Err(Unmet::Untested(probed.line()))
    }
}
