//! Lines of `NAME=VALUE` pairs.

use std::borrow::Cow;

use super::{About, LogLine, fits_any};
use crate::clients::log::LogFormat;

pub(super) fn split<'a>(
    line: &'a str,
    format: &LogFormat,
    server: &[&str],
    project: &str,
) -> Option<LogLine<'a>> {
    let (time, rest) = line.strip_prefix("timestamp=")?.split_once(" level=")?;
    let (level, rest) = rest.split_once(" run=")?;
    let (session, text) = rest.split_once(' ')?;
    let about = if fits_any(text, format.sessions) {
        About::NewSession {
            project: value_of(&[project], text),
        }
    } else if fits_any(text, format.own) {
        value_of(server, text).map_or(About::SomethingElse, About::Server)
    } else {
        About::SomethingElse
    };
    Some(LogLine {
        about,
        time: Some(time.into()),
        session: Some(session),
        is_error: level == "ERROR",
        is_surely_own: true,
        text: text.into(),
        ..LogLine::default()
    })
}

/// The first value in `text` that has one of these `names`.
fn value_of<'a>(names: &[&str], mut text: &'a str) -> Option<Cow<'a, str>> {
    loop {
        let (name, rest) = text.split_once('=')?;
        let (value, rest) = split_value(rest)?;
        if names.contains(&name.trim()) {
            return Some(value);
        }
        text = rest;
    }
}

/// A value with a space in it is a JSON string.
fn split_value(text: &str) -> Option<(Cow<'_, str>, &str)> {
    if !text.starts_with('"') {
        let (value, rest) = text.split_once(' ').unwrap_or((text, ""));
        return Some((value.into(), rest));
    }
    let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
    let value = strings.next()?.ok()?;
    Some((value.into(), text.get(strings.byte_offset()..)?))
}
