//! How long to wait for a process's first answer, and what to do when it seems that none will come.
//!
//! Closing stdin can cost a healthy server its reply, so it is done only to one that looks deaf. Where `/proc`
//! shows what the process sleeps on, that decides. Elsewhere the next messages are sent ahead of their time:
//! a server that leaves them unread is at work, and one that answers them is neither deaf nor unflushed.
//! One that has asked a question twice gets them too, to see whether it asks again for each.

use std::time::Duration;

use ring::rand::{SystemRandom, generate};
use tokio::time::Instant;

use super::side_port::SidePorts;
use crate::{
    evidence::{Activity, Event, ProcessState, Run, Wait, silence::PROBE_WAIT},
    mcp::{Era, Message},
    wire::stdio::StdioWire,
};

/// Each duration counts from the start of the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patience {
    /// The whole timeout.
    Full,
    /// The whole timeout, unless this time has passed and the server waits for nothing but more input.
    UnlessIdleAfter(Duration),
    /// Close stdin once this time has passed and the server looks deaf, and go on listening.
    CloseStdinAfter(Duration),
    /// Close stdin at a random moment of `window`, which opens once the server has had the request for `hold`.
    CloseStdinAtRandom { hold: Duration, window: Duration },
    /// Give up once this time has passed and the server looks deaf.
    GiveUpAfter(Duration),
    /// Give up as soon as the server falls quiet, and at this time in any case.
    Brief(Duration),
}

/// How long a server must have been quiet for each step.
mod quiet {
    use super::Duration;

    /// It is asleep on its input.
    pub const IDLE: Duration = Duration::from_millis(400);
    /// It is known only to have read the request.
    pub const REQUEST_READ: Duration = Duration::from_millis(500);
    /// Nothing is known of it.
    pub const UNKNOWN: Duration = Duration::from_millis(1500);
}

/// The span from which the moment to close stdin is drawn, unless the plan names another.
pub const WINDOW: Duration = Duration::from_secs(1);
/// A healthy server has answered by now, and is spared being looked at.
const FIRST_LOOK: Duration = Duration::from_millis(80);
/// How long a server gets to read and answer what was sent ahead.
const READ_AHEAD: Duration = Duration::from_millis(200);
/// How much longer stdio gets once the server has been found to answer over HTTP.
const AFTER_HTTP: Duration = Duration::from_millis(2500);
/// How long a process must be seen blocked by one that is asleep on its own input.
const DEADLOCK: Duration = Duration::from_secs(1);

/// What a [`Watch`] must know of the request that it waits on.
pub(super) struct Awaited {
    pub era: Era,
    /// What a client sends next. They may be sent before the reply has come.
    pub next_messages: Vec<Message>,
    /// Package runners and containers read stdin long before the server that they start.
    pub is_behind_launcher: bool,
}

/// Watches one process until its first answer.
pub(super) struct Watch {
    patience: Patience,
    awaited: Awaited,
    deadline: Instant,
    stage: Stage,
    state: ProcessState,
    state_since: Instant,
    /// When the request was last seen unread.
    unread_at: Instant,
    lively_at: Instant,
    output_at: Instant,
    reply_is_on_stderr: bool,
    side_ports: SidePorts,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Listening,
    SentAhead(Instant),
    /// Lines were sent to a server that seems to be at a prompt, which has until then to ask again for each.
    Answering(Instant),
    ClosingAt(Instant),
    Closed,
}

enum Action {
    Wait,
    SendAhead,
    /// Send ahead, and allow this long for the question to come back.
    AnswerPrompt(Duration),
    GiveUpAtPrompt,
    /// It was no prompt, or that cannot be shown.
    LeavePrompt,
    DrawClosingTime(Duration),
    CloseStdin,
    GiveUp,
}

impl Watch {
    pub fn new(patience: Patience, awaited: Awaited, deadline: Instant) -> Self {
        let now = Instant::now();
        let deadline = match patience {
            Patience::Brief(limit) => deadline.min(now + limit),
            _ => deadline,
        };
        Self {
            patience,
            awaited,
            deadline,
            stage: Stage::Listening,
            state: ProcessState::default(),
            state_since: now,
            unread_at: now,
            lively_at: now,
            output_at: now,
            reply_is_on_stderr: false,
            side_ports: SidePorts::default(),
        }
    }

    /// When to look again.
    pub fn next_look(&self, run: &Run) -> Instant {
        let pause = (run.elapsed() / 10).clamp(Duration::from_millis(25), Duration::from_millis(200));
        let usual = self.deadline.min(Instant::now() + pause.max(FIRST_LOOK.saturating_sub(run.elapsed())));
        match self.stage {
            Stage::ClosingAt(moment) => usual.min(moment),
            _ => usual,
        }
    }

    /// Gives back time in which other servers had the cores. One that was asleep has lost nothing.
    pub fn make_up_for(&mut self, lost: Duration) {
        if matches!(self.state.activity, Some(Activity::Busy) | None) {
            self.deadline += lost;
        }
    }

    /// The server has shown its reply on stderr. It may only have logged it, so it is not cut off while at work.
    pub fn note_reply_on_stderr(&mut self) {
        self.reply_is_on_stderr = true;
        self.patience = Patience::GiveUpAfter(Duration::ZERO);
    }

    /// Looks at the silent process and acts on what it sees. Returns whether to go on waiting.
    pub async fn look(&mut self, wire: &mut StdioWire, run: &mut Run) -> bool {
        // The sooner this follows the moment that was drawn, the more a prompt reply proves.
        if matches!(self.stage, Stage::ClosingAt(moment) if Instant::now() >= moment) {
            self.close_stdin(wire, run).await;
        }
        self.observe(wire, run);
        if Instant::now() >= self.deadline {
            self.time_is_up(wire, run).await;
            return false;
        }
        if let Some(url) = self.side_ports.find_mcp(&self.state, run).await {
            run.push(Event::ServesHttp(url.into()));
            self.deadline = self.deadline.min(Instant::now() + AFTER_HTTP);
            self.patience = Patience::Brief(AFTER_HTTP);
        }
        match self.decide(run) {
            Action::Wait => {}
            Action::SendAhead => self.send_ahead(wire, run),
            Action::AnswerPrompt(allowed) => {
                self.send_ahead(wire, run);
                self.stage = Stage::Answering(Instant::now() + allowed);
            }
            Action::LeavePrompt => self.stage = Stage::SentAhead(Instant::now()),
            Action::GiveUpAtPrompt => {
                run.push(Event::AskedForEachLine);
                self.give_up(Wait::Short, wire, run);
                return false;
            }
            Action::DrawClosingTime(window) => self.draw_closing_time(window, run),
            Action::CloseStdin => self.close_stdin(wire, run).await,
            Action::GiveUp => {
                self.give_up(Wait::Short, wire, run);
                return false;
            }
        }
        true
    }

    fn decide(&self, run: &Run) -> Action {
        if self.state.is_deadlocked() && self.state_since.elapsed() >= DEADLOCK {
            return Action::GiveUp;
        }
        match (self.stage, self.patience) {
            (Stage::ClosingAt(_), _) => Action::Wait,
            (Stage::Answering(due), _) => self.judge_prompt(due, run),
            (Stage::SentAhead(at), _) if at.elapsed() < READ_AHEAD || self.state.has_stopped_reading => Action::Wait,
            (Stage::Closed, _) if self.is_idle() || self.is_quiet_for(PROBE_WAIT) => Action::GiveUp,
            (Stage::Closed, _) => Action::Wait,
            (_, Patience::UnlessIdleAfter(hold)) if run.elapsed() >= hold && self.is_idle() => Action::GiveUp,
            (_, Patience::Brief(_)) if self.is_idle() || self.is_quiet_for(quiet::UNKNOWN) => Action::GiveUp,
            (_, Patience::CloseStdinAtRandom { hold, window }) if self.unread_at.elapsed() >= hold => {
                Action::DrawClosingTime(window)
            }
            (_, Patience::CloseStdinAfter(hold)) if run.elapsed() >= hold => self.toward_closing(run),
            (_, Patience::GiveUpAfter(hold)) if run.elapsed() >= hold => self.toward_giving_up(run),
            _ => Action::Wait,
        }
    }

    fn toward_closing(&self, run: &Run) -> Action {
        if self.is_idle() {
            return Action::CloseStdin;
        }
        if let Some(action) = self.toward_answering(run) {
            return action;
        }
        if self.state.activity.is_some() || self.awaited.is_behind_launcher || run.has_answered_ahead() {
            // Healthy servers ignore `server/discover`, and clients do not wait on it for their whole timeout.
            return if self.awaited.era == Era::Modern { self.toward_giving_up(run) } else { Action::Wait };
        }
        match (self.stage, self.state.read_request) {
            (Stage::Listening, Some(_)) if self.is_quiet_for(quiet::REQUEST_READ) => Action::SendAhead,
            (Stage::Listening, None) if self.is_quiet_for(quiet::UNKNOWN) => Action::SendAhead,
            (Stage::SentAhead(_), _) if self.is_quiet_for(READ_AHEAD) => Action::DrawClosingTime(WINDOW),
            _ => Action::Wait,
        }
    }

    /// What to do about a server that asked a question, read the request, and asked again. `None` for any other.
    fn toward_answering(&self, run: &Run) -> Option<Action> {
        let is_listening = self.state.read_request != Some(false) && !self.state.has_stopped_reading;
        // One that is asleep on its input shows enough without being given more wrong answers.
        if self.stage != Stage::Listening || !is_listening || self.state.activity == Some(Activity::Idle) {
            return None;
        }
        let silent_for = self.output_at.elapsed();
        if silent_for < READ_AHEAD {
            return None;
        }
        let question = run.open_question()?;
        if question.may_be_command_prompt() || !run.has_asked_once_for_each_line(&question) {
            return None;
        }
        // A line that is logged at intervals comes back within the time that it took to come twice.
        let interval = run.elapsed().saturating_sub(silent_for) + quiet::REQUEST_READ;
        Some(if silent_for < interval { Action::Wait } else { Action::AnswerPrompt(interval * 2) })
    }

    fn judge_prompt(&self, due: Instant, run: &Run) -> Action {
        if run.has_answered_ahead() || Instant::now() >= due {
            return Action::LeavePrompt;
        }
        let has_asked = run.open_question().is_some_and(|question| run.has_asked_once_for_each_line(&question));
        if has_asked && self.output_at.elapsed() >= READ_AHEAD { Action::GiveUpAtPrompt } else { Action::Wait }
    }

    fn toward_giving_up(&self, run: &Run) -> Action {
        if self.is_idle() {
            return Action::GiveUp;
        }
        let is_unseen = self.state.activity.is_none();
        let may_have_finished = self.reply_is_on_stderr && is_unseen && !run.has_answered_ahead();
        let enough = if may_have_finished { quiet::REQUEST_READ } else { PROBE_WAIT };
        if self.state.has_stopped_reading || !self.is_quiet_for(enough) {
            return Action::Wait;
        }
        if is_unseen && self.stage == Stage::Listening { Action::SendAhead } else { Action::GiveUp }
    }

    /// One look is not enough: a server that has just answered is idle too, with its reply still in the pipe.
    fn is_idle(&self) -> bool {
        let has_settled = self.state_since.elapsed() >= quiet::IDLE && self.is_quiet_for(quiet::IDLE);
        self.state.activity == Some(Activity::Idle) && has_settled
    }

    fn is_quiet_for(&self, time: Duration) -> bool {
        self.lively_at.elapsed() >= time
    }

    fn observe(&mut self, wire: &mut StdioWire, run: &mut Run) {
        let mut state = wire.observe();
        let has_unread_input = state.read_request == Some(false);
        if has_unread_input && matches!(self.stage, Stage::SentAhead(_) | Stage::Answering(_)) {
            // What is unread is not the request, but what followed it.
            state.read_request = Some(true);
            state.has_stopped_reading = true;
        } else if has_unread_input {
            self.unread_at = Instant::now();
        }
        if state.activity == Some(Activity::Busy) {
            self.lively_at = Instant::now();
        }
        self.output_at = wire.last_output();
        self.lively_at = self.lively_at.max(self.unread_at).max(self.output_at);
        if state == self.state {
            return;
        }
        // One that has only now come back to its input may be about to answer.
        if self.state.has_stopped_reading && !state.has_stopped_reading {
            self.lively_at = Instant::now();
        }
        if self.stage != Stage::Closed {
            run.push(Event::Observed(state.clone()));
        }
        self.state = state;
        self.state_since = Instant::now();
    }

    fn send_ahead(&mut self, wire: &mut StdioWire, run: &mut Run) {
        for message in self.awaited.next_messages.drain(..) {
            wire.send(&message);
            run.push(Event::SentAhead(message));
        }
        self.stage = Stage::SentAhead(Instant::now());
    }

    /// No latency of the server's own can follow a moment that is drawn afresh for each process.
    fn draw_closing_time(&mut self, window: Duration, run: &mut Run) {
        let Ok(random) = generate::<[u8; 4]>(&SystemRandom::new()) else { return };
        let pause = window.mul_f64(f64::from(u32::from_ne_bytes(random.expose())) / f64::from(u32::MAX));
        run.push(Event::ClosingDrawn { at: run.elapsed() + pause, window });
        self.stage = Stage::ClosingAt(Instant::now() + pause);
    }

    async fn close_stdin(&mut self, wire: &mut StdioWire, run: &mut Run) {
        run.note_question();
        wire.close_stdin(run).await;
        self.stage = Stage::Closed;
        self.lively_at = Instant::now();
    }

    async fn time_is_up(&mut self, wire: &mut StdioWire, run: &mut Run) {
        // A server whose stdin was closed may have dropped its reply, so it has not had its full time.
        if matches!(self.patience, Patience::Brief(_)) || self.stage == Stage::Closed {
            return self.give_up(Wait::Short, wire, run);
        }
        run.push(Event::FellSilent(run.elapsed().saturating_sub(self.output_at.elapsed())));
        self.give_up(Wait::Full, wire, run);
        // What this flushes is recorded while the server is being ended.
        if self.state.read_request != Some(false) && !run.has_received() {
            wire.close_stdin(run).await;
        }
    }

    fn give_up(&self, wait: Wait, wire: &mut StdioWire, run: &mut Run) {
        if self.stage != Stage::Closed {
            run.note_question();
        }
        wire.settle(run);
        run.push(Event::GaveUp(wait));
    }
}
