//! How long a probe waits, measured against the pace that the server showed in the ordinary check.

use std::time::Duration;

use tokio::time::Instant;

use super::{Plan, visit::Visit};
use crate::{
    evidence::{Event, Wait, conform::Probe},
    mcp::{Message, requests},
    wire::Next,
};

#[derive(Clone, Copy, Debug)]
pub struct Waits {
    /// For a first answer, and wherever silence is final.
    pub long: Duration,
    pub reply: Duration,
    /// For what a server does at once or never. A late answer still counts.
    pub brief: Duration,
    /// For what a server should not send at all.
    pub moment: Duration,
    pub exit: Duration,
}

impl Waits {
    pub(super) fn new(plan: &Plan, timeout: Duration) -> Self {
        let at_least =
            |milliseconds, measured: Duration| measured.max(Duration::from_millis(milliseconds)).min(timeout);
        Self {
            long: at_least(8000, (plan.start * 4).max(plan.pace * 10)),
            reply: at_least(1500, plan.pace * 10),
            brief: at_least(400, plan.pace * 4),
            moment: at_least(40, plan.pace.min(Duration::from_millis(250))),
            exit: at_least(3000, plan.start * 2),
        }
    }
}

impl Visit<'_> {
    /// Sends a message, waits for its reply if one is due, and records the probe.
    pub(super) async fn exchange(&mut self, probe: Probe, message: &Message) -> Option<Message> {
        let from = self.events();
        // Elsewhere, an answer that comes during the next request still counts. A late HTTP status would be lost.
        let is_patient =
            probe == Probe::Pulse || self.peer.is_streamable() || !self.investigation.runs[self.run].has_received();
        self.post(message).await;
        let reply = match probe {
            _ if message.is_notification() => None,
            Probe::Batch => {
                let mut replies = 0;
                let is_second = |reply: &Message| {
                    replies += usize::from(reply.is_response());
                    replies == 2 || reply.error().is_some()
                };
                self.listen(self.waits.brief, is_second).await
            }
            _ => self.await_reply(message, if is_patient { self.waits.long } else { self.waits.reply }).await,
        };
        self.record(probe, self.run, from, String::new());
        reply
    }

    pub(super) async fn post(&mut self, message: &Message) {
        let deadline = Instant::now() + self.waits.long;
        self.wire.send(&mut self.investigation.evidence.runs[self.run], message, &[], deadline).await;
    }

    /// The first message that satisfies `is_awaited`. The server's own requests are answered in the meantime.
    pub(super) async fn listen(
        &mut self,
        wait: Duration,
        mut is_awaited: impl FnMut(&Message) -> bool,
    ) -> Option<Message> {
        let deadline = Instant::now() + wait;
        while let Next::Message(message) =
            self.wire.next(&mut self.investigation.evidence.runs[self.run], deadline).await
        {
            if is_awaited(&message) {
                return Some(message);
            } else if message.is_request() {
                self.post(&requests::answer(&message)).await;
            }
        }
        None
    }

    /// How many events the visit's run has so far.
    pub(super) fn events(&self) -> usize {
        self.investigation.runs[self.run].events.len()
    }

    async fn await_reply(&mut self, request: &Message, wait: Duration) -> Option<Message> {
        let began = Instant::now();
        let reply = self.listen(wait, |reply| reply.is_response() && reply.id_key() == request.id_key()).await;
        if reply.is_none() && began.elapsed() >= wait {
            self.investigation.evidence.runs[self.run].push(Event::GaveUp(Wait::Short));
        }
        reply
    }
}
