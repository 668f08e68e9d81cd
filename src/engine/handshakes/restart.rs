//! Whether to start a working server again: to compare its tools, or for an operation to use.

use super::{HandshakeState, RunPlan, is_late, live, working_revision};
use crate::{
    engine::plan::ToolOffer, evidence::list_changes::Compared, mcp::Revision, session::WaitPolicy,
};

impl HandshakeState<'_, '_> {
    pub(super) fn restart(&self, offer: ToolOffer) -> Option<RunPlan> {
        let agreed = self
            .handshakes()
            .filter(|handshake| handshake.agreed().is_some());
        let revision = agreed.max_by_key(|handshake| handshake.agreed())?.asked()?;
        let last = self.runs.last()?;
        let asked_first = last.handshakes().next()?.asked();
        // If the last run tried just that and failed, another would only fail too.
        let is_hopeless = asked_first == Some(revision)
            && self.worked_before_the_last_run(revision)
            && last
                .handshakes()
                .all(|handshake| handshake.agreed().is_none());
        if is_hopeless || self.has_unfinished_paging() {
            return None;
        }
        let needs_session = self.view.options.needs_a_session() || offer == ToolOffer::Pending;
        let lacks_session =
            needs_session && live(self.view).is_none() && working_revision(last).is_none();
        if !self.lacks_starts() && !lacks_session {
            return None;
        }
        Some(RunPlan {
            wait_policy: WaitPolicy::Full,
            ..self.ordinary(revision)
        })
    }

    fn worked_before_the_last_run(&self, revision: Revision) -> bool {
        let earlier = self.runs.iter().rev().skip(1);
        earlier
            .flat_map(|conversation| conversation.handshakes())
            .any(|handshake| handshake.asked() == Some(revision) && handshake.agreed().is_some())
    }

    fn has_unfinished_paging(&self) -> bool {
        self.view
            .listings
            .iter()
            .any(|listing| !listing.is_complete() && listing.pages.len() > 1)
    }

    fn lacks_starts(&self) -> bool {
        let working = self
            .runs
            .iter()
            .filter(|conversation| working_revision(conversation).is_some())
            .count();
        let needed = if self.view.options.quick {
            1
        } else if working == 2 && self.eras_differ() {
            // A third start shows whether the tools change with the era or with each start.
            3
        } else {
            2
        };
        // A process that answered late has shown that the server starts, and is not made up for by
        // another.
        let late = self
            .runs
            .iter()
            .filter(|conversation| is_late(conversation))
            .count();
        working == 0 || working + late < needed
    }

    fn eras_differ(&self) -> bool {
        let [first, .., last] = &self.view.listings[..] else {
            return false;
        };
        first.era != last.era && !first.changes_in(last, Compared::Inputs).is_empty()
    }
}
