//! What a tool's name says that it does, in whatever order its words stand.
//!
//! A word that can write is taken for the verb, unless the words around it show that it is a noun: it is the
//! object of a reading verb before it (`get_commit`) or after it (`commit_get`), or it only says what a report
//! is about (`commit_history`).

use super::{
    vocabulary::{KEEPERS, Kind, READABLES, SETTERS, is_among},
    words::{self, Word},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Meaning {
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
enum Role {
    Verb,
    Unclear,
    Noun,
}

const MOVES: &str = "go goto jump";

pub fn meaning(name: &str) -> Meaning {
    let mut words = words::of_name(name);
    if finds_a_symbol(&words) {
        words.retain(|word| !is_among(&word.text, MOVES));
    }
    // Each part of `read_and_clear` has a verb of its own.
    let clauses = words.split(|word| word.kind == Kind::Conjunction);
    let roles: Vec<(&Word, Role)> = clauses.flat_map(roles).collect();
    let first_used_as = |wanted| roles.iter().find(|(_, role)| *role == wanted).map(|(word, _)| word.text.clone());
    if let Some(verb) = first_used_as(Role::Verb) {
        return Meaning::Writes(verb);
    }
    if let Some(word) = first_used_as(Role::Unclear) {
        return Meaning::MayWrite(word);
    }
    if let Some(word) = verb_by_position(&words) {
        return Meaning::MayWrite(word.text.clone());
    }
    let is_reader = words.iter().any(|word| word.kind.can_read() || word.is_report());
    if is_reader { Meaning::Reads } else { Meaning::Silent }
}

/// `go_to_definition` moves nothing.
fn finds_a_symbol(words: &[Word]) -> bool {
    const SYMBOLS: &str = "declaration definition implementation reference symbol";
    let Some(last) = words.last().and_then(|word| word.text.rsplit(' ').next()) else { return false };
    is_among(last.trim_end_matches('s'), SYMBOLS)
}

/// A word that only what follows it makes a verb of: `page_oncall`, `punch_out`.
fn verb_by_position(words: &[Word]) -> Option<&Word> {
    const CHANNELS: &str = "buzz dm fax page phone ping ring text";
    const PEOPLE: &str = "admin contact customer engineer member oncall responder team user";
    const PARTICLES: &str = "down in off out up";
    let [.., verb, last] = words else { return None };
    if words.iter().any(|word| word.kind.can_read()) {
        return None;
    }
    let is_person = is_among(last.text.replace(' ', "").trim_end_matches('s'), PEOPLE);
    let is_state = verb.text.ends_with("ed") || is_among(&verb.text, "is whats");
    let is_verb = is_person && is_among(&verb.text, CHANNELS) || is_among(&last.text, PARTICLES) && !is_state;
    is_verb.then_some(verb)
}

/// The role of each word of the clause that can write.
fn roles(clause: &[Word]) -> Vec<(&Word, Role)> {
    // `get` is surely the verb, and `list` only may be.
    let position_of = |kind| clause.iter().position(|word| word.kind == kind);
    let reader = position_of(Kind::Reads).or_else(|| position_of(Kind::ReadsOrThing));
    let mut roles = Vec::new();
    let mut start = 0;
    for phrase in clause.split(|word| word.kind == Kind::Preposition) {
        for (at, word) in phrase.iter().enumerate().filter(|(_, word)| word.kind.can_write()) {
            let place = Place { word, rest: &phrase[at + 1..] };
            let follows_preposition = start > 0 && at == 0;
            let role = match reader {
                _ if follows_preposition && word.kind != Kind::Writes => Role::Noun,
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

/// A word that can write, with the words that follow it up to a preposition.
struct Place<'a> {
    word: &'a Word,
    rest: &'a [Word],
}

impl Place<'_> {
    /// `get_commit` reads, but `list_add` adds to a list.
    fn after(&self, reader: &Word) -> Role {
        let is_last = self.rest.is_empty();
        let is_readable = is_among(&self.word.text, READABLES);
        let describes_things = self.rest.last().is_some_and(|last| last.is_plural() || last.is_report());
        match (self.word.kind, reader.kind) {
            // `get_edit_history`
            (Kind::Writes, _) if reader.text == "get" && describes_things => Role::Unclear,
            (Kind::Writes, _) => Role::Verb,
            _ if is_readable && is_among(&reader.text, "browse get inspect read search") => Role::Noun,
            // `list_archive` may archive a list.
            _ if is_readable && is_last => Role::Unclear,
            (Kind::MostlyWrites, Kind::Reads) if is_last && reader.text != "get" => Role::Unclear,
            (_, Kind::Reads) => Role::Noun,
            (Kind::MostlyWrites, _) if describes_things && self.is_setter() => Role::Unclear,
            _ if describes_things => Role::Noun,
            (Kind::MostlyWrites, _) => Role::Verb,
            (Kind::MostlyThing | Kind::VerbWithObject, _) => Role::Noun,
            _ if reader.text == "read" => Role::Noun,
            _ => Role::Unclear,
        }
    }

    /// `order_list` reads, but `update_list` updates a list.
    fn before(&self, reader: &Word) -> Role {
        match (self.word.kind, reader.kind) {
            (Kind::Writes, _) => Role::Verb,
            (Kind::MostlyWrites, Kind::Reads) if self.is_setter() => Role::Unclear,
            (_, Kind::Reads) | (Kind::MostlyThing | Kind::VerbWithObject, _) => Role::Noun,
            (Kind::MostlyWrites, _) => Role::Verb,
            (Kind::ActOrThing, _) if is_among(&reader.text, "count list read search") => Role::Noun,
            _ => Role::Unclear,
        }
    }

    /// With no reading verb, only a report makes a noun of it: `build_status`, but not `set_status`.
    fn alone(&self) -> Role {
        let is_report = self.rest.last().is_some_and(Word::is_report);
        let precedes = |words| is_report && self.rest.first().is_some_and(|next| is_among(&next.text, words));
        match self.word.kind {
            Kind::Writes => Role::Verb,
            _ if self.is_setter() => Role::Verb,
            Kind::VerbWithObject if self.rest.is_empty() => Role::Noun,
            _ if is_report && is_among(&self.word.text, KEEPERS) => Role::Unclear,
            _ if precedes("info progress status") => Role::Noun,
            Kind::MostlyWrites => Role::Verb,
            Kind::ActOrThing if precedes("details history log logs number stats") => Role::Noun,
            // `deploy_metadata`
            Kind::ActOrThing if is_report => Role::Unclear,
            Kind::ActOrThing => Role::Verb,
            Kind::MostlyThing | Kind::VerbWithObject if is_report => Role::Noun,
            // `resolve_library_id`
            Kind::MayWrite if self.rest.last().is_some_and(|last| last.text == "id") => Role::Noun,
            _ => Role::Unclear,
        }
    }

    fn is_setter(&self) -> bool {
        is_among(&self.word.text, SETTERS)
    }
}
