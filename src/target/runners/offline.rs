//! Keeps a runner from downloading, or says why that cannot be done.

use std::ops::Range;

use super::{
    Certainty, Download, Reach, Registry,
    grammar::RunnerArguments,
    table::{Offline, RUNNERS},
};
use crate::target::command::WordEdit;

/// What to change in a launch so that a runner uses only what it has.
#[derive(Debug)]
pub(crate) struct Restraint {
    pub variables: &'static [(&'static str, &'static str)],
    pub edits: Vec<WordEdit>,
}

/// Why a runner cannot be kept offline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Leak {
    NoOfflineMode,
    /// Its offline mode does not cover this spec.
    Uncovered(String),
    /// This option undoes it, and cannot be taken out.
    Overridden(&'static str),
    /// It needs this option, and stands where none can be added.
    OptionOutOfReach(&'static str),
    VariablesOutOfReach,
    TooManyRunners,
}

/// What a command line itself says about going offline.
#[derive(Clone, Debug, Default)]
pub(super) struct Conflicts {
    has_offline_option: bool,
    options: Vec<Conflict>,
}

#[derive(Clone, Debug)]
struct Conflict {
    name: &'static str,
    /// `None` if the words may be the server's own, and so must stay.
    positions: Option<Range<usize>>,
}

/// The variables that keep every runner offline.
pub(crate) fn offline_variables() -> impl Iterator<Item = (&'static str, &'static str)> {
    RUNNERS
        .iter()
        .flat_map(|runner| runner.offline.variables)
        .copied()
}

impl Conflicts {
    pub(crate) fn among(arguments: &RunnerArguments, words: &[&str], offline: &Offline) -> Self {
        let mut conflicts = Self::default();
        for given in &arguments.options {
            let is_sure = arguments.is_sure_of(given.positions.start);
            let written = words[given.positions.clone()].join("=");
            if written == "--offline" || Some(written.as_str()) == offline.option {
                conflicts.has_offline_option |= is_sure;
            } else if offline.conflicts.contains(&given.name) {
                let positions = if is_sure {
                    Some(given.positions.clone())
                } else {
                    None
                };
                conflicts.options.push(Conflict {
                    name: given.name,
                    positions,
                });
            }
        }
        conflicts
    }
}

impl Download {
    pub(crate) fn restraint(&self) -> Result<Restraint, Leak> {
        if self.certainty == Certainty::TooMany {
            return Err(Leak::TooManyRunners);
        }
        let edits = match self.offline_edits() {
            // The words may be no command at all, so they are left alone. Variables harm nothing.
            _ if !self.is_sure_to_run() => Vec::new(),
            Ok(edits) => edits,
            Err(_) if self.may_start_unrestrained() => Vec::new(),
            Err(leak) => return Err(leak),
        };
        Ok(Restraint {
            variables: self.kind.offline.variables,
            edits,
        })
    }

    /// The edits that take out the options that would undo the variables, or clash with them.
    pub(crate) fn conflict_removals(&self) -> Result<Vec<(usize, Vec<String>)>, Leak> {
        let mut removals = Vec::new();
        for Conflict { name, positions } in &self.conflicts.options {
            let positions = positions.clone().ok_or(Leak::Overridden(name))?;
            removals.extend(positions.map(|position| (position, Vec::new())));
        }
        Ok(removals)
    }

    fn offline_edits(&self) -> Result<Vec<WordEdit>, Leak> {
        let offline = &self.kind.offline;
        if offline.variables.is_empty() && offline.option.is_none() {
            return Err(Leak::NoOfflineMode);
        }
        if let Some(package) = self
            .unpinned()
            .find(|package| offline.gaps.contains(&package.origin))
        {
            return Err(Leak::Uncovered(package.spec.clone()));
        }
        if let Some(conflict) = self.conflicts.options.first()
            && !self.command.is_editable()
        {
            return Err(Leak::Overridden(conflict.name));
        }
        let mut edits = self.conflict_removals()?;
        let variables_suffice = !offline.variables.is_empty() && self.reach == Reach::Inherited;
        if !variables_suffice && !self.conflicts.has_offline_option {
            match offline.option {
                Some(option) if self.command.is_editable() => {
                    edits.push(self.command.insertion(self.verb, &[option]))
                }
                Some(option) if offline.variables.is_empty() => {
                    return Err(Leak::OptionOutOfReach(option));
                }
                _ => return Err(Leak::VariablesOutOfReach),
            }
        }
        Ok(self.command.edits(edits))
    }

    fn may_start_unrestrained(&self) -> bool {
        let has_own_copies =
            self.unknown_option.is_none() && self.unpinned().all(|package| package.is_installed);
        // An engine pulls only an image that it lacks. Stopping every script that names one would
        // be a false alarm.
        let is_image_in_script = self.registry == Registry::Images && !self.command.is_editable();
        has_own_copies || is_image_in_script && !self.follows_newest()
    }
}
