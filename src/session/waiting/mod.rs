//! The wait for one reply, as a state machine that does no I/O and reads no clock.
//!
//! [`ReplyWait::step`] is given the time and an [`Observation`], and answers with a [`WaitStep`]:
//! side effects to carry out, and an [`Instruction`] whose result is the next observation.
//! `session::exchange` runs it against a real server, and the tests run it against a simulated one.
//!
//! Every time in this module is a `Duration` since the run began.

mod reply;
mod side_ports;
#[cfg(test)]
mod tests;
mod vitals;
mod watch;

use std::time::Duration;

pub(crate) use reply::{Awaited, ReplyWait};
use url::Url;
pub(crate) use watch::Startup;

use crate::{
    evidence::{Event, ProcessState},
    mcp::Message,
};

/// What came of the latest [`Instruction`].
#[derive(Debug)]
pub(crate) enum Observation {
    Message(Message),
    /// No message came in the time. Any other output is in the run.
    Silence,
    /// Nothing more can come.
    Ended,
    Process {
        state: ProcessState,
        /// When it last wrote a byte, on either stream.
        output_at: Duration,
    },
    ServesHttp(Url),
    NoHttpAnswer,
    StdinClosed,
}

/// What to do next.
#[derive(Debug)]
pub(crate) struct WaitStep {
    /// To be carried out first, in order.
    pub effects: Vec<SideEffect>,
    pub instruction: Instruction,
}

#[derive(Debug)]
pub(crate) enum Instruction {
    /// Read from the server, until a message comes or until this time.
    Listen(Duration),
    /// Look at the process. Any work since the look before counts as being busy.
    Look,
    /// Look at what the process is doing at this very moment.
    LookAfresh,
    /// Find out whether an MCP server answers at this loopback URL.
    TryHttp(Url),
    CloseStdin,
    /// The wait is over, with what passes for the reply.
    Finish(Option<Message>),
}

/// Something to do whose result the machine need not be told.
#[derive(Debug)]
pub(crate) enum SideEffect {
    Record(Event),
    /// Send a message before its turn, and record it as such.
    SendAhead(Message),
    /// Record the output that is still waiting for its newline.
    Settle,
    /// Record what the process is doing at this very moment.
    RecordActivity,
    /// Record the state that a dead process has left, which shows whether it read the request.
    RecordRemains,
    /// Close stdin, unless the run has a message from the server by then. Settling the output can
    /// bring one.
    CloseStdinUnlessHeard,
}

impl WaitStep {
    /// This step, with `event` recorded before all else.
    fn recording_first(mut self, event: Event) -> Self {
        self.effects.insert(0, SideEffect::Record(event));
        self
    }
}

impl From<Instruction> for WaitStep {
    fn from(instruction: Instruction) -> Self {
        Self {
            effects: Vec::new(),
            instruction,
        }
    }
}
