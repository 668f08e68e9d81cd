//! What a server's entry looks like, and a key that holds servers, in any client's dialect.

use std::{collections::BTreeSet, sync::LazyLock};

use crate::{
    base::wording::fold,
    clients::{Field, PROFILES},
    config::syntax::Node,
};

/// What the clients call an entry's command.
static COMMAND_KEYS: LazyLock<BTreeSet<&str>> =
    LazyLock::new(|| names_of([Field::Command, Field::CommandLine]));
static URL_KEYS: LazyLock<BTreeSet<&str>> =
    LazyLock::new(|| names_of([Field::Url, Field::StreamableUrl]));

/// How the names of settings begin that hold commands or URLs for another purpose.
#[rustfmt::skip]
const OTHER_PURPOSES: [&str; 20] = [
    "agent", "command", "dap", "debug", "editor", "extraknown", "filesuggestion", "format", "hook",
    "language", "lsp", "model", "notif", "plugin", "provider", "sandbox", "shell", "status",
    "task", "terminal",
];
/// What people add to a key so that the client passes over it.
#[rustfmt::skip]
const PARKING_WORDS: [&str; 9] = [
    "archive", "backup", "bak", "disabled", "example", "inactive", "off", "old", "unused",
];

fn names_of(fields: [Field; 2]) -> BTreeSet<&'static str> {
    PROFILES
        .iter()
        .flat_map(|client| fields.map(|field| client.dialect.name_of(field)))
        .flatten()
        .collect()
}

/// Whether `node` has a command or a URL, by any client's name for it.
pub(crate) fn is_server(node: &Node) -> bool {
    has_command(node) || URL_KEYS.iter().any(|key| has_value(node, key))
}

fn has_command(node: &Node) -> bool {
    COMMAND_KEYS.iter().any(|key| has_value(node, key))
}

fn has_value(node: &Node, key: &str) -> bool {
    node.get(key)
        .is_some_and(|value| !value.is_map() || value.get("path").is_some())
}

/// Whether `node` reads as a server with no key around it to say so. A URL alone could be
/// anything's, and a hook or a status line has a `type` that no server has.
pub(super) fn is_server_on_its_own(node: &Node) -> bool {
    if !is_server(node) {
        return false;
    }
    match node.get("type").and_then(Node::text) {
        Some(name) => PROFILES
            .iter()
            .flat_map(|client| client.dialect.types)
            .any(|(known, _)| *known == name),
        None => has_command(node) || mentions_mcp(node),
    }
}

/// Whether `node` has a URL, and no `type` to say what that is for.
pub(super) fn is_untyped_remote(node: &Node) -> bool {
    is_server(node) && !has_command(node) && node.get("type").is_none()
}

/// Whether its program, package or address says that it is an MCP server.
pub(super) fn mentions_mcp(node: &Node) -> bool {
    let keys = COMMAND_KEYS.iter().chain(&*URL_KEYS).chain(&["args"]);
    keys.filter_map(|key| node.get(key))
        .flat_map(|value| value.items().iter().chain([value]))
        .filter_map(Node::text)
        // An agent's `--mcp-config mcp.json` makes it no server.
        .filter(|word| !word.starts_with('-') && !word.ends_with(".json"))
        .flat_map(|word| word.split(|c: char| !c.is_ascii_alphanumeric()))
        .any(|part| ["mcp", "modelcontextprotocol", "sse"].contains(&part))
}

/// Whether `key` says "MCP servers", in any spelling.
pub(super) fn names_mcp_servers(key: &str) -> bool {
    let key = fold(key);
    if ["mcp", "mcps"].contains(&key.as_str()) {
        return true;
    }
    // The first letter keeps `lspServers` and `agent_servers` apart.
    ["mcpservers", "contextservers"].iter().any(|meant| {
        key.chars().next() == meant.chars().next()
            && key.len().abs_diff(meant.len()) <= 2
            && strsim::osa_distance(&key, meant) <= 2
    })
}

/// Whether `key` is where some client has its servers. A word such as `servers` says so only at
/// the top of a file.
pub(super) fn is_a_clients_key(key: &str) -> bool {
    let key = fold(key);
    PROFILES.iter().any(|client| {
        let own = fold(client.dialect.key);
        key.len().abs_diff(own.len()) <= 1 && strsim::osa_distance(&key, &own) <= 1
    })
}

/// Whether `key` sets servers aside on purpose, as `_mcpServers` and `disabledServers` do.
pub(super) fn is_parking(key: &str) -> bool {
    let folded = fold(key);
    let is_marked = |word: &&str| {
        let rest = folded.strip_prefix(word).or(folded.strip_suffix(word));
        rest.is_some_and(|rest| rest.is_empty() || is_about_servers(rest))
    };
    is_commented_out(key) || PARKING_WORDS.iter().any(is_marked)
}

pub(crate) fn is_commented_out(key: &str) -> bool {
    key.starts_with(['_', '/', '#'])
}

pub(super) fn is_about_servers(key: &str) -> bool {
    let key = fold(key);
    key.contains("mcp") || key.contains("server")
}

pub(super) fn has_other_purpose(key: &str) -> bool {
    let key = fold(key);
    OTHER_PURPOSES.iter().any(|word| key.starts_with(word))
}

/// Whether `key` is another program's setting, as `amp.mcpServers` is among an editor's.
pub(super) fn is_namespaced(key: &str) -> bool {
    key.split_once('.').is_some_and(|(owner, _)| owner != "mcp")
}

/// Whether a client keeps under `key` what its maker has sent it, which may be anything.
pub(super) fn is_a_cache(key: &str) -> bool {
    key.starts_with("cached") || key.ends_with("Cache")
}

/// Whether some client has a field of this name in an entry, or people wrap an entry's fields in it.
pub(super) fn is_a_field(key: &str) -> bool {
    ["config", "server"].contains(&key)
        || PROFILES
            .iter()
            .map(|client| &client.dialect)
            .any(|dialect| dialect.knows(key) || dialect.nest == Some(key))
}
