//! What the client does for a step of a test file: it answers as scripted, cancels, and saves
//! values.

use std::{borrow::Cow, collections::VecDeque, sync::Arc, time::Duration};

use serde_json::{Value, json};
use tokio::time::Instant;

use super::Session;
use crate::{
    evidence::{
        Conversation, Event, Run,
        step::{self, StepEvent},
    },
    mcp::{
        self, Message, Operation, TaskUse, requests,
        step::{
            Step,
            template::{self, Values},
        },
    },
    wire::{Next, Recorder, Wire},
};

/// How long a server is watched after a cancellation, so that a crash is laid to that step.
const AFTER_CANCELLING: Duration = Duration::from_millis(100);
/// The reply to a request that was cancelled longer ago is taken for one with a wrong id.
const MOST_CANCELLED: usize = 1024;
const RELATED_TASK: &str = "io.modelcontextprotocol/related-task";

/// What a session remembers of a test's steps.
#[derive(Debug, Default)]
pub(super) struct Steps {
    saved: Values,
    /// The ids of cancelled requests, whose replies may still come.
    cancelled: VecDeque<String>,
    open: Option<OpenStep>,
    /// That of the latest operation, whether or not it is a step.
    pub(super) tasks: TaskUse,
}

#[derive(Debug)]
struct OpenStep {
    step: Arc<Step>,
    /// Indices into the step's answers.
    unused_answers: Vec<usize>,
    cancel_at: Option<Instant>,
}

impl Steps {
    pub(super) fn begin(&mut self, operation: &Operation) {
        self.tasks = operation.task_use();
        self.open = operation.step.clone().map(|step| OpenStep {
            unused_answers: (0..step.answers.len()).collect(),
            cancel_at: step.cancel_after.map(|time| Instant::now() + time),
            step,
        });
    }

    /// `record` has the events of the step, and no others.
    pub(super) fn end(&mut self, record: &Run) {
        let Some(open) = self.open.take().filter(|open| !open.step.saves.is_empty()) else {
            return;
        };
        let Some(reply) = step::reply(&Conversation::new(record).exchanges) else {
            return;
        };
        for save in &open.step.saves {
            if let Some(value) = save.take_from(&reply) {
                self.saved.insert(save.name.clone(), value);
            }
        }
    }

    /// A client ignores the reply to a request that it has cancelled.
    pub(super) fn disregard_late_replies(&self, run: &mut Run) {
        for id in &self.cancelled {
            run.disregard_reply_to(id);
        }
    }

    pub(super) fn follows_task(&self) -> bool {
        self.tasks != TaskUse::Never
    }

    pub(super) fn cancel_at(&self) -> Option<Instant> {
        self.open.as_ref()?.cancel_at
    }

    pub(super) fn unused_answers(&self) -> usize {
        self.open
            .as_ref()
            .map_or(0, |open| open.unused_answers.len())
    }

    /// Uses up the first answer that fits `request`.
    fn answer(&mut self, request: &Value, run: &mut Recorder) -> Option<Value> {
        let open = self.open.as_mut()?;
        let answers = &open.step.answers;
        let fitting = |index: &usize| answers[*index].fits(request);
        let position = open.unused_answers.iter().position(fitting)?;
        let answer = open.unused_answers.remove(position);
        let mut result = answers[answer].result.clone();
        if let Some(task) = request["params"]["_meta"].get(RELATED_TASK) {
            result["_meta"] = json!({RELATED_TASK: task});
        }
        let request = request.clone();
        run.push(Event::Step(StepEvent::Answered { answer, request }));
        Some(result)
    }
}

impl Session<'_> {
    /// `operation` with the values that earlier steps have saved in place of their names.
    pub(crate) fn fill<'o>(&self, operation: &'o Operation) -> Cow<'o, Operation> {
        template::filled(operation, &self.steps.saved)
    }

    /// The result for a request of the server's. `None` if it can only be refused.
    pub(super) fn input_for(&mut self, request: &Value, run: &mut Recorder) -> Option<Value> {
        self.steps
            .answer(request, run)
            .or_else(|| requests::unattended(request["method"].as_str()?, &self.roots))
    }

    /// One round of an operation. It is cancelled if it is still open when its step says so.
    pub(super) async fn round(
        &mut self,
        request: Message,
        mirrored: &[(String, String)],
        run: &mut Recorder<'_>,
    ) -> Option<Message> {
        let Some(cancel_at) = self.steps.cancel_at() else {
            return self.exchange(request, mirrored, self.timeout, run).await;
        };
        self.monitor.progress("the moment to cancel");
        let deadline = cancel_at + self.timeout;
        self.wire.send(run, &request, mirrored, deadline).await;
        loop {
            match self.receive(cancel_at, run).await {
                Next::Message(reply) if reply.answers(&request) => return Some(reply),
                Next::Message(_) => {}
                Next::Ended => return None,
                Next::TimedOut => break,
            }
        }
        self.cancel(&request, run).await;
        None
    }

    async fn cancel(&mut self, request: &Message, run: &mut Recorder<'_>) {
        match &mut self.wire {
            Wire::Http(wire) if self.requests.is_modern() => wire.close_latest_response(),
            _ => {
                let params = json!({"requestId": request.id(), "reason": "Cancelled by a test"});
                let notice = json!({"jsonrpc": "2.0", "method": mcp::CANCELLED, "params": params});
                self.send(&Message::from_json(notice), run).await;
            }
        }
        let cancelled = &mut self.steps.cancelled;
        cancelled.extend(request.id_key().map(String::from));
        cancelled.drain(..cancelled.len().saturating_sub(MOST_CANCELLED));
        self.confirm_cancellation(run).await;
    }

    /// Records the cancellation, unless the server does not outlive it.
    pub(super) async fn confirm_cancellation(&mut self, run: &mut Recorder<'_>) {
        self.stay_connected(AFTER_CANCELLING, run).await;
        if !self.has_exited {
            run.push(Event::Step(StepEvent::Cancelled));
        }
    }
}
