//! The official SDKs that clients are built on. Each has its own idea of what to refuse.

use serde::{Deserialize, Serialize};

use super::Era;
use crate::base::wording;

/// Recordings hold sets of these by their order, so a new one goes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sdk {
    /// `@modelcontextprotocol/sdk`, which speaks only the legacy era.
    TypeScript1,
    /// `@modelcontextprotocol/client`.
    TypeScript2,
    /// `mcp` 2.x.
    Python,
    /// `rmcp`.
    Rust,
}

/// A set of SDKs, such as those that refuse a message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Sdks(u8);

impl Sdks {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const TYPESCRIPT_1: Self = Self::of(Sdk::TypeScript1);
    pub(crate) const TYPESCRIPT_2: Self = Self::of(Sdk::TypeScript2);
    pub(crate) const TYPESCRIPT: Self = Self::TYPESCRIPT_1.and(Self::TYPESCRIPT_2);
    pub(crate) const PYTHON: Self = Self::of(Sdk::Python);
    pub(crate) const RUST: Self = Self::of(Sdk::Rust);
    pub(crate) const ALL: Self = Self::TYPESCRIPT.and(Self::PYTHON).and(Self::RUST);
    /// Those that hold a call's result to the tool's `outputSchema`.
    pub(crate) const VALIDATING: Self = Self::ALL.without(Self::RUST);

    pub(crate) const fn of(sdk: Sdk) -> Self {
        Self(1 << sdk as u8)
    }

    pub(crate) const fn speaking(era: Era) -> Self {
        match era {
            Era::Legacy => Self::ALL,
            Era::Modern => Self::ALL.without(Self::TYPESCRIPT_1),
        }
    }

    /// Those that stand in for a client whose SDK is not known. Most clients are built on them.
    pub(crate) const fn panel(era: Era) -> Self {
        Self::speaking(era).among(Self::TYPESCRIPT)
    }

    /// The union.
    pub(crate) const fn and(self, others: Self) -> Self {
        Self(self.0 | others.0)
    }

    /// The intersection.
    pub(crate) const fn among(self, others: Self) -> Self {
        Self(self.0 & others.0)
    }

    pub(crate) const fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    pub(crate) fn len(self) -> u32 {
        self.0.count_ones()
    }

    pub(crate) fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub(crate) fn contains(self, sdk: Sdk) -> bool {
        self.includes(Self::of(sdk))
    }

    pub(crate) fn includes(self, others: Self) -> bool {
        self.among(others) == others
    }

    /// `the TypeScript and Python SDKs`, `the TypeScript 1.x SDK` or `no official SDK`.
    pub(crate) fn describe(self) -> String {
        let mut left = self;
        let mut names = Vec::new();
        for (sdks, name) in [
            (Self::TYPESCRIPT, "TypeScript"),
            (Self::TYPESCRIPT_1, "TypeScript 1.x"),
            (Self::TYPESCRIPT_2, "TypeScript 2.x"),
            (Self::PYTHON, "Python"),
            (Self::RUST, "Rust"),
        ] {
            if left.includes(sdks) {
                left = left.without(sdks);
                names.push(name);
            }
        }
        match self.len() {
            0 => "no official SDK".to_owned(),
            1 => format!("the {} SDK", wording::list(names)),
            _ => format!("the {} SDKs", wording::list(names)),
        }
    }
}
