//! The states of the wait for one reply, and which message counts as that reply.

use std::time::Duration;

use super::{
    Instruction, Observation, SideEffect, WaitStep,
    watch::{Startup, Watch},
};
use crate::{
    base::limits::Limit,
    evidence::{Activity, Event, FramingError, ProcessState, Run, Transport, Wait},
    mcp::Message,
};

/// How long the right reply may still take once something that looks like it has gone astray.
const DOUBT: Duration = Duration::from_millis(600);
/// What is added to a short wait, once, for a server that may still be at work on the reply.
const STILL_AT_WORK: Duration = Duration::from_millis(1200);
/// How often the run is searched for a reply that has gone astray.
const TICK: Duration = Duration::from_millis(100);

/// The wait for the reply to a request that has just been sent.
pub(crate) struct ReplyWait {
    awaited: Awaited,
    state: WaitState,
    deadline: Duration,
    /// When the latest [`Instruction::Listen`] was to end.
    wake_at: Duration,
    /// The latest response that has the wrong id, but may be meant as the reply.
    misaddressed: Option<Message>,
    /// How many of the run's events have been searched for a stray reply.
    events_seen: usize,
}

enum WaitState {
    /// A process has yet to answer its handshake. The watch has states and a deadline of its own.
    Watching(Box<Watch>),
    /// The reply has the whole timeout.
    Expecting,
    /// A healthy server may never reply, so it has only a short time.
    Hoping(Overtime),
    /// Something that looks like the reply has gone astray, and the right one has a short time
    /// more.
    Doubting(Overtime),
}

/// Whether a short wait can still be extended.
#[derive(Clone, Copy)]
enum Overtime {
    Available,
    Granted,
}

/// The request, and what it takes to tell its reply from the answers to earlier messages.
pub(crate) struct Awaited {
    pub request: Message,
    /// The highest id that the conversation has used.
    pub last_id: i64,
    /// Whether a notification was sent since the last reply. On stdio, a response without an id is
    /// then its answer.
    pub follows_notification: bool,
}

impl ReplyWait {
    /// A wait until the timeout.
    pub(crate) fn full(awaited: Awaited, deadline: Duration, run: &Run) -> Self {
        Self::new(awaited, WaitState::Expecting, deadline, run)
    }

    /// A wait that ends before the timeout, so that silence is no fault.
    pub(crate) fn short(awaited: Awaited, deadline: Duration, run: &Run) -> Self {
        Self::new(
            awaited,
            WaitState::Hoping(Overtime::Available),
            deadline,
            run,
        )
    }

    /// The wait for a process to answer its handshake, in which the process is watched.
    pub(crate) fn watching(
        awaited: Awaited,
        startup: Startup,
        sent_at: Duration,
        deadline: Duration,
        run: &Run,
    ) -> Self {
        let watch = Watch::new(startup, sent_at, deadline);
        Self::new(awaited, WaitState::Watching(Box::new(watch)), deadline, run)
    }

    fn new(awaited: Awaited, state: WaitState, deadline: Duration, run: &Run) -> Self {
        Self {
            awaited,
            state,
            deadline,
            wake_at: deadline,
            misaddressed: None,
            events_seen: run.events.len(),
        }
    }

    /// The first step.
    pub(crate) fn begin(&mut self, now: Duration) -> WaitStep {
        let step = self.listen(now);
        self.note_wake(step)
    }

    /// The step after `observation`. `run` has all that was recorded up to `now`.
    pub(crate) fn step(&mut self, now: Duration, observation: Observation, run: &Run) -> WaitStep {
        let step = match (observation, &mut self.state) {
            (Observation::Message(message), _) => self.after_message(message, now, run),
            (Observation::Ended, _) => self.after_end(run),
            (Observation::Process { state, output_at }, WaitState::Watching(watch)) => {
                watch.after_look(state, output_at, now, run)
            }
            (Observation::Process { state, .. }, _) => self.after_last_look(&state, now, run),
            (Observation::ServesHttp(url), WaitState::Watching(watch)) => {
                watch.after_http_answer(url, now, run)
            }
            (Observation::NoHttpAnswer, WaitState::Watching(watch)) => {
                watch.try_http_or_decide(now, run)
            }
            (Observation::StdinClosed, WaitState::Watching(watch)) => {
                watch.after_closing_stdin(now)
            }
            (Observation::Silence, _) => self.without_reply(now, run),
            // Only a watch asks for these.
            (
                Observation::ServesHttp(_) | Observation::NoHttpAnswer | Observation::StdinClosed,
                _,
            ) => self.listen(now),
        };
        self.note_wake(step)
    }

    /// Gives a process back the time in which other servers had the cores.
    pub(crate) fn make_up_for(&mut self, lost: Duration, run: &Run) {
        match &mut self.state {
            WaitState::Watching(watch) => watch.make_up_for(lost),
            _ if run.transport == Transport::Stdio => self.deadline += lost,
            _ => {}
        }
    }

    fn note_wake(&mut self, step: WaitStep) -> WaitStep {
        if let Instruction::Listen(until) = step.instruction {
            self.wake_at = until;
        }
        step
    }

    fn listen(&self, now: Duration) -> WaitStep {
        match &self.state {
            WaitState::Watching(watch) => watch.listen(now).into(),
            _ => Instruction::Listen(self.deadline.min(now + TICK)).into(),
        }
    }

    fn after_message(&mut self, message: Message, now: Duration, run: &Run) -> WaitStep {
        if message.answers(&self.awaited.request) {
            return Instruction::Finish(Some(message)).into();
        }
        if message.is_response()
            && !run.is_answer_ahead(&message)
            && self.may_be_meant(&message, run)
        {
            self.misaddressed = Some(message);
        }
        self.without_reply(now, run)
    }

    /// Whether a response with another id may yet be meant for the request.
    fn may_be_meant(&self, response: &Message, run: &Run) -> bool {
        match response.id_key() {
            None => !(self.awaited.follows_notification && run.transport == Transport::Stdio),
            // The reply to id 0 may simply be late.
            Some(id) => id != "0" || self.awaited.last_id <= 2,
        }
    }

    fn after_end(&mut self, run: &Run) -> WaitStep {
        let mut effects = Vec::new();
        // Whether a dead server ever read the request tells a crash at start from one that the
        // request caused.
        if run.transport == Transport::Stdio
            && run.death().is_some()
            && run.sent_ahead().next().is_none()
        {
            effects.push(SideEffect::RecordRemains);
        }
        WaitStep {
            effects,
            instruction: Instruction::Finish(self.misaddressed.take()),
        }
    }

    fn without_reply(&mut self, now: Duration, run: &Run) -> WaitStep {
        if self.find_stray_reply(run) || self.misaddressed.is_some() {
            self.begin_to_doubt(now);
        }
        if run.is_flooded() {
            let flood = Event::LimitExceeded(Limit::UnaskedMessages);
            return WaitStep {
                effects: vec![SideEffect::Record(flood)],
                instruction: Instruction::Finish(None),
            };
        }
        match &self.state {
            WaitState::Watching(watch) if now >= self.wake_at => watch.after_listening(now, run),
            WaitState::Watching(_) => self.listen(now),
            WaitState::Hoping(Overtime::Available) | WaitState::Doubting(Overtime::Available)
                if now >= self.deadline && run.transport == Transport::Stdio =>
            {
                Instruction::LookAfresh.into()
            }
            _ => self.listen_or_give_up(now, run),
        }
    }

    /// Whether the run's new events show the reply in the wrong place or shape.
    fn find_stray_reply(&mut self, run: &Run) -> bool {
        let mut is_found = false;
        for timed in run.events.iter().skip(self.events_seen) {
            match &timed.event {
                Event::ReplyOnStderr(reply) if reply.answers(&self.awaited.request) => {
                    match &mut self.state {
                        WaitState::Watching(watch) => watch.note_reply_on_stderr(),
                        _ => is_found = true,
                    }
                }
                Event::Malformed(line)
                    if line.error == FramingError::BrokenJson || line.is_bare_result() =>
                {
                    is_found = true
                }
                _ => {}
            }
        }
        self.events_seen = run.events.len();
        is_found
    }

    /// Doubt only ever shortens a wait, and only once.
    fn begin_to_doubt(&mut self, now: Duration) {
        if matches!(self.state, WaitState::Doubting(_)) || now + DOUBT >= self.deadline {
            return;
        }
        self.state = WaitState::Doubting(Overtime::Available);
        self.deadline = now + DOUBT;
    }

    /// A short wait has run out. It is extended unless the process is seen to wait for nothing but
    /// more input.
    fn after_last_look(&mut self, process: &ProcessState, now: Duration, run: &Run) -> WaitStep {
        if let WaitState::Hoping(overtime) | WaitState::Doubting(overtime) = &mut self.state
            && process.activity != Some(Activity::Idle)
        {
            *overtime = Overtime::Granted;
            self.deadline += STILL_AT_WORK;
        }
        self.listen_or_give_up(now, run)
    }

    fn listen_or_give_up(&mut self, now: Duration, run: &Run) -> WaitStep {
        if now < self.deadline {
            return self.listen(now);
        }
        let mut effects = Vec::new();
        if run.transport == Transport::Stdio {
            effects.extend([SideEffect::Settle, SideEffect::RecordActivity]);
        }
        let wait = match self.state {
            WaitState::Watching(_) | WaitState::Expecting => Wait::Full,
            WaitState::Hoping(_) | WaitState::Doubting(_) => Wait::Short,
        };
        effects.push(SideEffect::Record(Event::GaveUp(wait)));
        WaitStep {
            effects,
            instruction: Instruction::Finish(self.misaddressed.take()),
        }
    }
}
