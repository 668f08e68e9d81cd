//! Bytes over stdio and HTTP. Every event is recorded, and no fault is hidden or repaired.

pub(crate) mod framer;
pub(crate) mod http;
pub(crate) mod lanes;
mod recorder;
pub(crate) mod stdio;
pub(crate) mod system;

pub(crate) use recorder::{Recorder, RunClock, begin_run};
use tokio::time::Instant;

use crate::{evidence::Event, mcp::Message};

/// A connection to one server, over either transport.
pub(crate) enum Wire {
    Stdio(Box<stdio::StdioWire>),
    Http(Box<http::HttpWire>),
    /// A share in either, beside other requests that are in flight.
    Lane(Box<lanes::Lane>),
}

/// What came of waiting for the server.
#[derive(Debug)]
pub(crate) enum Next {
    /// It has been recorded in the run.
    Message(Message),
    /// Nothing more can come for the latest request. The reason has been recorded.
    Ended,
    TimedOut,
}

impl Wire {
    /// Records a message and sends it. `mirrored` holds the call arguments that HTTP repeats as
    /// headers.
    pub(crate) async fn send(
        &mut self,
        run: &mut Recorder<'_>,
        message: &Message,
        mirrored: &[(String, String)],
        deadline: Instant,
    ) {
        run.push(Event::Sent(message.clone()));
        match self {
            Self::Stdio(wire) => wire.send(message),
            Self::Http(wire) => wire.send(run, message, mirrored, deadline).await,
            Self::Lane(lane) => lane.send(run, message, mirrored, deadline).await,
        }
    }

    pub(crate) async fn next(&mut self, run: &mut Recorder<'_>, deadline: Instant) -> Next {
        match self {
            Self::Stdio(wire) => wire.next(run, deadline).await,
            Self::Http(wire) => wire.next(run, deadline).await,
            Self::Lane(lane) => lane.next(run, deadline).await,
        }
    }

    /// The next message, whatever has become of the latest request.
    pub(crate) async fn next_unasked(&mut self, run: &mut Recorder<'_>, deadline: Instant) -> Next {
        match self {
            Self::Stdio(wire) => wire.next(run, deadline).await,
            Self::Http(wire) => wire.next_unasked(run, deadline).await,
            Self::Lane(lane) => lane.next_unasked(run, deadline).await,
        }
    }

    pub(crate) fn is_stdio(&self) -> bool {
        match self {
            Self::Stdio(_) => true,
            Self::Http(_) => false,
            Self::Lane(lane) => lane.is_stdio(),
        }
    }

    pub(crate) async fn close(self, run: &mut Recorder<'_>) {
        match self {
            Self::Stdio(wire) => wire.close(run).await,
            Self::Http(_) | Self::Lane(_) => run.push(Event::Finished),
        }
    }
}
