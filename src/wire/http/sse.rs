//! Server-sent events, parsed as they arrive: in linear time, and in bounded memory however the
//! bytes are cut.

use std::{mem, time::Duration};

#[derive(Debug)]
pub(crate) struct SseParser {
    max_event_bytes: usize,
    line: Vec<u8>,
    name: String,
    /// Each `data` line so far, with a newline after it.
    data: Vec<u8>,
    id: Option<String>,
    last_id: Option<String>,
    retry: Option<Duration>,
    position: LinePosition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum LinePosition {
    /// It may begin with a byte order mark.
    FirstLine,
    /// A line feed that comes next belongs to the same line ending.
    AfterCarriageReturn,
    LaterLine,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SseEvent {
    /// `message` unless the event names itself.
    pub name: String,
    pub data: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("one server-sent event is too large")]
pub(crate) struct EventTooLarge;

impl SseParser {
    pub(crate) fn new(max_event_bytes: usize) -> Self {
        Self {
            max_event_bytes,
            line: Vec::new(),
            name: String::new(),
            data: Vec::new(),
            id: None,
            last_id: None,
            retry: None,
            position: LinePosition::FirstLine,
        }
    }

    /// The events that `bytes` complete. One with an empty `data` line is among them; one with none
    /// is not.
    pub(crate) fn push(&mut self, mut bytes: &[u8]) -> Result<Vec<SseEvent>, EventTooLarge> {
        let mut events = Vec::new();
        while let Some((&first, rest)) = bytes.split_first() {
            if self.position == LinePosition::AfterCarriageReturn {
                self.position = LinePosition::LaterLine;
                if first == b'\n' {
                    bytes = rest;
                    continue;
                }
            }
            let (part, rest) =
                bytes.split_at(memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len()));
            if self.data.len() + self.line.len() + part.len()
                > self.max_event_bytes.saturating_add("data: ".len())
            {
                return Err(EventTooLarge);
            }
            self.line.extend(part);
            let Some((&ending, rest)) = rest.split_first() else {
                break;
            };
            events.extend(self.end_line());
            self.position = if ending == b'\r' {
                LinePosition::AfterCarriageReturn
            } else {
                LinePosition::LaterLine
            };
            bytes = rest;
        }
        Ok(events)
    }

    /// The id to resume from: that of the last finished event that had one.
    pub(crate) fn last_id(&self) -> Option<&str> {
        self.last_id.as_deref().filter(|id| !id.is_empty())
    }

    /// How long the server wants clients to wait before they reconnect.
    pub(crate) fn retry(&self) -> Option<Duration> {
        self.retry
    }

    /// The data of an event that has begun and has no closing blank line yet. Clients discard it at
    /// the end.
    pub(crate) fn unfinished(&self) -> Option<Vec<u8>> {
        let last_line = self.line.strip_prefix(b"data:").unwrap_or_default();
        let data = [&self.data, last_line].concat();
        Some(data.trim_ascii().to_vec()).filter(|data| !data.is_empty())
    }

    fn end_line(&mut self) -> Option<SseEvent> {
        let whole = mem::take(&mut self.line);
        let line = match whole.strip_prefix("\u{feff}".as_bytes()) {
            Some(unmarked) if self.position == LinePosition::FirstLine => unmarked,
            _ => &whole,
        };
        if line.is_empty() {
            return self.end_event();
        }
        let (field, rest) = line.split_at(memchr::memchr(b':', line).unwrap_or(line.len()));
        let value = rest
            .strip_prefix(b": ")
            .or(rest.strip_prefix(b":"))
            .unwrap_or(rest);
        match field {
            b"data" => {
                self.data.extend(value);
                self.data.push(b'\n');
            }
            b"event" => self.name = text(value),
            b"id" if !value.contains(&0) => self.id = Some(text(value)),
            b"retry" if value.iter().all(u8::is_ascii_digit) => {
                if let Ok(milliseconds) = text(value).parse() {
                    self.retry = Some(Duration::from_millis(milliseconds));
                }
            }
            _ => {}
        }
        None
    }

    fn end_event(&mut self) -> Option<SseEvent> {
        if let Some(id) = self.id.take() {
            self.last_id = Some(id);
        }
        let mut name = mem::take(&mut self.name);
        let mut data = mem::take(&mut self.data);
        // The newline after the last `data` line. Without such a line there is no event.
        data.pop()?;
        if name.is_empty() {
            name = "message".to_owned();
        }
        Some(SseEvent { name, data })
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn parse(stream: &str) -> Vec<String> {
        let events = SseParser::new(100).push(stream.as_bytes()).unwrap();
        events
            .iter()
            .map(|event| format!("{}={}", event.name, String::from_utf8_lossy(&event.data)))
            .collect()
    }

    #[test]
    fn follows_the_html_standard() {
        let cases: [(&str, &[&str]); 7] = [
            ("data: a\n\n", &["message=a"]),
            ("\u{feff}data:a\r\ndata:  b\r\n\r\n", &["message=a\n b"]),
            (
                "event: endpoint\rdata: /x\r\rdata: y\r\r",
                &["endpoint=/x", "message=y"],
            ),
            (": ping\n\nevent: lost\n\ndata: a\n\n", &["message=a"]),
            ("id: 1\ndata\n\n", &["message="]),
            ("Data: a\n\n", &[]),
            ("data: a\n", &[]),
        ];
        for (stream, expected) in cases {
            assert_eq!(parse(stream), expected, "{stream:?}");
        }
    }

    #[test]
    fn only_a_finished_event_moves_the_place_to_resume_from() {
        let mut parser = SseParser::new(100);
        parser
            .push(b"id: 7\nretry: 250\ndata:\n\nid: 8\nretry: soon\ndata: {\ndata: }")
            .unwrap();
        assert_eq!(
            (parser.last_id(), parser.retry()),
            (Some("7"), Some(Duration::from_millis(250)))
        );
        assert_eq!(parser.unfinished().unwrap(), b"{\n }");
    }

    #[test]
    fn the_cap_is_on_one_event() {
        assert_eq!(
            SseParser::new(4)
                .push(&b"data: 1234\n\n".repeat(50))
                .unwrap()
                .len(),
            50
        );
        assert_eq!(SseParser::new(4).push(b"data: 12345"), Err(EventTooLarge));
        assert_eq!(
            SseParser::new(4).push(&b"data\n".repeat(50)),
            Err(EventTooLarge)
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        })]

        #[test]
        fn chunking_changes_nothing(
            stream in "(data|event|id|: ?|\r|\n|\n\n|é|\u{feff}|x){0,40}",
            size in 1..9_usize,
        ) {
            let mut whole = SseParser::new(1000);
            let mut cut = SseParser::new(1000);
            let mut events = Vec::new();
            for chunk in stream.as_bytes().chunks(size) {
                events.extend(cut.push(chunk).unwrap());
            }
            prop_assert_eq!(whole.push(stream.as_bytes()).unwrap(), events);
            prop_assert_eq!(whole.last_id(), cut.last_id());
            prop_assert_eq!(whole.unfinished(), cut.unfinished());
        }
    }
}
