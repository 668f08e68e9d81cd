//! JUnit XML: a suite for each server, and a case for each layer and each check of `conform`, or
//! for each run of a test.

use std::{collections::HashSet, time::Duration};

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{
    Finding, Report, Server, Warnings,
    conformance::{CheckOutcome, CheckResult},
    handover,
    suite::{TestRun, Tests},
};
use crate::{base::Layer, diagnosis::Status, rules::Severity};

pub(crate) fn render(report: &Report, warnings: Warnings) -> quick_junit::Report {
    let mut junit = quick_junit::Report::new("mcptriage");
    junit.add_test_suites(report.servers.iter().map(|server| suite(server, warnings)));
    junit
}

fn suite(server: &Server, warnings: Warnings) -> TestSuite {
    // One server is often in several clients' configs.
    let name = match server.target.client {
        Some(client) => format!("{} ({client})", server.name),
        None => server.name.to_string(),
    };
    let mut suite = TestSuite::new(&name);
    suite.set_time(Duration::try_from_secs_f64(server.seconds).unwrap_or_default());
    suite.add_property(("verdict", server.verdict.name()));
    let cases = match &server.tests {
        Some(tests) => test_cases(server, tests, warnings),
        None => check_cases(server, warnings),
    };
    for mut case in cases {
        case.set_classname(&name);
        suite.add_test_case(case);
    }
    suite
}

fn check_cases(server: &Server, warnings: Warnings) -> Vec<TestCase> {
    let results = server.conformance.iter().flat_map(|table| &table.results);
    let checks: HashSet<_> = results.clone().map(|result| result.code).collect();
    let layers = Layer::ALL.map(|layer| {
        // A finding that repeats a check's result would count as a second failure.
        let own = server
            .findings
            .iter()
            .filter(|finding| finding.layer == layer && !checks.contains(finding.code));
        layer_case(server, layer, &own.collect::<Vec<_>>(), warnings)
    });
    let checks = results.map(|result| check_case(result, warnings));
    layers.into_iter().chain(checks).collect()
}

fn test_cases(server: &Server, tests: &Tests, warnings: Warnings) -> Vec<TestCase> {
    let of_runs: HashSet<_> = tests
        .runs
        .iter()
        .flat_map(|run| &run.findings)
        .map(|finding| finding.code)
        .collect();
    let own = server
        .findings
        .iter()
        .filter(|finding| !of_runs.contains(finding.code));
    let first = findings_case(
        "(the check before the tests)",
        &own.collect::<Vec<_>>(),
        TestCaseStatus::success(),
        warnings,
    );
    let runs = tests
        .runs
        .iter()
        .map(|run| run_case(run, &tests.file, warnings));
    std::iter::once(first).chain(runs).collect()
}

fn run_case(run: &TestRun, file: &str, warnings: Warnings) -> TestCase {
    let (name, otherwise) = match run.revision {
        Some(revision) => (
            format!("{} ({revision})", run.name),
            TestCaseStatus::success(),
        ),
        None => (
            run.name.to_string(),
            skipped(run.status.name(), run.remark()),
        ),
    };
    let mut case = findings_case(&name, &Vec::from_iter(&run.findings), otherwise, warnings);
    case.set_time(Duration::try_from_secs_f64(run.seconds).unwrap_or_default());
    // CI services link a case to its source by these two.
    case.extra.insert("file".into(), file.into());
    case.extra
        .insert("line".into(), run.line.to_string().into());
    case
}

fn layer_case(
    server: &Server,
    layer: Layer,
    findings: &[&Finding],
    warnings: Warnings,
) -> TestCase {
    let otherwise = match server.layers.get(layer) {
        Status::Passed | Status::Warned => TestCaseStatus::success(),
        other => skipped(other.name(), server.summaries.get(layer)),
    };
    findings_case(layer.name(), findings, otherwise, warnings)
}

/// A case that fails by the first of its `findings`, or `otherwise` has that status.
fn findings_case(
    name: &str,
    findings: &[&Finding],
    otherwise: TestCaseStatus,
    warnings: Warnings,
) -> TestCase {
    let worst = findings
        .first()
        .and_then(|worst| failure(worst.severity, worst.code, &worst.message, warnings));
    let descriptions: Vec<String> = findings.iter().map(|finding| describe(finding)).collect();
    case(name, worst.unwrap_or(otherwise), descriptions.join("\n\n"))
}

fn check_case(result: &CheckResult, warnings: Warnings) -> TestCase {
    let text = format!(
        "{}: {}\n  | {}\n  source: {}",
        result.level, result.requirement, result.evidence, result.source
    );
    let name = format!("{} ({})", result.code, result.revision);
    case(&name, check_status(result, warnings), text)
}

fn check_status(result: &CheckResult, warnings: Warnings) -> TestCaseStatus {
    let severity = match result.outcome {
        CheckOutcome::Passed => return TestCaseStatus::success(),
        CheckOutcome::Untested | CheckOutcome::Inapplicable => {
            return skipped(result.outcome.name(), &result.evidence);
        }
        _ if result.ignored => return skipped("ignored", &result.evidence),
        CheckOutcome::Failed => Severity::Error,
        CheckOutcome::Warned => Severity::Warning,
    };
    failure(severity, result.code, result.requirement, warnings)
        .unwrap_or_else(TestCaseStatus::success)
}

fn case(name: &str, status: TestCaseStatus, text: String) -> TestCase {
    let mut case = TestCase::new(name, status);
    if matches!(case.status, TestCaseStatus::NonSuccess { .. }) {
        case.status.set_description(text);
    } else if !text.is_empty() {
        case.set_system_out(text);
    }
    case
}

/// `None` if this severity fails nothing.
fn failure(
    severity: Severity,
    code: &str,
    message: &str,
    warnings: Warnings,
) -> Option<TestCaseStatus> {
    let kind = match severity {
        Severity::Error => NonSuccessKind::Failure,
        // JUnit's "error" is a test that could not be carried out. A stopped check must not look
        // green.
        Severity::Stop => NonSuccessKind::Error,
        Severity::Warning if warnings == Warnings::Denied => NonSuccessKind::Failure,
        Severity::Warning | Severity::Note => return None,
    };
    let mut status = TestCaseStatus::non_success(kind);
    status.set_message(message).set_type(code);
    Some(status)
}

fn skipped(why: &str, detail: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::skipped();
    status.set_message(format!("{why}: {detail}"));
    status
}

fn describe(finding: &Finding) -> String {
    let head = format!(
        "{}[{}]: {}",
        finding.severity_name(),
        finding.code,
        finding.message
    );
    let mut lines = vec![head];
    if let Some(place) = &finding.location {
        lines.push(format!("  at {place}"));
    }
    for line in handover::evidence(finding).flat_map(str::lines) {
        lines.push(format!("  | {line}"));
    }
    if let Some(fix) = &finding.fix {
        lines.push(format!("  fix: {}", fix.summary));
    }
    lines.join("\n")
}
