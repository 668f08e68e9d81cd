//! What `--strict` reports. The rules' names, severities and paths are the Inspector's; the
//! explanations are ours.

use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    base::wording::count,
    schema::{self, Unportable},
};

/// The tools that have findings.
#[derive(Default)]
pub(crate) struct StrictReport(Vec<ToolFindings>);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ToolFindings {
    tool_name: String,
    findings: Vec<StrictFinding>,
}

#[derive(Serialize)]
struct StrictFinding {
    rule: &'static str,
    severity: &'static str,
    schema: &'static str,
    path: String,
    issue: &'static str,
    suggestion: &'static str,
}

impl StrictReport {
    /// Judges the result of `tools/list`.
    pub(crate) fn of(result: &Value) -> Self {
        let mut tools = Vec::new();
        for tool in result["tools"].as_array().into_iter().flatten() {
            let mut findings = Vec::new();
            for side in ["inputSchema", "outputSchema"] {
                for (path, fault) in schema::unportable(&tool[side]) {
                    findings.push(StrictFinding::new(side, path, fault));
                }
            }
            if !findings.is_empty() {
                tools.push(ToolFindings {
                    tool_name: tool["name"].as_str().unwrap_or_default().to_owned(),
                    findings,
                });
            }
        }
        Self(tools)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn errors(&self) -> usize {
        self.findings()
            .filter(|finding| finding.severity == "error")
            .count()
    }

    pub(crate) fn json(&self) -> Value {
        json!(self.0)
    }

    /// The report for a person, not yet masked. It is empty if nothing was found.
    pub(crate) fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for tool in &self.0 {
            for finding in &tool.findings {
                lines.push(finding.heading(&tool.tool_name));
                lines.push(format!("  {} {}", finding.issue, finding.suggestion));
            }
        }
        if !self.is_empty() {
            let errors = count(self.errors(), "error");
            let warnings = count(self.findings().count() - self.errors(), "warning");
            lines.push(format!(
                "--strict found {errors} and {warnings} in {}",
                count(self.0.len(), "tool")
            ));
        }
        lines
    }

    fn findings(&self) -> impl Iterator<Item = &StrictFinding> {
        self.0.iter().flat_map(|tool| &tool.findings)
    }
}

impl StrictFinding {
    fn new(schema: &'static str, path: String, fault: Unportable) -> Self {
        let (rule, severity, issue, suggestion) = match fault {
            Unportable::Boolean(true) => (
                "boolean-schema",
                "error",
                "The schema is just `true`, and some clients take only objects.",
                "Write an object that gives the value's `type`, or `{}` if anything will do.",
            ),
            Unportable::Boolean(false) => (
                "boolean-schema",
                "error",
                "The schema is just `false`, and some clients take only objects.",
                "Write `{\"not\": {}}`, which also allows nothing.",
            ),
            Unportable::TypeList => (
                "type-union",
                "warning",
                "`type` is a list, and some model APIs take only one type.",
                "Use `anyOf`, with a branch for each type.",
            ),
            Unportable::RemoteRef => (
                "remote-ref",
                "warning",
                "`$ref` names another document, which no client fetches.",
                "Copy that schema into `$defs`, and refer to it there.",
            ),
            Unportable::Unconstrained => (
                "untyped-schema",
                "warning",
                "Nothing here says what the value may be.",
                "Give it a `type`.",
            ),
        };
        Self {
            rule,
            severity,
            schema,
            path,
            issue,
            suggestion,
        }
    }

    fn heading(&self, tool_name: &str) -> String {
        let place = if self.path.is_empty() {
            self.schema.to_string()
        } else {
            format!("{}.{}", self.schema, self.path)
        };
        format!(
            "{}[{}]: in {tool_name:?}, {place}",
            self.severity, self.rule
        )
    }
}
