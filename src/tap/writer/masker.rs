//! Learns what must stay out of a recording, and masks it: secrets, and the client's payloads.

use ::http::HeaderMap;
use serde_json::Value;
use url::Url;

use crate::{
    evidence::Event,
    recording::{http, reduce},
    redact::{Payloads, Redactor},
};

/// How many texts the redactor learns from before it starts afresh. Some servers log a new token on
/// every line.
const MOST_TEXTS: usize = 4096;
const EXCERPT_BYTES: usize = 4 << 10;

pub(crate) struct Masker {
    redactor: Redactor,
    /// What the redactor knew at the start.
    given: Redactor,
    /// How many texts it has learnt from since.
    texts_learnt: usize,
    /// What the client has sent of late, unless that is recorded anyway. Servers log it, and quote
    /// it in errors.
    payloads: Option<Payloads>,
}

impl Masker {
    pub(super) fn new(redactor: Redactor, payloads: Option<Payloads>) -> Self {
        Self {
            given: redactor.clone(),
            redactor,
            texts_learnt: 0,
            payloads,
        }
    }

    /// Something that the client sent was not seen, so nothing is known of what the server's log
    /// may quote.
    pub(crate) fn lose_payload(&mut self) {
        if let Some(payloads) = &mut self.payloads {
            payloads.learn_unknown();
        }
    }

    /// Learns what the client sent that is no message, or not yet one.
    pub(crate) fn learn_unframed(&mut self, text: &str) {
        if let Some(payloads) = &mut self.payloads {
            payloads.learn([&Value::from(text)]);
        }
    }

    /// Learns the credentials in a request's or a response's headers, in case a body repeats one.
    pub(crate) fn learn_headers(&mut self, headers: &HeaderMap) {
        let redactor = self.learner(1);
        for (name, value) in headers {
            if http::may_hold_credential(name) {
                redactor.learn_pair(name.as_str(), &String::from_utf8_lossy(value.as_bytes()));
            }
        }
    }

    /// Learns what a client put into a request's URL and headers, as a check does with what the
    /// user gives it.
    pub(crate) fn learn_request(&mut self, url: &Url, headers: &HeaderMap) {
        self.learn_headers(headers);
        self.redactor.hide("", url.as_str());
        for (name, value) in headers {
            if http::may_hold_credential(name) {
                self.redactor
                    .hide(name.as_str(), &String::from_utf8_lossy(value.as_bytes()));
            }
        }
    }

    /// For an event of the client's.
    pub(super) fn learn_payload(&mut self, event: &Event) {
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

    /// `lines` is how much it counts towards [`MOST_TEXTS`].
    pub(super) fn learn_text(&mut self, text: &str, lines: usize) {
        self.learner(lines).learn_text(text);
    }

    /// Keeps a name from being taken for a secret, even after a fresh start.
    pub(super) fn show(&mut self, name: &str) {
        self.redactor.show(name);
        self.given.show(name);
    }

    pub(super) fn mask_secrets(&self, json: &mut Value) {
        self.redactor.mask_json(json);
    }

    /// Masks the payloads that a message's errors quote.
    pub(super) fn mask_errors(&self, message: &mut Value) {
        let Some(payloads) = &self.payloads else {
            return;
        };
        for error in reduce::error_texts(message) {
            payloads.mask_json(error);
        }
    }

    /// Secrets are masked first, since one with a word missing would not be recognised.
    pub(super) fn without_arguments(&self, text: &str) -> String {
        match &self.payloads {
            Some(payloads) => payloads.mask(&self.redactor.mask(text)).into_owned(),
            None => text.to_owned(),
        }
    }

    pub(super) fn log_excerpt(&self, text: &str) -> String {
        self.excerpt(&self.without_arguments(text))
    }

    pub(super) fn message_excerpt(&self, text: &str) -> String {
        self.excerpt(self.without_payload(text))
    }

    /// The start of a long text. Masking comes first, since half of a secret would not be
    /// recognised.
    fn excerpt(&self, text: &str) -> String {
        let mut text = self.redactor.mask(text).into_owned();
        text.truncate(text.floor_char_boundary(EXCERPT_BYTES));
        text
    }

    /// A message in bad framing holds arguments or a result like any other.
    fn without_payload<'a>(&self, text: &'a str) -> &'a str {
        if self.payloads.is_none() {
            return text;
        }
        let end = ["result", "params"]
            .into_iter()
            .filter_map(|member| Some(text.find(member)? + member.len()))
            .min();
        end.and_then(|end| text.get(..=end)).unwrap_or(text)
    }

    /// The redactor, which is about to learn from this many texts.
    fn learner(&mut self, texts: usize) -> &mut Redactor {
        if self.texts_learnt > MOST_TEXTS {
            self.redactor = self.given.clone();
            self.texts_learnt = 0;
        }
        self.texts_learnt += texts;
        &mut self.redactor
    }
}
