//! What must hold of the readers of plugins, extensions, bundles and listings.

use std::{
    fs,
    io::{Cursor, Write},
    path::Path,
};

use walkdir::WalkDir;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{host_in, names_a_file, report};
use crate::{base::Host, config::Selection, engine, policy::Options, rules::Investigation};

/// A plugin that every client's index can point at.
const PLUGIN: &str = ".codex/plugins/cache/acme/kit/local";

/// The files in [`PLUGIN`] that `--config` takes.
const MANIFESTS: [&str; 6] = [
    ".claude-plugin/plugin.json",
    ".codex-plugin/plugin.json",
    "gemini-extension.json",
    "plugin.json",
    "mcp.json",
    ".mcp.json",
];

/// The files by which clients find and configure what they have installed.
const INDEXES: [&str; 10] = [
    ".claude/plugins/installed_plugins.json",
    ".claude/plugins/known_marketplaces.json",
    ".claude/settings.json",
    ".config/Claude/Claude Extensions/kit/manifest.json",
    ".config/Claude/Claude Extensions Settings/kit.json",
    ".copilot/config.json",
    ".copilot/settings.json",
    ".gemini/extensions/extension-enablement.json",
    ".gemini/extensions/kit/gemini-extension.json",
    "catalogue/.claude-plugin/marketplace.json",
];

/// Any text can be each manifest, index and listing at once: it is read, judged and reported.
/// `$HOME` in it is the folder that has them.
pub fn package(input: &[u8]) {
    if names_a_file(input) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path();
    let escaped = serde_json::to_string(home).unwrap();
    let text = String::from_utf8_lossy(input).replace("$HOME", escaped.trim_matches('"'));
    let manifests = MANIFESTS.map(|name| home.join(PLUGIN).join(name));
    let alone = ["bundle/manifest.json", "listing/server.json"].map(|name| home.join(name));
    let indexes = INDEXES.map(|name| home.join(name));
    for path in manifests.iter().chain(&alone).chain(&indexes) {
        write(path, &text);
    }
    write(&home.join(".codex/config.toml"), "[plugins.\"kit@acme\"]\n");

    let host = host_in(home);
    let discovered = engine::load(&Selection::default(), &host, &Options::default());
    report(&discovered.unwrap_or_default());
    for path in &alone {
        report(&named(path, &host));
    }
    report(&named(&manifests[input.len() % MANIFESTS.len()], &host));
}

/// Any bytes can be an `.mcpb` file, and any lines the names in one. What is unpacked has no link,
/// and is removed.
pub fn archive(input: &[u8]) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kit.mcpb");
    let packed = pack(&String::from_utf8_lossy(input));
    let mut damaged = packed.clone();
    let at = input.iter().map(|byte| usize::from(*byte)).sum::<usize>() % damaged.len();
    damaged[at] ^= 0xff;
    for bytes in [input, &packed, &damaged] {
        fs::write(&path, bytes).unwrap();
        let servers = named(&path, &host_in(folder.path()));
        report(&servers);
        let facts = servers.first().and_then(|server| server.config.as_ref());
        let package = facts.and_then(|facts| facts.file.origin.package.as_ref());
        let Some(root) = package.map(|it| it.root.clone()).filter(|it| *it != path) else {
            continue;
        };
        let mut unpacked = WalkDir::new(&root).into_iter().flatten();
        assert!(unpacked.all(|entry| !entry.path_is_symlink()));
        drop(servers);
        assert!(!root.exists());
    }
}

/// An archive with a manifest, and for each line a file, a `FOLDER/` or a `LINK -> TARGET`.
fn pack(names: &str) -> Vec<u8> {
    let options = SimpleFileOptions::default();
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("manifest.json", options).unwrap();
    archive.write_all(b"{}").unwrap();
    // The writer refuses a name that repeats, or that is too long.
    for name in names.lines() {
        _ = match name.split_once(" -> ") {
            Some((link, target)) => archive.add_symlink(link, target, options),
            None if name.ends_with('/') => archive.add_directory(name, options),
            None => archive.start_file(name, options),
        };
    }
    archive.finish().unwrap().into_inner()
}

fn named(path: &Path, host: &Host) -> Vec<Investigation> {
    let selection = Selection {
        files: vec![path.to_owned()],
        ..Selection::default()
    };
    engine::load(&selection, host, &Options::default()).unwrap_or_default()
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}
