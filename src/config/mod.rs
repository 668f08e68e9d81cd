//! Finds, parses and edits clients' configs. Nothing here starts or judges anything.
//!
//! [`load`] finds a client's files, [`syntax`] parses each into a [`ConfigFile`], and every [`Entry`] in it becomes the
//! target that the client would start. [`rewrite`] goes the other way, from a change to text.

mod access;
pub mod advice;
mod change;
mod command_line;
mod discover;
mod endpoint;
mod entry;
mod entry_words;
pub mod excerpt;
mod expand;
pub mod facts;
mod file;
mod guess;
mod load;
mod placeholder;
pub mod places;
mod precedence;
pub mod rewrite;
pub mod save;
mod shell_syntax;
pub mod syntax;

pub use command_line::{Division, Splitter, WordPurpose, is_assignment};
pub use entry::{Entry, GivenField, Setting};
pub use expand::{Fate, Use, value_of};
pub use file::{ConfigFile, FileOrigin, Stray, is_server};
pub use load::{Selection, files, load};
pub use placeholder::{Placeholder, has_placeholder};
pub use shell_syntax::{Ambiguity, Reading};
