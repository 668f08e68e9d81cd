//! A server that answers, but later than its client waits.

use crate::{
    base::wording::duration,
    policy::{self, Halt, dead_end::DeadEnd},
    rules::{Findings, View},
};

rules! {
    /// The server's first answer came later than the client waits for it. Downloads by `npx` or
    /// `uvx`, a JVM, or set-up work before the first reply are the usual reasons, so often only the
    /// first start fails.
    ///
    /// Install the server beforehand, answer before slow set-up, or raise the client's limit.
    SLOW_START = "slow-start", Launch, "The server starts too slowly for its client",
        spec!("2025-11-25", "basic/lifecycle"),
        owner: User;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let (Some(client), Some(limit)) = (view.target.client, view.target.start_limit) else {
        return;
    };
    let Some((slowest, fastest)) = view.slow_start().zip(view.start_times().min()) else {
        return;
    };
    // A fault that a client would meet first explains the time as well.
    if policy::halt(view) != Some(Halt::DeadEnd(DeadEnd::SlowStart)) {
        return;
    }

    let enough = (slowest.as_secs() + 1) * 2;
    let fix = match client.behavior.start_limit_setting {
        Some(setting) => {
            format!("Raise {setting} to allow about {enough} s, or make the server start faster")
        }
        None => "Install the server beforehand and start it directly, and make it answer before \
                 any slow set-up"
            .to_owned(),
    };
    let mut finding = SLOW_START
        .error(format!(
            "the server took {} to answer, and {} waits {}",
            duration(slowest),
            client.name,
            duration(limit)
        ))
        .evidence(format!(
            "the first answer came {} after the start",
            duration(slowest)
        ));
    if fastest <= limit {
        let warm = duration(fastest);
        finding = finding.evidence(format!(
            "another start took {warm}, so only a cold start fails"
        ));
    }
    found.push(finding.fix(fix).at(view.target.origin.clone()));
}
