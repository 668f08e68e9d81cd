//! What a verdict that a server works does not cover.

use std::{collections::BTreeSet, ptr};

use crate::{
    base::wording::{count, list},
    evidence::{Exchange, Handshake},
    mcp::{self, Revision},
    policy::Mode,
    rules::View,
    schema::Fit,
};

/// Each gap as a clause. That no tool was called at all is for the verdict itself to say.
pub(super) fn gaps(view: &View) -> Vec<String> {
    if view.options.mode != Mode::Check {
        return Vec::new();
    }
    let resources = unused(view, "resources/list", mcp::RESOURCES_READ, "uri");
    let prompts = unused(view, "prompts/list", mcp::PROMPTS_GET, "name");
    let gaps = [
        uncalled_revisions(view),
        view.calls().find_map(|call| unjudged_schema(view, call)),
        (resources > 0).then(|| format!("{} not read", count(resources, "listed resource"))),
        (prompts > 0).then(|| format!("{} not fetched", count(prompts, "listed prompt"))),
        task_tools(view),
    ];
    gaps.into_iter().flatten().collect()
}

fn uncalled_revisions(view: &View) -> Option<String> {
    let is_called = |handshake: &&Handshake| {
        view.calls()
            .any(|call| ptr::eq(call.run, handshake.exchange.run))
    };
    let handshakes = view.handshakes.iter();
    let agreed: BTreeSet<Revision> = handshakes.clone().filter_map(Handshake::agreed).collect();
    let called: BTreeSet<Revision> = handshakes
        .filter(is_called)
        .filter_map(Handshake::agreed)
        .collect();
    if called.is_empty() || called == agreed {
        return None;
    }
    Some(format!(
        "the call was made only in {}, not in {}",
        list(called.iter().map(|revision| revision.as_str())),
        list(agreed.difference(&called).map(|revision| revision.as_str()))
    ))
}

fn unjudged_schema(view: &View, call: &Exchange) -> Option<String> {
    let params = call.request.params();
    let tool = view.tool(params["name"].as_str()?)?;
    let structured = call.result()?.get("structuredContent");
    let output = structured.filter(|_| tool.json()["outputSchema"].is_object());
    let fits = [
        (
            "`inputSchema`",
            params
                .get("arguments")
                .map(|given| tool.validate_arguments(given)),
        ),
        (
            "`outputSchema`",
            output.map(|output| tool.validate_output(output)),
        ),
    ];
    let unjudged: Vec<&str> = fits
        .iter()
        .filter(|(_, fit)| matches!(fit, Some(Fit::Unknown)))
        .map(|(schema, _)| *schema)
        .collect();
    if unjudged.is_empty() {
        return None;
    }
    Some(format!(
        "the call could not be judged by the {} of `{}`",
        list(unjudged),
        tool.name()
    ))
}

/// How many entries of a list were never asked for with `method`. `key` is what names one.
fn unused(view: &View, list: &str, method: &str, key: &str) -> usize {
    let used: BTreeSet<&str> = view
        .exchanges()
        .filter(|exchange| exchange.method() == method)
        .filter_map(|exchange| exchange.request.params()[key].as_str())
        .collect();
    let listed: BTreeSet<&str> = view
        .entries_of(list)
        .filter_map(|entry| entry[key].as_str())
        .collect();
    listed.difference(&used).count()
}

fn task_tools(view: &View) -> Option<String> {
    let names: Vec<String> = view
        .tools()
        .iter()
        // The rest need not be parsed.
        .filter(|tool| tool.text().contains("taskSupport"))
        .filter(|tool| tool.needs_task())
        .map(|tool| format!("`{}`", tool.name()))
        .collect();
    if names.is_empty() {
        return None;
    }
    Some(format!(
        "{} can run only as a task, which most clients cannot start",
        list(names)
    ))
}
