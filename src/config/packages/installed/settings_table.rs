//! Codex's plugins.

use std::path::{Path, PathBuf};

use super::{Store, split_id, subfolders};
use crate::config::packages::{document::is_false, folder_name, plugin::Install};

pub(super) fn installs(store: &Store) -> Vec<Install> {
    let mut installs = Vec::new();
    for (id, (settings, plugin)) in store.by_name("plugins") {
        let (name, marketplace) = split_id(id);
        let versions = store.path.join("cache").join(marketplace).join(name);
        let root = active_version(&versions).unwrap_or(versions);
        let mut package = store.package(name, &root);
        if is_false(&plugin.node, "enabled") {
            package.switch = Some(settings.at(&plugin.key_span));
        }
        installs.push(Install {
            package,
            data: Some(data_folder(store.path, name, marketplace)),
            ..Install::default()
        });
    }
    installs.sort_by(|one, other| one.package.root.cmp(&other.package.root));
    installs
}

/// `local` if that is there, and else the highest.
fn active_version(folder: &Path) -> Option<PathBuf> {
    subfolders(folder).into_iter().max_by_key(|path| {
        let name = folder_name(path);
        (name == "local", semver::Version::parse(&name).ok(), name)
    })
}

fn data_folder(store: &Path, name: &str, marketplace: &str) -> PathBuf {
    let id = format!("{marketplace}\0{name}");
    let digest = ring::digest::digest(&ring::digest::SHA256, id.as_bytes());
    let digits = digest.as_ref().iter().map(|byte| format!("{byte:02x}"));
    store
        .join("data/agent-plugins")
        .join(digits.collect::<String>())
}
