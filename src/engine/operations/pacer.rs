//! Says when the next call of a load test may start, if it has a rate or a duration.

use std::{cell::Cell, time::Duration};

use tokio::time::{Instant, sleep};

use crate::policy::load::Pace;

/// A timer may fire this late, and that is made up for. Turns that a slow server made the lanes
/// miss are not, or a burst would follow each stall.
const TIMER_GRAIN: Duration = Duration::from_millis(2);

/// The lanes of one stretch share it. Its times count from the start of the load test.
pub(super) struct Pacer {
    pace: Pace,
    began: Instant,
    /// The time that the earlier stretches took.
    earlier: Duration,
    next_turn: Cell<Duration>,
    /// The first call is made however short the duration is.
    has_begun: Cell<bool>,
    is_time_up: Cell<bool>,
}

impl Pacer {
    /// `made` calls have taken `earlier`.
    pub(super) fn new(pace: Pace, made: u64, earlier: Duration) -> Self {
        let due = pace.interval().mul_f64(made as f64);
        Self {
            pace,
            began: Instant::now(),
            earlier,
            next_turn: Cell::new(due),
            has_begun: Cell::new(made > 0),
            is_time_up: Cell::new(false),
        }
    }

    /// Waits until a call may start. False once no more may.
    pub(super) async fn take_turn(&self) -> bool {
        if self.pace.duration.is_none() && self.pace.rate.is_none() {
            return true;
        }
        loop {
            let now = self.earlier + self.began.elapsed();
            let turn = self.next_turn.get().max(now.saturating_sub(TIMER_GRAIN));
            let is_late = self.pace.duration.is_some_and(|end| turn.max(now) >= end);
            if self.has_begun.replace(true) && is_late {
                self.is_time_up.set(true);
                return false;
            }
            if turn <= now {
                self.next_turn.set(turn + self.pace.interval());
                return true;
            }
            sleep(turn.saturating_sub(now)).await;
        }
    }

    pub(super) fn is_time_up(&self) -> bool {
        self.is_time_up.get()
    }
}
