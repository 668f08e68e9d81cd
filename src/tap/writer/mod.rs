//! Writes records. Each one is masked on its way into the file, in one place.

mod masker;
mod recap;

use std::{
    collections::VecDeque,
    io,
    time::{Duration, SystemTime},
};

use masker::Masker;
use recap::Recap;
use serde_json::Value;

use crate::{
    evidence::{Event, FramingError, Malformed, http::HttpEvent},
    mcp::Message,
    recording::{
        RecordFile,
        format::{self, Record, RecordBody, Side, Start},
        http,
        reduce::{Reduced, Reducer},
    },
    redact::{Payloads, Redactor},
};

const BATCH_BYTES: usize = 32 << 10;
/// How many of the latest runs have a [`Recap`].
const RECAP_RUNS: usize = 4;

pub(crate) struct Writer {
    file: RecordFile,
    pub masker: Masker,
    /// What every run of this tap starts with.
    start: Start,
    began: SystemTime,
    runs_begun: u64,
    batch: Vec<u8>,
    recaps: VecDeque<Recap>,
    /// A write failed, and no gap says so yet.
    has_lost: bool,
    /// Told of the first write that fails.
    on_failure: Option<fn(&io::Error)>,
}

/// One process, or one HTTP session.
pub(crate) struct RunState {
    id: String,
    began: Duration,
    reducer: Reducer,
}

/// Where and when something was seen.
#[derive(Clone, Copy)]
pub(crate) struct RecordStamp {
    /// Time since the tap started.
    pub at: Duration,
    pub exchange: Option<u64>,
}

impl Writer {
    pub(crate) fn new(
        file: RecordFile,
        redactor: Redactor,
        start: Start,
        on_failure: fn(&io::Error),
    ) -> Self {
        let start = Start {
            url: start.url.as_deref().map(http::without_query_values),
            ..start
        };
        let payloads = if start.payloads {
            None
        } else {
            Some(Payloads::default())
        };
        Self {
            file,
            masker: Masker::new(redactor, payloads),
            start,
            began: SystemTime::now(),
            runs_begun: 0,
            batch: Vec::new(),
            recaps: VecDeque::new(),
            has_lost: false,
            on_failure: Some(on_failure),
        }
    }

    pub(crate) fn begin(&mut self, at: Duration) -> RunState {
        self.runs_begun += 1;
        let since_epoch = self
            .began
            .duration_since(SystemTime::UNIX_EPOCH)
            .unwrap_or_default();
        let id = format!(
            "{:x}-{}-{}",
            since_epoch.as_millis(),
            std::process::id(),
            self.runs_begun
        );
        if self.recaps.len() == RECAP_RUNS {
            self.recaps.pop_front();
        }
        self.recaps.push_back(Recap::new(id.clone()));
        let reducer = if self.start.payloads {
            Reducer::keeping_payloads()
        } else {
            Reducer::default()
        };
        let run = RunState {
            id,
            began: at,
            reducer,
        };
        let time = jiff::Timestamp::try_from(self.began + at)
            .map(|time| format!("{time:.3}"))
            .unwrap_or_default();
        let start = Start {
            time,
            ..self.start.clone()
        };
        self.write(&run, at.into(), RecordBody::Start(start));
        run
    }

    /// Records what a framer made of one side's bytes.
    pub(crate) fn event(
        &mut self,
        run: &mut RunState,
        stamp: RecordStamp,
        from: Side,
        event: Event,
    ) {
        if from == Side::Client {
            self.masker.learn_payload(&event);
        }
        let body = match event {
            Event::Received(message) => Some(self.message(run, from, &message)),
            Event::Malformed(malformed) => self.malformed(from, malformed),
            Event::Http(event) => self.http(event),
            Event::LimitExceeded(limit) => {
                format::Limit::of(limit).map(|limit| RecordBody::OverLimit { from, limit })
            }
            Event::LateNewline if from == Side::Server => Some(RecordBody::LateNewline),
            _ => None,
        };
        if let Some(body) = body {
            self.write(run, stamp, body);
        }
    }

    /// Whole lines of a server's stderr.
    pub(crate) fn stderr(&mut self, run: &RunState, at: Duration, text: &str) {
        self.masker.learn_text(text, text.lines().count());
        let text = self.masker.without_arguments(text);
        self.write(run, at.into(), RecordBody::Stderr(text));
    }

    pub(crate) fn gap(&mut self, run: &mut RunState, at: Duration) {
        run.reducer.forget_requests();
        self.write(run, at.into(), RecordBody::Gap);
    }

    pub(crate) fn write(&mut self, run: &RunState, stamp: RecordStamp, body: RecordBody<Value>) {
        let is_log = matches!(body, RecordBody::Stderr(_));
        let mut event = serde_json::to_value(body).unwrap_or_default();
        self.masker.mask_secrets(&mut event);
        let us = stamp.at.saturating_sub(run.began).as_micros() as u64;
        let mut line = to_line(&run.id, us, stamp.exchange, event);
        let share = (self.file.max_bytes() / 2) as usize;
        if line.len() > share {
            line = to_line(&run.id, us, None, RecordBody::<Value>::Gap);
        }
        if !is_log && let Some(recap) = self.recaps.iter_mut().rfind(|recap| recap.run == run.id) {
            recap.add(&line, share / RECAP_RUNS);
        }
        self.batch.extend(line);
        if self.batch.len() >= BATCH_BYTES {
            self.flush();
        }
    }

    pub(crate) fn flush(&mut self) {
        if self.batch.is_empty() {
            return;
        }
        if self.has_lost {
            self.batch
                .splice(..0, self.recaps.iter().flat_map(Recap::gap));
        }
        let written = self.file.append(&self.batch, || {
            self.recaps.iter().flat_map(Recap::repeat).collect()
        });
        self.has_lost = written.is_err();
        if let Err(error) = written
            && let Some(tell) = self.on_failure.take()
        {
            tell(&error);
        }
        for recap in &mut self.recaps {
            recap.note_flush();
        }
        self.batch = Vec::new();
    }

    fn message(&mut self, run: &mut RunState, from: Side, message: &Message) -> RecordBody<Value> {
        let Reduced {
            mut json,
            validation_errors,
        } = run.reducer.reduce(from, message);
        for tool in message.tools() {
            self.masker.show(tool.name());
        }
        self.masker.mask_errors(&mut json);
        RecordBody::Message {
            from,
            json,
            validation_errors,
        }
    }

    fn malformed(&mut self, from: Side, malformed: Malformed) -> Option<RecordBody<Value>> {
        let Malformed { error, line, text } = malformed;
        self.masker.learn_text(&text, 1);
        let is_message =
            error != FramingError::Noise || from == Side::Client || text.contains("jsonrpc");
        let text = if is_message {
            self.masker.message_excerpt(&text)
        } else {
            self.masker.log_excerpt(&text)
        };
        let error = format::FramingError::of(error)?;
        Some(RecordBody::Malformed {
            from,
            error,
            line,
            text,
        })
    }

    fn http(&self, event: HttpEvent) -> Option<RecordBody<Value>> {
        match event {
            HttpEvent::Body(text) => Some(RecordBody::Body(self.masker.log_excerpt(&text))),
            HttpEvent::UnfinishedEvent(text) => Some(RecordBody::UnfinishedEvent(
                self.masker.message_excerpt(&text),
            )),
            event => http::to_entry(event),
        }
    }
}

impl RunState {
    /// Whether the server owes the client a reply.
    pub(crate) fn is_waiting(&self) -> bool {
        self.reducer.is_waiting()
    }
}

impl From<Duration> for RecordStamp {
    fn from(at: Duration) -> Self {
        Self { at, exchange: None }
    }
}

fn to_line(run: &str, us: u64, exchange: Option<u64>, event: impl serde::Serialize) -> Vec<u8> {
    let record = Record {
        version: format::VERSION,
        run: run.to_owned(),
        us,
        exchange,
        event,
    };
    let mut line = serde_json::to_vec(&record).unwrap_or_default();
    line.push(b'\n');
    line
}
