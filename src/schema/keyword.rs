//! The metaschemas as a table: what each keyword must hold, and what to write when it does not.

use std::collections::HashSet;

use serde_json::Value;

use super::{brief, dialect::SchemaDialect, elements, is_integer, members, strings};
use crate::base::wording::closest;

const TYPES: [&str; 7] = [
    "string", "number", "integer", "boolean", "array", "object", "null",
];

/// What a keyword must hold. Subschemas are left for the walk to judge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum KeywordForm {
    Schema,
    SchemaList,
    SchemaMap,
    /// A map whose values are schemas or lists of names.
    Dependencies,
    Type,
    Names,
    NamesMap,
    List,
    Text,
    Flag,
    Number,
    Positive,
    Count,
}

/// The form of `keyword`, and the dialect that introduced it. `None` for a keyword that may hold
/// anything.
pub(crate) fn form(keyword: &str) -> Option<(KeywordForm, SchemaDialect)> {
    use {KeywordForm::*, SchemaDialect::*};
    let form = match keyword {
        "type" => (Type, Draft4),
        "description" | "title" | "format" | "pattern" | "$schema" => (Text, Draft4),
        "properties" | "patternProperties" | "definitions" => (SchemaMap, Draft4),
        "required" => (Names, Draft4),
        "items" | "additionalItems" | "additionalProperties" | "not" => (Schema, Draft4),
        "allOf" | "anyOf" | "oneOf" => (SchemaList, Draft4),
        "enum" => (List, Draft4),
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => (Number, Draft4),
        "multipleOf" => (Positive, Draft4),
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties" => {
            (Count, Draft4)
        }
        "uniqueItems" => (Flag, Draft4),
        "dependencies" => (Dependencies, Draft4),
        "$ref" | "$id" => (Text, Draft6),
        "contains" | "propertyNames" => (Schema, Draft6),
        "examples" => (List, Draft6),
        "if" | "then" | "else" => (Schema, Draft7),
        "$comment" | "contentMediaType" | "contentEncoding" => (Text, Draft7),
        "readOnly" | "writeOnly" => (Flag, Draft7),
        "$defs" | "dependentSchemas" => (SchemaMap, Draft2019),
        "unevaluatedItems" | "unevaluatedProperties" | "contentSchema" => (Schema, Draft2019),
        "dependentRequired" => (NamesMap, Draft2019),
        "minContains" | "maxContains" => (Count, Draft2019),
        "deprecated" => (Flag, Draft2019),
        "$anchor" | "$recursiveRef" => (Text, Draft2019),
        "prefixItems" => (SchemaList, Draft2020),
        "$dynamicRef" | "$dynamicAnchor" => (Text, Draft2020),
        _ => return None,
    };
    Some(form)
}

impl KeywordForm {
    pub(crate) fn admits(self, value: &Value, dialect: SchemaDialect) -> bool {
        let is_draft4 = dialect == SchemaDialect::Draft4;
        match self {
            Self::Schema => true,
            Self::SchemaList => !elements(value).is_empty(),
            Self::SchemaMap => value.is_object(),
            Self::Dependencies => {
                value.is_object()
                    && members(value)
                        .all(|(_, needs)| !needs.is_array() || Self::Names.admits(needs, dialect))
            }
            Self::Type => {
                let has_shape = value.is_string()
                    || !elements(value).is_empty() && Self::Names.admits(value, dialect);
                has_shape && strings(value).all(|name| TYPES.contains(&name))
            }
            Self::Names => value.as_array().is_some_and(|names| {
                names.iter().all(Value::is_string)
                    && repeated(value).is_none()
                    && !(is_draft4 && names.is_empty())
            }),
            Self::NamesMap => {
                value.is_object()
                    && members(value).all(|(_, names)| Self::Names.admits(names, dialect))
            }
            Self::List => value
                .as_array()
                .is_some_and(|list| !(is_draft4 && list.is_empty())),
            Self::Text => value.is_string(),
            Self::Flag => value.is_boolean(),
            Self::Number => value.is_number(),
            Self::Positive => value.as_f64().is_some_and(|number| number > 0.0),
            Self::Count => is_integer(value) && value.as_f64().is_some_and(|number| number >= 0.0),
        }
    }

    /// What is wrong with a `value` that this form does not admit, and the change that fixes it.
    pub(crate) fn explain(self, keyword: &str, value: &Value) -> (String, Option<String>) {
        if self == Self::Type
            && let Some(name) = strings(value).find(|name| !TYPES.contains(name))
        {
            return (
                format!("is \"{name}\", which is not a JSON Schema type"),
                Some(type_advice(name)),
            );
        }
        if matches!(self, Self::Type | Self::Names)
            && let Some(name) = repeated(value)
        {
            return (
                format!("lists \"{name}\" twice"),
                Some(format!("List \"{name}\" once")),
            );
        }
        let what = format!("is {}, but must be {}", brief(value), self.wanted());
        (what, self.advice(keyword, value))
    }

    fn advice(self, keyword: &str, value: &Value) -> Option<String> {
        match (self, value) {
            (_, Value::Null) => Some(format!(
                "Leave `{keyword}` out when it has no value, instead of writing `null`"
            )),
            (Self::Names, Value::Bool(_)) => Some(
                "Remove it, and name the property in the `required` list of the object that holds \
                 it"
                .to_owned(),
            ),
            (Self::Names, Value::String(_)) => Some(format!("Write `[{value}]`")),
            (Self::Type, Value::Array(names)) if names.contains(&Value::Null) => {
                Some("Write the type \"null\" in quotes".to_owned())
            }
            (_, Value::Array(list))
                if list.is_empty() && matches!(self, Self::Schema | Self::SchemaMap) =>
            {
                Some(
                    "Write `{}`. PHP encodes an empty array as `[]`: use `new stdClass()` there"
                        .to_owned(),
                )
            }
            (Self::Schema, Value::String(name)) => {
                meant_type(name).map(|meant| format!("Write `{{\"type\": \"{meant}\"}}`"))
            }
            (Self::Number | Self::Count | Self::Positive | Self::Flag, Value::String(text)) => {
                let unquoted = serde_json::from_str(text)
                    .ok()
                    .filter(|bare| self.admits(bare, SchemaDialect::default()));
                unquoted.map(|bare: Value| format!("Write `{bare}`, without quotes"))
            }
            _ => None,
        }
    }

    fn wanted(self) -> &'static str {
        match self {
            Self::Schema => "a schema object",
            Self::SchemaList => "a list of one or more schemas",
            Self::SchemaMap => "an object that maps names to schemas",
            Self::Dependencies => "an object that maps names to schemas or to lists of names",
            Self::Type => "the name of a type, or a list of such names",
            Self::Names => "a list of property names",
            Self::NamesMap => "an object that maps names to lists of names",
            Self::List => "a list of values",
            Self::Text => "a string",
            Self::Flag => "true or false",
            Self::Number => "a number",
            Self::Positive => "a number above 0",
            Self::Count => "a whole number, 0 or more",
        }
    }
}

fn repeated(names: &Value) -> Option<&str> {
    if elements(names).len() < 2 {
        return None;
    }
    let mut seen = HashSet::new();
    strings(names).find(|name| !seen.insert(*name))
}

fn type_advice(name: &str) -> String {
    match meant_type(name) {
        Some(meant) => format!("Change \"{name}\" to \"{meant}\""),
        None if name.eq_ignore_ascii_case("any") => {
            "Leave `type` out to accept any value".to_owned()
        }
        None => format!("Change \"{name}\" to one of {}", TYPES.join(", ")),
    }
}

/// The JSON Schema type for a programming language's name for it.
fn meant_type(name: &str) -> Option<&'static str> {
    let lower = name.to_lowercase();
    let stem = lower
        .split(['[', '<'])
        .next()
        .unwrap_or_default()
        .trim_end_matches(|c: char| c.is_ascii_digit());
    match stem {
        _ if name.ends_with("[]") || name.starts_with("[]") => Some("array"),
        "int" | "uint" | "long" | "short" | "bigint" | "usize" | "i" | "u" => Some("integer"),
        "float" | "double" | "decimal" | "real" | "numeric" | "f" => Some("number"),
        "str" | "text" | "char" | "date" | "datetime" | "uuid" | "url" | "path" | "file"
        | "enum" => Some("string"),
        "bool" => Some("boolean"),
        "list" | "tuple" | "set" | "vec" | "slice" => Some("array"),
        "dict" | "map" | "hash" | "record" | "struct" | "json" => Some("object"),
        "none" | "nonetype" | "nil" | "void" => Some("null"),
        _ => closest(stem, TYPES),
    }
}
