//! The files of one plugin that have servers.

mod entries;
mod values;

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

pub(super) use entries::Entries;

use super::{
    Content, Obstacle, Package, Reader,
    document::{Document, text_of},
};
use crate::{
    clients::{
        Dialect,
        packages::{PluginFormat, Plugins},
    },
    config::{ConfigFile, file, syntax::Node},
    target::config_change::KeyPath,
};

const KEY: &str = "mcpServers";

/// One plugin, as its client's index has it.
#[derive(Default)]
pub(super) struct Install {
    pub package: Package,
    /// The folder in which it keeps its data, if that is known.
    pub data: Option<PathBuf>,
    /// The values that the client has saved for its `userConfig`.
    pub saved: Option<Node>,
    /// The `.env` file with the values of its `settings`.
    pub variables: Option<PathBuf>,
    /// The marketplace's file, and the plugin's place in that, which stands in for a manifest.
    pub listing: Option<(PathBuf, KeyPath)>,
}

/// A file, and where the servers are in it. With no place, they are at its top or under the key.
type Holder = (PathBuf, Option<KeyPath>);

/// The files of the plugin's servers, from the highest precedence to the lowest.
pub(super) fn files(mut install: Install, plugins: &Plugins, reader: Reader) -> Vec<ConfigFile> {
    let root = install.package.root.clone();
    let Some((format, manifest_path)) = format_of(&root, plugins) else {
        return Vec::new();
    };
    let dialect = dialect_of(format, reader);
    let mut usual = format.server_files.iter().map(|name| root.join(name));
    let usual = usual.find(|path| path.exists());
    let (path, place) = match (manifest_path, install.listing.take()) {
        (Some(path), _) => (Some(path), KeyPath::default()),
        (None, Some((path, place))) => (Some(path), place),
        (None, None) => (None, KeyPath::default()),
    };
    let manifest = path
        .as_ref()
        .and_then(|it| Document::open(it, dialect.syntax));
    if let (Some(path), None) = (&path, &manifest) {
        return Vec::from_iter(unparsed(
            install.package,
            path,
            usual.is_some(),
            format,
            reader,
        ));
    }
    let described = manifest.as_ref().and_then(|it| it.root.at(&place.0));
    if let Some(name) = described.and_then(|it| text_of(it, "name")) {
        install.package.name = name.to_owned();
    }

    let mut holders = Vec::from_iter(usual.map(|path| (path, None)));
    let mut faults = Vec::new();
    if let Some((manifest, declared)) = manifest.as_ref().zip(described.and_then(|it| it.get(KEY)))
    {
        for part in parts(declared, place.key(KEY)) {
            match holder(manifest, part, &root, format) {
                Ok(holder) => holders.push(holder),
                Err(fault) => faults.push(fault),
            }
        }
        let refusal = refusal(manifest, declared, dialect).filter(|_| format.is_strict);
        install.package.obstacle = install.package.obstacle.or(refusal);
    }
    if holders.is_empty() && faults.is_empty() {
        return Vec::new();
    }

    let (package, entries) = values::configure(install, described, format, plugins, reader);
    let mut seen = HashSet::new();
    let mut files = Vec::new();
    for (path, place) in holders.into_iter().rev() {
        if seen.insert((path.clone(), place.as_ref().map(KeyPath::to_string))) {
            let package = Package {
                content: Content::Entries(entries.at(place)),
                ..package.clone()
            };
            files.push(reader.file(package, &path, format.dialect, file::read(&path)));
        }
    }
    // A refused plugin's servers tell its fault already.
    let is_told = package.obstacle.is_some() && !files.is_empty();
    if let (Some(fault), Some(path), false) = (faults.into_iter().next(), path, is_told) {
        let package = Package {
            obstacle: package.obstacle.clone().or(Some(fault)),
            ..package
        };
        files.push(reader.file(package, &path, format.dialect, file::read(&path)));
    }
    files
}

/// The format that the client takes the folder for, and its manifest if it has one.
pub(super) fn format_of(
    root: &Path,
    plugins: &Plugins,
) -> Option<(&'static PluginFormat, Option<PathBuf>)> {
    let with_manifest = plugins.formats.iter().find_map(|format| {
        let mut paths = format.manifests.iter().map(|name| root.join(name));
        let path = paths.find(|path| path.exists() && has_schema(path, format))?;
        Some((format, Some(path)))
    });
    with_manifest.or(plugins.formats.last().map(|format| (format, None)))
}

fn has_schema(path: &Path, format: &PluginFormat) -> bool {
    format
        .schema
        .is_none_or(|schema| file::read_values(path).is_ok_and(|text| text.contains(schema)))
}

fn dialect_of(format: &PluginFormat, reader: Reader) -> &'static Dialect {
    format.dialect.unwrap_or(&reader.client.dialect)
}

/// A manifest that does not parse costs the whole plugin, which matters if it has servers.
fn unparsed(
    package: Package,
    path: &Path,
    has_server_file: bool,
    format: &PluginFormat,
    reader: Reader,
) -> Option<ConfigFile> {
    let file = reader.file(package, path, format.dialect, file::read(path));
    (has_server_file || file.text.is_empty() || file.text.contains(KEY)).then_some(file)
}

/// `mcpServers` is servers, the path of a file of them, or a list of either.
fn parts(declared: &Node, place: KeyPath) -> Vec<(&Node, KeyPath)> {
    if !declared.is_list() {
        return vec![(declared, place)];
    }
    let items = declared.items().iter().enumerate();
    items.map(|(at, item)| (item, place.index(at))).collect()
}

fn holder(
    manifest: &Document,
    (part, place): (&Node, KeyPath),
    root: &Path,
    format: &PluginFormat,
) -> Result<Holder, Obstacle> {
    if part.is_map() {
        return Ok((manifest.path.clone(), Some(place)));
    }
    let Some(name) = part.text().filter(|_| !format.server_files.is_empty()) else {
        return Err(manifest.mistyped(part, KEY, "an object"));
    };
    if is_bundle(name) {
        let reason = "its server is in a bundle, which the client unpacks itself";
        let advice = "Check the bundle with `mcptriage check --config FILE.mcpb`";
        let unchecked = super::ObstacleKind::unchecked(reason, advice);
        return Err(unchecked.at(manifest.at(&part.span)));
    }
    let path: PathBuf = root.join(name).components().collect();
    if !path.exists() {
        let problem = format!("`{KEY}` names a file that the plugin does not have");
        return Err(manifest.invalid(part, problem, "Add the file, or correct its path"));
    }
    Ok((path, None))
}

fn is_bundle(name: &str) -> bool {
    name.ends_with(".mcpb") || name.ends_with(".dxt")
}

/// The value in the manifest's `mcpServers` for which a strict client refuses the whole plugin.
fn refusal(manifest: &Document, declared: &Node, dialect: &Dialect) -> Option<Obstacle> {
    let mut all = parts(declared, KeyPath::default()).into_iter();
    all.find_map(|(part, _)| match part.text() {
        Some(name) if is_bundle(name) => None,
        Some(name) if name.starts_with("./") && !name.split('/').any(|it| it == "..") => None,
        Some(_) => Some(manifest.invalid(
            part,
            format!("a path in `{KEY}` must start with `./`, and stay in the plugin's folder"),
            "Write it as `./FILE`, from the plugin's folder",
        )),
        None if !part.is_map() => Some(manifest.mistyped(part, KEY, "an object")),
        None => {
            let mut entries = part.members().iter();
            let wrong = entries.find(|entry| !entries::is_well_formed(&entry.node, dialect))?;
            Some(manifest.invalid(
                &wrong.node,
                format!("`{}` in `{KEY}` is not a valid server entry", wrong.key),
                "Give it a `command` with a list of `args`, or a `type` and a `url`, all as strings",
            ))
        }
    })
}
