//! JUnit XML: a suite for each server, and a case for each layer and each check of `conform`.

use std::{collections::HashSet, time::Duration};

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{
    Finding, Report, Server, Warnings,
    conformance::{CheckOutcome, CheckResult},
    handover,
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
    for mut case in layers
        .into_iter()
        .chain(results.map(|result| check_case(result, warnings)))
    {
        case.set_classname(&name);
        suite.add_test_case(case);
    }
    suite
}

fn layer_case(
    server: &Server,
    layer: Layer,
    findings: &[&Finding],
    warnings: Warnings,
) -> TestCase {
    let worst = findings
        .first()
        .and_then(|worst| failure(worst.severity, worst.code, &worst.message, warnings));
    let status = worst.unwrap_or_else(|| match server.layers.get(layer) {
        Status::Passed | Status::Warned => TestCaseStatus::success(),
        other => skipped(other.name(), server.summaries.get(layer)),
    });
    let descriptions: Vec<String> = findings.iter().map(|finding| describe(finding)).collect();
    case(layer.name(), status, descriptions.join("\n\n"))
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
