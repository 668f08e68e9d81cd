//! The figures of a load test, in memory that does not grow with the number of calls.

use std::{collections::HashSet, time::Duration};

use hdrhistogram::Histogram;

use super::{Observations, failures::Failures};

/// About as many slices as a plot has room for.
const SLICES: u64 = 80;
/// Each new kind of outcome costs a pass of the rules.
const MOST_KINDS: usize = 64;

/// What a load test sets out to do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LoadPlan {
    /// How many calls there will be if none fails.
    pub calls: u64,
    /// How many are in flight at once.
    pub lanes: usize,
}

/// All the calls that one run made under load.
#[derive(Clone, Debug)]
pub(crate) struct Load {
    pub plan: LoadPlan,
    pub latencies: Latencies,
    pub errors: u64,
    pub failures: Failures,
    /// The time in which calls were under way.
    pub elapsed: Duration,
    /// The calls in the order in which they ended, a part at a time.
    pub slices: Vec<Slice>,
    /// The calls since the last slice.
    recent: Latencies,
    errors_in_slices: u64,
    kinds: HashSet<u64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Slice {
    /// When it ended, in the time of [`Load::elapsed`].
    pub at: Duration,
    /// How many calls had ended by then.
    pub calls: u64,
    pub errors: u64,
    pub p50: Duration,
    pub p99: Duration,
    pub memory: Option<Memory>,
}

/// The resident memory of a server and all that it has started.
#[derive(Clone, Debug)]
pub(crate) struct Memory {
    pub bytes: u64,
    /// The executable of the largest of these processes.
    pub program: String,
}

/// How long calls took, in microseconds and to three significant digits.
#[derive(Clone, Debug)]
pub(crate) struct Latencies(Histogram<u64>);

impl Load {
    pub(crate) fn new(plan: LoadPlan) -> Self {
        Self {
            plan,
            latencies: Latencies::default(),
            errors: 0,
            failures: Failures::default(),
            elapsed: Duration::ZERO,
            slices: Vec::new(),
            recent: Latencies::default(),
            errors_in_slices: 0,
            kinds: HashSet::new(),
        }
    }

    pub(crate) fn calls(&self) -> u64 {
        self.latencies.count()
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.calls() >= self.plan.calls
    }

    /// The calls so far are all that there will be, as when its time is up.
    pub(crate) fn complete(&mut self) {
        self.plan.calls = self.calls();
    }

    pub(crate) fn per_second(&self) -> f64 {
        per_second(self.calls(), self.elapsed)
    }

    /// Adds a call that has ended when the load has gone on for `elapsed`.
    pub(crate) fn add_call(&mut self, latency: Duration, has_failed: bool, elapsed: Duration) {
        self.latencies.add(latency);
        self.recent.add(latency);
        self.errors += u64::from(has_failed);
        self.elapsed = elapsed;
    }

    /// Returns whether this kind of outcome is new.
    pub(crate) fn add_kind(&mut self, kind: u64) -> bool {
        self.kinds.len() < MOST_KINDS && self.kinds.insert(kind)
    }

    /// The first slices are small, so that a load which fails early still has a course.
    pub(crate) fn is_slice_full(&self) -> bool {
        self.recent.count() >= (self.plan.calls / SLICES).min(self.calls() / 4).max(1)
    }

    /// Makes a slice of the calls since the last one, if there are any.
    pub(crate) fn end_slice(&mut self, measure: impl FnOnce() -> Option<Memory>) {
        if self.recent.count() == 0 {
            return;
        }
        self.slices.push(Slice {
            at: self.elapsed,
            calls: self.calls(),
            errors: self.errors - self.errors_in_slices,
            p50: self.recent.percentile(50.0),
            p99: self.recent.percentile(99.0),
            memory: measure(),
        });
        self.errors_in_slices = self.errors;
        self.recent.0.reset();
    }

    /// Each reading of the server's memory, with the number of calls before it.
    pub(crate) fn memory(&self) -> impl DoubleEndedIterator<Item = (u64, &Memory)> {
        let slices = self.slices.iter();
        slices.filter_map(|slice| Some((slice.calls, slice.memory.as_ref()?)))
    }
}

pub(crate) fn per_second(calls: u64, elapsed: Duration) -> f64 {
    calls as f64 / elapsed.max(Duration::from_micros(1)).as_secs_f64()
}

impl Latencies {
    /// Those of all these loads.
    pub(crate) fn of<'a>(loads: impl IntoIterator<Item = &'a Load>) -> Self {
        let mut all = Self::default();
        for load in loads {
            // It fails only for a histogram that cannot grow.
            _ = all.0.add(&load.latencies.0);
        }
        all
    }

    pub(crate) fn count(&self) -> u64 {
        self.0.len()
    }

    /// The time within which this many calls in a hundred ended.
    pub(crate) fn percentile(&self, percent: f64) -> Duration {
        Duration::from_micros(self.0.value_at_percentile(percent))
    }

    pub(crate) fn mean(&self) -> Duration {
        Duration::from_secs_f64(self.0.mean() / 1e6)
    }

    /// `part` must be among these.
    pub(crate) fn without(&self, part: &Self) -> Self {
        let mut rest = self.clone();
        _ = rest.0.subtract(&part.0);
        rest
    }

    pub(super) fn add(&mut self, latency: Duration) {
        _ = self.0.record(latency.as_micros() as u64);
    }
}

impl Default for Latencies {
    #[expect(
        clippy::expect_used,
        reason = "it fails only for more than five digits"
    )]
    fn default() -> Self {
        Self(Histogram::new(3).expect("three significant digits are allowed"))
    }
}

impl<'a> Observations<'a> {
    /// The load of each ordinary run that had one.
    pub(crate) fn loads(&self) -> impl Iterator<Item = &'a Load> {
        self.ordinary()
            .filter_map(|conversation| conversation.run.load())
    }
}
