//! Tells from `/proc` which processes come from a server. Where there is none, none are found.

use std::{
    fs,
    sync::atomic::{AtomicU64, Ordering},
};

use rustix::process::{Pid, WaitOptions, getpid, waitpid};

use super::table::Row;

/// A number that a server hands down to every process that comes from it.
///
/// An orphan that we adopt may as well come from a job that we inherited from a shell, or from the browser of a
/// login, and its parent, group and session no longer tell. The number is kept as the limit on file locks, which
/// Linux has not enforced since 2.4. Unlike a variable, that is out of the server's sight and survives `env -i`.
#[derive(Clone, Copy)]
pub struct Mark(u64);

impl Mark {
    pub fn unique() -> Self {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        Self((u64::from(std::process::id()) << 32) + SERIAL.fetch_add(1, Ordering::Relaxed))
    }

    /// Bears the mark during `spawn`, so that the child has it from its first instruction on.
    #[cfg(target_os = "linux")]
    pub fn pass_on<T>(self, spawn: impl FnOnce() -> T) -> T {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

        static ONE_AT_A_TIME: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let _held = ONE_AT_A_TIME.lock();
        let usual = getrlimit(Resource::Locks);
        _ = setrlimit(Resource::Locks, Rlimit { current: Some(self.0), ..usual });
        let child = spawn();
        _ = setrlimit(Resource::Locks, usual);
        child
    }

    #[cfg(not(target_os = "linux"))]
    pub fn pass_on<T>(self, spawn: impl FnOnce() -> T) -> T {
        spawn()
    }

    /// Our children that bear the mark.
    pub fn orphans(self) -> Vec<Pid> {
        let mut orphans = children(getpid());
        // What another thread started during `pass_on` has the mark too, but is in our session, as no server is.
        orphans.retain(|pid| Self::number_on(*pid) == Some(self.0) && session(*pid) != session(getpid()));
        orphans
    }

    /// Reaps the orphans that have exited, and returns the others. Only for when the leader has been reaped.
    pub fn living_orphans(self) -> Vec<Pid> {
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

    fn number_on(pid: Pid) -> Option<u64> {
        let limits = fs::read_to_string(format!("/proc/{pid}/limits")).ok()?;
        limits.split_once("Max file locks")?.1.split_whitespace().next()?.parse().ok()
    }
}

/// One process, and not a later one that is given its id.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Identity {
    pub pid: Pid,
    start_time: u64,
}

impl Identity {
    /// `None` if the process has exited.
    pub fn of(pid: Pid) -> Option<Self> {
        let stat = Stat::read(pid).filter(|stat| !stat.is_zombie)?;
        Some(Self { pid, start_time: stat.start_time })
    }

    pub fn is_running(&self) -> bool {
        Self::of(self.pid) == Some(*self)
    }
}

/// Whether every member of `group` has exited. They stay in it until they are reaped, which some `init`s never do.
pub fn has_group_exited(group: Pid) -> bool {
    let all = all_stats();
    let mut members = all.iter().filter(|(_, stat)| stat.group == group.as_raw_pid());
    !all.is_empty() && members.all(|(_, member)| member.is_zombie)
}

pub fn rows() -> Vec<Row> {
    all_stats().into_iter().filter_map(|(pid, stat)| Row::new(pid.as_raw_pid(), stat.parent, stat.group)).collect()
}

fn all_stats() -> Vec<(Pid, Stat)> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let pids = entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?));
    pids.filter_map(|pid| Some((pid, Stat::read(pid)?))).collect()
}

/// The roots and then their descendants, each once.
pub fn with_descendants(roots: impl IntoIterator<Item = Pid>) -> Vec<Pid> {
    let mut waiting: std::collections::VecDeque<Pid> = roots.into_iter().collect();
    let mut found = Vec::new();
    while let Some(pid) = waiting.pop_front() {
        if !found.contains(&pid) {
            found.push(pid);
            waiting.extend(children(pid));
        }
    }
    found
}

fn session(pid: Pid) -> Option<i32> {
    Stat::read(pid).map(|stat| stat.session)
}

fn children(parent: Pid) -> Vec<Pid> {
    let mut children = Vec::new();
    for thread in fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten() {
        let listed = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
        children.extend(listed.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?)));
    }
    children
}

/// The group and the session are 0 for a kernel thread, or if they were made outside this PID namespace.
struct Stat {
    is_zombie: bool,
    parent: i32,
    group: i32,
    session: i32,
    start_time: u64,
}

impl Stat {
    fn read(pid: Pid) -> Option<Self> {
        // The name in it need not be UTF-8.
        let bytes = fs::read(format!("/proc/{pid}/stat")).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let fields: Vec<&str> = text.rsplit_once(')')?.1.split_whitespace().collect();
        Some(Self {
            is_zombie: *fields.first()? == "Z",
            parent: fields.get(1)?.parse().ok()?,
            group: fields.get(2)?.parse().ok()?,
            session: fields.get(3)?.parse().ok()?,
            start_time: fields.get(19)?.parse().ok()?,
        })
    }
}
