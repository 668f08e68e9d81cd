//! Starts that failed before the one that is judged.

use std::collections::HashSet;

use crate::{
    base::{Layer, wording::count},
    evidence::{Event, History, Note, Run},
    rules::{Findings, View, launch::telling_lines},
};

rules! {
    /// The client's log, or the recording, holds starts that failed before the latest one. People
    /// restart a server first and look for the fault afterwards, so the cause is often there.
    ///
    /// It is a warning if the server failed after it had worked, and may do so again. Failures
    /// that all came before its first success are a note.
    EARLIER_FAILURES = "earlier-failures", Launch, "Earlier starts of the server failed",
        "https://modelcontextprotocol.io/docs/tools/debugging",
        owner: Unknown;
}

/// How many different failures are quoted.
const QUOTED: usize = 3;

pub(crate) fn check(view: &View, found: &mut Findings) {
    let log = view.investigation.client_log.as_deref();
    let history = log.map_or(&view.history, |log| &log.latest.history);
    if history.failures == 0 {
        return;
    }
    let source = match view.target.client {
        Some(client) => format!("{}'s log", client.name),
        None => "the recording".to_owned(),
    };
    let message = format!("{} in {source} failed", share(history));
    let finding = if history.has_relapsed {
        EARLIER_FAILURES
            .warning(message)
            .fix("Look for the cause in these lines: a restart does not remove it")
    } else {
        EARLIER_FAILURES.note(message)
    };
    let layer = match view.target.remote() {
        Some(_) => Layer::Transport,
        None => Layer::Launch,
    };
    let file = log.map(|log| format!("the latest start is in {}", log.file.display()));
    found.push(
        finding
            .evidence_lines(quotes(history))
            .evidence_lines(file)
            .in_layer(layer),
    );
}

fn share(history: &History) -> String {
    let starts = count(history.starts, "earlier start");
    if history.failures == history.starts {
        starts
    } else {
        format!("{} of {starts}", history.failures)
    }
}

/// The latest failure of each kind, the newest first.
fn quotes(history: &History) -> Vec<String> {
    let mut seen = HashSet::new();
    let runs = history.recent.iter().rev().flat_map(|start| &start.runs);
    let different = runs.map(|run| (run, words(run))).filter(|(_, lines)| {
        // Times and ids make each differ a little from the last.
        seen.insert(lines.concat().replace(|c: char| c.is_ascii_digit(), ""))
    });
    let dated = different.take(QUOTED).flat_map(|(run, lines)| {
        let time = run
            .started
            .and_then(|time| jiff::Timestamp::try_from(time).ok());
        let heading = time.map(|time| format!("the start at {time:.0}:"));
        heading.into_iter().chain(lines)
    });
    dated.collect()
}

/// What the server and the client said of the failure.
fn words(run: &Run) -> Vec<String> {
    let reported = run.iter().rev().find_map(|event| match event {
        Event::Noted(Note::Complaint(line) | Note::NoTools(line)) => Some(line),
        _ => None,
    });
    let mut lines = telling_lines(run);
    let ending = match (reported, run.spawn_error(), run.death()) {
        (Some(line), ..) if lines.iter().any(|quoted| quoted.contains(line)) => None,
        (Some(line), ..) => Some(format!("log: {line}")),
        (_, Some(error), _) => Some(format!("starting it failed: {}", error.text)),
        (.., exit) => exit.map(|exit| format!("the process ended with {exit}")),
    };
    lines.extend(ending);
    lines
}
