//! Checks many servers side by side.

mod crowd;
mod namesakes;
mod recheck;
mod twins;
mod vital;

use std::{
    collections::{BTreeMap, VecDeque},
    pin::pin,
};

use crowd::{Crowd, Neighbourly};
use futures_util::{StreamExt, stream::FuturesUnordered};
use recheck::Round;

use super::{Console, check};
use crate::rules::Investigation;

/// Targets that are checked one after the other, each with its place in the report.
type Queue = VecDeque<(usize, Investigation)>;

/// Checks the targets, each with the console made for it, and returns them in their order.
/// About `jobs` servers are at work at once, and those that only sleep do not count. 1 means one at
/// a time.
pub(crate) async fn check_all<C: Console>(
    targets: Vec<Investigation>,
    jobs: usize,
    console_for: impl Fn(&Investigation) -> C,
) -> Vec<Investigation> {
    let jobs = if targets.len() > 1 { jobs.max(1) } else { 1 };
    let (done, mut queue): (Queue, Queue) = targets
        .into_iter()
        .enumerate()
        .partition(|(_, target)| target.is_checked);
    let mut round = Round::First;
    let mut checked = BTreeMap::from_iter(done);
    let mut alone = Queue::new();
    // Each round has fewer servers than the one before.
    while !queue.is_empty() {
        let crowd = Crowd::new(jobs);
        let results = side_by_side(std::mem::take(&mut queue), &crowd, &console_for).await;
        if crowd.has_overlapped() {
            let rechecks = recheck::needed(&results, round, crowd.load_is_known());
            queue.extend(unstarted(rechecks.together, &results));
            alone.extend(unstarted(rechecks.alone, &results));
        }
        checked.extend(results);
        round = Round::Later;
    }
    checked.extend(side_by_side(alone, &Crowd::new(1), &console_for).await);
    let introduced = namesakes::introduce(&mut checked);
    checked.extend(side_by_side(introduced, &Crowd::new(1), &console_for).await);
    let mut checked: Vec<_> = checked.into_values().collect();
    vital::mark_neighbours(&mut checked);
    checked
}

/// The targets at `indices`, ready to be checked afresh.
fn unstarted(
    indices: impl IntoIterator<Item = usize>,
    results: &BTreeMap<usize, Investigation>,
) -> Queue {
    indices
        .into_iter()
        .filter_map(|index| Some((index, results.get(&index)?.unstarted())))
        .collect()
}

async fn side_by_side<C: Console>(
    targets: Queue,
    crowd: &Crowd,
    console_for: &impl Fn(&Investigation) -> C,
) -> BTreeMap<usize, Investigation> {
    let mut waiting = queues(targets);
    let mut running = FuturesUnordered::new();
    let mut checked = BTreeMap::new();
    let mut load = pin!(crowd.watch_load().fuse());
    loop {
        while crowd.has_room(running.len())
            && let Some(mut queue) = waiting.pop_front()
        {
            let Some((index, investigation)) = queue.pop_front() else {
                continue;
            };
            let slot = crowd.enter(running.len());
            let console = Neighbourly {
                console: console_for(&investigation),
                crowd,
            };
            running.push(async move {
                let checked = check(investigation, &console).await;
                console.console.show_result(&checked);
                (index, checked, slot, queue)
            });
        }
        tokio::select! {
            finished = running.next() => {
                let Some((index, investigation, slot, rest)) = finished else { return checked };
                crowd.leave(slot);
                if !rest.is_empty() && recheck::is_hung(&investigation) {
                    // The other entries of a hung server would each take as long again.
                    for (index, mut other) in rest {
                        twins::share_runs(&investigation, &mut other);
                        waiting.push_back(Queue::from([(index, other)]));
                    }
                } else {
                    waiting.push_front(rest);
                }
                checked.insert(index, investigation);
            }
            Some(runnable) = load.next() => crowd.note_load(runnable, running.len()),
        }
    }
}

/// Entries that start the same server wait for each other: two copies may not share a lock or a
/// port.
fn queues(targets: Queue) -> VecDeque<Queue> {
    let mut by_identity: BTreeMap<String, Queue> = BTreeMap::new();
    for (index, investigation) in targets {
        by_identity
            .entry(twins::identity(&investigation))
            .or_default()
            .push_back((index, investigation));
    }
    let mut queues: Vec<Queue> = by_identity.into_values().collect();
    queues.sort_by_key(|queue| std::cmp::Reverse(queue.len()));
    queues.into()
}
