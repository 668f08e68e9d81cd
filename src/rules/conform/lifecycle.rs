//! The handshake of the legacy era, and how a process ends.

use super::{
    case::Case,
    check::{JUN_2025, Judgement, LEGACY, Level::*, MODERN, Unmet, all_of, none_of, verdict},
    json_rpc::shape_faults,
    probed::Probed,
};
use crate::{
    base::wording::duration,
    evidence::{Event, Handshake, Purpose, Transport, conform::Probe},
    mcp::{self, Era, Message, Revision},
};

const LIFECYCLE: &str = spec!("2025-11-25", "basic/lifecycle");

checks! {
    /// The result of `initialize` has `protocolVersion`, `capabilities`, and a `serverInfo` with a
    /// name and a version.
    INIT_RESULT = "spec-init-result", Protocol, "The result of `initialize` is complete",
        Must, LEGACY, LIFECYCLE, handshake_result,
        "Add the member that the evidence names to the result of `initialize`.",
        owner: Server, supersedes: [protocol::shape::RESULT_SHAPE];

    /// `initialize` asks for each revision in turn, and for an invented one. A revision that the
    /// server speaks comes back unchanged. For any other it offers one that it does speak, which
    /// should be its newest. An error in place of the offer is only a warning, since the
    /// specification shows one as an example.
    INIT_VERSION = "spec-init-version", Protocol, "A version is either agreed or met with another",
        Must, LEGACY, LIFECYCLE, init_version,
        "Answer `initialize` with the client's version if the server speaks it, and else with the \
         newest that it does.",
        owner: Server;

    /// A client that offers roots, sampling and elicitation waits a moment before
    /// `notifications/initialized`.
    INIT_QUIET = "spec-init-quiet", Protocol,
        "No request but `ping` comes before `notifications/initialized`",
        Should, LEGACY, LIFECYCLE, init_quiet,
        "Send requests such as `roots/list` only once `notifications/initialized` has arrived.",
        owner: Server;

    /// A client that declares no capabilities is asked for no roots, sampling or elicitation.
    NEGOTIATED_ONLY = "spec-negotiated-only", Protocol,
        "Only the capabilities that the client declared are used",
        MustSince(JUN_2025), LEGACY, LIFECYCLE, negotiated_only,
        "Look at the `capabilities` of `initialize` before asking the client for anything.",
        owner: Server;

    /// `ping` is sent once the handshake is over.
    PING = "spec-ping", Protocol, "A `ping` gets an empty result",
        Must, LEGACY, spec!("2025-11-25", "basic/utilities/ping"), ping,
        "Answer `ping` with the result `{}`.",
        owner: Server;

    /// Stdin is closed, and the process gets three seconds, or twice its start-up time if that is
    /// longer.
    EOF_EXIT = "spec-eof-exit", Launch, "The process exits when its stdin is closed",
        Should, MODERN, spec!("basic/transports/stdio"), eof_exit,
        "At the end of stdin, stop timers and background work, and exit.",
        owner: User;
}

pub(super) fn handshake_result(case: &Case) -> Judgement {
    let handshakes = case
        .exchanges()?
        .filter(|exchange| exchange.method() == case.revision.era().handshake());
    none_of(
        handshakes.flat_map(shape_faults).take(1),
        "the result has every member that it needs",
    )
}

fn init_version(case: &Case) -> Judgement {
    let records = case
        .view
        .conform
        .records
        .iter()
        .filter(|record| record.revision.era() == Era::Legacy);
    let probes: Vec<Probed> = records
        .filter_map(|record| Probed::new(record, case.view))
        .collect();
    let mut judgements: Vec<Judgement> = Revision::ALL
        .into_iter()
        .filter_map(|revision| first_handshake(&probes, revision))
        .map(|probed| judge_offer(case, &probes, probed))
        .collect();
    match probes
        .iter()
        .find(|probed| probed.probe == Probe::InventedVersion)
    {
        Some(invented) => judgements.push(judge_offer(case, &probes, invented)),
        None => judgements.push(Err(case.unsent())),
    }
    all_of(judgements)
}

fn first_handshake<'p, 'a>(probes: &'p [Probed<'a>], revision: Revision) -> Option<&'p Probed<'a>> {
    probes
        .iter()
        .find(|probed| probed.probe == Probe::Open && probed.record.revision == revision)
}

/// Judges the version with which the server answered one `initialize` among `probes`.
fn judge_offer(case: &Case, probes: &[Probed], probed: &Probed) -> Judgement {
    let asked = probed
        .exchange
        .and_then(|exchange| exchange.request.params()["protocolVersion"].as_str())
        .unwrap_or_default();
    let Some(offered) = offer(probed.reached()?.admitted()?) else {
        let seen = format!("asked for {asked}, {}", probed.line());
        return match probed.code() {
            Some(_) => Err(Unmet::Doubtful(seen)),
            None => Err(Unmet::Broken(seen)),
        };
    };
    let seen = format!("asked for {asked}, it answered {offered}");
    let newest = case.view.revision_in(Era::Legacy);
    match offered.parse::<Revision>() {
        Ok(_) if offered == asked => Ok(seen),
        Err(_) if offered == asked => Err(Unmet::Broken(format!(
            "{seen}, which is no revision of MCP"
        ))),
        Ok(other) if is_refused(probes, other) => {
            Err(Unmet::Broken(format!("{seen}, which it refuses")))
        }
        Ok(other) if Some(other) < newest => {
            Err(Unmet::Doubtful(format!("{seen}, which is not its newest")))
        }
        _ => Ok(seen),
    }
}

/// Whether `revision` was asked for, and did not come back.
fn is_refused(probes: &[Probed], revision: Revision) -> bool {
    first_handshake(probes, revision).is_some_and(|probed| offer(probed) != Some(revision.as_str()))
}

fn offer<'a>(probed: &Probed<'a>) -> Option<&'a str> {
    probed.result()?["protocolVersion"].as_str()
}

fn init_quiet(case: &Case) -> Judgement {
    let mut delayed = probe_handshakes(case).filter(|handshake| !declares_nothing(handshake));
    let handshake = delayed.next().ok_or_else(|| case.unsent())?;
    let early = handshake
        .exchange
        .received()
        .filter(|message| message.is_request() && message.method() != Some("ping"));
    none_of(
        early
            .filter_map(Message::method)
            .map(|method| format!("it sent {method} first")),
        "it sent none",
    )
}

fn negotiated_only(case: &Case) -> Judgement {
    const NEED_CAPABILITY: [&str; 3] =
        ["roots/list", "sampling/createMessage", "elicitation/create"];
    let handshake = probe_handshakes(case)
        .find(declares_nothing)
        .ok_or_else(|| case.unsent())?;

    let asked = handshake
        .exchange
        .run
        .received()
        .filter_map(Message::method)
        .filter(|method| NEED_CAPABILITY.contains(method));
    none_of(
        asked.map(|method| format!("it sent {method} to a client that declared nothing")),
        "it asked for nothing",
    )
}

fn probe_handshakes<'a>(case: &Case<'a>) -> impl Iterator<Item = Handshake<'a>> {
    let conversations = case
        .conversations
        .iter()
        .filter(|conversation| conversation.purpose != Purpose::Ordinary);
    conversations
        .filter(|conversation| conversation.of(mcp::INITIALIZED).next().is_some())
        .flat_map(|conversation| conversation.handshakes())
}

fn declares_nothing(handshake: &Handshake) -> bool {
    handshake.exchange.request.params()["capabilities"]
        .as_object()
        .is_some_and(serde_json::Map::is_empty)
}

fn ping(case: &Case) -> Judgement {
    let probed = case.answer(Probe::Ping)?;
    match probed.result().and_then(|result| result.as_object()) {
        Some(result) if result.keys().any(|key| key != "_meta") => {
            verdict(false, "ping: a result that is not empty".into())
        }
        result => probed.verdict(result.is_some()),
    }
}

fn eof_exit(case: &Case) -> Judgement {
    case.over(Transport::Stdio)?;
    let events = case.sent(Probe::EndOfInput)?.events;
    let exit = events
        .iter()
        .find(|timed| matches!(timed.event, Event::Exited(_)));
    match exit.zip(events.first()) {
        Some((exit, closed)) => Ok(format!(
            "it exited after {}",
            duration(exit.at.saturating_sub(closed.at))
        )),
        None => verdict(false, "it was still running when the wait ended".into()),
    }
}
