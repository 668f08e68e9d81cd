//! MCP answers, but in a form that clients cannot read.

use super::failed::{HttpFailure, blame, outcome};
use crate::{
    base::wording::list,
    clients::{Lapse, ProtocolBehavior},
    evidence::{
        Event, Exchange, FramingError, Sender, Transport,
        http::{EVENT_STREAM, JSON, Trace, media_type},
    },
    mcp::{self, Message},
    rules::{Finding, Findings, Rank, Rule, Severity, View},
};

const TRANSPORT: &str = spec!("basic/transports/streamable-http");
const EVENTS: &str =
    "https://html.spec.whatwg.org/multipage/server-sent-events.html#event-stream-interpretation";

rules! {
    /// The reply's `Content-Type` does not say what its body is.
    ///
    /// Clients choose their parser by that header, and give up on anything but `application/json`
    /// for a JSON body and `text/event-stream` for events.
    WRONG_CONTENT_TYPE = "wrong-content-type", Transport, "The reply has the wrong content type",
        TRANSPORT,
        owner: Server, rank: Symptom;

    /// The event stream ended, or stalled, before the reply was complete.
    ///
    /// An event counts only once a blank line follows it, so clients discard one that ends in a
    /// single newline. Otherwise the handler crashed or returned early, or a proxy cut the stream.
    STREAM_ENDED_EARLY = "stream-ended-early", Transport, "The event stream ends without the reply",
        EVENTS,
        owner: Server, rank: Symptom;

    /// The server accepted a request, and sent no reply with its response.
    ///
    /// An empty 202 is for notifications. In Streamable HTTP the reply to a request is the
    /// response's body.
    EMPTY_RESPONSE = "empty-response", Transport, "A request gets an empty response", TRANSPORT,
        owner: Server, rank: Symptom;

    /// A body or an event is not one well-formed JSON-RPC message.
    ///
    /// The JSON is broken or cut short, it is not UTF-8, a newline inside it is not followed by
    /// `data:`, or clients pass over it: the event has a name other than `message`, the reply is in an
    /// array, or the status is 202 or an error's.
    INVALID_BODY = "invalid-body", Transport, "A body or an event cannot be read", TRANSPORT,
        owner: Server, rank: Symptom;

    /// A notification is answered with a status other than 202.
    ///
    /// Lenient clients go on. Strict ones, Codex among them, try to read a message from the body,
    /// and close the connection. Answer 202 with no body.
    NOTIFICATION_STATUS = "notification-status", Transport,
        "A notification is not answered with 202",
        spec!("2025-11-25", "basic/transports#sending-messages-to-the-server"),
        owner: Server;
}

/// The rules for a reply that clients cannot read. A request that was refused outright matters
/// more.
pub(crate) static UNREADABLE: &[&Rule] = &[
    &WRONG_CONTENT_TYPE,
    &STREAM_ENDED_EARLY,
    &EMPTY_RESPONSE,
    &super::compression::COMPRESSION_FORCED,
    &super::compression::ENCODING_MISMATCH,
];

pub(crate) fn check(view: &View, found: &mut Findings) {
    if view
        .transport()
        .is_none_or(|transport| transport == Transport::Stdio)
    {
        return;
    }
    blame(view, found, |failed| {
        if !failed.trace.is_success() || failed.exchange.reply.is_some() {
            return None;
        }
        let finding = no_reply(failed)?;
        Some(finding.evidence_lines(failed.lines()))
    });
    let mut successes = view
        .exchanges()
        .filter(|exchange| exchange.result().is_some());
    found.extend(successes.find_map(|exchange| mislabelled(view, exchange)));
    let answered = view.exchanges().filter(|exchange| exchange.reply.is_some());
    let flawed = answered.filter_map(|exchange| beside_the_reply(view, exchange));
    if let Some(finding) = flawed.min_by_key(|finding| finding.severity) {
        found.push(finding.ranked(Rank::Cause));
    }
    found.extend(notification(view));
}

const ONE_MESSAGE: &str = "Send only JSON-RPC, in UTF-8 with no byte order mark: one whole message \
    in a body, or on one `data:` line. A keep-alive is a comment line, which starts with `:`";

fn no_reply(failed: &HttpFailure) -> Option<Finding> {
    let trace = &failed.trace;
    let method = failed.exchange.method();
    if trace.unfinished_event.is_some() {
        let finding = STREAM_ENDED_EARLY.error(format!(
            "the reply to `{method}` has no blank line after it, so clients discard it"
        ));
        Some(finding.fix("End every event with two newlines: `data: {...}\\n\\n`"))
    } else if let Some(finding) = invalid_body(failed.exchange, Severity::Error) {
        Some(finding)
    } else if trace.stream_ended {
        let resumed = trace.resumed.map(|status| {
            format!("a GET with `Last-Event-ID`, to resume it: HTTP {status}, and no reply")
        });
        let finding = STREAM_ENDED_EARLY.error(format!(
            "the event stream ended before the reply to `{method}`"
        ));
        Some(finding.evidence_lines(resumed).fix(
            "Read the server's log for an exception. Keep the response open until the reply is \
             written, and check any proxy's time limit",
        ))
    } else if trace.body.is_some() && failed.exchange.run.transport == Transport::StreamableHttp {
        let finding = EMPTY_RESPONSE.error(format!(
            "the server accepts `{method}`, but its response is empty"
        ));
        Some(finding.fix(
            "Return the JSON-RPC reply as the body of the same response. If this is an HTTP+SSE \
             server's message URL, use its `/sse` URL",
        ))
    } else {
        None
    }
}

/// The reply could be read here, but not by every client.
fn beside_the_reply(view: &View, exchange: &Exchange) -> Option<Finding> {
    let finding = invalid_body(exchange, Severity::Warning)?;
    let is_stream = Trace::new(exchange.http()).is_stream;
    let lapse = match exchange.stray().next()?.error {
        FramingError::Batch if is_stream => {
            return Some(view.weigh(invalid_body(exchange, Severity::Error)?, Lapse::Batch));
        }
        FramingError::ByteOrderMark if view.lets_pass(Lapse::MarkedBody) => Lapse::MarkedBody,
        FramingError::Batch | FramingError::ByteOrderMark if !is_stream => Lapse::WrappedBody,
        FramingError::NotUtf8 => Lapse::NotUtf8,
        FramingError::Noise if exchange.has_stray_before_reply() => Lapse::NoiseInStream,
        FramingError::Noise => Lapse::NoiseEndsStream,
        _ => return Some(finding),
    };
    Some(view.weigh(finding, lapse))
}

/// The finding for the first malformed body or event.
fn invalid_body(exchange: &Exchange, severity: Severity) -> Option<Finding> {
    let method = exchange.method();
    let malformed = exchange.iter().find_map(|event| match event {
        Event::Malformed(malformed) => Some(malformed),
        _ => None,
    })?;
    let text = &malformed.text;
    let what = match malformed.error {
        FramingError::ByteOrderMark => "starts with a byte order mark",
        FramingError::NotUtf8 => "is not UTF-8",
        FramingError::Batch => "has the reply inside an array",
        FramingError::Noise => "has an event that is not JSON-RPC",
        _ => "is not valid JSON",
    };
    let line = match Message::parse(text) {
        Ok(_) => exchange.describe(),
        Err(_) if text.is_empty() => exchange.describe(),
        // A call's result is content, which a report never shows.
        Err(error) if method == mcp::TOOLS_CALL => error.to_string(),
        Err(error) => format!("{error}: {text}"),
    };
    let finding = INVALID_BODY.finding(severity, format!("the response to `{method}` {what}"));
    Some(finding.evidence(line).fix(ONE_MESSAGE))
}

fn describe_request(method: &str, trace: &Trace) -> String {
    let path = trace.url.map_or("", |url| url.path());
    format!("{} {path} ({method}): {}", trace.verb, outcome(trace))
}

/// Whether a result of our own request came in a form that [`check`] takes for an error.
pub(crate) fn is_lost_on(client: Option<&ProtocolBehavior>, exchange: &Exchange) -> bool {
    if exchange.run.transport != Transport::StreamableHttp || exchange.result().is_none() {
        return false;
    }
    let trace = Trace::new(exchange.http());
    let is_lenient = |lapse: &Lapse| [Lapse::AnyType, Lapse::LongerType].contains(lapse);
    let needs_type = client.is_none_or(|client| !client.puts_up_with.iter().any(is_lenient));
    trace.misnamed_event.is_some()
        || unread_status(exchange, &trace).is_some()
        || needs_type && trace.is_success() && !trace.has_type(proper_type(&trace).0)
}

fn unread_status(exchange: &Exchange, trace: &Trace) -> Option<u16> {
    let is_unread = |status: &u16| matches!(status, 202 | 400..);
    let status = trace.status.filter(is_unread)?;
    (exchange.run.transport == Transport::StreamableHttp).then_some(status)
}

/// The content type for the body that came, and that body in words.
fn proper_type(trace: &Trace) -> (&'static str, &'static str) {
    if trace.is_stream {
        (EVENT_STREAM, "an event stream")
    } else {
        (JSON, "JSON")
    }
}

fn mislabelled(view: &View, exchange: &Exchange) -> Option<Finding> {
    let method = exchange.method();
    let trace = Trace::new(exchange.http());
    if let Some(name) = trace.misnamed_event {
        let finding = INVALID_BODY.error(format!(
            "the reply to `{method}` is in an event named `{name}`, which clients pass over"
        ));
        return Some(
            finding
                .evidence(describe_request(method, &trace))
                .fix("Name the event `message`, or leave its `event:` line out"),
        );
    }
    if let Some(status) = unread_status(exchange, &trace) {
        let finding = INVALID_BODY.error(format!(
            "the result of `{method}` comes with HTTP {status}, in which clients look for none"
        ));
        return Some(finding.evidence(describe_request(method, &trace)).fix(
            "Send a result with 200. Keep 202 for a notification, and an error's status for an \
             error",
        ));
    }
    // A recording has the header, but need not say which kind of body followed.
    let is_ours = exchange.run.sender == Sender::Mcptriage;
    let (proper, body) = proper_type(&trace);
    let is_right = trace.has_type(proper) || (!is_ours && trace.has_type(EVENT_STREAM));
    if !trace.is_success() || exchange.run.transport != Transport::StreamableHttp {
        return None;
    }
    let written = trace.header("content-type").unwrap_or_default();
    let is_in_capitals = trace.has_type(proper) && !written.contains(proper);
    if is_right && !(is_in_capitals && view.target.fails_on(Lapse::TypeInCapitals)) {
        return None;
    }
    let label = match trace.headers.and_then(media_type) {
        Some(_) if is_in_capitals => format!("is labelled `{written}`, with capitals"),
        Some(name) => format!("is labelled `{name}`"),
        None => "has no content type".to_owned(),
    };
    let finding = WRONG_CONTENT_TYPE.error(format!(
        "the reply is {body}, but {label}, so clients do not read it"
    ));
    let finding = finding
        .evidence(describe_request(method, &trace))
        .fix(format!("Send `Content-Type: {proper}` with it"));
    if written.starts_with(proper) {
        return Some(view.weigh(finding, Lapse::LongerType));
    }
    if !trace.is_stream && !trace.has_type(EVENT_STREAM) {
        return Some(view.weigh(finding, Lapse::AnyType));
    }
    Some(finding)
}

fn notification(view: &View) -> Option<Finding> {
    let exchange = view.exchanges().find(|exchange| {
        exchange.request.is_notification()
            && exchange.run.transport == Transport::StreamableHttp
            && matches!(exchange.status(), Some(200 | 201 | 203..300))
    })?;
    let method = exchange.method();
    let status = exchange.status()?;
    let strict = list(Lapse::NotificationStatus.victims());
    let message = format!(
        "a notification is answered with HTTP {status}, not 202, on which strict clients such as \
         {strict} can disconnect"
    );
    let finding = NOTIFICATION_STATUS
        .warning(message)
        .evidence(format!("POST ({method}): HTTP {status}"));
    let finding = finding.fix("Answer a notification with 202 and no body");
    let has_message = exchange
        .responses()
        .any(|reply| reply.error().is_some() || reply.id_key().is_some());
    if status == 204 || has_message {
        return Some(finding);
    }
    Some(view.weigh(finding, Lapse::NotificationStatus))
}
