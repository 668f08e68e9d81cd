//! Sees through the wrappers and shells around a command.

use super::{Command, CommandWord, is_assignment, program_name};
use crate::{
    base::programs::Language,
    target::{
        Launch,
        runners::{self, Sight},
        shell::ShellDialect,
    },
};

impl Command {
    /// Drops the words that only pass the rest on.
    pub(super) fn unwrapped(mut self) -> Self {
        let mut start = 0;
        while let Some(next) = self.after_wrapper(start) {
            start = next;
        }
        self.words.drain(..start.min(self.words.len()));
        self
    }

    fn after_wrapper(&self, start: usize) -> Option<usize> {
        let first = self.get(start)?;
        if self.words[start].index > 0 && is_assignment(first) {
            return Some(start + 1);
        }
        let name = program_name(first);
        match runners::sight(&name) {
            Sight::Opaque => None,
            Sight::AfterOptions => Some(start + runners::command_start(&name, &self.tail(start))?),
            // A single word after the switch is a script, which `script` finds.
            Sight::AfterSwitch => self
                .position_after(start, is_windows_switch)
                .filter(|next| next + 1 < self.words.len()),
            Sight::AfterDoubleDash => self.position_after(start, |word| word == "--"),
        }
    }

    /// The position after the first marker from `start` on.
    fn position_after(&self, start: usize, is_marker: fn(&str) -> bool) -> Option<usize> {
        let (marker, _) = self.from(start).find(|(_, word)| is_marker(word))?;
        Some(marker + 1)
    }

    /// The word that a shell is told to run as a script.
    pub(super) fn script(&self) -> Option<(&CommandWord, ShellDialect)> {
        let name = self.name();
        if runners::sight(&name) == Sight::AfterSwitch {
            let position = self.position_after(1, is_windows_switch)?;
            return Some((self.words.get(position)?, ShellDialect::Windows));
        }
        if Language::of(&name) != Some(Language::Shell) {
            return None;
        }
        let mut options = self.from(1).take_while(|(_, word)| word.starts_with('-'));
        let (switch, _) = options.find(|(_, word)| is_posix_switch(word))?;
        Some((self.words.get(switch + 1)?, ShellDialect::Posix))
    }
}

impl Launch {
    /// The script that it gives a shell on the command line, behind any wrapper.
    pub(crate) fn inline_script(&self) -> Option<(String, ShellDialect)> {
        let whole = Command::whole(self);
        let is_shell = |word: &str| {
            let name = program_name(word);
            Language::of(&name) == Some(Language::Shell)
                || runners::sight(&name) == Sight::AfterSwitch
        };
        let (start, _) = whole.from(0).find(|(_, word)| is_shell(word))?;
        if runners::sight(&program_name(whole.get(start)?)) == Sight::AfterSwitch {
            // `cmd` and PowerShell join their arguments.
            let script = whole.tail(whole.position_after(start, is_windows_switch)?);
            let words: Vec<_> = script.words().collect();
            return Some((words.join(" "), ShellDialect::Windows));
        }
        let script = whole.get(whole.position_after(start, is_posix_switch)?)?;
        Some((script.to_owned(), ShellDialect::Posix))
    }
}

fn is_windows_switch(word: &str) -> bool {
    ["/c", "/k", "-c", "-command"]
        .iter()
        .any(|switch| word.eq_ignore_ascii_case(switch))
}

/// `-c`, alone or at the end of a cluster such as `-lc`.
fn is_posix_switch(word: &str) -> bool {
    word.starts_with('-') && !word.starts_with("--") && word.ends_with('c')
}
