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
mod plan;
mod visit;
mod waits;

use peer::Peer;
use plan::Plan;
use visit::Visit;

use super::{Console, check, oauth};
use crate::{
    evidence::{
        Facts, Run, Transport,
        conform::{Probe, http_events},
        http::Trace,
        oauth::Challenge,
    },
    mcp::{Era, Revision, requests::Capabilities},
    policy::Mode,
    rules::{Investigation, View},
};

/// Probes the target, and returns the evidence with all that was seen. Dropping the future ends the
/// server.
pub(crate) async fn examine(
    mut investigation: Investigation,
    console: &dyn Console,
) -> Investigation {
    investigation.options.mode = Mode::Conform;
    // What is known of an SDK's own faults holds only for some of its releases.
    investigation.options.learn_versions = true;
    let mut investigation = check(investigation, console).await;
    let plan = Plan::new(&View::new(&investigation));
    let mut down_after = None;
    if let Some(plan) = plan {
        let mut examiner = Examiner {
            investigation: &mut investigation,
            console,
            plan: &plan,
        };
        if examiner.run().await.is_err() {
            down_after = last_suspect(&investigation);
        }
    }
    investigation.evidence.record_conform_end(down_after);
    investigation
}

/// The last probe that was sent for its own sake, and not to open a visit or to see what another
/// has done.
fn last_suspect(investigation: &Investigation) -> Option<Probe> {
    let sent = investigation
        .conform
        .records
        .iter()
        .map(|record| record.probe);
    sent.rev().find(|probe| {
        !matches!(
            probe,
            Probe::Open | Probe::Initialized | Probe::Pulse | Probe::ListFirst | Probe::AfterDelete
        )
    })
}

/// A server that worked cannot be opened any more.
struct ServerDown;

struct Examiner<'a> {
    investigation: &'a mut Investigation,
    console: &'a dyn Console,
    plan: &'a Plan,
}

impl Examiner<'_> {
    async fn run(&mut self) -> Result<(), ServerDown> {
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
        if self.plan.transport != Transport::Stdio
            && let Some(peer) = peers.first()
        {
            self.send_all(peer, vec![Probe::Pulse], VisitKind::Ordinary)
                .await?;
        }
        Ok(())
    }

    /// Finds out whether the server speaks `revision`, and if so sends what any client might send.
    async fn meet(&mut self, revision: Revision) -> Option<Peer> {
        let mut visit = self.visit(Peer::stranger(revision, self.plan.transport))?;
        if !visit.open(VisitKind::Ordinary).await {
            visit.close().await;
            return None;
        }
        let peer = visit.peer().clone();
        let mut probes = peer.ordinary(visit.has_credential());
        visit
            .send_until_harm(&mut probes, VisitKind::Ordinary)
            .await;
        visit.close().await;
        // If the server is down, the visits for the risky probes show it.
        _ = self.send_all(&peer, probes, VisitKind::Ordinary).await;
        Some(peer)
    }

    /// Begins on a fresh process or session, and takes another whenever a probe has harmed the
    /// last.
    async fn send_all(
        &mut self,
        peer: &Peer,
        mut probes: Vec<Probe>,
        kind: VisitKind,
    ) -> Result<(), ServerDown> {
        while !probes.is_empty() {
            let mut visit = self.visit(peer.clone()).ok_or(ServerDown)?;
            if !visit.open(kind).await {
                visit.close().await;
                return Err(ServerDown);
            }
            visit.send_until_harm(&mut probes, kind).await;
            visit.close().await;
        }
        Ok(())
    }

    /// Sends the probes that must be a connection's first message. Returns whether the server
    /// refuses `initialize`.
    async fn try_first_messages(&mut self, peers: &[Peer]) -> bool {
        let modern = newest_in(Era::Modern, peers);
        let legacy = newest_in(Era::Legacy, peers);
        for peer in [modern, legacy].into_iter().flatten() {
            self.send_alone(peer, Probe::InventedVersion).await;
        }
        match (modern, legacy) {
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
        if self.investigation.oauth.chain.is_some() {
            return;
        }
        let Some(run) = anonymous_run(&self.investigation.evidence) else {
            return;
        };
        let trace = Trace::new(http_events(&run.events));
        if !matches!(trace.status, Some(401 | 403)) {
            return;
        }
        let challenge = trace
            .headers
            .and_then(|headers| Challenge::read(headers, "www-authenticate"));
        let pointer =
            challenge.and_then(|challenge| challenge.param("resource_metadata").map(str::to_owned));
        let action = oauth::OAuthAction::Discover { pointer };
        oauth::perform(action, self.investigation, self.console).await;
    }

    fn visit(&mut self, peer: Peer) -> Option<Visit<'_>> {
        Visit::start(self.investigation, self.console, self.plan, peer)
    }
}

fn anonymous_run(facts: &Facts) -> Option<&Run> {
    let mut records = facts.conform.records.iter();
    let record = records.find(|record| record.probe == Probe::Anonymous)?;
    facts.runs.get(record.run)
}

/// `peers` are in order, the newest first.
fn newest_in(era: Era, peers: &[Peer]) -> Option<&Peer> {
    peers.iter().find(|peer| peer.revision.era() == era)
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
        if self == Self::Risky && era == Era::Legacy {
            Capabilities::Usual
        } else {
            Capabilities::Empty
        }
    }
}
