//! One start of one server, as a client's log tells it.

use jiff::civil::DateTime;

use crate::{
    base::{Host, Platform},
    clients::{PROFILES, Profile, log::LogFormat},
    evidence::{Event, Evidence, Exit, Note, Source, Transport},
    mcp::{self, Message},
    recording::{
        CANCELLED, Side,
        digest::{Digest, Ending},
        reduce::{Reduced, Reducer},
    },
    target::{Endpoint, Launch, Target},
};

/// What the SDKs say when the process has gone.
const CLOSED: [&str; 2] = ["Connection closed", "connection closed"];
/// What Node says when it cannot start the process.
const NOT_STARTED: [&str; 1] = ["spawn "];

const MOST_URLS: usize = 128;

/// The text in it is as the log has it, unmasked.
#[derive(Debug)]
pub(crate) struct LoggedStart {
    pub server: String,
    /// The client that wrote the log. `None` for pasted stderr.
    pub client: Option<&'static Profile>,
    /// The program and its arguments, if the log gives them.
    pub command: Vec<String>,
    /// The folders of the `PATH` that the server was given, if the log gives them.
    pub path: Vec<String>,
    /// When the attempt began, as the log writes it.
    pub time: Option<String>,
    urls: Vec<String>,
    earlier: usize,
    began: Option<DateTime>,
    reducer: Reducer,
    digest: Digest,
    failure: Option<String>,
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
            server: server.to_owned(),
            client,
            command: Vec::new(),
            path: Vec::new(),
            time: None,
            urls: Vec::new(),
            earlier: 0,
            began: None,
            reducer: Reducer::default(),
            digest: Digest::new(Source::Log, Transport::Stdio),
            failure: None,
            ended: None,
            waiting: None,
            has_spoken: false,
            is_stopped: false,
            is_blank: true,
        }
    }

    /// The first line that says how the attempt failed.
    pub(crate) fn failure(&self) -> Option<String> {
        self.failure
            .clone()
            .or_else(|| self.ended.as_ref().map(|(_, line)| line.clone()))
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
        let client = self.client;
        if let Some(client) = client {
            self.note(self.scope(client.name));
        }
        let target = Target {
            client,
            ..self.target(host)
        };
        let mut evidence = Evidence::new(target, None);
        evidence.add_logged_urls(self.urls);
        evidence.add_run(self.digest.finish());
        evidence
    }

    pub(super) fn restart(&mut self) {
        let earlier = self.earlier + usize::from(!self.is_blank);
        *self = Self {
            earlier,
            ..Self::new(&self.server, self.client)
        };
    }

    pub(super) fn set_clock(&mut self, time: Option<&str>) {
        let Some(text) = time else {
            return;
        };
        let Ok(now) = text.trim_end_matches('Z').parse() else {
            return;
        };
        self.time.get_or_insert_with(|| text.to_owned());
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
            self.digest.stderr(text.trim_end());
            self.digest.run.stderr.push(b"\n");
        }
    }

    pub(super) fn message(&mut self, from: Side, message: &Message) {
        self.hear(from);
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
            (Some(method @ (mcp::INITIALIZE | mcp::TOOLS_LIST)), Some(code)) => {
                self.complain(&format!("the server answered {method} with error {code}"));
            }
            (Some(mcp::INITIALIZE | mcp::TOOLS_LIST), None) => {
                self.connect();
            }
            _ => {}
        }
    }

    pub(super) fn connect(&mut self) {
        self.hear(Side::Server);
        self.note(Note::Connected);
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

    pub(super) fn complain(&mut self, text: &str) {
        let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
        if says(&line, &CLOSED) || log_formats().any(|format| says(&line, format.closed)) {
            return self.end(Exit::Unknown, &line);
        }
        if says(&line, &NOT_STARTED) || log_formats().any(|format| says(&line, format.not_started))
        {
            // The signatures of a failed launch read stderr, where a wrapper would report the same.
            self.stderr(&line);
            self.is_stopped = true;
        } else if line.contains("timed out") {
            self.digest.give_up_all(Ending::Open);
            self.is_stopped = true;
        }
        self.failure.get_or_insert_with(|| line.clone());
        self.note(Note::Complaint(line));
    }

    fn hear(&mut self, from: Side) {
        self.is_blank = false;
        if from == Side::Server {
            self.ended = None;
            self.waiting = None;
            self.has_spoken = true;
        }
    }

    fn note(&mut self, note: Note) {
        self.is_blank = false;
        self.digest.event(None, Event::Noted(note));
    }

    fn target(&self, host: &Host) -> Target {
        let is_windows = self
            .path
            .iter()
            .chain(&self.command)
            .any(|word| word.get(1..3) == Some(":\\"));
        let platform = if is_windows {
            Platform::Windows
        } else {
            host.platform
        };
        let host = Host {
            platform,
            ..host.clone()
        };
        Target::new(&self.server, self.endpoint(platform), host)
    }

    fn endpoint(&self, platform: Platform) -> Endpoint {
        let Some((program, args)) = self.command.split_first() else {
            return Endpoint::Absent;
        };
        let mut launch = Launch {
            program: program.clone(),
            args: args.to_vec(),
            ..Launch::default()
        };
        if !self.path.is_empty() {
            let path = self.path.join(&platform.path_separator().to_string());
            launch.env.insert("PATH".to_owned(), path);
        }
        Endpoint::Command(launch)
    }

    fn scope(&self, client: &str) -> Note {
        let which = match self.earlier {
            0 => "the only attempt".to_owned(),
            earlier => format!("the latest of {} attempts", earlier + 1),
        };
        let when = self
            .time
            .as_ref()
            .map(|time| format!(", at {time}"))
            .unwrap_or_default();
        let mut details = Vec::new();
        if !self.path.is_empty() {
            details.push(format!("PATH: {}", self.path.join(", ")));
        }
        Note::Scope {
            summary: format!("this is {which} in {client}'s log{when}"),
            details,
        }
    }
}

fn says(line: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| line.contains(phrase))
}

fn log_formats() -> impl Iterator<Item = &'static LogFormat> {
    PROFILES.iter().flat_map(|client| &client.log)
}
