//! Claude Code's plugins.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use super::{BrokenIndex, Store, off_switch, open_index, split_id};
use crate::{
    clients::{Scope, Syntax},
    config::{
        packages::{
            ObstacleKind,
            document::{Document, items_of, members_of, text_of},
            plugin::Install,
        },
        repository::repository_of,
        syntax::{Member, Node},
    },
    target::config_change::KeyPath,
};

pub(super) fn installs(store: &Store) -> Result<Vec<Install>, BrokenIndex> {
    let Some(index) = open_index(&store.path.join("installed_plugins.json"), Syntax::Json)? else {
        return Ok(Vec::new());
    };
    let switches = store.by_name("enabledPlugins");
    let known = Document::open(&store.path.join("known_marketplaces.json"), Syntax::Json);
    let mut marketplaces = HashMap::new();
    let mut installs = Vec::new();
    for plugin in members_of(&index.root, "plugins") {
        let Some(mut install) = install(store, &index, plugin) else {
            continue;
        };
        let package = &mut install.package;
        if package.obstacle.is_none() {
            match (switches.get(plugin.key.as_str()), &store.unread_settings) {
                (Some(switch), _) => package.switch = off_switch(switch),
                (None, Some(obstacle)) => package.obstacle = Some(obstacle.clone()),
                // One that no settings name is off.
                (None, None) => package.switch = Some(index.at(&plugin.key_span)),
            }
        }
        let (name, marketplace) = split_id(&plugin.key);
        let marketplace = marketplaces
            .entry(marketplace)
            .or_insert_with(|| Marketplace::open(known.as_ref()?, marketplace));
        if let Some(marketplace) = marketplace {
            marketplace.apply(name, &mut install);
        }
        installs.push(install);
    }
    Ok(installs)
}

fn install(store: &Store, index: &Document, plugin: &Member) -> Option<Install> {
    // The first version of the file has one record for a plugin, and the second a list.
    let records = match plugin.node.items() {
        [] => std::slice::from_ref(&plugin.node),
        records => records,
    };
    let here = records.iter().filter(|record| counts_here(record, store));
    let here = here.max_by_key(|record| record.get("projectPath").is_some());
    let record = here.or(records.first())?;
    let root = Path::new(text_of(record, "installPath")?);
    let mut package = store.package(split_id(&plugin.key).0, root);
    package.sources.push(index.path.clone());
    if here.is_none() {
        let folder = text_of(record, "projectPath")?.to_owned();
        package.obstacle = Some(ObstacleKind::OtherProject(folder).at(None));
    }
    let is_odd = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    Some(Install {
        package,
        data: Some(
            store
                .path
                .join("data")
                .join(plugin.key.replace(is_odd, "-")),
        ),
        saved: saved_options(store, &plugin.key).cloned(),
        ..Install::default()
    })
}

fn counts_here(record: &Node, store: &Store) -> bool {
    let Some(project) = text_of(record, "projectPath").map(Path::new) else {
        return true;
    };
    let cwd = &store.reader.host.cwd;
    project == cwd || repository_of(cwd).is_some_and(|repository| repository.is_at(project))
}

/// A project's settings have no say, since a value can make the user's plugin run other code.
fn saved_options<'a>(store: &'a Store, id: &str) -> Option<&'a Node> {
    let mut own = store.settings.iter().filter(|it| it.0 != Scope::Project);
    own.find_map(|(_, it)| it.root.get("pluginConfigs")?.get(id)?.get("options"))
}

/// The client's copy of a marketplace's catalogue.
struct Marketplace {
    name: String,
    path: PathBuf,
    /// Each plugin's place in its list, and whether that has servers.
    plugins: HashMap<String, (usize, bool)>,
}

impl Marketplace {
    fn open(known: &Document, name: &str) -> Option<Self> {
        let folder = Path::new(text_of(known.root.get(name)?, "installLocation")?);
        let path = if folder.is_file() {
            folder.to_owned()
        } else {
            folder.join(".claude-plugin/marketplace.json")
        };
        let catalogue = Document::open(&path, Syntax::Json)?;
        let listed = items_of(&catalogue.root, "plugins").iter().enumerate();
        let plugins = listed.filter_map(|(at, plugin)| {
            let has_servers = plugin.get("mcpServers").is_some();
            Some((text_of(plugin, "name")?.to_owned(), (at, has_servers)))
        });
        Some(Self {
            name: name.to_owned(),
            plugins: plugins.collect(),
            path,
        })
    }

    fn apply(&self, plugin: &str, install: &mut Install) {
        match self.plugins.get(plugin) {
            Some((at, true)) => {
                let place = KeyPath::from_iter(["plugins"]).index(*at);
                install.listing = Some((self.path.clone(), place));
            }
            Some((_, false)) => {}
            None => {
                let problem = format!("the marketplace `{}` no longer lists it", self.name);
                let unlisted = ObstacleKind::NotInstalled { problem }.at(None);
                install.package.obstacle.get_or_insert(unlisted);
            }
        }
    }
}
