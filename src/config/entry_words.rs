//! The words in those strings of an entry that read as lines for a shell.

use std::path::Path;

use super::{
    Ambiguity, ConfigFile, Division, Entry, Reading, Splitter, WordPurpose, expand::expand,
};
use crate::{base::Host, clients::Field, target::config_change::KeyPath};

/// A fix makes no more edits than this.
const MOST_DIVIDED: usize = 100;

impl Entry {
    /// The words of the string at `path`, as written, if it is an argument or a field that should
    /// be a list of them. `None` if they may not be what the string means.
    pub(crate) fn words_at(&self, path: &KeyPath) -> Option<&[String]> {
        let division = self.division_at(path)?;
        match division.reading {
            // Among arguments, a stray symbol can only be the program's.
            Reading::Words | Reading::Unsure(Ambiguity::Symbol) => Some(&division.words),
            _ => None,
        }
    }

    pub(crate) fn division_at(&self, path: &KeyPath) -> Option<&Division> {
        self.divided
            .iter()
            .find(|(other, _)| other == path)
            .map(|(_, division)| division)
    }

    /// Where a path with spaces ends depends on the disk, so this is done as the entry is read.
    pub(super) fn divide_strings(&mut self, file: &ConfigFile, host: &Host) {
        let folder = self.cwd(file, host);
        let splitter = Splitter {
            platform: host.platform,
            exists: &|written, purpose| exists(written, purpose, &folder, file, host),
        };

        let command = self
            .setting(Field::Command)
            .map(|command| command.written.as_str());
        if let Some(line) = command
            && (line.starts_with(['"', '\'']) || line.contains(char::is_whitespace))
            && !exists(line, WordPurpose::Program, &folder, file, host)
        {
            self.command_line = splitter
                .split(line, WordPurpose::Program)
                .filter(|division| division.words != [line]);
        }
        let mut divided = Vec::new();
        for (path, line, purpose) in self.lines().into_iter().take(MOST_DIVIDED) {
            if let Some(division) = splitter.split(line, purpose) {
                divided.push((path.clone(), division));
            }
        }
        self.divided = divided;
    }

    fn lines(&self) -> Vec<(&KeyPath, &str, WordPurpose)> {
        let mut lines = Vec::new();
        for (field, purpose) in [
            (Field::CommandLine, WordPurpose::Program),
            (Field::Args, WordPurpose::Argument),
        ] {
            if let Some(given) = self.given(field)
                && let Some(line) = given.member.node.text()
            {
                lines.push((&given.path, line, purpose));
            }
        }
        let spaced = self
            .settings_of(Field::Args)
            .filter(|arg| arg.written.contains([' ', '"', '\'']));
        lines.extend(spaced.map(|arg| (&arg.path, arg.written.as_str(), WordPurpose::Argument)));
        lines
    }
}

/// Whether `written`, once expanded, names a program or, for an argument, anything in `folder`.
fn exists(
    written: &str,
    purpose: WordPurpose,
    folder: &Path,
    file: &ConfigFile,
    host: &Host,
) -> bool {
    let (value, _) = expand(written, Field::Args, None, file, host);
    if value.is_empty() {
        return false;
    }
    match purpose {
        WordPurpose::Argument => folder.join(value).exists(),
        WordPurpose::Program => {
            folder.join(&value).is_file()
                || which::which_in(value, host.variable("PATH"), folder).is_ok()
        }
    }
}
