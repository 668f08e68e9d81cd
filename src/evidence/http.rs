//! What was seen of HTTP.

#[derive(Clone, Debug)]
pub enum HttpEvent {
    Request {
        verb: String,
        url: url::Url,
        headers: http::HeaderMap,
    },
    Response {
        status: u16,
        headers: http::HeaderMap,
    },
    /// A body that held no JSON-RPC message.
    Body(String),
}

impl HttpEvent {
    pub fn status(&self) -> Option<u16> {
        if let Self::Response { status, .. } = self { Some(*status) } else { None }
    }
}

/// What was learnt about the route to the server, outside any MCP conversation.
#[derive(Debug, Default)]
pub struct WebFacts {}
