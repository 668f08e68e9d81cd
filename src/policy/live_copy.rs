//! A second copy of a server is not started again while the first has a lock that it needs.

use crate::{
    evidence::{
        Event, Exchange, HolderKind, Observations, Run, Wait, WantedLock, launch::LiveCopy,
    },
    mcp,
};

/// The copy of the server, started by a program that still runs, for whose lock ours has waited.
pub(crate) fn in_the_way(seen: &Observations) -> Option<LiveCopy> {
    let (_, lock) = awaited_lock(seen)?;
    holder_of(lock).filter(|copy| copy.owner.is_some())
}

/// The lock for which the server waited in place of answering, with the run in which it did.
pub(crate) fn awaited_lock<'a>(seen: &Observations<'a>) -> Option<(&'a Run, &'a WantedLock)> {
    let mut exchanges = seen
        .exchanges()
        .filter(|exchange| exchange.method() != mcp::TOOLS_CALL);
    let (run, lock) =
        exchanges.find_map(|exchange| Some((exchange.run, wanted_lock(exchange)?)))?;
    // Having a file open that some other program has locked is too little to go on.
    if !lock.is_queued && holder_of(lock).is_none() {
        return None;
    }
    Some((run, lock))
}

/// The holder of `lock`, if that is a copy of the server.
pub(crate) fn holder_of(lock: &WantedLock) -> Option<LiveCopy> {
    match &lock.holder.kind {
        HolderKind::Copy { owner } => Some(LiveCopy {
            pid: lock.holder.pid,
            owner: owner.clone(),
        }),
        HolderKind::Ours | HolderKind::Other => None,
    }
}

fn wanted_lock<'a>(exchange: &Exchange<'a>) -> Option<&'a WantedLock> {
    let mut last_seen = None;
    for event in exchange.iter() {
        match (event, last_seen) {
            (Event::Observed(state), _) => last_seen = Some(state),
            (Event::GaveUp(wait), Some(state)) if *wait == Wait::Full || state.is_deadlocked() => {
                return state.wanted_lock.as_ref();
            }
            _ => {}
        }
    }
    None
}
