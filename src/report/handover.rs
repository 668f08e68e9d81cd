//! What a reader who did not run the check needs to know first: how far it got, and who can fix it.

use super::{Finding, Server, Step, join_present};
use crate::{
    base::Layer,
    diagnosis::Verdict,
    rules::{Owner, Severity},
};

/// Labelled facts, in the order in which a bug report needs them. The values are masked text.
pub(crate) fn facts(server: &Server) -> Vec<(&'static str, String)> {
    let target = &server.target;
    let mut facts = Vec::new();
    if let Some(cause) = server.cause() {
        facts.push(("Last good checkpoint", checkpoint(server, cause)));
        if cause.severity == Severity::Error {
            facts.push(("Who can fix it", describe(cause.owner).to_owned()));
        }
    }
    if let Some(client) = target.client {
        facts.push(("Checked as", client.to_owned()));
    }
    if let Some(file) = &target.config {
        let place = match target.line {
            Some(line) => format!("{file}:{line}"),
            None => file.to_string(),
        };
        facts.push(("Config", place));
    }
    for software in &server.software {
        let release = format!("{} {}", software.name, software.version);
        facts.push((label(software.role), release));
    }
    if let Some(transport) = target.transport {
        facts.push(("Transport", transport.to_owned()));
    }
    if let Some(version) = server.protocol.version
        && let Some(era) = server.protocol.era
    {
        facts.push(("Protocol", format!("{version} ({era})")));
    }
    if !server.not_covered.is_empty() {
        facts.push(("Not covered", server.gaps()));
    }
    if let Some(started) = &server.started {
        facts.push(("Time", started.clone()));
    }
    facts
}

/// The outcome in a sentence.
pub(crate) fn symptom(server: &Server) -> &str {
    match (server.cause(), server.verdict) {
        (Some(cause), _) => &cause.message,
        (_, Verdict::Skipped) => "the entry was not started",
        _ if server.conformance.is_some() => "no requirement that could be tested fails the check",
        (_, Verdict::Accepted) => "a tool was called, and all five acceptance conditions are met",
        (_, Verdict::Called) => "the call succeeded, but not every acceptance condition is met",
        _ => server
            .short_of_a_call()
            .unwrap_or("no fault was found, and no tool was called"),
    }
}

/// What came of a step, with everything by which it can be found in the server's logs.
pub(crate) fn outcome(step: &Step) -> String {
    let status = step.http_status.map(|status| format!("HTTP {status}"));
    join_present([
        Some(step.outcome.name()),
        status.as_deref(),
        step.detail.as_deref(),
        step.correlation_id.as_deref(),
    ])
}

pub(crate) fn latency(milliseconds: f64) -> String {
    match milliseconds {
        ..10.0 => format!("{milliseconds:.1} ms"),
        ..1000.0 => format!("{milliseconds:.0} ms"),
        _ => format!("{:.1} s", milliseconds / 1000.0),
    }
}

/// A finding's evidence, less the line that only repeats its location.
pub(crate) fn evidence(finding: &Finding) -> impl Iterator<Item = &str> {
    let place = finding.location.as_ref().map(ToString::to_string);
    finding
        .evidence
        .iter()
        .map(|line| &**line)
        .filter(move |line| place.as_ref().is_none_or(|place| !line.starts_with(place)))
}

/// The pieces of a message, each with whether it stood between backticks.
pub(crate) fn pieces(message: &str) -> impl Iterator<Item = (&str, bool)> {
    let pairs = message.matches('`').count() / 2;
    message
        .splitn(2 * pairs + 1, '`')
        .zip([false, true].into_iter().cycle())
        .filter(|(piece, _)| !piece.is_empty())
}

/// A rule's title, begun as a message is. A name in capitals keeps them.
pub(super) fn as_clause(title: &str) -> String {
    match title.split_once(' ') {
        Some((article @ ("A" | "An" | "The"), rest)) => {
            format!("{} {rest}", article.to_lowercase())
        }
        _ => title.to_owned(),
    }
}

/// The program that wrote the report, and where.
pub(crate) fn maker() -> String {
    format!(
        "mcptriage {} on {} {}",
        env!("CARGO_PKG_VERSION"),
        std::env::consts::OS,
        std::env::consts::ARCH
    )
}

fn label(role: &'static str) -> &'static str {
    match role {
        "client" => "Client",
        "server" => "Server",
        "runtime" => "Runtime",
        other => other,
    }
}

fn checkpoint(server: &Server, cause: &Finding) -> String {
    let passed = Layer::ALL
        .into_iter()
        .rfind(|&layer| layer < cause.layer && server.layers.get(layer).is_passed());
    match passed {
        Some(layer) => format!("{} ({})", layer.name(), server.summaries.get(layer)),
        None => "none: the first step fails".to_owned(),
    }
}

pub(super) fn describe(owner: Owner) -> &'static str {
    match owner {
        Owner::User => "whoever wrote the command or the config",
        Owner::Client => "the client's authors",
        Owner::Server => "the server's authors or operators",
        Owner::Sdk => "the authors of the server's SDK",
        Owner::Proxy => "whoever runs the proxy, gateway or network in between",
        Owner::IdentityProvider => "whoever runs the identity provider",
        Owner::Unknown => "not known: the evidence does not show whose fault it is",
    }
}
