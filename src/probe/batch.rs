//! Checks many servers side by side.

use std::collections::BTreeMap;

use futures_util::{StreamExt, stream};

use super::{Console, check};
use crate::{
    diagnosis::Diagnosis,
    evidence::{Evidence, View},
    target::Endpoint,
};

/// Faults that other servers running at the same time could have caused.
const MAYBE_CROWDING: [&str; 4] = ["slow-start", "no-response", "port-in-use", "already-running"];

/// Checks at most `jobs` targets at once, each with the console made for it, and returns them in their order.
pub async fn check_all<C: Console>(
    targets: Vec<Evidence>,
    jobs: usize,
    console_for: impl Fn(&Evidence) -> C,
) -> Vec<Evidence> {
    // Entries that start the same server wait for each other: two copies may not share a lock or a port.
    let mut queues: BTreeMap<String, Vec<(usize, Evidence)>> = BTreeMap::new();
    for (index, evidence) in targets.into_iter().enumerate() {
        queues.entry(identity(&evidence)).or_default().push((index, evidence));
    }
    let is_crowded = jobs > 1 && queues.len() > 1;
    let mut queues: Vec<_> = queues.into_values().collect();
    queues.sort_by_key(|queue| std::cmp::Reverse(queue.len()));
    let check_one = async |evidence: Evidence| {
        let console = console_for(&evidence);
        check(evidence, &console).await
    };
    let work = stream::iter(queues).map(|queue| {
        stream::iter(queue)
            .then(async |(index, evidence)| (index, evidence.unstarted(), check_one(evidence).await))
            .collect::<Vec<_>>()
    });
    let mut done: Vec<_> = work.buffer_unordered(jobs.max(1)).concat().await;
    done.sort_by_key(|(index, ..)| *index);
    let mut checked = Vec::with_capacity(done.len());
    for (_, unstarted, evidence) in done {
        checked.push(if is_crowded && may_be_crowding(&evidence) { check_one(unstarted).await } else { evidence });
    }
    checked
}

/// What makes two entries the same server, however each client spells the program's path.
fn identity(evidence: &Evidence) -> String {
    match &evidence.target.endpoint {
        Endpoint::Command(launch) => {
            let args = launch.args.iter().filter(|arg| !matches!(arg.as_str(), "-y" | "--yes"));
            args.fold(launch.program_name(), |line, arg| line + " " + arg.trim_end_matches("@latest"))
        }
        Endpoint::Url(remote) => remote.url.to_string(),
        Endpoint::Absent => String::new(),
    }
}

/// Such a server is checked again on its own, unless that would repeat a call.
fn may_be_crowding(evidence: &Evidence) -> bool {
    let view = View::new(evidence);
    let is_suspect = Diagnosis::of(&view).root_cause().is_some_and(|cause| MAYBE_CROWDING.contains(&cause.rule.code));
    is_suspect && view.target.launch().is_some() && view.calls().next().is_none()
}
