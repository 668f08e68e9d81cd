//! Logging, progress, cancellation and subscriptions.

use serde_json::Value;

use super::{
    case::Case,
    check::{EVERY, Judgement, Level::*, MODERN, Unmet, applies_if, none_of, verdict},
    probed::Probed,
};
use crate::{
    evidence::{
        Exchange, Transport,
        conform::{ACKNOWLEDGED, META_SUBSCRIPTION, Probe},
    },
    mcp::{self, Message},
};

const LOGGING: &str = spec!("server/utilities/logging");
const SUBSCRIPTIONS: &str = spec!("basic/patterns/subscriptions");

checks! {
    /// A server that sends `notifications/message` at any time declares `logging`.
    LOG_CAPABILITY = "spec-log-capability", Protocol, "Logs are sent only if `logging` is declared",
        Must, EVERY, LOGGING, |case| case.observe_unasked(|it| as_log(it).filter(|_| !case.declares("logging"))),
        "Add `\"logging\": {}` to the capabilities, or write logs to stderr.",
        owner: Server;

    /// No request names a log level in its `_meta`, so no `notifications/message` may come.
    LOG_OPT_IN = "spec-log-opt-in", Protocol, "Logs are sent only to a request that asks for them",
        Must, MODERN, LOGGING, log_opt_in,
        "Send logs only for a request whose `_meta` has `io.modelcontextprotocol/logLevel`.",
        owner: Server;

    /// An invented level is named in `logging/setLevel`, or from 2026-07-28 in a request's `_meta`.
    LOG_LEVEL = "spec-log-level", Protocol, "An unknown log level gets error -32602",
        Should, EVERY, LOGGING, log_level,
        "Refuse a level that is not one of the eight with error -32602.",
        owner: Server;

    /// One list is asked for with a progress token, and every `notifications/progress` is looked
    /// at.
    PROGRESS = "spec-progress", Protocol, "Progress is reported for an active token, and increases",
        Must, EVERY, spec!("basic/patterns/progress"), progress,
        "Report \
    progress \
    only \
    with \
    the \
    token \
    of \
    a \
    request \
    in \
    flight, \
    and \
    with \
    a \
    larger \
    value \
    each \
    time.",
        owner: Server;

    /// `notifications/cancelled` names a request that was never sent. The server says nothing, and
    /// goes on working.
    CANCEL_UNKNOWN = "spec-cancel-unknown", Protocol, "The \
    cancellation \
    of \
    an \
    unknown \
    request \
    is \
    ignored",
        Should, EVERY, spec!("basic/patterns/cancellation"), cancel_unknown,
        "Do nothing when `requestId` is not that of a request in flight.",
        owner: Server;

    /// `subscriptions/listen` asks for one kind of change. A server that declares none may refuse
    /// the method.
    LISTEN_ACK = "spec-listen-ack", Protocol, "A subscription begins with its acknowledgment",
        Must, MODERN, SUBSCRIPTIONS, listen_ack,
        "Answer \
    `subscriptions/listen` \
    with \
    `notifications/subscriptions/acknowledged` \
    before \
    anything \
    else.",
        owner: Server;

    /// What is acknowledged and sent on the subscription is of the one kind that was asked for, and
    /// carries the request's id in `_meta`.
    LISTEN_FILTER = "spec-listen-filter", Protocol, "A \
    subscription \
    carries \
    only \
    what \
    was \
    asked \
    for, \
    under \
    its \
    id",
        Must, MODERN, SUBSCRIPTIONS, listen_filter,
        "Send \
    only \
    the \
    requested \
    kinds, \
    each \
    with \
    `io.modelcontextprotocol/subscriptionId` \
    in \
    its \
    `_meta`.",
        owner: Server;
}

pub(super) const LOG: &str = "notifications/message";
pub(super) const PROGRESS_REPORT: &str = "notifications/progress";

fn as_log(message: &Message) -> Option<String> {
    (message.method() == Some(LOG)).then(|| format!("it sent {LOG}"))
}

fn log_opt_in(case: &Case) -> Judgement {
    let has_asked = |exchange: &Exchange| {
        exchange.request.params()["_meta"]
            .get("io.modelcontextprotocol/logLevel")
            .is_some()
    };
    case.observe(|exchange| {
        exchange
            .received()
            .filter(move |_| !has_asked(exchange))
            .filter_map(as_log)
    })
}

fn log_level(case: &Case) -> Judgement {
    case.needs("logging")?;
    case.answer(Probe::InventedLogLevel)?
        .is_error(mcp::INVALID_PARAMS, None)
}

fn progress(case: &Case) -> Judgement {
    fn reports<'a>(exchange: &Exchange<'a>) -> Vec<&'a Value> {
        exchange
            .received()
            .filter(|message| message.method() == Some(PROGRESS_REPORT))
            .map(Message::params)
            .collect()
    }
    let fault = |exchange: &Exchange| {
        let (token, reports) = (
            exchange.request.params()["_meta"].get("progressToken"),
            reports(exchange),
        );
        if reports
            .iter()
            .any(|report| token.is_none() || report.get("progressToken") != token)
        {
            return Some("it reported progress with a token that is not this request's".to_owned());
        }
        let values = reports.iter().map(|report| report["progress"].as_f64());
        (!values.is_sorted_by(|one, next| one < next))
            .then(|| "the value of `progress` did not increase".to_owned())
    };
    let seen = case.observe(fault)?;
    case.answer(Probe::Progress)?;
    applies_if(
        case.exchanges()?
            .any(|exchange| !reports(exchange).is_empty()),
        "the server reported no progress",
    )?;
    Ok(seen)
}

fn cancel_unknown(case: &Case) -> Judgement {
    if case.is_modern() {
        case.over(Transport::Stdio)?;
    }
    let probed = case.answer(Probe::CancelUnknown)?;
    probed.verdict(probed.trace.status.is_none_or(|status| status < 300))
}

/// The subscription, unless the server offers none.
fn subscription<'c, 'a>(case: &'c Case<'a>) -> Result<&'c Probed<'a>, Unmet> {
    let probed = case.answer(Probe::Listen)?;
    let mut capabilities = case
        .capabilities()?
        .as_object()
        .into_iter()
        .flat_map(|all| all.values());
    let announces = capabilities.any(|it| it["listChanged"] == true || it["subscribe"] == true);
    let is_refused = probed.received().any(|message| message.error().is_some());
    applies_if(
        announces || !is_refused,
        "the server declares no changes to subscribe to",
    )
    .map(|()| probed)
}

/// The notifications of the subscription. On stdio they share the channel with all others.
fn delivered<'a>(probed: &Probed<'a>) -> impl Iterator<Item = &'a Message> {
    let is_shared = probed.conversation.run.transport == Transport::Stdio;
    let is_other = move |message: &Message| {
        is_shared && matches!(message.method(), Some(LOG | PROGRESS_REPORT))
    };
    probed
        .received()
        .filter(move |message| message.is_notification() && !is_other(message))
}

fn listen_ack(case: &Case) -> Judgement {
    let probed = subscription(case)?;
    match delivered(probed).next().and_then(Message::method) {
        Some(first) => verdict(
            first == ACKNOWLEDGED,
            format!("{} began with {first}", probed.probe.label()),
        ),
        None => probed.verdict(false),
    }
}

fn listen_filter(case: &Case) -> Judgement {
    let probed = subscription(case)?;
    let request = probed
        .exchange
        .filter(|_| delivered(probed).next().is_some())
        .map(|exchange| exchange.request);
    let request = request.ok_or_else(|| Unmet::Untested(probed.line()))?;
    let is_asked = |kind: &str| request.params()["notifications"][kind] == true;
    let fault = |message: &Message| {
        let (method, params) = (message.method()?, message.params());
        let changed = method
            .strip_prefix("notifications/")
            .and_then(|rest| rest.strip_suffix("/list_changed"));
        let granted = params["notifications"].as_object().into_iter().flatten();
        let mut granted = granted
            .filter(|(_, it)| **it == true || it.as_array().is_some_and(|uris| !uris.is_empty()));
        match method {
            // That is one of the two ways in which a server ends a subscription.
            "notifications/cancelled" => None,
            _ if params["_meta"].get(META_SUBSCRIPTION) != request.id() => {
                Some(format!("{method} lacks the subscription's id"))
            }
            ACKNOWLEDGED => granted
                .find(|(kind, _)| !is_asked(kind))
                .map(|(kind, _)| format!("it acknowledged `{kind}` unasked")),
            _ if changed.is_some_and(|list| is_asked(&format!("{list}ListChanged"))) => None,
            _ => Some(format!("it sent {method} unasked")),
        }
    };
    none_of(
        delivered(probed).filter_map(fault),
        "nothing came that was not asked for",
    )
}
