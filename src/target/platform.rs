//! The operating system as a value, so that each one's rules can be tested on any other.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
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
    pub fn path_separator(self) -> char {
        if self == Self::Windows { ';' } else { ':' }
    }

    /// `words` as a line to paste into this platform's shell.
    pub fn command_line<'a>(self, words: impl IntoIterator<Item = &'a str>) -> String {
        let quote = |word: &'a str| {
            let is_plain =
                |c: char| c.is_alphanumeric() || "-_./:=@+".contains(c) || c == '\\' && self == Self::Windows;
            match self {
                _ if !word.is_empty() && word.chars().all(is_plain) => word.to_owned(),
                // Nothing is expanded inside single quotes, in PowerShell or in a POSIX shell.
                Self::Windows => format!("'{}'", word.replace('\'', "''")),
                _ => format!("'{}'", word.replace('\'', r"'\''")),
            }
        };
        words.into_iter().map(quote).collect::<Vec<_>>().join(" ")
    }

    /// One word for this platform's shell, in which the home folder stands between each two `parts`.
    pub fn joined_by_home(self, parts: &[&str]) -> String {
        if self == Self::Windows {
            // PowerShell takes typographic quotes for quotes too.
            let escaped = |c: char| "`$\"“”„".contains(c).then_some('`').into_iter().chain([c]);
            let escape = |part: &&str| part.chars().flat_map(escaped).collect::<String>();
            return format!("\"{}\"", parts.iter().map(escape).collect::<Vec<_>>().join("${HOME}"));
        }
        let quote = |part: &&str| if part.is_empty() { String::new() } else { self.command_line([*part]) };
        parts.iter().map(quote).collect::<Vec<_>>().join("\"$HOME\"")
    }
}
