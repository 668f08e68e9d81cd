//! One run of a recording: a process or an HTTP session, read record by record.

use std::time::Duration;

use jiff::Timestamp;
use url::Url;

use super::{
    Side,
    digest::Digest,
    format::{RecordBody, Start, StoredExit, StoredProcess},
    http,
};
use crate::{
    base::{Host, Platform},
    clients::{self, Quirk},
    evidence::{
        Event, Evidence, Exit, History, Malformed, Note, Source, SpawnError, Transport,
        http::HttpEvent, launch::Obstacle,
    },
    mcp::{self, Message},
    target::{Endpoint, Launch, Remote, Target},
};

/// How soon after its probe a client starts the server again.
const PROBE_GAP: Duration = Duration::from_secs(15);
/// Stands for the value of each variable but `PATH`.
const UNRECORDED: &str = "<secret>";

pub(super) struct RecordedRun {
    pub id: String,
    /// Which start of its server this is, from 1.
    pub number: usize,
    start: Start,
    url: Option<Url>,
    pub digest: Digest,
    /// The place of its start in the file.
    first_place: u64,
    /// The place of its last message, or else of its start.
    pub last_place: u64,
    /// The client has sent something other than `server/discover`.
    is_past_probe: bool,
    has_probed: bool,
    /// The name and version that the client gave.
    client: Option<String>,
    /// The headers of the latest request that held a credential, masked.
    credentials: Vec<(String, String)>,
    /// Why its command could not be started.
    pub obstacle: Option<Obstacle>,
}

impl RecordedRun {
    pub(super) fn new(id: String, number: usize, start: Start, place: u64) -> Self {
        let transport = if start.url.is_some() {
            Transport::StreamableHttp
        } else {
            Transport::Stdio
        };
        let mut digest = Digest::new(Source::Recording, transport);
        digest.run.started = start
            .time
            .parse::<Timestamp>()
            .and_then(TryInto::try_into)
            .ok();
        let url = start.url.as_ref().and_then(|url| url.parse().ok());
        Self {
            id,
            number,
            start,
            url,
            digest,
            first_place: place,
            last_place: place,
            is_past_probe: false,
            has_probed: false,
            client: None,
            credentials: Vec::new(),
            obstacle: None,
        }
    }

    pub(super) fn read(&mut self, place: u64, us: u64, exchange: Option<u64>, body: RecordBody) {
        let digest = &mut self.digest;
        digest.now = digest.now.max(Duration::from_micros(us));
        match body {
            RecordBody::Message {
                from,
                json,
                validation_errors,
            } => match Message::parse(json.get()) {
                Ok(message) => {
                    self.last_place = place;
                    self.note(from, &message);
                    self.digest
                        .message(from, exchange, message, validation_errors);
                }
                Err(_) => digest.gap(),
            },
            RecordBody::Malformed {
                from,
                error,
                line,
                text,
            } => {
                let malformed = Malformed {
                    error: error.live(),
                    line,
                    text,
                };
                match from {
                    Side::Client => {
                        digest.event(None, Event::Noted(Note::ClientMalformed(malformed)))
                    }
                    Side::Server => digest.event(exchange, Event::Malformed(malformed)),
                }
            }
            RecordBody::SpawnFailed {
                reason,
                text,
                on_disk,
                obstacle,
            } => {
                self.obstacle = on_disk.map(Obstacle::from);
                if let Some(obstacle) = obstacle {
                    digest.event(None, Event::Noted(Note::Unstartable(obstacle)));
                }
                let kind = reason.live();
                digest.event(None, Event::SpawnFailed(SpawnError { kind, text }));
            }
            RecordBody::Spawned => digest.event(None, Event::Spawned),
            RecordBody::LateNewline => digest.event(None, Event::LateNewline),
            RecordBody::OverLimit {
                from: Side::Server,
                limit,
            } => digest.event(exchange, Event::LimitExceeded(limit.live())),
            RecordBody::OverLimit {
                from: Side::Client, ..
            }
            | RecordBody::Gap => digest.gap(),
            RecordBody::Stderr(text) => digest.stderr(&text),
            RecordBody::Closed(by) => match (exchange, by) {
                (Some(exchange), _) => digest.close_exchange(exchange, by),
                (None, Side::Client) => digest.client_left(),
                (None, Side::Server) => digest.server_left(Event::StdoutClosed),
            },
            RecordBody::Signal(_) => digest.signalled(),
            RecordBody::Exit(exit) => self.exit(live_exit(exit)),
            other => self.read_http(exchange, other),
        }
    }

    /// Whether it is one attempt with `earlier`: a copy that is live beside it, or the process
    /// after a throwaway probe.
    pub(super) fn joins(&self, earlier: &Self) -> bool {
        if earlier.start.url != self.start.url || earlier.command() != self.command() {
            return false;
        }
        if earlier.last_place > self.first_place {
            return true;
        }
        let is_its_probe = earlier.has_probed
            && !earlier.is_past_probe
            && (self.is_past_probe || !self.has_probed);
        let starts = self.digest.run.started.zip(earlier.digest.run.started);
        let gap = starts.and_then(|(this, earlier)| this.duration_since(earlier).ok());
        is_its_probe && gap.unwrap_or_default() < earlier.digest.now + PROBE_GAP
    }

    /// Adds it to the starts before the one that is judged. A throwaway probe is none.
    pub(super) fn retire(self, history: &mut History) {
        if self.has_probed && !self.is_past_probe {
            return;
        }
        let mut evidence = Evidence::new(self.target(&Host::default()), None);
        let run = self.digest.finish();
        let had_connected = run.has_received();
        if run.death().is_none() && run.spawn_error().is_none() {
            return history.add_start(had_connected);
        }
        evidence.add_run(run);
        history.add_failure(evidence, had_connected);
    }

    fn exit(&mut self, exit: Exit) {
        if self.digest.is_idle() && self.may_be_told_to_end(exit) {
            self.digest.signalled();
        }
        self.digest.server_left(Event::Exited(exit));
    }

    /// A client may signal the server itself, past the tap, before it closes stdin. A server that
    /// handles the signal then exits with 0.
    fn may_be_told_to_end(&self, exit: Exit) -> bool {
        const SIGTERM: i32 = 15;
        let name = self
            .client
            .as_deref()
            .and_then(|client| client.split(' ').next());
        let signals_first = name
            .and_then(clients::find)
            .is_some_and(|client| client.behavior.quirks.contains(&Quirk::SignalsFirst));
        let endings = [
            Exit::Signal(SIGTERM),
            Exit::Code(128 + SIGTERM),
            Exit::Code(0),
        ];
        signals_first && endings.contains(&exit)
    }

    fn read_http(&mut self, exchange: Option<u64>, body: RecordBody) {
        let Some(event) = self.url.as_ref().and_then(|url| http::to_event(body, url)) else {
            return;
        };
        match &event {
            HttpEvent::Endpoint(_) => self.digest.run.transport = Transport::OldSse,
            HttpEvent::Request { headers, .. } => self.credentials = http::credentials(headers),
            _ => {}
        }
        self.digest.event(exchange, Event::Http(event));
    }

    fn note(&mut self, from: Side, message: &Message) {
        if from == Side::Server || !message.is_request() {
            return;
        }
        let is_probe = message.method() == Some(mcp::DISCOVER);
        self.has_probed |= is_probe;
        self.is_past_probe |= !is_probe;
        if self.client.is_none() {
            let info = message
                .params()
                .get("clientInfo")
                .unwrap_or(&message.params()["_meta"][mcp::META_CLIENT]);
            let version = info["version"].as_str().unwrap_or_default();
            self.client = info["name"]
                .as_str()
                .map(|name| format!("{name} {version}"));
        }
    }

    fn command(&self) -> &[String] {
        self.start
            .process
            .as_ref()
            .map_or(&[], |process| &process.command)
    }

    fn endpoint(&self) -> Endpoint {
        if let Some(url) = &self.url {
            return Endpoint::Url(Box::new(Remote {
                headers: self.credentials.clone(),
                ..Remote::new(url.clone())
            }));
        }
        let launch = self.start.process.as_ref().and_then(launch_of);
        launch.map_or(Endpoint::Absent, Endpoint::Command)
    }

    pub(super) fn target(&self, host: &Host) -> Target {
        let platform = match self.start.os.as_str() {
            "windows" => Platform::Windows,
            "macos" => Platform::MacOs,
            _ => Platform::Linux,
        };
        let host = Host {
            platform,
            ..host.clone()
        };
        Target::new(&self.start.name, self.endpoint(), host)
    }

    pub(super) fn scope(&self, first: usize, total: usize, left_out: u64) -> Note {
        let which = match self.number {
            _ if total == 1 => "the only start".to_owned(),
            last if last == first => format!("start {last} of {total}"),
            last => format!("starts {first} to {last} of {total}"),
        };
        let mut details = Vec::new();
        if let Some(client) = &self.client {
            details.push(format!("client: {}", client.trim()));
        }
        if let Some(process) = &self.start.process {
            details.push(format!("folder: {}", process.cwd));
            details.push(format!(
                "PATH: {}",
                process.path.as_deref().unwrap_or("not set")
            ));
            for names in process.variables.chunks(16) {
                details.push(format!("variables: {}", names.join(" ")));
            }
        }
        if left_out > 0 {
            details.push(format!(
                "{left_out} more exchanges and events were like those judged"
            ));
        }
        Note::Scope {
            summary: format!("this is {which} in the recording, at {}", self.start.time),
            details,
        }
    }
}

fn launch_of(process: &StoredProcess) -> Option<Launch> {
    let (program, args) = process.command.split_first()?;
    let names = process
        .variables
        .iter()
        .map(|name| (name.clone(), UNRECORDED.to_owned()));
    let path = process.path.clone().map(|path| ("PATH".to_owned(), path));
    Some(Launch {
        program: program.clone(),
        args: args.to_vec(),
        env: names.chain(path).collect(),
        cwd: process.cwd.clone().into(),
        ..Launch::default()
    })
}

fn live_exit(exit: StoredExit) -> Exit {
    match exit {
        StoredExit::Code(code) => Exit::Code(code),
        StoredExit::Signal(signal) => Exit::Signal(signal),
    }
}
