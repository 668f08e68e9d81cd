//! Takes an entry from a file that its client never reads to the one that it does.

use std::{path::Path, sync::Arc};

use super::{ConfigFile, FileOrigin, facts::ConfigFacts, repository::repository_of};
use crate::{
    base::secrets::given,
    clients::{PlaceRole, Scope, Syntax},
    target::config_change::{ConfigChange, Edit, Transfer},
};

/// The file that a mistaken one's servers belong in.
#[derive(Debug)]
pub(super) struct Destination {
    /// What it is taken to be while it does not exist.
    blank: Arc<ConfigFile>,
    /// Whether a secret reaches nobody new there.
    keeps_secrets: bool,
}

impl Destination {
    /// `peers` are all the files that the client may have, whether or not they exist.
    pub(super) fn of(source: &FileOrigin, peers: &[FileOrigin]) -> Option<Self> {
        let PlaceRole::Mistaken(instead) = source.role else {
            return None;
        };
        let origin = peers.iter().find(|it| {
            it.role == PlaceRole::Read
                && it.path.ends_with(instead.trim_start_matches("~/"))
                && it.scope == source.scope
                && it.project == source.project
        })?;
        let real = origin.path.canonicalize().unwrap_or(origin.path.clone());
        let folder = real.parent().filter(|folder| folder.is_dir())?;
        let is_shared = origin.scope == Scope::Project || repository_of(folder).is_some();
        Some(Self {
            blank: Arc::new(ConfigFile::parse(origin.clone(), blank(origin))),
            keeps_secrets: !is_shared && !has_more_readers(&real, &source.path),
        })
    }
}

fn blank(origin: &FileOrigin) -> String {
    match origin.dialect.syntax {
        Syntax::Toml => String::new(),
        _ => format!("{:#}\n", serde_json::json!({ origin.dialect.key: {} })),
    }
}

/// A new file is made for its owner alone.
#[cfg(unix)]
fn has_more_readers(file: &Path, other: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let readers = |path: &Path| path.metadata().map_or(0, |it| it.mode() & 0o044);
    readers(file) & !readers(other) != 0
}

#[cfg(not(unix))]
fn has_more_readers(_file: &Path, _other: &Path) -> bool {
    false
}

impl ConfigFile {
    /// Whether it is as a destination that does not exist is taken to be.
    pub(crate) fn is_blank(&self) -> bool {
        *self.text == blank(&self.origin)
    }
}

impl ConfigFacts {
    /// The file that the entry belongs in, if it is in one that is never read.
    pub(crate) fn destination(&self) -> Option<&Arc<ConfigFile>> {
        let blank = &self.file.destination.as_ref()?.blank;
        let mut existing = self.client_files.iter();
        let existing = existing.find(|file| file.origin.path == blank.origin.path);
        Some(existing.unwrap_or(blank))
    }

    /// The change that takes the entry there. Whoever names a file expects no other to change.
    pub(crate) fn transfer(&self) -> Option<ConfigChange> {
        let entry = self.entry.as_ref().filter(|_| !self.is_named)?;
        let origin = &self.destination()?.origin;
        // An item of a list may have no name, and an input is declared in the entry's own file.
        self.file.root.as_ref().ok()?.member_at(&entry.path)?;
        let clipping = entry.member.node.clip(&self.file.text)?;
        if clipping.text.contains("${input:") {
            return None;
        }
        let transfer = Transfer {
            file: origin.path.clone(),
            to: origin.dialect.key_path().key(entry.name()),
            entry: clipping,
        };
        Some(ConfigChange {
            transfer: Some(Box::new(transfer)),
            ..ConfigChange::new(vec![Edit::Remove(entry.path.clone())])
        })
    }

    /// Whether `transfer` would put a value that may be secret where more people can read it.
    pub(super) fn is_exposed_by(&self, transfer: &Transfer) -> bool {
        let destination = self.file.destination.as_ref();
        !destination.is_some_and(|it| it.keeps_secrets)
            && !given::in_document(&transfer.entry.text).is_empty()
    }
}
