//! The headers that repeat a request's version, method and name.

use super::{
    case::Case,
    check::{
        JUN_2025, Judgement, Level::*, MAR_2025, MODERN, NOV_2025, Unmet, all_of, applies_if,
        none_of,
    },
    http::{OLD_TRANSPORT, TRANSPORT},
};
use crate::{
    evidence::{
        Conversation, Transport,
        conform::{Header, Probe},
        http::{SESSION_HEADER, Trace},
    },
    mcp::{self, Era, Revision},
};

checks! {
    /// `Mcp-Method`, `Mcp-Name` and `MCP-Protocol-Version` are each left out once. A server that
    /// speaks a revision from before 2025-06-18 may do without the last.
    HEADER_MISSING = "spec-header-missing", Transport,
        "A missing header gets HTTP 400 and error -32020",
        Must, MODERN, TRANSPORT, header_missing,
        "Refuse a request that lacks one of these headers with status 400 and error -32020.",
        owner: Server;

    /// `Mcp-Method`, `Mcp-Name` and `MCP-Protocol-Version` each contradict the body once. A gateway
    /// goes by the headers, so a server that goes by the body alone lets requests past its rules.
    HEADER_MISMATCH = "spec-header-mismatch", Transport,
        "A header that contradicts the body gets 400 and error -32020",
        Must, MODERN, TRANSPORT, header_mismatch,
        "Compare each header with the body, and refuse a difference with status 400 and error \
         -32020.",
        owner: Server;

    /// An invented name with an accent is sent, so that `Mcp-Name` is in base64. Header names are
    /// in lower case.
    HEADER_DECODING = "spec-header-decoding", Transport,
        "An encoded header is decoded before it is compared",
        Must, MODERN, TRANSPORT, header_decoding,
        "Decode a value of the form `=?base64?...?=` before comparing it with the body.",
        owner: Server;

    /// A server that speaks no earlier revision is sent GET and DELETE, which get 405, and a
    /// request with a session id and a `Last-Event-ID`, which are ignored. It issues no session id.
    LEGACY_TRAFFIC = "spec-legacy-traffic", Transport,
        "The traffic of legacy clients is turned away or ignored",
        Should, MODERN, TRANSPORT, legacy_traffic,
        "Answer GET and DELETE with 405, and neither read nor send `Mcp-Session-Id`.",
        owner: Server;

    /// A request in an open session has an invented `MCP-Protocol-Version`.
    VERSION_HEADER = "spec-version-header", Transport,
        "An unknown `MCP-Protocol-Version` gets HTTP 400",
        Must, JUN_2025..=NOV_2025, OLD_TRANSPORT, version_header,
        "Refuse a version in that header that the server does not speak with status 400.",
        owner: Server;

    /// A request in an open session has no `MCP-Protocol-Version`, as those of older clients have
    /// none.
    VERSION_DEFAULT = "spec-version-default", Transport,
        "A request with no `MCP-Protocol-Version` is served",
        Should, JUN_2025..=NOV_2025, OLD_TRANSPORT, version_default,
        "Without the header, go by the session's version, or assume 2025-03-26.",
        owner: Server;
}

fn is_refused(case: &Case, probe: Probe) -> Judgement {
    if matches!(
        probe,
        Probe::Without(Header::Name) | Probe::Wrong(Header::Name)
    ) {
        case.lists()?;
    }
    case.answer(probe)?
        .is_error(mcp::HEADER_MISMATCH, Some(400))
}

fn header_missing(case: &Case) -> Judgement {
    case.over(Transport::StreamableHttp)?;

    let version = applies_if(
        refuses_early_revisions(case) || case.needs_modern_only().is_ok(),
        "the server may serve early clients",
    );
    let version = version.and_then(|()| is_refused(case, Probe::Without(Header::Version)));
    all_of([
        is_refused(case, Probe::Without(Header::Method)),
        is_refused(case, Probe::Without(Header::Name)),
        version,
    ])
}

/// Whether a revision without the version header was asked for, and none was agreed.
fn refuses_early_revisions(case: &Case) -> bool {
    let legacy: Vec<_> = case
        .view
        .conversations
        .iter()
        .flat_map(Conversation::handshakes)
        .filter(|handshake| handshake.era == Era::Legacy)
        .collect();
    legacy.iter().any(|handshake| is_early(handshake.asked()))
        && !legacy.iter().any(|handshake| is_early(handshake.agreed()))
}

fn is_early(revision: Option<Revision>) -> bool {
    revision.is_some_and(|revision| revision <= MAR_2025)
}

fn header_mismatch(case: &Case) -> Judgement {
    case.over(Transport::StreamableHttp)?;
    // There is one modern revision, so the version in the body is unsupported as well as different.
    let version = case
        .answer(Probe::Wrong(Header::Version))
        .and_then(|probed| match probed.code() {
            Some(mcp::UNSUPPORTED_VERSION) => Err(Unmet::Untested(probed.line())),
            _ => is_refused(case, probed.probe),
        });
    all_of([
        is_refused(case, Probe::Wrong(Header::Method)),
        is_refused(case, Probe::Wrong(Header::Name)),
        version,
    ])
}

fn header_decoding(case: &Case) -> Judgement {
    case.over(Transport::StreamableHttp)?;
    case.lists()?;
    let probed = case.answer(Probe::EncodedName)?;
    probed.verdict(probed.reply().is_some() && probed.code() != Some(mcp::HEADER_MISMATCH))
}

fn legacy_traffic(case: &Case) -> Judgement {
    case.over(Transport::StreamableHttp)?;
    case.needs_modern_only()?;
    let with_session = case
        .exchanges()?
        .filter(|exchange| Trace::new(exchange.http()).header(SESSION_HEADER).is_some());
    let issued = with_session
        .map(|exchange| format!("{}: the response has a session id", exchange.method()));
    all_of([
        case.answer(Probe::Get)
            .and_then(|probed| probed.has_status(405)),
        case.answer(Probe::Delete)
            .and_then(|probed| probed.has_status(405)),
        case.answer(Probe::Wrong(Header::Session))
            .and_then(|probed| probed.verdict(probed.result().is_some())),
        none_of(issued, "no session id was issued"),
    ])
}

fn version_header(case: &Case) -> Judgement {
    case.over(Transport::StreamableHttp)?;
    case.answer(Probe::Wrong(Header::Version))?.has_status(400)
}

fn version_default(case: &Case) -> Judgement {
    case.over(Transport::StreamableHttp)?;
    let probed = case.answer(Probe::Without(Header::Version))?;
    probed.verdict(probed.trace.is_success())
}
