//! Who has the port or the lock that the server needs.

use super::{
    crash::{ALREADY_RUNNING, PORT_IN_USE},
    failure::{FailureMoment, LaunchFailure},
    signatures::{Topic, recognise},
    telling_lines,
};
use crate::{
    evidence::{Run, launch::LiveCopy},
    policy::live_copy,
    rules::{Finding, View},
};

pub(crate) fn sharpen(view: &View, failure: &LaunchFailure, finding: Finding) -> Finding {
    if failure.moment == FailureMoment::Restart {
        let message = format!(
            "the server cannot be restarted: {}",
            finding.message.replacen("the server", "it", 1)
        );
        return Finding { message, ..finding }.fix(
            "Make it release the port or the lock when its stdin closes, and take over one whose \
             owner has ended. Clients restart their servers often",
        );
    }
    match live_copy(view) {
        Some(copy) => blame(copy, finding),
        None => finding,
    }
}

/// A server that does not die over a lock, but waits for it and so never answers.
pub(crate) fn waits_for_lock(view: &View) -> Option<Finding> {
    let (run, lock) = live_copy::awaited_lock(view)?;
    let path = lock.path.display();
    let holder = &lock.holder;
    let seen = if lock.is_queued {
        "it was waiting for the lock on"
    } else {
        "it did not answer, and had open"
    };
    let finding = PORT_IN_USE
        .error("the server waits for a lock that is taken")
        .evidence(format!(
            "{seen} {path}, which process {} (`{}`) has locked",
            holder.pid, holder.name
        ))
        .evidence_lines(telling_lines(run))
        .fix(format!(
            "Stop process {}, or give the server a file of its own",
            holder.pid
        ));
    match live_copy::holder_of(lock) {
        Some(copy) => Some(blame(&copy, finding)),
        None => Some(finding),
    }
}

/// Adds what a running copy means for a server that did not answer, where no lock could be seen.
pub(crate) fn live_copy_beside(view: &View, run: &Run, finding: Finding) -> Finding {
    match live_copy(view) {
        Some(copy) if mentions_contention(run) => blame(copy, finding),
        Some(copy) => finding.evidence(format!(
            "process {} is a copy of this server; if only one can run at a time, end it and check \
             again",
            copy.pid
        )),
        None => finding,
    }
}

/// Whether the last thing that a silent server logged is that a lock or a port is taken.
pub(crate) fn mentions_contention(run: &Run) -> bool {
    let log = run.stderr.text();
    let last = log.trim_end().lines().next_back().unwrap_or_default();
    let lower = last.to_lowercase();
    let is_taken = has_word(&lower, &["busy", "held", "taken"]) || lower.contains("in use");
    let is_about_lock = has_word(&lower, &["lock", "locked", "lockfile"])
        && (is_taken || has_word(&lower, &["waiting", "retrying"]));
    let is_about_port = has_word(&lower, &["port", "address"]) && is_taken;
    is_about_lock
        || is_about_port
        || recognise(last).is_some_and(|recognised| recognised.topic() == Topic::Busy)
}

fn has_word(line: &str, wanted: &[&str]) -> bool {
    line.split(|c: char| !c.is_alphanumeric())
        .any(|word| wanted.contains(&word))
}

fn live_copy<'a>(view: &View<'a>) -> Option<&'a LiveCopy> {
    view.evidence.launch.setup.as_ref()?.live_copy.as_ref()
}

fn blame(copy: &LiveCopy, finding: Finding) -> Finding {
    let pid = copy.pid;
    match &copy.owner {
        Some(owner) => ALREADY_RUNNING
            .stop(
                "a copy of this server is running, and has a port or a lock that a second one \
                 needs",
            )
            .evidence_lines(finding.evidence)
            .evidence(format!("that copy is process {pid}, started by `{owner}`"))
            .fix(format!(
                "Quit `{owner}`, or switch the server off in it, and check again"
            )),
        None => finding
            .evidence(format!(
                "process {pid} is a copy of this server, and the program that started it has ended"
            ))
            .fix(format!(
                "End process {pid}. The server should exit when its stdin closes"
            )),
    }
}
