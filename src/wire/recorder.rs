//! Puts the time on the events of a live run, since the evidence has no clock.

use std::{
    ops::Deref,
    time::{Duration, SystemTime},
};

use tokio::time::Instant;

use crate::evidence::{Event, Purpose, Run, Transport};

/// Adds to a run what happens at this moment.
#[derive(Debug)]
pub struct Recorder<'r> {
    run: &'r mut Run,
    clock: RunClock,
}

/// Converts between the runtime's instants and times since a run began.
#[derive(Clone, Copy, Debug)]
pub struct RunClock {
    start: Instant,
}

/// A run of our own that begins at this moment.
pub fn begin_run(purpose: Purpose, transport: Transport) -> Run {
    Run::new(purpose, transport, SystemTime::now())
}

impl<'r> Recorder<'r> {
    pub fn new(run: &'r mut Run, clock: RunClock) -> Self {
        Self { run, clock }
    }

    pub fn clock(&self) -> RunClock {
        self.clock
    }

    pub fn elapsed(&self) -> Duration {
        self.clock.now()
    }

    pub fn push(&mut self, event: Event) {
        self.run.record(self.clock.now(), event);
    }

    pub fn push_stdout(&mut self, bytes: &[u8]) {
        self.run.record_stdout(bytes);
    }

    pub fn push_stderr(&mut self, bytes: &[u8]) {
        self.run.record_stderr(bytes);
    }
}

impl Deref for Recorder<'_> {
    type Target = Run;

    fn deref(&self) -> &Run {
        self.run
    }
}

impl RunClock {
    pub fn start() -> Self {
        Self { start: Instant::now() }
    }

    pub fn now(self) -> Duration {
        self.start.elapsed()
    }

    pub fn instant(self, time: Duration) -> Instant {
        self.start + time
    }

    pub fn time_of(self, instant: Instant) -> Duration {
        instant.saturating_duration_since(self.start)
    }
}
