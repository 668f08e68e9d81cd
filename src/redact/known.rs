//! The secrets that have been learnt, and the search for them: whole or in part, plain or in base64.
//!
//! Each spelling of a secret is cut into short pieces. Any long stretch of it holds one of those pieces,
//! so the search looks for pieces and then sees how far the match extends.

use std::{collections::HashMap, ops::Range};

use base64::{Engine, engine::general_purpose as alphabets};

use super::{Found, Kind, escapes, is_alphanumeric_or, run_length, run_length_back, values};

/// The length of a piece. A shorter secret would match all over, so it is masked only beside its name.
const PIECE: usize = 6;
/// The shortest part of a secret that is masked by itself, as when a server cuts its own log line.
const FRAGMENT: usize = 2 * PIECE;
const FILTER_BITS: u32 = 16;

#[derive(Clone, Debug, Default)]
pub struct Known {
    by_value: HashMap<String, usize>,
    /// For each secret, the name that it was given under, unless it is only suspected.
    names: Vec<Option<String>>,
    spellings: Vec<Spelling>,
    /// Where each piece occurs: the index of a spelling, and an offset in it.
    pieces: HashMap<[u8; PIECE], Vec<(usize, usize)>>,
    /// A bit for each piece's hash, which spares nearly every look-up.
    filter: Vec<u64>,
}

#[derive(Clone, Debug)]
struct Spelling {
    text: String,
    form: Form,
    secret: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    Plain,
    /// A short word or number, which may well be in a text for another reason.
    Word,
    Base64,
}

impl Known {
    /// Without a name, the value is masked but nobody is blamed for showing it.
    pub fn add(&mut self, name: Option<&str>, value: &str) {
        if let Some(&secret) = self.by_value.get(value) {
            self.names[secret] = self.names[secret].take().or_else(|| name.map(str::to_owned));
            return;
        }
        let secret = self.names.len();
        self.by_value.insert(value.to_owned(), secret);
        self.names.push(name.map(str::to_owned));
        if value.len() < PIECE || values::is_default_password(value) {
            return;
        }
        let mut spellings = Vec::new();
        for text in escapes::readings(value).chain([value.to_owned(), value.replace(' ', "+")]) {
            spellings.extend(in_base64(&text).map(|encoded| (encoded, Form::Base64)));
            let is_word = text.len() < FRAGMENT && values::is_word_or_number(&text);
            spellings.push((text, if is_word { Form::Word } else { Form::Plain }));
        }
        spellings.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        spellings.dedup();
        spellings.into_iter().for_each(|(text, form)| self.index(Spelling { text, form, secret }));
    }

    pub fn contains(&self, value: &str) -> bool {
        self.by_value.contains_key(value)
    }

    pub fn scan<'a>(&'a self, text: &str, found: &mut Vec<Found<'a>>) {
        if self.spellings.is_empty() {
            return;
        }
        let mut at = 0;
        let mut last_word = 0..0;
        while let Some(piece) = text.as_bytes().get(at..).and_then(<[u8]>::first_chunk) {
            let mut next = at + 1;
            for &(index, offset) in self.places_of(piece) {
                let spelling = &self.spellings[index];
                let mut span = spelling.matching(offset, text, at);
                let Some(kind) = self.judge(spelling, text, &span) else { continue };
                // Another secret may overlap this one, but then its last piece ends later.
                next = next.max(span.end + 1 - PIECE);
                if spelling.form == Form::Base64 {
                    if span.start < last_word.start || last_word.end < span.end {
                        last_word = base64_word(text, span);
                    }
                    span = last_word.clone();
                }
                found.push(Found {
                    span: text.floor_char_boundary(span.start)..text.ceil_char_boundary(span.end),
                    kind,
                });
            }
            at = next;
        }
    }

    fn index(&mut self, spelling: Spelling) {
        self.filter.resize((1 << FILTER_BITS) / 64, 0);
        let bytes = spelling.text.as_bytes();
        let last = bytes.len().saturating_sub(PIECE);
        for offset in (0..last).step_by(PIECE).chain([last]) {
            let Some(piece) = bytes[offset..].first_chunk() else { continue };
            let (word, bit) = filter_slot(piece);
            self.filter[word] |= bit;
            self.pieces.entry(*piece).or_default().push((self.spellings.len(), offset));
        }
        self.spellings.push(spelling);
    }

    fn places_of(&self, piece: &[u8; PIECE]) -> &[(usize, usize)] {
        let (word, bit) = filter_slot(piece);
        if self.filter[word] & bit == 0 { &[] } else { self.pieces.get(piece).map_or(&[], Vec::as_slice) }
    }

    fn judge(&self, spelling: &Spelling, text: &str, span: &Range<usize>) -> Option<Kind<'_>> {
        if span.len() < spelling.text.len() {
            // The words of a pass phrase, such as a project's name, are no secret by themselves.
            let is_telling = span.len() >= FRAGMENT && !values::is_phrase(&text.as_bytes()[span.clone()]);
            return is_telling.then_some(Kind::Suspected);
        }
        if spelling.form == Form::Word {
            let touches = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_alphanumeric);
            let stands_alone = !touches(span.start.wrapping_sub(1)) && !touches(span.end);
            return stands_alone.then_some(Kind::Suspected);
        }
        Some(self.names[spelling.secret].as_deref().map_or(Kind::Suspected, Kind::Given))
    }
}

impl Spelling {
    /// The longest stretch of `text` around `at` that equals this spelling around `offset`.
    fn matching(&self, offset: usize, text: &str, at: usize) -> Range<usize> {
        let ((own_head, own_tail), (head, tail)) =
            (self.text.as_bytes().split_at(offset), text.as_bytes().split_at(at));
        let before = own_head.iter().rev().zip(head.iter().rev()).take_while(|(a, b)| a == b).count();
        let after = own_tail.iter().zip(tail).take_while(|(a, b)| a == b).count();
        at - before..at + after
    }
}

fn filter_slot(piece: &[u8; PIECE]) -> (usize, u64) {
    let mut bytes = [0; 8];
    bytes[..PIECE].copy_from_slice(piece);
    let hash = u64::from_le_bytes(bytes).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - FILTER_BITS);
    ((hash / 64) as usize, 1 << (hash % 64))
}

/// The characters that depend on `secret` alone, at each of the three offsets that it can have in encoded data.
fn in_base64(secret: &str) -> impl Iterator<Item = String> {
    (0..3).flat_map(move |offset: usize| {
        let data = [&[0; 2][..offset], secret.as_bytes()].concat();
        let own = (offset * 4).div_ceil(3)..data.len() * 4 / 3;
        [alphabets::STANDARD_NO_PAD, alphabets::URL_SAFE_NO_PAD]
            .map(|alphabet| alphabet.encode(&data).get(own.clone()).unwrap_or_default().to_owned())
    })
}

/// The whole encoded word around `span`: the characters at its edges hold a few bits of the secret too.
fn base64_word(text: &str, span: Range<usize>) -> Range<usize> {
    let is_part = |byte| is_alphanumeric_or(byte, b"+/-_");
    let end = span.end + run_length(&text[span.end..], is_part);
    span.start - run_length_back(&text[..span.start], is_part)..end + run_length(&text[end..], |byte| byte == b'=')
}
