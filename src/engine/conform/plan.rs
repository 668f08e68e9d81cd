//! What the probes go by: the revisions to try, and the server's pace.

use std::time::Duration;

use crate::{
    evidence::Transport,
    mcp::{Era, Revision},
    policy,
    rules::View,
};

/// What the ordinary check has shown of the server.
pub(super) struct Plan {
    pub transport: Transport,
    /// The revisions that it may speak, newest first.
    pub revisions: Vec<Revision>,
    /// The slowest answer of a running server.
    pub pace: Duration,
    /// The slowest first answer.
    pub start: Duration,
    /// The port of a server on this machine.
    pub local_port: Option<u16>,
}

impl Plan {
    /// `None` if a gate or a fault forbids going on.
    pub(super) fn new(view: &View) -> Option<Self> {
        if view.revision().is_none() || policy::halt(view).is_some() {
            return None;
        }
        let transport = view.transport()?;
        let wanted = &view.options.protocols;
        let revisions = Revision::ALL
            .into_iter()
            .rev()
            .filter(|revision| wanted.is_empty() || wanted.contains(revision))
            .filter(|revision| may_speak(view, transport, revision.era()))
            .collect();
        let later_answers = view
            .ordinary()
            .flat_map(|conversation| conversation.exchanges.iter().skip(1))
            .filter_map(|exchange| exchange.latency());
        let first_answers = view
            .ordinary()
            .filter_map(|conversation| conversation.exchanges.first()?.latency());
        Some(Self {
            transport,
            revisions,
            pace: later_answers.max().unwrap_or_default(),
            start: first_answers.max().unwrap_or_default(),
            local_port: view.local_address().map(|address| address.port()),
        })
    }
}

/// An era is ruled out by the transport, or by handshakes that all failed.
fn may_speak(view: &View, transport: Transport, era: Era) -> bool {
    if era == Era::Modern && transport == Transport::OldSse {
        return false;
    }
    let is_tried = view.handshakes.iter().any(|handshake| handshake.era == era);
    !is_tried || view.revision_in(era).is_some()
}
