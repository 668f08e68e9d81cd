//! The runs of a stdio server that has not answered any handshake in time.

use std::time::Duration;

use serde_json::Value;

use super::{
    Conversation, Event, Exchange, FramingError, Malformed, Observations, Purpose, Run, Wait,
    flush::LateReplies, prompt::Question,
};
use crate::mcp::Era;

/// How long clients wait for the answer to `server/discover`, which healthy older servers never
/// give.
pub(crate) const PROBE_WAIT: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub(crate) struct Silence {
    /// The replies that came only after stdin was closed.
    pub late: LateReplies,
    /// The question at which two processes waited for a person.
    pub prompt: Option<Question>,
    /// The evidence shows why: a reply went astray, the server speaks HTTP, or it cannot get a
    /// lock.
    pub is_explained: bool,
    /// False if the server is known never to have read its stdin.
    pub was_read: bool,
    /// It read the request, and then listened to its stdin no more.
    pub has_stopped_reading: bool,
    /// It read the request, and then waited for nothing but more input.
    pub went_idle: bool,
    /// The eras whose handshake has had the whole timeout, undisturbed.
    pub timed_out: Vec<Era>,
    /// How long after its start the server read the request, at most.
    pub read_at: Duration,
}

impl Silence {
    /// `None` if the server answered in time, died, or has not been started.
    pub(crate) fn read(seen: &Observations) -> Option<Self> {
        let runs: Vec<&Conversation> = seen.stdio_runs().collect();
        if !runs.iter().all(|conversation| is_silent(conversation)) {
            return None;
        }
        let first = runs.first()?.run;
        let timed_out = seen.handshakes.iter().filter(|handshake| {
            handshake
                .exchange
                .iter()
                .any(|event| matches!(event, Event::GaveUp(Wait::Full)))
        });
        let mut prompts = runs
            .iter()
            .filter_map(|conversation| conversation.run.prompt());
        Some(Self {
            late: LateReplies::read(&runs),
            prompt: prompts.nth(1),
            is_explained: runs
                .iter()
                .any(|conversation| is_explained(conversation.run)),
            was_read: first
                .observed()
                .is_none_or(|state| state.read_request != Some(false)),
            has_stopped_reading: first
                .observed()
                .is_some_and(|state| state.has_stopped_reading),
            went_idle: runs.iter().all(|conversation| conversation.run.went_idle()),
            timed_out: timed_out.map(|handshake| handshake.era).collect(),
            read_at: first
                .time_of(shows_request_read)
                .or(first.stopped_waiting_at())
                .unwrap_or_default(),
        })
    }

    /// Whether a handshake that the server does answer has gone unanswered for the whole timeout.
    pub(crate) fn has_missed_timeout(&self) -> bool {
        self.late
            .iter()
            .any(|late| self.timed_out.contains(&late.revision.era()))
    }
}

fn is_silent(conversation: &Conversation) -> bool {
    let Some(waited) = conversation.run.stopped_waiting_at() else {
        return false;
    };
    conversation
        .exchanges
        .first()
        .and_then(|exchange| exchange.replied_at)
        .is_none_or(|replied| replied > waited)
}

fn shows_request_read(event: &Event) -> bool {
    matches!(event, Event::Observed(state) if state.read_request == Some(true))
}

fn is_explained(run: &Run) -> bool {
    run.iter().any(explains_silence) || run.observed().is_some_and(|state| state.is_deadlocked())
}

fn explains_silence(event: &Event) -> bool {
    match event {
        Event::ReplyOnStderr(_) | Event::ServesHttp(_) | Event::LimitExceeded(_) => true,
        Event::Malformed(line) => {
            matches!(
                line.error,
                FramingError::BrokenJson | FramingError::LengthHeader
            ) || line.is_bare_result()
        }
        _ => false,
    }
}

impl Observations<'_> {
    /// Whether the handshake was answered behind a `Content-Length` header, and only so. A server
    /// that reads lines may complain about the header, or take the body for its last line once
    /// stdin has closed, and neither counts.
    pub(crate) fn answers_framed(&self) -> bool {
        let is_answered = self
            .made_for(Purpose::OtherFraming)
            .filter_map(|conversation| conversation.exchanges.first())
            .any(is_answered_before_finish);
        is_answered && !self.answers_lines()
    }

    /// Whether any process answered a line that was sent ahead.
    pub(crate) fn answers_lines(&self) -> bool {
        self.runs.iter().any(Run::has_answered_ahead)
    }
}

impl Run {
    /// When the server first stopped being left to answer in its own time.
    pub(crate) fn stopped_waiting_at(&self) -> Option<Duration> {
        self.time_of(|event| matches!(event, Event::StdinClosed | Event::GaveUp(_)))
    }
}

impl Malformed {
    /// Whether it is the answer to a handshake or a call, with no JSON-RPC envelope around it.
    pub(crate) fn is_bare_result(&self) -> bool {
        if self.error != FramingError::Noise || !self.text.starts_with('{') {
            return false;
        }
        let Ok(json) = serde_json::from_str::<Value>(&self.text) else {
            return false;
        };
        looks_like_result(&json) || looks_like_result(&json["result"])
    }
}

fn is_answered_before_finish(exchange: &Exchange) -> bool {
    let finished_at = exchange
        .run
        .time_of(|event| matches!(event, Event::Finished));
    let is_in_time = exchange
        .replied_at
        .is_some_and(|at| finished_at.is_none_or(|finished_at| at < finished_at));
    is_in_time
        && exchange
            .reply
            .is_some_and(|reply| reply.id_key() == exchange.request.id_key())
}

fn looks_like_result(json: &Value) -> bool {
    json["content"].is_array()
        || json.get("serverInfo").is_some()
        || json.get("supportedVersions").is_some()
}
