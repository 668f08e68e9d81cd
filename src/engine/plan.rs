//! What to do next, as a pure function of the evidence so far.

use std::collections::HashSet;

use serde_json::json;

use super::{RunPlan, call, launch, oauth, openings, web};
use crate::{
    diagnosis,
    evidence::Conversation,
    mcp::{self, Inspection},
    policy::Mode,
    rules::{self, Findings, Severity, View},
    target::{Change, Endpoint},
};

/// Enough to bisect a large environment, and few enough to end soon whatever the rules ask for.
const MOST_TRIALS: usize = 24;

#[derive(Debug)]
pub(super) enum Step {
    Survey(launch::Survey),
    Web(web::Errand),
    OAuth(oauth::Errand),
    /// End the open conversation, if there is one, and begin another.
    Run(RunPlan),
    /// Ask the user whether to call a tool.
    OfferTools,
    /// On the open conversation.
    Call(call::Prepared),
    Inspect(Inspection),
    /// End the open conversation.
    Close,
    Trial(Change),
    Done,
}

/// Whether a person is there who has yet to be offered a choice of tool to call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ToolOffer {
    Pending,
    None,
}

pub(super) fn plan(view: &View, offer: ToolOffer) -> Step {
    let found = diagnosis::findings(view);
    // An entry that nobody approved gets no `--version` and no DNS look-up either.
    let may_probe = !rules::config::is_gated(&found) && !matches!(view.target.endpoint, Endpoint::Absent);
    may_probe
        .then(|| probe(view, &found, offer))
        .flatten()
        .or_else(|| trial(view, &found).map(Step::Trial))
        .unwrap_or(Step::Done)
}

fn probe(view: &View, found: &Findings, offer: ToolOffer) -> Option<Step> {
    // A rule that yields to an earlier cause may leave a missing program unreported, and so not blocking.
    let may_open = !found.is_blocked() && !matches!(view.launch.program, Some(Err(_)));
    launch::first(view)
        .map(Step::Survey)
        .or_else(|| web::next(view, found).map(Step::Web))
        .or_else(|| oauth::next(view, found).map(Step::OAuth))
        .or_else(|| may_open.then(|| openings::next(view, offer)).flatten().map(Step::Run))
        .or_else(|| call(view, found, offer))
        .or_else(|| inspect(view, found).map(Step::Inspect))
        .or_else(|| app_page(view, found).map(Step::Inspect))
        .or_else(|| view.runs.iter().any(openings::is_open).then_some(Step::Close))
        .or_else(|| launch::last(view, found).map(Step::Survey))
}

/// One call, or one in each of several required revisions: only if a person named it, and never after an error or a stop.
fn call(view: &View, found: &Findings, offer: ToolOffer) -> Option<Step> {
    if found.has_cause() {
        return None;
    }
    if !call::is_due(view) {
        return openings::again(view, call::next_revision(view)?).map(Step::Run);
    }
    match view.options.call {
        Some(_) => call::prepare(view).map(Step::Call),
        None if offer == ToolOffer::Pending => Some(Step::OfferTools),
        None => None,
    }
}

/// The request of `inspect`, unless it is about tools or the opening, which have been asked already.
fn inspect(view: &View, found: &Findings) -> Option<Inspection> {
    let (inspection, conversation) = inspected(view, found)?;
    let method = inspection.method.as_str();
    if method.starts_with("tools/") || method == mcp::INITIALIZE || conversation.of(method).next().is_some() {
        return None;
    }
    let is_declared =
        |list: mcp::List| conversation.openings().any(|opening| !opening.capabilities()[list.capability].is_null());
    mcp::List::of(method).is_none_or(is_declared).then(|| inspection.clone())
}

/// The request for the next page of an MCP App that `inspect` is to describe.
fn app_page(view: &View, found: &Findings) -> Option<Inspection> {
    let (inspection, conversation) = inspected(view, found)?;
    // A server that has left one request unanswered would cost a timeout for each page.
    conversation.exchanges.last()?.reply?;
    let read: HashSet<&str> =
        conversation.of(mcp::RESOURCES_READ).filter_map(|read| read.request.params()["uri"].as_str()).collect();
    let tools = view.tools().iter().filter(|tool| inspection.app_pages.includes(tool.name()));
    let uri = tools.filter_map(|tool| mcp::apps::link(tool.json()).page()).find(|uri| !read.contains(uri))?;
    Some(Inspection { method: mcp::RESOURCES_READ.to_owned(), params: json!({"uri": uri}), ..inspection.clone() })
}

/// What `inspect` asks, and the conversation to ask it in, unless something forbids asking.
fn inspected<'v, 'a>(view: &'v View<'a>, found: &Findings) -> Option<(&'v Inspection, &'v Conversation<'a>)> {
    let inspection = view.options.inspection.as_ref()?;
    let is_stopped = found.list.iter().any(|finding| finding.blocks || finding.severity == Severity::Stop);
    if is_stopped || inspection.required_era.is_some_and(|era| view.revision_in(era).is_none()) {
        return None;
    }
    Some((inspection, openings::live(view)?))
}

fn trial(view: &View, found: &Findings) -> Option<Change> {
    if view.options.mode != Mode::Check || view.trials().len() >= MOST_TRIALS {
        return None;
    }
    let fixes = found
        .list
        .iter()
        .filter(|finding| finding.severity != Severity::Note)
        .filter_map(|finding| finding.fix.as_ref());
    let changes = found.proposals.iter().chain(fixes.filter_map(|fix| fix.change.as_ref()));
    changes.into_iter().find(|change| view.trial(change).is_none()).cloned()
}
