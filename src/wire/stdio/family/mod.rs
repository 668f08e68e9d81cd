//! A process together with all that it starts, and nothing else.

#[cfg(unix)]
mod cascade;
#[cfg(unix)]
mod idlers;
#[cfg(unix)]
mod lineage;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;
#[cfg(unix)]
mod pid;
#[cfg(unix)]
mod table;

#[cfg(unix)]
pub(crate) use cascade::Cascade;
#[cfg(unix)]
pub(crate) use lineage::has_group_exited;
pub(crate) use os::Family;

/// What is still running of a family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Remains {
    /// The process that was started, or one that works under it.
    Server,
    /// Only processes that have detached themselves, which another server may be using too.
    #[cfg_attr(windows, allow(dead_code))]
    Daemons,
    Nothing,
}

/// Makes this process the parent of any daemon that a server detaches, so that those end too (Linux
/// only). It holds for the whole process, which is why the library does not do it.
pub(crate) fn adopt_orphans() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
}
