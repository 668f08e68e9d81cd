//! Splits a stdio stream into messages, and says what is wrong with everything else in it.
//!
//! A message in bad framing is still delivered, after the event that records the error, so that the
//! layers above the transport can be checked in the same run.

use std::{borrow::Cow, mem};

use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::{
    base::limits::{Limit, MESSAGE_BYTES},
    evidence::{Event, FramingError, Malformed},
    mcp::{Message, ParseError, json::lossy_text},
};

/// How much of a malformed line is kept as evidence.
const KEPT_BYTES: usize = 64 << 10;
/// How many places in a line of noise are tried as the start of a message.
const MOST_ATTEMPTS: usize = 16;

/// The same bytes give the same events, however they are cut into chunks.
#[derive(Debug, Default)]
pub(crate) struct Framer {
    /// The line, or the length-prefixed body, that has not ended yet.
    partial: Vec<u8>,
    lines: usize,
    state: FramerState,
}

#[derive(Debug, Default)]
enum FramerState {
    #[default]
    Lines,
    /// Inside a JSON object that began on an earlier line.
    OpenObject(OpenObject),
    /// Between a `Content-Length` header and the empty line that follows it.
    Headers(usize),
    Body(usize),
    /// Just after a length-prefixed body, where some servers add a newline.
    AfterBody,
    /// Just after a message that was delivered without its newline.
    Unterminated,
    /// Dropping the rest of a line that is past the limit.
    Oversized,
}

#[derive(Debug, Default)]
struct OpenObject {
    first_line: usize,
    text: String,
    depth: usize,
    in_string: bool,
}

impl Framer {
    pub(crate) fn push(&mut self, mut bytes: &[u8], emit: &mut impl FnMut(Event)) {
        while !bytes.is_empty() {
            let end = match self.state {
                FramerState::Body(length) => {
                    Some(length - self.partial.len()).filter(|wanted| *wanted <= bytes.len())
                }
                _ => memchr::memchr(b'\n', bytes).map(|at| at + 1),
            };
            let (piece, rest) = bytes.split_at(end.unwrap_or(bytes.len()));
            bytes = rest;
            self.keep(piece, emit);
            if end.is_some() {
                self.end_line(emit);
            }
        }
    }

    /// Whether bytes have been taken in of which no event has told yet.
    pub(crate) fn has_unfinished(&self) -> bool {
        !self.partial.is_empty() || matches!(self.state, FramerState::OpenObject(_))
    }

    /// Delivers a message that is whole but for its newline. Call it when the stream has been quiet
    /// for a while.
    pub(crate) fn take_unterminated(&mut self, emit: &mut impl FnMut(Event)) {
        // Some servers end a message with a zero, or with a backslash and an `n`.
        let trimmed = self.partial.trim_ascii_end();
        let body = [&b"\0"[..], b"\\n"]
            .iter()
            .find_map(|end| trimmed.strip_suffix(*end))
            .unwrap_or(trimmed);
        if !body.ends_with(b"}") {
            return;
        }
        match self.state {
            FramerState::OpenObject(_) | FramerState::Body(_) => self.end_line(emit),
            _ => {
                if let Ok(message) = Message::parse(&String::from_utf8_lossy(body)) {
                    emit(malformed(
                        FramingError::Unterminated,
                        self.lines + 1,
                        message.text(),
                    ));
                    emit(Event::Received(message));
                    self.partial = Vec::new();
                    self.state = FramerState::Unterminated;
                }
            }
        }
    }

    /// Accounts for what is left when nothing more will be read.
    pub(crate) fn finish(&mut self, emit: &mut impl FnMut(Event)) {
        self.take_unterminated(emit);
        if !self.partial.is_empty() {
            self.end_line(emit);
        }
        if let FramerState::OpenObject(object) = mem::take(&mut self.state) {
            emit(unreadable(object.first_line, &object.text));
        }
    }

    fn keep(&mut self, piece: &[u8], emit: &mut impl FnMut(Event)) {
        let earlier = match &self.state {
            FramerState::Oversized => return,
            FramerState::OpenObject(object) => object.text.len(),
            _ => 0,
        };
        if earlier + self.partial.len() + piece.len() > MESSAGE_BYTES + "\r\n".len() {
            self.partial = Vec::new();
            self.state = FramerState::Oversized;
            emit(Event::LimitExceeded(Limit::MessageSize));
        } else {
            self.partial.extend_from_slice(piece);
        }
    }

    fn end_line(&mut self, emit: &mut impl FnMut(Event)) {
        let bytes = mem::take(&mut self.partial);
        self.lines += 1;
        let line = self.decode(&bytes, emit);
        let line = line.trim_end_matches(['\r', '\n']);
        self.state = match mem::take(&mut self.state) {
            FramerState::Oversized => FramerState::Lines,
            FramerState::Headers(length) if line.is_empty() => FramerState::Body(length),
            FramerState::Headers(length) if line.to_ascii_lowercase().starts_with("content-") => {
                FramerState::Headers(length)
            }
            FramerState::AfterBody if line.is_empty() => FramerState::Lines,
            FramerState::Body(_) => {
                match Message::parse(line) {
                    Ok(message) => emit(Event::Received(message)),
                    Err(_) => emit(unreadable(self.lines, line)),
                }
                FramerState::AfterBody
            }
            FramerState::Unterminated if line.is_empty() => {
                emit(Event::LateNewline);
                FramerState::Lines
            }
            FramerState::OpenObject(object)
                if line.starts_with('{') && Message::parse(line).is_ok() =>
            {
                emit(unreadable(object.first_line, &object.text));
                self.read_line(line, emit)
            }
            FramerState::OpenObject(object) => object.continue_with(line, emit),
            _ => self.read_line(line, emit),
        };
    }

    fn decode<'a>(&self, bytes: &'a [u8], emit: &mut impl FnMut(Event)) -> Cow<'a, str> {
        let mut text = lossy_text(bytes);
        // UTF-16, as Windows PowerShell writes it, is ASCII with a zero after each character.
        let is_wide = text.contains('\0') && text.contains("{\0\"\0");
        if is_wide {
            text = text.replace(['\0', char::REPLACEMENT_CHARACTER], "").into();
        }
        let is_json =
            matches!(self.state, FramerState::OpenObject(_)) || text.trim_start().starts_with('{');
        if is_json && matches!(text, Cow::Owned(_)) {
            emit(malformed(
                FramingError::NotUtf8,
                self.lines,
                text.trim_end(),
            ));
        }
        text
    }

    fn read_line(&self, line: &str, emit: &mut impl FnMut(Event)) -> FramerState {
        if let Some(rest) = line.strip_prefix('\u{feff}') {
            emit(malformed(FramingError::ByteOrderMark, self.lines, ""));
            return self.read_line(rest.trim_start_matches('\u{feff}'), emit);
        }
        match Message::parse(line) {
            Ok(message) => emit(Event::Received(message)),
            Err(ParseError::Exceeds(limit)) => emit(Event::LimitExceeded(limit)),
            Err(_) if is_quoted_message(line) => {
                emit(malformed(FramingError::BrokenJson, self.lines, line))
            }
            Err(ParseError::NotRpc) => match batch(line) {
                Some(messages) => {
                    if messages.iter().any(Message::is_response) {
                        emit(malformed(FramingError::Batch, self.lines, ""));
                    }
                    for message in messages {
                        emit(Event::Received(message));
                    }
                }
                None => emit(malformed(FramingError::Noise, self.lines, line)),
            },
            Err(ParseError::NotJson(error))
                if error.is_eof() && line.trim_start().starts_with('{') =>
            {
                let object = OpenObject {
                    first_line: self.lines,
                    ..OpenObject::default()
                };
                return object.continue_with(line, emit);
            }
            Err(ParseError::NotJson(_)) => match content_length(line) {
                Some(length) => {
                    emit(malformed(FramingError::LengthHeader, self.lines, line));
                    return FramerState::Headers(length);
                }
                None => self.separate(line, emit),
            },
        }
        FramerState::Lines
    }

    /// Separates a line that has replies glued to other text, or to each other.
    fn separate(&self, line: &str, emit: &mut impl FnMut(Event)) {
        let mut rest = line;
        for found in 0..MOST_ATTEMPTS {
            let Some((before, message, after)) = first_message(rest) else {
                break;
            };
            match before.trim() {
                "" if found > 0 => emit(malformed(
                    FramingError::Unterminated,
                    self.lines,
                    message.text(),
                )),
                "" => {}
                _ => emit(malformed(FramingError::Noise, self.lines, before)),
            }
            let is_followed_by_text = !after.trim().is_empty() && first_message(after).is_none();
            if message.is_response() && (!before.trim().is_empty() || is_followed_by_text) {
                emit(malformed(FramingError::SharedLine, self.lines, ""));
            }
            emit(Event::Received(message));
            rest = after;
        }
        if rest.len() == line.len() || !rest.trim().is_empty() {
            emit(unreadable(self.lines, rest));
        }
    }
}

impl OpenObject {
    fn continue_with(mut self, line: &str, emit: &mut impl FnMut(Event)) -> FramerState {
        if !self.text.is_empty() {
            self.text
                .push_str(if self.in_string { "\\n" } else { "\n" });
        }
        self.text.push_str(line);
        let mut bytes = line.bytes();
        while let Some(byte) = bytes.next() {
            match byte {
                b'"' => self.in_string = !self.in_string,
                b'\\' if self.in_string => _ = bytes.next(),
                b'{' | b'[' if !self.in_string => self.depth += 1,
                b'}' | b']' if !self.in_string => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
        }
        if self.depth > 0 {
            return FramerState::OpenObject(self);
        }
        match Message::parse(&self.text) {
            Ok(message) => {
                emit(malformed(
                    FramingError::Multiline,
                    self.first_line,
                    &self.text,
                ));
                emit(Event::Received(message));
            }
            Err(_) => emit(unreadable(self.first_line, &self.text)),
        }
        FramerState::Lines
    }
}

/// The first message inside `text`, with what stands before and after it.
fn first_message(text: &str) -> Option<(&str, Message, &str)> {
    text.match_indices("{\"")
        .take(MOST_ATTEMPTS)
        .find_map(|(start, _)| message_at(text, start))
}

fn message_at(text: &str, start: usize) -> Option<(&str, Message, &str)> {
    let (before, rest) = text.split_at(start);
    let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    let (json, after) = rest.split_at_checked(values.byte_offset())?;
    let message = Message::parse(json).ok()?;
    // A request after other text is a log of what we sent, and answering it would feed the log.
    if !message.is_response() && !before.is_empty() {
        return None;
    }
    Some((before, message, after))
}

/// A message that was serialized twice, or printed as Python's bytes.
fn is_quoted_message(line: &str) -> bool {
    (line.starts_with("\"{") || line.starts_with("b'{")) && line.contains("jsonrpc")
}

fn batch(line: &str) -> Option<Vec<Message>> {
    let entries: Vec<&RawValue> = serde_json::from_str(line).ok()?;
    if entries.is_empty() {
        return None;
    }
    entries
        .iter()
        .map(|entry| Message::parse(entry.get()).ok())
        .collect()
}

fn content_length(line: &str) -> Option<usize> {
    let (name, value) = line.split_once(':')?;
    if !name.eq_ignore_ascii_case("content-length") {
        return None;
    }
    value.trim().parse().ok().filter(|length| *length > 0)
}

fn unreadable(line: usize, text: &str) -> Event {
    let start = text.trim_start().get(..40).unwrap_or(text.trim_start());
    let is_attempt = start.starts_with('{')
        && ["jsonrpc", "\"id\"", "\"result\""]
            .iter()
            .any(|key| start.contains(key));
    let error = if is_attempt {
        FramingError::BrokenJson
    } else {
        FramingError::Noise
    };
    malformed(error, line, text)
}

fn malformed(error: FramingError, line: usize, text: &str) -> Event {
    let mut kept = &text[..text.floor_char_boundary(KEPT_BYTES)];
    if kept.len() < text.len() {
        // Cut between words, since half of a secret would not be recognised and masked.
        kept = &kept[..kept.rfind([' ', '"', '\n']).unwrap_or(0)];
    }
    Event::Malformed(Malformed {
        error,
        line,
        text: kept.to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const REPLY: &str = r#"{"jsonrpc":"2.0","id":1,"result":{}}"#;

    fn events<'a>(chunks: impl IntoIterator<Item = &'a [u8]>) -> Vec<String> {
        let mut framer = Framer::default();
        let mut seen = Vec::new();
        for chunk in chunks {
            framer.push(chunk, &mut |event| seen.push(name_of(event)));
        }
        framer.finish(&mut |event| seen.push(name_of(event)));
        seen
    }

    fn name_of(event: Event) -> String {
        match event {
            Event::Received(_) => "message".to_owned(),
            Event::Malformed(malformed) => format!("{:?}", malformed.error),
            other => format!("{other:?}"),
        }
    }

    #[test]
    fn tells_the_framing_errors_apart() {
        let deep = format!(
            r#"{{"jsonrpc":"2.0","id":1,"result":{}{}}}"#,
            "[".repeat(128),
            "]".repeat(128)
        );
        let cases = [
            (format!("{REPLY}\r\n{REPLY}\n"), "message message"),
            (format!("[{REPLY},{REPLY}]\n"), "Batch message message"),
            (
                format!("ready\n\n{{\"level\":30}}\n{REPLY}\n"),
                "Noise Noise Noise message",
            ),
            (
                format!("{{\n \"status\": 200\n}}\n{REPLY}\n"),
                "Noise message",
            ),
            (
                format!("{{ unbalanced\n{{\n{REPLY}\n"),
                "Noise Noise message",
            ),
            (format!("loading...{REPLY}\n"), "Noise SharedLine message"),
            (format!("{REPLY} done\n"), "SharedLine message Noise"),
            (
                "got {\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\"}\n".to_owned(),
                "Noise",
            ),
            (format!("\u{feff}{REPLY}\n"), "ByteOrderMark message"),
            (REPLY.replace(',', ",\n"), "Multiline message"),
            (
                REPLY.replace("{}", "\"two\nlines\"") + "\n",
                "Multiline message",
            ),
            (REPLY.to_owned(), "Unterminated message"),
            (format!("{REPLY}\\n"), "Unterminated message"),
            (format!("{REPLY}\0"), "Unterminated message"),
            (format!("{REPLY:?}\n"), "BrokenJson"),
            (format!("b'{REPLY}'\n"), "BrokenJson"),
            (format!("{REPLY}{REPLY}\n"), "message Unterminated message"),
            (
                format!("Content-Length: {}\r\n\r\n{REPLY}\n", REPLY.len()),
                "LengthHeader message",
            ),
            (REPLY.replace('"', "'") + "\n", "BrokenJson"),
            (
                REPLY.chars().flat_map(|c| [c, '\0']).collect::<String>() + "\n",
                "NotUtf8 message",
            ),
            (deep + "\n", "LimitExceeded(JsonDepth)"),
        ];
        for (input, expected) in cases {
            assert_eq!(events([input.as_bytes()]).join(" "), expected, "{input:?}");
        }
    }

    const PARTS: &[&str] = &[
        REPLY,
        "\n",
        "\r\n",
        "{",
        "}",
        "\"",
        "\\",
        "é",
        "\u{feff}",
        "Content-Length: 36\r\n\r\n",
        "text",
    ];

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        })]

        #[test]
        fn chunking_changes_nothing(
            parts in prop::collection::vec(prop::sample::select(PARTS), 0..24),
            size in 1..40_usize,
        ) {
            let input = parts.concat();
            prop_assert_eq!(events(input.as_bytes().chunks(size)), events([input.as_bytes()]));
        }
    }
}
