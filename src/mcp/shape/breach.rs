//! How a document differs from its shape.

use std::{cmp::Reverse, fmt};

use serde::{Deserialize, Serialize};

use crate::mcp::Sdks;

/// One place that differs. It holds no value but a short word, since that may be a tool's content.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Breach {
    /// Such as `tools[0].icons[1].src`. Empty for a document that was given no name.
    pub path: String,
    /// What belongs there, as it follows "must be".
    pub wanted: String,
    pub came: Came,
    pub refused_by: Sdks,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Came {
    Nothing,
    /// Nothing, but this other member seems meant for it.
    Misnamed(String),
    /// An optional member under this name, which no SDK reads.
    SnakeCase(String),
    /// `null` for a member that could have been left out.
    NeedlessNull,
    /// A member that has no place there.
    Unknown,
    /// Such as `a number`.
    Wrong(String),
    /// A value of the right type that fails a demand.
    Unfit,
}

/// The first few breaches for each set of SDKs that refuse.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Breaches(Vec<Breach>);

impl Breach {
    /// What to do about it, as a clause: ``make `size` a number``.
    pub(crate) fn fix(&self) -> String {
        let (place, wanted) = (self.place(), &self.wanted);
        match &self.came {
            Came::Nothing => format!("add {place} as {wanted}"),
            Came::Misnamed(name) | Came::SnakeCase(name) => {
                format!("rename `{name}` to `{}`", self.member())
            }
            Came::NeedlessNull => format!("leave {place} out when there is none"),
            Came::Unknown => format!("leave {place} out"),
            Came::Wrong(_) | Came::Unfit => format!("make {place} {wanted}"),
        }
    }

    /// The last name of the path.
    pub(crate) fn member(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }

    /// What two breaches have in common when they come of one mistake.
    pub(crate) fn gist(&self) -> (String, Came) {
        (self.member().to_owned(), self.came.clone())
    }

    /// Whether the specification forbids it. It allows members that it does not define.
    pub(crate) fn is_forbidden(&self) -> bool {
        !matches!(self.came, Came::Unknown | Came::SnakeCase(_))
    }

    fn place(&self) -> String {
        match self.path.as_str() {
            "" => "it".to_owned(),
            path => format!("`{path}`"),
        }
    }
}

/// `` `size` is a string, but must be a number``.
impl fmt::Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (place, wanted) = (self.place(), &self.wanted);
        match &self.came {
            Came::Nothing => write!(f, "{place} is missing"),
            Came::Misnamed(name) => write!(f, "{place} is missing, and `{name}` is there instead"),
            Came::SnakeCase(name) => write!(f, "{place} is spelt `{name}`, so clients ignore it"),
            Came::NeedlessNull => write!(f, "{place} is null"),
            Came::Unknown => write!(f, "{place} does not belong there"),
            Came::Wrong(came) => write!(f, "{place} is {came}, but must be {wanted}"),
            Came::Unfit => write!(f, "{place} is not {wanted}"),
        }
    }
}

impl Breaches {
    const PER_SET: usize = 4;

    /// Who refuses the document, for one breach or another.
    pub(crate) fn refused_by(&self) -> Sdks {
        self.iter()
            .fold(Sdks::NONE, |all, breach| all.and(breach.refused_by))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn iter(&self) -> std::slice::Iter<'_, Breach> {
        self.0.iter()
    }

    /// The few that most SDKs refuse.
    pub(crate) fn worst(&self) -> Vec<&Breach> {
        let mut worst: Vec<&Breach> = self.iter().collect();
        worst.sort_by_key(|breach| Reverse(breach.refused_by.len()));
        worst.truncate(Self::PER_SET);
        worst
    }

    /// Whether another breach that `refused_by` refuse would be kept.
    pub(super) fn wants(&self, refused_by: Sdks) -> bool {
        let alike = self.iter().filter(|kept| kept.refused_by == refused_by);
        alike.count() < Self::PER_SET
    }
}

impl Extend<Breach> for Breaches {
    fn extend<T: IntoIterator<Item = Breach>>(&mut self, breaches: T) {
        for breach in breaches {
            if self.wants(breach.refused_by) {
                self.0.push(breach);
            }
        }
    }
}

impl FromIterator<Breach> for Breaches {
    fn from_iter<T: IntoIterator<Item = Breach>>(breaches: T) -> Self {
        let mut all = Self::default();
        all.extend(breaches);
        all
    }
}

impl IntoIterator for Breaches {
    type Item = Breach;
    type IntoIter = std::vec::IntoIter<Breach>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}
