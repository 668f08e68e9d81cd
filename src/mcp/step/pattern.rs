//! A regular expression of the user's.

use std::{fmt, str::FromStr};

use regex_lite::Regex;

#[derive(Clone, Debug)]
pub(crate) struct Pattern(Regex);

impl Pattern {
    pub(crate) fn is_in(&self, text: &str) -> bool {
        self.0.is_match(text)
    }

    /// The first group of the first match, or the whole match if there is no group.
    pub(crate) fn capture<'t>(&self, text: &'t str) -> Option<&'t str> {
        let captures = self.0.captures(text)?;
        let group = usize::from(captures.len() > 1);
        Some(captures.get(group)?.as_str())
    }

    /// Whether any text at all would match, as with `.*` or `done|`.
    pub(crate) fn is_in_everything(&self) -> bool {
        ["", "\u{1}", "any words, 12"]
            .iter()
            .all(|text| self.is_in(text))
    }
}

impl FromStr for Pattern {
    type Err = regex_lite::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Regex::new(text).map(Self)
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
