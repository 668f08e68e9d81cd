//! Streamable HTTP and the old HTTP+SSE, on an HTTP client that records how far each request got.

mod body;
mod client;
mod connect;
mod conversation;
mod dial;
mod headers;
mod inflater;
mod pool;
mod proxy;
mod round_trip;
mod side_request;
mod sse;
mod state;
mod transfer;
mod trust;
mod zstd;

pub(crate) use body::BodyDecoder;
pub(crate) use client::{Body, Client, Request, Response};
pub(crate) use conversation::HttpWire;
pub(crate) use headers::Channel;
pub(crate) use inflater::Inflater;
pub(crate) use round_trip::Unrecorded;
pub(crate) use side_request::{ExpectedReplies, Observe, SideRequest};
pub(crate) use sse::{SseEvent, SseParser};
use tokio::time::Instant;
pub(crate) use trust::read_certificates;

use super::Next;
use crate::{
    base::Host,
    evidence::{Purpose, Transport},
    mcp::{
        self, Revision,
        requests::{self, Capabilities},
    },
    target::Remote,
    wire::{Recorder, RunClock, begin_run},
};

const USER_AGENT: &str = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));

/// Whether an MCP server answers at this loopback URL. It sends no credential.
pub(crate) async fn speaks_mcp(url: &url::Url, deadline: Instant) -> bool {
    let params = requests::initialize_params(Revision::NEWEST_LEGACY, Capabilities::Empty);
    let handshake = requests::request(1, mcp::INITIALIZE, params);
    let remote = Remote::new(url.clone());
    for transport in [Transport::StreamableHttp, Transport::OldSse] {
        let mut wire = HttpWire::with(
            Client::with(Default::default(), &Host::default(), &[]),
            Channel::new(&remote),
        );
        let mut run = begin_run(Purpose::Probe("speaks-mcp"), transport);
        let mut recorder = Recorder::new(&mut run, RunClock::start());
        wire.send(&mut recorder, &handshake, &[], deadline).await;
        if let Next::Message(_) = wire.next(&mut recorder, deadline).await {
            return true;
        }
    }
    false
}
