//! How the client uses a server that it has reached: what it calls, with what, and how long it
//! waits.

use std::time::Duration;

use super::is_refused;
use crate::{
    base::{
        Layer,
        wording::{closest, duration},
    },
    evidence::{Answer, Event, Exchange, Handshake, Note},
    mcp::{self, Era},
    policy::write::may_suggest,
    rules::{
        About, Finding, Findings, Rank, Severity, View, call::CALL_TIMEOUT, launch::telling_lines,
        transport::NO_RESPONSE, transport::silence::STDOUT_UNFLUSHED,
    },
};

rules! {
    /// The client stopped waiting, and the server's answer came afterwards. The server works, but
    /// more slowly than the client allows. A first start that downloads packages is the usual case.
    ///
    /// Raise the client's time limit, or make the server faster.
    CLIENT_GAVE_UP = "client-gave-up", Transport, "The client gave up before the reply",
        spec!("basic/patterns/cancellation"),
        owner: Client, supersedes: [client::PROVOKED];

    /// The arguments of a call do not fit the `inputSchema` that the server listed. Clients and
    /// models send numbers and objects as strings, notably for a property with no direct `type`,
    /// and null for what should be left out.
    ///
    /// Give each property a direct `type` and a description, or let the server convert what it
    /// gets.
    CLIENT_ARGUMENTS_INVALID = "client-arguments-invalid", Call,
        "The client's arguments break the listed schema", spec!("server/tools#calling-tools"),
        owner: Client, supersedes: [CLIENT_TOOL_UNLISTED, client::PROVOKED];

    /// The client called a tool that the server had not listed. It may have kept an old list, or
    /// passed on the prefixed name that it shows the model.
    ///
    /// Restart the client, so that it lists the tools again.
    CLIENT_TOOL_UNLISTED = "client-tool-unlisted", Call,
        "The client calls a tool that is not listed",
        spec!("server/tools#calling-tools"),
        owner: Client, supersedes: [client::PROVOKED];
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    if !super::can_be_judged(view) {
        return;
    }
    for rule in [unflushed, gave_up, hung_handshake, hung_call] {
        if let Some(finding) = rule(view) {
            // The client's own wait is on record, so this is no guess from silence.
            return found.push(finding.ranked(Rank::Cause));
        }
    }
    found.extend(arguments(view));
    found.extend(unlisted(view));
}

fn unflushed(view: &View) -> Option<Finding> {
    view.exchanges().find_map(buffered_reply)
}

/// A reply that comes the moment that the client closes stdin, after a long wait, was sitting in a
/// buffer.
fn buffered_reply(exchange: &Exchange) -> Option<Finding> {
    let closed_at = exchange
        .run
        .time_of(|event| matches!(event, Event::Finished))?;
    let waited = closed_at.checked_sub(exchange.sent_at)?;
    let delay = exchange.replied_at?.checked_sub(closed_at)?;
    if waited <= Duration::from_secs(2) || delay >= waited / 20 {
        return None;
    }
    let method = exchange.method();
    let waited = duration(waited);
    let delay = duration(delay);
    let finding =
        STDOUT_UNFLUSHED.error("the server does not flush stdout, so it answers only as it exits");
    let finding = finding.evidence(format!(
        "{method} had no reply for {waited}; it came {delay} after stdin was closed"
    ));
    Some(finding.fix("Flush stdout after each message; for Python, set PYTHONUNBUFFERED=1"))
}

/// The server refused the probe, so it reads and writes well enough, and then ignored `initialize`.
fn hung_handshake(view: &View) -> Option<Finding> {
    if view.revision().is_some() || !view.handshakes.iter().any(is_refused_probe) {
        return None;
    }
    let handshake = view
        .handshakes
        .iter()
        .rfind(|handshake| handshake.era == Era::Legacy)?;
    let exchange = &handshake.exchange;
    if exchange.gave_up().is_none()
        || exchange
            .iter()
            .any(|event| matches!(event, Event::ReplyOnStderr(_)))
    {
        return None;
    }
    let fix = if exchange.request.id().is_some_and(|id| id == 0) {
        "Check that the server does not take id 0 for no id: test for null, not for truth"
    } else {
        "Answer `initialize` before any slow set-up"
    };
    let finding =
        NO_RESPONSE.error("the server answered the client's probe, and not its `initialize`");
    Some(
        finding
            .evidence(exchange.describe())
            .evidence_lines(telling_lines(exchange.run))
            .fix(fix),
    )
}

fn is_refused_probe(handshake: &Handshake) -> bool {
    handshake.era == Era::Modern && handshake.answer == Answer::Refused
}

fn gave_up(view: &View) -> Option<Finding> {
    // A client that stops waiting for its probe goes on to `initialize`.
    let mut asked = view
        .exchanges()
        .filter(|exchange| exchange.method() != mcp::DISCOVER || view.handshakes.len() == 1);
    let (exchange, waited, took) =
        asked.find_map(|exchange| Some((exchange, time_waited(exchange)?, exchange.latency()?)))?;
    let method = exchange.method();
    let waited = duration(waited);
    let took = duration(took);
    let setting = view
        .target
        .client
        .and_then(|client| client.behavior.start_limit_setting);
    let (layer, fix) = match method {
        mcp::TOOLS_CALL => (
            Layer::Call,
            "Raise the client's limit for a call, or return a job id for the model to poll".into(),
        ),
        _ => {
            let limit = setting.unwrap_or("the client's start-up limit");
            (
                Layer::Transport,
                format!(
                    "Raise {limit} above {took}, or install the server beforehand so that it \
                     starts faster"
                ),
            )
        }
    };
    let finding = CLIENT_GAVE_UP.error(format!(
        "the client gave up on {method} after {waited}, and the answer took {took}"
    ));
    Some(
        finding
            .in_layer(layer)
            .evidence(format!("{}, too late", exchange.describe()))
            .fix(fix),
    )
}

/// How long the client waited, if it then gave up.
fn time_waited(exchange: &Exchange) -> Option<Duration> {
    let gave_up = exchange
        .events
        .iter()
        .find(|timed| matches!(timed.event, Event::GaveUp(_)))?;
    Some(gave_up.at.saturating_sub(exchange.sent_at))
}

fn hung_call(view: &View) -> Option<Finding> {
    let (call, (_, waited)) = view
        .calls()
        .rev()
        .find_map(|call| Some((call, call.gave_up()?)))?;
    let tool = match call.request.params()["name"].as_str() {
        Some(name) => format!("`{name}`"),
        None => "a tool".to_owned(),
    };
    let finding = CALL_TIMEOUT.error(format!(
        "{tool} gave no result in the {} that the client waited",
        duration(waited)
    ));
    let fix = "If the tool is only slow, raise the client's limit. If it hangs, give any child \
               process that it starts its own stdin, and any request a timeout";
    Some(
        finding
            .evidence(call.describe())
            .evidence_lines(telling_lines(call.run))
            .fix(fix),
    )
}

fn arguments(view: &View) -> Option<Finding> {
    let invalid = view
        .calls()
        .rev()
        .filter_map(|call| Some((call, validation_errors(call)?)));
    let (call, errors) = invalid.min_by_key(|(call, _)| !is_last_word(view, call))?;
    let message = format!(
        "the client called `{}` with arguments that break its `inputSchema`",
        name(call)
    );
    let finding = CLIENT_ARGUMENTS_INVALID
        .finding(severity(view, call), message)
        .about([About::exchange(call)]);
    let fix = "Make the client send what the schema says. For a model, give each property a direct \
               `type` and a description";
    Some(
        finding
            .evidence_lines(errors.iter().cloned())
            .evidence(outcome(call))
            .fix(fix),
    )
}

fn validation_errors<'a>(call: &Exchange<'a>) -> Option<&'a [String]> {
    call.iter().find_map(|event| match event {
        Event::Noted(Note::InvalidArguments(errors)) => Some(errors.as_slice()),
        _ => None,
    })
}

fn unlisted(view: &View) -> Option<Finding> {
    if !view.listing()?.is_complete() {
        return None;
    }
    let call = view
        .calls()
        .rev()
        .find(|call| has_failed(call) && listed_names(view).all(|listed| listed != name(call)))?;
    let unprefixed =
        listed_names(view).find(|listed| !listed.is_empty() && name(call).ends_with(listed));
    let meant = unprefixed.or_else(|| closest(name(call), listed_names(view)));
    let message = format!(
        "the client called `{}`, which the server does not list",
        name(call)
    );
    let fix = match meant {
        Some(meant) if view.tool(meant).is_some_and(may_suggest) => format!("Call `{meant}`"),
        Some(_) => "Have the client use each name exactly as the server lists it".to_owned(),
        None => "Restart the client, so that it lists the tools again".to_owned(),
    };
    let finding = CLIENT_TOOL_UNLISTED
        .finding(severity(view, call), message)
        .about([About::exchange(call)])
        .evidence(outcome(call));
    Some(
        finding
            .evidence_lines(meant.map(|meant| format!("tools/list has `{meant}`")))
            .fix(fix),
    )
}

/// The names in every list that the server has given.
fn listed_names<'a>(view: &View<'a>) -> impl Iterator<Item = &'a str> {
    let tools = view.listings.iter().flat_map(|listing| &listing.tools);
    tools.map(|tool| tool.name())
}

/// A model often gets a call wrong, reads the error and tries again. It is a failure only if it
/// never gets past it.
fn is_last_word(view: &View, call: &Exchange) -> bool {
    let mut later = view
        .calls()
        .filter(|other| other.sent_at > call.sent_at && other.result().is_some());
    has_failed(call) && later.all(has_failed)
}

fn severity(view: &View, call: &Exchange) -> Severity {
    if is_last_word(view, call) {
        Severity::Error
    } else {
        Severity::Warning
    }
}

fn has_failed(call: &Exchange) -> bool {
    is_refused(call) && !matches!(call.status(), Some(401 | 403 | 404 | 429 | 500..))
        || call
            .result()
            .is_some_and(|result| result["isError"] == true)
}

fn name<'a>(call: &Exchange<'a>) -> &'a str {
    call.request.params()["name"].as_str().unwrap_or_default()
}

fn outcome(call: &Exchange) -> String {
    if let Some(result) = call.result()
        && result["isError"] == true
        && let Some(text) = result["content"][0]["text"].as_str()
    {
        return format!("{} with isError, {text}", call.describe());
    }
    call.describe()
}
