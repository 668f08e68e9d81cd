//! Which of a client's entries count, when several files or scopes have a say.

use std::{collections::HashMap, sync::Arc};

use super::{
    ConfigFile, Entry,
    facts::EntryStatus,
    filters, is_server,
    merge::Additions,
    misplaced, packages, spoil,
    switches::Switches,
    syntax::{Node, NodeLayout, Value},
};
use crate::{
    base::{Host, Location},
    clients::{Dialect, EntryKind, Field, PlaceRole},
    target::config_change::KeyPath,
};

/// An entry that competes with others of its name.
struct Contender<'a> {
    file: &'a ConfigFile,
    /// The file that the client reads in place of `file`.
    replacement: Option<&'a ConfigFile>,
    entry: &'a mut Entry,
    status: &'a mut EntryStatus,
}

/// The entries of each of one client's `files`, which come in order of precedence.
pub(super) fn entries(files: &[Arc<ConfigFile>], host: &Host) -> Vec<Vec<(Entry, EntryStatus)>> {
    let mut all: Vec<_> = files.iter().map(|file| read(file, host)).collect();
    let switches = Switches::of(files);
    let mut winners: HashMap<String, Location> = HashMap::new();
    for (name, mut rivals) in contenders(files, &mut all) {
        if let Some(winner) = decide(&mut rivals, &switches, host) {
            winners.insert(name, winner);
        }
    }
    packages::drop_duplicates(files, &mut all);
    spoil::mark(files, &mut all);
    for (file, entries) in files.iter().zip(&mut all) {
        if file.is_left_out() {
            leave_out(file, entries, &switches);
        }
        for (entry, status) in &mut *entries {
            if matches!(status, EntryStatus::Active)
                && let Some(ban) = filters::ban(entry, file.origin.client, files)
            {
                *status = EntryStatus::Banned(ban);
            }
        }
        let misplaced = misplaced::entries(file, entries, &winners, host);
        entries.extend(misplaced);
    }
    all
}

/// The entries of each name, from the highest precedence to the lowest.
fn contenders<'a>(
    files: &'a [Arc<ConfigFile>],
    all: &'a mut [Vec<(Entry, EntryStatus)>],
) -> HashMap<String, Vec<Contender<'a>>> {
    let mut replacement = None;
    let mut ranked = Vec::new();
    for (file, entries) in files
        .iter()
        .zip(all)
        .filter(|(file, _)| !file.is_left_out())
    {
        let competing = entries
            .iter_mut()
            .filter(|(_, status)| competes(file, status));
        ranked.extend(competing.map(|(entry, status)| Contender {
            file,
            replacement,
            entry,
            status,
        }));
        if matches!(file.origin.role, PlaceRole::Replaces { .. }) {
            replacement = replacement.or(Some(&**file));
        }
    }
    // What a user's file says about this one project outranks even the project's own file.
    ranked.sort_by_key(|each| (each.replacement.is_some(), !each.is_for_one_project()));
    let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
    for contender in ranked {
        let name = contender.entry.name().to_owned();
        by_name.entry(name).or_default().push(contender);
    }
    by_name
}

/// A package that the client does not load has no claim to a name, and a bundle needs none.
fn competes(file: &ConfigFile, status: &EntryStatus) -> bool {
    let package = file.origin.package.as_ref();
    matches!(status, EntryStatus::Active) && package.is_none_or(|it| it.has_entries())
}

/// Gives each of the entries of one name its status, and returns the place of the one that counts.
fn decide(rivals: &mut [Contender], switches: &Switches, host: &Host) -> Option<Location> {
    if let Some(owner) = rivals.iter().position(Contender::can_be_added_to)
        && rivals.len() > 1
        && rivals.iter().all(|it| it.file.origin.package.is_none())
    {
        return join(rivals, owner, switches, host);
    }
    let mut winner = None;
    for contender in rivals {
        *contender.status = match &winner {
            Some(winner) => EntryStatus::Shadowed(Location::clone(winner)),
            None => contender.own_status(switches),
        };
        if winner.is_none() && !contender.gives_way() {
            winner = Some(contender.location());
        }
    }
    winner
}

/// Adds the fields of all the others to the entry at `owner`.
fn join(
    rivals: &mut [Contender],
    owner: usize,
    switches: &Switches,
    host: &Host,
) -> Option<Location> {
    let switch = rivals.iter().find_map(|each| {
        let given = each.entry.given(Field::Enabled)?;
        Some(each.file.location(&given.member.key_span))
    });
    let (above, rest) = rivals.split_at_mut_checked(owner)?;
    let (owner, below) = rest.split_first_mut()?;
    let additions = Additions {
        above: above.iter().map(Contender::addition).collect(),
        below: below.iter().map(Contender::addition).collect(),
    };
    let Entry { path, member, .. } = &*owner.entry;
    *owner.entry = Entry::read_merged(owner.file, path.clone(), member, additions, host);
    *owner.status = match (owner.own_status(switches), switch) {
        (EntryStatus::Disabled(_), Some(switch)) => EntryStatus::Disabled(switch),
        (status, _) => status,
    };
    for other in above.iter_mut().chain(below) {
        *other.status = EntryStatus::Merged(owner.location());
    }
    Some(owner.location())
}

impl Contender<'_> {
    fn dialect(&self) -> &'static Dialect {
        self.file.origin.dialect
    }

    fn location(&self) -> Location {
        self.file.location(&self.entry.member.key_span)
    }

    fn is_for_one_project(&self) -> bool {
        let projects = self
            .dialect()
            .projects_key
            .map(|key| KeyPath::default().key(key));
        projects.is_some_and(|projects| self.entry.path.0.starts_with(&projects.0))
    }

    /// Its status if no other entry outranks it.
    fn own_status(&self, switches: &Switches) -> EntryStatus {
        if let Some(switch) = self.entry.heeded_switch(self.dialect()) {
            EntryStatus::Disabled(self.file.location(&switch.member.key_span))
        } else if let Some(switch) = switches.off(self.entry.name(), self.file.origin.scope) {
            EntryStatus::Disabled(switch.clone())
        } else if let Some(other) = self.replacement {
            EntryStatus::Replaced {
                by: other.origin.path.clone(),
                confirmed: other.origin.role == CERTAIN,
            }
        } else if let Some(other) = &self.file.origin.yields_to
            && other.exists()
        {
            EntryStatus::Replaced {
                by: other.clone(),
                confirmed: true,
            }
        } else if self.is_a_reference() || self.can_be_partial() && self.entry.is_partial() {
            EntryStatus::Partial
        } else {
            EntryStatus::Active
        }
    }

    fn is_a_reference(&self) -> bool {
        let field = self.dialect().refers_with;
        field.is_some_and(|name| self.entry.field_named(name).is_some())
    }

    fn can_be_partial(&self) -> bool {
        self.dialect().merges || self.dialect().strictness.endpoint_is_optional
    }

    /// Whether the client goes on to the next entry of its name.
    fn gives_way(&self) -> bool {
        matches!(
            self.status,
            EntryStatus::Partial | EntryStatus::Replaced { .. }
        ) || (self.dialect().strictness.falls_back && self.entry.breach(self.dialect()).is_some())
    }

    /// Whether the others of its name can be merged into it. Those above it then change nothing
    /// that could run a project's code under the name of the user's entry.
    fn can_be_added_to(&self) -> bool {
        self.dialect().merges && !self.entry.is_partial() && !self.is_refused_alone()
    }

    fn is_refused_alone(&self) -> bool {
        let dialect = self.dialect();
        dialect.strictness.judges_each_file && self.entry.breach(dialect).is_some()
    }

    /// What the client keeps of it when it merges.
    fn addition(&self) -> Node {
        let mut node = self.entry.member.node.clone();
        if self.is_refused_alone() {
            let switch = node
                .member("enabled")
                .filter(|_| self.entry.is_taken_for_a_switch(self.dialect()));
            node.value = Value::Map(Vec::from_iter(switch.cloned()), NodeLayout::Brackets);
        }
        node
    }
}

/// Gives the entries of a file that the client passes over their status.
fn leave_out(file: &ConfigFile, entries: &mut [(Entry, EntryStatus)], switches: &Switches) {
    for (entry, status) in entries {
        let own = entry.off_switch().filter(|_| is_server(&entry.member.node));
        let own = own.map(|given| file.location(&given.member.key_span));
        let switch = own.or_else(|| switches.off(entry.name(), file.origin.scope).cloned());
        *status = match switch {
            _ if file.origin.is_out_of_reach => EntryStatus::OutOfReach,
            Some(switch) => EntryStatus::Disabled(switch),
            None => EntryStatus::Untrusted,
        };
    }
}

const CERTAIN: PlaceRole = PlaceRole::Replaces { confirmed: true };

fn read(file: &ConfigFile, host: &Host) -> Vec<(Entry, EntryStatus)> {
    let entries = file
        .servers()
        .into_iter()
        .map(|(path, member)| Entry::read(file, path, &member, host));
    let statuses = (0..).map(|index| packages::standing(file, Some(index)));
    entries
        .zip(statuses)
        .filter(|(entry, _)| entry.kind(file.origin.dialect) != Some(EntryKind::BuiltIn))
        .collect()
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
    ["enabled", "remote", "settings", "source"].contains(&key)
        || key.contains("time")
        || key.contains("tools")
}
