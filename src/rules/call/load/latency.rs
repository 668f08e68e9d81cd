//! How long the calls of a load test took.

use crate::{
    base::wording::{grouped, latency},
    evidence::load::Load,
    policy::load::LatencyLimit,
    rules::{Finding, Findings, View},
};

rules! {
    /// Every call succeeded, and a percentile of their times is above the limit that
    /// `--max-latency` sets.
    ///
    /// The HTML report plots the times. A steady rise points at something that grows with each
    /// call, and lone peaks at garbage collection or a cold start.
    LATENCY_OVER_LIMIT = "latency-over-limit", Call, "The calls are slower than the limit",
        spec!("server/tools"),
        owner: Server, rank: Aside;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    // The percentiles of a part are not those of the whole.
    let whole = || {
        view.loads()
            .filter(|load| load.is_complete() && load.errors == 0)
    };
    for limit in &view.options.latency_limits {
        found.extend(whole().find_map(|load| over_limit(load, *limit)));
    }
}

fn over_limit(load: &Load, limit: LatencyLimit) -> Option<Finding> {
    let taken = load.latencies.percentile(limit.percent);
    if taken <= limit.time {
        return None;
    }
    let [median, slowest] =
        [50.0, 100.0].map(|percent| latency(load.latencies.percentile(percent)));
    let finding = LATENCY_OVER_LIMIT
        .error(format!(
            "{limit} is {}, and the limit is {}",
            latency(taken),
            latency(limit.time)
        ))
        .evidence(format!(
            "of {} calls, half took at most {median}, and the slowest {slowest}",
            grouped(load.calls())
        ));
    Some(finding.fix(
        "See in the plot of `--format html` whether all calls are slow, a few, or more and more. \
         If they are slow only with `--parallel`, a handler blocks the server while it works",
    ))
}
