//! How one listing of the tools differs from another, order aside.

use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::Listing;
use crate::mcp::{Tool, parse_value};

/// What became of the tool of this name.
#[derive(Debug)]
pub(crate) enum ToolChange {
    Removed(String),
    Added(String),
    Altered(String, Alteration),
}

/// The first place at which two definitions differ, by its dotted path.
#[derive(Debug)]
pub(crate) enum Alteration {
    Value {
        path: String,
        old: Value,
        new: Value,
    },
    Renamed {
        path: String,
        old_key: String,
    },
    Removed(String),
    Added(String),
}

/// How much of each tool is compared.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Compared {
    Definitions,
    /// The names and `inputSchema`, which are the same in every revision.
    Inputs,
}

impl Listing<'_> {
    /// What is different in `later`. Only entries whose text differs are parsed, and one pair at a
    /// time.
    pub(crate) fn changes_in(&self, later: &Listing, compared: Compared) -> Vec<ToolChange> {
        if self.texts().eq(later.texts()) {
            return Vec::new();
        }
        let mut after = unshared_tools(later, self, compared);
        let mut changes = Vec::new();
        for (name, old) in unshared_tools(self, later, compared) {
            match after.remove(&name) {
                Some(new) => {
                    if let Some(alteration) = alteration(old, new, compared) {
                        changes.push(ToolChange::Altered(name, alteration));
                    }
                }
                None => changes.push(ToolChange::Removed(name)),
            }
        }
        changes.extend(after.into_keys().map(ToolChange::Added));
        changes
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.tools.iter().map(|tool| tool.text())
    }
}

/// The entries of `listing` that `other` does not have word for word: each name, with the text to
/// compare.
fn unshared_tools<'a>(
    listing: &Listing<'a>,
    other: &Listing,
    compared: Compared,
) -> BTreeMap<String, &'a str> {
    let shared: HashSet<&str> = other.texts().collect();
    let own = listing
        .tools
        .iter()
        .filter(|tool| !shared.contains(tool.text()));
    own.map(|tool| name_and_text(tool, compared)).collect()
}

fn name_and_text(tool: &Tool, compared: Compared) -> (String, &str) {
    #[derive(Default, Deserialize)]
    struct NameAndInput<'a> {
        name: String,
        #[serde(borrow, rename = "inputSchema")]
        input: Option<&'a RawValue>,
    }
    let entry: NameAndInput = serde_json::from_str(tool.text()).unwrap_or_default();
    match compared {
        Compared::Definitions => (entry.name, tool.text()),
        Compared::Inputs => (entry.name, entry.input.map_or("", RawValue::get)),
    }
}

fn alteration(old: &str, new: &str, compared: Compared) -> Option<Alteration> {
    if old == new {
        return None;
    }
    let root = match compared {
        Compared::Definitions => "",
        Compared::Inputs => "inputSchema",
    };
    first_difference(&canonical(old, compared), &canonical(new, compared), root)
}

fn canonical(text: &str, compared: Compared) -> Value {
    let mut value = parse_value(text).unwrap_or_default();
    if compared == Compared::Inputs
        && let Some(schema) = value.as_object_mut()
    {
        schema.remove("$schema");
    }
    sort_sets(&mut value);
    value
}

/// These lists often come from a set or a map, whose order changes with each process and means
/// nothing.
fn sort_sets(value: &mut Value) {
    match value {
        Value::Array(elements) => {
            for element in elements {
                sort_sets(element);
            }
        }
        Value::Object(members) => {
            for (key, member) in members {
                match member {
                    Value::Array(set) if names_a_set(key) => {
                        set.sort_by_cached_key(Value::to_string)
                    }
                    _ => sort_sets(member),
                }
            }
        }
        _ => {}
    }
}

fn names_a_set(key: &str) -> bool {
    matches!(key, "required" | "enum" | "type" | "tags")
}

fn first_difference(old: &Value, new: &Value, path: &str) -> Option<Alteration> {
    let (Value::Object(before), Value::Object(after)) = (old, new) else {
        if old == new || is_reordered(old, new) {
            return None;
        }
        return Some(Alteration::Value {
            path: path.to_owned(),
            old: old.clone(),
            new: new.clone(),
        });
    };
    let removed = before.keys().find(|key| !after.contains_key(*key));
    let added = after.keys().find(|key| !before.contains_key(*key));
    match (removed, added) {
        (Some(removed), Some(added)) => Some(Alteration::Renamed {
            path: below(path, added),
            old_key: removed.clone(),
        }),
        (Some(removed), None) => Some(Alteration::Removed(below(path, removed))),
        (None, Some(added)) => Some(Alteration::Added(below(path, added))),
        (None, None) => {
            let mut changed = before.iter().filter(|(key, member)| new[key] != **member);
            changed.find_map(|(key, member)| first_difference(member, &new[key], &below(path, key)))
        }
    }
}

fn below(path: &str, key: &str) -> String {
    if path.is_empty() {
        key.to_owned()
    } else {
        format!("{path}.{key}")
    }
}

/// The same words in another order, as when a default or a description is joined from a set.
fn is_reordered(old: &Value, new: &Value) -> bool {
    (old.is_string() || old.is_array())
        && sorted_pieces(&old.to_string()) == sorted_pieces(&new.to_string())
}

fn sorted_pieces(text: &str) -> Vec<&str> {
    let mut pieces: Vec<&str> = text.split(is_mark).chain(text.matches(is_mark)).collect();
    pieces.sort_unstable();
    pieces
}

fn is_mark(character: char) -> bool {
    !character.is_alphanumeric()
}
