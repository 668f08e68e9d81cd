//! Faults of the user's own client, seen in a recording or a log.

pub(crate) mod behavior;
mod earlier;
pub(crate) mod era;
pub(crate) mod inconclusive;
pub(crate) mod logged;
mod messages;
pub(crate) mod reported;
pub(crate) mod scope;
pub(crate) mod usage;

use super::{
    RuleGroup, RuleSet, View, launch, protocol,
    transport::{self, http},
};
use crate::evidence::{Conversation, Event, Exchange, Note, Sender, http::Trace};

pub(crate) static GROUPS: &[RuleGroup] = groups![
    era,
    behavior,
    usage,
    scope,
    reported,
    inconclusive,
    logged,
    earlier
];

/// What a sound server does when its client is at fault.
pub(crate) static PROVOKED: &[&dyn RuleSet] = &[
    &http::headers::RULES,
    &http::session::RULES,
    &http::path::RULES,
    &http::status::RULES,
    &transport::silence::RULES,
    &protocol::era::VERSION_UNSUPPORTED,
];

/// Whether there is a client to judge. A server that failed to start shows nothing about its
/// client.
fn can_be_judged(view: &View) -> bool {
    of_client(view).next().is_some() && !launch::has_failed(view)
}

/// The conversations of the user's own client. A check has none.
fn of_client<'v, 'a>(view: &'v View<'a>) -> impl DoubleEndedIterator<Item = &'v Conversation<'a>> {
    view.ordinary()
        .filter(|conversation| conversation.run.sender == Sender::Client)
}

fn notes<'a>(view: &View<'a>) -> impl DoubleEndedIterator<Item = &'a Note> {
    let events = of_client(view).flat_map(|conversation| conversation.run.iter());
    events.filter_map(|event| match event {
        Event::Noted(note) => Some(note),
        _ => None,
    })
}

fn is_connected(view: &View) -> bool {
    view.revision().is_some() || view.is_logged_as_connected()
}

/// Whether the server answered with an error of the protocol's, or of HTTP's.
fn is_refused(exchange: &Exchange) -> bool {
    exchange.reply.is_some_and(|reply| reply.error().is_some())
        || exchange.status().is_some_and(|status| status >= 400)
}

/// Whether the server's refusal contains one of `phrases`, which are in lower case.
fn refusal_says(exchange: &Exchange, phrases: &[&str]) -> bool {
    let body = Trace::new(exchange.http()).body.map(str::to_owned);
    let text = exchange
        .reply
        .and_then(|reply| reply.error_text())
        .or(body)
        .unwrap_or_default()
        .to_lowercase();
    phrases.iter().any(|phrase| text.contains(phrase))
}
