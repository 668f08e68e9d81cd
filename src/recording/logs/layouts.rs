//! Takes a line of a log apart, in each [`LogLayout`] that clients use.

use serde::Deserialize;

use super::{About, LogLine, fields, fits_any, pairs, terminal};
use crate::clients::log::{LogFormat, LogLayout};

/// `None` if the line is not in the layout of `format`.
pub(super) fn split<'a>(line: &'a str, format: &LogFormat) -> Option<LogLine<'a>> {
    match format.layout {
        LogLayout::Tagged => tagged(line),
        LogLayout::Debug { marker } => debug(line, marker)
            .or_else(|| json(line))
            .or_else(|| indented_json(line)),
        LogLayout::Panel { names_server } => panel(line, names_server),
        LogLayout::SharedPanel {
            name_prefixes,
            padding,
        } => shared_panel(line, format, name_prefixes, padding),
        LogLayout::WrappedTerminal(markers) => terminal::wrapped(line, format, markers),
        LogLayout::BoxedTerminal(markers) => terminal::boxed(line, format, markers),
        LogLayout::Fields(names) => fields::split(line, format, names),
        LogLayout::Pairs { server, project } => pairs::split(line, format, server, project),
    }
}

/// A looser layout could claim a line of a stricter one, in which a server's own words are quoted.
pub(super) fn looseness(layout: LogLayout) -> u8 {
    match layout {
        LogLayout::Tagged
        | LogLayout::Debug { .. }
        | LogLayout::Panel { .. }
        | LogLayout::Fields(_)
        | LogLayout::Pairs { .. } => 0,
        LogLayout::SharedPanel { .. } => 1,
        LogLayout::WrappedTerminal(_) | LogLayout::BoxedTerminal(_) => 2,
    }
}

fn tagged(line: &str) -> Option<LogLine<'_>> {
    const LEVELS: [&str; 4] = ["info", "warn", "error", "debug"];
    let (time, rest) = split_time(line)?;
    let (first, rest) = split_tag(rest)?;
    let (second, text) = split_tag(rest)?;
    let (server, level) = if LEVELS.contains(&second) {
        (first, second)
    } else {
        (second, first)
    };
    if !LEVELS.contains(&level) {
        return None;
    }
    Some(LogLine {
        time: Some(time.into()),
        is_error: level == "error",
        ..LogLine::about(server, text)
    })
}

/// A terminal shows no time, and errors have no colon.
fn debug<'a>(line: &'a str, marker: &str) -> Option<LogLine<'a>> {
    let (time, rest) = match split_time(line) {
        Some((time, rest)) => (Some(time.into()), rest),
        None => (None, line),
    };
    let (level, rest) =
        split_tag(rest).filter(|(level, _)| ["DEBUG", "INFO", "WARN", "ERROR"].contains(level))?;
    // A text of several lines is written as one JSON string.
    let quoted = Some(rest).filter(|rest| rest.starts_with('"'));
    let named = match quoted.and_then(|rest| serde_json::from_str::<String>(rest).ok()) {
        Some(text) => named_in(&text, marker).map(|(server, text)| LogLine {
            about: About::Server(server.to_owned().into()),
            text: text.to_owned().into(),
            ..LogLine::default()
        }),
        None => named_in(rest, marker).map(|(server, text)| LogLine::about(server, text)),
    };
    match named {
        Some(line) => Some(LogLine {
            time,
            is_error: level == "ERROR",
            ..line
        }),
        None if time.is_some() || level == "DEBUG" => Some(LogLine::about_something_else()),
        // Without the time, this may as well be a line of a server's stderr.
        None => None,
    }
}

/// The name and the text in `MARKER"NAME": TEXT`.
fn named_in<'a>(text: &'a str, marker: &str) -> Option<(&'a str, &'a str)> {
    let (server, text) = text
        .strip_prefix(marker)?
        .strip_prefix('"')?
        .split_once('"')?;
    Some((server, text.trim_start_matches([':', ' '])))
}

fn json(line: &str) -> Option<LogLine<'_>> {
    #[derive(Deserialize)]
    struct Logged {
        debug: Option<String>,
        error: Option<String>,
        timestamp: Option<String>,
    }
    if !line.starts_with('{') {
        return None;
    }
    let logged: Logged = serde_json::from_str(line).ok()?;
    Some(LogLine {
        time: logged.timestamp.map(Into::into),
        is_error: logged.error.is_some(),
        text: logged.error.or(logged.debug)?.into(),
        ..LogLine::default()
    })
}

/// Older builds write one indented array, with each member on a line of its own.
fn indented_json(line: &str) -> Option<LogLine<'_>> {
    let member = line.strip_prefix("    \"")?.trim_end_matches(',');
    let (name, value) = member.split_once("\": ")?;
    match name {
        "debug" | "error" => {
            let text = serde_json::from_str::<String>(value).ok()?.into();
            Some(LogLine {
                is_error: name == "error",
                text,
                ..LogLine::default()
            })
        }
        "timestamp" | "sessionId" | "cwd" => Some(LogLine::about_something_else()),
        _ => None,
    }
}

fn panel<'a>(line: &'a str, names_server: &str) -> Option<LogLine<'a>> {
    let (line, text) = time_and_level(line)?;
    match text.strip_prefix(names_server).filter(|name| is_name(name)) {
        Some(name) => Some(LogLine {
            about: About::Server(name.into()),
            is_surely_own: true,
            ..line
        }),
        None => Some(LogLine {
            text: text.into(),
            ..line
        }),
    }
}

/// A name has no port or address in it, as the `Starting server on :8080` of a server's own log
/// does.
fn is_name(text: &str) -> bool {
    !starts_with_any(text, &["from ", "on ", "at ", "with ", "in "])
}

fn shared_panel<'a>(
    line: &'a str,
    format: &LogFormat,
    name_prefixes: &[&str],
    (before, after): (&str, &str),
) -> Option<LogLine<'a>> {
    const CUT_NAME: usize = 4;
    let (line, text) = time_and_level(line)?;
    let text = text.trim_end_matches(after).trim_start_matches(before);
    if !fits_any(text, format.own)
        && let Some((name, rest)) = text.split_once(": ")
        && (starts_with_any(name, name_prefixes)
            || name.len() == CUT_NAME
            || fits_any(rest, format.own))
    {
        return Some(LogLine {
            about: About::Server(name.trim().into()),
            text: rest.into(),
            ..line
        });
    }
    Some(LogLine {
        text: text.into(),
        ..line
    })
}

/// `TIME [LEVEL] TEXT`, with the text apart.
fn time_and_level(line: &str) -> Option<(LogLine<'_>, &str)> {
    let (time, rest) = split_time(line)?;
    let (level, text) = split_tag(rest)?;
    if !["trace", "debug", "info", "warning", "error"].contains(&level) {
        return None;
    }
    let head = LogLine {
        time: Some(time.into()),
        is_error: level == "error",
        ..LogLine::default()
    };
    Some((head, text))
}

/// Splits off a leading `2026-08-13T09:49:30.567Z` or `2026-08-13 09:49:30.567`.
pub(super) fn split_time(line: &str) -> Option<(&str, &str)> {
    let is_date = match line.as_bytes().first_chunk::<14>() {
        Some(start) => {
            start[0].is_ascii_digit()
                && start[4] == b'-'
                && start[7] == b'-'
                && matches!(start[10], b'T' | b' ')
                && start[13] == b':'
        }
        None => false,
    };
    if !is_date {
        return None;
    }
    let end = 11 + line.get(11..)?.find(' ')?;
    Some((line.get(..end)?, line.get(end..)?.trim_start()))
}

/// Splits off a leading `[tag]`.
pub(super) fn split_tag(text: &str) -> Option<(&str, &str)> {
    let (tag, rest) = text.strip_prefix('[')?.split_once(']')?;
    Some((tag, rest.strip_prefix(' ').unwrap_or(rest)))
}

fn starts_with_any(text: &str, beginnings: &[&str]) -> bool {
    beginnings
        .iter()
        .any(|beginning| text.starts_with(beginning))
}

impl<'a> LogLine<'a> {
    pub(super) fn about(server: &'a str, text: &'a str) -> Self {
        Self {
            about: About::Server(server.into()),
            text: text.into(),
            ..Self::default()
        }
    }

    pub(super) fn about_something_else() -> Self {
        Self {
            about: About::SomethingElse,
            ..Self::default()
        }
    }
}
