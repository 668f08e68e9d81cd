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
}
