//! Where a rule puts what it finds. Nothing can be read back, so no rule depends on another's
//! findings.

use super::{Finding, Rule, RuleGroup, View};
use crate::target::Change;

/// What a `check` writes to. Each gets a new one.
#[derive(Debug)]
pub(crate) struct Findings(Reported);

/// All that one `check` wrote, for the resolver.
#[derive(Debug, Default)]
pub(crate) struct Reported {
    pub findings: Vec<Finding>,
    pub proposals: Vec<Proposal>,
}

/// A trial that a rule needs before it can decide.
#[derive(Debug)]
pub(crate) struct Proposal {
    pub rule: &'static Rule,
    pub change: Change,
}

impl Findings {
    pub(super) fn collect(group: &RuleGroup, view: &View) -> Reported {
        let mut found = Self(Reported::default());
        (group.check)(view, &mut found);
        found.0
    }

    pub(crate) fn push(&mut self, finding: Finding) {
        self.0.findings.push(finding);
    }

    pub(crate) fn extend(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.0.findings.extend(findings);
    }

    /// Asks for a trial that could show `rule`'s fault. Its outcome is in `View::trial` when the
    /// rules next run. It is not made while another cause would supersede that fault.
    pub(crate) fn propose(&mut self, rule: &'static Rule, change: Change) {
        self.0.proposals.push(Proposal { rule, change });
    }
}
