//! A manifest, an index or a file of settings, and the entries that are put together from one.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{Obstacle, ObstacleKind};
use crate::{
    base::Location,
    clients::Syntax,
    config::{
        file,
        syntax::{self, Member, Node, NodeLayout, Span, Value},
    },
};

pub(super) struct Document {
    pub path: PathBuf,
    pub text: Arc<str>,
    pub root: Node,
}

impl Document {
    /// The file at `path`, if it exists and parses.
    pub(super) fn open(path: &Path, syntax: Syntax) -> Option<Self> {
        Self::parse(path, &file::read(path).ok()?, syntax)
    }

    /// A client's file of switches or settings, if there is one. With one that does not parse, it is
    /// not known what the user meant to run.
    pub(super) fn open_settings(path: &Path, syntax: Syntax) -> Result<Option<Self>, Obstacle> {
        let name = path.display();
        let unread = |problem: String| {
            let reason = format!("its settings in {name} cannot be read: {problem}");
            ObstacleKind::unchecked(reason, format!("Correct {name}")).at(None)
        };
        let bytes = match file::read(path) {
            Ok(bytes) => bytes,
            Err(_) if !path.exists() => return Ok(None),
            Err(error) => return Err(unread(error.to_string())),
        };
        let text = String::from_utf8(bytes).map_err(|_| unread("it is not UTF-8".into()))?;
        match syntax::parse(&text, syntax) {
            Ok(root) => Ok(Some(Self {
                path: path.to_owned(),
                text: text.into(),
                root,
            })),
            Err(fault) => {
                let before = text.get(..fault.span.start).unwrap_or_default();
                let line = before.matches('\n').count() + 1;
                Err(unread(format!("line {line}: {}", fault.problem)))
            }
        }
    }

    pub(super) fn parse(path: &Path, bytes: &[u8], syntax: Syntax) -> Option<Self> {
        let text = str::from_utf8(bytes).ok()?;
        Some(Self {
            path: path.to_owned(),
            root: syntax::parse(text, syntax).ok()?,
            text: text.into(),
        })
    }

    pub(super) fn at(&self, span: &Span) -> Location {
        Location {
            file: self.path.clone(),
            text: self.text.clone(),
            span: span.clone(),
        }
    }

    pub(super) fn invalid(
        &self,
        node: &Node,
        problem: impl Into<String>,
        advice: impl Into<String>,
    ) -> Obstacle {
        ObstacleKind::invalid(problem, advice).at(self.at(&node.span))
    }

    /// The member of `holder` that the format requires. `what` is `holder` in a message.
    pub(super) fn required<'a>(
        &self,
        holder: &'a Node,
        what: &str,
        key: &str,
    ) -> Result<&'a Node, Obstacle> {
        let problem = || format!("{what} has no `{key}`");
        let missing = || self.invalid(holder, problem(), format!("Add `{key}`"));
        holder.get(key).ok_or_else(missing)
    }

    /// The same, for a string.
    pub(super) fn required_text<'a>(
        &self,
        holder: &'a Node,
        what: &str,
        key: &str,
    ) -> Result<(&'a str, &'a Node), Obstacle> {
        let node = self.required(holder, what, key)?;
        let text = node.text();
        Ok((
            text.ok_or_else(|| self.mistyped(node, key, "a string"))?,
            node,
        ))
    }

    /// The items of an optional list.
    pub(super) fn list<'a>(&self, holder: &'a Node, key: &str) -> Result<&'a [Node], Obstacle> {
        match holder.get(key) {
            Some(node) if node.is_list() => Ok(node.items()),
            Some(node) if node.value != Value::Null => Err(self.mistyped(node, key, "a list")),
            _ => Ok(&[]),
        }
    }

    pub(super) fn mistyped(&self, node: &Node, key: &str, expected: &str) -> Obstacle {
        let problem = format!("`{key}` is {}, not {expected}", node.describe());
        self.invalid(node, problem, format!("Make `{key}` {expected}"))
    }
}

pub(super) fn text_of<'a>(holder: &'a Node, key: &str) -> Option<&'a str> {
    holder.get(key)?.text()
}

pub(super) fn is_true(holder: &Node, key: &str) -> bool {
    holder
        .get(key)
        .is_some_and(|it| it.value == Value::Bool(true))
}

pub(super) fn is_false(holder: &Node, key: &str) -> bool {
    holder
        .get(key)
        .is_some_and(|it| it.value == Value::Bool(false))
}

/// The members under `key`, if there are any.
pub(super) fn members_of<'a>(holder: &'a Node, key: &str) -> &'a [Member] {
    holder.get(key).map_or(&[], Node::members)
}

pub(super) fn items_of<'a>(holder: &'a Node, key: &str) -> &'a [Node] {
    holder.get(key).map_or(&[], Node::items)
}

/// Makes the parts of an entry, each of which points at `.0` in the file that it is made from.
pub(super) struct Made<'a>(pub &'a Span);

impl Made<'_> {
    pub(super) fn text(&self, text: impl Into<String>) -> Node {
        self.node(Value::Text(text.into()))
    }

    pub(super) fn list(&self, items: Vec<Node>) -> Node {
        self.node(Value::List(items, NodeLayout::Brackets))
    }

    pub(super) fn map(&self, members: Vec<Member>) -> Node {
        self.node(Value::Map(members, NodeLayout::Brackets))
    }

    pub(super) fn member(&self, key: impl Into<String>, node: Node) -> Member {
        Member {
            key: key.into(),
            key_span: self.0.clone(),
            node,
        }
    }

    fn node(&self, value: Value) -> Node {
        Node {
            span: self.0.clone(),
            value,
        }
    }
}
