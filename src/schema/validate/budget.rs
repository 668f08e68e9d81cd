//! What validation may cost. It is counted in steps, so that a verdict does not depend on the
//! machine's speed.

use serde_json::Value;

use super::{GaveUp, Judged};
use crate::schema::{elements, members};

const BASE_STEPS: usize = 200_000;
const STEPS_PER_NODE: usize = 200;
/// How much text counts as one node.
pub(crate) const NODE_BYTES: usize = 256;
/// Room for the deepest value that a message may hold, with a reference and a combinator at each
/// level.
pub(crate) const DEEPEST: usize = 400;

#[derive(Default)]
pub(crate) struct Budget {
    steps_left: usize,
}

impl Budget {
    /// It grows with the value, up to `most_steps`.
    pub(crate) fn for_value(value: &Value, most_steps: usize) -> Self {
        Self {
            steps_left: BASE_STEPS
                .saturating_add(size(value).saturating_mul(STEPS_PER_NODE))
                .min(most_steps),
        }
    }

    pub(crate) fn spend(&mut self, steps: usize) -> Judged {
        self.steps_left = self
            .steps_left
            .checked_sub(steps)
            .ok_or(GaveUp::TooCostly)?;
        Ok(())
    }
}

/// The number of nodes in `value`, with long strings and names counting as several.
pub(crate) fn size(value: &Value) -> usize {
    let of_text = value.as_str().map_or(0, |text| text.len() / NODE_BYTES);
    let of_members: usize = members(value)
        .map(|(name, member)| name.len() / NODE_BYTES + size(member))
        .sum();
    let of_elements: usize = elements(value).iter().map(size).sum();
    1 + of_text + of_members + of_elements
}

/// The cost of a keyword that applies no subschema.
pub(crate) fn assertion_steps(keyword: &str, operand: &Value, value: &Value) -> usize {
    match keyword {
        "pattern" => match_steps(operand.as_str().unwrap_or_default()) * size(value),
        "uniqueItems" | "format" | "minLength" | "maxLength" => size(value),
        _ => size(operand),
    }
}

/// The cost of matching the name of a member against a pattern.
pub(crate) fn name_match_steps(pattern: &str, name: &str) -> usize {
    match_steps(pattern) * (1 + name.len() / NODE_BYTES)
}

/// Only a pattern that looks around or refers back is matched by backtracking.
fn match_steps(pattern: &str) -> usize {
    let refers_back = pattern
        .split('\\')
        .skip(1)
        .any(|escaped| escaped.starts_with(|c: char| c.is_ascii_digit() || c == 'k'));
    let may_backtrack = refers_back
        || ["(?=", "(?!", "(?<"]
            .iter()
            .any(|group_start| pattern.contains(group_start));
    pattern.len() / 64 + if may_backtrack { 400 } else { 10 }
}
