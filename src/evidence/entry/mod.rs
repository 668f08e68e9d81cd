//! What its client makes of a config's entry, as far as that shows before anything is started.

mod placeholders;

pub(crate) use placeholders::{Unfilled, is_credential};

use super::Evidence;
use crate::{
    clients::{Dialect, Field, Profile},
    config::{ConfigFile, Entry, Rejection, Setting, syntax::escape_backslashes},
    target::Target,
};

/// An entry that the client would use, with its file and the target that was made of it.
#[derive(Clone, Copy)]
pub(crate) struct LiveEntry<'a> {
    pub entry: &'a Entry,
    pub file: &'a ConfigFile,
    pub target: &'a Target,
    pub client: &'static Profile,
    pub dialect: &'static Dialect,
}

impl<'a> LiveEntry<'a> {
    pub(crate) fn of(evidence: &'a Evidence) -> Option<Self> {
        let facts = evidence.config.as_ref()?;
        Some(Self::as_if(
            facts.live_entry()?,
            &facts.file,
            &evidence.target,
        ))
    }

    /// `entry` as it would be judged if it were the one to start.
    pub(crate) fn as_if(entry: &'a Entry, file: &'a ConfigFile, target: &'a Target) -> Self {
        Self {
            entry,
            file,
            target,
            client: file.origin.client,
            dialect: file.origin.dialect,
        }
    }

    pub(crate) fn has_custom_transport(self) -> bool {
        self.entry.has_custom_transport(self.dialect)
    }

    pub(crate) fn rejection(self) -> Option<Rejection<'a>> {
        self.entry.rejection(self.dialect)
    }

    /// Whether the client skips the entry, or reads other strings in it than its author typed.
    pub(crate) fn is_misread(self) -> bool {
        self.file.has_refused_byte_order_mark()
            || self.rejection().is_some()
            || !self.mangled_paths().is_empty()
    }

    /// Whether the client takes a whole command line for the name of a program.
    pub(crate) fn has_line_for_program(self) -> bool {
        self.entry.command_line.is_some()
    }

    /// Whether the client refuses to start the server for want of its `envFile`.
    pub(crate) fn lacks_required_env_file(self) -> bool {
        self.entry.env_file.is_err() && self.dialect.variables.confirmed
    }

    /// The Windows paths whose backslashes were read as escapes, each as its author typed it.
    pub(crate) fn mangled_paths(self) -> Vec<(&'a Setting, String)> {
        self.entry
            .settings
            .iter()
            .filter_map(|setting| Some((setting, self.intended_path(setting)?)))
            .collect()
    }

    fn intended_path(self, setting: &Setting) -> Option<String> {
        if !setting.written.contains(char::is_control) {
            return None;
        }
        let typed = self
            .file
            .text
            .get(setting.span.clone())?
            .strip_prefix('"')?
            .strip_suffix('"')?;
        if !is_path(setting, typed) {
            return None;
        }
        let path: String =
            serde_json::from_str(&format!("\"{}\"", escape_backslashes(typed))).ok()?;
        if path == setting.written {
            None
        } else {
            Some(path)
        }
    }
}

fn is_path(setting: &Setting, typed: &str) -> bool {
    let follows_placeholder = setting.uses.first().is_some_and(|used| {
        let span = &used.placeholder.span;
        span.start == 0 && setting.written.len() > span.end + 1 && !typed.contains(' ')
    });
    matches!(setting.field, Field::Command | Field::Cwd | Field::EnvFile)
        || typed.split(['=', ';']).any(starts_windows_path)
        || follows_placeholder
}

fn starts_windows_path(word: &str) -> bool {
    match word.as_bytes() {
        [drive, b':', b'\\', ..] => drive.is_ascii_alphabetic(),
        _ => [r".\", r"..\", r"\\", r"~\"]
            .iter()
            .any(|start| word.starts_with(start)),
    }
}
