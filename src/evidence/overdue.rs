//! Answers that came too late or never, and input that was cut off at a limit.

use std::time::Duration;

use super::{Event, Exchange, Observations, Sender, Wait};
use crate::base::limits::Limit;
use crate::clients::Lapse;
use crate::mcp::{Era, Message};

impl<'a> Observations<'a> {
    /// The handshake that went unanswered for the whole timeout, or until the server closed its
    /// stdout.
    pub(crate) fn timed_out_handshake(&self) -> Option<&Exchange<'a>> {
        let handshakes = self.handshakes.iter().map(|handshake| &handshake.exchange);
        if self.listing().is_some() || handshakes.clone().any(is_answered_in_time) {
            return None;
        }
        handshakes
            .rev()
            .find(|exchange| exchange.iter().any(ends_the_wait))
    }

    /// Whether the server says that it listens on HTTP, and left its stdin unread for the whole
    /// timeout.
    pub(crate) fn is_deaf_web_server(&self) -> bool {
        let Some(first) = self.stdio_runs().next() else {
            return false;
        };
        let has_read = first
            .run
            .observed()
            .is_some_and(|state| state.read_request == Some(true));
        !has_read && self.timed_out_handshake().is_some() && first.run.announcement().is_some()
    }

    /// How long each process took to give its first answer.
    pub(crate) fn start_times(&self) -> impl Iterator<Item = Duration> {
        self.stdio_runs()
            .filter_map(|conversation| conversation.exchanges.first()?.replied_at)
    }

    /// The slowest start, if that took longer than the client waits.
    pub(crate) fn slow_start(&self) -> Option<Duration> {
        self.target.client?;
        let limit = self.target.start_limit?;
        self.start_times().max().filter(|slowest| *slowest > limit)
    }

    /// The slowest start, if the client would have given up on its probe by then.
    pub(crate) fn missed_probe(&self) -> Option<Duration> {
        let limit = self.target.start_limit?;
        let applies = self.target.is_probed() && self.target.fails_on(Lapse::SlowProbe);
        self.start_times()
            .max()
            .filter(|slowest| applies && *slowest > limit / 2)
    }

    /// The first limit that was passed, with the exchange in which reading stopped.
    pub(crate) fn exceeded_limit(&self) -> Option<(&Exchange<'a>, Limit)> {
        self.exchanges().find_map(|exchange| {
            exchange.iter().find_map(|event| match event {
                Event::LimitExceeded(limit) => Some((exchange, *limit)),
                _ => None,
            })
        })
    }
}

impl Exchange<'_> {
    /// Whether `response`, coming next, is no reply: our wait has timed out, or it is an error that
    /// comes of the client's hanging up.
    pub(super) fn is_past_answering(&self, response: &Message, has_hung_up: bool) -> bool {
        if has_hung_up && self.reply.is_none() && is_farewell(response) {
            return true;
        }
        // A late reply shows that a client's limit is too short. To a handshake, it tells a slow
        // start or a missing flush from silence.
        let handshakes = [Era::Legacy, Era::Modern].map(Era::handshake);
        if self.run.sender != Sender::Mcptriage || handshakes.contains(&self.method()) {
            return false;
        }
        self.gave_up().is_some_and(|(wait, _)| {
            wait == Wait::Full || has_hung_up && response.error().is_some()
        })
    }
}

/// What the Python SDK sends for each request that is still open when its input ends.
fn is_farewell(response: &Message) -> bool {
    let text = response.error_text();
    text.is_some_and(|text| text.eq_ignore_ascii_case("-32000 Connection closed"))
}

fn ends_the_wait(event: &Event) -> bool {
    matches!(event, Event::GaveUp(Wait::Full) | Event::StdoutClosed)
}

/// A reply may still come while the server is being ended.
fn is_answered_in_time(exchange: &Exchange) -> bool {
    let Some(replied_at) = exchange.replied_at else {
        return false;
    };
    let mut events = exchange.events.iter();
    let ended =
        events.find(|timed| matches!(timed.event, Event::StdinClosed | Event::GaveUp(Wait::Full)));
    ended.is_none_or(|ended| replied_at < ended.at)
}
