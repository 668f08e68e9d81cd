//! An option that the server knows under another spelling.
//!
//! A server may start because it ignores an option, so a spelling is never guessed: the server's own
//! output must have it.

use std::collections::BTreeSet;

use super::{output::Output, remedy::Remedy};
use crate::{
    base::wording::{fold, list},
    evidence::oauth::mentions,
    target::{Command, Launch},
};

/// What word processors and web pages make of `--`.
const DASHES: [char; 4] = ['\u{2011}', '–', '—', '−'];
/// In a shorter name, one letter is all that tells `--port` from `--sort`.
const SHORTEST_WITH_A_SLIP: usize = 7;
const REFUSALS: [&str; 7] = [
    "error",
    "unknown",
    "unrecognised",
    "unrecognized",
    "unexpected",
    "invalid",
    "no such",
];

pub(super) fn respelt(launch: &Launch, output: &Output) -> Option<Remedy> {
    let lines = || output.all().map(|line| line.text.as_str());
    let printed = options_in(lines());
    let accepted = options_in(lines().filter(|line| !mentions(line, &REFUSALS)));
    let command = Command::main(launch);
    let (names, edits): (Vec<_>, Vec<_>) = command
        .from(1)
        .filter_map(|(position, word)| {
            let (given, value) = word.split_at(word.find('=').unwrap_or(word.len()));
            let meant = meant(given, &printed).filter(|_| !accepted.contains(given))?;
            let new = format!("{meant}{value}");
            Some((format!("`{meant}`"), (position, vec![new])))
        })
        .unzip();
    let summary = format!("Correct the spelling of {}", list(names));
    (!edits.is_empty()).then(|| Remedy::new(summary, command.change(launch, edits)))
}

fn options_in<'a>(lines: impl Iterator<Item = &'a str>) -> BTreeSet<&'a str> {
    let is_break = |c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c);
    let words = lines.flat_map(|line| line.split(is_break));
    words.filter(|word| word.starts_with("--")).collect()
}

fn meant(given: &str, printed: &BTreeSet<&str>) -> Option<String> {
    let name = given.trim_start_matches(|c| c == '-' || DASHES.contains(&c));
    if name == given || !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return None;
    }
    let own = fold(name);
    let mut near = printed.iter().filter(|option| {
        let other = fold(option);
        let has_slip =
            other.len() >= SHORTEST_WITH_A_SLIP && strsim::osa_distance(&own, &other) == 1;
        **option != given && (own == other || has_slip)
    });
    match (near.next(), near.next()) {
        (Some(option), None) => Some((*option).to_owned()),
        // No program has an option that starts with a typographic dash.
        _ if given.starts_with(DASHES) && name.len() == 1 => Some(format!("-{name}")),
        _ if given.starts_with(DASHES) => Some(format!("--{name}")),
        _ => None,
    }
}

/// Servers are evenly divided between `stdio` and `--stdio`, and that the server answers shows which
/// it takes.
pub(super) fn other_stdio(launch: &Launch, output: &Output) -> Option<Remedy> {
    let command = Command::main(launch);
    let (position, given) = command
        .from(1)
        .find(|(_, word)| matches!(*word, "stdio" | "--stdio"))
        .filter(|(_, word)| output.mentions(word))?;
    let other = if given == "stdio" { "--stdio" } else { "stdio" };
    let change = command.change(launch, vec![(position, vec![other.to_owned()])]);
    Some(Remedy::new(
        format!("Write `{other}` for `{given}`"),
        change,
    ))
}
