//! Lists of the tools that a client offers to the model.

use super::{Written, agents, fits, settings};
use crate::{
    clients::{FilterPlace, Matching, Profile, ToolFilter, ToolFilterKind},
    config::{Entry, facts::ConfigFacts, syntax::Node},
};

/// The filters that apply to one server.
pub(crate) struct ToolFilters<'a> {
    client: &'static Profile,
    server: &'a str,
    lists: Vec<ToolList<'a>>,
}

pub(crate) struct ToolList<'a> {
    pub filter: &'static ToolFilter,
    pub written: Written<'a>,
}

impl<'a> ToolFilters<'a> {
    pub(crate) fn of(facts: &'a ConfigFacts, entry: &'a Entry) -> Self {
        let filters = &facts.file.origin.dialect.filters;
        let mut lists = Vec::new();
        for filter in filters.tools {
            let mut found = match filter.place {
                FilterPlace::Field(name) => Vec::from_iter(field(facts, entry, name)),
                FilterPlace::Settings(path) => settings(&facts.client_files, filters, path),
                FilterPlace::Agents { key, .. } => {
                    let files = facts.client_files.iter();
                    files.flat_map(|file| agents::settings(file, key)).collect()
                }
            };
            if filter.is_include() {
                found.retain(|list| list.member.node.is_list());
                found.truncate(1);
            }
            // The file with the highest precedence has the last word.
            let found = found.into_iter().rev();
            lists.extend(found.map(|written| ToolList { filter, written }));
        }
        Self {
            client: facts.file.origin.client,
            server: entry.name(),
            lists,
        }
    }

    /// How `list` would name `tool`.
    pub(crate) fn item_for(&self, list: &ToolList, tool: &str) -> String {
        let spellings = self.spellings(list.filter, tool);
        spellings.into_iter().next().unwrap_or_default()
    }

    /// The list that keeps `tool` from the model.
    pub(crate) fn hiding(&self, tool: &str) -> Option<&ToolList<'a>> {
        let mut switched_off = None;
        for list in &self.lists {
            let spellings = self.spellings(list.filter, tool);
            let is_for_tool = |item: &str| list.filter.is_one_of(item, &spellings);
            let node = &list.written.member.node;
            match list.filter.kind {
                ToolFilterKind::IncludeUnlessEmpty if node.items().is_empty() => {}
                ToolFilterKind::Include | ToolFilterKind::IncludeUnlessEmpty => {
                    if !list.items().any(is_for_tool) {
                        return Some(list);
                    }
                }
                ToolFilterKind::Exclude => {
                    if list.items().any(is_for_tool) {
                        return Some(list);
                    }
                }
                ToolFilterKind::Exempt => {
                    if list.items().any(is_for_tool) {
                        break;
                    }
                }
                ToolFilterKind::Switches | ToolFilterKind::AgentSwitches => {
                    match switch(node, is_for_tool).map(is_off) {
                        Some(false) => switched_off = None,
                        Some(true) if list.filter.kind == ToolFilterKind::Switches => {
                            switched_off = Some(list);
                        }
                        _ => {}
                    }
                }
            }
        }
        switched_off
    }

    /// The items that stand for `tool`. In a name of several parts, the client replaces the
    /// characters that it does not accept.
    fn spellings(&self, filter: &ToolFilter, tool: &str) -> Vec<String> {
        let naming = &self.client.tools.naming;
        let accepted = |name: &str| name.replace(|c| !naming.accepts(c), "_");
        let spell = |spelling: &&str| match *spelling {
            "{tool}" => tool.to_owned(),
            _ => spelling
                .replace("{server}", &accepted(self.server))
                .replace("{tool}", &accepted(tool)),
        };
        filter.spellings.iter().map(spell).collect()
    }
}

impl ToolList<'_> {
    pub(crate) fn items(&self) -> impl Iterator<Item = &str> {
        let items = self.written.member.node.items().iter();
        items.filter_map(Node::text)
    }
}

impl ToolFilter {
    pub(crate) fn is_include(&self) -> bool {
        matches!(
            self.kind,
            ToolFilterKind::Include | ToolFilterKind::IncludeUnlessEmpty
        )
    }

    fn is_one_of(&self, item: &str, spellings: &[String]) -> bool {
        spellings.iter().any(|spelling| match self.matching {
            Matching::Exact => item == spelling,
            Matching::UpToParenthesis => item.split('(').next() == Some(spelling),
            Matching::Wildcards => fits(item, spelling),
        })
    }
}

fn field<'a>(facts: &'a ConfigFacts, entry: &'a Entry, name: &str) -> Option<Written<'a>> {
    let mut keys = name.split('.');
    let outer = &entry.field_named(keys.next()?)?.member;
    Some(Written {
        file: &facts.file,
        path: name.split('.').collect(),
        member: keys.try_fold(outer, |member, key| member.node.member(key))?,
    })
}

/// The value of the last pattern that fits. A value in place of the patterns is for every tool.
fn switch(switches: &Node, fits: impl Fn(&str) -> bool) -> Option<&Node> {
    if switches.text().is_some() {
        return Some(switches);
    }
    let last = switches
        .members()
        .iter()
        .rfind(|member| fits(&member.key))?;
    Some(&last.node)
}

/// A switch may be a table by the tool's arguments, whose last line then decides.
fn is_off(switch: &Node) -> bool {
    match switch.members().last() {
        Some(last) => last.key == "*" && is_off(&last.node),
        None => matches!(switch.scalar(), Some("false" | "deny")),
    }
}
