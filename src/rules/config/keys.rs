//! Are the servers in a file, and under a key, that the client looks at?

use super::{CLIENTS, file::DUPLICATE_KEY, relocate, shape::SHAPE, status::SHADOWED};
use crate::{
    base::ShellCommand,
    clients::{Layout, Profile},
    config::{
        ConfigFile, Entry, Misplacement,
        facts::{ConfigFacts, EntryStatus},
        syntax::Node,
    },
    rules::{Finding, Findings, Severity, View},
    target::{
        Change,
        config_change::{ConfigChange, Edit, KeyPath, PathStep},
    },
};

rules! {
    /// The server is under a key that this client does not read, or a misplaced brace has put it
    /// beside that key or inside another entry. It is simply absent, with no error.
    ///
    /// Most clients read `mcpServers`. VS Code reads `servers`, Codex `mcp_servers`, Zed
    /// `context_servers`, OpenCode `mcp`, OpenClaw `mcp.servers` and Goose `extensions`. Rename
    /// the key, or move the entry under it.
    WRONG_KEY = "config-wrong-key", Config, "The server is under the wrong key", CLIENTS,
        owner: User;

    /// The client never loads servers from this file. Claude Code ignores them in `settings.json`
    /// and anywhere in `.claude/`, and VS Code in its settings. A managed config, or the copy that
    /// Claude Desktop's Microsoft Store build keeps, takes the place of the usual file.
    ///
    /// Move the entry to the file that the finding names.
    NOT_READ = "config-not-read", Config, "The client does not read this file",
        "https://code.claude.com/docs/en/debug-your-config",
        owner: User;

    /// The server was added for one project only, and that is not the current folder. Its verdict
    /// is `skipped`, unless you named it, or a file that has no other server.
    ///
    /// Start the client in that folder, or move the entry to where it counts for all projects.
    OTHER_PROJECT = "config-other-project", Config, "The server belongs to another project",
        "https://code.claude.com/docs/en/mcp",
        owner: User;

    /// The named config is empty, or has no entry under the client's key.
    ///
    /// Add a server, or name the right file. If the client was guessed wrongly, name it with
    /// `--client`.
    NO_SERVERS = "config-no-servers", Config, "The config has no servers", CLIENTS,
        owner: User;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(facts) = &view.config else { return };
    let file = &*facts.file;
    let Ok(root) = &file.root else { return };
    match (&facts.entry, &facts.status) {
        (Some(entry), EntryStatus::Misplaced { how, winner })
            if winner.is_none() || facts.is_named || *how == Misplacement::Copy =>
        {
            let finding = misplaced(view, facts, entry, how);
            found.push(finding.at(file.location(&entry.member.key_span)));
        }
        // The trial of a repair can uncover strays, which get their rows in the next check.
        (_, EntryStatus::Obstructed(_)) => {}
        (None, _) if file.servers().is_empty() && !file.has_strays() => {
            found.push(no_servers(file, root));
        }
        _ => {}
    }
}

fn misplaced(view: &View, facts: &ConfigFacts, entry: &Entry, how: &Misplacement) -> Finding {
    let file = &*facts.file;
    let client = file.origin.client.name;
    let key = file.origin.dialect.key;
    let name = entry.name();
    let holder = entry.path.parent();
    let finding = match how {
        Misplacement::Project(folder) => return other_project(view, facts, name, folder),
        Misplacement::Copy => return copy(facts, entry),
        Misplacement::File(instead) => NOT_READ
            .error(format!("{client} never loads servers from this file"))
            .fix(format!("Move `{name}` to `{instead}`, under `{key}`"))
            .change(facts.transfer().map(Change::Config)),
        Misplacement::Replaced(later) => {
            let (line, _) = file.location(later).position();
            DUPLICATE_KEY
                .error(format!(
                    "the config has `{key}` twice, and `{name}` is in the one that does not count"
                ))
                .evidence(format!("`{key}` on line {line} replaces it"))
                .fix(format!(
                    "Move `{name}` into the `{key}` on line {line}, and remove the earlier one"
                ))
                .change(ConfigChange::of([Edit::Merge(holder.clone())]))
        }
        Misplacement::List => in_list(file, &holder),
        Misplacement::NotListed => SHAPE
            .error(format!("`{key}` is an object, but {client} needs a list"))
            .fix(as_expected(file)),
        Misplacement::Key => {
            let message = format!("`{name}` is under `{holder}`, but {client} reads only `{key}`");
            relocate::with_fix(WRONG_KEY.error(message), file, entry, how)
        }
        Misplacement::Outside => {
            let message = format!("`{name}` is outside `{key}`, where {client} looks for servers");
            relocate::with_fix(WRONG_KEY.error(message), file, entry, how)
        }
        Misplacement::Neighbour(_) => {
            let message = format!("`{name}` is inside `{holder}`, and not straight under `{key}`");
            relocate::with_fix(WRONG_KEY.error(message), file, entry, how)
        }
    };
    finding.evidence(format!("{client} does not load `{name}`"))
}

/// It may be meant for another client, or be the version that the user believes is running.
fn copy(facts: &ConfigFacts, entry: &Entry) -> Finding {
    let client = facts.file.origin.client.name;
    let key = facts.file.origin.dialect.key;
    let name = entry.name();
    SHADOWED
        .note(format!(
            "the file has two different entries called `{name}`, and {client} does not use this one"
        ))
        .evidence(format!("it uses the one that is straight under `{key}`"))
        .fix("If this is the one that you want, put it in the other's place")
}

fn in_list(file: &ConfigFile, list: &KeyPath) -> Finding {
    let client = file.origin.client.name;
    let key = file.origin.dialect.key;
    let finding = if list.0.starts_with(&file.origin.dialect.key_path().0) {
        SHAPE.error(format!("`{key}` is a list, not an object"))
    } else {
        WRONG_KEY.error(format!(
            "the server is in a list, but {client} reads only an object called `{key}`"
        ))
    };
    // With a name around each item, the entry is one step further down.
    let own = list
        .0
        .iter()
        .take_while(|step| matches!(step, PathStep::Key(_)));
    let edits = relocate::out_of_list(file, &KeyPath(own.cloned().collect()));
    let wants_object =
        finding.rule == &SHAPE && !matches!(file.origin.dialect.layout, Layout::List);
    let change = edits.filter(|_| wants_object).and_then(ConfigChange::of);
    finding.fix(as_expected(file)).change(change)
}

fn as_expected(file: &ConfigFile) -> String {
    let key = file.origin.dialect.key;
    match file.origin.dialect.layout {
        Layout::List => format!("Make `{key}` a list, and give each server's name in its `name`"),
        _ => format!("Make `{key}` an object with each server under its name"),
    }
}

fn other_project(view: &View, facts: &ConfigFacts, name: &str, folder: &str) -> Finding {
    let origin = &facts.file.origin;
    let is_all_there_is = facts.is_named && facts.file.servers().is_empty();
    let severity = if view.options.is_entry_named || is_all_there_is {
        Severity::Error
    } else {
        Severity::Note
    };
    let client = origin.client.name;
    let command = check_there(view, origin.client, folder);
    OTHER_PROJECT
        .finding(
            severity,
            format!("`{name}` belongs to another project, {folder}"),
        )
        .evidence(format!(
            "{client} does not load it in {}",
            origin.project.display()
        ))
        .fix(format!(
            "Check it there with `{command}`. To have `{name}` everywhere, move it under the \
             top-level `{}`",
            origin.dialect.key
        ))
        .running(command)
}

/// The command that checks the servers which `client` loads in another project's `folder`.
pub(super) fn check_there(view: &View, client: &Profile, folder: &str) -> ShellCommand {
    let command = view.command(["mcptriage", "check", "--client", client.id]);
    command.in_folder(folder.as_ref())
}

fn no_servers(file: &ConfigFile, root: &Node) -> Finding {
    let client = file.origin.client.name;
    let key = file.origin.dialect.key;
    let looked = format!(
        "looked under `{key}` in {}, as {client} does",
        file.origin.path.display()
    );
    let takes_list = file.origin.dialect.layout == Layout::List;
    let misshapen = root
        .member_at(&file.origin.dialect.key_path())
        .filter(|member| member.node.is_list() && !takes_list || member.node.scalar().is_some());
    let finding = if let Some(member) = misshapen {
        let expected = if takes_list { "a list" } else { "an object" };
        let message = format!("`{key}` is {}, not {expected}", member.node.describe());
        SHAPE
            .error(message)
            .at(file.location(&member.key_span))
            .fix(as_expected(file))
    } else if file.is_bare_entry() {
        let message = format!("the file is one entry, with no name and no `{key}` around it");
        WRONG_KEY.error(message).fix(as_expected(file))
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
