//! The paths that a client's [`Place`] stands for on one machine.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

use crate::{
    base::{Host, Platform},
    clients::{Base, Place},
};

/// The paths of `place`, whether or not they exist. The nearest project directory comes first.
pub(crate) fn paths(place: &Place, host: &Host, project_directories: &[PathBuf]) -> Vec<PathBuf> {
    resolve(place, place.path, host, project_directories)
}

/// The same for `path`, which is the place's own with its blanks filled in.
pub(crate) fn resolve(
    place: &Place,
    path: &str,
    host: &Host,
    project_directories: &[PathBuf],
) -> Vec<PathBuf> {
    if place
        .only_on
        .is_some_and(|platform| platform != host.platform)
    {
        return Vec::new();
    }
    let mut paths = match place.base {
        Base::Project => project_directories.to_vec(),
        base => Vec::from_iter(directory_of(base, host)),
    };
    for name in path.split_terminator('/') {
        paths = match name.split_once('*') {
            Some((prefix, _)) => paths
                .iter()
                .flat_map(|parent| children(parent, prefix))
                .filter(|path| path.file_name().is_some_and(|own| fits(name, own)))
                .collect(),
            None => paths.iter().map(|parent| parent.join(name)).collect(),
        };
    }
    paths
}

/// Whether `name` is what a part of a place's path stands for.
pub(super) fn fits(pattern: &str, name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    match pattern.split_once('*') {
        Some((start, end)) => name
            .strip_prefix(start)
            .is_some_and(|rest| rest.ends_with(end)),
        None => name == pattern,
    }
}

fn directory_of(base: Base, host: &Host) -> Option<PathBuf> {
    match (base, host.platform) {
        (Base::Project, _) => None,
        (Base::Home, _) => host.home.clone(),
        (Base::AppData, Platform::MacOs) => in_home("Library/Application Support", host),
        (Base::AppData, Platform::Windows) => {
            directory_of(Base::VariableOr("APPDATA", "AppData/Roaming"), host)
        }
        (Base::AppData | Base::Xdg, _) => {
            directory_of(Base::VariableOr("XDG_CONFIG_HOME", ".config"), host)
        }
        (Base::VariableOr(name, path), _) => named_by(name, host).or_else(|| in_home(path, host)),
        (Base::Variable(name), _) => named_by(name, host),
        (Base::System { linux: path, .. }, Platform::Linux)
        | (Base::System { macos: path, .. }, Platform::MacOs)
        | (Base::System { windows: path, .. }, Platform::Windows) => match path {
            "" => None,
            path => Some(path.into()),
        },
    }
}

fn named_by(variable: &str, host: &Host) -> Option<PathBuf> {
    let value = host.variable(variable).filter(|value| !value.is_empty())?;
    Some(host.cwd.join(value))
}

fn in_home(path: &str, host: &Host) -> Option<PathBuf> {
    Some(host.home.as_ref()?.join(path).components().collect())
}

pub(super) fn children(directory: &Path, prefix: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(directory).into_iter().flatten().flatten();
    let matching = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
    let mut paths: Vec<_> = matching.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
