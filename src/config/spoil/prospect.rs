//! What an entry that its client does not use would start or contact, if the client did.

use std::{borrow::Cow, sync::Arc};

use url::Url;

use crate::config::{
    ConfigFile, Entry, Misplacement,
    facts::{ConfigFacts, EntryStatus},
    syntax,
};
use crate::{
    base::Host,
    clients::{Field, PROFILES},
    target::{Endpoint, Remote, Target},
};

impl ConfigFacts {
    /// The entries that a fix of the config could bring into use: this one, or all those of a file
    /// that does not parse.
    pub(crate) fn prospects(&self, host: &Host) -> Vec<(Self, Target)> {
        let could_be_fixed = match self.status {
            EntryStatus::Active | EntryStatus::Spoiled(_) => true,
            EntryStatus::Misplaced { .. } => !self.is_for_another_project(),
            _ => false,
        };
        match &self.entry {
            _ if !could_be_fixed => Vec::new(),
            Some(_) => vec![self.as_if_used(host)],
            None => self.after_repair(host).unwrap_or_default(),
        }
    }

    /// The facts and the target, whatever keeps the client from using the entry.
    pub(crate) fn as_if_used(&self, host: &Host) -> (Self, Target) {
        let facts = Self {
            status: EntryStatus::Active,
            ..self.clone()
        };
        let mut target = facts.target(host);
        if matches!(target.endpoint, Endpoint::Absent)
            && let Some(url) = self.entry.as_ref().and_then(any_url)
        {
            target.endpoint = Endpoint::Url(Box::new(Remote::new(url)));
        }
        (facts, target)
    }

    fn after_repair(&self, host: &Host) -> Option<Vec<(Self, Target)>> {
        self.file.root.as_ref().err()?;
        let outline = self.file.outline(None, &[]);
        let broken = outline.as_ref().unwrap_or(&self.file);
        let text = syntax::repaired(&broken.text, broken.origin.dialect.syntax)?;
        let file = Arc::new(ConfigFile::parse(broken.origin.clone(), text));
        let strays = file.strays().into_iter().filter(|stray| {
            stray.parked_by.is_none() && !matches!(stray.misplacement, Misplacement::Project(_))
        });
        let strays = strays.map(|stray| (stray.path, Cow::Owned(stray.member)));
        let written = file.servers().into_iter().chain(strays);
        let prospects = written.filter_map(|(path, member)| {
            let entry = Entry::read(&file, path, &member, host);
            if entry.off_switch().is_some() {
                return None;
            }
            let facts = Self {
                file: file.clone(),
                entry: Some(entry),
                ..self.clone()
            };
            Some(facts.as_if_used(host))
        });
        Some(prospects.collect())
    }
}

/// The entry's URL, under any client's name for that.
fn any_url(entry: &Entry) -> Option<Url> {
    let fields = [Field::Url, Field::StreamableUrl];
    let names = PROFILES
        .iter()
        .flat_map(|client| fields.map(|field| client.dialect.name_of(field)));
    let mut written = names.filter_map(|name| entry.member.node.get(name?)?.text());
    let expanded = entry.url().map(|url| url.value.as_str());
    let url = Url::parse(expanded.or_else(|| written.next())?).ok()?;
    matches!(url.scheme(), "http" | "https").then_some(url)
}
