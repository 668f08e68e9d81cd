//! The part of a config that a trial needs, so that trying an edit of each server takes neither
//! quadratic time nor a copy of a large file for each.

use super::{
    ConfigFile, Entry,
    syntax::{self, Node, Span, Value},
};
use crate::target::config_change::{Edit, KeyPath};

impl ConfigFile {
    /// A large file without its bulk, and without the settings of projects that concern neither
    /// `entry` nor `edits`. `None` for a file of ordinary size.
    pub(super) fn outline(&self, entry: Option<&Entry>, edits: &[Edit]) -> Option<Self> {
        let syntax = self.origin.dialect.syntax;
        if !syntax::is_large(&self.text, syntax) {
            return None;
        }
        let Ok(root) = &self.root else {
            let text = syntax::without_bulk(&self.text, syntax)?;
            return Some(Self::parse(self.origin.clone(), text));
        };
        let sections = self.sections();
        let own = sections.iter().map(|(path, _)| path);
        let wanted: Vec<&KeyPath> = own
            .chain(entry.map(|entry| &entry.path))
            .chain(edits.iter().filter_map(Edit::path))
            .collect();
        let mut cuts = unread(root);
        // Neighbours that are not wanted become one project, since there may be very many.
        let mut unwanted: Option<Span> = None;
        for (path, project) in self.projects() {
            let span = &project.node.span;
            if wanted.iter().any(|wanted| wanted.0.starts_with(&path.0)) {
                cuts.extend(unwanted.take());
                cuts.extend(unread(&project.node));
            } else {
                unwanted.get_or_insert(span.clone()).end = span.end;
            }
        }
        cuts.extend(unwanted);
        cuts.sort_by_key(|cut| cut.start);
        let mut text = String::new();
        let mut done = 0;
        for cut in cuts {
            text.extend([self.text.get(done..cut.start)?, "{}"]);
            done = cut.end;
        }
        text.push_str(self.text.get(done..)?);
        Some(Self::parse(self.origin.clone(), text))
    }

    /// The text without the other servers, if `edits` do not concern them and `entry` reads the
    /// same on its own.
    pub(crate) fn excerpt(&self, entry: &Entry, edits: &[Edit]) -> Option<String> {
        let root = self.root.as_ref().ok()?;
        let servers = root.at(&entry.path.parent().0)?;
        let first = servers.members().first()?;
        let last = servers.members().last()?;
        let own = servers.member(entry.name())?;
        if !edits.iter().all(|edit| is_local(edit, entry, servers)) {
            return None;
        }
        let parts = [
            self.text.get(..first.key_span.start)?,
            self.text.get(own.extent())?,
            self.text.get(last.node.end()..)?,
        ];
        let text = parts.concat();
        // Reading it back catches a YAML alias of another server's value, and TOML tables in an
        // unusual order.
        let short = syntax::parse(&text, self.origin.dialect.syntax).ok()?;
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

/// The spans of the members of `section` that were not read.
fn unread(section: &Node) -> Vec<Span> {
    let nodes = section.members().iter().map(|member| &member.node);
    nodes
        .filter(|node| node.value == Value::Unread)
        .map(|node| node.span.clone())
        .collect()
}
