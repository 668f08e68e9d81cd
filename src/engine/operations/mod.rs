//! Which operations are due, and in which conversation.
//!
//! The user's list is performed in the first conversation that is fit for it, and again in each
//! further revision that they require. It goes in stretches. Within one, each reply is held to its
//! expectation, and no rule runs. Between two, the plan asks the gates again. The stretches grow
//! tenfold, so a million operations take about fourteen.
//!
//! With `--parallel`, several lanes of the one session each take whole rounds of the list.

pub(super) mod hold;
mod ledger;
pub(super) mod lookup;
mod meter;
#[cfg(test)]
mod mock;
mod outcome;
mod pacer;
mod single;
mod stretch;
pub(super) mod sweep;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap, HashSet};

pub(super) use single::perform;
use stretch::ListedStretch;
pub(super) use stretch::Stretch;

use super::handshakes;
use crate::{
    evidence::{Conversation, Occasion, load::Load},
    mcp::{
        self, Expectation, Operation, OperationKind, Revision, Tool, apps::AppPages,
        echo::NumberedEcho,
    },
    policy::{self, relisting, secret_in_logs::SecretWatch},
    rules::View,
};

/// This many operations go one at a time, so that a short list meets the gates before each.
const ONE_AT_A_TIME: u64 = 8;
/// A check reads no more pages of MCP Apps than this, since each may be megabytes long.
const MOST_SERVED_PAGES: u64 = 32;

/// The next part of the user's list, if it is due in the open conversation.
pub(super) fn next_listed(view: &View) -> Option<Stretch> {
    let conversation = due_conversation(view)?;
    let done = conversation.run.operation_count();
    let handshake = conversation
        .handshakes()
        .find(|handshake| handshake.agreed().is_some())?;
    let lanes = view.options.lanes();
    let end = match lanes {
        // The rules would take the first failure for a root cause, and end the list.
        _ if view.options.pace.outlasts_failures => u64::MAX,
        1 => end_of_stretch(done),
        _ => (lanes * view.options.operations.len() as u64).max(done.saturating_mul(10)),
    };
    let end = end.min(end_of_known_tools(view));
    // After a single operation the plan asks the gate itself.
    let secret_watch = if end - done > 1 {
        SecretWatch::new(view)
    } else {
        None
    };
    Some(Stretch::Listed(Box::new(ListedStretch {
        positions: done..end,
        lanes: lanes as usize,
        kept_whole: view.options.steps().count() as u64 * lanes,
        planned_calls: view.options.planned_calls(),
        pace: view.options.pace,
        echoes: numbered_echoes(view),
        secret_watch,
        allow: view.options.allow.clone(),
        client: view.target.behavior(),
        tools: called_tools(view)?,
        capabilities: handshake.capabilities().clone(),
    })))
}

/// The next pages of MCP Apps to read.
pub(super) fn next_app_pages(view: &View) -> Option<Stretch> {
    let conversation = handshakes::live(view)?;
    // A server that has left one request unanswered would cost a timeout for each page.
    conversation.exchanges.last()?.reply?;
    let mut known: HashSet<&str> = view.ordinary().flat_map(pages_read).collect();
    let done = known.len() as u64;
    let end = match view.options.app_pages {
        AppPages::Served if !view.declares("resources") => return None,
        AppPages::Served => MOST_SERVED_PAGES,
        _ => end_of_stretch(done),
    };
    let tools = view
        .tools()
        .iter()
        .filter(|tool| view.options.app_pages.includes(tool.name()));
    let linked = tools.filter_map(|tool| mcp::apps::link_of(tool).page());
    let unread = linked.filter(|uri| known.insert(uri));
    let pages: Vec<Operation> = unread
        .take(end.saturating_sub(done) as usize)
        .map(page_read)
        .collect();
    if pages.is_empty() {
        None
    } else {
        Some(Stretch::AppPages(pages))
    }
}

/// The revision of the next conversation to begin, for the list or else for a sweep or a hold.
pub(super) fn next_revision(view: &View) -> Option<Revision> {
    next_revision_for_list(view).or_else(|| {
        let revision = awaited_beside_list(view).next()?;
        // None is begun after one that failed.
        let latest = view.ordinary().next_back()?.handshakes().next()?;
        (latest.asked() != Some(revision)).then_some(revision)
    })
}

/// The revisions in which a sweep or a hold has yet to be made.
fn awaited_beside_list(view: &View) -> impl Iterator<Item = Revision> + use<> {
    let unswept = sweep::awaited_revisions(view);
    unswept.into_iter().chain(hold::awaited_revisions(view))
}

/// Each is begun once, whatever comes of it.
fn next_revision_for_list(view: &View) -> Option<Revision> {
    let begun = view
        .ordinary()
        .skip_while(|conversation| !has_begun(conversation))
        .skip(1)
        .count();
    further_revisions(view).into_iter().nth(begun)
}

/// Whether any of the list, a sweep or a hold has yet to be performed, if nothing goes wrong.
pub(super) fn are_awaited(view: &View) -> bool {
    if awaited_beside_list(view).next().is_some() {
        return true;
    }
    if view.options.operations.is_empty() {
        return false;
    }
    view.operation_count() == 0
        || due_conversation(view).is_some()
        || next_revision_for_list(view).is_some()
}

/// The open conversation, if the list is to begin or to go on there.
fn due_conversation<'v, 'a>(view: &'v View<'a>) -> Option<&'v Conversation<'a>> {
    let open = handshakes::live(view)?;
    let is_time_up =
        view.options.pace.duration.is_some() && open.run.load().is_some_and(Load::is_complete);
    if is_time_up || open.run.operation_count() >= view.options.operation_count() {
        return None;
    }
    let is_due = if has_begun(open) {
        !has_failed(view, open)
    } else {
        view.operation_count() == 0
            || agreed(open).is_some_and(|revision| further_revisions(view).contains(&revision))
    };
    if is_due { Some(open) } else { None }
}

/// The required revisions beside that in which the list began. It is performed in each, unless it
/// may write.
fn further_revisions(view: &View) -> BTreeSet<Revision> {
    let mut revisions: BTreeSet<Revision> = view.options.protocols.iter().copied().collect();
    let first = view.ordinary().find(|conversation| has_begun(conversation));
    let Some(first) = first.and_then(agreed) else {
        return BTreeSet::new();
    };
    if revisions.len() < 2 || policy::operations::first_writing(view).is_some() {
        return BTreeSet::new();
    }
    revisions.remove(&first);
    revisions
}

fn has_begun(conversation: &Conversation) -> bool {
    conversation.run.operation_count() > 0
}

/// A failure ends its stretch, but other lanes may have ended operations after it.
fn has_failed(view: &View, conversation: &Conversation) -> bool {
    let latest_first = conversation.run.listed_operations().rev();
    let mut suspects = latest_first.take(view.options.lanes() as usize);
    suspects.any(|performed| {
        let tool = performed
            .operation
            .tool_call()
            .and_then(|call| view.tool(&call.tool));
        outcome::has_failed(
            &performed.operation,
            conversation.exchanges_of(performed),
            tool,
            view.target.behavior(),
        )
    })
}

fn agreed(conversation: &Conversation) -> Option<Revision> {
    conversation
        .handshakes()
        .find_map(|handshake| handshake.agreed())
}

fn end_of_stretch(done: u64) -> u64 {
    if done < ONE_AT_A_TIME {
        done + 1
    } else {
        done.saturating_mul(10)
    }
}

/// No stretch goes past a step that lists the tools again for a later call.
fn end_of_known_tools(view: &View) -> u64 {
    let operations = &view.options.operations;
    match relisting::in_force(view).end {
        end if end < operations.len() && relisting::precedes_a_call(operations) => end as u64,
        _ => view.options.operation_count(),
    }
}

/// The tools that the list calls, by name, as far as they can be known by now. `None` if one of
/// those calls cannot be made.
fn called_tools(view: &View) -> Option<HashMap<String, Tool>> {
    let mut tools = HashMap::new();
    let known = &view.options.operations[..relisting::in_force(view).end];
    if relisting::due_calls(view).any(|call| view.tool(&call.tool).is_none()) {
        return None;
    }
    for call in known.iter().filter_map(Operation::tool_call) {
        let tool = view.tool_now_or_before(&call.tool)?;
        call.arguments_for(tool)?;
        tools.insert(call.tool.clone(), tool.clone());
    }
    Some(tools)
}

/// Only calls that overlap can get each other's content, so only they need markers of their own.
fn numbered_echoes(view: &View) -> HashMap<usize, NumberedEcho> {
    if view.options.lanes() == 1 {
        return HashMap::new();
    }
    let numbered = |(place, operation): (usize, &Operation)| {
        let call = operation.tool_call()?;
        let highest = view.options.operation_count();
        Some((
            place,
            NumberedEcho::new(call, view.tool(&call.tool)?, highest)?,
        ))
    };
    let operations = view.options.operations.iter().enumerate();
    operations.filter_map(numbered).collect()
}

fn pages_read<'a>(conversation: &Conversation<'a>) -> HashSet<&'a str> {
    let mut uris = HashSet::new();
    for performed in conversation.run.performed() {
        if let (Occasion::AppPage, OperationKind::ReadResource { uri }) =
            (performed.occasion, &performed.operation.kind)
        {
            uris.insert(uri.as_str());
        }
    }
    uris
}

/// A page that cannot be read keeps no other from being read.
fn page_read(uri: &str) -> Operation {
    Operation::new(
        OperationKind::ReadResource {
            uri: uri.to_owned(),
        },
        Expectation::AnyReply,
    )
}
