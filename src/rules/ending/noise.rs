//! Text on stdout after the last reply.

use std::time::Duration;

use super::origin::{LateFault, Origin, answered_runs, faults, finished_at, last_call};
use crate::{
    clients::Lapse,
    evidence::{Event, FramingError, Malformed, Run},
    rules::{
        Finding, Findings, Rule, View,
        transport::{STDOUT_NOISE, noise},
    },
};

/// It reports a rule of the transport layer.
pub(crate) static RULES: &[&Rule] = &[];

/// A line with one of these comes of the client's leaving, which no further run has to show.
#[rustfmt::skip]
const FAREWELLS: [&str; 11] = [
    "shut", "exit", "bye", "clos", "stop", "disconnect", "terminat", "clean", "quit", "finished",
    "ended",
];

pub(crate) fn check(view: &View, found: &mut Findings) {
    if has_earlier_noise(view) {
        return;
    }
    let finding = match find(view) {
        Some(fault) => describe(view, &fault),
        None => answered_runs(view).find_map(|conversation| {
            let (_, line) = stray_lines(conversation.run).next()?;
            let quote = noise::quote(conversation.exchanges.last()?, line);
            Some(at_shutdown().evidence(quote))
        }),
    };
    found.extend(finding.map(|finding| finding.fix(noise::general_fix(view))));
}

pub(super) fn find<'v, 'a>(view: &'v View<'a>) -> Option<LateFault<'v, 'a>> {
    if has_earlier_noise(view) {
        return None;
    }
    faults(view, printed_at).min_by_key(|fault| fault.origin != Origin::Call)
}

/// The transport layer reports that, and one finding is enough.
fn has_earlier_noise(view: &View) -> bool {
    view.ordinary().any(|conversation| {
        let finished = finished_at(conversation.run);
        stray_lines(conversation.run).any(|(at, _)| finished.is_none_or(|finished| at < finished))
    })
}

fn describe(view: &View, fault: &LateFault) -> Option<Finding> {
    let (_, line) = first_remark(fault.conversation.run)?;
    let finding = match fault.origin {
        Origin::Call => {
            let method = last_call(fault.conversation)?.method();
            while_connected(view, &format!("after its reply to {method}"))
        }
        Origin::Itself => while_connected(view, "while nothing was asked of it"),
        Origin::EndOfInput => at_shutdown(),
        Origin::Unknown => STDOUT_NOISE.warning(
            "the server printed a line on stdout after its last reply, or as it shut down",
        ),
    };
    Some(finding.evidence(noise::quote(fault.conversation.exchanges.last()?, line)))
}

fn while_connected(view: &View, when: &str) -> Finding {
    let message =
        format!("the server printed a line on stdout {when}, where clients accept only JSON-RPC");
    view.weigh(STDOUT_NOISE.error(message), Lapse::Noise)
}

fn at_shutdown() -> Finding {
    STDOUT_NOISE.warning(
        "the server prints on stdout as it shuts down, which a client may log as a parse error",
    )
}

fn printed_at(run: &Run) -> Option<Duration> {
    first_remark(run).map(|(at, _)| at)
}

/// The first stray line that is no farewell.
fn first_remark(run: &Run) -> Option<(Duration, &Malformed)> {
    stray_lines(run).find(|(_, line)| {
        let text = line.text.to_lowercase();
        !FAREWELLS.iter().any(|word| text.contains(word))
    })
}

fn stray_lines(run: &Run) -> impl Iterator<Item = (Duration, &Malformed)> {
    run.events.iter().filter_map(|timed| match &timed.event {
        Event::Malformed(line) if line.error == FramingError::Noise => Some((timed.at, line)),
        _ => None,
    })
}
