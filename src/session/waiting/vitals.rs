//! What the looks at a silent process have shown so far, and since when.

use std::time::Duration;

use crate::evidence::{Activity, ProcessState};

/// How long a process must be seen asleep on its input, to count as idle.
const IDLE: Duration = Duration::from_millis(400);
/// How long a process must be seen blocked by one that is asleep on its own input.
const DEADLOCK: Duration = Duration::from_secs(1);

pub(super) struct Vitals {
    pub state: ProcessState,
    state_since: Duration,
    /// When the request was last seen unread.
    pub unread_at: Duration,
    /// When the process last wrote anything.
    pub output_at: Duration,
    /// When there was last a reason to think that it might yet answer.
    lively_at: Duration,
}

impl Vitals {
    pub(crate) fn new(now: Duration) -> Self {
        Self {
            state: ProcessState::default(),
            state_since: now,
            unread_at: now,
            output_at: now,
            lively_at: now,
        }
    }

    /// Takes in one look. Returns whether the state has changed.
    pub(crate) fn update(
        &mut self,
        state: ProcessState,
        output_at: Duration,
        now: Duration,
    ) -> bool {
        if state.read_request == Some(false) {
            self.unread_at = now;
        }
        if state.activity == Some(Activity::Busy) {
            self.lively_at = now;
        }
        self.output_at = output_at;
        self.lively_at = self.lively_at.max(self.unread_at).max(output_at);
        if state == self.state {
            return false;
        }
        // One that has only now come back to its input may be about to answer.
        if self.state.has_stopped_reading && !state.has_stopped_reading {
            self.lively_at = now;
        }
        self.state = state;
        self.state_since = now;
        true
    }

    /// Counts the quiet afresh, for a process that has just been given something to react to.
    pub(crate) fn restart_quiet(&mut self, now: Duration) {
        self.lively_at = now;
    }

    pub(crate) fn is_quiet_for(&self, time: Duration, now: Duration) -> bool {
        now >= self.lively_at + time
    }

    /// One look is not enough: a server that has just answered is idle too, with its reply still in
    /// the pipe.
    pub(crate) fn is_idle(&self, now: Duration) -> bool {
        let has_settled = now >= self.state_since + IDLE && self.is_quiet_for(IDLE, now);
        self.state.activity == Some(Activity::Idle) && has_settled
    }

    pub(crate) fn is_deadlocked(&self, now: Duration) -> bool {
        self.state.is_deadlocked() && now >= self.state_since + DEADLOCK
    }

    /// How long it has written nothing.
    pub(crate) fn silent_for(&self, now: Duration) -> Duration {
        now.saturating_sub(self.output_at)
    }
}
