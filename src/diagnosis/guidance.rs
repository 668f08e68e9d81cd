//! All that the engine learns from the findings: whether there is a root cause, and what would
//! explain or prove it. What may be started or sent is for `policy` to say.

use super::findings;
use crate::{
    base::Layer,
    rules::{
        Finding, RuleSet, Severity, View,
        bridge::Symptoms,
        launch::{ALREADY_RUNNING, PORT_IN_USE},
        transport::{NO_RESPONSE, SLOW_START},
    },
    target::Change,
};

#[derive(Debug)]
pub(crate) struct Guidance {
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
            has_root_cause: root_cause.is_some(),
            trials: found.trials().cloned().collect(),
            facts: wanted_facts(&found.findings),
            contention: root_cause.and_then(contention),
            may_be_behind_bridge: root_cause.is_some_and(|cause| Symptoms.includes(cause.rule)),
        }
    }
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
