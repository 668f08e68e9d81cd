//! JSON-RPC itself, and the shape of what it carries.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{
    case::Case,
    check::{EVERY, JUL_2026, JUN_2025, Judgement, Level::*, MAR_2025, all_of, none_of, verdict},
    probed::Probed,
};
use crate::{
    base::wording::count,
    evidence::{Conversation, Event, Exchange, FramingError, Malformed, Transport, conform::Probe},
    mcp::{self, Era, Message, spec},
    rules::{protocol, tools::definitions::unexplained},
    schema::IssueKind,
};

checks! {
    /// Every response is looked at: it is UTF-8, says `"jsonrpc": "2.0"`, repeats the request's id
    /// unchanged, and has either a `result` or an `error`.
    ENVELOPE = "spec-envelope", Protocol, "Responses are JSON-RPC 2.0, with the request's id",
        Must, EVERY, spec!("basic"), envelope,
        "Give each response `\"jsonrpc\": \"2.0\"`, the request's `id`, and one of `result` and \
         `error`.",
        owner: Server,
        supersedes: [protocol::envelope::INVALID_JSONRPC, protocol::envelope::ID_MISMATCH];

    /// Every error that the probes provoke is looked at.
    ERROR_SHAPE = "spec-error-shape", Protocol,
        "An error has an integer `code` and a string `message`",
        Must, EVERY, spec!("basic"), error_shape,
        "Write errors as `{\"code\": -32601, \"message\": \"...\"}`.",
        owner: Server;

    /// No response follows a notification of the client's, and the server's own notifications have
    /// no `id`.
    NOTIFICATION_SILENT = "spec-notification-silent", Protocol,
        "Notifications have no id and get no reply",
        Must, EVERY, spec!("basic"), notification_silent,
        "Send nothing for a message that has no `id`, and leave `id` out of notifications.",
        owner: Server, supersedes: [protocol::envelope::REPLY_TO_NOTIFICATION];

    /// Each page of each list has the members that its revision requires, with the right types.
    RESULT_SHAPE = "spec-result-shape", Protocol,
        "Results have the members that the schema requires",
        Must, EVERY, spec!("schema"), result_shape,
        "Add or correct the member that the evidence names, and leave out those that have no \
         value.",
        owner: Server,
        supersedes: [protocol::shape::RESULT_SHAPE, tools::definitions::TOOL_MALFORMED];

    /// An invented method is sent. From 2026-07-28 the HTTP status of the error is 404.
    UNKNOWN_METHOD = "spec-unknown-method", Protocol, "An unknown method gets error -32601",
        Must, EVERY, spec!("basic"),
        |case| case.answer(Probe::UnknownMethod)?.is_error(mcp::METHOD_NOT_FOUND, Some(404)),
        "Answer a method that the server lacks with error -32601, and in 2026-07-28 over HTTP with \
         status 404.",
        owner: Server;

    /// Two pings are sent as one JSON array. Only 2025-03-26 has batches, and a server that agrees
    /// to that revision has to accept them.
    BATCH = "spec-batch", Protocol, "Each request in a batch is answered",
        Must, MAR_2025..=MAR_2025, spec!("2025-03-26", "basic"), batch,
        "Accept an array of messages, or stop agreeing to 2025-03-26.",
        owner: Server;

    /// The `_meta` of results, of listed entries and of notifications is looked at. A key is an
    /// optional prefix such as `com.example/`, and a name that begins and ends with a letter or a
    /// digit.
    META_KEYS = "spec-meta-keys", Protocol, "Keys in `_meta` are well formed",
        Must, JUN_2025..=JUL_2026, spec!("basic"), meta_keys,
        "Rename the key, as in `com.example/name`.",
        owner: Server;

    /// All that each process writes to stdout is looked at.
    STDOUT_CLEAN = "spec-stdout-clean", Transport, "Only MCP messages go to stdout, one to a line",
        Must, EVERY, spec!("basic/transports/stdio"), stdout_clean,
        "Write logs to stderr, and each message as one line of UTF-8 that ends in a newline.",
        owner: Server,
        supersedes: [
            transport::noise::STDOUT_NOISE,
            transport::framing::MULTILINE_JSON,
            transport::framing::MISSING_NEWLINE,
            transport::framing::NOT_UTF8,
            transport::framing::CONTENT_LENGTH_FRAMING
        ];
}

/// The members of a result that have checks of their own.
const JUDGED_APART: [&str; 3] = ["resultType", "ttlMs", "cacheScope"];

fn envelope(case: &Case) -> Judgement {
    let mut faults: Vec<String> = case
        .exchanges()?
        .filter_map(|exchange| envelope_fault(case, exchange))
        .collect();
    if case.over_http().is_ok() {
        faults.extend(malformed(case).map(describe));
    }
    let exchanges = count(case.exchanges()?.count(), "exchange");
    none_of(faults, format!("nothing wrong in {exchanges}"))
}

fn envelope_fault(case: &Case, exchange: &Exchange) -> Option<String> {
    const PRESCRIBED: [i64; 3] = [
        mcp::METHOD_NOT_FOUND,
        mcp::INVALID_PARAMS,
        mcp::UNSUPPORTED_VERSION,
    ];
    let reply = exchange.reply?;
    // The body of an HTTP refusal need not be JSON-RPC, unless the modern era prescribes its code.
    let is_refusal = exchange.status().is_some_and(|status| status >= 400);
    let is_prescribed = case.is_modern()
        && reply
            .error_code()
            .is_some_and(|code| PRESCRIBED.contains(&code));
    if is_refusal && !is_prescribed {
        return None;
    }
    // A server that could not read a request cannot know its id.
    let is_unread = matches!(reply.error_code(), Some(-32700 | -32600)) && reply.id_key().is_none();
    let breaches = spec::of_response(reply, exchange.request.era());
    // An error's own members have a check of their own.
    match breaches.iter().find(|breach| breach.is_forbidden()) {
        Some(breach) if error_fault(reply).is_none() => {
            Some(format!("the reply to {}: {breach}", exchange.method()))
        }
        _ if is_unread => None,
        _ => protocol::wrong_id(exchange)?.evidence.into_iter().next(),
    }
}

fn error_shape(case: &Case) -> Judgement {
    // Without an error there is nothing to look at.
    let provoked = case
        .answer(Probe::UnknownMethod)
        .map(|probed| probed.line());
    all_of([
        case.observe(|exchange| exchange.reply.and_then(error_fault)),
        provoked,
    ])
}

fn error_fault(reply: &Message) -> Option<String> {
    let error = reply
        .error()
        .filter(|error| !error["code"].is_i64() || !error["message"].is_string())?;
    Some(format!("its `error` is {error}"))
}

fn notification_silent(case: &Case) -> Judgement {
    let answered = case
        .conversations
        .iter()
        .flat_map(|conversation| answered_notifications(conversation));
    let sent = case.sent(case.notification_probe());
    all_of([
        none_of(answered, "no notification was answered"),
        case.observe_unasked(notification_with_id),
        sent.map(|probed| format!("{} was sent", probed.probe.label())),
    ])
}

fn answered_notifications(conversation: &Conversation) -> Vec<String> {
    let mut faults = Vec::new();
    for [notification, next] in conversation.exchanges.array_windows() {
        // Once the next request has its reply, the server has dealt with the notification.
        let Some(replied_at) = next.replied_at else {
            continue;
        };
        let window = notification.sent_at..=replied_at;
        let is_accepted = notification.request.is_notification()
            && notification.status().is_none_or(|status| status < 300);
        let mut unmatched = conversation.unmatched.iter();
        if is_accepted && unmatched.any(|(timed, _)| window.contains(&timed.at)) {
            faults.push(format!("{} was answered", notification.method()));
        }
    }
    faults
}

fn notification_with_id(message: &Message) -> Option<String> {
    let method = message.method()?;
    if !method.starts_with("notifications/") || message.id().is_none() {
        return None;
    }
    Some(format!("it sent {method} with an `id`"))
}

fn result_shape(case: &Case) -> Judgement {
    let seen = case.observe(result_faults)?;
    // The list is received many times, and one copy is enough to lint.
    let tools = case.tools().unwrap_or_else(|_| case.view.tools().to_vec());
    let era = if case.is_modern() {
        Era::Modern
    } else {
        Era::Legacy
    };
    let faults = tools.iter().flat_map(|tool| {
        let issues = tool.lint().issues.iter();
        let malformed = issues.filter(|issue| issue.kind == IssueKind::Malformed);
        let breaches = unexplained(tool, era).filter(|breach| breach.is_forbidden());
        (malformed.map(|issue| issue.what.clone()))
            .chain(breaches.map(ToString::to_string))
            .map(|what| format!("`{}`: {what}", tool.name()))
    });
    none_of(faults, seen)
}

/// Handshakes have checks of their own, and a probe that the server ought to refuse has no shape.
fn result_faults(exchange: &Exchange) -> Vec<String> {
    let method = exchange.method();
    let is_read = [mcp::RESOURCES_READ, mcp::PROMPTS_GET, mcp::TOOLS_CALL].contains(&method);
    if is_read || mcp::List::of(method).is_some() {
        shape_faults(exchange)
    } else {
        Vec::new()
    }
}

/// What is wrong with a result, apart from what the modern era asks of every one.
pub(super) fn shape_faults(exchange: &Exchange) -> Vec<String> {
    forbidden(exchange, |path| !JUDGED_APART.contains(&path))
}

/// The breaches of the specification in a result, at the paths that `is_wanted`.
pub(super) fn forbidden(exchange: &Exchange, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    // Requests for input have checks of their own.
    if (exchange.result()).is_some_and(|result| result["resultType"] == "input_required") {
        return Vec::new();
    }
    let breaches = exchange.breaches().into_iter();
    breaches
        .filter(|breach| breach.is_forbidden() && is_wanted(&breach.path))
        .map(|breach| breach.to_string())
        .collect()
}

fn batch(case: &Case) -> Judgement {
    let probed = case.answer(Probe::Batch)?;

    // Whether `ping` itself works is another check's matter.
    let answered = probed
        .conversation
        .run
        .received()
        .filter(|message| message.is_response())
        .filter_map(Message::id)
        .filter(|id| is_in_batch(probed, id))
        .count();
    let seen = if answered == 0 {
        probed.line()
    } else {
        format!("{}: {answered} answered", probed.probe.label())
    };
    verdict(answered == 2 && !probed.did_harm, seen)
}

fn is_in_batch(probed: &Probed, id: &Value) -> bool {
    let batches = probed.events.iter().filter_map(|timed| match &timed.event {
        Event::Sent(batch) => batch.json().as_array(),
        _ => None,
    });
    batches.flatten().any(|request| request["id"] == *id)
}

fn meta_keys(case: &Case) -> Judgement {
    let of_messages = case.exchanges()?.flat_map(|exchange| {
        let params = exchange.received().map(Message::params);
        exchange.result().into_iter().chain(params)
    });
    let holders = of_messages.chain(case.listed_with("_meta")?);
    let keys = holders
        .filter_map(|holder| holder["_meta"].as_object())
        .flat_map(|meta| meta.keys());
    let wrong: BTreeSet<&String> = keys.filter(|key| !is_meta_key(key)).collect();
    none_of(
        wrong
            .into_iter()
            .map(|key| format!("`_meta` has the key `{key}`")),
        "no malformed key was seen",
    )
}

pub(super) fn is_meta_key(key: &str) -> bool {
    match key.split_once('/') {
        Some((prefix, name)) => prefix.split('.').all(is_meta_label) && is_meta_name(name),
        None => is_meta_name(key),
    }
}

fn is_meta_label(label: &str) -> bool {
    label.starts_with(|c: char| c.is_ascii_alphabetic()) && is_word(label, "-")
}

fn is_meta_name(name: &str) -> bool {
    name.is_empty() || is_word(name, "-_.")
}

/// Letters and digits, with the characters of `inside` allowed anywhere but at the ends.
fn is_word(word: &str, inside: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphanumeric())
        && word.ends_with(|c: char| c.is_ascii_alphanumeric())
        && word
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || inside.contains(c))
}

fn stdout_clean(case: &Case) -> Judgement {
    case.over(Transport::Stdio)?;
    none_of(
        malformed(case).map(describe).take(1),
        "every line was one message",
    )
}

fn malformed<'a>(case: &Case<'a>) -> impl Iterator<Item = &'a Malformed> {
    case.conversations
        .iter()
        .flat_map(|conversation| conversation.run.malformed())
        // Some probes are batches.
        .filter(|line| line.error != FramingError::Batch)
}

fn describe(malformed: &Malformed) -> String {
    match malformed.error {
        FramingError::Noise => return format!("it wrote: {}", malformed.text),
        FramingError::BrokenJson => "a message is not valid JSON",
        FramingError::ByteOrderMark => "a message starts with a byte order mark",
        FramingError::NotUtf8 => "a message is not UTF-8",
        FramingError::SharedLine => "a message has other text on its line",
        FramingError::Batch => "a reply is inside an array",
        FramingError::Multiline => "a message is spread over several lines",
        FramingError::Unterminated => "a message has no newline after it",
        FramingError::LengthHeader => "a message has a `Content-Length` header",
    }
    .to_owned()
}
