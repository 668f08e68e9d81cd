//! Where a client keeps a file, on any platform.

use std::path::{Path, PathBuf};

use super::Dialect;
use crate::base::{Host, Platform};

#[derive(Debug)]
pub struct Place {
    pub base: Base,
    /// Below `base`. A folder name that ends in `*` matches any ending.
    pub path: &'static str,
    pub only_on: Option<Platform>,
    pub role: Role,
    /// The dialect of this one file, where it is not the client's usual one.
    pub dialect: Option<&'static Dialect>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Project,
    Home,
    /// `~/Library/Application Support`, `%APPDATA%`, or the XDG folder.
    AppData,
    /// `$XDG_CONFIG_HOME`, or `~/.config`.
    Xdg,
    /// What a variable names, or else this path in the home folder.
    VariableOr(&'static str, &'static str),
    /// What a variable names, if it is set.
    Variable(&'static str),
    /// A machine-wide folder.
    System {
        linux: &'static str,
        macos: &'static str,
        windows: &'static str,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Read,
    /// While this file exists, the client reads none of lower precedence.
    Replaces {
        confirmed: bool,
    },
    /// People put servers here, and the client never loads them. They belong in the file that is named.
    Mistaken(&'static str),
    /// It holds no servers, only whether each is `enabled`.
    Switches,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Project,
    User,
    System,
}

impl Place {
    pub const fn new(base: Base, path: &'static str) -> Self {
        Self { base, path, only_on: None, role: Role::Read, dialect: None }
    }

    pub const fn on(self, platform: Platform) -> Self {
        Self { only_on: Some(platform), ..self }
    }

    pub const fn role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub const fn written_in(self, dialect: &'static Dialect) -> Self {
        Self { dialect: Some(dialect), ..self }
    }

    pub fn scope(&self) -> Scope {
        match self.base {
            Base::Project => Scope::Project,
            Base::System { .. } => Scope::System,
            _ => Scope::User,
        }
    }

    /// The paths that this place stands for, whether or not they exist. The nearest project folder comes first.
    pub fn paths(&self, host: &Host, project_folders: &[PathBuf]) -> Vec<PathBuf> {
        self.resolve(self.path, host, project_folders)
    }

    /// The same for `path`, which is this place's own with its blanks filled in.
    pub fn resolve(&self, path: &str, host: &Host, project_folders: &[PathBuf]) -> Vec<PathBuf> {
        let bases = match self.base {
            _ if self.only_on.is_some_and(|platform| platform != host.platform) => Vec::new(),
            Base::Project => project_folders.to_vec(),
            base => base.folder(host).into_iter().collect(),
        };
        path.split_terminator('/').fold(bases, |folders, name| match name.strip_suffix('*') {
            Some(prefix) => folders.iter().flat_map(|folder| children(folder, prefix)).collect(),
            None => folders.iter().map(|folder| folder.join(name)).collect(),
        })
    }
}

impl Base {
    fn folder(self, host: &Host) -> Option<PathBuf> {
        let named = |name| variable(host, name).filter(|value| !value.is_empty()).map(|value| host.cwd.join(value));
        let in_home = |path: &str| Some(host.home.as_ref()?.join(path).components().collect());
        match (self, host.platform) {
            (Self::Project, _) => None,
            (Self::Home, _) => host.home.clone(),
            (Self::AppData, Platform::MacOs) => in_home("Library/Application Support"),
            (Self::AppData, Platform::Windows) => named("APPDATA").or_else(|| in_home("AppData/Roaming")),
            (Self::AppData | Self::Xdg, _) => named("XDG_CONFIG_HOME").or_else(|| in_home(".config")),
            (Self::VariableOr(name, path), _) => named(name).or_else(|| in_home(path)),
            (Self::Variable(name), _) => named(name),
            (Self::System { linux: path, .. }, Platform::Linux)
            | (Self::System { macos: path, .. }, Platform::MacOs)
            | (Self::System { windows: path, .. }, Platform::Windows) => (!path.is_empty()).then(|| path.into()),
        }
    }
}

/// A variable of the user's shell.
pub fn variable<'a>(host: &'a Host, name: &str) -> Option<&'a str> {
    crate::base::variable(&host.env, name, host.platform).map(|(_, value)| value)
}

fn children(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let matching = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
    let mut paths: Vec<_> = matching.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
