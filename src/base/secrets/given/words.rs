//! Tells words from strings that were drawn at random, and the field's everyday words from all
//! others.

use super::{ValueRole, letters::is_pronounceable, names::is_any};
use crate::base::WordSet;

/// Words that are shown wherever they stand: modes, levels, commands, products, and the glue of
/// sentences.
static VOCABULARY: WordSet = WordSet::new(include_str!("vocabulary.txt"));

/// No word is longer, and one that is no longer than `ACRONYM` needs no vowel.
const LONGEST: usize = 24;
const ACRONYM: usize = 4;

pub(crate) fn is_common_word(word: &str) -> bool {
    VOCABULARY.has_in_any_number(word)
}

/// Whether `text` is put together from the vocabulary alone: `read-only`, `eu-central-1`,
/// `streamableHttp`.
pub(crate) fn is_common(text: &str) -> bool {
    let mut tokens = text.split(['-', '_', '.', ' ', '/', super::references::BLANK]);
    if !tokens
        .clone()
        .all(|token| is_filler(token) || is_known(token))
    {
        return false;
    }
    text.len() <= 2 || is_locale(text) || tokens.any(|token| !token.is_empty() && is_known(token))
}

/// `eu` and `1` in `eu-central-1`.
fn is_filler(token: &str) -> bool {
    token.len() <= 2 && token.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

fn is_known(token: &str) -> bool {
    is_common_word(token) || humps(token).all(is_common_word)
}

/// Whether `text` is a name that a person made up: `acme-prod`, `context7`, `WideWorldImporters`.
pub(crate) fn is_made_of_words(text: &str) -> bool {
    let mut acronyms = 0;
    let mut words = 0;
    for token in text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|token| !token.is_empty())
    {
        match WordToken::of(token) {
            WordToken::Word => words += 1,
            WordToken::Number => {}
            WordToken::Acronym => acronyms += 1,
            WordToken::Random => return false,
        }
    }
    acronyms <= words + 2 && !is_grouped(text) && !super::values::is_uuid(text)
}

/// Licence keys and app passwords are groups of four, each of which could be a word or an acronym.
pub(crate) fn is_grouped(text: &str) -> bool {
    let mut groups = text.split(['-', ' ']);
    groups.clone().count() > 2 && groups.all(|group| group.len() == 4 && !is_common_word(group))
}

/// Whether some word of `text` is in the vocabulary.
pub(crate) fn has_common_word(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphabetic())
        .flat_map(humps)
        .any(|word| word.len() > 1 && is_common_word(word))
}

/// Whether `text` can be the name of a variable, an option, a header or a field.
pub(crate) fn is_name(text: &str) -> bool {
    let is_abbreviated = !is_mixed_case(text)
        && (has_common_word(text) || ValueRole::of(text, ValueRole::Unknown) != ValueRole::Unknown)
        && !super::values::is_random(text);
    text.contains(char::is_alphabetic)
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || "-_. ".contains(c))
        && (is_abbreviated || is_made_of_words(text))
}

/// A run of letters and digits.
enum WordToken {
    Word,
    Number,
    /// Too short to tell.
    Acronym,
    Random,
}

impl WordToken {
    fn of(token: &str) -> Self {
        if is_common_word(token) || !token.is_ascii() && token.chars().all(char::is_alphabetic) {
            return Self::Word;
        }
        if token.bytes().all(|byte| byte.is_ascii_digit()) {
            return if token.len() <= 10 {
                Self::Number
            } else {
                Self::Random
            };
        }
        if token.len() <= ACRONYM {
            return if is_sayable(token) && humps(token).count() == 1 {
                Self::Word
            } else {
                Self::Acronym
            };
        }
        if !has_odd_numbers(token) && reads_as_words(token) {
            Self::Word
        } else {
            Self::Random
        }
    }
}

/// Whether `token` has more numbers than a name would, or a longer one.
fn has_odd_numbers(token: &str) -> bool {
    let mut numbers = token
        .split(|c: char| !c.is_ascii_digit())
        .filter(|number| !number.is_empty());
    // `Summer2024` is how people make passwords, and `neo4j` or `auth0Token` how they name things.
    let is_identifier = token.starts_with(char::is_lowercase) && has_common_word(token);
    let most_numbers = if is_mixed_case(token) && !is_identifier {
        0
    } else {
        1
    };
    numbers.clone().count() > most_numbers || numbers.any(|number| number.len() > 4)
}

/// Whether the parts between the digits and the humps of `token` are words, but for one short part.
fn reads_as_words(token: &str) -> bool {
    let mut parts = token.split(|c: char| c.is_ascii_digit()).flat_map(humps);
    let mut odd_parts = parts.clone().filter(|part| !is_word(part));
    let is_sound = odd_parts.clone().count() <= 1 && odd_parts.all(|part| part.len() < ACRONYM);
    let count = parts.clone().count();
    let is_choppy = count > 2 && token.len() < 3 * count;
    is_sound && parts.any(is_word) && !is_choppy
}

fn is_word(part: &str) -> bool {
    part.len() > 1 && (is_common_word(part) || is_sayable(part))
}

/// Whether `word` could be said, by itself or as two words run together: `healthcheck`, `influxdb`.
fn is_sayable(word: &str) -> bool {
    if word.len() > LONGEST || !word.is_ascii() {
        return false;
    }
    is_pronounceable(word) || (2..word.len()).any(|at| is_compound(&word[..at], &word[at..]))
}

fn is_compound(head: &str, tail: &str) -> bool {
    is_common_word(head) && is_common_word(tail)
        || is_any(tail, &["db", "js"]) && is_pronounceable(head)
}

/// The words of `readOnly` or `HTTPServer`.
pub(crate) fn humps(mut rest: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let end = (1..rest.len())
            .find(|&at| starts_hump(rest.as_bytes(), at))
            .unwrap_or(rest.len());
        let (word, tail) = rest.split_at(end);
        rest = tail;
        Some(word)
    })
}

/// Whether a new word starts at `at`, which is not 0.
fn starts_hump(bytes: &[u8], at: usize) -> bool {
    let ends_acronym = at > 1 && bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
    bytes[at].is_ascii_uppercase() && (bytes[at - 1].is_ascii_lowercase() || ends_acronym)
}

/// `en-US`, `de_DE`.
fn is_locale(text: &str) -> bool {
    text.len() == 5
        && text
            .split(['-', '_'])
            .all(|part| part.len() == 2 && part.chars().all(char::is_alphabetic))
}

fn is_mixed_case(text: &str) -> bool {
    text.contains(char::is_lowercase) && text.contains(char::is_uppercase)
}
