//! The values that a package's user supplies, which entries refer to as `${user_config.KEY}`.

use std::collections::HashMap;

use super::{Package, Reader, document::is_true};
use crate::config::{
    Fate, placeholder,
    syntax::{Member, Node},
};

/// How Claude Desktop marks a value that only it can decrypt.
const ENCRYPTED: &str = "__encrypted__:";

/// One setting that a manifest declares.
pub(super) struct UserOption {
    pub key: String,
    pub is_required: bool,
    is_secret: bool,
    pub value: OptionValue,
}

#[derive(PartialEq)]
pub(super) enum OptionValue {
    One(String),
    Several(Vec<String>),
    /// Only the client can read it.
    Sealed,
    Absent,
}

/// What a client has saved of a package's settings.
#[derive(Clone, Copy, Default)]
pub(super) struct Saved<'a> {
    pub values: Option<&'a Node>,
    /// Whether it keeps the sensitive ones somewhere else, such as a keychain.
    pub keeps_secrets_apart: bool,
}

/// Each of the `declared` settings, with the value from `--input`, the client or the default.
pub(super) fn resolve(
    declared: &[Member],
    saved: Saved,
    package: &Package,
    reader: Reader,
) -> Vec<UserOption> {
    let stored = saved.values.into_iter().flat_map(Node::members);
    let stored: HashMap<_, _> = stored.map(|it| (it.key.as_str(), &it.node)).collect();
    let resolve_one = |Member { key, node, .. }: &Member| {
        let is_secret = is_true(node, "sensitive");
        let stored = stored.get(key.as_str());
        let stored = stored.and_then(|node| value_in(node, str::to_owned));
        let default = || value_in(node.get("default")?, |text| filled(text, package));
        let value = match (reader.input(key), stored) {
            (Some(given), _) => OptionValue::One(given.to_owned()),
            (None, Some(stored)) => stored,
            (None, None) if is_secret && saved.keeps_secrets_apart => OptionValue::Sealed,
            (None, None) => default().unwrap_or(OptionValue::Absent),
        };
        UserOption {
            key: key.clone(),
            is_required: is_true(node, "required"),
            is_secret,
            value,
        }
    };
    declared.iter().map(resolve_one).collect()
}

fn value_in(node: &Node, convert: impl Fn(&str) -> String) -> Option<OptionValue> {
    let mut all = node.items().iter().chain([node]).filter_map(Node::scalar);
    if all.clone().any(|text| text.starts_with(ENCRYPTED)) {
        Some(OptionValue::Sealed)
    } else if node.is_list() {
        Some(OptionValue::Several(all.map(convert).collect()))
    } else {
        all.next().map(convert).map(OptionValue::One)
    }
}

/// `text` with the package's own placeholders filled in, such as `${HOME}`.
fn filled(text: &str, package: &Package) -> String {
    let mut result = String::new();
    let mut done = 0;
    for found in placeholder::find(text) {
        if let Some(Fate::Expanded(value)) = package.fate_of(&text[found.span.clone()]) {
            result.push_str(&text[done..found.span.start]);
            result.push_str(&value);
            done = found.span.end;
        }
    }
    result + &text[done..]
}

impl UserOption {
    /// The name between `${` and `}`.
    pub(super) fn placeholder(&self) -> String {
        format!("user_config.{}", self.key)
    }

    pub(super) fn is_lacking(&self) -> bool {
        let is_empty = match &self.value {
            OptionValue::One(value) => value.is_empty(),
            OptionValue::Several(values) => values.is_empty(),
            OptionValue::Sealed => false,
            OptionValue::Absent => true,
        };
        self.is_required && is_empty
    }

    /// Gives `package` its value. `absent` is what the client makes of a setting that has none.
    pub(super) fn supply(&self, package: &mut Package, absent: Fate) {
        let (fate, values) = match &self.value {
            OptionValue::One(value) => (Fate::Expanded(value.clone()), vec![value.clone()]),
            OptionValue::Several(values) => (Fate::Expanded(values.join(",")), values.clone()),
            OptionValue::Sealed => (Fate::Unknown, Vec::new()),
            OptionValue::Absent => (absent, Vec::new()),
        };
        package.values.insert(self.placeholder(), fate);
        if self.is_secret {
            package.secrets.extend(values);
        }
    }
}
