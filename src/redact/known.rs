//! The secrets that have been learnt, and the search for them: whole or in part, plain or in
//! base64.
//!
//! Each spelling of a secret is cut into short pieces. Any long stretch of it holds one of those
//! pieces, so the search looks for pieces and then sees how far the match extends.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use super::spelling::{SecretEncoding, Spelling, base64_word, in_base64};
use crate::base::secrets::{Found, PrivateKind, escapes, given, values};

/// The length of a piece. A shorter secret would match all over, so it is masked only beside its
/// name.
const PIECE: usize = 6;
/// The shortest part of a secret that is masked by itself, as when a server cuts its own log line.
const FRAGMENT: usize = 2 * PIECE;
/// The shortest value that is looked for by itself, and how many of those under a piece's length
/// are.
pub(crate) const SHORTEST: usize = 4;
const MOST_SHORT: usize = 64;
/// So long a part is no coincidence, even if it is made of words.
const LONG_FRAGMENT: usize = 32;
const MOST_REPEATS: usize = 8;
const FILTER_BITS: u32 = 16;

#[derive(Clone, Debug, Default)]
pub(crate) struct KnownSecrets {
    by_value: HashMap<String, usize>,
    secrets: Vec<KnownSecret>,
    /// Words that the user also gave where they are harmless, such as a folder's or a database's
    /// name.
    public: HashSet<String>,
    /// The secrets that are shorter than a piece, and are searched for one by one.
    short: Vec<usize>,
    spellings: Vec<Spelling>,
    /// Where each piece occurs: the index of a spelling, and an offset in it.
    pieces: HashMap<[u8; PIECE], Vec<(usize, usize)>>,
    /// A bit for each piece's hash, which spares nearly every look-up.
    filter: Vec<u64>,
}

/// How much is known of a value that is to be masked.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SecretCertainty {
    /// Nothing, and so it is not known to be harmless.
    Unknown,
    /// It may well be a credential, but nobody is blamed for showing it.
    Suspected,
    /// A credential, by the name that it was given under.
    Named(String),
}

#[derive(Clone, Debug)]
struct KnownSecret {
    value: String,
    certainty: SecretCertainty,
}

impl KnownSecrets {
    pub(crate) fn add(&mut self, certainty: SecretCertainty, value: &str) {
        let (secret, is_new) = self.register(certainty, value);
        if !is_new || !is_distinctive(value) {
            return;
        }
        for text in plain_spellings(value) {
            for encoded in in_base64(&text) {
                self.index(Spelling {
                    text: encoded,
                    form: SecretEncoding::Base64,
                    secret,
                });
            }
            let form = if text.len() < FRAGMENT && values::is_word_or_number(&text) {
                SecretEncoding::Word
            } else {
                SecretEncoding::Plain
            };
            self.index(Spelling { text, form, secret });
        }
        // A URL's parser puts what it takes for a host in lower case.
        if !given::is_made_of_words(value) {
            for text in [value.to_lowercase(), value.to_uppercase()]
                .into_iter()
                .filter(|text| text != value)
            {
                self.index(Spelling {
                    text,
                    form: SecretEncoding::Word,
                    secret,
                });
            }
        }
    }

    /// Adds a value that cannot be masked everywhere, to be masked where it follows one of
    /// `contexts`.
    pub(crate) fn add_after(
        &mut self,
        certainty: SecretCertainty,
        value: &str,
        contexts: impl Iterator<Item = String>,
    ) {
        let (secret, _) = self.register(certainty, value);
        for context in contexts {
            let spelling = Spelling {
                form: SecretEncoding::After(context.len()),
                text: context + value,
                secret,
            };
            if !self.is_indexed(&spelling) {
                self.index(spelling);
            }
        }
    }

    /// Adds a value that is shorter than a piece, such as a PIN, unless other texts are likely to
    /// have it by chance.
    pub(crate) fn add_short(&mut self, certainty: SecretCertainty, value: &str) {
        let is_plain = given::is_common_word(value)
            || certainty == SecretCertainty::Unknown && given::is_made_of_words(value);
        let (secret, _) = self.register(certainty, value);
        let has_room = self.short.len() < MOST_SHORT && !self.short.contains(&secret);
        if (SHORTEST..PIECE).contains(&value.len()) && !is_plain && has_room {
            self.short.push(secret);
        }
    }

    pub(crate) fn add_public(&mut self, word: &str) {
        if word.len() >= SHORTEST && !self.public.contains(word) {
            self.public.insert(word.to_owned());
        }
    }

    pub(crate) fn contains(&self, value: &str) -> bool {
        self.by_value.contains_key(value)
    }

    pub(crate) fn scan<'a>(&'a self, text: &str, found: &mut Vec<Found<'a>>) {
        self.scan_short(text, found);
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
                let Some(kind) = self.judge(spelling, text, &span) else {
                    continue;
                };
                // Another secret may overlap this one, but then its last piece ends later.
                next = next.max(span.end + 1 - PIECE);
                if let SecretEncoding::After(context) = spelling.form {
                    span.start += context;
                }
                if spelling.form == SecretEncoding::Base64 {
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

    fn scan_short(&self, text: &str, found: &mut Vec<Found>) {
        for &secret in &self.short {
            let KnownSecret { value, certainty } = &self.secrets[secret];
            let kind = if *certainty == SecretCertainty::Unknown {
                PrivateKind::HiddenWord
            } else {
                PrivateKind::Suspected
            };
            for (at, _) in text.match_indices(value.as_str()) {
                let span = at..at + value.len();
                if stands_alone(text, &span) && !self.public.contains(value) {
                    found.push(Found { span, kind });
                }
            }
        }
    }

    /// The value's number, and whether it is new. The first name that a value is learnt under
    /// stays.
    fn register(&mut self, certainty: SecretCertainty, value: &str) -> (usize, bool) {
        if let Some(&secret) = self.by_value.get(value) {
            let known = &mut self.secrets[secret].certainty;
            if !matches!(known, SecretCertainty::Named(_)) {
                *known = certainty.max(known.clone());
            }
            return (secret, false);
        }
        self.by_value.insert(value.to_owned(), self.secrets.len());
        self.secrets.push(KnownSecret {
            value: value.to_owned(),
            certainty,
        });
        (self.secrets.len() - 1, true)
    }

    fn is_indexed(&self, spelling: &Spelling) -> bool {
        let Some(piece) = spelling.text.as_bytes().last_chunk() else {
            return false;
        };
        let Some(places) = self.pieces.get(piece) else {
            return false;
        };
        places
            .iter()
            .any(|&(index, _)| self.spellings[index].text == spelling.text)
    }

    fn index(&mut self, spelling: Spelling) {
        self.filter.resize((1 << FILTER_BITS) / 64, 0);
        let bytes = spelling.text.as_bytes();
        let last = bytes.len().saturating_sub(PIECE);
        for offset in (0..last).step_by(PIECE).chain([last]) {
            let Some(piece) = bytes[offset..].first_chunk() else {
                continue;
            };
            let (word, bit) = filter_slot(piece);
            self.filter[word] |= bit;
            let places = self.pieces.entry(*piece).or_default();
            // A long value may repeat one piece without end, and each place costs a comparison in
            // every search.
            if places
                .iter()
                .nth_back(MOST_REPEATS - 1)
                .is_none_or(|(index, _)| *index != self.spellings.len())
            {
                places.push((self.spellings.len(), offset));
            }
        }
        self.spellings.push(spelling);
    }

    fn places_of(&self, piece: &[u8; PIECE]) -> &[(usize, usize)] {
        let (word, bit) = filter_slot(piece);
        if self.filter[word] & bit == 0 {
            &[]
        } else {
            self.pieces.get(piece).map_or(&[], Vec::as_slice)
        }
    }

    fn judge(
        &self,
        spelling: &Spelling,
        text: &str,
        span: &Range<usize>,
    ) -> Option<PrivateKind<'_>> {
        if !is_match(spelling, text, span) {
            return None;
        }
        let KnownSecret { value, certainty } = &self.secrets[spelling.secret];
        let is_whole = span.len() == spelling.text.len();
        let is_unmistakable = matches!(
            spelling.form,
            SecretEncoding::Plain | SecretEncoding::Base64
        );
        let is_public = self.public.contains(value);
        match certainty {
            SecretCertainty::Unknown if is_public => None,
            SecretCertainty::Unknown if matches!(spelling.form, SecretEncoding::After(_)) => {
                Some(PrivateKind::HiddenWord)
            }
            SecretCertainty::Unknown => judge_unknown(text, span, is_whole),
            SecretCertainty::Named(name) if is_whole && !is_public && is_unmistakable => {
                Some(PrivateKind::Given(name))
            }
            _ => Some(PrivateKind::Suspected),
        }
    }
}

/// Whether `value` can be masked wherever it stands, without masking what only happens to be the
/// same.
pub(crate) fn is_distinctive(value: &str) -> bool {
    value.len() >= PIECE && !values::is_default_password(value) && !given::is_common_word(value)
}

/// `value` itself, decoded, as in a form, and as shells quote it. Each spelling comes once.
fn plain_spellings(value: &str) -> Vec<String> {
    let mut spellings: Vec<String> = escapes::readings(value).collect();
    spellings.push(value.to_owned());
    spellings.push(value.replace(' ', "+"));
    for quote in [r"'\''", "''", r#"'"'"'"#] {
        spellings.push(value.replace('\'', quote));
    }
    spellings.sort_unstable();
    spellings.dedup();
    spellings
}

/// Whether `span`, where `text` equals all or a part of `spelling`, is more than a coincidence.
fn is_match(spelling: &Spelling, text: &str, span: &Range<usize>) -> bool {
    let is_whole = span.len() == spelling.text.len();
    match spelling.form {
        SecretEncoding::After(_) => is_whole && !is_alphanumeric_at(text, span.end),
        SecretEncoding::Word if is_whole => {
            !is_alphanumeric_at(text, span.start.wrapping_sub(1))
                && !is_alphanumeric_at(text, span.end)
        }
        _ if is_whole || span.len() >= LONG_FRAGMENT => true,
        // The words of a pass phrase, such as a project's name, are no secret by themselves.
        _ => span.len() >= FRAGMENT && !values::is_phrase(&text.as_bytes()[span.clone()]),
    }
}

fn is_alphanumeric_at(text: &str, at: usize) -> bool {
    text.as_bytes()
        .get(at)
        .is_some_and(u8::is_ascii_alphanumeric)
}

/// A value that reads as words is hidden only where it stands whole and alone: `notes` is not in
/// `list_notes`.
fn judge_unknown(text: &str, span: &Range<usize>, is_whole: bool) -> Option<PrivateKind<'static>> {
    let span = text.floor_char_boundary(span.start)..text.ceil_char_boundary(span.end);
    if span.len() >= LONG_FRAGMENT || !given::is_made_of_words(&text[span.clone()]) {
        return Some(PrivateKind::Hidden);
    }
    if is_whole && stands_alone(text, &span) {
        return Some(PrivateKind::HiddenWord);
    }
    None
}

fn stands_alone(text: &str, span: &Range<usize>) -> bool {
    !text[..span.start].ends_with(joins_word) && !text[span.end..].starts_with(joins_word)
}

fn joins_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn filter_slot(piece: &[u8; PIECE]) -> (usize, u64) {
    let mut bytes = [0; 8];
    bytes[..PIECE].copy_from_slice(piece);
    let hash = u64::from_le_bytes(bytes).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - FILTER_BITS);
    ((hash / 64) as usize, 1 << (hash % 64))
}
