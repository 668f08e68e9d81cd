//! `--hold`: stay connected and idle, and then see whether the server is still there.

use std::time::Duration;

use serde_json::json;

use super::{Stretch, agreed, single};
use crate::{
    base::wording,
    engine::handshakes,
    evidence::{
        Occasion, Run,
        http::{SESSION_HEADER, Trace},
    },
    mcp::{self, Era, Expectation, Operation, OperationKind, RawOperation, Revision},
    rules::View,
    session::Session,
};

#[derive(Debug)]
pub(crate) struct Hold {
    time: Duration,
    /// What is asked afterwards.
    method: &'static str,
}

/// The hold, if it is due in the open conversation.
pub(crate) fn next(view: &View) -> Option<Stretch> {
    let time = view.options.hold?;
    let open = handshakes::live(view)?;
    let revision = agreed(open)?;
    if !awaited_revisions(view).contains(&revision) {
        return None;
    }
    let method = match revision.era() {
        _ if open.of(mcp::TOOLS_LIST).any(|list| list.result().is_some()) => mcp::TOOLS_LIST,
        Era::Legacy => "ping",
        Era::Modern => mcp::DISCOVER,
    };
    Some(Stretch::Hold(Hold { time, method }))
}

/// The revisions in which the hold has yet to be made.
pub(super) fn awaited_revisions(view: &View) -> Vec<Revision> {
    if view.options.hold.is_none() {
        return Vec::new();
    }
    let held: Vec<Revision> = view
        .ordinary()
        .filter(|conversation| conversation.run.has_held())
        .filter_map(agreed)
        .collect();
    let mut revisions = view.options.protocols.clone();
    if revisions.is_empty() && held.is_empty() {
        revisions.extend(most_telling_revision(view));
    }
    revisions.retain(|revision| !held.contains(revision));
    revisions
}

/// Only a session can expire, and only the legacy era has sessions.
fn most_telling_revision(view: &View) -> Option<Revision> {
    let with_session = view.agreed_in(Era::Legacy).filter(|handshake| {
        let trace = Trace::new(handshake.exchange.http());
        trace.header(SESSION_HEADER).is_some()
    });
    match with_session {
        Some(handshake) => handshake.agreed(),
        None => handshakes::live(view).map_or_else(|| view.revision(), agreed),
    }
}

impl Hold {
    pub(super) async fn perform(self, session: &mut Session<'_>, run: &mut Run) {
        let time = wording::duration(self.time);
        session
            .monitor()
            .progress(&format!("{time} to pass with the connection idle"));
        let wait = Operation::new(OperationKind::Wait(self.time), Expectation::AnyReply);
        single::perform(wait, Occasion::Hold, session, run).await;
        if !session.is_open(run) {
            return;
        }
        let request = RawOperation::Request {
            method: self.method.to_owned(),
            params: json!({}),
        };
        let request = Operation::new(OperationKind::Raw(request), Expectation::AnyReply);
        single::perform(request, Occasion::Hold, session, run).await;
    }
}
