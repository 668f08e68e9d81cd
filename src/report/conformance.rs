//! The results of `conform` as data: one for each check in each revision.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use crate::rules::conform::CheckOutcome;
use crate::{
    redact::{Clean, Redactor},
    rules::{
        View,
        conform::{
            self, JudgedCheck,
            sdks::{MEASURED_ON, Recognised},
        },
    },
};

const EVIDENCE_CHARS: usize = 500;
const VERSION_CHARS: usize = 40;

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Conformance {
    /// The revisions that were judged by, oldest first.
    pub revisions: Vec<&'static str>,
    /// The server let nobody in, so it has not said that it speaks them.
    pub assumed: bool,
    /// The SDKs that the server answers like. A framework comes before the SDK under it.
    pub sdks: Vec<ConformanceSdk>,
    pub results: Vec<CheckResult>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct ConformanceSdk {
    pub name: &'static str,
    pub package: &'static str,
    /// The release that is installed for the server, if that can be seen.
    pub installed: Option<Clean>,
    /// The oldest and the newest release on which its own faults were measured.
    pub measured: [String; 2],
    pub measured_on: &'static str,
    /// The measurements speak for the server's release. Otherwise no result is laid to this SDK.
    pub covered: bool,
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
    /// The package of the SDK whose own fault it is that the requirement is not met.
    pub sdk: Option<&'static str>,
    /// The user named this code with `--ignore`, or gave `--sdk-faults ignore`.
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
    let results: Vec<CheckResult> = conform::judge(view)
        .into_iter()
        .map(|judged| check_result(judged, view, redactor))
        .collect();
    if results.is_empty() {
        return None;
    }
    let revisions: BTreeSet<&str> = results.iter().map(|result| result.revision).collect();
    Some(Conformance {
        revisions: revisions.into_iter().collect(),
        assumed: view.revision().is_none(),
        sdks: conform::recognised_sdks(view)
            .into_iter()
            .map(|recognised| sdk(recognised, redactor))
            .collect(),
        results,
    })
}

fn sdk(recognised: Recognised, redactor: &Redactor) -> ConformanceSdk {
    let Recognised { sdk, installed } = recognised;
    ConformanceSdk {
        name: sdk.name,
        package: sdk.package,
        installed: installed.map(|version| redactor.excerpt(version, VERSION_CHARS)),
        measured: [&sdk.oldest, &sdk.newest].map(ToString::to_string),
        measured_on: MEASURED_ON,
        covered: recognised.is_covered(),
    }
}

fn check_result(judged: JudgedCheck, view: &View, redactor: &Redactor) -> CheckResult {
    let check = judged.check;
    let ignored_codes = &view.options.ignore;
    CheckResult {
        code: check.rule.code,
        requirement: check.rule.title,
        revision: judged.revision.as_str(),
        level: check.level_in(judged.revision).name(),
        outcome: judged.outcome,
        sdk: judged.sdk.map(|sdk| sdk.package),
        ignored: judged.is_waived(view) || ignored_codes.iter().any(|code| code == check.rule.code),
        evidence: redactor.excerpt(&judged.evidence, EVIDENCE_CHARS),
        source: check.source_in(judged.revision),
    }
}

impl Conformance {
    pub(crate) fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.results
            .chunk_by(|one, next| one.code == next.code)
            .filter_map(|results| self.row(results))
    }

    /// `results` are all those of one check.
    fn row<'a>(&self, results: &'a [CheckResult]) -> Option<Row<'a>> {
        let cells = self
            .revisions
            .iter()
            .map(|revision| results.iter().find(|result| result.revision == *revision));
        Some(Row {
            newest: results.last()?,
            cells: cells.collect(),
        })
    }
}

impl Row<'_> {
    /// Whether the requirement is not met, and only through the SDK's own fault.
    pub(crate) fn is_the_sdks(&self) -> bool {
        self.unmet().next().is_some() && self.unmet().all(|cell| cell.sdk.is_some())
    }

    /// Whether the user left out all that it could report.
    pub(crate) fn is_ignored(&self) -> bool {
        self.unmet().all(|cell| cell.ignored)
            && self.cells.iter().flatten().any(|cell| cell.ignored)
    }

    pub(crate) fn unmet(&self) -> impl Iterator<Item = &CheckResult> {
        let cells = self.cells.iter().flatten().copied();
        cells.filter(|cell| cell.outcome <= CheckOutcome::Warned)
    }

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
