//! The file locks that stand in a server's way, and who has them.

use std::fs;

use super::{
    Procfs,
    files::{self, OpenFile},
    process,
};
use crate::wire::system::{ContestedLock, System};

/// A line of `/proc/locks`.
#[derive(PartialEq, Eq)]
struct Lock {
    is_queued: bool,
    is_exclusive: bool,
    /// Whoever asked for it, who may since have handed it on and ended. Some kinds of lock name
    /// nobody.
    process: Option<u32>,
    inode: u64,
}

pub(crate) fn holds_any(files: &[OpenFile]) -> bool {
    files.iter().any(|file| file.locks().next().is_some())
}

/// A lock that the family is queued for, or else one that conflicts with its use of an open file.
pub(crate) fn contested(family: &[u32], files: &[OpenFile]) -> Option<ContestedLock> {
    let on_disk: Vec<&OpenFile> = files
        .iter()
        .filter(|file| file.target.is_absolute())
        .collect();
    if on_disk.is_empty() {
        return None;
    }
    let table: Vec<Lock> = fs::read_to_string("/proc/locks")
        .ok()?
        .lines()
        .filter_map(Lock::read)
        .collect();
    let contested = on_disk
        .into_iter()
        .filter_map(|file| contested_on(file, family, &table));
    contested.max_by_key(|lock| lock.is_queued)
}

fn contested_on(file: &OpenFile, family: &[u32], table: &[Lock]) -> Option<ContestedLock> {
    let inode = file.inode()?;
    let on_file: Vec<&Lock> = table.iter().filter(|lock| lock.inode == inode).collect();
    let is_queued = on_file
        .iter()
        .any(|lock| lock.is_queued && (lock.is_of(family) || lock.process.is_none()));
    let own: Vec<Lock> = file.locks().filter_map(Lock::read).collect();
    // SQLite's writer takes a first exclusive lock, and then waits for the readers to leave.
    let excludes_readers = is_queued || own.iter().any(|lock| lock.is_exclusive);
    let mut others = on_file
        .into_iter()
        .filter(|lock| !lock.is_queued && !lock.is_of(family) && !own.contains(lock));
    let lock = others.find(|lock| lock.is_exclusive || excludes_readers)?;
    let running_holder = lock
        .process
        .filter(|id| <dyn System>::is_running(&Procfs, *id));
    let (holder, is_inherited_alike) = match running_holder {
        Some(holder) => (holder, false),
        None => {
            // A start script takes the lock on a descriptor of its choice, and then becomes the
            // server.
            let held = find_held(file, family)?;
            (held.process, held.descriptor == file.descriptor)
        }
    };
    let holder_name = process::info(holder)?.name;
    Some(ContestedLock {
        path: file.target.clone(),
        is_queued,
        holder,
        holder_name,
        is_inherited_alike,
    })
}

fn find_held(wanted: &OpenFile, family: &[u32]) -> Option<OpenFile> {
    let others = process::all_ids()
        .into_iter()
        .filter(|process| !family.contains(process));
    let mut open = others.flat_map(|process| files::open_in(&[process]));
    open.find(|file| file.target == wanted.target && file.locks().next().is_some())
}

impl Lock {
    /// Reads `1: [->] POSIX ADVISORY WRITE PID MAJOR:MINOR:INODE START END`.
    fn read(line: &str) -> Option<Self> {
        let mut words = line.split_whitespace().skip(1).peekable();
        let is_queued = words.next_if_eq(&"->").is_some();
        let is_exclusive = words.nth(2)? == "WRITE";
        let process = words.next()?.parse().ok();
        let inode = words.next()?.rsplit(':').next()?.parse().ok()?;
        Some(Self {
            is_queued,
            is_exclusive,
            process,
            inode,
        })
    }

    fn is_of(&self, family: &[u32]) -> bool {
        self.process
            .is_some_and(|process| family.contains(&process))
    }
}
