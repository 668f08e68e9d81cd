//! Each client's config files, launch rules and limits, as dated data. Nothing here starts anything.

mod dialect;
mod place;
mod profile;
mod profiles;
pub mod tool_limits;

pub use dialect::{Dialect, Field, Form, Kind, Syntax, Tolerance, Unset, Untyped, Variables};
pub use place::{Base, Place, Role, Scope};
pub use profile::{Folder, Inherits, Launcher, Manners, Profile};
pub use profiles::PROFILES;

use crate::evidence::Evidence;

/// The client that `--client` calls `id`.
pub fn find(id: &str) -> Option<&'static Profile> {
    PROFILES.iter().copied().find(|profile| profile.id == id)
}

/// An edit of a config file's text.
#[derive(Clone, Debug, PartialEq)]
pub struct ConfigChange {}

impl ConfigChange {
    /// Reads the target and the config facts again, from the edited text.
    pub fn apply(&self, _evidence: &mut Evidence) {}
}
