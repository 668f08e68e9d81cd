//! Ways of reading and making JSON that are cheap enough for each call of a load test.

use std::borrow::Cow;

use serde_json::{Map, Value};

use crate::base::wording::closest;

/// Up to this many names are compared in less time than one takes to hash.
const FEW_MEMBERS: usize = 12;

pub(crate) trait Members {
    /// The same as [`Value::get`], and faster in a small object.
    fn member(&self, name: &str) -> Option<&Value>;

    /// Null where there is no such member, as with indexing.
    fn at(&self, name: &str) -> &Value {
        self.member(name).unwrap_or(&Value::Null)
    }
}

impl Members for Value {
    fn member(&self, name: &str) -> Option<&Value> {
        let members = self.as_object()?;
        if members.len() > FEW_MEMBERS {
            return members.get(name);
        }
        let (_, value) = members.iter().find(|(key, _)| *key == name)?;
        Some(value)
    }
}

/// An object that takes over these values, where `json!` would copy each.
pub(crate) fn object<const N: usize>(members: [(&str, Value); N]) -> Value {
    let members = members.map(|(name, value)| (name.to_owned(), value));
    members.into_iter().collect()
}

/// A member of `given` that is not among `names`, and the one of those that it stands in for.
pub(crate) fn misspelt<'a>(
    given: &'a Map<String, Value>,
    names: &[&'a str],
) -> Option<(&'a str, &'a str)> {
    let mut unknown = given.keys().filter(|name| !names.contains(&name.as_str()));
    unknown.find_map(|typed| {
        let unused = names.iter().filter(|name| !given.contains_key(**name));
        Some((typed.as_str(), closest(typed, unused.copied())?))
    })
}

/// The same as [`String::from_utf8_lossy`], which is many times slower on valid text.
pub(crate) fn lossy_text(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}
