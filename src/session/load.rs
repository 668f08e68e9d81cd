//! What a session does differently when it makes many calls.

use super::Session;
use crate::wire::{Wire, system::MemoryGauge};

impl Session<'_> {
    /// From here on, single requests are not announced to the monitor.
    pub(crate) fn stop_announcing_requests(&mut self) {
        self.announces_requests = false;
    }

    /// From here on, calls that follow each other closely share an HTTP connection, as a client's
    /// do.
    pub(crate) fn keep_connections(&mut self) {
        if let Wire::Http(wire) = &self.wire {
            wire.client().keep_connections();
        }
    }

    /// `None` unless the server is a process of this machine that can be seen.
    pub(crate) fn memory_gauge(&self) -> Option<MemoryGauge> {
        *self.memory_gauge.get_or_init(|| match &self.wire {
            Wire::Stdio(wire) => Some(MemoryGauge::of_process(wire.process_id())),
            Wire::Http(wire) => MemoryGauge::of_listener(&wire.channel().url),
            Wire::Lane(_) => None,
        })
    }
}
