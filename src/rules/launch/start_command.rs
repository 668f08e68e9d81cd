//! The `start` command of a test file.

use crate::{
    base::wording::{duration, list},
    evidence::Event,
    rules::{Findings, View},
};

rules! {
    /// The `start` command of a test file ran, and nothing came to listen at the file's URL.
    ///
    /// Give the URL and the server the same port. The command must stay in the foreground, so that
    /// it can be ended after the tests. If it only needs longer, raise `timeout`.
    NEVER_LISTENED = "never-listened", Launch, "The started server never listened at its URL",
        spec!("basic/transports/streamable-http"),
        owner: User;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    for run in &view.runs {
        let Some(timed) = run.events.last() else {
            continue;
        };
        let Event::NeverListened(unopened) = &timed.event else {
            continue;
        };
        let port = unopened.port;
        let elsewhere = list(unopened.listening.iter().map(ToString::to_string));
        let (seen, fix) = match unopened.exit {
            Some(exit) => (
                format!("the command ended with {exit}"),
                "Start the server over HTTP, and keep it in the foreground",
            ),
            None if !elsewhere.is_empty() => (
                format!("it listens on {elsewhere}"),
                "Put that address in `url`, or tell the server the URL's port",
            ),
            None => (
                format!("it was still running after {}", duration(timed.at)),
                "Make sure that it serves HTTP and not stdio. If it is only slow, raise `timeout`",
            ),
        };
        let finding = NEVER_LISTENED
            .error(format!("the `start` command never opened port {port}"))
            .evidence(seen)
            .evidence_lines(super::telling_lines(run));
        found.push(finding.fix(fix));
    }
}
