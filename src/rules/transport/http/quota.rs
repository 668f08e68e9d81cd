//! A rate limit. It is a fault only if a client would run into it too.

use super::failed::{HttpFailure, blame};
use crate::{
    base::wording,
    evidence::Exchange,
    policy::{self, Mode},
    rules::{Finding, Findings, View, call::load::circumstances},
};

rules! {
    /// The server answered 429: too many requests. The check stops sending at once.
    ///
    /// A client sends several requests in a burst each time it connects, so a limit has to allow
    /// for that. A full check connects more than once. If only that passes the limit, this is a
    /// note, or a stop where something that you asked for is left undone. `--quick` connects once.
    ///
    /// In a load test it is also a tool's error that speaks of a rate limit, after calls that worked.
    RATE_LIMITED = "rate-limited", Transport, "The server limits the rate of requests",
        "https://www.rfc-editor.org/rfc/rfc6585#section-4",
        owner: Server, rank: CatchAll,
        supersedes: [
            transport::http::status::HTTP_REJECTED,
            transport::silence::NO_RESPONSE,
            transport::http::reply::UNREADABLE
        ];
}

const EASE_THE_LOAD: &str = "Lower `--repeat` or `--parallel`, or raise the limit for this test";
const LEFT_OUT: &str = "the other era, a second session and other clients' requests";

pub(crate) fn check(view: &View, found: &mut Findings) {
    blame(view, found, |failed| {
        if failed.trace.status != Some(429) {
            return None;
        }
        Some(refused(failed).evidence_lines(failed.lines()))
    });
    found.extend(spared(view));
}

/// The finding for a call that was refused for its rate, if a load test made it after others.
pub(crate) fn reached_by_load(call: &Exchange) -> Option<Finding> {
    let load = circumstances::load_of(call).filter(|load| load.calls() > load.errors)?;
    let finding = RATE_LIMITED.error(format!(
        "the server's rate limit let {} through in {}, and refused the next",
        wording::count((load.calls() - load.errors) as usize, "call"),
        wording::duration(load.elapsed)
    ));
    Some(finding.fix(EASE_THE_LOAD))
}

fn refused(failed: &HttpFailure) -> Finding {
    let wait = match failed.trace.header("retry-after") {
        Some(seconds) if seconds.parse::<u64>().is_ok() => {
            format!("Wait {seconds} seconds, as `Retry-After` asks")
        }
        Some(date) => format!("Wait until {date}, as `Retry-After` asks"),
        None => "Wait a while".to_owned(),
    };
    let view = failed.view;
    if let Some(finding) = reached_by_load(failed.exchange) {
        return finding.fix(format!("{wait}. {EASE_THE_LOAD}"));
    }
    if !view.is_repetition(failed.exchange) {
        return RATE_LIMITED
            .error("the server refuses more requests for now (HTTP 429)")
            .fix(format!(
                "{wait}, and try again. If it keeps happening, raise the limit, or look for a \
                 client that reconnects in a loop"
            ));
    }
    let reached = "the check reached the server's rate limit, with requests that a client does \
                   not make";
    if is_anything_undone(view) {
        let finding = RATE_LIMITED.stop(format!("{reached}, before it was done"));
        if view.options.quick || view.options.mode != Mode::Check {
            return finding.fix(format!("{wait}, and try again"));
        }
        return finding
            .fix(format!("{wait}, and add `--quick`, which connects once"))
            .lifted_by(["--quick"]);
    }
    RATE_LIMITED
        .note(format!("{reached}, and ended there"))
        .fix(format!(
            "{wait}, before your client connects. `--quick` sends fewer requests"
        ))
}

/// Whether an operation or a revision that the user named has not had its turn.
fn is_anything_undone(view: &View) -> bool {
    let is_agreed = |wanted| {
        let mut handshakes = view.handshakes.iter();
        handshakes.any(|handshake| handshake.agreed() == Some(wanted))
    };
    view.options.mode == Mode::Conform
        || view.operation_count() < view.options.operation_count()
        || !view.options.protocols.iter().copied().all(is_agreed)
}

fn spared(view: &View) -> Option<Finding> {
    if view.options.quick || view.options.mode != Mode::Check || policy::halt(view).is_some() {
        return None;
    }
    let left = usize::try_from(policy::quota::to_spare(view)?).ok()?;
    Some(RATE_LIMITED.note(format!(
        "the server allows {} for now, so {LEFT_OUT} may have been left out",
        wording::count(left, "more request")
    )))
}
