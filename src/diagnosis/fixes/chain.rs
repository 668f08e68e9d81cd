//! One fault can hide another, and then no fix passes alone. The first fix is extended until the
//! server starts.

use super::is_proven;
use crate::{
    base::Layer,
    config::rewrite,
    policy::{Mode, entry, share},
    rules::{Finding, Fix, Severity, Trial, View},
    target::{
        Change,
        config_change::{ConfigChange, Depth},
    },
};

/// How many hidden faults are followed.
const LONGEST: usize = 6;

pub(crate) fn extend(view: &View, findings: &mut [Finding]) {
    let has_original_config = view
        .config
        .as_ref()
        .is_some_and(|facts| !facts.file.is_edited);
    if view.options.mode != Mode::Check || !has_original_config {
        return;
    }
    let errors = findings
        .iter_mut()
        .filter(|finding| is_early_error(finding));
    let Some(finding) = errors.min_by_key(|finding| finding.layer) else {
        return;
    };
    let Some(first) = first_link(view, finding) else {
        return;
    };
    let links = std::iter::successors(Some(first), |fix| extended(view, fix));
    let Some((added, fix)) = links.take(LONGEST).enumerate().last() else {
        return;
    };
    let trial = fix.change.as_ref().and_then(|change| view.trial(change));
    // A launch's own finding has said what its fix ran into.
    if finding.layer == Layer::Launch && added == 0 && trial.is_some() {
        return;
    }
    finding.fix = Some(fix);
    if let Some(trial) = trial
        && entry::unapproved(view).is_none()
        && !trial.is_conclusive(view)
    {
        *finding = with_obstacle(finding.clone(), view, trial);
    }
}

/// The fix of `finding`, as a change whose trial finds out what else is wrong.
fn first_link(view: &View, finding: &Finding) -> Option<Fix> {
    let fix = finding.fix.clone()?;
    let change = fix.change.as_ref()?;
    let edits = match change {
        // The trial is then the server's first start.
        Change::Config(edits) if finding.layer == Layer::Config && view.runs.is_empty() => edits,
        _ => match view.trial(change) {
            Some(trial) if leads_on(finding, trial) && !is_proven(view, finding) => {
                trial.config_edit.as_ref().ok()?
            }
            _ if finding.layer == Layer::Config => return Some(fix),
            _ => return None,
        },
    };
    let change = Change::Config(ConfigChange {
        depth: Depth::Diagnose,
        ..edits.clone()
    });
    Some(Fix {
        change: Some(change),
        ..fix
    })
}

/// Whether the trial of the fix of `finding` ended at another error than that. A silent server is
/// not followed, since each further trial would cost a whole timeout.
fn leads_on(finding: &Finding, trial: &Trial) -> bool {
    let next = trial.root_cause.as_ref();
    next.is_some_and(|next| is_early_error(next) && next.message != finding.message)
}

/// `fix`, and after it the fix of the fault that its trial ran into.
fn extended(view: &View, fix: &Fix) -> Option<Fix> {
    let change @ Change::Config(first) = fix.change.as_ref()? else {
        return None;
    };
    let trial = view.trial(change)?;
    if trial.investigation.withheld.is_some() {
        return None;
    }
    let cause = trial.root_cause.as_ref()?;
    let next = cause.fix.as_ref()?;
    let next_change = next.change.as_ref()?;
    let next_trial = View::new(&trial.investigation).trial(next_change);
    let helps = next.proven
        || is_early_error(cause) && next_trial.is_some_and(|trial| leads_on(cause, trial));
    let is_certain = cause.layer == Layer::Config && cause.severity == Severity::Error;
    if !is_certain && (!helps || trial.is_conclusive(view)) {
        return None;
    }
    let second = rewrite::translate(trial.investigation.config.as_ref()?, next_change).ok()?;
    let (initial, rest) = next.summary.split_at_checked(1)?;
    Some(Fix {
        summary: format!("{}. Then {}{rest}", fix.summary, initial.to_lowercase()),
        commands: [&fix.commands[..], &next.commands].concat(),
        change: Some(Change::Config(first.then(&second)?)),
        ..Fix::default()
    })
}

/// `finding`, with why the trial of its fix did not get the server started.
fn with_obstacle(finding: Finding, view: &View, trial: &Trial) -> Finding {
    if let Some(edited) = &trial.investigation.config
        && share::withholds_edit(view, edited)
    {
        let finding = finding
            .evidence("the fix gives the server a secret from your shell, so it was not tried");
        return finding.lifted_by(["--share-env"]);
    }
    if let Some(reason) = trial.investigation.withheld {
        return finding.evidence(format!("the fix was not tried: {reason}"));
    }
    let Some(cause) = trial.root_cause.clone() else {
        return finding;
    };
    let code = cause.rule.code;
    let message = &cause.message;
    let flags = cause.fix.map(|fix| fix.flags).unwrap_or_default();
    if cause.severity != Severity::Stop {
        let finding = finding.evidence(format!(
            "with the fix, the next fault is `{code}`: {message}"
        ));
        // The fix of that fault may wait at a gate.
        return if flags.is_empty() {
            finding
        } else {
            finding.lifted_by(flags)
        };
    }
    let finding = finding.evidence(format!(
        "the trial of the fix stopped at `{code}`: {message}"
    ));
    finding.evidence_lines(cause.evidence).lifted_by(flags)
}

/// Whether it keeps the server from starting, and so hides whatever else is wrong.
fn is_early_error(finding: &Finding) -> bool {
    finding.layer <= Layer::Launch && finding.severity == Severity::Error
}
