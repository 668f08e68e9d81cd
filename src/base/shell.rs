//! Commands for a person to paste. This is the one place that knows how a shell spells them.

use std::{fmt, path::Path};

use super::{Host, Platform};

/// A command that a fix asks the user to run. Its `Display` is unmasked: a report shows
/// `Redactor::pasteable` in its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ShellCommand {
    pub platform: Platform,
    /// Each runs if the one before it succeeded.
    pub steps: Vec<Vec<String>>,
}

/// A part of one word of a command to paste.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum WordPiece {
    Text(String),
    Home,
    /// A variable of the shell.
    Variable(String),
    /// A variable that the user has yet to set.
    Unset(String),
}

impl ShellCommand {
    pub(crate) fn new(host: &Host, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            platform: host.platform,
            steps: vec![words.into_iter().map(Into::into).collect()],
        }
    }

    pub(crate) fn in_folder(mut self, folder: &Path) -> Self {
        let change = vec!["cd".to_owned(), folder.display().to_string()];
        self.steps.insert(0, change);
        self
    }
}

impl fmt::Display for ShellCommand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.steps.iter().map(|words| {
            let words = words.iter().map(String::as_str);
            self.platform.command_line(words)
        });
        f.write_str(&self.platform.sequence(lines))
    }
}

impl Platform {
    /// `words` as a line for this platform's shell.
    pub(crate) fn command_line<'a>(self, words: impl IntoIterator<Item = &'a str>) -> String {
        let quoted: Vec<String> = words.into_iter().map(|word| self.quote(word)).collect();
        quoted.join(" ")
    }

    /// One line that runs `lines` one after the other.
    pub(crate) fn sequence(self, lines: impl Iterator<Item = String>) -> String {
        // Windows PowerShell has no `&&`.
        let separator = if self == Self::Windows { "; " } else { " && " };
        lines.collect::<Vec<_>>().join(separator)
    }

    /// One word, in which the shell fills in the variables among `pieces`.
    pub(crate) fn shell_word(self, pieces: &[WordPiece]) -> String {
        match (pieces, self) {
            ([], _) => self.quote(""),
            ([WordPiece::Text(text)], _) => self.quote(text),
            (_, Self::Windows) => {
                let inside: String = pieces.iter().map(WordPiece::for_powershell).collect();
                format!("\"{inside}\"")
            }
            _ => pieces.iter().map(WordPiece::for_posix).collect(),
        }
    }

    fn quote(self, word: &str) -> String {
        if !word.is_empty() && word.chars().all(|c| self.needs_no_quotes(c)) {
            return word.to_owned();
        }
        // Nothing is expanded inside single quotes, in PowerShell or in a POSIX shell.
        match self {
            Self::Windows => format!("'{}'", word.replace('\'', "''")),
            Self::Linux | Self::MacOs => format!("'{}'", word.replace('\'', r"'\''")),
        }
    }

    fn needs_no_quotes(self, c: char) -> bool {
        c.is_alphanumeric() || "-_./:=@+".contains(c) || c == '\\' && self == Self::Windows
    }
}

impl WordPiece {
    fn for_posix(&self) -> String {
        match self {
            Self::Text(text) => Platform::Linux.quote(text),
            Self::Home => "\"$HOME\"".to_owned(),
            Self::Variable(name) => format!("\"${name}\""),
            // The shell then refuses the command and names the variable, where it would pass on an
            // empty value.
            Self::Unset(name) => format!("\"${{{name}:?}}\""),
        }
    }

    /// For use between double quotes.
    fn for_powershell(&self) -> String {
        match self {
            Self::Text(text) => escape_for_powershell(text),
            Self::Home => "${HOME}".to_owned(),
            Self::Variable(name) | Self::Unset(name) => format!("${{env:{name}}}"),
        }
    }
}

fn escape_for_powershell(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        // PowerShell takes typographic quotes for quotes too.
        if "`$\"“”„".contains(c) {
            escaped.push('`');
        }
        escaped.push(c);
    }
    escaped
}
