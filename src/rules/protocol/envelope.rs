//! JSON-RPC itself: the members of a response, and its id.

use std::time::Duration;

use super::refusal;
use crate::{
    base::wording,
    clients::{Lapse, PROFILES},
    evidence::{Conversation, Exchange, FramingError, Sender, Transport},
    mcp::{self, Era, List, Message, Sdks, spec},
    rules::{About, Finding, Findings, Severity, View},
};

rules! {
    /// A response is not valid JSON-RPC 2.0. It needs `"jsonrpc": "2.0"`, the request's `id`, and
    /// exactly one of `result` and `error`; an error needs an integer `code` and a string
    /// `message`. Clients built on the official SDKs drop anything else, and then time out. The
    /// TypeScript SDKs also drop a response with any other member, even `"error": null`.
    INVALID_JSONRPC = "invalid-jsonrpc", Protocol, "A response is not JSON-RPC 2.0", spec!("basic"),
        owner: Server, supersedes: [protocol::shape::RESULT_SHAPE];

    /// A response does not carry its request's `id` unchanged. A number that comes back as a string
    /// counts as changed. A client that cannot pair the two waits until it times out.
    ID_MISMATCH = "id-mismatch", Protocol, "A response has the wrong id", spec!("basic"),
        owner: Server, supersedes: [protocol::shape::RESULT_SHAPE, ID_ZERO_IGNORED];

    /// The server answers a notification, which is a message with no `id`. In hand-written servers
    /// `notifications/initialized` often falls into the branch for unknown methods. Clients report
    /// a validation error, and some disconnect.
    ///
    /// Send nothing for a message that has no `id`.
    REPLY_TO_NOTIFICATION = "reply-to-notification", Protocol, "A notification was answered",
        spec!("basic"),
        owner: Server, supersedes: [protocol::shape::RESULT_SHAPE];

    /// The server takes a request with `"id": 0` for a notification, through a test such as
    /// `if (!id)`. Several clients number their first request 0, so for them the server never
    /// starts.
    ///
    /// Test whether `id` is present, not whether it is true.
    ID_ZERO_IGNORED = "id-zero-ignored", Protocol, "A request with id 0 is dropped", spec!("basic"),
        owner: Server, supersedes: [protocol::shape::RESULT_SHAPE];

    /// The server sent a response that no request was waiting for: a second one for the same id, or
    /// one with an id of its own. Clients log an error, and some disconnect.
    UNEXPECTED_RESPONSE = "unexpected-response", Protocol, "A response answers no request",
        spec!("basic"),
        owner: Server, rank: CatchAll;

    /// The server sent a request of its own in a 2026-07-28 conversation, where clients do not
    /// answer any.
    ///
    /// To ask for input, return a result with `"resultType": "input_required"`.
    SERVER_REQUEST = "server-request", Protocol, "The server sends requests in the modern era",
        spec!("basic/patterns"),
        owner: Server;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let invalid = judged(view).filter_map(|exchange| invalid(view, exchange));
    let broken = (reply_to_notification(view).into_iter())
        .chain(invalid)
        .chain(judged(view).filter_map(|exchange| weighed_id(view, exchange)));
    let broken = broken.min_by_key(|finding| finding.severity);
    // The answer to a notification answers no request either, and is reported once.
    if broken
        .as_ref()
        .is_none_or(|finding| finding.rule != &REPLY_TO_NOTIFICATION)
    {
        found.extend(unexpected(view));
    }
    found.extend(broken);
    found.extend(id_zero(view));
    found.extend(server_request(view));
}

fn judged<'a, 'v>(view: &'v View<'a>) -> impl Iterator<Item = &'v Exchange<'a>> {
    view.exchanges()
        .filter(|exchange| exchange.result().is_some() || !exchange.is_refused_outside_json_rpc())
}

fn invalid(view: &View, exchange: &Exchange) -> Option<Finding> {
    let era = exchange.request.era();
    let breaches = spec::of_response(exchange.reply?, era);
    if breaches.is_empty() {
        return None;
    }
    let refusers = breaches.refused_by();
    let method = exchange.method();
    let is_excused = (breaches.iter()).all(|breach| refusal::is_excused(view, method, breach));
    let severity =
        if is_excused || (exchange.method() == mcp::DISCOVER && can_do_without_probe(view)) {
            Severity::Warning
        } else {
            refusal::severity(view, refusers, Sdks::panel(era))
        };
    let message = match severity {
        Severity::Error => "the server's responses are not valid JSON-RPC 2.0",
        _ => "the server's responses are not strict JSON-RPC 2.0, so some clients drop them",
    };
    let worst = breaches.worst();
    let lines = worst
        .iter()
        .map(|breach| format!("the reply to {method}: {breach}"));
    let fixes = wording::list(worst.iter().map(|breach| breach.fix()));
    let finding = INVALID_JSONRPC
        .finding(severity, message)
        .about([About::exchange(exchange)])
        .evidence_lines(lines)
        .evidence_lines(
            exchange
                .reply?
                .error_text()
                .map(|error| format!("its error is {error}")),
        )
        .evidence(refusal::describe(view, refusers, severity, |client| {
            refusal::binding(Some(client), method, breaches.iter())
        }));
    Some(finding.fix(format!("In every response, {fixes}")))
}

/// Whether the client goes on from a probe that fails, its first request, to an `initialize` that
/// works.
fn can_do_without_probe(view: &View) -> bool {
    view.lets_pass(Lapse::ProbeMishandled) && view.agreed_in(Era::Legacy).is_some()
}

fn weighed_id(view: &View, exchange: &Exchange) -> Option<Finding> {
    let finding = wrong_id(exchange)?;
    if exchange.has_id_as_string() {
        return Some(view.weigh(finding, Lapse::IdAsString));
    }
    Some(finding)
}

pub(crate) fn wrong_id(exchange: &Exchange) -> Option<Finding> {
    if !exchange.has_wrong_id() {
        return None;
    }
    let sent = exchange.request.id()?;
    let returned = describe_id(exchange.reply?);
    let finding = ID_MISMATCH
        .error("a response does not carry its request's id, so clients may not pair them")
        .about([About::exchange(exchange)])
        .evidence(format!(
            "{} was sent with id {sent}, and its reply has {returned}",
            exchange.method()
        ));
    Some(finding.fix("Copy the request's `id` into the response unchanged, keeping its JSON type"))
}

fn reply_to_notification(view: &View) -> Option<Finding> {
    for conversation in view.ordinary() {
        if conversation.run.transport == Transport::StreamableHttp {
            continue;
        }
        for (timed, reply) in &conversation.unmatched {
            if let Some(notification) = notification_answered_by(conversation, reply, timed.at) {
                let finding = answered_notification(notification, &summary(reply));
                return Some(view.weigh(finding, Lapse::AnsweredNotification));
            }
        }
    }
    None
}

/// The method of the notification that `reply`, which came `at` that time, seems to answer.
fn notification_answered_by<'a>(
    conversation: &Conversation<'a>,
    reply: &Message,
    at: Duration,
) -> Option<&'a str> {
    let mut earlier = conversation
        .exchanges
        .iter()
        .filter(|exchange| exchange.sent_at <= at);
    let sent = earlier
        .clone()
        .rfind(|exchange| exchange.request.is_notification())?;
    if let Some(id) = reply.id() {
        // Some servers put a default in the place of the missing id.
        let is_repeat = earlier.any(|exchange| exchange.request.id() == Some(id));
        let is_default = !is_repeat && id.as_i64().is_none_or(|number| number <= 0);
        if !is_default {
            return None;
        }
    }
    Some(sent.method())
}

pub(crate) fn answered_notification(notification: &str, answer: &str) -> Finding {
    REPLY_TO_NOTIFICATION
        .error(format!(
            "the server answered {notification}, which must get no reply"
        ))
        .evidence(format!("after {notification} it sent {answer}"))
        .fix("Send nothing for a message that has no `id`")
}

fn id_zero(view: &View) -> Option<Finding> {
    let exchange = view.ordinary().find_map(mishandled_id_zero)?;
    let is_fatal = view
        .target
        .client
        .is_some_and(|client| client.behavior.first_id == Some(0));
    let severity = if is_fatal && !can_do_without_probe(view) {
        Severity::Error
    } else {
        Severity::Warning
    };
    let clients = PROFILES
        .iter()
        .filter(|client| client.behavior.first_id == Some(0))
        .map(|client| client.name);
    let outcome = match exchange.reply {
        Some(reply) => format!("{} (id 0): {}", exchange.method(), summary(reply)),
        None => exchange.describe(),
    };
    let finding = ID_ZERO_IGNORED
        .finding(severity, "the server mishandles a request whose id is 0")
        .evidence(format!(
            "{outcome}, while requests with other ids were answered correctly"
        ))
        .evidence(format!(
            "the first request has id 0 in {}",
            wording::list(clients)
        ));
    Some(finding.fix(
        "Test whether `id` is present, not whether it is true: `id !== undefined`, or `\"id\" in \
         message`",
    ))
}

/// The first request with id 0, if it was dropped or lost its id while others worked.
fn mishandled_id_zero<'a, 'v>(conversation: &'v Conversation<'a>) -> Option<&'v Exchange<'a>> {
    let zero = conversation
        .exchanges
        .iter()
        .position(|exchange| exchange.request.id().is_some_and(|id| id == 0))?;
    let (exchange, later) = conversation.exchanges.get(zero..)?.split_first()?;
    let has_lost_id = exchange
        .reply
        .is_some_and(|reply| reply.id_key().as_deref() != Some("0"));
    let others_work = conversation.exchanges.iter().any(|other| {
        other.result().is_some() && other.reply.and_then(Message::id) == other.request.id()
    });
    let is_dropped =
        exchange.is_dropped_id_zero() && later.iter().any(|later| later.result().is_some());
    let is_from_mcp = exchange.status().is_none_or(|status| status <= 400);
    if others_work && is_from_mcp && (is_dropped || has_lost_id) {
        Some(exchange)
    } else {
        None
    }
}

fn server_request(view: &View) -> Option<Finding> {
    let mut modern = view
        .exchanges()
        .filter(|exchange| exchange.request.era() == Era::Modern && exchange.result().is_some());
    let (exchange, request) = modern.find_map(|exchange| {
        let request = exchange.received().find(|message| message.is_request())?;
        Some((exchange, request))
    })?;
    let finding = SERVER_REQUEST
        .warning("the server sends requests to the client, which 2026-07-28 clients do not answer")
        .evidence(format!(
            "during {} it sent {}",
            exchange.method(),
            request.method().unwrap_or_default()
        ));
    Some(finding.fix(
        "In the modern era, ask for input with an `input_required` result, and send no requests",
    ))
}

fn unexpected(view: &View) -> Option<Finding> {
    let over_stdio = view.ordinary().filter(|conversation| {
        conversation.run.transport == Transport::Stdio
            && conversation.run.sender == Sender::Mcptriage
    });
    let strays = over_stdio.flat_map(|conversation| {
        let unmatched = conversation.unmatched.iter();
        unmatched.map(move |(timed, reply)| stray(view, conversation, reply, timed.at))
    });
    strays.min_by_key(|finding| finding.severity)
}

fn stray(view: &View, conversation: &Conversation, reply: &Message, at: Duration) -> Finding {
    let finding = UNEXPECTED_RESPONSE
        .warning("the server sent a response that no request was waiting for")
        .evidence(format!("it sent {}", summary(reply)))
        .fix("Send exactly one response for each request, and none unasked");
    // One of the two is only quoted in a line of a log, where no client looks.
    let mut lines = conversation.run.malformed();
    if lines.any(|line| line.error == FramingError::SharedLine) {
        return finding;
    }
    let mut exchanges = conversation.exchanges.iter();
    let first_list = exchanges.find(|exchange| List::of(exchange.method()).is_some());
    let mut probes = conversation
        .exchanges
        .iter()
        .filter(|exchange| exchange.method() == mcp::DISCOVER);
    if reply.error().is_some()
        && probes.any(|probe| probe.reply.is_some() && reply.answers(probe.request))
        && view.target.fails_on(Lapse::ProbeAnsweredTwice)
    {
        return view.weigh(finding, Lapse::ProbeAnsweredTwice);
    }
    match first_list {
        Some(list) if list.sent_at <= at => view.weigh(finding, Lapse::StrayResponse),
        _ if reply.error().is_some() => view.weigh(finding, Lapse::EarlyError),
        _ => finding,
    }
}

fn summary(reply: &Message) -> String {
    let id = describe_id(reply);
    match reply.error_text() {
        Some(error) => format!("an error with {id}: {error}"),
        None => format!("a result with {id}"),
    }
}

fn describe_id(reply: &Message) -> String {
    match reply.id() {
        Some(id) => format!("id {id}"),
        None => "no id".to_owned(),
    }
}
