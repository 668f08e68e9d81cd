//! Opens a conversation, in either era.

use std::time::Duration;

use ring::rand::{SystemRandom, generate};

use super::{Session, WaitPolicy, request::IDS_AHEAD, waiting::Startup};
use crate::{
    clients::Lapse,
    evidence::{Answer, Event, Run},
    mcp::{
        self, Era, Message, Revision,
        requests::{self, Capabilities},
    },
    wire::{Recorder, Wire},
};

/// How many plain lines go before a framed request. With several, one slow answer cannot pass for
/// none.
const LINES_FIRST: usize = 3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct HandshakePlan {
    pub revision: Revision,
    pub capabilities: Capabilities,
    /// What to ask for next, on the same process, if `revision` is refused.
    pub fallback: Option<Revision>,
    pub wait_policy: WaitPolicy,
    /// Whether copies of the request go first, as plain lines, on a wire with another framing.
    pub has_lines_first: bool,
}

impl Session<'_> {
    /// Returns the reply in which the server agreed, if it did so and the conversation can go on.
    pub(crate) async fn handshake(
        &mut self,
        plan: HandshakePlan,
        run: &mut Run,
    ) -> Option<Message> {
        let run = &mut Recorder::new(run, self.clock);
        if plan.has_lines_first {
            self.send_lines_first(plan, run);
        }
        let mut era = plan.revision.era();
        let mut reply = self.propose(plan, run).await?;
        if let Some(revision) = plan.fallback
            && reply.error().is_some()
        {
            let wait_policy = wait_policy_after_refusal(plan.wait_policy, run.elapsed());
            era = revision.era();
            let fallback = HandshakePlan {
                revision,
                wait_policy,
                ..plan
            };
            reply = self.propose(fallback, run).await?;
        }
        let is_agreed = matches!(Answer::read(era, Some(&reply)), Answer::Agreed(_));
        let is_let_pass =
            era == Era::Legacy && takes_odd_version(self.behavior.puts_up_with, &reply);
        if !is_agreed && !is_let_pass {
            return None;
        }
        self.timeout = self.request_timeout;
        if era == Era::Legacy {
            let tasks = &reply.json()["result"]["capabilities"]["tasks"];
            self.offers_tasks = tasks["requests"]["tools"]["call"].is_object();
            self.confirm(run).await;
        }
        Some(reply)
    }

    /// The reply to one handshake request, unless stdin had to be closed to get it.
    async fn propose(&mut self, plan: HandshakePlan, run: &mut Recorder<'_>) -> Option<Message> {
        let request = self.requests.handshake(plan.revision, plan.capabilities);
        if !self.is_stdio() {
            return self.exchange(request, &[], self.timeout, run).await;
        }
        let era = plan.revision.era();
        let startup = Startup {
            wait_policy: plan.wait_policy,
            era,
            next_messages: self.messages_after_handshake(era),
            is_behind_launcher: self.is_behind_launcher,
            closing_draw: random_fraction(),
        };
        let reply = self.watched_exchange(request, startup, run).await;
        if run.iter().any(|event| matches!(event, Event::StdinClosed)) {
            return None;
        }
        reply
    }

    fn messages_after_handshake(&self, era: Era) -> Vec<Message> {
        let list = self
            .requests
            .tools_list(IDS_AHEAD.start + self.requests.last_id());
        match era {
            Era::Legacy => vec![requests::notification(mcp::INITIALIZED), list],
            Era::Modern => vec![list],
        }
    }

    /// Sends `notifications/initialized`, unless it was sent ahead.
    async fn confirm(&mut self, run: &mut Recorder<'_>) {
        let initialized = requests::notification(mcp::INITIALIZED);
        let was_sent_ahead = run
            .sent_ahead()
            .any(|message| message.method() == Some(mcp::INITIALIZED));
        if was_sent_ahead {
            run.push(Event::Sent(initialized));
        } else {
            self.send(&initialized, run).await;
        }
        self.just_notified = true;
    }

    /// Each line ends as a header does, so that a server that expects headers can pass over it.
    fn send_lines_first(&mut self, plan: HandshakePlan, run: &mut Recorder) {
        let Wire::Stdio(wire) = &mut self.wire else {
            return;
        };
        let params = requests::initialize_params(plan.revision, plan.capabilities);
        for id in IDS_AHEAD.take(LINES_FIRST) {
            let line = requests::request(id, mcp::INITIALIZE, params.clone());
            wire.send_bytes(format!("{}\r\n", line.text()).as_bytes());
            run.push(Event::SentAhead(line));
        }
    }
}

/// A client that does not look the version up may still compare it, as text, to tell the era.
fn takes_odd_version(puts_up_with: &[Lapse], reply: &Message) -> bool {
    let version = reply
        .result()
        .and_then(|result| result["protocolVersion"].as_str());
    let lapse = match version {
        None => return false,
        Some(version) if version < Revision::MODERN.as_str() => Lapse::UnknownVersion,
        Some(_) => Lapse::AnyVersion,
    };
    puts_up_with.contains(&lapse)
}

/// A process that has just refused one handshake is running, so the next one needs no time for a
/// start.
fn wait_policy_after_refusal(first: WaitPolicy, now: Duration) -> WaitPolicy {
    match first {
        WaitPolicy::GiveUpAfter(usual) | WaitPolicy::UnlessIdleAfter(usual) => {
            WaitPolicy::GiveUpAfter(now + usual)
        }
        _ => WaitPolicy::GiveUpAfter(now),
    }
}

/// From 0 to 1.
fn random_fraction() -> Option<f64> {
    let random = generate::<[u8; 4]>(&SystemRandom::new()).ok()?;
    Some(f64::from(u32::from_ne_bytes(random.expose())) / f64::from(u32::MAX))
}
