//! What a step asserts of its reply, and what it takes from it.

use std::borrow::Cow;

use serde_json::Value;

use super::Pattern;
use crate::mcp::{Message, result};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Assertion {
    Contains(String),
    Lacks(String),
    Matches(Pattern),
    Equals {
        part: Part,
        pointer: String,
        value: Value,
    },
    /// That of a JSON-RPC error.
    Code(i64),
}

/// What a JSON pointer starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    /// `structuredContent`, or else the first text that is JSON. Of an error, its `data`.
    Json,
    /// The whole result or error.
    Result,
}

/// A value of the reply that later steps know by a name.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Save {
    pub name: String,
    pub selector: Selector,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Selector {
    Pointer(Part, String),
    Match(Pattern),
}

impl Assertion {
    pub(crate) fn is_met_by(&self, reply: &Message) -> bool {
        match self {
            Self::Contains(wanted) => contains(reply, wanted),
            Self::Lacks(unwanted) => !contains(reply, unwanted),
            Self::Matches(pattern) => texts(reply).any(|text| pattern.is_in(&text)),
            Self::Equals {
                part,
                pointer,
                value,
            } => part
                .of(reply)
                .is_some_and(|json| json.pointer(pointer).is_some_and(|at| is_equal(at, value))),
            Self::Code(code) => reply.error_code() == Some(*code),
        }
    }

    pub(crate) fn describe(&self) -> String {
        match self {
            Self::Contains(wanted) => format!("text that contains `{wanted}`"),
            Self::Lacks(unwanted) => format!("text without `{unwanted}`"),
            Self::Matches(pattern) => format!("text that matches `{pattern}`"),
            Self::Equals { pointer, value, .. } => describe_member(pointer, value),
            Self::Code(code) => format!("a JSON-RPC error with the code {code}"),
        }
    }

    /// The part of `reply` that this is about.
    pub(crate) fn found_in(&self, reply: &Message) -> String {
        match self {
            Self::Equals { part, pointer, .. } => part.describe_at(pointer, reply),
            Self::Contains(_) | Self::Lacks(_) | Self::Matches(_) | Self::Code(_) => {
                describe_reply(reply)
            }
        }
    }
}

impl Save {
    /// Null and the empty text are no value: what is expected of them later could not fail.
    pub(crate) fn take_from(&self, reply: &Message) -> Option<Value> {
        let value = match &self.selector {
            Selector::Pointer(part, pointer) => part.of(reply)?.pointer(pointer)?.clone(),
            Selector::Match(pattern) => {
                texts(reply).find_map(|text| pattern.capture(&text).map(Value::from))?
            }
        };
        (!value.is_null() && value != "").then_some(value)
    }

    pub(crate) fn describe(&self) -> String {
        let name = &self.name;
        match &self.selector {
            Selector::Pointer(_, pointer) => format!("a value at {pointer}, to save as `{name}`"),
            Selector::Match(pattern) => format!("a match of `{pattern}`, to save as `{name}`"),
        }
    }

    pub(crate) fn found_in(&self, reply: &Message) -> String {
        match &self.selector {
            Selector::Pointer(part, pointer) => part.describe_at(pointer, reply),
            Selector::Match(_) => describe_reply(reply),
        }
    }
}

impl Part {
    pub(crate) fn of(self, reply: &Message) -> Option<Cow<'_, Value>> {
        let Some(result) = reply.result() else {
            let error = reply.error()?;
            return match self {
                Self::Result => Some(Cow::Borrowed(error)),
                Self::Json => error.get("data").map(Cow::Borrowed),
            };
        };
        match self {
            Self::Result => reply.whole_result(),
            Self::Json if !result["structuredContent"].is_null() => {
                Some(Cow::Borrowed(&result["structuredContent"]))
            }
            Self::Json => result::shown_texts(result)
                .find_map(|text| serde_json::from_str(text).ok())
                .map(Cow::Owned),
        }
    }

    fn describe_at(self, pointer: &str, reply: &Message) -> String {
        let Some(json) = self.of(reply) else {
            return format!("no JSON, but: {}", describe_reply(reply));
        };
        match json.pointer(pointer) {
            Some(value) => describe_member(pointer, value),
            None => format!("nothing at {pointer}, in {json}"),
        }
    }
}

/// A reply's content, whole and unmasked.
pub(crate) fn describe_reply(reply: &Message) -> String {
    let text = texts(reply).collect::<Vec<_>>().join("\n");
    match reply.result() {
        None => format!("error {text}"),
        Some(result) if result["isError"] == true => format!("isError, {text}"),
        Some(result) if text.is_empty() => format!("no text, in {result}"),
        Some(_) => text,
    }
}

fn describe_member(pointer: &str, value: &Value) -> String {
    if pointer.is_empty() {
        return value.to_string();
    }
    format!("{value} at {pointer}")
}

/// A string of `structuredContent` is also searched as it is, since its JSON has escapes.
fn contains(reply: &Message, wanted: &str) -> bool {
    let structured = reply.result().map(|result| &result["structuredContent"]);
    texts(reply).any(|text| text.contains(wanted))
        || structured.is_some_and(|json| has_string_with(json, wanted))
}

fn has_string_with(json: &Value, wanted: &str) -> bool {
    match json {
        Value::String(text) => text.contains(wanted),
        Value::Array(items) => items.iter().any(|item| has_string_with(item, wanted)),
        Value::Object(members) => members.values().any(|it| has_string_with(it, wanted)),
        Value::Null | Value::Bool(_) | Value::Number(_) => false,
    }
}

/// Each text in which an assertion looks: what a model is shown, and the JSON of what is no text.
fn texts(reply: &Message) -> impl Iterator<Item = Cow<'_, str>> {
    let result = reply.result();
    let shown = result.into_iter().flat_map(result::shown_texts);
    let other = std::iter::once_with(move || match result {
        None => reply.error_text(),
        Some(result) if !result["structuredContent"].is_null() => {
            Some(result["structuredContent"].to_string())
        }
        Some(result) if result::has_answer(result) => None,
        Some(_) => Some(reply.whole_result()?.to_string()),
    });
    shown
        .map(Cow::Borrowed)
        .chain(other.flatten().map(Cow::Owned))
}

/// Equality in which `2` is `2.0`: servers' languages differ in which they write.
fn is_equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) if left.is_f64() || right.is_f64() => {
            left.as_f64() == right.as_f64()
        }
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(a, b)| is_equal(a, b))
        }
        (Value::Object(left), Value::Object(right)) => {
            let has_same = |(name, value)| right.get(name).is_some_and(|own| is_equal(value, own));
            left.len() == right.len() && left.iter().all(has_same)
        }
        _ => left == right,
    }
}
