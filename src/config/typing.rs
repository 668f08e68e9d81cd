//! Whether the values of an entry have the types that its client demands.

use serde_json::Value as Json;

use super::{
    Entry, GivenField, Setting,
    syntax::{Node, Value},
};
use crate::clients::{Dialect, Entries, Field, ValueType};

/// A value, in a field or inside it, that is not of the type that belongs there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mismatch<'a> {
    pub node: &'a Node,
    pub expected: ValueType,
}

const LOOSE_TEXT: ValueType = ValueType::Either(&[ValueType::Scalar, ValueType::Null]);

impl Entry {
    /// Where `given` breaks the client's schema.
    pub(super) fn mismatch<'a>(
        &self,
        given: &'a GivenField,
        dialect: &Dialect,
    ) -> Option<Mismatch<'a>> {
        let mut rows = dialect.strictness.rows_for(&given.member.key).peekable();
        if rows.peek().is_none() {
            return given.unusual_value();
        }
        let row = rows.find(|row| row.applies_to(self.counts_among(dialect)))?;
        mismatch(row.holds, &given.member.node)
    }

    /// Where `given` fits the schema, and still keeps the server from starting.
    pub(super) fn unusable<'a>(
        &self,
        given: &'a GivenField,
        dialect: &Dialect,
    ) -> Option<Mismatch<'a>> {
        let mut rows = dialect.strictness.rows_for(&given.member.key);
        let row = rows.find(|row| row.applies_to(self.counts_among(dialect)))?;
        mismatch(row.usable, &given.member.node)
    }

    /// Numbers and booleans among the arguments, variables or headers, but for those that the
    /// client's schema allows.
    pub(crate) fn unquoted_values(&self, dialect: &Dialect) -> Vec<&Setting> {
        let mut unquoted = Vec::new();
        for given in self.fields.iter().filter(|given| given.meaning.is_some()) {
            let mut rows = dialect.strictness.rows_for(&given.member.key);
            if rows.next().is_some() && self.mismatch(given, dialect).is_none() {
                continue;
            }
            let settings = self.settings.iter();
            unquoted.extend(settings.filter(|setting| {
                setting.is_unquoted && setting.path.0.starts_with(&given.path.0)
            }));
        }
        unquoted
    }

    pub(super) fn counts_among(&self, dialect: &Dialect) -> Entries {
        if self.is_remote(dialect) {
            Entries::WithUrl
        } else {
            Entries::WithCommand
        }
    }
}

impl Mismatch<'_> {
    /// The number or the boolean in a string, if that would fit.
    pub(crate) fn without_quotes(self) -> Option<Json> {
        let json: Json = serde_json::from_str(self.node.text()?).ok()?;
        let value = match &json {
            Json::Bool(value) => Value::Bool(*value),
            Json::Number(number) => Value::Number(number.to_string()),
            _ => return None,
        };
        let span = self.node.span.clone();
        mismatch(self.expected, &Node { span, value })
            .is_none()
            .then_some(json)
    }
}

impl GivenField {
    /// Where it does not hold what a field of its meaning holds in every client.
    pub(crate) fn unusual_value(&self) -> Option<Mismatch<'_>> {
        let expected = match self.meaning? {
            _ if self.member.node.value == Value::Null => return None,
            Field::Args | Field::CommandLine => ValueType::List(&LOOSE_TEXT),
            Field::ForwardedEnv => ValueType::List(&ValueType::Any),
            Field::Env | Field::Headers => ValueType::Table(&LOOSE_TEXT),
            Field::HeaderVariables => ValueType::Table(&ValueType::Any),
            Field::Enabled | Field::Disabled => ValueType::Boolean,
            Field::StartLimit(_) => ValueType::Number,
            _ => ValueType::Text,
        };
        mismatch(expected, &self.member.node)
    }
}

pub(super) fn is_of_type(node: &Node, expected: ValueType) -> bool {
    mismatch(expected, node).is_none()
}

fn mismatch(expected: ValueType, node: &Node) -> Option<Mismatch<'_>> {
    let here = Mismatch { node, expected };
    match (expected, &node.value) {
        (ValueType::List(item), Value::List(items, _)) => {
            items.iter().find_map(|node| mismatch(*item, node))
        }
        (ValueType::Table(value), Value::Map(..)) => {
            let mut members = node.effective_members().into_iter();
            members.find_map(|member| mismatch(*value, &member.node))
        }
        (ValueType::Object(members), Value::Map(..)) => members
            .iter()
            .find_map(|(name, expected)| mismatch(*expected, node.get(name)?)),
        (ValueType::Either(types), _) => {
            let all: Option<Vec<_>> = types.iter().map(|each| mismatch(*each, node)).collect();
            // A type that failed only further in is the one that was meant.
            let inner = all?.into_iter().find(|each| !std::ptr::eq(each.node, node));
            Some(inner.unwrap_or(here))
        }
        _ if admits(expected, node) => None,
        _ => Some(here),
    }
}

/// Whether `node` is of a type that has no parts.
fn admits(expected: ValueType, node: &Node) -> bool {
    let number = |text: &str| text.trim().parse::<f64>().ok();
    match (expected, &node.value) {
        (ValueType::Any, _)
        | (ValueType::Null, Value::Null)
        | (ValueType::Boolean, Value::Bool(_))
        | (ValueType::False, Value::Bool(false))
        | (ValueType::Text, Value::Text(_))
        | (ValueType::Number, Value::Number(_)) => true,
        (ValueType::Scalar, _) => node.scalar().is_some(),
        (ValueType::Filled, Value::Text(text)) => !text.is_empty(),
        (ValueType::Trimmed, Value::Text(text)) => text.trim() == text,
        (ValueType::AboveZero, Value::Number(text)) => {
            number(text).is_none_or(|number| number > 0.0)
        }
        (ValueType::Between(least, most), Value::Number(text)) => {
            number(text).is_none_or(|number| number >= least.into() && number <= most.into())
        }
        (ValueType::AtMost(most), _) => {
            let number = node.scalar().and_then(number);
            number.is_none_or(|number| number <= most.into())
        }
        (ValueType::OneOf(words), Value::Text(text)) => words.contains(&text.as_str()),
        (ValueType::Digits, Value::Text(text)) => number(text).is_some_and(f64::is_finite),
        (ValueType::AtLeast(least), Value::Number(text)) => {
            number(text).is_none_or(|number| number >= least.into())
        }
        (ValueType::WholeAtLeast(least), Value::Number(text)) => {
            number(text).is_none_or(|number| number >= least.into() && number.fract() == 0.0)
        }
        _ => false,
    }
}
