//! The user's files: which names lead to one file, which files a run reads, and reading with a limit.

mod identity;
mod inputs;
mod read;

pub use identity::{FileId, is_same};
pub use inputs::Inputs;
pub use read::{open, read_at_most, too_large};
