//! What a silent process is doing, from one look to the next. Where the system does not tell, all
//! is unknown.

mod lock_holder;

use crate::{
    evidence::{Activity, ProcessState},
    wire::system::{self, ProcessInfo},
};

/// How often a process must be found to have woken and gone back to sleep, to count as polling.
const POLLS: usize = 3;

#[derive(Default)]
pub(crate) struct Inspector {
    /// The CPU time used up to the last look.
    cpu_time: u64,
    /// How often the threads had gone to sleep, at the last look.
    times_slept: u64,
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
    pub(crate) fn look(&mut self, id: u32) -> ProcessState {
        let system = system::current();
        if !system.is_running(id) {
            return ProcessState::default();
        }
        let family = system.family(id);
        let processes: Vec<ProcessInfo> =
            family.iter().filter_map(|id| system.process(*id)).collect();
        let snapshot = system.snapshot(&family);

        let cpu_time = processes.iter().map(|process| process.cpu_time).sum();
        let has_worked = std::mem::replace(&mut self.cpu_time, cpu_time) != cpu_time;
        let activity = if has_worked {
            Some(Activity::Busy)
        } else {
            snapshot.rest.map(|rest| rest.activity)
        };
        let has_woken =
            std::mem::replace(&mut self.times_slept, snapshot.times_slept) != snapshot.times_slept;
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
            listening: snapshot.listening,
            children: processes
                .into_iter()
                .skip(1)
                .map(|process| process.name)
                .collect(),
            has_stopped_reading: snapshot.rest.is_some_and(|rest| !rest.awaits_input),
            is_polling: self.polls >= POLLS,
            is_dormant: self.motion == Motion::AtRest,
            holds_lock: snapshot.holds_lock,
            wanted_lock: snapshot
                .contested_lock
                .map(|lock| lock_holder::identify(lock, &family)),
        }
    }
}
