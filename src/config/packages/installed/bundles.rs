//! Claude Desktop's extensions.

use std::path::Path;

use super::subfolders;
use crate::{
    clients::Syntax,
    config::{
        ConfigFile,
        packages::{
            Package, Reader,
            bundle::{self, MANIFEST},
            document::{Document, is_false},
            folder_name,
            options::Saved,
        },
    },
};

/// The manifest of each extension in `folder`. `settings` is the name of the folder beside it.
pub(super) fn files(folder: &Path, settings: &str, reader: Reader) -> Vec<ConfigFile> {
    let mut roots = subfolders(folder);
    roots.retain(|root| root.join(MANIFEST).exists());
    let settings = folder.with_file_name(settings);
    let files = roots.iter().map(|root| extension(root, &settings, reader));
    files.collect()
}

fn extension(root: &Path, settings: &Path, reader: Reader) -> ConfigFile {
    let id = folder_name(root);
    let path = settings.join(format!("{id}.json"));
    let opened = Document::open_settings(&path, Syntax::Json);
    let settings = opened.as_ref().ok().and_then(Option::as_ref);
    let switched_off = settings.filter(|it| is_false(&it.root, "isEnabled"));
    let switch = switched_off.and_then(|it| Some(it.at(&it.root.member("isEnabled")?.key_span)));
    let package = Package {
        noun: "extension",
        name: id,
        root: root.to_owned(),
        is_installed: true,
        switch,
        obstacle: opened.as_ref().err().cloned(),
        sources: vec![path],
        ..Package::default()
    };
    let saved = Saved {
        values: settings.and_then(|it| it.root.get("userConfig")),
        keeps_secrets_apart: false,
    };
    let manifest = root.join(MANIFEST);
    bundle::read(package, &manifest, &manifest, saved, reader)
}
