//! What a silent process is doing, read from `/proc`. Where there is none, everything is unknown.

mod files;
mod load;
mod locks;
mod process;
mod sleep;
mod sockets;

pub use load::runnable_descendants;
use process::{Stat, is_running};

use super::{descendants, family::has_proc};
use crate::evidence::{Activity, ProcessState};

/// How often a process must be found to have woken and gone back to sleep, to count as polling.
const POLLS: usize = 3;

#[derive(Default)]
pub struct Inspector {
    /// The CPU time used up to the last look.
    ticks: u64,
    /// How often the threads had gone to sleep, at the last look.
    sleeps: u64,
    polls: usize,
    motion: Motion,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Motion {
    #[default]
    Starting,
    AtRest,
    Woken,
}

impl Inspector {
    pub fn look(&mut self, id: u32) -> ProcessState {
        if !has_proc() || !is_running(id) {
            return ProcessState::default();
        }
        let family = family(id);
        let stats: Vec<Stat> = family.iter().filter_map(|id| Stat::of(*id)).collect();
        let files = files::open_in(&family);
        let rest = sleep::rest_of(&family, &files);

        let ticks = stats.iter().map(|stat| stat.ticks).sum();
        let has_worked = std::mem::replace(&mut self.ticks, ticks) != ticks;
        let activity = if has_worked { Some(Activity::Busy) } else { rest.map(|rest| rest.activity) };
        let sleeps = family.iter().map(|id| process::times_slept(*id)).sum();
        let has_woken = std::mem::replace(&mut self.sleeps, sleeps) != sleeps;
        let is_busy = activity == Some(Activity::Busy);
        if has_woken && !is_busy {
            self.polls += 1;
        }
        self.motion = match self.motion {
            Motion::Starting if !has_woken && !is_busy => Motion::AtRest,
            Motion::AtRest if has_woken || is_busy => Motion::Woken,
            unchanged => unchanged,
        };
        ProcessState {
            read_request: None,
            activity,
            listening: sockets::listening(&files),
            children: stats.into_iter().skip(1).map(|stat| stat.name).collect(),
            has_stopped_reading: rest.is_some_and(|rest| !rest.awaits_input),
            is_polling: self.polls >= POLLS,
            is_dormant: self.motion == Motion::AtRest,
            holds_lock: locks::holds_any(&files),
            wanted_lock: locks::wanted(&family, &files),
        }
    }
}

/// The process, and then its descendants that still run.
fn family(id: u32) -> Vec<u32> {
    let mut family = vec![id];
    family.extend(descendants(id).into_iter().filter(|id| is_running(*id)));
    family
}
