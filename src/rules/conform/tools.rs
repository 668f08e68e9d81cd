//! The definitions of the tools, as their lints found them.

use std::collections::HashSet;

use serde_json::Value;

use super::{
    case::Case,
    check::{
        EVERY, JUL_2026, JUN_2025, Judgement, Level::*, MODERN, NOV_2025, Unmet, applies_if,
        none_of,
    },
};
use crate::{
    base::{secrets::is_surely_secret, wording::count},
    evidence::{conform::Probe, oauth::mentions},
    mcp::Tool,
    schema::{IssueKind, SchemaIssue, SchemaSide},
};

const TOOLS: &str = spec!("server/tools");

checks! {
    /// A name has 1 to 128 letters, digits, `_`, `-` and `.`, and no other tool has it.
    TOOL_NAME = "spec-tool-name", Tools, "Tools have plain, unique names",
        Should, NOV_2025..=JUL_2026, TOOLS, tool_name,
        "Rename the tool.",
        owner: Server;

    /// Every tool has an `inputSchema`, with `"type": "object"` at its top.
    INPUT_ROOT = "spec-input-root", Tools, "An `inputSchema` describes an object",
        Must, EVERY, spec!("schema"), input_root,
        "Put `\"type\": \"object\"` at the top of the schema, with the parameters under \
         `properties`.",
        owner: Server,
        supersedes: [
            tools::definitions::SCHEMA_ROOT_TYPE,
            tools::definitions::INPUT_SCHEMA_MISSING
        ];

    /// Before 2026-07-28 an `outputSchema` has `"type": "object"` at its top.
    OUTPUT_ROOT = "spec-output-root", Tools, "An `outputSchema` describes an object",
        Must, JUN_2025..=NOV_2025, spec!("2025-11-25", "schema"), output_root,
        "Wrap the value in an object for clients of these revisions.",
        owner: Server, supersedes: [tools::definitions::SCHEMA_ROOT_TYPE];

    /// Each schema is held to its own dialect of JSON Schema, which is 2020-12 unless `$schema`
    /// names another.
    SCHEMA_VALID = "spec-schema-valid", Tools, "Schemas are valid in their dialect",
        Must, NOV_2025..=JUL_2026, spec!("basic"), schema_valid,
        "Correct the keyword that the evidence names.",
        owner: Server, supersedes: [tools::definitions::SCHEMA_INVALID];

    /// 2020-12 is the one dialect that every client has to support.
    SCHEMA_DIALECT = "spec-schema-dialect", Tools, "Schemas are written in JSON Schema 2020-12",
        Should, NOV_2025..=JUL_2026, spec!("basic"), schema_dialect,
        "Generate the schemas for 2020-12, and name that in `$schema` or leave `$schema` out.",
        owner: Server;

    /// Each `x-mcp-header` is a unique header name, on a string, an integer or a boolean that is
    /// reached through `properties` alone.
    HEADER_ANNOTATION = "spec-header-annotation", Tools, "Each `x-mcp-header` is valid",
        Must, MODERN, TOOLS, header_annotation,
        "Correct the annotation, or remove it.",
        owner: Server, supersedes: [tools::definitions::HEADER_ANNOTATION_INVALID];

    /// Proxies log headers. This goes by the names of the parameter and of its header, so it is a
    /// guess.
    HEADER_SECRET = "spec-header-secret", Tools,
        "No secret or personal parameter is copied into a header",
        Should, MODERN, TOOLS, header_secret,
        "Remove `x-mcp-header` from that parameter.",
        owner: Server;

    /// A name that the server does not list is called, with no arguments. The specification counts
    /// that among protocol errors, but with no keyword, and several SDKs answer with `isError`.
    TOOL_UNKNOWN = "spec-tool-unknown", Tools, "An unknown tool gets a JSON-RPC error",
        Advice, EVERY, TOOLS, tool_unknown,
        "Answer with error -32602, so that the client does not take it for a failure of the tool.",
        owner: Server;
}

const ANNOTATION: &str = "x-mcp-header";

/// Looks for faults in each tool.
fn each_tool<'a, F: IntoIterator<Item = String>>(
    case: &Case<'a>,
    mut faults_in: impl FnMut(&'a Tool) -> F,
) -> Judgement {
    let tools = case.tools()?;
    let mut faults = Vec::new();
    for tool in &tools {
        for fault in faults_in(tool) {
            faults.push(format!("`{}`: {fault}", tool.name()));
        }
    }
    none_of(
        faults,
        format!("nothing wrong in {}", count(tools.len(), "tool")),
    )
}

fn lints(case: &Case, is_relevant: fn(&SchemaIssue) -> bool) -> Judgement {
    each_tool(case, |tool| {
        tool.lint()
            .issues
            .iter()
            .filter(|issue| is_relevant(issue))
            .map(|issue| issue.what.clone())
    })
}

fn tool_name(case: &Case) -> Judgement {
    let mut seen = HashSet::new();
    each_tool(case, |tool| name_fault(tool.name(), &mut seen))
}

/// `seen` collects the well-formed names.
fn name_fault<'a>(name: &'a str, seen: &mut HashSet<&'a str>) -> Option<String> {
    let odd = name
        .chars()
        .find(|c| !c.is_ascii_alphanumeric() && !"_-.".contains(*c));
    if let Some(odd) = odd {
        return Some(format!("the name contains `{odd}`"));
    }
    if !(1..=128).contains(&name.len()) {
        return Some(format!("the name has {}", count(name.len(), "character")));
    }
    if !seen.insert(name) {
        return Some("two tools have this name".to_owned());
    }
    None
}

fn input_root(case: &Case) -> Judgement {
    lints(case, |issue| {
        issue.kind == IssueKind::SchemaMissing
            || (issue.kind == IssueKind::RootType && issue.side == SchemaSide::Input)
    })
}

fn output_root(case: &Case) -> Judgement {
    let has_output_schema = case.tools()?.iter().any(|tool| {
        tool.text().contains("outputSchema") && !tool.parsed()["outputSchema"].is_null()
    });
    applies_if(has_output_schema, "no tool has an `outputSchema`")?;
    lints(case, |issue| {
        issue.side == SchemaSide::Output
            && matches!(issue.kind, IssueKind::RootType | IssueKind::OutputNotObject)
    })
}

fn schema_valid(case: &Case) -> Judgement {
    lints(case, |issue| {
        matches!(
            issue.kind,
            IssueKind::Invalid | IssueKind::UndeclaredOldDraft
        )
    })
}

fn schema_dialect(case: &Case) -> Judgement {
    each_tool(case, other_dialect)
}

fn other_dialect(tool: &Tool) -> Option<String> {
    if !tool.text().contains("$schema") {
        return None;
    }
    let json = tool.parsed();
    for member in ["inputSchema", "outputSchema"] {
        if let Some(dialect) = json[member]["$schema"].as_str()
            && !dialect.contains("/draft/2020-12/")
        {
            return Some(format!("`{member}` names {dialect}"));
        }
    }
    None
}

fn needs_annotations(case: &Case) -> Result<(), Unmet> {
    applies_if(
        case.tools()?
            .iter()
            .any(|tool| tool.text().contains(ANNOTATION)),
        "no tool has an `x-mcp-header`",
    )
}

fn header_annotation(case: &Case) -> Judgement {
    needs_annotations(case)?;
    lints(case, |issue| issue.kind == IssueKind::HeaderAnnotation)
}

fn header_secret(case: &Case) -> Judgement {
    needs_annotations(case)?;
    each_tool(case, |tool| {
        sensitive_parameters(&tool.parsed()["inputSchema"])
    })
}

fn sensitive_parameters(schema: &Value) -> Vec<String> {
    let mut found = Vec::new();
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        if let Some(header) = property[ANNOTATION].as_str()
            && (is_sensitive(name) || is_sensitive(header))
        {
            found.push(format!("`{name}` is copied into `Mcp-Param-{header}`"));
        }
        found.extend(sensitive_parameters(property));
    }
    found
}

fn is_sensitive(name: &str) -> bool {
    const PERSONAL: &[&str] = &[
        "email",
        "e mail",
        "phone",
        "ssn",
        "passport",
        "birthday",
        "iban",
        "card number",
    ];
    is_surely_secret(name, "a sample value") || mentions(name, PERSONAL)
}

fn tool_unknown(case: &Case) -> Judgement {
    case.needs("tools")?;
    let probed = case.answer(Probe::UnknownTool)?;
    probed.verdict(probed.code().is_some())
}
