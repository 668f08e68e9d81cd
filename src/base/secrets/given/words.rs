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
    let is_filler = |token: &str| token.len() <= 2 && token.is_ascii();
    let is_known = |token: &str| is_common_word(token) || humps(token).all(is_common_word);
    let tokens = || text.split(['-', '_', '.', ' ', '/', super::references::BLANK]);
    tokens().all(|token| is_filler(token) && is_alphanumeric(token) || is_known(token))
        && (text.len() <= 2
            || is_locale(text)
            || tokens().any(|token| !token.is_empty() && is_known(token)))
}

/// Whether `text` is a name that a person made up: `acme-prod`, `context7`, `WideWorldImporters`.
pub(crate) fn is_made_of_words(text: &str) -> bool {
    let (mut acronyms, mut words) = (0, 0);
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
    let groups = || text.split(['-', ' ']);
    groups().count() > 2 && groups().all(|group| group.len() == 4 && !is_common_word(group))
}

/// Whether some word of `text` is in the vocabulary.
pub(crate) fn has_common_word(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphabetic())
        .flat_map(humps)
        .any(|word| word.len() > 1 && is_common_word(word))
}

/// Whether `text` can be the name of a variable, an option, a header or a field.
pub(crate) fn is_name(text: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || "-_. ".contains(c);
    let is_one_case = !(text.contains(char::is_lowercase) && text.contains(char::is_uppercase));
    let is_abbreviated = is_one_case
        && (has_common_word(text) || ValueRole::of(text, ValueRole::Unknown) != ValueRole::Unknown)
        && !super::values::is_random(text);
    text.contains(char::is_alphabetic)
        && text.chars().all(is_part)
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
        let numbers = token
            .split(|c: char| !c.is_ascii_digit())
            .filter(|number| !number.is_empty());
        let is_mixed_case =
            token.contains(char::is_lowercase) && token.contains(char::is_uppercase);
        // `Summer2024` is how people make passwords, and `neo4j` or `auth0Token` how they name
        // things.
        let is_identifier = token.starts_with(char::is_lowercase) && has_common_word(token);
        let most_numbers = if is_mixed_case && !is_identifier {
            0
        } else {
            1
        };
        if numbers.clone().count() > most_numbers || numbers.clone().any(|number| number.len() > 4)
        {
            return Self::Random;
        }
        let parts = || token.split(|c: char| c.is_ascii_digit()).flat_map(humps);
        let is_word = |part: &str| part.len() > 1 && (is_common_word(part) || is_sayable(part));
        let odd_parts = parts().filter(|part| !is_word(part));
        let is_sound =
            odd_parts.clone().count() <= 1 && odd_parts.clone().all(|part| part.len() < ACRONYM);
        let is_choppy = parts().count() > 2 && token.len() < 3 * parts().count();
        if is_sound && parts().any(is_word) && !is_choppy {
            Self::Word
        } else {
            Self::Random
        }
    }
}

/// Whether `word` could be said, by itself or as two words run together: `healthcheck`, `influxdb`.
fn is_sayable(word: &str) -> bool {
    if word.len() > LONGEST || !word.is_ascii() {
        return false;
    }
    let is_compound = |at: usize| {
        let (head, tail) = word.split_at(at);
        is_common_word(head) && is_common_word(tail)
            || is_any(tail, &["db", "js"]) && is_pronounceable(head)
    };
    is_pronounceable(word) || (2..word.len()).any(is_compound)
}

/// The words of `readOnly` or `HTTPServer`.
fn humps(mut rest: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        let bytes = rest.as_bytes();
        let starts_word = |at: &usize| {
            let ends_acronym = *at > 1 && bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            bytes[*at].is_ascii_uppercase() && (bytes[at - 1].is_ascii_lowercase() || ends_acronym)
        };
        let word;
        (word, rest) = rest.split_at((1..bytes.len()).find(starts_word).unwrap_or(bytes.len()));
        Some(word).filter(|word| !word.is_empty())
    })
}

/// `en-US`, `de_DE`.
fn is_locale(text: &str) -> bool {
    text.len() == 5
        && text
            .split(['-', '_'])
            .all(|part| part.len() == 2 && part.chars().all(char::is_alphabetic))
}

fn is_alphanumeric(token: &str) -> bool {
    token.bytes().all(|byte| byte.is_ascii_alphanumeric())
}
