//! What a baseline cannot vouch for: it keeps a mask in place of a private value, and another such
//! value gets the same mask.

use serde_json::{Value, value::RawValue};

use crate::{mcp::List, policy::baseline::Saved, redact::hides_a_value};

/// The names of the saved entries in which a change of such a value would go unseen.
pub(crate) fn entries(saved: &Saved) -> Vec<String> {
    let others = [List::PROMPTS, List::TEMPLATES, List::RESOURCES];
    let others = others.into_iter().filter_map(|list| saved.entries(list));
    let all = saved.tools().iter().chain(others.flatten());
    all.filter_map(|entry| name_if_masked(entry)).collect()
}

fn name_if_masked(entry: &RawValue) -> Option<String> {
    if !hides_a_value(entry.get()) {
        return None;
    }
    let entry: Value = serde_json::from_str(entry.get()).ok()?;
    let name = entry.get("name").or(entry.get("uri"))?.as_str()?;
    has_masked_term(&entry).then(|| name.to_owned())
}

/// Wording and examples bind no caller.
fn has_masked_term(json: &Value) -> bool {
    match json {
        Value::String(text) => hides_a_value(text),
        Value::Array(items) => items.iter().any(has_masked_term),
        Value::Object(members) => members.iter().any(|(name, value)| {
            // A property may have one of these names, and is an object then.
            let is_wording = ["title", "description", "examples"].contains(&name.as_str());
            (!is_wording || value.is_object()) && has_masked_term(value)
        }),
        _ => false,
    }
}
