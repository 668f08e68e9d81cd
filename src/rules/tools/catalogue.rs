//! Whether the list holds the tools that it should, once each.

use std::collections::{BTreeSet, HashMap};

use super::{examples, label, listed, listing::handshake_of};
use crate::{
    base::wording::{closest, count, list},
    evidence::Source,
    mcp::Tool,
    policy::{relisting, write::may_suggest},
    rules::{About, Finding, Findings, Rank, View},
};

rules! {
    /// Two tools share a name. A call cannot say which one is meant, and model APIs refuse every
    /// request whose tool names are not unique.
    ///
    /// Rename one of them, or register it only once.
    DUPLICATE_TOOL = "duplicate-tool", Tools, "Two tools have one name",
        spec!("server/tools#tool-names"),
        owner: Server, supersedes: [call::arguments::RULES];

    /// The tool named by `--expect-tool`, `--call` or `--echo` is not in the server's list. Names
    /// are case-sensitive, and do not include the prefix that a client adds.
    ///
    /// Use the listed name. If the tool should be there, check that the server was rebuilt, and
    /// that no option, read-only mode or missing credential hides it.
    TOOL_MISSING = "tool-missing", Tools, "The expected tool is not listed",
        spec!("server/tools#listing-tools"),
        owner: User, supersedes: [call::arguments::RULES];

    /// The server connects and offers nothing. Many servers hide their tools until they are given a
    /// credential or a setting, and say nothing about it.
    ///
    /// Give it the variables and options that its documentation lists. In your own server, register
    /// the tools before connecting the transport.
    NO_TOOLS = "no-tools", Tools, "The server has no tools", spec!("server/tools#listing-tools"),
        owner: Server, rank: CatchAll;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let tools = listed(view);
    found.extend(duplicates(tools));
    let is_whole = view.listing().is_some_and(|listing| listing.is_complete());
    if !is_whole && !is_asked_without_declaring(view) {
        return;
    }
    let absence = if is_whole {
        "tools/list: 0 tools"
    } else {
        "the server does not declare the `tools` capability"
    };
    match missing(view, tools, absence) {
        // Almost any fault can leave the list empty.
        Some(finding) if tools.is_empty() => found.push(finding.ranked(Rank::CatchAll)),
        Some(finding) => found.push(finding),
        None if tools.is_empty()
            && !offers_something_else(view)
            && !view.is_only_from(Source::Log) =>
        {
            let finding = NO_TOOLS
                .warning("the server connects, but offers no tools")
                .evidence(absence)
                .fix(
                    "Give the server the credentials and settings that its documentation lists; in \
                     your own server, register the tools before it connects",
                );
            found.push(finding);
        }
        None => {}
    }
}

/// Whether the server was asked for tools that it does not declare. Without a list, only its own
/// word shows that it has none.
fn is_asked_without_declaring(view: &View) -> bool {
    let first_page = view.listing().and_then(|listing| listing.pages.first());
    let was_asked = first_page.is_some_and(|page| handshake_of(view, page).is_some());
    let latest = view
        .handshakes
        .iter()
        .rfind(|handshake| handshake.agreed().is_some());
    was_asked && latest.is_none_or(|handshake| handshake.capabilities()["tools"].is_null())
}

fn offers_something_else(view: &View) -> bool {
    let results = view.exchanges().filter_map(|exchange| exchange.result());
    let members = results
        .flat_map(|result| ["resources", "resourceTemplates", "prompts"].map(|key| &result[key]));
    members
        .filter_map(|member| member.as_array())
        .any(|list| !list.is_empty())
}

/// A tool with the name of an earlier one, and the positions of both in the list.
struct RepeatedTool<'a> {
    name: &'a str,
    earlier: usize,
    later: usize,
}

fn repeats<'a>(tools: &[&'a Tool]) -> Vec<RepeatedTool<'a>> {
    let mut first = HashMap::with_capacity(tools.len());
    let mut repeats = Vec::new();
    for (index, tool) in tools.iter().enumerate() {
        let name = tool.name();
        if name.is_empty() {
            continue;
        }
        let earlier = *first.entry(name).or_insert(index);
        if earlier != index {
            repeats.push(RepeatedTool {
                name,
                earlier,
                later: index,
            });
        }
    }
    repeats
}

fn duplicates(tools: &[&Tool]) -> Option<Finding> {
    let repeats = repeats(tools);
    let names: BTreeSet<&str> = repeats.iter().map(|repeat| repeat.name).collect();
    let message = match names.len() {
        0 => return None,
        1 => format!(
            "more than one tool is named {}",
            list(names.iter().copied().map(label))
        ),
        several => format!(
            "{} are each given to more than one tool",
            count(several, "name")
        ),
    };
    let are_identical = repeats
        .iter()
        .all(|repeat| tools[repeat.earlier].text() == tools[repeat.later].text());
    let fix = if are_identical {
        "List each tool once: the entries are identical, so it is registered twice, or two pages \
         overlap"
    } else {
        "Give each tool a name of its own"
    };
    let lines = repeats.iter().map(|repeat| {
        format!(
            "tools[{}] and tools[{}] are both {}",
            repeat.earlier,
            repeat.later,
            label(repeat.name)
        )
    });
    Some(
        DUPLICATE_TOOL
            .error(message)
            .about(names.into_iter().map(About::tool))
            .evidence_lines(examples(lines))
            .fix(fix),
    )
}

fn missing(view: &View, tools: &[&Tool], absence: &str) -> Option<Finding> {
    let wanted = view
        .options
        .expect_tools
        .iter()
        .chain(relisting::due_calls(view).map(|call| &call.tool));
    let absent: BTreeSet<&str> = wanted
        .map(String::as_str)
        .filter(|name| view.tool(name).is_none())
        .collect();
    // The tool may be the one whose entry has lost its name.
    if absent.is_empty() || tools.iter().any(|tool| tool.name().is_empty()) {
        return None;
    }
    let finding = TOOL_MISSING.error(format!(
        "the server has no tool named {}",
        list(absent.iter().copied().map(label))
    ));
    let finding = finding.about(absent.iter().copied().map(About::tool));
    let mut nearest = Vec::new();
    let mut swaps = Vec::new();
    for name in &absent {
        let Some(meant) = meant(name, tools) else {
            continue;
        };
        nearest.push(meant);
        // Following the advice for `--expect-tool` calls nothing.
        let is_to_call = view.options.calls().any(|call| call.tool == *name);
        if !is_to_call || view.tool(meant).is_some_and(may_suggest) {
            swaps.push(format!("`{meant}` instead of `{name}`"));
        }
    }
    let fix = match (tools, swaps.as_slice()) {
        ([], _) => "Give the server the credentials and settings that it needs to offer its tools"
            .to_owned(),
        (_, []) => {
            "Name a listed tool, or check that the server is up to date and that no setting \
                    hides this one"
                .to_owned()
        }
        _ => format!("Use {}", list(swaps)),
    };
    // A long list is cut short, so the names most like the missing ones come first.
    let mut names: Vec<&str> = tools.iter().map(|tool| tool.name()).collect();
    names.sort_by_key(|name| !nearest.contains(name));
    let listed = match tools {
        [] => absence.to_owned(),
        _ => format!("tools/list: {}", list(names.into_iter().map(label))),
    };
    Some(finding.evidence(listed).fix(fix))
}

/// The tool with a name like `name`, with that as its title, or with that name once a prefix is
/// added or removed.
fn meant<'a>(name: &str, tools: &[&'a Tool]) -> Option<&'a str> {
    let names = tools.iter().map(|tool| tool.name());
    if let Some(similar) = closest(name, names.clone()) {
        return Some(similar);
    }
    let titled = tools
        .iter()
        .find(|tool| tool.text().contains(name) && tool.json()["title"] == name);
    if let Some(tool) = titled {
        return Some(tool.name());
    }
    names
        .filter(|listed| is_prefixed(name, listed) || is_prefixed(listed, name))
        .max_by_key(|listed| listed.len())
}

/// Whether `long` is `short` after a prefix and a separator.
fn is_prefixed(long: &str, short: &str) -> bool {
    long.strip_suffix(short)
        .is_some_and(|prefix| prefix.ends_with(['_', '-', '.', '/', ':']))
}
