//! A thread's `status`: what it would do with a signal, and whether it has run since an earlier
//! look.

use std::{fs, path::Path};

use super::process::{parse_state, threads};
use crate::wire::system::{ExecutionState, SignalStatus, Sleep};

/// The main thread is the one that a signal wakes, unless it blocks that signal.
pub(crate) fn towards_signal(id: u32, signal: i32) -> Option<SignalStatus> {
    let status = ThreadStatus::read(format!("/proc/{id}").as_ref())?;
    // For as long as `sigwait` lasts, the signals that it waits for do not show as blocked.
    let waits_in = fs::read_to_string(format!("/proc/{id}/wchan")).unwrap_or_default();
    let has_handler =
        waits_in.contains("sigtimedwait") || has(status.caught | status.blocked, signal);
    let sleep = if has(status.blocked | status.pending, signal) {
        None
    } else {
        status.sleep()
    };
    Some(SignalStatus {
        state: status.state,
        has_handler,
        sleep,
    })
}

pub(crate) fn sleep_of_all_threads(id: u32) -> Option<Sleep> {
    let mut context_switches = 0;
    for thread in fs::read_dir(format!("/proc/{id}/task")).ok()? {
        context_switches += ThreadStatus::read(&thread.ok()?.path())?
            .sleep()?
            .context_switches;
    }
    Some(Sleep { context_switches })
}

pub(crate) fn times_slept(id: u32) -> u64 {
    let directories = threads(id)
        .into_iter()
        .map(|thread| format!("/proc/{id}/task/{thread}"));
    let statuses = directories.filter_map(|directory| ThreadStatus::read(directory.as_ref()));
    statuses.map(|status| status.voluntary_switches).sum()
}

pub(crate) fn resident_bytes(id: u32) -> Option<u64> {
    let status = fs::read(format!("/proc/{id}/status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    let kilobytes = field(&status, "RssAnon:")?.strip_suffix(" kB")?;
    kilobytes.parse::<u64>().ok()?.checked_mul(1024)
}

struct ThreadStatus {
    state: ExecutionState,
    blocked: u64,
    caught: u64,
    pending: u64,
    voluntary_switches: u64,
    forced_switches: u64,
}

impl ThreadStatus {
    fn read(directory: &Path) -> Option<Self> {
        let bytes = fs::read(directory.join("status")).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        Some(Self {
            state: parse_state(field(&text, "State:")?)?,
            blocked: u64::from_str_radix(field(&text, "SigBlk:")?, 16).ok()?,
            caught: u64::from_str_radix(field(&text, "SigCgt:")?, 16).ok()?,
            pending: u64::from_str_radix(field(&text, "ShdPnd:")?, 16).ok()?,
            voluntary_switches: field(&text, "voluntary_ctxt_switches:")?.parse().ok()?,
            forced_switches: field(&text, "nonvoluntary_ctxt_switches:")?.parse().ok()?,
        })
    }

    fn sleep(&self) -> Option<Sleep> {
        if self.state != ExecutionState::Asleep {
            return None;
        }
        Some(Sleep {
            context_switches: self.voluntary_switches + self.forced_switches,
        })
    }
}

fn field<'a>(status: &'a str, name: &str) -> Option<&'a str> {
    status
        .lines()
        .find_map(|line| line.strip_prefix(name))
        .map(str::trim)
}

fn has(mask: u64, signal: i32) -> bool {
    mask & (1 << (signal - 1)) != 0
}
