//! Servers that come in a package: a plugin, an extension, an `.mcpb` bundle or a registry's
//! `server.json`.
//!
//! Each reader turns a package into [`ConfigFile`]s whose origin has the [`Package`]. Their entries
//! are then read, started and judged as any other, and point at the lines of the package's files.

mod archive;
mod bundle;
mod document;
mod installed;
mod named;
mod obstacle;
mod options;
mod plugin;
mod registry;
pub(crate) mod scratch;
mod standing;

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

pub(super) use installed::{installed, is_meant, keepers_of};
pub(super) use named::named;
pub(crate) use obstacle::{Obstacle, ObstacleKind};
pub(super) use standing::{drop_duplicates, standing};

use super::{ConfigFile, Fate, FileOrigin, Selection, load::supply, syntax::Member};
use crate::{
    base::{Env, Host, Location},
    clients::{Base, Dialect, Place, Profile},
    target::config_change::KeyPath,
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Package {
    /// Such as `plugin`.
    pub noun: &'static str,
    pub name: String,
    pub root: PathBuf,
    /// Whether the client manages it. If not, the user named a copy that no client has installed.
    pub is_installed: bool,
    /// The values of its settings that its author marks as secret.
    pub secrets: Vec<String>,
    /// What to know about how closely its launch is copied.
    pub approximation: Option<&'static str>,
    /// Where it is switched off.
    switch: Option<Location>,
    /// The same for each of its servers that is switched off by itself.
    server_switches: BTreeMap<String, Location>,
    /// What keeps all of its servers from starting.
    obstacle: Option<Obstacle>,
    content: Content,
    /// What each `${NAME}` stands for.
    values: BTreeMap<String, Fate>,
    /// The variables that the client sets for its servers.
    pub(super) env: Env,
    pub(super) starts_in_root: bool,
    pub(super) cwd_is_from_root: bool,
    /// The files that were read to find and configure it.
    pub(super) sources: Vec<PathBuf>,
    /// A temporary folder that its servers use.
    scratch: Option<Arc<scratch::Scratch>>,
}

/// How the servers are found in a package's file.
#[derive(Clone, Debug)]
enum Content {
    /// They are written as entries, so an edited text can be read again for a trial.
    Entries(plugin::Entries),
    /// They were translated from another format.
    Translated(Vec<PackagedServer>),
}

/// A server of a package, as an entry.
#[derive(Clone, Debug)]
pub(super) struct PackagedServer {
    pub path: KeyPath,
    /// Its key is the name that the client gives the server.
    pub member: Member,
    obstacle: Option<Obstacle>,
}

/// Who reads a package, and on which machine.
#[derive(Clone, Copy)]
struct Reader<'a> {
    client: &'static Profile,
    selection: &'a Selection,
    host: &'a Host,
}

impl Package {
    /// What becomes of a placeholder, written as `text`, that the client fills in for the package.
    pub(super) fn fate_of(&self, text: &str) -> Option<Fate> {
        let name = text.strip_prefix("${")?.strip_suffix('}')?;
        self.values.get(name).cloned()
    }

    /// The servers in one of its files.
    pub(super) fn servers(&self, file: &ConfigFile) -> Vec<PackagedServer> {
        match &self.content {
            Content::Entries(entries) => entries.servers(&self.name, file),
            Content::Translated(servers) => servers.clone(),
        }
    }

    /// Whether its servers are written as entries, among which the client goes by name.
    pub(super) fn has_entries(&self) -> bool {
        matches!(self.content, Content::Entries(_))
    }

    /// Whether a file with no servers is worth a row.
    pub(super) fn is_faulty(&self, file: &ConfigFile) -> bool {
        self.switch.is_none() && (file.root.is_err() || self.obstacle.is_some())
    }

    fn set(&mut self, name: &str, value: impl Into<String>) {
        self.values
            .insert(name.to_owned(), Fate::Expanded(value.into()));
    }
}

impl Default for Content {
    fn default() -> Self {
        Self::Translated(Vec::new())
    }
}

impl Reader<'_> {
    /// One of the files of `package`.
    fn file(
        self,
        package: Package,
        path: &Path,
        dialect: Option<&'static Dialect>,
        content: io::Result<Vec<u8>>,
    ) -> ConfigFile {
        let place = Place {
            dialect,
            ..Place::new(Base::Home, "")
        };
        let origin = FileOrigin {
            package: Some(Arc::new(package)),
            ..FileOrigin::at(path.to_owned(), self.client, &place, self.host)
        };
        ConfigFile::new(supply(origin, self.selection, self.host), content)
    }

    /// The value that `--input` gave for a setting.
    fn input(&self, key: &str) -> Option<&str> {
        let value = self.selection.inputs.get(&format!("input:{key}"))?;
        Some(value)
    }
}

fn path_text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

fn folder_name(path: &Path) -> String {
    path_text(path.file_name().unwrap_or_default().as_ref())
}
