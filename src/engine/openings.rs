//! Which conversation to have next: one for each era, and a restart to see that the tools stay the same.
//!
//! The legacy era goes first. Nearly every server answers `initialize`, if only to refuse it, so silence
//! there means a fault, and the time that the answer takes shows how long `server/discover` deserves.

use std::time::Duration;

use super::{plan::ToolOffer, silence, web};
use crate::{
    evidence::{
        Answer, Carrier, Conversation, Event, Opening, Purpose, Run, Sender, Wait, list_changes::Compared,
        silence::PROBE_WAIT,
    },
    mcp::{self, Era, Revision, requests::Capabilities},
    rules::{self, View},
    session::{Lists, Patience},
};

/// More ordinary runs than any server's behaviour calls for.
const MOST_RUNS: usize = 14;

#[derive(Clone, Debug)]
pub struct RunPlan {
    pub purpose: Purpose,
    pub carrier: Carrier,
    pub revision: Revision,
    pub capabilities: Capabilities,
    /// What to open with next, on the same process, if the first opening is refused.
    pub fallback: Option<Revision>,
    pub patience: Patience,
    pub lists: Lists,
    /// For `Purpose::OtherFraming`: whether copies of the request go first, as plain lines.
    pub has_lines_first: bool,
}

impl RunPlan {
    /// An opening and nothing more.
    pub fn opening(purpose: Purpose, carrier: Carrier, revision: Revision) -> Self {
        let (capabilities, patience) = (Capabilities::Usual, Patience::Full);
        Self {
            purpose,
            carrier,
            revision,
            capabilities,
            fallback: None,
            patience,
            lists: Lists::Nothing,
            has_lines_first: false,
        }
    }
}

pub(super) fn next(view: &View, offer: ToolOffer) -> Option<RunPlan> {
    let carrier = if view.target.launch().is_some() { Carrier::Stdio } else { web::carrier(view) };
    let runs: Vec<&Conversation> = view.ordinary().filter(|talk| talk.run.carrier == carrier).collect();
    let state = State { view, carrier, runs };
    if state.runs.len() >= MOST_RUNS || view.operation_count() > 0 || view.missed_connect_timeout() {
        return None;
    }
    if carrier == Carrier::Stdio {
        match silence::next(view, state.first_legacy_revision(), |revision| state.ordinary(revision)) {
            silence::Verdict::Try(plan) => return Some(plan),
            silence::Verdict::Settled => return None,
            silence::Verdict::NotSilent => {}
        }
    }
    if state.is_stuck() {
        return None;
    }
    state
        .offered_again()
        .or_else(|| state.wanted_opening())
        .or_else(|| state.without_capabilities())
        .or_else(|| state.other_era())
        .or_else(|| state.restart(offer))
}

/// One more ordinary run, in a revision that the server has already spoken.
pub(super) fn again(view: &View, revision: Revision) -> Option<RunPlan> {
    let carrier = view.carrier()?;
    let runs = view.ordinary().filter(|talk| talk.run.carrier == carrier).collect();
    let state = State { view, carrier, runs };
    Some(RunPlan { patience: Patience::Full, ..state.ordinary(revision) })
}

/// Whether the driver still holds this run's conversation.
pub(super) fn is_open(run: &Run) -> bool {
    let is_ours = run.sender == Sender::Mcptriage && run.purpose == Purpose::Ordinary && run.carrier == Carrier::Stdio;
    is_ours && run.spawn_error().is_none() && !run.iter().any(|event| matches!(event, Event::Finished))
}

/// The open conversation, if it is fit for an operation.
pub(super) fn live<'v, 'a>(view: &'v View<'a>) -> Option<&'v Conversation<'a>> {
    let is_over = |event: &Event| matches!(event, Event::Finished | Event::Exited(_));
    view.ordinary().next_back().filter(|talk| working_revision(talk).is_some() && !talk.run.iter().any(is_over))
}

/// The revision in which a run went on past its opening.
fn working_revision(talk: &Conversation) -> Option<Revision> {
    let was_cut_short = talk.run.iter().any(|event| matches!(event, Event::StdinClosed));
    talk.openings().find_map(|opening| opening.agreed()).filter(|_| !was_cut_short && !is_late(talk))
}

/// Whether a run's first answer came only after the wait for it had ended.
fn is_late(talk: &Conversation) -> bool {
    let replied_at = talk.exchanges.first().and_then(|exchange| exchange.replied_at);
    replied_at.zip(talk.run.stopped_waiting_at()).is_some_and(|(replied, stopped)| replied > stopped)
}

struct State<'v, 'a> {
    view: &'v View<'a>,
    carrier: Carrier,
    /// The ordinary runs over `carrier`.
    runs: Vec<&'v Conversation<'a>>,
}

impl<'a> State<'_, 'a> {
    /// The revisions to open with, oldest first, so that the call is made in the newest.
    fn wanted(&self) -> Vec<Revision> {
        let (options, client) = (&self.view.options, self.view.target.client);
        let mut wanted = match client {
            _ if let Some(fixed) = options.handshake => vec![fixed.revision],
            _ if !options.protocols.is_empty() => options.protocols.clone(),
            Some(client) if client.manners.probes => vec![Revision::MODERN],
            Some(client) => vec![client.manners.asks],
            None if options.quick => vec![Revision::MODERN],
            None => vec![Revision::NEWEST_LEGACY, Revision::MODERN],
        };
        wanted.retain(|revision| self.can_carry(revision.era()));
        wanted.sort();
        wanted.dedup();
        wanted
    }

    fn first_legacy_revision(&self) -> Revision {
        let wanted = self.wanted().into_iter().find(|revision| revision.era() == Era::Legacy);
        wanted.unwrap_or_else(|| self.legacy_revision())
    }

    fn can_carry(&self, era: Era) -> bool {
        self.carrier != Carrier::OldSse || era == Era::Legacy
    }

    fn wanted_opening(&self) -> Option<RunPlan> {
        let revision = self.wanted().into_iter().find(|revision| !self.is_tried(|asked| asked == *revision))?;
        let fallback = match revision.era() {
            Era::Modern => Some(self.legacy_revision()),
            Era::Legacy => self.wanted().contains(&Revision::MODERN).then_some(Revision::MODERN),
        };
        // A refusal leaves a process unused. Going on with it spares a start; over HTTP there is none to spare.
        Some(RunPlan { fallback: fallback.filter(|_| self.carrier == Carrier::Stdio), ..self.ordinary(revision) })
    }

    /// A modern server that refuses a version and offers a known one is asked once more, as the specification says.
    fn offered_again(&self) -> Option<RunPlan> {
        let mut modern = self.openings().filter(|opening| opening.era == Era::Modern);
        let is_offered =
            matches!(modern.next()?.answer, Answer::Offered(versions) if versions.contains(&Revision::MODERN.as_str()));
        (is_offered && modern.next().is_none()).then(|| self.ordinary(Revision::MODERN))
    }

    /// When a wanted revision failed, the other era shows what the server does speak.
    fn other_era(&self) -> Option<RunPlan> {
        let is_met = |revision: &Revision| self.openings().any(|o| o.era == revision.era() && o.agreed().is_some());
        let wanted = self.wanted();
        if !wanted.is_empty() && wanted.iter().all(is_met) {
            return None;
        }
        let revisions =
            [self.legacy_revision(), Revision::MODERN].into_iter().filter(|revision| self.can_carry(revision.era()));
        revisions
            .into_iter()
            .find(|revision| !self.is_tried(|asked| asked.era() == revision.era()))
            .map(|r| self.ordinary(r))
    }

    /// An opening that is refused for no reason to do with eras may be refused for what the client declared.
    fn without_capabilities(&self) -> Option<RunPlan> {
        let is_suspect = |opening: &Opening| {
            let has_failed = match opening.exchange.reply {
                Some(_) => opening.answer == Answer::Refused && !rules::protocol::is_era_refusal(opening),
                // A strict parser may also kill the process, or drop the request.
                None if self.carrier == Carrier::Stdio => self.view.heard() && self.view.revision().is_none(),
                None => opening.exchange.status().is_some_and(|status| matches!(status, 400 | 422 | 500)),
            };
            // A legacy server refuses `server/discover` in every way that there is.
            has_failed && opening.era == Era::Legacy && self.view.agreed_in(Era::Legacy).is_none()
        };
        let revision = self.openings().find(is_suspect)?.asked()?;
        let plan = RunPlan::opening(Purpose::EmptyCapabilities, self.carrier, revision);
        let is_new = self.view.made_for(Purpose::EmptyCapabilities).next().is_none();
        is_new.then_some(RunPlan { capabilities: Capabilities::Empty, patience: self.calibrated(), ..plan })
    }

    fn restart(&self, offer: ToolOffer) -> Option<RunPlan> {
        let working: Vec<_> = self.runs.iter().filter(|talk| working_revision(talk).is_some()).collect();
        let agreed = self.openings().filter(|opening| opening.agreed().is_some());
        let revision = agreed.max_by_key(|opening| opening.agreed())?.asked()?;
        // If the last run tried just that and failed, another would only fail too.
        let last = self.runs.last()?;
        let mut earlier = self.runs.iter().rev().skip(1).flat_map(|talk| talk.openings());
        let was_restart = last.openings().next()?.asked() == Some(revision)
            && earlier.any(|opening| opening.asked() == Some(revision) && opening.agreed().is_some());
        let is_hopeless = was_restart && last.openings().all(|opening| opening.agreed().is_none());
        if is_hopeless || self.view.listings.iter().any(|listing| !listing.is_complete() && listing.pages.len() > 1) {
            return None;
        }
        let options = &self.view.options;
        let eras_differ = || match (self.view.listings.first(), self.view.listings.last()) {
            (Some(first), Some(last)) => first.era != last.era && !first.changes_in(last, Compared::Inputs).is_empty(),
            _ => false,
        };
        let needed = if options.quick { 1 } else { 2 + usize::from(working.len() == 2 && eras_differ()) };
        let needs_session = !options.operations.is_empty() || offer == ToolOffer::Pending;
        let lacks_session = needs_session && live(self.view).is_none() && working_revision(last).is_none();
        // A process that answered late has shown that the server starts, and is not made up for by another.
        let late = self.runs.iter().filter(|talk| is_late(talk)).count();
        let lacks_starts = working.is_empty() || working.len() + late < needed;
        (lacks_starts || lacks_session).then(|| RunPlan { patience: Patience::Full, ..self.ordinary(revision) })
    }

    /// Whether a run has ended in a way that another would only repeat, perhaps after another long wait.
    fn is_stuck(&self) -> bool {
        let is_dead_end = |talk: &&Conversation| {
            let is_past_limit =
                talk.run.iter().any(|event| matches!(event, Event::LimitExceeded(_) | Event::SpawnFailed(_)));
            let mut later =
                talk.exchanges.iter().filter(|exchange| !matches!(exchange.method(), mcp::INITIALIZE | mcp::DISCOVER));
            is_past_limit || later.any(|exchange| exchange.gave_up().is_some_and(|(wait, _)| wait == Wait::Full))
        };
        // A process that dies before it has read anything does so whatever it is sent.
        let died_unasked =
            |talk: &&Conversation| talk.run.observed().is_some_and(|state| state.read_request == Some(false));
        let never_starts =
            !self.view.heard() && self.runs.iter().any(|talk| talk.run.death().is_some() && died_unasked(talk));
        never_starts || self.runs.iter().any(is_dead_end)
    }

    fn openings(&self) -> impl Iterator<Item = Opening<'a>> {
        self.runs.iter().flat_map(|talk| talk.openings())
    }

    /// Whether an opening in such a revision has had a fair try.
    fn is_tried(&self, is_it: impl Fn(Revision) -> bool) -> bool {
        self.runs.iter().flat_map(|talk| talk.openings().enumerate()).any(|(position, opening)| {
            // A second opening on one process proves only success: the first may have fixed the era.
            let is_fair = opening.agreed().is_some() || position == 0 && !self.was_cut_short(&opening);
            opening.asked().is_some_and(&is_it) && is_fair
        })
    }

    fn was_cut_short(&self, opening: &Opening) -> bool {
        let exchange = &opening.exchange;
        let ended_at = exchange.run.time_of(|event| matches!(event, Event::StdinClosed | Event::GaveUp(Wait::Short)));
        let had_full_time = exchange.gave_up().is_some_and(|(wait, _)| wait == Wait::Full);
        // Closing stdin can lose a slow reply, and a quick answer to the other opening says nothing about this one.
        let may_be_lost = opening.era == Era::Legacy
            && (self.view.revision().is_none() || exchange.iter().any(|event| matches!(event, Event::StdinClosed)));
        // Unless the server is seen to be done, it is owed as long as a client waits, however quick it was before.
        let is_done = exchange.run.went_idle() || exchange.iter().any(|event| matches!(event, Event::Malformed(_)));
        let owed = if is_done { self.fair_wait() } else { PROBE_WAIT };
        exchange.reply.is_none() && !had_full_time && ended_at.is_some_and(|at| may_be_lost || at < owed)
    }

    /// How long silence must last to mean something, going by the slowest first answer so far.
    fn fair_wait(&self) -> Duration {
        let first_answers = self.runs.iter().filter_map(|talk| talk.exchanges.first()?.replied_at);
        first_answers.max().unwrap_or_default().mul_f32(1.5) + Duration::from_millis(300)
    }

    fn calibrated(&self) -> Patience {
        match self.carrier {
            Carrier::Stdio if self.view.heard() => Patience::GiveUpAfter(self.fair_wait()),
            Carrier::Stdio => Patience::CloseStdinAfter(Duration::ZERO),
            _ => Patience::Full,
        }
    }

    fn legacy_revision(&self) -> Revision {
        let required =
            self.view.options.protocols.iter().copied().filter(|revision| revision.era() == Era::Legacy).max();
        required.or(self.view.target.client.map(|client| client.manners.asks)).unwrap_or(Revision::NEWEST_LEGACY)
    }

    fn ordinary(&self, revision: Revision) -> RunPlan {
        let mut exchanges = self.runs.iter().flat_map(|talk| talk.of(mcp::TOOLS_LIST));
        let fixed = self.view.options.handshake;
        let lists = match fixed {
            Some(fixed) => fixed.lists,
            None if exchanges.next().is_none() => Lists::Everything,
            None => Lists::Tools,
        };
        let declares = self.view.target.client.is_none_or(|client| client.manners.declares_elicitation);
        let capabilities = match fixed {
            Some(fixed) => fixed.capabilities,
            None if declares => Capabilities::Usual,
            None => Capabilities::Plain,
        };
        let plan = RunPlan::opening(Purpose::Ordinary, self.carrier, revision);
        RunPlan { lists, capabilities, patience: self.patience_for(revision), ..plan }
    }

    /// Silence that would fail the check gets the whole timeout, once the server is known to answer at all.
    fn patience_for(&self, revision: Revision) -> Patience {
        if !self.view.heard() || self.carrier != Carrier::Stdio {
            return self.calibrated();
        }
        let is_last_hope = match revision.era() {
            Era::Legacy => self.view.revision().is_none(),
            Era::Modern => self.has_refused_legacy(),
        };
        if is_last_hope {
            return Patience::Full;
        }
        if revision.era() == Era::Legacy || self.view.options.protocols.contains(&revision) {
            return Patience::UnlessIdleAfter(self.fair_wait());
        }
        self.calibrated()
    }

    fn has_refused_legacy(&self) -> bool {
        let is_refusal = |opening: Opening| opening.era == Era::Legacy && rules::protocol::is_era_refusal(&opening);
        self.view.revision().is_none() && self.openings().any(is_refusal)
    }
}
