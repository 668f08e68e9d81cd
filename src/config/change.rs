//! What a config and its target become when a change is made.

use std::{borrow::Cow, sync::Arc};

use super::{
    ConfigFile, Entry,
    facts::{ConfigFacts, EntryStatus},
};
use crate::target::{
    Endpoint, Target,
    config_change::{ConfigChange, Edit, KeyPath},
};

impl ConfigChange {
    pub(crate) fn edited(&self, text: &str, file: &ConfigFile) -> Option<String> {
        let mut text = Cow::Borrowed(text);
        for edit in &self.edits {
            text = edit.apply(&text, file.origin.dialect.syntax)?.into();
        }
        Some(text.into_owned())
    }

    /// As much of the edited file as the entry's diagnosis needs. Only one entry of a file speaks
    /// for all of it.
    pub(super) fn edited_for(&self, facts: &ConfigFacts) -> Option<String> {
        let outline = facts.file.outline(facts.entry.as_ref(), &self.edits);
        let file = outline.as_ref().unwrap_or(&facts.file);
        let excerpt = match &facts.entry {
            Some(entry) if !facts.speaks_for_file => file.excerpt(entry, &self.edits),
            _ => None,
        };
        self.edited(excerpt.as_deref().unwrap_or(&file.text), file)
    }

    /// The file that holds the entry afterwards, as far as its diagnosis needs it.
    fn file_for(&self, facts: &ConfigFacts) -> Option<ConfigFile> {
        let text = self.edited_for(facts)?;
        let Some(transfer) = &self.transfer else {
            return Some(ConfigFile::parse(facts.file.origin.clone(), text));
        };
        let whole = facts.destination()?;
        let outline = whole.outline(None, &[]);
        let file = outline.as_ref().unwrap_or(whole);
        let text = transfer
            .edit()
            .apply(&file.text, file.origin.dialect.syntax)?;
        Some(ConfigFile::parse(file.origin.clone(), text))
    }

    /// The config facts and the target, read again from the edited text.
    pub(crate) fn reread(
        &self,
        facts: &ConfigFacts,
        target: &Target,
    ) -> Option<(ConfigFacts, Target)> {
        let file = ConfigFile {
            is_edited: true,
            ..self.file_for(facts)?
        };
        let mut status = match &facts.status {
            EntryStatus::Misplaced { .. } => EntryStatus::Moved,
            status => status.clone(),
        };
        let entry = match &facts.entry {
            Some(entry) => {
                let old = self.edits.iter().fold(entry.path.clone(), renamed);
                let mut servers = file.servers().into_iter();
                let (path, member) = servers.find(|(path, member)| match status {
                    EntryStatus::Moved => member.key == entry.name(),
                    _ => *path == old,
                })?;
                let additions = entry.additions.clone();
                Some(Entry::read_merged(
                    &file,
                    path,
                    &member,
                    additions,
                    &target.host,
                ))
            }
            None => None,
        };
        // What has to be rewritten where it now stands is judged, and started, like any entry.
        let is_refused = |entry: &Entry| entry.rejection(file.origin.dialect).is_some();
        let is_moved = self.edits.iter().any(|edit| matches!(edit, Edit::Move(..)));
        if matches!(status, EntryStatus::Moved)
            && is_moved
            && facts.entry.iter().chain(&entry).any(is_refused)
        {
            status = EntryStatus::Active;
        }
        let dialect = file.origin.dialect;
        if matches!(status, EntryStatus::Active)
            && let Some(switch) = entry.as_ref().and_then(|it| it.heeded_switch(dialect))
        {
            status = EntryStatus::Disabled(file.location(&switch.member.key_span));
        }
        let edited = ConfigFacts {
            file: Arc::new(file),
            entry,
            status,
            ..facts.clone()
        };
        let mut new = edited.target(&target.host);
        keep_options(
            &facts.target(&target.host).endpoint,
            &target.endpoint,
            &mut new.endpoint,
        );
        if let Endpoint::Command(launch) = &mut new.endpoint {
            let earlier = target.launch().into_iter().flat_map(|it| &it.script_fixes);
            launch.script_fixes = earlier.chain(&self.scripts).cloned().collect();
        }
        Some((edited, new))
    }
}

/// Gives `new` what options such as `--env` and `--header` added to `written` to make `actual`.
fn keep_options(written: &Endpoint, actual: &Endpoint, new: &mut Endpoint) {
    match (written, actual, new) {
        (Endpoint::Command(written), Endpoint::Command(actual), Endpoint::Command(new)) => {
            for (name, value) in actual.env.iter() {
                if written.env.get(name) != Some(value) {
                    new.declare(name, value);
                }
            }
            if actual.cwd != written.cwd {
                new.cwd = actual.cwd.clone();
            }
        }
        (Endpoint::Url(written), Endpoint::Url(actual), Endpoint::Url(new)) => {
            for header @ (name, value) in &actual.headers {
                if !written.headers.contains(header) {
                    new.set_header(name, value);
                }
            }
            new.route = actual.route.clone();
            new.login = actual.login.clone();
        }
        _ => {}
    }
}

fn renamed(path: KeyPath, edit: &Edit) -> KeyPath {
    match edit {
        Edit::Rename(old, name) if *old == path => path.parent().key(name),
        _ => path,
    }
}
