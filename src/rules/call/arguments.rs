//! The arguments of the call: typed by the tool's schema, and checked against it before anything is
//! sent.

use serde_json::Value;

use super::listed_tool;
use crate::{
    base::wording::{closest, list},
    mcp::{Expectation, Tool, ToolCall, json::misspelt},
    policy::operations,
    rules::{About, Finding, Findings, Severity, View, tools::examples},
    schema::{self, Fit, Problem, ValidationError},
};

rules! {
    /// An argument's name is not one of the tool's parameters. Names are case-sensitive, and most
    /// servers ignore those that they do not know, so the call would not do what was meant.
    ///
    /// Use the name as the tool's `inputSchema` spells it.
    ARGUMENT_NAME = "argument-name", Call, "An argument has the wrong name",
        spec!("server/tools#calling-tools"),
        owner: User;

    /// The tool's `inputSchema` requires an argument that was not given. Such a call is sent only
    /// on request.
    ///
    /// Add it with `--arg NAME=VALUE`, or give all the arguments with `--args JSON`.
    ARGUMENT_MISSING = "argument-missing", Call, "A required argument is missing",
        spec!("server/tools#calling-tools"),
        owner: User;

    /// An argument is not of the type that the tool's `inputSchema` asks for. Such a call is
    /// sent only on request.
    ///
    /// `--arg` converts its value to the schema's type, and takes JSON for an array or an object.
    /// `--args` is sent as it is written. Leave an optional argument out instead of giving `null`.
    ARGUMENT_TYPE = "argument-type", Call, "An argument has the wrong type",
        spec!("server/tools#calling-tools"),
        owner: User;

    /// An argument has the right type, but breaks another rule of the tool's `inputSchema`, such as
    /// an `enum`, a bound or a pattern. Such a call is sent only on request.
    ///
    /// Give a value that the schema allows.
    ARGUMENT_INVALID = "argument-invalid", Call, "An argument's value is not allowed",
        spec!("server/tools#calling-tools"),
        owner: User;

    /// `--echo` sends its marker as the tool's one string parameter, and this tool does not have
    /// exactly one.
    ///
    /// Use `--call TOOL --arg NAME=VALUE --expect-text TEXT` instead.
    ECHO_NOT_POSSIBLE = "echo-not-possible", Call, "The tool cannot take the echo marker",
        spec!("server/tools#calling-tools"),
        owner: User;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let mut findings: Vec<Finding> = Vec::new();
    for operation in operations::known(view).filter(|operation| !operation.is_unfilled()) {
        let Some(call) = operation.tool_call() else {
            continue;
        };
        let Some(tool) = listed_tool(view, call) else {
            continue;
        };
        let slip = operation.step.as_ref().and_then(|_| slip(call, tool));
        let faults = match (slip, &operation.expect) {
            (Some(slip), _) => vec![slip],
            // Where an error is expected, the arguments may be wrong on purpose.
            (None, Expectation::Error(_)) => continue,
            (None, _) if view.options.allow.invalid_arguments => continue,
            (None, _) => faults(call, tool),
        };
        for mut finding in faults {
            if view.options.handshake.is_some() {
                advise_for_inspect(&mut finding);
            }
            if !findings
                .iter()
                .any(|known| known.rule == finding.rule && known.severity == finding.severity)
            {
                let place = operation.step.as_ref().map(|step| step.place.clone());
                findings.push(finding.about([About::tool(&call.tool)]).at(place));
            }
        }
    }
    found.extend(findings);
}

/// What is wrong with the arguments, if the user had the call sent whatever its schema says.
pub(super) fn sent_on_purpose(view: &View) -> Option<Finding> {
    if !view.options.allow.invalid_arguments {
        return None;
    }
    let call = view.options.calls().next()?;
    let faults = faults(call, listed_tool(view, call)?);
    let fault = faults.into_iter().find(Finding::is_cause)?;
    Some(fault.fix("Correct the arguments. The server needs no fix: it refused them, as it should"))
}

/// `inspect` has another option for arguments, and one that sends them as they are.
fn advise_for_inspect(finding: &mut Finding) {
    if let Some(fix) = &mut finding.fix {
        fix.summary = fix.summary.replace("--arg ", "--tool-arg ")
            + ". To see what the server makes of these arguments, add `--no-validate`";
    }
}

/// In a test, a misspelt name is an error even if the server would ignore it, or an error is
/// expected: the step would not test what it says.
fn slip(call: &ToolCall, tool: &Tool) -> Option<Finding> {
    let schema = &tool.json()["inputSchema"];
    let arguments = call.arguments_for(tool)?;
    let known: Vec<&str> = schema::parameters(schema)
        .into_iter()
        .map(|(name, _)| name)
        .collect();
    let given = arguments.as_object()?;
    let (name, meant) = misspelt(given, &known)?;
    let mut finding = unknown_argument(call, name, Some(meant), &[]);
    finding.severity = Severity::Error;
    Some(finding.evidence(signature(schema)))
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
    let unknown = arguments
        .as_object()?
        .keys()
        .filter(|name| !known.contains(&name.as_str()));
    let takes_any = schema.get("patternProperties").is_some()
        || schema
            .get("additionalProperties")
            .map_or(known.is_empty(), |others| others != false);
    let findings = unknown.filter_map(|name| {
        let names = known.iter().copied();
        let meant = closest(name, names.filter(|known| arguments.get(known).is_none()));
        let finding = unknown_argument(call, name, meant, errors);
        if takes_any && !finding.is_cause() {
            return None;
        }
        Some(finding.evidence(signature(schema)))
    });
    findings.min_by_key(|finding| finding.severity)
}

/// The tool has no parameter `name`. `meant` is the one most like it that was not given.
fn unknown_argument(
    call: &ToolCall,
    name: &str,
    meant: Option<&str>,
    errors: &[ValidationError],
) -> Finding {
    let is_case = meant.is_some_and(|meant| meant.to_lowercase() == name.to_lowercase());
    let is_error = is_case
        || has_problem(errors, name, Problem::Unexpected)
        || meant.is_some_and(|meant| has_problem(errors, meant, Problem::Missing));
    let remark = if is_case {
        ": names are case-sensitive"
    } else {
        ""
    };
    let message = format!("`{}` has no parameter `{name}`{remark}", call.tool);
    let finding = if is_error {
        ARGUMENT_NAME.error(message)
    } else {
        ARGUMENT_NAME.warning(message)
    };
    match meant {
        Some(meant) => finding.fix(format!("Write `{meant}` instead of `{name}`")),
        None => finding.fix(format!("Leave `{name}` out")),
    }
}

fn has_problem(errors: &[ValidationError], path: &str, problem: Problem) -> bool {
    errors
        .iter()
        .any(|error| error.path == path && error.problem == problem)
}

fn unfit(call: &ToolCall, schema: &Value, errors: &[ValidationError]) -> Option<Finding> {
    let ValidationError { path, problem } = errors.first()?;
    let tool = &call.tool;
    let finding = match problem {
        Problem::Missing => missing(tool, errors),
        Problem::Type { expected, found } => wrong_type(tool, path, expected, found),
        Problem::Unexpected => ARGUMENT_NAME
            .error(format!("`{tool}` does not take `{path}`"))
            .fix(format!("Leave `{path}` out")),
        Problem::Constraint(_) => ARGUMENT_INVALID
            .error(format!(
                "the schema of `{tool}` does not allow these arguments"
            ))
            .fix("Give a value that the schema allows"),
    };
    let lines = examples(errors.iter().map(ValidationError::to_string));
    Some(finding.evidence_lines(lines).evidence(signature(schema)))
}

fn missing(tool: &str, errors: &[ValidationError]) -> Finding {
    let paths: Vec<&str> = errors
        .iter()
        .filter(|error| error.problem == Problem::Missing)
        .map(|error| error.path.as_str())
        .collect();
    let fix = if paths.iter().any(|path| path.contains(['.', '['])) {
        "Add it to that argument's JSON".to_owned()
    } else {
        let options: Vec<String> = paths
            .iter()
            .map(|name| format!("--arg {name}=VALUE"))
            .collect();
        format!("Add `{}`", options.join(" "))
    };
    let names = list(paths.iter().map(|name| format!("`{name}`")));
    let message = format!("`{tool}` needs {names}, which the call does not give");
    ARGUMENT_MISSING.error(message).fix(fix)
}

fn wrong_type(tool: &str, path: &str, expected: &[String], found: &str) -> Finding {
    let types = expected.join(" or ");
    let fix = match (expected.first().map(String::as_str), found) {
        (_, "null") => format!("Leave `{path}` out instead of giving `null`"),
        (Some("string"), "a number" | "a boolean") => {
            format!("Put the value of `{path}` in quotes")
        }
        (Some("array"), _) => format!("Give `{path}` as a JSON array, such as `[\"a\", \"b\"]`"),
        (Some("boolean"), _) => format!("Give `{path}` as `true` or `false`"),
        _ => format!("Give `{path}` as a JSON {types}"),
    };
    let message = format!("`{tool}` takes `{path}` as {types}, not as {found}");
    ARGUMENT_TYPE.error(message).fix(fix)
}

/// The tool's parameters, as a line of evidence.
fn signature(schema: &Value) -> String {
    let parameters = schema::parameters(schema);
    let shown: Vec<String> = parameters
        .iter()
        .take(12)
        .map(|(name, part)| describe_parameter(schema, name, part))
        .collect();
    match parameters.len() - shown.len() {
        _ if shown.is_empty() => "the tool lists no parameters".to_owned(),
        0 => format!("parameters: {}", shown.join(", ")),
        more => format!("parameters: {} and {more} more", shown.join(", ")),
    }
}

fn describe_parameter(schema: &Value, name: &str, part: &Value) -> String {
    let mut traits: Vec<&str> = schema::strings(&part["type"]).collect();
    if schema::strings(&schema["required"]).any(|required| required == name) {
        traits.push("required");
    }
    if traits.is_empty() {
        format!("`{name}`")
    } else {
        format!("`{name}` ({})", traits.join(", "))
    }
}
