//! What a system says about processes, in terms that hold on any platform.

use std::{net::SocketAddr, path::PathBuf};

use crate::evidence::Activity;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct ProcessInfo {
    pub name: String,
    pub state: ExecutionState,
    /// 0 if it has none in sight.
    pub parent: u32,
    /// The process group. It is 0 for a kernel thread, or if the group was made outside this PID
    /// namespace.
    pub group: Option<u32>,
    /// Likewise.
    pub session: Option<u32>,
    /// In the system's own unit. It tells a process from a later one that is given its id.
    pub start_time: u64,
    /// In the system's own unit.
    pub cpu_time: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ExecutionState {
    /// On a core, or waiting for one.
    Runnable,
    /// Until something happens, which may be a signal.
    Asleep,
    /// Stopped, or held up in the kernel.
    Suspended,
    /// It has ended, and its parent has yet to reap it.
    Exited,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TreeEntry {
    pub id: u32,
    pub parent: u32,
    pub group: u32,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct CommandLine {
    pub id: u32,
    pub parent: u32,
    /// The program and its arguments, joined by spaces.
    pub text: String,
}

/// A process and its descendants at one moment.
#[derive(Default)]
pub(crate) struct FamilySnapshot {
    /// `None` where the system does not show what threads sleep on.
    pub rest: Option<Rest>,
    /// How often their threads have gone to sleep so far.
    pub times_slept: u64,
    /// The TCP addresses on which they listen.
    pub listening: Vec<SocketAddr>,
    pub holds_lock: bool,
    /// A lock that they are queued for, or else one that conflicts with their use of an open file.
    pub contested_lock: Option<ContestedLock>,
}

/// What can wake a thread, or any thread of a family.
#[derive(Clone, Copy)]
pub(crate) struct Rest {
    /// That of the liveliest thread.
    pub activity: Activity,
    /// Whether any thread reads or polls a descriptor, or is running and may be about to.
    pub awaits_input: bool,
}

/// Another process's lock on a file that a family has open.
pub(crate) struct ContestedLock {
    pub path: PathBuf,
    /// The system has the family queued for it.
    pub is_queued: bool,
    pub holder: u32,
    pub holder_name: String,
    /// The holder was handed the lock in the way that the family was handed the file, as by one
    /// start script.
    pub is_inherited_alike: bool,
}

/// One stretch of sleep. Two that are equal mean that nothing has run in between.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Sleep {
    pub(super) context_switches: u64,
}

/// How a process stands towards one signal.
pub(crate) struct SignalStatus {
    pub state: ExecutionState,
    /// Whether it would run code of its own. If not, it dies of the signal or ignores it.
    pub has_handler: bool,
    /// Its sleep, if the signal would end that and is not about to.
    pub sleep: Option<Sleep>,
}
