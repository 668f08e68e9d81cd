//! One requirement: where it is written, how binding it is, and what can come of judging it.

use std::ops::RangeInclusive;

use serde::Serialize;

use super::case::Case;
use crate::{mcp::Revision, rules::Rule};

pub(crate) const NOV_2024: Revision = Revision::V2024_11_05;
pub(crate) const MAR_2025: Revision = Revision::V2025_03_26;
pub(crate) const JUN_2025: Revision = Revision::V2025_06_18;
pub(crate) const NOV_2025: Revision = Revision::V2025_11_25;
pub(crate) const JUL_2026: Revision = Revision::V2026_07_28;
pub(crate) const EVERY: RangeInclusive<Revision> = NOV_2024..=JUL_2026;
pub(crate) const LEGACY: RangeInclusive<Revision> = NOV_2024..=NOV_2025;
pub(crate) const MODERN: RangeInclusive<Revision> = JUL_2026..=JUL_2026;

#[derive(Debug)]
pub(crate) struct Check {
    pub rule: &'static Rule,
    pub revisions: RangeInclusive<Revision>,
    pub(super) level: Level,
    pub(super) judge: fn(&Case) -> Judgement,
    pub(super) fix: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    Must,
    /// A SHOULD in the revisions before this one.
    MustSince(Revision),
    Should,
    /// The specification describes it, but binds the server with no keyword.
    Advice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum CheckOutcome {
    Failed,
    Warned,
    /// It could not be tested, which is no pass.
    Untested,
    Passed,
    /// The server lacks the transport or the feature.
    Inapplicable,
}

/// What was seen, if the requirement is met.
pub(crate) type Judgement = Result<String, Unmet>;

#[derive(Debug)]
pub(crate) enum Unmet {
    Broken(String),
    /// Within a MUST, only a SHOULD is broken, or the specification allows two readings.
    Doubtful(String),
    Untested(String),
    Inapplicable(String),
}

impl Check {
    pub(super) fn apply(&self, case: &Case) -> (CheckOutcome, String) {
        match (self.judge)(case) {
            Ok(seen) => (CheckOutcome::Passed, seen),
            Err(Unmet::Broken(seen)) if self.level_in(case.revision) == Level::Must => {
                (CheckOutcome::Failed, seen)
            }
            Err(Unmet::Broken(seen) | Unmet::Doubtful(seen)) => (CheckOutcome::Warned, seen),
            Err(Unmet::Untested(why)) => (CheckOutcome::Untested, why),
            Err(Unmet::Inapplicable(why)) => (CheckOutcome::Inapplicable, why),
        }
    }

    pub(crate) fn level_in(&self, revision: Revision) -> Level {
        match self.level {
            Level::MustSince(first) if revision >= first => Level::Must,
            Level::MustSince(_) => Level::Should,
            level => level,
        }
    }

    /// The page that states the requirement in `revision`. A rule's own source is that of its
    /// newest revision.
    pub(crate) fn source_in(&self, revision: Revision) -> String {
        const ROOT: &str = "https://modelcontextprotocol.io/specification/";
        if revision < JUL_2026 && self.rule.source.ends_with("tasks-extension") {
            return format!("{ROOT}{revision}/basic/utilities/tasks");
        }
        let cited = self
            .rule
            .source
            .strip_prefix(ROOT)
            .and_then(|rest| rest.split_once('/'));
        let Some((_, page)) = cited.filter(|(date, _)| *date != revision.as_str()) else {
            return self.rule.source.to_owned();
        };
        let page = match page {
            _ if revision >= JUL_2026 => page,
            "basic" | "schema" if revision == NOV_2024 => "basic/messages",
            "schema" if revision == MAR_2025 => "basic",
            "basic/patterns/progress" => "basic/utilities/progress",
            "basic/patterns/cancellation" => "basic/utilities/cancellation",
            _ if page.starts_with("basic/transports") => "basic/transports",
            _ if page.starts_with("basic/authorization") => "basic/authorization",
            _ => page,
        };
        format!("{ROOT}{revision}/{page}")
    }
}

impl Level {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Must | Self::MustSince(_) => "MUST",
            Self::Should => "SHOULD",
            Self::Advice => "advice",
        }
    }
}

impl CheckOutcome {
    pub(crate) const ALL: [Self; 5] = [
        Self::Passed,
        Self::Failed,
        Self::Warned,
        Self::Untested,
        Self::Inapplicable,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::Warned => "warned",
            Self::Untested => "could not be tested",
            Self::Passed => "passed",
            Self::Inapplicable => "does not apply",
        }
    }

    pub(crate) fn mark(self) -> char {
        match self {
            Self::Failed => '✗',
            Self::Warned => '!',
            Self::Untested => '?',
            Self::Passed => '✓',
            Self::Inapplicable => '·',
        }
    }
}

pub(crate) fn verdict(is_met: bool, seen: String) -> Judgement {
    if is_met {
        Ok(seen)
    } else {
        Err(Unmet::Broken(seen))
    }
}

/// Broken by the first of `faults`, if there is one.
pub(crate) fn none_of(
    faults: impl IntoIterator<Item = String>,
    otherwise: impl Into<String>,
) -> Judgement {
    let mut faults = faults.into_iter();
    let Some(first) = faults.next() else {
        return Ok(otherwise.into());
    };
    match faults.count() {
        0 => Err(Unmet::Broken(first)),
        more => Err(Unmet::Broken(format!("{first} (and {more} more)"))),
    }
}

/// The worst of several judgements, leaving out those that do not apply.
pub(crate) fn all_of(parts: impl IntoIterator<Item = Judgement>) -> Judgement {
    let mut parts: Vec<Judgement> = parts.into_iter().collect();
    parts.sort_by_key(worst_first);
    let passed: Vec<String> = parts.iter().flatten().cloned().collect();
    match parts.into_iter().next() {
        Some(Ok(_)) => Ok(passed.join("; ")),
        Some(Err(unmet)) => Err(unmet),
        None => Err(Unmet::Inapplicable("there is nothing to try".into())),
    }
}

fn worst_first(judgement: &Judgement) -> u8 {
    match judgement {
        Err(Unmet::Broken(_)) => 0,
        Err(Unmet::Doubtful(_)) => 1,
        Err(Unmet::Untested(_)) => 2,
        Ok(_) => 3,
        Err(Unmet::Inapplicable(_)) => 4,
    }
}

pub(crate) fn applies_if(condition: bool, otherwise: &str) -> Result<(), Unmet> {
    if condition {
        Ok(())
    } else {
        Err(Unmet::Inapplicable(otherwise.to_owned()))
    }
}
