//! Opens a session with what the user asked for, and takes it as far as a run's plan says.

use super::{Console, RunPlan, launch};
use crate::{
    evidence::{Run, Sender},
    rules::Investigation,
    session::{Handshake, Lists, Session, SessionSettings},
};

/// Starts, shakes hands and lists. There is a session to close whenever the server was started.
pub(super) async fn open<'c>(
    plan: &RunPlan,
    investigation: &Investigation,
    console: &'c dyn Console,
) -> (Option<Session<'c>>, Run) {
    let mut run = Run::new(plan.purpose, Sender::Mcptriage, plan.carrier);
    let Some(mut session) = Session::start(&investigation.target, settings(investigation), console, &mut run) else {
        return (None, run);
    };
    let handshake = Handshake {
        revision: plan.revision,
        capabilities: plan.capabilities,
        fallback: plan.fallback,
        patience: plan.patience,
        has_lines_first: plan.has_lines_first,
    };
    if let Some(reply) = session.handshake(handshake, &mut run).await
        && let Some(result) = reply.result()
    {
        let lists = match plan.lists {
            super::Lists::Nothing => Lists::Nothing,
            super::Lists::Tools => Lists::Tools,
            super::Lists::Everything => Lists::Everything,
        };
        session.list(lists, &result["capabilities"], &expected_tools(investigation), &mut run).await;
    }
    (Some(session), run)
}

pub(super) fn settings(investigation: &Investigation) -> SessionSettings {
    let options = &investigation.options;
    SessionSettings {
        launch: launch::runnable(investigation),
        allowed_hosts: options.allow.hosts.clone(),
        handshake_timeout: options.connect_timeout.unwrap_or(investigation.timeout()),
        request_timeout: investigation.timeout(),
        meta: options.inspection.as_ref().map(|inspection| inspection.meta.clone()).unwrap_or_default(),
    }
}

fn expected_tools(investigation: &Investigation) -> Vec<String> {
    let options = &investigation.options;
    let called = options.call.iter().map(|call| &call.tool);
    called.chain(&options.expect_tools).cloned().collect()
}
