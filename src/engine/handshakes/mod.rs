//! Which conversation to have next: one for each era, and a restart to see that the tools stay the
//! same.
//!
//! The legacy era goes first. Nearly every server answers `initialize`, if only to refuse it, so
//! silence there means a fault, and the time that the answer takes shows how long `server/discover`
//! deserves.

mod restart;
mod waits;

use super::{
    plan::ToolOffer,
    silence::{self, SilenceVerdict},
    web,
};
use crate::{
    evidence::{Answer, Conversation, Event, Handshake, Purpose, Run, Sender, Transport, Wait},
    mcp::{self, Era, Revision, requests::Capabilities},
    policy::quota,
    rules::{self, View},
    session::{Lists, WaitPolicy},
};

/// More ordinary runs than any server's behaviour calls for.
const MOST_RUNS: usize = 14;

#[derive(Clone, Debug)]
pub(crate) struct RunPlan {
    pub purpose: Purpose,
    pub transport: Transport,
    pub revision: Revision,
    pub capabilities: Capabilities,
    /// What to open with next, on the same process, if the first handshake is refused.
    pub fallback: Option<Revision>,
    pub wait_policy: WaitPolicy,
    pub lists: Lists,
    /// For `Purpose::OtherFraming`: whether copies of the request go first, as plain lines.
    pub has_lines_first: bool,
}

impl RunPlan {
    /// A handshake and nothing more.
    pub(crate) fn handshake(purpose: Purpose, transport: Transport, revision: Revision) -> Self {
        Self {
            purpose,
            transport,
            revision,
            capabilities: Capabilities::Usual,
            fallback: None,
            wait_policy: WaitPolicy::Full,
            lists: Lists::Nothing,
            has_lines_first: false,
        }
    }
}

pub(super) fn next(view: &View, offer: ToolOffer) -> Option<RunPlan> {
    let transport = if view.target.launch().is_some() {
        Transport::Stdio
    } else {
        web::transport(view)
    };
    let state = HandshakeState::new(view, transport);
    let has_operated = view.operation_count() > 0 || view.runs.iter().any(Run::has_held);
    if state.runs.len() >= MOST_RUNS || has_operated || view.missed_connect_timeout() {
        return None;
    }
    if transport == Transport::Stdio {
        let legacy = state.first_legacy_revision();
        match silence::next(view, legacy, |revision| state.ordinary(revision)) {
            SilenceVerdict::Try(plan) => return Some(plan),
            SilenceVerdict::Settled => return None,
            SilenceVerdict::NotSilent => {}
        }
    }
    if state.is_stuck() || (quota::to_spare(view).is_some() && live(view).is_some()) {
        return None;
    }
    if let Some(plan) = state.offered_again() {
        return Some(plan);
    }
    if let Some(plan) = state.wanted_handshake() {
        return Some(plan);
    }
    if let Some(plan) = state.without_capabilities() {
        return Some(plan);
    }
    if let Some(plan) = state.other_era() {
        return Some(plan);
    }
    state.restart(offer)
}

/// One more ordinary run, in a revision that the server has already spoken.
pub(super) fn again(view: &View, revision: Revision) -> Option<RunPlan> {
    let state = HandshakeState::new(view, view.transport()?);
    Some(RunPlan {
        wait_policy: WaitPolicy::Full,
        ..state.ordinary(revision)
    })
}

/// Whether the driver still holds this run's conversation.
pub(super) fn is_open(run: &Run) -> bool {
    let is_ours = run.sender == Sender::Mcptriage
        && run.purpose == Purpose::Ordinary
        && run.transport == Transport::Stdio;
    is_ours
        && run.spawn_error().is_none()
        && !run.iter().any(|event| matches!(event, Event::Finished))
}

/// The open conversation, if it is fit for an operation.
pub(super) fn live<'v, 'a>(view: &'v View<'a>) -> Option<&'v Conversation<'a>> {
    let last = view.ordinary().next_back()?;
    working_revision(last)?;
    let is_over = last
        .run
        .iter()
        .any(|event| matches!(event, Event::Finished | Event::Exited(_)));
    if is_over {
        return None;
    }
    Some(last)
}

/// The revision in which a run went on past its handshake.
fn working_revision(conversation: &Conversation) -> Option<Revision> {
    let was_cut_short = conversation
        .run
        .iter()
        .any(|event| matches!(event, Event::StdinClosed));
    let revision = conversation
        .handshakes()
        .find_map(|handshake| handshake.agreed())?;
    if was_cut_short || is_late(conversation) {
        return None;
    }
    Some(revision)
}

/// Whether a run's first answer came only after the wait for it had ended.
fn is_late(conversation: &Conversation) -> bool {
    let replied_at = conversation
        .exchanges
        .first()
        .and_then(|exchange| exchange.replied_at);
    replied_at
        .zip(conversation.run.stopped_waiting_at())
        .is_some_and(|(replied, stopped)| replied > stopped)
}

/// Whether a run met a limit, could not start, or waited in vain after its handshake.
fn is_dead_end(conversation: &Conversation) -> bool {
    let is_past_limit = conversation
        .run
        .iter()
        .any(|event| matches!(event, Event::LimitExceeded(_) | Event::SpawnFailed(_)));
    let mut later = conversation
        .exchanges
        .iter()
        .filter(|exchange| !matches!(exchange.method(), mcp::INITIALIZE | mcp::DISCOVER));
    is_past_limit || later.any(|exchange| matches!(exchange.gave_up(), Some((Wait::Full, _))))
}

/// A process that dies before it has read anything does so whatever it is sent.
fn died_unasked(run: &Run) -> bool {
    run.death().is_some()
        && run
            .observed()
            .is_some_and(|state| state.read_request == Some(false))
}

/// The handshakes so far, from which the next is chosen.
struct HandshakeState<'v, 'a> {
    view: &'v View<'a>,
    transport: Transport,
    /// The ordinary runs over `transport`.
    runs: Vec<&'v Conversation<'a>>,
}

impl<'v, 'a> HandshakeState<'v, 'a> {
    fn new(view: &'v View<'a>, transport: Transport) -> Self {
        let runs = view
            .ordinary()
            .filter(|conversation| conversation.run.transport == transport)
            .collect();
        Self {
            view,
            transport,
            runs,
        }
    }

    /// The revisions to open with, oldest first, so that the call is made in the newest.
    fn wanted(&self) -> Vec<Revision> {
        let options = &self.view.options;
        let mut wanted = match self.view.target.behavior() {
            _ if let Some(fixed) = options.handshake => vec![fixed.revision],
            _ if !options.protocols.is_empty() => options.protocols.clone(),
            Some(behavior) if self.view.missed_probe().is_some() => {
                vec![Revision::MODERN, behavior.asks]
            }
            Some(_) if self.view.target.is_probed() => vec![Revision::MODERN],
            Some(behavior) => vec![behavior.asks],
            None if options.quick => vec![Revision::MODERN],
            None => vec![Revision::NEWEST_LEGACY, Revision::MODERN],
        };
        wanted.retain(|revision| self.can_carry(revision.era()));
        wanted.sort();
        wanted.dedup();
        wanted
    }

    fn first_legacy_revision(&self) -> Revision {
        let wanted = self
            .wanted()
            .into_iter()
            .find(|revision| revision.era() == Era::Legacy);
        wanted.unwrap_or_else(|| self.legacy_revision())
    }

    fn can_carry(&self, era: Era) -> bool {
        self.transport != Transport::OldSse || era == Era::Legacy
    }

    fn wanted_handshake(&self) -> Option<RunPlan> {
        let revision = self
            .wanted()
            .into_iter()
            .find(|revision| !self.is_tried(|asked| asked == *revision))?;
        Some(RunPlan {
            fallback: self.fallback_after(revision),
            ..self.ordinary(revision)
        })
    }

    /// A refusal leaves a process unused. Going on with it spares a start; over HTTP there is none
    /// to spare.
    fn fallback_after(&self, refused: Revision) -> Option<Revision> {
        if self.transport != Transport::Stdio {
            return None;
        }
        match refused.era() {
            Era::Modern => Some(self.legacy_revision()),
            Era::Legacy if self.wanted().contains(&Revision::MODERN) => Some(Revision::MODERN),
            Era::Legacy => None,
        }
    }

    /// A modern server that refuses a version and offers a known one is asked once more, as the
    /// specification says.
    fn offered_again(&self) -> Option<RunPlan> {
        let mut modern = self
            .handshakes()
            .filter(|handshake| handshake.era == Era::Modern);
        let Answer::Offered(versions) = modern.next()?.answer else {
            return None;
        };
        if !versions.contains(&Revision::MODERN.as_str()) || modern.next().is_some() {
            return None;
        }
        Some(self.ordinary(Revision::MODERN))
    }

    /// When a wanted revision failed, the other era shows what the server does speak.
    fn other_era(&self) -> Option<RunPlan> {
        let wanted = self.wanted();
        if !wanted.is_empty() && wanted.iter().all(|revision| self.speaks(revision.era())) {
            return None;
        }
        let untried = [self.legacy_revision(), Revision::MODERN]
            .into_iter()
            .filter(|revision| self.can_carry(revision.era()))
            .find(|revision| !self.is_tried(|asked| asked.era() == revision.era()))?;
        Some(self.ordinary(untried))
    }

    fn speaks(&self, era: Era) -> bool {
        self.handshakes()
            .any(|handshake| handshake.era == era && handshake.agreed().is_some())
    }

    /// A handshake that is refused for no reason to do with eras may be refused for what the client
    /// declared.
    fn without_capabilities(&self) -> Option<RunPlan> {
        let suspect = self
            .handshakes()
            .find(|handshake| self.may_reject_capabilities(handshake))?;
        let revision = suspect.asked()?;
        let purpose = Purpose::EmptyCapabilities;
        if self.view.made_for(purpose).next().is_some() {
            return None;
        }
        Some(RunPlan {
            capabilities: Capabilities::Empty,
            wait_policy: self.calibrated(),
            ..RunPlan::handshake(purpose, self.transport, revision)
        })
    }

    fn may_reject_capabilities(&self, handshake: &Handshake) -> bool {
        // A legacy server refuses `server/discover` in every way that there is.
        if handshake.era != Era::Legacy || self.view.agreed_in(Era::Legacy).is_some() {
            return false;
        }
        match handshake.exchange.reply {
            Some(_) => {
                handshake.answer == Answer::Refused && !rules::protocol::is_era_refusal(handshake)
            }
            // A strict parser may also kill the process, or drop the request.
            None if self.transport == Transport::Stdio => {
                self.view.heard() && self.view.revision().is_none()
            }
            None => matches!(handshake.exchange.status(), Some(400 | 422 | 500)),
        }
    }

    /// Whether a run has ended in a way that another would only repeat, perhaps after another long
    /// wait.
    fn is_stuck(&self) -> bool {
        let never_starts = !self.view.heard()
            && self
                .runs
                .iter()
                .any(|conversation| died_unasked(conversation.run));
        never_starts || self.runs.iter().copied().any(is_dead_end)
    }

    fn handshakes(&self) -> impl Iterator<Item = Handshake<'a>> {
        self.runs
            .iter()
            .flat_map(|conversation| conversation.handshakes())
    }

    /// Whether a handshake in such a revision has had a fair try.
    fn is_tried(&self, is_such: impl Fn(Revision) -> bool) -> bool {
        self.runs
            .iter()
            .flat_map(|conversation| conversation.handshakes().enumerate())
            .any(|(position, handshake)| {
                // A second handshake on one process proves only success: the first may have fixed
                // the era.
                let is_fair = handshake.agreed().is_some()
                    || position == 0 && !self.was_cut_short(&handshake);
                handshake.asked().is_some_and(&is_such) && is_fair
            })
    }

    fn legacy_revision(&self) -> Revision {
        let required = self
            .view
            .options
            .protocols
            .iter()
            .copied()
            .filter(|revision| revision.era() == Era::Legacy)
            .max();
        required
            .or(self.view.target.behavior().map(|behavior| behavior.asks))
            .unwrap_or(Revision::NEWEST_LEGACY)
    }

    fn ordinary(&self, revision: Revision) -> RunPlan {
        let mut exchanges = self
            .runs
            .iter()
            .flat_map(|conversation| conversation.of(mcp::TOOLS_LIST));
        let fixed = self.view.options.handshake;
        let lists = match fixed {
            Some(fixed) => fixed.lists,
            None if exchanges.next().is_none() => Lists::Everything,
            None => Lists::Tools,
        };
        let capabilities = match (fixed, self.view.target.behavior()) {
            (Some(fixed), _) => fixed.capabilities,
            (None, Some(behavior)) => behavior.declares,
            (None, None) => Capabilities::Usual,
        };
        let plan = RunPlan::handshake(Purpose::Ordinary, self.transport, revision);
        RunPlan {
            lists,
            capabilities,
            wait_policy: self.wait_policy_for(revision),
            ..plan
        }
    }
}
