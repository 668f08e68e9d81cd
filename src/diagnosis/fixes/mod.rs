//! What only the whole diagnosis can say about a fix: what must follow it, and whether a trial
//! proved it.

mod chain;
mod mangled;
mod owner;

use crate::rules::{Finding, Rule, Severity, View};

/// Completes the fixes of the findings that are left after resolving, which are in the order of
/// their reporting.
pub(crate) fn complete(view: &View, findings: &mut [Finding]) {
    chain::extend(view, findings);
    let causes: Vec<_> = findings
        .iter()
        .filter(|it| it.is_cause())
        .map(|it| it.rule)
        .collect();
    for finding in findings {
        mangled::withdraw(finding);
        let proven = is_proven(view, finding);
        let is_automatic = proven && is_worth_writing(view, finding, &causes);
        if let Some(fix) = &mut finding.fix {
            fix.proven = proven;
            fix.is_automatic = is_automatic;
        }
        finding.owner = owner::of(view, finding);
    }
}

fn is_proven(view: &View, finding: &Finding) -> bool {
    let change = finding.fix.as_ref().and_then(|fix| fix.change.as_ref());
    let Some(trial) = change.and_then(|change| view.trial(change)) else {
        return false;
    };
    trial.passed(finding.layer) && !trial.rules.contains(&finding.rule) && trial.is_conclusive(view)
}

/// Fixing an error may uncover the next one. Fixing a warning must bring no cause beyond `causes`.
fn is_worth_writing(view: &View, finding: &Finding, causes: &[&Rule]) -> bool {
    let change = finding.fix.as_ref().and_then(|fix| fix.change.as_ref());
    let Some(trial) = change.and_then(|change| view.trial(change)) else {
        return false;
    };
    let does_no_harm = trial
        .root_cause_rule()
        .is_none_or(|rule| causes.contains(&rule));
    trial.config_edit.is_ok() && (finding.severity == Severity::Error || does_no_harm)
}
