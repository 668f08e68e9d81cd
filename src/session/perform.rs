//! Carries out one operation. Whether it came to what was expected is for the rules to say.

#[cfg(test)]
mod tests;

use std::time::Duration;

use serde_json::{Map, Value};
use tokio::time::Instant;

use super::Session;
use crate::{
    evidence::{Event, Run, Wait, conform::ACKNOWLEDGED},
    mcp::{
        Due, Expectation, List, Message, Operation, OperationKind, RawOperation, RequestBody, Tool,
    },
    wire::{Next, Recorder, Wire},
};

/// How often one request may come back asking for more input.
const MOST_ROUNDS: usize = 8;
/// How long the log of a failed call is still read.
const LATE_LOG: Duration = Duration::from_millis(50);

impl Session<'_> {
    /// Returns the last reply, or the message that ended a wait. `tool` is the server's entry for
    /// the tool to call.
    ///
    /// No event from before the operation is read, so `run` need not hold them.
    pub(crate) async fn perform(
        &mut self,
        operation: &Operation,
        tool: Option<&Tool>,
        run: &mut Run,
    ) -> Option<Message> {
        self.steps.disregard_late_replies(run);
        self.steps.begin(operation);
        self.requests.declare_tasks(self.steps.follows_task());
        let recorder = &mut Recorder::new(run, self.clock);
        let reply = self.ask(operation, tool, recorder).await;
        self.steps.end(run);
        reply
    }

    async fn ask(
        &mut self,
        operation: &Operation,
        tool: Option<&Tool>,
        run: &mut Recorder<'_>,
    ) -> Option<Message> {
        match &operation.kind {
            OperationKind::CallTool(_) => self.call(operation, tool, run).await,
            OperationKind::ReadResource { .. }
            | OperationKind::GetPrompt { .. }
            | OperationKind::Raw(RawOperation::Request { .. }) => {
                let body = operation.request_body(None)?;
                match List::of(&body.method) {
                    Some(list) => self.walk(list, &operation.meta, run).await,
                    None => self.ask_in_rounds(&body, &operation.meta, run).await,
                }
            }
            OperationKind::Wait(time) => {
                self.stay_connected(*time, run).await;
                None
            }
            OperationKind::Raw(RawOperation::Verbatim { text, due, within }) => {
                let message = Message::verbatim(text);
                self.send(&message, run).await;
                self.listen(*due, Some(&message), *within, run).await
            }
            OperationKind::Raw(RawOperation::Listen { due, within }) => {
                self.listen(*due, None, *within, run).await
            }
            OperationKind::Raw(RawOperation::EndOfInput) => {
                if let Wire::Stdio(wire) = &mut self.wire {
                    wire.close_stdin(run).await;
                }
                None
            }
        }
    }

    async fn call(
        &mut self,
        operation: &Operation,
        tool: Option<&Tool>,
        run: &mut Recorder<'_>,
    ) -> Option<Message> {
        let mut body = operation.request_body(tool)?;
        self.ask_for_task(&mut body, tool?);
        let mut reply = self.ask_in_rounds(&body, &operation.meta, run).await?;
        if self.steps.follows_task() {
            reply = self.follow_task(reply, run).await?;
        }
        let has_failed = reply
            .result()
            .is_none_or(|result| result["isError"] == true);
        let was_to_fail = matches!(operation.expect, Expectation::Error(_));
        // The cause of an error is often on stderr, which is another pipe and may be read after the
        // reply. A lane does not wait for it, since the others would go on calling meanwhile.
        if has_failed && !was_to_fail && matches!(self.wire, Wire::Stdio(_)) {
            self.receive(Instant::now() + LATE_LOG, run).await;
        }
        Some(reply)
    }

    /// Sends a request, and sends it again for as long as the server asks for input that can be
    /// given or declined.
    async fn ask_in_rounds(
        &mut self,
        body: &RequestBody,
        meta: &Map<String, Value>,
        run: &mut Recorder<'_>,
    ) -> Option<Message> {
        let request = self.requests.next(&body.method, body.params.clone(), meta);
        let mut reply = self.round(request, &body.mirrored, run).await?;
        if !self.requests.is_modern() {
            return Some(reply);
        }
        for _ in 1..MOST_ROUNDS + self.steps.unused_answers() {
            let Some(more) = reply
                .result()
                .and_then(|result| further_round(result, |request| self.input_for(request, run)))
            else {
                break;
            };
            let mut params = body.params.as_object().cloned().unwrap_or_default();
            params.extend(more);
            let request = self.requests.next(&body.method, params.into(), meta);
            reply = self.round(request, &body.mirrored, run).await?;
        }
        Some(reply)
    }

    /// The message that is due after `sent`, if it comes in time. No other is taken for it, however
    /// much it looks so.
    async fn listen(
        &mut self,
        due: Due,
        sent: Option<&Message>,
        within: Duration,
        run: &mut Recorder<'_>,
    ) -> Option<Message> {
        if due == Due::Nothing {
            return None;
        }
        let deadline = Instant::now() + within;
        let mut responses = 0;
        while let Next::Message(message) = self.receive(deadline, run).await {
            responses += usize::from(message.is_response());
            let is_due = match due {
                Due::Reply => sent.is_some_and(|request| message.answers(request)),
                Due::Replies(count) => responses == count || message.error().is_some(),
                // On stdio, logs and the like may come first without being part of the
                // subscription.
                Due::Acknowledgement => {
                    message.is_response() || message.method() == Some(ACKNOWLEDGED)
                }
                Due::Nothing | Due::End => false,
            };
            if is_due {
                return Some(message);
            }
        }
        if due == Due::Reply && Instant::now() >= deadline {
            run.push(Event::GaveUp(Wait::Short));
        }
        None
    }

    pub(super) async fn stay_connected(&mut self, time: Duration, run: &mut Recorder<'_>) {
        if self.is_stdio() {
            self.listen(Due::End, None, time, run).await;
            return;
        }
        let deadline = Instant::now() + time;
        if let Wire::Http(wire) = &mut self.wire {
            wire.listen(run, deadline).await;
        }
        // The end of the latest response is not the end of an HTTP conversation.
        while let Next::Message(message) = self.wire.next_unasked(run, deadline).await {
            self.attend_to(&message, run).await;
        }
    }
}

/// The members that the next round adds. `None` if the result is final, or asks for what cannot be
/// declined.
fn further_round(
    result: &Value,
    mut input_for: impl FnMut(&Value) -> Option<Value>,
) -> Option<Map<String, Value>> {
    if result["resultType"] != "input_required" {
        return None;
    }
    let mut more = Map::new();
    if result["requestState"].is_string() {
        more.insert("requestState".to_owned(), result["requestState"].clone());
    }
    let mut responses = Map::new();
    for (key, request) in result["inputRequests"].as_object().into_iter().flatten() {
        responses.insert(key.clone(), input_for(request)?);
    }
    if !responses.is_empty() {
        more.insert("inputResponses".to_owned(), responses.into());
    }
    if more.is_empty() { None } else { Some(more) }
}
