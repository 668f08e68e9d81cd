//! Where a client keeps a file, on any platform.

use super::{Dialect, packages::Packages};
use crate::base::Platform;

#[derive(Debug)]
pub(crate) struct Place {
    pub base: Base,
    /// Below `base`. A name may have one `*` in it, which stands for any text.
    pub path: &'static str,
    pub only_on: Option<Platform>,
    pub role: PlaceRole,
    pub reach: Reach,
    /// Whether the client does not start if this file does not parse, whatever holds for its others.
    pub is_vital: bool,
    /// A variable that, when set to `1` or `true`, keeps the client from reading it.
    pub unless: Option<&'static str>,
    /// A file in the project, or else beside this one. Where that exists, the client reads it and
    /// not this one.
    pub yields_to: Option<&'static str>,
    /// The dialect of this one file, where it is not the client's usual one.
    pub dialect: Option<&'static Dialect>,
    /// With these, it is no config, but a folder in which the client keeps packages.
    pub packages: Option<&'static Packages>,
    /// Another build or profile of the client reads it, and none of the others' files.
    pub edition: Option<Edition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edition {
    Build(&'static str),
    /// One of an editor's profiles, in its usual build or the one that is named.
    Profile(Option<&'static str>),
    /// A program, or a set of settings, that is known only by the folder of its config.
    Folder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Base {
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
pub(crate) enum PlaceRole {
    Read,
    /// While this file exists, the client reads none of lower precedence.
    Replaces {
        confirmed: bool,
    },
    /// People put servers here, and the client never loads them. They belong in the file that is
    /// named.
    Mistaken(&'static str),
    /// It holds no servers, only whether each is `enabled`.
    Switches,
}

/// Where a client looks for a project's file, from the folder that it is started in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    Here,
    /// Up to the root of the repository, if the folder is in one.
    Repository,
    /// The same, but in every folder above if it is in none.
    RepositoryOrEverywhere,
    /// In every folder above.
    Everywhere,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Project,
    User,
    System,
}

impl Place {
    pub(crate) const fn new(base: Base, path: &'static str) -> Self {
        Self {
            base,
            path,
            only_on: None,
            role: PlaceRole::Read,
            reach: Reach::Repository,
            is_vital: false,
            unless: None,
            yields_to: None,
            dialect: None,
            packages: None,
            edition: None,
        }
    }

    pub(crate) const fn on(self, platform: Platform) -> Self {
        Self {
            only_on: Some(platform),
            ..self
        }
    }

    pub(crate) const fn role(self, role: PlaceRole) -> Self {
        Self { role, ..self }
    }

    pub(crate) const fn reach(self, reach: Reach) -> Self {
        Self { reach, ..self }
    }

    pub(crate) const fn vital(self) -> Self {
        Self {
            is_vital: true,
            ..self
        }
    }

    pub(crate) const fn unless(self, variable: &'static str) -> Self {
        Self {
            unless: Some(variable),
            ..self
        }
    }

    pub(crate) const fn yields_to(self, path: &'static str) -> Self {
        Self {
            yields_to: Some(path),
            ..self
        }
    }

    pub(crate) const fn written_in(self, dialect: &'static Dialect) -> Self {
        Self {
            dialect: Some(dialect),
            ..self
        }
    }

    pub(crate) const fn keeps(self, packages: &'static Packages) -> Self {
        Self {
            packages: Some(packages),
            ..self
        }
    }

    pub(crate) const fn edition(self, edition: Edition) -> Self {
        Self {
            edition: Some(edition),
            ..self
        }
    }

    /// The names that its path ends in, unless a variable moves it.
    pub(crate) fn names(&self) -> impl DoubleEndedIterator<Item = &'static str> {
        let usual = match self.base {
            Base::VariableOr(_, usual) => usual,
            _ => "",
        };
        let names = usual.split('/').chain(self.path.split('/'));
        names.filter(|name| !name.is_empty())
    }

    pub(crate) fn scope(&self) -> Scope {
        match self.base {
            Base::Project => Scope::Project,
            Base::System { .. } => Scope::System,
            _ => Scope::User,
        }
    }
}
