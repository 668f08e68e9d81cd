//! A call that needs more than a check gives: a task to poll, or input from the client.

use std::collections::HashSet;

use serde_json::Value;

use super::{
    expectation,
    failure::{CALL_TIMEOUT, INPUT_REQUIRED, TASK_REQUIRED},
    is_recorded, judged, rounds, tool_name,
};
use crate::{
    base::wording::{count, list},
    evidence::{Exchange, fetch::Fetch, step},
    mcp::{self, Era, Expectation, Message, Sdks, Tool, requests::Capabilities},
    rules::{Finding, Rule, Severity, View, protocol::refusal},
};

const URL_ELICITATION_REQUIRED: i64 = -32042;

/// Why a request that missed its expectation says nothing about its handler.
pub(super) enum Need {
    Task,
    /// With what the server asked for, if it asked.
    Input(Vec<&'static str>),
}

impl Need {
    /// `last` is the last round of a call, a read or a prompt.
    pub(super) fn of(view: &View, last: &Exchange) -> Option<Self> {
        let reply = last.reply?;
        if last.meets(expectation(last)) || matches!(expectation(last), Expectation::Error(_)) {
            return None;
        }
        if is_refused_as_plain(view, last) || demands_tasks(reply) {
            return Some(Self::Task);
        }
        let asked = requests_for_input(view, last);
        let wants_more = matches!(
            reply.error_code(),
            Some(mcp::MISSING_CAPABILITY | URL_ELICITATION_REQUIRED)
        );
        (wants_more || !asked.is_empty()).then_some(Self::Input(asked))
    }

    /// `subject` names the tool, the resource or the prompt.
    pub(super) fn finding(self, view: &View, last: &Exchange, subject: &str) -> Finding {
        let severity = severity(view, last);
        let so = match severity {
            Severity::Warning if !is_recorded(view) => ", so it is untested",
            _ => "",
        };
        let Self::Input(asked) = self else {
            return TASK_REQUIRED
                .finding(severity, format!("{subject} runs only as a task{so}"))
                .fix(
                    "Test it with `mcptriage test`, in a step with `task: true`. Clients that \
                     start no task need it to answer a plain call",
                );
        };
        let message = format!("{subject} needs something from the user or the client{so}");
        let finding = INPUT_REQUIRED
            .finding(severity, message)
            .fix("Test it with `mcptriage test`, whose steps can give `answers`, or in a client");
        if asked.is_empty() {
            return finding;
        }
        finding.evidence(format!(
            "the server asked for {}, which a check declines",
            list(asked)
        ))
    }
}

/// It is no fault of a server that a check cannot answer it. But a test, a load test and `inspect`
/// are of no use without the result, and a client that the server turns away has lost the tool.
fn severity(view: &View, last: &Exchange) -> Severity {
    let is_step = last.operation().is_some_and(|it| it.step.is_some());
    let needs_result =
        is_step || view.options.repeat.is_some() || !view.options.is_about_the_client();
    let declared = view.target.behavior().map(|client| client.declares);
    let is_client_refused = matches!(declared, Some(Capabilities::Own(_)))
        && last.reply.and_then(Message::error_code) == Some(mcp::MISSING_CAPABILITY);
    if needs_result || is_client_refused {
        Severity::Error
    } else {
        Severity::Warning
    }
}

/// In the legacy era a tool says in its definition that it takes no plain call.
fn is_refused_as_plain(view: &View, call: &Exchange) -> bool {
    call.method() == mcp::TOOLS_CALL
        && call.reply.and_then(mcp::result::error_text).is_some()
        && view.tool(tool_name(call)).is_some_and(Tool::needs_task)
        && call.request.era() == Era::Legacy
        && call.request.params()["task"].is_null()
}

/// Whether `reply` refuses a client for want of the tasks extension.
fn demands_tasks(reply: &Message) -> bool {
    let Some(error) = reply.error() else {
        return false;
    };
    let required = &error["data"]["requiredCapabilities"];
    let extension = required["extensions"].get(mcp::TASKS_EXTENSION);
    reply.error_code() == Some(mcp::MISSING_CAPABILITY)
        && extension.or(required.get("tasks")).is_some()
}

pub(super) fn lacks_input(view: &View, last: &Exchange) -> bool {
    Need::of(view, last).is_some()
}

/// Whether a warning of `rule` means that its subject was not tested.
pub(crate) fn leaves_untested(rule: &Rule) -> bool {
    rule == &INPUT_REQUIRED || rule == &TASK_REQUIRED
}

/// Whether a call came to a result that says something about its tool.
pub(crate) fn has_tested_a_tool(view: &View) -> bool {
    view.calls().any(|call| {
        let last = rounds(view, call).last().unwrap_or(call);
        call.result().is_some() && !lacks_input(view, last)
    })
}

/// The tool that was called in vain, for want of input or a task.
pub(crate) fn untested<'a>(view: &View<'a>) -> Option<&'a str> {
    let call = judged(view).find(|call| lacks_input(view, call))?;
    Some(tool_name(call))
}

/// A tool that went on without the input that it asked for.
pub(crate) fn declined<'a>(view: &View<'a>) -> Option<&'a str> {
    let mut sound = judged(view).filter(|call| call.meets(expectation(call)));
    let call = sound.find(|call| !requests_for_input(view, call).is_empty())?;
    Some(tool_name(call))
}

/// A call whose last `result` is not its answer.
pub(super) fn unfinished(view: &View, call: &Exchange, result: &Value) -> Option<Finding> {
    let tool = tool_name(call);
    match result["resultType"].as_str() {
        Some("task") | None => {
            let finding = TASK_REQUIRED
                .error(format!("`{tool}` answers a plain call with a task"))
                .evidence("tools/call: a task instead of a result, although none was asked for")
                .fix("Return a task only to a client that asks for one, and a result to the rest");
            Some(finding)
        }
        Some("input_required") => Some(still_asking(view, call, &format!("`{tool}`"))),
        Some(_) => None,
    }
}

/// A read or a prompt that missed its expectation, if it did so for want of input.
pub(super) fn of_fetch(view: &View, fetch: &Fetch) -> Option<Finding> {
    let (last, subject) = (fetch.last, fetch.subject.describe());
    if last
        .result()
        .is_some_and(|it| it["resultType"] == "input_required")
    {
        return Some(still_asking(view, last, &subject));
    }
    let finding = Need::of(view, last)?.finding(view, last, &subject);
    Some(finding.evidence(last.describe()))
}

fn still_asking(view: &View, last: &Exchange, subject: &str) -> Finding {
    let asked = requests_for_input(view, last);
    // A malformed request for input may not show what it asks for.
    let finding = if asked.is_empty() && last.breaches().refused_by().is_empty() {
        let message = format!("{subject} keeps asking for the request to be sent again");
        let fix = "Read `requestState` and `inputResponses` from the repeated request, and go on \
                   from there";
        CALL_TIMEOUT.error(message).fix(fix)
    } else {
        Need::Input(asked).finding(view, last, subject)
    };
    let rounds = count(rounds(view, last).len(), "round");
    let method = last.method();
    finding.evidence(format!("{method}: still `input_required` after {rounds}"))
}

/// The TypeScript SDK 1.x takes a tool at its word, and never sends the plain call that worked here.
pub(super) fn only_as_task(view: &View, call: &Exchange) -> Option<Finding> {
    let tool = view.tool(tool_name(call))?;
    let is_plain = call.request.era() == Era::Legacy && call.request.params()["task"].is_null();
    if is_recorded(view) || !is_plain || !tool.needs_task() {
        return None;
    }
    let refusers = Sdks::TYPESCRIPT_1;
    let severity = refusal::severity(view, refusers, Sdks::panel(Era::Legacy));
    let message = format!(
        "`{}` answers a plain call, but says that it runs only as a task",
        tool.name()
    );
    let finding = TASK_REQUIRED
        .finding(severity, message)
        .evidence("its `execution.taskSupport` is \"required\"")
        .evidence(refusal::describe(view, refusers, severity, |_| refusers));
    Some(finding.fix("Change `taskSupport` to \"optional\""))
}

/// What the server asked of the user or the model during our call, unless a test answered it all.
fn requests_for_input(view: &View, call: &Exchange) -> Vec<&'static str> {
    let rounds = rounds(view, call);
    let methods: HashSet<&str> = step::unanswered(rounds)
        .into_iter()
        .filter_map(|request| request["method"].as_str())
        .collect();
    let kinds = [
        ("elicitation/create", "the user's answer (elicitation)"),
        ("sampling/createMessage", "a completion (sampling)"),
    ];
    kinds
        .into_iter()
        .filter(|(method, _)| methods.contains(method))
        .map(|(_, what)| what)
        .collect()
}
