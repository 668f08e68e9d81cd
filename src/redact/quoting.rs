//! Words for a shell, with variables in them.

use crate::base::Platform;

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

/// One word for the platform's shell, which fills in the variables among its `pieces`.
pub(crate) fn word(platform: Platform, pieces: &[WordPiece]) -> String {
    match (pieces, platform) {
        ([], _) => platform.command_line([""]),
        ([WordPiece::Text(text)], _) => platform.command_line([text.as_str()]),
        (_, Platform::Windows) => {
            let inside: String = pieces.iter().map(WordPiece::for_powershell).collect();
            format!("\"{inside}\"")
        }
        _ => pieces.iter().map(WordPiece::for_posix).collect(),
    }
}

impl WordPiece {
    fn for_posix(&self) -> String {
        match self {
            Self::Text(text) => Platform::Linux.command_line([text.as_str()]),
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
