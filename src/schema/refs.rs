//! References within one schema. Nothing is ever fetched.

use std::{
    cell::OnceCell,
    collections::{HashMap, HashSet},
    ptr,
};

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{elements, members};

pub(crate) struct Refs<'a> {
    pub root: &'a Value,
    /// Subschemas by their `$id` or `#anchor`. Few schemas refer to either, so it is built on
    /// demand.
    named: OnceCell<HashMap<String, &'a Value>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unresolved {
    Dangling,
    External,
}

impl<'a> Refs<'a> {
    pub(crate) fn new(root: &'a Value) -> Self {
        Self {
            root,
            named: OnceCell::new(),
        }
    }

    /// `base` is the nearest enclosing schema that has an `$id`, or else the root.
    pub(crate) fn resolve(
        &self,
        base: &'a Value,
        reference: &str,
    ) -> Result<&'a Value, Unresolved> {
        let (document, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let base = match document {
            "" => base,
            _ => self
                .named(last_segment(document))
                .ok_or(Unresolved::External)?,
        };
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        let target = match fragment.chars().next() {
            None | Some('/') => base
                .pointer(&fragment)
                .or_else(|| self.root.pointer(&fragment)),
            Some(_) => self.named(&format!("#{fragment}")),
        };
        target
            .filter(|schema| schema.is_object() || schema.is_boolean())
            .ok_or(Unresolved::Dangling)
    }

    /// `schema`, and every schema that applies to the same value through it.
    pub(crate) fn family(&self, schema: &'a Value) -> Vec<&'a Value> {
        let mut family = vec![schema];
        let mut seen = HashSet::from([ptr::from_ref(schema)]);
        let mut done = 0;
        while let Some(&member) = family.get(done) {
            for next in self.in_place(member) {
                if seen.insert(ptr::from_ref(next)) {
                    family.push(next);
                }
            }
            done += 1;
        }
        family
    }

    /// A `$ref` that leads back to itself without stepping into the value, so that validation never
    /// ends.
    pub(crate) fn find_loop(&self, starts: &[&'a Value]) -> Option<&'a str> {
        // Iterative, since a chain of references can be as long as the schema.
        let mut is_open: HashMap<*const Value, bool> = HashMap::new();
        let mut stack: Vec<(&Value, bool)> = starts.iter().map(|start| (*start, true)).collect();
        let mut trail: Vec<&Value> = Vec::new();
        while let Some((schema, is_entering)) = stack.pop() {
            if !is_entering {
                is_open.insert(schema, false);
                trail.pop();
                continue;
            }
            match is_open.get(&ptr::from_ref(schema)) {
                Some(true) => return trail.iter().rev().find_map(|step| step["$ref"].as_str()),
                Some(false) => {}
                None => {
                    is_open.insert(schema, true);
                    trail.push(schema);
                    stack.push((schema, false));
                    stack.extend(self.in_place(schema).map(|next| (next, true)));
                }
            }
        }
        None
    }

    fn in_place(&self, schema: &'a Value) -> impl Iterator<Item = &'a Value> {
        members(schema).flat_map(|(keyword, value)| match (keyword.as_str(), value) {
            ("$ref", Value::String(target)) => self
                .resolve(self.root, target)
                .map_or(&[][..], std::slice::from_ref),
            ("allOf" | "anyOf" | "oneOf", _) => elements(value),
            ("not" | "if" | "then" | "else", _) => std::slice::from_ref(value),
            _ => &[],
        })
    }

    fn named(&self, name: &str) -> Option<&'a Value> {
        let named = self.named.get_or_init(|| index_names(self.root));
        named.get(name).copied()
    }
}

/// Every subschema that has an `$id` or an anchor, by that name.
fn index_names(root: &Value) -> HashMap<String, &Value> {
    let mut named = HashMap::new();
    let mut pending = vec![root];
    while let Some(value) = pending.pop() {
        for (keyword, member) in members(value) {
            match (keyword.as_str(), member) {
                ("$id" | "id", Value::String(id)) => {
                    named.insert(last_segment(id.trim_end_matches('#')).to_owned(), value);
                }
                ("$anchor" | "$dynamicAnchor", Value::String(anchor)) => {
                    named.insert(format!("#{anchor}"), value);
                }
                _ => {}
            }
            pending.push(member);
        }
        pending.extend(elements(value));
    }
    named
}

/// The named parameters of an `inputSchema` with their schemas, those behind a combinator or a
/// `$ref` included.
pub(crate) fn parameters(schema: &Value) -> Vec<(&str, &Value)> {
    let family = Refs::new(schema).family(schema);
    family
        .into_iter()
        .flat_map(|part| members(&part["properties"]))
        .map(|(name, property)| (name.as_str(), property))
        .collect()
}

/// Whether a subschema starts a document of its own, against which the references inside it
/// resolve.
pub(crate) fn is_resource(schema: &Value) -> bool {
    schema["$id"]
        .as_str()
        .is_some_and(|id| !id.starts_with('#'))
}

/// An `$id` and a reference to it may be relative to different bases, but they end alike.
fn last_segment(uri: &str) -> &str {
    uri.rsplit('/').next().unwrap_or(uri)
}
