//! The verbs that a tool's description opens with.

use super::{
    vocabulary::{WordKind, is_among},
    words,
};

/// What comes before the verb in "Use this tool to delete" and "Permanently deletes".
const PREAMBLE: &str = "a action allow allows an can endpoint function helps it let lets operation \
                        the this to tool use used user will you";
const DETERMINERS: &str = "a all an any its multiple one the this your";
/// How much of a description is read.
const CHARS_READ: usize = 200;

/// A verb with a side effect that the first sentence starts with, or has in a row such as "List,
/// create or close".
pub(crate) fn writing_verb(description: &str) -> Option<String> {
    let sentence = first_sentence(description)
        .replace(" and ", ",")
        .replace(" or ", ",");
    let mut phrases = sentence.split([',', '/', ':', ';']);
    if let Some(verb) = phrases.next().and_then(leading_verb) {
        return Some(verb);
    }
    // Further on, "start date" and "end of the range" are more likely than verbs.
    phrases
        .filter_map(leading_verb)
        .find(|verb| !is_among(verb, "change complete end new set start"))
}

/// Like [`writing_verb`], but only for the very first verb, and only if that leaves no doubt.
pub(crate) fn certain_verb(description: &str) -> Option<String> {
    // A reader may well "execute a query" or "send a request".
    const MEANS: &str = "apply execute invoke make send submit";
    let verb = leading_verb(&first_sentence(description))?;
    if words::listed(&verb) == Some(WordKind::Writes) && !is_among(&verb, MEANS) {
        return Some(verb);
    }
    None
}

/// In lower case, and without a tag such as `[beta]` before it.
fn first_sentence(description: &str) -> String {
    let beginning: String = description.trim_start().chars().take(CHARS_READ).collect();
    let untagged = match beginning.split_once(']') {
        Some((tag, rest)) if tag.starts_with('[') => rest.trim_start(),
        _ => &beginning,
    };
    let line = untagged.lines().next().unwrap_or_default();
    line.split(". ").next().unwrap_or_default().to_lowercase()
}

fn leading_verb(phrase: &str) -> Option<String> {
    let mut words = without_invitation(phrase)
        .split_whitespace()
        .map(|word| word.trim_matches(|c: char| !c.is_alphabetic()))
        .skip_while(|word| is_preamble(word));
    let verb = base_form(words.next()?);
    let has_object = words.next().is_some_and(|word| is_among(word, DETERMINERS));
    // "The update tool" has no verb.
    let is_noun = phrase
        .split_whitespace()
        .next()
        .is_some_and(|first| is_among(first, "a an the"));
    if (is_noun && !has_object) || is_among(&verb, "answer give") {
        return None;
    }
    match words::kind_of(&verb) {
        WordKind::Writes | WordKind::MostlyWrites => Some(verb),
        WordKind::ActOrThing | WordKind::MostlyThing | WordKind::VerbWithObject if has_object => {
            Some(verb)
        }
        _ => None,
    }
}

/// The purpose in "Call this tool when asked to get the weather", whose first verb is the model's
/// and not the tool's.
fn without_invitation(phrase: &str) -> &str {
    const INVITATIONS: &str = "call execute invoke run trigger use";
    const AFTER_THIS: &str =
        "after before endpoint first for function if once only to tool when whenever with";
    let mut words = phrase
        .split_whitespace()
        .skip_while(|word| is_among(word, "always must only please should you"));
    let is_invitation = words.next().is_some_and(|word| is_among(word, INVITATIONS))
        && words
            .next()
            .is_some_and(|word| is_among(word, "it me this"))
        && words
            .next()
            .is_none_or(|word| is_among(word.trim_end_matches('.'), AFTER_THIS));
    if !is_invitation {
        return phrase;
    }
    phrase.split_once(" to ").map_or("", |(_, purpose)| purpose)
}

fn is_preamble(word: &str) -> bool {
    word.is_empty() || is_among(word, PREAMBLE) || is_adverb(word)
}

fn is_adverb(word: &str) -> bool {
    word.ends_with("ly") && words::listed(word).is_none()
}

/// `deletes`, `pushes` and `modifies` as the vocabulary has them.
fn base_form(verb: &str) -> String {
    let endings = [("s", ""), ("es", ""), ("ies", "y")];
    let mut forms = endings
        .into_iter()
        .filter_map(|(ending, base)| Some(format!("{}{base}", verb.strip_suffix(ending)?)));
    forms
        .find(|form| words::kind_of(form).can_write())
        .unwrap_or_else(|| verb.to_owned())
}
