//! `--ignore` leaves findings out. An ignored error is no root cause, so a call goes ahead. It
//! lifts no gate, since `policy` decides those without findings.

use crate::{
    policy,
    rules::{Finding, Severity, View},
};

/// Leaves out what the user chose to ignore, but never the reason why the check did not get to its
/// end.
pub(crate) fn apply(view: &View, findings: &mut Vec<Finding>) {
    if view.options.ignore.is_empty() {
        return;
    }
    let mut unexplained_layer = policy::halt(view).map(policy::Halt::layer);
    let mut kept_causes = findings
        .iter()
        .filter(|finding| finding.is_cause() && !is_named(view, finding));
    if kept_causes.any(|cause| Some(cause.layer) == unexplained_layer) {
        unexplained_layer = None;
    }
    findings.retain(|finding| match finding.severity {
        _ if !is_named(view, finding) => true,
        Severity::Stop => true,
        Severity::Error => view.revision().is_none() || Some(finding.layer) == unexplained_layer,
        Severity::Warning | Severity::Note => false,
    });
}

pub(super) fn is_named(view: &View, finding: &Finding) -> bool {
    view.options
        .ignore
        .iter()
        .any(|code| code == finding.rule.code)
}
