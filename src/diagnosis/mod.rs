//! From findings to a verdict: the root cause, each layer's status and the five acceptance
//! conditions.

pub(crate) mod acceptance;
mod conform;
mod fixes;
pub(crate) mod guidance;
mod ignore;
mod packages;
mod resolver;
pub(crate) mod suite;
#[cfg(test)]
mod tests;
pub(crate) mod totals;

use serde::{Deserialize, Serialize};

pub(crate) use self::resolver::Resolution;
use crate::{
    base::Layer,
    diagnosis::acceptance::AcceptanceCondition,
    evidence::{Event, Note, fetch::Subject},
    policy::Mode,
    rules::{self, Finding, Investigation, Severity, View, privacy::logs::SECRET_IN_LOGS},
    target::Endpoint,
};

#[derive(Debug)]
pub(crate) struct Diagnosis {
    pub verdict: Verdict,
    /// Errors first, then stops, warnings and notes, each in the order of the layers.
    pub findings: Vec<Finding>,
    pub layers: Layers,
    pub acceptance: [AcceptanceCondition; 5],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(
    missing_docs,
    reason = "a doc comment here becomes part of the report's JSON Schema"
)]
pub enum Verdict {
    /// All five acceptance conditions are met.
    Accepted,
    /// The call succeeded, but nothing verified it, or it needed `--allow-write`.
    Called,
    /// No fault was found, and no call was asked for.
    Connected,
    Failed,
    Stopped,
    /// The entry was not started: it is switched off, shadowed, or of a kind that cannot be checked.
    Skipped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(
    missing_docs,
    reason = "a doc comment here becomes part of the report's JSON Schema"
)]
pub enum Status {
    Passed,
    Warned,
    Failed,
    Stopped,
    /// An earlier fault made it untestable.
    Blocked,
    /// It does not apply, or was not asked for.
    Skipped,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Layers([Status; 7]);

impl Diagnosis {
    pub(crate) fn new(investigation: &Investigation) -> Self {
        Self::of(&View::new(investigation))
    }

    pub(crate) fn of(view: &View) -> Self {
        let findings = findings(view).into_sorted();
        let layers = Layers(Layer::ALL.map(|layer| status(layer, view, &findings)));
        let acceptance = acceptance::conditions(view, &layers, &ignored_errors(view));
        let has_called =
            layers.get(Layer::Call).is_passed() && rules::call::has_tested_a_tool(view);
        let verdict = match verdict(&findings, has_called, &acceptance) {
            working if working.is_working() && is_only_listed(view) => Verdict::Skipped,
            other => other,
        };
        Self {
            verdict,
            findings,
            layers,
            acceptance,
        }
    }

    pub(crate) fn root_cause(&self) -> Option<&Finding> {
        self.findings.first().filter(|finding| finding.is_cause())
    }
}

/// `has_called` is about tools alone. A resource or a prompt says nothing of them.
fn verdict(findings: &[Finding], has_called: bool, acceptance: &[AcceptanceCondition]) -> Verdict {
    match findings.first().map(|finding| finding.severity) {
        Some(Severity::Error) => Verdict::Failed,
        Some(Severity::Stop) => Verdict::Stopped,
        _ if acceptance.iter().all(|condition| condition.met) => Verdict::Accepted,
        _ if has_called => Verdict::Called,
        _ => Verdict::Connected,
    }
}

fn is_only_listed(view: &View) -> bool {
    let mut events = view.runs.iter().flat_map(|run| run.iter());
    match view.options.mode {
        Mode::Check => matches!(view.target.endpoint, Endpoint::Absent),
        _ => events.any(|event| matches!(event, Event::Noted(Note::SwitchedOff(_)))),
    }
}

/// What is left of the rules' findings, less what the user chose to ignore.
pub(crate) fn findings(view: &View) -> Resolution {
    let mut resolution = resolve(view);
    ignore::apply(view, &mut resolution.findings);
    resolution
}

fn resolve(view: &View) -> Resolution {
    let mut resolution = resolver::resolve(rules::apply(view));
    conform::drop_client_advice(view, &mut resolution.findings);
    fixes::complete(view, &mut resolution.findings);
    packages::assign_owners(view, &mut resolution.findings);
    resolution
}

/// `--ignore` keeps an error from failing the check, but cannot make a condition of acceptance
/// true.
fn ignored_errors(view: &View) -> Vec<Finding> {
    if view.options.ignore.is_empty() {
        return Vec::new();
    }
    let mut errors = resolve(view).findings;
    errors.retain(|finding| finding.severity == Severity::Error && ignore::is_named(view, finding));
    errors
}

fn status(layer: Layer, view: &View, findings: &[Finding]) -> Status {
    let worst = findings
        .iter()
        .filter(|finding| finding.layer == layer)
        .map(|finding| finding.severity)
        .min();
    let is_reached = is_reached(layer, view, findings);
    match worst {
        Some(Severity::Error) => Status::Failed,
        Some(Severity::Stop) => Status::Stopped,
        _ if !is_reached && applies(layer, view) && findings.iter().any(Finding::is_cause) => {
            Status::Blocked
        }
        Some(Severity::Warning) if is_reached || layer != Layer::Call => Status::Warned,
        _ if is_reached => Status::Passed,
        _ => Status::Skipped,
    }
}

/// Whether there is positive evidence for a layer. The absence of findings alone never passes one.
fn is_reached(layer: Layer, view: &View, findings: &[Finding]) -> bool {
    match layer {
        Layer::Launch | Layer::Transport | Layer::Protocol if view.is_logged_as_connected() => true,
        Layer::Config => view.config.is_some(),
        Layer::Launch => view
            .runs
            .iter()
            .any(|run| run.iter().any(|event| matches!(event, Event::Spawned))),
        // A server that asks for a credential has been reached.
        Layer::Transport => {
            view.heard() || (!view.runs.is_empty() && findings.iter().any(demands_credential))
        }
        Layer::Auth => applies(layer, view) && view.revision().is_some(),
        Layer::Protocol => view.revision().is_some(),
        Layer::Tools => view.listing().is_some_and(|listing| listing.is_complete()),
        Layer::Call => {
            rules::call::has_tested_a_tool(view)
                || rules::call::fetch::judged(view).any(|fetch| fetch.result().is_some())
        }
    }
}

fn demands_credential(finding: &Finding) -> bool {
    finding.layer == Layer::Auth && finding.is_cause() && finding.rule != &SECRET_IN_LOGS
}

fn applies(layer: Layer, view: &View) -> bool {
    match (layer, &view.target.endpoint) {
        (Layer::Config, _) | (Layer::Launch, Endpoint::Url(_)) => false,
        (Layer::Auth, Endpoint::Url(remote)) => !remote.headers.is_empty(),
        (Layer::Auth, _) => false,
        (Layer::Call, _) => {
            let mut named = view.options.operations.iter();
            view.options.sweep
                || named.any(|it| it.tool_call().is_some() || Subject::of(it).is_some())
        }
        _ => true,
    }
}

impl Status {
    pub(crate) fn is_passed(self) -> bool {
        matches!(self, Self::Passed | Self::Warned)
    }

    /// As a report spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Warned => "warned",
            Self::Failed => "failed",
            Self::Stopped => "stopped",
            Self::Blocked => "blocked",
            Self::Skipped => "skipped",
        }
    }
}

impl Verdict {
    pub(crate) fn is_working(self) -> bool {
        matches!(self, Self::Accepted | Self::Called | Self::Connected)
    }

    /// As a report spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::Called => "called",
            Self::Connected => "connected",
            Self::Failed => "failed",
            Self::Stopped => "stopped",
            Self::Skipped => "skipped",
        }
    }
}

impl Layers {
    pub(crate) fn get(&self, layer: Layer) -> Status {
        self.0[layer as usize]
    }
}
