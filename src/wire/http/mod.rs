//! Streamable HTTP, and the old HTTP+SSE.

use tokio::time::Instant;

use super::Next;
use crate::{
    evidence::{Evidence, Run},
    mcp::Message,
};

/// One client's conversation with an HTTP server. It keeps the session id and the agreed version from the
/// `initialize` exchange, and adds the headers that each message's era asks for. Dropping it closes it.
pub struct HttpWire {}

impl HttpWire {
    /// `None` unless the target is a URL. Nothing is sent yet. The run's `carrier` selects the transport.
    pub fn new(evidence: &Evidence) -> Option<Self> {
        evidence.target.remote().map(|_| Self {})
    }

    /// Sends a message that the caller has recorded, with the call's mirrored arguments (`Mcp-Param-*` names and
    /// values, not yet encoded). For a notification or a response, it returns when the server has taken it.
    pub async fn send(
        &mut self,
        _run: &mut Run,
        _message: &Message,
        _mirrored: &[(String, String)],
        _deadline: Instant,
    ) {
    }

    /// The next message. After `TimedOut` it can be called again with a later deadline.
    pub async fn next(&mut self, _run: &mut Run, _deadline: Instant) -> Next {
        Next::Ended
    }
}

/// Whether an MCP server answers at this loopback URL. It sends no credential.
pub async fn speaks_mcp(_url: &url::Url, _deadline: Instant) -> bool {
    false
}
