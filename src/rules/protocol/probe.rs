//! How a server takes what today's clients open with.

use super::{era::VERSION_UNSUPPORTED, upgrade};
use crate::{
    base::wording,
    clients::Lapse,
    evidence::{Answer, Handshake, Purpose, Run, Sender},
    mcp::{Era, Revision},
    rules::{Finding, Findings, Rank, Severity, View, launch::telling_lines},
};

rules! {
    /// The server works with `initialize`, but exits or fails with a 5xx when it is first sent
    /// `server/discover`. Clients of both eras open with that request. Those that do not start the
    /// server again, or that take a 5xx for an outage, cannot connect.
    ///
    /// Answer an unknown method with error -32601 and carry on. A newer SDK does.
    PROBE_CRASHES_SERVER = "probe-crashes-server", Protocol, "server/discover crashes the server",
        VERSIONING,
        owner: Server, supersedes: [protocol::era::RESTART_FAILED];

    /// The server works with `initialize`, but does not answer `server/discover` with an error.
    /// Clients of both eras wait for about ten seconds before they fall back, and some wait for
    /// ever.
    ///
    /// Answer an unknown method with error -32601. A newer SDK does.
    PROBE_IGNORED = "probe-ignored", Protocol, "server/discover gets no answer", VERSIONING,
        owner: Server;

    /// The server accepts `initialize` with empty client capabilities, and refuses the ones that
    /// real clients declare. Java SDKs up to 0.17.0 parse them strictly, and fail on
    /// `elicitation.form`.
    ///
    /// Ignore unknown members, or upgrade the SDK.
    CAPABILITIES_REJECTED = "capabilities-rejected", Protocol,
        "The client's capabilities are refused",
        spec!("2025-11-25", "basic/lifecycle"),
        owner: Server;
}

const VERSIONING: &str = spec!("basic/versioning");

pub(crate) fn check(view: &View, found: &mut Findings) {
    found.extend(capabilities(view));
    if view.agreed_in(Era::Legacy).is_some() && view.revision_in(Era::Modern).is_none() {
        found.extend(lasting_damage(view).map(|finding| finding.ranked(Rank::CatchAll)));
        found.extend(discover(view).or_else(|| circular(view)));
    }
}

/// An HTTP server that worked, failed on `server/discover`, and has failed everything since.
fn lasting_damage(view: &View) -> Option<Finding> {
    let [.., probe, after] = view.handshakes.as_slice() else {
        return None;
    };
    if probe.era != Era::Modern || !is_server_error(probe) || !is_server_error(after) {
        return None;
    }
    let finding = PROBE_CRASHES_SERVER
        .error("server/discover, which newer clients send first, has put the server out of order")
        .evidence(probe.exchange.describe())
        .evidence(after.exchange.describe())
        .evidence("before that, `initialize` worked")
        .fix(format!(
            "Restart the server, and make it answer unknown methods with error -32601{}",
            upgrade::or_upgrade(view)
        ));
    Some(finding)
}

fn is_server_error(handshake: &Handshake) -> bool {
    let status = handshake.exchange.status();
    status.is_some_and(|status| status >= 500)
}

fn discover(view: &View) -> Option<Finding> {
    let handshake = view.handshakes.iter().rfind(|handshake| {
        handshake.era == Era::Modern && handshake.exchange.run.sender == Sender::Mcptriage
    })?;
    let exchange = &handshake.exchange;
    let finding = if died_of_probe(view, exchange.run) || is_server_error(handshake) {
        let finding = PROBE_CRASHES_SERVER
            .warning("the server fails on server/discover, which newer clients send first");
        let finding = finding
            .evidence(exchange.describe())
            .evidence_lines(telling_lines(exchange.run).into_iter().take(2));
        if is_server_error(handshake) {
            finding
        } else {
            view.weigh(finding, Lapse::ProbeKills)
        }
    } else if exchange.status().is_none_or(|status| status < 400)
        && matches!(handshake.answer, Answer::Missing | Answer::Shapeless)
    {
        PROBE_IGNORED
            .warning("the server does not refuse server/discover, so newer clients stall on it")
            .evidence(exchange.describe())
    } else {
        return None;
    };
    let finding = finding.evidence(format!(
        "{} open with it; `initialize` alone works",
        wording::list(view.target.probers())
    ));
    Some(finding.fix(format!(
        "Answer unknown methods with error -32601 and keep running{}",
        upgrade::or_upgrade(view)
    )))
}

/// Some servers survive the request itself, and fall over at the `initialize` that follows it.
fn died_of_probe(view: &View, run: &Run) -> bool {
    let dies_anyway = view
        .agreed_in(Era::Legacy)
        .is_some_and(|legacy| legacy.exchange.run.death().is_some());
    if run.death().is_none() || dies_anyway {
        return false;
    }
    view.ordinary()
        .filter(|conversation| std::ptr::eq(conversation.run, run))
        .flat_map(|conversation| conversation.handshakes())
        .all(|handshake| handshake.agreed().is_none())
}

/// A refusal that offers the very version that it refuses, which a client may go on retrying.
fn circular(view: &View) -> Option<Finding> {
    let modern = Revision::MODERN.as_str();
    let refusal = view.handshakes.iter().find(|handshake| {
        handshake.era == Era::Modern
            && matches!(&handshake.answer, Answer::Offered(all) if all.contains(&modern))
    })?;
    let finding = VERSION_UNSUPPORTED
        .warning(format!(
            "the server refuses {modern} and offers it in the same error, so newer clients may loop"
        ))
        .evidence(refusal.exchange.describe());
    let finding = if view.target.is_probed() {
        view.weigh(finding, Lapse::CircularRefusal)
    } else {
        finding
    };
    Some(finding.fix(format!(
        "Serve {modern}, or take it out of the error's `supported` list{}",
        upgrade::or_upgrade(view)
    )))
}

fn capabilities(view: &View) -> Option<Finding> {
    view.made_for(Purpose::EmptyCapabilities)
        .flat_map(|conversation| conversation.handshakes())
        .find(|handshake| handshake.agreed().is_some())?;
    let refused = view
        .handshakes
        .iter()
        .find(|handshake| handshake.era == Era::Legacy && handshake.agreed().is_none())?;
    // A process that dies on a timer may do so in one handshake, and live through the same again.
    let mut handshakes = view.handshakes.iter();
    if handshakes.any(|other| other.agreed().is_some() && other.asked() == refused.asked()) {
        return None;
    }
    let declared = refused.exchange.request.params()["capabilities"]
        .as_object()?
        .keys();
    let is_only_way_in = view.revision_in(Era::Modern).is_none();
    let severity = if is_only_way_in {
        Severity::Error
    } else {
        Severity::Warning
    };
    let finding = CAPABILITIES_REJECTED
        .finding(
            severity,
            "the server refuses the capabilities that today's clients declare",
        )
        .evidence(format!(
            "declaring {}: {}",
            wording::list(declared),
            refused.exchange.describe()
        ))
        .evidence("declaring none, the same request was accepted");
    Some(finding.fix(format!(
        "Ignore unknown members of the client's capabilities{}",
        upgrade::or_upgrade(view)
    )))
}
