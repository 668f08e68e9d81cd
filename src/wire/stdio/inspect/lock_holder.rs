//! Who has the lock that stands in a server's way: a copy of the server, one of our processes, or a
//! stranger.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use crate::{
    evidence::{Activity, HolderKind, LockHolder, WantedLock},
    wire::system::{self, ContestedLock},
};

/// `waiting` is the family that wants the lock.
pub(crate) fn identify(lock: ContestedLock, waiting: &[u32]) -> WantedLock {
    let kind = kind_of_holder(&lock, waiting);
    let holder = LockHolder {
        pid: lock.holder,
        name: lock.holder_name,
        kind,
        is_idle: is_idle(lock.holder),
    };
    WantedLock {
        path: lock.path,
        is_queued: lock.is_queued,
        holder,
    }
}

fn kind_of_holder(lock: &ContestedLock, waiting: &[u32]) -> HolderKind {
    let system = system::current();
    if system
        .with_ancestors(lock.holder)
        .any(|process| process == std::process::id())
    {
        return HolderKind::Ours;
    }
    let own: Vec<ResolvedCommand> = waiting
        .iter()
        .copied()
        .filter_map(ResolvedCommand::of)
        .collect();
    if !lock.is_inherited_alike && !runs_any(lock.holder, &own) {
        return HolderKind::Other;
    }
    let parent = system
        .with_ancestors(lock.holder)
        .skip(1)
        .find(|process| !runs_any(*process, &own));
    HolderKind::Copy {
        owner: parent.and_then(owner_name),
    }
}

/// `None` for a process that only adopts orphans.
fn owner_name(id: u32) -> Option<String> {
    if id <= 1 {
        return None;
    }
    system::current()
        .process(id)
        .map(|process| process.name)
        .filter(|name| name != "systemd")
}

fn is_idle(holder: u32) -> bool {
    let system = system::current();
    let rest = system.rest(&system.family(holder));
    rest.is_some_and(|rest| rest.activity == Activity::Idle && rest.awaits_input)
}

fn runs_any(id: u32, commands: &[ResolvedCommand]) -> bool {
    ResolvedCommand::of(id).is_some_and(|command| commands.contains(&command))
}

/// What two copies of one program have in common, however each was named and wherever it was
/// started.
#[derive(PartialEq, Eq)]
struct ResolvedCommand {
    program: PathBuf,
    arguments: Vec<OsString>,
}

impl ResolvedCommand {
    fn of(id: u32) -> Option<Self> {
        let system = system::current();
        let words = system.arguments(id)?;
        let directory = system.working_directory(id)?;
        let program = system.executable(id)?;
        let arguments = words
            .into_iter()
            .skip(1)
            .map(|word| resolve(word, &directory))
            .collect();
        Some(Self { program, arguments })
    }
}

/// The whole path, if the word names a file.
fn resolve(word: OsString, directory: &Path) -> OsString {
    directory
        .join(&word)
        .canonicalize()
        .map_or(word, PathBuf::into_os_string)
}
