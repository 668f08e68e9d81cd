//! Who has the port or the lock that the server needs.

use super::{
    crash::ALREADY_RUNNING,
    failure::{Failure, Moment},
};
use crate::{
    evidence::{View, launch::LiveCopy},
    rules::Finding,
};

pub fn sharpen(view: &View, failure: &Failure, finding: Finding) -> Finding {
    match view.launch.setup.as_ref().and_then(|setup| setup.live_copy.as_ref()) {
        _ if failure.moment == Moment::Restart => {
            let message =
                format!("the server cannot be restarted: {}", finding.message.replacen("the server", "it", 1));
            Finding { message, ..finding }.fix(
                "Make it release the port or the lock when its stdin closes, and take over one whose owner has ended. \
                 Clients restart their servers often",
            )
        }
        Some(LiveCopy { pid, owner: Some(owner) }) => ALREADY_RUNNING
            .stop("a copy of this server is running, and has a port or a lock that a second one needs")
            .evidence_lines(finding.evidence)
            .evidence(format!("that copy is process {pid}, started by `{owner}`"))
            .fix(format!("Quit `{owner}`, or switch the server off in it, and check again")),
        Some(LiveCopy { pid, owner: None }) => finding
            .evidence(format!("process {pid} is a copy of this server, and the program that started it has ended"))
            .fix(format!("End process {pid}. The server should exit when its stdin closes")),
        None => finding,
    }
}
