//! Does the process start, with that user, PATH, environment and folder?

mod advice;
mod busy;
pub(crate) mod command;
pub(crate) mod crash;
mod difference;
pub(crate) mod docker;
pub(crate) mod encoding;
mod entry;
mod failure;
pub(crate) mod gates;
mod line_kind;
mod misspelt;
pub(crate) mod namesake;
mod narrow;
mod obstacle;
mod options;
mod output;
mod remedy;
mod reworded;
mod signatures;
mod slips;
mod start_command;
mod unrecognised;
mod variables;
pub(crate) mod warnings;

pub(crate) use busy::{live_copy_beside, mentions_contention};
pub(crate) use crash::{ALREADY_RUNNING, PORT_IN_USE};

pub(crate) use signatures::{Recognised, Topic};

use super::{RuleGroup, View};
use crate::evidence::Run;

/// Every way in which a started process can die is judged by `crash`, which the other modules
/// advise.
pub(crate) static GROUPS: &[RuleGroup] = groups![
    encoding,
    command,
    docker,
    gates,
    crash,
    start_command,
    warnings
];

/// The lines of a server's stderr that say what went wrong, each as a line of evidence.
pub(crate) fn telling_lines(run: &Run) -> Vec<String> {
    telling_lines_in(&run.stderr.text())
}

/// The same for a part of it.
pub(crate) fn telling_lines_in(log: &str) -> Vec<String> {
    output::Output::read(log, []).telling()
}

/// The error with which a server's stderr ends, if it ends with one.
pub(crate) fn last_error(run: &Run) -> Option<String> {
    let output = output::Output::read(&run.stderr.text(), []);
    Some(output.last_error()?.text.clone())
}

/// The lines of the error with which stderr ends, the last first.
pub(crate) fn latest_errors(run: &Run) -> Vec<String> {
    let output = output::Output::read(&run.stderr.text(), []);
    let Some(last) = output.last_error() else {
        return Vec::new();
    };
    let latest = output.all().rev().filter(|line| line.may_worry()).take(5);
    let lines = std::iter::once(last).chain(latest);
    lines.map(|line| line.text.clone()).collect()
}

/// Whether the last lines of a server's stderr tell of an error.
pub(crate) fn ends_in_complaint(run: &Run) -> bool {
    // Room for the stack trace after it.
    const LAST_LINES: usize = 30;
    let stderr = run.stderr.text();
    let start = stderr
        .rmatch_indices('\n')
        .nth(LAST_LINES)
        .map_or(0, |(at, _)| at);
    output::Output::read(stderr.get(start..).unwrap_or_default(), []).has_complaint()
}

/// What the output of the server's failed launch was recognised as.
pub(crate) fn recognised_failure(view: &View) -> Option<Recognised> {
    failure::LaunchFailure::of(view)?.recognised
}

/// Whether the server's process failed in a way that belongs to this layer.
pub(crate) fn has_failed(view: &View) -> bool {
    failure::LaunchFailure::of(view).is_some()
}
