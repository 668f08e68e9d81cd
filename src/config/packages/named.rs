//! What kind of package a path given to `--config` belongs to.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    Package, Reader, archive,
    bundle::{self, MANIFEST},
    document::Document,
    folder_name,
    options::Saved,
    path_text,
    plugin::{self, Install},
    registry,
};
use crate::{
    base::{Host, files::is_same},
    clients::{
        PROFILES, Profile, Syntax, USUAL,
        packages::{BUNDLE, PluginFormat, Plugins},
    },
    config::{ConfigFile, Selection, file},
};

/// A plugin's file is no further below its folder than this.
const DEEPEST: usize = 3;

/// The files of the package at `path`, read as one that no client has installed. None if `path`
/// is an ordinary config.
pub(in crate::config) fn named(
    path: &Path,
    selection: &Selection,
    host: &Host,
) -> Result<Option<Vec<ConfigFile>>, String> {
    let reader = |usual| Reader {
        client: selection.client.unwrap_or(usual),
        selection,
        host,
    };
    let installs_bundles = PROFILES.iter().find(|client| client.installs_bundles());
    let bundle_reader = reader(installs_bundles.unwrap_or(&USUAL));
    if path.is_file() && has_extension(path, &["mcpb", "dxt"]) {
        return Ok(Some(vec![unpacked(path, bundle_reader)?]));
    }
    if let Some(files) = plugin_files(path, selection, host) {
        return Ok(Some(files));
    }
    let manifest = if path.is_dir() {
        path.join(MANIFEST)
    } else {
        path.to_owned()
    };
    let file = match kind_of(&manifest) {
        Some(Kind::Bundle) => {
            let package = bundle_at(manifest.parent().unwrap_or(path));
            let saved = Saved::default();
            bundle::read(package, &manifest, &manifest, saved, bundle_reader)
        }
        Some(Kind::Listing) => registry::read(&manifest, reader(USUAL)),
        None => return Ok(None),
    };
    Ok(Some(vec![file]))
}

enum Kind {
    Bundle,
    Listing,
}

/// The content decides. The name does for a file that does not parse.
fn kind_of(path: &Path) -> Option<Kind> {
    // A client's own file can be far larger, and is not parsed twice.
    let text = file::read_values(path).ok()?;
    let document = Document::parse(path, text.as_bytes(), Syntax::Jsonc);
    match (document, folder_name(path).as_str()) {
        (Some(document), _) if document.root.get("mcpServers").is_some() => None,
        (Some(document), _) if bundle::is_manifest(&document.root) => Some(Kind::Bundle),
        (Some(document), _) if registry::is_listing(&document.root) => Some(Kind::Listing),
        (Some(_), _) => None,
        (None, _) if text.contains("mcpServers") => None,
        (None, MANIFEST) => Some(Kind::Bundle),
        (None, "server.json") => Some(Kind::Listing),
        (None, _) => None,
    }
}

fn has_extension(path: &Path, endings: &[&str]) -> bool {
    let own = path.extension().unwrap_or_default();
    endings.iter().any(|it| own.eq_ignore_ascii_case(it))
}

fn bundle_at(root: &Path) -> Package {
    Package {
        noun: "bundle",
        name: folder_name(root),
        root: root.to_owned(),
        ..Package::default()
    }
}

fn unpacked(path: &Path, reader: Reader) -> Result<ConfigFile, String> {
    let unpacked = archive::unpack(path)
        .map_err(|error| format!("cannot unpack {}: {error}", path.display()))?;
    let mut package = bundle_at(path);
    package.name = path_text(path.file_stem().unwrap_or_default().as_ref());
    match unpacked {
        Ok(folder) => {
            let manifest = folder.path().join(MANIFEST);
            package.root = folder.path().to_owned();
            package.scratch = Some(Arc::new(folder));
            let saved = Saved::default();
            Ok(bundle::read(package, &manifest, path, saved, reader))
        }
        Err(kind) => {
            package.obstacle = Some(kind.at(None));
            Ok(reader.file(package, path, Some(&BUNDLE), Ok(Vec::new())))
        }
    }
}

/// The files for `path` in the plugin that has it. Its folder or its manifest stands for
/// all of them.
fn plugin_files(path: &Path, selection: &Selection, host: &Host) -> Option<Vec<ConfigFile>> {
    let clients = selection.clients();
    let mut roots: Vec<_> = path.ancestors().skip(1).take(DEEPEST).collect();
    if path.is_dir() {
        roots = vec![path];
    }
    // The outermost comes first, since `.claude-plugin` has a `plugin.json` and is no plugin.
    roots.into_iter().rev().find_map(|root| {
        let candidates = clients.iter().flat_map(|client| {
            let all = client.plugins();
            all.filter_map(move |plugins| Candidate::at(root, client, plugins))
        });
        let mut candidates: Vec<_> = candidates.collect();
        // Several clients also read `.claude-plugin`, and a plain `plugin.json` may be anybody's.
        candidates
            .retain(|it| selection.client.is_some() || it.is_native(root) || it.is_named(path));
        candidates.sort_by_key(|it| (it.manifest != path, !it.is_native(root)));
        let mut candidates = candidates.into_iter();
        candidates.find_map(|candidate| candidate.files(root, path, selection, host))
    })
}

/// A client that would take a folder for a plugin.
struct Candidate {
    client: &'static Profile,
    plugins: &'static Plugins,
    format: &'static PluginFormat,
    manifest: PathBuf,
}

impl Candidate {
    fn at(root: &Path, client: &'static Profile, plugins: &'static Plugins) -> Option<Self> {
        let (format, manifest) = plugin::format_of(root, plugins)?;
        Some(Self {
            client,
            plugins,
            format,
            manifest: manifest?,
        })
    }

    /// Whether the manifest is where this client's own format has it.
    fn is_native(&self, root: &Path) -> bool {
        let own = self.format.manifests.first();
        own.is_some_and(|own| root.join(own) == self.manifest)
    }

    fn is_named(&self, path: &Path) -> bool {
        self.manifest == path
    }

    fn files(
        self,
        root: &Path,
        path: &Path,
        selection: &Selection,
        host: &Host,
    ) -> Option<Vec<ConfigFile>> {
        let reader = Reader {
            client: self.client,
            selection,
            host,
        };
        let package = Package {
            noun: self.plugins.noun,
            name: folder_name(root),
            root: root.to_owned(),
            ..Package::default()
        };
        let install = Install {
            package: package.clone(),
            ..Install::default()
        };
        let mut files = plugin::files(install, self.plugins, reader);
        if path == root || path == self.manifest {
            if files.is_empty() {
                let content = file::read(&self.manifest);
                files.push(reader.file(package, &self.manifest, self.format.dialect, content));
            }
            return Some(files);
        }
        let mut usual = self.format.server_files.iter();
        let is_usual = usual.any(|name| root.join(name) == path);
        files.retain(|file| {
            let is_broken_manifest = file.origin.path == self.manifest && file.root.is_err();
            is_same(&file.origin.path, path) || is_usual && is_broken_manifest
        });
        (!files.is_empty()).then_some(files)
    }
}
