//! Masking inside JSON, where a member's name says what its value is.

use std::borrow::Cow;

use serde::{Serialize, Serializer};
use serde_json::{Value, value::RawValue};

use super::{Redactor, clean::spelt_out, replace};
use crate::base::secrets::{PrivateKind, merged, pairs};

/// JSON on one line, in which every string and every member's name is as in [`super::Clean`].
#[derive(Clone, Debug, Default, Serialize, schemars::JsonSchema)]
#[serde(transparent)]
pub(crate) struct CleanJson(#[schemars(with = "Value")] Box<RawValue>);

impl Redactor {
    /// For a tool's definition.
    pub(crate) fn clean_json(&self, json: &Value) -> CleanJson {
        let masked = Masked {
            json,
            place: JsonPlace::PROTOCOL,
            mask: &|place, text| spelt_out(self.mask_field(place, text)),
        };
        CleanJson(serde_json::value::to_raw_value(&masked).unwrap_or_default())
    }

    /// [`Self::mask`] for every string and name in `json`.
    pub(crate) fn mask_json(&self, json: &mut Value) {
        let masked = Masked {
            json,
            place: JsonPlace::default(),
            mask: &|place, text| self.mask_field(place, text),
        };
        *json = masked.to_value();
    }

    /// [`Self::mask_known`] for every string and name in `json`.
    pub(crate) fn mask_known_json(&self, json: &mut Value) {
        let masked = Masked {
            json,
            place: JsonPlace::default(),
            mask: &|_, text| self.mask_known(text),
        };
        *json = masked.to_value();
    }

    fn mask_field<'t>(&self, place: JsonPlace, text: &'t str) -> Cow<'t, str> {
        if let Some(kind) =
            pairs::judge_field(place.name, text, &|value| self.known.contains(value))
        {
            return kind.mask().into();
        }
        let mut found = self.find(text);
        // What is part of the protocol is judged and compared later, so a word that the user
        // happened to give must stay in it.
        let is_tools_name = place.is_protocol && place.name == "name";
        found.retain(|found| match found.kind {
            PrivateKind::HiddenWord => !place.is_protocol,
            PrivateKind::Hidden => !is_tools_name,
            _ => true,
        });
        replace(text, 0..text.len(), &merged(found))
    }
}

impl CleanJson {
    pub(crate) fn text(&self) -> &str {
        self.0.get()
    }
}

/// A value that is masked as it is written, so that a large one is never copied.
#[derive(Clone, Copy)]
struct Masked<'a> {
    json: &'a Value,
    place: JsonPlace<'a>,
    mask: &'a dyn for<'t> Fn(JsonPlace, &'t str) -> Cow<'t, str>,
}

/// Where in the JSON a string is.
#[derive(Clone, Copy, Default)]
struct JsonPlace<'a> {
    /// The name that it stands under.
    name: &'a str,
    /// Whether it is a member's name, a method, or in a tool's definition.
    is_protocol: bool,
}

impl<'a> JsonPlace<'a> {
    /// Part of the protocol, and under no name.
    const PROTOCOL: Self = Self {
        name: "",
        is_protocol: true,
    };

    /// The place of the member `key` of the object that is here.
    fn member(self, key: &'a str) -> Self {
        // In a schema, these give a value of the property around them.
        let is_sample = matches!(key, "default" | "const" | "examples");
        Self {
            name: if is_sample { self.name } else { key },
            is_protocol: self.is_protocol || matches!(key, "tools" | "method"),
        }
    }
}

impl Masked<'_> {
    fn to_value(self) -> Value {
        serde_json::to_value(self).unwrap_or_default()
    }
}

impl Serialize for Masked<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.json {
            Value::String(text) => serializer.serialize_str(&(self.mask)(self.place, text)),
            Value::Array(items) => {
                serializer.collect_seq(items.iter().map(|json| Self { json, ..*self }))
            }
            Value::Object(members) => serializer.collect_map(members.iter().map(|(key, json)| {
                let masked_key = (self.mask)(JsonPlace::PROTOCOL, key);
                let masked_value = Self {
                    json,
                    place: self.place.member(key),
                    ..*self
                };
                (masked_key, masked_value)
            })),
            scalar => scalar.serialize(serializer),
        }
    }
}
