//! Gives every process of a family one signal, from the top down.
//!
//! Many servers take a second SIGTERM as an order to stop saving, and many wrappers forward the one
//! that they get. So a process is signalled only when nothing above it may still do so, and when
//! any signal that it may have had from there is [`GRACE`] old. What the system tells shortens the
//! wait: a process with no handler forwards nothing, and one that has slept throughout has been
//! sent nothing.

use std::time::{Duration, Instant};

use rustix::process::{
    Pid, Signal, getpgid, kill_process, kill_process_group, test_kill_process_group,
};

use super::{
    pid::id_of,
    table::{self, ProcessRow},
};
use crate::wire::{
    stdio::GRACE,
    system::{self, ExecutionState, SignalStatus, Sleep},
};

/// Each stubborn wrapper costs time. After this long, all that are left get the signal together.
const LONGEST: Duration = Duration::from_secs(12);

/// A process that has just been signalled can still look as if it had slept throughout, so one look
/// is not enough.
const SETTLE: Duration = Duration::from_millis(100);

pub(crate) struct Cascade {
    signal: Signal,
    /// Each comes after the one above it. What is started later is taken to be part of the saving.
    members: Vec<FamilyMember>,
    began: Instant,
}

struct FamilyMember {
    recipient: Recipient,
    /// The position of the nearest member that may forward to this one.
    above: Option<usize>,
    /// It stays set, since a handler that runs only once removes itself.
    has_handler: bool,
    /// Whether a forwarded signal may have arrived since the last look.
    is_exposed: bool,
    /// When one above it was last seen able to forward.
    last_covered: Option<Instant>,
    sleep: Option<Sleep>,
    may_have_had_it: Option<Instant>,
    sent: Option<Instant>,
}

#[derive(Clone, Copy)]
enum Recipient {
    Process(ProcessRow),
    /// Where processes cannot be listed.
    Group(Pid),
}

impl Cascade {
    /// Plans to signal `leader`, the members of `group`, and `strays`. Nothing is sent before
    /// [`Self::advance`].
    pub(crate) fn new(
        signal: Signal,
        leader: Option<Pid>,
        group: Option<Pid>,
        strays: &[Pid],
    ) -> Self {
        let mut cascade = Self {
            signal,
            members: Vec::new(),
            began: Instant::now(),
        };
        let named: Vec<Pid> = leader.iter().chain(strays).copied().collect();
        match table::select(group, &named) {
            Some(rows) => cascade.add_tree(rows, leader),
            None => cascade.add_unlisted(leader, group),
        }
        cascade
    }

    pub(crate) fn signal(&self) -> Signal {
        self.signal
    }

    /// Sends the signals that are due. Once none is left to send, returns when the last one was.
    pub(crate) fn advance(&mut self) -> Option<Instant> {
        let is_overdue = self.began.elapsed() >= LONGEST;
        let mut is_complete = true;
        // For each member: whether it, or one above it, may yet forward the signal.
        let mut may_forward: Vec<bool> = Vec::new();
        for member in &mut self.members {
            let is_covered = member.above.is_some_and(|above| may_forward[above]);
            if !member.recipient.exists() {
                may_forward.push(is_covered);
                continue;
            }
            let status = member.recipient.status(self.signal);
            let has_exited = status
                .as_ref()
                .is_some_and(|status| status.state == ExecutionState::Exited);
            member.observe(status.as_ref());
            member.note_cover(is_covered);
            if member.sent.is_none() && (is_overdue || member.is_due()) {
                member.recipient.send(self.signal);
                member.sent = Some(Instant::now());
            }
            is_complete &= member.sent.is_some();
            may_forward.push(is_covered || (!has_exited && member.may_yet_forward()));
        }
        if !is_complete {
            return None;
        }
        let last_sent = self.members.iter().filter_map(|member| member.sent).max();
        Some(last_sent.unwrap_or(self.began))
    }

    fn add_tree(&mut self, mut rows: Vec<ProcessRow>, leader: Option<Pid>) {
        let pids: Vec<Pid> = rows.iter().map(|row| row.pid).collect();
        let leader = leader.filter(|leader| pids.contains(leader));
        for row in &mut rows {
            if Some(row.pid) == leader {
                row.parent = None;
            } else if row.parent.is_none_or(|parent| !pids.contains(&parent)) {
                // The leader can still reach an orphan, through the group or by its id.
                row.parent = leader;
            }
        }
        let mut waiting = vec![(None, None)];
        while let Some((parent, above)) = waiting.pop() {
            for row in rows.extract_if(.., |row| row.parent == parent) {
                waiting.push((Some(row.pid), Some(self.members.len())));
                self.add(Recipient::Process(row), above);
            }
        }
    }

    fn add_unlisted(&mut self, leader: Option<Pid>, group: Option<Pid>) {
        if let Some(pid) = leader
            && let Ok(group) = getpgid(Some(pid))
        {
            let row = ProcessRow {
                pid,
                parent: None,
                group,
            };
            self.add(Recipient::Process(row), None);
        }
        if let Some(group) = group {
            self.add(Recipient::Group(group), self.members.len().checked_sub(1));
        }
    }

    fn add(&mut self, recipient: Recipient, above: Option<usize>) {
        let mut member = FamilyMember {
            recipient,
            above,
            has_handler: false,
            is_exposed: false,
            last_covered: None,
            sleep: None,
            may_have_had_it: None,
            sent: None,
        };
        member.observe(recipient.status(self.signal).as_ref());
        self.members.push(member);
    }
}

impl FamilyMember {
    /// With no `status`, it is taken to have a handler and to have woken.
    fn observe(&mut self, status: Option<&SignalStatus>) {
        self.has_handler |= status.is_none_or(|status| status.has_handler);
        let sleep = status.and_then(|status| status.sleep);
        let has_woken = sleep.is_none() || sleep != self.sleep;
        self.sleep = sleep;
        if self.is_exposed && self.has_handler && has_woken {
            self.may_have_had_it = Some(Instant::now());
        }
    }

    fn note_cover(&mut self, is_covered: bool) {
        if is_covered {
            self.last_covered = Some(Instant::now());
        }
        self.is_exposed = is_covered || self.last_covered.is_some_and(|at| at.elapsed() < SETTLE);
    }

    fn is_due(&self) -> bool {
        !self.is_exposed && self.may_have_had_it.is_none_or(|at| at.elapsed() >= GRACE)
    }

    fn may_yet_forward(&self) -> bool {
        self.has_handler && self.sent.is_none_or(|at| at.elapsed() < GRACE)
    }
}

impl Recipient {
    fn exists(self) -> bool {
        match self {
            // A stranger that is given its id is in another group.
            Self::Process(row) => getpgid(Some(row.pid)).is_ok_and(|group| group == row.group),
            Self::Group(group) => test_kill_process_group(group).is_ok(),
        }
    }

    fn status(self, signal: Signal) -> Option<SignalStatus> {
        match self {
            Self::Process(row) => system::current().signal_status(id_of(row.pid), signal.as_raw()),
            Self::Group(_) => None,
        }
    }

    fn send(self, signal: Signal) {
        _ = match self {
            Self::Process(row) => kill_process(row.pid, signal),
            Self::Group(group) => kill_process_group(group, signal),
        };
    }
}
