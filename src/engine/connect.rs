//! Opens a session with what the user asked for, and takes it as far as a run's plan says.

use super::{Console, RunPlan, bridge, launch, log_level};
use crate::{
    evidence::Run,
    policy::relisting,
    rules::Investigation,
    session::{HandshakePlan, Session, SessionSettings},
    wire::begin_run,
};

/// Starts, shakes hands and lists. There is a session to close whenever the server was started.
pub(super) async fn open<'c>(
    plan: &RunPlan,
    investigation: &Investigation,
    console: &'c dyn Console,
) -> (Option<Session<'c>>, Run) {
    let mut run = begin_run(plan.purpose, plan.transport);
    let mut settings = settings(investigation);
    let _fixed_copy = settings
        .launch
        .as_mut()
        .and_then(launch::stand_in::through_copy);
    let _preloaded_script = settings
        .launch
        .as_mut()
        .and_then(|launch| bridge::keep_from_browser(launch, investigation));
    let Some(mut session) = Session::start(&investigation.target, settings, console, &mut run)
    else {
        return (None, run);
    };
    if let Some(roots) = &investigation.options.roots {
        session.set_roots(roots);
    }
    let handshake = HandshakePlan {
        revision: plan.revision,
        capabilities: plan.capabilities,
        fallback: plan.fallback,
        wait_policy: plan.wait_policy,
        has_lines_first: plan.has_lines_first,
    };
    if let Some(reply) = session.handshake(handshake, &mut run).await
        && let Some(result) = reply.result()
    {
        let expected = expected_tools(investigation);
        let listed = session
            .list(plan.lists, &result["capabilities"], &expected, &mut run)
            .await;
        if listed.is_some() && log_level::is_due(plan, &investigation.target, result) {
            log_level::set(&mut session, &mut run).await;
        }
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
        meta: options.meta.clone(),
    }
}

fn expected_tools(investigation: &Investigation) -> Vec<String> {
    let options = &investigation.options;
    let called = relisting::due_calls(&investigation.situation());
    let called = called.map(|call| &call.tool);
    called.chain(&options.expect_tools).cloned().collect()
}
