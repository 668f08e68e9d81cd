//! What is wrong with a test file.

use std::fmt;

use serde::de;

use crate::{
    base::wording::closest,
    config::syntax::{Span, SyntaxError},
};

/// What MCP and other test tools call the format's keys.
const SYNONYMS: [(&str, &[&str]); 12] = [
    ("call", &["tool"]),
    ("read", &["resource", "uri"]),
    ("request", &["method"]),
    ("wait", &["sleep", "delay"]),
    ("with", &["arguments", "args", "params", "input", "content"]),
    ("expect", &["assert", "asserts", "assertions"]),
    ("save", &["capture", "captures", "extract"]),
    ("text", &["contains", "content"]),
    ("not-text", &["not-contains", "not_contains", "notContains"]),
    ("matches", &["regex", "pattern"]),
    ("json", &["structuredContent"]),
    ("error", &["isError"]),
];

#[derive(Debug)]
pub(super) struct Mistake {
    /// `None` until the reader that met it adds the place.
    pub span: Option<Span>,
    /// It quotes keys and names, and never a value.
    pub problem: String,
    pub advice: Option<String>,
}

impl Mistake {
    pub(super) fn new(problem: impl Into<String>) -> Self {
        Self {
            span: None,
            problem: problem.into(),
            advice: None,
        }
    }

    /// In `{text:hello}` the key runs on into the value.
    pub(super) fn unspaced_colon(key: &str) -> Option<Self> {
        let (name, _) = key.split_once(':')?;
        let problem = format!("the colon after `{name}` has no space after it");
        Some(Self::new(problem).advise(format!("Write `{name}: ...`")))
    }

    /// Gives it a place, unless it has a more exact one.
    pub(super) fn at(mut self, span: &Span) -> Self {
        self.span.get_or_insert_with(|| span.clone());
        self
    }

    pub(super) fn advise(self, advice: impl Into<String>) -> Self {
        Self {
            advice: Some(advice.into()),
            ..self
        }
    }

    /// Suggests the name most like `typed`, or else lists those that are `known`.
    pub(super) fn suggest(self, typed: &str, known: &[&str]) -> Self {
        let longer = || {
            let mut names = known.iter().copied();
            names.find(|name| typed.starts_with(name) || name.starts_with(typed))
        };
        let synonym = SYNONYMS
            .iter()
            .find(|(name, others)| known.contains(name) && others.contains(&typed))
            .map(|(name, _)| *name);
        let similar = || closest(typed, known.iter().copied());
        match synonym.or_else(similar).or_else(longer) {
            Some(meant) => self.advise(format!("Did you mean `{meant}`?")),
            None => self.advise(format!("Use one of: {}", known.join(", "))),
        }
    }
}

impl From<SyntaxError> for Mistake {
    fn from(error: SyntaxError) -> Self {
        Self::new(error.problem)
            .at(&error.span)
            .advise(error.advice)
    }
}

impl de::Error for Mistake {
    fn custom<T: fmt::Display>(problem: T) -> Self {
        Self::new(problem.to_string())
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        Self::unspaced_colon(key)
            .unwrap_or_else(|| Self::new(format!("`{key}` is not a key here")).suggest(key, known))
    }

    fn unknown_variant(word: &str, known: &'static [&'static str]) -> Self {
        Self::new("this word has no meaning here").suggest(word, known)
    }

    fn missing_field(key: &'static str) -> Self {
        Self::new(format!("`{key}` is missing")).advise(format!("Add `{key}:`"))
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problem)
    }
}

impl std::error::Error for Mistake {}
