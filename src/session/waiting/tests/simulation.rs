//! A scripted process, and a driver that runs the wait against it. Times in a script are
//! milliseconds.

use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

use crate::{
    evidence::{Activity, Event, Exit, ProcessState, Purpose, Run, Transport, Wait, WantedLock},
    mcp::{
        self, Era, Message, Revision,
        requests::{self, Capabilities},
    },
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doing {
    /// It reads its input, and waits for nothing else.
    Reading,
    /// It reads its input, and has a timer or a connection beside it.
    ReadingBesideTimer,
    Sleeping,
    Computing,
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

#[derive(Clone, Default)]
pub(crate) struct FakeServer {
    timeline: Vec<(Duration, Act)>,
    after_each_line: Vec<(Duration, Act)>,
    after_end_of_input: Vec<(Duration, Act)>,
    mcp_url: Option<&'static str>,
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
        self.timeline.extend(
            (0..TIMEOUT)
                .step_by(interval)
                .map(|time| (ms(time), act.clone())),
        );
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

#[derive(Clone, Copy)]
pub(crate) enum Asking {
    HandshakePlan(WaitPolicy),
    /// A later request, with the whole timeout.
    Request,
    /// A request with id 0, which gets this long.
    IdZero(u64),
}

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
        Self::new(Asking::HandshakePlan(wait_policy), visibility)
    }

    pub(crate) fn play(self, server: &FakeServer) -> Simulation {
        let mut simulation = Simulation::new(self, server.clone());
        simulation.await_reply();
        simulation
    }

    fn request(self) -> Message {
        let params = requests::initialize_params(Revision::NEWEST_LEGACY, Capabilities::Empty);
        match self.asking {
            Asking::HandshakePlan(_) => requests::request(1, self.era.handshake(), params),
            Asking::Request => requests::request(self.last_id(), mcp::TOOLS_LIST, json!({})),
            Asking::IdZero(_) => requests::request(0, mcp::TOOLS_LIST, json!({})),
        }
    }

    fn last_id(self) -> i64 {
        match self.asking {
            Asking::HandshakePlan(_) => 1,
            Asking::Request | Asking::IdZero(_) => 3,
        }
    }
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
        self.run.iter().find_map(|event| {
            if let Event::GaveUp(wait) = event {
                Some(*wait)
            } else {
                None
            }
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
            Asking::HandshakePlan(wait_policy) => wait_policy,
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
            if self
                .server
                .timeline
                .first()
                .is_none_or(|(time, _)| *time > until)
            {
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
        self.server.timeline.extend(
            reactions
                .into_iter()
                .map(|(delay, act)| (self.now + delay, act)),
        );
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
