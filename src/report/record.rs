//! The parts of a report that record what took place: when, with which software, and what was said.

use serde_json::Value;

use super::{
    Id, Invocation, OtherDefinitions, Outcome, Run, Software, Step,
    build::{LINE_CHARS, NAME_CHARS, milliseconds},
};
use crate::{
    evidence::{Conversation, Exchange, Purpose, Sender, http::HttpEvent},
    mcp::{self, List, Message},
    policy::Mode,
    redact::Redactor,
    rules::{View, auth::is_correlation_id, tools::baseline::definitions},
    target::Endpoint,
};

/// A recording can be of any length, and its latest part is the one that was asked about.
const MOST_RUNS: usize = 20;
const STEPS_AT_EACH_END: usize = 50;

pub(crate) fn started(view: &View) -> Option<String> {
    let time = jiff::Timestamp::try_from(view.runs.first()?.started?).ok()?;
    Some(format!("{time:.0}"))
}

pub(crate) fn software(view: &View, redactor: &Redactor) -> Vec<Software> {
    let client = view
        .exchanges()
        .filter(|exchange| exchange.run.sender == Sender::Client)
        .find_map(|exchange| name_and_version(client_info(exchange.request)));
    let server = view
        .handshakes
        .iter()
        .find_map(|handshake| name_and_version(handshake.server_info()));
    let sdk = view.launch.sdk().map(|sdk| (&*sdk.name, &*sdk.version));
    let runtime = view
        .launch
        .runtime()
        .map(|runtime| (&*runtime.name, &*runtime.version));

    let mut software = Vec::new();
    for (role, known) in [
        ("client", client),
        ("server", server),
        ("SDK", sdk),
        ("runtime", runtime),
    ] {
        if let Some((name, version)) = known {
            software.push(Software {
                role,
                name: redactor.excerpt(name, NAME_CHARS),
                version: redactor.excerpt(version, NAME_CHARS),
            });
        }
    }
    software
}

fn client_info(request: &Message) -> &Value {
    let params = request.params();
    params
        .get("clientInfo")
        .unwrap_or(&params["_meta"][mcp::META_CLIENT])
}

fn name_and_version(info: &Value) -> Option<(&str, &str)> {
    let name = info["name"].as_str()?;
    Some((name, info["version"].as_str().unwrap_or_default()))
}

pub(crate) fn other_definitions(view: &View, redactor: &Redactor) -> OtherDefinitions {
    OtherDefinitions {
        prompts: definitions::of_list(view, List::PROMPTS, redactor),
        resources: definitions::of_list(view, List::RESOURCES, redactor),
        resource_templates: definitions::of_list(view, List::TEMPLATES, redactor),
    }
}

/// The words that check this one server again, and write no file.
pub(crate) fn reproduction(invocation: &Invocation, view: &View, all: &[View]) -> Vec<String> {
    let mut words = Vec::new();
    let mut given = invocation.words.iter();
    while let Some(word) = given.next() {
        let option = word
            .split_once('=')
            .map_or(word.as_str(), |(option, _)| option);
        match option {
            "--format" | "--output" | "--server" if !word.contains('=') => _ = given.next(),
            "--format" | "--output" | "--server" | "--fix" => {}
            _ => words.push(word.clone()),
        }
    }
    match &view.target.endpoint {
        _ if invocation.has_target => {}
        Endpoint::Absent if view.target.origin.is_none() => {}
        Endpoint::Command(launch) if view.config.is_none() => {
            words.extend(["--"].into_iter().chain(launch.words()).map(String::from))
        }
        Endpoint::Url(remote) if view.config.is_none() => words.push(remote.url.to_string()),
        _ => {
            words.extend(["--server".to_owned(), view.target.name.clone()]);
            if let Some(client) = client_to_name(invocation, view, all) {
                words.extend(["--client".to_owned(), client.to_owned()]);
            }
        }
    }
    words
}

/// The id of the entry's client, if another client has an entry of the same name.
fn client_to_name(invocation: &Invocation, view: &View, all: &[View]) -> Option<&'static str> {
    // With `--config`, `--client` chooses no file.
    if invocation.has("--client") || invocation.has("--config") {
        return None;
    }
    let id = |view: &View| view.target.client.map(|client| client.id);
    let is_namesake = |other: &View| other.target.name == view.target.name && id(other) != id(view);
    id(view).filter(|_| all.iter().any(is_namesake))
}

pub(crate) fn runs(view: &View, redactor: &Redactor) -> Vec<Run> {
    let conversations: Vec<_> = view
        .conversations
        .iter()
        .filter(|conversation| {
            !conversation.exchanges.is_empty() && !is_conformance_probe(conversation, view)
        })
        .collect();
    conversations[conversations.len().saturating_sub(MOST_RUNS)..]
        .iter()
        .map(|conversation| run(conversation, redactor))
        .collect()
}

/// The many probes of `conform` are left to its own results.
fn is_conformance_probe(conversation: &Conversation, view: &View) -> bool {
    view.options.mode == Mode::Conform && conversation.purpose != Purpose::Ordinary
}

pub(crate) fn id(request: &Message, redactor: &Redactor) -> Id {
    match request.id().and_then(Value::as_i64) {
        Some(number) => Id::Number(number),
        None => Id::Text(redactor.excerpt(&request.id_key().unwrap_or_default(), NAME_CHARS)),
    }
}

fn run(conversation: &Conversation, redactor: &Redactor) -> Run {
    let exchanges = &conversation.exchanges;
    let steps_left_out = exchanges.len().saturating_sub(2 * STEPS_AT_EACH_END);
    let (first, rest) = exchanges.split_at(exchanges.len().min(STEPS_AT_EACH_END));
    Run {
        experiment: match conversation.purpose {
            Purpose::Ordinary => None,
            Purpose::EmptyCapabilities => Some("no client capabilities"),
            Purpose::OtherFraming => Some("Content-Length framing"),
            Purpose::Probe(name) => Some(name),
        },
        steps: first
            .iter()
            .chain(&rest[steps_left_out..])
            .map(|exchange| step(exchange, redactor))
            .collect(),
        steps_left_out,
    }
}

fn step(exchange: &Exchange, redactor: &Redactor) -> Step {
    let outcome = match exchange.reply {
        Some(reply) if reply.error().is_none() => Outcome::Answered,
        Some(_) => Outcome::Refused,
        None if exchange.status().is_some_and(|status| status >= 400) => Outcome::Refused,
        None if exchange.request.is_notification() => Outcome::Sent,
        None => Outcome::Unanswered,
    };
    let detail = exchange
        .reply
        .and_then(Message::error_text)
        .or_else(|| Some(format!("the process ended with {}", exchange.death()?)));
    let time = match exchange.latency() {
        None if outcome != Outcome::Sent => waited(exchange),
        latency => latency,
    };
    Step {
        method: redactor.excerpt(exchange.method(), NAME_CHARS),
        id: exchange
            .request
            .id()
            .map(|_| id(exchange.request, redactor)),
        sent_at: milliseconds(exchange.sent_at),
        milliseconds: time.map(milliseconds),
        outcome,
        detail: detail.map(|detail| redactor.excerpt(&detail, LINE_CHARS)),
        http_status: exchange.status(),
        correlation_id: correlation_id(exchange).map(|id| redactor.excerpt(&id, NAME_CHARS)),
    }
}

fn waited(exchange: &Exchange) -> Option<std::time::Duration> {
    if let Some((_, waited)) = exchange.gave_up() {
        return Some(waited);
    }
    Some(exchange.events.last()?.at.saturating_sub(exchange.sent_at))
}

fn correlation_id(exchange: &Exchange) -> Option<String> {
    exchange.http().rev().find_map(|event| {
        let HttpEvent::Response { headers, .. } = event else {
            return None;
        };
        let (name, value) = headers
            .iter()
            .find(|(name, _)| is_correlation_id(name.as_str()))?;
        Some(format!("{name}: {}", value.to_str().ok()?))
    })
}
