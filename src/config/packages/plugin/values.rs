//! What a plugin's placeholders stand for, and the variables that its servers get.

use std::{path::PathBuf, sync::Arc};

use super::{Entries, Install};
use crate::{
    clients::packages::{PluginFormat, PluginOptions, PluginValue, Plugins},
    config::{
        Fate, file,
        packages::{
            Package, Reader,
            document::{is_true, items_of, members_of, text_of},
            options::{self, Saved},
            path_text,
            scratch::Scratch,
        },
        syntax::Node,
    },
};

/// The package with its values, and how to read its entries.
pub(super) fn configure(
    install: Install,
    manifest: Option<&Node>,
    format: &PluginFormat,
    plugins: &Plugins,
    reader: Reader,
) -> (Package, Entries) {
    let mut package = Package {
        starts_in_root: format.starts_in_root,
        cwd_is_from_root: format.cwd_is_from_root,
        ..install.package
    };
    for (name, meaning) in format.placeholders {
        let value = match meaning {
            PluginValue::Root => package.root.clone(),
            PluginValue::Data => data_folder(install.data.as_ref(), &mut package),
            PluginValue::Project => reader.host.cwd.clone(),
            PluginValue::PathSeparator => std::path::MAIN_SEPARATOR_STR.into(),
        };
        package.set(name, path_text(&value));
        if format.exports_placeholders {
            package.env.insert((*name).to_owned(), path_text(&value));
        }
    }
    let mut entries = Entries {
        server_name: plugins.server_name,
        ..Entries::default()
    };
    match format.options {
        PluginOptions::None => {}
        PluginOptions::UserConfig => {
            let saved = install.saved.as_ref();
            user_config(manifest, saved, &mut package, &mut entries, reader);
        }
        PluginOptions::Variables => {
            let declared = manifest.map_or(&[][..], |it| items_of(it, "settings"));
            entries.variables = variables(declared, install.variables, &mut package, reader);
        }
    }
    (package, entries)
}

/// The client makes this folder before it starts a server. Until it has, a temporary one stands in.
fn data_folder(own: Option<&PathBuf>, package: &mut Package) -> PathBuf {
    if let Some(own) = own.filter(|own| own.exists()) {
        return own.clone();
    }
    let will_start = package.switch.is_none() && package.obstacle.is_none();
    if will_start && package.scratch.is_none() {
        package.scratch = Scratch::new().ok().map(Arc::new);
    }
    let scratch = package.scratch.as_ref().map(|it| it.path().to_owned());
    scratch.or(own.cloned()).unwrap_or_default()
}

fn user_config(
    manifest: Option<&Node>,
    values: Option<&Node>,
    package: &mut Package,
    entries: &mut Entries,
    reader: Reader,
) {
    let declared = manifest.map_or(&[][..], |it| members_of(it, "userConfig"));
    let saved = Saved {
        values,
        keeps_secrets_apart: package.is_installed,
    };
    let options = options::resolve(declared, saved, package, reader);
    for option in &options {
        option.supply(package, Fate::Expanded(String::new()));
        if option.is_lacking() {
            entries.lacking.insert(option.key.clone());
        }
    }
    entries.declared = Some(options.into_iter().map(|option| option.key).collect());
}

/// Gives `package` the values of its `settings`, and returns the names of those that have one.
fn variables(
    declared: &[Node],
    file: Option<PathBuf>,
    package: &mut Package,
    reader: Reader,
) -> Vec<String> {
    let saved = file.as_ref().and_then(|path| file::read_dotenv(path).ok());
    let saved = saved.unwrap_or_default();
    package.sources.extend(file);
    for (name, value) in &saved {
        package.set(name, value);
    }
    let mut names = Vec::new();
    for setting in declared {
        let Some(name) = text_of(setting, "envVar") else {
            continue;
        };
        let is_secret = is_true(setting, "sensitive");
        match reader.input(name).or(saved.get(name).map(String::as_str)) {
            Some(value) => {
                package.set(name, value);
                package.secrets.extend(is_secret.then(|| value.to_owned()));
            }
            // It is in the keychain.
            None if is_secret => _ = package.values.insert(name.to_owned(), Fate::Unknown),
            None => continue,
        }
        names.push(name.to_owned());
    }
    names
}
