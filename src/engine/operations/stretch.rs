//! Carries out operations, one after the other or in several lanes at once.

use std::{cell::RefCell, collections::HashMap, ops::Range, time::Duration};

use serde_json::Value;

use super::{hold::Hold, ledger::Ledger, lookup, meter::Meter, pacer::Pacer, single, sweep::Sweep};
use crate::{
    clients::ProtocolBehavior,
    evidence::{Occasion, Run, load::LoadPlan},
    mcp::{List, Operation, OperationKind, RawOperation, Tool, echo::NumberedEcho},
    policy::{Permissions, load::Pace, operations::may_send_filled, secret_in_logs::SecretWatch},
    session::Session,
};

/// The operations that are carried out before the plan is asked again.
#[derive(Debug)]
pub(crate) enum Stretch {
    Listed(Box<ListedStretch>),
    AppPages(Vec<Operation>),
    Lookup(List),
    Sweep(Box<Sweep>),
    Hold(Hold),
}

/// A part of the user's list.
#[derive(Debug)]
pub(crate) struct ListedStretch {
    /// Counted through every repetition of the list.
    pub positions: Range<u64>,
    /// How many rounds of the list are under way at once. With several, `positions` holds whole
    /// rounds.
    pub lanes: usize,
    /// The evidence keeps this many operations before it begins to sample: a test's steps all
    /// differ, so the rules must see each once.
    pub kept_whole: u64,
    /// For a load test, how many calls all its stretches come to.
    pub planned_calls: Option<u64>,
    pub pace: Pace,
    /// The server's entries for the tools that are called, by name.
    pub tools: HashMap<String, Tool>,
    /// By place in the list, the echoes that carry a marker of their own in each call.
    pub echoes: HashMap<usize, NumberedEcho>,
    /// What the server declared in this conversation.
    pub capabilities: Value,
    pub secret_watch: Option<SecretWatch>,
    pub allow: Permissions,
    pub client: Option<&'static ProtocolBehavior>,
}

impl Stretch {
    /// `listed` is the user's whole list.
    pub(crate) async fn perform(
        self,
        listed: &[Operation],
        session: &mut Session<'_>,
        run: &mut Run,
    ) {
        match self {
            Self::Listed(stretch) => stretch.perform(listed, session, run).await,
            Self::AppPages(pages) => read_pages(pages, session, run).await,
            Self::Lookup(list) => lookup::perform(list, session, run).await,
            Self::Sweep(sweep) => sweep.perform(session, run).await,
            Self::Hold(hold) => hold.perform(session, run).await,
        }
    }
}

impl ListedStretch {
    /// Goes on until an operation fails, or brings something that the gates have yet to see. Those
    /// that are under way by then are seen to their end.
    async fn perform(&self, listed: &[Operation], session: &mut Session<'_>, run: &mut Run) {
        let lanes = self.lanes;
        let plan = self.planned_calls.map(|calls| LoadPlan { calls, lanes });
        let meter = plan.map(|plan| {
            session.stop_announcing_requests();
            Meter::start(plan, session, run)
        });
        if meter.is_some() && self.positions.end - self.positions.start > 1 {
            session.keep_connections();
        }
        let blank = run.continuation();
        let earlier = run.load().map_or(Duration::ZERO, |load| load.elapsed);
        let pacer = Pacer::new(self.pace, self.positions.start, earlier);
        let ledger = RefCell::new(Ledger::new(self, run, meter));
        let work =
            async |lane: &mut Session| self.work(listed, lane, &blank, &ledger, &pacer).await;
        let unread = if self.lanes > 1 {
            let take_log = |record: &mut Run| ledger.borrow_mut().take_log(record);
            Some(session.in_lanes(self.lanes, &blank, work, take_log).await)
        } else {
            work(session).await;
            None
        };
        ledger.into_inner().close(unread);
        if let Some(plan) = plan.filter(|_| pacer.is_time_up()) {
            run.extend_load(plan).complete();
        }
    }

    /// One lane's share: it takes round after round, and performs each in order.
    async fn work(
        &self,
        listed: &[Operation],
        session: &mut Session<'_>,
        blank: &Run,
        ledger: &RefCell<Ledger<'_>>,
        pacer: &Pacer,
    ) {
        let take_round = || ledger.borrow_mut().take_round(listed.len() as u64);
        for position in std::iter::from_fn(take_round).flatten() {
            // Another lane may stop the stretch while this one waits for its turn.
            let is_stopped = || ledger.borrow().is_stopped();
            if is_stopped() || !pacer.take_turn().await || is_stopped() {
                return;
            }
            let place = (position % listed.len() as u64) as usize;
            let operation = match self.echoes.get(&place) {
                Some(echo) => echo.call(&listed[place], position + 1),
                None => session.fill(&listed[place]).into_owned(),
            };
            let tool = operation
                .tool_call()
                .and_then(|call| self.tools.get(&call.tool));
            let is_withheld = listed[place].is_unfilled()
                && tool.is_some_and(|tool| !may_send_filled(&operation, tool, &self.allow));
            let record = if is_withheld || self.is_undeclared_list(&operation) {
                blank.continuation()
            } else {
                single::record(&operation, tool, session, blank).await.1
            };
            ledger.borrow_mut().enter(operation, tool, record);
        }
    }

    /// No client asks for a list that the server does not declare. A test may.
    fn is_undeclared_list(&self, operation: &Operation) -> bool {
        let OperationKind::Raw(RawOperation::Request { method, .. }) = &operation.kind else {
            return false;
        };
        let is_undeclared = |list: List| self.capabilities[list.capability].is_null();
        operation.step.is_none() && List::of(method).is_some_and(is_undeclared)
    }
}

/// Every page is kept, since each is described.
async fn read_pages(pages: Vec<Operation>, session: &mut Session<'_>, run: &mut Run) {
    for page in pages {
        if single::perform(page, Occasion::AppPage, session, run)
            .await
            .is_none()
        {
            return;
        }
    }
}
