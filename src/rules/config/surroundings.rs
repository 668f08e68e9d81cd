//! How far this launch is the client's own.

use super::{DEBUGGING, Subject};
use crate::rules::{Finding, Findings, View};

rules! {
    /// Some clients do not say how they start a server. The check then assumes the most favourable
    /// case, so a server that works here can still fail there, most often because the client's
    /// `PATH` lacks the command.
    ///
    /// An absolute `command` removes that doubt. `mcptriage tap` records what the client really
    /// does.
    APPROXIMATE = "launch-approximate", Launch, "The client's launch is an approximation",
        DEBUGGING,
        owner: User;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(subject) = Subject::of(view) else {
        return;
    };
    let last = view
        .config
        .as_ref()
        .and_then(|facts| facts.last_launch.as_ref());
    if !view.runs.is_empty() && last.is_none_or(|last| last.path.is_none()) {
        found.extend(approximate(subject));
    }
}

fn approximate(subject: Subject) -> Option<Finding> {
    let launch = subject.view.target.launch()?;
    let assumed = subject.client.launcher.assumed?;
    let client = subject.client.name;
    let finding = APPROXIMATE.note(format!(
        "this launch is an approximation: {client} does not document {assumed}"
    ));
    let is_searched =
        assumed.contains("PATH") && subject.view.heard() && !launch.program.contains(['/', '\\']);
    if !is_searched {
        return Some(finding);
    }
    Some(finding.evidence(format!(
        "`{}` is on this shell's PATH; if {client} says ENOENT, give its absolute path",
        launch.program
    )))
}
