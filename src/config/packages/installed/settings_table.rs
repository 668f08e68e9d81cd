//! Codex's plugins.

use std::path::{Path, PathBuf};

use super::{Store, split_id, subfolders};
use crate::config::{
    packages::{
        document::{is_false, members_of},
        folder_name,
        plugin::Install,
    },
    syntax::Member,
};

pub(super) fn installs(store: &Store) -> Vec<Install> {
    let all_off = store
        .by_name("features")
        .get("plugins")
        .and_then(super::off_switch);
    let mut installs = Vec::new();
    for (id, (settings, plugin)) in store.by_name("plugins") {
        let (name, marketplace) = split_id(id);
        let versions = store.path.join("cache").join(marketplace).join(name);
        let root = active_version(&versions).unwrap_or(versions);
        let mut package = store.package(name, &root);
        let off_switch = |member: &Member| {
            is_false(&member.node, "enabled").then(|| settings.at(&member.key_span))
        };
        package.switch = all_off.clone().or(off_switch(plugin));
        let servers = members_of(&plugin.node, "mcp_servers").iter();
        let switched_off = servers.filter_map(|it| Some((it.key.clone(), off_switch(it)?)));
        package.server_switches = switched_off.collect();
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
