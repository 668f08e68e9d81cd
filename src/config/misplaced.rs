//! Which of a file's strays get a row, and with what status.

use std::collections::HashMap;

use super::{ConfigFile, Entry, Misplacement, facts::EntryStatus};
use crate::{
    base::{Host, Location},
    clients::Field,
};

/// `loaded` are the entries in the right place, and `winners` says which one counts for each name.
pub(super) fn entries(
    file: &ConfigFile,
    loaded: &[(Entry, EntryStatus)],
    winners: &HashMap<String, Location>,
    host: &Host,
) -> Vec<(Entry, EntryStatus)> {
    let loaded: HashMap<_, _> = loaded.iter().map(|(it, _)| (it.name(), it)).collect();
    let mut found = Vec::new();
    for stray in file.strays() {
        let is_elsewhere = matches!(stray.misplacement, Misplacement::Project(_));
        let winner = winners
            .get(&stray.member.key)
            .filter(|_| !is_elsewhere)
            .cloned();
        let entry = Entry::read(file, stray.path, &stray.member, host);
        let twin = loaded.get(entry.name());
        let is_repeat = twin.is_some_and(|twin| is_same_server(twin, &entry));
        if is_elsewhere && is_repeat {
            continue;
        }
        let switch = entry.off_switch().map(|given| &given.member.key_span);
        let switch = stray.parked_by.as_ref().or(switch);
        let status = match (winner, switch) {
            // People keep one file for two clients, or an old version beside the new one.
            (Some(winner), _) if winner.file == file.origin.path => {
                // With its name written twice, the outer entry's row tells the whole fault.
                let is_wrapped = matches!(stray.misplacement, Misplacement::Neighbour(_))
                    && twin.is_some_and(|twin| twin.settings.is_empty());
                if switch.is_some() || is_wrapped || is_repeat {
                    continue;
                }
                EntryStatus::Misplaced {
                    how: Misplacement::Copy,
                    winner: Some(winner),
                }
            }
            (_, Some(switch)) if !is_elsewhere => EntryStatus::Disabled(file.location(switch)),
            (winner, _) => EntryStatus::Misplaced {
                how: stray.misplacement,
                winner,
            },
        };
        found.push((entry, status));
    }
    found
}

fn is_same_server(one: &Entry, other: &Entry) -> bool {
    strings(one).eq(strings(other))
}

fn strings(entry: &Entry) -> impl Iterator<Item = (Field, &str, &str)> {
    let settings = entry.settings.iter();
    settings.map(|it| (it.field, it.name.as_str(), it.written.as_str()))
}
