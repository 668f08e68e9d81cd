//! Nothing that was merely found in a config is started or contacted without the user's word.

use super::Situation;
use crate::{clients::Scope, config::Fate, evidence::entry::LiveEntry, target::Endpoint};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Unapproved {
    /// The entry was found, and nobody has named it.
    Discovered,
    /// It came with the project, and runs a command or sends the values of the user's variables.
    /// Or it is the user's own, and would run the project's code.
    Project,
}

/// Why the entry waits for approval. Until then it gets no `--version` and no DNS look-up either.
pub(crate) fn unapproved(situation: &Situation) -> Option<Unapproved> {
    let live = LiveEntry::of(situation)?;
    if matches!(live.target.endpoint, Endpoint::Absent) {
        return None;
    }
    let is_projects = live.file.origin.scope == Scope::Project && is_risky(live);
    if (is_projects || live.target.project_code.is_some()) && !situation.options.allow.project {
        return Some(Unapproved::Project);
    }
    if situation.options.allow.discovered {
        None
    } else {
        Some(Unapproved::Discovered)
    }
}

fn is_risky(live: LiveEntry) -> bool {
    live.target.launch().is_some()
        || live
            .entry
            .uses()
            .any(|(_, used)| matches!(used.fate, Fate::Expanded(_)))
}
