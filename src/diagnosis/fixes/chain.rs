//! One fault can hide another, and then no fix passes alone. The first fix is extended until the
//! server starts.

use crate::{
    base::Layer,
    config::rewrite,
    policy::{Mode, entry, share},
    rules::{Finding, Fix, Severity, Trial, View},
    target::{Change, config_change::Depth},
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
    let is_gated = entry::unapproved(view).is_some();
    let Some(finding) = findings.iter_mut().find(|finding| is_config_error(finding)) else {
        return;
    };
    let Some(mut fix) = finding.fix.clone() else {
        return;
    };
    let Some(Change::Config(change)) = &mut fix.change else {
        return;
    };
    // The trial is then the server's first start, so whatever else is wrong has yet to be found.
    if view.runs.is_empty() {
        change.depth = Depth::Diagnose;
    }
    for _ in 1..LONGEST {
        let Some(longer) = extended(view, &fix) else {
            break;
        };
        fix = longer;
    }
    let trial = fix.change.as_ref().and_then(|change| view.trial(change));
    finding.fix = Some(fix);
    if let Some(trial) = trial
        && !is_gated
        && !trial.is_conclusive(view)
    {
        *finding = with_obstacle(finding.clone(), view, trial);
    }
}

/// `fix`, and after it the fix of the fault that its trial ran into.
fn extended(view: &View, fix: &Fix) -> Option<Fix> {
    let change @ Change::Config(first) = fix.change.as_ref()? else {
        return None;
    };
    let trial = view.trial(change)?;
    let cause = trial.root_cause.as_ref()?;
    let next = cause.fix.as_ref()?;
    let is_needed = next.proven && !trial.is_conclusive(view);
    if !is_config_error(cause) && !is_needed {
        return None;
    }
    let second =
        rewrite::translate(trial.investigation.config.as_ref()?, next.change.as_ref()?).ok()?;
    if first.edits.ends_with(&second) {
        return None;
    }
    let (initial, rest) = next.summary.split_at_checked(1)?;
    Some(Fix {
        summary: format!("{}. Then {}{rest}", fix.summary, initial.to_lowercase()),
        commands: [&fix.commands[..], &next.commands].concat(),
        change: Some(first.then(second)?),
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
    let Some(cause) = trial.root_cause.clone() else {
        return finding;
    };
    let code = cause.rule.code;
    let message = &cause.message;
    if cause.severity != Severity::Stop {
        return finding.evidence(format!(
            "with the fix, the next fault is `{code}`: {message}"
        ));
    }
    let finding = finding.evidence(format!(
        "the trial of the fix stopped at `{code}`: {message}"
    ));
    finding
        .evidence_lines(cause.evidence)
        .lifted_by(cause.fix.map(|fix| fix.flags).unwrap_or_default())
}

fn is_config_error(finding: &Finding) -> bool {
    finding.layer == Layer::Config && finding.severity == Severity::Error
}
