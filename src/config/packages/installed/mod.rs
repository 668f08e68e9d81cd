//! The packages that a client has installed, with a reader for each kind of index.

mod bundles;
mod folders;
mod installed_file;
mod installed_list;
mod settings_table;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use super::{
    Obstacle, ObstacleKind, Package, Reader,
    document::{Document, members_of},
    folder_name,
    plugin::{self, Install},
};
use crate::{
    base::{Host, Location, files::is_same},
    clients::{
        Place, Profile, Scope, Syntax,
        packages::{BUNDLE, Packages, PluginIndex, Plugins},
    },
    config::{
        ConfigFile, Selection,
        discover::folders_in_reach,
        file, places,
        syntax::{Member, Value},
    },
};

/// The files of every package of `client` that brings servers.
pub(in crate::config) fn installed(
    client: &'static Profile,
    selection: &Selection,
    host: &Host,
) -> Vec<ConfigFile> {
    let reader = Reader {
        client,
        selection,
        host,
    };
    let mut files = Vec::new();
    for place in client.places {
        let Some(packages) = place.packages else {
            continue;
        };
        let paths = places::paths(place, host, &[]).into_iter();
        for path in paths.filter(|path| path.exists()) {
            files.extend(match packages {
                Packages::Bundles { settings } => bundles::files(&path, settings, reader),
                Packages::Plugins(plugins) => Store::new(&path, plugins, reader).files(),
            });
        }
    }
    files
}

/// The clients that keep installed packages in a folder that has `path`.
pub(in crate::config) fn keepers_of(
    path: &Path,
    selection: &Selection,
    host: &Host,
) -> Vec<&'static Profile> {
    let Ok(path) = path.canonicalize() else {
        return Vec::new();
    };
    let has_it = |place: &Place| {
        let mut folders = places::paths(place, host, &[]).into_iter();
        folders.any(|folder| folder.canonicalize().is_ok_and(|it| path.starts_with(it)))
    };
    let keeps_it = |client: &&Profile| {
        let mut places = client.places.iter();
        places.any(|place| place.packages.is_some() && has_it(place))
    };
    selection
        .clients()
        .iter()
        .copied()
        .filter(keeps_it)
        .collect()
}

/// Whether `path` is this file of an installed package, or that package's folder.
pub(in crate::config) fn is_meant(file: &ConfigFile, path: &Path) -> bool {
    let package = file.origin.package.as_ref().filter(|it| it.is_installed);
    package.is_some_and(|it| is_same(&file.origin.path, path) || is_same(&it.root, path))
}

/// One place in which a client keeps plugins.
struct Store<'a> {
    path: &'a Path,
    plugins: &'static Plugins,
    reader: Reader<'a>,
    /// The client's settings that exist and parse, from the highest precedence to the lowest.
    settings: Vec<(Scope, Document)>,
    /// What is wrong with the first of the others.
    unread_settings: Option<Obstacle>,
}

/// The index at this path exists, and does not parse.
struct BrokenIndex(PathBuf);

impl<'a> Store<'a> {
    fn new(path: &'a Path, plugins: &'static Plugins, reader: Reader<'a>) -> Self {
        let host = reader.host;
        let mut settings = Vec::new();
        let mut unread_settings = None;
        for place in plugins.settings {
            if place.scope() == Scope::System && !reader.selection.system {
                continue;
            }
            let folders = folders_in_reach(place.reach, &host.cwd, host);
            for path in places::paths(place, host, &folders) {
                match Document::open_settings(&path, reader.client.dialect.syntax) {
                    Ok(document) => settings.extend(document.map(|it| (place.scope(), it))),
                    Err(obstacle) => unread_settings = unread_settings.or(Some(obstacle)),
                }
            }
        }
        Self {
            path,
            plugins,
            reader,
            settings,
            unread_settings,
        }
    }

    fn files(&self) -> Vec<ConfigFile> {
        let installs = match self.plugins.index {
            PluginIndex::InstalledFile => installed_file::installs(self),
            PluginIndex::InstalledList => installed_list::installs(self),
            PluginIndex::SettingsTable => Ok(settings_table::installs(self)),
            PluginIndex::Folders => Ok(folders::installs(self)),
            PluginIndex::Private => Ok(vec![self.undecided()]),
        };
        match installs {
            Ok(installs) => installs.into_iter().flat_map(|it| self.read(it)).collect(),
            Err(BrokenIndex(path)) => {
                let package = self.package(&folder_name(&path), self.path);
                let content = file::read(&path);
                vec![self.reader.file(package, &path, Some(&BUNDLE), content)]
            }
        }
    }

    fn read(&self, install: Install) -> Vec<ConfigFile> {
        let mut package = install.package.clone();
        if package.root.exists() || package.obstacle.is_some() {
            return plugin::files(install, self.plugins, self.reader);
        }
        let reason = "its folder is gone, so it is not known whether it has servers";
        let advice = format!("Install the {} again, or remove it", package.noun);
        package.obstacle = Some(ObstacleKind::unchecked(reason, advice).at(None));
        let root = package.root.clone();
        vec![self.reader.file(package, &root, None, Ok(Vec::new()))]
    }

    /// The plugin in the place itself, whose switch cannot be read.
    fn undecided(&self) -> Install {
        let client = self.reader.client.name;
        let mut package = self.package(&folder_name(self.path), self.path);
        package.is_installed = false;
        let reason = format!("only {client} knows whether it is switched on");
        let advice = "Check it by naming its file with `--config`";
        package.obstacle = Some(ObstacleKind::unchecked(reason, advice).at(None));
        Install {
            package,
            ..Install::default()
        }
    }

    fn package(&self, name: &str, root: &Path) -> Package {
        let settings = self.settings.iter();
        Package {
            noun: self.plugins.noun,
            name: name.to_owned(),
            root: root.to_owned(),
            is_installed: true,
            sources: settings.map(|(_, it)| it.path.clone()).collect(),
            ..Package::default()
        }
    }

    /// The members under `key` in the settings, each from the file with the highest precedence.
    fn by_name(&self, key: &str) -> HashMap<&str, (&Document, &Member)> {
        let mut all = HashMap::new();
        for (_, document) in self.settings.iter().rev() {
            for member in members_of(&document.root, key) {
                all.insert(member.key.as_str(), (document, member));
            }
        }
        all
    }
}

/// The index at `path`, if there is one.
fn open_index(path: &Path, syntax: Syntax) -> Result<Option<Document>, BrokenIndex> {
    match Document::open(path, syntax) {
        None if path.exists() => Err(BrokenIndex(path.to_owned())),
        index => Ok(index),
    }
}

/// The place of a switch such as a member of `enabledPlugins`, if it is off.
fn off_switch(&(document, member): &(&Document, &Member)) -> Option<Location> {
    (member.node.value == Value::Bool(false)).then(|| document.at(&member.key_span))
}

/// The plugin's name and its marketplace's, from `NAME@MARKETPLACE`.
fn split_id(id: &str) -> (&str, &str) {
    id.rsplit_once('@').unwrap_or((id, ""))
}

fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let mut paths = places::children(folder, "");
    paths.retain(|path| path.is_dir());
    paths
}
