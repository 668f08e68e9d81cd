//! Reads the types of the format from the syntax tree, so that each mistake has its place.
//!
//! It is stricter than serde is by itself: a key with nothing after it is never taken for one that
//! was left out.

use serde::{
    Deserializer,
    de::{DeserializeSeed, IntoDeserializer, MapAccess, SeqAccess, Visitor},
    forward_to_deserialize_any,
};

use super::mistake::Mistake;
use crate::config::syntax::{Member, Node, Value};

const MERGE_KEY: &str = "<<";

/// Puts the members that YAML's `<<` stands for in its place. A map's own members outrank them.
pub(super) fn expand_merges(node: &mut Node) -> Result<(), Mistake> {
    match &mut node.value {
        Value::List(items, _) => items.iter_mut().try_for_each(expand_merges),
        Value::Map(members, _) => {
            for member in members.iter_mut() {
                expand_merges(&mut member.node)?;
            }
            let Some(position) = members.iter().position(|member| member.key == MERGE_KEY) else {
                return Ok(());
            };
            let merged = members.remove(position).node;
            let mut keys: std::collections::HashSet<String> =
                members.iter().map(|member| member.key.clone()).collect();
            for source in one_or_more(&merged) {
                Reader(source).require(source.is_map(), "keys and values")?;
                let inherited = source.members().iter();
                members.extend(inherited.filter(|it| keys.insert(it.key.clone())).cloned());
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

/// The items of a list, or else the node itself.
pub(super) fn one_or_more(node: &Node) -> &[Node] {
    if node.is_list() {
        node.items()
    } else {
        std::slice::from_ref(node)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Reader<'n>(pub &'n Node);

impl<'n> Reader<'n> {
    fn read<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Mistake> {
        seed.deserialize(self)
            .map_err(|mistake| mistake.at(&self.0.span))
    }

    fn require(self, is_right: bool, wanted: &str) -> Result<(), Mistake> {
        if is_right {
            return Ok(());
        }
        Err(self.wrong_kind(wanted))
    }

    fn wrong_kind(self, wanted: &str) -> Mistake {
        let advice = match self.0.value {
            Value::Null => "Fill it in or remove its key, and indent what belongs to it".to_owned(),
            Value::Map(..) if wanted == "a list" => "Start each item with `- `".to_owned(),
            Value::Map(..) | Value::List(..) if wanted == "text" => "Put it in quotes".to_owned(),
            _ => format!("Write {wanted} here"),
        };
        Mistake::new(format!("this is {}, not {wanted}", self.0.describe()))
            .at(&self.0.span)
            .advise(advice)
    }

    fn text(self) -> Result<&'n str, Mistake> {
        self.0.scalar().ok_or_else(|| self.wrong_kind("text"))
    }
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Mistake;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        match &self.0.value {
            Value::List(items, _) => visitor.visit_seq(Items(items.iter())),
            Value::Map(members, _) => visitor.visit_map(Members(members)),
            _ => self
                .0
                .to_json()
                .deserialize_any(visitor)
                .map_err(|error| Mistake::new(error.to_string())),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        visitor.visit_some(self)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        self.require(matches!(self.0.value, Value::Bool(_)), "`true` or `false`")?;
        self.deserialize_any(visitor)
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        self.require(self.0.to_json().is_i64(), "a whole number")?;
        self.deserialize_any(visitor)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        visitor.visit_str(self.text()?)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        self.require(self.0.is_list(), "a list")?;
        self.deserialize_any(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        self.require(self.0.is_map(), "keys and values")?;
        self.deserialize_any(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        if self.0.scalar().is_some() {
            let advice = format!("Put a key before it: {}", keys.join(", "));
            return Err(self.wrong_kind("keys and values").advise(advice));
        }
        self.deserialize_map(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        if name != "OneOrMore" {
            return visitor.visit_newtype_struct(self);
        }
        let items = one_or_more(self.0);
        if items.is_empty() {
            return Err(Mistake::new("this list is empty").advise("Add an item, or remove the key"));
        }
        visitor.visit_newtype_struct(serde::de::value::SeqAccessDeserializer::new(Items(
            items.iter(),
        )))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        words: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        let word = self
            .text()
            .map_err(|mistake| mistake.advise(format!("Use one of: {}", words.join(", "))))?;
        visitor.visit_enum(word.into_deserializer())
    }

    forward_to_deserialize_any! {
        i8 i16 i32 u8 u16 u32 u64 f32 f64 char str bytes byte_buf unit unit_struct tuple
        tuple_struct identifier ignored_any
    }
}

struct Items<'n>(std::slice::Iter<'n, Node>);

impl<'de> SeqAccess<'de> for Items<'_> {
    type Error = Mistake;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Mistake> {
        self.0
            .next()
            .map(|item| Reader(item).read(seed))
            .transpose()
    }
}

/// Those that have yet to be read.
struct Members<'n>(&'n [Member]);

impl<'de> MapAccess<'de> for Members<'_> {
    type Error = Mistake;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Mistake> {
        let Some(member) = self.0.first() else {
            return Ok(None);
        };
        seed.deserialize(member.key.as_str().into_deserializer())
            .map(Some)
            .map_err(|mistake: Mistake| mistake.at(&member.key_span))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Mistake> {
        let member = self.0.split_off_first();
        let member = member.ok_or_else(|| Mistake::new("a value has no key"))?;
        Reader(&member.node).read(seed)
    }
}
