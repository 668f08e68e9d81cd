//! The sessions and streams of legacy Streamable HTTP. No session id is ever quoted.

use std::{collections::HashSet, ops::RangeInclusive};

use super::{
    case::Case,
    check::{Judgement, Level::*, MAR_2025, NOV_2025, Unmet, applies_if, none_of, verdict},
    http::{OLD_TRANSPORT, content_type_of},
};
use crate::{
    base::wording::count,
    evidence::{
        Transport,
        conform::{Header, Probe},
        http::{EVENT_STREAM, SESSION_HEADER, Trace},
    },
    mcp::{self, Message, Revision},
};

const WITH_SESSIONS: RangeInclusive<Revision> = MAR_2025..=NOV_2025;

checks! {
    /// GET is sent in an open session. If it opens a stream, a request is posted meanwhile, and no
    /// response may come on that stream.
    GET_STREAM = "spec-get-stream", Transport, "A GET opens an event stream or gets HTTP 405",
        Must, WITH_SESSIONS, OLD_TRANSPORT, get_stream,
        "Answer GET with 405, or with a stream that carries only the server's own requests and \
         notifications.",
        owner: Server;

    /// Each `Mcp-Session-Id` is looked at.
    SESSION_CHARS = "spec-session-chars", Transport, "A session id is visible ASCII",
        Must, WITH_SESSIONS, OLD_TRANSPORT, session_chars,
        "Use only the characters from `!` to `~`, with no spaces.",
        owner: Server;

    /// The ids of two sessions are compared. A counter or a clock changes few characters, so this
    /// is a guess.
    SESSION_RANDOM = "spec-session-random", Transport, "Session ids cannot be guessed",
        Should, WITH_SESSIONS, OLD_TRANSPORT, session_random,
        "Make each id from a secure random source, such as a version 4 UUID.",
        owner: Server;

    /// A server that issues session ids is sent a request without one. It may also serve that.
    SESSION_REQUIRED = "spec-session-required", Transport,
        "A request that lacks its session id gets HTTP 400",
        Should, WITH_SESSIONS, OLD_TRANSPORT, session_required,
        "Answer 400 when `Mcp-Session-Id` is missing.",
        owner: Server;

    /// A session of `conform`'s own is deleted, and then used. Only a 404 tells a client to start a
    /// new one.
    SESSION_ENDED = "spec-session-ended", Transport, "A session that has ended gets HTTP 404",
        Must, WITH_SESSIONS, OLD_TRANSPORT, session_ended,
        "Answer 404 for a session id that is not, or no longer, known.",
        owner: Server;

    /// The event ids on two requests' streams and on the GET stream of one session are compared.
    EVENT_UNIQUE = "spec-event-unique", Transport, "No two events of a session have one id",
        Must, WITH_SESSIONS, OLD_TRANSPORT, event_unique,
        "Make each event's id from the stream that it is on and its place there.",
        owner: Server;
}

fn get_stream(case: &Case) -> Judgement {
    case.over(Transport::StreamableHttp)?;
    let probed = case.answer(Probe::Get)?;
    match probed.trace.status {
        None => Err(Unmet::Untested(
            "GET: the head of the response did not come in time".to_owned(),
        )),
        Some(200) if !probed.trace.has_type(EVENT_STREAM) => {
            verdict(false, format!("GET: {}", content_type_of(&probed.trace)))
        }
        Some(200) if probed.received().any(Message::is_response) => {
            verdict(false, "GET: a response came on its stream".into())
        }
        status => probed.verdict(matches!(status, Some(200 | 405))),
    }
}

/// The ids that the server issued, if it issues any.
fn session_ids<'a>(case: &Case<'a>) -> Result<Vec<&'a [u8]>, Unmet> {
    case.over(Transport::StreamableHttp)?;
    let handshakes = case
        .exchanges()?
        .filter(|exchange| exchange.method() == mcp::INITIALIZE);
    let ids =
        handshakes.filter_map(|exchange| Trace::new(exchange.http()).headers?.get(SESSION_HEADER));
    let ids: Vec<&[u8]> = ids.map(|id| id.as_bytes()).collect();
    applies_if(!ids.is_empty(), "the server issues no session ids")?;
    Ok(ids)
}

fn session_chars(case: &Case) -> Judgement {
    let ids = session_ids(case)?;
    let odd = ids
        .iter()
        .copied()
        .flatten()
        .find(|byte| !byte.is_ascii_graphic());
    none_of(
        odd.map(|byte| format!("an id has the byte {byte:#04X}")),
        format!("nothing wrong in {}", count(ids.len(), "id")),
    )
}

fn session_random(case: &Case) -> Judgement {
    const ENOUGH: usize = 8;

    let least = session_ids(case)?
        .array_windows()
        .map(|[one, next]| differing_bytes(one, next))
        .min()
        .ok_or_else(|| case.unsent())?;
    verdict(
        least >= ENOUGH,
        format!("two ids differ in {}", count(least, "character")),
    )
}

fn differing_bytes(one: &[u8], other: &[u8]) -> usize {
    one.iter()
        .zip(other)
        .filter(|(one, other)| one != other)
        .count()
}

fn session_required(case: &Case) -> Judgement {
    session_ids(case)?;
    let probed = case.answer(Probe::Without(Header::Session))?;
    applies_if(
        !probed.trace.is_success(),
        "the server does not require its session id",
    )?;
    probed.has_status(400)
}

fn session_ended(case: &Case) -> Judgement {
    session_ids(case)?;
    let deletion = case.answer(Probe::Delete)?;
    applies_if(
        deletion.trace.status != Some(405),
        "the server does not let clients end a session",
    )?;
    if !deletion.trace.is_success() {
        return Err(Unmet::Untested(deletion.line()));
    }
    case.answer(Probe::AfterDelete)?.has_status(404)
}

fn event_unique(case: &Case) -> Judgement {
    case.over(Transport::StreamableHttp)?;
    case.answer(Probe::Stream)?;
    let streams = case
        .all(Probe::Stream)
        .chain(case.all(Probe::Get))
        .filter(|probed| probed.trace.has_type(EVENT_STREAM));
    let lines = streams.flat_map(|probed| probed.record.raw_body.split(['\n', '\r']));
    let ids: Vec<&str> = lines
        .filter_map(|line| line.strip_prefix("id:"))
        .map(str::trim)
        .filter(|id| !id.is_empty())
        .collect();
    applies_if(!ids.is_empty(), "the server gives its events no ids")?;
    let distinct = ids.iter().collect::<HashSet<_>>().len();
    verdict(
        distinct == ids.len(),
        format!(
            "{} had {}",
            count(ids.len(), "event"),
            count(distinct, "id")
        ),
    )
}
