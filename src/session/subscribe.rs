//! The subscription that some clients open as they connect in the modern era.

use serde_json::{Map, Value, json};

use super::{Session, request::IDS_AHEAD};
use crate::{
    evidence::Event,
    mcp::{self, Message},
    wire::{Recorder, Wire},
};

/// Each capability whose changes can be subscribed to, and its member of the filter.
const FILTERS: [(&str, &str); 3] = [
    ("tools", "toolsListChanged"),
    ("prompts", "promptsListChanged"),
    ("resources", "resourcesListChanged"),
];
const ID: i64 = IDS_AHEAD.end - 1;

impl Session<'_> {
    /// Subscribes, and at once cancels, so that the server has nothing to finish when it is closed.
    /// Nothing is waited for: a process that dies of it, or stops reading, fails the next request.
    /// Over HTTP a subscription has a connection of its own, and cannot harm the others.
    pub(super) fn subscribe(&mut self, capabilities: &Value, run: &mut Recorder<'_>) {
        let filter: Map<String, Value> = FILTERS
            .into_iter()
            .filter(|(capability, _)| capabilities[capability]["listChanged"] == true)
            .map(|(_, member)| (member.to_owned(), Value::Bool(true)))
            .collect();
        let is_due = self.behavior.subscribes && self.requests.is_modern() && !filter.is_empty();
        let (true, Wire::Stdio(wire)) = (is_due, &mut self.wire) else {
            return;
        };
        let params = json!({"notifications": filter});
        let listen = self.requests.build(ID, mcp::LISTEN, params, &Map::new());
        let cancel =
            json!({"jsonrpc": "2.0", "method": mcp::CANCELLED, "params": {"requestId": ID}});
        for message in [listen, Message::from_json(cancel)] {
            wire.send(&message);
            run.push(Event::SentAhead(message));
        }
    }
}
