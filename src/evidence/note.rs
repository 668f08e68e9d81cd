//! Events that no live check has.

use serde::Deserialize;

use super::Malformed;

/// What only a recording or a log can show.
#[derive(Clone, Debug)]
pub(crate) enum Note {
    /// Which part of the file this run is, and how the client started it.
    Scope {
        summary: String,
        details: Vec<String>,
    },
    /// What this kind of log never shows.
    Omission(&'static str),
    /// How the arguments of this exchange's call break the tool's schema.
    InvalidArguments(Vec<String>),
    /// The client wrote something that is not a message in its proper frame.
    ClientMalformed(Malformed),
    Unstartable(StartFailure),
    /// Traffic is missing here.
    Gap,
    /// A line in which the client reports a failure.
    Complaint(String),
    /// The client says that it has connected.
    Connected,
    /// A line in which the client says that it could not list the tools.
    NoTools(String),
    /// The client's own word for an entry that is switched off.
    SwitchedOff(String),
    /// The client's own word for an entry of which it does not say whether it works.
    Untried(String),
}

/// What a tap of release 0.1.0 said of a command that it could not start. Its recordings hold no
/// facts about it.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct StartFailure {
    pub code: String,
    pub message: String,
    pub evidence: Vec<String>,
    pub fix: String,
}
