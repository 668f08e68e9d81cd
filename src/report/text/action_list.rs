//! The numbered list of what to do, as close as it has to be to stay in sight.

use std::{
    collections::HashMap,
    fmt::{self, Write},
};

use super::{BOLD, CYAN, DIM, GREEN, Layout, Page, one_line};
use crate::report::actions::{Action, Advice, Place};

/// With the lines that follow it, a list of this many lines fits a screen of 24.
const ONE_SCREEN: usize = 19;
/// The same for a screen of 40.
const ONE_TALL_SCREEN: usize = 36;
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
}

pub(super) fn write(page: &mut Page, actions: &[Action]) -> fmt::Result {
    if actions.is_empty() {
        return Ok(());
    }
    writeln!(page, "\n{BOLD}What to do{BOLD:#}")?;
    list(page, actions, spacing(actions, page.layout))
}

fn spacing(actions: &[Action], layout: Layout) -> Spacing {
    let height = |spacing| {
        let mut draft = Page::new(layout);
        _ = list(&mut draft, actions, spacing);
        draft.into_text().lines().count()
    };
    if layout.is_verbose || height(Spacing::Roomy) <= ONE_SCREEN {
        Spacing::Roomy
    } else if height(Spacing::Close) > ONE_TALL_SCREEN && actions.len() <= ONE_TALL_SCREEN / 3 {
        Spacing::RunOn
    } else {
        Spacing::Close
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
        let lead = format!("{BOLD}{number:digits$}.{BOLD:#} ");
        if action.is_stop() && action.entries > MOST_NAMES && !page.layout.is_verbose {
            // No entry needs an edit, and the rows have named them all.
            let (entries, code) = (action.entries, action.finding.code);
            let subject = format!("{BOLD}{entries} servers{BOLD:#}, whose rows say {code}");
            page.paragraph(&lead, &indent, &subject)?;
        } else {
            places(page, &lead, &indent, &action.places)?;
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
        for paragraph in paragraphs(action, steps.collect(), spacing) {
            page.paragraph(&indent, &indent, &paragraph)?;
        }
    }
    Ok(())
}

fn places(page: &mut Page, lead: &str, indent: &str, places: &[Place]) -> fmt::Result {
    let (most_files, most_names) = if page.layout.is_verbose {
        (usize::MAX, usize::MAX)
    } else {
        (MOST_FILES, MOST_NAMES)
    };
    let mut lead = lead;
    for place in places.iter().take(most_files) {
        page.words(lead, indent, &place_words(place, most_names))?;
        lead = indent;
    }
    match places.len().saturating_sub(most_files) {
        0 => Ok(()),
        more => writeln!(page, "{indent}{DIM}and in {more} more files{DIM:#}"),
    }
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
        problem = format!("{GREEN}`--fix` repairs this:{GREEN:#} {problem}");
        steps.clear();
    }
    let parts = [problem].into_iter().chain(side_effect).chain(steps);
    if spacing == Spacing::RunOn {
        vec![parts.collect::<Vec<_>>().join(". ")]
    } else {
        parts.collect()
    }
}

fn step(advice: &Advice, text: &str) -> String {
    let style = if advice.is_automatic { GREEN } else { CYAN };
    let (label, text) = (advice.label(), one_line(text));
    format!("{style}{label}:{style:#} {text}")
}
