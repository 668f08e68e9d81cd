//! The times in which a client stayed connected and asked for nothing.

use std::time::Duration;

use super::{
    Conversation, Event, Exchange, Malformed, Observations, Occasion, Performed, Run, Timed,
    http::Trace,
};
use crate::mcp::OperationKind;

/// One wait, of `--hold` or among the user's operations.
pub(crate) struct Pause<'v, 'a> {
    pub conversation: &'v Conversation<'a>,
    /// How long it was to last.
    pub length: Duration,
    performed: &'a Performed,
}

impl<'a> Observations<'a> {
    pub(crate) fn pauses(&self) -> impl Iterator<Item = Pause<'_, 'a>> {
        self.ordinary().flat_map(Conversation::pauses)
    }

    /// Whether this line was printed during a pause.
    pub(crate) fn is_from_pause(&self, line: &Malformed) -> bool {
        let mut events = self.pauses().flat_map(|pause| pause.events());
        events.any(|timed| matches!(&timed.event, Event::Malformed(own) if std::ptr::eq(own, line)))
    }

    /// The pause that `exchange` is the first request after.
    pub(crate) fn pause_before(&self, exchange: &Exchange) -> Option<Pause<'_, 'a>> {
        self.pauses().find(|pause| {
            let next = pause.next_request();
            next.is_some_and(|next| std::ptr::eq(next.request, exchange.request))
        })
    }
}

impl<'a> Conversation<'a> {
    fn pauses(&self) -> impl Iterator<Item = Pause<'_, 'a>> {
        self.run.performed().iter().filter_map(|performed| {
            let OperationKind::Wait(length) = performed.operation.kind else {
                return None;
            };
            Some(Pause {
                conversation: self,
                length,
                performed,
            })
        })
    }
}

impl Exchange<'_> {
    /// Whether it is a request of a load test, or the one after `--hold`.
    pub(crate) fn is_of_load_or_hold(&self) -> bool {
        self.performed()
            .is_some_and(|performed| match performed.occasion {
                Occasion::Listed { .. } => self.run.load().is_some(),
                occasion => occasion == Occasion::Hold,
            })
    }

    /// Whether it went on an HTTP connection that was open already, and nothing at all came back.
    pub(crate) fn hangs_on_used_connection(&self) -> bool {
        let trace = Trace::new(self.http());
        let is_unanswered = trace.status.is_none() && self.gave_up().is_some();
        is_unanswered && trace.url.is_some() && trace.connection.is_none()
    }
}

impl Run {
    /// Whether the wait of `--hold` was made in this run.
    pub(crate) fn has_held(&self) -> bool {
        let mut performed = self.performed().iter();
        performed.any(|performed| performed.occasion == Occasion::Hold)
    }
}

impl<'v, 'a> Pause<'v, 'a> {
    pub(crate) fn events(&self) -> &'a [Timed] {
        &self.conversation.run.events[self.performed.events.clone()]
    }

    /// For how long the server had been left alone at the time of `timed`.
    pub(crate) fn idle_at(&self, timed: &Timed) -> Duration {
        let before = self.conversation.run.events[..self.performed.events.start].last();
        timed
            .at
            .saturating_sub(before.map(|last| last.at).unwrap_or_default())
    }

    /// The request that ended it, if that is among those that were kept.
    pub(crate) fn next_request(&self) -> Option<&'v Exchange<'a>> {
        let mut exchanges = self.conversation.exchanges.iter();
        let next = exchanges.find(|exchange| exchange.index >= self.performed.events.end)?;
        match (self.performed.occasion, next.performed()?.occasion) {
            (Occasion::Listed { earlier }, Occasion::Listed { earlier: later })
                if later != earlier + 1 =>
            {
                None
            }
            _ => Some(next),
        }
    }
}
