//! Events that are kept or left out together: a request with all that came of it, or one event on
//! its own.

use std::time::Duration;

use crate::{
    evidence::Event,
    mcp::{self, Message},
    recording::{LISTEN, kind_of},
};

#[derive(Debug, Default)]
pub(crate) struct EventGroup {
    pub events: Vec<Placed>,
    /// The request or notification, and when it was sent.
    pub sent: Option<(Message, Duration)>,
    pub reply: Option<Message>,
    /// The HTTP exchange that carries it, until that has ended.
    pub exchange: Option<u64>,
    pub status: Option<u16>,
    /// Its lack of a reply is a fault, and not merely where the evidence ends.
    pub has_failed: bool,
}

#[derive(Debug)]
pub(crate) struct Placed {
    /// The event's place in the whole run.
    pub order: u64,
    pub at: Duration,
    pub event: Event,
}

/// How a client stopped waiting for a reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    /// It said that its time limit had passed.
    TimedOut,
    /// It cancelled the request, closed the connection or stopped the server.
    Left,
    /// The evidence ends while it still waits.
    Open,
}

impl EventGroup {
    pub(crate) fn method(&self) -> &str {
        self.sent
            .as_ref()
            .and_then(|(message, _)| message.method())
            .unwrap_or_default()
    }

    pub(crate) fn is_unanswered(&self) -> bool {
        self.reply.is_none()
            && self
                .sent
                .as_ref()
                .is_some_and(|(message, _)| message.is_request())
    }

    /// Whether a wait that ends in this way, now, was a fault. People cancel calls and quit their
    /// editors.
    pub(crate) fn was_overdue(&self, ending: Ending, now: Duration) -> bool {
        let is_start_up =
            [mcp::INITIALIZE, mcp::DISCOVER, mcp::TOOLS_LIST].contains(&self.method());
        let allowed = match ending {
            Ending::TimedOut => Duration::ZERO,
            Ending::Left if is_start_up => Duration::from_millis(250),
            Ending::Open if is_start_up => Duration::from_secs(4),
            Ending::Left | Ending::Open => Duration::from_secs(29),
        };
        let waited = self
            .sent
            .as_ref()
            .map(|(_, sent_at)| now.saturating_sub(*sent_at))
            .unwrap_or_default();
        self.is_unanswered() && !self.has_failed && self.method() != LISTEN && waited >= allowed
    }

    /// Whether more pages of a tool list follow this one.
    pub(crate) fn has_next_page(&self) -> bool {
        let result = self.reply.as_ref().and_then(Message::result);
        self.method() == mcp::TOOLS_LIST
            && result.is_some_and(|result| result["nextCursor"].is_string())
    }

    /// Whether it is one event on its own, and not a message that was sent or an HTTP request.
    pub(crate) fn is_alone(&self) -> bool {
        let first = self.events.first();
        self.sent.is_none() && !first.is_some_and(|placed| matches!(placed.event, Event::Http(_)))
    }

    /// Groups of one kind are alike to the rules, so a few of them stand for all.
    pub(crate) fn kind(&self) -> u64 {
        kind_of(self.events.iter().map(|placed| &placed.event), ())
    }
}
