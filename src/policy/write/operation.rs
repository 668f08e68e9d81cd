//! Parameters that decide what a tool does, such as `action`.

use serde_json::Value;

use super::{
    Suspicion,
    name::{self, NameMeaning},
    vocabulary::is_among,
    words,
};
use crate::schema;

pub(crate) const SELECTORS: &str = "action cmd command method op operation subcommand verb";

/// A parameter that selects one of several operations.
pub(crate) struct OperationSelector<'a> {
    parameter: &'a str,
    values: Vec<&'a str>,
}

impl OperationSelector<'_> {
    pub(crate) fn can_read(&self) -> bool {
        self.values
            .iter()
            .any(|value| name::meaning(value) == NameMeaning::Reads)
    }

    pub(crate) fn why_it_writes(&self) -> Option<Suspicion> {
        // The `add` of a calculator changes nothing.
        if self.values.contains(&"multiply") {
            return None;
        }
        let verb = self.values.iter().find_map(|value| writing_verb(value))?;
        Some(Suspicion::Parameter {
            name: self.parameter.to_owned(),
            verb,
        })
    }
}

pub(crate) fn choices(input_schema: &Value) -> Vec<OperationSelector<'_>> {
    let selectors = schema::parameters(input_schema)
        .into_iter()
        .filter(|(name, _)| is_named(name, SELECTORS));
    selectors
        .map(|(parameter, part)| OperationSelector {
            parameter,
            values: schema::strings(&part["enum"]).collect(),
        })
        .collect()
}

/// `action` and `httpMethod` go by their last word.
pub(crate) fn is_named(parameter: &str, names: &str) -> bool {
    words::split(parameter)
        .last()
        .is_some_and(|word| is_among(word, names))
}

pub(crate) fn writing_verb(value: &str) -> Option<String> {
    match name::meaning(value) {
        NameMeaning::Writes(verb) => Some(verb),
        _ => None,
    }
}
