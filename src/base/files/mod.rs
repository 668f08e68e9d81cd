//! The user's files: which names lead to one file, and reading with a limit.

mod identity;
mod read;

pub(crate) use identity::{FileId, is_same};
pub(crate) use read::{Limited, open, read_at_most, read_regular};
