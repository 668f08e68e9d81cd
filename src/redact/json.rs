//! Masking inside JSON, where a member's name says what its value is.

use std::borrow::Cow;

use serde_json::Value;

use super::{Clean, Kind, Redactor, pairs};

/// JSON in which every string and every member's name is [`Clean`].
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(transparent)]
pub struct CleanJson(Value);

impl Redactor {
    pub fn clean_json(&self, mut json: Value) -> CleanJson {
        rewrite(&mut json, "", &|name, text| changed(text, &Clean::new(self.mask_field(name, text))));
        CleanJson(json)
    }

    /// [`Self::mask`] for every string and name in `json`.
    pub fn mask_json(&self, json: &mut Value) {
        rewrite(json, "", &|name, text| changed(text, &self.mask_field(name, text)));
    }

    /// [`Self::mask_known`] for every string and name in `json`.
    pub fn mask_known_json(&self, json: &mut Value) {
        rewrite(json, "", &|_, text| changed(text, &self.mask_known(text)));
    }

    fn mask_field<'t>(&self, name: &str, text: &'t str) -> Cow<'t, str> {
        pairs::judge_field(name, text, &self.known).map_or_else(|| self.mask(text), |kind| Kind::mask(kind).into())
    }
}

impl std::ops::Deref for CleanJson {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.0
    }
}

fn changed(old: &str, new: &str) -> Option<String> {
    (old != new).then(|| new.to_owned())
}

/// Calls `mask` with each text and the name that it stands under, and puts in what it returns.
fn rewrite(json: &mut Value, name: &str, mask: &dyn Fn(&str, &str) -> Option<String>) {
    match json {
        Value::String(text) => {
            if let Some(masked) = mask(name, text) {
                *text = masked;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| rewrite(item, name, mask)),
        Value::Object(members) => {
            for (key, value) in members.iter_mut() {
                // In a schema, these give a value of the property around them.
                let is_sample = matches!(key.as_str(), "default" | "const" | "examples");
                rewrite(value, if is_sample { name } else { key }, mask);
            }
            if members.keys().any(|key| mask("", key).is_some()) {
                let renamed = |(key, value): (String, Value)| (mask("", &key).unwrap_or(key), value);
                *members = std::mem::take(members).into_iter().map(renamed).collect();
            }
        }
        _ => {}
    }
}
