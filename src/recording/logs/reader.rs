//! Sorts a log's lines into entries, and its entries into each server's attempts.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
};

use super::{
    About, LogEntry, LogLine, LoggedStart, LoggingClient, clients, fits_any, layouts, meanings,
    status_list, terminal, unnamed::UnnamedStderr,
};
use crate::{evidence::Log, recording::SERVERS};

/// How many sessions of one log are told apart at a time.
const SESSIONS: usize = 1024;

/// Reads a log line by line.
#[derive(Default)]
pub(crate) struct LogReader {
    candidates: Vec<LoggingClient>,
    client: Option<LoggingClient>,
    attempts: BTreeMap<String, LoggedStart>,
    server: String,
    /// The entry that further unmarked lines belong to.
    open: Option<LogEntry>,
    rest: Log,
    /// What comes before the client's first line. If no client ever speaks, it is the whole input.
    preamble: Log,
    unnamed: UnnamedStderr,
    /// The client has logged more than what its servers wrote.
    has_own_words: bool,
    /// The project that each session has open, where the log says.
    projects: HashMap<String, PathBuf>,
    /// Sessions in other projects are passed over.
    only_project: Option<PathBuf>,
    /// The lines begin in the middle of a log.
    is_cut: bool,
}

impl LogReader {
    /// For any client's log. `server` is the one that it is about until it names another.
    pub(crate) fn new(server: &str) -> Self {
        Self {
            candidates: clients(),
            server: server.to_owned(),
            ..Self::default()
        }
    }

    /// For what one client has logged in one project.
    pub(crate) fn in_project(client: LoggingClient, server: &str, project: &Path) -> Self {
        Self {
            candidates: vec![client],
            server: server.to_owned(),
            only_project: Some(project.to_owned()),
            ..Self::default()
        }
    }

    pub(crate) fn begin_in_the_middle(&mut self) {
        self.is_cut = true;
    }

    /// For a log that shows whose it is by other means than its lines.
    pub(super) fn attribute_to(&mut self, client: LoggingClient) {
        self.client = Some(client);
        self.has_own_words = true;
    }

    pub(crate) fn push(&mut self, line: &str) {
        let line = terminal::plain_text(line);
        let Some((client, split)) = self.recognise(&line) else {
            let log = if self.client.is_some() {
                &mut self.rest
            } else {
                &mut self.preamble
            };
            log.push(line.as_bytes());
            return log.push(b"\n");
        };
        self.close_entry();
        self.client = Some(client);
        self.has_own_words |= !matches!(split.about, About::Program(_));
        match &split.about {
            About::SomethingElse => return,
            About::NewSession { project } => {
                let project = project.as_deref().map(Path::new);
                if let Some((session, project)) = split.session.zip(project) {
                    self.note_project(session, project);
                }
                return self.begin_session(split.time.as_deref(), project);
            }
            About::Program(program) => {
                return self
                    .unnamed
                    .push(program, split.time.as_deref(), &split.text);
            }
            About::Server(name) if self.is_followed(name, &split) => {
                name.as_ref().clone_into(&mut self.server);
            }
            About::Server(_) => return,
            About::SameServer => {}
        }
        self.open_entry(client, split);
    }

    /// Each server's latest attempt.
    pub(crate) fn finish(mut self) -> Vec<LoggedStart> {
        self.close_entry();
        if !self.attempts.is_empty() {
            return self.attempts.into_values().collect();
        }
        if self.only_project.is_some() {
            return Vec::new();
        }
        let text = self.preamble.text();
        let listed = status_list::read(&text);
        if !listed.is_empty() || text.trim().is_empty() && self.client.is_none() {
            return listed;
        }
        let mut pasted = LoggedStart::new(&self.server, self.client.map(|client| client.profile));
        let is_of_client = |line: &&str| {
            self.client
                .is_some_and(|client| layouts::split(line, client.format).is_some())
        };
        let others: Vec<&str> = text.lines().filter(|line| !is_of_client(line)).collect();
        pasted.stderr(&others.join("\n"));
        // A client that reports no failure got on with whatever its servers wrote.
        if !self.has_own_words {
            pasted.stderr(&self.unnamed.take_last_words(None));
        }
        vec![pasted]
    }

    /// The first line that only one client can have written decides whose the whole log is.
    fn recognise<'a>(&self, text: &'a str) -> Option<(LoggingClient, LogLine<'a>)> {
        let Some(client) = self.client else {
            return self.candidates.iter().find_map(|client| {
                let line = layouts::split(text, client.format)
                    .filter(|line| line.is_own(client.format))?;
                Some((*client, line))
            });
        };
        let line = layouts::split(text, client.format)?;
        let is_stranger =
            matches!(&line.about, About::Server(name) if !self.attempts.contains_key(&**name));
        if is_stranger && !line.is_own(client.format) {
            return None;
        }
        Some((client, line))
    }

    fn is_followed(&self, server: &str, line: &LogLine) -> bool {
        let has_room = self.attempts.len() < SERVERS || self.attempts.contains_key(server);
        let is_in_project = match (&self.only_project, line.session) {
            (Some(only), Some(_)) => self.project_of(line).is_some_and(|it| it.starts_with(only)),
            _ => true,
        };
        has_room && is_in_project
    }

    fn project_of(&self, line: &LogLine) -> Option<&PathBuf> {
        self.projects.get(line.session?)
    }

    fn note_project(&mut self, session: &str, project: &Path) {
        if self.projects.len() == SESSIONS {
            self.projects.clear();
        }
        self.projects.insert(session.to_owned(), project.to_owned());
    }

    /// What the project's servers did before is no longer their latest attempt.
    pub(super) fn begin_session(&mut self, time: Option<&str>, project: Option<&Path>) {
        self.close_entry();
        for attempt in self.attempts.values_mut() {
            if attempt.project.as_deref() == project {
                attempt.restart();
                attempt.set_clock(time);
            }
        }
    }

    fn open_entry(&mut self, client: LoggingClient, line: LogLine) {
        let project = self.project_of(&line).cloned();
        let is_start = fits_any(&line.text, client.format.starts);
        let announces_starts = !client.format.starts.is_empty();
        let attempt = self.attempts.entry(self.server.clone()).or_insert_with(|| {
            let mut first = LoggedStart::new(&self.server, Some(client.profile));
            first.facts.lacks_beginning = announces_starts && !is_start;
            // An attempt that has logged more than is read of a log got under way long ago.
            if self.is_cut && first.facts.lacks_beginning {
                first.connect();
            }
            first
        });
        // Where a client announces no start, a failure is the last word of an attempt.
        let fails_anew = attempt.has_worked() && meanings::is_giving_up(&line.text, client.format);
        if is_start || fails_anew || !announces_starts && attempt.is_over() {
            attempt.restart();
        }
        attempt.project = project;
        attempt.set_clock(line.time.as_deref());
        attempt.note_urls(&line.text);
        let preamble = std::mem::take(&mut self.preamble);
        if announces_starts && !is_start {
            attempt.stderr(&preamble.text());
        }
        self.rest
            .push(line.attached_stderr.unwrap_or_default().as_bytes());
        self.open = Some(LogEntry {
            is_error: line.is_error,
            is_stderr: line.is_stderr,
            time: line.time.map(Into::into),
            text: line.text.into_owned(),
            rest: String::new(),
        });
    }

    fn close_entry(&mut self) {
        let rest = std::mem::take(&mut self.rest).text();
        if let Some(entry) = self.open.take()
            && let Some(client) = self.client
            && let Some(attempt) = self.attempts.get_mut(&self.server)
        {
            let entry = LogEntry { rest, ..entry };
            meanings::apply(&entry, client.format, attempt);
            if attempt.has_ended() {
                attempt.stderr(&self.unnamed.take_last_words(entry.time.as_deref()));
            }
        }
    }
}
