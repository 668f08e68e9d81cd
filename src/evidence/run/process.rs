//! What a look at a silent process shows.

/// Hints about a silent process and its descendants. `None` is unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ProcessState {
    pub read_request: Option<bool>,
    pub activity: Option<Activity>,
    pub listening: Vec<std::net::SocketAddr>,
    /// The names of the processes that the server has started.
    pub children: Vec<String>,
    /// It is not listening to its stdin, so no other input could bring an answer.
    pub has_stopped_reading: bool,
    /// It keeps waking and going back to sleep, as one does that retries something.
    pub is_polling: bool,
    /// It has not woken once since it first came to rest.
    pub is_dormant: bool,
    pub holds_lock: bool,
    pub wanted_lock: Option<WantedLock>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Activity {
    /// Asleep until more input comes.
    Idle,
    /// Asleep on a timer or a connection.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    Waiting,
    Busy,
}

/// Another process's lock on a file that the server has open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct WantedLock {
    pub path: std::path::PathBuf,
    /// The kernel has the server queued for it. Otherwise it may be retrying, as SQLite does.
    pub is_queued: bool,
    pub holder: LockHolder,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct LockHolder {
    pub pid: u32,
    pub name: String,
    pub kind: HolderKind,
    /// It is asleep on its own input, so it is not about to let go.
    pub is_idle: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum HolderKind {
    /// A copy of the server, with the program that started it unless that has ended.
    Copy {
        owner: Option<String>,
    },
    /// Something that this check has started.
    Ours,
    Other,
}

impl ProcessState {
    /// Whether it is queued for a lock that no amount of waiting will free.
    pub(crate) fn is_deadlocked(&self) -> bool {
        let Some(lock) = &self.wanted_lock else {
            return false;
        };
        let is_kept = lock.is_queued && lock.holder.is_idle && lock.holder.kind != HolderKind::Ours;
        // An event loop with other work may be waiting for the lock on the side.
        is_kept && self.has_stopped_reading
    }
}
