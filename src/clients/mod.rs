//! Each client's config files, launch rules and limits, as dated data. Nothing here starts anything.
//!
//! A [`Profile`] describes a client. [`load`] finds its files, [`syntax`] parses each into a [`ConfigFile`], and every
//! [`Entry`] in it becomes the target that the client would start. [`rewrite`] goes the other way, from a change to text.

mod access;
pub mod advice;
mod change;
mod command_line;
mod dialect;
mod discover;
mod endpoint;
mod entry;
mod entry_words;
mod excerpt;
mod expand;
mod file;
mod guess;
mod load;
mod log;
pub mod mend;
mod place;
mod placeholder;
mod precedence;
mod profile;
mod profiles;
pub mod rewrite;
mod save;
mod shell_syntax;
pub mod syntax;
pub mod tool_limits;

pub use change::{ConfigChange, Depth};
pub use command_line::{Division, Position, Splitter, is_assignment};
pub use dialect::{Dialect, Field, Form, Kind, Syntax, Tolerance, Unset, Untyped, Variables};
pub use entry::{Entry, Given, Setting};
pub use expand::{Fate, Use, value_of};
pub use file::{ConfigFile, Origin, Stray, is_server};
pub use load::{Selection, files, load};
pub use place::{Base, Place, Role, Scope};
pub use placeholder::{Placeholder, has_placeholder};
pub use profile::{Folder, Inherits, Launcher, Manners, Profile};
pub use profiles::PROFILES;
pub use shell_syntax::{Doubt, Reading};

/// The client that `--client` calls `id`.
pub fn find(id: &str) -> Option<&'static Profile> {
    PROFILES.iter().copied().find(|profile| profile.id == id)
}
