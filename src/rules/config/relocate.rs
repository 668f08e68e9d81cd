//! The edits that bring a misplaced entry to where its client looks.

use crate::{
    clients::{Layout, Syntax},
    config::{
        ConfigFile, Entry, Misplacement, is_commented_out, is_server,
        syntax::{Member, Node},
    },
    rules::Finding,
    target::config_change::{ConfigChange, Edit, KeyPath},
};

/// Each entry's trial reads the whole file. In a larger block, only the first entry gets one.
const MOST_TRIED: usize = 50;

pub(super) fn with_fix(
    finding: Finding,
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
    if file.origin.dialect.layout == Layout::List {
        return into_list(finding, file, entry, &home);
    }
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
    if !is_tried || !has_room(loaded, name) {
        return finding;
    }
    let edits = if is_block {
        moving_all(file, root, holder, &home)
    } else {
        Some(vec![Edit::Move(entry.path.clone(), home.key(name))])
    };
    finding.change(edits.and_then(ConfigChange::of))
}

/// Only a whole list is moved, and only to a free place.
fn into_list(finding: Finding, file: &ConfigFile, entry: &Entry, home: &KeyPath) -> Finding {
    let Ok(root) = &file.root else { return finding };
    let holder = entry.path.parent();
    let is_list = root.at(&holder.0).is_some_and(Node::is_list);
    let is_free = root.at(&home.0).is_none();
    match renaming(file, root, &holder, home) {
        Some(edits) if is_list && is_free => finding
            .fix(format!("Rename `{holder}` to `{home}`"))
            .change(ConfigChange::of(edits)),
        _ => finding.fix(format!(
            "Make `{}` an item of the list `{home}`, with a `name`",
            entry.name()
        )),
    }
}

/// The client's key, in the part of the file that `entry` is in.
fn home_of(file: &ConfigFile, entry: &Entry) -> KeyPath {
    let mut sections = file.sections().into_iter().map(|(path, _)| path);
    let section = sections.find(|path| entry.path.0.starts_with(&path.0));
    let keys = file.origin.dialect.key.split('.');
    keys.fold(section.unwrap_or_default(), |path, key| path.key(key))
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
    let rename = Edit::Rename(holder.clone(), dialect.key.rsplit('.').next()?.to_owned());
    match root.member_at(home) {
        Some(loaded) if loaded.node.members().is_empty() && !loaded.has_own_comment(&file.text) => {
            Some(vec![Edit::Remove(home.clone()), rename])
        }
        Some(_) if dialect.syntax != Syntax::Toml => None,
        _ => Some(vec![rename]),
    }
}

/// The edits that take each server in `holder` to `home`. The holder goes too, unless a comment
/// would go with it.
fn moving_all(
    file: &ConfigFile,
    root: &Node,
    holder: KeyPath,
    home: &KeyPath,
) -> Option<Vec<Edit>> {
    let block = root.member_at(&holder)?;
    let names = block.node.members().iter().map(|server| &server.key);
    let mut edits: Vec<_> = names
        .map(|name| Edit::Move(holder.key(name), home.key(name)))
        .collect();
    if file.origin.dialect.syntax != Syntax::Toml && !block.has_own_comment(&file.text) {
        edits.push(Edit::Remove(outermost(file, root, holder, home)));
    }
    Some(edits)
}

/// `holder`, or the object around it that holds nothing else. Left empty, that may be taken for a
/// server.
fn outermost(file: &ConfigFile, root: &Node, holder: KeyPath, home: &KeyPath) -> KeyPath {
    let parent = holder.parent();
    let is_wrapper = root.member_at(&parent).is_some_and(|around| {
        around.node.members().len() == 1 && !around.has_own_comment(&file.text)
    });
    if is_wrapper && !home.0.starts_with(&parent.0) {
        outermost(file, root, parent, home)
    } else {
        holder
    }
}

/// The edits that make an object of the list at `list`, if each item has a name of its own.
pub(super) fn out_of_list(file: &ConfigFile, list: &KeyPath) -> Option<Vec<Edit>> {
    let holder = file.root.as_ref().ok()?.member_at(list)?;
    match file.origin.dialect.syntax {
        Syntax::Toml => {
            let items = holder.node.items().iter();
            let names = items.map(|item| {
                let name = item.get("name")?.text()?;
                Some(Edit::Remove(list.key(name).key("name")))
            });
            return [Some(Edit::Merge(list.clone()))]
                .into_iter()
                .chain(names)
                .collect();
        }
        Syntax::Yaml => return None,
        _ if !holder.node.is_list() || holder.has_own_comment(&file.text) => return None,
        _ => {}
    }
    let mut edits = vec![Edit::Set(list.clone(), serde_json::json!({}))];
    for item in holder.node.items() {
        if is_server(item) {
            let path = list.key(item.get("name")?.text()?);
            edits.push(Edit::Paste(path.clone(), item.clip(&file.text)?));
            edits.push(Edit::Remove(path.key("name")));
            continue;
        }
        let [server] = item.members() else {
            return None;
        };
        if item.has_own_comment(&file.text) {
            return None;
        }
        edits.push(Edit::Paste(
            list.key(&server.key),
            server.node.clip(&file.text)?,
        ));
    }
    Some(edits)
}
