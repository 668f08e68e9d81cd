//! Which conversation to have next: one for each era, and a restart to see that the tools stay the
//! same.
//!
//! The legacy era goes first. Nearly every server answers `initialize`, if only to refuse it, so
//! silence there means a fault, and the time that the answer takes shows how long `server/discover`
//! deserves.

use std::time::Duration;

use super::{plan::ToolOffer, silence, web};
use crate::{
    evidence::{
        Answer, Conversation, Event, Handshake, Purpose, Run, Sender, Transport, Wait,
        list_changes::Compared, silence::PROBE_WAIT,
    },
    mcp::{self, Era, Revision, requests::Capabilities},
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
        let (capabilities, wait_policy) = (Capabilities::Usual, WaitPolicy::Full);
        Self {
            purpose,
            transport,
            revision,
            capabilities,
            fallback: None,
            wait_policy,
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
    let runs: Vec<&Conversation> = view
        .ordinary()
        .filter(|conversation| conversation.run.transport == transport)
        .collect();
    let state = HandshakeState {
        view,
        transport,
        runs,
    };
    if state.runs.len() >= MOST_RUNS || view.operation_count() > 0 || view.missed_connect_timeout()
    {
        return None;
    }
    if transport == Transport::Stdio {
        match silence::next(view, state.first_legacy_revision(), |revision| {
            state.ordinary(revision)
        }) {
            silence::SilenceVerdict::Try(plan) => return Some(plan),
            silence::SilenceVerdict::Settled => return None,
            silence::SilenceVerdict::NotSilent => {}
        }
    }
    if state.is_stuck() {
        return None;
    }
    state
        .offered_again()
        .or_else(|| state.wanted_handshake())
        .or_else(|| state.without_capabilities())
        .or_else(|| state.other_era())
        .or_else(|| state.restart(offer))
}

/// One more ordinary run, in a revision that the server has already spoken.
pub(super) fn again(view: &View, revision: Revision) -> Option<RunPlan> {
    let transport = view.transport()?;
    let runs = view
        .ordinary()
        .filter(|conversation| conversation.run.transport == transport)
        .collect();
    let state = HandshakeState {
        view,
        transport,
        runs,
    };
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
    let is_over = |event: &Event| matches!(event, Event::Finished | Event::Exited(_));
    view.ordinary().next_back().filter(|conversation| {
        working_revision(conversation).is_some() && !conversation.run.iter().any(is_over)
    })
}

/// The revision in which a run went on past its handshake.
fn working_revision(conversation: &Conversation) -> Option<Revision> {
    let was_cut_short = conversation
        .run
        .iter()
        .any(|event| matches!(event, Event::StdinClosed));
    conversation
        .handshakes()
        .find_map(|handshake| handshake.agreed())
        .filter(|_| !was_cut_short && !is_late(conversation))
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

struct HandshakeState<'v, 'a> {
    view: &'v View<'a>,
    transport: Transport,
    /// The ordinary runs over `transport`.
    runs: Vec<&'v Conversation<'a>>,
}

impl<'a> HandshakeState<'_, 'a> {
    /// The revisions to open with, oldest first, so that the call is made in the newest.
    fn wanted(&self) -> Vec<Revision> {
        let (options, client) = (&self.view.options, self.view.target.client);
        let mut wanted = match client {
            _ if let Some(fixed) = options.handshake => vec![fixed.revision],
            _ if !options.protocols.is_empty() => options.protocols.clone(),
            Some(client) if client.behavior.probes => vec![Revision::MODERN],
            Some(client) => vec![client.behavior.asks],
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
        let fallback = match revision.era() {
            Era::Modern => Some(self.legacy_revision()),
            Era::Legacy => self
                .wanted()
                .contains(&Revision::MODERN)
                .then_some(Revision::MODERN),
        };
        // A refusal leaves a process unused. Going on with it spares a start; over HTTP there is
        // none to spare.
        Some(RunPlan {
            fallback: fallback.filter(|_| self.transport == Transport::Stdio),
            ..self.ordinary(revision)
        })
    }

    /// A modern server that refuses a version and offers a known one is asked once more, as the
    /// specification says.
    fn offered_again(&self) -> Option<RunPlan> {
        let mut modern = self
            .handshakes()
            .filter(|handshake| handshake.era == Era::Modern);
        let is_offered = matches!(modern.next()?.answer, Answer::Offered(versions) if versions.contains(&Revision::MODERN.as_str()));
        (is_offered && modern.next().is_none()).then(|| self.ordinary(Revision::MODERN))
    }

    /// When a wanted revision failed, the other era shows what the server does speak.
    fn other_era(&self) -> Option<RunPlan> {
        let is_met = |revision: &Revision| {
            self.handshakes()
                .any(|o| o.era == revision.era() && o.agreed().is_some())
        };
        let wanted = self.wanted();
        if !wanted.is_empty() && wanted.iter().all(is_met) {
            return None;
        }
        let revisions = [self.legacy_revision(), Revision::MODERN]
            .into_iter()
            .filter(|revision| self.can_carry(revision.era()));
        revisions
            .into_iter()
            .find(|revision| !self.is_tried(|asked| asked.era() == revision.era()))
            .map(|r| self.ordinary(r))
    }

    /// A handshake that is refused for no reason to do with eras may be refused for what the client
    /// declared.
    fn without_capabilities(&self) -> Option<RunPlan> {
        let is_suspect = |handshake: &Handshake| {
            let has_failed = match handshake.exchange.reply {
                Some(_) => {
                    handshake.answer == Answer::Refused
                        && !rules::protocol::is_era_refusal(handshake)
                }
                // A strict parser may also kill the process, or drop the request.
                None if self.transport == Transport::Stdio => {
                    self.view.heard() && self.view.revision().is_none()
                }
                None => handshake
                    .exchange
                    .status()
                    .is_some_and(|status| matches!(status, 400 | 422 | 500)),
            };
            // A legacy server refuses `server/discover` in every way that there is.
            has_failed && handshake.era == Era::Legacy && self.view.agreed_in(Era::Legacy).is_none()
        };
        let revision = self.handshakes().find(is_suspect)?.asked()?;
        let plan = RunPlan::handshake(Purpose::EmptyCapabilities, self.transport, revision);
        let is_new = self
            .view
            .made_for(Purpose::EmptyCapabilities)
            .next()
            .is_none();
        is_new.then_some(RunPlan {
            capabilities: Capabilities::Empty,
            wait_policy: self.calibrated(),
            ..plan
        })
    }

    fn restart(&self, offer: ToolOffer) -> Option<RunPlan> {
        let working: Vec<_> = self
            .runs
            .iter()
            .filter(|conversation| working_revision(conversation).is_some())
            .collect();
        let agreed = self
            .handshakes()
            .filter(|handshake| handshake.agreed().is_some());
        let revision = agreed.max_by_key(|handshake| handshake.agreed())?.asked()?;
        // If the last run tried just that and failed, another would only fail too.
        let last = self.runs.last()?;
        let mut earlier = self
            .runs
            .iter()
            .rev()
            .skip(1)
            .flat_map(|conversation| conversation.handshakes());
        let was_restart = last.handshakes().next()?.asked() == Some(revision)
            && earlier.any(|handshake| {
                handshake.asked() == Some(revision) && handshake.agreed().is_some()
            });
        let is_hopeless = was_restart
            && last
                .handshakes()
                .all(|handshake| handshake.agreed().is_none());
        if is_hopeless
            || self
                .view
                .listings
                .iter()
                .any(|listing| !listing.is_complete() && listing.pages.len() > 1)
        {
            return None;
        }
        let options = &self.view.options;
        let eras_differ = || match (self.view.listings.first(), self.view.listings.last()) {
            (Some(first), Some(last)) => {
                first.era != last.era && !first.changes_in(last, Compared::Inputs).is_empty()
            }
            _ => false,
        };
        let needed = if options.quick {
            1
        } else {
            2 + usize::from(working.len() == 2 && eras_differ())
        };
        let needs_session = !options.operations.is_empty() || offer == ToolOffer::Pending;
        let lacks_session =
            needs_session && live(self.view).is_none() && working_revision(last).is_none();
        // A process that answered late has shown that the server starts, and is not made up for by
        // another.
        let late = self
            .runs
            .iter()
            .filter(|conversation| is_late(conversation))
            .count();
        let lacks_starts = working.is_empty() || working.len() + late < needed;
        (lacks_starts || lacks_session).then(|| RunPlan {
            wait_policy: WaitPolicy::Full,
            ..self.ordinary(revision)
        })
    }

    /// Whether a run has ended in a way that another would only repeat, perhaps after another long
    /// wait.
    fn is_stuck(&self) -> bool {
        let is_dead_end = |conversation: &&Conversation| {
            let is_past_limit = conversation
                .run
                .iter()
                .any(|event| matches!(event, Event::LimitExceeded(_) | Event::SpawnFailed(_)));
            let mut later = conversation
                .exchanges
                .iter()
                .filter(|exchange| !matches!(exchange.method(), mcp::INITIALIZE | mcp::DISCOVER));
            is_past_limit
                || later.any(|exchange| {
                    exchange
                        .gave_up()
                        .is_some_and(|(wait, _)| wait == Wait::Full)
                })
        };
        // A process that dies before it has read anything does so whatever it is sent.
        let died_unasked = |conversation: &&Conversation| {
            conversation
                .run
                .observed()
                .is_some_and(|state| state.read_request == Some(false))
        };
        let never_starts = !self.view.heard()
            && self.runs.iter().any(|conversation| {
                conversation.run.death().is_some() && died_unasked(conversation)
            });
        never_starts || self.runs.iter().any(is_dead_end)
    }

    fn handshakes(&self) -> impl Iterator<Item = Handshake<'a>> {
        self.runs
            .iter()
            .flat_map(|conversation| conversation.handshakes())
    }

    /// Whether a handshake in such a revision has had a fair try.
    fn is_tried(&self, is_it: impl Fn(Revision) -> bool) -> bool {
        self.runs
            .iter()
            .flat_map(|conversation| conversation.handshakes().enumerate())
            .any(|(position, handshake)| {
                // A second handshake on one process proves only success: the first may have fixed
                // the era.
                let is_fair = handshake.agreed().is_some()
                    || position == 0 && !self.was_cut_short(&handshake);
                handshake.asked().is_some_and(&is_it) && is_fair
            })
    }

    fn was_cut_short(&self, handshake: &Handshake) -> bool {
        let exchange = &handshake.exchange;
        let ended_at = exchange
            .run
            .time_of(|event| matches!(event, Event::StdinClosed | Event::GaveUp(Wait::Short)));
        let had_full_time = exchange
            .gave_up()
            .is_some_and(|(wait, _)| wait == Wait::Full);
        // Closing stdin can lose a slow reply, and a quick answer to the other handshake says
        // nothing about this one.
        let may_be_lost = handshake.era == Era::Legacy
            && (self.view.revision().is_none()
                || exchange
                    .iter()
                    .any(|event| matches!(event, Event::StdinClosed)));
        // Unless the server is seen to be done, it is owed as long as a client waits, however quick
        // it was before.
        let is_done = exchange.run.went_idle()
            || exchange
                .iter()
                .any(|event| matches!(event, Event::Malformed(_)));
        let owed = if is_done {
            self.fair_wait()
        } else {
            PROBE_WAIT
        };
        exchange.reply.is_none()
            && !had_full_time
            && ended_at.is_some_and(|at| may_be_lost || at < owed)
    }

    /// How long silence must last to mean something, going by the slowest first answer so far.
    fn fair_wait(&self) -> Duration {
        let first_answers = self
            .runs
            .iter()
            .filter_map(|conversation| conversation.exchanges.first()?.replied_at);
        first_answers.max().unwrap_or_default().mul_f32(1.5) + Duration::from_millis(300)
    }

    fn calibrated(&self) -> WaitPolicy {
        match self.transport {
            Transport::Stdio if self.view.heard() => WaitPolicy::GiveUpAfter(self.fair_wait()),
            Transport::Stdio => WaitPolicy::CloseStdinAfter(Duration::ZERO),
            _ => WaitPolicy::Full,
        }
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
            .or(self.view.target.client.map(|client| client.behavior.asks))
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
        let declares = self
            .view
            .target
            .client
            .is_none_or(|client| client.behavior.declares_elicitation);
        let capabilities = match fixed {
            Some(fixed) => fixed.capabilities,
            None if declares => Capabilities::Usual,
            None => Capabilities::Plain,
        };
        let plan = RunPlan::handshake(Purpose::Ordinary, self.transport, revision);
        RunPlan {
            lists,
            capabilities,
            wait_policy: self.wait_policy_for(revision),
            ..plan
        }
    }

    /// Silence that would fail the check gets the whole timeout, once the server is known to answer
    /// at all.
    fn wait_policy_for(&self, revision: Revision) -> WaitPolicy {
        if !self.view.heard() || self.transport != Transport::Stdio {
            return self.calibrated();
        }
        let is_last_hope = match revision.era() {
            Era::Legacy => self.view.revision().is_none(),
            Era::Modern => self.has_refused_legacy(),
        };
        if is_last_hope {
            return WaitPolicy::Full;
        }
        if revision.era() == Era::Legacy || self.view.options.protocols.contains(&revision) {
            return WaitPolicy::UnlessIdleAfter(self.fair_wait());
        }
        self.calibrated()
    }

    fn has_refused_legacy(&self) -> bool {
        let is_refusal = |handshake: Handshake| {
            handshake.era == Era::Legacy && rules::protocol::is_era_refusal(&handshake)
        };
        self.view.revision().is_none() && self.handshakes().any(is_refusal)
    }
}
