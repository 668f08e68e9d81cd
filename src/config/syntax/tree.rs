//! The tree, and paths into it.

use serde_json::Value as Json;

use super::Span;
use crate::target::config_change::PathStep;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Node {
    pub span: Span,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Null,
    Bool(bool),
    /// As it was written.
    Number(String),
    Text(String),
    List(Vec<Node>, NodeLayout),
    /// In the order written, repeated keys included.
    Map(Vec<Member>, NodeLayout),
    /// Part of a large file's bulk, which is valid and has no bearing on servers.
    Unread,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Member {
    pub key: String,
    pub key_span: Span,
    pub node: Node,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NodeLayout {
    /// Between brackets, with commas.
    Brackets,
    /// An item to a line: a YAML block, or TOML's dotted keys.
    Lines,
    /// A TOML table under a `[header]`, which is its span.
    Section,
}

impl Node {
    /// The members of a map. Anything else has none.
    pub(crate) fn members(&self) -> &[Member] {
        if let Value::Map(members, _) = &self.value {
            members
        } else {
            &[]
        }
    }

    /// The items of a list. Anything else has none.
    pub(crate) fn items(&self) -> &[Node] {
        if let Value::List(items, _) = &self.value {
            items
        } else {
            &[]
        }
    }

    /// Of two members with one key this is the later, as in every client.
    pub(crate) fn member(&self, key: &str) -> Option<&Member> {
        self.members().iter().rfind(|member| member.key == key)
    }

    /// The members that no later one with the same key overrides.
    pub(crate) fn effective_members(&self) -> Vec<&Member> {
        let mut seen = std::collections::HashSet::new();
        let mut members: Vec<_> = self
            .members()
            .iter()
            .rev()
            .filter(|member| seen.insert(&member.key))
            .collect();
        members.reverse();
        members
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Node> {
        self.member(key).map(|member| &member.node)
    }

    pub(crate) fn at(&self, path: &[PathStep]) -> Option<&Node> {
        path.iter().try_fold(self, |node, step| match step {
            PathStep::Key(key) => node.get(key),
            PathStep::Index(index) => node.items().get(*index),
        })
    }

    pub(crate) fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(..))
    }

    pub(crate) fn is_list(&self) -> bool {
        matches!(self.value, Value::List(..))
    }

    pub(crate) fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value {
            Some(text)
        } else {
            None
        }
    }

    /// A string, or a number or boolean as a string.
    pub(crate) fn scalar(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) | Value::Number(text) => Some(text),
            Value::Bool(true) => Some("true"),
            Value::Bool(false) => Some("false"),
            _ => None,
        }
    }

    /// What this is, for a message: `a list`.
    pub(crate) fn describe(&self) -> &'static str {
        match self.value {
            Value::Null => "empty",
            Value::Bool(_) => "a boolean",
            Value::Number(_) => "a number",
            Value::Text(_) => "a string",
            Value::List(..) => "a list",
            Value::Map(..) => "an object",
            Value::Unread => "a value",
        }
    }

    /// The content alone, without spans or layout.
    pub(crate) fn to_json(&self) -> Json {
        match &self.value {
            Value::Null => Json::Null,
            Value::Bool(value) => Json::Bool(*value),
            Value::Number(text) => text
                .parse()
                .map_or_else(|_| text.as_str().into(), Json::Number),
            Value::Text(text) => text.as_str().into(),
            Value::List(items, _) => items.iter().map(Self::to_json).collect(),
            Value::Map(members, _) => members
                .iter()
                .map(|member| (&member.key, member.node.to_json()))
                .collect(),
            // This is for comparing. No edit leads into such a value, or copies one.
            Value::Unread => format!("({} bytes)", self.span.len()).into(),
        }
    }

    /// Whether the two say the same in the same order, wherever and however they are written.
    pub(crate) fn has_content_of(&self, other: &Self) -> bool {
        match (&self.value, &other.value) {
            (Value::List(ours, _), Value::List(theirs, _)) => {
                let mut pairs = ours.iter().zip(theirs);
                ours.len() == theirs.len() && pairs.all(|(our, their)| our.has_content_of(their))
            }
            (Value::Map(ours, _), Value::Map(theirs, _)) => {
                let is_same = |(our, their): (&Member, &Member)| {
                    our.key == their.key && our.node.has_content_of(&their.node)
                };
                ours.len() == theirs.len() && ours.iter().zip(theirs).all(is_same)
            }
            (Value::Unread, Value::Unread) => self.span.len() == other.span.len(),
            (ours, theirs) => ours == theirs,
        }
    }

    /// Where the last thing inside it ends. The span of a TOML table is only its header.
    pub(crate) fn end(&self) -> usize {
        let ends = self.members().iter().map(|member| member.node.end());
        ends.fold(self.span.end, usize::max)
    }
}

impl Member {
    /// From its key to the end of its value.
    pub(crate) fn extent(&self) -> Span {
        self.key_span.start..self.node.end()
    }
}
