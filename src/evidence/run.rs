//! A run: the timed events of one process or one HTTP conversation.

mod performed;

use std::{
    fmt,
    ops::Deref,
    time::{Duration, SystemTime},
};

pub(crate) use performed::{Occasion, Performed};
use serde::{Deserialize, Serialize};

use super::{Log, Note, http::HttpEvent, intake::Intake, prompt::Question};
use crate::{base::limits::Limit, mcp::Message};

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
}

#[derive(Clone, Debug)]
pub(crate) struct RunFacts {
    pub purpose: Purpose,
    pub source: Source,
    pub sender: Sender,
    pub transport: Transport,
    /// Each event's time counts from this one. Where the source gives none, it is when the source
    /// was read.
    pub started: SystemTime,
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

#[derive(Clone, Debug)]
pub(crate) struct Timed {
    /// Time since the run began.
    pub at: Duration,
    /// The index of the `Sent` request or notification during which this happened.
    pub during: Option<usize>,
    pub event: Event,
}

#[derive(Clone, Debug)]
pub(crate) enum Event {
    Spawned,
    SpawnFailed(SpawnError),
    /// From the client to the server.
    Sent(Message),
    /// From the server to the client. A message that had to be dug out of bad framing follows its
    /// `Malformed`.
    Received(Message),
    Malformed(Malformed),
    /// The newline of an `Unterminated` message did come, on its own.
    LateNewline,
    /// A reply to our request appeared on stderr.
    ReplyOnStderr(Message),
    Http(HttpEvent),
    /// What the process was doing while it was silent.
    Observed(ProcessState),
    /// A port of the silent process answered MCP at this URL.
    ServesHttp(String),
    /// Sent while a handshake was unanswered, only to see whether the server reads and answers at
    /// all.
    SentAhead(Message),
    /// The server answered such a request. What it said is not judged.
    AnsweredAhead,
    /// The end of the silent process's output read as a question for a person.
    Asked(Question),
    /// It asked its question again for each line that was sent to it, and not otherwise.
    AskedForEachLine,
    /// When the process last wrote anything before its timeout, counted from its start.
    FellSilent(Duration),
    /// Stdin is to be closed `at` this time, which was drawn at random from a span as long as
    /// `window`.
    ClosingDrawn {
        at: Duration,
        window: Duration,
    },
    /// Stdin was closed to see whether that brings a reply.
    StdinClosed,
    /// The server closed its stdout and went on running.
    StdoutClosed,
    /// The wait for a reply ended without one.
    GaveUp(Wait),
    LimitExceeded(Limit),
    /// The client has finished with the server. An exit after this is no fault.
    Finished,
    Exited(Exit),
    /// Something that only a recording or a client's log can show.
    Noted(Note),
}

#[derive(Clone, Debug)]
pub(crate) struct SpawnError {
    pub kind: std::io::ErrorKind,
    pub text: String,
}

/// Output that is not one JSON-RPC message in its proper frame.
#[derive(Clone, Debug)]
pub(crate) struct Malformed {
    pub flaw: FramingError,
    /// The line of stdout, from 1. 0 over HTTP.
    pub line: usize,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum FramingError {
    /// Text, or JSON that is not JSON-RPC.
    Noise,
    /// It sets out as a JSON-RPC message, but is not valid JSON.
    BrokenJson,
    ByteOrderMark,
    NotUtf8,
    /// One message spread over several lines.
    Multiline,
    /// A message with no newline after it.
    Unterminated,
    /// A `Content-Length` header, as in the Language Server Protocol.
    LengthHeader,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wait {
    /// The whole timeout passed.
    Full,
    /// The evidence made further waiting pointless.
    Short,
}

/// Hints about a silent process and its descendants. `None` is unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ProcessState {
    pub read_request: Option<bool>,
    pub activity: Option<Activity>,
    pub listening: Vec<std::net::SocketAddr>,
    /// The names of the processes that the server has started.
    pub children: Vec<String>,
    /// It is not listening to its stdin, so no other input could bring an answer.
    pub has_stopped_reading: bool,
    /// It keeps waking and going back to sleep, as one does that retries something.
    pub is_polling: bool,
    /// It has not woken once since it first came to rest.
    pub is_dormant: bool,
    pub holds_lock: bool,
    pub wanted_lock: Option<WantedLock>,
}

/// Another process's lock on a file that the server has open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct WantedLock {
    pub path: std::path::PathBuf,
    /// The kernel has the server queued for it. Otherwise it may be retrying, as SQLite does.
    pub is_queued: bool,
    pub holder: LockHolder,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct LockHolder {
    pub pid: u32,
    pub name: String,
    pub kind: HolderKind,
    /// It is asleep on its own input, so it is not about to let go.
    pub is_idle: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum HolderKind {
    /// A copy of the server, with the program that started it unless that has ended.
    Copy {
        owner: Option<String>,
    },
    /// Something that this check has started.
    Ours,
    Other,
}

impl ProcessState {
    /// Whether it is queued for a lock that no amount of waiting will free.
    pub(crate) fn is_deadlocked(&self) -> bool {
        let is_kept = |lock: &WantedLock| {
            lock.is_queued && lock.holder.is_idle && lock.holder.kind != HolderKind::Ours
        };
        // An event loop with other work may be waiting for the lock on the side.
        self.wanted_lock.as_ref().is_some_and(is_kept) && self.has_stopped_reading
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Activity {
    /// Asleep until more input comes.
    Idle,
    /// Asleep on a timer or a connection.
    Waiting,
    Busy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Exit {
    Code(i32),
    Signal(i32),
    /// A client's log says that the process ended, but not how.
    Unknown,
}

impl Run {
    /// A run of our own, with no event yet.
    pub(crate) fn new(purpose: Purpose, transport: Transport, started: SystemTime) -> Self {
        Self::from(RunFacts {
            purpose,
            source: Source::Check,
            sender: Sender::Mcptriage,
            transport,
            started,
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

    /// Whether `reply` answers a request that was sent ahead.
    pub(crate) fn is_answer_ahead(&self, reply: &Message) -> bool {
        reply.is_response()
            && self
                .ids_ahead
                .iter()
                .any(|id| reply.id_key().as_deref() == Some(id))
    }

    pub(crate) fn sent_ahead(&self) -> impl Iterator<Item = &Message> {
        self.iter().filter_map(|event| {
            if let Event::SentAhead(message) = event {
                Some(message)
            } else {
                None
            }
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
        self.iter().filter_map(|event| {
            if let Event::Received(message) = event {
                Some(message)
            } else {
                None
            }
        })
    }

    pub(crate) fn has_received(&self) -> bool {
        self.received().next().is_some()
    }

    pub(crate) fn malformed(&self) -> impl Iterator<Item = &Malformed> {
        self.iter().filter_map(|event| {
            if let Event::Malformed(malformed) = event {
                Some(malformed)
            } else {
                None
            }
        })
    }

    pub(crate) fn spawn_error(&self) -> Option<&SpawnError> {
        self.iter().find_map(|event| {
            if let Event::SpawnFailed(error) = event {
                Some(error)
            } else {
                None
            }
        })
    }

    /// How the process ended, if it did so while the client still wanted it.
    pub(crate) fn death(&self) -> Option<Exit> {
        self.iter()
            .take_while(|event| !matches!(event, Event::Finished | Event::StdinClosed))
            .find_map(|event| {
                if let Event::Exited(exit) = event {
                    Some(*exit)
                } else {
                    None
                }
            })
    }

    /// When the first event that satisfies `is_it` happened.
    pub(crate) fn time_of(&self, is_it: impl Fn(&Event) -> bool) -> Option<Duration> {
        self.events
            .iter()
            .find(|timed| is_it(&timed.event))
            .map(|timed| timed.at)
    }

    /// Whether the latest look found the process waiting for nothing but more input.
    pub(crate) fn went_idle(&self) -> bool {
        self.observed()
            .is_some_and(|state| state.activity == Some(Activity::Idle))
    }

    /// The latest look at the silent process.
    pub(crate) fn observed(&self) -> Option<&ProcessState> {
        self.iter().rev().find_map(|event| {
            if let Event::Observed(state) = event {
                Some(state)
            } else {
                None
            }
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
        }
    }
}

impl Deref for Run {
    type Target = RunFacts;

    fn deref(&self) -> &RunFacts {
        &self.facts
    }
}

impl From<std::process::ExitStatus> for Exit {
    fn from(status: std::process::ExitStatus) -> Self {
        #[cfg(unix)]
        if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
            return Self::Signal(signal);
        }
        Self::Code(status.code().unwrap_or(-1))
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Only the numbers that Linux and macOS share.
        const NAMES: [(i32, &str); 10] = [
            (1, "SIGHUP"),
            (2, "SIGINT"),
            (4, "SIGILL"),
            (5, "SIGTRAP"),
            (6, "SIGABRT"),
            (8, "SIGFPE"),
            (9, "SIGKILL"),
            (11, "SIGSEGV"),
            (13, "SIGPIPE"),
            (15, "SIGTERM"),
        ];
        match *self {
            // Windows reports a crash as an NTSTATUS, which people look up in hexadecimal.
            Self::Code(code) if code < -1 => write!(f, "exit status {code:#X}"),
            Self::Code(code) => write!(f, "exit status {code}"),
            Self::Unknown => f.write_str("an exit status that the log does not give"),
            Self::Signal(signal) => match NAMES.iter().find(|(number, _)| *number == signal) {
                Some((_, name)) => write!(f, "signal {name}"),
                None => write!(f, "signal {signal}"),
            },
        }
    }
}
