//! What a rule reports. The text here is raw: reports mask it first and shorten it afterwards,
//! so a rule passes whole lines and never cuts one.

use serde::{Deserialize, Serialize};

use super::{About, Owner, Precedence, Rank, Rule};
use crate::{
    base::{Layer, Location, ShellCommand},
    target::Change,
};

#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub rule: &'static Rule,
    pub layer: Layer,
    pub owner: Owner,
    pub precedence: Precedence,
    /// Empty if it is about the server as a whole.
    pub about: Vec<About>,
    pub severity: Severity,
    pub message: String,
    pub evidence: Vec<String>,
    pub location: Option<Location>,
    pub fix: Option<Fix>,
}

/// From most to least serious.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(
    missing_docs,
    reason = "a doc comment here becomes part of the report's JSON Schema"
)]
pub enum Severity {
    /// The integration or an acceptance condition fails.
    Error,
    /// Going on needs the user's permission.
    Stop,
    /// It works here, but breaks a named client or the specification.
    Warning,
    Note,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Fix {
    pub summary: String,
    /// The commands that `summary` quotes between backticks, in its order.
    pub commands: Vec<ShellCommand>,
    /// The change to the target that `summary` describes. The probe tries it.
    pub change: Option<Change>,
    /// Options of `check` that lift a stop, for the next command.
    pub flags: Vec<String>,
    /// Set by the diagnosis, never by a rule: the trial of `change` got through the finding's
    /// layer.
    pub proven: bool,
    /// Set by the diagnosis: `--fix` would make this change.
    pub is_automatic: bool,
}

impl Finding {
    pub(crate) fn evidence(mut self, line: impl Into<String>) -> Self {
        self.evidence.push(line.into());
        self
    }

    pub(crate) fn evidence_lines(mut self, lines: impl IntoIterator<Item = String>) -> Self {
        self.evidence.extend(lines);
        self
    }

    pub(crate) fn at(self, location: impl Into<Option<Location>>) -> Self {
        Self {
            location: location.into(),
            ..self
        }
    }

    /// For a fault of certain tools or requests. It supersedes no finding about others.
    pub(crate) fn about(mut self, things: impl IntoIterator<Item = About>) -> Self {
        self.about.extend(things);
        self
    }

    /// Whether `other` is about nothing that this is not about too.
    pub(crate) fn reaches(&self, other: &Self) -> bool {
        let is_included = |thing| self.about.iter().any(|own| own.includes(thing));
        self.about.is_empty() || other.about.iter().all(is_included)
    }

    /// For a rule whose fault can turn up in more than one layer.
    pub(crate) fn in_layer(self, layer: Layer) -> Self {
        Self { layer, ..self }
    }

    /// For a rule whose fault can be another party's.
    pub(crate) fn owned_by(self, owner: Owner) -> Self {
        Self { owner, ..self }
    }

    /// For a finding that is more or less sure than its rule's usual one.
    pub(crate) fn ranked(mut self, rank: Rank) -> Self {
        self.precedence.rank = rank;
        self
    }

    /// For a finding that borrows another rule's code: it supersedes, and gives way, as `rule`
    /// declares.
    pub(crate) fn ranked_as(self, rule: &Rule) -> Self {
        Self {
            precedence: rule.precedence,
            ..self
        }
    }

    pub(crate) fn fix(mut self, summary: impl Into<String>) -> Self {
        self.fix.get_or_insert_default().summary = summary.into();
        self
    }

    /// For a fix whose summary quotes `command`, which a report then prints fit to paste.
    pub(crate) fn running(mut self, command: ShellCommand) -> Self {
        self.fix.get_or_insert_default().commands.push(command);
        self
    }

    pub(crate) fn change(mut self, change: impl Into<Option<Change>>) -> Self {
        self.fix.get_or_insert_default().change = change.into();
        self
    }

    pub(crate) fn lifted_by(mut self, flags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.fix.get_or_insert_default().flags = flags.into_iter().map(Into::into).collect();
        self
    }

    /// Whether this can be a root cause.
    pub(crate) fn is_cause(&self) -> bool {
        self.severity <= Severity::Stop
    }
}
