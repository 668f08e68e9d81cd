//! Bytes over stdio and HTTP. Every event is recorded, and no fault is hidden or repaired.

pub mod http;

use crate::mcp::Message;

/// What came of waiting for the server.
#[derive(Debug)]
pub enum Next {
    /// It has been recorded in the run.
    Message(Message),
    /// Nothing more can come for the latest request. The reason has been recorded.
    Ended,
    TimedOut,
}
