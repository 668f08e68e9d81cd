//! A session that worked, and is then unknown to the server.

use super::{HttpFailure, SESSION_EXPIRED, SESSION_LOST, STICKY_SESSIONS};
use crate::{
    base::wording::{count, duration},
    evidence::http::{HttpProbe, Trace},
    rules::{Finding, call::load::circumstances},
};

/// `None` unless the session was lost after a pause, or in a load test.
pub(super) fn explain(failed: &HttpFailure) -> Option<Finding> {
    if !failed.has_unknown_session() {
        return None;
    }
    let probes = failed.view.web.probes.iter();
    let pings: Vec<Trace> = probes
        .filter(|(probe, _)| *probe == HttpProbe::SameSession)
        .map(|(_, events)| Trace::new(events))
        .collect();
    if pings.iter().any(Trace::is_success) {
        let finding = SESSION_LOST
            .error("the session lives in one replica or worker, and the others do not know it")
            .evidence("a later `ping` in the same session, on a new connection, was answered");
        return Some(finding.fix(STICKY_SESSIONS));
    }
    let finding = expired(failed)?;
    if pings.is_empty() {
        return Some(finding);
    }
    let tries = count(pings.len(), "new connection");
    Some(finding.evidence(format!("the session was unknown on {tries} too")))
}

fn expired(failed: &HttpFailure) -> Option<Finding> {
    let (message, fix) = match failed.view.pause_before(failed.exchange) {
        Some(pause) => (
            format!(
                "the session has expired after {} idle",
                duration(pause.length)
            ),
            "Keep idle sessions for hours, and do not end one when its stream closes, or run the \
             server stateless",
        ),
        None if circumstances::works_at_times(failed.view, failed.exchange) => (
            format!(
                "the session is gone {} after it began, although it was in use",
                duration(failed.exchange.sent_at)
            ),
            "Look in the server's log for a restart. If there is none, renew the session's time \
             limit with each request, or run the server stateless",
        ),
        None => return None,
    };
    let finding = SESSION_EXPIRED.error(message);
    if failed.trace.status == Some(404) {
        return Some(finding.fix(fix));
    }
    Some(finding.fix(format!(
        "{fix}. Answer an unknown session with 404, which tells a client to start a new one"
    )))
}
