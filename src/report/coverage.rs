//! What a verdict that a server works does not cover.

use std::{collections::BTreeSet, ptr};

use crate::{
    base::wording::{count, list},
    evidence::{Exchange, Handshake},
    mcp::{self, List, Revision},
    policy::Mode,
    rules::{View, call, tools::baseline::masked},
    schema::Fit,
};

/// Each gap as a clause. That no tool was called at all is for the verdict itself to say.
pub(super) fn gaps(view: &View) -> Vec<String> {
    match view.options.mode {
        Mode::Check => of_check(view),
        Mode::Conform => of_conform(view),
        Mode::Trial | Mode::Analyze => Vec::new(),
    }
}

/// It runs nothing that the server offers, so each gap comes with the command that does.
fn of_conform(view: &View) -> Vec<String> {
    let tools = view.tools().len();
    let resources = unused(view, List::RESOURCES, mcp::RESOURCES_READ);
    let prompts = unused(view, List::PROMPTS, mcp::PROMPTS_GET);
    let templates = unused_templates(view);
    let of_each = [
        (tools, "tool", "called", "--call TOOL"),
        (resources, "resource", "read", "--sweep"),
        (templates, "resource template", "read", "--read URI"),
        (prompts, "prompt", "fetched", "--prompt NAME"),
    ];
    let mut gaps: Vec<String> = of_each
        .into_iter()
        .filter(|(number, ..)| *number > 0)
        .map(|(number, noun, verb, option)| {
            let things = count(number, noun);
            format!("{things} not {verb}: `mcptriage check {option}`")
        })
        .collect();
    let of_tools = [
        "later and overlapping calls: `mcptriage check --call TOOL --repeat 100 --parallel 8`",
        "calls that build on each other, tasks and elicitation: `mcptriage test`",
    ];
    let of_any = [
        "idle time: `mcptriage check --hold 60`",
        "what one client refuses beyond the specification: `mcptriage check --client NAME`",
    ];
    if tools > 0 {
        gaps.extend(of_tools.map(String::from));
    }
    gaps.extend(of_any.map(String::from));
    gaps
}

fn of_check(view: &View) -> Vec<String> {
    let resources = unused(view, List::RESOURCES, mcp::RESOURCES_READ);
    let prompts = unused(view, List::PROMPTS, mcp::PROMPTS_GET);
    let templates = unused_templates(view);
    let gaps = [
        call::untested(view).map(|tool| format!("`{tool}` is untested")),
        call::declined(view).map(|tool| format!("what `{tool}` does once it gets an answer")),
        uncalled_revisions(view),
        view.calls().find_map(|call| unjudged_schema(view, call)),
        (resources > 0).then(|| format!("{} not read", count(resources, "listed resource"))),
        (templates > 0).then(|| format!("{} not tried", count(templates, "resource template"))),
        (prompts > 0).then(|| format!("{} not fetched", count(prompts, "listed prompt"))),
        unlisted(view),
        uncompared(view),
        masked_in_baseline(view),
        task_tools(view),
    ];
    gaps.into_iter().flatten().collect()
}

fn uncalled_revisions(view: &View) -> Option<String> {
    let mut requests: Vec<&Exchange> = view.calls().collect();
    let mut subject = "the call was made";
    if requests.is_empty() {
        requests.extend(view.fetches().map(|fetch| fetch.last));
        subject = "resources or prompts were fetched";
    }
    let is_called = |handshake: &&Handshake| {
        requests
            .iter()
            .any(|request| ptr::eq(request.run, handshake.exchange.run))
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
        "{subject} only in {}, not in {}",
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

/// How many entries of a list were never asked for with `method`.
fn unused(view: &View, list: List, method: &str) -> usize {
    let used: BTreeSet<&str> = view
        .exchanges()
        .filter(|exchange| exchange.method() == method)
        .filter_map(|exchange| exchange.request.params()[list.key].as_str())
        .collect();
    let listed: BTreeSet<&str> = view.keys_of(list).collect();
    listed.difference(&used).count()
}

/// A listed resource may fit a template too, but most likely has a handler of its own.
fn unused_templates(view: &View) -> usize {
    let named = view.fetches().filter(|fetch| !fetch.is_swept);
    let uris = named.map(|fetch| fetch.subject.key());
    let used: BTreeSet<&str> = uris.filter_map(|uri| view.template_for(uri)).collect();
    let listed: BTreeSet<&str> = view.keys_of(List::TEMPLATES).collect();
    listed.difference(&used).count()
}

/// What the server declares, and the client does not list when it connects.
fn unlisted(view: &View) -> Option<String> {
    let is_asked = |kind: &List| view.exchanges().any(|page| page.method() == kind.method);
    let unlisted = names_of(|kind| view.declares(kind.capability) && !is_asked(kind))?;
    Some(format!("{unlisted} not listed"))
}

fn uncompared(view: &View) -> Option<String> {
    let saved = view.options.baseline.as_ref()?.server(&view.target)?;
    let is_offered = |kind: &List| view.keys_of(*kind).next().is_some();
    let uncompared = names_of(|kind| is_offered(kind) && saved.entries(*kind).is_none())?;
    Some(format!(
        "{uncompared} not compared, since the baseline has no list of them"
    ))
}

fn masked_in_baseline(view: &View) -> Option<String> {
    let saved = view.options.baseline.as_ref()?.server(&view.target)?;
    let names = masked::entries(saved);
    let entries = match names.as_slice() {
        [] => return None,
        [only] => format!("`{only}`"),
        [first, others @ ..] => format!("`{first}` and {} more", others.len()),
    };
    Some(format!(
        "values in {entries} not compared, since the baseline has them masked"
    ))
}

/// "resources", "prompts" or both.
fn names_of(is_meant: impl Fn(&List) -> bool) -> Option<String> {
    let kinds = [List::RESOURCES, List::PROMPTS]
        .into_iter()
        .filter(is_meant);
    Some(list(kinds.map(|kind| kind.member))).filter(|names| !names.is_empty())
}

fn task_tools(view: &View) -> Option<String> {
    let untested = call::untested(view);
    let names: Vec<String> = view
        .tools()
        .iter()
        // The rest need not be parsed.
        .filter(|tool| tool.text().contains("taskSupport"))
        .filter(|tool| tool.needs_task() && untested != Some(tool.name()))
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
