//! The one error type.

use crate::redact::Redactor;

/// Why there is no report. A fault of the server is never an error: it is a finding in the report.
///
/// The text is masked as a report's is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The server, an option or a file cannot be used as it was given.
    #[error("{0}")]
    Input(String),
    /// This machine ran out of files, processes or memory, or mcptriage itself failed.
    #[error("{0}")]
    System(String),
}

impl Error {
    pub(super) fn input(text: impl AsRef<str>) -> Self {
        Self::input_quoting(text.as_ref(), &[])
    }

    /// `text` may quote any of the caller's `words`.
    pub(super) fn input_quoting(text: &str, words: &[String]) -> Self {
        Self::Input(Redactor::for_own_message(words).clean(text).to_string())
    }
}
