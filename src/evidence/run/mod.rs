//! A run: the timed events of one process or one HTTP conversation.

mod event;
mod exit;
mod history;
mod performed;
mod process;

use std::{
    ops::Deref,
    time::{Duration, SystemTime},
};

pub(crate) use event::{Event, FramingError, Malformed, SpawnError, Timed, UnopenedPort, Wait};
pub(crate) use exit::Exit;
pub(crate) use history::History;
pub(crate) use performed::{Occasion, Performed};
pub(crate) use process::{Activity, HolderKind, LockHolder, ProcessState, WantedLock};
use serde::{Deserialize, Serialize};

use super::{
    Log,
    intake::Intake,
    load::{Load, LoadPlan},
};
use crate::mcp::Message;

/// A run can be read through its [`RunFacts`], and added to, but not changed.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    facts: RunFacts,
    performed: Vec<Performed>,
    /// Stdout as it came, until the first message. A prompt there has no newline, so no event shows
    /// it yet.
    pub(super) early_stdout: Log,
    last_sent: Option<usize>,
    /// The ids of the requests that were sent ahead.
    ids_ahead: Vec<String>,
    intake: Intake,
    load: Option<Box<Load>>,
}

#[derive(Clone, Debug)]
pub(crate) struct RunFacts {
    pub purpose: Purpose,
    pub source: Source,
    pub sender: Sender,
    pub transport: Transport,
    /// Each event's time counts from this one. A log may give none, or none with its zone.
    pub started: Option<SystemTime>,
    pub events: Vec<Timed>,
    pub stderr: Log,
}

/// Why a run was made. Every purpose but `Ordinary` changes one thing on purpose,
/// so what goes wrong in such a run is never a finding by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// What a client would do.
    Ordinary,
    /// The handshake, with no client capabilities declared.
    EmptyCapabilities,
    /// The handshake, framed with `Content-Length`.
    OtherFraming,
    /// A named probe of the web layer or of `conform`.
    Probe(&'static str),
}

/// How a run came to be known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    /// This process held the conversation itself.
    Check,
    /// A `tap` recording. Payloads may have been reduced to their shapes.
    Recording,
    /// A client's log, or pasted stderr.
    Log,
}

/// Who wrote the requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sender {
    Mcptriage,
    /// The user's own client, seen through `tap` or in a log.
    Client,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Transport {
    Stdio,
    StreamableHttp,
    /// The HTTP+SSE transport of 2024-11-05.
    OldSse,
}

impl Run {
    /// A run of our own, with no event yet.
    pub(crate) fn new(purpose: Purpose, transport: Transport, started: SystemTime) -> Self {
        Self::from(RunFacts {
            purpose,
            source: Source::Check,
            sender: Sender::Mcptriage,
            transport,
            started: Some(started),
            events: Vec::new(),
            stderr: Log::default(),
        })
    }

    /// Records an event that happened `at` this time since the start. Of a server's chatter, only
    /// so much is kept.
    pub(crate) fn record(&mut self, at: Duration, event: Event) {
        if !self.intake.admit(&event) {
            return;
        }
        match &event {
            Event::SentAhead(message) => self.ids_ahead.extend(message.id_key().map(String::from)),
            Event::Received(reply) if self.is_answer_ahead(reply) => {
                return self.push_at(at, Event::AnsweredAhead);
            }
            _ => {}
        }
        self.push_at(at, event);
    }

    pub(crate) fn record_stdout(&mut self, bytes: &[u8]) {
        if !self.has_received() {
            self.early_stdout.push(bytes);
        }
    }

    pub(crate) fn record_stderr(&mut self, bytes: &[u8]) {
        self.facts.stderr.push(bytes);
    }

    /// The figures to add a call to. `plan` counts only the first time.
    pub(crate) fn extend_load(&mut self, plan: LoadPlan) -> &mut Load {
        self.load.get_or_insert_with(|| Box::new(Load::new(plan)))
    }

    /// The figures of its load test, if a call of one has ended.
    pub(crate) fn load(&self) -> Option<&Load> {
        self.load.as_deref().filter(|load| load.calls() > 0)
    }

    /// From here on, the reply with this id counts as one to a request that was sent ahead.
    pub(crate) fn disregard_reply_to(&mut self, id: &str) {
        self.ids_ahead.push(id.to_owned());
    }

    /// Whether `reply` answers a request that was sent ahead.
    pub(crate) fn is_answer_ahead(&self, reply: &Message) -> bool {
        reply.is_response()
            && self
                .ids_ahead
                .iter()
                .any(|id| reply.id_key().as_deref() == Some(id))
    }

    pub(crate) fn sent_ahead(&self) -> impl Iterator<Item = &Message> {
        self.iter().filter_map(|event| match event {
            Event::SentAhead(message) => Some(message),
            _ => None,
        })
    }

    pub(crate) fn has_answered_ahead(&self) -> bool {
        self.iter()
            .any(|event| matches!(event, Event::AnsweredAhead))
    }

    /// Whether the server has written more than any conversation needs.
    pub(crate) fn is_flooded(&self) -> bool {
        self.intake.is_flood()
    }

    /// Records an event as part of the latest request or notification.
    fn push_at(&mut self, at: Duration, event: Event) {
        if matches!(&event, Event::Sent(message) if !message.is_response()) {
            self.last_sent = Some(self.events.len());
        }
        self.facts.events.push(Timed {
            at,
            during: self.last_sent,
            event,
        });
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &Event> {
        self.events.iter().map(|timed| &timed.event)
    }

    pub(crate) fn received(&self) -> impl Iterator<Item = &Message> {
        self.iter().filter_map(|event| match event {
            Event::Received(message) => Some(message),
            _ => None,
        })
    }

    pub(crate) fn has_received(&self) -> bool {
        self.received().next().is_some()
    }

    pub(crate) fn malformed(&self) -> impl Iterator<Item = &Malformed> {
        self.iter().filter_map(|event| match event {
            Event::Malformed(malformed) => Some(malformed),
            _ => None,
        })
    }

    pub(crate) fn spawn_error(&self) -> Option<&SpawnError> {
        self.iter().find_map(|event| match event {
            Event::SpawnFailed(error) => Some(error),
            _ => None,
        })
    }

    /// How the process ended, if it did so while the client still wanted it.
    pub(crate) fn death(&self) -> Option<Exit> {
        self.iter()
            .take_while(|event| !matches!(event, Event::Finished | Event::StdinClosed))
            .find_map(|event| match event {
                Event::Exited(exit) => Some(*exit),
                _ => None,
            })
    }

    /// When the first event that satisfies `is_wanted` happened.
    pub(crate) fn time_of(&self, is_wanted: impl Fn(&Event) -> bool) -> Option<Duration> {
        self.events
            .iter()
            .find(|timed| is_wanted(&timed.event))
            .map(|timed| timed.at)
    }

    /// Whether the latest look found the process waiting for nothing but more input.
    pub(crate) fn went_idle(&self) -> bool {
        self.observed()
            .is_some_and(|state| state.activity == Some(Activity::Idle))
    }

    /// The latest look at the silent process.
    pub(crate) fn observed(&self) -> Option<&ProcessState> {
        self.iter().rev().find_map(|event| match event {
            Event::Observed(state) => Some(state),
            _ => None,
        })
    }
}

/// A run that was put together from a recording or a log.
impl From<RunFacts> for Run {
    fn from(facts: RunFacts) -> Self {
        Self {
            facts,
            performed: Vec::new(),
            early_stdout: Log::default(),
            last_sent: None,
            ids_ahead: Vec::new(),
            intake: Intake::default(),
            load: None,
        }
    }
}

impl Deref for Run {
    type Target = RunFacts;

    fn deref(&self) -> &RunFacts {
        &self.facts
    }
}
