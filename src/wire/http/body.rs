//! A response's body as events of a run. Its first bytes decide how it is read, since a wrong
//! content type is a fault to report and no reason to lose the message.

use std::borrow::Cow;

use serde_json::value::RawValue;

use super::{SseEvent, SseParser};
use crate::{
    base::limits::{Limit, MESSAGE_BYTES},
    evidence::{Event, FramingError, Malformed, http::HttpEvent},
    mcp::{Message, ParseError, json::lossy_text},
};

/// How much is kept of a page or another body that cannot be JSON.
const TEXT_BYTES: usize = 256 << 10;
/// How much of a body decides its form. Looking further would make the form depend on how the body
/// is cut.
const SNIFFED_BYTES: usize = 64;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A pure decoder of one body.
#[derive(Debug)]
pub(crate) struct BodyDecoder {
    form: BodyForm,
    bytes: Vec<u8>,
    parser: SseParser,
    /// Bytes since the last event, which an endless run of comments would never bring.
    idle_bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum BodyForm {
    /// Too few bytes have come to tell.
    Undecided,
    /// Likewise, but the content type is that of server-sent events.
    DeclaredStream,
    Json,
    Text,
    Stream,
    /// A stream that has named an endpoint. Any further one is ignored.
    StreamWithEndpoint,
    /// A limit has been reached, and the rest is not read.
    Full,
}

impl BodyDecoder {
    /// `declared_stream` says whether the content type is that of server-sent events.
    pub(crate) fn new(declared_stream: bool) -> Self {
        let form = if declared_stream {
            BodyForm::DeclaredStream
        } else {
            BodyForm::Undecided
        };
        Self {
            form,
            bytes: Vec::new(),
            parser: SseParser::new(MESSAGE_BYTES),
            idle_bytes: 0,
        }
    }

    pub(crate) fn push(&mut self, chunk: &[u8]) -> Vec<Event> {
        match self.form {
            BodyForm::Full => return Vec::new(),
            BodyForm::Stream | BodyForm::StreamWithEndpoint => return self.push_stream(chunk),
            BodyForm::Json | BodyForm::Text => self.bytes.extend(chunk),
            BodyForm::Undecided | BodyForm::DeclaredStream => {
                self.bytes.extend(chunk);
                self.form = self.sniff().unwrap_or(self.form);
            }
        }
        match self.form {
            BodyForm::Stream => {
                let start = std::mem::take(&mut self.bytes);
                let mut events = vec![Event::Http(HttpEvent::StreamBegan)];
                events.extend(self.push_stream(&start));
                events
            }
            BodyForm::Text if self.bytes.len() > TEXT_BYTES => {
                // At white space, since half of a secret would not be recognised and masked.
                let end = self
                    .bytes
                    .iter()
                    .take(TEXT_BYTES)
                    .rposition(u8::is_ascii_whitespace);
                self.bytes.truncate(end.unwrap_or(0));
                let events = self.finish();
                self.form = BodyForm::Full;
                events
            }
            _ if self.bytes.len() > MESSAGE_BYTES => self.exceed(Limit::MessageSize),
            _ => Vec::new(),
        }
    }

    /// Whether a limit has been reached, so that reading must stop.
    pub(crate) fn is_full(&self) -> bool {
        self.form == BodyForm::Full
    }

    pub(crate) fn stream(&self) -> &SseParser {
        &self.parser
    }

    /// The event for a message that is complete but for the blank line after it.
    pub(crate) fn unfinished(&self) -> Option<Event> {
        let data = String::from_utf8(self.parser.unfinished()?).ok()?;
        Message::parse(&data).ok()?;
        Some(Event::Http(HttpEvent::UnfinishedEvent(data)))
    }

    /// The events of the body's end.
    pub(crate) fn finish(&mut self) -> Vec<Event> {
        let bytes = std::mem::take(&mut self.bytes);
        match self.form {
            BodyForm::Full => Vec::new(),
            BodyForm::Json | BodyForm::Text => {
                decode(&bytes).unwrap_or_else(|text| vec![Event::Http(HttpEvent::Body(text))])
            }
            BodyForm::Undecided => vec![Event::Http(HttpEvent::Body(
                String::from_utf8_lossy(&bytes).into(),
            ))],
            BodyForm::DeclaredStream | BodyForm::Stream | BodyForm::StreamWithEndpoint => self
                .unfinished()
                .into_iter()
                .chain([Event::Http(HttpEvent::StreamEnded)])
                .collect(),
        }
    }

    /// `None` while too few bytes have come to tell.
    fn sniff(&self) -> Option<BodyForm> {
        const FIELDS: [&[u8]; 5] = [b"data:", b"event:", b"id:", b"retry:", b":"];
        let head = self.bytes.get(..SNIFFED_BYTES).unwrap_or(&self.bytes);
        let start = head
            .strip_prefix(BYTE_ORDER_MARK)
            .unwrap_or(head)
            .trim_ascii_start();
        if matches!(start.first(), Some(b'{' | b'[')) {
            return Some(BodyForm::Json);
        }
        if FIELDS.iter().any(|field| start.starts_with(field)) {
            return Some(BodyForm::Stream);
        }
        let is_unfinished_word = BYTE_ORDER_MARK.starts_with(start)
            || FIELDS.iter().any(|field| field.starts_with(start));
        if head.len() < SNIFFED_BYTES && is_unfinished_word {
            return None;
        }
        if self.form == BodyForm::DeclaredStream && !start.starts_with(b"<") {
            return Some(BodyForm::Stream);
        }
        if start.is_empty() {
            Some(BodyForm::Json)
        } else {
            Some(BodyForm::Text)
        }
    }

    fn push_stream(&mut self, chunk: &[u8]) -> Vec<Event> {
        let Ok(parsed) = self.parser.push(chunk) else {
            return self.exceed(Limit::MessageSize);
        };
        let mut events = Vec::new();
        for event in parsed {
            if event.name == "endpoint" {
                if self.form == BodyForm::StreamWithEndpoint {
                    continue;
                }
                self.form = BodyForm::StreamWithEndpoint;
            }
            events.extend(decode_event(event));
        }
        self.idle_bytes = if events.is_empty() {
            self.idle_bytes + chunk.len()
        } else {
            0
        };
        if self.idle_bytes > MESSAGE_BYTES + (1 << 20) {
            self.exceed(Limit::UnaskedMessages)
        } else {
            events
        }
    }

    fn exceed(&mut self, limit: Limit) -> Vec<Event> {
        self.form = BodyForm::Full;
        vec![Event::LimitExceeded(limit)]
    }
}

fn decode_event(SseEvent { name, data }: SseEvent) -> Vec<Event> {
    match name.as_str() {
        // An event without data only gives the client an id to resume from.
        _ if data.trim_ascii().is_empty() => Vec::new(),
        "endpoint" => vec![Event::Http(HttpEvent::Endpoint(
            String::from_utf8_lossy(&data).trim().to_owned(),
        ))],
        "message" => {
            decode(&data).unwrap_or_else(|text| vec![malformed(FramingError::Noise, text)])
        }
        _ => match decode(&data) {
            Ok(events) if events.iter().any(is_reply) => {
                [vec![Event::Http(HttpEvent::MisnamedEvent(name))], events].concat()
            }
            _ => Vec::new(),
        },
    }
}

pub(super) fn is_reply(event: &Event) -> bool {
    matches!(event, Event::Received(message) if message.is_response())
}

/// The messages in one JSON text, and its framing errors. The error is the text, if it does not set
/// out to be JSON-RPC.
fn decode(bytes: &[u8]) -> Result<Vec<Event>, String> {
    let unmarked = bytes.strip_prefix(BYTE_ORDER_MARK);
    let text = lossy_text(unmarked.unwrap_or(bytes));
    let batch = Some(text.trim_start())
        .filter(|text| text.starts_with('['))
        .and_then(|_| serde_json::from_str::<Vec<&RawValue>>(&text).ok())
        .filter(|batch| !batch.is_empty());
    let is_batch = batch.is_some();
    let parsed: Result<Vec<_>, _> = match batch {
        Some(batch) => batch
            .iter()
            .map(|entry| Message::parse(entry.get()))
            .collect(),
        None => Message::parse(&text).map(|message| vec![message]),
    };
    match parsed {
        Ok(messages) => {
            let mut events = Vec::new();
            if let Cow::Owned(lossy) = text {
                events.push(malformed(FramingError::NotUtf8, lossy));
            } else if unmarked.is_some() {
                events.push(malformed(FramingError::ByteOrderMark, text.into_owned()));
            } else if is_batch && messages.iter().any(Message::is_response) {
                events.push(malformed(FramingError::Batch, String::new()));
            }
            events.extend(messages.into_iter().map(Event::Received));
            Ok(events)
        }
        Err(ParseError::Exceeds(limit)) => Ok(vec![Event::LimitExceeded(limit)]),
        Err(ParseError::NotJson(_))
            if text.trim_start().starts_with('{') && text.contains("jsonrpc") =>
        {
            Ok(vec![malformed(FramingError::BrokenJson, text.into_owned())])
        }
        Err(_) => Err(text.into_owned()),
    }
}

fn malformed(error: FramingError, text: String) -> Event {
    Event::Malformed(Malformed {
        error,
        line: 0,
        text,
    })
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn decode_in_chunks(body: &str, size: usize, declared_stream: bool) -> String {
        let mut decoder = BodyDecoder::new(declared_stream);
        let events: Vec<_> = body
            .as_bytes()
            .chunks(size)
            .flat_map(|chunk| decoder.push(chunk))
            .collect();
        format!("{events:?} {:?}", decoder.finish())
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        })]

        #[test]
        fn chunking_changes_nothing(
            body in r#"(\u{feff}|data: |da|event: endpoint|\n|\n\n|\{"jsonrpc":"2.0"\}|\[|\]|<| ){0,12}"#,
            size in 1..9_usize,
            declared_stream: bool,
        ) {
            let whole = decode_in_chunks(&body, usize::MAX, declared_stream);
            prop_assert_eq!(decode_in_chunks(&body, size, declared_stream), whole);
        }
    }
}
