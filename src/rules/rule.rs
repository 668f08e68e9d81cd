//! A rule's identity and documentation, and the layers that rules belong to.

use serde::{Deserialize, Serialize};

use super::{Finding, Severity};

#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    pub code: &'static str,
    pub layer: Layer,
    pub title: &'static str,
    pub(super) doc: &'static str,
    /// Where the requirement or the behaviour is documented.
    pub source: &'static str,
}

/// In the order in which one layer's fault makes the next fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Layer {
    Config,
    Launch,
    Transport,
    Auth,
    Protocol,
    Tools,
    Call,
}

impl Rule {
    /// What the fault is, why it breaks clients, and how to mend it, as Markdown.
    pub fn explanation(&self) -> String {
        self.doc.lines().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect::<Vec<_>>().join("\n")
    }

    pub fn error(&'static self, message: impl Into<String>) -> Finding {
        self.finding(Severity::Error, message)
    }

    pub fn stop(&'static self, message: impl Into<String>) -> Finding {
        self.finding(Severity::Stop, message)
    }

    pub fn warning(&'static self, message: impl Into<String>) -> Finding {
        self.finding(Severity::Warning, message)
    }

    pub fn note(&'static self, message: impl Into<String>) -> Finding {
        self.finding(Severity::Note, message)
    }

    pub fn finding(&'static self, severity: Severity, message: impl Into<String>) -> Finding {
        Finding {
            rule: self,
            layer: self.layer,
            severity,
            message: message.into(),
            evidence: Vec::new(),
            location: None,
            fix: None,
            blocks: severity == Severity::Stop,
        }
    }
}

impl Layer {
    pub const ALL: [Self; 7] =
        [Self::Config, Self::Launch, Self::Transport, Self::Auth, Self::Protocol, Self::Tools, Self::Call];

    pub fn name(self) -> &'static str {
        ["config", "launch", "transport", "auth", "protocol", "tools", "call"][self as usize]
    }
}
