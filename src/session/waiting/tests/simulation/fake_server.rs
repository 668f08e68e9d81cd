//! The script of a simulated process. Its times are milliseconds.

use std::time::Duration;

use super::{TIMEOUT, ms};
use crate::{
    evidence::{Event, WantedLock},
    mcp::Message,
};

#[derive(Clone, Default)]
pub(crate) struct FakeServer {
    pub(super) timeline: Vec<(Duration, Act)>,
    pub(super) after_each_line: Vec<(Duration, Act)>,
    pub(super) after_end_of_input: Vec<(Duration, Act)>,
    pub(super) mcp_url: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub(crate) enum Act {
    Starts(Doing),
    /// The reply to the awaited request.
    Replies,
    Sends(Message),
    /// Text on stdout.
    Prints(&'static str),
    /// Text on stderr.
    Logs(&'static str),
    /// Output in which the wire finds this.
    Shows(Event),
    ListensOn(u16),
    WaitsFor(WantedLock),
    Exits(i32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doing {
    /// It reads its input, and waits for nothing else.
    Reading,
    /// It reads its input, and has a timer or a connection beside it.
    ReadingBesideTimer,
    Sleeping,
    Computing,
}

impl FakeServer {
    pub(crate) fn new(doing: Doing) -> Self {
        Self::default().at(0, Act::Starts(doing))
    }

    pub(crate) fn at(mut self, time: u64, act: Act) -> Self {
        self.timeline.push((ms(time), act));
        self
    }

    pub(crate) fn every(mut self, interval: usize, act: Act) -> Self {
        for time in (0..TIMEOUT).step_by(interval) {
            self.timeline.push((ms(time), act.clone()));
        }
        self
    }

    pub(crate) fn after_each_line(mut self, delay: u64, act: Act) -> Self {
        self.after_each_line.push((ms(delay), act));
        self
    }

    pub(crate) fn after_end_of_input(mut self, delay: u64, act: Act) -> Self {
        self.after_end_of_input.push((ms(delay), act));
        self
    }

    pub(crate) fn serving(mut self, url: &'static str) -> Self {
        self.mcp_url = Some(url);
        self
    }
}
