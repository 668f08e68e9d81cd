//! A server that answers, but later than its client waits.

use std::time::Duration;

use crate::{
    base::{Layer, wording::duration},
    clients::{Lapse, Profile},
    mcp::{self, Era},
    policy::{self, Halt, dead_end::DeadEnd},
    rules::{Finding, Findings, View},
};

rules! {
    /// The server's first answer came later than the client waits for it. Downloads by `npx` or
    /// `uvx`, a JVM, or set-up work before the first reply are the usual reasons, so often only the
    /// first start fails. Several clients hold the tool list, and a handshake over HTTP, to the same
    /// limit. Codex gives `server/discover` half of it.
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
    let finding = first_answer(view, client, limit)
        .or_else(|| probe(view, client, limit))
        .or_else(|| later_answer(view, client, limit));
    found.extend(finding.map(|finding| finding.at(view.target.origin.clone())));
}

fn first_answer(view: &View, client: &Profile, limit: Duration) -> Option<Finding> {
    let (slowest, fastest) = view.slow_start().zip(view.start_times().min())?;
    // A fault that a client would meet first explains the time as well.
    if policy::halt(view) != Some(Halt::DeadEnd(DeadEnd::SlowStart)) {
        return None;
    }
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
    Some(finding.fix(more_time(client, slowest)))
}

/// The client has given up on `server/discover` by then, and the server has no other way in.
fn probe(view: &View, client: &Profile, limit: Duration) -> Option<Finding> {
    let took = view.missed_probe()?;
    let refused = view
        .handshakes
        .iter()
        .rfind(|handshake| handshake.era == Era::Legacy)?;
    if view.revision_in(Era::Legacy).is_some() {
        return None;
    }
    let finding = SLOW_START
        .error(format!(
            "the server took {} to answer server/discover, and after {} {} tries only `initialize`",
            duration(took),
            duration(limit / 2),
            client.name,
        ))
        .evidence(refused.exchange.describe());
    Some(finding.fix(more_time(client, took * 2)))
}

/// A handshake over HTTP, or a page of the tools.
fn later_answer(view: &View, client: &Profile, limit: Duration) -> Option<Finding> {
    if !view.target.fails_on(Lapse::SlowAnswer) {
        return None;
    }
    let (exchange, took, layer) = view.exchanges().find_map(|exchange| {
        let layer = match exchange.method() {
            mcp::TOOLS_LIST => Layer::Tools,
            mcp::INITIALIZE | mcp::DISCOVER if view.target.remote().is_some() => Layer::Transport,
            _ => return None,
        };
        let took = exchange.latency().filter(|took| *took > limit)?;
        Some((exchange, took, layer))
    })?;
    let finding = SLOW_START
        .error(format!(
            "the server took {} to answer {}, and {} waits {}",
            duration(took),
            exchange.method(),
            client.name,
            duration(limit)
        ))
        .evidence(exchange.describe());
    Some(finding.fix(more_time(client, took)).in_layer(layer))
}

fn more_time(client: &Profile, needed: Duration) -> String {
    let enough = (needed.as_secs() + 1) * 2;
    match client.behavior.start_limit_setting {
        Some(setting) => {
            format!("Raise {setting} to allow about {enough} s, or make the server start faster")
        }
        None => "Install the server beforehand and start it directly, and make it answer before \
                 any slow set-up"
            .to_owned(),
    }
}
