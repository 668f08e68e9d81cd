//! A call that did not come to a successful result.

use std::collections::HashSet;

use serde_json::Value;

use super::{
    expectation, is_final, is_recorded, judged,
    result::{OUTPUT_SCHEMA_MISMATCH, RESULT_MISMATCH, checked},
    rounds, texts, tool_name, with_revision,
};
use crate::{
    base::{
        Layer,
        wording::{count, duration, list},
    },
    evidence::{Event, Exchange, Note, Transport, Wait, oauth::Refusal},
    mcp::{self, Era, Expectation, Message, Tool},
    rules::{
        Finding, Findings, Rank, Severity, View, launch::telling_lines, protocol::RESULT_SHAPE,
    },
};

rules! {
    /// The server's process ended while it was handling the call. The client loses all of its
    /// tools, and usually says only that the connection closed.
    ///
    /// Fix the crash that stderr shows. Catch errors in the handler, and return them with
    /// `isError: true`.
    CRASHED_ON_CALL = "crashed-on-call", Call, "The server died during the call", spec!("server/tools#error-handling"),
        owner: Server, rank: Symptom;

    /// The call got no result in time, or went on asking to be retried. Many clients give up after
    /// 60 seconds.
    ///
    /// If the tool is only slow, raise `--timeout` and the client's limit, or return a job id to
    /// poll. If it hangs, look for a request with no timeout, or a child process that has inherited
    /// the server's stdin.
    CALL_TIMEOUT = "call-timeout", Call, "The call never finished", spec!("basic/patterns/cancellation"),
        owner: Server, rank: Symptom;

    /// The server refused arguments that fit the schema that it lists. A model knows only that
    /// schema, so its calls fail in the same way.
    ///
    /// Generate `inputSchema` from the definition that the handler validates with, so that the two
    /// cannot differ.
    ARGUMENTS_REJECTED = "arguments-rejected", Call,
        "The server refuses arguments that fit its schema", spec!("server/tools#error-handling"),
        owner: Server, rank: Symptom;

    /// The call reached the server, which answered with an error. Everything up to the tool works:
    /// the fault is in the tool's own code, its settings, or the service behind it.
    ///
    /// The evidence has the server's own words.
    TOOL_ERROR = "tool-error", Call, "The tool reported an error", spec!("server/tools#error-handling"),
        owner: Server, rank: Symptom;

    /// The tool needs something from the client that a check does not give: an answer from the
    /// user, a completion from the model, or a capability that was not declared. Clients without
    /// that feature cannot use it either.
    ///
    /// Test with another tool. In your own server, fall back to plain arguments when the client
    /// declines.
    INPUT_REQUIRED = "input-required", Call, "The tool needs input from the client", spec!("basic/patterns/mrtr"),
        owner: Server, rank: Symptom;

    /// The tool runs only as a task, which the client starts and then polls. A check makes a plain
    /// call, as most clients do, and those cannot use this tool.
    ///
    /// Test with another tool. In your own server, return a task only to a client that asked for
    /// one.
    TASK_REQUIRED = "task-required", Call, "The tool runs only as a task", spec!("2025-11-25", "basic/utilities/tasks"),
        owner: Server, rank: Symptom;
}

const URL_ELICITATION_REQUIRED: i64 = -32042;

/// What an error's text gives away, in lower case, and the fix for it.
const HINTS: [(&[&str], &str); 6] = [
    (
        &["codec can't encode"],
        "Set PYTHONUTF8=1 in the server's env: Python is using a Windows code page",
    ),
    (
        &["_parse is not a function", "parseasync is not a function"],
        "Install the version of Zod that the server's MCP SDK expects: the two in use do not match",
    ),
    (
        &["header mismatch", "mcp-param-"],
        "Let `Mcp-Name` and `Mcp-Param-*` headers through any proxy, and expect only those that \
         `x-mcp-header` declares",
    ),
    (
        &["rate limit", "quota", "too many requests"],
        "Wait, or raise the quota of the service behind the tool",
    ),
    (
        &[
            "econnrefused",
            "connection refused",
            "enotfound",
            "getaddrinfo",
            "fetch failed",
            "name resolution",
            "dial tcp",
        ],
        "Check the address of the service behind the tool, and that the server can reach it, \
         through a proxy if needed",
    ),
    (
        &[
            "enoent",
            "no such file",
            "command not found",
            "executable doesn't exist",
            "is not installed",
        ],
        "Install what the tool is looking for, or give it an absolute path",
    ),
];

const UNKNOWN_TOOL: [&str; 4] = [
    "unknown tool",
    "tool not found",
    "no such tool",
    "method not found",
];

/// How the official SDKs and common validators word a refusal of arguments, in lower case.
const REJECTIONS: [&str; 6] = [
    "mcp error -32602",
    "input validation error",
    "invalid arguments",
    "invalid params",
    "missing required argument",
    "failed to deserialize parameters",
];

pub(crate) fn check(view: &View, found: &mut Findings) {
    // A refused credential is for the auth rules.
    let is_about_credentials = Refusal::find(view).is_some();
    let mut codes = HashSet::new();
    for call in
        judged(view).filter(|call| !is_clients_fault(view, call) && !call.meets(expectation(call)))
    {
        let finding = match (call.reply, call.result()) {
            (None, _) => unanswered(view, call),
            (Some(reply), None) => reply.error_text().map(|text| failed(view, call, &text)),
            // The tool's own word stands, whatever else is wrong.
            (_, Some(result)) if result["isError"] == true && !is_about_credentials => Some(
                failed(view, call, &texts(result).collect::<Vec<_>>().join("\n"))
                    .ranked(Rank::Cause),
            ),
            (_, Some(result)) if !is_final(result) && !is_recorded(view) => {
                unfinished(view, call, result)
            }
            _ => None,
        };
        let finding = finding.filter(|finding| codes.insert(finding.rule.code));
        found.extend(finding.map(|finding| with_revision(view, call, finding)));
    }
}

/// A recorded call to an unlisted tool, or with arguments that break the schema, is for the
/// client's rules.
fn is_clients_fault(view: &View, call: &Exchange) -> bool {
    let is_unlisted = || {
        view.listing().is_some_and(|it| it.is_complete()) && view.tool(tool_name(call)).is_none()
    };
    let has_misfits = || {
        call.iter()
            .any(|event| matches!(event, Event::Noted(Note::Misfits(_))))
    };
    is_recorded(view) && call.reply.is_some() && (has_misfits() || is_unlisted())
}

fn unanswered(view: &View, call: &Exchange) -> Option<Finding> {
    let tool = tool_name(call);
    let finding = match (call.death(), call.gave_up()) {
        (Some(exit), _) => CRASHED_ON_CALL
            .error(format!(
                "the server ended with {exit} while it ran `{tool}`"
            ))
            .fix(
                "Fix the crash in the tool's handler, and return failures as a result with \
                 `isError: true`",
            ),
        _ if is_recorded(view) => return None,
        (_, Some((Wait::Full, waited))) => {
            let fix = match call.run.transport {
                Transport::Stdio => {
                    "give any child process its own stdin (`subprocess.DEVNULL`, `stdio: \
                     \"ignore\"`), and any request a timeout"
                }
                _ => {
                    "send requests to the client on the call's own stream, and give any other \
                     request a timeout"
                }
            };
            let finding =
                CALL_TIMEOUT.error(format!("`{tool}` gave no result in {}", duration(waited)));
            let children = call
                .run
                .observed()
                .map(|state| &state.children)
                .filter(|names| !names.is_empty());
            // The older lines of the log are from before the call.
            let logged = telling_lines(call.run).pop();
            let finding = finding
                .evidence(call.describe())
                .evidence_lines(
                    children
                        .map(|names| format!("still running under the server: {}", list(names))),
                )
                .evidence_lines(logged);
            return Some(finding.fix(format!(
                "If the tool is only slow, raise `--timeout`. If it hangs, {fix}"
            )));
        }
        _ => TOOL_ERROR
            .error(format!(
                "the server broke off the call to `{tool}` without a result"
            ))
            .fix(
                "Look in the server's log for an uncaught error in the tool's handler, and in any \
                 proxy's for a timeout",
            ),
    };
    Some(
        finding
            .evidence(call.describe())
            .evidence_lines(telling_lines(call.run)),
    )
}

/// `text` is the JSON-RPC error, or the text of a result with `isError`.
fn failed(view: &View, call: &Exchange, text: &str) -> Finding {
    if let Expectation::Error(Some(wanted)) = expectation(call) {
        return RESULT_MISMATCH
            .error(format!(
                "the call failed as expected, but its error does not contain `{wanted}`"
            ))
            .evidence_lines(error_lines(view, call, text))
            .fix("Correct the tool's error, or the text that is expected of it");
    }
    let (tool, lower) = (tool_name(call), text.to_lowercase());
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
    let code = call.reply.and_then(Message::error_code);
    let logged = if is_opaque(&lower, tool) {
        telling_lines(call.run)
    } else {
        Vec::new()
    };
    let is_unlisted =
        says(&UNKNOWN_TOOL) || says(&[&format!("tool {} not found", tool.to_lowercase())]);
    let is_rejection = code == Some(mcp::INVALID_PARAMS)
        || says(&REJECTIONS)
        || is_pydantic_rejection(&lower)
        || call.request.params()["arguments"].is_null() && says(&["undefined", "required"]);
    let asked = requests_for_input(view, call);
    let finding =
        if view.tool(tool).is_some_and(Tool::needs_task) && call.request.era() == Era::Legacy {
            as_task(tool)
        } else if matches!(
            code,
            Some(mcp::MISSING_CAPABILITY | URL_ELICITATION_REQUIRED)
        ) || !asked.is_empty()
        {
            needs_input(tool, &asked)
        } else if says(&["invalid tools/call result"]) {
            let finding = RESULT_SHAPE.error(format!(
                "the server's SDK refused to send what the handler of `{tool}` returned"
            ));
            finding.in_layer(Layer::Call).fix(
            "Return `{\"content\": [{\"type\": \"text\", \"text\": \"...\"}]}` from the handler",
        )
        } else if says(&["output schema", "outputschema", "output validation error"]) {
            let message = format!(
                "the server's SDK found that the result of `{tool}` does not fit its `outputSchema`"
            );
            OUTPUT_SCHEMA_MISMATCH
                .error(message)
                .fix("Return `structuredContent` that fits the schema, or remove `outputSchema`")
        } else if is_rejection && !is_unlisted {
            rejected(view, call)
        } else {
            let fix = match is_unlisted {
                true => "Make the `tools/call` handler serve every name that `tools/list` gives",
                false => hint(&(logged.concat().to_lowercase() + &lower)),
            };
            TOOL_ERROR
                .error(format!("`{tool}` was reached, and reported an error"))
                .fix(fix)
        };
    // In a client's own use, a tool that reports an error is an everyday event.
    let is_everyday =
        is_recorded(view) && ![&OUTPUT_SCHEMA_MISMATCH, &RESULT_SHAPE].contains(&finding.rule);
    let severity = if is_everyday {
        Severity::Warning
    } else {
        finding.severity
    };
    Finding {
        severity,
        ..finding
    }
    .evidence_lines(error_lines(view, call, text))
    .evidence_lines(logged)
}

/// Whether an error says nothing of its cause. Several SDKs keep that to stderr.
fn is_opaque(text: &str, tool: &str) -> bool {
    const FILLER: &str =
        "an calling error executing failed internal occurred server tool unexpected unknown";
    let text = text.replace(&tool.to_lowercase(), " ");
    text.split(|c: char| !c.is_alphabetic())
        .all(|word| word.is_empty() || FILLER.split(' ').any(|it| it == word))
}

fn hint(text: &str) -> &'static str {
    let usual = "The connection works: fix what the error names, in the tool's settings, its code \
                 or the service behind it";
    HINTS
        .iter()
        .find(|(phrases, _)| phrases.iter().any(|phrase| text.contains(phrase)))
        .map_or(usual, |(_, fix)| fix)
}

fn rejected(view: &View, call: &Exchange) -> Finding {
    let tool = tool_name(call);
    if call.request.params()["arguments"].is_null() {
        let finding = ARGUMENTS_REJECTED.error(format!(
            "`{tool}` refused a call that left out `arguments`, as clients may"
        ));
        return finding.fix("Make the server read missing `arguments` as `{}`; newer SDKs do");
    }
    let fit = if is_recorded(view) {
        ""
    } else {
        ", although they fit its `inputSchema`"
    };
    let finding = ARGUMENTS_REJECTED.error(format!("`{tool}` refused the arguments{fit}"));
    finding.fix("Make the tool's `inputSchema` say what its handler demands")
}

/// Python's SDKs name the model after the tool's function: `1 validation error for echoArguments`.
fn is_pydantic_rejection(text: &str) -> bool {
    let mut headings = text
        .lines()
        .filter(|line| line.contains("validation error"));
    headings.any(|line| line.ends_with("arguments") || line.contains(" for call["))
}

fn error_lines(view: &View, call: &Exchange, text: &str) -> Vec<String> {
    let Some(result) = call.result() else {
        return vec![unfolded(&call.describe())];
    };
    let id = call.request.id().unwrap_or(&Value::Null);
    let text = if text.trim().is_empty() {
        "and no text"
    } else {
        text.trim()
    };
    let mut lines = vec![format!("tools/call (id {id}): isError, {}", unfolded(text))];
    if checked(view, call, result)
        .misfits
        .is_some_and(|misfits| !misfits.is_empty())
    {
        let hidden = "its `structuredContent` does not fit `outputSchema`, so some clients show \
                      that instead of this error";
        lines.push(hidden.to_owned());
    }
    lines
}

/// Zod's errors are indented JSON, whose first lines say nothing. On one line, an excerpt reaches
/// the point.
fn unfolded(text: &str) -> String {
    if text.contains("[\n  {") {
        text.lines().map(str::trim).collect::<Vec<_>>().join(" ")
    } else {
        text.to_owned()
    }
}

fn unfinished(view: &View, call: &Exchange, result: &Value) -> Option<Finding> {
    let (tool, asked, rounds) = (
        tool_name(call),
        requests_for_input(view, call),
        count(rounds(view, call).len(), "round"),
    );
    Some(match result["resultType"].as_str() {
        Some("task") | None => as_task(tool)
            .evidence("tools/call: a task instead of a result, although none was asked for"),
        Some("input_required") => {
            let finding = match asked.is_empty() {
                true => CALL_TIMEOUT
                    .error(format!(
                        "`{tool}` keeps asking for the call to be sent again"
                    ))
                    .fix(
                        "Read `requestState` and `inputResponses` from the repeated call, and go \
                         on from there",
                    ),
                false => needs_input(tool, &asked),
            };
            finding.evidence(format!("tools/call: still `input_required` after {rounds}"))
        }
        Some(_) => return None,
    })
}

fn as_task(tool: &str) -> Finding {
    let finding = TASK_REQUIRED.error(format!(
        "`{tool}` runs only as a task, which a plain call cannot test"
    ));
    finding.fix(
        "Name another tool, or let this one answer a plain call when the client asks for no task",
    )
}

fn needs_input(tool: &str, asked: &[&str]) -> Finding {
    let declined = (!asked.is_empty()).then(|| {
        format!(
            "the server asked for {}, which a check declines",
            list(asked)
        )
    });
    let finding = INPUT_REQUIRED.error(format!(
        "`{tool}` cannot finish without something from the user or the client"
    ));
    finding
        .evidence_lines(declined)
        .fix("Name a tool that needs only its arguments, or test this one in a client")
}

/// What the server asked of the user or the model during our call, in either era's way.
fn requests_for_input(view: &View, call: &Exchange) -> Vec<&'static str> {
    let rounds = || rounds(view, call).iter();
    let embedded = rounds()
        .filter_map(|round| round.result()?["inputRequests"].as_object())
        .flat_map(|it| it.values());
    let sent = rounds()
        .flat_map(Exchange::iter)
        .filter_map(|event| match event {
            Event::Received(message) => Some(message.json()),
            _ => None,
        });
    let methods: HashSet<&str> = embedded
        .chain(sent)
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
