//! The figures of a load test, as data.

use std::{fmt, time::Duration};

use schemars::JsonSchema;
use serde::Serialize;

use super::build::milliseconds;
use crate::{
    base::wording::{self, grouped},
    evidence::load::{self as measured, Latencies},
};

/// A test file makes a load of each test, and their slices are joined to stay within this.
const MOST_SLICES: usize = 250;

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Load {
    /// The calls that were sent, failed ones too.
    pub calls: u64,
    pub errors: u64,
    /// How many were in flight at once.
    pub parallel: usize,
    /// The time in which calls were under way.
    pub seconds: f64,
    pub per_second: f64,
    pub p50_ms: f64,
    pub p95_ms: f64,
    pub p99_ms: f64,
    pub max_ms: f64,
    pub timeline: Vec<LoadSlice>,
}

/// The calls that ended since the slice before.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub(crate) struct LoadSlice {
    /// When it ended, in seconds of the load.
    pub at: f64,
    /// How many calls had ended by then, in all.
    pub calls: u64,
    pub errors: u64,
    pub p50_ms: f64,
    pub p99_ms: f64,
    /// The server's resident memory. Null if it could not be read.
    pub memory_bytes: Option<u64>,
}

/// These loads as one, each after the one before. `None` if there are none.
pub(super) fn of<'a>(loads: impl IntoIterator<Item = &'a measured::Load>) -> Option<Load> {
    let loads: Vec<&measured::Load> = loads.into_iter().collect();
    let parallel = loads.iter().map(|load| load.plan.lanes).max()?;
    let latencies = Latencies::of(loads.iter().copied());
    let elapsed = loads.iter().map(|load| load.elapsed).sum();
    let percentile = |percent| milliseconds(latencies.percentile(percent));
    let per_second = measured::per_second(latencies.count(), elapsed);
    Some(Load {
        calls: latencies.count(),
        errors: loads.iter().map(|load| load.errors).sum(),
        parallel,
        seconds: seconds(elapsed),
        per_second: (per_second * 1000.0).round() / 1000.0,
        p50_ms: percentile(50.0),
        p95_ms: percentile(95.0),
        p99_ms: percentile(99.0),
        max_ms: percentile(100.0),
        timeline: timeline(&loads),
    })
}

fn timeline(loads: &[&measured::Load]) -> Vec<LoadSlice> {
    let mut slices = Vec::new();
    let mut earlier_time = Duration::ZERO;
    let mut earlier_calls = 0;
    for load in loads {
        slices.extend(load.slices.iter().map(|slice| LoadSlice {
            at: seconds(earlier_time + slice.at),
            calls: earlier_calls + slice.calls,
            errors: slice.errors,
            p50_ms: milliseconds(slice.p50),
            p99_ms: milliseconds(slice.p99),
            memory_bytes: slice.memory.as_ref().map(|memory| memory.bytes),
        }));
        earlier_time += load.elapsed;
        earlier_calls += load.calls();
    }
    let groups = slices.chunks(slices.len().div_ceil(MOST_SLICES).max(1));
    groups
        .filter_map(|group| group.iter().copied().reduce(join))
        .collect()
}

/// Percentiles cannot be added, so the higher of each stands for both slices.
fn join(earlier: LoadSlice, later: LoadSlice) -> LoadSlice {
    LoadSlice {
        errors: earlier.errors + later.errors,
        p50_ms: earlier.p50_ms.max(later.p50_ms),
        p99_ms: earlier.p99_ms.max(later.p99_ms),
        ..later
    }
}

fn seconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e6
}

impl Load {
    /// Such as `p50 0.25 ms`.
    pub(super) fn percentiles(&self) -> [(&'static str, String); 4] {
        [
            ("p50", self.p50_ms),
            ("p95", self.p95_ms),
            ("p99", self.p99_ms),
            ("slowest", self.max_ms),
        ]
        .map(|(name, milliseconds)| (name, latency(milliseconds)))
    }
}

pub(super) fn latency(milliseconds: f64) -> String {
    wording::latency(Duration::try_from_secs_f64(milliseconds / 1000.0).unwrap_or_default())
}

/// Such as `1,200 calls, 4 at once, none failed, 950 a second; p50 4.10 ms, p95 …`.
impl fmt::Display for Load {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.calls {
            1 => write!(f, "1 call")?,
            calls => write!(f, "{} calls", grouped(calls))?,
        }
        if self.parallel > 1 {
            write!(f, ", {} at once", self.parallel)?;
        }
        match self.errors {
            0 => write!(f, ", none failed")?,
            errors => write!(f, ", {} failed", grouped(errors))?,
        }
        let times = self
            .percentiles()
            .map(|(name, time)| format!("{name} {time}"));
        write!(
            f,
            ", {}; {}",
            wording::rate(self.per_second),
            times.join(", ")
        )
    }
}
