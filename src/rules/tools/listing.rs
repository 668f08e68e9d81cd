//! Whether the lists can be had at all.

use std::ptr;

use serde_json::Value;

use super::other_lists;
use crate::{
    base::wording::count,
    clients::Lapse,
    evidence::{Activity, Exchange, Exit, Handshake, Listing, Sender, Transport},
    mcp::{self, Era, Message},
    rules::{
        About, Finding, Findings, View, complaint,
        launch::{last_error, telling_lines},
    },
};

rules! {
    /// The server has tools, but its handshake reply does not declare the `tools` capability.
    /// Clients ask for the tool list only when it is declared, so they connect and show no tools.
    ///
    /// Add `"tools": {}` to the capabilities. It must be an object, even when it is empty.
    TOOLS_CAPABILITY_MISSING = "tools-capability-missing", Tools,
        "The server does not declare that it has tools",
        spec!("server/tools#capabilities"),
        owner: Server, rank: Symptom,
        supersedes: [TOOLS_LIST_FAILED, DECLARED_LIST_FAILED, call::arguments::RULES];

    /// The server answered `tools/list` with an error, never answered it, or died on it. Clients
    /// show it as connected with no tools, or as failed.
    ///
    /// The fault is in the code that builds the list. Read the server's own words in the evidence,
    /// and keep slow work, such as reaching a database, out of that code.
    TOOLS_LIST_FAILED = "tools-list-failed", Tools, "The tool list cannot be read",
        spec!("server/tools#listing-tools"),
        owner: Server, rank: Symptom, supersedes: [DECLARED_LIST_FAILED, call::arguments::RULES];

    /// A page of the tool list names a cursor that an earlier page named. A client that follows
    /// cursors never reaches the end, or gives up on the server.
    ///
    /// Read `params.cursor`, return the page that it names, and leave `nextCursor` out of the last
    /// page. An empty string is a cursor like any other.
    PAGINATION_LOOP = "pagination-loop", Tools, "The tool list never ends",
        spec!("server/utilities/pagination"),
        owner: Server,
        supersedes: [TOOLS_LIST_FAILED, DECLARED_LIST_FAILED, call::arguments::RULES];

    /// The server declares `resources`, `prompts` or `logging`, but fails on the request that
    /// clients then send as they connect. If that kills the server, its tools go with it. If the
    /// error shows that a database is down or a credential is refused, its tools will fail too.
    ///
    /// Mend what the error names. Otherwise answer with a list, even an empty one, or stop
    /// declaring the capability.
    DECLARED_LIST_FAILED = "declared-list-failed", Tools,
        "Declared resources or prompts cannot be listed", spec!("server/resources#capabilities"),
        owner: Server, rank: Symptom;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let lists = &view.listings;
    let faults = [
        lists.iter().find_map(|listing| undeclared(view, listing)),
        lists
            .iter()
            .find_map(endless)
            .map(|finding| view.weigh(finding, Lapse::RepeatedCursor)),
        lists.iter().find_map(|listing| failed(view, listing)),
    ];
    for fault in faults.into_iter().flatten() {
        found.push(fault.about([About::Request(mcp::TOOLS_LIST.to_owned())]));
    }
    found.extend(other_lists::failed(view));
    found.extend(other_lists::endless(view));
}

/// The handshake that succeeded in the run of `exchange`.
pub(super) fn handshake_of<'a, 'v>(
    view: &'v View<'a>,
    exchange: &Exchange,
) -> Option<&'v Handshake<'a>> {
    view.handshakes.iter().find(|handshake| {
        ptr::eq(handshake.exchange.run, exchange.run) && handshake.agreed().is_some()
    })
}

fn undeclared(view: &View, listing: &Listing) -> Option<Finding> {
    let handshake = handshake_of(view, listing.pages.first()?)?;
    let capabilities = handshake.capabilities();
    if listing.tools.is_empty() || capabilities["tools"].is_object() {
        return None;
    }
    let tools = count(listing.tools.len(), "tool");
    let method = handshake.exchange.method();
    let message = format!(
        "the server has {tools} but does not declare the `tools` capability, so most clients never ask"
    );
    let finding = TOOLS_CAPABILITY_MISSING
        .error(message)
        .evidence(format!("{method}: the capabilities are {capabilities}"))
        .evidence(format!("tools/list, sent all the same: {tools}"));
    let finding = finding.fix(format!(
        "Put `\"tools\": {{}}` in the capabilities of the server's `{method}` result"
    ));
    Some(view.weigh(finding, Lapse::UndeclaredTools))
}

fn endless(listing: &Listing) -> Option<Finding> {
    if listing.is_complete() && !listing.is_cut_at_loop {
        return None;
    }
    let (cursor, number) = listing.repeated_cursor()?;
    let finding = PAGINATION_LOOP
        .error("the tool list never ends: the server keeps naming pages that it has sent")
        .evidence(format!(
            "page {number} repeats the `nextCursor` {}",
            Value::from(cursor)
        ));
    let Some((_, number)) = listing.cursors().find(|(cursor, _)| cursor.is_empty()) else {
        return Some(finding.fix(
            "Return the page that `params.cursor` names, and leave `nextCursor` out of the last \
             page",
        ));
    };
    let evidence = format!(
        "page {number} has an empty `nextCursor`: some clients stop there, and others start again"
    );
    let fix = "Leave `nextCursor` out of the last page: an empty string asks the client for \
               another one";
    Some(finding.evidence(evidence).fix(fix))
}

fn failed(view: &View, listing: &Listing) -> Option<Finding> {
    let page = listing.pages.last().filter(|page| has_failed(page))?;

    let is_declared = handshake_of(view, page)
        .is_some_and(|handshake| !handshake.capabilities()["tools"].is_null());
    if !is_declared && view.target.fails_on(Lapse::NoToolList) {
        return needed_all_the_same(view, page);
    }
    // A server need not answer for what it never declared.
    if !is_declared && (is_unknown_method(page) || handshake_of(view, page).is_some()) {
        return None;
    }
    let (what, fix) = how_it_failed(view, listing, page);
    let mut finding = TOOLS_LIST_FAILED
        .error(format!("the server {what}"))
        .evidence(page.describe());
    if let Some(other) = view.listings.iter().find(|other| other.is_complete()) {
        finding = finding.evidence(contrast(other.era, listing.era));
    }
    if page.reply.is_none()
        && page
            .run
            .sent_ahead()
            .any(|sent| sent.method() == Some(mcp::LISTEN))
    {
        finding = finding.evidence(
            "subscriptions/listen was sent just before, as the client does, and may be the cause",
        );
    }
    let finding = finding.evidence_lines(last_words(page)).fix(fix);
    if page.death().is_some() {
        return Some(complaint::advise_on_death(
            view,
            finding,
            last_error(page.run),
        ));
    }
    Some(complaint::advise(
        view,
        finding,
        page.reply.and_then(Message::error_text),
    ))
}

/// The client asks every server for its tools, and drops one that has no list to give.
fn needed_all_the_same(view: &View, page: &Exchange) -> Option<Finding> {
    let finding = TOOLS_LIST_FAILED
        .error(format!(
            "the server has no tool list, and {} drops a server without one",
            view.target.client?.name
        ))
        .evidence(page.describe());
    Some(finding.fix("Answer `tools/list` with an empty list"))
}

/// A line of evidence for a list that `worked` in one era and `failed` in that or the other.
fn contrast(worked: Era, failed: Era) -> String {
    if worked == failed {
        "the same request worked at another time".to_owned()
    } else {
        format!("it works for {worked} clients, and fails for {failed} ones")
    }
}

pub(super) fn is_unknown_method(page: &Exchange) -> bool {
    page.reply.and_then(Message::error_code) == Some(mcp::METHOD_NOT_FOUND)
}

/// What the server does when it is asked for `page`, and the fix.
fn how_it_failed(view: &View, listing: &Listing, page: &Exchange) -> (&'static str, &'static str) {
    let is_first =
        listing.pages.len() == 1 && !view.listings.iter().any(|other| other.is_complete());
    let is_idle = page
        .run
        .observed()
        .is_some_and(|state| state.activity == Some(Activity::Idle));
    match (page.death(), page.gave_up()) {
        (Some(Exit::Code(0)), _) if is_first => (
            "exits after its first answer, before it lists its tools",
            "Keep reading stdin in a loop until it closes, also after a message that needs no \
             reply",
        ),
        // The notification goes out just before the request, so either may be what killed it.
        (Some(_), _) if is_first && listing.era == Era::Legacy => (
            "dies straight after the handshake, on `notifications/initialized` or `tools/list`",
            "Fix the crash in the code that lists the tools, or in code that expects an `id`, \
             which a notification lacks",
        ),
        (Some(_), _) => (
            "dies when it is asked for its tools",
            "Fix the crash in the code that lists the tools",
        ),
        (_, Some(_)) if page.reply.is_none() && is_idle => (
            "never answers the request for its tools, and sits waiting for more input",
            "Answer `tools/list` and flush stdout. Split the input at newlines, since two messages \
             can arrive in one read",
        ),
        (_, Some(_)) if page.reply.is_none() => (
            "never answers the request for its tools",
            "Make the `tools/list` handler return at once, and move slow work into the tools \
             themselves",
        ),
        _ if is_unknown_method(page) => (
            "declares tools, but has no handler for `tools/list`",
            "Register the tools, or a `tools/list` handler, before the server connects to its \
             transport",
        ),
        _ if listing.pages.len() > 1 => (
            "fails on a later page of its tool list",
            "Accept the server's own `nextCursor` back as `params.cursor`, and leave it out of the \
             last page",
        ),
        _ => (
            "fails when it is asked for its tools",
            "Fix the error in the code that lists the tools",
        ),
    }
}

/// A request that a recording simply ends on has not failed.
pub(super) fn has_failed(exchange: &Exchange) -> bool {
    // The quota has a rule of its own.
    if exchange.status() == Some(429) {
        return false;
    }
    match exchange.reply {
        Some(reply) => reply.error().is_some(),
        None => {
            let is_ours = exchange.run.sender == Sender::Mcptriage;
            is_ours || exchange.death().is_some()
        }
    }
}

/// A server that replied has said what it had to say.
pub(super) fn last_words(exchange: &Exchange) -> Vec<String> {
    let is_wanted = exchange.reply.is_none() && exchange.run.transport == Transport::Stdio;
    if is_wanted {
        telling_lines(exchange.run)
    } else {
        Vec::new()
    }
}
