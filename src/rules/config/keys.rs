//! Are the servers in a file, and under a key, that the client looks at?

use std::collections::HashSet;

use super::{CLIENTS, quoted, shape::SHAPE};
use crate::{
    base::wording::list,
    clients::PlaceRole,
    config::{ConfigFile, Stray, syntax::Node},
    rules::{Finding, Findings, Severity, View},
    target::config_change::{ConfigChange, Edit, KeyPath},
};

rules! {
    /// The servers are under a key that this client does not read, so they are simply absent, with
    /// no error.
    ///
    /// Most clients read `mcpServers`. VS Code reads `servers`, Codex `mcp_servers`, Zed
    /// `context_servers`, OpenCode `mcp` and Goose `extensions`. Rename the key, or move the entry
    /// under it.
    WRONG_KEY = "config-wrong-key", Config, "The servers are under the wrong key", CLIENTS,
        owner: User;

    /// The client never loads servers from this file. Claude Code ignores them in `settings.json`
    /// and anywhere in `.claude/`, and VS Code in its settings. A managed config, or the copy that
    /// Claude Desktop's Microsoft Store build keeps, takes the place of the usual file.
    ///
    /// Move the entry to the file that the finding names.
    NOT_READ = "config-not-read", Config, "The client does not read this file",
        "https://code.claude.com/docs/en/debug-your-config",
        owner: User;

    /// The named config is empty, or has no entry under the client's key.
    ///
    /// Add a server, or name the right file. If the client was guessed wrongly, name it with
    /// `--client`.
    NO_SERVERS = "config-no-servers", Config, "The config has no servers", CLIENTS,
        owner: User;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(facts) = view.config.as_ref().filter(|facts| facts.speaks_for_file) else {
        return;
    };
    let file = &*facts.file;
    let Ok(root) = &file.root else { return };
    let servers = file.servers();
    let mut strays = file.strays();
    // People do keep one file for two clients, with the same servers under both keys.
    let loaded: HashSet<_> = servers
        .iter()
        .map(|(_, member)| member.key.as_str())
        .collect();
    strays.retain(|stray| stray.names.iter().any(|name| !loaded.contains(name)));
    match (strays.first(), file.origin.role) {
        (Some(stray), PlaceRole::Mistaken(instead)) => found.push(not_read(file, stray, instead)),
        (Some(stray), _) if servers.is_empty() => {
            found.push(wrong_key(file, root, stray, Severity::Error))
        }
        (Some(stray), _) => found.push(wrong_key(file, root, stray, Severity::Warning)),
        (None, _) if servers.is_empty() => found.push(no_servers(file, root)),
        (None, _) => {}
    }
}

fn not_read(file: &ConfigFile, stray: &Stray, instead: &str) -> Finding {
    let client = file.origin.client.name;
    let key = file.origin.dialect.key;
    NOT_READ
        .error(format!("{client} never loads servers from this file"))
        .at(file.location(&stray.member.key_span))
        .evidence(format!("left out: {}", quoted(&stray.names)))
        .fix(format!("Move them to `{instead}`, under `{key}`"))
}

fn wrong_key(file: &ConfigFile, root: &Node, stray: &Stray, severity: Severity) -> Finding {
    let client = file.origin.client.name;
    let key = file.origin.dialect.key;
    let path = &stray.path;
    let message = if stray.is_one_server {
        format!("the server `{path}` is outside `{key}`, where {client} looks for servers")
    } else {
        format!("the servers are under `{path}`, but {client} reads only `{key}`")
    };
    let finding = WRONG_KEY
        .finding(severity, message)
        .at(file.location(&stray.member.key_span));
    let finding = finding.evidence(format!("left out: {}", quoted(&stray.names)));
    let own = root.get(key);
    let may_rename =
        !stray.is_one_server && path.0.len() == 1 && own.is_none_or(|own| own.members().is_empty());
    if !may_rename {
        return finding.fix(format!(
            "Move {} under a top-level `{key}`",
            quoted(&stray.names)
        ));
    }
    let make_room = own.map(|_| Edit::Remove(KeyPath::default().key(key)));
    let edits = make_room
        .into_iter()
        .chain([Edit::Rename(path.clone(), key.to_owned())]);
    finding
        .fix(format!("Rename `{path}` to `{key}`"))
        .change(ConfigChange::of(edits))
}

fn no_servers(file: &ConfigFile, root: &Node) -> Finding {
    let client = file.origin.client.name;
    let key = file.origin.dialect.key;
    let looked = format!(
        "looked under `{key}` in {}, as {client} does",
        file.origin.path.display()
    );
    let by_name = format!("Make `{key}` an object with each server under its name");
    let elsewhere = projects_with_servers(file);
    let not_an_object = root
        .member(key)
        .filter(|member| member.node.is_list() || member.node.scalar().is_some());
    let finding = if let Some(member) = not_an_object {
        let message = format!("`{key}` is {}, not an object", member.node.describe());
        SHAPE
            .error(message)
            .at(file.location(&member.key_span))
            .fix(by_name)
    } else if file.is_bare_entry() {
        let message = format!("the file is one entry, with no name and no `{key}` around it");
        WRONG_KEY.error(message).fix(by_name)
    } else if !elsewhere.is_empty() {
        NO_SERVERS
            .error("the config has servers only for other projects")
            .evidence(format!("those are {elsewhere}"))
            .fix("Run the check in that project's folder")
    } else {
        let message = if file.text.trim().is_empty() {
            "the config is empty"
        } else {
            "the config has no servers"
        };
        NO_SERVERS.error(message).fix(format!(
            "Add a server under `{key}`, or name another file or client"
        ))
    };
    finding.evidence(looked)
}

/// The projects for which the file has servers, in words.
fn projects_with_servers(file: &ConfigFile) -> String {
    let key = file.origin.dialect.key;
    let projects = file.projects().filter(|(_, project)| {
        let servers = project.node.get(key);
        servers.is_some_and(|servers| !servers.members().is_empty())
    });
    list(projects.map(|(_, project)| &project.key))
}
