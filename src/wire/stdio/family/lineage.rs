//! Tells which processes come from a server. Where the system does not say, none are found.

use std::sync::atomic::{AtomicU64, Ordering};

use rustix::process::{Pid, WaitOptions, waitpid};

use super::pid::{id_of, pid_from};
use crate::wire::system::{self, ExecutionState};

/// A number that a server hands down to every process that comes from it.
///
/// An orphan that we adopt may as well come from a job that we inherited from a shell, or from the
/// browser of a login, and its parent, group and session no longer tell. The number is kept as the
/// limit on file locks, which Linux has not enforced since 2.4. Unlike a variable, that is out of
/// the server's sight and survives `env -i`.
#[derive(Clone, Copy)]
pub(crate) struct FamilyMark(u64);

impl FamilyMark {
    pub(crate) fn unique() -> Self {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        Self((u64::from(std::process::id()) << 32) + SERIAL.fetch_add(1, Ordering::Relaxed))
    }

    /// Bears the mark during `spawn`, so that the child has it from its first instruction on.
    #[cfg(target_os = "linux")]
    pub(crate) fn pass_on<T>(self, spawn: impl FnOnce() -> T) -> T {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

        static ONE_AT_A_TIME: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let _held = ONE_AT_A_TIME.lock();
        let usual = getrlimit(Resource::Locks);
        _ = setrlimit(
            Resource::Locks,
            Rlimit {
                current: Some(self.0),
                ..usual
            },
        );
        let child = spawn();
        _ = setrlimit(Resource::Locks, usual);
        child
    }

    #[cfg(not(target_os = "linux"))]
    pub(crate) fn pass_on<T>(self, spawn: impl FnOnce() -> T) -> T {
        spawn()
    }

    /// Our children that bear the mark.
    pub(crate) fn orphans(self) -> Vec<Pid> {
        let system = system::current();
        let us = std::process::id();
        let mut orphans = system.children(us);
        // What another thread started during `pass_on` has the mark too, but is in our session, as
        // no server is.
        orphans
            .retain(|id| system.inherited_mark(*id) == Some(self.0) && session(*id) != session(us));
        orphans.into_iter().filter_map(pid_from).collect()
    }

    /// Reaps the orphans that have exited, and returns the others. Only for when the leader has
    /// been reaped.
    pub(crate) fn living_orphans(self) -> Vec<Pid> {
        loop {
            let mut orphans = self.orphans();
            let found = orphans.len();
            orphans.retain(|pid| !matches!(waitpid(Some(*pid), WaitOptions::NOHANG), Ok(Some(_))));
            // One that has just exited may have left us children that the list did not have yet.
            if found == 0 || !orphans.is_empty() {
                return orphans;
            }
        }
    }
}

/// One process, and not a later one that is given its id.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Identity {
    pub pid: Pid,
    start_time: u64,
}

impl Identity {
    /// `None` if the process has exited.
    pub(crate) fn of(pid: Pid) -> Option<Self> {
        let process = system::current().process(id_of(pid))?;
        if process.state == ExecutionState::Exited {
            return None;
        }
        Some(Self {
            pid,
            start_time: process.start_time,
        })
    }

    pub(crate) fn is_running(&self) -> bool {
        Self::of(self.pid) == Some(*self)
    }
}

/// Whether all that is left of `group` is known to be waiting to be reaped.
pub(crate) fn has_group_exited(group: Pid) -> bool {
    system::current().has_group_exited(id_of(group))
}

/// The roots and then their descendants, each once.
pub(crate) fn with_descendants(roots: impl IntoIterator<Item = Pid>) -> Vec<Pid> {
    let ids = system::current().with_descendants(roots.into_iter().map(id_of));
    ids.into_iter().filter_map(pid_from).collect()
}

fn session(id: u32) -> Option<u32> {
    system::current().process(id)?.session
}
