//! Judges one operation by itself, so that a long list need not wait for the rules to know when to
//! stop.

use std::{hash::Hash, mem::discriminant};

use crate::{
    clients::{Lapse, ProtocolBehavior},
    evidence::{Event, Exchange, Run, step, summary::Checked},
    mcp::{self, Expectation, Operation, Sdks, Tool, shape::Breaches},
    recording,
    rules::{call::fetch::content, protocol::refusal, transport::http::reply},
};

/// Whether an operation missed its expectation, or got a reply that the client refuses. `exchanges`
/// are its own.
pub(crate) fn has_failed(
    operation: &Operation,
    exchanges: &[Exchange],
    tool: Option<&Tool>,
    client: Option<&ProtocolBehavior>,
) -> bool {
    if step::miss(operation, exchanges).is_some() {
        return true;
    }
    let Some(last) = exchanges.last() else {
        return false;
    };
    if !last.meets(&operation.expect) {
        return true;
    }
    if operation.expect == Expectation::AnyReply {
        return false;
    }
    // The list goes on past what the rules only warn of, or a check would pass with part undone.
    let sdk = client.and_then(|client| client.sdk);
    let readers = sdk.map_or(Sdks::panel(last.request.era()), Sdks::of);
    let (envelope, result) = (envelope_breaches(last), last.breaches());
    let breaches = envelope.iter().chain(result.iter());
    refusal::binding(client, last.method(), breaches).includes(readers)
        || has_unknown_id(last, client)
        || reply::is_lost_on(client, last)
        || Sdks::VALIDATING.includes(readers) && breaks_output_schema(last, tool)
}

fn has_unknown_id(exchange: &Exchange, client: Option<&ProtocolBehavior>) -> bool {
    let takes_strings = client.is_some_and(|it| it.puts_up_with.contains(&Lapse::IdAsString));
    exchange.has_wrong_id() && !(takes_strings && exchange.has_id_as_string())
}

fn envelope_breaches(exchange: &Exchange) -> Breaches {
    let of_reply = |reply| mcp::spec::of_response(reply, exchange.request.era());
    exchange.reply.map(of_reply).unwrap_or_default()
}

/// Whether nothing more can be asked in a run.
pub(crate) fn has_ended(run: &Run) -> bool {
    run.iter().any(|event| {
        matches!(
            event,
            Event::Exited(_) | Event::StdinClosed | Event::LimitExceeded(_)
        )
    })
}

/// Operations of one kind are alike to the rules, so a few of them stand for all.
pub(crate) fn kind(
    operation: &Operation,
    run: &Run,
    last: Option<&Exchange>,
    has_failed: bool,
) -> u64 {
    let outcome = (discriminant(&operation.expect), has_failed);
    let fetched = last.and_then(|last| content::kind(operation, last));
    recording::kind_of(
        run.iter(),
        (outcome, last.map(grounds_for_warnings), fetched),
    )
}

/// The rules warn of results that are slow or large, so each order of magnitude is a kind of its
/// own.
fn grounds_for_warnings(last: &Exchange) -> impl Hash + use<> {
    let seconds = last
        .latency()
        .and_then(|latency| latency.as_secs().checked_ilog2());
    let checked = last
        .result()
        .map(|result| Checked::of(None, result))
        .unwrap_or_default();
    let characters = checked.text_chars.checked_ilog2();
    let refusers = [envelope_breaches(last), last.breaches()]
        .map(|breaches| (!breaches.is_empty()).then(|| breaches.refused_by()));
    let lacking = checked.lacking.as_ref().map(discriminant);
    (
        seconds,
        characters,
        lacking,
        checked.reads_as_error,
        refusers,
        last.has_wrong_id(),
        misshapen_unasked(last),
    )
}

/// Who refuses the first misshapen request or notification that came during an exchange.
fn misshapen_unasked(exchange: &Exchange) -> Option<Sdks> {
    let unasked = exchange.received().filter(|message| !message.is_response());
    let mut breaches = unasked.map(|it| mcp::spec::of_unasked(it, exchange.request.era()));
    Some(breaches.find(|it| !it.is_empty())?.refused_by())
}

fn breaks_output_schema(call: &Exchange, tool: Option<&Tool>) -> bool {
    let Some(result) = call
        .result()
        .filter(|result| mcp::result::is_success(result))
    else {
        return false;
    };
    Checked::of(tool, result)
        .validation_errors
        .is_some_and(|validation_errors| !validation_errors.is_empty())
}
