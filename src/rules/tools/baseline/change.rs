//! One difference from the baseline, and the pairing of two lists that finds such differences.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

/// With more pairs of changed entries than this, none is searched for a successor.
const MOST_PAIRS: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Impact {
    Breaks,
    Unsure,
    Safe,
}

pub(super) struct BaselineChange {
    pub impact: Impact,
    /// What changed, as a line of evidence.
    pub line: String,
}

/// How the entries of one list are compared.
pub(super) struct Comparer {
    /// What makes an old entry and a new one the same entry.
    pub identity: fn(&Value) -> String,
    /// Whether a new entry of another identity does all that an old one did. The old comes first.
    pub is_replaced_by: fn(&Value, &Value) -> bool,
    /// How a line of evidence names an entry.
    pub label: fn(&Value) -> String,
    pub impact_of_loss: Impact,
    pub compare: fn(&Value, &Value) -> Vec<BaselineChange>,
}

impl BaselineChange {
    pub(super) fn new(impact: Impact, line: impl Into<String>) -> Self {
        Self {
            impact,
            line: line.into(),
        }
    }
}

impl Comparer {
    pub(super) fn changes(&self, before: &[Value], now: &[Value]) -> Vec<BaselineChange> {
        let by_identity: HashMap<String, &Value> =
            now.iter().map(|new| ((self.identity)(new), new)).collect();
        let mut changes = Vec::new();
        let mut known: HashSet<String> = before.iter().map(self.identity).collect();
        let may_search = before.len().saturating_mul(now.len()) <= MOST_PAIRS;
        let candidates = if may_search { now } else { &[] };
        for old in before {
            let label = (self.label)(old);
            let same = by_identity.get(&(self.identity)(old)).copied();
            let successor = || {
                candidates
                    .iter()
                    .find(|new| (self.is_replaced_by)(old, new))
            };
            let Some(new) = same.or_else(successor) else {
                let line = format!("{label} is gone");
                changes.push(BaselineChange::new(self.impact_of_loss, line));
                continue;
            };
            known.insert((self.identity)(new));
            for BaselineChange { impact, line } in (self.compare)(old, new) {
                changes.push(BaselineChange::new(impact, format!("{label}: {line}")));
            }
        }
        for new in now {
            if !known.contains(&(self.identity)(new)) {
                let line = format!("{} is new", (self.label)(new));
                changes.push(BaselineChange::new(Impact::Safe, line));
            }
        }
        changes
    }
}

/// The changes to what only people and models read.
pub(super) fn wording_changes(old: &Value, new: &Value) -> impl Iterator<Item = BaselineChange> {
    ["title", "description"]
        .into_iter()
        .filter(|member| old[member] != new[member])
        .map(|member| BaselineChange::new(Impact::Safe, format!("its {member} changed")))
}

pub(super) fn text<'a>(entry: &'a Value, member: &str) -> &'a str {
    entry[member].as_str().unwrap_or_default()
}
