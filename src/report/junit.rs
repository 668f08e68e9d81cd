//! JUnit XML: a suite for each server, and a case for each layer.

use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{Finding, Report, Server, Warnings, handover};
use crate::{
    diagnosis::Status,
    rules::{Layer, Severity},
};

pub fn render(report: &Report, warnings: Warnings) -> quick_junit::Report {
    let mut junit = quick_junit::Report::new("mcptriage");
    junit.add_test_suites(report.servers.iter().map(|server| suite(server, warnings)));
    junit
}

fn suite(server: &Server, warnings: Warnings) -> TestSuite {
    // One server is often in several clients' configs.
    let name = server.target.client.map_or(server.name.to_string(), |client| format!("{} ({client})", server.name));
    let mut suite = TestSuite::new(&name);
    suite.set_time(Duration::try_from_secs_f64(server.seconds).unwrap_or_default());
    suite.add_property(("verdict", server.verdict_name()));
    for layer in Layer::ALL {
        let findings: Vec<_> = server.findings.iter().filter(|finding| finding.layer == layer).collect();
        let told = findings.iter().map(|finding| describe(finding)).collect::<Vec<_>>().join("\n\n");
        let mut case = TestCase::new(layer.name(), status(server, layer, findings.first().copied(), warnings));
        case.set_classname(&name);
        match case.status {
            TestCaseStatus::NonSuccess { .. } => _ = case.status.set_description(told),
            _ if !told.is_empty() => _ = case.set_system_out(told),
            _ => {}
        }
        suite.add_test_case(case);
    }
    suite
}

fn status(server: &Server, layer: Layer, worst: Option<&Finding>, warnings: Warnings) -> TestCaseStatus {
    let failed = |kind, finding: &Finding| {
        let mut status = TestCaseStatus::non_success(kind);
        status.set_message(&*finding.message).set_type(finding.code);
        status
    };
    match (worst.map(|finding| (finding.severity, finding)), server.layers.get(layer)) {
        (Some((Severity::Error, finding)), _) => failed(NonSuccessKind::Failure, finding),
        // JUnit's "error" is a test that could not be carried out. A stopped check must not look green.
        (Some((Severity::Stop, finding)), _) => failed(NonSuccessKind::Error, finding),
        (Some((Severity::Warning, finding)), _) if warnings == Warnings::Denied => {
            failed(NonSuccessKind::Failure, finding)
        }
        (_, untested @ (Status::Blocked | Status::Skipped)) => {
            let mut status = TestCaseStatus::skipped();
            status.set_message(format!("{}: {}", untested.name(), server.summaries.get(layer)));
            status
        }
        _ => TestCaseStatus::success(),
    }
}

fn describe(finding: &Finding) -> String {
    let head = format!("{}[{}]: {}", finding.severity_name(), finding.code, finding.message);
    let place = finding.location.as_ref().map(|place| format!("  at {place}"));
    let evidence = handover::evidence(finding).flat_map(str::lines).map(|line| format!("  | {line}"));
    let fix = finding.fix.as_ref().map(|fix| format!("  fix: {}", fix.summary));
    [head].into_iter().chain(place).chain(evidence).chain(fix).collect::<Vec<_>>().join("\n")
}
