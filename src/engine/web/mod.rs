//! The requests beside the MCP conversation that tell one HTTP fault from another.

mod request;
mod survey;

use std::time::Duration;

use super::Console;
use crate::{
    diagnosis::guidance::Guidance,
    evidence::{
        Carrier, Opening,
        http::{Probe, Trace},
    },
    policy::Halt,
    rules::{Investigation, View},
    target::HttpTransport,
    wire::http::{Channel, Client},
};

/// An HTTP+SSE server names its endpoint as soon as the stream opens, so this is mostly for the network.
const ENDPOINT_WAIT: Duration = Duration::from_secs(3);

#[derive(Clone, Debug)]
pub enum Errand {
    /// See whether a URL that refuses POST speaks HTTP+SSE.
    TryOldSse,
    /// Put a few more requests to a server that has let us in.
    Survey(Box<survey::Survey>),
}

/// What to do before the next opening or the call, if anything.
pub fn next(view: &View, halt: Option<Halt>, guidance: &Guidance) -> Option<Errand> {
    view.target.remote()?;
    if halt.is_none() && may_be_old_sse(view) {
        return Some(Errand::TryOldSse);
    }
    // This one asks in a session that has worked, to explain the halt that a second session came to.
    if let Some(survey) = survey::of_first_session(view) {
        return Some(Errand::Survey(Box::new(survey)));
    }
    if halt.is_some() || guidance.has_root_cause {
        return None;
    }
    survey::of_other_clients(view).map(|survey| Errand::Survey(Box::new(survey)))
}

pub async fn perform(errand: Errand, investigation: &mut Investigation, console: &dyn Console) {
    let client = Client::new(&investigation.target, &investigation.options.allow.hosts);
    match errand {
        Errand::TryOldSse => {
            console.progress("an event stream at the same URL");
            let Some(get) = investigation.target.remote().map(|remote| Channel::new(remote).get()) else { return };
            let events =
                request::observe(&client, get, request::Until::Content, ENDPOINT_WAIT.min(investigation.timeout()));
            let events = events.await;
            investigation.evidence.web.probes.push((Probe::OldSse, events));
        }
        Errand::Survey(survey) => {
            console.progress("answers to the requests of other clients");
            survey.perform(&client, &mut investigation.evidence.web).await;
        }
    }
}

/// The transport for the next ordinary run. When it changes, the plan starts its openings again.
pub fn carrier(view: &View) -> Carrier {
    match view.target.remote().and_then(|remote| remote.transport) {
        Some(HttpTransport::OldSse) => Carrier::OldSse,
        None if view.web.probe(Probe::OldSse).is_some_and(|get| get.endpoint.is_some()) => Carrier::OldSse,
        _ => Carrier::StreamableHttp,
    }
}

fn may_be_old_sse(view: &View) -> bool {
    let refuses_post = |opening: &Opening| {
        let trace = Trace::new(opening.exchange.http());
        let is_bare_400 = trace.status == Some(400) && opening.exchange.reply.is_none();
        is_bare_400 || matches!(trace.status, Some(404 | 405 | 501)) || trace.endpoint.is_some()
    };
    view.carrier() == Some(Carrier::StreamableHttp)
        && view.web.probe(Probe::OldSse).is_none()
        && view.openings.iter().all(|opening| opening.agreed().is_none())
        && view.openings.iter().any(refuses_post)
}
