//! Watches a process until its first answer, and decides what to do when it seems that none will
//! come.
//!
//! Closing stdin can cost a healthy server its reply, so it is done only to one that looks deaf.
//! Where `/proc` shows what the process sleeps on, that decides. Elsewhere the next messages are
//! sent ahead of their time: a server that leaves them unread is at work, and one that answers them
//! is neither deaf nor unflushed. One that has asked a question twice gets them too, to see whether
//! it asks again for each.

mod decide;

use std::time::Duration;

use url::Url;

use self::decide::Transition;
use super::{Instruction, SideEffect, WaitStep, side_ports::SidePorts, vitals::Vitals};
use crate::{
    evidence::{Activity, Event, ProcessState, Run, Wait},
    mcp::{Era, Message},
    session::WaitPolicy,
};

/// A healthy server has answered by now, and is spared being looked at.
const FIRST_LOOK: Duration = Duration::from_millis(80);
const SHORTEST_PAUSE: Duration = Duration::from_millis(25);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);
/// How much longer stdio gets once the server has been found to answer over HTTP.
const AFTER_HTTP: Duration = Duration::from_millis(2500);

/// What a watch must know of the handshake that it waits on.
pub(crate) struct Startup {
    pub wait_policy: WaitPolicy,
    pub era: Era,
    /// What a client sends next. They may be sent before the reply has come.
    pub next_messages: Vec<Message>,
    /// Package runners and containers read stdin long before the server that they start.
    pub is_behind_launcher: bool,
    /// Where in its window stdin would be closed, from 0 to 1. It is drawn afresh for each process,
    /// so that no latency of the server's own can follow it. `None` if the system has no random
    /// numbers.
    pub closing_draw: Option<f64>,
}

pub(super) struct Watch {
    startup: Startup,
    state: WatchState,
    deadline: Duration,
    vitals: Vitals,
    reply_is_on_stderr: bool,
    side_ports: SidePorts,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum WatchState {
    /// The process has had the request and nothing else.
    Undisturbed,
    /// The next messages were sent at this time.
    SentAhead(Duration),
    /// Lines were sent to a server that seems to be at a prompt, which has until this time to ask
    /// again for each.
    AnsweringPrompt(Duration),
    /// Stdin is to be closed at this time.
    ClosingAt(Duration),
    StdinClosed,
}

impl Watch {
    pub(crate) fn new(startup: Startup, sent_at: Duration, deadline: Duration) -> Self {
        let deadline = match startup.wait_policy {
            WaitPolicy::Brief(limit) => deadline.min(sent_at + limit),
            _ => deadline,
        };
        Self {
            state: WatchState::Undisturbed,
            deadline,
            vitals: Vitals::new(sent_at),
            reply_is_on_stderr: false,
            side_ports: SidePorts::new(),
            startup,
        }
    }

    /// Listens until the next look is due.
    pub(crate) fn listen(&self, now: Duration) -> Instruction {
        let pause = (now / 10).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        let next_look = (now + pause).max(FIRST_LOOK).min(self.deadline);
        match self.state {
            WatchState::ClosingAt(moment) => Instruction::Listen(next_look.min(moment)),
            _ => Instruction::Listen(next_look),
        }
    }

    /// Gives back time in which other servers had the cores. One that was asleep has lost nothing.
    pub(crate) fn make_up_for(&mut self, lost: Duration) {
        if matches!(self.vitals.state.activity, Some(Activity::Busy) | None) {
            self.deadline += lost;
        }
    }

    /// The server has shown its reply on stderr. It may only have logged it, so it is not cut off
    /// while at work.
    pub(crate) fn note_reply_on_stderr(&mut self) {
        self.reply_is_on_stderr = true;
        self.startup.wait_policy = WaitPolicy::GiveUpAfter(Duration::ZERO);
    }

    pub(crate) fn after_listening(&self, now: Duration, run: &Run) -> WaitStep {
        match self.state {
            // The sooner this follows the moment that was drawn, the more a prompt reply proves.
            WatchState::ClosingAt(moment) if now >= moment => close_stdin(run),
            _ => Instruction::Look.into(),
        }
    }

    pub(crate) fn after_closing_stdin(&mut self, now: Duration) -> WaitStep {
        let is_look_due = matches!(self.state, WatchState::ClosingAt(_));
        self.state = WatchState::StdinClosed;
        self.vitals.restart_quiet(now);
        if is_look_due {
            Instruction::Look.into()
        } else {
            self.listen(now).into()
        }
    }

    pub(crate) fn after_look(
        &mut self,
        mut process: ProcessState,
        output_at: Duration,
        now: Duration,
        run: &Run,
    ) -> WaitStep {
        let has_sent_ahead = matches!(
            self.state,
            WatchState::SentAhead(_) | WatchState::AnsweringPrompt(_)
        );
        if has_sent_ahead && process.read_request == Some(false) {
            // What is unread is not the request, but what followed it.
            process.read_request = Some(true);
            process.has_stopped_reading = true;
        }
        let is_news =
            self.vitals.update(process, output_at, now) && self.state != WatchState::StdinClosed;
        let step = if now >= self.deadline {
            self.time_is_up(run)
        } else {
            self.try_http_or_decide(now, run)
        };
        if is_news {
            return step.recording_first(Event::Observed(self.vitals.state.clone()));
        }
        step
    }

    pub(crate) fn try_http_or_decide(&mut self, now: Duration, run: &Run) -> WaitStep {
        if let Some(url) = self.side_ports.next_url(&self.vitals.state, now, run) {
            return Instruction::TryHttp(url).into();
        }
        let transition = self.decide(now, run);
        self.apply(transition, now, run)
    }

    pub(crate) fn after_http_answer(&mut self, url: Url, now: Duration, run: &Run) -> WaitStep {
        self.side_ports = SidePorts::Found;
        self.deadline = self.deadline.min(now + AFTER_HTTP);
        self.startup.wait_policy = WaitPolicy::Brief(AFTER_HTTP);
        self.try_http_or_decide(now, run)
            .recording_first(Event::ServesHttp(url.into()))
    }

    fn apply(&mut self, transition: Transition, now: Duration, run: &Run) -> WaitStep {
        let mut effects = Vec::new();
        match transition {
            Transition::Stay => {}
            Transition::SendAhead => {
                effects.extend(self.send_ahead());
                self.state = WatchState::SentAhead(now);
            }
            Transition::AnswerPrompt(allowed) => {
                effects.extend(self.send_ahead());
                self.state = WatchState::AnsweringPrompt(now + allowed);
            }
            Transition::LeavePrompt => self.state = WatchState::SentAhead(now),
            Transition::DrawClosingTime(window) => {
                if let Some(draw) = self.startup.closing_draw {
                    let at = now + window.mul_f64(draw);
                    effects.push(SideEffect::Record(Event::ClosingDrawn { at, window }));
                    self.state = WatchState::ClosingAt(at);
                }
            }
            Transition::CloseStdin => return close_stdin(run),
            Transition::GiveUpAtPrompt => {
                return self
                    .give_up(Wait::Short, run)
                    .recording_first(Event::AskedForEachLine);
            }
            Transition::GiveUp => return self.give_up(Wait::Short, run),
        }
        WaitStep {
            effects,
            instruction: self.listen(now),
        }
    }

    fn send_ahead(&mut self) -> impl Iterator<Item = SideEffect> {
        self.startup
            .next_messages
            .drain(..)
            .map(SideEffect::SendAhead)
    }

    fn time_is_up(&self, run: &Run) -> WaitStep {
        // A server whose stdin was closed may have dropped its reply, so it has not had its full
        // time.
        if matches!(self.startup.wait_policy, WaitPolicy::Brief(_))
            || self.state == WatchState::StdinClosed
        {
            return self.give_up(Wait::Short, run);
        }
        let mut step = self
            .give_up(Wait::Full, run)
            .recording_first(Event::FellSilent(self.vitals.output_at));
        // What this flushes is recorded while the server is being ended.
        if self.vitals.state.read_request != Some(false) {
            step.effects.push(SideEffect::CloseStdinUnlessHeard);
        }
        step
    }

    fn give_up(&self, wait: Wait, run: &Run) -> WaitStep {
        let mut effects = Vec::new();
        if self.state != WatchState::StdinClosed {
            effects.extend(record_question(run));
        }
        effects.push(SideEffect::Settle);
        effects.push(SideEffect::Record(Event::GaveUp(wait)));
        WaitStep {
            effects,
            instruction: Instruction::Finish(None),
        }
    }
}

fn close_stdin(run: &Run) -> WaitStep {
    WaitStep {
        effects: Vec::from_iter(record_question(run)),
        instruction: Instruction::CloseStdin,
    }
}

/// The open question is recorded before the server's reaction to being ended is added to its
/// output.
fn record_question(run: &Run) -> Option<SideEffect> {
    let question = run.open_question()?;
    Some(SideEffect::Record(Event::Asked(question)))
}
