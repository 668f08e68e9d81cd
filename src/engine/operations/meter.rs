//! Times the calls of a load test, measures the server's memory, and shows how far it has come.

use std::time::Duration;

use tokio::time::Instant;

use crate::{
    base::wording::{self, grouped},
    evidence::{
        Event, Exchange, Run,
        load::{Load, LoadPlan},
    },
    policy::load::Pace,
    session::{Monitor, Session},
    wire::system::MemoryGauge,
};

const PROGRESS_EVERY: Duration = Duration::from_millis(100);
/// Fewer calls say nothing about memory.
const FEWEST_FOR_MEMORY: u64 = 20;

/// It lasts for one stretch. The time between two, in which the rules run, is not counted.
pub(super) struct Meter<'m> {
    plan: LoadPlan,
    began: Instant,
    /// The time that the earlier stretches took.
    earlier: Duration,
    gauge: Option<MemoryGauge>,
    monitor: &'m dyn Monitor,
    next_progress: Instant,
}

impl<'m> Meter<'m> {
    /// `plan` counts the calls of all stretches.
    pub(super) fn start(plan: LoadPlan, session: &Session<'m>, run: &mut Run) -> Self {
        let gauge = (plan.calls >= FEWEST_FOR_MEMORY).then(|| session.memory_gauge());
        let load = run.extend_load(plan);
        let meter = Self {
            plan,
            began: Instant::now(),
            earlier: load.elapsed,
            gauge: gauge.flatten(),
            monitor: session.monitor(),
            next_progress: Instant::now() + PROGRESS_EVERY,
        };
        meter.monitor.progress(&progress(load));
        meter
    }

    /// Counts the call in `record`, which has just ended. `failed` is its last exchange, if it failed.
    pub(super) fn count(&mut self, record: &Run, failed: Option<&Exchange>, run: &mut Run) {
        let now = Instant::now();
        let load = run.extend_load(self.plan);
        load.add_call(
            latency(record),
            failed.is_some(),
            self.earlier + (now - self.began),
        );
        if let Some(call) = failed {
            load.failures.add(call, latency(record));
        }
        if load.is_slice_full() {
            load.end_slice(|| self.gauge?.read());
        }
        if now >= self.next_progress {
            self.next_progress = now + PROGRESS_EVERY;
            self.monitor.progress(&progress(load));
        }
    }

    pub(super) fn is_new_kind(&self, kind: u64, run: &mut Run) -> bool {
        run.extend_load(self.plan).add_kind(kind)
    }

    /// Any stretch may turn out to be the last.
    pub(super) fn pause(self, run: &mut Run) {
        let load = run.extend_load(self.plan);
        load.end_slice(|| self.gauge?.read());
    }
}

/// From the first request to the last reply, or to whatever came in its place.
fn latency(record: &Run) -> Duration {
    let mut latest_first = record.events.iter().rev();
    let reply = latest_first
        .find(|timed| matches!(&timed.event, Event::Received(message) if message.is_response()));
    match (record.events.first(), reply.or(record.events.last())) {
        (Some(first), Some(last)) => last.at.saturating_sub(first.at),
        _ => Duration::ZERO,
    }
}

fn progress(load: &Load) -> String {
    let next = (load.calls() + 1).min(load.plan.calls);
    let mut place = format!("call {}", grouped(next));
    if load.plan.calls != Pace::NO_COUNT.get() {
        place += &format!(" of {}", grouped(load.plan.calls));
    }
    if load.calls() == 0 {
        return place;
    }
    let rate = wording::rate(load.per_second());
    let p95 = wording::latency(load.latencies.percentile(95.0));
    format!("{place}, at {rate}, p95 {p95}")
}
