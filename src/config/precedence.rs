//! Which of a client's entries count, when several files or scopes have a say.

use std::{collections::HashMap, sync::Arc};

use super::{
    ConfigFile, Entry,
    facts::EntryStatus,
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
    let replacement = |index: usize| files.get(replacing.filter(|replacing| *replacing < index)?);

    let mut ranked: Vec<_> = (files.iter().zip(&mut all).enumerate())
        .flat_map(|(index, (file, entries))| {
            entries.iter_mut().map(move |pair| (index, file, pair))
        })
        .collect();
    // What a user's file says about this one project outranks even the project's own file.
    ranked.sort_by_key(|(index, _, (entry, _))| {
        (replacement(*index).is_some(), entry.path.0.len() <= 2)
    });
    let mut winners: HashMap<String, Location> = HashMap::new();
    for (index, file, (entry, status)) in ranked {
        let is_partial = file.origin.dialect.merges && entry.is_partial();
        *status = if let Some(winner) = winners.get(entry.name()) {
            EntryStatus::Shadowed(winner.clone())
        } else if let Some(switch) = entry.off_switch() {
            EntryStatus::Disabled(file.location(&switch.member.key_span))
        } else if let Some(switch) = switched_off.get(entry.name()) {
            EntryStatus::Disabled(switch.clone())
        } else if let Some(other) = replacement(index) {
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
    all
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
        let paths = file
            .origin
            .dialect
            .off_lists
            .iter()
            .map(|keys| keys.iter().copied().collect::<KeyPath>());
        let listed = paths
            .filter_map(|path| section.at(&path.0))
            .flat_map(Node::items);
        names.extend(listed.filter_map(|item| Some((item.text()?, file.location(&item.span)))));
        let switches = section
            .members()
            .iter()
            .filter(|_| file.origin.role == PlaceRole::Switches);
        let off = switches.filter(|it| {
            it.node
                .get("enabled")
                .is_some_and(|on| on.value == Value::Bool(false))
        });
        names.extend(off.map(|switch| (switch.key.as_str(), file.location(&switch.key_span))));
    }
    names
}

impl Entry {
    /// Whether it only adjusts a server that is defined elsewhere.
    fn is_partial(&self) -> bool {
        let adjusts = |key: &str| {
            ["enabled", "settings", "source"].contains(&key)
                || key.contains("time")
                || key.contains("tools")
        };
        !self.fields.is_empty() && self.fields.iter().all(|given| adjusts(&given.member.key))
    }
}
