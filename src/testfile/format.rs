//! A test file as it is written. Users commit these files, so members are only ever added.
//!
//! The doc comments below are what an editor shows, through the JSON Schema.

use std::{borrow::Cow, collections::BTreeMap, time::Duration};

use schemars::{
    JsonSchema, Schema, SchemaGenerator, generate::SchemaSettings, json_schema,
    transform::RecursiveTransform,
};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::{Map, Value};

use crate::{base::limits::LONGEST_WAIT, mcp::step::Pattern};

/// Tests of an MCP server, for `mcptriage test`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "mcptriage test file")]
pub(super) struct File {
    /// The server to test. One that is named on the command line replaces all of this.
    pub server: Option<Server>,
    /// The tools that may be called although they write, send, delete or execute.
    pub allow_write: Option<OneOrMore<String>>,
    /// The longest wait for one answer, or for a task. `--timeout` overrides it.
    pub timeout: Option<Time>,
    /// Each runs in a fresh session, once in each era that the server speaks.
    #[schemars(length(min = 1))]
    pub tests: Vec<Test>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(extend("oneOf" = [{"required": ["command"]}, {"required": ["url"]}]))]
pub(super) struct Server {
    /// The program that starts a stdio server.
    pub command: Option<String>,
    /// Its arguments.
    pub args: Option<Vec<Text>>,
    /// The URL of an HTTP server.
    pub url: Option<String>,
    /// Headers for the URL. Write a secret as `${env:NAME}`.
    pub headers: Option<BTreeMap<String, Text>>,
    /// A command line, or a list of words, that starts the server at the URL. No shell reads it.
    pub start: Option<OneOrMore<Text>>,
    /// Variables for `command` or `start`. Write a secret as `${env:NAME}`.
    pub env: Option<BTreeMap<String, Text>>,
    /// The working directory of `command` or `start`, from this file's folder. That is the default.
    pub cwd: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Test {
    /// No two tests have the same.
    pub name: Text,
    /// Run it in this era only.
    pub era: Option<Era>,
    /// Why it is not run.
    pub skip: Option<Reason>,
    /// The folders that the server gets when it asks for roots: paths from this file's folder, or
    /// `file://` URIs.
    pub roots: Option<Vec<String>>,
    /// They share a session. The first that fails ends the test.
    #[schemars(length(min = 1))]
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Era {
    /// The revisions that open with `initialize`.
    Legacy,
    /// 2026-07-28 and later.
    Modern,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(extend("oneOf" = [
    {"required": ["call"]}, {"required": ["read"]}, {"required": ["prompt"]},
    {"required": ["request"]}, {"required": ["wait"]},
]))]
pub(super) struct Step {
    /// Call the tool with this name.
    pub call: Option<String>,
    /// Read the resource with this URI.
    pub read: Option<String>,
    /// Get the prompt with this name.
    pub prompt: Option<String>,
    /// Send a request with this method, such as `completion/complete`.
    pub request: Option<String>,
    /// Stay connected and idle for this long.
    pub wait: Option<Time>,
    /// The arguments of a call or a prompt, or the `params` of a request.
    pub with: Option<Map<String, Value>>,
    /// What the user or the model says when the server asks. The server must ask for each.
    pub answers: Option<OneOrMore<Answer>>,
    /// Let the server run the call as a task, and wait for that.
    pub task: Option<bool>,
    /// Cancel the request or its task after this long. It must still be open then.
    pub cancel_after: Option<Time>,
    /// What must come. Without it, any result that is not an error will do.
    pub expect: Option<Expect>,
    /// Values of the result by name, for `${name}` in later steps. Each is a JSON pointer, as in
    /// `expect.json`, or an object with `result` or `matches`.
    pub save: Option<BTreeMap<String, Save>>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(extend("minProperties" = 1))]
pub(super) struct Expect {
    /// Text that the result or the error contains.
    pub text: Option<OneOrMore<Text>>,
    /// Text that it does not contain.
    pub not_text: Option<OneOrMore<Text>>,
    /// A regular expression that its text matches.
    pub matches: Option<OneOrMore<Regex>>,
    /// Values by JSON pointer into `structuredContent`, or else into text that is JSON. For a
    /// JSON-RPC error, into its `data`.
    pub json: Option<Map<String, Value>>,
    /// Values by JSON pointer into the whole result or error, such as `/contents/0/mimeType`.
    pub result: Option<Map<String, Value>>,
    /// `true` for a JSON-RPC error or `isError`, or text that the error contains.
    pub error: Option<ExpectedError>,
    /// The code of the JSON-RPC error that must come.
    pub error_code: Option<i64>,
    /// Whether the server reports the progress of the call, with values that increase.
    pub progress: Option<bool>,
    /// The longest time that the step may take.
    pub within: Option<Time>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "this must be `true`, or the error's text in quotes"
)]
pub(super) enum ExpectedError {
    Any(bool),
    Saying(String),
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(extend("oneOf" = [{"required": ["elicit"]}, {"required": ["sample"]}]))]
pub(super) struct Answer {
    /// What the user does with a question (elicitation).
    pub elicit: Option<Action>,
    /// The text of the model's reply (sampling).
    pub sample: Option<Text>,
    /// Answer only a request that contains this text.
    pub asks: Option<Text>,
    /// The fields of an accepted form, or further members of the model's reply.
    pub with: Option<Map<String, Value>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, serde::Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Action {
    Accept,
    Decline,
    Cancel,
}

#[derive(Deserialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "this must be a pointer such as `/id`, `{result: POINTER}` or `{matches: PATTERN}`"
)]
pub(super) enum Save {
    Json(String),
    Result {
        /// A JSON pointer into the whole result.
        result: String,
    },
    Match {
        /// A regular expression. Its first group is saved, or else the whole match.
        matches: String,
    },
}

/// One item, or a list of at least one. The reader knows it by its name.
#[derive(Deserialize, JsonSchema)]
#[schemars(inline, description = "")]
pub(super) struct OneOrMore<T>(#[schemars(with = "OneOrList<T>")] pub Vec<T>);

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
#[expect(dead_code, reason = "it only describes `OneOrMore` to editors")]
enum OneOrList<T> {
    One(T),
    List(#[schemars(length(min = 1))] Vec<T>),
}

/// Text, for which a number or a boolean stands as it is written.
#[derive(Deserialize)]
pub(super) struct Text(pub String);

/// `skip: false` must not skip a test, so a reason is never a boolean.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "this must be the reason, in words")]
#[schemars(inline, description = "")]
pub(super) enum Reason {
    Words(String),
}

pub(super) struct Regex(pub Pattern);

#[derive(Clone, Copy)]
pub(super) struct Time(pub Duration);

impl<'de> Deserialize<'de> for Regex {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let pattern =
            parse_pattern(&String::deserialize(deserializer)?).map_err(D::Error::custom)?;
        if pattern.is_in_everything() {
            return Err(D::Error::custom("every text matches this pattern"));
        }
        Ok(Self(pattern))
    }
}

pub(super) fn parse_pattern(text: &str) -> Result<Pattern, String> {
    text.parse()
        .map_err(|error| format!("this is no regular expression: {error}"))
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let signed = String::deserialize(deserializer)?.parse::<jiff::SignedDuration>();
        match signed.map(Duration::try_from) {
            Ok(Ok(time)) if !time.is_zero() && time <= LONGEST_WAIT => Ok(Self(time)),
            Ok(_) => Err(D::Error::custom(
                "a time must be above 0, and at most a day",
            )),
            Err(_) => Err(D::Error::custom(
                "a time is a number and a unit, such as `500ms`, `2s` or `1m`",
            )),
        }
    }
}

/// Describes a type that has its own way of being read.
macro_rules! schema_of {
    ($name:ident, $schema:tt) => {
        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    };
}

schema_of!(Text, {"type": ["string", "number", "boolean"]});
schema_of!(Regex, {"type": "string", "minLength": 1});
schema_of!(Time, {"type": "string", "pattern": "^[0-9].*[a-z]$", "examples": ["500ms", "2s", "1m"]});

/// In draft 7, which every editor's YAML support reads.
pub(crate) fn schema() -> Schema {
    SchemaSettings::draft07()
        .with_transform(RecursiveTransform(refuse_null))
        .into_generator()
        .into_root_schema_for::<File>()
}

/// A member may be left out, but not left empty.
fn refuse_null(schema: &mut Schema) {
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|name| name != "null");
    }
    if let Some(Value::Array(choices)) = schema.get_mut("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
    }
}
