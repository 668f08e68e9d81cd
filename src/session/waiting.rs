//! Waits for the reply to one request, and answers what the server asks in the meantime.

use std::time::Duration;

use tokio::time::Instant;

use super::{
    Session,
    patience::{Awaited, Patience, Watch},
};
use crate::{
    base::limits::Limit,
    evidence::{Activity, Event, Flaw, ProcessState, Run, Wait},
    mcp::{self, Message, requests},
    wire::{Next, Wire, stdio::StdioWire},
};

/// How long the right reply may still take once something that looks like it has gone astray.
const DOUBT: Duration = Duration::from_millis(600);
/// What is added to a short wait, once, for a server that may still be at work on the reply.
const STILL_AT_WORK: Duration = Duration::from_millis(1200);
const TICK: Duration = Duration::from_millis(100);

impl Session<'_> {
    /// Sends any request, and waits at most `wait` for its reply.
    pub async fn exchange(
        &mut self,
        request: &Message,
        mirrored: &[(String, String)],
        wait: Duration,
        run: &mut Run,
    ) -> Option<Message> {
        if run.death().is_some() {
            return None;
        }
        let deadline = Instant::now() + wait;
        self.console.progress(&format!("the reply to {}", request.method().unwrap_or_default()));
        self.wire.send(run, request, mirrored, deadline).await;
        let how = if wait < self.timeout { Wait::Short } else { Wait::Full };
        self.await_reply(request, (deadline, how), None, run).await
    }

    /// Sends an opening. On stdio the process is watched while it is silent.
    pub(super) async fn first_exchange(
        &mut self,
        request: &Message,
        patience: Patience,
        awaited: Awaited,
        run: &mut Run,
    ) -> Option<Message> {
        let Wire::Stdio(_) = self.wire else { return self.exchange(request, &[], self.timeout, run).await };
        let deadline = Instant::now() + self.timeout;
        let watch = Watch::new(patience, awaited, deadline);
        self.console.progress(&format!("the server to start and answer {}", request.method().unwrap_or_default()));
        self.send(request, &[], run).await;
        self.await_reply(request, (deadline, Wait::Full), Some(watch), run).await
    }

    async fn await_reply(
        &mut self,
        request: &Message,
        limit: (Instant, Wait),
        mut watch: Option<Watch>,
        run: &mut Run,
    ) -> Option<Message> {
        let (mut deadline, mut how) = limit;
        let (mut misaddressed, mut seen) = (None, run.events.len());
        let (mut is_in_doubt, mut may_extend) = (false, request.id().is_some_and(|id| id == 0));
        let mut time_lost = self.console.time_lost();
        loop {
            let wake = watch.as_ref().map_or_else(|| deadline.min(Instant::now() + TICK), |watch| watch.next_look(run));
            let next = self.wire.next(run, wake).await;
            match &next {
                Next::Message(reply) if reply.is_response() && reply.id_key() == request.id_key() => {
                    self.just_notified = false;
                    return Some(reply.clone());
                }
                Next::Message(reply) if run.is_answer_ahead(reply) => {}
                Next::Message(reply) if reply.is_response() && self.may_be_meant(reply) => {
                    misaddressed = Some(reply.clone())
                }
                Next::Message(message) => self.attend_to(message, run).await,
                Next::Ended => return self.ended(misaddressed, run),
                Next::TimedOut => {}
            }
            let newly_lost = self.console.time_lost().saturating_sub(time_lost);
            time_lost += newly_lost;
            match (&mut watch, &self.wire) {
                (Some(watch), _) => watch.make_up_for(newly_lost),
                (None, Wire::Stdio(_)) => deadline += newly_lost,
                (None, Wire::Http(_)) => {}
            }
            let mut has_strayed = false;
            for timed in run.events.iter().skip(seen).filter(|timed| is_stray_reply(&timed.event, request)) {
                match (&timed.event, &mut watch) {
                    (Event::ReplyOnStderr(_), Some(watch)) => watch.note_reply_on_stderr(),
                    _ => has_strayed = true,
                }
            }
            seen = run.events.len();
            if (has_strayed || misaddressed.is_some()) && !is_in_doubt && Instant::now() + DOUBT < deadline {
                (deadline, how, watch) = (Instant::now() + DOUBT, Wait::Short, None);
                (is_in_doubt, may_extend) = (true, true);
            }
            if how == Wait::Short
                && Instant::now() >= deadline
                && std::mem::take(&mut may_extend)
                && self.may_be_at_work()
            {
                deadline += STILL_AT_WORK;
            }
            if run.is_flooded() {
                run.push(Event::LimitExceeded(Limit::UnaskedMessages));
                return None;
            }
            match (&mut watch, &mut self.wire) {
                (Some(watch), Wire::Stdio(wire)) if Instant::now() >= wake => {
                    watch.look(wire, run).await.then_some(())?;
                }
                (None, wire) if Instant::now() >= deadline => {
                    if let Wire::Stdio(wire) = wire {
                        wire.settle(run);
                        run.push(Event::Observed(look_now(wire)));
                    }
                    run.push(Event::GaveUp(how));
                    return misaddressed;
                }
                _ => {}
            }
        }
    }

    /// Listens until the server says that its tools have changed, or until `wait` is over.
    pub(super) async fn await_change(&mut self, wait: Duration, run: &mut Run) {
        let deadline = Instant::now() + wait;
        while !self.tools_changed
            && let Next::Message(message) = self.wire.next(run, deadline).await
        {
            self.attend_to(&message, run).await;
        }
    }

    fn may_be_at_work(&mut self) -> bool {
        let Wire::Stdio(wire) = &mut self.wire else { return false };
        look_now(wire).activity != Some(Activity::Idle)
    }

    /// Whether a response with another id may yet be meant for the latest request.
    fn may_be_meant(&self, reply: &Message) -> bool {
        match reply.id_key() {
            None => !(self.just_notified && matches!(self.wire, Wire::Stdio(_))),
            // The reply to id 0 may simply be late.
            Some(id) => id != "0" || self.last_id <= 2,
        }
    }

    async fn attend_to(&mut self, message: &Message, run: &mut Run) {
        self.tools_changed |= message.method() == Some(mcp::TOOLS_CHANGED);
        if message.is_request() {
            self.send(&requests::answer(message), &[], run).await;
        }
    }

    fn ended(&mut self, misaddressed: Option<Message>, run: &mut Run) -> Option<Message> {
        // Whether a dead server ever read the request tells a crash at start from one that the request caused.
        if let Wire::Stdio(wire) = &mut self.wire
            && run.death().is_some()
            && run.sent_ahead().next().is_none()
        {
            run.push(Event::Observed(wire.observe()));
        }
        misaddressed
    }
}

/// What the process is doing at this moment. A single look would count all its work since the one before.
fn look_now(wire: &mut StdioWire) -> ProcessState {
    wire.observe();
    wire.observe()
}

fn is_stray_reply(event: &Event, request: &Message) -> bool {
    match event {
        Event::ReplyOnStderr(reply) => reply.id_key() == request.id_key(),
        Event::Malformed(malformed) => malformed.flaw == Flaw::BrokenJson || malformed.is_bare_result(),
        _ => false,
    }
}
