//! What the protocol asks of every client: framing, `_meta`, headers and the end of the handshake.

use super::{is_refused, notes, of_client, refusal_says};
use crate::{
    base::wording::list,
    evidence::{
        Conversation, Event, Exchange, FramingError, Note, Source, Transport,
        http::{EVENT_STREAM, JSON, SESSION_HEADER, Trace, VERSION_HEADER},
    },
    mcp::{self, Era, Revision},
    rules::{Finding, Findings, Severity, View},
};

rules! {
    /// The client wrote something to the server that is not one JSON-RPC message on one line.
    /// Servers skip it, wait for the rest of it, or exit.
    ///
    /// Write compact JSON in UTF-8 with one newline after it, and no `Content-Length` header.
    CLIENT_BAD_FRAMING = "client-bad-framing", Transport, "The client's own output is malformed",
        spec!("basic/transports/stdio"),
        owner: Client,
        supersedes: [
            CLIENT_META_MISSING, CLIENT_HEADER_MISSING, CLIENT_HANDSHAKE_INCOMPLETE,
            client::usage::RULES, client::PROVOKED
        ];

    /// In 2026-07-28 there is no handshake, so every request must carry the protocol version and
    /// the client's capabilities in `params._meta`. The client left one out.
    ///
    /// Update the client. In your own, send requests through the SDK's client, which adds them.
    CLIENT_META_MISSING = "client-meta-missing", Protocol, "The client's request lacks `_meta`",
        spec!("basic"),
        owner: Client,
        supersedes: [
            CLIENT_HEADER_MISSING, CLIENT_HANDSHAKE_INCOMPLETE, client::usage::RULES,
            client::PROVOKED
        ];

    /// The client's request lacks a header that Streamable HTTP requires: `Accept` with both types,
    /// the session's id, `MCP-Protocol-Version`, or in 2026-07-28 `Mcp-Method`, `Mcp-Name` or an
    /// `Mcp-Param-*`.
    ///
    /// Update the client, or the bridge between it and the server.
    CLIENT_HEADER_MISSING = "client-header-missing", Transport,
        "The client's request lacks a header",
        spec!("basic/transports/streamable-http"),
        owner: Client,
        supersedes: [CLIENT_HANDSHAKE_INCOMPLETE, client::usage::RULES, client::PROVOKED];

    /// The client sent requests without finishing the handshake: `initialize`, and after its result
    /// `notifications/initialized`. Strict servers refuse them, and others list fewer tools.
    ///
    /// Send both before any other request.
    CLIENT_HANDSHAKE_INCOMPLETE = "client-handshake-incomplete", Protocol,
        "The client does not finish the handshake", spec!("2025-11-25", "basic/lifecycle"),
        owner: Client, supersedes: [client::usage::RULES, client::PROVOKED];
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    if !super::can_be_judged(view) {
        return;
    }
    found.extend(framing(view));
    // A log may begin after the handshake, and leaves out what its client does not print.
    let recorded = of_client(view)
        .filter(|conversation| conversation.run.source == Source::Recording)
        .collect::<Vec<_>>();
    for rule in [meta, headers, unfinished_handshake] {
        found.extend(recorded.iter().copied().find_map(rule));
    }
}

fn framing(view: &View) -> Option<Finding> {
    let malformed = notes(view).find_map(|note| match note {
        Note::ClientMalformed(malformed)
            if malformed.error != FramingError::Noise || !malformed.text.is_empty() =>
        {
            Some(malformed)
        }
        _ => None,
    })?;
    let what = match malformed.error {
        FramingError::Batch => "several messages in an array",
        FramingError::SharedLine => "a message with other text on its line",
        FramingError::Noise | FramingError::BrokenJson => "a line that is not a JSON-RPC message",
        FramingError::ByteOrderMark => "a byte-order mark before its message",
        FramingError::NotUtf8 => "a message that is not UTF-8",
        FramingError::Multiline => "one message over several lines",
        FramingError::Unterminated => "a message with no newline after it",
        FramingError::LengthHeader => "a `Content-Length` header, which MCP does not use",
    };
    let has_worked = view.exchanges().any(|exchange| exchange.result().is_some())
        && of_client(view).all(|conversation| conversation.run.death().is_none());
    let finding =
        CLIENT_BAD_FRAMING.finding(severity(!has_worked), format!("the client wrote {what}"));
    let finding = finding.evidence(format!(
        "from the client, line {}: {}",
        malformed.line, malformed.text
    ));
    Some(
        finding.fix(
            "Make the client write each message as one line of UTF-8 JSON, ended by a newline",
        ),
    )
}

fn meta(conversation: &Conversation) -> Option<Finding> {
    if conversation.of(mcp::INITIALIZE).next().is_some() || !has_modern_request(conversation) {
        return None;
    }
    let exchanges = conversation.exchanges.iter();
    let lacking = exchanges.filter_map(|exchange| Some((exchange, lacking_meta(exchange)?)));
    let (exchange, keys) = lacking.min_by_key(|(exchange, _)| !is_refused(exchange))?;
    let message = format!(
        "the client's {} request has no {keys} in `_meta`",
        exchange.method()
    );
    let finding = CLIENT_META_MISSING
        .finding(severity(is_refused(exchange)), message)
        .evidence(exchange.describe());
    Some(
        finding
            .fix("Update the client: in 2026-07-28 every request carries both in `params._meta`"),
    )
}

fn has_modern_request(conversation: &Conversation) -> bool {
    let mut exchanges = conversation.exchanges.iter();
    exchanges.any(|exchange| exchange.request.era() == Era::Modern)
}

/// The members of `_meta` that a modern request needs, and this one lacks.
pub(crate) fn lacking_meta(exchange: &Exchange) -> Option<String> {
    let meta = &exchange.request.params()["_meta"];
    let lacking = [mcp::META_VERSION, mcp::META_CAPABILITIES]
        .into_iter()
        .filter(|key| meta.get(key).is_none());
    let keys = list(lacking.map(|key| format!("`{key}`")));
    if keys.is_empty() || !exchange.request.is_request() {
        return None;
    }
    Some(keys)
}

fn headers(conversation: &Conversation) -> Option<Finding> {
    if conversation.run.transport != Transport::StreamableHttp {
        return None;
    }
    let owed = OwedHeaders::after_handshake(conversation);
    let faulty = conversation
        .exchanges
        .iter()
        .map(|exchange| (exchange, lacking_headers(exchange, &owed)))
        .filter(|(_, names)| !names.is_empty());
    let (exchange, names) = faulty.min_by_key(|(exchange, _)| !is_refused_for_form(exchange))?;
    let names = list(names);
    let message = format!("the client sent {} without {names}", exchange.method());
    let finding = CLIENT_HEADER_MISSING
        .finding(severity(is_refused_for_form(exchange)), message)
        .evidence(exchange.describe())
        .fix(format!(
            "Update the client or its bridge, so that it sends {names}"
        ));
    Some(finding)
}

/// The headers that a legacy handshake makes the client send from then on.
#[derive(Default)]
struct OwedHeaders {
    session: bool,
    version: bool,
}

impl OwedHeaders {
    fn after_handshake(conversation: &Conversation) -> Self {
        let handshake = conversation
            .handshakes()
            .find(|handshake| handshake.era == Era::Legacy && handshake.agreed().is_some());
        let Some(handshake) = handshake else {
            return Self::default();
        };
        let trace = Trace::new(handshake.exchange.http());
        Self {
            session: trace.header(SESSION_HEADER).is_some(),
            version: handshake
                .agreed()
                .is_some_and(|agreed| agreed >= Revision::V2025_06_18),
        }
    }
}

/// The headers that a request needs and lacks, as a message names them.
fn lacking_headers(exchange: &Exchange, owed: &OwedHeaders) -> Vec<&'static str> {
    let trace = Trace::new(exchange.http());
    let Some(sent) = trace.sent else {
        return Vec::new();
    };
    let method = exchange.method();
    let is_modern = exchange.request.era() == Era::Modern;
    let needs_session = owed.session && !is_modern && method != mcp::INITIALIZE;
    let needs_version = is_modern || owed.version && method != mcp::INITIALIZE;
    let needs_name =
        is_modern && [mcp::TOOLS_CALL, "prompts/get", "resources/read"].contains(&method);
    let has_parameter = sent
        .keys()
        .any(|name| name.as_str().starts_with("mcp-param-"));

    let mut lacking = Vec::new();
    if !accepts(&trace, JSON) || !accepts(&trace, EVENT_STREAM) {
        lacking.push("`Accept: application/json, text/event-stream`");
    }
    if needs_session && trace.sent_header(SESSION_HEADER).is_none() {
        lacking.push("`Mcp-Session-Id`");
    }
    if needs_version && trace.sent_header(VERSION_HEADER).is_none() {
        lacking.push("`MCP-Protocol-Version`");
    }
    if is_modern && trace.sent_header("mcp-method").is_none() {
        lacking.push("`Mcp-Method`");
    }
    if needs_name && trace.sent_header("mcp-name").is_none() {
        lacking.push("`Mcp-Name`");
    }
    if !has_parameter && refusal_says(exchange, &["mcp-param-"]) {
        lacking.push("the `Mcp-Param-*` header of an argument");
    }
    lacking
}

fn accepts(trace: &Trace, media_type: &str) -> bool {
    let mut values = trace.sent.iter().flat_map(|sent| sent.get_all("accept"));
    values.any(|value| value.to_str().is_ok_and(|text| text.contains(media_type)))
}

/// Only these statuses are about the form of a request. A 401 has a cause of its own.
fn is_refused_for_form(exchange: &Exchange) -> bool {
    matches!(exchange.status(), Some(400 | 406))
}

fn unfinished_handshake(conversation: &Conversation) -> Option<Finding> {
    let has_gap = conversation
        .run
        .iter()
        .any(|event| matches!(event, Event::Noted(Note::Gap)));
    if has_gap || conversation.of(mcp::INITIALIZED).next().is_some() {
        return None;
    }
    let is_modern = has_modern_request(conversation);
    let first = conversation.exchanges.iter().find(|exchange| {
        exchange.request.is_request()
            && ![mcp::INITIALIZE, mcp::DISCOVER, "ping"].contains(&exchange.method())
    })?;
    let missing = match conversation
        .handshakes()
        .find(|handshake| handshake.era == Era::Legacy)
    {
        Some(handshake) if handshake.agreed().is_none() => return None,
        Some(_) => "`notifications/initialized`",
        // Over HTTP, the handshake may have been before the tap started.
        None if is_modern || conversation.run.transport != Transport::Stdio => return None,
        None => "`initialize`",
    };
    let has_failed = first.result().is_none() || conversation.of(mcp::INITIALIZE).next().is_none();
    let message = format!(
        "the client sent {} without {missing} before it",
        first.method()
    );
    let finding = CLIENT_HANDSHAKE_INCOMPLETE
        .finding(severity(has_failed), message)
        .evidence(first.describe());
    Some(finding.fix(
        "Make the client send `initialize`, wait for the result, and then send \
         `notifications/initialized`",
    ))
}

/// A breach that the server put up with is only a warning.
fn severity(has_failed: bool) -> Severity {
    if has_failed {
        Severity::Error
    } else {
        Severity::Warning
    }
}
