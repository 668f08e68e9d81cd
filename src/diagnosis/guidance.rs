//! All that the engine learns from the findings: whether there is a root cause, and what would
//! explain or prove it. What may be started or sent is for `policy` to say.

use super::findings;
use crate::{
    base::Layer,
    rules::{
        About, Finding, RuleSet, Severity, View,
        bridge::Symptoms,
        launch::{ALREADY_RUNNING, PORT_IN_USE},
        transport::{NO_RESPONSE, SLOW_START},
    },
    target::Change,
};

#[derive(Debug)]
pub(crate) struct Guidance {
    /// For the call of `inspect`, a fault in another tool's definition is none.
    pub has_root_cause: bool,
    /// The changes that are worth a trial, the most wanted first. Some may have had theirs.
    pub trials: Vec<Change>,
    /// What would help to explain the root cause, if that is an error.
    pub facts: Option<WantedFacts>,
    pub contention: Option<Contention>,
    /// The root cause is one that a bridge shows when the fault is at its URL.
    pub may_be_behind_bridge: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WantedFacts {
    /// The runtime, the SDK and the project.
    Setup,
    /// Those, and what may fix a launch that failed.
    AboutLaunch,
}

/// A root cause that other servers may have brought about, so that a check without them would prove
/// or refute it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Contention {
    PortOrLock,
    LiveCopy,
    SlowStart,
    Silence,
}

impl Guidance {
    pub(crate) fn of(view: &View) -> Self {
        let found = findings(view);
        let root_cause = found.root_cause();
        Self {
            has_root_cause: root_cause.is_some()
                && !is_only_about_other_tools(view, &found.findings),
            trials: found.trials().cloned().collect(),
            facts: wanted_facts(&found.findings),
            contention: root_cause.and_then(contention),
            may_be_behind_bridge: root_cause.is_some_and(|cause| Symptoms.includes(cause.rule)),
        }
    }
}

/// An author who is at work on one tool must be able to try it while another is broken.
fn is_only_about_other_tools(view: &View, findings: &[Finding]) -> bool {
    let (Some(_), Some(call)) = (view.options.handshake, view.options.calls().next()) else {
        return false;
    };
    let is_other = |about: &About| matches!(about, About::Tool(name) if *name != call.tool);
    let mut causes = findings.iter().filter(|finding| finding.is_cause());
    causes.all(|cause| {
        cause.severity == Severity::Error
            && !cause.about.is_empty()
            && cause.about.iter().all(is_other)
    })
}

fn wanted_facts(findings: &[Finding]) -> Option<WantedFacts> {
    let mut errors = findings
        .iter()
        .filter(|finding| finding.severity == Severity::Error)
        .peekable();
    errors.peek()?;
    if errors.any(|error| error.layer == Layer::Launch) {
        Some(WantedFacts::AboutLaunch)
    } else {
        Some(WantedFacts::Setup)
    }
}

fn contention(cause: &Finding) -> Option<Contention> {
    let known = [
        (&PORT_IN_USE, Contention::PortOrLock),
        (&ALREADY_RUNNING, Contention::LiveCopy),
        (&SLOW_START, Contention::SlowStart),
        (&NO_RESPONSE, Contention::Silence),
    ];
    known
        .into_iter()
        .find(|(rule, _)| *rule == cause.rule)
        .map(|(_, contention)| contention)
}
