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
mod status;
#[cfg(unix)]
mod table;

#[cfg(unix)]
pub use cascade::Cascade;
#[cfg(unix)]
pub use lineage::has_group_exited;
pub use os::Family;

/// Set to look at processes no more closely than is possible on macOS.
const SWITCH_OFF: &str = "MCPTRIAGE_NO_PROC";

#[cfg_attr(windows, allow(dead_code))]
pub fn has_proc() -> bool {
    cfg!(target_os = "linux") && std::env::var_os(SWITCH_OFF).is_none()
}

/// What is still running of a family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remains {
    /// The process that was started, or one that works under it.
    Server,
    /// Only processes that have detached themselves, which another server may be using too.
    #[cfg_attr(windows, allow(dead_code))]
    Daemons,
    Nothing,
}

/// All that the process `id` has started and is still an ancestor of. Empty where there is no `/proc`.
#[cfg(unix)]
pub fn descendants(id: u32) -> Vec<u32> {
    let root = i32::try_from(id).ok().and_then(rustix::process::Pid::from_raw);
    lineage::with_descendants(root).iter().skip(1).map(|pid| pid.as_raw_pid().unsigned_abs()).collect()
}

#[cfg(windows)]
pub fn descendants(_: u32) -> Vec<u32> {
    Vec::new()
}

/// Makes this process the parent of any daemon that a server detaches, so that those end too (Linux only).
/// It holds for the whole process, which is why the library does not do it.
pub fn adopt_orphans() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
}
