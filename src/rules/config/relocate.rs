//! The edits that bring a misplaced entry to where its client looks.

use crate::{
    clients::Syntax,
    config::{
        ConfigFile, Entry, Misplacement, is_commented_out, is_server,
        syntax::{Member, Node, Value},
    },
    evidence::entry::LiveEntry,
    rules::{Finding, View},
    target::config_change::{ConfigChange, Edit, KeyPath, PathStep},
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
    let loaded = root.at(&home.0);
    let is_tried = block.len() <= MOST_TRIED || block.first() == Some(&entry.member);
    let is_block = is_tried && !holder.0.is_empty() && is_all_strays(block, loaded);
    if is_block && let Some(edits) = renaming(file, root, &holder, &home) {
        return finding
            .fix(format!("Rename `{holder}` to `{key}`"))
            .change(ConfigChange::of(edits));
    }
    let name = entry.name();
    let finding = finding.fix(format!("Move `{name}` straight under `{key}`"));
    if !is_tried || !has_room(loaded, name) || is_refused(view, file, entry) {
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
        is_server(&member.node) && !is_commented_out(&member.key) && has_room(loaded, &member.key)
    })
}

/// Whether a server called `name` would displace nothing that is under the client's key.
fn has_room(loaded: Option<&Node>, name: &str) -> bool {
    loaded.is_none_or(|loaded| {
        loaded.items().is_empty() && loaded.scalar().is_none() && loaded.get(name).is_none()
    })
}

/// The edits that give `holder` the client's key, if that displaces nothing.
fn renaming(file: &ConfigFile, root: &Node, holder: &KeyPath, home: &KeyPath) -> Option<Vec<Edit>> {
    if holder.parent() != home.parent() {
        return None;
    }
    let dialect = file.origin.dialect;
    let rename = Edit::Rename(holder.clone(), dialect.key.to_owned());
    match member_at(root, home) {
        Some(loaded) if loaded.node.members().is_empty() && !has_comment(file, loaded) => {
            Some(vec![Edit::Remove(home.clone()), rename])
        }
        Some(_) if dialect.syntax != Syntax::Toml => None,
        _ => Some(vec![rename]),
    }
}

/// The edits that take `servers` from `old` and write them under `home`, if nothing is lost.
fn moving(
    file: &ConfigFile,
    servers: &[Member],
    old: KeyPath,
    home: &KeyPath,
) -> Option<Vec<Edit>> {
    let member = member_at(file.root.as_ref().ok()?, &old)?;
    if !is_plain_json(file, member) || !survives_rewriting(&member.node) {
        return None;
    }
    let added = servers
        .iter()
        .map(|server| Edit::Set(home.key(&server.key), server.node.to_json()));
    Some([Edit::Remove(old)].into_iter().chain(added).collect())
}

fn member_at<'a>(root: &'a Node, path: &KeyPath) -> Option<&'a Member> {
    match path.0.split_last()? {
        (PathStep::Key(key), parent) => root.at(parent)?.member(key),
        (PathStep::Index(_), _) => None,
    }
}

/// What stands between a member's key and the end of its value.
fn after_key<'a>(file: &'a ConfigFile, member: &Member) -> &'a str {
    let span = member.key_span.end..member.node.span.end;
    file.text.get(span).unwrap_or_default()
}

/// For a member with no strings in its value.
fn has_comment(file: &ConfigFile, member: &Member) -> bool {
    after_key(file, member).contains(['/', '#'])
}

fn is_plain_json(file: &ConfigFile, member: &Member) -> bool {
    let value = after_key(file, member).trim_start().strip_prefix(':');
    value.is_some_and(|value| serde_json::from_str::<serde::de::IgnoredAny>(value).is_ok())
}

/// A moved value is written anew, which would drop a repeated key and could round a number.
fn survives_rewriting(node: &Node) -> bool {
    match &node.value {
        Value::Number(written) => node.to_json().to_string().eq(written),
        Value::List(items, _) => items.iter().all(survives_rewriting),
        Value::Map(members, _) => {
            members.len() == node.effective_members().len()
                && members.iter().all(|it| survives_rewriting(&it.node))
        }
        Value::Null | Value::Bool(_) | Value::Text(_) => true,
        Value::Unread => false,
    }
}

/// An entry that the client refuses can cost it the whole file, and so the servers that work now.
fn is_refused(view: &View, file: &ConfigFile, entry: &Entry) -> bool {
    let moved = LiveEntry::as_if(entry, file, &view.evidence.target);
    moved.rejection().is_some()
}
