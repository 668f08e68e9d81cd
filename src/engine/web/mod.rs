//! The requests beside the MCP conversation that tell one HTTP fault from another.

mod probes;

use std::time::Duration;

use super::Console;
use crate::{
    evidence::{
        Handshake, Transport,
        http::{HttpProbe, Trace},
    },
    mcp::HttpTransport,
    policy::Halt,
    rules::{Investigation, View},
    wire::http::{Channel, Client, Observe, SideRequest},
};

/// An HTTP+SSE server names its endpoint as soon as the stream opens, so this is mostly for the
/// network.
const ENDPOINT_WAIT: Duration = Duration::from_secs(3);

#[derive(Clone, Debug)]
pub(crate) enum WebAction {
    /// See whether a URL that refuses POST speaks HTTP+SSE.
    TryOldSse,
    /// Put a few more requests to a server that has let us in.
    Ask(Box<probes::WebProbes>),
}

/// What would explain a fault in the conversations so far, if anything.
pub(crate) fn about_a_fault(view: &View, halt: Option<Halt>) -> Option<WebAction> {
    view.target.remote()?;
    if halt.is_none() && may_be_old_sse(view) {
        return Some(WebAction::TryOldSse);
    }
    // These ask in a session that has worked, to explain the halt that has come since.
    let requests = probes::of_first_session(view).or_else(|| probes::of_same_session(view))?;
    Some(WebAction::Ask(Box::new(requests)))
}

/// What other clients would ask of a server that works, if that is due.
pub(crate) fn as_other_clients(view: &View) -> Option<WebAction> {
    view.target.remote()?;
    let requests = probes::of_other_clients(view)?;
    Some(WebAction::Ask(Box::new(requests)))
}

pub(crate) async fn perform(
    action: WebAction,
    investigation: &mut Investigation,
    console: &dyn Console,
) {
    let client = Client::new(&investigation.target, &investigation.options.allow.hosts);
    match action {
        WebAction::TryOldSse => {
            console.progress("an event stream at the same URL");
            let Some(channel) = Channel::of(&investigation.target) else {
                return;
            };
            let wait = ENDPOINT_WAIT.min(investigation.timeout());
            let events = match channel.get() {
                Ok(get) => {
                    SideRequest::new(&client, get, wait)
                        .observe(Observe::FirstContent)
                        .await
                }
                Err(_) => Vec::new(),
            };
            investigation
                .evidence
                .add_web_probe(HttpProbe::OldSse, events);
        }
        WebAction::Ask(requests) => {
            console.progress("answers to the requests of other clients");
            requests.perform(&client, &mut investigation.evidence).await;
        }
    }
}

/// The transport for the next ordinary run. When it changes, the plan starts its handshakes again.
pub(crate) fn transport(view: &View) -> Transport {
    match view.target.remote().and_then(|remote| remote.transport) {
        Some(HttpTransport::OldSse) => Transport::OldSse,
        None if has_named_an_endpoint(view) => Transport::OldSse,
        _ => Transport::StreamableHttp,
    }
}

/// Whether a GET of the URL was answered as HTTP+SSE answers it.
fn has_named_an_endpoint(view: &View) -> bool {
    view.web
        .probe(HttpProbe::OldSse)
        .is_some_and(|get| get.endpoint.is_some())
}

fn may_be_old_sse(view: &View) -> bool {
    view.transport() == Some(Transport::StreamableHttp)
        && view.web.probe(HttpProbe::OldSse).is_none()
        && view
            .handshakes
            .iter()
            .all(|handshake| handshake.agreed().is_none())
        && view.handshakes.iter().any(refuses_post)
}

fn refuses_post(handshake: &Handshake) -> bool {
    let trace = Trace::new(handshake.exchange.http());
    let is_bare_400 = trace.status == Some(400) && handshake.exchange.reply.is_none();
    is_bare_400 || matches!(trace.status, Some(404 | 405 | 501)) || trace.endpoint.is_some()
}
