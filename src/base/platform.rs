//! The operating system as a value, so that each one's rules can be tested on any other.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Platform {
    Linux,
    MacOs,
    Windows,
}

impl Default for Platform {
    /// The platform that this program was built for.
    fn default() -> Self {
        match std::env::consts::OS {
            "windows" => Self::Windows,
            "macos" => Self::MacOs,
            _ => Self::Linux,
        }
    }
}

impl Platform {
    /// What separates the folders of `PATH`.
    pub(crate) fn path_separator(self) -> char {
        if self == Self::Windows { ';' } else { ':' }
    }

    /// `words` as a line to paste into this platform's shell.
    pub(crate) fn command_line<'a>(self, words: impl IntoIterator<Item = &'a str>) -> String {
        let quoted: Vec<String> = words.into_iter().map(|word| self.quote(word)).collect();
        quoted.join(" ")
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
