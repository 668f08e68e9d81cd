//! The format of `journal.json`, which lists the changes of one run.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::clients::Syntax;

const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Record {
    version: u32,
    pub cause: Cause,
    pub time: Timestamp,
    /// The changes that have not been undone, in the order in which they were made.
    pub steps: Vec<Step>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub moves: Vec<Move>,
}

/// One config gave up a server to another.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Move {
    pub from: StoredPath,
    pub to: StoredPath,
}

/// The command that changed the files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Cause {
    Fix,
    Wrap,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Step {
    /// The name by which the client knows the file.
    pub path: StoredPath,
    /// The same with every symbolic link followed.
    pub real: StoredPath,
    pub alteration: Alteration,
    /// If not, the change may have been made wholly, in part, or not at all.
    pub is_finished: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Alteration {
    /// The names of two copies in the run's folder. Only a config has a syntax.
    Content {
        before: String,
        after: String,
        syntax: Option<Syntax>,
    },
    /// The file did not exist. `content` is the name that a copy of its first content has.
    Creation {
        content: String,
    },
    Mode {
        before: u32,
        after: u32,
    },
}

/// A path as text, or in the system's own units if it is not Unicode.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum StoredPath {
    Text(String),
    Native(OsString),
}

impl Record {
    pub(super) fn new(cause: Cause) -> Self {
        Self {
            version: VERSION,
            cause,
            time: Timestamp::now(),
            steps: Vec::new(),
            moves: Vec::new(),
        }
    }

    /// The error says what is wrong with the journal.
    pub(super) fn parse(bytes: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }

        let damaged = |error: serde_json::Error| format!("is damaged on line {}", error.line());
        let Header { version } = serde_json::from_slice(bytes).map_err(damaged)?;
        if version != VERSION {
            return Err(format!(
                "has version {version}, and this mcptriage reads version {VERSION}"
            ));
        }
        serde_json::from_slice(bytes).map_err(damaged)
    }
}

impl Step {
    pub(super) fn new(path: &Path, real: &Path, alteration: Alteration) -> Self {
        Self {
            path: std::path::absolute(path).unwrap_or(real.into()).into(),
            real: real.to_owned().into(),
            alteration,
            is_finished: false,
        }
    }
}

impl Move {
    pub(super) fn new(from: &Path, to: &Path) -> Self {
        // A file that the run is going to make has no real path yet.
        let stored = |path: &Path| {
            let full = path.canonicalize().or_else(|_| std::path::absolute(path));
            full.unwrap_or_else(|_| path.into()).into()
        };
        Self {
            from: stored(from),
            to: stored(to),
        }
    }
}

impl From<PathBuf> for StoredPath {
    fn from(path: PathBuf) -> Self {
        match path.into_os_string().into_string() {
            Ok(text) => Self::Text(text),
            Err(native) => Self::Native(native),
        }
    }
}

impl std::ops::Deref for StoredPath {
    type Target = Path;

    fn deref(&self) -> &Path {
        match self {
            Self::Text(text) => Path::new(text),
            Self::Native(native) => Path::new(native),
        }
    }
}
