//! Looks at a command, its interpreter and its project, without talking to the server.

use crate::{
    evidence::{Evidence, View},
    rules::Findings,
    target::Launch,
};

#[derive(Clone, Debug)]
pub enum Survey {}

/// What to find out before anything else happens: first of all, what the command resolves to.
pub fn first(_view: &View) -> Option<Survey> {
    None
}

/// What to find out once the runs are over. It is costly, so only for a fault or a hand-over report.
pub fn last(_view: &View, _found: &Findings) -> Option<Survey> {
    None
}

pub async fn perform(survey: Survey, _evidence: &mut Evidence) {
    match survey {}
}

/// What to spawn: the resolved program, with a package runner kept offline unless it may install.
pub fn runnable(evidence: &Evidence) -> Option<Launch> {
    evidence.target.launch().cloned()
}
