//! Whether the client starts a package's server.

use std::{
    collections::{HashMap, hash_map},
    sync::Arc,
};

use super::ObstacleKind;
use crate::{
    clients::Field,
    config::{ConfigFile, Entry, facts::EntryStatus},
};

/// The status of each server in `file`, or of the file itself, as far as its package decides that.
pub(in crate::config) fn standing(file: &ConfigFile, server: Option<usize>) -> EntryStatus {
    let Some(package) = &file.origin.package else {
        return EntryStatus::Active;
    };
    let server = server.and_then(|index| file.packaged.get(index));
    let own_switch = server.and_then(|it| package.server_switches.get(&it.member.key));
    if let Some(switch) = package.switch.as_ref().or(own_switch) {
        return EntryStatus::Disabled(switch.clone());
    }
    let own = server.and_then(|it| it.obstacle.as_ref());
    match package.obstacle.as_ref().or(own) {
        Some(obstacle) => EntryStatus::Obstructed(Box::new(obstacle.clone())),
        None => EntryStatus::Active,
    }
}

/// Marks each plugin's server that has the command or the URL of an earlier entry, for a client
/// that drops those. `all` has the entries of each of `files`.
pub(in crate::config) fn drop_duplicates(
    files: &[Arc<ConfigFile>],
    all: &mut [Vec<(Entry, EntryStatus)>],
) {
    if !files.iter().any(|file| gives_way(file)) {
        return;
    }
    let mut first = HashMap::new();
    for (file, entries) in files.iter().zip(all) {
        for (entry, status) in entries {
            let words = address(entry);
            if !matches!(status, EntryStatus::Active) || words.is_empty() {
                continue;
            }
            match first.entry(words) {
                hash_map::Entry::Vacant(free) => {
                    free.insert(file.location(&entry.member.key_span));
                }
                hash_map::Entry::Occupied(winner) if gives_way(file) => {
                    let duplicate = ObstacleKind::Duplicate(winner.get().clone());
                    *status = EntryStatus::Obstructed(Box::new(duplicate.at(None)));
                }
                hash_map::Entry::Occupied(_) => {}
            }
        }
    }
}

fn gives_way(file: &ConfigFile) -> bool {
    let is_packaged = file.origin.package.is_some();
    is_packaged && file.origin.client.plugins().any(|it| it.drops_duplicates)
}

fn address(entry: &Entry) -> Vec<String> {
    let command = entry.settings_of(Field::Command);
    let words = command.chain(entry.settings_of(Field::Args));
    let words = words.chain(entry.url());
    words.map(|word| word.value.clone()).collect()
}
