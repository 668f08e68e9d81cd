//! How long a probe waits, measured against the pace that the server showed in the ordinary check.

use std::time::Duration;

use super::Plan;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Waits {
    /// For a first answer, and wherever silence is final.
    pub long: Duration,
    pub reply: Duration,
    /// For what a server does at once or never. A late answer still counts.
    pub brief: Duration,
    /// For what a server should not send at all.
    pub moment: Duration,
    pub exit: Duration,
}

impl Waits {
    pub(super) fn new(plan: &Plan, timeout: Duration) -> Self {
        Self {
            long: at_least(8000, (plan.start * 4).max(plan.pace * 10)).min(timeout),
            reply: at_least(1500, plan.pace * 10).min(timeout),
            brief: at_least(400, plan.pace * 4).min(timeout),
            moment: at_least(40, plan.pace.min(Duration::from_millis(250))).min(timeout),
            exit: at_least(3000, plan.start * 2).min(timeout),
        }
    }
}

fn at_least(milliseconds: u64, measured: Duration) -> Duration {
    measured.max(Duration::from_millis(milliseconds))
}
