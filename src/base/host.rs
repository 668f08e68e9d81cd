//! The machine and the shell that a check runs in.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{Platform, files};

pub(crate) type Env = BTreeMap<String, String>;

/// The user's own surroundings, passed in so that pure code can be tested for any platform.
#[derive(Clone, Debug, Default)]
pub(crate) struct Host {
    pub platform: Platform,
    pub home: Option<PathBuf>,
    pub cwd: PathBuf,
    /// The environment of the shell that started us.
    pub env: Env,
    /// The configs that are read from here and not from the disk, to check a fix unwritten.
    pub drafts: Vec<(PathBuf, Arc<str>)>,
}

impl Host {
    pub(crate) fn current() -> Self {
        Self {
            platform: Platform::default(),
            home: std::env::home_dir(),
            cwd: std::env::current_dir().unwrap_or_default(),
            env: std::env::vars_os()
                .map(|(name, value)| (lossy(name), lossy(value)))
                .collect(),
            drafts: Vec::new(),
        }
    }

    pub(crate) fn draft_of(&self, config: &Path) -> Option<Arc<str>> {
        let mut drafts = self.drafts.iter();
        let (_, text) = drafts.find(|(path, _)| files::is_same(path, config))?;
        Some(text.clone())
    }

    /// A variable of the user's shell.
    pub(crate) fn variable(&self, name: &str) -> Option<&str> {
        variable(&self.env, name, self.platform).map(|(_, value)| value)
    }
}

/// The entry of `env` called `name`. Windows ignores the case of names.
pub(crate) fn variable<'a>(
    env: &'a Env,
    name: &str,
    platform: Platform,
) -> Option<(&'a str, &'a str)> {
    let ignores_case = platform == Platform::Windows;
    env.iter()
        .map(|(name, value)| (name.as_str(), value.as_str()))
        .find(|&(other, _)| other == name || ignores_case && other.eq_ignore_ascii_case(name))
}

fn lossy(text: OsString) -> String {
    text.to_string_lossy().into_owned()
}
