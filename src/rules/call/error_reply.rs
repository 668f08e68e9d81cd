//! What the error that answers a call says about its cause.

use serde_json::Value;

use super::{
    arguments, expectation,
    failure::{ARGUMENTS_REJECTED, TOOL_ERROR},
    is_recorded,
    load::circumstances,
    result::{OUTPUT_SCHEMA_MISMATCH, RESULT_MISMATCH, checked},
    tool_name,
    unfinished::Need,
};
use crate::{
    base::Layer,
    evidence::Exchange,
    mcp::{self, Expectation, Message},
    rules::{
        Finding, Severity, View, complaint::Complaint, launch::telling_lines,
        protocol::RESULT_SHAPE, transport::http::quota,
    },
};

/// What an error's text gives away, in lower case, and the fix for it.
const HINTS: [(&[&str], &str); 5] = [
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
        &RATE_LIMITS,
        "Wait, or raise the quota of the service behind the tool",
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

const RATE_LIMITS: [&str; 5] = [
    "rate limit",
    "rate-limit",
    "quota",
    "too many requests",
    "throttl",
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

/// `text` is the JSON-RPC error, or the text of a result with `isError`.
pub(super) fn failed(view: &View, call: &Exchange, text: &str) -> Finding {
    if let Expectation::Error(Some(wanted)) = expectation(call) {
        return RESULT_MISMATCH
            .error(format!(
                "the call failed as expected, but its error does not contain `{wanted}`"
            ))
            .evidence_lines(error_lines(view, call, text))
            .fix("Correct the tool's error, or the text that is expected of it");
    }
    let lower = text.to_lowercase();
    let logged = if is_opaque(&lower, tool_name(call)) {
        telling_lines(call.run)
    } else {
        Vec::new()
    };
    let mut finding = cause_of_error(view, call, &lower, &logged);
    // In a client's own use, a tool that reports an error is an everyday event.
    if is_recorded(view) && ![&OUTPUT_SCHEMA_MISMATCH, &RESULT_SHAPE].contains(&finding.rule) {
        finding.severity = Severity::Warning;
    }
    finding
        .evidence_lines(error_lines(view, call, text))
        .evidence_lines(logged)
}

/// `text` is the error in lower case, and `logged` is what stderr adds to it.
fn cause_of_error(view: &View, call: &Exchange, text: &str, logged: &[String]) -> Finding {
    let tool = tool_name(call);
    if let Some(need) = Need::of(view, call) {
        return need.finding(view, call, &format!("`{tool}`"));
    }
    let code = call.reply.and_then(Message::error_code);
    if text.contains("invalid tools/call result") {
        let message =
            format!("the server's SDK refused to send what the handler of `{tool}` returned");
        let fix =
            "Return `{\"content\": [{\"type\": \"text\", \"text\": \"...\"}]}` from the handler";
        return RESULT_SHAPE.error(message).in_layer(Layer::Call).fix(fix);
    }
    if says(
        text,
        &["output schema", "outputschema", "output validation error"],
    ) {
        let message = format!(
            "the server's SDK found that the result of `{tool}` does not fit its `outputSchema`"
        );
        let fix = "Return `structuredContent` that fits the schema, or remove `outputSchema`";
        return OUTPUT_SCHEMA_MISMATCH.error(message).fix(fix);
    }
    let is_unlisted = says(text, &UNKNOWN_TOOL)
        || text.contains(&format!("tool {} not found", tool.to_lowercase()));
    let is_rejection = code == Some(mcp::INVALID_PARAMS)
        || says(text, &REJECTIONS)
        || is_pydantic_rejection(text)
        || call.request.params()["arguments"].is_null() && says(text, &["undefined", "required"]);
    if is_rejection && !is_unlisted {
        return arguments::sent_on_purpose(view).unwrap_or_else(|| rejected(view, call));
    }
    if says(text, &RATE_LIMITS)
        && let Some(finding) = quota::reached_by_load(call)
    {
        return finding.in_layer(Layer::Call);
    }
    let finding = TOOL_ERROR.error(format!("`{tool}` was reached, and reported an error"));
    if is_unlisted {
        return finding
            .fix("Make the `tools/call` handler serve every name that `tools/list` gives");
    }
    let words = logged.join("\n") + text;
    let under_load = circumstances::advice(view, call, &words.to_lowercase());
    // A fault of the setup would have failed every call.
    let is_setup_sound = circumstances::works_at_times(view, call);
    match Complaint::read(view, &words) {
        Some(complaint) if complaint.is_of_setup() && !is_setup_sound => complaint.advise(finding),
        _ => finding.fix(under_load.unwrap_or_else(|| hint(&words.to_lowercase()))),
    }
}

fn says(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| text.contains(phrase))
}

/// Whether an error says nothing of its cause. Several SDKs keep that to stderr.
pub(super) fn is_opaque(text: &str, tool: &str) -> bool {
    const FILLER: &str = "an calling creating error executing failed from getting internal occurred prompt reading \
         rendering resource server template tool unexpected unknown uri";
    let text = text.replace(&tool.to_lowercase(), " ");
    text.split(|c: char| !c.is_alphabetic())
        .all(|word| word.is_empty() || FILLER.split(' ').any(|filler| filler == word))
}

fn hint(text: &str) -> &'static str {
    let usual = "The connection works. Call the tool with other arguments: if only these fail, the \
                 fault is in them. If all fail alike, it is in the server's settings or its code";
    HINTS
        .iter()
        .find(|(phrases, _)| says(text, phrases))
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
    let errors = checked(view, call, result).validation_errors;
    if errors.is_some_and(|errors| !errors.is_empty()) {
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
