//! The tools of all the servers that one client loads: their number, their size and their names.

use std::collections::BTreeMap;

use super::{
    examples,
    names::{self, TOOL_NAME_COLLISION},
    sizes::TOO_MANY_TOOLS,
    visibility,
};
use crate::{
    base::wording::{count, list},
    clients::{
        Profile,
        tool_limits::{Basis, Overflow, Reaction},
    },
    config::filters::ToolFilters,
    mcp::Tool,
    rules::{Finding, Owner, Rule, View},
};

/// The servers of one client whose tools are known.
pub(crate) struct Toolset<'a> {
    pub client: &'static Profile,
    pub shares: Vec<Share<'a>>,
}

/// What one server adds.
pub(crate) struct Share<'a> {
    /// Its place among the servers that were checked.
    pub index: usize,
    pub name: &'a str,
    /// The tools that the model gets.
    pub tools: Vec<&'a Tool>,
    /// The size of what the model is told of them.
    pub bytes: usize,
}

/// A name that the client would give to tools of several servers.
pub(crate) struct Clash<'t, 'a> {
    pub name: String,
    pub shares: Vec<&'t Share<'a>>,
}

/// How many tools a client takes, of all its servers together.
pub(crate) struct Cap {
    pub tools: usize,
    /// The client, or the model API behind it.
    setter: &'static str,
    reaction: Reaction,
}

/// Whether a finding is one of [`Toolset::findings`]. The others of these rules are for a server's
/// author.
pub(crate) fn is_about_toolset(rule: &Rule, owner: Owner) -> bool {
    owner == Owner::User && [&TOO_MANY_TOOLS, &TOOL_NAME_COLLISION].contains(&rule)
}

impl<'a> Share<'a> {
    pub(crate) fn of(index: usize, view: &'a View<'a>) -> Option<Self> {
        let facts = view.config.as_ref()?;
        let filters = ToolFilters::of(facts, facts.live_entry()?);
        let listing = view.listing().filter(|listing| listing.is_complete())?;
        let client = facts.file.origin.client;
        let mut tools = listing.tools.clone();
        tools.retain(|tool| {
            filters.hiding(tool.name()).is_none() && !visibility::is_hidden(tool, client)
        });
        Some(Self {
            index,
            name: &view.target.name,
            bytes: tools
                .iter()
                .map(|tool| bytes_in_context(tool, client))
                .sum(),
            tools,
        })
    }
}

/// The model gets a tool's name, its description and its `inputSchema`, and nothing else of it.
fn bytes_in_context(tool: &Tool, client: &Profile) -> usize {
    const KEYS: usize = r#"{"name":"","description":"","input_schema":},"#.len();
    let json = tool.json();
    let limit = client.tools.description_chars;
    let description = json["description"].as_str().unwrap_or_default().chars();
    let passed_on = description.take(limit.map_or(usize::MAX, |(chars, _)| chars));
    let described: usize = passed_on.map(char::len_utf8).sum();
    KEYS + tool.name().len() + described + json["inputSchema"].to_string().len()
}

impl<'a> Toolset<'a> {
    pub(crate) fn tool_count(&self) -> usize {
        self.shares.iter().map(|share| share.tools.len()).sum()
    }

    pub(crate) fn cap(&self) -> Option<Cap> {
        let own = &self.client.tools;
        let only_api = own.apis.first().filter(|_| own.apis.len() == 1);
        let limits = [Some(own), only_api.copied()].into_iter().flatten();
        let mut caps = limits.filter_map(|consumer| {
            let (tools, reaction) = consumer.tools?;
            // A limit at which a list is refused is one for each server.
            let is_for_all = reaction != Reaction::refuses_list(reaction.basis);
            let is_sure = consumer == own || reaction.basis == Basis::Documented;
            (is_for_all && is_sure).then_some(Cap {
                tools,
                setter: consumer.name,
                reaction,
            })
        });
        caps.next()
    }

    pub(crate) fn clashes(&self) -> Vec<Clash<'_, 'a>> {
        let naming = &self.client.tools.naming;
        let mut owners: BTreeMap<String, Vec<&Share>> = BTreeMap::new();
        for share in &self.shares {
            for tool in &share.tools {
                let shares = owners
                    .entry(names::identity(naming, share.name, tool.name()))
                    .or_default();
                if shares.last().is_none_or(|last| last.index != share.index) {
                    shares.push(share);
                }
            }
        }
        let shared = owners.into_iter().filter(|(_, shares)| shares.len() > 1);
        shared
            .map(|(name, shares)| Clash { name, shares })
            .collect()
    }

    /// Whether the model can reach only one of the tools of a clash. Other clients number such
    /// names or servers, or are not known to lose one.
    pub(crate) fn loses_clashing_tools(&self) -> bool {
        let naming = &self.client.tools.naming;
        let numbers_them =
            naming.server_chars.is_some() || matches!(naming.limit, Some((_, Overflow::Numbered)));
        naming.can_clash() && !numbers_them
    }

    /// What there is to do, each with the index of the server whose entry is the one to change.
    pub(crate) fn findings(&self) -> Vec<(usize, Finding)> {
        let mut findings = Vec::from_iter(self.over_the_cap());
        if self.loses_clashing_tools() {
            findings.extend(self.lost_tools());
        }
        findings
    }

    fn over_the_cap(&self) -> Option<(usize, Finding)> {
        let cap = self.cap()?;
        let total = self.tool_count();
        let mut largest: Vec<&Share> = self.shares.iter().collect();
        largest.sort_by_key(|share| std::cmp::Reverse(share.tools.len()));
        let first = largest.first()?;
        if total <= cap.tools {
            return None;
        }
        let client = self.client.name;
        let sizes = largest
            .iter()
            .map(|share| format!("`{}` has {}", share.name, share.tools.len()));
        let finding = TOO_MANY_TOOLS
            .warning(format!(
                "{client}'s servers have {total} tools together, and past {}, {} {}",
                cap.tools, cap.setter, cap.reaction.does
            ))
            .owned_by(Owner::User)
            .evidence(list(sizes))
            .fix(format!(
                "Switch off {} or more in {client}; `{}` has the most",
                count(total - cap.tools, "tool"),
                first.name
            ));
        Some((first.index, finding))
    }

    /// One finding for each server that has the names of an earlier one.
    fn lost_tools(&self) -> Vec<(usize, Finding)> {
        let clashes = self.clashes();
        let mut by_server: BTreeMap<usize, (&str, Vec<&Clash>)> = BTreeMap::new();
        for clash in &clashes {
            for later in clash.shares.iter().skip(1) {
                let entry = by_server.entry(later.index);
                entry.or_insert((later.name, Vec::new())).1.push(clash);
            }
        }
        let findings = by_server
            .into_iter()
            .map(|(index, (server, clashes))| (index, self.collision(server, &clashes)));
        findings.collect()
    }

    fn collision(&self, server: &str, clashes: &[&Clash]) -> Finding {
        let client = self.client.name;
        let names = list(clashes.iter().map(|clash| format!("`{}`", clash.name)));
        let lines = clashes.iter().map(|clash| {
            let owners = clash.shares.iter().map(|share| format!("`{}`", share.name));
            format!("`{}` is the name of tools of {}", clash.name, list(owners))
        });
        TOOL_NAME_COLLISION
            .warning(format!(
                "{client} calls tools of several servers {names}, and the model gets only one of \
                 each name"
            ))
            .owned_by(Owner::User)
            .evidence_lines(examples(lines))
            .fix(format!(
                "Rename the entry `{server}`, so that it differs from the others in its first \
                 letters or digits"
            ))
    }
}
