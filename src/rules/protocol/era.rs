//! Whether the server speaks a revision that is known, and the one that is wanted.

use super::upgrade;
use crate::{
    base::wording,
    clients::{Lapse, Profile},
    evidence::{Answer, Event, Handshake, Source},
    mcp::{Era, Message, Revision},
    policy::{self, Gate, Halt, Mode},
    rules::{
        Finding, Findings, Rank, Severity, View,
        complaint::{self, Complaint},
        launch::telling_lines,
    },
};

rules! {
    /// The client and the server are of different eras. Up to 2025-11-25 a conversation opens with
    /// `initialize`. From 2026-07-28 there is no handshake, and each request carries its version in
    /// `_meta`. A client of one era cannot use a server that speaks only the other.
    ///
    /// The official SDKs from version 2 can serve both.
    ERA_MISMATCH = "era-mismatch", Protocol, "The client and the server are of different eras",
        VERSIONING,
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
    RESTART_FAILED = "restart-failed", Protocol, "The server does not work a second time",
        spec!("2025-11-25", "basic/lifecycle"),
        owner: Server, rank: CatchAll;
}

const VERSIONING: &str = spec!("basic/versioning");
const ANSWER_AS_ASKED: &str =
    "Answer with the `protocolVersion` that the client asked for, or with one such as 2025-11-25";

pub(crate) fn check(view: &View, found: &mut Findings) {
    if view.revision().is_none() {
        found.extend(no_agreement(view).map(|finding| finding.ranked(Rank::CatchAll)));
    } else if policy::halt(view).is_none_or(|halt| halt == Halt::Gate(Gate::UnstableTools)) {
        found.extend(unmet_need(view));
        found.extend(restart(view));
    }
}

/// Why no handshake succeeded, if any was seen outside a log.
fn no_agreement(view: &View) -> Option<Finding> {
    let is_only_logged = view
        .handshakes
        .iter()
        .all(|handshake| handshake.exchange.run.source == Source::Log);
    if is_only_logged {
        return None;
    }
    let known = unsupported(view).or_else(|| refused_version(view));
    Some(known.unwrap_or_else(|| unknown(view)))
}

/// What the server does not speak: of what the user requires, or else of what clients need.
fn unmet_need(view: &View) -> Option<Finding> {
    for wanted in &view.options.protocols {
        if let Some(finding) = required(view, *wanted) {
            return Some(finding);
        }
    }
    if let Some(finding) = required_era(view) {
        return Some(finding);
    }
    match view.target.client {
        Some(client) => for_client(view, client),
        None => let_pass(view).or_else(|| modern_only(view)),
    }
}

/// A line of evidence for each era that was tried.
fn handshakes(view: &View) -> Vec<String> {
    [Era::Legacy, Era::Modern]
        .into_iter()
        .filter_map(|era| view.agreed_in(era).or(latest_in(view, era)))
        .map(describe)
        .collect()
}

fn latest_in<'a, 'v>(view: &'v View<'a>, era: Era) -> Option<&'v Handshake<'a>> {
    view.handshakes
        .iter()
        .rfind(|handshake| handshake.era == era)
}

fn describe(handshake: &Handshake) -> String {
    let method = handshake.era.handshake();
    match &handshake.answer {
        Answer::Agreed(revision) => format!("{method}: the server speaks {revision}"),
        Answer::Offered(all) if handshake.exchange.result().is_some() => {
            format!("{method}: the server offers {}", wording::list(all))
        }
        _ => handshake.exchange.describe(),
    }
}

fn unsupported(view: &View) -> Option<Finding> {
    let offered = view
        .handshakes
        .iter()
        .find_map(|handshake| match &handshake.answer {
            Answer::Offered(all) => Some(all),
            _ => None,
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
        None => ("which is not a revision of MCP", ANSWER_AS_ASKED),
    };
    let finding = VERSION_UNSUPPORTED.error(format!(
        "the server offers protocol version {}, {fault}",
        wording::list(offered)
    ));
    Some(finding.evidence_lines(handshakes(view)).fix(fix))
}

/// A legacy server that knows one older version, and refuses the others instead of offering it.
fn refused_version(view: &View) -> Option<Finding> {
    let refused = view
        .handshakes
        .iter()
        .find(|handshake| refuses_version(handshake))?;
    let finding = VERSION_UNSUPPORTED.error(format!(
        "the server refuses protocol version {}, and offers no other",
        refused.asked()?
    ));
    let fix = "Answer `initialize` with a version that the server supports, instead of an error: \
               the client then decides";
    Some(finding.evidence(refused.exchange.describe()).fix(fix))
}

fn refuses_version(handshake: &Handshake) -> bool {
    let error = handshake.exchange.reply.and_then(Message::error_text);
    let text = error.unwrap_or_default().to_lowercase();
    let is_about_version =
        text.contains("version") && (text.contains("protocol") || text.contains("support"));
    handshake.era == Era::Legacy
        && is_about_version
        && !text.contains("_meta")
        && !text.contains(Revision::MODERN.as_str())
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
    let fix = if knows_neither {
        "Check that this is an MCP server, and make it answer `initialize` or `server/discover`"
    } else {
        "The server fails inside its handler for the handshake. If it also does with only the \
         settings of its README's example, give its authors this error"
    };
    let finding = ERA_UNKNOWN.error("the server accepted neither of MCP's two handshakes");
    let finding = finding
        .evidence_lines(handshakes(view))
        .evidence_lines(stderr)
        .fix(fix);
    let mut errors = view
        .handshakes
        .iter()
        .filter_map(|handshake| handshake.exchange.reply?.error_text());
    let words = errors.find(|words| Complaint::read(view, words).is_some());
    complaint::advise(view, finding, words)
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
    let Some(other) = view.revision_in(wanted.era()) else {
        let need = format!("{wanted} is required");
        return mismatch(view, Severity::Error, &need, wanted.era());
    };
    let answered = tried.and_then(Handshake::agreed).unwrap_or(other);
    let message = format!("{wanted} is required, and the server answers with {answered}");
    let fix = format!(
        "Make the server accept {wanted}{}",
        upgrade::or_upgrade(view)
    );
    let finding = VERSION_UNSUPPORTED
        .error(message)
        .evidence_lines(handshakes(view))
        .fix(fix);
    Some(finding)
}

fn required_era(view: &View) -> Option<Finding> {
    let era = view.options.required_era()?;
    if view.revision_in(era).is_some() {
        return None;
    }
    let need = format!("the {era} era is required");
    mismatch(view, Severity::Error, &need, era)
}

fn for_client(view: &View, client: &Profile) -> Option<Finding> {
    if !view.options.protocols.is_empty() {
        return None;
    }
    let behavior = view.target.behavior()?;
    let severity = if behavior.era_is_known {
        Severity::Error
    } else {
        Severity::Warning
    };
    let Some(agreed) = view.revision_in(Era::Legacy) else {
        if view.target.is_probed() {
            return None;
        }
        let verb = if behavior.era_is_known {
            "opens"
        } else {
            "probably opens"
        };
        let need = format!("{} {verb} with `initialize`", client.name);
        let finding = mismatch(view, severity, &need, Era::Legacy)?;
        return Some(finding.evidence_lines(view.target.describe_release()));
    };
    if agreed <= behavior.accepts_up_to {
        return let_pass(view);
    }
    let message = format!(
        "the server answers with {agreed}, and {} accepts nothing after {}",
        client.name, behavior.accepts_up_to
    );
    let evidence = format!(
        "initialize asked for {}, and the answer was {agreed}",
        behavior.asks
    );
    let fix = "Answer with the `protocolVersion` that the client asked for, when the server \
               supports it";
    let finding = VERSION_UNSUPPORTED.finding(severity, message);
    let finding = finding.evidence(evidence).fix(fix);
    Some(finding.evidence_lines(view.target.describe_release()))
}

/// A version that is no revision, with which the client went on all the same.
fn let_pass(view: &View) -> Option<Finding> {
    let handshake = view.agreed_in(Era::Legacy)?;
    let Answer::Offered(offered) = Answer::read(Era::Legacy, handshake.exchange.reply) else {
        return None;
    };
    let finding = VERSION_UNSUPPORTED
        .error(format!(
            "the server offers protocol version {}, which is not a revision of MCP",
            wording::list(offered)
        ))
        .fix(ANSWER_AS_ASKED);
    Some(view.weigh(finding, Lapse::UnknownVersion))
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
    let refused = latest_in(view, Era::Legacy)?;
    if !is_unasked || view.revision_in(Era::Legacy).is_some() {
        return None;
    }
    let able = wording::list(view.target.probers());
    let outlook = format!("so of the known clients only {able} can connect");
    let is_clean_refusal = super::is_era_refusal(refused)
        || refused.exchange.status().is_some_and(|status| status < 500);
    if is_clean_refusal {
        let finding = MODERN_ONLY.note(format!("the server speaks only 2026-07-28, {outlook}"));
        return Some(finding.fix(upgrade::to_serve(Era::Legacy, view.launch.sdk())));
    }
    let finding = MODERN_ONLY
        .warning(format!("the server fails on `initialize`, {outlook}"))
        .evidence(refused.exchange.describe())
        .evidence_lines(telling_lines(refused.exchange.run))
        .fix(
            "Make it answer `initialize`, if only with an error that names the versions that it \
             speaks",
        );
    Some(finding)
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
    let events = again.exchange.run.iter();
    let sent = events.filter(|event| matches!(event, Event::Sent(_)));
    let is_fresh = sent.count() == 1;
    if !is_fresh || !matches!(view.options.mode, Mode::Check | Mode::Conform) {
        return None;
    }
    let finding = RESTART_FAILED
        .error("the server answered the first time, and not the second")
        .evidence(format!("the second time, {}", again.exchange.describe()))
        .evidence_lines(telling_lines(again.exchange.run))
        .fix(
            "Release locks, ports and state files when a client leaves, and start cleanly if \
                 they are left over",
        );
    Some(finding)
}
