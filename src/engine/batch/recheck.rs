//! Which failures the other servers of a batch may have caused, by taking a port, a lock or the
//! cores.

use std::{
    collections::BTreeMap,
    time::{Duration, SystemTime},
};

use super::twins::identity;
use crate::{
    diagnosis::guidance::{Contention, Guidance},
    evidence::{Event, HolderKind, ProcessState, Run, Wait, WantedLock},
    rules::{Investigation, View, launch::mentions_contention},
};

/// The servers to check again, by their places in the report.
#[derive(Default)]
pub(super) struct Rechecks {
    pub alone: Vec<usize>,
    /// Side by side, but without the neighbours that may have held what they waited for.
    pub together: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Round {
    First,
    Later,
}

enum RecheckReason {
    /// Only a check with no neighbour can settle it.
    Strong,
    /// It was silent, and may have been waiting for a neighbour.
    MayHaveWaited,
}

pub(super) fn needed(
    checked: &BTreeMap<usize, Investigation>,
    round: Round,
    load_is_known: bool,
) -> Rechecks {
    let has_hung_holder = checked
        .values()
        .any(|investigation| is_hung(investigation) && last_looks(investigation).any(is_holder));
    let mut rechecks = Rechecks::default();
    let mut waiters = Vec::new();
    let mut has_other_holder = false;
    for (&index, investigation) in checked {
        match doubt(investigation, has_hung_holder, load_is_known) {
            Some(RecheckReason::MayHaveWaited) => {
                waiters.push((index, investigation));
                continue;
            }
            Some(RecheckReason::Strong) => rechecks.alone.push(index),
            None => {}
        }
        has_other_holder |= has_stayed_long(investigation) && !was_freed_late(investigation);
    }
    // The same servers would only wait for each other again.
    let is_everyone = waiters.len() == checked.len();
    if is_everyone || !has_other_holder && waiters.len() > 1 {
        waiters = without_holder(waiters, round);
    }
    rechecks.together = waiters.into_iter().map(|(index, _)| index).collect();
    rechecks
}

fn doubt(
    investigation: &Investigation,
    has_hung_holder: bool,
    load_is_known: bool,
) -> Option<RecheckReason> {
    let view = View::new(investigation);
    // A second check would repeat a call.
    if view.target.launch().is_none() || view.calls().next().is_some() {
        return None;
    }
    let is_kept_by_stranger = wanted_locks(investigation)
        .any(|lock| lock.is_queued && lock.holder.kind != HolderKind::Ours);
    let wants_neighbours_lock = has_wanted_neighbours_lock(investigation);
    let may_have_waited = wants_neighbours_lock
        || investigation.runs.iter().any(mentions_contention)
        || has_hung_holder && last_looks(investigation).any(may_be_retrying);
    match Guidance::of(&view).contention? {
        Contention::PortOrLock | Contention::LiveCopy if is_kept_by_stranger => None,
        Contention::LiveCopy if load_is_known && is_hung(investigation) => {
            Some(RecheckReason::MayHaveWaited)
        }
        Contention::SlowStart | Contention::PortOrLock | Contention::LiveCopy => {
            Some(RecheckReason::Strong)
        }
        // Where the load is known, time that was lost to it has been made up for already.
        Contention::Silence if !load_is_known => Some(RecheckReason::Strong),
        Contention::Silence if may_have_waited && is_hung(investigation) => {
            Some(RecheckReason::MayHaveWaited)
        }
        Contention::Silence if may_have_waited => Some(RecheckReason::Strong),
        Contention::Silence => None,
    }
}

/// Leaves out whoever may have had the lock, when that can only be one of those that seem to wait
/// for it.
fn without_holder(
    mut waiters: Vec<(usize, &Investigation)>,
    round: Round,
) -> Vec<(usize, &Investigation)> {
    let count = waiters.len();
    // Whatever it logged, a server that never woke was not retrying, and the kernel had it in no
    // queue.
    waiters.retain(|(_, investigation)| {
        !last_looks(investigation).any(|state| state.is_dormant && state.wanted_lock.is_none())
    });
    if waiters.len() < count {
        return waiters;
    }
    // The first to ask for a lock gets it. That is only a guess, so it is worth one timeout and no
    // more.
    let first = waiters
        .iter()
        .filter_map(|(_, investigation)| {
            Some((fell_silent_at(investigation)?, identity(investigation)))
        })
        .min();
    match (first, round) {
        (Some((_, holder)), Round::First) => {
            waiters.retain(|(_, investigation)| identity(investigation) != holder)
        }
        _ => waiters.clear(),
    }
    waiters
}

/// Whether the server has let the whole timeout pass without a word.
pub(super) fn is_hung(investigation: &Investigation) -> bool {
    has_timed_out(investigation) && !investigation.runs.iter().any(Run::has_received)
}

/// Whether the server spoke of a lock, and answered only after its timeout. The holder was being
/// ended by then, so this one had been waiting for it.
fn was_freed_late(investigation: &Investigation) -> bool {
    has_timed_out(investigation)
        && !is_hung(investigation)
        && investigation.runs.iter().any(mentions_contention)
}

fn has_timed_out(investigation: &Investigation) -> bool {
    let mut events = investigation.runs.iter().flat_map(|run| run.iter());
    events.any(|event| matches!(event, Event::GaveUp(Wait::Full)))
}

/// Whether a process of this server ran for long enough to use up much of a neighbour's timeout.
fn has_stayed_long(investigation: &Investigation) -> bool {
    let lifetime: Duration = investigation
        .runs
        .iter()
        .filter_map(|run| run.events.last())
        .map(|last| last.at)
        .sum();
    investigation.target.launch().is_some() && lifetime >= investigation.timeout() / 4
}

fn fell_silent_at(investigation: &Investigation) -> Option<SystemTime> {
    investigation.runs.iter().find_map(|run| {
        run.iter().find_map(|event| {
            if let Event::FellSilent(at) = event {
                Some(run.started? + *at)
            } else {
                None
            }
        })
    })
}

fn last_looks(investigation: &Investigation) -> impl Iterator<Item = &ProcessState> {
    investigation.runs.iter().filter_map(Run::observed)
}

fn wanted_locks(investigation: &Investigation) -> impl Iterator<Item = &WantedLock> {
    last_looks(investigation).filter_map(|state| state.wanted_lock.as_ref())
}

/// Every look counts. The system's list of locks is not read in one piece, so the last may miss
/// one.
fn has_wanted_neighbours_lock(investigation: &Investigation) -> bool {
    let mut events = investigation.runs.iter().flat_map(|run| run.iter());
    events.any(|event| {
        let Event::Observed(state) = event else {
            return false;
        };
        state
            .wanted_lock
            .as_ref()
            .is_some_and(|lock| lock.holder.kind == HolderKind::Ours)
    })
}

fn is_holder(state: &ProcessState) -> bool {
    state.holds_lock || !state.listening.is_empty()
}

fn may_be_retrying(state: &ProcessState) -> bool {
    state.is_polling && !is_holder(state)
}
