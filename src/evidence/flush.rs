//! Whether replies that came after stdin was closed came because of it.
//!
//! A slow server's reply can fall just after the closing by luck. So either the process was seen
//! asleep on its input while it held the reply, or the moment was drawn at random, which puts a
//! figure on that luck.

use std::time::Duration;

use super::{Conversation, Event, Wait};
use crate::mcp::Revision;

/// An idle process that replies this soon after the closing was woken by it.
const PROMPT: Duration = Duration::from_secs(1);
/// The chance of coincidence below which a server is failed early.
const BEYOND_LUCK: f64 = 1e-6;
/// The same, for a server that has missed its timeout and so has failed in any case.
const BEYOND_LUCK_ONCE_FAILED: f64 = 1e-3;
/// The mean chance of coincidence in a run, above which further runs are not worth their starts.
const SUSPICIOUS: f64 = 0.1;

#[derive(Debug)]
pub(crate) struct LateReplies(Vec<LateReply>);

#[derive(Clone, Copy, Debug)]
pub(crate) struct LateReply {
    pub revision: Revision,
    pub closing: Closing,
    pub closed_at: Duration,
    pub replied_at: Duration,
}

/// How the moment to close stdin was chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Closing {
    /// The process had read the request, and waited for nothing but more input.
    WhenIdle,
    /// At random, from a span of this length.
    Drawn(Duration),
    AtTimeout,
}

#[derive(Debug)]
pub(crate) enum Flush<'a> {
    NoReply,
    Missing,
    /// The latest late reply. Another run may settle it.
    Suspect(&'a LateReply),
    OnlySlow,
}

impl LateReplies {
    pub(crate) fn read(runs: &[&Conversation]) -> Self {
        let replies = runs.iter().copied().filter_map(LateReply::read);
        Self(replies.collect())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &LateReply> {
        self.0.iter()
    }

    pub(crate) fn judge(&self) -> Flush<'_> {
        let Some(last) = self.0.last() else {
            return Flush::NoReply;
        };
        // A server that was taken for slow and then missed its timeout is judged afresh from there.
        let timeout = self
            .0
            .iter()
            .position(|late| late.closing == Closing::AtTimeout);
        let replies = &self.0[timeout.unwrap_or(0)..];
        let woken = replies.iter().filter(|late| late.was_woken()).count();
        let luck: f64 = replies
            .iter()
            .map(LateReply::chance_of_coincidence)
            .product();
        let beyond_luck = if timeout.is_some() {
            BEYOND_LUCK_ONCE_FAILED
        } else {
            BEYOND_LUCK
        };
        if woken >= 2 || (replies.len() >= 2 && luck <= beyond_luck) {
            return Flush::Missing;
        }
        let suspicious: f64 = replies.iter().map(|_| SUSPICIOUS).product();
        if last.was_woken() || luck <= suspicious {
            Flush::Suspect(last)
        } else {
            Flush::OnlySlow
        }
    }
}

impl LateReply {
    fn read(conversation: &Conversation) -> Option<Self> {
        let handshake = conversation.handshakes().next()?;
        let mut closed_at = conversation
            .run
            .time_of(|event| matches!(event, Event::StdinClosed))?;
        let mut closing = Closing::WhenIdle;
        for event in conversation.run.iter() {
            match *event {
                // Counting from the moment drawn keeps a stall of this program from making a reply
                // look prompt.
                Event::ClosingDrawn { at, window } if at <= closed_at => {
                    closing = Closing::Drawn(window);
                    closed_at = at;
                }
                Event::GaveUp(Wait::Full) => closing = Closing::AtTimeout,
                _ => {}
            }
        }
        Some(Self {
            revision: handshake.asked()?,
            closing,
            closed_at,
            replied_at: handshake.exchange.replied_at?,
        })
    }

    pub(crate) fn delay(&self) -> Duration {
        self.replied_at.saturating_sub(self.closed_at)
    }

    fn was_woken(&self) -> bool {
        self.closing == Closing::WhenIdle && self.delay() < PROMPT
    }

    /// How likely a reply that keeps its own time is to follow the closing so closely.
    fn chance_of_coincidence(&self) -> f64 {
        let window = match self.closing {
            Closing::WhenIdle => return 1.0,
            Closing::Drawn(window) => window,
            Closing::AtTimeout => self.closed_at,
        };
        self.delay().div_duration_f64(window).min(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DRAWN: Closing = Closing::Drawn(Duration::from_secs(1));

    fn replies(delays: &[(Closing, u64)]) -> LateReplies {
        let closed_at = Duration::from_secs(30);
        let replies = delays.iter().map(|&(closing, delay)| LateReply {
            revision: Revision::NEWEST_LEGACY,
            closing,
            closed_at,
            replied_at: closed_at + Duration::from_millis(delay),
        });
        LateReplies(replies.collect())
    }

    #[test]
    fn one_run_proves_nothing() {
        for closing in [Closing::WhenIdle, DRAWN, Closing::AtTimeout] {
            assert!(matches!(
                replies(&[(closing, 0)]).judge(),
                Flush::Suspect(_)
            ));
        }
    }

    #[test]
    fn the_looser_the_coincidence_the_more_runs_it_takes() {
        assert!(matches!(replies(&[(DRAWN, 5); 3]).judge(), Flush::Missing));
        assert!(matches!(
            replies(&[(DRAWN, 50); 3]).judge(),
            Flush::Suspect(_)
        ));
        assert!(matches!(replies(&[(DRAWN, 50); 5]).judge(), Flush::Missing));
        assert!(matches!(
            replies(&[(DRAWN, 50), (DRAWN, 400)]).judge(),
            Flush::OnlySlow
        ));
        assert!(matches!(replies(&[(DRAWN, 200)]).judge(), Flush::OnlySlow));
    }

    #[test]
    fn a_server_that_is_slow_to_exit_is_found_out_after_its_timeout() {
        let wide = Closing::Drawn(Duration::from_secs(6));
        assert!(matches!(
            replies(&[(DRAWN, 300), (Closing::AtTimeout, 300), (wide, 300)]).judge(),
            Flush::Missing
        ));
    }
}
