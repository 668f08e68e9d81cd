//! How long to wait for a process's first answer, and what to do when it seems that none will come.

use std::time::Duration;

use tokio::time::Instant;

use super::side_port::SidePorts;
use crate::{
    evidence::{Activity, Event, ProcessState, Run, Wait},
    wire::stdio::StdioWire,
};

/// Each duration counts from the start of the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patience {
    /// The whole timeout.
    Full,
    /// Close stdin once this time has passed and the server looks deaf, and go on listening.
    CloseStdinAfter(Duration),
    /// Give up once this time has passed and the server looks deaf.
    GiveUpAfter(Duration),
    /// Give up at this time, however the server looks.
    Brief(Duration),
    /// Close stdin straight after the request, and listen until this time.
    CloseAtOnce(Duration),
}

/// How long a server must have been quiet to look deaf, by what is known of it.
mod quiet {
    use super::Duration;

    pub const IDLE: Duration = Duration::from_millis(400);
    pub const REQUEST_READ: Duration = Duration::from_millis(700);
    pub const UNKNOWN: Duration = Duration::from_millis(1500);
    /// Before giving up on a process whose activity cannot be seen.
    pub const GUESS: Duration = Duration::from_secs(3);
    /// A timer or a connection may yet bring the answer. Clients wait this long on their probe, too.
    pub const WAITING: Duration = Duration::from_secs(10);
}

/// A healthy server has answered by now, and is spared being looked at.
const FIRST_LOOK: Duration = Duration::from_millis(80);
/// How long a flush at exit may take after the timeout has passed.
const LAST_CHANCE: Duration = Duration::from_millis(400);
/// How much longer stdio gets once the server has been found to answer over HTTP.
const AFTER_HTTP: Duration = Duration::from_millis(2500);

/// Watches one process until its first answer.
pub(super) struct Watch {
    patience: Patience,
    /// Package runners and containers take their time, and what they start rarely has framing of its own.
    is_launcher: bool,
    deadline: Instant,
    state: ProcessState,
    lively_at: Instant,
    stdin_closed: bool,
    gave_up: bool,
    side_ports: SidePorts,
}

impl Watch {
    pub fn new(patience: Patience, is_launcher: bool, deadline: Instant) -> Self {
        let now = Instant::now();
        let deadline = match patience {
            Patience::Brief(limit) | Patience::CloseAtOnce(limit) => deadline.min(now + limit),
            _ => deadline,
        };
        let (state, side_ports) = Default::default();
        Self { patience, is_launcher, deadline, state, lively_at: now, stdin_closed: false, gave_up: false, side_ports }
    }

    /// When to look again.
    pub fn next_look(&self, run: &Run) -> Instant {
        let pause = (run.elapsed() / 10).clamp(Duration::from_millis(25), Duration::from_millis(200));
        self.deadline.min(Instant::now() + pause.max(FIRST_LOOK.saturating_sub(run.elapsed())))
    }

    /// Looks at the silent process and acts on what it sees. Returns whether to go on waiting.
    pub async fn look(&mut self, wire: &mut StdioWire, run: &mut Run) -> bool {
        self.observe(wire, run);
        if Instant::now() >= self.deadline {
            return self.time_is_up(wire, run).await;
        }
        if let Some(url) = self.side_ports.find_mcp(&self.state, run).await {
            run.push(Event::ServesHttp(url.into()));
            (self.deadline, self.patience) =
                (self.deadline.min(Instant::now() + AFTER_HTTP), Patience::Brief(AFTER_HTTP));
        }
        let is_due = |hold: Duration| run.elapsed() >= hold && self.looks_deaf();
        match self.patience {
            Patience::CloseStdinAfter(_) if self.stdin_closed => {
                let is_over = match self.state.activity {
                    Some(activity) => activity == Activity::Idle,
                    None => self.lively_at.elapsed() >= quiet::GUESS,
                };
                if is_over && self.looks_deaf() {
                    return self.give_up(Wait::Short, wire, run);
                }
            }
            Patience::CloseStdinAfter(hold) if is_due(hold) => self.close_stdin(wire, run).await,
            // Giving up cannot be taken back as closing stdin can, so a guess needs longer.
            Patience::GiveUpAfter(hold)
                if is_due(hold + if self.state.activity.is_none() { quiet::GUESS } else { Duration::ZERO }) =>
            {
                return self.give_up(Wait::Short, wire, run);
            }
            _ => {}
        }
        true
    }

    pub async fn close_stdin(&mut self, wire: &mut StdioWire, run: &mut Run) {
        wire.close_stdin(run).await;
        (self.stdin_closed, self.lively_at) = (true, Instant::now());
    }

    fn observe(&mut self, wire: &mut StdioWire, run: &mut Run) {
        let state = wire.observe();
        self.lively_at = self.lively_at.max(wire.last_output());
        if state.read_request == Some(false) || state.activity == Some(Activity::Busy) {
            self.lively_at = Instant::now();
        }
        if state != self.state && !self.stdin_closed {
            run.push(Event::Observed(state.clone()));
        }
        self.state = state;
    }

    fn looks_deaf(&self) -> bool {
        let needed = match (self.state.activity, self.state.read_request) {
            (Some(Activity::Idle), _) => quiet::IDLE,
            (Some(_), _) => quiet::WAITING,
            (None, _) if self.is_launcher => quiet::WAITING,
            (None, Some(_)) => quiet::REQUEST_READ,
            (None, None) => quiet::UNKNOWN,
        };
        self.lively_at.elapsed() >= needed
    }

    async fn time_is_up(&mut self, wire: &mut StdioWire, run: &mut Run) -> bool {
        if matches!(self.patience, Patience::Brief(_) | Patience::CloseAtOnce(_)) {
            return self.give_up(Wait::Short, wire, run);
        }
        let may_flush =
            !self.gave_up && !self.stdin_closed && self.state.read_request != Some(false) && !run.has_received();
        self.give_up(Wait::Full, wire, run);
        if may_flush {
            self.close_stdin(wire, run).await;
            self.deadline = Instant::now() + LAST_CHANCE;
        }
        may_flush
    }

    fn give_up(&mut self, wait: Wait, wire: &mut StdioWire, run: &mut Run) -> bool {
        if !std::mem::replace(&mut self.gave_up, true) {
            wire.settle(run);
            run.push(Event::GaveUp(wait));
        }
        false
    }
}
