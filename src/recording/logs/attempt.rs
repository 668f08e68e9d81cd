//! One start of one server, as a client's log tells it.

use std::{
    mem,
    path::PathBuf,
    time::{Duration, SystemTime},
};

use jiff::{Timestamp, civil::DateTime};

use super::facts::StartFacts;
use crate::{
    base::Host,
    clients::{
        PROFILES, Profile,
        log::{LogFormat, StatusList},
    },
    evidence::{Event, Evidence, Exit, History, Note, Source, Transport},
    mcp::{self, Message},
    recording::{
        CANCELLED, Side,
        digest::{Digest, Ending},
        reduce::{Reduced, Reducer},
    },
};

/// What the SDKs say when the process has gone.
const CLOSED: [&str; 2] = ["Connection closed", "connection closed"];
/// What Node and Bun say when they cannot start the process.
const NOT_STARTED: [&str; 2] = ["spawn ", "Executable not found in $PATH"];

const MOST_URLS: usize = 128;

/// The text in it is as the log has it, unmasked.
#[derive(Debug)]
pub(crate) struct LoggedStart {
    pub facts: StartFacts,
    /// The project that the client had open, if the log says.
    pub project: Option<PathBuf>,
    urls: Vec<String>,
    history: History,
    pub began: Option<DateTime>,
    reducer: Reducer,
    digest: Digest,
    has_complaint: bool,
    is_connected: bool,
    has_lost_tools: bool,
    /// Held back, since it may be the end of the copy before this one. The server's next word
    /// refutes it.
    ended: Option<(Exit, String)>,
    /// The latest line in which the client says that it is still waiting to connect.
    waiting: Option<String>,
    /// The log has something from the server: stderr, a message or a connection.
    has_spoken: bool,
    is_stopped: bool,
    is_blank: bool,
}

impl LoggedStart {
    pub(super) fn new(server: &str, client: Option<&'static Profile>) -> Self {
        Self {
            facts: StartFacts {
                server: server.to_owned(),
                client,
                ..StartFacts::default()
            },
            project: None,
            urls: Vec::new(),
            history: History::default(),
            began: None,
            reducer: Reducer::default(),
            digest: Digest::new(Source::Log, Transport::Stdio),
            has_complaint: false,
            is_connected: false,
            has_lost_tools: false,
            ended: None,
            waiting: None,
            has_spoken: false,
            is_stopped: false,
            is_blank: true,
        }
    }

    /// A row of the client's `list`, which gives `target` as the command line or the URL.
    pub(super) fn listed(
        server: &str,
        client: &'static Profile,
        list: &'static StatusList,
        target: &str,
    ) -> Self {
        let mut start = Self::new(server, Some(client));
        start.facts.list = Some(list);
        start.note_urls(target);
        if !target.starts_with("http://") && !target.starts_with("https://") {
            start.facts.command = target.split_whitespace().map(str::to_owned).collect();
        }
        start
    }

    /// When it began, if the log gives the time with its zone.
    pub(crate) fn started(&self) -> Option<SystemTime> {
        self.digest.run.started
    }

    /// The time from its first line to its last.
    pub(crate) fn duration(&self) -> Duration {
        self.digest.now
    }

    /// Whether anything in it is worth the rules' time.
    pub(crate) fn may_have_failed(&self) -> bool {
        !self.is_blank && (!self.has_worked() || self.has_complained())
    }

    pub(crate) fn into_evidence(mut self, host: &Host) -> Evidence {
        if let Some((exit, line)) = self.ended.take() {
            self.note(Note::Complaint(line));
            // Some logs hold no stderr, and the launch rules would take that for a server that said
            // nothing.
            if exit != Exit::Unknown || self.has_spoken {
                self.digest.server_left(Event::Exited(exit));
            }
        } else if let Some(line) = self.waiting.take() {
            self.note(Note::Complaint(line));
        }
        let scope = self.facts.scope(self.history.starts);
        for note in scope.into_iter().chain(self.facts.omission()) {
            self.note(note);
        }
        let mut evidence = Evidence::new(self.facts.target(host), None);
        evidence.add_logged_urls(self.urls);
        evidence.record_history(self.history);
        evidence.add_run(self.digest.finish());
        evidence
    }

    /// Begins the server's next attempt, and makes this one history.
    pub(super) fn restart(&mut self) {
        let next = Self {
            project: self.project.take(),
            urls: mem::take(&mut self.urls),
            history: mem::take(&mut self.history),
            ..Self::new(&self.facts.server, self.facts.client)
        };
        let earlier = mem::replace(self, next);
        let had_connected = earlier.is_connected;
        if earlier.has_failed() {
            let evidence = earlier.into_evidence(&Host::default());
            self.history.add_failure(evidence, had_connected);
        } else if !earlier.is_blank {
            self.history.add_start(had_connected);
        }
    }

    pub(super) fn has_worked(&self) -> bool {
        self.is_connected && !self.has_lost_tools
    }

    pub(super) fn has_ended(&self) -> bool {
        self.ended.is_some()
    }

    pub(super) fn has_complained(&self) -> bool {
        self.has_complaint || self.has_ended()
    }

    /// Whether nothing more can come of it.
    pub(super) fn is_over(&self) -> bool {
        self.has_ended() || self.has_complaint && !self.has_worked()
    }

    fn has_failed(&self) -> bool {
        self.is_over() || self.has_lost_tools
    }

    pub(super) fn set_clock(&mut self, time: Option<&str>) {
        let Some(text) = time else {
            return;
        };
        let Ok(now) = text.trim_end_matches('Z').parse() else {
            return;
        };
        if self.facts.time.is_none() {
            self.facts.time = Some(text.to_owned());
            self.digest.run.started = text.parse::<Timestamp>().and_then(TryInto::try_into).ok();
        }
        let began = *self.began.get_or_insert(now);
        self.digest.now = began
            .duration_until(now)
            .try_into()
            .unwrap_or(self.digest.now);
    }

    /// Keeps the first URLs that the attempt mentions, among which is the server's, and the latest.
    pub(super) fn note_urls(&mut self, text: &str) {
        if !text.contains("://") {
            return;
        }
        for word in text.split(|c: char| c.is_whitespace() || "\"'`()<>".contains(c)) {
            let url = word.trim_end_matches([':', ',', '.', ';']);
            if url.contains("://")
                && !url.starts_with("file:")
                && !self.urls.iter().any(|known| known == url)
            {
                if self.urls.len() == MOST_URLS {
                    self.urls.remove(MOST_URLS / 2);
                }
                self.urls.push(url.to_owned());
            }
        }
    }

    pub(super) fn stderr(&mut self, text: &str) {
        self.note_urls(text);
        if !text.trim().is_empty() {
            self.is_blank = false;
            self.has_spoken = true;
            self.facts.answers_since_stderr = 0;
            self.digest.stderr(text.trim_end());
            self.digest.run.stderr.push(b"\n");
        }
    }

    pub(super) fn message(&mut self, from: Side, message: &Message) {
        self.hear(from);
        self.is_connected |= from == Side::Server && message.result().is_some();
        let Reduced {
            json,
            validation_errors,
        } = self.reducer.reduce(from, message);
        self.digest
            .message(from, None, Message::from_json(json), validation_errors);
    }

    /// A message of which the log gives only the id, the method and any error code.
    pub(super) fn outline(&mut self, from: Side, outline: &Message) {
        if from == Side::Client || outline.method().is_some() {
            // The rules would take the missing parameters for the client's fault, so only an
            // unanswered request stays.
            if from == Side::Client && (outline.is_request() || outline.method() == Some(CANCELLED))
            {
                self.message(from, outline);
            }
            return;
        }
        self.hear(from);
        self.reducer.reduce(from, outline);
        let withdrawn = self.digest.withdraw(outline);
        match (withdrawn.as_deref(), outline.error_code()) {
            (Some(method @ mcp::INITIALIZE), Some(code)) => {
                self.complain(&format!("the server answered {method} with error {code}"));
            }
            (Some(method @ mcp::TOOLS_LIST), Some(code)) => {
                self.lose_tools(&format!("the server answered {method} with error {code}"));
            }
            (Some(mcp::INITIALIZE | mcp::TOOLS_LIST), None) => {
                self.connect();
            }
            _ => {}
        }
    }

    pub(super) fn connect(&mut self) {
        self.hear(Side::Server);
        self.is_connected = true;
        self.note(Note::Connected);
    }

    pub(super) fn lose_tools(&mut self, line: &str) {
        if !self.is_connected {
            self.connect();
        }
        self.has_lost_tools = true;
        self.note(Note::NoTools(line.to_owned()));
    }

    pub(super) fn wait(&mut self, line: &str) {
        self.waiting = Some(line.to_owned());
    }

    /// The client stops the server, which is no fault. It says the same when it tidies up after a
    /// crash.
    pub(super) fn stop(&mut self) {
        if self.ended.is_none() {
            self.is_stopped = true;
            self.digest.client_left();
        }
    }

    pub(super) fn end(&mut self, exit: Exit, line: &str) {
        if !self.is_stopped {
            self.is_blank = false;
            self.ended.get_or_insert((exit, line.to_owned()));
        }
    }

    pub(super) fn complain(&mut self, line: &str) {
        if says(line, &CLOSED) || log_formats().any(|format| says(line, format.closed)) {
            return self.end(Exit::Unknown, line);
        }
        if says(line, &NOT_STARTED) || log_formats().any(|format| says(line, format.not_started)) {
            // The signatures of a failed launch read stderr, where a wrapper would report the same.
            self.stderr(line);
            self.is_stopped = true;
        } else if line.contains("timed out") {
            self.digest.give_up_all(Ending::Open);
            self.is_stopped = true;
        }
        self.has_complaint = true;
        self.note(Note::Complaint(line.to_owned()));
    }

    fn hear(&mut self, from: Side) {
        self.is_blank = false;
        if from == Side::Server {
            self.ended = None;
            self.waiting = None;
            self.facts.answers_since_stderr += 1;
            self.has_spoken = true;
        }
    }

    pub(super) fn note(&mut self, note: Note) {
        self.is_blank = false;
        self.digest.event(None, Event::Noted(note));
    }
}

fn says(line: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| line.contains(phrase))
}

fn log_formats() -> impl Iterator<Item = &'static LogFormat> {
    PROFILES.iter().flat_map(|client| &client.log)
}
