//! Why a package's server is not started.

use crate::base::Location;

#[derive(Clone, Debug)]
pub(crate) struct Obstacle {
    pub kind: ObstacleKind,
    /// With none, it concerns the entry or the file as a whole.
    pub location: Option<Location>,
}

#[derive(Clone, Debug)]
pub(crate) enum ObstacleKind {
    /// The package breaks the rules of its format.
    Invalid { problem: String, advice: String },
    /// The client's own record of it is broken, or points at nothing.
    NotInstalled { problem: String },
    /// It is past one of our limits.
    TooLarge { problem: String },
    /// These settings must have a value, and have none.
    Unconfigured(Vec<String>),
    /// It runs only on these platforms.
    OtherPlatform(Vec<String>),
    /// It is installed for the project in this folder.
    OtherProject(String),
    /// The client starts the same server from the entry at this place.
    Duplicate(Location),
    /// It may well work, but cannot be started as the client would.
    Unchecked { reason: String, advice: String },
}

impl ObstacleKind {
    pub(super) fn invalid(problem: impl Into<String>, advice: impl Into<String>) -> Self {
        Self::Invalid {
            problem: problem.into(),
            advice: advice.into(),
        }
    }

    pub(super) fn unchecked(reason: impl Into<String>, advice: impl Into<String>) -> Self {
        Self::Unchecked {
            reason: reason.into(),
            advice: advice.into(),
        }
    }

    pub(super) fn at(self, location: impl Into<Option<Location>>) -> Obstacle {
        Obstacle {
            kind: self,
            location: location.into(),
        }
    }
}
