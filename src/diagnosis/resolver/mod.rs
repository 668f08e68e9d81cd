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
    let (entries, proposals) = flatten(reports);
    let (asides, entries) = split_off_rank(entries, Rank::Aside);
    let (last_resorts, entries) = split_off_rank(entries, Rank::LastResort);

    let mut standing = without_superseded(entries);
    let proposals = still_wanted(proposals, &standing);
    for entry in last_resorts {
        add_last_resort(&mut standing, entry);
    }
    for entry in asides {
        add_aside(&mut standing, entry);
    }
    standing.sort_by_key(|entry| entry.position);
    let findings = standing.into_iter().map(|entry| entry.finding).collect();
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
    }

    /// Whether this supersedes `other` by rank alone.
    fn explains(&self, other: &Self) -> bool {
        if !self.finding.is_cause() || self.order() >= other.order() {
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
    let mut entries = Vec::new();
    let mut proposals = Vec::new();
    for (check, report) in reports.into_iter().enumerate() {
        for (index, finding) in report.findings.into_iter().enumerate() {
            entries.push(Candidate {
                finding,
                position: ReportOrder { check, index },
            });
        }
        proposals.extend(
            report
                .proposals
                .into_iter()
                .map(|proposal| (check, proposal)),
        );
    }
    (entries, proposals)
}

fn split_off_rank(entries: Vec<Candidate>, rank: Rank) -> (Vec<Candidate>, Vec<Candidate>) {
    entries.into_iter().partition(|entry| entry.rank() == rank)
}

/// A symptom that another cause explains counts for nothing, so what it names is looked at again
/// without it.
fn without_superseded(mut entries: Vec<Candidate>) -> Vec<Candidate> {
    entries.sort_by_key(Candidate::order);
    loop {
        let named = named(&entries);
        let explained = explained(
            entries
                .iter()
                .filter(|entry| !named.contains(&entry.position)),
        );
        if explained.is_empty() {
            entries.retain(|entry| !named.contains(&entry.position));
            return entries;
        }
        entries.retain(|entry| !explained.contains(&entry.position));
    }
}

fn named(entries: &[Candidate]) -> Vec<ReportOrder> {
    let named = entries
        .iter()
        .filter(|entry| entries.iter().any(|other| other.names(entry)));
    named.map(|entry| entry.position).collect()
}

fn explained<'a>(in_order: impl Iterator<Item = &'a Candidate>) -> Vec<ReportOrder> {
    let mut standing: Vec<&Candidate> = Vec::new();
    let mut explained = Vec::new();
    for entry in in_order {
        if standing.iter().any(|cause| cause.explains(entry)) {
            explained.push(entry.position);
        } else {
            standing.push(entry);
        }
    }
    explained
}

/// The proposals whose fault, if the trial showed it, would not be superseded by another `check`'s
/// finding.
fn still_wanted(proposals: Vec<(usize, Proposal)>, standing: &[Candidate]) -> Vec<Change> {
    let mut wanted = Vec::new();
    for (check, Proposal { rule, change }) in proposals {
        let suspected = Candidate {
            finding: rule.error(rule.title),
            position: ReportOrder { check, index: 0 },
        };
        let mut others = standing
            .iter()
            .filter(|entry| entry.position.check != check);
        if !others.any(|other| other.names(&suspected) || other.explains(&suspected)) {
            wanted.push(change);
        }
    }
    wanted
}

fn add_last_resort(standing: &mut Vec<Candidate>, last_resort: Candidate) {
    if standing
        .iter()
        .any(|entry| entry.finding.is_cause() && !last_resort.names(entry))
    {
        return;
    }
    standing.retain(|entry| !last_resort.names(entry));
    standing.push(last_resort);
}

fn add_aside(standing: &mut Vec<Candidate>, mut aside: Candidate) {
    let named = standing
        .iter()
        .filter(|entry| aside.names(entry) && entry.finding.is_cause());
    if let Some(fix) = named
        .min_by_key(|entry| entry.position)
        .and_then(|entry| entry.finding.fix.clone())
    {
        aside.finding.fix = Some(fix);
    }
    standing.retain(|entry| !aside.names(entry));
    standing.push(aside);
}

/// A rule may report a hazard as a warning, and as an error that the server failed because of it.
/// One is enough.
fn without_warnings_of_causes(mut findings: Vec<Finding>) -> Vec<Finding> {
    let with_cause: Vec<_> = findings
        .iter()
        .filter(|finding| finding.is_cause())
        .map(|finding| finding.rule)
        .collect();
    findings.retain(|finding| finding.is_cause() || !with_cause.contains(&finding.rule));
    findings
}
