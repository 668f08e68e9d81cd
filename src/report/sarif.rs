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
    let mut rules = BTreeMap::new();
    let mut results = Vec::new();
    for server in &report.servers {
        for finding in &server.findings {
            rules.insert(finding.code, finding.rule);
            results.push(result(server, finding));
        }
    }
    let described: Vec<_> = rules.into_values().map(rule).collect();
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "mcptriage",
                "semanticVersion": report.mcptriage,
                "rules": described,
            }},
            "columnKind": "unicodeCodePoints",
            "originalUriBaseIds": {
                "SRCROOT": {"description": {"text": "The folder in which the check ran."}},
                "HOME": {"description": {"text": "The user's home folder."}},
            },
            "results": results,
        }],
    })
}

fn rule(rule: &Rule) -> Value {
    let explanation = rule.explanation();
    let first_paragraph = explanation.split("\n\n").next().unwrap_or_default();
    let mut described = json!({
        "id": rule.code,
        "shortDescription": {"text": literal(rule.title)},
        "fullDescription": {"text": literal(&first_paragraph.replace('\n', " "))},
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
    let location = json!({
        "logicalLocations": [{"name": server.name, "kind": "module"}],
        "physicalLocation": physical_location(server, finding),
    });
    json!({
        "ruleId": finding.code,
        "level": if finding.severity == Severity::Stop { "error" } else { finding.severity_name() },
        "message": {"text": literal(&lines.collect::<Vec<_>>().join("\n"))},
        "locations": [location],
    })
}

/// Code scanning refuses a whole upload if one result has no file. So a finding with no place of its
/// own belongs to the entry that names the server, or else to the file that stands for the server.
fn physical_location(server: &Server, finding: &Finding) -> Value {
    if let Some(place) = &finding.location {
        let region = json!({"startLine": place.line, "startColumn": place.column});
        return json!({"artifactLocation": artifact(&place.file), "region": region});
    }
    let target = &server.target;
    let test_file = server.tests.as_ref().map(|tests| &tests.file);
    let file = target
        .config
        .as_ref()
        .or(target.file.as_ref())
        .or(test_file);
    json!({
        "artifactLocation": artifact(file.unwrap_or(&server.name)),
        "region": {"startLine": target.line.unwrap_or(1)},
    })
}

/// A masked path as a URI. Code hosts match a file only by its path inside the project.
fn artifact(file: &str) -> Value {
    let file = file.replace('\\', "/");
    if let Some(path) = file.strip_prefix("<home>/") {
        return json!({"uri": encoded(path), "uriBaseId": "HOME"});
    }
    if let Some((drive, path)) = file.split_once(":/")
        && drive.len() == 1
    {
        return json!({"uri": format!("file:///{}:/{}", encoded(drive), encoded(path))});
    }
    if file.starts_with('/') {
        return json!({"uri": format!("file://{}", encoded(&file))});
    }
    let path = file
        .trim_start_matches("<project>/")
        .trim_start_matches("./");
    json!({"uri": encoded(path), "uriBaseId": "SRCROOT"})
}

fn encoded(path: &str) -> String {
    utf8_percent_encode(path, ESCAPED_IN_PATHS).to_string()
}

/// In a SARIF message, braces mark a placeholder and `[text](target)` is a link.
fn literal(text: &str) -> String {
    text.replace('{', "{{")
        .replace('}', "}}")
        .replace("](", "] (")
}
