//! SARIF 2.1.0, which code hosts and editors show beside the config's own lines.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Finding, Report, Server, handover};
use crate::rules::{Rule, Severity};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');
const MOST_EVIDENCE: usize = 20;

pub(crate) fn render(report: &Report) -> Value {
    let findings = || {
        report
            .servers
            .iter()
            .flat_map(|server| server.findings.iter().map(move |it| (server, it)))
    };
    let rules: BTreeMap<_, _> = findings()
        .map(|(_, finding)| (finding.code, finding.rule))
        .collect();
    let described: Vec<_> = rules.into_values().map(rule).collect();
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "mcptriage", "semanticVersion": report.mcptriage, "rules": described}},
            "columnKind": "unicodeCodePoints",
            "originalUriBaseIds": {
                "SRCROOT": {"description": {"text": "The folder in which the check ran."}},
                "HOME": {"description": {"text": "The user's home folder."}},
            },
            "results": findings().map(|(server, finding)| result(server, finding)).collect::<Vec<_>>(),
        }],
    })
}

fn rule(rule: &Rule) -> Value {
    let explanation = rule.explanation();
    let mut described = json!({
        "id": rule.code,
        "shortDescription": {"text": literal(rule.title)},
        "fullDescription": {"text": literal(&explanation.split("\n\n").next().unwrap_or_default().replace('\n', " "))},
        "help": {"text": literal(&explanation), "markdown": literal(&explanation)},
        "properties": {"tags": [rule.layer.name()]},
    });
    if !rule.source.is_empty() {
        described["helpUri"] = rule.source.into();
    }
    described
}

fn result(server: &Server, finding: &Finding) -> Value {
    let fix = finding
        .fix
        .as_ref()
        .map(|fix| format!("Fix: {}", fix.summary));
    let head = format!("{}: {}", server.name, finding.message);
    let lines = [&*head]
        .into_iter()
        .chain(handover::evidence(finding).take(MOST_EVIDENCE))
        .chain(fix.as_deref());
    let mut location = json!({"logicalLocations": [{"name": server.name, "kind": "module"}]});
    // A finding with no place of its own belongs to the entry that names the server.
    let own = finding.location.as_ref().map(|at| {
        (
            &at.file,
            json!({"startLine": at.line, "startColumn": at.column}),
        )
    });
    let entry = || {
        Some((
            server.target.config.as_ref()?,
            json!({"startLine": server.target.line?}),
        ))
    };
    if let Some((file, region)) = own.or_else(entry) {
        location["physicalLocation"] =
            json!({"artifactLocation": artifact(file), "region": region});
    }
    json!({
        "ruleId": finding.code,
        "level": if finding.severity == Severity::Stop { "error" } else { finding.severity_name() },
        "message": {"text": literal(&lines.collect::<Vec<_>>().join("\n"))},
        "locations": [location],
    })
}

/// A masked path as a URI. Code hosts match a file only by its path inside the project.
fn artifact(file: &str) -> Value {
    let file = file.replace('\\', "/");
    let encoded = |path| utf8_percent_encode(path, ESCAPED_IN_PATHS).to_string();
    match (
        file.strip_prefix("<home>/"),
        file.split_once(":/").filter(|(drive, _)| drive.len() == 1),
    ) {
        (Some(path), _) => json!({"uri": encoded(path), "uriBaseId": "HOME"}),
        (_, Some((drive, path))) => {
            json!({"uri": format!("file:///{}:/{}", encoded(drive), encoded(path))})
        }
        _ if file.starts_with('/') => json!({"uri": format!("file://{}", encoded(&file))}),
        _ => {
            json!({"uri": encoded(file.trim_start_matches("<project>/").trim_start_matches("./")), "uriBaseId": "SRCROOT"})
        }
    }
}

/// In a SARIF message, braces mark a placeholder and `[text](target)` is a link.
fn literal(text: &str) -> String {
    text.replace('{', "{{")
        .replace('}', "}}")
        .replace("](", "] (")
}
