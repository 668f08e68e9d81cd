//! From what the user selected to the facts of each server.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    ConfigFile, Entry, FileOrigin,
    discover::{candidates, is_same},
    facts::ConfigFacts,
    file, guess, packages, precedence,
    transfer::Destination,
    trust, unknown,
};
use crate::{
    base::{
        Env, Host,
        wording::{closest, list},
    },
    clients::{self, Layout, PlaceRole, Profile},
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    /// With none, the configs are discovered.
    pub files: Vec<PathBuf>,
    pub client: Option<&'static Profile>,
    /// With none, every server.
    pub servers: Vec<String>,
    /// Whether machine-wide configs are read too.
    pub system: bool,
    /// Values for placeholders that only an editor can fill, by names such as `input:token`.
    pub inputs: Env,
    /// Whether the project's files may give variables to the user's own servers.
    pub trusts_project: bool,
}

/// The facts of each server in each file, and of each file that yields none because of a fault.
pub(crate) fn load(selection: &Selection, host: &Host) -> Result<Vec<ConfigFacts>, String> {
    let usual = selection.usual_places(host);
    let mut all = Vec::new();
    for path in &selection.files {
        all.extend(named(&host.cwd.join(path), &usual, selection, host)?);
    }
    if selection.files.is_empty() {
        for client in selection.clients() {
            all.extend(discovered(client, &usual, selection, host));
        }
        all.retain(|facts| facts.entry.is_some() || is_worth_reporting(&facts.file));
        all.retain(|facts| !unknown::may_be_another_kind(facts));
    }
    if all.is_empty() {
        return Err(unclaimed(&usual, selection, host).unwrap_or_else(|| nothing_found(&usual)));
    }
    let mut chosen = choose(all, &selection.servers)?;
    for of_one_file in chosen.chunk_by_mut(|one, other| Arc::ptr_eq(&one.file, &other.file)) {
        if let Some(first) = of_one_file.first_mut() {
            first.speaks_for_file = true;
        }
    }
    Ok(chosen)
}

/// Every file that [`load`] may read for the configs themselves, whether or not it yields a server.
pub(crate) fn files(selection: &Selection, host: &Host) -> Vec<PathBuf> {
    let mut paths: Vec<_> = selection
        .files
        .iter()
        .map(|path| host.cwd.join(path))
        .collect();
    for origin in selection.usual_places(host) {
        if !origin.path.exists() {
            continue;
        }
        paths.extend(origin.variable_files(host));
        paths.push(origin.path);
    }
    paths
}

impl Selection {
    fn usual_places(&self, host: &Host) -> Vec<FileOrigin> {
        candidates(&self.clients(), host, self.system)
    }

    pub(super) fn clients(&self) -> Vec<&'static Profile> {
        match self.client {
            Some(client) => vec![client],
            None => clients::selectable().collect(),
        }
    }
}

/// The facts of a client's own files and its packages, and then of each other build and profile.
fn discovered(
    client: &'static Profile,
    usual: &[FileOrigin],
    selection: &Selection,
    host: &Host,
) -> Vec<ConfigFacts> {
    let packaged = packages::installed(client, selection, host);
    let own = own_files(usual, client);
    let mut all = facts(&open_existing(&own, packaged, None, selection, host), host);
    let editions = usual
        .iter()
        .filter(|it| it.client.id == client.id && it.edition.is_some());
    for origin in editions {
        let origins = std::slice::from_ref(origin);
        all.extend(facts(
            &open_existing(origins, Vec::new(), None, selection, host),
            host,
        ));
    }
    all
}

/// The files that a client reads together. That of another build, profile or agent stands alone.
fn own_files(usual: &[FileOrigin], client: &Profile) -> Vec<FileOrigin> {
    let is_own = |it: &&FileOrigin| it.client.id == client.id && it.edition.is_none();
    usual.iter().filter(is_own).cloned().collect()
}

/// The facts of the package that `path` belongs to, if it belongs to one.
fn named_package(
    path: &Path,
    usual: &[FileOrigin],
    selection: &Selection,
    host: &Host,
) -> Result<Option<Vec<ConfigFacts>>, String> {
    // One that is installed has its user's settings.
    for client in packages::keepers_of(path, selection, host) {
        let mut all = discovered(client, usual, selection, host);
        all.retain(|facts| packages::is_meant(&facts.file, path));
        if !all.is_empty() {
            return Ok(Some(all));
        }
    }
    let Some(files) = packages::named(path, selection, host)? else {
        return Ok(None);
    };
    let files: Vec<_> = files.into_iter().map(Arc::new).collect();
    Ok(Some(facts(&files, host)))
}

fn named(
    path: &Path,
    usual: &[FileOrigin],
    selection: &Selection,
    host: &Host,
) -> Result<Vec<ConfigFacts>, String> {
    if let Err(error) = std::fs::metadata(path) {
        return Err(format!(
            "cannot read the config {}: {error}",
            path.display()
        ));
    }
    let known = usual
        .iter()
        .find(|origin| origin.path == path)
        .or(usual.iter().find(|origin| is_same(&origin.path, path)));
    let mut all = match (named_package(path, usual, selection, host)?, known) {
        (Some(all), _) => all,
        // The client's other files may shadow this one's entries, or switch them off.
        (None, Some(known)) => {
            let peers = match known.edition {
                Some(_) => vec![known.clone()],
                None => own_files(usual, known.client),
            };
            let files = open_existing(&peers, Vec::new(), Some(&known.path), selection, host);
            let mut all = facts(&files, host);
            all.retain(|facts| facts.file.origin.path == known.path);
            all
        }
        (None, None) => {
            let content = match host.draft_of(path) {
                Some(text) => Ok(text.as_bytes().to_vec()),
                None => file::read(path),
            };
            let text = content
                .as_deref()
                .map(String::from_utf8_lossy)
                .unwrap_or_default();
            let origin = guess::origin(path, &text, selection.client, host);
            let file = ConfigFile::new(supply(origin, selection, host), content);
            facts(&[Arc::new(file)], host)
        }
    };
    for facts in &mut all {
        facts.is_named = true;
    }
    Ok(all)
}

/// Reads one client's files, and puts those of its packages after them. `named` is the one that the user named, if any.
fn open_existing(
    origins: &[FileOrigin],
    packaged: Vec<ConfigFile>,
    named: Option<&Path>,
    selection: &Selection,
    host: &Host,
) -> Vec<Arc<ConfigFile>> {
    let exists = |path: &Path| path.exists() || host.draft_of(path).is_some();
    let existing = origins.iter().filter(|origin| exists(&origin.path));
    let files: Vec<_> = existing
        .map(|origin| {
            let origin = supply(origin.clone(), selection, host);
            match host.draft_of(&origin.path) {
                Some(text) => ConfigFile::parse(origin, text),
                None => {
                    let content = file::read(&origin.path);
                    ConfigFile::new(origin, content)
                }
            }
        })
        .chain(packaged)
        .collect();
    let is_named = |file: &ConfigFile| named == Some(&file.origin.path);
    let distrusts: Vec<_> = files
        .iter()
        .map(|file| trust::distrust(&file.origin, &files, is_named(file), host))
        .collect();
    let judged = files
        .into_iter()
        .zip(distrusts)
        .map(|(mut file, distrust)| {
            file.origin.is_out_of_reach &= !is_named(&file);
            file.origin.distrust = distrust;
            file.destination = Destination::of(&file.origin, origins);
            Arc::new(file)
        });
    judged.collect()
}

/// Adds the values that placeholders can draw on beside the shell's.
pub(super) fn supply(origin: FileOrigin, selection: &Selection, host: &Host) -> FileOrigin {
    FileOrigin {
        supplied: selection.inputs.clone(),
        own_variables: origin.read_own_variables(selection.trusts_project, host),
        ..origin
    }
}

/// The facts of each entry in one client's files, and of each file that has none.
fn facts(files: &[Arc<ConfigFile>], host: &Host) -> Vec<ConfigFacts> {
    let client_files: Arc<[_]> = files.into();
    let new_facts = |file: &Arc<ConfigFile>, entry, status| ConfigFacts {
        file: file.clone(),
        client_files: client_files.clone(),
        entry,
        status,
        is_named: false,
        speaks_for_file: false,
        last_launch: None,
    };
    let mut all = Vec::new();
    for (file, entries) in files.iter().zip(precedence::entries(files, host)) {
        if entries.is_empty() {
            all.push(new_facts(file, None, packages::standing(file, None)));
        }
        for (entry, status) in entries {
            all.push(new_facts(file, Some(entry), status));
        }
    }
    all
}

/// Whether a discovered file with no servers was meant to have some. Most hold only other settings.
fn is_worth_reporting(file: &ConfigFile) -> bool {
    if let Some(package) = &file.origin.package {
        return package.is_faulty(file);
    }
    // Most such files have nothing to do with MCP.
    if file.origin.dialect.layout == Layout::Any {
        return file.root.is_err() && unknown::is_meant_for_servers(file);
    }
    match (&file.root, file.origin.role) {
        (_, PlaceRole::Switches) | (Err(_), PlaceRole::Mistaken(_)) => false,
        (Err(_), _) => {
            file.text.is_empty()
                || file.text.contains("mcp")
                || file.text.contains(file.origin.dialect.key)
        }
        (Ok(root), _) => {
            let has_servers_in_list = root.members().iter().any(|member| {
                member.key == file.origin.dialect.key && !member.node.items().is_empty()
            });
            let is_lost =
                has_servers_in_list || root.members().len() > root.effective_members().len();
            is_lost || file.is_bare_entry()
        }
    }
}

fn choose(mut all: Vec<ConfigFacts>, servers: &[String]) -> Result<Vec<ConfigFacts>, String> {
    for name in servers {
        if !all.iter().any(|facts| concerns(facts, name)) {
            return Err(no_such_server(name, &all));
        }
    }
    all.retain(|facts| servers.is_empty() || servers.iter().any(|name| concerns(facts, name)));
    if !servers.is_empty() {
        // A name means the server that is here, if there is one.
        let here = all.iter().filter(|facts| !facts.is_for_another_project());
        let here: HashSet<_> = here.filter_map(entry_name).collect();
        all.retain(|facts| {
            !facts.is_for_another_project()
                || entry_name(facts).is_none_or(|name| !here.contains(&name))
        });
    }
    Ok(all)
}

fn entry_name(facts: &ConfigFacts) -> Option<String> {
    Some(facts.entry.as_ref()?.name().to_owned())
}

/// Whether these are the facts of the server called `name`, or of a file that may be meant to have
/// it.
fn concerns(facts: &ConfigFacts, name: &str) -> bool {
    match &facts.entry {
        Some(entry) => entry.name() == name,
        None => facts.is_named || facts.file.text.is_empty() || facts.file.text.contains(name),
    }
}

fn no_such_server(missing: &str, all: &[ConfigFacts]) -> String {
    let entries = all.iter().filter_map(|facts| facts.entry.as_ref());
    let names: Vec<&str> = entries.map(Entry::name).collect();
    // A plugin's server has the plugin's name before its own.
    let qualified = names
        .iter()
        .copied()
        .find(|name| name.rsplit(':').next() == Some(missing));
    let hint = match qualified.or_else(|| closest(missing, names.iter().copied())) {
        Some(name) => format!("; did you mean `{name}`?"),
        None if names.is_empty() => String::new(),
        None => format!(
            "; the servers are {}",
            list(names.iter().map(|name| format!("`{name}`")))
        ),
    };
    format!("no config has a server called `{missing}`{hint}")
}

/// What to say of nearby files with servers that no client is known to read. They are not started
/// unasked, since many are samples.
fn unclaimed(usual: &[FileOrigin], selection: &Selection, host: &Host) -> Option<String> {
    // `usual` then lacks the other clients' places.
    if selection.client.is_some() {
        return None;
    }
    let mut paths = unknown::nearby(host);
    paths.retain(|path| usual.iter().all(|origin| origin.path != *path));
    if paths.is_empty() {
        return None;
    }
    let mut message = "there are servers only in files that no client is known to read. Move them \
                       to your client's config, or check them where they are:"
        .to_owned();
    for path in &paths {
        let relative = path.strip_prefix(&host.cwd).unwrap_or(path);
        let file = Path::new(".").join(relative).display().to_string();
        let words = ["mcptriage", "check", "--config", file.as_str()];
        message += &format!("\n  {}", host.platform.command_line(words));
    }
    Some(message)
}

fn nothing_found(usual: &[FileOrigin]) -> String {
    let mut lines = String::new();
    let main = usual
        .iter()
        .filter(|it| it.dialect.layout != Layout::Any)
        .filter(|it| it.edition.is_none() || it.path.exists());
    for FileOrigin {
        path, client, role, ..
    } in main
    {
        if matches!(role, PlaceRole::Mistaken(_) | PlaceRole::Switches) {
            continue;
        }
        let state = if path.exists() {
            " (it has no servers)"
        } else {
            ""
        };
        lines += &format!("\n  {:14}  {}{state}", client.name, path.display());
    }
    format!(
        "found no MCP server in these places:{lines}\nName a config with --config, a URL, or a \
         command after `--`"
    )
}
