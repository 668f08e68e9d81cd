//! The edits that bring a misplaced entry to where its client looks.

use crate::{
    clients::Syntax,
    config::{
        ConfigFile, Entry, Misplacement, is_server,
        syntax::{Member, Node},
    },
    evidence::entry::LiveEntry,
    rules::{Finding, View},
    target::config_change::{ConfigChange, Edit, KeyPath},
};

/// Each entry's trial reads the whole file. In a larger block, only the first entry gets one.
const MOST_TRIED: usize = 50;

pub(super) fn with_fix(
    finding: Finding,
    view: &View,
    file: &ConfigFile,
    entry: &Entry,
    how: &Misplacement,
) -> Finding {
    let Ok(root) = &file.root else { return finding };
    let key = file.origin.dialect.key;
    let holder = entry.path.parent();
    let home = match how {
        Misplacement::Neighbour(neighbour) => neighbour.parent(),
        _ => home_of(file, entry),
    };
    let block = root.at(&holder.0).map(Node::members).unwrap_or_default();
    let is_tried = block.len() <= MOST_TRIED || block.first() == Some(&entry.member);
    let is_block = is_tried && !holder.0.is_empty() && is_all_strays(block, root.at(&home.0));
    if is_block && let Some(edits) = renaming(file, root, &holder, &home) {
        return finding
            .fix(format!("Rename `{holder}` to `{key}`"))
            .change(ConfigChange::of(edits));
    }
    let name = entry.name();
    let finding = finding.fix(format!("Move `{name}` straight under `{key}`"));
    if !is_tried || is_refused(view, file, entry) {
        return finding;
    }
    let edits = if is_block {
        moving(file, block, holder, &home)
    } else {
        let only = std::slice::from_ref(&entry.member);
        moving(file, only, entry.path.clone(), &home)
    };
    finding.change(edits.and_then(ConfigChange::of))
}

/// The client's key, in the part of the file that `entry` is in.
fn home_of(file: &ConfigFile, entry: &Entry) -> KeyPath {
    let mut sections = file.sections().into_iter().map(|(path, _)| path);
    let section = sections.find(|path| entry.path.0.starts_with(&path.0));
    section.unwrap_or_default().key(file.origin.dialect.key)
}

fn is_all_strays(block: &[Member], loaded: Option<&Node>) -> bool {
    block.iter().all(|member| {
        is_server(&member.node) && loaded.is_none_or(|loaded| loaded.get(&member.key).is_none())
    })
}

/// The edits that give `holder` the client's key, if that displaces nothing.
fn renaming(file: &ConfigFile, root: &Node, holder: &KeyPath, home: &KeyPath) -> Option<Vec<Edit>> {
    if holder.parent() != home.parent() {
        return None;
    }
    let dialect = file.origin.dialect;
    let rename = Edit::Rename(holder.clone(), dialect.key.to_owned());
    match root.at(&home.0) {
        Some(loaded) if loaded.members().is_empty() => {
            Some(vec![Edit::Remove(home.clone()), rename])
        }
        Some(_) if dialect.syntax != Syntax::Toml => None,
        _ => Some(vec![rename]),
    }
}

/// The edits that take `servers` from `old` and write them under `home`, if no comment is lost.
fn moving(
    file: &ConfigFile,
    servers: &[Member],
    old: KeyPath,
    home: &KeyPath,
) -> Option<Vec<Edit>> {
    let span = file.root.as_ref().ok()?.at(&old.0)?.span.clone();
    serde_json::from_str::<serde::de::IgnoredAny>(file.text.get(span)?).ok()?;
    let added = servers
        .iter()
        .map(|server| Edit::Set(home.key(&server.key), server.node.to_json()));
    Some([Edit::Remove(old)].into_iter().chain(added).collect())
}

/// An entry that the client refuses can cost it the whole file, and so the servers that work now.
fn is_refused(view: &View, file: &ConfigFile, entry: &Entry) -> bool {
    let moved = LiveEntry {
        entry,
        file,
        target: &view.evidence.target,
        client: file.origin.client,
        dialect: file.origin.dialect,
    };
    moved.rejection().is_some()
}
