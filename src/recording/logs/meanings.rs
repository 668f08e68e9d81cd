//! Tells a [`LoggedStart`] what an entry of the log means, by the client's own table.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::{Value, json};

use super::{LogEntry, LoggedStart, fits};
use crate::{
    clients::log::{LogFormat, LogLayout, LogMeaning, Meanings, TextMatch},
    evidence::{Exit, Note},
    mcp::Message,
    recording::Side,
};

pub(super) fn apply(entry: &LogEntry, format: &LogFormat, attempt: &mut LoggedStart) {
    let body = EntryBody::of(entry, format.layout);
    if entry.is_stderr {
        tell(attempt, LogMeaning::Stderr, body.text, &body);
    } else {
        tell_first(attempt, format.meanings, entry.is_error, &body);
    }
    attempt.stderr(body.unmarked_stderr);
}

/// The same for a row of the client's list of servers.
pub(super) fn apply_status(text: &str, statuses: Meanings, attempt: &mut LoggedStart) {
    attempt.note_urls(text);
    let body = EntryBody {
        text,
        ..EntryBody::default()
    };
    tell_first(attempt, statuses, false, &body);
}

pub(super) fn is_giving_up(text: &str, format: &LogFormat) -> bool {
    let mut meanings = format.meanings.iter();
    meanings.any(|(pattern, meaning)| *meaning == LogMeaning::GaveUp && fits(text, *pattern))
}

fn tell_first(attempt: &mut LoggedStart, meanings: Meanings, is_error: bool, body: &EntryBody) {
    for &(pattern, meaning) in meanings {
        let value = match pattern {
            TextMatch::Starts(start) => body.text.strip_prefix(start),
            TextMatch::AnyError if is_error => Some(body.text),
            _ if fits(body.text, pattern) => Some(body.text),
            _ => None,
        };
        if let Some(value) = value
            && tell(attempt, meaning, value, body).is_some()
        {
            return;
        }
    }
}

/// An entry, with the lines after it sorted by what they belong to.
#[derive(Default)]
struct EntryBody<'a> {
    text: &'a str,
    /// An object that the client printed with the text.
    details: String,
    /// How the text goes on, if it is a complaint.
    more_complaint: String,
    /// How it goes on if it is stderr.
    more_stderr: &'a str,
    /// What is stderr whatever the text is.
    unmarked_stderr: &'a str,
}

impl<'a> EntryBody<'a> {
    fn of(entry: &'a LogEntry, layout: LogLayout) -> Self {
        let plain = Self {
            text: &entry.text,
            more_stderr: &entry.rest,
            ..Self::default()
        };
        match layout {
            LogLayout::Tagged => Self::with_details(entry),
            LogLayout::Debug { .. } | LogLayout::Panel { .. } => Self {
                more_complaint: format!(" {}", entry.rest),
                ..plain
            },
            LogLayout::SharedPanel {
                padding: (_, after),
                ..
            } => Self {
                more_complaint: format!(" {}", entry.rest),
                more_stderr: entry.rest.trim_end().trim_end_matches(after),
                ..plain
            },
            // The terminal indents what it carries over.
            LogLayout::WrappedTerminal(_) => Self {
                more_complaint: entry
                    .rest
                    .lines()
                    .take_while(|line| line.starts_with("  "))
                    .collect(),
                ..plain
            },
            // Node prints an error's stack, and then its members.
            LogLayout::BoxedTerminal(_) => Self {
                more_complaint: entry
                    .rest
                    .lines()
                    .take_while(|line| line.starts_with("  "))
                    .filter(|line| !line.trim_start().starts_with("at "))
                    .collect(),
                ..plain
            },
            LogLayout::Fields(_) => Self {
                unmarked_stderr: &entry.rest,
                ..plain
            },
            LogLayout::Pairs { .. } => plain,
        }
    }

    /// The text and all that goes on from it, on one line and without the names of Rust's types.
    fn complaint(&self) -> String {
        let whole = [self.text, &self.more_complaint].concat();
        let is_type = |word: &&str| word.starts_with('[') && word.ends_with(">]");
        let words: Vec<&str> = whole
            .split_whitespace()
            .filter(|word| !is_type(word))
            .collect();
        words.join(" ")
    }

    /// Whatever comes after the details is the server's stderr.
    fn with_details(entry: &'a LogEntry) -> Self {
        let (details, after) = match entry.rest.split_once("\n}") {
            Some((details, after)) if entry.text.ends_with('{') => {
                (details, after.split_once('\n').unwrap_or_default().1)
            }
            _ => ("", entry.rest.as_str()),
        };
        let text = entry
            .text
            .rsplit_once(" { metadata: ")
            .map_or(entry.text.trim_end_matches(" {"), |(text, _)| text);
        // A refused message is logged as a list of validation issues, over many lines.
        let issues = if entry.is_error && text == "[" {
            after.split("\n]").next().unwrap_or_default()
        } else {
            ""
        };
        Self {
            text,
            details: [&entry.text, details].concat(),
            more_complaint: issues.to_owned(),
            more_stderr: "",
            unmarked_stderr: if issues.is_empty() { after } else { "" },
        }
    }
}

/// `None` if `value` is not what `meaning` needs, so that the entry must mean something else.
fn tell(
    attempt: &mut LoggedStart,
    meaning: LogMeaning,
    value: &str,
    body: &EntryBody,
) -> Option<()> {
    let text = body.text;
    match meaning {
        LogMeaning::Stderr => {
            attempt.stderr(value);
            attempt.stderr(body.more_stderr);
        }
        LogMeaning::CommandLine => {
            attempt.facts.command = value.split_whitespace().map(str::to_owned).collect()
        }
        LogMeaning::CommandWithDetails => {
            let program = value.split(" with ").next().unwrap_or(value);
            attempt.facts.command =
                [vec![program.to_owned()], strings_of("args", &body.details)].concat();
            attempt.facts.path = strings_of("paths", &body.details);
        }
        LogMeaning::Sent => attempt.message(Side::Client, &Message::parse(value).ok()?),
        LogMeaning::Received => attempt.message(Side::Server, &Message::parse(value).ok()?),
        LogMeaning::SentInPart => tell_in_part(attempt, Side::Client, value),
        LogMeaning::ReceivedInPart => tell_in_part(attempt, Side::Server, value),
        LogMeaning::Connected => attempt.connect(),
        LogMeaning::Waiting => attempt.wait(text),
        LogMeaning::Stopped => attempt.stop(),
        LogMeaning::ExitStatus => {
            // Windows reports a crash as an unsigned number.
            let exit = value
                .trim()
                .parse::<i64>()
                .map(|code| Exit::Code(code as i32));
            attempt.end(exit.unwrap_or(Exit::Unknown), text);
        }
        LogMeaning::EndedUnlessFailed if attempt.has_complained() => {}
        LogMeaning::Ended | LogMeaning::EndedUnlessFailed => attempt.end(Exit::Unknown, text),
        LogMeaning::EndedWithAdvice => {
            attempt.end(Exit::Unknown, text.split([',', '.']).next().unwrap_or(text))
        }
        LogMeaning::Lost => {
            attempt.connect();
            attempt.end(Exit::Unknown, text);
        }
        LogMeaning::Complaint | LogMeaning::GaveUp => attempt.complain(&body.complaint()),
        LogMeaning::NoTools => attempt.lose_tools(&body.complaint()),
        LogMeaning::SwitchedOff => attempt.note(Note::SwitchedOff(text.to_owned())),
        LogMeaning::Untried => attempt.note(Note::Untried(text.to_owned())),
        LogMeaning::Nothing => {}
    }
    Some(())
}

fn tell_in_part(attempt: &mut LoggedStart, from: Side, text: &str) {
    if let Ok(message) = Message::parse(text) {
        return attempt.message(from, &message);
    }
    let head = text
        .get(..text.floor_char_boundary(200))
        .unwrap_or_default();
    let mut outline = json!({"jsonrpc": "2.0"});
    for name in ["id", "method"] {
        if let Some(value) = member_in(head, name) {
            outline[name] = value;
        }
    }
    if head.contains(" error")
        && let Some(code) = member_in(head, "code")
    {
        outline["error"] = json!({"code": code, "message": "(the log gives no text)"});
    }
    attempt.outline(from, &Message::from_json(outline));
}

/// The value of `method`, `id` or `code` in a message that was cut short or summarized.
fn member_in(text: &str, name: &str) -> Option<Value> {
    static MEMBER: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"\b(method|id|code)"?[=:]("[^"]*"|-?\d+)"#).ok());
    let found = MEMBER
        .as_ref()?
        .captures_iter(text)
        .find(|found| &found[1] == name)?;
    serde_json::from_str(&found[2]).ok()
}

/// The strings of the array `name` in an object as Node prints it.
fn strings_of(name: &str, details: &str) -> Vec<String> {
    let Some((_, array)) = details.split_once(&format!("{name}: [")) else {
        return Vec::new();
    };
    let mut strings = Vec::new();
    let mut chars = array.chars();
    while let Some(quote) = chars.find(|c| "'\"`]".contains(*c)).filter(|c| *c != ']') {
        let mut string = String::new();
        while let Some(c) = chars.next().filter(|c| *c != quote) {
            string.extend(if c == '\\' { chars.next() } else { Some(c) });
        }
        strings.push(string);
    }
    strings
}
