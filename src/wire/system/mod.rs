//! What the operating system tells about processes: the one place that asks it.
//!
//! [`System`] holds the questions, and [`current`] picks who answers them. To give a platform more
//! evidence, implement the questions that it can answer. The others stay unknown, and every caller
//! works with that.

// Only Linux gives every answer, and only Unix asks about signals and process groups.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

mod answers;
#[cfg(target_os = "linux")]
mod linux;
mod memory;
mod portable;

use std::{collections::VecDeque, ffi::OsString, net::SocketAddr, path::PathBuf};

pub(crate) use answers::{
    CommandLine, ContestedLock, ExecutionState, FamilySnapshot, ProcessInfo, Rest, SignalStatus,
    Sleep, TreeEntry,
};
use futures_util::future::BoxFuture;
pub(crate) use memory::MemoryGauge;

/// The system that this program runs on. With `MCPTRIAGE_NO_PROC` set, Linux tells no more than
/// macOS does.
pub(crate) fn current() -> &'static dyn System {
    #[cfg(target_os = "linux")]
    {
        static IS_HIDDEN: std::sync::LazyLock<bool> =
            std::sync::LazyLock::new(|| std::env::var_os("MCPTRIAGE_NO_PROC").is_some());
        if !*IS_HIDDEN {
            return &linux::Procfs;
        }
    }
    &portable::Portable
}

/// Questions about processes, which are named by their ids. `None`, `false` or an empty list means
/// that nothing is known, which is also the answer about a process that has gone.
///
/// Those with a default are asked every few milliseconds, so answering one must not start a
/// program.
pub(crate) trait System: Sync {
    /// Every process with its parent and group, to order the signals that end a server.
    fn process_tree(&self) -> Vec<TreeEntry>;

    /// Every process with its command line, to find a copy of a server that someone else has
    /// started.
    fn command_lines(&self) -> BoxFuture<'_, Vec<CommandLine>>;

    /// How many threads of this program's descendants are running or ready to.
    fn runnable_threads(&self) -> BoxFuture<'_, Option<usize>>;

    fn process(&self, _id: u32) -> Option<ProcessInfo> {
        None
    }

    fn children(&self, _id: u32) -> Vec<u32> {
        Vec::new()
    }

    fn executable(&self, _id: u32) -> Option<PathBuf> {
        None
    }

    /// The first of them is the program, as it was named.
    fn arguments(&self, _id: u32) -> Option<Vec<OsString>> {
        None
    }

    fn working_directory(&self, _id: u32) -> Option<PathBuf> {
        None
    }

    /// What a process and its descendants are waiting for, and what they hold.
    fn snapshot(&self, _family: &[u32]) -> FamilySnapshot {
        FamilySnapshot::default()
    }

    /// The [`FamilySnapshot::rest`] alone.
    fn rest(&self, _family: &[u32]) -> Option<Rest> {
        None
    }

    /// The TCP addresses on which any process of this machine listens.
    fn listening_addresses(&self) -> Vec<SocketAddr> {
        Vec::new()
    }

    /// The process that listens on this TCP port. Of several, it is the one that started first.
    fn listener(&self, _port: u16) -> Option<u32> {
        None
    }

    /// How much of the process's own memory is in RAM. Files that it has mapped do not count.
    fn resident_bytes(&self, _id: u32) -> Option<u64> {
        None
    }

    /// `None` unless every thread of the process is asleep.
    fn sleep(&self, _id: u32) -> Option<Sleep> {
        None
    }

    /// What the process would do with the Unix signal of this number.
    fn signal_status(&self, _id: u32, _signal: i32) -> Option<SignalStatus> {
        None
    }

    /// The number that the process has inherited as a mark of the server that it comes from.
    fn inherited_mark(&self, _id: u32) -> Option<u64> {
        None
    }

    /// Whether every member of `group` has exited. They stay in it until they are reaped, which
    /// some `init`s never do.
    fn has_group_exited(&self, _group: u32) -> bool {
        false
    }
}

/// What follows from the answers, on any system.
impl dyn System {
    pub(crate) fn is_running(&self, id: u32) -> bool {
        self.process(id)
            .is_some_and(|process| process.state != ExecutionState::Exited)
    }

    /// The roots and then their descendants, each once.
    pub(crate) fn with_descendants(&self, roots: impl IntoIterator<Item = u32>) -> Vec<u32> {
        let mut waiting: VecDeque<u32> = roots.into_iter().collect();
        let mut found = Vec::new();
        while let Some(id) = waiting.pop_front() {
            if !found.contains(&id) {
                found.push(id);
                waiting.extend(self.children(id));
            }
        }
        found
    }

    /// All that the process has started and is still an ancestor of.
    pub(crate) fn descendants(&self, id: u32) -> impl Iterator<Item = u32> {
        self.with_descendants([id]).into_iter().skip(1)
    }

    /// The process, and then its descendants that still run.
    pub(crate) fn family(&self, id: u32) -> Vec<u32> {
        let mut family = vec![id];
        family.extend(self.descendants(id).filter(|id| self.is_running(*id)));
        family
    }

    /// The process, its parent, and so on up.
    pub(crate) fn with_ancestors(&self, id: u32) -> impl Iterator<Item = u32> {
        const DEEPEST: usize = 64;
        std::iter::successors(Some(id), |id| Some(self.process(*id)?.parent)).take(DEEPEST)
    }
}
