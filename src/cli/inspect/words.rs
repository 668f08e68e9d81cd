//! Reads the Inspector's command line, where the server's words and the options are mixed.
//!
//! Each option is ours, or the server's, or refused. No message repeats a value, since it may be a
//! credential.

use std::{collections::VecDeque, ffi::OsString};

use super::inspector;
use crate::{
    base::wording::closest,
    cli::{CommandError, check},
};
use clap::{Args as _, error::ErrorKind};

const SEPARATE: &str =
    "If it is the server's, put the options first, then `--`, then the server's command";

/// The load options of `check`, and what takes their place here.
const LOAD_OF_CHECK: [(&str, &str); 4] = [
    ("--repeat", "--load --load-requests N"),
    ("--parallel", "--load --load-concurrency N"),
    ("--max-latency", "--load --load-max-p95 MS"),
    ("--hold", "`mcptriage check --hold SECONDS`"),
];

/// The words after `inspect`, sorted.
#[derive(Default)]
pub(crate) struct InspectorWords {
    /// One word each, as in `--name=value`.
    options: Vec<String>,
    /// A URL, or a command and its arguments.
    target: Vec<String>,
    /// About options that went to the server, but may have been meant for us.
    pub warnings: Vec<String>,
}

/// Rewrites the words after `inspect` as options, followed by a URL or by `--` and a command.
/// On wrong usage it ends the program, as clap does.
pub(crate) fn rearrange(words: &[OsString]) -> Vec<OsString> {
    let line = match read(words) {
        Ok(line) => line,
        Err(failure) => clap::Error::raw(ErrorKind::UnknownArgument, failure + "\n").exit(),
    };
    let mut sorted = line.options;
    if line.target.first().is_some_and(|first| !is_url(first)) {
        sorted.push("--".to_owned());
    }
    sorted.extend(line.target);
    sorted.into_iter().map(OsString::from).collect()
}

pub(crate) fn read(words: &[OsString]) -> Result<InspectorWords, CommandError> {
    let words: Option<Vec<&str>> = words.iter().map(|word| word.to_str()).collect();
    let words = words.ok_or("an argument is not valid UTF-8")?;
    let has_mode = words.first() == Some(&"--cli");
    let words = if has_mode { &words[1..] } else { &words[..] };
    if let Some(other) = words.first()
        && inspector::OTHER_MODES.contains(other)
    {
        return Err(format!(
            "inspect does not support the Inspector's {other}: use the Inspector for its interfaces"
        ));
    }
    let (leading, mixed, trailing) = split_at_dashes(words);
    let mut reader = WordReader {
        known: &super::Args::augment_args(clap::Command::new("inspect")),
        rest: mixed.iter().map(ToString::to_string).collect(),
        line: InspectorWords {
            target: leading.iter().map(ToString::to_string).collect(),
            ..InspectorWords::default()
        },
        position: if leading.is_empty() {
            WordPosition::BeforeCommand
        } else {
            WordPosition::ApartFromCommand
        },
        has_mode,
    };
    while let Some(word) = reader.rest.pop_front() {
        reader.read_word(word)?;
    }
    reader
        .line
        .target
        .extend(trailing.iter().map(ToString::to_string));
    Ok(reader.line)
}

/// The command before `--`, the words that hold the options, and the command after `--`.
fn split_at_dashes<'w>(words: &'w [&'w str]) -> (&'w [&'w str], &'w [&'w str], &'w [&'w str]) {
    let Some(dashes) = words.iter().position(|word| *word == "--") else {
        return (&[], words, &[]);
    };
    let before = &words[..dashes];
    let after = &words[dashes + 1..];
    if before.first().is_some_and(|first| !is_option(first)) && has_method(after) {
        return (before, after, &[]);
    }
    if has_method(before) || before.is_empty() {
        return (&[], before, after);
    }
    (&[], words, &[])
}

/// Where the next word is.
#[derive(Clone, Debug, PartialEq, Eq)]
enum WordPosition {
    BeforeCommand,
    /// In a command that comes before `--method`.
    InCommand,
    /// In a command that comes after `--method`, with no option of ours since it began.
    InLateCommand,
    /// After this option of `check`, which followed such a command, and would be the server's if
    /// that went on.
    AfterOwnOption(String),
    /// After the command has ended, or after a URL.
    AfterCommand,
    /// After a command and `--`.
    ApartFromCommand,
}

struct WordReader<'c> {
    /// Our options.
    known: &'c clap::Command,
    rest: VecDeque<String>,
    line: InspectorWords,
    position: WordPosition,
    /// Whether `--cli` has been read. A second one is the server's.
    has_mode: bool,
}

impl WordReader<'_> {
    fn read_word(&mut self, word: String) -> Result<(), CommandError> {
        if !is_option(&word) {
            return self.add_to_target(word);
        }
        if word == "--cli" && !self.has_mode {
            self.has_mode = true;
            return Ok(());
        }
        if let Some(more) = word.strip_prefix("-q")
            && more.starts_with(['q', 'e'])
        {
            self.rest.push_front(format!("-{more}"));
            return self.read_word("-q".to_owned());
        }
        let (name, value) = name_and_value(&word);
        if let Some(refusal) = inspector::refusal(name) {
            return Err(if self.is_in_command() {
                format!("{refusal}. {SEPARATE}")
            } else {
                refusal
            });
        }
        if inspector::ABOUT.contains(&name) {
            return self.add_about(name);
        }
        if inspector::SUPPORTED.contains(&name) {
            return self.add_shared(name, value);
        }
        self.add_other(&word)
    }

    fn add_to_target(&mut self, word: String) -> Result<(), CommandError> {
        match &self.position {
            WordPosition::BeforeCommand if is_url(&word) => {
                self.position = WordPosition::AfterCommand
            }
            WordPosition::BeforeCommand if has_method(&self.line.options) => {
                self.position = WordPosition::InLateCommand
            }
            WordPosition::BeforeCommand => self.position = WordPosition::InCommand,
            WordPosition::AfterOwnOption(name) => return Err(ambiguous(name)),
            WordPosition::ApartFromCommand => {
                return Err(
                    "there is a word too many after `--`; put quotes around a value that \
                     has spaces"
                        .into(),
                );
            }
            WordPosition::AfterCommand => {
                let warning = "a word among the options went to the server; put quotes around a \
                               value that has spaces";
                self.line.warnings.push(warning.to_owned());
            }
            WordPosition::InCommand | WordPosition::InLateCommand => {}
        }
        self.line.target.push(word);
        Ok(())
    }

    /// `server -h localhost --method ...` must not print our help and pass for a success.
    fn add_about(&mut self, name: &str) -> Result<(), CommandError> {
        let is_followed = match self.position {
            WordPosition::InCommand => has_method(self.rest.make_contiguous()),
            WordPosition::InLateCommand => !self.rest.is_empty(),
            _ => false,
        };
        if is_followed {
            return Err(ambiguous(name));
        }
        self.line.options.push(name.to_owned());
        Ok(())
    }

    /// An option of the Inspector's, which takes it wherever it stands.
    fn add_shared(&mut self, name: &str, value: Option<&str>) -> Result<(), CommandError> {
        let value = self.add_option(name, value)?;
        // The Inspector refuses `docker run -e NAME`, where we would take the variable away from
        // Docker.
        if name == "-e" && self.is_in_command() && !value.contains('=') {
            return Err(ambiguous(name));
        }
        if name == "--method"
            && let Some(refusal) = inspector::refusal(&value)
        {
            return Err(refusal);
        }
        if self.position == WordPosition::InLateCommand
            || (self.position == WordPosition::InCommand && name == "--method")
        {
            self.position = WordPosition::AfterCommand;
        }
        Ok(())
    }

    /// An option that the Inspector does not have.
    fn add_other(&mut self, word: &str) -> Result<(), CommandError> {
        let (name, value) = name_and_value(word);
        let is_ours = self.find(name).is_some();
        let is_long = name.starts_with("--");
        match self.position {
            WordPosition::InCommand => self.pass_to_server(word),
            WordPosition::InLateCommand if !(is_ours && is_long) => self.pass_to_server(word),
            // Deno and several servers have this option too, and theirs must not lift our gate.
            WordPosition::InLateCommand if name == "--allow-write" => return Err(ambiguous(name)),
            WordPosition::InLateCommand => {
                self.add_option(name, value)?;
                self.position = WordPosition::AfterOwnOption(name.to_owned());
            }
            _ if is_ours => _ = self.add_option(name, value)?,
            _ => return Err(self.unknown(name)),
        }
        Ok(())
    }

    fn pass_to_server(&mut self, word: &str) {
        let (name, _) = name_and_value(word);
        if name.starts_with("--") && self.find(name).is_some() {
            self.line.warnings.push(format!(
                "{name} went to the server; for mcptriage, put it after --method"
            ));
        } else if is_long_option_of_check(name) {
            self.line.warnings.push(format!(
                "{name} went to the server; it is an option of check, but not of inspect"
            ));
        } else if let Some(meant) = misspelt(name) {
            self.line.warnings.push(format!(
                "an option like {meant} went to the server; check its spelling"
            ));
        }
        self.line.target.push(word.to_owned());
    }

    /// Adds one of our options with its values, and returns the first, which is empty for a flag.
    fn add_option(&mut self, name: &str, attached: Option<&str>) -> Result<String, CommandError> {
        let takes_value = self
            .find(name)
            .is_some_and(|option| option.get_action().takes_values());
        let value = match (takes_value, attached) {
            (false, None) => {
                self.line.options.push(name.to_owned());
                return Ok(String::new());
            }
            (false, Some(_)) => return Err(format!("{name} takes no value")),
            (true, Some(value)) => value.to_owned(),
            (true, None) => self.next_value(name)?,
        };
        self.line.options.push(format!("{name}={value}"));
        while attached.is_none()
            && let Some(further) = self.rest.pop_front_if(|word| is_further_value(name, word))
        {
            self.line.options.push(format!("{name}={further}"));
        }
        Ok(value)
    }

    /// After `--output $UNSET`, the next option must not be taken for a file's name.
    fn next_value(&mut self, name: &str) -> Result<String, CommandError> {
        let value = self
            .rest
            .pop_front()
            .filter(|word| !word.starts_with("--") && self.find(word).is_none());
        value.ok_or_else(|| {
            format!("{name} needs a value; write one that looks like an option as {name}=VALUE")
        })
    }

    fn unknown(&self, name: &str) -> CommandError {
        let subject = if is_plain_name(name) {
            name
        } else {
            "one of the options"
        };
        if let Some((_, instead)) = LOAD_OF_CHECK.iter().find(|(option, _)| *option == name) {
            return format!("{name} is not an option of inspect; use {instead}");
        }
        if let Some(meant) = misspelt(name) {
            return format!("{subject} is not an option of inspect; did you mean {meant}?");
        }
        if self.line.target.first().is_some_and(|first| !is_url(first)) {
            return format!("{subject} is not an option of inspect. {SEPARATE}");
        }
        format!("{subject} is not an option of inspect; `mcptriage inspect --help` lists them")
    }

    fn is_in_command(&self) -> bool {
        matches!(
            self.position,
            WordPosition::InCommand | WordPosition::InLateCommand
        )
    }

    fn find(&self, name: &str) -> Option<&clap::Arg> {
        self.known
            .get_arguments()
            .find(|option| is_named(option, name))
    }
}

fn is_further_value(option: &str, word: &str) -> bool {
    inspector::is_further_value(option, word) && !is_option(word) && !is_url(word)
}

fn is_named(option: &clap::Arg, name: &str) -> bool {
    if let Some(long) = option.get_long()
        && name.strip_prefix("--") == Some(long)
    {
        return true;
    }
    option
        .get_short()
        .is_some_and(|short| name == format!("-{short}"))
}

fn is_long_option_of_check(name: &str) -> bool {
    let Some(long) = name.strip_prefix("--") else {
        return false;
    };
    let check = check::Args::augment_args(clap::Command::new("check"));
    check
        .get_arguments()
        .any(|option| option.get_long() == Some(long))
}

fn ambiguous(name: &str) -> CommandError {
    format!(
        "{name} could be the server's or ours. If it is ours, put it before the command. {SEPARATE}"
    )
}

/// The Inspector's option that this one is a slip of the keyboard away from.
fn misspelt(name: &str) -> Option<&'static str> {
    let long_options = inspector::options().filter(|option| option.starts_with("--"));
    let meant = closest(name, long_options)?;
    if !name.starts_with("--") || strsim::osa_distance(name, meant) > 1 {
        return None;
    }
    Some(meant)
}

/// Splits `--name=value`, and the Inspector's `-eNAME=value`.
fn name_and_value(word: &str) -> (&str, Option<&str>) {
    match word.split_once('=') {
        Some((name, _)) if name.starts_with("-e") && name != "-e" => {
            ("-e", word.strip_prefix("-e"))
        }
        Some((name, value)) => (name, Some(value)),
        None => (word, None),
    }
}

/// Whether it is safe to show, which `-pPASSWORD` or a pasted key is not.
fn is_plain_name(name: &str) -> bool {
    match name.strip_prefix("--") {
        Some(long) => long.split('-').all(is_plain_word),
        None => name.len() == 2,
    }
}

fn is_plain_word(word: &str) -> bool {
    const LONGEST: usize = 12;
    word.len() <= LONGEST && word.bytes().all(|byte| byte.is_ascii_lowercase())
}

fn has_method(words: &[impl AsRef<str>]) -> bool {
    words
        .iter()
        .any(|word| name_and_value(word.as_ref()).0 == "--method")
}

fn is_option(word: &str) -> bool {
    word.starts_with('-') && word != "-"
}

fn is_url(word: &str) -> bool {
    ["http://", "https://"].iter().any(|scheme| {
        word.get(..scheme.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(scheme))
    })
}
