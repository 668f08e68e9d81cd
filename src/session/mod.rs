//! One MCP conversation, held as an ordinary client would hold it.

mod lists;
pub mod patience;
mod side_port;
mod waiting;

pub use patience::Patience;

use std::time::Duration;

use serde_json::{Map, Value, json};
use tokio::time::Instant;

use crate::{
    engine::{Console, Lists, RunPlan, call::Prepared},
    evidence::{Answer, Carrier, Event, Run, Sender},
    mcp::{self, Era, Inspection, Message, Revision, requests},
    session::patience::Awaited,
    target::{Launch, Target},
    wire::{Wire, http::HttpWire, stdio::StdioWire},
};

/// How often one call may come back asking for more input.
const MOST_ROUNDS: usize = 8;
/// Requests that are sent ahead are numbered from here, far from those of the conversation.
const FIRST_ID_AHEAD: i64 = 900_000;
/// How many plain lines go before a framed request. With several, one slow answer cannot pass for none.
const LINES_FIRST: i64 = 3;
/// How long the log of a failed call is still read.
const LATE_LOG: Duration = Duration::from_millis(50);

pub struct Session<'c> {
    wire: Wire,
    console: &'c dyn Console,
    timeout: Duration,
    /// What `timeout` becomes once the handshake is agreed.
    request_timeout: Duration,
    capabilities: requests::Capabilities,
    /// Added to each request, once the conversation is modern.
    meta: Option<Value>,
    /// It has the user's own members of `_meta`.
    inspection: Option<Inspection>,
    last_id: i64,
    /// The tools that the user has named. With any, the list is asked for even if the server declares none.
    expected_tools: Vec<String>,
    is_launcher: bool,
    /// Whether a notification was sent since the last reply. A response without an id is then its answer.
    just_notified: bool,
    /// Whether the server has announced a change of its tools since this was last reset.
    tools_changed: bool,
}

/// What the user asked and permitted, as far as a conversation needs to know.
pub struct Settings {
    /// What to spawn, if the target is a command that may be started.
    pub launch: Option<Launch>,
    pub allowed_hosts: Vec<String>,
    pub handshake_timeout: Duration,
    pub request_timeout: Duration,
    pub inspection: Option<Inspection>,
    pub expected_tools: Vec<String>,
}

impl<'c> Session<'c> {
    /// Starts the server or prepares to contact it. The run says why, if there is no session.
    pub fn start(plan: &RunPlan, target: &Target, settings: Settings, console: &'c dyn Console) -> (Option<Self>, Run) {
        let mut run = Run::new(plan.purpose, Sender::Mcptriage, plan.carrier);
        let wire = match plan.carrier {
            Carrier::Stdio => {
                let wire = settings.launch.and_then(|launch| StdioWire::spawn(&launch, &mut run));
                wire.map(|wire| Wire::Stdio(Box::new(wire)))
            }
            _ => HttpWire::new(target, &settings.allowed_hosts).map(|wire| Wire::Http(Box::new(wire))),
        };
        let launchers = ["npx", "npm", "pnpm", "bunx", "uvx", "uv", "pipx", "docker", "podman", "cmd", "wsl", "ssh"];
        let session = wire.map(|wire| Self {
            wire,
            console,
            timeout: settings.handshake_timeout,
            request_timeout: settings.request_timeout,
            capabilities: plan.capabilities,
            meta: None,
            inspection: settings.inspection,
            last_id: 0,
            expected_tools: settings.expected_tools,
            is_launcher: target.launch().is_some_and(|launch| launchers.contains(&launch.program_name().as_str())),
            just_notified: false,
            tools_changed: false,
        });
        (session, run)
    }

    /// Opens and lists as the plan says. Returns the result of the opening that was agreed, if the server is still there.
    pub async fn converse(&mut self, plan: &RunPlan, run: &mut Run) -> Option<Message> {
        if plan.has_lines_first {
            self.send_lines_first(plan.revision, run);
        }
        let (mut era, mut reply) = (plan.revision.era(), self.open(plan.revision, plan.patience, run).await?);
        if let Some(fallback) = plan.fallback.filter(|_| reply.error().is_some()) {
            let usual = match plan.patience {
                Patience::GiveUpAfter(usual) | Patience::UnlessIdleAfter(usual) => usual,
                _ => Duration::ZERO,
            };
            let patience = Patience::GiveUpAfter(run.elapsed() + usual);
            (era, reply) = (fallback.era(), self.open(fallback, patience, run).await?);
        }
        if !matches!(Answer::read(era, Some(&reply)), Answer::Agreed(_)) {
            return None;
        }
        self.timeout = self.request_timeout;
        if era == Era::Legacy {
            self.confirm_handshake(run).await;
            self.just_notified = true;
        }
        if plan.lists != Lists::Nothing {
            self.list(&reply.result()?["capabilities"], plan.lists, run).await?;
        }
        Some(reply)
    }

    /// Makes one call, with its further rounds, and returns the last reply.
    pub async fn call(&mut self, call: &Prepared, run: &mut Run) -> Option<Message> {
        let params = json!({"name": call.tool, "arguments": call.arguments});
        let reply = self.ask_in_rounds(mcp::TOOLS_CALL, params, &call.mirrored, run).await?;
        // The cause of an error is often on stderr, which is another pipe and may be read after the reply.
        if reply.result().is_none_or(|result| result["isError"] == true) && matches!(self.wire, Wire::Stdio(_)) {
            self.wire.next(run, Instant::now() + LATE_LOG).await;
        }
        Some(reply)
    }

    /// Sends the one request of `inspect`, through all its pages or rounds.
    pub async fn inspect(&mut self, inspection: &Inspection, run: &mut Run) {
        match mcp::List::of(&inspection.method) {
            Some(list) => _ = self.walk(list.method, None, run).await,
            None => _ = self.ask_in_rounds(&inspection.method, inspection.params.clone(), &[], run).await,
        }
    }

    /// Sends a request, and sends it again for as long as the server asks for input that can be declined.
    pub async fn ask_in_rounds(
        &mut self,
        method: &str,
        params: Value,
        mirrored: &[(String, String)],
        run: &mut Run,
    ) -> Option<Message> {
        let mut reply = self.ask(method, params.clone(), mirrored, run).await?;
        for _ in 1..MOST_ROUNDS {
            let Some(more) = reply.result().filter(|_| self.meta.is_some()).and_then(further_round) else { break };
            let params = params.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), value.clone()));
            reply = self.ask(method, params.chain(more).collect(), mirrored, run).await?;
        }
        Some(reply)
    }

    /// Sends one request in this conversation's era, and waits for its reply.
    pub async fn ask(
        &mut self,
        method: &str,
        params: Value,
        mirrored: &[(String, String)],
        run: &mut Run,
    ) -> Option<Message> {
        self.last_id += 1;
        let request = self.request(self.last_id, method, params);
        self.exchange(&request, mirrored, self.timeout, run).await
    }

    pub async fn close(self, run: &mut Run) {
        self.wire.close(run).await;
    }

    /// The reply to an opening, unless stdin had to be closed to get it.
    async fn open(&mut self, revision: Revision, patience: Patience, run: &mut Run) -> Option<Message> {
        self.meta = (revision.era() == Era::Modern).then(|| requests::meta(revision, self.capabilities));
        let params =
            if self.meta.is_some() { json!({}) } else { requests::initialize_params(revision, self.capabilities) };
        self.last_id += 1;
        let request = self.request(self.last_id, revision.era().opening(), params);
        let awaited = Awaited {
            era: revision.era(),
            next_messages: self.messages_after_opening(revision.era()),
            is_behind_launcher: self.is_launcher,
        };
        let reply = self.first_exchange(&request, patience, awaited, run).await;
        reply.filter(|_| !run.iter().any(|event| matches!(event, Event::StdinClosed)))
    }

    fn messages_after_opening(&self, era: Era) -> Vec<Message> {
        let list = self.request(FIRST_ID_AHEAD + self.last_id, mcp::TOOLS_LIST, json!({}));
        match era {
            Era::Legacy => vec![requests::notification(mcp::INITIALIZED), list],
            Era::Modern => vec![list],
        }
    }

    async fn confirm_handshake(&mut self, run: &mut Run) {
        let initialized = requests::notification(mcp::INITIALIZED);
        if run.sent_ahead().any(|message| message.method() == Some(mcp::INITIALIZED)) {
            run.push(Event::Sent(initialized));
        } else {
            self.send(&initialized, &[], run).await;
        }
    }

    /// Each line ends as a header does, so that a server that expects headers can pass over it.
    fn send_lines_first(&mut self, revision: Revision, run: &mut Run) {
        let Wire::Stdio(wire) = &mut self.wire else { return };
        for id in FIRST_ID_AHEAD..FIRST_ID_AHEAD + LINES_FIRST {
            let line = requests::request(id, mcp::INITIALIZE, requests::initialize_params(revision, self.capabilities));
            wire.send_bytes(format!("{}\r\n", line.text()).as_bytes());
            run.push(Event::SentAhead(line));
        }
    }

    fn request(&self, id: i64, method: &str, mut params: Value) -> Message {
        let mut meta = self.inspection.as_ref().map(|it| it.meta_for(method)).unwrap_or_default();
        meta.extend(self.meta.as_ref().and_then(Value::as_object).cloned().unwrap_or_default());
        if let Some(params) = params.as_object_mut().filter(|_| !meta.is_empty())
            && let Value::Object(given) = params.entry("_meta").or_insert(json!({}))
        {
            given.extend(meta);
        }
        requests::request(id, method, params)
    }

    async fn send(&mut self, message: &Message, mirrored: &[(String, String)], run: &mut Run) {
        self.wire.send(run, message, mirrored, Instant::now() + self.timeout).await;
    }
}

/// The members that the next round adds. `None` if the result is final, or asks for what cannot be declined.
fn further_round(result: &Value) -> Option<Map<String, Value>> {
    let mut more = Map::new();
    more.extend(
        result
            .get("requestState")
            .filter(|state| state.is_string())
            .map(|state| ("requestState".to_owned(), state.clone())),
    );
    if let Some(asked) = result["inputRequests"].as_object().filter(|asked| !asked.is_empty()) {
        let answer = |(key, request): (&String, &Value)| {
            Some((key.clone(), requests::empty_handed(request["method"].as_str()?)?))
        };
        more.insert("inputResponses".to_owned(), Value::Object(asked.iter().map(answer).collect::<Option<_>>()?));
    }
    (result["resultType"] == "input_required" && !more.is_empty()).then_some(more)
}
