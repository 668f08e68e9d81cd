//! What is outside the scope of `conform`.

use crate::{
    base::Layer,
    rules::{Finding, RuleSet, View, conform, privacy, tools::baseline},
};

/// Drops the warnings and notes on how well the server suits each client, which is the business of
/// `check`.
pub(crate) fn drop_client_advice(view: &View, findings: &mut Vec<Finding>) {
    if conform::has_results(view) {
        findings.retain(is_in_scope);
    }
}

fn is_in_scope(finding: &Finding) -> bool {
    let mut groups = [conform::GROUPS, privacy::GROUPS, baseline::GROUPS]
        .into_iter()
        .flatten();
    finding.is_cause()
        || finding.layer <= Layer::Launch
        || groups.any(|group| group.rules.includes(finding.rule))
}
