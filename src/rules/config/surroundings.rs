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
    APPROXIMATE = "launch-approximate", Launch, "The client's launch is an approximation",
        DEBUGGING,
        owner: User;

    /// The client's own log holds its latest launch of this server. The check uses the `PATH` that
    /// is logged there, and sets the logged failure beside its own result.
    ///
    /// If the server works now, quit the client completely and start it again.
    LOG = "client-log", Launch, "What the client's log says", DEBUGGING,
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
    found.extend(last.and_then(|last| logged(subject, last)));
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

fn logged(subject: Subject, last: &LastLaunch) -> Option<Finding> {
    let client = subject.client.name;
    let view = subject.view;
    let when = last
        .time
        .as_ref()
        .map(|time| format!(", at {time},"))
        .unwrap_or_default();
    let works = view.listing().is_some_and(|listing| listing.is_complete());
    let mut finding = match (&last.failure, &last.path) {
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
    if let Some(failure) = &last.failure {
        finding = finding.evidence(format!("it logged: {failure}"));
    }
    if let Some(path) = &last.path {
        finding = finding.evidence(format!("its PATH: {path}"));
    }
    Some(finding.evidence(format!("from {}", last.log.display())))
}
