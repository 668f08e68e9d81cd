//! The words of `check` and `test` that follow no option and no `--`: entries' names, or a command
//! whose `--` PowerShell has dropped. They are put into the form that the parser knows.

use std::{ffi::OsString, path::Path};

use super::{check, test};
use crate::{
    base::{Host, wording::closest},
    config::{self, Selection},
};

/// `words` are those after `check`.
pub(super) fn spell_out(words: &[OsString]) -> Vec<OsString> {
    let texts = texts(words);
    let mut words = words.to_vec();
    match read(&texts) {
        Meaning::AsWritten => {}
        Meaning::Command { start } => words.insert(start, "--".into()),
        Meaning::Names { positions } => {
            for position in positions.into_iter().rev() {
                words.insert(position, "--server".into());
            }
        }
    }
    words
}

/// `words` are those after `test`. Its first bare word is the file.
pub(super) fn spell_out_test(words: &[OsString]) -> Vec<OsString> {
    let texts = texts(words);
    let line = Line::after_test_file(&texts);
    let mut words = words.to_vec();
    if let Some(&start) = line.bare.first()
        && !texts.iter().any(|word| word == "--")
        && line.unknown_option.is_none_or(|at| at > start)
        && ![is_url, is_config, is_address]
            .iter()
            .any(|is_other| is_other(&texts[start]))
        && !may_continue_a_value(&texts[..start])
        && line.starts_a_command(&texts, &[])
    {
        words.insert(start, "--".into());
    }
    words
}

/// Whether the word after `before` may belong to a value that lacks its quotes, such as a test's
/// name or a header. That must not be run.
fn may_continue_a_value(before: &[String]) -> bool {
    let takes_text = |word: &String| {
        [
            "--only",
            "--env",
            "-e",
            "--header",
            "-H",
            "--arg",
            "--expect-text",
        ]
        .iter()
        .any(|it| word.starts_with(it))
    };
    before.iter().rev().take(2).any(takes_text)
}

/// Whether the words after `test` name a second test file, as `*.yaml` does.
pub(super) fn has_second_test_file(words: &[OsString]) -> bool {
    let mut texts = texts(words);
    texts.truncate(texts.iter().take_while(|word| *word != "--").count());
    let line = Line::after_test_file(&texts);
    let second = line.bare.first().map(|at| &texts[*at]);
    line.unknown_option.is_none()
        && second.is_some_and(|word| !is_url(word) && is_config(word) && !word.ends_with(".json"))
}

fn texts(words: &[OsString]) -> Vec<String> {
    let texts = words.iter().map(|word| word.to_string_lossy().into_owned());
    texts.collect()
}

enum Meaning {
    AsWritten,
    Command { start: usize },
    Names { positions: Vec<usize> },
}

fn read(words: &[String]) -> Meaning {
    if words.iter().any(|word| word == "--") || words.iter().all(|word| is_option(word)) {
        return Meaning::AsWritten;
    }
    let line = Line::scan::<check::Args>(words);
    let Some(&start) = line.bare.first() else {
        return Meaning::AsWritten;
    };
    let first = &words[start];
    if line.has_cut_header || is_url(first) || line.unknown_option.is_some_and(|at| at < start) {
        return Meaning::AsWritten;
    }
    let names = entry_names(&line.selection);
    if !names.contains(first) {
        if is_config(first) || is_address(first) {
            return Meaning::AsWritten;
        }
        let is_stray = may_continue_a_value(&words[..start]) && which::which(first).is_err();
        if !is_stray && line.starts_a_command(words, &names) {
            return Meaning::Command { start };
        }
    }
    // The message about an unknown name would repeat it, and it may be part of a credential.
    let is_stray = |at: usize| !names.contains(&words[at]) && may_continue_a_value(&words[..at]);
    if (line.bare.iter()).any(|at| is_url(&words[*at]) || is_stray(*at)) {
        return Meaning::AsWritten;
    }
    Meaning::Names {
        positions: line.bare,
    }
}

/// A command line, read as if every option in it were one of the command's own.
#[derive(Default)]
struct Line {
    /// The positions of the words that are neither an option nor its value.
    bare: Vec<usize>,
    /// The position of the first option that the command does not have.
    unknown_option: Option<usize>,
    /// Whether a header ends at its colon. It lacks its quotes, so a bare word may be a credential.
    has_cut_header: bool,
    /// The configs that it chooses.
    selection: Selection,
}

impl Line {
    fn after_test_file(words: &[String]) -> Self {
        let mut line = Self::scan::<test::Args>(words);
        line.bare.drain(..line.bare.len().min(1));
        line
    }

    fn scan<A: clap::Args>(words: &[String]) -> Self {
        let command = A::augment_args(clap::Command::new("command"));
        let mut line = Self::default();
        let mut words = words.iter().enumerate().peekable();
        while let Some((position, word)) = words.next() {
            if !is_option(word) {
                line.bare.push(position);
                continue;
            }
            let Some((option, attached)) = find_option(&command, word) else {
                if !["-h", "--help"].contains(&word.as_str()) {
                    line.unknown_option.get_or_insert(position);
                }
                continue;
            };
            let value = attached.or_else(|| {
                let takes_value = option.get_action().takes_values();
                let next = words.next_if(|(_, next)| takes_value && !is_option(next));
                next.map(|(_, value)| value.as_str())
            });
            match option.get_long() {
                Some("config") => line.selection.files.extend(value.map(Into::into)),
                Some("header") => line.has_cut_header |= value.is_some_and(|it| it.ends_with(':')),
                Some("system") => line.selection.system = true,
                _ => {}
            }
        }
        line
    }

    /// Whether the first bare word, which is none of `names`, is a program and not a wrong name.
    fn starts_a_command(&self, words: &[String], names: &[String]) -> bool {
        let mut bare = self.bare.iter().map(|at| &words[*at]);
        let Some(first) = bare.next() else {
            return false;
        };
        if first.contains(['/', '\\']) {
            return true;
        }
        let has_argument = self.unknown_option.is_some() || bare.any(|word| !names.contains(word));
        let is_misspelt_name = || {
            closest(first, names.iter().map(String::as_str)).is_some()
                && which::which(first).is_err()
        };
        has_argument && !is_misspelt_name()
    }
}

/// The option that `word` ends with, and the value that is attached to it.
fn find_option<'c, 'w>(
    command: &'c clap::Command,
    word: &'w str,
) -> Option<(&'c clap::Arg, Option<&'w str>)> {
    if let Some(long) = word.strip_prefix("--") {
        let (name, value) = long
            .split_once('=')
            .map_or((long, None), |(name, value)| (name, Some(value)));
        let mut options = command.get_arguments();
        return Some((options.find(|it| it.get_long() == Some(name))?, value));
    }
    let mut letters = word.strip_prefix('-')?.chars();
    loop {
        let letter = letters.next()?;
        let mut options = command.get_arguments();
        let option = options.find(|it| it.get_short() == Some(letter))?;
        match letters.as_str() {
            "" => return Some((option, None)),
            rest if option.get_action().takes_values() => return Some((option, Some(rest))),
            _ => {}
        }
    }
}

fn entry_names(selection: &Selection) -> Vec<String> {
    let all = config::load(selection, &Host::current()).unwrap_or_default();
    let entries = all.iter().filter_map(|facts| facts.entry.as_ref());
    entries.map(|entry| entry.name().to_owned()).collect()
}

fn is_option(word: &str) -> bool {
    word.starts_with('-')
}

fn is_url(word: &str) -> bool {
    word.contains("://")
}

/// Whether `word` is a URL that lacks its scheme, such as `localhost:3000/mcp`.
fn is_address(word: &str) -> bool {
    word.split_once(':')
        .is_some_and(|(host, _)| host.len() > 1 && !host.contains(['/', '\\']))
}

/// A config belongs after `--config`, as the parser's message says.
fn is_config(word: &str) -> bool {
    const EXTENSIONS: [&str; 8] = [
        "json", "jsonc", "json5", "toml", "yaml", "yml", "mcpb", "dxt",
    ];

    let extension = Path::new(word).extension();
    extension.is_some_and(|own| EXTENSIONS.iter().any(|known| own == *known))
}
