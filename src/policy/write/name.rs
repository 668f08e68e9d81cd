//! What a tool's name says that it does, in whatever order its words stand.
//!
//! A word that can write is taken for the verb, unless the words around it show that it is a noun:
//! it is the object of a reading verb before it (`get_commit`) or after it (`commit_get`), or it
//! only says what a report is about (`commit_history`).

use super::{
    vocabulary::{KEEPERS, READABLES, SETTERS, WordKind, is_among},
    words::{self, NameWord},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum NameMeaning {
    /// This word is a verb with a side effect.
    Writes(String),
    /// This word may be such a verb. `readOnlyHint` can settle that it is not.
    MayWrite(String),
    Reads,
    /// The name has no verb that is known, as in `weather`.
    Silent,
}

/// How a word that can write is used in one name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum WordRole {
    Verb,
    Unclear,
    Noun,
}

const MOVES: &str = "go goto jump";

pub(crate) fn meaning(name: &str) -> NameMeaning {
    let mut words = words::of_name(name);
    if finds_a_symbol(&words) {
        words.retain(|word| !is_among(&word.text, MOVES));
    }
    // Each part of `read_and_clear` has a verb of its own.
    let clauses = words.split(|word| word.kind == WordKind::Conjunction);
    let roles: Vec<(&NameWord, WordRole)> = clauses.flat_map(roles).collect();
    if let Some(verb) = first_used_as(WordRole::Verb, &roles) {
        return NameMeaning::Writes(verb);
    }
    if let Some(word) = first_used_as(WordRole::Unclear, &roles) {
        return NameMeaning::MayWrite(word);
    }
    if let Some(word) = verb_by_position(&words) {
        return NameMeaning::MayWrite(word.text.clone());
    }
    let is_reader = words
        .iter()
        .any(|word| word.kind.can_read() || word.is_report());
    if is_reader {
        NameMeaning::Reads
    } else {
        NameMeaning::Silent
    }
}

fn first_used_as(wanted: WordRole, roles: &[(&NameWord, WordRole)]) -> Option<String> {
    let (word, _) = roles.iter().find(|(_, role)| *role == wanted)?;
    Some(word.text.clone())
}

/// `go_to_definition` moves nothing.
fn finds_a_symbol(words: &[NameWord]) -> bool {
    const SYMBOLS: &str = "declaration definition implementation reference symbol";
    let Some(last) = words.last().and_then(|word| word.text.rsplit(' ').next()) else {
        return false;
    };
    is_among(last.trim_end_matches('s'), SYMBOLS)
}

/// A word that only what follows it makes a verb of: `page_oncall`, `punch_out`.
fn verb_by_position(words: &[NameWord]) -> Option<&NameWord> {
    const CHANNELS: &str = "buzz dm fax page phone ping ring text";
    const PEOPLE: &str = "admin contact customer engineer member oncall responder team user";
    const PARTICLES: &str = "down in off out up";
    let [.., verb, last] = words else { return None };
    if words.iter().any(|word| word.kind.can_read()) {
        return None;
    }
    let is_person = is_among(last.text.replace(' ', "").trim_end_matches('s'), PEOPLE);
    let is_state = verb.text.ends_with("ed") || is_among(&verb.text, "is whats");
    let contacts_person = is_person && is_among(&verb.text, CHANNELS);
    let is_phrasal_verb = is_among(&last.text, PARTICLES) && !is_state;
    if contacts_person || is_phrasal_verb {
        return Some(verb);
    }
    None
}

/// The role of each word of the clause that can write.
fn roles(clause: &[NameWord]) -> Vec<(&NameWord, WordRole)> {
    // `get` is surely the verb, and `list` only may be.
    let reader = position_of(WordKind::Reads, clause)
        .or_else(|| position_of(WordKind::ReadsOrThing, clause));
    let mut roles = Vec::new();
    let mut start = 0;
    for phrase in clause.split(|word| word.kind == WordKind::Preposition) {
        for (at, word) in phrase.iter().enumerate() {
            if !word.kind.can_write() {
                continue;
            }
            let place = VerbPhrase {
                word,
                rest: &phrase[at + 1..],
            };
            let follows_preposition = start > 0 && at == 0;
            let role = match reader {
                _ if follows_preposition && word.kind != WordKind::Writes => WordRole::Noun,
                Some(reader) if reader < start + at => place.after(&clause[reader]),
                Some(reader) if reader < start + phrase.len() => place.before(&clause[reader]),
                // In `post_to_list`, the list is no verb.
                _ => place.alone(),
            };
            roles.push((word, role));
        }
        start += phrase.len() + 1;
    }
    roles
}

fn position_of(kind: WordKind, clause: &[NameWord]) -> Option<usize> {
    clause.iter().position(|word| word.kind == kind)
}

/// A word that can write, with the words that follow it up to a preposition.
struct VerbPhrase<'a> {
    word: &'a NameWord,
    rest: &'a [NameWord],
}

impl VerbPhrase<'_> {
    /// `get_commit` reads, but `list_add` adds to a list.
    fn after(&self, reader: &NameWord) -> WordRole {
        let is_last = self.rest.is_empty();
        let is_readable = is_among(&self.word.text, READABLES);
        let describes_things = self
            .rest
            .last()
            .is_some_and(|last| last.is_plural() || last.is_report());
        match (self.word.kind, reader.kind) {
            // `get_edit_history`
            (WordKind::Writes, _) if reader.text == "get" && describes_things => WordRole::Unclear,
            (WordKind::Writes, _) => WordRole::Verb,
            _ if is_readable && is_among(&reader.text, "browse get inspect read search") => {
                WordRole::Noun
            }
            // `list_archive` may archive a list.
            _ if is_readable && is_last => WordRole::Unclear,
            (WordKind::MostlyWrites, WordKind::Reads) if is_last && reader.text != "get" => {
                WordRole::Unclear
            }
            (_, WordKind::Reads) => WordRole::Noun,
            (WordKind::MostlyWrites, _) if describes_things && self.is_setter() => {
                WordRole::Unclear
            }
            _ if describes_things => WordRole::Noun,
            (WordKind::MostlyWrites, _) => WordRole::Verb,
            (WordKind::MostlyThing | WordKind::VerbWithObject, _) => WordRole::Noun,
            _ if reader.text == "read" => WordRole::Noun,
            _ => WordRole::Unclear,
        }
    }

    /// `order_list` reads, but `update_list` updates a list.
    fn before(&self, reader: &NameWord) -> WordRole {
        match (self.word.kind, reader.kind) {
            (WordKind::Writes, _) => WordRole::Verb,
            (WordKind::MostlyWrites, WordKind::Reads) if self.is_setter() => WordRole::Unclear,
            (_, WordKind::Reads) | (WordKind::MostlyThing | WordKind::VerbWithObject, _) => {
                WordRole::Noun
            }
            (WordKind::MostlyWrites, _) => WordRole::Verb,
            (WordKind::ActOrThing, _) if is_among(&reader.text, "count list read search") => {
                WordRole::Noun
            }
            _ => WordRole::Unclear,
        }
    }

    /// With no reading verb, only a report makes a noun of it: `build_status`, but not
    /// `set_status`.
    fn alone(&self) -> WordRole {
        let is_report = self.rest.last().is_some_and(NameWord::is_report);
        match self.word.kind {
            WordKind::Writes => WordRole::Verb,
            _ if self.is_setter() => WordRole::Verb,
            WordKind::VerbWithObject if self.rest.is_empty() => WordRole::Noun,
            _ if is_report && is_among(&self.word.text, KEEPERS) => WordRole::Unclear,
            _ if is_report && self.precedes("info progress status") => WordRole::Noun,
            WordKind::MostlyWrites => WordRole::Verb,
            WordKind::ActOrThing
                if is_report && self.precedes("details history log logs number stats") =>
            {
                WordRole::Noun
            }
            // `deploy_metadata`
            WordKind::ActOrThing if is_report => WordRole::Unclear,
            WordKind::ActOrThing => WordRole::Verb,
            WordKind::MostlyThing | WordKind::VerbWithObject if is_report => WordRole::Noun,
            // `resolve_library_id`
            WordKind::MayWrite if self.rest.last().is_some_and(|last| last.text == "id") => {
                WordRole::Noun
            }
            _ => WordRole::Unclear,
        }
    }

    /// Whether the very next word is one of `words`.
    fn precedes(&self, words: &str) -> bool {
        self.rest
            .first()
            .is_some_and(|next| is_among(&next.text, words))
    }

    fn is_setter(&self) -> bool {
        is_among(&self.word.text, SETTERS)
    }
}
