//! What only the whole diagnosis can say about a fix: what must follow it, and whether a trial
//! proved it.

mod chain;
mod mangled;
mod owner;

use crate::rules::{Finding, Fix, View};

/// Completes the fixes of the findings that are left after resolving, which are in the order of
/// their reporting.
pub(crate) fn complete(view: &View, findings: &mut [Finding]) {
    chain::extend(view, findings);
    for finding in findings {
        mangled::withdraw(finding);
        let proven = is_proven(view, finding);
        if let Some(fix) = &mut finding.fix {
            fix.proven = proven;
            fix.is_automatic = proven && can_be_written(view, fix);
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

fn can_be_written(view: &View, fix: &Fix) -> bool {
    let trial = fix.change.as_ref().and_then(|change| view.trial(change));
    trial.is_some_and(|trial| trial.config_edit.is_ok())
}
