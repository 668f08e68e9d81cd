//! Reads the scripts that a launch starts, and those that they start in turn.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use super::{Search, entry};
use crate::{
    base::programs::Language,
    target::{Command, program_name, runners::is_runner, shell::ShellDialect},
};

const SCRIPT_BYTES: u64 = 64 << 10;
const SHEBANG_BYTES: u64 = 256;
const MOST_SCRIPTS: usize = 32;

pub(crate) struct Scripts<'a> {
    search: &'a Search<'a>,
    /// Each script that was read, with its arguments.
    read: Vec<(PathBuf, Command)>,
    /// The programs that have proved to be no script.
    others: HashSet<String>,
    /// The commands of all the scripts.
    pub commands: Vec<Command>,
}

/// How a command starts a file.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ScriptStart {
    Program,
    ByShell,
    /// With `.` or `source`.
    Sourced,
}

impl<'a> Scripts<'a> {
    pub(crate) fn new(search: &'a Search<'a>) -> Self {
        Self {
            search,
            read: Vec::new(),
            others: HashSet::new(),
            commands: Vec::new(),
        }
    }

    /// The commands of the shell script that `command` starts, or of the `#!` line that names a
    /// package runner.
    pub(crate) fn started_by(&mut self, command: &Command) -> Vec<Command> {
        let Some((position, start)) = file_position(command) else {
            return Vec::new();
        };
        let written = command.get(position).unwrap_or_default();
        // A runner's own start-up script holds nothing new.
        if is_runner(written) || self.read.len() == MOST_SCRIPTS {
            return Vec::new();
        }
        if start == ScriptStart::Program && self.others.contains(written) {
            return Vec::new();
        }
        let found = self
            .locate(command, written, start)
            .and_then(|path| Some((commands_in(&path, start)?, path)));
        let Some((commands, path)) = found else {
            self.others.insert(written.to_owned());
            return Vec::new();
        };
        let arguments = command.tail(position + 1);
        let is_read = self
            .read
            .iter()
            .any(|(other, given)| *other == path && *given == arguments);
        if is_read {
            return Vec::new();
        }
        let commands = filled_in(commands, &path, &arguments, start);
        self.read.push((path, arguments));
        self.commands.extend(commands.iter().cloned());
        commands
    }

    fn locate(&self, command: &Command, written: &str, start: ScriptStart) -> Option<PathBuf> {
        if let Some(rest) = ["~/", "$HOME/", "${HOME}/"]
            .iter()
            .find_map(|home| written.strip_prefix(home))
        {
            return Some(super::packages::home(self.search)?.join(rest));
        }
        if start == ScriptStart::Program && !written.contains(['/', '\\']) {
            return self.search.find(written);
        }
        // A directory that a script computes, as in `$(dirname "$0")/run.sh`, is most often its
        // own.
        let relative = match written.rfind('$') {
            Some(variable) => written[variable..].split_once('/')?.1,
            None => written,
        };
        let beside_scripts = self
            .read
            .iter()
            .rev()
            .filter_map(|(path, _)| Some(path.parent()?.join(relative)));
        let here = entry::working_directory(self.search, command).join(relative);
        let mut candidates = std::iter::once(here).chain(beside_scripts);
        candidates
            .find(|path| path.is_file())
            .or_else(|| self.search.find(written))
    }
}

/// Where `command` names the file that it starts. `None` for a runtime, whose files are not read.
fn file_position(command: &Command) -> Option<(usize, ScriptStart)> {
    let name = command.name();
    match (name.as_str(), Language::of(&name)) {
        ("." | "source", _) => Some((1, ScriptStart::Sourced)),
        ("powershell" | "pwsh", _) => {
            let (position, _) = command
                .from(1)
                .find(|(_, word)| word.to_lowercase().ends_with(".ps1"))?;
            Some((position, ScriptStart::ByShell))
        }
        (_, Some(Language::Shell)) => Some((command.entry()?, ScriptStart::ByShell)),
        (_, Some(_)) => None,
        (_, None) => Some((0, ScriptStart::Program)),
    }
}

fn commands_in(path: &Path, start: ScriptStart) -> Option<Vec<Command>> {
    let extension = path
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    if ["cmd", "bat", "ps1"].contains(&extension.as_str()) {
        return read_commands(path, ShellDialect::Windows);
    }
    if start != ScriptStart::Program {
        return read_commands(path, ShellDialect::Posix);
    }
    let head = entry::read_start(path, SHEBANG_BYTES)?;
    let shebang = head
        .trim_start_matches('\u{feff}')
        .lines()
        .next()?
        .strip_prefix("#!")?;
    if shebang.split_whitespace().any(is_runner) {
        let line = format!("{shebang} $0 $@");
        return Some(Command::in_file(&line, ShellDialect::Posix));
    }
    if shebang.split_whitespace().any(is_shell) {
        return read_commands(path, ShellDialect::Posix);
    }
    None
}

fn read_commands(path: &Path, dialect: ShellDialect) -> Option<Vec<Command>> {
    let text = entry::read_start(path, SCRIPT_BYTES)?;
    // A trial may run the script without its mark and its carriage returns.
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    Some(Command::in_file(&text, dialect))
}

fn is_shell(word: &str) -> bool {
    Language::of(&program_name(word)) == Some(Language::Shell)
}

/// `commands`, with `$0` and `$@` filled in where they are sure to be the script's own.
fn filled_in(
    commands: Vec<Command>,
    path: &Path,
    arguments: &Command,
    start: ScriptStart,
) -> Vec<Command> {
    let path = path.to_string_lossy();
    let mut arguments = arguments.clone();
    let mut is_changed = false;
    let mut open_braces = 0_usize;
    let mut filled = Vec::new();
    for command in commands {
        open_braces += command.words().filter(|word| *word == "{").count();
        let is_in_function = open_braces > 0;
        open_braces =
            open_braces.saturating_sub(command.words().filter(|word| *word == "}").count());
        if is_in_function {
            // A function has arguments of its own. Those of a library, such as nvm's, are mostly
            // never called.
            if start != ScriptStart::Sourced {
                filled.push(command);
            }
            continue;
        }
        match (command.get(0), command.get(1)) {
            (Some("set"), Some("--")) => {
                arguments = command.tail(2).with_arguments(&path, &arguments)
            }
            (Some("shift"), count) => {
                arguments = arguments.tail(count.and_then(|n| n.parse().ok()).unwrap_or(1))
            }
            _ => {}
        }
        is_changed |= command.words().any(|word| word == "shift")
            || command.words().take(2).eq(["set", "--"]);
        // A change may be in a branch or a loop, so what a runner gets after one is not known.
        if is_changed && command.words().any(is_runner) {
            filled.push(command);
        } else {
            filled.push(command.with_arguments(&path, &arguments));
        }
    }
    filled
}
