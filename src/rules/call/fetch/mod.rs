//! Resources that were read and prompts that were got, judged as calls are.

pub(crate) mod content;
pub(crate) mod outcome;
pub(crate) mod prompts;
mod refusal;
pub(crate) mod resources;

use std::collections::HashSet;

use super::with_revision;
use crate::{
    base::wording::count,
    evidence::fetch::{Fetch, Subject},
    mcp::Expectation,
    rules::{Finding, View, tools::examples},
};

/// Those to judge. `inspect` prints what it fetches, and passes no verdict on it.
pub(crate) fn judged<'v, 'a>(view: &'v View<'a>) -> impl Iterator<Item = Fetch<'v, 'a>> {
    let is_judged = view.options.is_about_the_client();
    view.fetches().filter(move |_| is_judged)
}

/// What was fetched with success, in a few words.
pub(crate) fn summary(view: &View) -> Option<String> {
    let mut seen = HashSet::new();
    let fetched: Vec<Fetch> = judged(view)
        .filter(|fetch| fetch.result().is_some() && seen.insert(fetch.subject))
        .collect();
    if let [only] = fetched.as_slice() {
        let verified = match only.operation.expect {
            Expectation::Text(_) => ", with the expected text",
            _ => "",
        };
        let (subject, shape) = (only.subject.describe(), only.shape()?);
        return Some(format!("{subject} gave {shape}{verified}"));
    }
    let is_resource = |fetch: &&Fetch| matches!(fetch.subject, Subject::Resource(_));
    let resources = fetched.iter().filter(is_resource).count();
    let read = format!("read {}", count(resources, "resource"));
    let got = format!("got {}", count(fetched.len() - resources, "prompt"));
    match (resources, fetched.len() - resources) {
        (0, 0) => None,
        (_, 0) => Some(read),
        (0, _) => Some(got),
        _ => Some(format!("{read} and {got}")),
    }
}

/// One finding for each rule: its most serious, which names the others.
fn grouped(view: &View, mut faults: Vec<(Fetch, Finding)>) -> Vec<Finding> {
    faults.sort_by_key(|(_, finding)| (finding.rule.code, finding.severity));
    let mut seen = HashSet::new();
    faults.retain(|(fetch, finding)| seen.insert((fetch.subject, finding.rule.code)));
    let mut findings = Vec::new();
    for group in faults.chunk_by(|(_, one), (_, other)| one.rule == other.rule) {
        let [(fetch, first), others @ ..] = group else {
            continue;
        };
        let mut finding = with_revision(view, fetch.last, first.clone());
        if !others.is_empty() {
            finding.message += &format!(" (and {} more)", others.len());
        }
        let others = others
            .iter()
            .map(|(fetch, other)| match fetch.last.result() {
                Some(_) => format!("also: {}", other.message),
                None => format!("also `{}`: {}", fetch.subject.key(), fetch.last.describe()),
            });
        findings.push(finding.evidence_lines(examples(others)));
    }
    findings
}
