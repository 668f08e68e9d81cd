//! The lines of a client that logs to its terminal, among whatever else it prints there.

use std::{borrow::Cow, sync::LazyLock};

use regex_lite::Regex;

use super::{
    About, LogLine, fits_any,
    layouts::{split_tag, split_time},
};
use crate::clients::log::{LogFormat, Markers};

/// `line` without a terminal's escapes, or the no-break spaces of text copied from a web page.
pub(super) fn plain_text(line: &str) -> Cow<'_, str> {
    // Some programs move the cursor to the right where others print a space.
    static MOVE_RIGHT: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"\x1b\[([2-9]|\d\d+)G|\x1b\[\d*C").ok());
    let mut line = Cow::Borrowed(line);
    if line.contains('\x1b') {
        if let Some(move_right) = &*MOVE_RIGHT {
            line = move_right.replace_all(&line, " ").into_owned().into();
        }
        let mut stripped = anstream::adapter::strip_str(&line).to_string();
        stripped.truncate(stripped.trim_end().len());
        line = stripped.into();
    }
    if line.contains('\u{a0}') {
        line = line.replace('\u{a0}', " ").into();
    }
    line
}

pub(super) fn wrapped<'a>(
    line: &'a str,
    format: &LogFormat,
    markers: Markers,
) -> Option<LogLine<'a>> {
    let time = split_time(line).map(|(time, _)| time);
    let split = match between(line, markers.stderr) {
        Some((program, text)) => LogLine {
            about: About::Program(program),
            is_surely_own: !text.is_empty(),
            text: text.strip_prefix(' ').unwrap_or(text).into(),
            ..LogLine::default()
        },
        None => report(line, markers).or_else(|| other(line, time, format, markers))?,
    };
    Some(LogLine {
        time: time.map(Into::into),
        ..split
    })
}

/// The copy of such a console in a file has `[TIME] [LEVEL]` before each entry.
pub(super) fn boxed<'a>(
    line: &'a str,
    format: &LogFormat,
    markers: Markers,
) -> Option<LogLine<'a>> {
    let line = line.trim_end_matches('│').trim_end();
    let time = split_tag(line)
        .map(|(time, _)| time)
        .filter(|time| time.parse::<jiff::Timestamp>().is_ok());
    let split = match between(line, markers.stderr) {
        Some((server, text)) => LogLine {
            is_stderr: true,
            is_surely_own: true,
            ..LogLine::about(server, text.trim())
        },
        None => report(line, markers).or_else(|| other(line, time, format, markers))?,
    };
    Some(LogLine {
        time: time.map(Into::into),
        ..split
    })
}

/// A line in which the client itself speaks of a server.
fn report(line: &str, markers: Markers) -> Option<LogLine<'_>> {
    markers.reports.iter().find_map(|marker| {
        let text = line.get(line.find(marker.0)?..)?;
        let (server, rest) = between(text, *marker)?;
        Some(LogLine {
            is_surely_own: !rest.is_empty(),
            ..LogLine::about(server, text)
        })
    })
}

fn other<'a>(
    line: &'a str,
    time: Option<&str>,
    format: &LogFormat,
    markers: Markers,
) -> Option<LogLine<'a>> {
    let about = if fits_any(line, format.sessions) {
        About::NewSession { project: None }
    } else if time.is_some() || fits_any(line, markers.chatter) {
        About::SomethingElse
    } else {
        return None;
    };
    Some(LogLine {
        about,
        text: line.into(),
        ..LogLine::default()
    })
}

/// What stands between `opening` and `closing`, and what follows.
fn between<'a>(line: &'a str, (opening, closing): (&str, &str)) -> Option<(&'a str, &'a str)> {
    line.split_once(opening)?.1.split_once(closing)
}
