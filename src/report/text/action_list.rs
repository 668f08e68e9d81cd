//! The numbered list of what to do, as close as it has to be to stay in sight.

use std::{
    collections::HashMap,
    fmt::{self, Write},
};

use super::{BOLD, CYAN, DIM, GREEN, Page, one_line, page::words};
use crate::{
    base::wording,
    report::actions::{Action, Advice, Place},
};

/// With the lines that follow it, a list of this many lines fits a screen of 24.
const ONE_SCREEN: usize = 19;
/// The same for a screen of 40.
const ONE_TALL_SCREEN: usize = 35;
/// More items than this do not fit a tall screen in any form that is worth reading.
const MOST_SQUEEZED: usize = 12;
/// The most of one item that are shown without `--verbose`.
const MOST_FILES: usize = 8;
const MOST_NAMES: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Spacing {
    /// The items stand apart, and say what `--fix` would do.
    Roomy,
    /// No blank lines, no long step twice, and nothing on how `--fix` repairs a fault.
    Close,
    /// As `Close`, and each step follows its fault on the same line.
    RunOn,
    /// As `RunOn`, and the fault follows its place. One that `--fix` repairs has only its code.
    Tight,
}

pub(super) fn write(page: &mut Page, actions: &[Action]) -> fmt::Result {
    if actions.is_empty() {
        return Ok(());
    }
    writeln!(page, "\n{BOLD}What to do{BOLD:#}")?;
    let spacing = spacing(page, actions);
    list(page, actions, spacing)
}

fn spacing(page: &Page, actions: &[Action]) -> Spacing {
    let height = |spacing| page.height_of(|draft| list(draft, actions, spacing));
    if page.layout.is_verbose || height(Spacing::Roomy) <= ONE_SCREEN {
        Spacing::Roomy
    } else if actions.len() > MOST_SQUEEZED || height(Spacing::Close) <= ONE_TALL_SCREEN {
        Spacing::Close
    } else if height(Spacing::RunOn) <= ONE_TALL_SCREEN {
        Spacing::RunOn
    } else {
        Spacing::Tight
    }
}

fn list(page: &mut Page, actions: &[Action], spacing: Spacing) -> fmt::Result {
    let digits = actions.len().to_string().len();
    let indent = " ".repeat(digits + ". ".len());
    let mut said = HashMap::new();
    for (number, action) in (1..).zip(actions) {
        if spacing == Spacing::Roomy && number > 1 {
            writeln!(page)?;
        }
        let steps = action.advice.iter().map(|advice| {
            let first = *said.entry(&advice.text).or_insert(number);
            let is_repeat = first < number && advice.text.len() > page.layout.width;
            if is_repeat && spacing != Spacing::Roomy {
                step(advice, &format!("As in item {first}"))
            } else {
                step(advice, &advice.text)
            }
        });
        let paragraphs = paragraphs(action, steps.collect(), spacing);
        let mut lines = subject(action, page.layout.is_verbose);
        for paragraph in &paragraphs {
            let words = words(paragraph).into_iter().map(String::from);
            match lines.last_mut() {
                Some(line) if spacing == Spacing::Tight => run_on(line, words),
                _ => lines.push(words.collect()),
            }
        }
        let mut lead = format!("{BOLD}{number:digits$}.{BOLD:#} ");
        for line in &lines {
            page.words(&lead, &indent, line)?;
            lead.clone_from(&indent);
        }
    }
    Ok(())
}

fn run_on(line: &mut Vec<String>, words: impl Iterator<Item = String>) {
    if let Some(last) = line.last_mut() {
        *last = format!("{}  ", last.trim_end());
    }
    line.extend(words);
}

/// The entries that have the fault: the words of a line for each file.
fn subject(action: &Action, is_verbose: bool) -> Vec<Vec<String>> {
    if action.is_stop() && action.entries > MOST_NAMES && !is_verbose {
        // No entry needs an edit, and the rows have named them all.
        let (entries, code) = (action.entries, action.finding.code);
        let subject = format!("{BOLD}{entries} servers{BOLD:#}, whose rows say {code}");
        return vec![words(&subject).into_iter().map(String::from).collect()];
    }
    let (most_files, most_names) = if is_verbose {
        (usize::MAX, usize::MAX)
    } else {
        (MOST_FILES, MOST_NAMES)
    };
    let places = action.places.iter().take(most_files);
    let mut lines: Vec<_> = places.map(|place| place_words(place, most_names)).collect();
    if let more @ 1.. = action.places.len().saturating_sub(most_files) {
        let files = wording::count(more, "more file");
        lines.push(vec![format!("{DIM}and in {files}{DIM:#}")]);
    }
    lines
}

/// `redis, kafka  mcp.json:3,9`. A name or a path may have spaces, and is still one word.
fn place_words(place: &Place, most: usize) -> Vec<String> {
    let names = place.names.iter().take(most);
    let mut words: Vec<String> = names
        .map(|name| format!("{BOLD}{}{BOLD:#}, ", one_line(name)))
        .collect();
    if let more @ 1.. = place.names.len().saturating_sub(most) {
        words.push(format!("and {more} more, "));
    }
    if let Some(last) = words.last_mut() {
        last.replace_range(last.len() - ", ".len().., "  ");
    }
    let parts = place.whereabouts(most).into_iter();
    words.extend(parts.map(|part| format!("{DIM}{}{DIM:#}", one_line(&part))));
    words
}

fn paragraphs(action: &Action, mut steps: Vec<String>, spacing: Spacing) -> Vec<String> {
    let mut problem = one_line(&action.problem);
    let side_effect = action.side_effect().as_deref().map(one_line);
    if spacing == Spacing::Roomy {
        problem += &format!(" {DIM}[{}]{DIM:#}", action.finding.code);
    } else if action.is_automatic() {
        problem = if spacing == Spacing::Tight {
            format!("{GREEN}`--fix` repairs{GREEN:#} {}", action.finding.code)
        } else {
            format!("{GREEN}`--fix` repairs this:{GREEN:#} {problem}")
        };
        steps.clear();
    }
    let parts = [problem].into_iter().chain(side_effect).chain(steps);
    if matches!(spacing, Spacing::RunOn | Spacing::Tight) {
        let sentences: Vec<String> = parts
            .map(|part| part.trim_end_matches('.').into())
            .collect();
        vec![sentences.join(". ")]
    } else {
        parts.collect()
    }
}

fn step(advice: &Advice, text: &str) -> String {
    let style = if advice.is_automatic { GREEN } else { CYAN };
    let (label, text) = (advice.label(), one_line(text));
    format!("{style}{label}:{style:#} {text}")
}
