//! Writes records. Each one is masked on its way into the file, in one place.

use std::{
    collections::VecDeque,
    io,
    time::{Duration, SystemTime},
};

use serde_json::Value;

use crate::{
    evidence::{Event, FramingError, Malformed, http::HttpEvent},
    recording::{
        RecordFile,
        format::{self, Record, RecordBody, Side, Start},
        http,
        reduce::{self, Reduced, Reducer},
    },
    redact::{Payloads, Redactor},
};

const BATCH_BYTES: usize = 32 << 10;
/// How many of a run's first records are repeated in a new file, so that it can be judged without
/// the old one.
const RECAP_RECORDS: usize = 48;
const RECAP_RUNS: usize = 4;
/// How many texts the redactor learns from before it starts afresh. Some servers log a new token on
/// every line.
const LESSONS: usize = 4096;
const EXCERPT_BYTES: usize = 4 << 10;

pub(crate) struct Writer {
    file: RecordFile,
    redactor: Redactor,
    /// What the redactor knew at the start, and how many texts it has learnt from since.
    given: (Redactor, usize),
    /// What the client has sent of late, unless that is recorded anyway. Servers log it, and quote
    /// it in errors.
    payloads: Option<Payloads>,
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

struct Recap {
    run: String,
    lines: Vec<u8>,
    records: usize,
    /// How much of `lines` has left the batch.
    flushed: usize,
    /// Whether the run has records that `lines` lacks.
    is_partial: bool,
}

impl Writer {
    pub(crate) fn new(
        file: RecordFile,
        redactor: Redactor,
        start: Start,
        on_failure: fn(&io::Error),
    ) -> Self {
        let (batch, recaps, on_failure) = (Vec::new(), VecDeque::new(), Some(on_failure));
        let start = Start {
            url: start.url.as_deref().map(http::without_query_values),
            ..start
        };
        let (began, given) = (SystemTime::now(), (redactor.clone(), 0));
        let payloads = (!start.payloads).then(Payloads::default);
        Self {
            file,
            redactor,
            given,
            payloads,
            start,
            began,
            runs_begun: 0,
            batch,
            recaps,
            has_lost: false,
            on_failure,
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
        self.recaps.push_back(Recap {
            run: id.clone(),
            lines: Vec::new(),
            records: 0,
            flushed: 0,
            is_partial: false,
        });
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
        self.write(
            &run,
            at.into(),
            RecordBody::Start(Start {
                time,
                ..self.start.clone()
            }),
        );
        run
    }

    /// Records what a framer made of one side's bytes.
    pub(crate) fn event(
        &mut self,
        run: &mut RunState,
        moment: RecordStamp,
        from: Side,
        event: Event,
    ) {
        if from == Side::Client {
            self.learn_payload(&event);
        }
        let entry = match event {
            Event::Received(message) => {
                let Reduced { mut json, misfits } = run.reducer.reduce(from, &message);
                for tool in message.tools() {
                    [&mut self.redactor, &mut self.given.0]
                        .into_iter()
                        .for_each(|it| it.show(tool.name()));
                }
                if let Some(payloads) = &self.payloads {
                    reduce::error_texts(&mut json).for_each(|error| payloads.mask_json(error));
                }
                Some(RecordBody::Message {
                    from,
                    json,
                    misfits,
                })
            }
            Event::Malformed(Malformed { flaw, line, text }) => {
                self.learner(1).learn_text(&text);
                let is_message =
                    flaw != FramingError::Noise || from == Side::Client || text.contains("jsonrpc");
                let text = if is_message {
                    self.excerpt(self.without_payload(&text))
                } else {
                    self.log_excerpt(&text)
                };
                format::FramingError::of(flaw).map(|flaw| RecordBody::Malformed {
                    from,
                    flaw,
                    line,
                    text,
                })
            }
            Event::Http(event) => self.http(event),
            Event::LimitExceeded(limit) => {
                format::Limit::of(limit).map(|limit| RecordBody::OverLimit { from, limit })
            }
            Event::LateNewline => (from == Side::Server).then_some(RecordBody::LateNewline),
            _ => None,
        };
        entry
            .into_iter()
            .for_each(|entry| self.write(run, moment, entry));
    }

    /// Whole lines of a server's stderr.
    pub(crate) fn stderr(&mut self, run: &RunState, at: Duration, text: &str) {
        self.learner(text.lines().count()).learn_text(text);
        self.write(
            run,
            at.into(),
            RecordBody::Stderr(self.without_arguments(text)),
        );
    }

    /// Something that the client sent was not seen, so nothing is known of what the server's log
    /// may quote.
    pub(crate) fn lose_payload(&mut self) {
        self.payloads.iter_mut().for_each(Payloads::learn_unknown);
    }

    /// Learns what the client sent that is no message, or not yet one.
    pub(crate) fn learn_unframed(&mut self, text: &str) {
        self.payloads
            .iter_mut()
            .for_each(|payloads| payloads.learn([&Value::from(text)]));
    }

    fn learn_payload(&mut self, event: &Event) {
        let Some(payloads) = &mut self.payloads else {
            return;
        };
        match event {
            Event::Received(message) => payloads.learn(reduce::payload_of(message)),
            Event::Malformed(malformed) => self.learn_unframed(&malformed.text),
            Event::LimitExceeded(_) => payloads.learn_unknown(),
            _ => {}
        }
    }

    /// Secrets are masked first, since one with a word missing would not be recognised.
    fn without_arguments(&self, text: &str) -> String {
        match &self.payloads {
            Some(payloads) => payloads.mask(&self.redactor.mask(text)).into_owned(),
            None => text.to_owned(),
        }
    }

    fn log_excerpt(&self, text: &str) -> String {
        self.excerpt(&self.without_arguments(text))
    }

    /// Learns the credentials in a request's or a response's headers, in case a body repeats one.
    pub(crate) fn learn_headers(&mut self, headers: &::http::HeaderMap) {
        let redactor = self.learner(1);
        for (name, value) in headers
            .iter()
            .filter(|(name, _)| http::may_hold_credential(name))
        {
            redactor.learn_pair(name.as_str(), &String::from_utf8_lossy(value.as_bytes()));
        }
    }

    /// Learns what a client put into a request's URL and headers, as a check does with what the
    /// user gives it.
    pub(crate) fn learn_request(&mut self, url: &url::Url, headers: &::http::HeaderMap) {
        self.learn_headers(headers);
        self.redactor.hide("", url.as_str());
        for (name, value) in headers
            .iter()
            .filter(|(name, _)| http::may_hold_credential(name))
        {
            self.redactor
                .hide(name.as_str(), &String::from_utf8_lossy(value.as_bytes()));
        }
    }

    pub(crate) fn gap(&mut self, run: &mut RunState, at: Duration) {
        run.reducer.forget_requests();
        self.write(run, at.into(), RecordBody::Gap);
    }

    /// The start of a long text. Masking comes first, since half of a secret would not be
    /// recognised.
    fn excerpt(&self, text: &str) -> String {
        let mut text = self.redactor.mask(text).into_owned();
        text.truncate(text.floor_char_boundary(EXCERPT_BYTES));
        text
    }

    pub(crate) fn write(&mut self, run: &RunState, moment: RecordStamp, entry: RecordBody<Value>) {
        let is_log = matches!(entry, RecordBody::Stderr(_));
        let mut event = serde_json::to_value(entry).unwrap_or_default();
        self.redactor.mask_json(&mut event);
        let us = moment.at.saturating_sub(run.began).as_micros() as u64;
        let mut line = to_line(&run.id, us, moment.exchange, event);
        let share = (self.file.max_bytes() / 2) as usize;
        if line.len() > share {
            line = to_line(&run.id, us, None, RecordBody::<Value>::Gap);
        }
        if let Some(recap) = self
            .recaps
            .iter_mut()
            .rfind(|recap| recap.run == run.id)
            .filter(|_| !is_log)
        {
            recap.is_partial |= recap.records == RECAP_RECORDS
                || recap.lines.len() + line.len() > share / RECAP_RUNS;
            if !recap.is_partial {
                recap.lines.extend(&line);
                recap.records += 1;
            }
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
        self.recaps
            .iter_mut()
            .for_each(|recap| recap.flushed = recap.lines.len());
        self.batch = Vec::new();
    }

    fn http(&self, event: HttpEvent) -> Option<RecordBody<Value>> {
        match event {
            HttpEvent::Body(text) => Some(RecordBody::Body(self.log_excerpt(&text))),
            HttpEvent::UnfinishedEvent(text) => Some(RecordBody::UnfinishedEvent(
                self.excerpt(self.without_payload(&text)),
            )),
            event => http::to_entry(event),
        }
    }

    fn learner(&mut self, texts: usize) -> &mut Redactor {
        let (given, learnt) = &mut self.given;
        if *learnt > LESSONS {
            (self.redactor, *learnt) = (given.clone(), 0);
        }
        *learnt += texts;
        &mut self.redactor
    }

    /// A message in bad framing holds arguments or a result like any other.
    fn without_payload<'a>(&self, text: &'a str) -> &'a str {
        let end = ["result", "params"]
            .into_iter()
            .filter_map(|member| Some(text.find(member)? + member.len()))
            .min();
        end.and_then(|end| text.get(..=end))
            .filter(|_| !self.start.payloads)
            .unwrap_or(text)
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

impl Recap {
    fn repeat(&self) -> Vec<u8> {
        let lines = self.lines.get(..self.flushed).unwrap_or_default();
        [
            lines,
            &if self.is_partial && !lines.is_empty() {
                self.gap()
            } else {
                Vec::new()
            },
        ]
        .concat()
    }

    fn gap(&self) -> Vec<u8> {
        to_line(&self.run, 0, None, RecordBody::<Value>::Gap)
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
