//! A log knows a server only by its name, which another entry may have too.

use std::{collections::HashMap, path::Path};

use crate::{
    base::Host,
    clients::{Scope, log::LogPlace},
    config::{
        self, Selection,
        facts::{ConfigFacts, EntryStatus},
    },
    rules::client::logged::Namesake,
};

/// The entries in each client's usual places, read only for a config that the user named.
#[derive(Default)]
pub(super) struct Namesakes {
    by_client: HashMap<&'static str, Vec<ConfigFacts>>,
}

impl Namesakes {
    /// `session` is the folder that the client had open, if the `log` says.
    pub(super) fn find(
        &mut self,
        facts: &ConfigFacts,
        log: &LogPlace,
        session: Option<&Path>,
        host: &Host,
    ) -> Option<Namesake> {
        let origin = &facts.file.origin;
        // A check in the home folder is above every project.
        let is_elsewhere =
            origin.scope == Scope::User && session.is_some_and(|folder| folder != origin.project);
        if log.mixes_projects || is_elsewhere {
            return Some(Namesake::InAnotherProject);
        }
        if !facts.is_named || matches!(facts.status, EntryStatus::Merged(_)) {
            return None;
        }
        let usual = self.by_client.entry(origin.client.id).or_insert_with(|| {
            let selection = Selection {
                client: Some(origin.client),
                ..Selection::default()
            };
            config::load(&selection, host).unwrap_or_default()
        });
        let name = facts.live_entry()?.name();
        let used = usual.iter().find(|other| {
            let has_name = other.live_entry().is_some_and(|entry| entry.name() == name);
            has_name && log.holds(other.file.origin.scope)
        })?;
        let path = &used.file.origin.path;
        let is_this_one = path.canonicalize().ok() == origin.path.canonicalize().ok();
        (!is_this_one).then(|| Namesake::InFile(path.clone()))
    }
}
