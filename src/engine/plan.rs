//! What to do next, as a pure function of the evidence so far.

use std::collections::HashSet;

use serde_json::json;

use super::{RunPlan, call, launch, oauth, openings, web};
use crate::{
    diagnosis::guidance::Guidance,
    evidence::Conversation,
    mcp::{self, Inspection},
    policy::{self, Mode, entry},
    rules::{View, call::why_call_may_write},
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
    let guidance = Guidance::of(view);
    if let Some(step) = probe(view, &guidance, offer) {
        return step;
    }
    trial(view, guidance.trials).map_or(Step::Done, Step::Trial)
}

fn probe(view: &View, guidance: &Guidance, offer: ToolOffer) -> Option<Step> {
    if entry::unapproved(view).is_some() || matches!(view.target.endpoint, Endpoint::Absent) {
        return None;
    }
    if let Some(survey) = launch::first(view) {
        return Some(Step::Survey(survey));
    }
    let halt = policy::halt(view);
    if let Some(errand) = web::next(view, halt, guidance) {
        return Some(Step::Web(errand));
    }
    if let Some(errand) = oauth::next(view, halt) {
        return Some(Step::OAuth(errand));
    }
    if halt.is_none()
        && let Some(step) = converse(view, guidance, offer)
    {
        return Some(step);
    }
    if view.runs.iter().any(openings::is_open) {
        return Some(Step::Close);
    }
    launch::last(view, guidance.facts).map(Step::Survey)
}

/// The next conversation to begin, or else the next thing to ask in the open one.
fn converse(view: &View, guidance: &Guidance, offer: ToolOffer) -> Option<Step> {
    if let Some(run) = openings::next(view, offer) {
        return Some(Step::Run(run));
    }
    let step = call(view, guidance, offer).or_else(|| inspect(view).or_else(|| app_page(view)).map(Step::Inspect))?;
    // Asked last, since it searches all that the server has logged.
    if policy::bar_to_operations(view).is_some() { None } else { Some(step) }
}

/// One call, or one in each of several required revisions: only if a person named it, and never after an error or a stop.
fn call(view: &View, guidance: &Guidance, offer: ToolOffer) -> Option<Step> {
    if guidance.has_root_cause {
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
fn inspect(view: &View) -> Option<Inspection> {
    let (inspection, conversation) = inspected(view)?;
    let method = inspection.method.as_str();
    if method.starts_with("tools/") || method == mcp::INITIALIZE || conversation.of(method).next().is_some() {
        return None;
    }
    let is_declared =
        |list: mcp::List| conversation.openings().any(|opening| !opening.capabilities()[list.capability].is_null());
    mcp::List::of(method).is_none_or(is_declared).then(|| inspection.clone())
}

/// The request for the next page of an MCP App that `inspect` is to describe.
fn app_page(view: &View) -> Option<Inspection> {
    let (inspection, conversation) = inspected(view)?;
    // A server that has left one request unanswered would cost a timeout for each page.
    conversation.exchanges.last()?.reply?;
    let read: HashSet<&str> =
        conversation.of(mcp::RESOURCES_READ).filter_map(|read| read.request.params()["uri"].as_str()).collect();
    let tools = view.tools().iter().filter(|tool| inspection.app_pages.includes(tool.name()));
    let uri = tools.filter_map(|tool| mcp::apps::link(tool.json()).page()).find(|uri| !read.contains(uri))?;
    Some(Inspection { method: mcp::RESOURCES_READ.to_owned(), params: json!({"uri": uri}), ..inspection.clone() })
}

/// What `inspect` asks, and the conversation to ask it in, unless something forbids asking.
fn inspected<'v, 'a>(view: &'v View<'a>) -> Option<(&'v Inspection, &'v Conversation<'a>)> {
    let inspection = view.options.inspection.as_ref()?;
    let is_call_withheld = !view.options.allow.write && why_call_may_write(view).is_some();
    if is_call_withheld || inspection.required_era.is_some_and(|era| view.revision_in(era).is_none()) {
        return None;
    }
    Some((inspection, openings::live(view)?))
}

fn trial(view: &View, wanted: Vec<Change>) -> Option<Change> {
    if view.options.mode != Mode::Check || view.trials().len() >= MOST_TRIALS {
        return None;
    }
    wanted.into_iter().find(|change| view.trial(change).is_none())
}
