//! What stands in a README where a key, a token or a password would.

use super::{Sample, SampleKind, parts::Part, words::Phrase};
use crate::base::{
    secrets::names::{Hint, hint},
    wording::fold,
};

/// Products have these as their defaults, and people give them to a server that needs some value.
#[rustfmt::skip]
const DOUBTFUL: [&str; 5] = ["changeme", "example", "masterkey", "placeholder", "yourpassword123"];
/// What people leave for later.
const REMINDERS: [&str; 6] = [
    "changethis",
    "fillmein",
    "fixme",
    "replaceme",
    "tbd",
    "todo",
];
/// Nobody draws these at random, but people do type them for a local server.
const TYPED_RUNS: [&str; 4] = ["abcdefgh", "abc123def", "abcdef123456", "1234567890abc"];

pub(super) fn judge(part: Part) -> Option<Sample> {
    let text = part.text;
    if is_crossed_out(text) {
        return Some(Sample::sure(SampleKind::Credential));
    }
    let lower = text.to_ascii_lowercase();
    if TYPED_RUNS.iter().any(|run| lower.contains(run)) && !lower.contains(['/', '\\']) {
        return Some(Sample::doubtful(SampleKind::Credential));
    }
    // A key may be given as the path of its file.
    let phrase = Phrase::read(text).filter(|_| !text.contains(['/', '\\', '.']))?;
    let joined = phrase.joined();
    if DOUBTFUL.contains(&joined.as_str()) {
        return Some(Sample::doubtful(SampleKind::Credential));
    }
    // `--auth API_KEY` picks a method, and a container's `--secret` takes a name.
    let takes_value = hint(part.name) >= Hint::Secret && !part.name.starts_with("--secret");
    let names_a_credential = takes_value && phrase.ends_in_credential() && !phrase.is_deliberate();
    let name = fold(part.name);
    let repeats_name = phrase.len() > 1 && name.ends_with(&joined)
        || phrase.len() > 3 && name.len() > 8 && joined.ends_with(&name);
    let is_sure = phrase.has_your_thing()
        || phrase.is_instruction()
        || phrase.has("redacted")
        || REMINDERS.contains(&joined.as_str())
        || names_a_credential && phrase.has("actual")
        || names_a_credential && (phrase.is_shouted || repeats_name || phrase.starts_with_verb());
    if is_sure {
        return Some(Sample::sure(SampleKind::Credential));
    }
    let is_doubtful = names_a_credential && (phrase.has("my") || phrase.has("example"));
    is_doubtful.then(|| Sample::doubtful(SampleKind::Credential))
}

/// AWS ends the keys in its manuals so.
pub(super) fn is_from_a_manual(text: &str) -> bool {
    let start = text
        .strip_suffix("EXAMPLE")
        .or(text.strip_suffix("EXAMPLEKEY"));
    start.is_some_and(|start| start.ends_with(|c: char| c.is_ascii_alphanumeric()))
}

/// `ntn_****`, `sk-...`, `ghp_xxxxxxxx`. A real key may have a few `x` in a row, but not a word of
/// them.
fn is_crossed_out(text: &str) -> bool {
    let has_stars = text.contains("****") || text.ends_with("***") || text.contains("•••");
    let is_cut_off = text.ends_with("...") || text.contains('…') || is_cut_short(text);
    let has_long_run = text.to_ascii_lowercase().contains("xxxxxxxx");
    has_stars
        || ["<>", "???"].contains(&text)
        || is_cut_off
        || has_long_run
        || runs(text).any(is_crosses) && runs(text).all(is_filler)
}

/// `sk-abc...xyz`, as a vendor's console shows a key after the first time. A password with dots in
/// it has no such prefix.
fn is_cut_short(text: &str) -> bool {
    text.split_once("...")
        .is_some_and(|(start, end)| start.contains(['-', '_']) && end.len() <= 6)
}

/// A label of a host or a step of a path that is crossed out whole.
pub(super) fn is_only_crosses(segment: &str) -> bool {
    segment.len() >= 4 && (is_crosses(segment) || segment.chars().all(|c| c == '*'))
}

/// `xxxxxxxx-xxxx-xxxx`, `T0XXXXXXXX`, `0x...`.
pub(super) fn is_crossed_out_id(text: &str) -> bool {
    let is_cut_off = text
        .strip_suffix("...")
        .is_some_and(|start| start.len() <= 4);
    is_cut_off || text.to_ascii_lowercase().contains("xxxxxx") || is_crosses(text)
}

fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric())
}

fn is_crosses(run: &str) -> bool {
    run.len() >= 3 && run.chars().all(|c| c.eq_ignore_ascii_case(&'x'))
}

/// Crosses, or a vendor's prefix.
fn is_filler(run: &str) -> bool {
    is_crosses(run) || run.len() <= 6
}
