//! Calls that overlap, and get each other's replies.

use super::circumstances::{self, has_overlapped};
use crate::{
    evidence::{Exchange, Transport},
    mcp::{Expectation, echo},
    rules::{Finding, Findings, View},
};

rules! {
    /// While calls overlap, one is answered with the id or the content of another. One call alone
    /// works. Models make calls side by side, and then act on the wrong result or wait for ever.
    /// A server with several users hands one user's data to another.
    ///
    /// The handler keeps something of the request in a variable that all calls share, and reads it
    /// again after an `await` or on another thread. Over HTTP, it may also be one server object
    /// that is connected to each request's transport in turn.
    REPLIES_CROSSED = "replies-crossed", Protocol, "Overlapping calls get each other's replies",
        spec!("basic"),
        owner: Server,
        supersedes: [
            protocol::envelope::ID_MISMATCH,
            protocol::envelope::UNEXPECTED_RESPONSE,
            protocol::request::REQUEST_FAILED,
            transport::http::reply::STREAM_ENDED_EARLY,
            transport::silence::NO_RESPONSE,
            call::result::ECHO_MISMATCH,
            call::result::RESULT_MISMATCH
        ];
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let overlapped = || {
        view.exchanges()
            .filter(|exchange| has_overlapped(view, exchange))
    };
    let by_id = overlapped().find_map(|call| Some((call, other_id(view, call)?)));
    let by_content = || overlapped().find_map(|call| Some((call, other_content(call)?)));
    if let Some((call, finding)) = by_id.or_else(by_content) {
        found.push(finding.evidence_lines(circumstances::describe(view, call)));
    }
}

fn other_id(view: &View, call: &Exchange) -> Option<Finding> {
    let sent = call.request.id()?.as_i64()?;
    let returned = call.reply?.id()?.as_i64()?;
    // The calls have the ids that follow those of the handshake and the lists.
    let before_the_load = view
        .exchanges()
        .filter(|other| std::ptr::eq(other.run, call.run))
        .take_while(|other| circumstances::load_of(other).is_none());
    let earlier_ids = before_the_load.filter_map(|other| other.request.id()?.as_i64());
    if returned == sent || returned <= earlier_ids.max()? {
        return None;
    }
    let fix = match call.run.transport {
        Transport::Stdio => {
            "Keep each request's `id` in a variable of its own handler, and answer with that. One \
             that all calls share is overwritten by the next"
        }
        _ => {
            "Answer each request on its own response, with its own `id`. Create a server object \
             and a transport for each request or session, and keep neither in a shared variable"
        }
    };
    let finding = REPLIES_CROSSED
        .error("when calls overlap, one is answered with the id of another")
        .evidence(format!(
            "{} was sent with id {sent}, and got a reply with id {returned} in place of its own",
            call.method()
        ));
    Some(finding.fix(fix))
}

fn other_content(call: &Exchange) -> Option<Finding> {
    if call.meets(&Expectation::Echo) {
        return None;
    }
    let sent = echo::number_in(echo::marker_of(call.request))?;
    let returned = echo::other_number(call.request, call.result()?)?;
    let finding = REPLIES_CROSSED
        .error("when calls overlap, one is answered with the content of another")
        .evidence(format!(
            "the reply to call {sent} has its id, and the echo marker that call {returned} sent"
        ));
    Some(finding.fix(
        "Keep a call's arguments and its result in variables of its own handler. A global, a field \
         of the server or a shared file is overwritten by the next call",
    ))
}
