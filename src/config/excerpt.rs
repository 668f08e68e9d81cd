//! A config with only one of its servers, so that trying an edit of each of them does not take
//! quadratic time.

use super::{ConfigFile, Entry, syntax::Node};
use crate::target::config_change::Edit;

impl ConfigFile {
    /// The text without the other servers, if `edits` do not concern them and `entry` reads the
    /// same on its own.
    pub(crate) fn excerpt(&self, entry: &Entry, edits: &[Edit]) -> Option<String> {
        let root = self.root.as_ref().ok()?;
        let servers = root.at(&entry.path.parent().0)?;
        let first = servers.members().first()?;
        let last = servers.members().last()?;
        if !edits.iter().all(|edit| is_local(edit, entry, servers)) {
            return None;
        }
        let parts = [
            self.text.get(..first.key_span.start)?,
            self.text
                .get(entry.member.key_span.start..end_of(&entry.member.node))?,
            self.text.get(end_of(&last.node)..)?,
        ];
        let text = parts.concat();
        // Reading it back catches a YAML alias of another server's value, and TOML tables in an
        // unusual order.
        let short = super::syntax::parse(&text, self.origin.dialect.syntax).ok()?;
        let is_same = short.members().len() == root.members().len()
            && short.at(&entry.path.0)?.to_json() == entry.member.node.to_json();
        if is_same { Some(text) } else { None }
    }
}

/// Whether `edit` concerns none of `servers` but `entry`.
fn is_local(edit: &Edit, entry: &Entry, servers: &Node) -> bool {
    match edit {
        Edit::Rename(path, name) if *path == entry.path => servers.member(name).is_none(),
        _ => edit
            .path()
            .is_some_and(|path| path.parent().0.starts_with(&entry.path.0)),
    }
}

/// Where the last thing inside `node` ends. The span of a TOML table is only its header.
fn end_of(node: &Node) -> usize {
    node.members()
        .iter()
        .map(|member| end_of(&member.node))
        .fold(node.span.end, usize::max)
}
