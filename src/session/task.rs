//! Waits for a call that the server runs as a task. The two eras have different designs for that.

use std::{collections::HashSet, time::Duration};

use serde_json::{Map, Value, json};
use tokio::time::Instant;

use super::Session;
use crate::{
    evidence::{Event, Wait, step::StepEvent},
    mcp::{self, Message, RequestBody, TaskUse, Tool},
    wire::Recorder,
};

/// The pause between two polls if the server suggests none, and the least that it may suggest.
const USUAL_PAUSE: Duration = Duration::from_millis(100);
const SHORTEST_PAUSE: Duration = Duration::from_millis(10);

/// How the wait for a task ended.
enum Ending {
    /// With a reply's `result` or `error`, by that name.
    Finished(&'static str, Value),
    Cancelled,
    /// The last poll shows why.
    Unfinished,
}

impl Session<'_> {
    /// A legacy client asks for a task in the call, and only if both the server and the tool say
    /// that it can run as one.
    pub(super) fn ask_for_task(&self, call: &mut RequestBody, tool: &Tool) {
        if !self.steps.follows_task() || !self.offers_tasks {
            return;
        }
        let is_optional = tool.json()["execution"]["taskSupport"] == "optional";
        if tool.needs_task() || is_optional && self.steps.tasks == TaskUse::Preferred {
            call.params["task"] = json!({});
        }
    }

    /// What the call that got `reply` came to. That is `reply` itself, unless it starts a task.
    pub(super) async fn follow_task(
        &mut self,
        reply: Message,
        run: &mut Recorder<'_>,
    ) -> Option<Message> {
        let Some(task) = reply.result().and_then(started_task) else {
            return Some(reply);
        };
        let outcome = match self.await_task(task.clone(), run).await {
            Ending::Finished(member, value) => Some(Message::from_json(
                json!({"jsonrpc": "2.0", "id": reply.id(), member: value}),
            )),
            Ending::Cancelled => return None,
            Ending::Unfinished => None,
        };
        run.push(Event::Step(StepEvent::TaskEnded(outcome.clone())));
        outcome
    }

    async fn await_task(&mut self, mut task: Value, run: &mut Recorder<'_>) -> Ending {
        let id = json!({"taskId": task["taskId"]});
        let cancel_at = self.steps.cancel_at();
        let deadline = cancel_at.unwrap_or(Instant::now() + self.timeout);
        let mut answered = HashSet::new();
        loop {
            if task["status"] == "working" || !answered.is_empty() {
                self.monitor.progress("a task");
                let left = deadline.saturating_duration_since(Instant::now());
                self.stay_connected(pause(&task).min(left), run).await;
            }
            let Some(state) = self.ask_of_task(mcp::TASKS_GET, id.clone(), run).await else {
                return Ending::Unfinished;
            };
            task = state;
            let is_modern = self.requests.is_modern();
            match task["status"].as_str() {
                Some("working") => {}
                Some("input_required") if is_modern => {
                    if self.give_input(&task, &mut answered, run).await.is_none() {
                        return Ending::Unfinished;
                    }
                }
                Some("completed" | "failed") if is_modern => return outcome_in(task),
                // In the legacy era the wait for the result also brings the server's questions.
                Some("input_required" | "completed" | "failed") => {
                    return self.fetch_result(id, run).await;
                }
                _ => return Ending::Unfinished,
            }
            if Instant::now() < deadline {
                continue;
            }
            if cancel_at.is_some() {
                return self.cancel_task(id, run).await;
            }
            run.push(Event::GaveUp(Wait::Full));
            return Ending::Unfinished;
        }
    }

    /// Answers the requests of a modern task whose keys are not among those `answered` before.
    async fn give_input(
        &mut self,
        task: &Value,
        answered: &mut HashSet<String>,
        run: &mut Recorder<'_>,
    ) -> Option<()> {
        let mut responses = Map::new();
        for (key, request) in task["inputRequests"].as_object()? {
            if answered.insert(key.clone()) {
                responses.insert(key.clone(), self.input_for(request, run)?);
            }
        }
        if answered.is_empty() {
            return None;
        }
        if !responses.is_empty() {
            let params = json!({"taskId": task["taskId"], "inputResponses": responses});
            self.ask_of_task(mcp::TASKS_UPDATE, params, run).await?;
        }
        Some(())
    }

    async fn fetch_result(&mut self, id: Value, run: &mut Recorder<'_>) -> Ending {
        let request = self.requests.next(mcp::TASKS_RESULT, id, &Map::new());
        match self.exchange(request, &[], self.timeout, run).await {
            Some(reply) => outcome_in(reply.json().clone()),
            None => Ending::Unfinished,
        }
    }

    async fn cancel_task(&mut self, id: Value, run: &mut Recorder<'_>) -> Ending {
        if self.ask_of_task(mcp::TASKS_CANCEL, id, run).await.is_none() {
            return Ending::Unfinished;
        }
        self.confirm_cancellation(run).await;
        Ending::Cancelled
    }

    /// The result, unless the request was refused or went unanswered.
    async fn ask_of_task(
        &mut self,
        method: &str,
        params: Value,
        run: &mut Recorder<'_>,
    ) -> Option<Value> {
        let request = self.requests.next(method, params, &Map::new());
        let reply = self.exchange(request, &[], self.timeout, run).await?;
        reply.result().cloned()
    }
}

fn started_task(result: &Value) -> Option<&Value> {
    if result["resultType"] == "task" {
        Some(result)
    } else if mcp::result::is_legacy_task(result) {
        result.get("task")
    } else {
        None
    }
}

fn pause(task: &Value) -> Duration {
    let suggested = task["pollIntervalMs"]
        .as_u64()
        .or(task["pollInterval"].as_u64());
    suggested.map_or(USUAL_PAUSE, |millis| {
        Duration::from_millis(millis).max(SHORTEST_PAUSE)
    })
}

/// `holder` is a modern task, or the reply to a legacy `tasks/result`.
fn outcome_in(mut holder: Value) -> Ending {
    let is_modern_task = holder.get("taskId").is_some();
    if let Some(Value::Object(mut result)) = holder.get_mut("result").map(Value::take) {
        // A result inside a task need not say what the task's status already does.
        if is_modern_task {
            result.entry("resultType").or_insert("complete".into());
        }
        return Ending::Finished("result", result.into());
    }
    match holder.get_mut("error").map(Value::take) {
        Some(error) if error.is_object() => Ending::Finished("error", error),
        _ => Ending::Unfinished,
    }
}
