//! The call of a tool, and how its arguments are typed by the tool's schema.

use serde_json::{Map, Value};

use super::{ECHO_MARKER, Tool};
use crate::schema::{self, Fit, Problem};

/// Past this many parameters, a tool is not searched for the one that could take the echo marker.
const MOST_ECHO_CANDIDATES: usize = 20;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ToolCall {
    pub tool: String,
    pub arguments: ToolArguments,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ToolArguments {
    /// The echo marker, as the tool's one required string.
    Echo,
    /// JSON that is sent as it is, and pairs that the tool's schema will type.
    Given {
        json: Map<String, Value>,
        pairs: Vec<(String, String)>,
    },
    /// Pairs whose values are read as JSON unless the schema refuses them that way, as in the MCP
    /// Inspector.
    JsonFirst(Vec<(String, String)>),
}

impl ToolCall {
    /// What to send to `tool`. `None` if it has no place for the echo marker.
    pub(crate) fn arguments_for(&self, tool: &Tool) -> Option<Value> {
        let schema = &tool.json()["inputSchema"];
        let mut arguments = Map::new();
        match &self.arguments {
            ToolArguments::Echo => {
                arguments.insert(echo_parameter(schema)?.to_owned(), ECHO_MARKER.into());
            }
            ToolArguments::Given { json, pairs } => {
                arguments.clone_from(json);
                for (name, text) in pairs {
                    arguments.insert(name.clone(), typed(schema, part_for(schema, name), text));
                }
            }
            ToolArguments::JsonFirst(pairs) => {
                for (name, text) in pairs {
                    arguments.insert(
                        name.clone(),
                        json_first(schema, part_for(schema, name), text),
                    );
                }
            }
        }
        Some(arguments.into())
    }
}

/// The part of `schema` that describes the argument `name`.
fn part_for<'a>(schema: &'a Value, name: &str) -> &'a Value {
    let parameter = schema::parameters(schema)
        .into_iter()
        .find(|(known, _)| *known == name);
    parameter.map_or(&schema["additionalProperties"], |(_, part)| part)
}

/// The one required string or, if nothing is required, the one string.
fn echo_parameter(schema: &Value) -> Option<&str> {
    let parameters = schema::parameters(schema);
    let required: Vec<&str> = schema::strings(&schema["required"]).collect();
    let mut candidates = match required.as_slice() {
        [] if parameters.len() <= MOST_ECHO_CANDIDATES => parameters,
        [only] => Vec::from_iter(parameters.into_iter().find(|(name, _)| name == only)),
        _ => return None,
    };
    candidates.retain(|(_, part)| !is_wrong_type(schema, part, &ECHO_MARKER.into()));
    match candidates.as_slice() {
        [(name, _)] => Some(name),
        _ => None,
    }
}

/// Text stays text wherever the schema takes it, so that `01234` and `true` can be strings.
fn typed(schema: &Value, part: &Value, text: &str) -> Value {
    let string = Value::from(text);
    let Ok(parsed) = serde_json::from_str(text) else {
        return string;
    };
    if fits(schema, part, &string) {
        return string;
    }
    if fits(schema, part, &parsed) || is_wrong_type(schema, part, &string) {
        parsed
    } else {
        string
    }
}

/// The text as JSON wherever the schema takes that, and otherwise as [`typed`] has it.
fn json_first(schema: &Value, part: &Value, text: &str) -> Value {
    match serde_json::from_str(text) {
        Ok(parsed) if fits(schema, part, &parsed) => parsed,
        _ => typed(schema, part, text),
    }
}

fn fits(schema: &Value, part: &Value, value: &Value) -> bool {
    !matches!(schema::validate_part(schema, part, value), Fit::Errors(_))
}

fn is_wrong_type(schema: &Value, part: &Value, value: &Value) -> bool {
    let Fit::Errors(errors) = schema::validate_part(schema, part, value) else {
        return false;
    };
    errors
        .iter()
        .any(|error| matches!(error.problem, Problem::Type { .. }))
}
