//! Which failures the other servers of a batch may have caused, by taking a port, a lock or the cores.

use std::collections::BTreeMap;

use crate::{
    diagnosis::Diagnosis,
    evidence::{Event, Evidence, ProcessState, Run, View, Wait},
    rules::launch::mentions_contention,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Recheck {
    Alone,
    /// Beside others of its kind, but without the hung servers that hold a port or a lock.
    WithoutHolders,
}

pub(super) fn needed(checked: &BTreeMap<usize, Evidence>, load_is_known: bool) -> Vec<(usize, Recheck)> {
    let has_hung_holder = checked.values().any(|evidence| is_hung(evidence) && last_looks(evidence).any(is_holder));
    let mut needed = Vec::new();
    for (index, evidence) in checked {
        let view = View::new(evidence);
        // A second check would repeat a call.
        if view.target.launch().is_none() || view.calls().next().is_some() {
            continue;
        }
        let how = match Diagnosis::of(&view).root_cause().map(|cause| cause.rule.code) {
            Some("slow-start" | "port-in-use" | "already-running") => Recheck::Alone,
            // Where the load is known, time that was lost to it has been made up for already.
            Some("no-response") if !load_is_known || shows_contention(evidence) => Recheck::Alone,
            Some("no-response") if has_hung_holder && last_looks(evidence).any(may_be_retrying) => {
                Recheck::WithoutHolders
            }
            _ => continue,
        };
        needed.push((*index, how));
    }
    needed
}

/// Whether the server has let the whole timeout pass without a word.
pub(super) fn is_hung(evidence: &Evidence) -> bool {
    let has_timed_out = |run: &Run| run.iter().any(|event| matches!(event, Event::GaveUp(Wait::Full)));
    evidence.runs.iter().any(has_timed_out) && !evidence.runs.iter().any(Run::has_received)
}

fn shows_contention(evidence: &Evidence) -> bool {
    last_looks(evidence).any(|state| state.wanted_lock.is_some()) || evidence.runs.iter().any(mentions_contention)
}

fn last_looks(evidence: &Evidence) -> impl Iterator<Item = &ProcessState> {
    evidence.runs.iter().filter_map(Run::observed)
}

fn is_holder(state: &ProcessState) -> bool {
    state.holds_lock || !state.listening.is_empty()
}

fn may_be_retrying(state: &ProcessState) -> bool {
    state.is_polling && !is_holder(state)
}
