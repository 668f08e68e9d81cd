//! Clients' own logs, and pasted stderr.
//!
//! A log is a series of entries: a line that the client wrote, and the unmarked lines after it. A
//! client's [`LogFormat`] says how to find the entries (`layouts`), and what they mean for their
//! [`LoggedStart`] (`meanings`).

mod attempt;
mod layouts;
mod meanings;

use std::{
    borrow::Cow,
    collections::BTreeMap,
    ffi::OsStr,
    io::{self, BufRead},
    path::Path,
};

pub(crate) use attempt::LoggedStart;

use super::{SERVERS, lines};
use crate::{
    clients::{
        PROFILES, Profile,
        log::{LogFormat, TextMatch},
    },
    evidence::Log,
};

/// The latest attempt of each server in a log. The file's path names the server where the log
/// itself does not.
pub(crate) fn read(input: impl BufRead, file: Option<&Path>) -> io::Result<Vec<LoggedStart>> {
    let mut reader = LogReader::new(file);
    lines::for_each(input, |line| {
        reader.push(line);
        io::Result::Ok(())
    })?;
    Ok(reader.finish())
}

/// The clients whose logs can be read, in the order in which a line is tried against them.
pub(crate) fn clients() -> Vec<LoggingClient> {
    let with_log = PROFILES.iter().filter_map(|profile| {
        Some(LoggingClient {
            profile,
            format: profile.log.as_ref()?,
        })
    });
    let mut clients: Vec<_> = with_log.collect();
    clients.sort_by_key(|client| layouts::looseness(client.format.layout));
    clients
}

#[derive(Clone, Copy)]
pub(crate) struct LoggingClient {
    pub profile: &'static Profile,
    format: &'static LogFormat,
}

/// A line that a client wrote.
#[derive(Default)]
struct LogLine<'a> {
    about: About<'a>,
    time: Option<Cow<'a, str>>,
    is_error: bool,
    /// Its layout alone shows that the client wrote it.
    is_surely_own: bool,
    text: Cow<'a, str>,
}

#[derive(Default)]
enum About<'a> {
    Server(&'a str),
    /// The server of the line before, or the one that the file is named after.
    #[default]
    SameServer,
    /// A line of stderr from a server that the log names only if it fails.
    UnnamedServer,
    SomethingElse,
}

struct LogEntry {
    is_error: bool,
    text: String,
    /// The unmarked lines that follow.
    rest: String,
}

/// Reads a log line by line.
pub(super) struct LogReader {
    candidates: Vec<LoggingClient>,
    client: Option<LoggingClient>,
    attempts: BTreeMap<String, LoggedStart>,
    server: String,
    /// The entry that further unmarked lines belong to.
    open: Option<LogEntry>,
    rest: Log,
    /// Stderr that no server has been named for. If no client ever speaks, this is the whole input.
    unclaimed: Log,
}

impl LogReader {
    pub(crate) fn new(file: Option<&Path>) -> Self {
        let server = file
            .and_then(server_named_by)
            .unwrap_or("server")
            .to_owned();
        Self {
            candidates: clients(),
            client: None,
            attempts: BTreeMap::new(),
            server,
            open: None,
            rest: Log::default(),
            unclaimed: Log::default(),
        }
    }

    pub(crate) fn push(&mut self, line: &str) {
        let line = plain_text(line);
        let Some((client, split)) = self.recognise(&line) else {
            let log = if self.client.is_some() {
                &mut self.rest
            } else {
                &mut self.unclaimed
            };
            return push_line(log, &line);
        };
        self.close_entry();
        self.client = Some(client);
        match split.about {
            About::SomethingElse => return,
            About::UnnamedServer => return push_line(&mut self.unclaimed, &split.text),
            About::Server(name)
                if self.attempts.len() >= SERVERS && !self.attempts.contains_key(name) =>
            {
                return;
            }
            About::Server(name) => name.clone_into(&mut self.server),
            About::SameServer => {}
        }
        self.open_entry(client, split);
    }

    pub(crate) fn finish(mut self) -> Vec<LoggedStart> {
        self.close_entry();
        if self.attempts.is_empty() {
            let mut pasted =
                LoggedStart::new(&self.server, self.client.map(|client| client.profile));
            let text = self.unclaimed.text();
            pasted.stderr(&text);
            return if text.trim().is_empty() && self.client.is_none() {
                Vec::new()
            } else {
                vec![pasted]
            };
        }
        self.attempts.into_values().collect()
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
            matches!(line.about, About::Server(name) if !self.attempts.contains_key(name));
        if is_stranger && !line.is_own(client.format) {
            return None;
        }
        Some((client, line))
    }

    fn open_entry(&mut self, client: LoggingClient, line: LogLine) {
        let attempt = self
            .attempts
            .entry(self.server.clone())
            .or_insert_with(|| LoggedStart::new(&self.server, Some(client.profile)));
        let unclaimed = std::mem::take(&mut self.unclaimed).text();
        let is_start = fits_any(&line.text, client.format.starts);
        // Where a client announces no start, a failure is the last word of an attempt.
        if is_start || client.format.starts.is_empty() && attempt.failure().is_some() {
            attempt.restart();
        }
        attempt.set_clock(line.time.as_deref());
        attempt.note_urls(&line.text);
        if !is_start {
            attempt.stderr(&unclaimed);
        }
        self.open = Some(LogEntry {
            is_error: line.is_error,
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
            meanings::apply(&LogEntry { rest, ..entry }, client.format, attempt);
        }
    }
}

impl LogLine<'_> {
    fn is_own(&self, format: &LogFormat) -> bool {
        self.is_surely_own || fits_any(&self.text, format.own)
    }
}

/// `line` without a terminal's escapes, or the no-break spaces of text copied from a web page.
fn plain_text(line: &str) -> Cow<'_, str> {
    let mut line = Cow::Borrowed(line);
    if line.contains('\x1b') {
        line = anstream::adapter::strip_str(&line).to_string().into();
    }
    if line.contains('\u{a0}') {
        line = line.replace('\u{a0}', " ").into();
    }
    line
}

fn push_line(log: &mut Log, line: &str) {
    log.push(line.as_bytes());
    log.push(b"\n");
}

/// The server in a path such as a client gives its logs, or else the file's own name.
fn server_named_by(file: &Path) -> Option<&str> {
    let stem = file.file_stem()?.to_str()?;
    let directory = file
        .parent()
        .and_then(Path::file_name)
        .and_then(OsStr::to_str)
        .unwrap_or_default();
    let server = server_in(stem, 0).or_else(|| server_in(directory, 1));
    Some(server.unwrap_or(stem))
}

/// The server in one `name` of a path, which has `depth` more names below it.
fn server_in(name: &str, depth: usize) -> Option<&str> {
    PROFILES
        .iter()
        .flat_map(|client| client.launcher.logs)
        .find_map(|place| {
            let (prefix, _) = place.path.rsplit('/').nth(depth)?.split_once("{server}")?;
            name.strip_prefix(prefix)
        })
}

fn fits_any(text: &str, patterns: &[TextMatch]) -> bool {
    patterns.iter().any(|pattern| fits(text, *pattern))
}

fn fits(text: &str, pattern: TextMatch) -> bool {
    match pattern {
        TextMatch::Starts(start) => text.starts_with(start),
        TextMatch::Contains(part) => text.contains(part),
        TextMatch::Ends(end) => text.ends_with(end),
        TextMatch::StartsAndContains(start, part) => text.starts_with(start) && text.contains(part),
        TextMatch::Any => true,
        // The level is no part of the text.
        TextMatch::AnyError => false,
    }
}
