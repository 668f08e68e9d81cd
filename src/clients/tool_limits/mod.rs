//! What each client and model API accepts in a tool.

mod naming;

pub(crate) use naming::{Naming, Odd, Overflow};

use super::{PROFILES, apis};
use crate::schema::IssueKind;

/// Something that reads tool definitions: a client, an SDK that clients are built on, or a model
/// API.
#[derive(Debug)]
pub(crate) struct Consumer {
    pub name: &'static str,
    #[expect(
        dead_code,
        reason = "it is for whoever checks this data against its source"
    )]
    pub source: &'static str,
    /// The model APIs to which it passes tools, under its own names for them.
    pub apis: &'static [&'static Consumer],
    pub naming: Naming,
    pub schemas: &'static [(IssueKind, Reaction)],
    pub tools: Option<(usize, Reaction)>,
    /// How many pages of `tools/list` it reads.
    pub pages: Option<(usize, Reaction)>,
    pub description_chars: Option<(usize, Reaction)>,
    /// The size of an `inputSchema`, as compact JSON.
    pub schema_bytes: Option<(usize, Reaction)>,
    pub result_chars: Option<(usize, Reaction)>,
    /// How long it waits for a call by default.
    pub call_seconds: Option<u64>,
}

/// What a consumer does with something that it cannot take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reaction {
    pub effect: LimitEffect,
    pub basis: Basis,
    /// Completes a sentence that starts with the consumer's name.
    pub does: &'static str,
}

/// From most to least harmful.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum LimitEffect {
    /// Every request to the model fails, or the whole tool list does.
    Fails,
    /// The tool is left out.
    Dropped,
    /// The tool is listed, but calls to it fail.
    Uncallable,
    /// The model sees less of the tool than its author wrote.
    Degraded,
    Renamed,
}

/// How well a reaction is known, from best to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Basis {
    /// From the vendor's documentation or source, or from running it. Only this can give an error.
    Documented,
    /// From logs and error messages that users published.
    Observed,
    /// Observed, but only in some builds or with some models.
    Occasional,
    /// Second-hand.
    Unconfirmed,
}

/// Every client, and then what stands behind them.
pub(crate) fn consumers() -> impl Iterator<Item = &'static Consumer> {
    let clients = PROFILES.iter().map(|client| &client.tools);
    clients
        .chain([&apis::TYPESCRIPT_SDK])
        .chain(apis::ALL.iter().copied())
}

impl Consumer {
    /// What a description starts from: no limit is known.
    pub(super) const fn unlimited(name: &'static str) -> Self {
        Self {
            name,
            source: "",
            apis: &[],
            naming: Naming::BARE,
            schemas: &[],
            tools: None,
            pages: None,
            description_chars: None,
            schema_bytes: None,
            result_chars: None,
            call_seconds: None,
        }
    }
}

impl PartialEq for Consumer {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Reaction {
    pub(super) const OLD_OUTPUT_DIALECT: Self = Self::new(
        LimitEffect::Uncallable,
        Basis::Occasional,
        "failed every call in builds of mid-2026",
    );

    pub(super) const READS_NO_FURTHER: Self = Self::new(
        LimitEffect::Dropped,
        Basis::Documented,
        "never sees the rest",
    );

    pub(super) const fn new(effect: LimitEffect, basis: Basis, does: &'static str) -> Self {
        Self {
            effect,
            basis,
            does,
        }
    }

    pub(super) const fn refuses(basis: Basis) -> Self {
        Self::new(LimitEffect::Fails, basis, "refuses every request")
    }

    pub(crate) const fn refuses_list(basis: Basis) -> Self {
        Self::new(LimitEffect::Fails, basis, "refuses the whole tool list")
    }

    pub(super) const fn drops(basis: Basis) -> Self {
        Self::new(LimitEffect::Dropped, basis, "leaves the tool out")
    }
}

impl LimitEffect {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Fails => "fails",
            Self::Dropped => "dropped",
            Self::Uncallable => "uncallable",
            Self::Degraded => "degraded",
            Self::Renamed => "renamed",
        }
    }

    /// Whether the tool cannot be used at all.
    pub(crate) fn is_fatal(self) -> bool {
        self <= Self::Uncallable
    }
}
