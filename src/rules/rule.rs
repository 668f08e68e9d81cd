//! A rule's identity and documentation.

use std::fmt;

use super::{Finding, Precedence, Severity};
use crate::base::Layer;

pub(crate) struct Rule {
    pub code: &'static str,
    pub layer: Layer,
    pub title: &'static str,
    pub(super) doc: &'static str,
    /// Where the requirement or the behaviour is documented.
    pub source: &'static str,
    pub owner: Owner,
    pub precedence: Precedence,
}

/// Who has to fix a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    /// Whoever wrote the command or the config.
    User,
    Client,
    Server,
    /// Whoever maintains the SDK that the server is built on.
    Sdk,
    /// Whoever runs a proxy, a gateway or the network in between.
    Proxy,
    IdentityProvider,
    /// The evidence shows a failure, but not its cause.
    Unknown,
}

impl Rule {
    /// What the fault is, why it breaks clients, and how to fix it, as Markdown.
    pub(crate) fn explanation(&self) -> String {
        self.doc
            .lines()
            .map(|line| line.strip_prefix(' ').unwrap_or(line))
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub(crate) fn error(&'static self, message: impl Into<String>) -> Finding {
        self.finding(Severity::Error, message)
    }

    pub(crate) fn stop(&'static self, message: impl Into<String>) -> Finding {
        self.finding(Severity::Stop, message)
    }

    pub(crate) fn warning(&'static self, message: impl Into<String>) -> Finding {
        self.finding(Severity::Warning, message)
    }

    pub(crate) fn note(&'static self, message: impl Into<String>) -> Finding {
        self.finding(Severity::Note, message)
    }

    pub(crate) fn finding(
        &'static self,
        severity: Severity,
        message: impl Into<String>,
    ) -> Finding {
        Finding {
            rule: self,
            layer: self.layer,
            owner: self.owner,
            precedence: self.precedence,
            about: Vec::new(),
            severity,
            message: message.into(),
            evidence: Vec::new(),
            location: None,
            fix: None,
        }
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.code == other.code
    }
}

impl Eq for Rule {}

impl fmt::Debug for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.code)
    }
}
