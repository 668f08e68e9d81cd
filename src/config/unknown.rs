//! Files of the clients that have no profile.

use std::path::{Path, PathBuf};

use super::{ConfigFile, Entry, FileOrigin, facts::ConfigFacts, file, layout::SERVER_KEYS, places};
use crate::{
    base::Host,
    clients::{Base, Layout, OTHER, OTHER_DIALECTS, PROFILES, Place},
    target::config_change::KeyPath,
};

/// A folder that many clients share, though a listed one has a file in it.
const SHARED_FOLDER: &str = ".agents";
const EXTENSIONS: [&str; 6] = ["json", "jsonc", "json5", "toml", "yaml", "yml"];

/// `guess`, unless the file has servers in a usual shape and is plainly not that client's. A guess
/// is no ground for a fault.
pub(super) fn unless_doubtful(guess: FileOrigin, text: &str, host: &Host) -> FileOrigin {
    if !is_in_foreign_folder(&guess.path) && is_accepted(&guess, text, host) {
        return guess;
    }
    read(&guess.path, text, host).unwrap_or(guess)
}

/// The origin of a file that is known to be no listed client's.
pub(super) fn origin(path: &Path, text: &str, host: &Host) -> FileOrigin {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let extension = extension.replace("yml", "yaml").to_uppercase();
    let mut dialects = OTHER_DIALECTS.into_iter();
    let dialect = dialects.find(|dialect| dialect.syntax.name() == extension);
    read(path, text, host).unwrap_or_else(|| FileOrigin {
        dialect: dialect.unwrap_or(&OTHER.dialect),
        ..at(path, host)
    })
}

/// The origin in whose syntax the file has servers.
fn read(path: &Path, text: &str, host: &Host) -> Option<FileOrigin> {
    // Most broken JSON is valid YAML, and would pass unseen.
    let is_braced = text
        .trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n'])
        .starts_with('{');
    let dialects = OTHER_DIALECTS
        .into_iter()
        .take(if is_braced { 1 } else { usize::MAX });
    let mut origins = dialects.map(|dialect| FileOrigin {
        dialect,
        ..at(path, host)
    });
    origins.find(|origin| {
        let file = ConfigFile::parse(origin.clone(), text.to_owned());
        !file.servers().is_empty()
    })
}

fn at(path: &Path, host: &Host) -> FileOrigin {
    FileOrigin::at(path.to_owned(), OTHER, &Place::new(Base::Home, ""), host)
}

/// Whether the guessed client would load the file and each of its entries.
fn is_accepted(guess: &FileOrigin, text: &str, host: &Host) -> bool {
    let file = ConfigFile::parse(guess.clone(), text.to_owned());
    let servers = file.servers();
    !servers.is_empty()
        && servers.into_iter().all(|(path, member)| {
            let entry = Entry::read(&file, path, &member, host);
            entry.breach(guess.dialect).is_none()
        })
}

/// Whether the file is in the settings folder of a program that is no listed client, as in
/// `.acme/` or `.config/acme/`.
pub(super) fn is_in_foreign_folder(path: &Path) -> bool {
    let mut folders = path.ancestors().skip(1).map(|folder| {
        let name = folder.file_name().unwrap_or_default();
        name.to_str().unwrap_or_default()
    });
    let folder = folders.next().unwrap_or_default();
    let is_hidden = folder.starts_with('.') && !folder.starts_with(".tmp");
    (is_hidden || folders.next() == Some(".config")) && !is_a_clients_folder(folder)
}

fn is_a_clients_folder(name: &str) -> bool {
    let mut places = PROFILES.iter().flat_map(|client| client.places);
    name != SHARED_FOLDER && places.any(|place| place.names().any(|own| own == name))
}

/// Whether nothing but the word `servers` suggests MCP, as for a program's list of its databases.
pub(super) fn may_be_another_kind(facts: &ConfigFacts) -> bool {
    let origin = &facts.file.origin;
    let bare_key = KeyPath::default().key("servers");
    let is_under_it = |entry: &Entry| entry.path.parent().0 == bare_key.0;
    origin.dialect.layout == Layout::Any
        && facts.entry.as_ref().is_some_and(is_under_it)
        && !is_named_after_mcp(&origin.path)
}

/// Whether a file that does not parse was to hold servers. The word `mcp` alone could be anywhere.
pub(super) fn is_meant_for_servers(file: &ConfigFile) -> bool {
    let is_telling = |key: &&str| !matches!(*key, "mcp" | "mcps");
    let mut keys = SERVER_KEYS.into_iter().filter(is_telling);
    is_named_after_mcp(&file.origin.path)
        || file.text.contains("\"mcp\":")
        || keys.any(|key| file.text.contains(key))
}

/// The files in the current folder and its hidden folders that are named after MCP and have
/// servers, whoever they are for.
pub(super) fn nearby(host: &Host) -> Vec<PathBuf> {
    let hidden = places::children(&host.cwd, ".");
    let folders = [&host.cwd].into_iter().chain(&hidden);
    folders
        .flat_map(|folder| places::children(folder, ""))
        .filter(|path| is_named_after_mcp(path) && has_servers(path, host))
        .collect()
}

fn is_named_after_mcp(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().to_lowercase().contains("mcp")
}

fn has_servers(path: &Path, host: &Host) -> bool {
    let extension = path.extension().unwrap_or_default();
    if !EXTENSIONS.iter().any(|usual| extension == *usual) {
        return false;
    }
    let content = file::read(path).unwrap_or_default();
    read(path, &String::from_utf8_lossy(&content), host).is_some()
}
