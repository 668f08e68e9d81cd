//! The arguments of the call: typed by the tool's schema, and checked against it before anything is sent.

use serde_json::{Map, Value};

use super::{gate::UNSAFE_TOOL, planned};
use crate::{
    base::{
        Layer,
        wording::{closest, list},
    },
    mcp::{Arguments, Call, ECHO_MARKER, Tool},
    rules::{Finding, Findings, View, tools::examples},
    schema::{self, Fit, Problem, ValidationError},
};

rules! {
    /// An argument's name is not one of the tool's parameters. Names are case-sensitive, and most servers ignore
    /// those that they do not know, so the call would not do what was meant.
    ///
    /// Use the name as the tool's `inputSchema` spells it.
    ARGUMENT_NAME = "argument-name", Call, "An argument has the wrong name", spec!("server/tools#calling-tools");

    /// The tool's `inputSchema` requires an argument that was not given. The call was not sent.
    ///
    /// Add it with `--arg NAME=VALUE`, or give all the arguments with `--args JSON`.
    ARGUMENT_MISSING = "argument-missing", Call, "A required argument is missing", spec!("server/tools#calling-tools");

    /// An argument is not of the type that the tool's `inputSchema` asks for. The call was not sent.
    ///
    /// `--arg` converts its value to the schema's type, and takes JSON for an array or an object. `--args` is sent as
    /// it is written. Leave an optional argument out instead of giving `null`.
    ARGUMENT_TYPE = "argument-type", Call, "An argument has the wrong type", spec!("server/tools#calling-tools");

    /// An argument has the right type, but breaks another rule of the tool's `inputSchema`, such as an `enum`, a
    /// bound or a pattern. The call was not sent.
    ///
    /// Give a value that the schema allows.
    ARGUMENT_INVALID = "argument-invalid", Call, "An argument's value is not allowed", spec!("server/tools#calling-tools");

    /// `--echo` sends its marker as the tool's one string parameter, and this tool does not have exactly one.
    ///
    /// Use `--call TOOL --arg NAME=VALUE --expect-text TEXT` instead.
    ECHO_NOT_POSSIBLE = "echo-not-possible", Call, "The tool cannot take the echo marker", spec!("server/tools#calling-tools");
}

pub fn check(view: &View, found: &mut Findings) {
    // Arguments cannot be held to a schema that is itself at fault, and do not matter for a call that is withheld.
    let is_list_sound = !found.list.iter().any(|finding| finding.is_cause() && finding.layer == Layer::Tools);
    let Some((call, tool)) = planned(view).filter(|_| is_list_sound && !found.has(&UNSAFE_TOOL)) else { return };
    let schema = &tool.json()["inputSchema"];
    let Some(arguments) = arguments(call, tool) else {
        let finding = ECHO_NOT_POSSIBLE.error(format!("`{}` has no single string parameter to echo", call.tool));
        let fix = "Use `--call` with `--arg NAME=VALUE --expect-text TEXT` instead";
        return found.push(finding.evidence(signature(schema)).fix(fix));
    };
    let errors = match tool.validate_arguments(&arguments) {
        Fit::Errors(errors) => errors,
        Fit::Fits | Fit::Unknown => Vec::new(),
    };
    let naming = misnamed(call, schema, &arguments, &errors);
    let is_explained = naming.as_ref().is_some_and(Finding::is_cause);
    found.extend(naming.into_iter().chain(unfit(call, schema, &errors).filter(|_| !is_explained)));
}

/// What to send for `call`. `None` if the tool has no place for the echo marker.
pub fn arguments(call: &Call, tool: &Tool) -> Option<Value> {
    let schema = &tool.json()["inputSchema"];
    let parameters = schema::parameters(schema);
    let part_for = |name: &str| {
        let parameter = parameters.iter().find(|(known, _)| *known == name);
        parameter.map_or(&schema["additionalProperties"], |(_, part)| *part)
    };
    let arguments = match &call.arguments {
        Arguments::Echo => Map::from_iter([(echo_parameter(schema, &parameters)?.to_owned(), ECHO_MARKER.into())]),
        Arguments::Given { json, pairs } => {
            let typed = pairs.iter().map(|(name, text)| (name.clone(), typed(schema, part_for(name), text)));
            json.clone().into_iter().chain(typed).collect()
        }
        Arguments::JsonFirst(pairs) => {
            pairs.iter().map(|(name, text)| (name.clone(), json_first(schema, part_for(name), text))).collect()
        }
    };
    Some(arguments.into())
}

/// The one required string or, if nothing is required, the one string.
fn echo_parameter<'a>(schema: &'a Value, parameters: &[(&'a str, &'a Value)]) -> Option<&'a str> {
    let required: Vec<&str> = schema::strings(&schema["required"]).collect();
    let candidates = match required.as_slice() {
        [] if parameters.len() <= 20 => parameters.iter().collect(),
        [only] => Vec::from_iter(parameters.iter().find(|(name, _)| name == only)),
        _ => Vec::new(),
    };
    let mut strings = candidates.into_iter().filter(|(_, part)| !is_wrong_type(schema, part, &ECHO_MARKER.into()));
    strings.next().filter(|_| strings.next().is_none()).map(|(name, _)| *name)
}

/// Text stays text wherever the schema takes it, so that `01234` and `true` can be strings.
fn typed(schema: &Value, part: &Value, text: &str) -> Value {
    let string = Value::from(text);
    let fits = |value| !matches!(schema::validate_part(schema, part, value), Fit::Errors(_));
    match serde_json::from_str(text) {
        Ok(parsed) if !fits(&string) && (fits(&parsed) || is_wrong_type(schema, part, &string)) => parsed,
        _ => text.into(),
    }
}

/// The text as JSON wherever the schema takes that, and otherwise as `--arg` would type it.
fn json_first(schema: &Value, part: &Value, text: &str) -> Value {
    match serde_json::from_str(text) {
        Ok(parsed) if !matches!(schema::validate_part(schema, part, &parsed), Fit::Errors(_)) => parsed,
        _ => typed(schema, part, text),
    }
}

fn is_wrong_type(schema: &Value, part: &Value, value: &Value) -> bool {
    let is_it = |error: &ValidationError| matches!(error.problem, Problem::Type { .. });
    matches!(schema::validate_part(schema, part, value), Fit::Errors(errors) if errors.iter().any(is_it))
}

fn misnamed(call: &Call, schema: &Value, arguments: &Value, errors: &[ValidationError]) -> Option<Finding> {
    let known: Vec<&str> = schema::parameters(schema).into_iter().map(|(name, _)| name).collect();
    let has = |path: &str, problem| errors.iter().any(|error| error.path == path && error.problem == problem);
    let unknown = arguments.as_object()?.keys().filter(|name| !known.contains(&name.as_str()));
    let takes_any = schema.get("patternProperties").is_some()
        || schema.get("additionalProperties").map_or(known.is_empty(), |others| others != false);
    let findings = unknown.filter_map(|name| {
        let meant = closest(name, known.iter().copied().filter(|known| arguments.get(known).is_none()));
        let is_case = meant.is_some_and(|meant| meant.to_lowercase() == name.to_lowercase());
        let is_error = is_case || has(name, Problem::Unexpected) || meant.is_some_and(|it| has(it, Problem::Missing));
        let message = format!(
            "`{}` has no parameter `{name}`{}",
            call.tool,
            if is_case { ": names are case-sensitive" } else { "" }
        );
        let finding = match is_error {
            true => ARGUMENT_NAME.error(message),
            false if takes_any => return None,
            false => ARGUMENT_NAME.warning(message),
        };
        let fix =
            meant.map_or_else(|| format!("Leave `{name}` out"), |meant| format!("Write `{meant}` instead of `{name}`"));
        Some(finding.evidence(signature(schema)).fix(fix))
    });
    findings.min_by_key(|finding| finding.severity)
}

fn unfit(call: &Call, schema: &Value, errors: &[ValidationError]) -> Option<Finding> {
    let (ValidationError { path, problem }, tool) = (errors.first()?, &call.tool);
    let finding = match problem {
        Problem::Missing => {
            let missing = || errors.iter().filter(|it| it.problem == Problem::Missing).map(|it| it.path.as_str());
            let fix = match missing().any(|path| path.contains(['.', '['])) {
                true => "Add it to that argument's JSON".to_owned(),
                false => format!(
                    "Add `{}`",
                    missing().map(|name| format!("--arg {name}=VALUE")).collect::<Vec<_>>().join(" ")
                ),
            };
            let names = list(missing().map(|name| format!("`{name}`")));
            ARGUMENT_MISSING.error(format!("`{tool}` needs {names}, which the call does not give")).fix(fix)
        }
        Problem::Type { expected, found } => {
            let fix = match (expected.first().map(String::as_str), *found) {
                (_, "null") => format!("Leave `{path}` out instead of giving `null`"),
                (Some("string"), "a number" | "a boolean") => format!("Put the value of `{path}` in quotes"),
                (Some("array"), _) => format!("Give `{path}` as a JSON array, such as `[\"a\", \"b\"]`"),
                (Some("boolean"), _) => format!("Give `{path}` as `true` or `false`"),
                _ => format!("Give `{path}` as a JSON {}", expected.join(" or ")),
            };
            ARGUMENT_TYPE
                .error(format!("`{tool}` takes `{path}` as {}, not as {found}", expected.join(" or ")))
                .fix(fix)
        }
        Problem::Unexpected => {
            ARGUMENT_NAME.error(format!("`{tool}` does not take `{path}`")).fix(format!("Leave `{path}` out"))
        }
        Problem::Constraint(_) => ARGUMENT_INVALID
            .error(format!("the schema of `{tool}` does not allow these arguments"))
            .fix("Give a value that the schema allows"),
    };
    Some(finding.evidence_lines(examples(errors.iter().map(ValidationError::to_string))).evidence(signature(schema)))
}

/// The tool's parameters, as a line of evidence.
fn signature(schema: &Value) -> String {
    let describe = |(name, part): (&str, &Value)| {
        let required = schema::strings(&schema["required"]).find(|it| *it == name).map(|_| "required");
        let traits: Vec<&str> = schema::strings(&part["type"]).chain(required).collect();
        if traits.is_empty() { format!("`{name}`") } else { format!("`{name}` ({})", traits.join(", ")) }
    };
    let parameters = schema::parameters(schema);
    let shown: Vec<String> = parameters.iter().copied().take(12).map(describe).collect();
    match parameters.len() - shown.len() {
        _ if shown.is_empty() => "the tool lists no parameters".to_owned(),
        0 => format!("parameters: {}", shown.join(", ")),
        more => format!("parameters: {} and {more} more", shown.join(", ")),
    }
}
