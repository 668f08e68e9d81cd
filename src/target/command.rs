//! The commands inside a launch, seen through `env`, `cmd /c`, `sh -c` and the like, and edits to
//! them.

use std::ops::Range;

use super::{
    Change, Launch,
    runners::{self, Sight},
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

/// Puts some words, or none, in place of one word of a launch.
#[derive(Debug)]
pub(crate) struct WordEdit {
    old: CommandWord,
    new: Vec<String>,
}

/// The index of a word that is not in the launch, or lies too deep in it to be edited.
const NOWHERE: usize = usize::MAX;

const SCRIPT_ENDINGS: [&str; 14] = [
    ".js", ".mjs", ".cjs", ".ts", ".mts", ".py", ".sh", ".rb", ".php", ".jar", ".java", ".dll",
    ".go", ".ps1",
];

impl Command {
    /// Every command that `launch` runs, in order.
    pub(crate) fn all(launch: &Launch) -> Vec<Self> {
        let outer = Self::whole(launch).unwrapped();
        match outer.script() {
            Some((script, dialect)) => {
                let commands = Self::split(&script.text, script.index, dialect)
                    .into_iter()
                    .map(Self::unwrapped);
                commands
                    .filter(|command| !command.words.is_empty())
                    .collect()
            }
            // `cmd` joins its arguments into a script.
            None if launch.program_name() == "cmd" => outer.parts(&["&&"]),
            None => vec![outer],
        }
    }

    /// The command that becomes the server: the last one, output filters aside.
    pub(crate) fn main(launch: &Launch) -> Self {
        let is_filter =
            |command: &Self| ["tee", "grep", "cat", "sed"].contains(&command.name().as_str());
        Self::all(launch)
            .into_iter()
            .rfind(|command| !is_filter(command))
            .unwrap_or_default()
    }

    /// All the words of `launch`, wrappers included.
    pub(crate) fn whole(launch: &Launch) -> Self {
        let word = |(index, text): (usize, &str)| CommandWord {
            text: text.to_owned(),
            index,
            in_script: None,
        };
        Self {
            words: launch.words().enumerate().map(word).collect(),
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
        let is_one_word = |command: &Self| command.words().eq([script.text.as_str()]);
        let may_be_script = script
            .text
            .contains(|c: char| c.is_whitespace() || ";&|".contains(c));
        if may_be_script && !commands.last().is_some_and(is_one_word) {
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
        let options = self.from(range.start).take(range.len());
        let values = options.filter_map(|(position, word)| match word.split_once('=') {
            Some((name, value)) => names.contains(&name).then_some((position, value)),
            None => names
                .contains(&word)
                .then_some((position + 1, self.get(position + 1)?)),
        });
        values.collect()
    }

    /// The position of the file that a runtime is told to run.
    pub(crate) fn entry(&self) -> Option<usize> {
        let language = Language::of(&self.name());
        if language.is_none() && !programs::has(&self.name(), Trait::TakesScript) {
            return None;
        }
        let names_no_entry = |option: &str| {
            [
                "-r",
                "--require",
                "--import",
                "--loader",
                "--env-file",
                "-cp",
                "-classpath",
                "-W",
                "-X",
            ]
            .contains(&option)
        };
        let code = self
            .from(1)
            .find(|(_, word)| ["-m", "-c", "-e", "--eval"].contains(word));
        let is_before_code = |position: &usize| code.is_none_or(|(at, _)| *position < at);
        let operands =
            || std::iter::successors(Some(0), |at| self.operand(at + 1, names_no_entry)).skip(1);
        let is_script = |at: &usize| {
            SCRIPT_ENDINGS
                .iter()
                .any(|end| self.get(*at).is_some_and(|w| w.ends_with(end)))
        };
        match language {
            Some(Language::Node | Language::Python | Language::Shell) => operands().next(),
            _ => operands().find(is_script),
        }
        .filter(is_before_code)
    }

    /// `launch` with the word at each position replaced by some words, or by none.
    pub(crate) fn edit(&self, launch: &Launch, edits: Vec<(usize, Vec<String>)>) -> Launch {
        WordEdit::apply(self.edits(edits), launch)
    }

    /// The same edits, in a form that can be joined with those of the launch's other commands.
    pub(crate) fn edits(&self, edits: Vec<(usize, Vec<String>)>) -> Vec<WordEdit> {
        let edit = |(position, new)| {
            self.words.get(position).map(|old: &CommandWord| WordEdit {
                old: old.clone(),
                new,
            })
        };
        edits.into_iter().filter_map(edit).collect()
    }

    /// The same edit, as a change for a fix to carry.
    pub(crate) fn change(&self, launch: &Launch, edits: Vec<(usize, Vec<String>)>) -> Change {
        let Launch { program, args, .. } = self.edit(launch, edits);
        Change::Command { program, args }
    }

    /// The edit that puts `new` after the word at `position`.
    pub(crate) fn insertion(&self, position: usize, new: &[&str]) -> (usize, Vec<String>) {
        (
            position,
            self.get(position)
                .iter()
                .chain(new)
                .map(|word| (*word).to_owned())
                .collect(),
        )
    }

    fn split(script: &str, index: usize, dialect: ShellDialect) -> Vec<Self> {
        let word = |(text, span)| CommandWord {
            text,
            index,
            in_script: Some((span, dialect)),
        };
        let command = |tokens| Self {
            words: shell::without_redirections(script, tokens)
                .into_iter()
                .map(word)
                .collect(),
        };
        shell::split(script, dialect)
            .into_iter()
            .map(command)
            .collect()
    }

    /// Drops the words that only pass the rest on.
    fn unwrapped(mut self) -> Self {
        let mut start = 0;
        while let Some(next) = self.after_wrapper(start) {
            start = next;
        }
        self.words.drain(..start.min(self.words.len()));
        self
    }

    fn after_wrapper(&self, start: usize) -> Option<usize> {
        let first = self.get(start)?;
        let after = |is_it: &dyn Fn(&str) -> bool| {
            self.from(start)
                .find(|(_, word)| is_it(word))
                .map(|(at, _)| at + 1)
        };
        if self.words[start].index > 0 && is_assignment(first) {
            return Some(start + 1);
        }
        let name = program_name(first);
        match runners::sight(&name) {
            Sight::Opaque => None,
            Sight::AfterOptions => Some(start + runners::command_start(&name, &self.tail(start))?),
            // A single word after the switch is a script, which `script` finds.
            Sight::AfterSwitch => {
                after(&is_windows_switch).filter(|next| next + 1 < self.words.len())
            }
            Sight::AfterDoubleDash => after(&|word| word == "--"),
        }
    }

    /// The word that a shell is told to run as a script.
    fn script(&self) -> Option<(&CommandWord, ShellDialect)> {
        let is_posix_switch =
            |word: &str| word.starts_with('-') && !word.starts_with("--") && word.ends_with('c');
        let (switch, dialect) = match self.name().as_str() {
            name if runners::sight(name) == Sight::AfterSwitch => (
                self.from(1).find(|(_, word)| is_windows_switch(word)),
                ShellDialect::Windows,
            ),
            name if Language::of(name) == Some(Language::Shell) => {
                let mut options = self.from(1).take_while(|(_, word)| word.starts_with('-'));
                (
                    options.find(|(_, word)| is_posix_switch(word)),
                    ShellDialect::Posix,
                )
            }
            _ => return None,
        };
        Some((self.words.get(switch?.0 + 1)?, dialect))
    }
}

impl WordEdit {
    /// `launch` with all of `edits` made.
    pub(crate) fn apply(mut edits: Vec<Self>, launch: &Launch) -> Launch {
        let mut words: Vec<String> = launch.words().map(str::to_owned).collect();
        // The last goes first, so that the places of the others hold.
        edits.sort_by_key(|edit| std::cmp::Reverse(edit.old.place()));
        edits.dedup_by_key(|edit| edit.old.place());
        for Self { old, new } in edits {
            let Some(word) = words.get_mut(old.index) else {
                continue;
            };
            let Some((span, dialect)) = old.in_script else {
                words.splice(old.index..=old.index, new);
                continue;
            };
            let Some(source) = word.get(span.clone()) else {
                continue;
            };
            // A word that stays is kept as it was written, since the shell may expand it.
            let write = |new: &String| {
                if *new == old.text {
                    source.to_owned()
                } else {
                    shell::quote(new, dialect)
                }
            };
            let written: Vec<String> = new.iter().map(write).collect();
            word.replace_range(span, &written.join(" "));
        }
        let mut words = words.into_iter();
        Launch {
            program: words.next().unwrap_or_default(),
            args: words.collect(),
            ..launch.clone()
        }
    }
}

impl CommandWord {
    fn place(&self) -> (usize, Option<usize>) {
        (
            self.index,
            self.in_script.as_ref().map(|(span, _)| span.start),
        )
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

fn is_windows_switch(word: &str) -> bool {
    ["/c", "/k", "-c", "-command"]
        .iter()
        .any(|switch| word.eq_ignore_ascii_case(switch))
}

pub(super) fn is_assignment(word: &str) -> bool {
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
            let (before, command) = (launch(before), Command::main(&launch(before)));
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
