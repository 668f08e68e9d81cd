//! One fault can hide another, and then no fix passes alone. The first fix is extended until the config is sound.

use crate::{
    clients::ConfigChange,
    evidence::{Source, View},
    rules::{Finding, Findings, Fix, Layer, Rule, Severity},
    target::Change,
};

pub static RULES: &[&Rule] = &[];

/// How many hidden faults are followed.
const LONGEST: usize = 6;

pub fn check(view: &View, found: &mut Findings) {
    if view.source != Source::Check {
        return;
    }
    let Some(fix) = found.list.iter_mut().find(|it| is_config_error(it)).and_then(|it| it.fix.as_mut()) else { return };
    *fix = std::iter::successors(Some(fix.clone()), |fix| extended(view, fix)).take(LONGEST).last().unwrap_or_default();
}

/// `fix`, and after it the fix of the config error that its trial ran into.
fn extended(view: &View, fix: &Fix) -> Option<Fix> {
    let trial = view.trial(fix.change.as_ref()?)?;
    let (after, mut found) = (View::new(&trial.evidence), Findings::default());
    super::GROUPS.iter().for_each(|group| (group.check)(&after, &mut found));
    let next = found.list.into_iter().find(is_config_error)?.fix?;
    let (Some(Change::Config(first)), Some(Change::Config(second))) = (&fix.change, &next.change) else { return None };
    let is_progress = !first.0.ends_with(&second.0);
    let (initial, rest) = next.summary.split_at_checked(1).filter(|_| is_progress)?;
    Some(Fix {
        summary: format!("{}. Then {}{rest}", fix.summary, initial.to_lowercase()),
        change: ConfigChange::of([first.0.clone(), second.0.clone()].concat()),
        ..Fix::default()
    })
}

fn is_config_error(finding: &Finding) -> bool {
    finding.layer == Layer::Config && finding.severity == Severity::Error
}
