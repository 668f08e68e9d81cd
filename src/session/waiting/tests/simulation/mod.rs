//! Runs the wait against a scripted process.

mod fake_server;
mod scene;

use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

pub(crate) use self::{
    fake_server::{Act, Doing, FakeServer},
    scene::{Asking, Scene, Visibility},
};
use crate::{
    evidence::{Activity, Event, Exit, ProcessState, Purpose, Run, Wait},
    mcp::{self, Message, requests},
    session::{
        WaitPolicy,
        waiting::{Awaited, Instruction, Observation, ReplyWait, SideEffect, Startup},
    },
};

pub(crate) const TIMEOUT: u64 = 30_000;
/// The wait policy of a check's first run.
pub(crate) const FIRST_RUN: WaitPolicy = WaitPolicy::CloseStdinAfter(Duration::ZERO);

pub(crate) fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

pub(crate) fn response(id: impl Into<Value>) -> Message {
    Message::from_json(json!({"jsonrpc": "2.0", "id": id.into(), "result": {}}))
}

pub(crate) struct Simulation {
    pub run: Run,
    pub reply: Option<Message>,
    pub now: Duration,
    pub looks: usize,
    pub urls_tried: Vec<String>,
    scene: Scene,
    server: FakeServer,
    doing: Doing,
    unread_lines: usize,
    is_stdin_closed: bool,
    output_at: Duration,
    /// The ports and the lock that a full look shows.
    surroundings: ProcessState,
}

impl Simulation {
    /// The id of the request that is sent ahead.
    pub(crate) const ID_AHEAD: i64 = 77;

    /// Whether the awaited request itself was answered.
    pub(crate) fn is_answered(&self) -> bool {
        self.reply
            .as_ref()
            .is_some_and(|reply| reply.answers(&self.scene.request()))
    }

    pub(crate) fn gave_up(&self) -> Option<Wait> {
        self.run.iter().find_map(|event| match event {
            Event::GaveUp(wait) => Some(*wait),
            _ => None,
        })
    }

    pub(crate) fn stdin_closed_at(&self) -> Option<Duration> {
        self.run
            .time_of(|event| matches!(event, Event::StdinClosed))
    }

    pub(crate) fn has_sent_ahead(&self) -> bool {
        self.run.sent_ahead().next().is_some()
    }

    #[track_caller]
    pub(crate) fn assert_undisturbed_reply(&self) {
        assert!(
            self.is_answered() && self.stdin_closed_at().is_none(),
            "{}",
            self.describe()
        );
    }

    #[track_caller]
    pub(crate) fn assert_gave_up(&self, wait: Wait, between: std::ops::RangeInclusive<u64>) {
        let is_in_time = (ms(*between.start())..=ms(*between.end())).contains(&self.now);
        assert!(
            self.gave_up() == Some(wait) && is_in_time,
            "{}",
            self.describe()
        );
    }

    pub(crate) fn describe(&self) -> String {
        format!(
            "{:?}, ended at {:?}: {:#?}",
            self.scene.visibility, self.now, self.run.events
        )
    }

    fn new(scene: Scene, server: FakeServer) -> Self {
        Self {
            run: Run::new(
                Purpose::Ordinary,
                scene.transport,
                std::time::SystemTime::UNIX_EPOCH,
            ),
            reply: None,
            now: Duration::ZERO,
            looks: 0,
            urls_tried: Vec::new(),
            scene,
            server,
            doing: Doing::Sleeping,
            unread_lines: 1,
            is_stdin_closed: false,
            output_at: Duration::ZERO,
            surroundings: ProcessState::default(),
        }
    }

    fn await_reply(&mut self) {
        self.record(Event::Sent(self.scene.request()));
        let mut wait = self.new_wait();
        let mut step = wait.begin(self.now);
        loop {
            for effect in step.effects {
                self.carry_out(effect);
            }
            let observation = match step.instruction {
                Instruction::Listen(until) => {
                    let began = self.now;
                    let heard = self.listen(until + ms(self.scene.lag));
                    wait.make_up_for((self.now - began).mul_f64(self.scene.share_lost), &self.run);
                    heard
                }
                Instruction::Look | Instruction::LookAfresh => {
                    self.looks += 1;
                    Observation::Process {
                        state: self.process_state(),
                        output_at: self.output_at,
                    }
                }
                Instruction::TryHttp(url) => self.try_http(url),
                Instruction::CloseStdin => {
                    self.close_stdin();
                    Observation::StdinClosed
                }
                Instruction::Finish(reply) => {
                    self.reply = reply;
                    return;
                }
            };
            assert!(self.now < ms(10 * TIMEOUT), "the wait does not end");
            step = wait.step(self.now, observation, &self.run);
        }
    }

    fn new_wait(&self) -> ReplyWait {
        let scene = self.scene;
        let awaited = Awaited {
            request: scene.request(),
            last_id: scene.last_id(),
            follows_notification: scene.follows_notification,
        };
        let wait_policy = match scene.asking {
            Asking::Handshake(wait_policy) => wait_policy,
            Asking::Request => return ReplyWait::full(awaited, ms(TIMEOUT), &self.run),
            Asking::IdZero(limit) => return ReplyWait::short(awaited, ms(limit), &self.run),
        };
        let list = requests::request(Self::ID_AHEAD, mcp::TOOLS_LIST, json!({}));
        let startup = Startup {
            wait_policy,
            era: scene.era,
            next_messages: vec![requests::notification(mcp::INITIALIZED), list],
            is_behind_launcher: scene.is_behind_launcher,
            closing_draw: scene.closing_draw,
        };
        ReplyWait::watching(awaited, startup, self.now, ms(TIMEOUT), &self.run)
    }

    fn carry_out(&mut self, effect: SideEffect) {
        match effect {
            SideEffect::Record(event) => self.record(event),
            SideEffect::SendAhead(message) => {
                self.unread_lines += 1;
                self.record(Event::SentAhead(message));
            }
            // No script leaves a message unfinished.
            SideEffect::Settle => {}
            SideEffect::RecordActivity | SideEffect::RecordRemains => {
                self.record(Event::Observed(self.process_state()));
            }
            SideEffect::CloseStdinUnlessHeard if self.run.has_received() => {}
            SideEffect::CloseStdinUnlessHeard => self.close_stdin(),
        }
    }

    fn listen(&mut self, until: Duration) -> Observation {
        loop {
            self.read_input();
            self.server.timeline.sort_by_key(|(time, _)| *time);
            let next = self.server.timeline.first();
            if next.is_none_or(|(time, _)| *time > until) {
                self.now = self.now.max(until);
                return Observation::Silence;
            }
            let (time, act) = self.server.timeline.remove(0);
            self.now = self.now.max(time);
            if let Some(observation) = self.act(act) {
                return observation;
            }
        }
    }

    fn reads_input(&self) -> bool {
        matches!(self.doing, Doing::Reading | Doing::ReadingBesideTimer)
    }

    fn read_input(&mut self) {
        if !self.reads_input() {
            return;
        }
        let mut reactions = Vec::new();
        for _ in 0..std::mem::take(&mut self.unread_lines) {
            reactions.extend(self.server.after_each_line.clone());
        }
        if self.is_stdin_closed {
            reactions.append(&mut self.server.after_end_of_input);
        }
        for (delay, act) in reactions {
            self.server.timeline.push((self.now + delay, act));
        }
    }

    /// Returns what the wire would report, if the act interrupts the listening.
    fn act(&mut self, act: Act) -> Option<Observation> {
        if matches!(
            act,
            Act::Sends(_) | Act::Prints(_) | Act::Logs(_) | Act::Shows(_)
        ) {
            self.output_at = self.now;
        }
        match act {
            Act::Starts(doing) => self.doing = doing,
            Act::Replies => {
                return self.act(Act::Sends(response(self.scene.request().id().cloned())));
            }
            Act::Sends(message) => {
                self.record(Event::Received(message.clone()));
                return Some(Observation::Message(message));
            }
            Act::Prints(text) => self.run.record_stdout(text.as_bytes()),
            Act::Logs(text) => self.run.record_stderr(text.as_bytes()),
            Act::Shows(event) => self.record(event),
            Act::ListensOn(port) => self
                .surroundings
                .listening
                .push(([127, 0, 0, 1], port).into()),
            Act::WaitsFor(lock) => self.surroundings.wanted_lock = Some(lock),
            Act::Exits(code) => {
                self.record(Event::Exited(Exit::Code(code)));
                return Some(Observation::Ended);
            }
        }
        None
    }

    fn process_state(&self) -> ProcessState {
        let read_request = Some(self.unread_lines == 0);
        let activity = match self.doing {
            Doing::Reading => Activity::Idle,
            Doing::ReadingBesideTimer | Doing::Sleeping => Activity::Waiting,
            Doing::Computing => Activity::Busy,
        };
        match self.scene.visibility {
            Visibility::Full => ProcessState {
                read_request,
                activity: Some(activity),
                has_stopped_reading: !self.reads_input(),
                ..self.surroundings.clone()
            },
            Visibility::PipeOnly => ProcessState {
                read_request,
                ..ProcessState::default()
            },
            Visibility::Nothing => ProcessState::default(),
        }
    }

    fn try_http(&mut self, url: Url) -> Observation {
        self.urls_tried.push(url.to_string());
        if self.server.mcp_url == Some(url.as_str()) {
            Observation::ServesHttp(url)
        } else {
            Observation::NoHttpAnswer
        }
    }

    fn close_stdin(&mut self) {
        self.is_stdin_closed = true;
        self.record(Event::StdinClosed);
    }

    fn record(&mut self, event: Event) {
        self.run.record(self.now, event);
    }
}
