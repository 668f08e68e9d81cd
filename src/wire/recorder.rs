//! Puts the time on the events of a live run, since the evidence has no clock.

use std::{
    ops::Deref,
    time::{Duration, SystemTime},
};

use tokio::time::Instant;

use crate::evidence::{Event, Purpose, Run, Transport};

/// Adds to a run what happens at this moment.
#[derive(Debug)]
pub(crate) struct Recorder<'r> {
    run: &'r mut Run,
    clock: RunClock,
}

/// Converts between the runtime's instants and times since a run began.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RunClock {
    start: Instant,
}

/// A run of our own that begins at this moment.
pub(crate) fn begin_run(purpose: Purpose, transport: Transport) -> Run {
    Run::new(purpose, transport, SystemTime::now())
}

impl<'r> Recorder<'r> {
    pub(crate) fn new(run: &'r mut Run, clock: RunClock) -> Self {
        Self { run, clock }
    }

    pub(crate) fn clock(&self) -> RunClock {
        self.clock
    }

    pub(crate) fn elapsed(&self) -> Duration {
        self.clock.now()
    }

    pub(crate) fn push(&mut self, event: Event) {
        self.run.record(self.clock.now(), event);
    }

    pub(crate) fn push_stdout(&mut self, bytes: &[u8]) {
        self.run.record_stdout(bytes);
    }

    pub(crate) fn push_stderr(&mut self, bytes: &[u8]) {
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
    pub(crate) fn start() -> Self {
        Self {
            start: Instant::now(),
        }
    }

    pub(crate) fn now(self) -> Duration {
        self.start.elapsed()
    }

    pub(crate) fn instant(self, time: Duration) -> Instant {
        self.start + time
    }

    pub(crate) fn time_of(self, instant: Instant) -> Duration {
        instant.saturating_duration_since(self.start)
    }
}
