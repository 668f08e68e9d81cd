//! Clients' own logs, and pasted stderr.
//!
//! A log is a series of entries: a line that the client wrote, and the unmarked lines after it. Each client's
//! [`Dialect`] finds the entries and says what they mean for the [`Attempt`] that they belong to.

mod attempt;
mod claude_code;
mod claude_desktop;
mod editors;
mod terminals;

use std::{
    borrow::Cow,
    collections::BTreeMap,
    io::{self, BufRead},
    path::Path,
};

pub use attempt::Attempt;

use super::{SERVERS, lines};
use crate::evidence::Log;

static DIALECTS: [&Dialect; 6] = [
    &claude_desktop::DIALECT,
    &claude_code::DIALECT,
    &editors::VS_CODE,
    &editors::CURSOR,
    &terminals::CODEX,
    &terminals::GEMINI,
];

/// The latest attempt of each server in a log. The file's path names the server where the log itself does not.
pub fn read(input: impl BufRead, file: Option<&Path>) -> io::Result<Vec<Attempt>> {
    let mut reader = Reader::new(file);
    lines::for_each(input, |line| {
        reader.push(line);
        io::Result::Ok(())
    })?;
    Ok(reader.finish())
}

/// How one client writes its log.
struct Dialect {
    /// The client, as `--client` takes it.
    client: &'static str,
    /// Takes a line apart, if it has this client's form.
    split: fn(&str) -> Option<Line<'_>>,
    /// Whether this text shows that the client wrote the line. A server's own logger may use the same form.
    is_own: fn(&str) -> bool,
    /// How the client announces that it starts a server.
    starts: &'static [&'static str],
    apply: fn(&Entry, &mut Attempt),
}

/// A line that a client wrote.
#[derive(Default)]
struct Line<'a> {
    about: About<'a>,
    time: Option<Cow<'a, str>>,
    is_error: bool,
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

struct Entry {
    is_error: bool,
    text: String,
    /// The unmarked lines that follow.
    rest: String,
}

/// Reads a log line by line.
pub(super) struct Reader {
    dialect: Option<&'static Dialect>,
    attempts: BTreeMap<String, Attempt>,
    server: String,
    /// The entry that further unmarked lines belong to.
    open: Option<Entry>,
    rest: Log,
    /// Stderr that no server has been named for. If no client ever speaks, this is the whole input.
    unclaimed: Log,
}

impl Reader {
    pub fn new(file: Option<&Path>) -> Self {
        let server = file.and_then(server_named_by).unwrap_or("server").to_owned();
        let (rest, unclaimed) = Default::default();
        Self { dialect: None, attempts: BTreeMap::new(), server, open: None, rest, unclaimed }
    }

    pub fn push(&mut self, line: &str) {
        let line: Cow<str> =
            if line.contains('\x1b') { anstream::adapter::strip_str(line).to_string().into() } else { line.into() };
        // Text that was copied from a web page has no-break spaces.
        let line = if line.contains('\u{a0}') { line.replace('\u{a0}', " ").into() } else { line };
        let Some((dialect, split)) = self.recognise(&line) else {
            let log = if self.dialect.is_some() { &mut self.rest } else { &mut self.unclaimed };
            return push_line(log, &line);
        };
        self.close_entry();
        self.dialect = Some(dialect);
        match split.about {
            About::SomethingElse => return,
            About::UnnamedServer => return push_line(&mut self.unclaimed, &split.text),
            About::Server(name) if self.attempts.len() >= SERVERS && !self.attempts.contains_key(name) => return,
            About::Server(name) => name.clone_into(&mut self.server),
            About::SameServer => {}
        }
        self.open_entry(dialect, split);
    }

    pub fn finish(mut self) -> Vec<Attempt> {
        self.close_entry();
        if self.attempts.is_empty() {
            let mut pasted = Attempt::new(&self.server, self.dialect.map(|dialect| dialect.client));
            let text = self.unclaimed.text();
            pasted.stderr(&text);
            return if text.trim().is_empty() && self.dialect.is_none() { Vec::new() } else { vec![pasted] };
        }
        self.attempts.into_values().collect()
    }

    /// The first line that only one client can have written decides the dialect of the whole log.
    fn recognise<'a>(&self, line: &'a str) -> Option<(&'static Dialect, Line<'a>)> {
        let Some(dialect) = self.dialect else {
            let own = |dialect: &'static Dialect| (dialect.split)(line).filter(|split| (dialect.is_own)(&split.text));
            return DIALECTS.into_iter().find_map(|dialect| Some((dialect, own(dialect)?)));
        };
        let split = (dialect.split)(line)?;
        let is_stranger = matches!(split.about, About::Server(name) if !self.attempts.contains_key(name));
        (!is_stranger || (dialect.is_own)(&split.text)).then_some((dialect, split))
    }

    fn open_entry(&mut self, dialect: &'static Dialect, line: Line) {
        let fresh = || Attempt::new(&self.server, Some(dialect.client));
        let attempt = self.attempts.entry(self.server.clone()).or_insert_with(fresh);
        let unclaimed = std::mem::take(&mut self.unclaimed).text();
        let is_start = starts_with_any(&line.text, dialect.starts);
        // Where a client announces no start, a failure is the last word of an attempt.
        if is_start || dialect.starts.is_empty() && attempt.failure().is_some() {
            attempt.restart();
        }
        attempt.set_clock(line.time.as_deref());
        attempt.note_urls(&line.text);
        if !is_start {
            attempt.stderr(&unclaimed);
        }
        self.open = Some(Entry { is_error: line.is_error, text: line.text.into_owned(), rest: String::new() });
    }

    fn close_entry(&mut self) {
        let rest = std::mem::take(&mut self.rest).text();
        if let (Some(entry), Some(dialect), Some(attempt)) =
            (self.open.take(), self.dialect, self.attempts.get_mut(&self.server))
        {
            (dialect.apply)(&Entry { rest, ..entry }, attempt);
        }
    }
}

fn push_line(log: &mut Log, line: &str) {
    log.push(line.as_bytes());
    log.push(b"\n");
}

/// The server in `mcp-server-NAME.log` or `mcp-logs-NAME/DATE.jsonl`, or else the file's own name.
fn server_named_by(file: &Path) -> Option<&str> {
    let stem = file.file_stem()?.to_str()?;
    let by_folder = || file.parent()?.file_name()?.to_str()?.strip_prefix("mcp-logs-");
    Some(stem.strip_prefix("mcp-server-").or_else(by_folder).unwrap_or(stem))
}

/// Splits off a leading `2026-08-13T09:49:30.567Z` or `2026-08-13 09:49:30.567`.
fn split_time(line: &str) -> Option<(&str, &str)> {
    let is_date =
        matches!(line.as_bytes(), [b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, _, b'T' | b' ', _, _, b':', ..]);
    let end = 11 + line.get(11..).filter(|_| is_date)?.find(' ')?;
    Some((line.get(..end)?, line.get(end..)?.trim_start()))
}

/// Splits off a leading `[tag]`.
fn split_tag(text: &str) -> Option<(&str, &str)> {
    let (tag, rest) = text.strip_prefix('[')?.split_once(']')?;
    Some((tag, rest.strip_prefix(' ').unwrap_or(rest)))
}

fn starts_with_any(text: &str, beginnings: &[&str]) -> bool {
    beginnings.iter().any(|beginning| text.starts_with(beginning))
}
