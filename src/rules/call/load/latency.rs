//! How long the calls of a load test took.

use std::time::Duration;

use crate::{
    base::wording::{grouped, latency, rate},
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

    /// With several calls in flight, the server finishes no more of them a second than with one.
    /// Each waits for those before it, so one slow call holds up all that a model makes beside it.
    ///
    /// A handler blocks the event loop, or the server reads its next request only when it has
    /// answered the last. Await slow work, or hand it to a thread.
    CALLS_QUEUED = "calls-queued", Call, "Overlapping calls are served one at a time",
        spec!("basic"),
        owner: Server, rank: Aside;
}

/// Calls that are faster than this may queue, and nobody notices.
const NOTICEABLE: Duration = Duration::from_millis(20);

pub(crate) fn check(view: &View, found: &mut Findings) {
    // The percentiles of a part are not those of the whole.
    let whole = || {
        view.loads()
            .filter(|load| load.calls() == load.planned() && load.errors == 0)
    };
    for limit in &view.options.latency_limits {
        found.extend(whole().find_map(|load| over_limit(view, load, *limit)));
    }
    found.extend(whole().find_map(|load| queued(view, load)));
}

fn over_limit(view: &View, load: &Load, limit: LatencyLimit) -> Option<Finding> {
    let taken = load.latencies.percentile(limit.percent);
    if taken <= limit.time {
        return None;
    }
    let fix = match queued(view, load) {
        Some(_) => "Let the server work on calls side by side, or lower `--parallel`",
        None => {
            "See in the plot of `--format html` whether all calls are slow, a few, or more and \
             more. Speed up the handler, or raise `--max-latency`"
        }
    };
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
    Some(finding.fix(fix))
}

/// The fastest call did not wait, so it shows how long the work itself takes.
fn queued(view: &View, load: &Load) -> Option<Finding> {
    let lanes = view.options.lanes();
    let fastest = load.latencies.percentile(0.0);
    let at_work = load.per_second() * fastest.as_secs_f64();
    // A cache can make one call far faster than the rest, which is no queue.
    let is_one_at_a_time = (0.75..1.1).contains(&at_work);
    if lanes < 3 || view.options.operations.len() > 1 || fastest < NOTICEABLE || !is_one_at_a_time {
        return None;
    }
    let finding = CALLS_QUEUED
        .note(format!(
            "with {lanes} calls in flight, the server seems to work on one at a time"
        ))
        .evidence(format!(
            "the fastest took {}, the median {}, and they ended at {}",
            latency(fastest),
            latency(load.latencies.percentile(50.0)),
            rate(load.per_second())
        ));
    Some(finding.fix(
        "Await slow work in the handler, or hand it to a thread, so that it does not block the \
         server",
    ))
}
