//! What is said of a value that fails a combinator, whoever has judged it.

use crate::schema::{Problem, ValidationError};

const ERRORS_KEPT: usize = 20;

pub(crate) const RULED_OUT: &str = "the value is one that `not` rules out";
pub(crate) const SEVERAL_BRANCHES: &str = "the value fits more than one branch of `oneOf`";
pub(crate) const CONTAINS: &str = "too few or too many elements fit `contains`";

/// Explains why no alternative fits: by the one that came closest, or else by the types that they
/// accept.
pub(crate) fn nearest(failures: Vec<Vec<ValidationError>>, path: &str) -> Vec<ValidationError> {
    let mut expected = Vec::new();
    let mut found = "";
    let mut close = Vec::new();
    for errors in failures {
        if let [only] = errors.as_slice()
            && only.path == path
            && let Problem::Type {
                expected: types,
                found: kind,
            } = &only.problem
        {
            expected.extend_from_slice(types);
            found = kind;
        } else {
            close.push(errors);
        }
    }
    if let Some(closest) = close.into_iter().min_by_key(Vec::len) {
        return closest;
    }
    expected.sort();
    expected.dedup();
    vec![ValidationError {
        path: path.to_owned(),
        problem: Problem::Type { expected, found },
    }]
}

/// Adds an error to those that are kept, unless there are enough or it is among them.
pub(crate) fn keep(kept: &mut Vec<ValidationError>, error: ValidationError) {
    if kept.len() < ERRORS_KEPT && !kept.contains(&error) {
        kept.push(error);
    }
}

/// The crate's own words, without the value.
pub(crate) fn masked(error: &jsonschema::ValidationError) -> String {
    error.masked_with("the value").to_string()
}
