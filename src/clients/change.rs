//! An edit of a config, as the one thing that a trial changes.

use std::sync::Arc;

use super::{
    ConfigFile, Entry, load,
    syntax::{Edit, KeyPath},
};
use crate::{
    evidence::{Evidence, config::ConfigFacts},
    redact::is_secret,
    target::{Change, Endpoint, Target},
};

/// Edits of a config file's text, made one after the other.
#[derive(Clone, Debug, PartialEq)]
pub struct ConfigChange(pub Vec<Edit>);

impl ConfigChange {
    /// The change that makes `edits`, if there are any. Each costs a parse of the file, so there may not be many.
    pub fn of(edits: impl IntoIterator<Item = Edit>) -> Option<Change> {
        let edits: Vec<_> = edits.into_iter().collect();
        (1..=100).contains(&edits.len()).then_some(Change::Config(Self(edits)))
    }

    /// Reads the target and the config facts again, from the edited text.
    pub fn apply(&self, evidence: &mut Evidence) {
        let edited = evidence.config.as_ref().and_then(|facts| Some((facts, self.reread(facts, &evidence.target)?)));
        let Some((before, (facts, mut target))) = edited else { return };
        // An experiment hands over no secret that the client now withholds. The entry is still judged, but not started.
        if !evidence.options.allow.share_env && draws_new_secret(before, &facts, &evidence.target) {
            target.endpoint = Endpoint::Absent;
        }
        (evidence.target, evidence.config) = (target, Some(facts));
    }

    pub fn edited(&self, text: &str, file: &ConfigFile) -> Option<String> {
        self.0.iter().try_fold(text.to_owned(), |text, edit| edit.apply(&text, file.origin.dialect.syntax))
    }

    /// As much of the edited file as the entry's diagnosis needs. Only one entry of a file speaks for all of it.
    pub(super) fn edited_for(&self, facts: &ConfigFacts) -> Option<String> {
        let entry = facts.entry.as_ref().filter(|_| !facts.speaks_for_file);
        let excerpt = entry.and_then(|entry| facts.file.excerpt(entry, &self.0));
        self.edited(excerpt.as_deref().unwrap_or(&facts.file.text), &facts.file)
    }

    pub(super) fn reread(&self, facts: &ConfigFacts, target: &Target) -> Option<(ConfigFacts, Target)> {
        let file = ConfigFile::parse(facts.file.origin.clone(), self.edited_for(facts)?);
        let entry = match &facts.entry {
            Some(entry) => {
                let path = self.0.iter().fold(entry.path.clone(), renamed);
                let (path, member) = file.servers().into_iter().find(|(other, _)| *other == path)?;
                Some(Entry::read(&file, path, member, &target.host))
            }
            None => None,
        };
        let edited = ConfigFacts { file: Arc::new(file), entry, ..facts.clone() };
        let mut new = load::target(&edited, &target.host);
        keep_options(&load::target(facts, &target.host).endpoint, &target.endpoint, &mut new.endpoint);
        Some((edited, new))
    }
}

/// Gives `new` what options such as `--env` and `--header` added to `written` to make `actual`.
fn keep_options(written: &Endpoint, actual: &Endpoint, new: &mut Endpoint) {
    match (written, actual, new) {
        (Endpoint::Command(written), Endpoint::Command(actual), Endpoint::Command(new)) => {
            let added = actual.env.iter().filter(|(name, value)| written.env.get(*name) != Some(value));
            added.for_each(|(name, value)| new.declare(name, value));
            if actual.cwd != written.cwd {
                new.cwd = actual.cwd.clone();
            }
        }
        (Endpoint::Url(written), Endpoint::Url(actual), Endpoint::Url(new)) => {
            let added = actual.headers.iter().filter(|header| !written.headers.contains(header));
            added.for_each(|(name, value)| new.set_header(name, value));
            (new.route, new.login) = (actual.route.clone(), actual.login.clone());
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

fn draws_new_secret(before: &ConfigFacts, after: &ConfigFacts, target: &Target) -> bool {
    let inherited = target.launch().into_iter().flat_map(|launch| launch.env.values()).map(String::as_str);
    let drawn = before.entry.iter().flat_map(Entry::drawn_values).map(|(_, value)| value);
    let had: std::collections::HashSet<_> = inherited.chain(drawn).collect();
    let Some(entry) = &after.entry else { return false };
    // A remote server gets nothing new from the shell at all, whatever it is called.
    entry.drawn_values().any(|(name, value)| !had.contains(value) && (entry.url().is_some() || is_secret(name, value)))
}
