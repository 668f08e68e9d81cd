//! An entry that `tap --wrap` has pointed at a tap.

use super::failed::{HttpFailure, address, blame};
use crate::{
    evidence::http::ConnectionFault,
    rules::{Finding, Findings, View},
    target::tapped,
};

rules! {
    /// `tap --wrap` has pointed the entry at a tap on this machine. Nothing listens on that port, or
    /// the tap of another server does, which passes nothing on.
    ///
    /// Start the entry's tap and keep it running, or take it out with `mcptriage undo`.
    TAP_NOT_RUNNING = "tap-not-running", Transport, "The entry's tap is not running",
        spec!("basic/transports/streamable-http"),
        owner: User,
        supersedes: [transport::http::connection::CONNECTION_REFUSED, transport::http::status::HTTP_REJECTED];
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    blame(view, found, not_running);
}

fn not_running(failed: &HttpFailure) -> Option<Finding> {
    let view = failed.view;
    let own = &view.target.remote()?.url;
    let server = tapped::server(own)?;
    let is_refused_by_tap = failed.trace.status == Some(409)
        && failed
            .trace
            .body
            .is_some_and(|body| body.starts_with("mcptriage tap:"));
    let state = match failed.fault() {
        Some(ConnectionFault::Tcp(_)) => "nothing is listening",
        _ if is_refused_by_tap => "the tap of another server is listening",
        _ => return None,
    };
    let mut bare = server.clone();
    bare.set_query(None);
    let start = ["mcptriage", "tap", "--record", "tap.jsonl"].map(String::from);
    let words = [start.to_vec(), tapped::listen_words(&bare, own.port()?)].concat();
    let command = view.command(words.iter().map(String::as_str));
    let finding = TAP_NOT_RUNNING
        .error(format!(
            "the entry goes through a tap, and {state} at `{}`",
            failed.authority()
        ))
        .evidence(format!("the server itself is at {}", address(&server)))
        .fix(format!(
            "Take the tap out with `mcptriage undo`, or keep it running on that port: `{command}`"
        ));
    Some(finding.running(command))
}
