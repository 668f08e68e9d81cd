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
        Must, EVERY, LOGGING, log_capability,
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
        "Report progress only with the token of a request in flight, and with a larger value each \
         time.",
        owner: Server;

    /// `notifications/cancelled` names a request that was never sent. The server says nothing, and
    /// goes on working.
    CANCEL_UNKNOWN = "spec-cancel-unknown", Protocol,
        "The cancellation of an unknown request is ignored",
        Should, EVERY, spec!("basic/patterns/cancellation"), cancel_unknown,
        "Do nothing when `requestId` is not that of a request in flight.",
        owner: Server;

    /// `subscriptions/listen` asks for one kind of change. A server that declares none may refuse
    /// the method.
    LISTEN_ACK = "spec-listen-ack", Protocol, "A subscription begins with its acknowledgment",
        Must, MODERN, SUBSCRIPTIONS, listen_ack,
        "Answer `subscriptions/listen` with `notifications/subscriptions/acknowledged` before \
         anything else.",
        owner: Server;

    /// What is acknowledged and sent on the subscription is of the one kind that was asked for, and
    /// carries the request's id in `_meta`.
    LISTEN_FILTER = "spec-listen-filter", Protocol,
        "A subscription carries only what was asked for, under its id",
        Must, MODERN, SUBSCRIPTIONS, listen_filter,
        "Send only the requested kinds, each with `io.modelcontextprotocol/subscriptionId` in its \
         `_meta`.",
        owner: Server;
}

pub(super) const LOG: &str = "notifications/message";
pub(super) const PROGRESS_REPORT: &str = "notifications/progress";

fn log_capability(case: &Case) -> Judgement {
    case.observe_unasked(|message| {
        if case.declares("logging") {
            return None;
        }
        as_log(message)
    })
}

fn as_log(message: &Message) -> Option<String> {
    if message.method() != Some(LOG) {
        return None;
    }
    Some(format!("it sent {LOG}"))
}

fn log_opt_in(case: &Case) -> Judgement {
    case.observe(unrequested_logs)
}

fn unrequested_logs(exchange: &Exchange) -> Vec<String> {
    let meta = &exchange.request.params()["_meta"];
    if meta.get("io.modelcontextprotocol/logLevel").is_some() {
        return Vec::new();
    }
    exchange.received().filter_map(as_log).collect()
}

fn log_level(case: &Case) -> Judgement {
    case.needs("logging")?;
    case.answer(Probe::InventedLogLevel)?
        .is_error(mcp::INVALID_PARAMS, None)
}

fn progress(case: &Case) -> Judgement {
    let seen = case.observe(progress_fault)?;
    case.answer(Probe::Progress)?;
    let has_reported = case
        .exchanges()?
        .any(|exchange| !progress_reports(exchange).is_empty());
    applies_if(has_reported, "the server reported no progress")?;
    Ok(seen)
}

fn progress_fault(exchange: &Exchange) -> Option<String> {
    let token = exchange.request.params()["_meta"].get("progressToken");
    let reports = progress_reports(exchange);
    if reports
        .iter()
        .any(|report| token.is_none() || report.get("progressToken") != token)
    {
        return Some("it reported progress with a token that is not this request's".to_owned());
    }
    let values = reports.iter().map(|report| report["progress"].as_f64());
    if !values.is_sorted_by(|one, next| one < next) {
        return Some("the value of `progress` did not increase".to_owned());
    }
    None
}

fn progress_reports<'a>(exchange: &Exchange<'a>) -> Vec<&'a Value> {
    exchange
        .received()
        .filter(|message| message.method() == Some(PROGRESS_REPORT))
        .map(Message::params)
        .collect()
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
    let announces = capabilities
        .any(|capability| capability["listChanged"] == true || capability["subscribe"] == true);
    let is_refused = probed.received().any(|message| message.error().is_some());
    applies_if(
        announces || !is_refused,
        "the server declares no changes to subscribe to",
    )?;
    Ok(probed)
}

/// The notifications of the subscription. On stdio they share the channel with all others.
fn delivered<'a>(probed: &Probed<'a>) -> impl Iterator<Item = &'a Message> {
    let is_shared = probed.conversation.run.transport == Transport::Stdio;
    probed
        .received()
        .filter(|message| message.is_notification())
        .filter(move |message| {
            !is_shared || !matches!(message.method(), Some(LOG | PROGRESS_REPORT))
        })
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
    let request = match probed.exchange {
        Some(exchange) if delivered(probed).next().is_some() => exchange.request,
        _ => return Err(Unmet::Untested(probed.line())),
    };
    let faults = delivered(probed).filter_map(|message| delivery_fault(request, message));
    none_of(faults, "nothing came that was not asked for")
}

/// What is wrong with a notification on the subscription that `request` opened.
fn delivery_fault(request: &Message, message: &Message) -> Option<String> {
    let method = message.method()?;
    let params = message.params();
    // That is one of the two ways in which a server ends a subscription.
    if method == "notifications/cancelled" {
        return None;
    }
    if params["_meta"].get(META_SUBSCRIPTION) != request.id() {
        return Some(format!("{method} lacks the subscription's id"));
    }
    if method == ACKNOWLEDGED {
        let (kind, _) = params["notifications"]
            .as_object()?
            .iter()
            .find(|(kind, grant)| is_granted(grant) && !asks_for(request, kind))?;
        return Some(format!("it acknowledged `{kind}` unasked"));
    }
    let changed = method
        .strip_prefix("notifications/")
        .and_then(|rest| rest.strip_suffix("/list_changed"));
    if changed.is_some_and(|list| asks_for(request, &format!("{list}ListChanged"))) {
        return None;
    }
    Some(format!("it sent {method} unasked"))
}

fn is_granted(grant: &Value) -> bool {
    *grant == true || grant.as_array().is_some_and(|uris| !uris.is_empty())
}

fn asks_for(request: &Message, kind: &str) -> bool {
    request.params()["notifications"][kind] == true
}
