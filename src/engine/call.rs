//! Turns the call that the user named into a request, and says in which conversations it is made.

use std::collections::BTreeSet;

use serde_json::Map;

use super::openings;
use crate::{
    evidence::Conversation,
    mcp::{self, Arguments, Call, Revision, Tool},
    policy::write,
    rules::{
        View,
        call::{arguments, needs_task, why_call_may_write},
    },
    schema::{self, Fit},
};

/// A call that is ready to send.
#[derive(Clone, Debug)]
pub struct Prepared {
    pub tool: String,
    pub arguments: serde_json::Value,
    /// `Mcp-Param-*` names, with values that are not yet encoded.
    pub mirrored: Vec<(String, String)>,
}

/// `None` if the write gate holds. The plan asks only when there is no root cause, so the arguments have been checked.
pub fn prepare(view: &View) -> Option<Prepared> {
    let call = view.options.call.as_ref()?;
    let tool = view.tool(&call.tool)?;
    let arguments = arguments(call, tool)?;
    if write::withheld(view, &call.tool, &arguments).is_some() {
        return None;
    }
    let mirrored = schema::mirrored(&tool.json()["inputSchema"], &arguments);
    Some(Prepared { tool: call.tool.clone(), arguments, mirrored })
}

/// Whether the open conversation is one to call in: the first that is fit, or one begun for [`next_revision`].
pub(super) fn is_due(view: &View) -> bool {
    let Some(open) = openings::live(view) else { return false };
    if has_call(open) {
        return false;
    }
    view.calls().next().is_none() || agreed(open).is_some_and(|revision| further_revisions(view).contains(&revision))
}

/// The revision of the next conversation to begin for a call. Each is begun once, whatever comes of it.
pub(super) fn next_revision(view: &View) -> Option<Revision> {
    let begun = view.ordinary().skip_while(|talk| !has_call(talk)).skip(1).count();
    further_revisions(view).into_iter().nth(begun)
}

/// Whether a call has yet to be made, if nothing goes wrong.
pub(super) fn is_awaited(view: &View) -> bool {
    view.options.call.is_some() && (view.calls().next().is_none() || is_due(view) || next_revision(view).is_some())
}

/// The required revisions beside that of the first call. Each gets a call too, unless the call may write.
fn further_revisions(view: &View) -> BTreeSet<Revision> {
    let mut revisions: BTreeSet<Revision> = view.options.protocols.iter().copied().collect();
    let Some(first) = view.ordinary().find(|talk| has_call(talk)).and_then(agreed) else { return BTreeSet::new() };
    if revisions.len() < 2 || why_call_may_write(view).is_some() {
        return BTreeSet::new();
    }
    revisions.remove(&first);
    revisions
}

fn has_call(talk: &Conversation) -> bool {
    talk.of(mcp::TOOLS_CALL).next().is_some()
}

fn agreed(talk: &Conversation) -> Option<Revision> {
    talk.openings().find_map(|opening| opening.agreed())
}

/// The call to offer for a tool that declares itself read-only, looks so, and needs no arguments that only the user could supply.
pub fn offer(tool: &Tool) -> Option<Call> {
    if !write::may_offer(tool) || needs_task(tool) {
        return None;
    }
    let echo = tool.name().to_lowercase().contains("echo").then_some(Arguments::Echo);
    let ways = echo.into_iter().chain([Arguments::Given { json: Map::new(), pairs: Vec::new() }]);
    ways.map(|arguments| Call { tool: tool.name().to_owned(), arguments, expect_text: None }).find(|call| {
        arguments(call, tool).is_some_and(|sent| schema::validate(&tool.json()["inputSchema"], &sent) == Fit::Fits)
    })
}
