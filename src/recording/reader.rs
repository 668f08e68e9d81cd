//! Reads a recording into evidence.

use std::{collections::BTreeMap, time::Duration};

use jiff::Timestamp;
use url::Url;

use super::{
    ReadError, SERVERS, Side, Starts,
    digest::Digest,
    format::{self, Record, RecordBody, Start},
    http,
};
use crate::{
    base::{Host, Platform},
    evidence::{
        Event, Evidence, Exit, Malformed, Note, Source, SpawnError, Transport, http::HttpEvent,
        launch::Obstacle,
    },
    mcp::{self, Message},
    target::{Endpoint, Launch, Remote, Target},
};

/// How many runs of each server are kept.
const RUNS: usize = 16;
/// How soon after its probe a client starts the server again.
const PROBE_GAP: Duration = Duration::from_secs(15);
/// Stands for the value of each variable but `PATH`.
const UNRECORDED: &str = "<secret>";

#[derive(Default)]
pub(crate) struct RecordingReader {
    /// Each server's runs, in the order of their starts.
    servers: BTreeMap<String, Vec<Recorded>>,
    records: u64,
}

struct Recorded {
    id: String,
    /// Which start of its server this is, from 1.
    number: usize,
    start: Start,
    url: Option<Url>,
    digest: Digest,
    /// The places in the file of its start, and of its last message.
    span: (u64, u64),
    /// The client has sent something other than `server/discover`.
    is_past_probe: bool,
    has_probed: bool,
    /// The name and version that the client gave.
    client: Option<String>,
    /// The headers of the latest request that held a credential, masked.
    credentials: Vec<(String, String)>,
    /// Why its command could not be started.
    obstacle: Option<Obstacle>,
}

impl RecordingReader {
    pub(crate) fn is_empty(&self) -> bool {
        self.records == 0
    }

    pub(crate) fn push(&mut self, line: &str) -> Result<(), ReadError> {
        self.records += 1;
        if let Some(newer) = version_of(line).filter(|version| *version > format::VERSION) {
            return Err(ReadError::NewerVersion(newer));
        }
        match serde_json::from_str::<Record<RecordBody>>(line) {
            Ok(Record {
                run,
                event: RecordBody::Start(start),
                ..
            }) => self.begin(run, start),
            Ok(Record {
                run,
                us,
                exchange,
                event,
                ..
            }) => {
                let place = self.records;
                if let Some(run) = self.run(&run) {
                    run.read(place, us, exchange, event);
                }
            }
            // An entry of a later release is passed over. A torn or damaged one is a gap in its
            // run.
            Err(error) if error.to_string().starts_with("unknown variant") => {}
            Err(_) => {
                let id = line
                    .split_once(r#""run":""#)
                    .and_then(|(_, rest)| rest.split('"').next());
                id.and_then(|id| self.run(id))
                    .into_iter()
                    .for_each(|run| run.digest.gap());
            }
        }
        Ok(())
    }

    pub(crate) fn finish(self, host: &Host, starts: Starts) -> Result<Vec<Evidence>, ReadError> {
        let mut all = Vec::new();
        for runs in self.servers.into_values() {
            let total = runs.last().map_or(0, |run| run.number);
            let attempts = attempts(runs);
            let skipped = if starts == Starts::Latest {
                attempts.len().saturating_sub(1)
            } else {
                0
            };
            all.extend(
                attempts
                    .into_iter()
                    .skip(skipped)
                    .filter_map(|runs| evidence(runs, total, host)),
            );
        }
        if all.is_empty() {
            Err(ReadError::NoStart)
        } else {
            Ok(all)
        }
    }

    fn begin(&mut self, id: String, start: Start) {
        if self.servers.len() >= SERVERS && !self.servers.contains_key(&start.name) {
            return;
        }
        let runs = self.servers.entry(start.name.clone()).or_default();
        // A run begins again in the file that follows a full one.
        runs.retain(|run| run.id != id);
        let number = runs.last().map_or(1, |run| run.number + 1);
        let idlest = runs
            .iter()
            .enumerate()
            .min_by_key(|(_, run)| run.span.1)
            .map(|(index, _)| index);
        if let Some(idlest) = idlest.filter(|_| runs.len() >= RUNS) {
            runs.remove(idlest);
        }
        runs.push(Recorded::new(id, number, start, self.records));
    }

    fn run(&mut self, id: &str) -> Option<&mut Recorded> {
        self.servers
            .values_mut()
            .flatten()
            .rfind(|run| run.id == id)
    }
}

/// The format version, if the line is a record or part of one.
pub(crate) fn version_of(line: &str) -> Option<u32> {
    let (_, rest) = line.split_once(format::FIRST_BYTES.trim_start_matches('{'))?;
    rest.split([',', '}']).next()?.trim().parse().ok()
}

/// Runs that make one attempt to connect: two live copies, or a throwaway probe and the process
/// after it.
fn attempts(runs: Vec<Recorded>) -> Vec<Vec<Recorded>> {
    let mut attempts: Vec<Vec<Recorded>> = Vec::new();
    for run in runs {
        let joins = |earlier: &Recorded| {
            let is_its_probe = earlier.has_probed
                && !earlier.is_past_probe
                && (run.is_past_probe || !run.has_probed);
            let gap = run
                .digest
                .run
                .started
                .duration_since(earlier.digest.run.started)
                .unwrap_or_default();
            let is_same_server =
                earlier.start.url == run.start.url && earlier.command() == run.command();
            is_same_server
                && (earlier.span.1 > run.span.0
                    || is_its_probe && gap < earlier.digest.now + PROBE_GAP)
        };
        match attempts
            .last_mut()
            .filter(|attempt| attempt.last().is_some_and(joins))
        {
            Some(attempt) => attempt.push(run),
            None => attempts.push(vec![run]),
        }
    }
    attempts
}

fn evidence(mut runs: Vec<Recorded>, total: usize, host: &Host) -> Option<Evidence> {
    let (first, left_out) = (
        runs.first()?.number,
        runs.iter().map(|run| run.digest.left_out()).sum(),
    );
    let last = runs.last_mut()?;
    let scope = last.scope(first, total, left_out);
    last.digest.event(None, Event::Noted(scope));
    let mut evidence = Evidence::new(last.target(host), None);
    if let Some(obstacle) = last.obstacle.take() {
        evidence.record_program(Err(obstacle), Vec::new(), Vec::new());
    }
    for run in runs {
        evidence.add_run(run.digest.finish());
    }
    Some(evidence)
}

impl Recorded {
    fn new(id: String, number: usize, start: Start, place: u64) -> Self {
        let mut digest = Digest::new(
            Source::Recording,
            if start.url.is_some() {
                Transport::StreamableHttp
            } else {
                Transport::Stdio
            },
        );
        if let Ok(time) = start.time.parse::<Timestamp>().and_then(TryInto::try_into) {
            digest.run.started = time;
        }
        let url = start.url.as_ref().and_then(|url| url.parse().ok());
        let span = (place, place);
        Self {
            id,
            number,
            start,
            url,
            digest,
            span,
            is_past_probe: false,
            has_probed: false,
            client: None,
            credentials: Vec::new(),
            obstacle: None,
        }
    }

    fn read(&mut self, place: u64, us: u64, exchange: Option<u64>, entry: RecordBody) {
        let digest = &mut self.digest;
        digest.now = digest.now.max(Duration::from_micros(us));
        match entry {
            RecordBody::Message {
                from,
                json,
                misfits,
            } => {
                let Ok(message) = Message::parse(json.get()) else {
                    return digest.gap();
                };
                self.span.1 = place;
                self.note(from, &message);
                self.digest.message(from, exchange, message, misfits);
            }
            RecordBody::Malformed {
                from,
                flaw,
                line,
                text,
            } => {
                let malformed = Malformed {
                    flaw: flaw.live(),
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
                obstacle.into_iter().for_each(|obstacle| {
                    digest.event(None, Event::Noted(Note::Unstartable(obstacle)))
                });
                digest.event(
                    None,
                    Event::SpawnFailed(SpawnError {
                        kind: reason.live(),
                        text,
                    }),
                );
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
            RecordBody::Exit(format::StoredExit::Code(code)) => {
                digest.server_left(Event::Exited(Exit::Code(code)))
            }
            RecordBody::Exit(format::StoredExit::Signal(signal)) => {
                digest.server_left(Event::Exited(Exit::Signal(signal)))
            }
            entry => {
                let Some(event) = self.url.as_ref().and_then(|url| http::to_event(entry, url))
                else {
                    return;
                };
                match &event {
                    HttpEvent::Endpoint(_) => digest.run.transport = Transport::OldSse,
                    HttpEvent::Request { headers, .. } => {
                        self.credentials = http::credentials(headers)
                    }
                    _ => {}
                }
                digest.event(exchange, Event::Http(event));
            }
        }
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

    fn target(&self, host: &Host) -> Target {
        let endpoint = match (&self.url, &self.start.process, self.command()) {
            (Some(url), ..) => Endpoint::Url(Box::new(Remote {
                headers: self.credentials.clone(),
                ..Remote::new(url.clone())
            })),
            (_, Some(process), [program, args @ ..]) => {
                let names = process
                    .variables
                    .iter()
                    .map(|name| (name.clone(), UNRECORDED.to_owned()));
                let env = names
                    .chain(process.path.clone().map(|path| ("PATH".to_owned(), path)))
                    .collect();
                let (program, args, cwd) =
                    (program.clone(), args.to_vec(), process.cwd.clone().into());
                Endpoint::Command(Launch {
                    program,
                    args,
                    env,
                    cwd,
                    ..Launch::default()
                })
            }
            _ => Endpoint::Absent,
        };
        let platform = match self.start.os.as_str() {
            "windows" => Platform::Windows,
            "macos" => Platform::MacOs,
            _ => Platform::Linux,
        };
        Target::new(
            &self.start.name,
            endpoint,
            Host {
                platform,
                ..host.clone()
            },
        )
    }

    fn scope(&self, first: usize, total: usize, left_out: u64) -> Note {
        let which = match self.number {
            _ if total == 1 => "the only start".to_owned(),
            last if last == first => format!("start {last} of {total}"),
            last => format!("starts {first} to {last} of {total}"),
        };
        let mut details = Vec::from_iter(
            self.client
                .as_ref()
                .map(|client| format!("client: {}", client.trim())),
        );
        if let Some(process) = &self.start.process {
            details.push(format!("folder: {}", process.cwd));
            details.push(format!(
                "PATH: {}",
                process.path.as_deref().unwrap_or("not set")
            ));
            details.extend(
                process
                    .variables
                    .chunks(16)
                    .map(|names| format!("variables: {}", names.join(" "))),
            );
        }
        details.extend(
            (left_out > 0)
                .then(|| format!("{left_out} more exchanges and events were like those judged")),
        );
        Note::Scope {
            summary: format!("this is {which} in the recording, at {}", self.start.time),
            details,
        }
    }
}
