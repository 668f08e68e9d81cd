//! An ordinary check, and then the probes of the specification's requirements in each revision that
//! is spoken.
//!
//! Over HTTP a probe's damage can outlast its session, so the order is by risk: first what any
//! client might send, in every revision; then what is wrong on purpose; and last the deletion of
//! sessions.

mod http_probes;
mod listeners;
mod messages;
mod peer;
mod visit;
mod waits;

use std::time::Duration;

use peer::Peer;
use visit::Visit;

use super::{Console, check, oauth};
use crate::{
    evidence::{
        Facts, Transport,
        conform::{Probe, http_events},
        http::Trace,
        oauth::Challenge,
    },
    mcp::{Era, Revision, requests::Capabilities},
    policy::{self, Mode},
    rules::{Investigation, View},
};

/// Probes the target, and returns the evidence with all that was seen. Dropping the future ends the
/// server.
pub(crate) async fn examine(
    mut investigation: Investigation,
    console: &dyn Console,
) -> Investigation {
    investigation.options.mode = Mode::Conform;
    let mut investigation = check(investigation, console).await;
    let plan = Plan::new(&View::new(&investigation));
    let mut down_after = None;
    if let Some(plan) = plan {
        let mut examiner = Examiner {
            investigation: &mut investigation,
            console,
            plan: &plan,
        };
        if examiner.run().await.is_none() {
            let is_aftermath = |probe: &Probe| {
                matches!(
                    probe,
                    Probe::Open
                        | Probe::Initialized
                        | Probe::Pulse
                        | Probe::ListFirst
                        | Probe::AfterDelete
                )
            };
            let sent = investigation
                .conform
                .records
                .iter()
                .map(|record| record.probe);
            down_after = sent.rev().find(|probe| !is_aftermath(probe));
        }
    }
    investigation.evidence.record_conform_end(down_after);
    investigation
}

/// What the ordinary check has shown of the server.
struct Plan {
    transport: Transport,
    /// The revisions that it may speak, newest first.
    revisions: Vec<Revision>,
    /// The slowest answer of a running server.
    pace: Duration,
    /// The slowest first answer.
    start: Duration,
    /// The port of a server on this machine.
    local_port: Option<u16>,
}

impl Plan {
    /// `None` if a gate or a fault forbids going on.
    fn new(view: &View) -> Option<Self> {
        if view.revision().is_none() || policy::halt(view).is_some() {
            return None;
        }
        let transport = view.transport()?;
        let is_refused =
            |era| view.revision_in(era).is_none() && view.handshakes.iter().any(|it| it.era == era);
        let is_possible = |revision: &Revision| match revision.era() {
            Era::Modern if transport == Transport::OldSse => false,
            era => !is_refused(era),
        };
        let wanted = if view.options.protocols.is_empty() {
            &Revision::ALL[..]
        } else {
            &view.options.protocols
        };
        let revisions = Revision::ALL
            .into_iter()
            .rev()
            .filter(|it| wanted.contains(it))
            .filter(is_possible)
            .collect();
        let slowest = |skipped, most| {
            let exchanges = view
                .ordinary()
                .flat_map(|conversation| conversation.exchanges.iter().skip(skipped).take(most));
            exchanges
                .filter_map(|exchange| exchange.latency())
                .max()
                .unwrap_or_default()
        };
        let local_port = view.local_address().map(|address| address.port());
        Some(Self {
            transport,
            revisions,
            pace: slowest(1, usize::MAX),
            start: slowest(0, 1),
            local_port,
        })
    }
}

struct Examiner<'a> {
    investigation: &'a mut Investigation,
    console: &'a dyn Console,
    plan: &'a Plan,
}

impl Examiner<'_> {
    /// `None` once a server that worked cannot be opened any more.
    async fn run(&mut self) -> Option<()> {
        if let Some(is_everywhere) = self.plan.local_port.and_then(listeners::is_everywhere) {
            self.investigation
                .evidence
                .record_listens_everywhere(is_everywhere);
        }
        let mut peers = Vec::new();
        for &revision in &self.plan.revisions {
            peers.extend(self.meet(revision).await);
        }
        self.read_oauth_metadata().await;
        let is_modern_only = self.try_first_messages(&peers).await;
        for peer in &peers {
            self.send_all(peer, peer.risky(is_modern_only), VisitKind::Risky)
                .await?;
        }
        for peer in &peers {
            self.send_all(peer, peer.last(is_modern_only), VisitKind::Ordinary)
                .await?;
        }
        // Whoever runs an HTTP server must learn whether it has survived.
        match peers
            .first()
            .filter(|_| self.plan.transport != Transport::Stdio)
        {
            Some(peer) => {
                self.send_all(peer, vec![Probe::Pulse], VisitKind::Ordinary)
                    .await
            }
            None => Some(()),
        }
    }

    /// Finds out whether the server speaks `revision`, and if so sends what any client might send.
    async fn meet(&mut self, revision: Revision) -> Option<Peer> {
        let mut visit = self.visit(Peer::stranger(revision, self.plan.transport))?;
        let is_spoken = visit.open(VisitKind::Ordinary).await;
        let peer = visit.peer().clone();
        let mut rest = if is_spoken {
            peer.ordinary(visit.has_credential())
        } else {
            Vec::new()
        };
        visit.send_until_harm(&mut rest, VisitKind::Ordinary).await;
        visit.close().await;
        self.send_all(&peer, rest, VisitKind::Ordinary).await;
        is_spoken.then_some(peer)
    }

    /// Begins on a fresh process or session, and takes another whenever a probe has harmed the
    /// last.
    async fn send_all(
        &mut self,
        peer: &Peer,
        mut probes: Vec<Probe>,
        kind: VisitKind,
    ) -> Option<()> {
        while !probes.is_empty() {
            let mut visit = self.visit(peer.clone())?;
            let is_open = visit.open(kind).await;
            if is_open {
                visit.send_until_harm(&mut probes, kind).await;
            }
            visit.close().await;
            is_open.then_some(())?;
        }
        Some(())
    }

    /// Sends the probes that must be a connection's first message. Returns whether the server
    /// refuses `initialize`.
    async fn try_first_messages(&mut self, peers: &[Peer]) -> bool {
        let newest = |era| peers.iter().find(|peer| peer.revision.era() == era);
        for peer in [Era::Modern, Era::Legacy].into_iter().filter_map(newest) {
            self.send_alone(peer, Probe::InventedVersion).await;
        }
        match (newest(Era::Modern), newest(Era::Legacy)) {
            (Some(peer), None) => !self.send_alone(peer, Probe::InitializeOnModern).await,
            _ => false,
        }
    }

    /// Returns whether a result came.
    async fn send_alone(&mut self, peer: &Peer, probe: Probe) -> bool {
        let Some(mut visit) = self.visit(peer.clone()) else {
            return false;
        };
        let reply = visit.ask(probe).await;
        visit.close().await;
        reply.is_some_and(|reply| reply.result().is_some())
    }

    /// A check that was given a working credential has had no reason to read it.
    async fn read_oauth_metadata(&mut self) {
        let Facts {
            conform,
            runs,
            oauth: known,
            ..
        } = &*self.investigation.evidence;
        let anonymous = conform
            .records
            .iter()
            .find(|record| record.probe == Probe::Anonymous);
        let Some(run) = anonymous
            .and_then(|record| runs.get(record.run))
            .filter(|_| known.chain.is_none())
        else {
            return;
        };
        let trace = Trace::new(http_events(&run.events));
        if matches!(trace.status, Some(401 | 403)) {
            let challenge = trace
                .headers
                .and_then(|headers| Challenge::read(headers, "www-authenticate"));
            let pointer = challenge
                .and_then(|challenge| challenge.param("resource_metadata").map(str::to_owned));
            oauth::perform(
                oauth::OAuthAction::Discover { pointer },
                self.investigation,
                self.console,
            )
            .await;
        }
    }

    fn visit(&mut self, peer: Peer) -> Option<Visit<'_>> {
        Visit::start(self.investigation, self.console, self.plan, peer)
    }
}

/// How a visit behaves.
#[derive(Clone, Copy, PartialEq, Eq)]
enum VisitKind {
    Ordinary,
    /// After each probe it is asked whether it still answers, so that harm is blamed on the right
    /// one.
    Risky,
}

impl VisitKind {
    /// A legacy server has a reason to speak too early only if the client can do something for it.
    fn capabilities(self, era: Era) -> Capabilities {
        if (self, era) == (Self::Risky, Era::Legacy) {
            Capabilities::Usual
        } else {
            Capabilities::Empty
        }
    }
}
