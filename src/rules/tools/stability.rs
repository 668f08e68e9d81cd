//! Whether the tool list stays the same.

use std::{
    collections::{BTreeMap, HashSet},
    ptr,
};

use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::{examples, label, listing::opening_of};
use crate::{
    evidence::{Listing, Source},
    mcp::{self, Tool},
    rules::{Finding, Findings, View},
    schema::brief,
};

rules! {
    /// Two requests for the tool list gave different tools or definitions, order aside, and the server announced no
    /// change. Clients keep the first list, so the model calls tools that have gone, with arguments that no longer
    /// fit. No tool is called after this, unless `--keep-going` is given.
    ///
    /// Build the list from fixed definitions, with no time, counter or process id in them. If it must change, send
    /// `notifications/tools/list_changed`.
    TOOLS_UNSTABLE = "tools-unstable", Tools, "The tool list changes by itself", spec!("server/tools#listing-tools");

    /// The server gives clients of one protocol version other tools, or other parameters, than those of another.
    /// A tool then works in one editor and is missing in the next.
    ///
    /// Register the same tools for every version, unless the difference is meant.
    TOOLS_DIFFER_BY_VERSION = "tools-differ-by-version", Tools,
        "The tools depend on the protocol version", spec!("basic/versioning");
}

pub fn check(view: &View, found: &mut Findings) {
    let revision = |listing: &Listing| opening_of(view, listing.pages.first()?)?.agreed();
    let settled = || view.listings.iter().filter(|listing| listing.is_complete() && !listing.superseded);
    // Each listing is compared with the one before it in its version, so that the work stays linear.
    let mut latest = BTreeMap::new();
    for listing in settled() {
        let Some(earlier) = latest.insert((listing.era, revision(listing)), listing) else { continue };
        // Between two launches by a client, the server may have been rebuilt.
        // And a process may have been ended just before a change that the other one announced.
        let is_comparable = is_one_run(earlier, listing)
            || !view.is_only_from(Source::Recording) && has_announced(earlier) == has_announced(listing);
        let changes = if is_comparable { changes(earlier, listing, Scope::Whole) } else { Vec::new() };
        if !changes.is_empty() {
            return found.push(unstable(view, earlier, listing, changes));
        }
    }
    let (Some((&older, first)), Some((&newer, last))) = (latest.first_key_value(), latest.last_key_value()) else {
        return;
    };
    let changes = if older == newer { Vec::new() } else { changes(first, last, Scope::Inputs) };
    if !changes.is_empty() {
        let [older, newer] =
            [older, newer].map(|(era, revision)| revision.map_or(era.to_string(), |it| it.to_string()));
        let message = format!("{older} clients and {newer} clients are given different tools");
        let lines = changes.into_iter().map(|change| format!("under {newer}, {change}"));
        let fix = "Register the same tools for every protocol version, unless the difference is meant";
        found.push(TOOLS_DIFFER_BY_VERSION.warning(message).evidence_lines(examples(lines)).fix(fix));
    }
}

/// Whether two listings differ, order aside. Across eras only names and `inputSchema` count.
pub fn differ(first: &Listing, second: &Listing) -> bool {
    !changes(first, second, if first.era == second.era { Scope::Whole } else { Scope::Inputs }).is_empty()
}

fn unstable(view: &View, first: &Listing, second: &Listing, changes: Vec<String>) -> Finding {
    let when =
        if is_one_run(first, second) { "from one request to the next" } else { "from one connection to the next" };
    let message = format!("the tool list changes {when}, with no notice to the client");
    let finding = match view.options.allow.keep_going || view.is_only_from(Source::Recording) {
        true => TOOLS_UNSTABLE.warning(message),
        false => TOOLS_UNSTABLE.error(message).blocking().lifted_by(["--keep-going"]),
    };
    let lines = changes.into_iter().map(|change| format!("the second time, {change}"));
    finding.evidence_lines(examples(lines)).fix(
        "Build the list from fixed definitions before serving, or send `notifications/tools/list_changed` when it changes",
    )
}

fn has_announced(listing: &Listing) -> bool {
    let mut messages = listing.pages.first().into_iter().flat_map(|page| page.run.received());
    messages.any(|message| message.method() == Some(mcp::TOOLS_CHANGED))
}

fn is_one_run(first: &Listing, second: &Listing) -> bool {
    first.pages.first().zip(second.pages.first()).is_some_and(|(first, second)| ptr::eq(first.run, second.run))
}

/// How much of each tool is compared.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Whole,
    Inputs,
}

/// What is different in `second`. Only entries whose text differs are parsed, and one pair at a time.
fn changes(first: &Listing, second: &Listing, scope: Scope) -> Vec<String> {
    if first.tools.iter().map(|tool| tool.text()).eq(second.tools.iter().map(|tool| tool.text())) {
        return Vec::new();
    }
    let (before, mut after) = (peculiar(first, second, scope), peculiar(second, first, scope));
    let mut changes = Vec::new();
    for (name, old) in before {
        changes.extend(match after.remove(&name) {
            Some(new) if old == new => None,
            Some(new) => {
                let [old, new] = [old, new].map(|text| canonical(text, scope));
                let root = if scope == Scope::Inputs { "inputSchema" } else { "" };
                difference(&old, &new, root).map(|what| format!("in {}, {what}", label(&name)))
            }
            None => Some(format!("{} is gone", label(&name))),
        });
    }
    changes.extend(after.into_keys().map(|name| format!("{} is new", label(&name))));
    changes
}

/// The entries of `listing` that `other` does not have word for word: each name, with the text to compare.
fn peculiar<'a>(listing: &Listing<'a>, other: &Listing, scope: Scope) -> BTreeMap<String, &'a str> {
    #[derive(Default, Deserialize)]
    struct Entry<'a> {
        name: String,
        #[serde(borrow, rename = "inputSchema")]
        input: Option<&'a RawValue>,
    }
    let shared: HashSet<&str> = other.tools.iter().map(|tool| tool.text()).collect();
    let read = |tool: &&'a Tool| {
        let entry: Entry = serde_json::from_str(tool.text()).unwrap_or_default();
        (entry.name, if scope == Scope::Whole { tool.text() } else { entry.input.map_or("", RawValue::get) })
    };
    listing.tools.iter().filter(|tool| !shared.contains(tool.text())).map(read).collect()
}

fn canonical(text: &str, scope: Scope) -> Value {
    let mut value: Value = serde_json::from_str(text).unwrap_or_default();
    if let Some(schema) = value.as_object_mut().filter(|_| scope == Scope::Inputs) {
        schema.remove("$schema");
    }
    sort_sets(&mut value);
    value
}

/// These lists often come from a set or a map, whose order changes with each process and means nothing.
fn sort_sets(value: &mut Value) {
    match value {
        Value::Array(elements) => elements.iter_mut().for_each(sort_sets),
        Value::Object(members) => members.iter_mut().for_each(|(key, member)| match member {
            Value::Array(set) if matches!(key.as_str(), "required" | "enum" | "type" | "tags") => {
                set.sort_by_cached_key(Value::to_string);
            }
            _ => sort_sets(member),
        }),
        _ => {}
    }
}

/// The first place at which two values differ.
fn difference(old: &Value, new: &Value, path: &str) -> Option<String> {
    let (Value::Object(before), Value::Object(after)) = (old, new) else {
        return (old != new && !is_reordered(old, new)).then(|| match (old, new) {
            (Value::Array(_), Value::Array(_)) => format!("{path} is {new} instead of {old}"),
            _ => format!("{path} is {} instead of {}", brief(new), brief(old)),
        });
    };
    let place = |key: &str| if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
    let gone = before.keys().find(|key| !after.contains_key(*key));
    match (gone, after.keys().find(|key| !before.contains_key(*key))) {
        (Some(gone), Some(added)) => Some(format!("{} has taken the place of `{gone}`", place(added))),
        (Some(gone), None) => Some(format!("{} is gone", place(gone))),
        (None, Some(added)) => Some(format!("{} is new", place(added))),
        (None, None) => {
            let mut changed = before.iter().filter(|(key, member)| new[key] != **member);
            changed.find_map(|(key, member)| difference(member, &new[key], &place(key)))
        }
    }
}

/// The same words in another order, as when a default or a description is joined from a set.
fn is_reordered(old: &Value, new: &Value) -> bool {
    fn pieces(text: &str) -> Vec<&str> {
        let is_mark = |c: char| !c.is_alphanumeric();
        let mut pieces: Vec<&str> = text.split(is_mark).chain(text.matches(is_mark)).collect();
        pieces.sort_unstable();
        pieces
    }
    (old.is_string() || old.is_array()) && pieces(&old.to_string()) == pieces(&new.to_string())
}
