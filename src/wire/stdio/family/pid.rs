//! Converts between the ids that the system reports and those that signals are sent to.

use rustix::process::Pid;

pub(crate) fn id_of(pid: Pid) -> u32 {
    pid.as_raw_pid().unsigned_abs()
}

/// `None` for 0, which as the target of a signal would mean our own group.
pub(crate) fn pid_from(id: u32) -> Option<Pid> {
    Pid::from_raw(id.try_into().ok()?)
}
