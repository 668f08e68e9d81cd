//! Whether the server speaks a revision that is known, and the one that is wanted.

use super::upgrade;
use crate::{
    base::wording,
    clients::{PROFILES, Profile},
    evidence::{Answer, Source},
    mcp::{Era, Message, Revision},
    policy::{self, Gate, Halt, Mode},
    rules::{Finding, Findings, Rank, Severity, View, launch::telling_lines},
};

rules! {
    /// The client and the server are of different eras. Up to 2025-11-25 a conversation opens with
    /// `initialize`. From 2026-07-28 there is no handshake, and each request carries its version in
    /// `_meta`. A client of one era cannot use a server that speaks only the other.
    ///
    /// The official SDKs from version 2 can serve both.
    ERA_MISMATCH = "era-mismatch", Protocol, "The client and the server are of different eras", VERSIONING,
        owner: Server;

    /// The server names its protocol versions, and the wanted one is not among them, or none of
    /// them is a revision of MCP. `protocolVersion` is a date from the specification, not the
    /// server's own version.
    VERSION_UNSUPPORTED = "version-unsupported", Protocol, "No shared protocol version", VERSIONING,
        owner: Server;

    /// Neither `initialize` nor `server/discover` gave a usable answer, so the era is unknown and
    /// nothing more is sent. The program may speak JSON-RPC without being an MCP server, or fail
    /// inside its handshake handler.
    ERA_UNKNOWN = "era-unknown", Protocol, "The server accepts neither handshake", VERSIONING,
        owner: Server, rank: CatchAll;

    /// The server works only with 2026-07-28. That is correct, but most clients still open with
    /// `initialize`. It is a warning if `initialize` is not refused, but ignored or fatal.
    MODERN_ONLY = "modern-only", Protocol, "Only modern clients can connect", VERSIONING,
        owner: Server;

    /// The server answered once, and then failed the same handshake on a fresh process or session.
    /// Clients restart servers often. A lock, a port or a state file that the first run leaves
    /// behind is the usual reason.
    RESTART_FAILED = "restart-failed", Protocol, "The server does not work a second time", spec!("2025-11-25", "basic/lifecycle"),
        owner: Server, rank: CatchAll;
}

const VERSIONING: &str = spec!("basic/versioning");

pub(crate) fn check(view: &View, found: &mut Findings) {
    if view.revision().is_none() {
        if view
            .handshakes
            .iter()
            .any(|handshake| handshake.exchange.run.source != Source::Log)
        {
            let finding = unsupported(view)
                .or_else(|| refused_version(view))
                .unwrap_or_else(|| unknown(view));
            found.push(finding.ranked(Rank::CatchAll));
        }
    } else if policy::halt(view).is_none_or(|halt| halt == Halt::Gate(Gate::UnstableTools)) {
        let mismatch = view
            .options
            .protocols
            .iter()
            .find_map(|wanted| required(view, *wanted));
        let mismatch = mismatch.or_else(|| required_era(view));
        found.extend(
            mismatch
                .or_else(|| for_client(view, view.target.client?))
                .or_else(|| modern_only(view)),
        );
        found.extend(restart(view));
    }
}

fn handshakes(view: &View) -> Vec<String> {
    let latest = |era| {
        view.handshakes
            .iter()
            .rfind(|handshake| handshake.era == era)
    };
    let describe = |handshake: &crate::evidence::Handshake| match &handshake.answer {
        Answer::Agreed(revision) => format!(
            "{}: the server speaks {revision}",
            handshake.era.handshake()
        ),
        Answer::Offered(all) if handshake.exchange.result().is_some() => {
            format!(
                "{}: the server offers {}",
                handshake.era.handshake(),
                wording::list(all)
            )
        }
        _ => handshake.exchange.describe(),
    };
    [Era::Legacy, Era::Modern]
        .into_iter()
        .filter_map(|era| view.agreed_in(era).or(latest(era)))
        .map(describe)
        .collect()
}

fn unsupported(view: &View) -> Option<Finding> {
    let offered = view.handshakes.iter().find_map(|handshake| {
        if let Answer::Offered(all) = &handshake.answer {
            Some(all)
        } else {
            None
        }
    })?;
    let is_newer = offered.iter().any(|version| {
        version.len() == 10 && version.starts_with("20") && *version > Revision::MODERN.as_str()
    });
    let known = offered
        .iter()
        .filter_map(|version| version.parse::<Revision>().ok())
        .max();
    let (fault, fix) = match known {
        Some(Revision::MODERN) => (
            "but it does not answer a request in that version",
            "Accept every version that the server names; 2026-07-28 needs `server/discover`, and \
             is never the answer to `initialize`",
        ),
        Some(_) => (
            "and refuses the version that clients ask for",
            "Answer `initialize` with a version that the server supports, instead of an error",
        ),
        None if is_newer => (
            "which is newer than any revision known here",
            "Let the server speak 2026-07-28 or 2025-11-25 as well, or update mcptriage",
        ),
        None => (
            "which is not a revision of MCP",
            "Answer with the `protocolVersion` that the client asked for, or with one such as \
             2025-11-25",
        ),
    };
    let finding = VERSION_UNSUPPORTED.error(format!(
        "the server offers protocol version {}, {fault}",
        wording::list(offered)
    ));
    Some(finding.evidence_lines(handshakes(view)).fix(fix))
}

/// A legacy server that knows one older version, and refuses the others instead of offering it.
fn refused_version(view: &View) -> Option<Finding> {
    let refused = view.handshakes.iter().find(|handshake| {
        let text = handshake
            .exchange
            .reply
            .and_then(Message::error_text)
            .unwrap_or_default()
            .to_lowercase();
        let is_about_version =
            text.contains("version") && (text.contains("protocol") || text.contains("support"));
        handshake.era == Era::Legacy
            && is_about_version
            && !text.contains("_meta")
            && !text.contains(Revision::MODERN.as_str())
    })?;
    let finding = VERSION_UNSUPPORTED.error(format!(
        "the server refuses protocol version {}, and offers no other",
        refused.asked()?
    ));
    let fix = "Answer `initialize` with a version that the server supports, instead of an error: \
               the client then decides";
    Some(finding.evidence(refused.exchange.describe()).fix(fix))
}

fn unknown(view: &View) -> Finding {
    let stderr = view
        .handshakes
        .first()
        .map(|handshake| telling_lines(handshake.exchange.run))
        .unwrap_or_default();
    let knows_neither = view
        .handshakes
        .iter()
        .all(|handshake| handshake.answer != Answer::Refused || super::is_era_refusal(handshake));
    let fix = match knows_neither {
        true => {
            "Check that this is an MCP server, and make it answer `initialize` or `server/discover`"
        }
        false => "Fix what the error names: the server fails inside its handler for the handshake",
    };
    let finding = ERA_UNKNOWN.error("the server accepted neither of MCP's two handshakes");
    finding
        .evidence_lines(handshakes(view))
        .evidence_lines(stderr)
        .fix(fix)
}

fn required(view: &View, wanted: Revision) -> Option<Finding> {
    let is_agreed = view
        .handshakes
        .iter()
        .any(|handshake| handshake.agreed() == Some(wanted))
        || view.revision_in(wanted.era()) == Some(wanted);
    let tried = view
        .handshakes
        .iter()
        .find(|handshake| handshake.asked() == Some(wanted));
    if is_agreed || tried.is_none() && matches!(view.options.mode, Mode::Check | Mode::Conform) {
        return None;
    }
    Some(match view.revision_in(wanted.era()) {
        None => mismatch(
            view,
            Severity::Error,
            &format!("{wanted} is required"),
            wanted.era(),
        )?,
        Some(other) => VERSION_UNSUPPORTED
            .error(format!(
                "{wanted} is required, and the server answers with {}",
                tried.and_then(|o| o.agreed()).unwrap_or(other)
            ))
            .evidence_lines(handshakes(view))
            .fix(format!(
                "Make the server accept {wanted}{}",
                upgrade::or_upgrade(view)
            )),
    })
}

fn required_era(view: &View) -> Option<Finding> {
    let era = view.options.required_era()?;
    if view.revision_in(era).is_some() {
        return None;
    }
    mismatch(
        view,
        Severity::Error,
        &format!("the {era} era is required"),
        era,
    )
}

fn for_client(view: &View, client: &Profile) -> Option<Finding> {
    let behavior = &client.behavior;
    let severity = if behavior.era_is_known {
        Severity::Error
    } else {
        Severity::Warning
    };
    match view.revision_in(Era::Legacy) {
        None if behavior.probes || !view.options.protocols.is_empty() => None,
        None => {
            let verb = if behavior.era_is_known {
                "opens"
            } else {
                "probably opens"
            };
            mismatch(
                view,
                severity,
                &format!("{} {verb} with `initialize`", client.name),
                Era::Legacy,
            )
        }
        Some(agreed) if agreed > behavior.accepts_up_to && view.options.protocols.is_empty() => {
            Some(
                VERSION_UNSUPPORTED
                    .finding(
                        severity,
                        format!(
                            "the server answers with {agreed}, and {} accepts nothing after {}",
                            client.name, behavior.accepts_up_to
                        ),
                    )
                    .evidence(format!(
                        "initialize asked for {}, and the answer was {agreed}",
                        behavior.asks
                    ))
                    .fix(
                        "Answer with the `protocolVersion` that the client asked for, when the \
                         server supports it",
                    ),
            )
        }
        Some(_) => None,
    }
}

fn mismatch(view: &View, severity: Severity, need: &str, wanted: Era) -> Option<Finding> {
    let spoken = view.revision_in(wanted.other())?;
    let sdk = view
        .launch
        .sdk()
        .map(|sdk| format!("the server is built on {} {}", sdk.name, sdk.version));
    let finding = ERA_MISMATCH.finding(
        severity,
        format!(
            "{need}, and the server speaks only the {} era ({spoken})",
            wanted.other()
        ),
    );
    Some(
        finding
            .evidence_lines(handshakes(view))
            .evidence_lines(sdk)
            .fix(upgrade::to_serve(wanted, view.launch.sdk())),
    )
}

fn modern_only(view: &View) -> Option<Finding> {
    let is_unasked = view.options.protocols.is_empty() && view.target.client.is_none();
    let refused = view
        .handshakes
        .iter()
        .rfind(|handshake| handshake.era == Era::Legacy);
    let refused = refused.filter(|_| is_unasked && view.revision_in(Era::Legacy).is_none())?;
    let able = wording::list(
        PROFILES
            .iter()
            .filter(|client| client.behavior.probes)
            .map(|client| client.name),
    );
    let outlook = format!("so of the known clients only {able} can connect");
    Some(
        if super::is_era_refusal(refused)
            || refused.exchange.status().is_some_and(|status| status < 500)
        {
            let finding = MODERN_ONLY.note(format!("the server speaks only 2026-07-28, {outlook}"));
            finding.fix(upgrade::to_serve(Era::Legacy, view.launch.sdk()))
        } else {
            let finding =
                MODERN_ONLY.warning(format!("the server fails on `initialize`, {outlook}"));
            let finding = finding
                .evidence(refused.exchange.describe())
                .evidence_lines(telling_lines(refused.exchange.run));
            finding.fix(
                "Make it answer `initialize`, if only with an error that names the versions that \
                 it speaks",
            )
        },
    )
}

fn restart(view: &View) -> Option<Finding> {
    let worked = view
        .handshakes
        .iter()
        .position(|handshake| handshake.agreed().is_some())?;
    let (first, later) = view.handshakes.get(worked..)?.split_first()?;
    // Only the last try counts: a handshake that follows a refused one may have failed because of
    // that.
    let again = later
        .last()
        .filter(|again| again.asked() == first.asked() && again.agreed().is_none())?;
    let is_fresh = again
        .exchange
        .run
        .iter()
        .filter(|event| matches!(event, crate::evidence::Event::Sent(_)))
        .count()
        == 1;
    (is_fresh && matches!(view.options.mode, Mode::Check | Mode::Conform)).then(|| {
        RESTART_FAILED
            .error("the server answered the first time, and not the second")
            .evidence(format!("the second time, {}", again.exchange.describe()))
            .evidence_lines(telling_lines(again.exchange.run))
            .fix(
                "Release locks, ports and state files when a client leaves, and start cleanly if \
                 they are left over",
            )
    })
}
