//! The layers that a check walks through.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// In the order in which one layer's fault makes the next fail.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(
    missing_docs,
    reason = "a doc comment here becomes part of the report's JSON Schema"
)]
pub enum Layer {
    Config,
    Launch,
    Transport,
    Auth,
    Protocol,
    Tools,
    Call,
}

impl Layer {
    pub(crate) const ALL: [Self; 7] = [
        Self::Config,
        Self::Launch,
        Self::Transport,
        Self::Auth,
        Self::Protocol,
        Self::Tools,
        Self::Call,
    ];

    /// As a report spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Config => "config",
            Self::Launch => "launch",
            Self::Transport => "transport",
            Self::Auth => "auth",
            Self::Protocol => "protocol",
            Self::Tools => "tools",
            Self::Call => "call",
        }
    }
}
