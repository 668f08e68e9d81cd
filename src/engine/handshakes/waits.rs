//! How long a handshake is waited for, and whether an unanswered one had long enough.

use std::time::Duration;

use super::HandshakeState;
use crate::{
    evidence::{Event, Handshake, Transport, Wait, silence::PROBE_WAIT},
    mcp::{Era, Revision},
    rules,
    session::WaitPolicy,
};

impl HandshakeState<'_, '_> {
    /// Silence that would fail the check gets the whole timeout, once the server is known to answer
    /// at all.
    pub(super) fn wait_policy_for(&self, revision: Revision) -> WaitPolicy {
        if !self.view.heard() || self.transport != Transport::Stdio {
            return self.calibrated();
        }
        let is_last_hope = match revision.era() {
            Era::Legacy => self.view.revision().is_none(),
            Era::Modern => self.has_refused_legacy(),
        };
        if is_last_hope {
            return WaitPolicy::Full;
        }
        if revision.era() == Era::Legacy || self.view.options.protocols.contains(&revision) {
            return WaitPolicy::UnlessIdleAfter(self.fair_wait());
        }
        self.calibrated()
    }

    fn has_refused_legacy(&self) -> bool {
        self.view.revision().is_none()
            && self.handshakes().any(|handshake| {
                handshake.era == Era::Legacy && rules::protocol::is_era_refusal(&handshake)
            })
    }

    /// How long silence must last to mean something, going by the slowest first answer so far.
    fn fair_wait(&self) -> Duration {
        let first_answers = self
            .runs
            .iter()
            .filter_map(|conversation| conversation.exchanges.first()?.replied_at);
        first_answers.max().unwrap_or_default().mul_f32(1.5) + Duration::from_millis(300)
    }

    pub(super) fn calibrated(&self) -> WaitPolicy {
        match self.transport {
            Transport::Stdio if self.view.heard() => WaitPolicy::GiveUpAfter(self.fair_wait()),
            Transport::Stdio => WaitPolicy::CloseStdinAfter(Duration::ZERO),
            _ => WaitPolicy::Full,
        }
    }

    /// Whether a handshake went unanswered only because the wait for it was short.
    pub(super) fn was_cut_short(&self, handshake: &Handshake) -> bool {
        let exchange = &handshake.exchange;
        let ended_at = exchange
            .run
            .time_of(|event| matches!(event, Event::StdinClosed | Event::GaveUp(Wait::Short)));
        let had_full_time = exchange
            .gave_up()
            .is_some_and(|(wait, _)| wait == Wait::Full);
        // Closing stdin can lose a slow reply, and a quick answer to the other handshake says
        // nothing about this one.
        let may_be_lost = handshake.era == Era::Legacy
            && (self.view.revision().is_none()
                || exchange
                    .iter()
                    .any(|event| matches!(event, Event::StdinClosed)));
        // Unless the server is seen to be done, it is owed as long as a client waits, however quick
        // it was before.
        let is_done = exchange.run.went_idle()
            || exchange
                .iter()
                .any(|event| matches!(event, Event::Malformed(_)));
        let owed = if is_done {
            self.fair_wait()
        } else {
            PROBE_WAIT
        };
        exchange.reply.is_none()
            && !had_full_time
            && ended_at.is_some_and(|at| may_be_lost || at < owed)
    }
}
