//! Which of a client's entries count, when several files or scopes have a say.

use std::{collections::HashMap, sync::Arc};

use super::{
    ConfigFile, Entry, Misplacement,
    facts::EntryStatus,
    strays::Stray,
    syntax::{Node, Value},
};
use crate::{
    base::{Host, Location},
    clients::{EntryKind, PlaceRole},
    target::config_change::KeyPath,
};

/// The entries of each of one client's `files`, which come in order of precedence.
pub(super) fn entries(files: &[Arc<ConfigFile>], host: &Host) -> Vec<Vec<(Entry, EntryStatus)>> {
    let mut all: Vec<_> = files.iter().map(|file| read(file, host)).collect();
    let switched_off: HashMap<_, _> = files.iter().flat_map(|file| switched_off(file)).collect();
    let replacing = files
        .iter()
        .position(|file| matches!(file.origin.role, PlaceRole::Replaces { .. }));

    let mut ranked = Vec::new();
    for (index, (file, entries)) in files.iter().zip(&mut all).enumerate() {
        let replacement = match replacing {
            Some(replacing) if replacing < index => files.get(replacing),
            _ => None,
        };
        for (entry, status) in entries {
            ranked.push((file, replacement, entry, status));
        }
    }
    // What a user's file says about this one project outranks even the project's own file.
    ranked
        .sort_by_key(|(_, replacement, entry, _)| (replacement.is_some(), entry.path.0.len() <= 2));
    let mut winners: HashMap<String, Location> = HashMap::new();
    for (file, replacement, entry, status) in ranked {
        let is_partial = file.origin.dialect.merges && entry.is_partial();
        *status = if let Some(winner) = winners.get(entry.name()) {
            EntryStatus::Shadowed(winner.clone())
        } else if let Some(switch) = entry.off_switch() {
            EntryStatus::Disabled(file.location(&switch.member.key_span))
        } else if let Some(switch) = switched_off.get(entry.name()) {
            EntryStatus::Disabled(switch.clone())
        } else if let Some(other) = replacement {
            EntryStatus::Replaced {
                by: other.origin.path.clone(),
                confirmed: other.origin.role == CERTAIN,
            }
        } else if is_partial {
            EntryStatus::Partial
        } else {
            EntryStatus::Active
        };
        if !matches!(status, EntryStatus::Partial) {
            winners
                .entry(entry.name().to_owned())
                .or_insert_with(|| file.location(&entry.member.key_span));
        }
    }
    for (file, entries) in files.iter().zip(&mut all) {
        let strays = file.strays().into_iter();
        entries.extend(strays.filter_map(|stray| misplaced(file, stray, &winners, host)));
    }
    all
}

/// The entry of `stray`, unless it is only a copy. People do keep one file for two clients, with
/// the same servers under both keys.
fn misplaced(
    file: &ConfigFile,
    stray: Stray,
    winners: &HashMap<String, Location>,
    host: &Host,
) -> Option<(Entry, EntryStatus)> {
    let winner = winners.get(&stray.member.key).cloned();
    let is_elsewhere = matches!(stray.misplacement, Misplacement::Project(_));
    if let Some(winner) = &winner
        && (is_elsewhere || winner.file == file.origin.path)
    {
        return None;
    }
    let entry = Entry::read(file, stray.path, &stray.member, host);
    let switch = entry.off_switch().map(|given| &given.member.key_span);
    let status = match stray.parked_by.as_ref().or(switch) {
        Some(switch) if !is_elsewhere => EntryStatus::Disabled(file.location(switch)),
        _ => EntryStatus::Misplaced {
            how: stray.misplacement,
            winner,
        },
    };
    Some((entry, status))
}

const CERTAIN: PlaceRole = PlaceRole::Replaces { confirmed: true };

fn read(file: &ConfigFile, host: &Host) -> Vec<(Entry, EntryStatus)> {
    let entries = file
        .servers()
        .into_iter()
        .map(|(path, member)| Entry::read(file, path, member, host));
    let servers =
        entries.filter(|entry| entry.kind(file.origin.dialect) != Some(EntryKind::BuiltIn));
    servers.map(|entry| (entry, EntryStatus::Active)).collect()
}

/// The servers that `file` switches off by name.
fn switched_off(file: &ConfigFile) -> Vec<(&str, Location)> {
    let mut names = Vec::new();
    for (_, section) in file.sections() {
        for keys in file.origin.dialect.off_lists {
            let path: KeyPath = keys.iter().copied().collect();
            let items = section.at(&path.0).map(Node::items).unwrap_or_default();
            for item in items {
                if let Some(name) = item.text() {
                    names.push((name, file.location(&item.span)));
                }
            }
        }
        if file.origin.role == PlaceRole::Switches {
            for switch in section.members() {
                let enabled = switch.node.get("enabled");
                if enabled.is_some_and(|enabled| enabled.value == Value::Bool(false)) {
                    names.push((switch.key.as_str(), file.location(&switch.key_span)));
                }
            }
        }
    }
    names
}

impl Entry {
    /// Whether it only adjusts a server that is defined elsewhere.
    fn is_partial(&self) -> bool {
        !self.fields.is_empty()
            && self
                .fields
                .iter()
                .all(|given| only_adjusts(&given.member.key))
    }
}

fn only_adjusts(key: &str) -> bool {
    ["enabled", "settings", "source"].contains(&key)
        || key.contains("time")
        || key.contains("tools")
}
