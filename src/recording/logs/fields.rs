//! Lines that end in a JSON object of fields.

use serde_json::Value;

use super::{
    About, LogLine, fits_any,
    layouts::{split_tag, split_time},
};
use crate::clients::log::{FieldNames, LogFormat};

pub(super) fn split<'a>(
    line: &'a str,
    format: &LogFormat,
    names: FieldNames,
) -> Option<LogLine<'a>> {
    let (time, rest) = split_time(line)?;
    let (_level, rest) = split_tag(rest)?;
    let text = split_tag(rest).map_or(rest, |(_source, text)| text);
    let plain = LogLine {
        time: Some(time.into()),
        text: text.into(),
        ..LogLine::about_something_else()
    };
    if fits_any(text, format.sessions) {
        return Some(LogLine {
            about: About::NewSession { project: None },
            is_surely_own: true,
            ..plain
        });
    }
    let Some((words, fields)) = Some(text)
        .filter(|text| fits_any(text, format.own))
        .and_then(split_fields)
    else {
        return Some(plain);
    };
    let field = |names: &[&str]| names.iter().find_map(|name| fields.get(name)?.as_str());
    Some(LogLine {
        about: field(names.server).map_or(About::SomethingElse, |name| {
            About::Server(name.to_owned().into())
        }),
        text: format!("{words}: {}", field(names.error).unwrap_or_default()).into(),
        attached_stderr: field(names.stderr).map(str::to_owned),
        ..plain
    })
}

fn split_fields(text: &str) -> Option<(&str, Value)> {
    let (words, fields) = text.split_at_checked(text.find(" {\"")?)?;
    Some((words, serde_json::from_str(fields).ok()?))
}
