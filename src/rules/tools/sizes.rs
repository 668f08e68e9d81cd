//! Lists and definitions that are larger than some client takes.

use serde_json::Value;

use super::{
    hazard::{self, ToolHazard, client_of, describe_limit, severity},
    listed,
};
use crate::{
    base::wording::{count, list},
    clients::tool_limits::{Consumer, Reaction, consumers},
    evidence::Listing,
    rules::{Finding, Findings, Rule, View},
};

rules! {
    /// The server lists more tools than some client or model API takes. Those limits count the
    /// tools of all the user's servers together, so they are reached sooner in practice.
    ///
    /// Switch off the tools that are not needed, with the server's own options or in the client.
    TOO_MANY_TOOLS = "too-many-tools", Tools, "There are more tools than a client takes",
        "https://code.visualstudio.com/docs/copilot/agents/agent-tools",
        owner: Server;

    /// The tool list comes in pages, and some clients stop early: Gemini CLI reads only the first
    /// page. The later tools are missing there, with no error.
    ///
    /// Return all the tools in one page.
    TOOLS_BEYOND_FIRST_PAGE = "tools-beyond-first-page", Tools,
        "A client does not read every page of tools", spec!("server/utilities/pagination"),
        owner: Server;

    /// A tool's description or schema is longer than the client passes on, so the model sees only
    /// part of it. Claude Code cuts descriptions at 4,096 characters, and Codex strips schemas of
    /// more than 5,000 bytes.
    ///
    /// Shorten it, with what matters first, or split the tool.
    TOOL_TOO_LARGE = "tool-too-large", Tools, "A client shortens a tool's definition",
        "https://code.claude.com/docs/en/mcp",
        owner: Server;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(listing) = view.listing().filter(|listing| listing.is_complete()) else {
        return;
    };
    found.extend(too_many_tools(view, listing));
    found.extend(beyond_first_page(view, listing));
    let wording = (
        &TOOL_TOO_LARGE,
        "a long definition",
        "Shorten it, with what matters first, or split the tool",
    );
    found.extend(hazard::finding(view, &cases(view), wording));
}

fn too_many_tools(view: &View, listing: &Listing) -> Option<Finding> {
    let tools = listing.tools.len();
    let finding = past(view, &TOO_MANY_TOOLS, tools, "tool", |consumer| {
        consumer.tools
    })?;
    let fix = "Switch off the tools that are not needed, in the server's options or the client";
    Some(finding.fix(fix))
}

fn beyond_first_page(view: &View, listing: &Listing) -> Option<Finding> {
    let first_reply = listing.pages.first().and_then(|page| page.reply);
    let on_first = first_reply.map_or(0, |reply| reply.tools().len());
    if on_first >= listing.tools.len() {
        return None;
    }
    let pages = listing.pages.len();
    let finding = past(view, &TOOLS_BEYOND_FIRST_PAGE, pages, "page", |consumer| {
        consumer.pages
    })?;
    let later = listing.tools.iter().skip(on_first);
    let later = list(later.map(|tool| format!("`{}`", tool.name())));
    let line = format!(
        "the first page has {}; the others have {later}",
        count(on_first, "tool")
    );
    let fix = "Return all the tools in the first page of `tools/list`";
    Some(finding.evidence(line).fix(fix))
}

/// A finding that names the consumers whose limit is less than `amount`.
fn past(
    view: &View,
    rule: &'static Rule,
    amount: usize,
    unit: &str,
    limit_of: fn(&Consumer) -> Option<(usize, Reaction)>,
) -> Option<Finding> {
    let mut passed = Vec::new();
    for consumer in consumers() {
        if let Some((limit, reaction)) = limit_of(consumer)
            && amount > limit
            && let Some(level) = severity(client_of(view), &(consumer, reaction))
        {
            passed.push((level, consumer, (limit, reaction)));
        }
    }
    passed.sort_by_key(|(level, ..)| *level);
    let &(worst, ..) = passed.first()?;
    let victims = list(passed.iter().map(|(_, consumer, _)| consumer.name));
    let message = format!(
        "the tool list has {}, too many for {victims}",
        count(amount, unit)
    );
    let lines = passed
        .into_iter()
        .map(|(_, consumer, limit)| describe_limit(consumer, limit, unit));
    Some(rule.finding(worst, message).evidence_lines(lines))
}

/// A shortened definition still works, so it is measured for the user's own client only.
pub(crate) fn cases<'a>(view: &View<'a>) -> Vec<ToolHazard<'a>> {
    let Some(client) = client_of(view) else {
        return Vec::new();
    };
    type Measure = fn(&Value) -> usize;
    let measures: [(_, _, Measure); 2] = [
        ("description", client.description_chars, text_length),
        ("inputSchema", client.schema_bytes, json_length),
    ];
    let mut cases = Vec::new();
    for (member, limit, measure) in measures {
        let Some((limit, reaction)) = limit else {
            continue;
        };
        for tool in listed(view).iter().filter(|tool| tool.text().len() > limit) {
            let size = measure(&tool.json()[member]);
            if size > limit {
                let what =
                    format!("its {member} has {size} characters, and the limit is {limit}").into();
                cases.push(ToolHazard {
                    rule: &TOOL_TOO_LARGE,
                    tool: tool.name(),
                    what,
                    advice: None,
                    hits: vec![(client, reaction)],
                });
            }
        }
    }
    cases
}

fn text_length(text: &Value) -> usize {
    text.as_str().map_or(0, |text| text.chars().count())
}

fn json_length(json: &Value) -> usize {
    json.to_string().len()
}
