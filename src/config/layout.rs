//! Where a file has its servers, for the clients that do not keep them by name under one top-level
//! key.

use std::borrow::Cow;

use serde_json::{Value as Json, json};

use super::{
    ConfigFile,
    syntax::{self, Member, Node},
};
use crate::{
    clients::{Dialect, Field, Layout, Syntax},
    target::config_change::KeyPath,
};

/// An entry under its name, with its path. The item of a list has no name of its own to borrow.
pub(crate) type Located<'a> = (KeyPath, Cow<'a, Member>);

/// Keys that hold MCP servers wherever they stand, also after a prefix as in `amp.mcpServers`.
pub(super) const SERVER_KEYS: [&str; 8] = [
    "mcpServers",
    "mcp_servers",
    "mcp-servers",
    "context_servers",
    "contextServers",
    "modelContextProtocolServers",
    "mcp",
    "mcps",
];
/// How far below the top of a file such a key is looked for.
const DEEPEST: usize = 4;

impl Dialect {
    /// The path of its key, from the top of a section.
    pub(crate) fn key_path(&self) -> KeyPath {
        self.key.split('.').collect()
    }

    /// Whether its servers are the members of an object at the top of a section.
    pub(super) fn has_plain_layout(&self) -> bool {
        matches!(self.layout, Layout::ByName | Layout::ByNameOrAlone) && !self.key.contains('.')
    }
}

impl ConfigFile {
    /// The entries that the client loads, unless they are laid out in the plain way.
    pub(super) fn servers_by_layout(&self) -> Option<Vec<Located<'_>>> {
        let dialect = self.origin.dialect;
        let root = self.root.as_ref().ok()?;
        let path = dialect.key_path();
        let holder = root.at(&path.0);
        let servers = match dialect.layout {
            Layout::ByNameOrAlone if self.is_bare_entry() => vec![self.alone(root)],
            _ if dialect.has_plain_layout() => return None,
            Layout::Any => anywhere(dialect, &KeyPath::default(), root),
            Layout::List => holder.map_or_else(Vec::new, |list| listed(&path, list)),
            _ => holder.map_or_else(Vec::new, |object| by_name(&path, object)),
        };
        Some(servers)
    }

    fn alone(&self, root: &Node) -> Located<'_> {
        let name = self.origin.path.file_stem().unwrap_or_default();
        let member = Member {
            key: name.to_string_lossy().into_owned(),
            key_span: root.span.start..root.span.start,
            node: root.clone(),
        };
        (KeyPath::default(), Cow::Owned(member))
    }
}

fn by_name<'a>(path: &KeyPath, object: &'a Node) -> Vec<Located<'a>> {
    let members = object.effective_members().into_iter();
    members
        .map(|member| (path.key(&member.key), Cow::Borrowed(member)))
        .collect()
}

fn listed<'a>(path: &KeyPath, list: &'a Node) -> Vec<Located<'a>> {
    let items = list.items().iter().enumerate();
    items
        .map(|(index, item)| {
            let path = path.index(index);
            let member = named(item, &path);
            (path, Cow::Owned(member))
        })
        .collect()
}

/// An item of a list, under the name that it gives itself, or else under its path.
pub(super) fn named(item: &Node, path: &KeyPath) -> Member {
    let name = ["name", "id", "uses"]
        .into_iter()
        .find_map(|key| item.get(key).filter(|name| name.text().is_some()));
    let start = item.span.start;
    Member {
        key: name
            .and_then(Node::text)
            .map_or_else(|| path.to_string(), str::to_owned),
        key_span: name.map_or(start..start, |name| name.span.clone()),
        node: item.clone(),
    }
}

/// The servers below `object` that are under any of the usual keys.
fn anywhere<'a>(dialect: &Dialect, path: &KeyPath, object: &'a Node) -> Vec<Located<'a>> {
    let mut found = Vec::new();
    for (inner, member) in object
        .effective_members()
        .into_iter()
        .map(|member| (path.key(&member.key), member))
    {
        let key = member.key.rsplit('.').next().unwrap_or_default();
        let is_about_mcp = SERVER_KEYS.contains(&key);
        if is_about_mcp || is_servers_key(path, &member.key) {
            let mut entries = by_name(&inner, &member.node);
            entries.extend(listed(&inner, &member.node));
            // An OpenAPI document has a list of `servers` too, without names.
            let is_nameless = |(path, entry): &Located| entry.key == path.to_string();
            entries.retain(|entry| {
                is_entry(dialect, &entry.1.node) && (is_about_mcp || !is_nameless(entry))
            });
            if !entries.is_empty() {
                found.extend(entries);
                continue;
            }
        }
        if inner.0.len() < DEEPEST {
            found.extend(anywhere(dialect, &inner, &member.node));
        }
    }
    found
}

/// `servers` alone means MCP's only at the top of a file, or just inside `mcp`.
fn is_servers_key(parent: &KeyPath, key: &str) -> bool {
    let is_inside_mcp = || parent.to_string().ends_with("mcp");
    key.ends_with("mcp.servers") || key == "servers" && (parent.0.is_empty() || is_inside_mcp())
}

/// Arguments alone count too, so that an entry whose command is missing or misspelt has a row.
fn is_entry(dialect: &Dialect, entry: &Node) -> bool {
    let nested = dialect.nest.and_then(|key| entry.get(key));
    let mut members = nested.into_iter().chain([entry]).flat_map(Node::members);
    members.any(|member| {
        let meaning = dialect.meaning(&member.key);
        matches!(
            meaning,
            Some(Field::Command | Field::Args | Field::Url | Field::StreamableUrl)
        ) && !member.node.is_map()
    })
}

/// A whole config that holds one server.
pub(super) fn document(dialect: &Dialect, name: &str, entry: &Json) -> String {
    let servers = match dialect.layout {
        Layout::List => {
            let mut item = serde_json::Map::from_iter([("name".to_owned(), name.into())]);
            item.extend(entry.as_object().cloned().unwrap_or_default());
            json!([item])
        }
        _ if dialect.key.contains('.') => json!({ name: entry }),
        _ => return syntax::document(dialect.key, name, entry, dialect.syntax),
    };
    if dialect.syntax == Syntax::Yaml {
        let item = syntax::inline(&servers[0], dialect.syntax);
        return format!("{}:\n  - {item}\n", dialect.key);
    }
    let keys = dialect.key.rsplit('.');
    let config = keys.fold(servers, |inner, key| json!({ key: inner }));
    format!("{config:#}\n")
}
