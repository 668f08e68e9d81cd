//! The runtime that checks run on: one thread, which also sees their servers out.

use std::io;

use tokio::runtime::Runtime;

use crate::{
    base::shortage::{self, Shortage},
    wire::stdio,
};

/// What a runtime takes, and enough to spare that a file which cannot be opened is never our own
/// doing.
const FEWEST_DESCRIPTORS: u64 = 12;

/// A runtime on this thread, or the reason why this machine cannot give one.
pub(crate) fn build() -> Result<Runtime, String> {
    if shortage::free_descriptors().is_some_and(|free| free < FEWEST_DESCRIPTORS) {
        return Err(Shortage::FileDescriptors.to_string());
    }
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(cannot_start)
}

pub(crate) fn cannot_start(error: io::Error) -> String {
    match Shortage::of(&error) {
        Some(shortage) => shortage.to_string(),
        None => format!("cannot start: {error}"),
    }
}

/// Dropping it waits until every server that this thread started is gone, after a panic too.
pub(crate) struct AwaitServers;

impl Drop for AwaitServers {
    fn drop(&mut self) {
        stdio::finish_endings();
    }
}
