//! Gives back the bytes of this shell's variables that are not UTF-8. An [`Env`] has only an
//! approximation of them.

use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString},
};

use crate::base::Env;

/// `env` for a child process: what it has from this shell, it has byte for byte.
pub(crate) fn environment(env: &Env) -> BTreeMap<OsString, OsString> {
    let mut exact: BTreeMap<OsString, OsString> = env
        .iter()
        .map(|(name, value)| (name.into(), OsString::from(value)))
        .collect();
    let has_approximation = env
        .iter()
        .any(|(name, value)| is_approximate(name) || is_approximate(value));
    if !has_approximation {
        return exact;
    }
    for (name, value) in std::env::vars_os() {
        let shown_name = name.to_string_lossy().into_owned();
        let Some(given) = env.get(&shown_name) else {
            continue;
        };
        // Several names can have one approximation, and then `env` has the value of only one of
        // them.
        if name.to_str().is_none() || *given == value.to_string_lossy() {
            exact.remove(OsStr::new(&shown_name));
            exact.insert(name, value);
        }
    }
    exact
}

/// The exact form of one of the folders of this shell's PATH. Any other folder is left as it is.
pub(crate) fn path_folder(folder: &str) -> OsString {
    if !is_approximate(folder) {
        return folder.into();
    }
    let path = std::env::var_os("PATH").unwrap_or_default();
    let exact = std::env::split_paths(&path).find(|exact| exact.to_string_lossy() == folder);
    exact.map_or_else(|| folder.into(), OsString::from)
}

fn is_approximate(text: &str) -> bool {
    text.contains(char::REPLACEMENT_CHARACTER)
}
