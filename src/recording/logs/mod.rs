//! Clients' own logs, and pasted stderr.
//!
//! A log is a series of entries: a line that the client wrote, and the unmarked lines after it. A
//! client's [`LogFormat`] says how to find the entries (`layouts`), and what they mean for their
//! [`LoggedStart`] (`meanings`).

mod attempt;
pub(crate) mod database;
mod facts;
mod fields;
mod layouts;
mod meanings;
mod pairs;
pub(crate) mod paths;
mod reader;
mod status_list;
mod terminal;
mod unnamed;

use std::borrow::Cow;

pub(crate) use attempt::LoggedStart;
pub(crate) use reader::LogReader;

use crate::clients::{
    PROFILES, Profile,
    log::{LogFormat, TextMatch},
};

/// The clients whose logs can be read, in the order in which a line is tried against them.
pub(crate) fn clients() -> Vec<LoggingClient> {
    let mut clients: Vec<_> = PROFILES
        .iter()
        .copied()
        .filter_map(LoggingClient::of)
        .collect();
    clients.sort_by_key(|client| layouts::looseness(client.format.layout));
    clients
}

#[derive(Clone, Copy)]
pub(crate) struct LoggingClient {
    pub profile: &'static Profile,
    pub format: &'static LogFormat,
}

/// A line that a client wrote.
#[derive(Default)]
struct LogLine<'a> {
    about: About<'a>,
    time: Option<Cow<'a, str>>,
    /// Which of the client's processes wrote it, where they share the log.
    session: Option<&'a str>,
    is_error: bool,
    /// Its layout alone shows that the text is the server's stderr.
    is_stderr: bool,
    /// Its layout alone shows that the client wrote it.
    is_surely_own: bool,
    text: Cow<'a, str>,
    /// The server's stderr, where the line has that beside its text.
    attached_stderr: Option<String>,
}

#[derive(Default)]
enum About<'a> {
    Server(Cow<'a, str>),
    /// The server of the line before, or the one that the file is named after.
    #[default]
    SameServer,
    /// A line of stderr from this program. The log names its server only if that fails.
    Program(&'a str),
    NewSession {
        project: Option<Cow<'a, str>>,
    },
    SomethingElse,
}

struct LogEntry {
    is_error: bool,
    is_stderr: bool,
    time: Option<String>,
    text: String,
    /// The unmarked lines that follow.
    rest: String,
}

impl LoggingClient {
    pub(crate) fn of(profile: &'static Profile) -> Option<Self> {
        let format = profile.log.as_ref()?;
        Some(Self { profile, format })
    }
}

impl LogLine<'_> {
    fn is_own(&self, format: &LogFormat) -> bool {
        self.is_surely_own || fits_any(&self.text, format.own)
    }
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
