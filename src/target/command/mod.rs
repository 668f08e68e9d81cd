//! The commands inside a launch, seen through `env`, `cmd /c`, `sh -c` and the like, and edits to
//! them.

mod edit;
mod unwrap;

use std::ops::Range;

pub(crate) use edit::WordEdit;

use super::{
    Launch,
    shell::{self, ShellDialect},
};
use crate::base::programs::{self, Language, Trait};

/// One program with its arguments. Positions count from the program, which is 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Command {
    words: Vec<CommandWord>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct CommandWord {
    text: String,
    /// Which word of the launch this is, or is a part of.
    index: usize,
    /// Where it stands in that word, if that is a script.
    in_script: Option<(Range<usize>, ShellDialect)>,
}

/// The index of a word that is not in the launch, or lies too deep in it to be edited.
const NOWHERE: usize = usize::MAX;

const SCRIPT_ENDINGS: [&str; 14] = [
    ".js", ".mjs", ".cjs", ".ts", ".mts", ".py", ".sh", ".rb", ".php", ".jar", ".java", ".dll",
    ".go", ".ps1",
];
/// Options of a runtime that take a value, which is not the file to run.
const RUNTIME_VALUE_OPTIONS: [&str; 9] = [
    "-r",
    "--require",
    "--import",
    "--loader",
    "--env-file",
    "-cp",
    "-classpath",
    "-W",
    "-X",
];
/// Options that give a runtime a module or code in place of a file.
const CODE_OPTIONS: [&str; 4] = ["-m", "-c", "-e", "--eval"];
const OUTPUT_FILTERS: [&str; 4] = ["tee", "grep", "cat", "sed"];

impl Command {
    /// Every command that `launch` runs, in order.
    pub(crate) fn all(launch: &Launch) -> Vec<Self> {
        let outer = Self::whole(launch).unwrapped();
        match outer.script() {
            Some((script, dialect)) => Self::split(&script.text, script.index, dialect)
                .into_iter()
                .map(Self::unwrapped)
                .filter(|command| !command.words.is_empty())
                .collect(),
            // `cmd` joins its arguments into a script.
            None if launch.program_name() == "cmd" => outer.parts(&["&&"]),
            None => vec![outer],
        }
    }

    /// The command that becomes the server: the last one, output filters aside.
    pub(crate) fn main(launch: &Launch) -> Self {
        Self::all(launch)
            .into_iter()
            .rfind(|command| !OUTPUT_FILTERS.contains(&command.name().as_str()))
            .unwrap_or_default()
    }

    /// All the words of `launch`, wrappers included.
    pub(crate) fn whole(launch: &Launch) -> Self {
        let words = launch.words().enumerate().map(|(index, text)| CommandWord {
            text: text.to_owned(),
            index,
            in_script: None,
        });
        Self {
            words: words.collect(),
        }
    }

    /// The commands of a script's file, wrappers included. They cannot be edited.
    pub(crate) fn in_file(text: &str, dialect: ShellDialect) -> Vec<Self> {
        Self::split(text, NOWHERE, dialect)
    }

    /// The commands that the word at `position` holds if it is a script, wrappers included.
    pub(crate) fn script_at(&self, position: usize, dialect: ShellDialect) -> Vec<Self> {
        let Some(script) = self.words.get(position) else {
            return Vec::new();
        };
        let index = if script.in_script.is_some() {
            NOWHERE
        } else {
            script.index
        };
        let commands = Self::split(&script.text, index, dialect);
        let is_one_word = commands
            .last()
            .is_some_and(|command| command.words().eq([script.text.as_str()]));
        let may_be_script = script
            .text
            .contains(|c: char| c.is_whitespace() || ";&|".contains(c));
        if may_be_script && !is_one_word {
            commands
        } else {
            Vec::new()
        }
    }

    /// This command of a script, with `$0` and `$@` filled in.
    pub(crate) fn with_arguments(&self, script: &str, arguments: &Self) -> Self {
        let mut words = Vec::new();
        for word in &self.words {
            match word.text.as_str() {
                "$0" => words.push(CommandWord {
                    text: script.to_owned(),
                    ..word.clone()
                }),
                "$@" | "${@}" | "$*" | "%*" | "$args" | "@args" => {
                    words.extend(arguments.words.iter().cloned())
                }
                _ => words.push(word.clone()),
            }
        }
        Self { words }
    }

    /// The words from `position` on, as a command.
    pub(crate) fn tail(&self, position: usize) -> Self {
        self.part(position..self.words.len())
    }

    /// The commands between the words that are `separators`.
    pub(crate) fn parts(&self, separators: &[&str]) -> Vec<Self> {
        let parts = self
            .words
            .split(|word| separators.contains(&word.text.as_str()));
        parts
            .map(|words| Self {
                words: words.to_vec(),
            })
            .collect()
    }

    pub(crate) fn part(&self, positions: Range<usize>) -> Self {
        Self {
            words: self.words.get(positions).unwrap_or_default().to_vec(),
        }
    }

    pub(crate) fn is_editable(&self) -> bool {
        self.words.iter().all(|word| word.index != NOWHERE)
    }

    pub(crate) fn get(&self, position: usize) -> Option<&str> {
        self.words.get(position).map(|word| word.text.as_str())
    }

    pub(crate) fn words(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(|word| word.text.as_str())
    }

    /// The words from `position` on, each with its position.
    pub(crate) fn from(&self, position: usize) -> impl Iterator<Item = (usize, &str)> {
        self.words().enumerate().skip(position)
    }

    pub(crate) fn name(&self) -> String {
        program_name(self.get(0).unwrap_or_default())
    }

    pub(crate) fn is_launcher(&self) -> bool {
        programs::is_launcher(&self.name())
    }

    /// Whether this is the launch's own program, with no wrapper around it.
    pub(crate) fn is_direct(&self) -> bool {
        self.words.first().is_some_and(|word| word.index == 0)
    }

    /// The position of the first word from `start` on that is neither an option nor the value of
    /// one.
    pub(crate) fn operand(
        &self,
        start: usize,
        takes_value: impl Fn(&str) -> bool,
    ) -> Option<usize> {
        let mut position = start;
        loop {
            match self.get(position)? {
                option if option.starts_with('-') => {
                    position += 1 + usize::from(takes_value(option))
                }
                _ => return Some(position),
            }
        }
    }

    /// The values of the options `names` within `range`, as `--name value` or `--name=value`, with
    /// their positions.
    pub(crate) fn values(&self, names: &[&str], range: Range<usize>) -> Vec<(usize, &str)> {
        let mut values = Vec::new();
        for (position, word) in self.from(range.start).take(range.len()) {
            match word.split_once('=') {
                Some((name, value)) if names.contains(&name) => values.push((position, value)),
                None if names.contains(&word) => {
                    if let Some(value) = self.get(position + 1) {
                        values.push((position + 1, value));
                    }
                }
                _ => {}
            }
        }
        values
    }

    /// The position of the file that a runtime is told to run.
    pub(crate) fn entry(&self) -> Option<usize> {
        let language = Language::of(&self.name());
        if language.is_none() && !programs::has(&self.name(), Trait::TakesScript) {
            return None;
        }
        let mut operands = self.runtime_operands();
        let entry = match language {
            Some(Language::Node | Language::Python | Language::Shell) => operands.next()?,
            _ => operands.find(|position| self.get(*position).is_some_and(has_script_ending))?,
        };
        match self.from(1).find(|(_, word)| CODE_OPTIONS.contains(word)) {
            Some((code, _)) if code <= entry => None,
            _ => Some(entry),
        }
    }

    /// The positions of a runtime's operands.
    fn runtime_operands(&self) -> impl Iterator<Item = usize> {
        let positions = std::iter::successors(Some(0), |previous| {
            self.operand(previous + 1, |option| {
                RUNTIME_VALUE_OPTIONS.contains(&option)
            })
        });
        positions.skip(1)
    }

    fn split(script: &str, index: usize, dialect: ShellDialect) -> Vec<Self> {
        let mut commands = Vec::new();
        for tokens in shell::split(script, dialect) {
            let words = shell::without_redirections(script, tokens)
                .into_iter()
                .map(|(text, span)| CommandWord {
                    text,
                    index,
                    in_script: Some((span, dialect)),
                })
                .collect();
            commands.push(Self { words });
        }
        commands
    }
}

/// A program without its folder or Windows extension, in lower case.
pub(crate) fn program_name(program: &str) -> String {
    Launch {
        program: program.to_owned(),
        ..Launch::default()
    }
    .program_name()
}

fn has_script_ending(word: &str) -> bool {
    SCRIPT_ENDINGS.iter().any(|ending| word.ends_with(ending))
}

pub(crate) fn is_assignment(word: &str) -> bool {
    word.split_once('=')
        .is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub(crate) fn launch(line: &str) -> Launch {
        let mut words = shlex::split(line).unwrap().into_iter();
        Launch {
            program: words.next().unwrap(),
            args: words.collect(),
            ..Launch::default()
        }
    }

    #[test]
    fn wrappers_are_seen_through() {
        for line in [
            "npx -y notes",
            "/usr/bin/env -u A B=1 npx -y notes",
            "CMD.EXE /d /C npx -y notes",
            "cmd /c 'npx -y notes'",
            "pwsh -NoProfile -Command 'npx -y notes'",
            "wsl -d Debian bash -lc 'source ~/.nvm/nvm.sh && A=1 exec npx -y notes | tee log'",
            "mcptriage tap --record file -- npx -y notes",
            "mcptriage-linux tap --record file -- npx -y notes",
        ] {
            assert_eq!(
                Command::main(&launch(line)).words().collect::<Vec<_>>(),
                ["npx", "-y", "notes"],
                "{line}"
            );
        }
    }

    #[test]
    fn an_edit_is_quoted_for_the_script_that_it_lands_in() {
        for (before, after) in [
            ("uvx notes", "uvx --with 'mcp<2' notes"),
            (
                "sh -c 'cd $HOME && uvx notes'",
                r#"sh -c "cd \$HOME && uvx --with 'mcp<2' notes""#,
            ),
            ("cmd /c 'uvx notes'", r#"cmd /c 'uvx --with "mcp<2" notes'"#),
        ] {
            let before = launch(before);
            let command = Command::main(&before);
            assert_eq!(
                command.edit(&before, vec![command.insertion(0, &["--with", "mcp<2"])]),
                launch(after)
            );
        }
    }

    #[test]
    fn the_entry_is_the_file_that_the_runtime_runs() {
        for (line, entry) in [
            (
                "node -r ./setup.js --no-warnings dist/index --config a.js",
                Some("dist/index"),
            ),
            ("python3.12 -u server.py -c settings", Some("server.py")),
            ("python -m notes a.py", None),
            ("uv --directory app run --with x main.py", Some("main.py")),
            ("java -cp lib.jar -jar app.jar", Some("app.jar")),
            ("notes-server plugin.js", None),
        ] {
            let command = Command::main(&launch(line));
            assert_eq!(
                command.entry().and_then(|position| command.get(position)),
                entry,
                "{line}"
            );
        }
    }
}
