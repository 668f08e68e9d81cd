//! JSON-RPC batches. A server of revision 2025-03-26 must take them, and the SDK does not.

use serde_json::Value;

use crate::mcp::{self, Revision};

/// The only revision that has batches.
pub(crate) const REVISION: Revision = Revision::V2025_03_26;

/// The messages of a batch, or `None` if `text` is not one.
pub(crate) fn messages(text: &[u8]) -> Option<Vec<Value>> {
    let messages: Vec<Value> = serde_json::from_slice(text).ok()?;
    if messages.is_empty() || messages.iter().any(|message| message["jsonrpc"] != "2.0") {
        return None;
    }
    Some(messages)
}

/// Stands between a stdio client and the SDK: it takes batches apart, and puts their replies
/// together again.
#[derive(Default)]
pub(crate) struct Batches {
    are_allowed: bool,
    open: Vec<OpenBatch>,
}

struct OpenBatch {
    unanswered: Vec<Value>,
    replies: Vec<Value>,
}

impl Batches {
    /// What the SDK gets for a line from the client.
    pub(crate) fn inward(&mut self, line: Vec<u8>) -> Vec<u8> {
        if memchr::memmem::find(&line, mcp::INITIALIZE.as_bytes()).is_some()
            && let Ok(request) = serde_json::from_slice::<Value>(&line)
            && request["method"] == mcp::INITIALIZE
        {
            self.are_allowed = request["params"]["protocolVersion"] == REVISION.as_str();
        }
        if !self.are_allowed {
            return line;
        }
        let Some(messages) = messages(&line) else {
            return line;
        };
        let requests = messages
            .iter()
            .filter(|message| message.get("method").is_some());
        let unanswered: Vec<_> = requests
            .filter_map(|request| request.get("id").cloned())
            .collect();
        if !unanswered.is_empty() {
            self.open.push(OpenBatch {
                unanswered,
                replies: Vec::new(),
            });
        }
        messages
            .iter()
            .flat_map(|message| format!("{message}\n").into_bytes())
            .collect()
    }

    /// What the client gets for a line from the SDK: nothing, while the rest of its batch is
    /// awaited.
    pub(crate) fn outward(&mut self, line: Vec<u8>) -> Vec<u8> {
        if self.open.is_empty() {
            return line;
        }
        let reply: Value = serde_json::from_slice(&line).unwrap_or_default();
        let Some(index) = self
            .open
            .iter()
            .position(|batch| batch.unanswered.contains(&reply["id"]))
        else {
            return line;
        };
        let batch = &mut self.open[index];
        batch.unanswered.retain(|id| *id != reply["id"]);
        batch.replies.push(reply);
        if !batch.unanswered.is_empty() {
            return Vec::new();
        }
        format!("{}\n", Value::from(self.open.remove(index).replies)).into_bytes()
    }
}
