//! The runs of a stdio server that has not answered any opening in time.

use std::time::Duration;

use serde_json::Value;

use super::{Activity, Carrier, Conversation, Event, Flaw, Malformed, Purpose, Run, View};
use crate::mcp::Revision;

/// A reply that follows the closing of stdin this closely may have been caused by it.
const PROMPT: Duration = Duration::from_millis(700);

#[derive(Debug)]
pub struct Silence {
    /// The ordinary runs whose reply came only after stdin was closed.
    pub late: Vec<LateReply>,
    /// When the reply came in the run that closed stdin at once.
    pub immediate: Option<Duration>,
    /// The output shows why: a reply went astray, the server speaks HTTP, or it waits at a prompt.
    pub is_explained: bool,
    /// False if the server is known never to have read its stdin.
    pub was_read: bool,
    /// It read the request, and then waited for nothing but more input.
    pub went_idle: bool,
    /// How long after its start the server read the request, at most.
    pub read_at: Duration,
}

#[derive(Clone, Copy, Debug)]
pub struct LateReply {
    pub revision: Revision,
    pub closed_at: Duration,
    pub replied_at: Duration,
}

impl Silence {
    /// `None` if the server answered in time, died, or has not been started.
    pub fn read(view: &View) -> Option<Self> {
        let runs: Vec<&Conversation> = view.ordinary().filter(|talk| talk.run.carrier == Carrier::Stdio).collect();
        let is_silent = |talk: &&Conversation| {
            let waited = talk.run.time_of(|event| matches!(event, Event::StdinClosed | Event::GaveUp(_)));
            let replied = talk.exchanges.first().and_then(|exchange| exchange.replied_at);
            waited.is_some_and(|waited| replied.is_none_or(|replied| replied > waited))
        };
        let first = runs.first().filter(|_| runs.iter().all(is_silent))?;
        let explains = |event: &Event| match event {
            Event::ReplyOnStderr(_) | Event::ServesHttp(_) | Event::LimitExceeded(_) => true,
            Event::Malformed(line) => {
                matches!(line.flaw, Flaw::BrokenJson | Flaw::LengthHeader) || line.is_bare_result()
            }
            _ => false,
        };
        let has_read = |event: &Event| matches!(event, Event::Observed(state) if state.read_request == Some(true));
        let gave_up = first.run.time_of(|event| matches!(event, Event::StdinClosed | Event::GaveUp(_)));
        Some(Self {
            late: runs.iter().filter_map(|talk| LateReply::read(talk)).collect(),
            immediate: view.made_for(Purpose::CloseAtOnce).find_map(|talk| talk.exchanges.first()?.replied_at),
            is_explained: runs.iter().any(|talk| talk.run.iter().any(explains) || talk.run.prompt().is_some()),
            was_read: first.run.observed().is_none_or(|state| state.read_request != Some(false)),
            went_idle: first.run.observed().is_some_and(|state| state.activity == Some(Activity::Idle)),
            read_at: first.run.time_of(has_read).or(gave_up).unwrap_or_default().min(Duration::from_secs(5)),
        })
    }

    /// The server can answer quickly, yet it held its reply for much longer, until the moment that stdin closed.
    pub fn is_unflushed(&self) -> bool {
        let held = self.late.last().filter(|late| late.is_prompt());
        held.zip(self.immediate).is_some_and(|(held, immediate)| immediate.mul_f32(1.5) < held.closed_at)
    }
}

impl View<'_> {
    /// Whether the opening was answered behind a `Content-Length` header. A server that reads lines may complain
    /// about the header, or take the body for its last line once stdin has closed, and neither counts.
    pub fn answers_framed(&self) -> bool {
        self.made_for(Purpose::OtherFraming).flat_map(|talk| talk.exchanges.first()).any(|exchange| {
            let left = exchange.run.time_of(|event| matches!(event, Event::Finished));
            let is_in_time = exchange.replied_at.is_some_and(|at| left.is_none_or(|left| at < left));
            is_in_time && exchange.reply.is_some_and(|reply| reply.id_key() == exchange.request.id_key())
        })
    }
}

impl Run {
    /// A question for a person, on an unfinished line, from a process that then waited for nothing but input.
    pub fn prompt(&self) -> Option<&Malformed> {
        let closed_at = self.time_of(|event| matches!(event, Event::StdinClosed))?;
        self.observed().filter(|state| state.activity == Some(Activity::Idle))?;
        // A line without its newline is recorded only at the end.
        let mut late = self.events.iter().filter(|timed| timed.at >= closed_at);
        late.find_map(|timed| match &timed.event {
            Event::Malformed(line) if line.text.ends_with(' ') && line.asks() => Some(line),
            _ => None,
        })
    }
}

impl Malformed {
    /// Whether it ends as a prompt does.
    pub fn asks(&self) -> bool {
        self.text.trim_end().ends_with(['?', ':', '>', ')', ']'])
    }

    /// Whether it is the answer to an opening or a call, with no JSON-RPC envelope around it.
    pub fn is_bare_result(&self) -> bool {
        let is_answer = |json: &Value| {
            json["content"].is_array() || ["serverInfo", "supportedVersions"].iter().any(|key| json.get(key).is_some())
        };
        self.flaw == Flaw::Noise
            && self.text.starts_with('{')
            && serde_json::from_str(&self.text).is_ok_and(|json: Value| is_answer(&json) || is_answer(&json["result"]))
    }
}

impl LateReply {
    fn read(talk: &Conversation) -> Option<Self> {
        let opening = talk.openings().next()?;
        let closed_at = talk.run.time_of(|event| matches!(event, Event::StdinClosed))?;
        Some(Self { revision: opening.asked()?, closed_at, replied_at: opening.exchange.replied_at? })
    }

    pub fn delay(&self) -> Duration {
        self.replied_at.saturating_sub(self.closed_at)
    }

    pub fn is_prompt(&self) -> bool {
        self.delay() < PROMPT
    }
}
