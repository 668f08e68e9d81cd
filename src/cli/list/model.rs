//! What `list` shows, masked. This is also the form of its JSON.

use std::sync::Arc;

use serde::Serialize;

use crate::{
    base::{Host, Location, wording::list},
    clients::PROFILES,
    config::{
        self, Entry, Misplacement, Selection,
        facts::{ConfigFacts, EntryStatus},
        packages::ObstacleKind,
    },
    evidence::Evidence,
    redact::{Clean, Redactor},
    target::{Endpoint, Target},
};

const SCHEMA_VERSION: u32 = 1;

#[derive(Serialize)]
pub(super) struct Listing {
    schema_version: u32,
    pub servers: Vec<Server>,
    pub unread: Vec<Unread>,
}

#[derive(Serialize)]
pub(super) struct Server {
    pub name: Clean,
    #[serde(flatten)]
    pub source: Source,
    pub line: usize,
    pub state: &'static str,
    /// Why it is not `enabled`.
    pub reason: Option<Clean>,
    pub command: Option<Clean>,
    pub url: Option<Clean>,
}

/// A file whose servers, if it has any, are not in the list.
#[derive(Serialize)]
pub(super) struct Unread {
    #[serde(flatten)]
    pub source: Source,
    pub reason: Clean,
}

#[derive(PartialEq, Serialize)]
pub(super) struct Source {
    /// What `--client` takes.
    client: &'static str,
    pub client_name: Clean,
    pub file: Clean,
}

impl Listing {
    pub(super) fn new(all: &[ConfigFacts], selection: &Selection, host: &Host) -> Self {
        let mut redactor = Redactor::default();
        redactor.learn_host(host);
        let mut targets = Vec::new();
        for facts in all {
            let (as_if_used, target) = facts.as_if_used(host);
            redactor.learn(&Evidence::new(target.clone(), Some(as_if_used)), &[]);
            targets.push(target);
        }
        let mut listing = Self {
            schema_version: SCHEMA_VERSION,
            servers: Vec::new(),
            unread: machine_wide(selection, host, &redactor),
        };
        let mut lines = LineCounter::default();
        for (facts, target) in all.iter().zip(&targets) {
            match &facts.entry {
                Some(entry) => {
                    let line = lines.line_of(&facts.file.location(&entry.member.key_span));
                    let server = Server::new(facts, entry, target, line, &redactor);
                    listing.servers.push(server);
                }
                None => listing.unread.push(Unread {
                    source: Source::new(&facts.file.origin, &redactor),
                    reason: redactor.clean(&why_no_entry(facts)),
                }),
            }
        }
        listing
    }
}

impl Server {
    fn new(
        facts: &ConfigFacts,
        entry: &Entry,
        target: &Target,
        line: usize,
        redactor: &Redactor,
    ) -> Self {
        let (state, reason) = state(facts, entry);
        let (command, url) = match &target.endpoint {
            Endpoint::Command(launch) => {
                let line =
                    redactor.plain_command_line(launch.words_with_tap(), target.host.platform);
                (Some(line), None)
            }
            Endpoint::Url(remote) => (None, Some(redactor.clean(remote.url.as_str()))),
            Endpoint::Absent => (None, None),
        };
        Self {
            name: redactor.clean(entry.name()),
            source: Source::new(&facts.file.origin, redactor),
            line,
            state,
            reason: reason.map(|reason| redactor.clean(&reason)),
            command,
            url,
        }
    }
}

impl Source {
    fn new(origin: &config::FileOrigin, redactor: &Redactor) -> Self {
        Self {
            client: origin.client.id,
            client_name: redactor.clean(&origin.client_label()),
            file: redactor.clean(&origin.path.to_string_lossy()),
        }
    }
}

/// Whether the client uses the entry, in one word, and why not.
fn state(facts: &ConfigFacts, entry: &Entry) -> (&'static str, Option<String>) {
    let place = |location: &Location| location.file.display().to_string();
    let is_refused = entry.rejection(facts.file.origin.dialect).is_some()
        || facts.file.has_refused_byte_order_mark();
    let (state, reason) = match &facts.status {
        EntryStatus::Active if is_refused => ("invalid", "the client refuses it as written".into()),
        EntryStatus::Active
        | EntryStatus::Moved
        | EntryStatus::Replaced {
            confirmed: false, ..
        } => return ("enabled", None),
        EntryStatus::Disabled(by) if by.file == facts.file.origin.path => {
            return ("disabled", None);
        }
        EntryStatus::Disabled(by) => ("disabled", format!("by {}", place(by))),
        EntryStatus::Shadowed(by) => ("shadowed", format!("by the entry in {}", place(by))),
        EntryStatus::Replaced { by, .. } => ("shadowed", format!("by {}", by.display())),
        EntryStatus::Merged(with) => ("merged", format!("into the entry in {}", place(with))),
        EntryStatus::Partial => ("merged", "into a server that is defined elsewhere".into()),
        EntryStatus::Banned(ban) => {
            let list = format!("by `{}` in {}", ban.setting, place(&ban.location));
            ("blocked", list)
        }
        EntryStatus::Obstructed(obstacle) => obstructed(&obstacle.kind),
        EntryStatus::Untrusted => ("blocked", "the client does not trust this folder".into()),
        EntryStatus::Spoiled(_) => (
            "invalid",
            "the client drops it over a config's fault".into(),
        ),
        EntryStatus::OutOfReach => {
            let folder = facts.file.origin.project.display();
            ("elsewhere", format!("only used in {folder}"))
        }
        EntryStatus::Misplaced {
            how: Misplacement::Project(folder),
            ..
        } => ("elsewhere", format!("only used in {folder}")),
        EntryStatus::Misplaced { .. } => ("misplaced", "the client does not look there".into()),
    };
    (state, Some(reason))
}

fn obstructed(obstacle: &ObstacleKind) -> (&'static str, String) {
    match obstacle {
        ObstacleKind::Invalid { problem, .. } | ObstacleKind::NotInstalled { problem } => {
            ("invalid", problem.clone())
        }
        ObstacleKind::Unconfigured(settings) => {
            ("invalid", format!("no value is set for {}", list(settings)))
        }
        ObstacleKind::OtherPlatform(platforms) => {
            ("elsewhere", format!("only used on {}", list(platforms)))
        }
        ObstacleKind::OtherProject(folder) => ("elsewhere", format!("only used in {folder}")),
        ObstacleKind::Duplicate(by) => {
            ("shadowed", format!("by the entry in {}", by.file.display()))
        }
        ObstacleKind::TooLarge { problem: reason } | ObstacleKind::Unchecked { reason, .. } => {
            ("unchecked", reason.clone())
        }
    }
}

fn why_no_entry(facts: &ConfigFacts) -> String {
    if let EntryStatus::Obstructed(obstacle) = &facts.status {
        let (_, reason) = obstructed(&obstacle.kind);
        return reason;
    }
    match &facts.file.root {
        Ok(_) => "it has no server that the client would load".to_owned(),
        Err(fault) if facts.file.text.is_empty() => fault.problem.clone(),
        Err(fault) => {
            let (line, _) = facts.file.location(&fault.span).position();
            format!("line {line}: {}", fault.problem)
        }
    }
}

/// The configs that only `--system` reads.
fn machine_wide(selection: &Selection, host: &Host, redactor: &Redactor) -> Vec<Unread> {
    if selection.system || !selection.files.is_empty() {
        return Vec::new();
    }
    let mut unread = Vec::new();
    let clients = selection.client.as_ref();
    for client in clients.map_or(PROFILES, std::slice::from_ref) {
        let files = |system| {
            let selection = Selection {
                client: Some(client),
                system,
                ..Selection::default()
            };
            config::files(&selection, host)
        };
        let usual = files(false);
        for path in files(true).iter().filter(|path| !usual.contains(path)) {
            let source = Source {
                client: client.id,
                client_name: redactor.clean(client.name),
                file: redactor.clean(&path.to_string_lossy()),
            };
            let reason = redactor.clean("it is machine-wide; --system reads it");
            unread.push(Unread { source, reason });
        }
    }
    unread
}

/// Counts on from the last place, since a file may have thousands of entries.
#[derive(Default)]
struct LineCounter {
    text: Arc<str>,
    offset: usize,
    breaks: usize,
}

impl LineCounter {
    fn line_of(&mut self, place: &Location) -> usize {
        if !Arc::ptr_eq(&self.text, &place.text) || place.span.start < self.offset {
            *self = Self {
                text: place.text.clone(),
                ..Self::default()
            };
        }
        let passed = self.text.as_bytes().get(self.offset..place.span.start);
        self.breaks += memchr::memchr_iter(b'\n', passed.unwrap_or_default()).count();
        self.offset = place.span.start;
        self.breaks + 1
    }
}
