//! The file locks that stand in a server's way, and who has them.

use std::fs;

use super::{
    family,
    files::{self, OpenFile},
    process::{Invocation, Stat, is_running, lineage, numbers_in},
    sleep,
};
use crate::evidence::{Activity, HolderKind, LockHolder, WantedLock};

/// A line of `/proc/locks`.
#[derive(PartialEq, Eq)]
struct Lock {
    is_queued: bool,
    is_exclusive: bool,
    /// Whoever asked for it, who may since have handed it on and ended. Some kinds of lock name nobody.
    process: Option<u32>,
    inode: u64,
}

pub fn holds_any(files: &[OpenFile]) -> bool {
    files.iter().any(|file| file.locks().next().is_some())
}

/// A lock that the family is queued for, or else one that conflicts with its use of an open file.
pub fn wanted(family: &[u32], files: &[OpenFile]) -> Option<WantedLock> {
    let on_disk: Vec<&OpenFile> = files.iter().filter(|file| file.target.is_absolute()).collect();
    if on_disk.is_empty() {
        return None;
    }
    let table: Vec<Lock> = fs::read_to_string("/proc/locks").ok()?.lines().filter_map(Lock::read).collect();
    let wanted = on_disk.into_iter().filter_map(|file| wanted_on(file, family, &table));
    wanted.max_by_key(|lock| lock.is_queued)
}

fn wanted_on(file: &OpenFile, family: &[u32], table: &[Lock]) -> Option<WantedLock> {
    let inode = file.inode()?;
    let on_file = || table.iter().filter(|lock| lock.inode == inode);
    let is_familys = |lock: &Lock| lock.process.is_some_and(|process| family.contains(&process));
    let is_queued = on_file().any(|lock| lock.is_queued && (is_familys(lock) || lock.process.is_none()));
    let own: Vec<Lock> = file.locks().filter_map(Lock::read).collect();
    // SQLite's writer takes a first exclusive lock, and then waits for the readers to leave.
    let excludes_readers = is_queued || own.iter().any(|lock| lock.is_exclusive);
    let mut others = on_file().filter(|lock| !lock.is_queued && !is_familys(lock) && !own.contains(lock));
    let lock = others.find(|lock| lock.is_exclusive || excludes_readers)?;
    let (holder, kind) = match lock.process.filter(|process| is_running(*process)) {
        Some(holder) => (holder, kind_of(holder, family, false)),
        None => {
            // A start script takes the lock on a descriptor of its choice, and then becomes the server.
            let held = find_held(file, family)?;
            (held.process, kind_of(held.process, family, held.descriptor == file.descriptor))
        }
    };
    let holder = LockHolder { pid: holder, name: Stat::of(holder)?.name, kind, is_idle: is_idle(holder) };
    Some(WantedLock { path: file.target.clone(), is_queued, holder })
}

fn find_held(wanted: &OpenFile, family: &[u32]) -> Option<OpenFile> {
    let others = numbers_in("/proc").into_iter().filter(|process| !family.contains(process));
    let mut open = others.flat_map(|process| files::open_in(&[process]));
    open.find(|file| file.target == wanted.target && file.locks().next().is_some())
}

fn is_idle(holder: u32) -> bool {
    let holders = family(holder);
    let rest = sleep::rest_of(&holders, &files::open_in(&holders));
    rest.is_some_and(|rest| rest.activity == Activity::Idle && rest.awaits_input)
}

fn kind_of(holder: u32, waiting: &[u32], has_same_start_script: bool) -> HolderKind {
    if lineage(holder).any(|process| process == std::process::id()) {
        return HolderKind::Ours;
    }
    let own: Vec<Invocation> = waiting.iter().filter_map(|process| Invocation::of(*process)).collect();
    let is_copy = |process: u32| Invocation::of(process).is_some_and(|invocation| own.contains(&invocation));
    if !has_same_start_script && !is_copy(holder) {
        return HolderKind::Other;
    }
    let parent = lineage(holder).skip(1).find(|process| !is_copy(*process)).filter(|process| *process > 1);
    let owner = parent.and_then(Stat::of).map(|stat| stat.name);
    HolderKind::Copy { owner: owner.filter(|name| name != "systemd") }
}

impl Lock {
    /// Reads `1: [->] POSIX ADVISORY WRITE PID MAJOR:MINOR:INODE START END`.
    fn read(line: &str) -> Option<Self> {
        let mut words = line.split_whitespace().skip(1).peekable();
        let is_queued = words.next_if_eq(&"->").is_some();
        let is_exclusive = words.nth(2)? == "WRITE";
        let process = words.next()?.parse().ok();
        let inode = words.next()?.rsplit(':').next()?.parse().ok()?;
        Some(Self { is_queued, is_exclusive, process, inode })
    }
}
