//! The outcome of validating a value. It names places and keywords, and never holds the value.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Fit {
    Fits,
    Errors(Vec<ValidationError>),
    /// The schema is broken, or too costly to evaluate.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ValidationError {
    /// Such as `filter.tags[2]`. Empty for the value as a whole.
    pub path: String,
    pub problem: Problem,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Problem {
    Type {
        expected: Vec<String>,
        found: &'static str,
    },
    /// The member at the path is required, and absent.
    Missing,
    /// The member at the path is not allowed.
    Unexpected,
    Constraint(String),
}

impl fmt::Display for ValidationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = if self.path.is_empty() {
            "the top level".to_owned()
        } else {
            format!("`{}`", self.path)
        };
        match &self.problem {
            Problem::Type { expected, found } => {
                write!(
                    f,
                    "{place} is {found}, but the schema says {}",
                    expected.join(" or ")
                )
            }
            Problem::Missing => write!(f, "{place} is required, but missing"),
            Problem::Unexpected => write!(f, "{place} is not allowed by the schema"),
            Problem::Constraint(what) => write!(f, "{place}: {what}"),
        }
    }
}
