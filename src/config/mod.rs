//! Finds, parses and edits clients' configs. Nothing here starts or judges anything.
//!
//! [`load`] finds a client's files, [`syntax`] parses each into a [`ConfigFile`], and every
//! [`Entry`] in it becomes the target that the client would start. [`rewrite`] goes the other way,
//! from a change to text.

mod access;
pub(crate) mod advice;
mod change;
mod command_line;
mod discover;
mod endpoint;
mod entry;
mod entry_tap;
mod entry_words;
mod env_file;
pub(crate) mod excerpt;
mod expand;
pub(crate) mod facts;
mod file;
pub(crate) mod filters;
mod guess;
pub(crate) mod journal;
mod kind;
mod layout;
mod load;
mod merge;
mod misplaced;
mod own_variables;
pub(crate) mod packages;
mod placeholder;
pub(crate) mod places;
mod precedence;
mod project_code;
mod rejection;
mod repository;
pub(crate) mod rewrite;
mod samples;
mod save;
mod shell_syntax;
mod spoil;
mod strays;
mod switches;
pub(crate) mod syntax;
mod transfer;
mod trust;
mod typing;
mod unknown;

pub(crate) use command_line::{Division, Splitter, WordPurpose};
pub(crate) use entry::{Entry, GivenField, Setting};
pub(crate) use env_file::EnvFileFault;
pub(crate) use expand::{Fate, Use, value_of};
pub(crate) use file::{ConfigFile, FileOrigin, from_utf16};
pub(crate) use load::{Selection, files, load};
pub(crate) use placeholder::{Placeholder, has_placeholder};
pub(crate) use rejection::Rejection;
pub(crate) use samples::{SampleKind, SampleUse, is_sample_credential, sample_in_command};
pub(crate) use shell_syntax::{Ambiguity, Reading};
pub(crate) use spoil::Spoiler;
pub(crate) use strays::{Misplacement, is_commented_out, is_server};
pub(crate) use trust::{Distrust, DistrustReason};
pub(crate) use typing::Mismatch;
