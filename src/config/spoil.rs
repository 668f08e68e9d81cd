//! Faults that cost more than the entry or the file that they are in.

mod prospect;

use std::sync::Arc;

use super::{
    ConfigFile, Entry, Fate,
    facts::EntryStatus,
    syntax::{BYTE_ORDER_MARK, FaultKind, Node, Value},
    typing::is_of_type,
};
use crate::clients::{Cost, Dialect, Field, PlaceRole, PlaceholderForm, Tolerance};

/// What keeps a client from loading sound entries.
#[derive(Debug)]
pub(crate) struct Spoiler {
    pub file: Arc<ConfigFile>,
    /// None if the file does not parse.
    pub entry: Option<Entry>,
    pub cost: Cost,
}

/// Marks the entries that the client loses to a fault elsewhere. `all` has the entries of each of
/// `files`.
pub(super) fn mark(files: &[Arc<ConfigFile>], all: &mut [Vec<(Entry, EntryStatus)>]) {
    let spoilers: Vec<_> = files
        .iter()
        .zip(&*all)
        .filter_map(|(file, entries)| spoiler(file, entries))
        .map(Arc::new)
        .collect();
    for (file, entries) in files.iter().zip(all) {
        let own = spoilers.iter().find(|each| Arc::ptr_eq(&each.file, file));
        let other = || spoilers.iter().find(|each| each.cost == Cost::AllFiles);
        let Some(spoiler) = own.or_else(other) else {
            continue;
        };
        if own.is_some() && spoiler.entry.is_none() {
            continue;
        }
        for (entry, status) in entries {
            // An entry that is in use reports its own fault, with a fix that can be tried.
            let is_spoiled = match status {
                EntryStatus::Active if file.origin.package.is_some() => true,
                EntryStatus::Active => !entry.spoils(file.origin.dialect),
                _ => own.is_some() && spoiler.is(entry),
            };
            if is_spoiled {
                *status = EntryStatus::Spoiled(spoiler.clone());
            }
        }
    }
}

fn spoiler(file: &Arc<ConfigFile>, entries: &[(Entry, EntryStatus)]) -> Option<Spoiler> {
    let dialect = file.origin.dialect;
    let is_read = matches!(
        file.origin.role,
        PlaceRole::Read | PlaceRole::Replaces { .. }
    );
    // A client that cannot load a package goes on without it.
    if !is_read || file.is_left_out() || file.origin.package.is_some() {
        return None;
    }
    let (entry, cost) = if is_broken(file) && file.origin.is_vital {
        (None, Cost::AllFiles)
    } else if is_broken(file) {
        (None, dialect.strictness.broken_file)
    } else {
        let mut judged = entries.iter().filter(|each| is_judged(&each.1, dialect));
        let (entry, _) = judged.find(|(entry, _)| entry.spoils(dialect))?;
        (Some(entry.clone()), cost_of(&entry.member.node, dialect))
    };
    Some(Spoiler {
        file: file.clone(),
        entry,
        cost,
    })
}

fn is_broken(file: &ConfigFile) -> bool {
    match &file.root {
        // These limits are not the client's.
        Err(fault) if matches!(fault.kind, FaultKind::TooDeep | FaultKind::TooLarge) => false,
        Err(_) => true,
        Ok(_) => file.has_refused_byte_order_mark() || has_refused_outline(file),
    }
}

/// Whether the file, or what should hold its servers, is no object, for a client that checks that.
fn has_refused_outline(file: &ConfigFile) -> bool {
    let dialect = file.origin.dialect;
    let is_wrong = file.root.as_ref().is_ok_and(|root| {
        root.is_list()
            || root
                .get(dialect.key)
                .is_some_and(|servers| !servers.is_map())
    });
    is_wrong && dialect.strictness.wrong_entry == Cost::AllFiles
}

/// Whether the client holds an entry to its schema. One that was merged into another is judged as
/// part of that.
fn is_judged(status: &EntryStatus, dialect: &Dialect) -> bool {
    let is_merged = matches!(status, EntryStatus::Merged(_));
    !is_merged || dialect.strictness.judges_each_file
}

/// What the client loses if `entry` is wrong.
pub(super) fn cost_of(entry: &Node, dialect: &Dialect) -> Cost {
    match dialect.strictness.spoils_file {
        Some(values) if is_of_type(entry, values) => Cost::File,
        _ => dialect.strictness.wrong_entry,
    }
}

impl Spoiler {
    pub(crate) fn is(&self, entry: &Entry) -> bool {
        self.entry.as_ref().is_some_and(|own| {
            own.path == entry.path && own.member.key_span == entry.member.key_span
        })
    }
}

impl ConfigFile {
    pub(crate) fn has_refused_byte_order_mark(&self) -> bool {
        self.origin.dialect.byte_order_mark == Tolerance::Refuses
            && self.text.starts_with(BYTE_ORDER_MARK)
    }
}

impl Entry {
    /// Whether it has a fault that costs other entries too.
    pub(crate) fn spoils(&self, dialect: &Dialect) -> bool {
        let is_breach = || self.breach(dialect).is_some() && !self.is_taken_for_a_switch(dialect);
        cost_of(&self.member.node, dialect) != Cost::Entry
            && (is_breach() || self.lacks_file(dialect))
    }

    pub(super) fn is_taken_for_a_switch(&self, dialect: &Dialect) -> bool {
        let switch = self.given(Field::Enabled);
        dialect.strictness.judges_each_file
            && switch.is_some_and(|given| matches!(given.member.node.value, Value::Bool(_)))
    }

    /// Whether the client insists on a file that a placeholder names, and cannot read it.
    pub(crate) fn lacks_file(&self, dialect: &Dialect) -> bool {
        dialect.variables.needs_files
            && self.uses().any(|(_, used)| {
                used.placeholder.form == PlaceholderForm::File && used.fate == Fate::Unset
            })
    }
}
