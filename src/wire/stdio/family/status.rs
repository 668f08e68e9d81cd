//! What `/proc` says of a thread: what it would do with a signal, and whether it has run since an earlier look.

use std::{fs, path::Path};

use rustix::process::{Pid, Signal};

use super::has_proc;

/// One stretch of sleep. Two that are equal mean that nothing has run in between.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Sleep {
    context_switches: u64,
}

impl Sleep {
    /// `None` unless every thread of the process is asleep.
    pub fn of_all_threads(pid: Pid) -> Option<Self> {
        let mut context_switches = 0;
        for thread in fs::read_dir(format!("/proc/{pid}/task")).ok()? {
            context_switches += Status::read(&thread.ok()?.path())?.sleep()?.context_switches;
        }
        Some(Self { context_switches })
    }
}

pub struct Status {
    state: char,
    blocked: u64,
    caught: u64,
    pending: u64,
    is_awaiting_signals: bool,
    context_switches: u64,
}

impl Status {
    /// The main thread is the one that a signal wakes, unless it blocks that signal.
    pub fn of_main_thread(pid: Pid) -> Option<Self> {
        let directory = format!("/proc/{pid}");
        let status = Self::read(directory.as_ref())?;
        // For as long as `sigwait` lasts, the signals that it waits for do not show as blocked.
        let waits_in = fs::read_to_string(format!("{directory}/wchan")).unwrap_or_default();
        Some(Self { is_awaiting_signals: waits_in.contains("sigtimedwait"), ..status })
    }

    pub fn is_zombie(&self) -> bool {
        self.state == 'Z'
    }

    /// Whether the process would run code of its own on `signal`. If not, it dies of it or ignores it.
    pub fn handles(&self, signal: Signal) -> bool {
        self.is_awaiting_signals || has(self.caught | self.blocked, signal)
    }

    /// The thread's sleep, if `signal` would end it and is not about to.
    pub fn sleep_until(&self, signal: Signal) -> Option<Sleep> {
        if has(self.blocked | self.pending, signal) { None } else { self.sleep() }
    }

    fn sleep(&self) -> Option<Sleep> {
        (self.state == 'S').then_some(Sleep { context_switches: self.context_switches })
    }

    fn read(directory: &Path) -> Option<Self> {
        if !has_proc() {
            return None;
        }
        let bytes = fs::read(directory.join("status")).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let field = |name: &str| Some(text.lines().find_map(|line| line.strip_prefix(name))?.trim());
        let voluntary: u64 = field("voluntary_ctxt_switches:")?.parse().ok()?;
        let forced: u64 = field("nonvoluntary_ctxt_switches:")?.parse().ok()?;
        Some(Self {
            state: field("State:")?.chars().next()?,
            blocked: u64::from_str_radix(field("SigBlk:")?, 16).ok()?,
            caught: u64::from_str_radix(field("SigCgt:")?, 16).ok()?,
            pending: u64::from_str_radix(field("ShdPnd:")?, 16).ok()?,
            is_awaiting_signals: false,
            context_switches: voluntary + forced,
        })
    }
}

fn has(mask: u64, signal: Signal) -> bool {
    mask & (1 << (signal.as_raw() - 1)) != 0
}
