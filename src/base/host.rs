//! The machine and the shell that a check runs in.

use std::{collections::BTreeMap, ffi::OsString};

use super::Platform;

pub(crate) type Env = BTreeMap<String, String>;

/// The user's own surroundings, passed in so that pure code can be tested for any platform.
#[derive(Clone, Debug, Default)]
pub(crate) struct Host {
    pub platform: Platform,
    pub home: Option<std::path::PathBuf>,
    pub cwd: std::path::PathBuf,
    /// The environment of the shell that started us.
    pub env: Env,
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
        }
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
