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
        let quote = |word: &'a str| {
            let is_plain = |c: char| {
                c.is_alphanumeric() || "-_./:=@+".contains(c) || c == '\\' && self == Self::Windows
            };
            match self {
                _ if !word.is_empty() && word.chars().all(is_plain) => word.to_owned(),
                // Nothing is expanded inside single quotes, in PowerShell or in a POSIX shell.
                Self::Windows => format!("'{}'", word.replace('\'', "''")),
                _ => format!("'{}'", word.replace('\'', r"'\''")),
            }
        };
        words.into_iter().map(quote).collect::<Vec<_>>().join(" ")
    }
}
