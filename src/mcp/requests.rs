//! The messages that an ordinary client sends.

use rmcp::model::{ClientCapabilities, Implementation, RequestMetaObject};
use serde_json::{Value, json};
use url::Url;

use super::{Message, Revision, apps, json::object};

/// What the client says that it can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Capabilities {
    /// What today's editors declare. Strict servers choke on it, which `{}` would hide.
    Usual,
    /// What a client without elicitation declares.
    Plain,
    /// `Plain`, and the MCP Apps extension.
    Apps,
    Empty,
    /// The JSON that one client was seen to send.
    Own(&'static str),
}

impl Capabilities {
    pub(crate) fn json(self) -> Value {
        match self {
            Self::Usual => json!({
                "roots": {"listChanged": true},
                "sampling": {},
                "elicitation": {"form": {}, "url": {}},
                // Many servers link tools to pages only for a client that declares this.
                "extensions": {apps::EXTENSION: {"mimeTypes": [apps::MIME_TYPE]}},
            }),
            Self::Plain => json!({"roots": {"listChanged": true}}),
            Self::Apps => json!({
                "roots": {"listChanged": true},
                "extensions": {apps::EXTENSION: {"mimeTypes": [apps::MIME_TYPE]}},
            }),
            Self::Empty => json!({}),
            Self::Own(text) => serde_json::from_str(text).unwrap_or_default(),
        }
    }
}

/// With null for `params`, the request has none.
pub(crate) fn request(id: i64, method: &str, params: Value) -> Message {
    if params.is_null() {
        return Message::from_json(json!({"jsonrpc": "2.0", "id": id, "method": method}));
    }
    Message::from_json(object([
        ("jsonrpc", "2.0".into()),
        ("id", id.into()),
        ("method", method.into()),
        ("params", params),
    ]))
}

pub(crate) fn notification(method: &str) -> Message {
    Message::from_json(json!({"jsonrpc": "2.0", "method": method}))
}

pub(crate) fn initialize_params(revision: Revision, capabilities: Capabilities) -> Value {
    json!({
        "protocolVersion": revision,
        "capabilities": capabilities.json(),
        "clientInfo": identity(),
    })
}

/// The `_meta` that every modern request carries.
pub(crate) fn meta(revision: Revision, capabilities: Capabilities) -> Value {
    let version = serde_json::from_value(json!(revision)).unwrap_or_default();
    let capabilities: ClientCapabilities =
        serde_json::from_value(capabilities.json()).unwrap_or_default();
    json!(RequestMetaObject::with_client_context(
        version,
        identity(),
        capabilities
    ))
}

/// The result that gives a server no input from the user, and no folders but `roots`.
/// `None` for a request that can only be refused.
pub(crate) fn unattended(method: &str, roots: &[Url]) -> Option<Value> {
    match method {
        "ping" => Some(json!({})),
        "roots/list" => {
            let roots = Vec::from_iter(roots.iter().map(|root| json!({"uri": root.as_str()})));
            Some(json!({"roots": roots}))
        }
        "elicitation/create" => Some(json!({"action": "decline"})),
        _ => None,
    }
}

/// The reply to a request that the server sent to us. Without a `result`, it is a refusal.
pub(crate) fn answer(request: &Message, result: Option<Value>) -> Message {
    let method = request.method().unwrap_or_default();
    let (member, value) = match result {
        Some(result) => ("result", result),
        None => ("error", refusal(method)),
    };
    Message::from_json(json!({"jsonrpc": "2.0", "id": request.id(), member: value}))
}

fn refusal(method: &str) -> Value {
    match method {
        "sampling/createMessage" => {
            json!({"code": -1, "message": "User rejected sampling request"})
        }
        _ => json!({"code": super::METHOD_NOT_FOUND, "message": "Method not found"}),
    }
}

fn identity() -> Implementation {
    Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"))
}
