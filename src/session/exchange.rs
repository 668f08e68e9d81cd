//! Sends a request, and runs the wait for its reply against the real wire and the real clock.
//!
//! What to do while waiting is decided in [`super::waiting`], never here.

use std::time::Duration;

use tokio::time::Instant;

use super::{
    Session,
    waiting::{Awaited, Instruction, Observation, ReplyWait, SideEffect, Startup},
};
use crate::{
    evidence::{Event, ProcessState},
    mcp::{self, Message, requests},
    wire::{Next, Recorder, Wire, http::speaks_mcp, stdio::StdioWire},
};

/// How long a port of a silent process gets to answer.
const SIDE_PORT_WAIT: Duration = Duration::from_millis(400);

impl Session<'_> {
    /// Sends a request, and waits at most `limit` for its reply. `mirrored` has the arguments that
    /// HTTP repeats.
    pub(super) async fn exchange(
        &mut self,
        request: Message,
        mirrored: &[(String, String)],
        limit: Duration,
        run: &mut Recorder<'_>,
    ) -> Option<Message> {
        if self.has_exited {
            return None;
        }
        let clock = run.clock();
        let deadline = clock.now() + limit;
        if self.announces_requests {
            let method = request.method().unwrap_or_default();
            self.monitor.progress(&format!("the reply to {method}"));
        }
        self.wire
            .send(run, &request, mirrored, clock.instant(deadline))
            .await;
        let awaited = self.awaited(&request);
        let wait = if limit < self.timeout {
            ReplyWait::short(awaited, deadline, run)
        } else {
            ReplyWait::full(awaited, deadline, run)
        };
        self.await_reply(&request, wait, run).await
    }

    /// Sends a handshake request to a process, which is watched while it is silent.
    pub(super) async fn watched_exchange(
        &mut self,
        request: Message,
        startup: Startup,
        run: &mut Recorder<'_>,
    ) -> Option<Message> {
        let sent_at = run.elapsed();
        let method = request.method().unwrap_or_default();
        self.monitor
            .progress(&format!("the server to start and answer {method}"));
        self.send(&request, run).await;
        let wait = ReplyWait::watching(
            self.awaited(&request),
            startup,
            sent_at,
            sent_at + self.timeout,
            run,
        );
        self.await_reply(&request, wait, run).await
    }

    /// Sends a message, and waits for no reply.
    pub(super) async fn send(&mut self, message: &Message, run: &mut Recorder<'_>) {
        self.wire
            .send(run, message, &[], Instant::now() + self.timeout)
            .await;
    }

    /// The next message. One that is a request has been answered.
    pub(super) async fn receive(&mut self, deadline: Instant, run: &mut Recorder<'_>) -> Next {
        let known_events = run.events.len();
        let next = self.wire.next(run, deadline).await;
        self.has_exited |= run
            .events
            .iter()
            .skip(known_events)
            .any(|timed| matches!(timed.event, Event::Exited(_)));
        if let Next::Message(message) = &next {
            self.attend_to(message, run).await;
        }
        next
    }

    pub(super) async fn attend_to(&mut self, message: &Message, run: &mut Recorder<'_>) {
        self.tools_changed |= message.method() == Some(mcp::TOOLS_CHANGED);
        if message.is_request() {
            let answer = requests::answer(message, self.input_for(message.json(), run));
            self.send(&answer, run).await;
        }
    }

    fn awaited(&self, request: &Message) -> Awaited {
        Awaited {
            request: request.clone(),
            last_id: self.requests.last_id(),
            follows_notification: self.just_notified,
        }
    }

    async fn await_reply(
        &mut self,
        request: &Message,
        wait: ReplyWait,
        run: &mut Recorder<'_>,
    ) -> Option<Message> {
        let reply = self.drive(wait, run).await?;
        if reply.answers(request) {
            self.just_notified = false;
        }
        Some(reply)
    }

    async fn drive(&mut self, mut wait: ReplyWait, run: &mut Recorder<'_>) -> Option<Message> {
        let clock = run.clock();
        let mut made_up_for = self.monitor.time_lost();
        let mut step = wait.begin(clock.now());
        loop {
            for effect in step.effects {
                self.carry_out(effect, run).await;
            }
            let observation = match (step.instruction, &mut self.wire) {
                (Instruction::Finish(reply), _) => return reply,
                (Instruction::Listen(until), _) => {
                    let next = self.receive(clock.instant(until), run).await;
                    let newly_lost = self.monitor.time_lost().saturating_sub(made_up_for);
                    wait.make_up_for(newly_lost, run);
                    made_up_for += newly_lost;
                    Observation::from(next)
                }
                (Instruction::TryHttp(url), _) => try_http(url).await,
                (Instruction::Look, Wire::Stdio(wire)) => Observation::Process {
                    state: wire.observe(),
                    output_at: clock.time_of(wire.last_output()),
                },
                (Instruction::LookAfresh, Wire::Stdio(wire)) => Observation::Process {
                    state: look_afresh(wire),
                    output_at: clock.time_of(wire.last_output()),
                },
                (Instruction::CloseStdin, Wire::Stdio(wire)) => {
                    wire.close_stdin(run).await;
                    Observation::StdinClosed
                }
                // The process is shared, so what it does says nothing about this request.
                (Instruction::Look | Instruction::LookAfresh, Wire::Lane(_)) => {
                    Observation::Process {
                        state: ProcessState::default(),
                        output_at: clock.now(),
                    }
                }
                // These are asked only of a process.
                (
                    Instruction::Look | Instruction::LookAfresh | Instruction::CloseStdin,
                    Wire::Http(_) | Wire::Lane(_),
                ) => Observation::Ended,
            };
            step = wait.step(clock.now(), observation, run);
        }
    }

    async fn carry_out(&mut self, effect: SideEffect, run: &mut Recorder<'_>) {
        match (effect, &mut self.wire) {
            (SideEffect::Record(event), _) => run.push(event),
            (SideEffect::SendAhead(message), Wire::Stdio(wire)) => {
                wire.send(&message);
                run.push(Event::SentAhead(message));
            }
            (SideEffect::Settle, Wire::Stdio(wire)) => wire.settle(run),
            (SideEffect::RecordActivity, Wire::Stdio(wire)) => {
                run.push(Event::Observed(look_afresh(wire)))
            }
            (SideEffect::RecordRemains, Wire::Stdio(wire)) => {
                run.push(Event::Observed(wire.observe()))
            }
            (SideEffect::CloseStdinUnlessHeard, Wire::Stdio(wire)) => {
                if !run.has_received() {
                    wire.close_stdin(run).await;
                }
            }
            // The rest are asked only of a process.
            (_, Wire::Http(_) | Wire::Lane(_)) => {}
        }
    }
}

impl From<Next> for Observation {
    fn from(next: Next) -> Self {
        match next {
            Next::Message(message) => Self::Message(message),
            Next::TimedOut => Self::Silence,
            Next::Ended => Self::Ended,
        }
    }
}

async fn try_http(url: url::Url) -> Observation {
    if speaks_mcp(&url, Instant::now() + SIDE_PORT_WAIT).await {
        return Observation::ServesHttp(url);
    }
    Observation::NoHttpAnswer
}

/// What the process is doing at this moment. A single look would count all its work since the one
/// before.
fn look_afresh(wire: &mut StdioWire) -> ProcessState {
    wire.observe();
    wire.observe()
}
