//! The outcome of a test file: a diagnosis for each run of a test, and one for them all.

mod blame;
mod secrets;

use std::{
    collections::{HashMap, HashSet},
    path::PathBuf,
    time::Duration,
};

use super::{Diagnosis, Layers, Status, Verdict, acceptance::AcceptanceCondition, verdict};
use crate::{
    base::{Layer, Location, wording},
    evidence::load::Load,
    mcp::{Operation, OperationKind, Revision},
    redact::Redactor,
    rules::{Finding, Investigation, Severity, View},
    testfile::{Test, TestFile},
};

/// The evidence of a run is dropped once it has been diagnosed, since each has the whole tool list.
#[derive(Debug)]
pub(crate) struct Suite {
    pub file: PathBuf,
    pub runs: Vec<TestRun>,
    /// It knows the secrets of the file and of every run.
    pub redactor: Redactor,
    /// The tools, resources and prompts that a step has reached, by method and name.
    pub reached: HashSet<(&'static str, String)>,
    pub loads: Vec<Load>,
    /// The run that stands for all in a report: the first that failed, or else the latest.
    pub example: Option<Investigation>,
    has_failure: bool,
    /// What the check before the tests found. Each run would find it again.
    known_codes: HashSet<&'static str>,
}

/// One test in one revision.
#[derive(Debug)]
pub(crate) struct TestRun {
    pub name: String,
    pub place: Location,
    pub status: Status,
    /// `None` for a test that was not run.
    pub revision: Option<Revision>,
    /// Why it was not run, or not as the user asked.
    pub reason: Option<String>,
    pub time: Duration,
    pub diagnosis: Option<Diagnosis>,
}

impl Suite {
    pub(crate) fn new(path: PathBuf, file: &TestFile) -> Self {
        let mut redactor = Redactor::default();
        for (name, value) in &file.secrets {
            redactor.learn_secret(name, value);
        }
        Self {
            file: path,
            runs: Vec::new(),
            redactor,
            reached: HashSet::new(),
            loads: Vec::new(),
            example: None,
            has_failure: false,
            known_codes: HashSet::new(),
        }
    }

    pub(crate) fn add_first_check(&mut self, checked: &Investigation) -> Verdict {
        checked.teach(&mut self.redactor);
        let diagnosis = Diagnosis::new(checked);
        let findings = diagnosis.findings.iter();
        self.known_codes = findings.map(|finding| finding.rule.code).collect();
        diagnosis.verdict
    }

    /// `status` is `Skipped` or `Blocked`.
    pub(crate) fn add_unrun(&mut self, test: &Test, status: Status, reason: String) {
        self.runs.push(TestRun {
            reason: Some(reason),
            ..TestRun::new(test, status)
        });
    }

    pub(crate) fn add_run(
        &mut self,
        test: &Test,
        revision: Revision,
        checked: Investigation,
        reason: Option<String>,
    ) {
        let view = View::new(&checked);
        let mut diagnosis = Diagnosis::of(&view);
        blame::assign(&view, test, &mut diagnosis);
        diagnosis
            .findings
            .retain(|it| it.is_cause() || !self.known_codes.contains(it.rule.code));
        let status = match diagnosis.findings.first().map(|finding| finding.severity) {
            Some(Severity::Error) => Status::Failed,
            Some(Severity::Stop) => Status::Stopped,
            Some(Severity::Warning) => Status::Warned,
            Some(Severity::Note) | None => Status::Passed,
        };
        secrets::teach(&view, &mut self.redactor);
        let performed = view.runs.iter().flat_map(|run| run.listed_operations());
        self.reached
            .extend(performed.filter_map(|performed| subject(&performed.operation)));
        self.loads.extend(view.loads().cloned());
        let ends = view.runs.iter().filter_map(|run| run.events.last());
        self.runs.push(TestRun {
            revision: Some(revision),
            reason,
            time: ends.map(|timed| timed.at).sum(),
            diagnosis: Some(diagnosis),
            ..TestRun::new(test, status)
        });
        if !self.has_failure {
            self.has_failure = status == Status::Failed;
            self.example = Some(checked);
        }
    }

    /// The diagnosis of the server as a whole. `first` is that of the check before the tests.
    pub(crate) fn join(&self, first: Diagnosis) -> Diagnosis {
        let diagnoses = || self.runs.iter().filter_map(|run| run.diagnosis.as_ref());
        if diagnoses().next().is_none() {
            return first;
        }
        let mut findings = self.findings();
        findings.extend(first.findings);
        findings.sort_by_key(|finding| (finding.severity, finding.layer));
        let layers = Layers(Layer::ALL.map(|layer| {
            let statuses = diagnoses().map(|diagnosis| diagnosis.layers.get(layer));
            let all = statuses.chain([first.layers.get(layer)]);
            all.min_by_key(|status| weight(*status))
                .unwrap_or(Status::Skipped)
        }));
        let mut acceptance = first.acceptance;
        for (index, condition) in acceptance.iter_mut().enumerate() {
            let judged = diagnoses().map(|diagnosis| &diagnosis.acceptance[index]);
            *condition = deciding(judged).unwrap_or(condition).clone();
        }
        let has_called =
            diagnoses().any(|it| matches!(it.verdict, Verdict::Called | Verdict::Accepted));
        Diagnosis {
            verdict: verdict(&findings, has_called, &acceptance),
            findings,
            layers,
            acceptance,
        }
    }

    /// The findings of all runs. One that several have is given once, and names them.
    fn findings(&self) -> Vec<Finding> {
        let mut distinct: Vec<(&Finding, Vec<&TestRun>)> = Vec::new();
        let mut positions = HashMap::new();
        for run in &self.runs {
            for finding in run.findings() {
                let place = finding.location.as_ref().map(|place| &place.span);
                let position = *positions
                    .entry((finding.rule.code, &finding.message, place))
                    .or_insert(distinct.len());
                if position == distinct.len() {
                    distinct.push((finding, Vec::new()));
                }
                distinct[position].1.push(run);
            }
        }
        let named = |(finding, runs): (&Finding, Vec<&TestRun>)| {
            let mut finding = finding.clone();
            finding.evidence.insert(0, describe_runs(&runs));
            finding
        };
        distinct.into_iter().map(named).collect()
    }
}

impl TestRun {
    fn new(test: &Test, status: Status) -> Self {
        Self {
            name: test.name.clone(),
            place: test.place.clone(),
            status,
            revision: None,
            reason: None,
            time: Duration::ZERO,
            diagnosis: None,
        }
    }

    pub(crate) fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.diagnosis.iter().flat_map(|it| &it.findings)
    }
}

fn describe_runs(runs: &[&TestRun]) -> String {
    let tests = runs.chunk_by(|a, b| a.name == b.name).map(|runs| {
        let revisions = runs.iter().filter_map(|run| run.revision);
        let revisions = wording::list(revisions.map(Revision::as_str));
        format!("`{}` ({revisions})", runs[0].name)
    });
    format!("in {}", wording::list(tests))
}

fn subject(operation: &Operation) -> Option<(&'static str, String)> {
    match &operation.kind {
        OperationKind::CallTool(call) => Some((crate::mcp::TOOLS_CALL, call.tool.clone())),
        OperationKind::ReadResource { uri } => Some((crate::mcp::RESOURCES_READ, uri.clone())),
        OperationKind::GetPrompt { name, .. } => Some((crate::mcp::PROMPTS_GET, name.clone())),
        _ => None,
    }
}

/// The lowest stands for a layer. One that any run has reached was not blocked.
fn weight(status: Status) -> u8 {
    match status {
        Status::Failed => 0,
        Status::Stopped => 1,
        Status::Warned => 2,
        Status::Passed => 3,
        Status::Blocked => 4,
        Status::Skipped => 5,
    }
}

/// The judgement that holds for the file. One verified call is enough, since a test may well call
/// no tool. The other conditions must hold in every run.
fn deciding<'d>(
    mut judged: impl Iterator<Item = &'d AcceptanceCondition> + Clone,
) -> Option<&'d AcceptanceCondition> {
    let first = judged.clone().next()?;
    let needs_one = ["tool", "result"].contains(&first.name);
    judged.find(|it| it.met == needs_one).or(Some(first))
}
