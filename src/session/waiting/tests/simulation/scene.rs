//! The circumstances of a simulated wait.

use serde_json::json;

use super::{FakeServer, Simulation};
use crate::{
    evidence::Transport,
    mcp::{
        self, Era, Message, Revision,
        requests::{self, Capabilities},
    },
    session::WaitPolicy,
};

/// Everything about a wait but the server.
#[derive(Clone, Copy)]
pub(crate) struct Scene {
    pub asking: Asking,
    pub visibility: Visibility,
    pub era: Era,
    pub transport: Transport,
    pub is_behind_launcher: bool,
    pub follows_notification: bool,
    pub closing_draw: Option<f64>,
    /// The share of all time that other servers take from this one.
    pub share_lost: f64,
    /// How late this program wakes from each sleep.
    pub lag: u64,
}

#[derive(Clone, Copy)]
pub(crate) enum Asking {
    Handshake(WaitPolicy),
    /// A later request, with the whole timeout.
    Request,
    /// A request with id 0, which gets this long.
    IdZero(u64),
}

/// How much the system shows of a process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Visibility {
    /// Linux.
    Full,
    /// macOS: whether its input has been read.
    PipeOnly,
    /// Windows.
    Nothing,
}

impl Visibility {
    pub(crate) const ALL: [Self; 3] = [Self::Full, Self::PipeOnly, Self::Nothing];
}

impl Scene {
    pub(crate) fn new(asking: Asking, visibility: Visibility) -> Self {
        Self {
            asking,
            visibility,
            era: Era::Legacy,
            transport: Transport::Stdio,
            is_behind_launcher: false,
            follows_notification: false,
            closing_draw: Some(0.5),
            share_lost: 0.0,
            lag: 0,
        }
    }

    pub(crate) fn handshake(wait_policy: WaitPolicy, visibility: Visibility) -> Self {
        Self::new(Asking::Handshake(wait_policy), visibility)
    }

    pub(crate) fn play(self, server: &FakeServer) -> Simulation {
        let mut simulation = Simulation::new(self, server.clone());
        simulation.await_reply();
        simulation
    }

    pub(super) fn request(self) -> Message {
        let params = requests::initialize_params(Revision::NEWEST_LEGACY, Capabilities::Empty);
        match self.asking {
            Asking::Handshake(_) => requests::request(1, self.era.handshake(), params),
            Asking::Request => requests::request(self.last_id(), mcp::TOOLS_LIST, json!({})),
            Asking::IdZero(_) => requests::request(0, mcp::TOOLS_LIST, json!({})),
        }
    }

    pub(super) fn last_id(self) -> i64 {
        match self.asking {
            Asking::Handshake(_) => 1,
            Asking::Request | Asking::IdZero(_) => 3,
        }
    }
}
