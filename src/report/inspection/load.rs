//! The summary of `inspect --load`, with the members that the Inspector gives its own.

use std::time::Duration;

use serde::Serialize;

use crate::{
    base::wording::{self, grouped},
    evidence::load::{Latencies, Load, per_second},
    policy::load::Pace,
    redact::{Clean, Redactor},
    report::Server,
    rules::View,
};

const MESSAGE_CHARS: usize = 200;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LoadSummary {
    tool: Clean,
    concurrency: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    duration_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    request_limit: Option<u64>,
    #[serde(flatten)]
    pacing: Option<Pacing>,
    requests: u64,
    ok: u64,
    tool_errors: u64,
    errors: u64,
    error_rate: f64,
    elapsed_ms: f64,
    throughput: f64,
    ok_throughput: f64,
    latency_ms: Option<Spread>,
    error_latency_ms: Option<Spread>,
    error_messages: Vec<Message>,
    tool_error_messages: Vec<Message>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stopped_early: Option<EarlyStop>,
}

/// The limits that the user set. Times are in milliseconds.
pub(crate) struct Thresholds {
    pub error_rate: Option<f64>,
    pub p50: Option<f64>,
    pub p95: Option<f64>,
    pub p99: Option<f64>,
    pub throughput: Option<f64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Pacing {
    rate: f64,
    planned_starts: u64,
    dropped_slots: u64,
    achieved_rate: f64,
}

#[derive(Serialize)]
struct Spread {
    min: f64,
    mean: f64,
    p50: f64,
    p90: f64,
    p95: f64,
    p99: f64,
    p999: f64,
    max: f64,
}

#[derive(Serialize)]
struct Message {
    message: Clean,
    count: u64,
}

#[derive(Serialize)]
struct EarlyStop {
    /// The code of the root cause.
    reason: &'static str,
    detail: Clean,
}

impl LoadSummary {
    /// `None` if no call was made. `server` is the report on the same investigation.
    pub(crate) fn of(view: &View, server: &Server, redactor: &Redactor) -> Option<Self> {
        let load = view.loads().find(|load| load.calls() > 0)?;
        let options = &view.options;
        let limit = options.repeat.filter(|count| *count != Pace::NO_COUNT);
        let ok = load.calls() - load.errors;
        let failures = &load.failures;
        Some(Self {
            tool: redactor.clean(&options.calls().next()?.tool),
            concurrency: options.parallel?.get(),
            duration_ms: options.pace.duration.map(|time| time.as_millis() as u64),
            request_limit: limit.map(u64::from),
            pacing: options
                .pace
                .rate
                .map(|rate| pacing(rate, load, options.pace)),
            requests: load.calls(),
            ok,
            tool_errors: failures.of_tool.total(),
            errors: failures.others.total(),
            error_rate: rounded(load.errors as f64 / load.calls() as f64, 4),
            elapsed_ms: milliseconds(load.elapsed),
            throughput: rounded(load.per_second(), 2),
            ok_throughput: rounded(per_second(ok, load.elapsed), 2),
            latency_ms: spread(&load.latencies.without(&failures.latencies)),
            error_latency_ms: spread(&failures.latencies),
            error_messages: messages(failures.others.entries(), redactor),
            tool_error_messages: messages(failures.of_tool.entries(), redactor),
            stopped_early: (!load.is_complete()).then(|| early_stop(server, redactor)),
        })
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.stopped_early.is_none()
    }

    pub(crate) fn failed(&self) -> u64 {
        self.requests - self.ok
    }

    /// A line for each threshold that is crossed.
    pub(crate) fn breaches(&self, limits: &Thresholds) -> Vec<String> {
        let (failed, requests) = (self.failed(), self.requests);
        let errors = limits
            .error_rate
            .filter(|most| failed as f64 / requests as f64 > *most)
            .map(|most| {
                format!("{failed} of {requests} calls failed, and --load-max-error-rate is {most}")
            });
        let times = self.latency_ms.as_ref();
        let throughput = limits
            .throughput
            .filter(|least| self.ok_throughput < *least)
            .map(|least| {
                let rate = self.ok_throughput;
                format!("{rate} calls a second succeeded, and --load-min-throughput is {least}")
            });
        let breaches = [
            errors,
            too_slow("p50", times.map(|times| times.p50), limits.p50),
            too_slow("p95", times.map(|times| times.p95), limits.p95),
            too_slow("p99", times.map(|times| times.p99), limits.p99),
            throughput,
        ];
        breaches.into_iter().flatten().collect()
    }

    /// The same for a person to read.
    pub(crate) fn text(&self) -> String {
        let seconds = Duration::from_secs_f64(self.elapsed_ms / 1000.0);
        let mut lines = vec![
            format!("`{}`, {} at once", self.tool, self.concurrency),
            format!(
                "  calls      {} in {}, at {}",
                grouped(self.requests),
                wording::duration(seconds),
                wording::rate(self.throughput)
            ),
        ];
        let outcomes = [
            ("succeeded", self.ok, &self.latency_ms),
            ("failed", self.failed(), &self.error_latency_ms),
        ];
        for (name, count, times) in outcomes {
            let times = times.as_ref().map(Spread::text).unwrap_or_default();
            lines.push(format!("  {name:9}  {}{times}", grouped(count)));
        }
        for Message { message, count } in
            self.tool_error_messages.iter().chain(&self.error_messages)
        {
            lines.push(format!("    {} × {message}", grouped(*count)));
        }
        if let Some(stop) = &self.stopped_early {
            lines.push(format!("  ended early: {}", stop.detail));
        }
        let lines = lines.iter().map(|line| line.replace('\n', "\\n") + "\n");
        lines.collect()
    }
}

impl Spread {
    fn text(&self) -> String {
        let Self {
            p50, p95, p99, max, ..
        } = self;
        format!(", in p50 {p50}, p95 {p95}, p99 {p99}, max {max} ms")
    }
}

fn too_slow(name: &str, taken: Option<f64>, limit: Option<f64>) -> Option<String> {
    let limit = limit?;
    match taken {
        Some(taken) if taken <= limit => None,
        Some(taken) => Some(format!(
            "{name} is {taken} ms, and --load-max-{name} is {limit}"
        )),
        None => Some(format!(
            "no call succeeded, so --load-max-{name} is not met"
        )),
    }
}

fn pacing(rate: f64, load: &Load, pace: Pace) -> Pacing {
    let started = load.calls();
    // Calls start only until the time is up, and the last one's slot may outlast it.
    let paced = load.elapsed.as_secs_f64().max(started as f64 / rate);
    let window = pace
        .duration
        .map_or(paced, |time| paced.min(time.as_secs_f64()));
    let planned_starts = ((window * rate - 1e-9).ceil() as u64).max(started);
    Pacing {
        rate,
        planned_starts,
        dropped_slots: planned_starts - started,
        achieved_rate: rounded(started as f64 / window, 2),
    }
}

fn spread(latencies: &Latencies) -> Option<Spread> {
    let at = |percent| milliseconds(latencies.percentile(percent));
    (latencies.count() > 0).then(|| Spread {
        min: at(0.0),
        mean: milliseconds(latencies.mean()),
        p50: at(50.0),
        p90: at(90.0),
        p95: at(95.0),
        p99: at(99.0),
        p999: at(99.9),
        max: at(100.0),
    })
}

fn messages(entries: Vec<(&str, u64)>, redactor: &Redactor) -> Vec<Message> {
    let message = |(text, count)| Message {
        message: redactor.excerpt(text, MESSAGE_CHARS),
        count,
    };
    entries.into_iter().map(message).collect()
}

fn early_stop(server: &Server, redactor: &Redactor) -> EarlyStop {
    match server.cause() {
        Some(cause) => EarlyStop {
            reason: cause.code,
            detail: cause.message.clone(),
        },
        None => EarlyStop {
            reason: "unknown",
            detail: redactor.clean("the conversation ended"),
        },
    }
}

fn milliseconds(time: Duration) -> f64 {
    rounded(time.as_secs_f64() * 1000.0, 2)
}

fn rounded(number: f64, places: i32) -> f64 {
    let scale = 10_f64.powi(places);
    (number * scale).round() / scale
}
