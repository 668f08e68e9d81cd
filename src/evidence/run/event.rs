//! What can happen in a run.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Exit, ProcessState};
use crate::{
    base::limits::Limit,
    evidence::{Note, http::HttpEvent, prompt::Question, step::StepEvent},
    mcp::Message,
};

#[derive(Clone, Debug)]
pub(crate) enum Event {
    Spawned,
    SpawnFailed(SpawnError),
    /// From the client to the server.
    Sent(Message),
    /// From the server to the client. A message that had to be dug out of bad framing follows its
    /// `Malformed`.
    Received(Message),
    Malformed(Malformed),
    /// The newline of an `Unterminated` message did come, on its own.
    LateNewline,
    /// A reply to our request appeared on stderr.
    ReplyOnStderr(Message),
    Http(HttpEvent),
    /// What the process was doing while it was silent.
    Observed(ProcessState),
    /// A port of the silent process answered MCP at this URL.
    ServesHttp(String),
    /// Sent with no wait for its answer: a subscription, or a message that shows whether a server
    /// that is silent on its handshake reads and answers at all.
    SentAhead(Message),
    /// The server answered such a request. What it said is not judged.
    AnsweredAhead,
    /// The end of the silent process's output read as a question for a person.
    Asked(Question),
    /// It asked its question again for each line that was sent to it, and not otherwise.
    AskedForEachLine,
    /// When the process last wrote anything before its timeout, counted from its start.
    FellSilent(Duration),
    /// Stdin is to be closed `at` this time, which was drawn at random from a span as long as
    /// `window`.
    ClosingDrawn {
        at: Duration,
        window: Duration,
    },
    /// Stdin was closed to see whether that brings a reply.
    StdinClosed,
    /// The server closed its stdout and went on running.
    StdoutClosed,
    /// The wait for a reply ended without one.
    GaveUp(Wait),
    LimitExceeded(Limit),
    Step(StepEvent),
    /// A test file's `start` command did not open the port of its URL.
    NeverListened(Box<UnopenedPort>),
    /// The client has finished with the server. An exit after this is no fault.
    Finished,
    Exited(Exit),
    /// Something that only a recording or a client's log can show.
    Noted(Note),
}

#[derive(Clone, Debug)]
pub(crate) struct Timed {
    /// Time since the run began.
    pub at: Duration,
    /// The index of the `Sent` request or notification during which this happened.
    pub during: Option<usize>,
    pub event: Event,
}

#[derive(Clone, Debug)]
pub(crate) struct SpawnError {
    pub kind: std::io::ErrorKind,
    pub text: String,
}

impl From<std::io::Error> for SpawnError {
    fn from(error: std::io::Error) -> Self {
        Self {
            kind: error.kind(),
            text: error.to_string(),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct UnopenedPort {
    pub port: u16,
    /// `None` if the command was still running.
    pub exit: Option<Exit>,
    /// Where its processes listened instead.
    pub listening: Vec<std::net::SocketAddr>,
}

/// Output that is not one JSON-RPC message in its proper frame.
#[derive(Clone, Debug)]
pub(crate) struct Malformed {
    pub error: FramingError,
    /// The line of stdout, from 1. 0 over HTTP.
    pub line: usize,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum FramingError {
    /// Text, or JSON that is not JSON-RPC.
    Noise,
    /// It sets out as a JSON-RPC message, but is not valid JSON.
    BrokenJson,
    ByteOrderMark,
    NotUtf8,
    /// One message spread over several lines.
    Multiline,
    /// A message with no newline after it.
    Unterminated,
    /// A `Content-Length` header, as in the Language Server Protocol.
    LengthHeader,
    /// The reply that follows has other text on its line. That text has an event of its own.
    SharedLine,
    /// The replies that follow are in an array.
    Batch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wait {
    /// The whole timeout passed.
    Full,
    /// The evidence made further waiting pointless.
    Short,
}
