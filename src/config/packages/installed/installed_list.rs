//! Copilot CLI's plugins.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use super::{BrokenIndex, Store, off_switch, open_index, split_id};
use crate::{
    clients::Syntax,
    config::{
        packages::{
            document::{Document, is_false, items_of, text_of},
            plugin::Install,
        },
        syntax::Node,
    },
};

const CATALOGUES: [&str; 4] = [
    "marketplace.json",
    ".plugin/marketplace.json",
    ".github/plugin/marketplace.json",
    ".claude-plugin/marketplace.json",
];

pub(super) fn installs(store: &Store) -> Result<Vec<Install>, BrokenIndex> {
    let mut packages = BTreeMap::new();
    if let Some(index) = open_index(&store.path.join("config.json"), Syntax::Jsonc)? {
        // Earlier releases wrote the second key.
        let lists = ["installedPlugins", "installed_plugins"].map(|key| items_of(&index.root, key));
        for record in lists.into_iter().flatten() {
            let Some((name, root)) = text_of(record, "name").zip(text_of(record, "cache_path"))
            else {
                continue;
            };
            let mut package = store.package(name, Path::new(root));
            package.sources.push(index.path.clone());
            package.obstacle = store.unread_settings.clone();
            let switch = record
                .member("enabled")
                .filter(|_| is_false(record, "enabled"));
            package.switch = switch.map(|switch| index.at(&switch.key_span));
            let marketplace = text_of(record, "marketplace").unwrap_or_default();
            packages.insert((name.to_owned(), marketplace.to_owned()), package);
        }
    }
    let marketplaces = store.by_name("extraKnownMarketplaces");
    for (id, switch) in store.by_name("enabledPlugins") {
        let (name, marketplace) = split_id(id);
        let key = (name.to_owned(), marketplace.to_owned());
        let known = marketplaces.get(marketplace);
        if let Some(root) = known.and_then(|(_, known)| live_folder(&known.node, name)) {
            packages.insert(key.clone(), store.package(name, &root));
        }
        if let Some(package) = packages.get_mut(&key) {
            package.switch = off_switch(&switch);
        }
    }
    let installs = packages.into_values().map(|package| Install {
        package,
        ..Install::default()
    });
    Ok(installs.collect())
}

/// A plugin of a marketplace on this machine is not copied, but run where it is.
fn live_folder(marketplace: &Node, name: &str) -> Option<PathBuf> {
    let source = marketplace.get("source")?;
    if text_of(source, "source") != Some("directory") {
        return None;
    }
    let folder = Path::new(text_of(source, "path")?);
    let mut paths = CATALOGUES.iter().map(|name| folder.join(name));
    let catalogue = paths.find_map(|path| Document::open(&path, Syntax::Jsonc))?;
    let mut listed = items_of(&catalogue.root, "plugins").iter();
    let plugin = listed.find(|plugin| text_of(plugin, "name") == Some(name))?;
    Some(
        folder
            .join(text_of(plugin, "source")?)
            .components()
            .collect(),
    )
}
