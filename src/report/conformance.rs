//! The results of `conform` as data: one for each check in each revision.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use crate::rules::conform::CheckOutcome;
use crate::{
    redact::{Clean, Redactor},
    rules::{
        View,
        conform::{self, JudgedCheck},
    },
};

const EVIDENCE_CHARS: usize = 500;

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Conformance {
    /// The revisions that were judged by, oldest first.
    pub revisions: Vec<&'static str>,
    /// The server let nobody in, so it has not said that it speaks them.
    pub assumed: bool,
    pub results: Vec<CheckResult>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct CheckResult {
    /// Also the code of the finding, when it failed or warned.
    pub code: &'static str,
    pub requirement: &'static str,
    pub revision: &'static str,
    /// `MUST`, `SHOULD`, or `advice` where the specification binds the server with no keyword.
    pub level: &'static str,
    pub outcome: CheckOutcome,
    /// The user named this code with `--ignore`.
    pub ignored: bool,
    /// What was seen, or why nothing could be.
    pub evidence: Clean,
    /// The page of this revision that states the requirement.
    pub source: String,
}

/// One check, with a cell for each of the report's revisions.
pub(crate) struct Row<'a> {
    /// Its result in the newest revision that has it.
    pub newest: &'a CheckResult,
    /// `None` where the revision does not have this requirement.
    pub cells: Vec<Option<&'a CheckResult>>,
}

/// `None` unless this is the evidence of `conform`, and it got far enough to judge by some
/// revision.
pub(super) fn of(view: &View, redactor: &Redactor) -> Option<Conformance> {
    let result = |JudgedCheck {
                      check,
                      revision,
                      outcome,
                      evidence,
                  }| CheckResult {
        code: check.rule.code,
        requirement: check.rule.title,
        revision: revision.as_str(),
        level: check.level_in(revision).name(),
        outcome,
        ignored: view
            .options
            .ignore
            .iter()
            .any(|code| code == check.rule.code),
        evidence: redactor.excerpt(&evidence, EVIDENCE_CHARS),
        source: check.source_in(revision),
    };
    let results: Vec<CheckResult> = conform::judge(view).into_iter().map(result).collect();
    let revisions: BTreeSet<&str> = results.iter().map(|result| result.revision).collect();
    let (revisions, assumed) = (revisions.into_iter().collect(), view.revision().is_none());
    (!results.is_empty()).then_some(Conformance {
        revisions,
        assumed,
        results,
    })
}

impl Conformance {
    pub(crate) fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.results
            .chunk_by(|one, next| one.code == next.code)
            .filter_map(|results| {
                let cell =
                    |revision: &&str| results.iter().find(|result| result.revision == *revision);
                Some(Row {
                    newest: results.last()?,
                    cells: self.revisions.iter().map(cell).collect(),
                })
            })
    }
}

impl Row<'_> {
    /// The worst of its cells.
    pub(crate) fn outcome(&self) -> CheckOutcome {
        self.cells
            .iter()
            .flatten()
            .map(|cell| cell.outcome)
            .min()
            .unwrap_or(CheckOutcome::Inapplicable)
    }
}
