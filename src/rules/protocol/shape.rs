//! Results, notifications and requests that do not have the shape of their revision.

use std::collections::HashSet;

use super::refusal;
use crate::{
    base::{Layer, wording},
    clients::Lapse,
    evidence::{Answer, Exchange, Source, fetch::Subject},
    mcp::{
        self, Era, List, Message, Sdks,
        shape::{Breach, Breaches},
        spec,
    },
    rules::{About, Finding, Findings, Severity, View},
};

rules! {
    /// A result lacks a member that its revision requires, or has one of the wrong type. Clients
    /// validate each result and discard the whole of it, so the server looks connected and has no
    /// tools. It is an error if your client's SDK refuses the result, or with no client if every
    /// TypeScript SDK of its era does.
    ///
    /// Correct the member that the evidence names, and leave out those that have no value instead
    /// of sending `null`. 2026-07-28 requires `resultType` on every result, and `ttlMs` and
    /// `cacheScope` on `server/discover`, on each list and on `resources/read`.
    RESULT_SHAPE = "result-shape", Protocol, "A result has the wrong shape", spec!("schema"),
        owner: Server,
        supersedes: [call::result::RULES, call::failure::TASK_REQUIRED, call::failure::INPUT_REQUIRED];

    /// A notification or a request from the server lacks a member, or has one of the wrong type.
    /// Clients drop such a notification, so progress and log lines never show, and they answer such
    /// a request with an error. A form may hold only strings, numbers, booleans and choices.
    ///
    /// Correct the member that the evidence names.
    MESSAGE_SHAPE = "message-shape", Protocol,
        "A notification or a server's request has the wrong shape", spec!("schema"),
        owner: Server, supersedes: [call::failure::INPUT_REQUIRED];
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    // A log shortens messages.
    let exchanges = || view.exchanges().filter(|it| it.run.source != Source::Log);
    let results = exchanges()
        .filter(|exchange| is_judged(exchange, view))
        .filter_map(|exchange| of_result(view, exchange));
    found.extend(distinct(results.collect()).map(|fault| fault.finding(view)));
    let unasked = exchanges().flat_map(|exchange| {
        let messages = exchange.received();
        messages.filter_map(move |message| of_unasked(view, exchange, message))
    });
    found.extend(distinct(unasked.collect()).map(|fault| fault.finding(view)));
}

/// One message that differs from its shape.
struct Fault<'a> {
    method: &'a str,
    is_result: bool,
    /// The resource or the prompt that it is the result of.
    fetched: Option<Subject<'a>>,
    about: About,
    layer: Layer,
    severity: Severity,
    breaches: Breaches,
}

fn of_result<'a>(view: &View, exchange: &Exchange<'a>) -> Option<Fault<'a>> {
    let breaches = exchange.breaches();
    if breaches.is_empty() {
        return None;
    }
    let severity = if lacks_answer(exchange) {
        Severity::Error
    } else if is_needed(exchange) {
        by_refusers(view, exchange, &breaches)
    } else {
        Severity::Warning
    };
    Some(Fault {
        method: exchange.method(),
        is_result: true,
        fetched: exchange.operation().and_then(Subject::of),
        about: About::exchange(exchange),
        layer: layer_of(exchange),
        severity,
        breaches,
    })
}

fn of_unasked<'a>(view: &View, during: &Exchange, message: &'a Message) -> Option<Fault<'a>> {
    let method = message.method().filter(|_| !message.is_response())?;
    let breaches = during.trusted(spec::of_unasked(message, during.request.era()));
    if breaches.is_empty() {
        return None;
    }
    let layer = layer_of(during);
    // A call cannot go on without the input that it asks for. Anything else is merely lost.
    let asks_for_input = message.is_request() && method != "ping";
    let severity = if asks_for_input && layer == Layer::Call {
        by_refusers(view, during, &breaches)
    } else {
        Severity::Warning
    };
    Some(Fault {
        method,
        is_result: false,
        fetched: None,
        about: About::exchange(during),
        layer,
        severity,
        breaches,
    })
}

fn by_refusers(view: &View, exchange: &Exchange, breaches: &Breaches) -> Severity {
    let panel = Sdks::panel(exchange.request.era());
    let method = exchange.method();
    let is_tool_list = method == mcp::TOOLS_LIST;
    // For `inspect`, that list is what the user asked for.
    let is_aside = !is_tool_list && List::of(method).is_some() && view.options.handshake.is_none();
    if is_aside && view.lets_pass(Lapse::OtherListFails) {
        return Severity::Warning;
    }
    let binding = breaches.iter().filter(|breach| {
        // A page's own `_meta` is read with the envelope, before a client can mend the list.
        let is_unmendable =
            is_tool_list && breach.path == "_meta" && !view.lets_pass(Lapse::NullMember);
        is_unmendable || !refusal::is_excused(view, method, breach)
    });
    let refusers = binding.fold(Sdks::NONE, |all, breach| all.and(breach.refused_by));
    refusal::severity(view, refusers, panel)
}

fn layer_of(exchange: &Exchange) -> Layer {
    match exchange.method() {
        mcp::TOOLS_CALL | mcp::RESOURCES_READ | mcp::PROMPTS_GET => Layer::Call,
        _ => Layer::Protocol,
    }
}

/// Clients go on when a request such as `logging/setLevel` fails.
fn is_needed(exchange: &Exchange) -> bool {
    let method = exchange.method();
    layer_of(exchange) == Layer::Call
        || method == exchange.request.era().handshake()
        || mcp::List::of(method).is_some()
}

/// Whether a call's result has nothing that even the SDKs which accept it could show to a model.
fn lacks_answer(call: &Exchange) -> bool {
    let Some(result) = call.result().filter(|_| call.method() == mcp::TOOLS_CALL) else {
        return false;
    };
    match result["resultType"].as_str() {
        Some("input_required" | "task") => false,
        Some(kind) if kind != "complete" && call.request.era() == Era::Modern => true,
        _ if mcp::result::is_legacy_task(result) => false,
        _ => result["content"].is_null() && result["structuredContent"].is_null(),
    }
}

/// The worst fault of each method, unless another method has shown it: one mistake in a serializer
/// spoils every result.
fn distinct(mut faults: Vec<Fault>) -> impl Iterator<Item = Fault> {
    faults.sort_by_key(|fault| fault.severity);
    let mut methods = HashSet::new();
    let mut shown = HashSet::new();
    faults.into_iter().filter(move |fault| {
        let known = shown.len();
        if methods.insert(fault.method) {
            shown.extend(fault.breaches.iter().map(Breach::gist));
        }
        shown.len() > known
    })
}

impl Fault<'_> {
    fn finding(self, view: &View) -> Finding {
        let (rule, subject) = if self.is_result {
            (&RESULT_SHAPE, format!("the result of {}", self.method))
        } else {
            (&MESSAGE_SHAPE, format!("the server's {}", self.method))
        };
        let fetched = self.fetched;
        let refusers = self.breaches.refused_by();
        let objection = refusal::objection(self.severity, refusers);
        let worst = self.breaches.worst();
        let fixes = wording::list(worst.iter().map(|breach| breach.fix()));
        rule.finding(
            self.severity,
            format!("{subject} has a shape that {objection}"),
        )
        .evidence_lines(worst.iter().map(ToString::to_string))
        .evidence_lines(fetched.map(|it| format!("this was {}", it.describe())))
        .evidence(refusal::describe(view, refusers, self.severity, |client| {
            refusal::binding(Some(client), self.method, self.breaches.iter())
        }))
        .fix(format!("In {subject}, {fixes}"))
        .in_layer(self.layer)
        .about([self.about])
    }
}

/// A lax server of one era may answer the other's handshake with anything. That result is not its
/// own.
fn is_judged(exchange: &Exchange, view: &View) -> bool {
    match exchange.method() {
        mcp::DISCOVER => {
            has_any(exchange, &["supportedVersions", "resultType"]) && !is_legacy_offer(exchange)
        }
        mcp::INITIALIZE => {
            has_any(exchange, &["protocolVersion"])
                || view.revision_in(Era::Modern).is_none()
                    && has_any(exchange, &["serverInfo", "capabilities"])
        }
        _ => exchange.request.era() == Era::Legacy || view.revision_in(Era::Modern).is_some(),
    }
}

/// Whether the result has one of `members`.
fn has_any(exchange: &Exchange, members: &[&str]) -> bool {
    let Some(result) = exchange.result() else {
        return false;
    };
    members.iter().any(|member| result.get(member).is_some())
}

fn is_legacy_offer(exchange: &Exchange) -> bool {
    let answer = Answer::read(Era::Modern, exchange.reply);
    matches!(answer, Answer::Offered(_))
}
