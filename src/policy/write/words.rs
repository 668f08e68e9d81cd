//! Splits a name in any convention into words, and says what kind each one is.

use std::sync::LazyLock;

use super::vocabulary::{KINDS, WordKind, is_among};

/// A longer run of letters is not taken apart, since the work grows faster than its length.
const LONGEST_RUN: usize = 32;
/// A verb of this length does not turn up inside other words by chance, as `edit` does in `credit`.
const DISTINCT_VERB: usize = 6;

/// Endings that say nothing, as in `search_tool` and `search_v2`.
const FILLERS: &str = "tool v";

/// What makes another word of a verb, as in `deployment` and `executable`.
const ENDINGS: &str = "ability able ables al ally als ance ant ation ations dat dby don ed ee ees \
                       ence ent er ers es ible ing ings ion ions ition itional itionally itions \
                       itive ive ively ivity ly ment ments ness on or orial ors ress ressed resses \
                       rs tle tled tlement tlements utable uted utes uting ution utions utive utor \
                       utors";

const INITIALS: usize = 32;

/// The listed words by their initial. Most checks look up only a few, so hashing them all would
/// cost far more.
static VOCABULARY: LazyLock<[Vec<(&str, WordKind)>; INITIALS]> = LazyLock::new(|| {
    let mut groups = [const { Vec::new() }; INITIALS];
    for (kind, words) in KINDS {
        for word in words.split_ascii_whitespace() {
            groups[initial(word)].push((word, kind));
        }
    }
    groups
});

#[derive(Clone, Debug)]
pub(crate) struct NameWord {
    pub text: String,
    pub kind: WordKind,
}

impl NameWord {
    pub(crate) fn is_report(&self) -> bool {
        self.kind == WordKind::Report || self.text == "log"
    }

    pub(crate) fn is_plural(&self) -> bool {
        self.text.ends_with('s') && !self.text.ends_with("ss")
    }
}

/// The words of a name. A fixed pair such as `pull request` is one word, and `deleteall` is two.
pub(crate) fn of_name(name: &str) -> Vec<NameWord> {
    let mut parts = split(name)
        .into_iter()
        .filter(|part| !is_among(part, FILLERS))
        .flat_map(take_apart)
        .peekable();
    let mut words = Vec::new();
    while let Some(part) = parts.next() {
        match parts.peek().and_then(|next| pair(&part, next)) {
            Some(pair) => {
                parts.next();
                words.push(pair);
            }
            None => words.push(NameWord {
                kind: kind_of(&part),
                text: part,
            }),
        }
    }
    words
}

/// Splits at punctuation, digits and changes of case, into lower case: `sendHTTPRequest` has three
/// parts.
pub(crate) fn split(name: &str) -> Vec<String> {
    let chars: Vec<char> = name.chars().collect();
    let mut spaced = String::new();
    for (at, current) in chars.iter().enumerate() {
        let follows_lower = at > 0 && chars[at - 1].is_lowercase();
        let precedes_lower = chars.get(at + 1).is_some_and(|next| next.is_lowercase());
        if current.is_uppercase() && (follows_lower || precedes_lower) {
            spaced.push(' ');
        }
        spaced.extend(current.to_lowercase());
    }
    spaced
        .split(|c: char| !c.is_alphabetic())
        .filter(|part| !part.is_empty())
        .map(str::to_owned)
        .collect()
}

/// The kind of one word in lower case: as it is listed, or else as its form suggests.
pub(crate) fn kind_of(word: &str) -> WordKind {
    if let Some(kind) = listed(word) {
        return kind;
    }
    if is_derived_verb(word) {
        return WordKind::Writes;
    }
    if may_be_inflected(word) {
        return WordKind::MostlyThing;
    }
    let has_verb_ending =
        ["ize", "ate"].iter().any(|ending| word.ends_with(ending)) && !word.ends_with("size");
    if has_verb_ending && word.len() > DISTINCT_VERB {
        WordKind::MayWrite
    } else {
        WordKind::Noun
    }
}

pub(crate) fn listed(word: &str) -> Option<WordKind> {
    let (_, kind) = VOCABULARY[initial(word)]
        .iter()
        .find(|(known, _)| *known == word)?;
    Some(*kind)
}

fn initial(word: &str) -> usize {
    usize::from(word.bytes().next().unwrap_or_default()) % INITIALS
}

/// The two words as one, if they are a fixed pair. `pull requests` is one because `pull request`
/// is.
fn pair(first: &str, second: &str) -> Option<NameWord> {
    let kind = match listed(&format!("{first}+{second}")) {
        Some(kind) => kind,
        None if is_plural_pair(first, second) => WordKind::Noun,
        None => return None,
    };
    Some(NameWord {
        text: format!("{first} {second}"),
        kind,
    })
}

fn is_plural_pair(first: &str, second: &str) -> bool {
    second
        .strip_suffix('s')
        .is_some_and(|singular| listed(&format!("{first}+{singular}")).is_some())
}

/// `unstar`, `redeploy` and `deregister` undo or repeat an act, so they are acts too.
fn is_derived_verb(word: &str) -> bool {
    let mut stems = ["un", "re", "de", "dis"]
        .into_iter()
        .filter_map(|prefix| word.strip_prefix(prefix));
    stems.any(|stem| stem.len() > 2 && listed(stem).is_some_and(WordKind::can_write))
}

/// Whether a verb is followed by what may be its own ending: `managedcluster` is a thing, and
/// `deletedraft` an act.
fn may_be_inflected(run: &str) -> bool {
    let Some([_, rest]) = around_verb(run) else {
        return false;
    };
    let endings = ["ation", "d", "ed", "ent", "er", "ing", "ion", "ment", "r"];
    listed(rest).is_none() && endings.into_iter().any(|ending| rest.starts_with(ending))
}

/// The words that were run together in `part`, or `part` itself.
fn take_apart(part: String) -> Vec<String> {
    if listed(&part).is_some() || is_derived_verb(&part) {
        return vec![part];
    }
    if let Some(words) = listed_words(&part).filter(|words| !is_brand(words)) {
        return words.into_iter().map(str::to_owned).collect();
    }
    match around_verb(&part) {
        Some(words) if !may_be_inflected(&part) || words.into_iter().any(is_reading_verb) => {
            words.map(str::to_owned).into()
        }
        _ => vec![part],
    }
}

/// Verbs alone make a brand, such as `firecrawl`, and not a phrase.
fn is_brand(words: &[&str]) -> bool {
    words
        .iter()
        .all(|word| listed(word).is_some_and(|kind| kind.can_write() && kind != WordKind::Writes))
}

fn is_reading_verb(word: &str) -> bool {
    listed(word).is_some_and(WordKind::can_read)
}

/// `run` as a row of listed words, as in `createorupdate`.
fn listed_words(run: &str) -> Option<Vec<&str>> {
    if is_sought_in_runs(run) {
        return Some(vec![run]);
    }
    for (first, rest) in halves(run).rev() {
        if (first == "or" || is_sought_in_runs(first))
            && let Some(mut words) = listed_words(rest)
        {
            words.insert(0, first);
            return Some(words);
        }
    }
    None
}

/// Of the shortest words, only `db` is looked for: the others are in everything.
fn is_sought_in_runs(word: &str) -> bool {
    word == "db" || (word.len() > 2 && listed(word).is_some())
}

/// `run` as a verb with an unknown word after or before it, as in `deletewidget`.
fn around_verb(run: &str) -> Option<[&str; 2]> {
    const SHORT_VERBS: &str =
        "get list send write edit save kill drop clear reset purge wipe exec set add flush";
    for (first, second) in halves(run) {
        let starts_with_verb =
            (is_distinct_verb(first) || is_among(first, SHORT_VERBS)) && !is_ending(first, second);
        let ends_with_verb = is_distinct_verb(second) && first.len() > 2;
        if starts_with_verb || ends_with_verb {
            return Some([first, second]);
        }
    }
    None
}

fn is_distinct_verb(word: &str) -> bool {
    word.len() >= DISTINCT_VERB
        && matches!(
            listed(word),
            Some(WordKind::Writes | WordKind::MostlyWrites)
        )
}

/// Whether `rest` only ends `verb`, perhaps after doubling its last letter as in `cancelled`.
fn is_ending(verb: &str, rest: &str) -> bool {
    let undoubled = rest
        .strip_prefix(|letter| verb.ends_with(letter))
        .unwrap_or(rest);
    rest.len() == 1 || is_among(rest, ENDINGS) || is_among(undoubled, ENDINGS)
}

/// Each way to cut `run` in two.
fn halves(run: &str) -> impl DoubleEndedIterator<Item = (&str, &str)> {
    let cuts = if run.len() > LONGEST_RUN {
        0..0
    } else {
        1..run.len()
    };
    cuts.filter_map(|at| run.split_at_checked(at))
}
