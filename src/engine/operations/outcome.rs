//! Judges one operation by itself, so that a long list need not wait for the rules to know when to
//! stop.

use std::fmt::Write;

use crate::{
    clients::Lapse,
    evidence::{Event, Exchange, Run, summary::Checked},
    mcp::{self, Expectation, Operation, Sdk, Sdks, Tool, shape::Came},
    recording,
    rules::{View, protocol::refusal},
};

/// How strictly the user's client reads a result. A list must go on past what the rules will only
/// warn of, or the check would pass with part of it undone.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Strictness {
    sdk: Option<Sdk>,
    takes_nulls: bool,
}

impl Strictness {
    pub(super) fn of(view: &View) -> Self {
        Self {
            sdk: refusal::own_sdk(view),
            takes_nulls: view.lets_pass(Lapse::NullMember),
        }
    }

    fn refuses(self, exchange: &Exchange, tool: Option<&Tool>) -> bool {
        let readers = (self.sdk).map_or(Sdks::panel(exchange.request.era()), Sdks::of);
        let breaches = exchange.breaches().into_iter();
        let binding =
            breaches.filter(|breach| !self.takes_nulls || breach.came != Came::NeedlessNull);
        let refusers = binding.fold(Sdks::NONE, |all, breach| all.and(breach.refused_by));
        refusers.includes(readers)
            || Sdks::VALIDATING.includes(readers) && breaks_output_schema(exchange, tool)
    }
}

/// Whether an operation missed its expectation, or got a result that the client refuses. `last` is
/// its last exchange.
pub(crate) fn has_failed(
    operation: &Operation,
    last: Option<&Exchange>,
    tool: Option<&Tool>,
    strictness: Strictness,
) -> bool {
    let Some(last) = last else { return false };
    if !last.meets(&operation.expect) {
        return true;
    }
    if operation.expect == Expectation::AnyReply {
        return false;
    }
    strictness.refuses(last, tool)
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
pub(crate) fn kind(operation: &Operation, run: &Run, last: Option<&Exchange>) -> String {
    let mut kind = recording::kind_of(run.iter());
    _ = write!(kind, " {:?}", std::mem::discriminant(&operation.expect));
    let Some(last) = last else { return kind };
    // The rules warn of results that are slow or large, so each order of magnitude is a kind of its
    // own.
    let seconds = last
        .latency()
        .and_then(|latency| latency.as_secs().checked_ilog2());
    let checked = last
        .result()
        .map(|result| Checked::of(None, result))
        .unwrap_or_default();
    let characters = checked.text_chars.checked_ilog2();
    let breaches = last.breaches();
    let refusers = (!breaches.is_empty()).then(|| breaches.refused_by());
    _ = write!(
        kind,
        " {:?}",
        (
            seconds,
            characters,
            checked.lacking,
            checked.reads_as_error,
            refusers
        )
    );
    kind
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
