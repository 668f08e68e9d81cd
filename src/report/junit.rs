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
    let name = server
        .target
        .client
        .map_or(server.name.to_string(), |client| {
            format!("{} ({client})", server.name)
        });
    let mut suite = TestSuite::new(&name);
    suite.set_time(Duration::try_from_secs_f64(server.seconds).unwrap_or_default());
    suite.add_property(("verdict", server.verdict_name()));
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
    case(
        layer.name(),
        status,
        findings
            .iter()
            .map(|finding| describe(finding))
            .collect::<Vec<_>>()
            .join("\n\n"),
    )
}

fn check_case(result: &CheckResult, warnings: Warnings) -> TestCase {
    let unmet = |severity| failure(severity, result.code, result.requirement, warnings);
    let status = match result.outcome {
        CheckOutcome::Passed => None,
        CheckOutcome::Untested | CheckOutcome::Inapplicable => {
            Some(skipped(result.outcome.name(), &result.evidence))
        }
        _ if result.ignored => Some(skipped("ignored", &result.evidence)),
        CheckOutcome::Failed => unmet(Severity::Error),
        CheckOutcome::Warned => unmet(Severity::Warning),
    };
    let told = format!(
        "{}: {}\n  | {}\n  source: {}",
        result.level, result.requirement, result.evidence, result.source
    );
    case(
        &format!("{} ({})", result.code, result.revision),
        status.unwrap_or_else(TestCaseStatus::success),
        told,
    )
}

fn case(name: &str, status: TestCaseStatus, told: String) -> TestCase {
    let mut case = TestCase::new(name, status);
    match case.status {
        TestCaseStatus::NonSuccess { .. } => _ = case.status.set_description(told),
        _ if !told.is_empty() => _ = case.set_system_out(told),
        _ => {}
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
    let mut status = TestCaseStatus::non_success(match severity {
        Severity::Error => NonSuccessKind::Failure,
        // JUnit's "error" is a test that could not be carried out. A stopped check must not look
        // green.
        Severity::Stop => NonSuccessKind::Error,
        Severity::Warning if warnings == Warnings::Denied => NonSuccessKind::Failure,
        Severity::Warning | Severity::Note => return None,
    });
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
    let place = finding
        .location
        .as_ref()
        .map(|place| format!("  at {place}"));
    let evidence = handover::evidence(finding)
        .flat_map(str::lines)
        .map(|line| format!("  | {line}"));
    let fix = finding
        .fix
        .as_ref()
        .map(|fix| format!("  fix: {}", fix.summary));
    [head]
        .into_iter()
        .chain(place)
        .chain(evidence)
        .chain(fix)
        .collect::<Vec<_>>()
        .join("\n")
}
