//! One request or notification of the client's, with its reply and all that happened meanwhile.

use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::{
    Event, Exit, Performed, Run, Sender, Timed, Wait,
    http::HttpEvent,
    summary::{BREACHES, KEPT_DEPTH},
};
use crate::mcp::{
    self, Expectation, Message, Operation,
    shape::{Breach, Breaches, Came},
};

#[derive(Clone, Debug)]
pub(crate) struct Exchange<'a> {
    pub run: &'a Run,
    pub request: &'a Message,
    /// The request's place among the run's events.
    pub(super) index: usize,
    pub sent_at: Duration,
    pub reply: Option<&'a Message>,
    pub replied_at: Option<Duration>,
    /// Everything else that happened during this exchange.
    pub events: Vec<&'a Timed>,
}

impl<'a> Exchange<'a> {
    pub(super) fn take_reply(&mut self, timed: &Timed, reply: &'a Message) {
        self.reply = Some(reply);
        self.replied_at = Some(timed.at);
    }

    pub(crate) fn method(&self) -> &'a str {
        self.request.method().unwrap_or_default()
    }

    /// The operation that this is a round or a page of. `None` for a handshake, a check's own lists
    /// and a client's requests.
    pub(crate) fn performed(&self) -> Option<&'a Performed> {
        self.run.performed_at(self.index)
    }

    pub(crate) fn operation(&self) -> Option<&'a Operation> {
        Some(&self.performed()?.operation)
    }

    /// Whether an operation that ended with this exchange came to what was expected.
    pub(crate) fn meets(&self, expectation: &Expectation) -> bool {
        match self.reply {
            _ if self.was_cancelled() => true,
            Some(_) if *expectation == Expectation::Echo && !self.has_own_marker() => false,
            Some(reply) => {
                expectation.is_met_by(reply)
                    && (*expectation == Expectation::AnyReply || !self.has_next_page())
            }
            None => self.request.is_notification(),
        }
    }

    /// Whether the result shows the very marker that we sent, which may have a number, and no other.
    fn has_own_marker(&self) -> bool {
        let shows_it = |result| {
            mcp::result::shows(result, mcp::echo::marker_of(self.request))
                && mcp::echo::other_number(self.request, result).is_none()
        };
        self.run.sender != Sender::Mcptriage || self.result().is_some_and(shows_it)
    }

    pub(crate) fn has_next_page(&self) -> bool {
        mcp::List::of(self.method()).is_some()
            && self
                .result()
                .is_some_and(|page| page["nextCursor"].is_string())
    }

    pub(crate) fn result(&self) -> Option<&'a Value> {
        self.reply?.result()
    }

    /// How the result differs from its shape. Each of a list's tools has breaches of its own.
    pub(crate) fn breaches(&self) -> Breaches {
        let Some(reply) = self.reply else {
            return Breaches::default();
        };
        if self.run.sender != Sender::Mcptriage
            && let Some(recorded) = reply.json()["result"]["_meta"].get(BREACHES)
            && let Ok(recorded) = Breaches::deserialize(recorded)
        {
            return recorded;
        }
        self.trusted(reply.breaches(self.method(), self.request.era()).clone())
    }

    /// Leaves out the breaches that a recording may have made, by putting `<string>` for a string
    /// or by emptying what lies deep.
    pub(crate) fn trusted(&self, breaches: Breaches) -> Breaches {
        let may_be_placeholder = |breach: &Breach| match &breach.came {
            Came::Unfit => true,
            Came::Wrong(came) => came.contains('<'),
            Came::Nothing => breach.path.matches(['.', '[']).count() >= KEPT_DEPTH,
            _ => false,
        };
        let is_live = self.run.sender == Sender::Mcptriage;
        let breaches = breaches.into_iter();
        breaches
            .filter(|breach| is_live || !may_be_placeholder(breach))
            .collect()
    }

    pub(crate) fn latency(&self) -> Option<Duration> {
        Some(self.replied_at?.saturating_sub(self.sent_at))
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &'a Event> {
        self.events.iter().map(|timed| &timed.event)
    }

    /// The server's own requests and notifications during this exchange.
    pub(crate) fn received(&self) -> impl Iterator<Item = &'a Message> {
        self.iter().filter_map(|event| match event {
            Event::Received(message) => Some(message),
            _ => None,
        })
    }

    pub(crate) fn http(&self) -> impl DoubleEndedIterator<Item = &'a HttpEvent> {
        self.iter().filter_map(|event| match event {
            Event::Http(http) => Some(http),
            _ => None,
        })
    }

    /// The last HTTP status, after any redirects.
    pub(crate) fn status(&self) -> Option<u16> {
        self.http().rev().find_map(HttpEvent::status)
    }

    /// How the wait ended, and how long it was, if no reply came.
    pub(crate) fn gave_up(&self) -> Option<(Wait, Duration)> {
        if self.reply.is_some() {
            return None;
        }
        self.events.iter().find_map(|timed| match timed.event {
            Event::GaveUp(wait) => Some((wait, timed.at.saturating_sub(self.sent_at))),
            _ => None,
        })
    }

    /// How the process ended, if it died instead of replying.
    pub(crate) fn death(&self) -> Option<Exit> {
        let exit = self.run.death()?;
        if self.reply.is_some() || !self.iter().any(|event| matches!(event, Event::Exited(_))) {
            return None;
        }
        Some(exit)
    }

    pub(crate) fn is_dropped_id_zero(&self) -> bool {
        const INVALID_REQUEST: i64 = -32600;
        let is_dropped = self
            .reply
            .is_none_or(|reply| reply.error_code() == Some(INVALID_REQUEST));
        self.request.id().is_some_and(|id| id == 0)
            && is_dropped
            && self.death().is_none()
            && self.run.sender == Sender::Mcptriage
    }

    /// What became of the request, as a line of evidence. A result's content is never part of it.
    pub(crate) fn describe(&self) -> String {
        let outcome = self.describe_outcome();
        match self.request.id() {
            Some(id) => format!("{} (id {id}): {outcome}", self.method()),
            None => format!("{}: {outcome}", self.method()),
        }
    }

    /// The same, without the request's method and id.
    pub(crate) fn describe_outcome(&self) -> String {
        match self.reply {
            Some(reply) => self.describe_reply(reply),
            None => self.describe_missing_reply(),
        }
    }

    fn describe_reply(&self, reply: &Message) -> String {
        let Some(error) = reply.error_text() else {
            return "a result".to_owned();
        };
        match self.status() {
            None | Some(200) => format!("error {error}"),
            Some(status) => format!("HTTP {status}, error {error}"),
        }
    }

    fn describe_missing_reply(&self) -> String {
        if let Some(exit) = self.death() {
            return format!("no reply; the process ended with {exit}");
        }
        if let Some((_, waited)) = self.gave_up() {
            return format!("no reply in {:.1} s", waited.as_secs_f64());
        }
        match self.status() {
            Some(status) => format!("HTTP {status} with no JSON-RPC reply"),
            None => "no reply".to_owned(),
        }
    }
}
