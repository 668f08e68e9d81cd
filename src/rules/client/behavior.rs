//! What the protocol asks of every client: framing, `_meta`, headers and the end of the handshake.

use super::{is_refused, notes, of_client, refusal_says};
use crate::{
    base::wording::list,
    evidence::{
        Conversation, Exchange, FramingError, Note, Source, Transport,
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
    CLIENT_BAD_FRAMING = "client-bad-framing", Transport, "The client's own output is malformed", spec!("basic/transports/stdio"),
        owner: Client,
        supersedes: [
            CLIENT_META_MISSING, CLIENT_HEADER_MISSING, CLIENT_HANDSHAKE_INCOMPLETE, client::usage::RULES,
            client::PROVOKED
        ];

    /// In 2026-07-28 there is no handshake, so every request must carry the protocol version and
    /// the client's capabilities in `params._meta`. The client left one out.
    ///
    /// Update the client. In your own, send requests through the SDK's client, which adds them.
    CLIENT_META_MISSING = "client-meta-missing", Protocol, "The client's request lacks `_meta`", spec!("basic"),
        owner: Client,
        supersedes: [CLIENT_HEADER_MISSING, CLIENT_HANDSHAKE_INCOMPLETE, client::usage::RULES, client::PROVOKED];

    /// The client's request lacks a header that Streamable HTTP requires: `Accept` with both types,
    /// the session's id, `MCP-Protocol-Version`, or in 2026-07-28 `Mcp-Method`, `Mcp-Name` or an
    /// `Mcp-Param-*`.
    ///
    /// Update the client, or the bridge between it and the server.
    CLIENT_HEADER_MISSING = "client-header-missing", Transport,
        "The client's request lacks a header", spec!("basic/transports/streamable-http"),
        owner: Client, supersedes: [CLIENT_HANDSHAKE_INCOMPLETE, client::usage::RULES, client::PROVOKED];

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
            if malformed.flaw != FramingError::Noise || !malformed.text.is_empty() =>
        {
            Some(malformed)
        }
        _ => None,
    })?;
    let what = match malformed.flaw {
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
    let is_modern = conversation.of(mcp::INITIALIZE).next().is_none()
        && conversation
            .exchanges
            .iter()
            .any(|exchange| exchange.request.era() == Era::Modern);
    let lacking = conversation
        .exchanges
        .iter()
        .filter(|_| is_modern)
        .filter_map(|it| Some((it, lacking_meta(it)?)));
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

/// The members of `_meta` that a modern request needs, and this one lacks.
pub(crate) fn lacking_meta(exchange: &Exchange) -> Option<String> {
    let meta = &exchange.request.params()["_meta"];
    let lacking = [mcp::META_VERSION, mcp::META_CAPABILITIES]
        .into_iter()
        .filter(|key| meta.get(key).is_none());
    Some(list(lacking.map(|key| format!("`{key}`"))))
        .filter(|keys| !keys.is_empty() && exchange.request.is_request())
}

fn headers(conversation: &Conversation) -> Option<Finding> {
    let handshake = conversation
        .handshakes()
        .find(|handshake| handshake.era == Era::Legacy && handshake.agreed().is_some());
    let has_session = handshake.iter().any(|it| {
        Trace::new(it.exchange.http())
            .header(SESSION_HEADER)
            .is_some()
    });
    let needs_version = handshake
        .and_then(|it| it.agreed())
        .is_some_and(|agreed| agreed >= Revision::V2025_06_18);
    let lacking = |exchange: &Exchange| {
        let trace = Trace::new(exchange.http());
        let (method, lacks) = (exchange.method(), |name| trace.sent_header(name).is_none());
        let is_modern = exchange.request.era() == Era::Modern;
        let accepts = |kind| {
            trace
                .sent
                .iter()
                .flat_map(|sent| sent.get_all("accept"))
                .any(|it| it.to_str().is_ok_and(|it| it.contains(kind)))
        };
        let is_named = [mcp::TOOLS_CALL, "prompts/get", "resources/read"].contains(&method);
        let has_parameter = trace
            .sent
            .is_some_and(|sent| sent.keys().any(|it| it.as_str().starts_with("mcp-param-")));
        let needs = [
            (
                !accepts(JSON) || !accepts(EVENT_STREAM),
                "`Accept: application/json, text/event-stream`",
            ),
            (
                has_session && !is_modern && method != mcp::INITIALIZE && lacks(SESSION_HEADER),
                "`Mcp-Session-Id`",
            ),
            (
                (is_modern || needs_version && method != mcp::INITIALIZE) && lacks(VERSION_HEADER),
                "`MCP-Protocol-Version`",
            ),
            (is_modern && lacks("mcp-method"), "`Mcp-Method`"),
            (is_modern && is_named && lacks("mcp-name"), "`Mcp-Name`"),
            (
                !has_parameter && refusal_says(exchange, &["mcp-param-"]),
                "the `Mcp-Param-*` header of an argument",
            ),
        ];
        list(
            needs
                .into_iter()
                .filter(|(is_lacking, _)| *is_lacking && trace.sent.is_some())
                .map(|(_, name)| name),
        )
    };
    // Only these statuses are about the form of a request. A 401 has a cause of its own.
    let is_fatal = |exchange: &Exchange| matches!(exchange.status(), Some(400 | 406));
    let posts = conversation
        .exchanges
        .iter()
        .filter(|_| conversation.run.transport == Transport::StreamableHttp);
    let faulty = posts
        .map(|exchange| (exchange, lacking(exchange)))
        .filter(|(_, names)| !names.is_empty());
    let (exchange, names) = faulty.min_by_key(|(exchange, _)| !is_fatal(exchange))?;
    let message = format!("the client sent {} without {names}", exchange.method());
    let finding = CLIENT_HEADER_MISSING
        .finding(severity(is_fatal(exchange)), message)
        .evidence(exchange.describe());
    Some(finding.fix(format!(
        "Update the client or its bridge, so that it sends {names}"
    )))
}

fn unfinished_handshake(conversation: &Conversation) -> Option<Finding> {
    let has_gap = conversation
        .run
        .iter()
        .any(|event| matches!(event, crate::evidence::Event::Noted(Note::Gap)));
    let is_modern = conversation
        .exchanges
        .iter()
        .any(|exchange| exchange.request.era() == Era::Modern);
    let is_work = |exchange: &&Exchange| {
        exchange.request.is_request()
            && ![mcp::INITIALIZE, mcp::DISCOVER, "ping"].contains(&exchange.method())
    };
    let first = conversation
        .exchanges
        .iter()
        .find(is_work)
        .filter(|_| !has_gap && conversation.of(mcp::INITIALIZED).next().is_none())?;
    let missing = match conversation
        .handshakes()
        .find(|handshake| handshake.era == Era::Legacy)
    {
        Some(handshake) => handshake.agreed().map(|_| "`notifications/initialized`")?,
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
