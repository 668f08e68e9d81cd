//! A client that speaks the wrong era, or both at once.

use std::time::Duration;

use super::{is_refused, of_client, refusal_says};
use crate::{
    base::wording::duration,
    clients::PROFILES,
    evidence::{Answer, Conversation, Event, Exchange, Handshake, Transport},
    mcp::{self, Era, Revision},
    rules::{
        Finding, Findings, Severity, View,
        protocol::{ERA_MISMATCH, is_era_refusal},
    },
};

rules! {
    /// The client sent `server/discover`, stopped waiting while the server was still starting, and
    /// sent `initialize` to the same process. The server then read both. The first fixed its era as
    /// modern, so it refused the client that had gone on in the legacy one.
    ///
    /// Make the server start faster, or set the client to one era. A client should probe a process
    /// of its own.
    PROBE_RACE = "probe-race", Protocol, "The client's probe and its fallback race",
        VERSIONING,
        owner: Client,
        supersedes: [client::behavior::RULES, client::usage::RULES, client::PROVOKED];

    /// The client sent `initialize` to a process that was already speaking 2026-07-28 with it. That
    /// era has no handshake, and most servers keep to the era of the first message.
    ///
    /// After a good answer to `server/discover`, send every request with `_meta`, and no
    /// `initialize`.
    CLIENT_MIXES_ERAS = "client-mixes-eras", Protocol,
        "The client sends initialize in a modern conversation",
        VERSIONING,
        owner: Client,
        supersedes: [client::behavior::RULES, client::usage::RULES, client::PROVOKED];
}

const VERSIONING: &str = spec!("basic/versioning");

pub(crate) fn check(view: &View, found: &mut Findings) {
    if super::can_be_judged(view) {
        found.extend(of_client(view).find_map(mixed).or_else(|| wrong_era(view)));
    }
}

fn mixed(conversation: &Conversation) -> Option<Finding> {
    if conversation.run.transport != Transport::Stdio {
        return None;
    }
    let initialize = conversation.of(mcp::INITIALIZE).next()?;
    let modern = conversation
        .exchanges
        .iter()
        .take_while(|exchange| exchange.method() != mcp::INITIALIZE)
        .find(|exchange| has_modern_answer(exchange))?;
    let refused = conversation
        .exchanges
        .iter()
        .skip_while(|exchange| exchange.method() != mcp::INITIALIZE)
        .find(|exchange| is_refused_for_era(exchange));
    let has_recovered = conversation
        .listings()
        .last()
        .is_some_and(|listing| listing.is_complete());
    let severity = if refused.is_some() && !has_recovered {
        Severity::Error
    } else {
        Severity::Warning
    };

    let answered = modern.replied_at?;
    if initialize.sent_at < answered {
        let finding = probe_race(severity, modern, answered, initialize);
        return Some(finding.evidence_lines(refused.map(Exchange::describe)));
    }
    let settings = one_era_settings();
    let message = "the client sent `initialize` after the server had answered in 2026-07-28";
    let finding = CLIENT_MIXES_ERAS
        .finding(severity, message)
        .evidence(modern.describe())
        .evidence(refused.unwrap_or(initialize).describe())
        .fix(format!(
            "Update the client, or set it to one era ({settings}): 2026-07-28 has no `initialize`"
        ));
    Some(finding)
}

fn has_modern_answer(exchange: &Exchange) -> bool {
    if exchange.method() == mcp::DISCOVER {
        return matches!(Answer::read(Era::Modern, exchange.reply), Answer::Agreed(_));
    }
    exchange.request.era() == Era::Modern
        && exchange
            .result()
            .is_some_and(|result| result["resultType"].is_string())
}

fn is_refused_for_era(exchange: &Exchange) -> bool {
    is_refused(exchange)
        && (exchange.method() == mcp::INITIALIZE
            || refusal_says(exchange, &["_meta", Revision::MODERN.as_str()]))
}

/// The client sent `initialize` before its `probe` was `answered`.
fn probe_race(
    severity: Severity,
    probe: &Exchange,
    answered: Duration,
    initialize: &Exchange,
) -> Finding {
    let waited = duration(initialize.sent_at.saturating_sub(probe.sent_at));
    let settings = one_era_settings();
    let message = format!("the client waited only {waited} for its probe, and then changed era");
    PROBE_RACE
        .finding(severity, message)
        .evidence(format!(
            "at {}, the client sent {}",
            duration(probe.sent_at),
            probe.method()
        ))
        .evidence(format!(
            "at {}, it sent initialize to the same process",
            duration(initialize.sent_at)
        ))
        .evidence(format!(
            "at {}, the server answered the probe, in 2026-07-28",
            duration(answered)
        ))
        .fix(format!(
            "Install the server beforehand so that it starts faster, or set the client to one \
                 era ({settings})"
        ))
}

/// How each client that can be is kept to one era.
fn one_era_settings() -> String {
    let settings = PROFILES.iter().filter_map(|client| {
        Some(format!(
            "{}: {}",
            client.name, client.behavior.one_era_setting?
        ))
    });
    settings.collect::<Vec<_>>().join("; ")
}

/// The client tried one era only, and the server's refusal shows that it speaks the other.
fn wrong_era(view: &View) -> Option<Finding> {
    if view.revision().is_some() {
        return None;
    }
    let first = view
        .exchanges()
        .find(|exchange| exchange.request.is_request())?;
    let era = first.request.era();
    if view
        .exchanges()
        .any(|exchange| exchange.request.is_request() && exchange.request.era() != era)
    {
        return None;
    }
    let finding = match (era, view.handshakes.first()) {
        (Era::Legacy, Some(handshake)) if names_era(handshake, Era::Modern) => ERA_MISMATCH
            .error("the client opens with `initialize`, and the server speaks only 2026-07-28")
            .fix(
                "Turn on 2026-07-28 in the client, or let the server accept `initialize` too \
                 (version 2 SDKs can)",
            ),
        (Era::Modern, handshake) if wants_handshake(first, handshake) => ERA_MISMATCH
            .error(
                "the client speaks only 2026-07-28, and did not fall back to `initialize` when the \
                 server refused",
            )
            .fix(
                "Let the client fall back (in the SDKs, negotiation `auto`), or upgrade the server \
                 to a version 2 SDK",
            ),
        _ => return None,
    };
    Some(
        finding
            .evidence(first.describe())
            .ranked_as(&CLIENT_MIXES_ERAS),
    )
}

fn names_era(handshake: &Handshake, era: Era) -> bool {
    match &handshake.answer {
        Answer::Offered(versions) => versions
            .iter()
            .filter_map(|version| version.parse::<Revision>().ok())
            .any(|revision| revision.era() == era),
        _ => {
            era == Era::Modern
                && refusal_says(&handshake.exchange, &[Revision::MODERN.as_str(), "_meta"])
        }
    }
}

fn wants_handshake(first: &Exchange, handshake: Option<&Handshake>) -> bool {
    // On stdio, a client that is still there may yet fall back.
    let is_final = first.run.transport != Transport::Stdio
        || first
            .run
            .iter()
            .any(|event| matches!(event, Event::Finished));
    let is_legacy_refusal = handshake.is_some_and(is_legacy_refusal);
    // Only a modern server has these codes, or minds a request that lacks part of its `_meta`.
    let code = first.reply.and_then(|reply| reply.error_code());
    let is_modern = code == Some(mcp::HEADER_MISMATCH)
        || code == Some(mcp::UNSUPPORTED_VERSION)
            && !handshake.is_some_and(|handshake| names_era(handshake, Era::Legacy))
        || super::behavior::lacking_meta(first).is_some();
    let asks_for_session =
        is_refused(first) && refusal_says(first, &["session", "initializ", "protocol version"]);
    is_final && !is_modern && (is_legacy_refusal || asks_for_session)
}

fn is_legacy_refusal(handshake: &Handshake) -> bool {
    let code = handshake
        .exchange
        .reply
        .and_then(|reply| reply.error_code());
    let is_plain = handshake.answer == Answer::Refused
        && (is_era_refusal(handshake) || code == Some(mcp::INVALID_PARAMS));
    is_plain || names_era(handshake, Era::Legacy)
}
