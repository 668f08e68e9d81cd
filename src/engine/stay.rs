//! One more start of a server that failed after its last reply, in which the client stays for a
//! while. It shows whether the fault needs the end of input.

use std::time::Duration;

use super::{Console, RunPlan, connect, handshakes, operations};
use crate::{
    evidence::Occasion,
    mcp::{Expectation, Operation, OperationKind},
    rules::{Investigation, View, ending},
    session::Lists,
};

#[derive(Debug)]
pub(super) struct Stay {
    run: RunPlan,
    time: Duration,
}

pub(super) fn next(view: &View) -> Option<Stay> {
    if view.options.quick {
        return None;
    }
    let (revision, time) = ending::wanted_stay(view)?;
    let run = RunPlan {
        purpose: ending::STAY_CONNECTED,
        lists: Lists::Tools,
        ..handshakes::again(view, revision)?
    };
    Some(Stay { run, time })
}

pub(super) async fn perform(stay: Stay, investigation: &mut Investigation, console: &dyn Console) {
    let (session, mut run) = connect::open(&stay.run, investigation, console).await;
    if let Some(mut session) = session {
        let wait = Operation::new(OperationKind::Wait(stay.time), Expectation::AnyReply);
        operations::perform(wait, Occasion::Probe, &mut session, &mut run).await;
        session.close(&mut run).await;
    }
    investigation.evidence.add_run(run);
}
