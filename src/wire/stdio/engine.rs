//! Finds the `docker run` in a launch, behind those wrappers that would take another command to the
//! same engine.

use crate::{
    base::programs::{self, Language, ProgramKind},
    target::{Command, Launch, program_name, runners, shell::ShellDialect},
};

/// With one of these a script does more than run one command, and a removal would do that again.
const SHELL_SYNTAX: [char; 9] = [';', '&', '|', '<', '>', '(', ')', '`', '\n'];

pub(crate) struct RunCommand {
    launch: Launch,
    /// How many words at the front are a tap's, which must not record a removal.
    tap_words: usize,
    site: Site,
}

/// Where the word `run` is.
struct Site {
    command: Command,
    position: usize,
}

impl RunCommand {
    pub(crate) fn find(launch: &Launch) -> Option<Self> {
        let tap_words = tap_words(launch).unwrap_or(0);
        let site = Site::find(Command::whole(launch).part(tap_words..launch.args.len() + 1))?;
        Some(Self {
            launch: launch.clone(),
            tap_words,
            site,
        })
    }

    pub(crate) fn has_option(&self, name: &str) -> bool {
        let mut words = self.site.command.from(self.site.position);
        words.any(|(_, word)| word.split('=').next() == Some(name))
    }

    /// Whether a path of ours reaches the engine unchanged. WSL has other paths, and `cmd` its own
    /// rules for quotes.
    pub(crate) fn takes_paths(&self) -> bool {
        !self
            .launch
            .words()
            .any(|word| ["wsl", "cmd"].contains(&program_name(word).as_str()))
    }

    /// The launch with one more option for `run`.
    pub(crate) fn with_option(&self, option: &str) -> Launch {
        let Site { command, position } = &self.site;
        command.edit(&self.launch, vec![command.insertion(*position, &[option])])
    }

    /// The launch with `words` in place of `run` and all that follows it.
    pub(crate) fn replaced_by(&self, words: Vec<String>) -> Option<Launch> {
        let Site { command, position } = &self.site;
        let mut edits = vec![(*position, words)];
        edits.extend(
            command
                .from(position + 1)
                .map(|(later, _)| (later, Vec::new())),
        );
        let launch = command.edit(&self.launch, edits);
        let mut words = launch.words().skip(self.tap_words).map(str::to_owned);
        Some(Launch {
            program: words.next()?,
            args: words.collect(),
            ..launch.clone()
        })
    }
}

impl Site {
    fn find(command: Command) -> Option<Self> {
        let mut start = 0;
        loop {
            let word = command.get(start)?;
            let name = program_name(word);
            if is_assignment(word) {
                start += 1;
            } else if programs::kind(&name) == Some(ProgramKind::ContainerEngine) {
                return Self::after_engine(command, start);
            } else if name == "cmd" {
                let (switch, _) = command
                    .from(start)
                    .find(|(_, word)| word.eq_ignore_ascii_case("/c"))?;
                if command.get(switch + 2).is_none() {
                    return Self::in_script(&command, switch + 1, ShellDialect::Windows);
                }
                if command
                    .from(switch)
                    .any(|(_, word)| word.contains(SHELL_SYNTAX))
                {
                    return None;
                }
                start = switch + 1;
            } else if Language::of(&name) == Some(Language::Shell) {
                return Self::after_shell(&command, start);
            } else if runners::can_rerun(&name) {
                start += runners::command_start(&name, &command.tail(start))?;
            } else {
                return None;
            }
        }
    }

    fn after_shell(command: &Command, shell: usize) -> Option<Self> {
        let script = command.operand(shell + 1, |_| false)?;
        let is_inline = ["-c", "-lc", "-ec"].contains(&command.get(script - 1)?);
        if !is_inline {
            return None;
        }
        Self::in_script(command, script, ShellDialect::Posix)
    }

    fn in_script(outer: &Command, position: usize, dialect: ShellDialect) -> Option<Self> {
        if outer.get(position)?.contains(SHELL_SYNTAX) {
            return None;
        }
        let script = outer
            .script_at(position, dialect)
            .pop()
            .filter(Command::is_editable)?;
        Self::find(script)
    }

    fn after_engine(command: Command, engine: usize) -> Option<Self> {
        const VERBS: [&str; 4] = ["run", "compose", "mcp", "exec"];
        let (position, verb) = command
            .from(engine)
            .find(|(_, word)| VERBS.contains(word))?;
        if verb != "run" {
            return None;
        }
        Some(Self { command, position })
    }
}

/// As in `NAME=value`, and not a path that has an `=` in it.
fn is_assignment(word: &str) -> bool {
    word.split_once('=')
        .is_some_and(|(variable, _)| !variable.contains(['/', '\\']))
}

fn tap_words(launch: &Launch) -> Option<usize> {
    if !launch.is_tap() {
        return None;
    }
    Some(launch.words().position(|word| word == "--")? + 1)
}
