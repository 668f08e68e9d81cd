//! Do the client's own allow and deny lists let the server in, and its tools through to the model?

use super::{CLIENTS, quoted, reference};
use crate::{
    base::wording::{closest, count},
    clients::{FilterPlace, ToolFilterKind},
    config::{
        facts::EntryStatus,
        filters::{Ban, BanKind, ToolFilters, ToolList},
    },
    rules::{Finding, Findings, View},
};

rules! {
    /// A list in the client's settings keeps it from loading this server: `mcp.allowed` in Gemini
    /// CLI, or `allowedMcpServers` and `deniedMcpServers` in Claude Code. VS Code's
    /// `chat.mcp.access` can switch all servers off. The server was not started.
    ///
    /// Change the setting that the finding names. If your organisation manages it, ask them.
    BLOCKED = "config-blocked", Config, "The client's settings block the server",
        "https://code.claude.com/docs/en/managed-mcp",
        owner: User;

    /// The server lists a tool, and a filter in the client's settings keeps it from the model, such
    /// as `enabled_tools`, `includeTools` or `permissions.deny`. It is an error if that leaves no
    /// tool, or takes one that you asked for, and a warning if a name in the list looks misspelt.
    ///
    /// Change the setting that the finding names.
    FILTERED = "tool-filtered", Tools, "The client's settings hide a tool", CLIENTS,
        owner: User;
}

/// No more of a list's names are compared with the tools'.
const MOST_COMPARED: usize = 50;

/// A tool that the model does not get.
struct Hidden<'a> {
    tool: &'a str,
    by: &'a ToolList<'a>,
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(facts) = &view.config else { return };
    let client = facts.file.origin.client.name;
    if let (Some(entry), EntryStatus::Banned(ban)) = (&facts.entry, &facts.status) {
        return found.push(blocked(client, entry.name(), ban));
    }
    let Some(entry) = facts.live_entry() else {
        return;
    };
    let is_listed = view.listing().is_some_and(|listing| listing.is_complete());
    if !is_listed || !view.options.is_about_the_client() {
        return;
    }
    let filters = ToolFilters::of(facts, entry);
    let hidden = view.tools().iter().filter_map(|tool| {
        Some(Hidden {
            tool: tool.name(),
            by: filters.hiding(tool.name())?,
        })
    });
    found.extend(filtered(
        view,
        client,
        &filters,
        &hidden.collect::<Vec<_>>(),
    ));
}

fn blocked(client: &str, name: &str, ban: &Ban) -> Finding {
    let setting = &ban.setting;
    let (reason, fix) = match ban.kind {
        BanKind::NotAllowed => (
            format!("it is not in `{setting}`"),
            format!("Add `{name}` to `{setting}`"),
        ),
        BanKind::NotAllowedBy(key) => (
            format!("`{setting}` picks such servers by `{key}`, and none fits"),
            format!("Add its `{key}` to `{setting}`"),
        ),
        BanKind::Denied => (
            format!("it is in `{setting}`"),
            format!("Remove it from `{setting}`"),
        ),
        BanKind::AllOff => (
            format!("`{setting}` switches all servers off"),
            format!("Remove `{setting}`"),
        ),
    };
    BLOCKED
        .error(format!("{client} does not load `{name}`: {reason}"))
        .at(ban.location.clone())
        .evidence(format!("the setting is at {}", reference(&ban.location)))
        .fix(format!("{fix}, or ask whoever manages that file"))
}

fn filtered(
    view: &View,
    client: &str,
    filters: &ToolFilters,
    hidden: &[Hidden],
) -> Option<Finding> {
    let is_wanted = |tool: &str| {
        let called = view.options.calls().map(|call| &call.tool);
        let mut wanted = view.options.expect_tools.iter().chain(called);
        wanted.any(|name| name == tool)
    };
    let wanted = hidden.iter().find(|hidden| is_wanted(hidden.tool));
    let first = wanted.or(hidden.first())?;
    let setting = &first.by.written.path;
    let total = view.tools().len();
    let misspelt = misspelt(view, first.by, hidden);
    let finding = match (wanted, misspelt) {
        (Some(Hidden { tool, .. }), _) => FILTERED.error(format!(
            "the server has `{tool}`, but `{setting}` keeps {client} from offering it"
        )),
        _ if hidden.len() == total => FILTERED.error(format!(
            "`{setting}` leaves {client} none of the server's tools"
        )),
        (_, Some(meant)) => FILTERED.warning(format!(
            "`{setting}` names a tool that the server lacks, and leaves out `{meant}`"
        )),
        _ => FILTERED.note(format!(
            "{client}'s settings hide {} of {}",
            hidden.len(),
            count(total, "tool")
        )),
    };
    let finding = finding.at(first.by.written.location()).evidence(format!(
        "the model does not get {}",
        quoted(hidden.iter().map(|hidden| hidden.tool))
    ));
    let fix = match misspelt {
        Some(meant) if wanted.is_none_or(|wanted| wanted.tool == meant) => {
            format!("Correct the name in `{setting}`: the server calls the tool `{meant}`")
        }
        _ if finding.is_cause() => remedy(filters, first),
        _ => return Some(finding),
    };
    Some(finding.fix(fix))
}

/// The hidden tool whose name is close to one that is in an entry's list, and that no tool has.
fn misspelt<'a>(view: &View, list: &ToolList, hidden: &[Hidden<'a>]) -> Option<&'a str> {
    if !list.filter.is_include() || !matches!(list.filter.place, FilterPlace::Field(_)) {
        return None;
    }
    let unknown = list.items().filter(|name| view.tool(name).is_none());
    let tools = hidden.iter().map(|hidden| hidden.tool);
    unknown
        .take(MOST_COMPARED)
        .find_map(|name| closest(name, tools.clone()))
}

fn remedy(filters: &ToolFilters, Hidden { tool, by }: &Hidden) -> String {
    let setting = &by.written.path;
    match by.filter.kind {
        ToolFilterKind::Include | ToolFilterKind::IncludeUnlessEmpty => {
            format!(
                "Add `{}` to `{setting}`, or remove `{setting}`",
                filters.item_for(by, tool)
            )
        }
        _ => format!("Remove what denies `{tool}` from `{setting}`"),
    }
}
