//! How far this launch is the client's own, and what the client saw last time.

use super::{DEBUGGING, Subject};
use crate::{
    config::facts::LastLaunch,
    rules::{Finding, Findings, View},
};

rules! {
    /// Some clients do not say how they start a server. The check then assumes the most favourable
    /// case, so a server that works here can still fail there, most often because the client's
    /// `PATH` lacks the command.
    ///
    /// An absolute `command` removes that doubt. `mcptriage tap` records what the client really
    /// does.
    APPROXIMATE = "launch-approximate", Launch, "The client's launch is an approximation", DEBUGGING,
        owner: User;

    /// The client's own log holds its latest launch of this server. The check uses the `PATH` that
    /// is logged there, and sets the logged failure beside its own result.
    ///
    /// If the server works now, quit the client completely and start it again.
    LOG = "client-log", Launch, "What the client's log says", DEBUGGING,
        owner: User;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(it) = Subject::of(view) else { return };
    let last = view
        .config
        .as_ref()
        .and_then(|facts| facts.last_launch.as_ref());
    found.extend(last.and_then(|last| logged(it, last)));
    if !view.runs.is_empty() && last.is_none_or(|last| last.path.is_none()) {
        found.extend(approximate(it));
    }
}

fn approximate(it: Subject) -> Option<Finding> {
    let (launch, assumed, client) = (
        it.view.target.launch()?,
        it.client.launcher.assumed?,
        it.client.name,
    );
    let is_searched =
        assumed.contains("PATH") && it.view.heard() && !launch.program.contains(['/', '\\']);
    let hint = format!(
        "`{}` is on this shell's PATH; if {client} says ENOENT, give its absolute path",
        launch.program
    );
    let finding = APPROXIMATE.note(format!(
        "this launch is an approximation: {client} does not document {assumed}"
    ));
    Some(finding.evidence_lines(is_searched.then_some(hint)))
}

fn logged(it: Subject, last: &LastLaunch) -> Option<Finding> {
    let (client, view) = (it.client.name, it.view);
    let when = last
        .time
        .as_ref()
        .map(|time| format!(", at {time},"))
        .unwrap_or_default();
    let works = view.listing().is_some_and(|listing| listing.is_complete());
    let finding = match (&last.failure, &last.path) {
        (Some(_), _) if works => LOG
            .warning(format!(
                "the server works now, but its last start in {client}{when} failed"
            ))
            .fix(format!(
                "Quit {client} completely and start it again; if it still fails, record it with \
                 `mcptriage tap`"
            )),
        (Some(_), _) => LOG.note(format!("the server's last start in {client}{when} failed")),
        (None, Some(_)) if view.failed_start().is_some() => LOG.note(format!(
            "the PATH for this launch is the one that {client} logged"
        )),
        (None, _) => return None,
    };
    let lines = [
        last.failure.as_ref().map(|it| format!("it logged: {it}")),
        last.path.as_ref().map(|it| format!("its PATH: {it}")),
    ];
    Some(
        finding
            .evidence_lines(lines.into_iter().flatten())
            .evidence(format!("from {}", last.log.display())),
    )
}
