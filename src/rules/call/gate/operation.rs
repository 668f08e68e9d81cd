//! Arguments that decide what a tool does: a choice such as `action`, or a statement in a query language.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::Value;

use super::{
    name::{self, Meaning},
    vocabulary::is_among,
    words,
};
use crate::schema;

const SELECTORS: &str = "action cmd command method op operation subcommand verb";
const STATEMENTS: &str = "cypher queries query sql statement statements";

/// The start of a statement of SQL, GraphQL or Cypher that writes. One verb is not enough, as a query may be prose.
static WRITING_STATEMENT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let pattern = r"(?ix) (?: ^ | [;()\n] | \*/ ) \s* (?:
        (insert|replace|merge) \s+ (?:\w+\s+){0,2} into \b
        | (delete) \s+ from \b
        | (update) \s+ (?:\S+\s+){1,3} set \b
        | (create|alter|drop) \s+ (?:\w+\s+){0,3}
            (?:table|index|view|database|schema|user|role|function|procedure|trigger|sequence|extension) \b
        | (truncate|vacuum) (?: \s+ [^\s(] | \s* (?:;|$) )
        | (grant|revoke) \s [^;]* \s (?:to|from) \s
        | (mutation) \s* \w* \s* [({]
        | (create|merge) \s* \(
        | (detach) \s+ delete \b
    )";
    Regex::new(pattern).ok()
});

/// A parameter that selects one of several operations.
pub struct Choice<'a> {
    parameter: &'a str,
    values: Vec<&'a str>,
}

impl Choice<'_> {
    pub fn can_read(&self) -> bool {
        self.values.iter().any(|value| name::meaning(value) == Meaning::Reads)
    }

    pub fn why_it_writes(&self) -> Option<String> {
        // The `add` of a calculator changes nothing.
        if self.values.contains(&"multiply") {
            return None;
        }
        let verb = self.values.iter().find_map(|value| writing_verb(value))?;
        Some(format!("its parameter `{}` can tell it to `{verb}`", self.parameter))
    }
}

pub fn choices(input_schema: &Value) -> Vec<Choice<'_>> {
    let selectors = schema::parameters(input_schema).into_iter().filter(|(name, _)| is_named(name, SELECTORS));
    selectors.map(|(parameter, part)| Choice { parameter, values: schema::strings(&part["enum"]).collect() }).collect()
}

/// Why the operation that `arguments` select writes. Only the verb is quoted, since a value may hold a secret.
pub fn selected(arguments: &Value) -> Option<String> {
    let has_operands = arguments.as_object()?.values().filter(|value| value.is_number()).count() >= 2;
    texts(arguments, SELECTORS).find_map(|(name, value)| {
        let verb = writing_verb(value).filter(|verb| !(verb == "add" && has_operands))?;
        Some(format!("the argument `{name}` tells it to `{verb}`"))
    })
}

/// Why a statement among `arguments` writes.
pub fn statement(arguments: &Value) -> Option<String> {
    texts(arguments, STATEMENTS).find_map(|(name, value)| {
        let found = WRITING_STATEMENT.as_ref()?.captures(value)?;
        let keyword = found.iter().skip(1).flatten().next()?.as_str().to_uppercase();
        Some(format!("the argument `{name}` has a statement that writes: `{keyword}`"))
    })
}

/// The strings in the arguments that have one of `names`, each with its argument's name.
fn texts<'a>(arguments: &'a Value, names: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let named = arguments.as_object().into_iter().flatten().filter(move |(name, _)| is_named(name, names));
    named.flat_map(|(name, value)| schema::strings(value).map(move |text| (name.as_str(), text)))
}

/// `action` and `httpMethod` go by their last word.
fn is_named(parameter: &str, names: &str) -> bool {
    words::split(parameter).last().is_some_and(|word| is_among(word, names))
}

fn writing_verb(value: &str) -> Option<String> {
    match name::meaning(value) {
        Meaning::Writes(verb) => Some(verb),
        _ => None,
    }
}
