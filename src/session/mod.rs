//! The one MCP client. It sends what it is told to, and records all that happens in a [`Run`].
//!
//! A caller goes through [`Session::start`], [`Session::handshake`], [`Session::list`], any number
//! of [`Session::perform`], and [`Session::close`]. One that sends its own handshake leaves out the
//! second and third.

mod exchange;
mod handshake;
mod lanes;
mod lists;
mod load;
mod perform;
mod request;
mod step;
mod subscribe;
mod task;
pub(crate) mod wait_policy;
mod waiting;

use std::{cell::OnceCell, time::Duration};

pub(crate) use handshake::HandshakePlan;
pub(crate) use lists::Lists;
use request::Requests;
use serde_json::{Map, Value};
use step::Steps;
use url::Url;
pub(crate) use wait_policy::WaitPolicy;

use crate::{
    base::programs,
    clients::ProtocolBehavior,
    evidence::{Run, Transport},
    target::{Launch, Target},
    wire::{
        Recorder, RunClock, Wire,
        http::{Channel, Client, HttpWire},
        stdio::StdioWire,
        system::MemoryGauge,
    },
};

/// One conversation with one server. Nothing in it grows with the number of requests.
pub(crate) struct Session<'m> {
    wire: Wire,
    clock: RunClock,
    monitor: &'m dyn Monitor,
    /// Whether the monitor is told of each request.
    announces_requests: bool,
    memory_gauge: OnceCell<Option<MemoryGauge>>,
    requests: Requests,
    /// That of the client to behave as.
    behavior: &'static ProtocolBehavior,
    /// The folders that the server may ask for.
    roots: Vec<Url>,
    steps: Steps,
    timeout: Duration,
    /// What `timeout` becomes once the handshake is agreed.
    request_timeout: Duration,
    is_behind_launcher: bool,
    /// Whether a notification was sent since the last reply.
    just_notified: bool,
    /// Whether the server has announced a change of its tools since this was last reset.
    tools_changed: bool,
    /// Whether a legacy server has declared that it can run a call as a task.
    offers_tasks: bool,
    has_exited: bool,
}

/// What the user asked and permitted, as far as a conversation needs to know.
pub(crate) struct SessionSettings {
    /// What to spawn, if the target is a command that may be started.
    pub launch: Option<Launch>,
    pub allowed_hosts: Vec<String>,
    pub handshake_timeout: Duration,
    pub request_timeout: Duration,
    /// The user's own members of `_meta`, for each request after the handshake.
    pub meta: Map<String, Value>,
}

/// Whoever runs a session: it is told of the progress, and knows how busy the machine is.
pub(crate) trait Monitor {
    /// Says what is being waited for. The text is ours, never a server's.
    fn progress(&self, _waiting_for: &str) {}

    /// How much time each busy server has lost so far, because those checked beside it took the
    /// cores.
    fn time_lost(&self) -> Duration {
        Duration::ZERO
    }
}

/// Nobody is watching.
impl Monitor for () {}

impl<'m> Session<'m> {
    /// Starts the server or prepares to contact it, over the run's transport. The run says why, if
    /// there is no session.
    pub(crate) fn start(
        target: &Target,
        settings: SessionSettings,
        monitor: &'m dyn Monitor,
        run: &mut Run,
    ) -> Option<Self> {
        let clock = RunClock::start();
        let run = &mut Recorder::new(run, clock);
        let wire = match run.transport {
            Transport::Stdio => Wire::Stdio(Box::new(StdioWire::spawn(&settings.launch?, run)?)),
            Transport::StreamableHttp | Transport::OldSse => {
                Wire::Http(Box::new(HttpWire::new(target, &settings.allowed_hosts)?))
            }
        };
        let behavior = target.behavior().unwrap_or(&ProtocolBehavior::ASSUMED);
        // A server on another machine has no use for a path, and is not told one.
        let root = Url::from_file_path(&target.host.cwd)
            .ok()
            .filter(|_| behavior.shares_project && target.launch().is_some());
        Some(Self {
            wire,
            clock,
            monitor,
            announces_requests: true,
            memory_gauge: OnceCell::new(),
            requests: Requests::new(settings.meta).listing_with(behavior.list_params),
            behavior,
            roots: Vec::from_iter(root),
            steps: Steps::default(),
            timeout: settings.handshake_timeout,
            request_timeout: settings.request_timeout,
            is_behind_launcher: target
                .launch()
                .is_some_and(|launch| programs::reads_ahead(&launch.program_name())),
            just_notified: false,
            tools_changed: false,
            offers_tasks: false,
            has_exited: false,
        })
    }

    /// Gives the server these when it asks, whatever the client would.
    pub(crate) fn set_roots(&mut self, roots: &[Url]) {
        self.roots = roots.to_vec();
    }

    /// The connections and the headers of an HTTP conversation, for requests that are sent beside
    /// it.
    pub(crate) fn http(&self) -> Option<(&Client, &Channel)> {
        match &self.wire {
            Wire::Http(wire) => Some((wire.client(), wire.channel())),
            Wire::Stdio(_) | Wire::Lane(_) => None,
        }
    }

    pub(crate) fn monitor(&self) -> &'m dyn Monitor {
        self.monitor
    }

    /// Whether the server can still answer in the conversation of `run`.
    pub(crate) fn is_open(&self, run: &Run) -> bool {
        match &self.wire {
            Wire::Stdio(wire) => wire.is_open(),
            Wire::Http(wire) => wire.is_open(run.transport),
            Wire::Lane(_) => !self.has_exited,
        }
    }

    /// Ends a process as its client would. An HTTP session is left, and not deleted.
    pub(crate) async fn close(self, run: &mut Run) {
        self.steps.disregard_late_replies(run);
        let run = &mut Recorder::new(run, self.clock);
        self.monitor.progress("the server to exit");
        self.wire.close(run).await;
    }

    fn is_stdio(&self) -> bool {
        self.wire.is_stdio()
    }
}
