//! How one JSON Schema differs from another, and whether each difference lets more values through
//! or fewer.

use std::collections::{BTreeMap, HashSet, VecDeque};

use serde_json::Value;

use crate::base::wording::list;

#[derive(Debug)]
pub(crate) struct Difference {
    /// The property, such as `filter.tags[]`. Empty for the root.
    pub path: String,
    pub what: String,
    pub effect: SchemaEffect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SchemaEffect {
    Narrows,
    Widens,
    /// A property is gone, which fails both those who send it and those who read it.
    Removes,
    /// The same values get through, but leaving this one out means something else.
    ChangesDefault,
    Harmless,
    Unknown,
}

const TYPES: [&str; 7] = [
    "object", "array", "string", "number", "integer", "boolean", "null",
];
const LOWER_BOUNDS: [&str; 5] = [
    "minimum",
    "exclusiveMinimum",
    "minLength",
    "minItems",
    "minProperties",
];
const UPPER_BOUNDS: [&str; 5] = [
    "maximum",
    "exclusiveMaximum",
    "maxLength",
    "maxItems",
    "maxProperties",
];
/// Adding one of these narrows a schema, but two values of one cannot be ranked.
const CONSTRAINTS: [&str; 14] = [
    "pattern",
    "format",
    "multipleOf",
    "uniqueItems",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "prefixItems",
    "contains",
    "propertyNames",
    "patternProperties",
    "dependentRequired",
];
const NOTES: [&str; 2] = ["description", "deprecated"];
/// References can make a small schema endless, so the comparison stops after this many pairs of
/// subschemas.
const MOST_PAIRS: usize = 10_000;
/// How many references and unions may lie between a property and its type.
const MOST_HOPS: usize = 64;
const ANYTHING: &Value = &Value::Bool(true);

pub(crate) fn compare(old: &Value, new: &Value) -> Vec<Difference> {
    let mut comparison = Comparison {
        old_root: old,
        new_root: new,
        queue: VecDeque::new(),
        path: String::new(),
        found: Vec::new(),
    };
    comparison.queue.push_back((String::new(), old, new));
    let mut seen = HashSet::new();
    while let Some((path, old, new)) = comparison.queue.pop_front() {
        comparison.path = path;
        comparison.defaults(old, new);
        for (old, new) in comparison.pair_alternatives(old, new) {
            if seen.insert([old, new].map(std::ptr::from_ref)) {
                comparison.values(old, new);
                comparison.keywords(old, new);
                comparison.properties(old, new);
                comparison.items_and_others(old, new);
            }
        }
        if seen.len() > MOST_PAIRS {
            comparison.report(SchemaEffect::Unknown, "is too large to compare in full");
            break;
        }
    }
    comparison.found
}

struct Comparison<'a> {
    old_root: &'a Value,
    new_root: &'a Value,
    queue: VecDeque<(String, &'a Value, &'a Value)>,
    path: String,
    found: Vec<Difference>,
}

impl<'a> Comparison<'a> {
    /// Reports a change of types, and pairs the alternatives that both schemas have.
    fn pair_alternatives(&mut self, old: &'a Value, new: &'a Value) -> Vec<(&'a Value, &'a Value)> {
        let old = by_type(old, self.old_root);
        let new = by_type(new, self.new_root);
        let change = format!(
            "changed its type from {} to {}",
            describe(&old),
            describe(&new)
        );
        if old.keys().any(|name| !covers(&new, name)) {
            self.report(SchemaEffect::Narrows, &change);
        }
        if new.keys().any(|name| !covers(&old, name)) {
            self.report(SchemaEffect::Widens, &change);
        }
        let mut pairs = Vec::new();
        for (name, olds) in old.iter().filter(|(name, _)| **name != "null") {
            let Some(news) = new.get(name) else { continue };
            if olds.len() != news.len() {
                let effect = if news.len() < olds.len() {
                    SchemaEffect::Narrows
                } else {
                    SchemaEffect::Widens
                };
                self.report(
                    effect,
                    format!(
                        "has {} alternatives of type {name}, and had {}",
                        news.len(),
                        olds.len()
                    ),
                );
            }
            pairs.extend(pair_up(olds, news));
        }
        pairs
    }

    /// A default stands beside a union or a reference, so it is read before those are seen through.
    fn defaults(&mut self, old: &Value, new: &Value) {
        let before = default_of(old, self.old_root);
        let (effect, what) = match (before, default_of(new, self.new_root)) {
            (None, Some(now)) => (SchemaEffect::Harmless, format!("now defaults to `{now}`")),
            (Some(before), None) => (
                SchemaEffect::ChangesDefault,
                format!("no longer defaults to `{before}`"),
            ),
            (Some(before), Some(now)) if !is_same(before, now) => (
                SchemaEffect::ChangesDefault,
                format!("changed its default from `{before}` to `{now}`"),
            ),
            _ => return,
        };
        let is_stated_null = |schema: &Value| schema.get("default").is_some_and(Value::is_null);
        if is_stated_null(old) {
            // Here the old behaviour was on record, so this is more than its description.
            return self.report(SchemaEffect::ChangesDefault, what);
        }
        self.report(effect, what);
    }

    /// `enum` and `const`.
    fn values(&mut self, old: &Value, new: &Value) {
        match (allowed_values(old), allowed_values(new)) {
            (None, None) => {}
            (None, Some(_)) => {
                self.report(SchemaEffect::Narrows, "is now limited to a list of values")
            }
            (Some(_), None) => self.report(
                SchemaEffect::Widens,
                "is no longer limited to a list of values",
            ),
            (Some(old), Some(new)) => {
                if let Some(lost) = only_in(&old, &new) {
                    self.report(SchemaEffect::Narrows, format!("no longer allows {lost}"));
                }
                if let Some(gained) = only_in(&new, &old) {
                    self.report(SchemaEffect::Widens, format!("now also allows {gained}"));
                }
            }
        }
    }

    fn keywords(&mut self, old: &Value, new: &Value) {
        for keyword in LOWER_BOUNDS
            .into_iter()
            .chain(UPPER_BOUNDS)
            .chain(CONSTRAINTS)
        {
            match (stated(old, keyword), stated(new, keyword)) {
                (None, None) => {}
                (None, Some(_)) => {
                    self.report(SchemaEffect::Narrows, format!("has a new `{keyword}`"))
                }
                (Some(_), None) => {
                    self.report(SchemaEffect::Widens, format!("no longer has a `{keyword}`"))
                }
                (Some(old), Some(new)) if old == new => {}
                (Some(old), Some(new)) => self.changed_keyword(keyword, old, new),
            }
        }
        for keyword in NOTES
            .into_iter()
            .filter(|keyword| old.get(keyword) != new.get(keyword))
        {
            self.report(SchemaEffect::Harmless, format!("changed its `{keyword}`"));
        }
    }

    fn changed_keyword(&mut self, keyword: &str, old: &Value, new: &Value) {
        match (old.as_f64(), new.as_f64()) {
            (Some(before), Some(after)) if before == after => {}
            (Some(before), Some(after)) if keyword != "multipleOf" => {
                let narrows = (after > before) == LOWER_BOUNDS.contains(&keyword);
                let effect = if narrows {
                    SchemaEffect::Narrows
                } else {
                    SchemaEffect::Widens
                };
                self.report(
                    effect,
                    format!("changed its `{keyword}` from {old} to {new}"),
                );
            }
            _ => self.report(SchemaEffect::Unknown, format!("changed its `{keyword}`")),
        }
    }

    fn properties(&mut self, old: &'a Value, new: &'a Value) {
        let was_required: HashSet<_> = required(old).collect();
        let is_required: HashSet<_> = required(new).collect();
        for (name, before) in properties(old) {
            match new["properties"].get(name) {
                Some(after) => self.queue.push_back((self.path_to(name), before, after)),
                None => self.report_on(name, SchemaEffect::Removes, "is gone"),
            }
        }
        for (name, _) in properties(new) {
            if old["properties"].get(name).is_none() && !is_required.contains(name.as_str()) {
                self.report_on(name, SchemaEffect::Harmless, "is new");
            }
        }
        for name in required(new).filter(|name| !was_required.contains(name)) {
            self.report_on(name, SchemaEffect::Narrows, "is now required");
        }
        for name in required(old) {
            if !is_required.contains(name) && new["properties"].get(name).is_some() {
                self.report_on(name, SchemaEffect::Widens, "is no longer required");
            }
        }
    }

    /// `items` and `additionalProperties`.
    fn items_and_others(&mut self, old: &'a Value, new: &'a Value) {
        let before = old.get("items");
        let after = new.get("items");
        if before.is_some() || after.is_some() {
            self.enqueue(format!("{}[]", self.path), before, after);
        }
        let before = old.get("additionalProperties");
        let after = new.get("additionalProperties");
        // Callers send and read only the properties that are declared, so a boolean is no change.
        if before.is_some_and(|schema| !schema.is_boolean())
            || after.is_some_and(|schema| !schema.is_boolean())
        {
            self.enqueue(self.path_to("*"), before, after);
        }
    }

    /// A subschema that is left out allows anything.
    fn enqueue(&mut self, path: String, old: Option<&'a Value>, new: Option<&'a Value>) {
        let old = old.unwrap_or(ANYTHING);
        let new = new.unwrap_or(ANYTHING);
        self.queue.push_back((path, old, new));
    }

    fn path_to(&self, name: &str) -> String {
        if self.path.is_empty() {
            name.to_owned()
        } else {
            format!("{}.{name}", self.path)
        }
    }

    fn report(&mut self, effect: SchemaEffect, what: impl Into<String>) {
        self.found.push(Difference {
            path: self.path.clone(),
            what: what.into(),
            effect,
        });
    }

    fn report_on(&mut self, property: &str, effect: SchemaEffect, what: &str) {
        self.found.push(Difference {
            path: self.path_to(property),
            what: what.to_owned(),
            effect,
        });
    }
}

/// The order of alternatives means nothing, so equal ones are paired first.
fn pair_up<'a>(olds: &[&'a Value], news: &[&'a Value]) -> Vec<(&'a Value, &'a Value)> {
    let mut pairs = Vec::new();
    let mut changed = Vec::new();
    for &old in olds {
        match news.iter().find(|new| **new == old) {
            Some(&new) => pairs.push((old, new)),
            None => changed.push(old),
        }
    }
    let unpaired = news.iter().copied().filter(|new| !olds.contains(new));
    pairs.extend(changed.into_iter().zip(unpaired));
    pairs
}

/// A default of null says only that the value may be left out.
fn default_of<'a>(schema: &'a Value, root: &'a Value) -> Option<&'a Value> {
    let inner = || {
        let mut alternatives = by_type(schema, root).into_values().flatten();
        alternatives.find_map(|alternative| alternative.get("default"))
    };
    let default = schema.get("default").or_else(inner);
    default.filter(|default| !default.is_null())
}

/// `1` and `1.0` are one number.
fn is_same(one: &Value, other: &Value) -> bool {
    one == other || (one.is_f64() || other.is_f64()) && one.as_f64() == other.as_f64()
}

/// The values of `const` or `enum`, quoted.
fn allowed_values(schema: &Value) -> Option<Vec<String>> {
    let values = match schema.get("const") {
        Some(only) => std::slice::from_ref(only),
        None => schema["enum"].as_array()?.as_slice(),
    };
    Some(values.iter().map(|value| format!("`{value}`")).collect())
}

/// Those of `these` that are not among `those`, in words.
fn only_in(these: &[String], those: &[String]) -> Option<String> {
    let those: HashSet<_> = those.iter().collect();
    let words = list(these.iter().filter(|value| !those.contains(value)));
    if words.is_empty() { None } else { Some(words) }
}

/// The value of `keyword`, unless that is `false`.
fn stated<'a>(schema: &'a Value, keyword: &str) -> Option<&'a Value> {
    schema.get(keyword).filter(|value| **value != false)
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn required(schema: &Value) -> impl Iterator<Item = &str> {
    let names = schema["required"].as_array().into_iter().flatten();
    names.filter_map(Value::as_str)
}

/// For each type that a schema allows, the alternatives that allow it.
type ByType<'a> = BTreeMap<&'static str, Vec<&'a Value>>;

/// Sees through references and unions, so that two ways of writing one thing compare as equal.
fn by_type<'a>(schema: &'a Value, root: &'a Value) -> ByType<'a> {
    let mut types = ByType::new();
    let mut pending = VecDeque::from([schema]);
    let mut hops = 0;
    while let Some(schema) = pending.pop_front() {
        let stands_alone = schema.get("type").is_some() || schema.get("properties").is_some();
        let target = schema["$ref"]
            .as_str()
            .and_then(|reference| root.pointer(reference.strip_prefix('#')?));
        let wrapped = schema["allOf"].as_array().filter(|parts| parts.len() == 1);
        let union = schema["anyOf"]
            .as_array()
            .or(schema["oneOf"].as_array())
            .or(wrapped)
            .map(Vec::as_slice);
        match target.map(std::slice::from_ref).or(union) {
            Some(inner) if !stands_alone && hops < MOST_HOPS => {
                pending.extend(inner);
                hops += 1;
            }
            _ => {
                for name in TYPES.into_iter().filter(|name| allows(schema, name)) {
                    types.entry(name).or_default().push(schema);
                }
            }
        }
    }
    types
}

fn covers(types: &ByType, name: &str) -> bool {
    types.contains_key(name) || name == "integer" && types.contains_key("number")
}

fn allows(schema: &Value, name: &str) -> bool {
    match &schema["type"] {
        Value::String(only) => only == name,
        Value::Array(names) => names.iter().any(|other| other == name),
        _ => *schema != false,
    }
}

fn describe(types: &ByType) -> String {
    match types.len() {
        0 => "nothing".to_owned(),
        all if all == TYPES.len() => "anything".to_owned(),
        _ => types.keys().copied().collect::<Vec<_>>().join(" or "),
    }
}
