//! Whether a client takes an entry for a command, a URL or something else.

use super::{Entry, syntax::Value};
use crate::clients::{Dialect, EntryKind, Field};

impl Entry {
    /// What its `type` selects, if it has one that the client knows.
    pub(crate) fn kind(&self, dialect: &Dialect) -> Option<EntryKind> {
        let name = self.given(Field::Type)?.member.node.text()?;
        dialect
            .types
            .iter()
            .find(|(known, _)| *known == name)
            .map(|(_, kind)| *kind)
    }

    /// The type that its other fields imply.
    pub(crate) fn implied_kind(&self) -> EntryKind {
        if self.setting(Field::Command).is_some() {
            return EntryKind::Stdio;
        }
        match self.url() {
            None => EntryKind::Stdio,
            Some(url) if url.value.trim_end_matches('/').ends_with("/sse") => EntryKind::OLD_SSE,
            Some(_) => EntryKind::STREAMABLE,
        }
    }

    /// Whether the client contacts its URL, and does not start its command.
    pub(crate) fn is_remote(&self, dialect: &Dialect) -> bool {
        if dialect.type_is_a_hint {
            return self
                .url()
                .is_some_and(|url| !url.written.is_empty() && !url.is_unquoted);
        }
        let kind = self.kind(dialect).unwrap_or_else(|| self.implied_kind());
        matches!(kind, EntryKind::Http(_))
    }

    /// Whether it uses a transport that is neither stdio nor HTTP.
    pub(crate) fn has_custom_transport(&self, dialect: &Dialect) -> bool {
        let is_socket = self.url().is_some_and(|url| {
            url.value.starts_with("unix://") || url.value.starts_with("pipe://")
        });
        let has_address = ["tcp", "socket"].into_iter().any(|name| {
            let given = self.field_named(name).filter(|_| dialect.knows(name));
            given.is_some_and(|given| given.member.node.value != Value::Null)
        });
        is_socket || has_address || self.kind(dialect) == Some(EntryKind::Custom)
    }
}
