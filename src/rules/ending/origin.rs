//! What brought about a fault that showed after a server's last reply.

use std::time::Duration;

use crate::{
    evidence::{Conversation, Event, Exchange, Occasion, Purpose, Run, Sender, Transport},
    mcp::{self, OperationKind},
    policy::Mode,
    rules::View,
};

/// A run with no call, in which stdin stays open for a while after the last reply.
pub(crate) const STAY_CONNECTED: Purpose = Purpose::Probe("stay connected");

/// When a run showed a fault, if it did.
pub(super) type Sign = fn(&Run) -> Option<Duration>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// A run without the call is free of it.
    Call,
    /// It comes while stdin is open, with nothing asked.
    Itself,
    EndOfInput,
    Unknown,
}

pub(super) struct LateFault<'v, 'a> {
    pub conversation: &'v Conversation<'a>,
    pub origin: Origin,
    /// How long after the closing of stdin it showed.
    pub delay: Duration,
}

/// The fault of each run that shows `sign`.
pub(super) fn faults<'v, 'a>(
    view: &'v View<'a>,
    sign: Sign,
) -> impl Iterator<Item = LateFault<'v, 'a>> {
    answered_runs(view).filter_map(move |conversation| {
        let run = conversation.run;
        Some(LateFault {
            delay: sign(run)?.saturating_sub(finished_at(run)?),
            origin: origin(view, conversation, sign),
            conversation,
        })
    })
}

/// Our own runs that have ended, in which the server answered all that it was asked.
pub(super) fn answered_runs<'v, 'a>(
    view: &'v View<'a>,
) -> impl Iterator<Item = &'v Conversation<'a>> {
    view.ordinary()
        .filter(|conversation| view.options.mode == Mode::Check && is_answered(conversation))
}

/// The runs that show how the server ends when nothing was called.
pub(crate) fn control_runs<'a>(view: &View<'a>) -> impl Iterator<Item = &'a Run> {
    let stays = view
        .made_for(STAY_CONNECTED)
        .filter(|stay| is_answered(stay));
    let own = answered_runs(view)
        .chain(stays)
        .filter(|other| !has_call(other));
    let lent = view.investigation.control_runs.iter();
    own.map(|conversation| conversation.run).chain(lent)
}

/// The last request that ran a handler of the server's: a call, a test's step, or a read or a
/// prompt that the user asked for.
pub(super) fn last_call<'c, 'a>(conversation: &'c Conversation<'a>) -> Option<&'c Exchange<'a>> {
    let mut requests = conversation.exchanges.iter();
    requests.rfind(|exchange| exchange.method() == mcp::TOOLS_CALL || is_users_request(exchange))
}

fn is_users_request(exchange: &Exchange) -> bool {
    let Some(performed) = exchange.performed() else {
        return false;
    };
    let is_fetch = matches!(
        performed.operation.kind,
        OperationKind::ReadResource { .. } | OperationKind::GetPrompt { .. }
    );
    matches!(
        performed.occasion,
        Occasion::Listed { .. } | Occasion::Sweep
    ) && exchange.request.is_request()
        && (is_fetch || performed.operation.step.is_some())
}

/// When the client left.
pub(super) fn finished_at(run: &Run) -> Option<Duration> {
    run.time_of(|event| matches!(event, Event::Finished))
}

fn origin(view: &View, conversation: &Conversation, sign: Sign) -> Origin {
    if shows_early(conversation.run, sign) {
        return if has_call(conversation) {
            Origin::Call
        } else {
            Origin::Itself
        };
    }
    let stay = view.made_for(STAY_CONNECTED).find(|stay| is_answered(stay));
    let mut without_call = control_runs(view);
    match stay {
        Some(stay) if shows_early(stay.run, sign) => Origin::Itself,
        Some(stay) if sign(stay.run).is_some() => Origin::EndOfInput,
        _ if has_call(conversation) && without_call.any(|other| sign(other).is_none()) => {
            Origin::Call
        }
        _ => Origin::Unknown,
    }
}

fn shows_early(run: &Run, sign: Sign) -> bool {
    sign(run)
        .zip(finished_at(run))
        .is_some_and(|(at, finished)| at < finished)
}

fn has_call(conversation: &Conversation) -> bool {
    last_call(conversation).is_some()
}

fn is_answered(conversation: &Conversation) -> bool {
    let run = conversation.run;
    let is_ours = run.sender == Sender::Mcptriage && run.transport == Transport::Stdio;
    let was_disturbed = run
        .iter()
        .any(|event| matches!(event, Event::StdinClosed | Event::LimitExceeded(_)));
    is_ours
        && !was_disturbed
        && finished_at(run).is_some()
        && conversation
            .handshakes()
            .any(|handshake| handshake.agreed().is_some())
        && owes_no_reply(conversation)
}

/// Whether the last request was answered, or cancelled by a test.
pub(super) fn owes_no_reply(conversation: &Conversation) -> bool {
    let last = conversation.exchanges.last();
    last.is_some_and(|last| last.reply.is_some() || last.was_cancelled())
}
