//! Finds the runners in a command: as its program, behind a known wrapper, or in a script that it
//! starts.
//!
//! Any other word is some program's own argument. A runner's name there may be no command, so it is
//! only a mention: it gets the runner's offline variables, and nothing is edited or stopped for it.

use std::collections::{BTreeSet, HashSet};

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{
    Certainty, Download, Reach, Registry, is_runner, runner_name,
    wrappers::{self, Wrapped},
};
use crate::{
    base::programs::Language,
    target::{Command, command::is_assignment, shell::ShellDialect},
};

/// These only speak of the programs that they are given.
const NON_STARTERS: [&str; 13] = [
    "echo", "printf", "which", "where", "type", "hash", "test", "[", "[[", "rem", "for", "case",
    "select",
];
/// After one of these, a program that is not known is likely to be given a command.
const INTRODUCERS: [&str; 6] = ["--", "-c", "--cmd", "--command", "--exec", "--stdio"];
/// After one of these, a wrapper takes its command as one word.
const BEFORE_SCRIPT: [&str; 7] = [
    "eval",
    "-c",
    "--command",
    "--run",
    "--stdio",
    "-S",
    "--split-string",
];
const SEPARATORS: [&str; 5] = ["&&", "||", "&", "|", ";"];

/// How many wrappers and scripts may stand around a runner.
const DEEPEST: usize = 32;
/// A command with more runners than this is not read to its end, and so is not started without
/// consent.
const MOST_RUNNERS: usize = 100;
const MOST_MENTIONS: usize = 100;

/// Gives the commands of the script that a command starts, or none.
pub(crate) type ReadScript<'a> = &'a mut dyn FnMut(&Command) -> Vec<Command>;

/// The runners in `command`, in the order in which they are written.
pub(crate) fn downloads(command: &Command, read_script: ReadScript) -> Vec<Download> {
    let mut finder = Finder {
        read_script,
        runs: Vec::new(),
        mentions: Vec::new(),
        searched: HashSet::new(),
        seen: Vec::new(),
        named: BTreeSet::new(),
    };
    let start = CommandContext {
        certainty: Certainty::Runs,
        reach: Reach::Inherited,
        dialect: ShellDialect::Posix,
        depth: 0,
    };
    finder.search(command, start);
    let Finder {
        mut runs,
        mut mentions,
        ..
    } = finder;
    mentions
        .retain(|mention| mention.certainty == Certainty::Likely || costs_nothing(mention, &runs));
    runs.append(&mut mentions);
    runs
}

/// A mere name must not keep a pinned package, or a project's own, from being downloaded.
fn costs_nothing(mention: &Download, runs: &[Download]) -> bool {
    let names_package = mention.unknown_option.is_none();
    runs.iter()
        .all(|run| run.needs_consent() || names_package && !run.shares_variable(mention))
}

struct Finder<'a> {
    read_script: ReadScript<'a>,
    runs: Vec<Download>,
    mentions: Vec<Download>,
    searched: HashSet<(Command, Certainty, Reach)>,
    /// The words so far. Any of them may set or unset a variable.
    seen: Vec<String>,
    /// The runners whose names have come up so far. A variable may hold any of them.
    named: BTreeSet<String>,
}

/// What the words before it say about a command.
#[derive(Clone, Copy)]
struct CommandContext {
    certainty: Certainty,
    reach: Reach,
    dialect: ShellDialect,
    depth: usize,
}

impl Finder<'_> {
    /// Searches `command`, whose first word stands where a program does.
    fn search(&mut self, command: &Command, context: CommandContext) {
        let words: Vec<&str> = command.words().collect();
        if words.is_empty() || context.depth > DEEPEST || self.runs.len() > MOST_RUNNERS {
            return;
        }
        if context.depth > 0 {
            let assignments = words.iter().take_while(|word| is_assignment(word)).count();
            if assignments > 0 {
                self.search_arguments(&command.part(0..assignments), 0, context);
                return self.search(&command.tail(assignments), context.deeper());
            }
        }
        if only_mentions(&words) {
            for word in &words {
                self.note_names(word);
            }
            return;
        }
        let name = program(words[0]);
        if let Some(download) = Download::read(command, &words, 0, &name) {
            return self.search_runner(command, download, context);
        }
        if context.certainty == Certainty::Runs && context.reach != Reach::Elsewhere {
            let script = (self.read_script)(command);
            self.search_script(script, context);
        }
        if self.search_wrapper(command, &words, &name, context) {
            return;
        }
        if let Some(start) = interpreted_runner(command, &name) {
            return self.search(&command.tail(start), context.deeper());
        }
        if is_computed(words[0]) {
            self.note_names(words[0]);
            for name in self.named.clone() {
                self.mention(command, &words, 0, &name, context);
            }
        }
        self.note(words[0]);
        self.search_arguments(command, 1, context);
    }

    fn search_script(&mut self, commands: Vec<Command>, context: CommandContext) {
        for command in commands {
            // Nested quotes and substitutions lead to one command by very many ways.
            let key = (command.clone(), context.certainty, context.reach);
            if self.searched.insert(key) {
                self.search(&command, context.deeper());
            }
        }
    }

    /// Searches `command`, whose first word may be a whole script, or a program with a space in its
    /// path.
    fn search_line(&mut self, command: &Command, context: CommandContext) {
        let mut script = command.script_at(0, context.dialect);
        let is_surely_script =
            !script.is_empty() && command.get(0).is_some_and(|word| word.contains(['$', '`']));
        // In `sh -c 'exec "$@"' name npx notes`, the command is among the script's arguments.
        for step in &mut script {
            if step.words().eq(["exec", "$@"]) {
                *step = command.tail(2);
            }
        }
        self.search_script(script, context);
        if is_surely_script {
            self.search_arguments(command, 1, context);
        } else {
            self.search(command, context.deeper());
        }
    }

    /// Adds `download`, which is the program of `command`, and searches what it starts.
    fn search_runner(
        &mut self,
        command: &Command,
        download: Download,
        mut context: CommandContext,
    ) {
        let inner = download.inner_command;
        let operand = download.operand;
        let is_engine = download.registry == Registry::Images;
        self.add(download, context);
        if is_engine {
            context.reach = Reach::Elsewhere;
        }
        match inner {
            Some(start) => self.search_line(&command.tail(start), context),
            None => self.search_arguments(command, operand + 1, context),
        }
    }

    /// Searches what `command` starts, if its program is a wrapper.
    fn search_wrapper(
        &mut self,
        command: &Command,
        words: &[&str],
        name: &str,
        mut context: CommandContext,
    ) -> bool {
        let Some(wrapped) = wrappers::wrapped(name, words) else {
            return false;
        };
        let Wrapped {
            wrapper,
            start,
            reach,
        } = wrapped;
        for word in &words[..start] {
            self.note(word);
        }
        context.reach = context.reach.max(reach);
        context.dialect = wrapper.shell.unwrap_or(context.dialect);
        if let Some(text) = decoded_script(words, start, context) {
            self.search_script(Command::in_file(&text, ShellDialect::Windows), context);
        } else if wrapper.shell.is_some() && Language::of(name).is_none() {
            // `cmd`, `ssh` and their like join their arguments into a script.
            for part in command.tail(start).parts(&SEPARATORS) {
                self.search_line(&part, context);
            }
        } else if wrapper.shell.is_some() || BEFORE_SCRIPT.contains(&words[start - 1]) {
            self.search_line(&command.tail(start), context);
        } else {
            self.search(&command.tail(start), context.deeper());
        }
        true
    }

    /// Searches the words from `start` on, which are a program's own arguments, or the values of
    /// variables.
    fn search_arguments(&mut self, command: &Command, start: usize, context: CommandContext) {
        let words: Vec<&str> = command.words().collect();
        for (position, word) in command.from(start) {
            let (option, value) = word
                .split_once('=')
                .filter(|(name, _)| !name.contains(' '))
                .unwrap_or(("", word));
            let before = if position > 0 {
                words[position - 1]
            } else {
                ""
            };
            let is_introduced = INTRODUCERS.contains(&before) || INTRODUCERS.contains(&option);
            let certainty = if is_introduced {
                Certainty::Likely
            } else {
                Certainty::Mentioned
            };
            let as_text = CommandContext {
                certainty,
                ..context
            };
            if option.is_empty() {
                let as_word = if is_introduced { as_text } else { context };
                self.mention(command, &words, position, &runner_name(word), as_word);
                self.search_script(command.script_at(position, context.dialect), as_text);
            } else if value.contains(char::is_whitespace) {
                self.search_script(Command::in_file(value, context.dialect), as_text);
            }
            self.note(word);
        }
    }

    /// Adds the runner called `name`, which the word at `position` may stand for.
    fn mention(
        &mut self,
        command: &Command,
        words: &[&str],
        position: usize,
        name: &str,
        mut context: CommandContext,
    ) {
        if self.mentions.len() >= MOST_MENTIONS {
            return;
        }
        let Some(download) = Download::read(command, words, position, name) else {
            return;
        };
        if context.certainty == Certainty::Runs {
            context.certainty = if download.says_yes() {
                Certainty::Likely
            } else {
                Certainty::Mentioned
            };
        }
        self.add(download, context);
    }

    fn add(&mut self, mut download: Download, context: CommandContext) {
        download.reach = context.reach;
        if context.certainty != Certainty::Runs {
            // Text in a script's file is more often advice than a command.
            let is_command = context.certainty == Certainty::Likely
                || download.says_yes() && download.command.is_editable();
            let is_likely = is_command && download.unpinned().next().is_some();
            download.certainty = if is_likely {
                Certainty::Likely
            } else {
                Certainty::Mentioned
            };
            return self.mentions.push(download);
        }
        if self.runs.len() == MOST_RUNNERS {
            download.certainty = Certainty::TooMany;
        }
        let mut variables = download.kind.offline.variables.iter();
        if context.reach == Reach::Inherited
            && variables.any(|(name, value)| self.may_have_changed(name, value))
        {
            download.reach = Reach::Altered;
        }
        self.runs.push(download);
    }

    fn note(&mut self, word: &str) {
        self.note_names(word);
        if !word.contains(char::is_whitespace) {
            self.seen.push(word.to_lowercase());
        }
    }

    fn note_names(&mut self, word: &str) {
        self.named.extend(runners_in(word));
    }

    fn may_have_changed(&self, name: &str, value: &str) -> bool {
        let name = name.to_lowercase();
        let same = format!("{name}={value}");
        self.seen
            .iter()
            .any(|word| word.contains(&name) && !word.ends_with(&same))
    }
}

impl CommandContext {
    fn deeper(self) -> Self {
        Self {
            depth: self.depth + 1,
            ..self
        }
    }
}

/// The name of the program that `word` starts: `npx` also for `$(which npx)` and `${NPX:-npx}`.
fn program(word: &str) -> String {
    if is_computed(word)
        && let [only] = &Vec::from_iter(runners_in(word))[..]
    {
        return only.clone();
    }
    runner_name(word)
}

/// Whether the shell makes the program's name, and not just its directory, when the command runs.
fn is_computed(word: &str) -> bool {
    let file = word.rsplit(['/', '\\']).next().unwrap_or_default();
    file.contains(['$', '%', '`']) || word.contains('$') && word.ends_with([')', '}'])
}

fn runners_in(word: &str) -> BTreeSet<String> {
    let names = word.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    names
        .filter(|name| is_runner(name))
        .map(str::to_lowercase)
        .collect()
}

/// The position of the runner in `python -m pipx` or `node npx-cli.js`.
fn interpreted_runner(command: &Command, name: &str) -> Option<usize> {
    let position = command.operand(1, |_| false)?;
    let word = command.get(position)?;
    let is_program = match Language::of(name)? {
        Language::Python => command.get(position - 1) == Some("-m") || word.contains(['/', '\\']),
        Language::Node => true,
        Language::Shell | Language::Other(_) => false,
    };
    if is_program && is_runner(word) {
        Some(position)
    } else {
        None
    }
}

fn only_mentions(words: &[&str]) -> bool {
    match words {
        ["command", "-v" | "-V", ..] => true,
        [first, ..] => {
            NON_STARTERS.contains(&first.trim_start_matches('@').to_lowercase().as_str())
        }
        [] => true,
    }
}

/// The script that PowerShell is given as UTF-16 in base64.
fn decoded_script(words: &[&str], position: usize, context: CommandContext) -> Option<String> {
    let option = words.get(position.checked_sub(1)?)?.to_lowercase();
    let is_encoded = option == "-ec" || option.len() > 1 && "-encodedcommand".starts_with(&option);
    if context.dialect != ShellDialect::Windows || !is_encoded {
        return None;
    }
    let bytes = BASE64_STANDARD.decode(words.get(position)?).ok()?;
    let units: Vec<u16> = bytes
        .as_chunks()
        .0
        .iter()
        .map(|pair| u16::from_le_bytes(*pair))
        .collect();
    String::from_utf16(&units).ok()
}
