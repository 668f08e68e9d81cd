//! The arguments of the call: typed by the tool's schema, and checked against it before anything is
//! sent.

use serde_json::Value;

use super::listed_tool;
use crate::{
    base::wording::{closest, list},
    mcp::{Expectation, Operation, Tool, ToolCall},
    rules::{Finding, Findings, View, tools::examples},
    schema::{self, Fit, Problem, ValidationError},
};

rules! {
    /// An argument's name is not one of the tool's parameters. Names are case-sensitive, and most
    /// servers ignore those that they do not know, so the call would not do what was meant.
    ///
    /// Use the name as the tool's `inputSchema` spells it.
    ARGUMENT_NAME = "argument-name", Call, "An argument has the wrong name", spec!("server/tools#calling-tools"),
        owner: User;

    /// The tool's `inputSchema` requires an argument that was not given. The call was not sent.
    ///
    /// Add it with `--arg NAME=VALUE`, or give all the arguments with `--args JSON`.
    ARGUMENT_MISSING = "argument-missing", Call, "A required argument is missing", spec!("server/tools#calling-tools"),
        owner: User;

    /// An argument is not of the type that the tool's `inputSchema` asks for. The call was not
    /// sent.
    ///
    /// `--arg` converts its value to the schema's type, and takes JSON for an array or an object.
    /// `--args` is sent as it is written. Leave an optional argument out instead of giving `null`.
    ARGUMENT_TYPE = "argument-type", Call, "An argument has the wrong type", spec!("server/tools#calling-tools"),
        owner: User;

    /// An argument has the right type, but breaks another rule of the tool's `inputSchema`, such as
    /// an `enum`, a bound or a pattern. The call was not sent.
    ///
    /// Give a value that the schema allows.
    ARGUMENT_INVALID = "argument-invalid", Call, "An argument's value is not allowed", spec!("server/tools#calling-tools"),
        owner: User;

    /// `--echo` sends its marker as the tool's one string parameter, and this tool does not have
    /// exactly one.
    ///
    /// Use `--call TOOL --arg NAME=VALUE --expect-text TEXT` instead.
    ECHO_NOT_POSSIBLE = "echo-not-possible", Call, "The tool cannot take the echo marker", spec!("server/tools#calling-tools"),
        owner: Server;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    // Where an error is expected, the arguments may be wrong on purpose.
    let operations = view
        .options
        .operations
        .iter()
        .filter(|it| !matches!(it.expect, Expectation::Error(_)));
    let mut findings: Vec<Finding> = Vec::new();
    for call in operations.filter_map(Operation::tool_call) {
        let Some(tool) = listed_tool(view, call) else {
            continue;
        };
        for finding in faults(call, tool) {
            if !findings
                .iter()
                .any(|known| known.rule == finding.rule && known.severity == finding.severity)
            {
                findings.push(finding);
            }
        }
    }
    found.extend(findings);
}

fn faults(call: &ToolCall, tool: &Tool) -> Vec<Finding> {
    let schema = &tool.json()["inputSchema"];
    let Some(arguments) = call.arguments_for(tool) else {
        let finding = ECHO_NOT_POSSIBLE.error(format!(
            "`{}` has no single string parameter to echo",
            call.tool
        ));
        let fix = "Use `--call` with `--arg NAME=VALUE --expect-text TEXT` instead";
        return vec![finding.evidence(signature(schema)).fix(fix)];
    };
    let errors = match tool.validate_arguments(&arguments) {
        Fit::Errors(errors) => errors,
        Fit::Fits | Fit::Unknown => Vec::new(),
    };
    let naming = misnamed(call, schema, &arguments, &errors);
    if naming.as_ref().is_some_and(Finding::is_cause) {
        return Vec::from_iter(naming);
    }
    naming
        .into_iter()
        .chain(unfit(call, schema, &errors))
        .collect()
}

fn misnamed(
    call: &ToolCall,
    schema: &Value,
    arguments: &Value,
    errors: &[ValidationError],
) -> Option<Finding> {
    let known: Vec<&str> = schema::parameters(schema)
        .into_iter()
        .map(|(name, _)| name)
        .collect();
    let has = |path: &str, problem| {
        errors
            .iter()
            .any(|error| error.path == path && error.problem == problem)
    };
    let unknown = arguments
        .as_object()?
        .keys()
        .filter(|name| !known.contains(&name.as_str()));
    let takes_any = schema.get("patternProperties").is_some()
        || schema
            .get("additionalProperties")
            .map_or(known.is_empty(), |others| others != false);
    let findings = unknown.filter_map(|name| {
        let meant = closest(
            name,
            known
                .iter()
                .copied()
                .filter(|known| arguments.get(known).is_none()),
        );
        let is_case = meant.is_some_and(|meant| meant.to_lowercase() == name.to_lowercase());
        let is_error = is_case
            || has(name, Problem::Unexpected)
            || meant.is_some_and(|it| has(it, Problem::Missing));
        let message = format!(
            "`{}` has no parameter `{name}`{}",
            call.tool,
            if is_case {
                ": names are case-sensitive"
            } else {
                ""
            }
        );
        let finding = match is_error {
            true => ARGUMENT_NAME.error(message),
            false if takes_any => return None,
            false => ARGUMENT_NAME.warning(message),
        };
        let fix = meant.map_or_else(
            || format!("Leave `{name}` out"),
            |meant| format!("Write `{meant}` instead of `{name}`"),
        );
        Some(finding.evidence(signature(schema)).fix(fix))
    });
    findings.min_by_key(|finding| finding.severity)
}

fn unfit(call: &ToolCall, schema: &Value, errors: &[ValidationError]) -> Option<Finding> {
    let (ValidationError { path, problem }, tool) = (errors.first()?, &call.tool);
    let finding = match problem {
        Problem::Missing => {
            let missing = || {
                errors
                    .iter()
                    .filter(|it| it.problem == Problem::Missing)
                    .map(|it| it.path.as_str())
            };
            let fix = match missing().any(|path| path.contains(['.', '['])) {
                true => "Add it to that argument's JSON".to_owned(),
                false => format!(
                    "Add `{}`",
                    missing()
                        .map(|name| format!("--arg {name}=VALUE"))
                        .collect::<Vec<_>>()
                        .join(" ")
                ),
            };
            let names = list(missing().map(|name| format!("`{name}`")));
            ARGUMENT_MISSING
                .error(format!(
                    "`{tool}` needs {names}, which the call does not give"
                ))
                .fix(fix)
        }
        Problem::Type { expected, found } => {
            let fix = match (expected.first().map(String::as_str), *found) {
                (_, "null") => format!("Leave `{path}` out instead of giving `null`"),
                (Some("string"), "a number" | "a boolean") => {
                    format!("Put the value of `{path}` in quotes")
                }
                (Some("array"), _) => {
                    format!("Give `{path}` as a JSON array, such as `[\"a\", \"b\"]`")
                }
                (Some("boolean"), _) => format!("Give `{path}` as `true` or `false`"),
                _ => format!("Give `{path}` as a JSON {}", expected.join(" or ")),
            };
            ARGUMENT_TYPE
                .error(format!(
                    "`{tool}` takes `{path}` as {}, not as {found}",
                    expected.join(" or ")
                ))
                .fix(fix)
        }
        Problem::Unexpected => ARGUMENT_NAME
            .error(format!("`{tool}` does not take `{path}`"))
            .fix(format!("Leave `{path}` out")),
        Problem::Constraint(_) => ARGUMENT_INVALID
            .error(format!(
                "the schema of `{tool}` does not allow these arguments"
            ))
            .fix("Give a value that the schema allows"),
    };
    Some(
        finding
            .evidence_lines(examples(errors.iter().map(ValidationError::to_string)))
            .evidence(signature(schema)),
    )
}

/// The tool's parameters, as a line of evidence.
fn signature(schema: &Value) -> String {
    let describe = |(name, part): (&str, &Value)| {
        let required = schema::strings(&schema["required"])
            .find(|it| *it == name)
            .map(|_| "required");
        let traits: Vec<&str> = schema::strings(&part["type"]).chain(required).collect();
        if traits.is_empty() {
            format!("`{name}`")
        } else {
            format!("`{name}` ({})", traits.join(", "))
        }
    };
    let parameters = schema::parameters(schema);
    let shown: Vec<String> = parameters.iter().copied().take(12).map(describe).collect();
    match parameters.len() - shown.len() {
        _ if shown.is_empty() => "the tool lists no parameters".to_owned(),
        0 => format!("parameters: {}", shown.join(", ")),
        more => format!("parameters: {} and {more} more", shown.join(", ")),
    }
}
