//! The vocabulary for a client's own error messages. Those of SDKs, runtimes and model APIs are in
//! `rules/client/`.

#[derive(Debug)]
pub(crate) struct ErrorWording {
    pub symptom: Symptom,
    /// A line must contain one of these. `…` stands for any text.
    pub phrases: &'static [&'static str],
    /// What it means for this client, where that says more than the symptom does.
    pub meaning: Option<&'static str>,
    /// The same for what to do about it.
    pub fix: Option<&'static str>,
}

/// What an error message is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Symptom {
    ConfigSyntax,
    EntryRefused,
    WrongFile,
    EnvFileUnreadable,
    VariableUnset,
    VariableDiscarded,
    UntrustedDirectory,
    CommandNotFound,
    CommandNotExecutable,
    LengthHeader,
    StdoutNoise,
    HandshakeUnknown,
    ArrayWithoutItems,
    InvalidSchema,
    ToolNameTooLong,
    TooManyTools,
    ResultTooLarge,
    CallTimedOut,
    LoginNeeded,
    EndpointNotFound,
    NoConnection,
    StartTimedOut,
    ServerEnded,
}

impl ErrorWording {
    pub(super) const fn new(symptom: Symptom, phrases: &'static [&'static str]) -> Self {
        Self {
            symptom,
            phrases,
            meaning: None,
            fix: None,
        }
    }

    pub(super) const fn means(self, meaning: &'static str) -> Self {
        Self {
            meaning: Some(meaning),
            ..self
        }
    }

    pub(super) const fn fix(self, fix: &'static str) -> Self {
        Self {
            fix: Some(fix),
            ..self
        }
    }
}
