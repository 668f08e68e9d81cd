//! What came of checking a server again with one thing changed.

use super::{Finding, Investigation, Rule};
use crate::{
    base::Layer,
    config::{facts::ConfigFacts, rewrite::Unwritable},
    evidence::{Evidence, Observations, Run},
    target::{Change, Endpoint, config_change::ConfigChange},
};

/// A finished check of the changed target, with its diagnosis.
#[derive(Debug)]
pub(crate) struct Trial {
    pub change: Change,
    /// The edits after which the client would do what the trial did.
    pub config_edit: Result<ConfigChange, Unwritable>,
    pub investigation: Investigation,
    pub passed_layers: Vec<Layer>,
    pub root_cause: Option<Finding>,
    /// The rules of all that was found.
    pub rules: Vec<&'static Rule>,
}

impl Trial {
    /// Whether the changed target got through `layer`. A process that starts and then says nothing
    /// proves no fix.
    pub(crate) fn passed(&self, layer: Layer) -> bool {
        if layer == Layer::Launch && !self.investigation.runs.iter().any(Run::has_received) {
            return false;
        }
        self.passed_layers.contains(&layer)
    }

    pub(crate) fn root_cause_rule(&self) -> Option<&'static Rule> {
        self.root_cause.as_ref().map(|cause| cause.rule)
    }

    /// Whether it got far enough to prove anything. A change to what is started needs the server to
    /// have answered, unless it switches the entry off.
    pub(crate) fn is_conclusive(&self, check: &Evidence) -> bool {
        let tried = &self.investigation.evidence;
        // A demand for a credential is an HTTP server's answer too.
        let is_reached = tried.target.remote().is_some() && self.passed(Layer::Transport);
        let is_switched_off = tried.config.as_ref().is_some_and(ConfigFacts::is_disabled);
        is_reached
            || is_switched_off
            || Observations::new(tried).heard()
            || starts_the_same(check, tried)
    }
}

fn starts_the_same(one: &Evidence, other: &Evidence) -> bool {
    match (&one.target.endpoint, &other.target.endpoint) {
        (Endpoint::Command(one), Endpoint::Command(other)) => one == other,
        (Endpoint::Url(one), Endpoint::Url(other)) => {
            one.url == other.url && one.headers == other.headers && one.transport == other.transport
        }
        (Endpoint::Absent, Endpoint::Absent) => entry_values(one) == entry_values(other),
        _ => false,
    }
}

fn entry_values(evidence: &Evidence) -> Vec<&str> {
    let entry = evidence
        .config
        .as_ref()
        .and_then(|facts| facts.entry.as_ref());
    entry
        .iter()
        .flat_map(|entry| &entry.settings)
        .map(|setting| setting.value.as_str())
        .collect()
}
