//! Masking inside JSON, where a member's name says what its value is.

use std::borrow::Cow;

use serde::{Serialize, Serializer};
use serde_json::{Value, value::RawValue};

use super::{Redactor, clean::spelt_out, pairs};

/// JSON on one line, in which every string and every member's name is as in [`super::Clean`].
#[derive(Clone, Debug, Default, Serialize, schemars::JsonSchema)]
#[serde(transparent)]
pub struct CleanJson(#[schemars(with = "Value")] Box<RawValue>);

impl Redactor {
    pub fn clean_json(&self, json: &Value) -> CleanJson {
        let masked = Masked { json, name: "", mask: &|name, text| spelt_out(self.mask_field(name, text)) };
        CleanJson(serde_json::value::to_raw_value(&masked).unwrap_or_default())
    }

    /// [`Self::mask`] for every string and name in `json`.
    pub fn mask_json(&self, json: &mut Value) {
        *json = Masked { json, name: "", mask: &|name, text| self.mask_field(name, text) }.to_value();
    }

    /// [`Self::mask_known`] for every string and name in `json`.
    pub fn mask_known_json(&self, json: &mut Value) {
        *json = Masked { json, name: "", mask: &|_, text| self.mask_known(text) }.to_value();
    }

    fn mask_field<'t>(&self, name: &str, text: &'t str) -> Cow<'t, str> {
        pairs::judge_field(name, text, &self.known).map_or_else(|| self.mask(text), |kind| kind.mask().into())
    }
}

impl CleanJson {
    pub fn text(&self) -> &str {
        self.0.get()
    }
}

/// A value that is masked as it is written, so that a large one is never copied.
#[derive(Clone, Copy)]
struct Masked<'a> {
    json: &'a Value,
    /// The name that the value stands under.
    name: &'a str,
    mask: &'a dyn for<'t> Fn(&str, &'t str) -> Cow<'t, str>,
}

impl Masked<'_> {
    fn to_value(self) -> Value {
        serde_json::to_value(self).unwrap_or_default()
    }
}

impl Serialize for Masked<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.json {
            Value::String(text) => serializer.serialize_str(&(self.mask)(self.name, text)),
            Value::Array(items) => serializer.collect_seq(items.iter().map(|json| Self { json, ..*self })),
            Value::Object(members) => serializer.collect_map(members.iter().map(|(key, json)| {
                // In a schema, these give a value of the property around them.
                let is_sample = matches!(key.as_str(), "default" | "const" | "examples");
                ((self.mask)("", key), Self { json, name: if is_sample { self.name } else { key }, ..*self })
            })),
            scalar => scalar.serialize(serializer),
        }
    }
}
