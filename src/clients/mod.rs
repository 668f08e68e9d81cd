//! Each client's config files, launch rules and limits, as dated data.

mod dialect;
pub mod place;
mod profile;
mod profiles;
pub mod tool_limits;

pub use dialect::{Dialect, Field, Form, Kind, Syntax, Tolerance, Unset, Untyped, Variables};
pub use place::{Base, Place, Role, Scope};
pub use profile::{Folder, Inherits, Launcher, Manners, Profile};
pub use profiles::PROFILES;

/// The client that `--client` calls `id`.
pub fn find(id: &str) -> Option<&'static Profile> {
    PROFILES.iter().copied().find(|profile| profile.id == id)
}
