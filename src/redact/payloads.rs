//! Hides what a server repeats of the payloads that it was sent, in memory that does not grow.
//!
//! A log may quote an argument in part, escaped, in another case or over several lines, so the
//! search is by word. A rare word is hidden by itself. An everyday word, which errors have too, is
//! hidden beside its old neighbour.

use std::{
    borrow::Cow,
    hash::{BuildHasher, RandomState},
    ops::Range,
};

use serde_json::Value;

use super::replace;
use crate::{
    base::secrets::{Found, PrivateKind, escapes, given, merged},
    mcp::ECHO_MARKER,
};

/// A generation ends after this many messages or marks. Two are kept, so at least one whole one is
/// remembered.
const MESSAGES: usize = 500;
const MARKS: usize = 200_000;
/// The size of a generation's Bloom filter. One that overflows hides too much, and never too
/// little.
const BITS: usize = 1 << 23;
const PROBES: usize = 4;
/// A rare word that was cut short is known by this many characters at either end.
const END: usize = 5;

#[derive(Default)]
pub(crate) struct Payloads {
    /// The current generation, and the one before.
    generations: [Generation; 2],
    hasher: RandomState,
}

#[derive(Default)]
struct Generation {
    bits: Vec<u64>,
    messages: usize,
    marks: usize,
}

/// Something to recognise, with its words in lower case.
#[derive(Hash)]
enum PayloadMark<'a> {
    Word(&'a str),
    Start(&'a str),
    End(&'a str),
    Neighbours(&'a str, &'a str),
    /// A value's first word, after the last word of its name.
    Named(&'a str, &'a str),
}

impl Payloads {
    /// Learns the payloads of one message.
    pub(crate) fn learn<'a>(&mut self, payloads: impl IntoIterator<Item = &'a Value>) {
        let mut payloads = payloads.into_iter().peekable();
        if payloads.peek().is_some() {
            self.begin_message();
            for payload in payloads {
                self.learn_json("", payload);
            }
        }
    }

    /// For a message that could not be read. Every word is hidden for as long as it would have been
    /// remembered.
    pub(crate) fn learn_unknown(&mut self) {
        self.begin_message();
        self.generations[0].bits.fill(u64::MAX);
    }

    pub(crate) fn mask<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.generations[0].bits.is_empty() {
            return text.into();
        }
        let found = escapes::search(text, &|text, found| self.scan(text, found));
        replace(text, 0..text.len(), &merged(found))
    }

    /// [`Self::mask`] for every string in `json`. A number that was sent becomes 0.
    pub(crate) fn mask_json(&self, json: &mut Value) {
        match json {
            Value::String(text) => *text = self.mask(text).into_owned(),
            Value::Array(items) => {
                for item in items {
                    self.mask_json(item);
                }
            }
            Value::Object(members) => {
                for member in members.values_mut() {
                    self.mask_json(member);
                }
            }
            Value::Number(number) if matches!(self.mask(&number.to_string()), Cow::Owned(_)) => {
                *json = 0.into()
            }
            _ => {}
        }
    }

    fn begin_message(&mut self) {
        let current = &self.generations[0];
        if current.bits.is_empty() || current.messages >= MESSAGES || current.marks >= MARKS {
            self.generations.swap(0, 1);
            self.generations[0] = Generation {
                bits: vec![0; BITS / 64],
                ..Generation::default()
            };
        }
        self.generations[0].messages += 1;
    }

    fn learn_json(&mut self, name: &str, json: &Value) {
        match json {
            Value::Object(members) => {
                for (name, value) in members {
                    self.learn_json(name, value);
                }
            }
            Value::Array(items) => {
                for item in items {
                    self.learn_json(name, item);
                }
            }
            Value::String(text) if text != ECHO_MARKER => self.learn_text(name, text),
            Value::Number(number) => self.learn_text(name, &number.to_string()),
            _ => {}
        }
    }

    fn learn_text(&mut self, name: &str, text: &str) {
        let name = words(name).last().map(|(_, word)| word).unwrap_or_default();
        let mut before: Option<Cow<str>> = None;
        for (_, word) in words(text) {
            match &before {
                Some(before) => self.insert(&PayloadMark::Neighbours(before, &word)),
                None => self.insert(&PayloadMark::Named(&name, &word)),
            }
            if is_rare(&word) {
                for mark in marks_of(&word) {
                    self.insert(&mark);
                }
            }
            before = Some(word);
        }
    }

    fn scan(&self, text: &str, found: &mut Vec<Found>) {
        let mut last: Option<(Range<usize>, Cow<str>)> = None;
        for (span, word) in words(text).filter(|(span, _)| !is_mask(text, span)) {
            let (last_span, before) = last.unwrap_or_default();
            if !before.is_empty() && self.has(&PayloadMark::Neighbours(&before, &word)) {
                // What is between them goes too, unless that would join two lines.
                let is_one_line = !text[last_span.end..span.start].contains('\n');
                let end = if is_one_line { span.end } else { last_span.end };
                found.push(hidden(last_span.start..end));
                found.push(hidden(span.clone()));
            } else if self.has(&PayloadMark::Named(&before, &word))
                || is_rare(&word) && marks_of(&word).any(|mark| self.has(&mark))
            {
                found.push(hidden(span.clone()));
            }
            last = Some((span, word));
        }
    }

    fn insert(&mut self, mark: &PayloadMark) {
        let slots = self.slots(mark);
        let current = &mut self.generations[0];
        for slot in slots {
            current.bits[slot / 64] |= 1 << (slot % 64);
        }
        current.marks += 1;
    }

    fn has(&self, mark: &PayloadMark) -> bool {
        let slots = self.slots(mark);
        self.generations
            .iter()
            .any(|generation| slots.iter().all(|&slot| generation.is_set(slot)))
    }

    fn slots(&self, mark: &PayloadMark) -> [usize; PROBES] {
        let hash = self.hasher.hash_one(mark);
        let step = (hash >> 32) | 1;
        std::array::from_fn(|probe| (hash.wrapping_add(probe as u64 * step) % BITS as u64) as usize)
    }
}

impl Generation {
    fn is_set(&self, slot: usize) -> bool {
        self.bits
            .get(slot / 64)
            .is_some_and(|word| word & (1 << (slot % 64)) != 0)
    }
}

fn hidden(span: Range<usize>) -> Found<'static> {
    Found {
        span,
        kind: PrivateKind::Hidden,
    }
}

/// Each run of letters and digits, in lower case.
fn words(text: &str) -> impl Iterator<Item = (Range<usize>, Cow<'_, str>)> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(move |word| {
            let start = word.as_ptr().addr() - text.as_ptr().addr();
            let lower = if word.contains(char::is_uppercase) {
                word.to_lowercase().into()
            } else {
                word.into()
            };
            (start..start + word.len(), lower)
        })
}

/// The marks of a rare word. A word that could be said gets none for its ends, which many other
/// words share.
fn marks_of(word: &str) -> impl Iterator<Item = PayloadMark<'_>> {
    let start = word
        .char_indices()
        .nth(END)
        .map_or(word, |(at, _)| &word[..at]);
    let end = word
        .char_indices()
        .nth_back(END - 1)
        .map_or(word, |(at, _)| &word[at..]);
    let has_ends = word.len() >= END
        && !(word.is_ascii()
            && word.bytes().all(|byte| byte.is_ascii_alphabetic())
            && given::is_made_of_words(word));
    [
        PayloadMark::Word(word),
        PayloadMark::Start(start),
        PayloadMark::End(end),
    ]
    .into_iter()
    .take(if has_ends { 3 } else { 1 })
}

fn is_rare(word: &str) -> bool {
    word.len() > 2 && !given::is_common_word(word)
}

/// Whether the word at `span` is that of a mask, such as `<secret>`.
fn is_mask(text: &str, span: &Range<usize>) -> bool {
    let whole = text.get(span.start.saturating_sub(1)..span.end + 1);
    [
        PrivateKind::Suspected,
        PrivateKind::Hidden,
        PrivateKind::Email,
        PrivateKind::Home,
    ]
    .iter()
    .any(|kind| whole == Some(kind.mask()))
}
