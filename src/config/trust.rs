//! Whether a client that asks for the user's trust has it for this folder.

use std::path::{Path, PathBuf};

use super::{
    ConfigFile, FileOrigin, file, places,
    repository::repository_of,
    syntax::{self, Node, Value},
};
use crate::{
    base::Host,
    clients::{FolderTrust, Scope, TrustLevel},
    target::config_change::KeyPath,
};

/// A folder that the client does not trust.
#[derive(Clone, Debug)]
pub(crate) struct Distrust {
    pub folder: PathBuf,
    pub reason: DistrustReason,
    /// The file that lists the trusted folders.
    pub list: PathBuf,
    /// Whether the entries of the file are taken to be lost. If not, they are checked all the same.
    pub blocks: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DistrustReason {
    NotListed,
    Refused,
    Variable(&'static str),
}

/// Why the client withholds the servers of the file at `origin`, if it does. `peers` are all of the
/// client's files.
pub(super) fn distrust(
    origin: &FileOrigin,
    peers: &[ConfigFile],
    is_named: bool,
    host: &Host,
) -> Option<Distrust> {
    let rules = origin.dialect.folder_trust.as_ref()?;
    let is_projects = origin.scope == Scope::Project;
    if !is_projects && !rules.withholds_all {
        return None;
    }
    let mut lists = rules.list.iter();
    let list = lists.find_map(|place| places::paths(place, host, &[]).pop())?;
    let folder = &origin.project;
    let reason = match by_variable(rules, host) {
        Some((_, true)) => return None,
        Some((name, false)) => DistrustReason::Variable(name),
        None if is_switched_off(rules, peers) => return None,
        None => match listed_level(rules, &list, origin) {
            Some(TrustLevel::Refused) => DistrustReason::Refused,
            Some(_) => return None,
            None => DistrustReason::NotListed,
        },
    };
    // With no list, the client has never been used here, as in CI. The user's own servers are most
    // likely used from another folder than one that was never asked about.
    let is_in_use = list.exists();
    let blocks = reason != DistrustReason::NotListed || (is_projects && (is_in_use || !is_named));
    (blocks || is_in_use).then(|| Distrust {
        folder: folder.clone(),
        reason,
        list,
        blocks,
    })
}

fn by_variable(rules: &FolderTrust, host: &Host) -> Option<(&'static str, bool)> {
    let mut variables = rules.variables.iter();
    let (name, _, trusts) =
        variables.find(|(name, value, _)| host.variable(name) == Some(value))?;
    Some((name, *trusts))
}

fn is_switched_off(rules: &FolderTrust, peers: &[ConfigFile]) -> bool {
    let path: KeyPath = rules.setting.iter().copied().collect();
    let mut own = peers
        .iter()
        .filter(|file| file.origin.scope != Scope::Project);
    let setting = own.find_map(|file| file.root.as_ref().ok()?.at(&path.0));
    setting.is_some_and(|setting| setting.value == Value::Bool(false))
}

/// The level of the nearest listed folder that speaks for the project.
fn listed_level(rules: &FolderTrust, list: &Path, origin: &FileOrigin) -> Option<TrustLevel> {
    let text = String::from_utf8(file::read(list).ok()?).ok()?;
    let root = syntax::parse(&text, origin.client.dialect.syntax).ok()?;
    let folder = resolved(&origin.project);
    let repository = repository_of(&folder);
    let speaks_for_it = |listed: &Path| {
        if rules.covers_subfolders {
            folder.starts_with(listed)
        } else {
            folder == listed || repository.as_ref().is_some_and(|own| own.is_at(listed))
        }
    };
    let folders = within(&root, rules.key)?;
    // A plain list has only the folders that are trusted.
    let mut plain = folders.items().iter().filter_map(Node::text);
    if plain.any(|listed| speaks_for_it(&resolved(Path::new(listed)))) {
        return Some(TrustLevel::Trusted);
    }
    let levels = folders.members().iter().filter_map(|member| {
        let word = within(&member.node, rules.level_key)?.text()?;
        let (_, level) = rules.levels.iter().find(|(known, _)| *known == word)?;
        let listed = match level {
            TrustLevel::ParentTrusted => Path::new(&member.key).parent()?,
            _ => Path::new(&member.key),
        };
        speaks_for_it(&resolved(listed)).then_some((member.key.len(), *level))
    });
    let (_, level) = levels.max_by_key(|(length, _)| *length)?;
    Some(level)
}

fn within<'a>(node: &'a Node, key: Option<&str>) -> Option<&'a Node> {
    key.map_or(Some(node), |key| node.get(key))
}

fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
