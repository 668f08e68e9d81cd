//! What an operation must come to.

use serde_json::Value;

use super::{ECHO_MARKER, Message, result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Expectation {
    /// A final result that is not an error. Of a wait, only that the server outlives it.
    Success,
    /// A success with the echo marker, unchanged, in its content.
    Echo,
    /// A success that contains this text.
    Text(String),
    /// A JSON-RPC error or a result with `isError`, which contains this text if one is given.
    Error(Option<String>),
    /// Any reply. What it says is for the one who asked to judge.
    AnyReply,
}

impl Expectation {
    pub(crate) fn is_met_by(&self, reply: &Message) -> bool {
        match self {
            Self::Success => success(reply).is_some(),
            Self::Echo => success(reply).is_some_and(|result| result::shows(result, ECHO_MARKER)),
            Self::Text(text) => success(reply).is_some_and(|result| result::contains(result, text)),
            Self::Error(None) => result::error_text(reply).is_some(),
            Self::Error(Some(text)) => {
                result::error_text(reply).is_some_and(|error| error.contains(text))
            }
            Self::AnyReply => true,
        }
    }

    /// The text that the user gave.
    pub(crate) fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Error(Some(text)) => Some(text),
            Self::Success | Self::Echo | Self::Error(None) | Self::AnyReply => None,
        }
    }
}

fn success(reply: &Message) -> Option<&Value> {
    reply.result().filter(|result| result::is_success(result))
}
