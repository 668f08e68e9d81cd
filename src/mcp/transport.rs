//! The ways in which MCP is carried over HTTP.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HttpTransport {
    Streamable,
    /// The HTTP+SSE transport of 2024-11-05.
    OldSse,
}
