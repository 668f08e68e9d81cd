//! One fault gives one error: drops the findings that others supersede, and picks the root cause.
//!
//! It goes by what the rules declare (see [`Rank`]), and changes no finding's severity.
//!
//! The order in which the rules ran only breaks ties, between findings of one layer of which
//! neither names the other. Of two such symptoms, or two such catch-alls, the one reported first
//! stays, and so does the first of two last resorts. Of two errors that both stay, the one reported
//! first is the root cause.

#[cfg(test)]
mod tests;

use crate::{
    base::Layer,
    rules::{Finding, Proposal, Rank, Reported, Severity},
    target::Change,
};

/// What is left of all that the rules reported.
#[derive(Debug)]
pub(crate) struct Resolution {
    /// In the order in which they were reported.
    pub findings: Vec<Finding>,
    proposals: Vec<Change>,
}

pub(crate) fn resolve(reports: Vec<Reported>) -> Resolution {
    let (candidates, proposals) = flatten(reports);
    let (asides, candidates) = split_off_rank(candidates, Rank::Aside);
    let (last_resorts, candidates) = split_off_rank(candidates, Rank::LastResort);

    let mut kept = without_superseded(candidates);
    let proposals = still_wanted(proposals, &kept);
    for candidate in last_resorts {
        add_last_resort(&mut kept, candidate);
    }
    for candidate in asides {
        add_aside(&mut kept, candidate);
    }
    kept.sort_by_key(|candidate| candidate.position);
    let findings = kept
        .into_iter()
        .map(|candidate| candidate.finding)
        .collect();
    Resolution {
        findings: without_warnings_of_causes(findings),
        proposals,
    }
}

impl Resolution {
    /// The error, or else the stop, in the earliest layer.
    pub(crate) fn root_cause(&self) -> Option<&Finding> {
        self.findings
            .iter()
            .filter(|finding| finding.is_cause())
            .min_by_key(|finding| urgency(finding))
    }

    /// The findings with the root cause first: errors, stops, warnings and notes, each in the order
    /// of the layers.
    pub(crate) fn into_sorted(mut self) -> Vec<Finding> {
        self.findings.sort_by_key(urgency);
        self.findings
    }

    /// The changes that are worth a trial: those that rules proposed, and then the fixes of all but
    /// notes.
    pub(crate) fn trials(&self) -> impl Iterator<Item = &Change> {
        let serious = self
            .findings
            .iter()
            .filter(|finding| finding.severity != Severity::Note);
        self.proposals
            .iter()
            .chain(serious.filter_map(|finding| finding.fix.as_ref()?.change.as_ref()))
    }
}

fn urgency(finding: &Finding) -> (Severity, Layer) {
    (finding.severity, finding.layer)
}

struct Candidate {
    finding: Finding,
    position: ReportOrder,
}

/// When something was reported: by which `check`, and how early among its findings.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ReportOrder {
    check: usize,
    index: usize,
}

impl Candidate {
    fn rank(&self) -> Rank {
        self.finding.precedence.rank
    }

    /// The order in which one finding can explain the next.
    fn order(&self) -> (Layer, Rank, ReportOrder) {
        (self.finding.layer, self.rank(), self.position)
    }

    fn names(&self, other: &Self) -> bool {
        self.finding.is_cause()
            && self.finding.rule != other.finding.rule
            && self.finding.precedence.names(other.finding.rule)
            && self.finding.reaches(&other.finding)
    }

    /// Whether this supersedes `other` by rank alone.
    fn explains(&self, other: &Self) -> bool {
        if !self.finding.is_cause() || self.order() >= other.order() {
            return false;
        }
        if !self.finding.reaches(&other.finding) {
            return false;
        }
        match other.rank() {
            Rank::Symptom if self.finding.layer < other.finding.layer => true,
            Rank::Symptom => self.rank() == Rank::Symptom && other.finding.is_cause(),
            Rank::CatchAll => true,
            Rank::Cause | Rank::LastResort | Rank::Aside => false,
        }
    }
}

/// Every finding, and every proposal with the index of the `check` that made it.
fn flatten(reports: Vec<Reported>) -> (Vec<Candidate>, Vec<(usize, Proposal)>) {
    let mut candidates = Vec::new();
    let mut proposals = Vec::new();
    for (check, report) in reports.into_iter().enumerate() {
        for (index, finding) in report.findings.into_iter().enumerate() {
            candidates.push(Candidate {
                finding,
                position: ReportOrder { check, index },
            });
        }
        for proposal in report.proposals {
            proposals.push((check, proposal));
        }
    }
    (candidates, proposals)
}

fn split_off_rank(candidates: Vec<Candidate>, rank: Rank) -> (Vec<Candidate>, Vec<Candidate>) {
    candidates
        .into_iter()
        .partition(|candidate| candidate.rank() == rank)
}

/// A symptom that another cause explains counts for nothing, so what it names is looked at again
/// without it.
fn without_superseded(mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    candidates.sort_by_key(Candidate::order);
    loop {
        let named = named(&candidates);
        let unnamed = candidates
            .iter()
            .filter(|candidate| !named.contains(&candidate.position));
        let explained = explained(unnamed);
        if explained.is_empty() {
            candidates.retain(|candidate| !named.contains(&candidate.position));
            return candidates;
        }
        candidates.retain(|candidate| !explained.contains(&candidate.position));
    }
}

fn named(candidates: &[Candidate]) -> Vec<ReportOrder> {
    let named = candidates
        .iter()
        .filter(|candidate| candidates.iter().any(|other| other.names(candidate)));
    named.map(|candidate| candidate.position).collect()
}

fn explained<'a>(in_order: impl Iterator<Item = &'a Candidate>) -> Vec<ReportOrder> {
    let mut kept: Vec<&Candidate> = Vec::new();
    let mut explained = Vec::new();
    for candidate in in_order {
        if kept.iter().any(|cause| cause.explains(candidate)) {
            explained.push(candidate.position);
        } else {
            kept.push(candidate);
        }
    }
    explained
}

/// The proposals whose fault, if the trial showed it, would not be superseded by another `check`'s
/// finding.
fn still_wanted(proposals: Vec<(usize, Proposal)>, kept: &[Candidate]) -> Vec<Change> {
    let mut wanted = Vec::new();
    for (check, Proposal { rule, change }) in proposals {
        let suspected = Candidate {
            finding: rule.error(rule.title),
            position: ReportOrder { check, index: 0 },
        };
        let mut others = kept
            .iter()
            .filter(|candidate| candidate.position.check != check);
        if !others.any(|other| other.names(&suspected) || other.explains(&suspected)) {
            wanted.push(change);
        }
    }
    wanted
}

fn add_last_resort(kept: &mut Vec<Candidate>, last_resort: Candidate) {
    let has_better_cause = kept
        .iter()
        .any(|candidate| candidate.finding.is_cause() && !last_resort.names(candidate));
    if has_better_cause {
        return;
    }
    kept.retain(|candidate| !last_resort.names(candidate));
    kept.push(last_resort);
}

fn add_aside(kept: &mut Vec<Candidate>, mut aside: Candidate) {
    let named = kept
        .iter()
        .filter(|candidate| aside.names(candidate) && candidate.finding.is_cause());
    if let Some(first) = named.min_by_key(|candidate| candidate.position)
        && let Some(fix) = &first.finding.fix
    {
        aside.finding.fix = Some(fix.clone());
    }
    kept.retain(|candidate| !aside.names(candidate));
    kept.push(aside);
}

/// A rule may report a hazard as a warning, and as an error that the server failed because of it.
/// One is enough.
fn without_warnings_of_causes(mut findings: Vec<Finding>) -> Vec<Finding> {
    let mut causes = findings.clone();
    causes.retain(Finding::is_cause);
    findings.retain(|finding| {
        let is_repeated = |cause: &Finding| cause.rule == finding.rule && cause.reaches(finding);
        finding.is_cause() || !causes.iter().any(is_repeated)
    });
    findings
}
