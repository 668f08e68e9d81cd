//! A successful result: whether it can be verified, and whether clients can use it.

use std::collections::{BTreeSet, HashSet};

use serde::Deserialize;
use serde_json::Value;

use super::{
    expectation, is_recorded, judged,
    load::circumstances,
    revision_of, texts, tool_name,
    unfinished::{Need, only_as_task},
    with_revision,
};
use crate::{
    base::wording::{closest, duration, list},
    clients::{
        self, Quirk,
        tool_limits::{Consumer, consumers},
    },
    evidence::{
        Exchange,
        summary::{CHECKED, Checked, shape},
    },
    mcp::{
        ECHO_MARKER, Expectation, Revision, Sdks,
        echo::marker_of,
        result::{self, Half},
    },
    rules::{
        Finding, Findings, Severity, View,
        protocol::refusal,
        tools::{client_of, describe_limit, examples},
    },
};

rules! {
    /// The tool declares an `outputSchema`, and its result has no `structuredContent` or one that
    /// does not fit. Clients check this, formats such as `date-time` included, and report a call
    /// that worked as failed.
    ///
    /// Return `structuredContent` that fits, or correct or remove the schema.
    OUTPUT_SCHEMA_MISMATCH = "output-schema-mismatch", Call,
        "The result does not fit `outputSchema`", spec!("server/tools#output-schema"),
        owner: Server;

    /// `--echo` sent `MCP_OK_2026`, and the result's content does not have it unchanged. The tool
    /// is not an echo, does not read the parameter that its schema names, or something alters text
    /// on the way.
    ///
    /// Return the argument as it came, in a text block. For any other tool, use `--call` with
    /// `--expect-text`.
    ECHO_MISMATCH = "echo-mismatch", Call, "The echo marker did not come back",
        spec!("server/tools#tool-result"),
        owner: Server;

    /// A call, a read or a prompt succeeded, but its result does not contain the text given to
    /// `--expect-text`, letter for letter.
    ///
    /// Reports never show a result's content. See it with the `inspect` command, then correct the
    /// tool or the expectation.
    RESULT_MISMATCH = "result-mismatch", Call, "The result lacks the expected text",
        spec!("server/tools#tool-result"),
        owner: Unknown;

    /// A result has two halves, `content` and `structuredContent`, and the answer is in only one.
    /// Some clients show the model one half and some the other, so in some of them it sees nothing
    /// useful.
    ///
    /// Put the whole answer in both: the same JSON in a text block will do.
    RESULT_HALF_EMPTY = "result-half-empty", Call, "The answer is in only half of the result",
        spec!("server/tools#structured-content"),
        owner: Server;

    /// The result's text is longer than some client passes to the model. It is cut short, or saved
    /// to a file.
    ///
    /// Give the tool a limit, a filter or pages. Claude Code's own limit is set by
    /// `MAX_MCP_OUTPUT_TOKENS`.
    RESULT_TOO_LARGE = "result-too-large", Call, "The result is too large for a client",
        "https://code.claude.com/docs/en/mcp",
        owner: Server;

    /// The result's text starts like an error message, but `isError` is not set. Clients count the
    /// call as a success, and the model may take the message for data.
    ///
    /// Set `isError: true` on a result that reports a failure.
    ERROR_NOT_FLAGGED = "error-not-flagged", Call, "An error is returned as a success",
        spec!("server/tools#error-handling"),
        owner: Server;

    /// The call finished, but later than some client waits by default. There it fails with "Request
    /// timed out".
    ///
    /// Raise the client's timeout, or return a job id at once and let the model poll.
    SLOW_CALL = "slow-call", Call, "The call outlasts a client's timeout",
        spec!("basic/patterns/cancellation"),
        owner: Server;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let mut codes = HashSet::new();
    for (call, result) in successes(view) {
        let tool = tool_name(call);
        let checked = checked(view, call, result);
        let unfit = unfit(view, call, &checked);
        let is_refused = unfit.as_ref().is_some_and(Finding::is_cause);
        let missed =
            || unexpected(view, call, result).or_else(|| half_empty(tool, result, &checked));
        let findings = [
            unfit,
            if is_refused { None } else { missed() },
            only_as_task(view, call),
            too_large(view, tool, &checked),
            unflagged(tool, &checked),
            slow(view, call),
        ];
        for finding in findings.into_iter().flatten() {
            if codes.insert(finding.rule.code) {
                found.push(with_revision(view, call, finding));
            }
        }
    }
}

/// How the call's result was verified, as a line of evidence. `None` if nothing verified it.
pub(crate) fn verification(view: &View) -> Option<String> {
    let verified = successes(view)
        .filter_map(|(call, result)| Some((call, how_verified(view, call, result)?)));
    let (call, mut how) =
        verified.min_by_key(|(call, _)| *expectation(call) != Expectation::Echo)?;
    if is_recorded(view)
        && let Some(id) = call.request.id()
    {
        how += &format!(" (`{}`, id {id})", tool_name(call));
    }
    let called: BTreeSet<Revision> = judged(view)
        .filter_map(|call| revision_of(view, call))
        .collect();
    if called.is_empty() {
        return Some(how);
    }
    Some(format!(
        "{how} (called in {})",
        list(called.into_iter().map(Revision::as_str))
    ))
}

fn how_verified(view: &View, call: &Exchange, result: &Value) -> Option<String> {
    let errors = checked(view, call, result).validation_errors;
    if !call.meets(expectation(call)) || errors.as_ref().is_some_and(|errors| !errors.is_empty()) {
        return None;
    }
    match expectation(call) {
        Expectation::Echo => Some(format!("{ECHO_MARKER} went in and came back unchanged")),
        Expectation::Text(_) => Some("the result contains the expected text".to_owned()),
        Expectation::Success if has_assertions(call) => {
            Some("the result is what its step expects".to_owned())
        }
        _ if errors.is_some() => Some("the result fits the tool's `outputSchema`".to_owned()),
        _ => None,
    }
}

fn has_assertions(call: &Exchange) -> bool {
    let step = call
        .operation()
        .and_then(|operation| operation.step.as_ref());
    step.is_some_and(|step| !step.assertions.is_empty())
}

pub(super) fn checked(view: &View, call: &Exchange, result: &Value) -> Checked {
    if is_recorded(view) {
        Checked::deserialize(&result["_meta"][CHECKED]).unwrap_or_default()
    } else {
        Checked::of(view.tool(tool_name(call)), result)
    }
}

fn successes<'a, 'v>(view: &'v View<'a>) -> impl Iterator<Item = (&'v Exchange<'a>, &'a Value)> {
    let answered = judged(view).filter_map(|call| Some((call, call.result()?)));
    answered.filter(|(_, result)| result::is_success(result))
}

fn unfit(view: &View, call: &Exchange, checked: &Checked) -> Option<Finding> {
    let errors = checked.validation_errors.as_ref()?;
    if errors.is_empty() {
        return None;
    }
    let panel = Sdks::panel(call.request.era());
    let severity = refusal::severity(view, Sdks::VALIDATING, panel);
    let who = if severity == Severity::Error {
        "clients"
    } else {
        "other clients"
    };
    let message = format!(
        "the result of `{}` does not fit its `outputSchema`, so {who} report the call as failed",
        tool_name(call)
    );
    let finding = OUTPUT_SCHEMA_MISMATCH
        .finding(severity, message)
        .evidence_lines(examples(errors.iter().cloned()));
    Some(finding.fix(
        "Return `structuredContent` that fits the schema, or correct or remove `outputSchema`",
    ))
}

/// How a successful result misses the expectation of its call, if it does.
fn unexpected(view: &View, call: &Exchange, result: &Value) -> Option<Finding> {
    if call.meets(expectation(call)) {
        return None;
    }
    if let Some(need) = Need::of(view, call) {
        return Some(need.finding(view, call, &format!("`{}`", tool_name(call))));
    }
    let finding = match expectation(call) {
        Expectation::Echo => unechoed(call, result),
        Expectation::Text(wanted) => {
            lacks_text("the call's result", &shape(result), result, wanted)
        }
        Expectation::Error(_) => not_an_error(call, result),
        Expectation::Success | Expectation::AnyReply => return None,
    };
    let finding = finding.evidence_lines(circumstances::describe(view, call));
    match circumstances::advice(view, call, "") {
        Some(fix) if circumstances::works_at_times(view, call) => Some(finding.fix(fix)),
        _ => Some(finding),
    }
}

fn unechoed(call: &Exchange, result: &Value) -> Finding {
    // Only the word that resembles the marker is shown: the rest may be anything.
    let (seen, fix) = if let Some(word) = closest(ECHO_MARKER, words(result)) {
        (
            format!("`{word}` came back"),
            "Return the argument exactly as it came, with nothing converted or escaped",
        )
    } else if result::contains(result, ECHO_MARKER) {
        (
            "it came back in `structuredContent` only".to_owned(),
            "Return the text in a `content` block as well",
        )
    } else if let Some(word) = words(result).find(|word| NO_VALUE.contains(word)) {
        (
            format!("`{word}` came back"),
            "Make the handler read the argument under the name that `inputSchema` gives it",
        )
    } else {
        (
            format!("the result has {}", shape(result)),
            "If this tool is no echo, use `--call` with `--expect-text` instead",
        )
    };
    let finding = ECHO_MISMATCH.error(format!(
        "`{}` did not return the echo marker unchanged",
        tool_name(call)
    ));
    finding
        .evidence(format!(
            "`{}` was sent, and {seen}",
            marker_of(call.request)
        ))
        .fix(fix)
}

/// How languages print a value that is not there.
const NO_VALUE: [&str; 4] = ["undefined", "null", "None", "<nil>"];

fn words(result: &Value) -> impl Iterator<Item = &str> {
    texts(result).flat_map(|text| text.split(|c: char| c.is_whitespace() || "\"':,".contains(c)))
}

/// `subject` is what `result` is, and `shape` describes it.
pub(super) fn lacks_text(subject: &str, shape: &str, result: &Value, wanted: &str) -> Finding {
    let is_case = result::shown_texts(result)
        .any(|text| text.to_lowercase().contains(&wanted.to_lowercase()));
    let mut finding = RESULT_MISMATCH
        .error(format!("{subject} does not contain `{wanted}`"))
        .evidence(format!("the result has {shape}"));
    if is_case {
        finding = finding.evidence("it has that text in another letter case");
    }
    finding.fix(
        "See the result with `mcptriage inspect`, then correct the server, the arguments or \
         `--expect-text`",
    )
}

fn not_an_error(call: &Exchange, result: &Value) -> Finding {
    RESULT_MISMATCH
        .error(format!(
            "`{}` succeeded, but an error was expected",
            tool_name(call)
        ))
        .evidence(format!("the result has {}", shape(result)))
        .fix("Make the tool refuse these arguments, or correct what is expected of it")
}

fn half_empty(tool: &str, result: &Value, checked: &Checked) -> Option<Finding> {
    let lacking = checked.lacking?;
    let mut readers: Vec<&str> = clients::names_with(Quirk::ShowsOnly(lacking)).collect();
    let (half, fix) = match lacking {
        Half::Content => {
            readers.push("older clients");
            ("content", "Add a text block that holds the same JSON")
        }
        Half::StructuredContent => (
            "structuredContent",
            "Put the whole answer in `structuredContent`, or leave that out",
        ),
    };
    let readers = list(readers);
    let message = format!(
        "the answer of `{tool}` is missing from `{half}`, which is what {readers} show the model"
    );
    Some(
        RESULT_HALF_EMPTY
            .warning(message)
            .evidence(format!("the result has {}", shape(result)))
            .fix(fix),
    )
}

fn too_large(view: &View, tool: &str, checked: &Checked) -> Option<Finding> {
    let limits = concerned(view).filter_map(|consumer| Some((consumer, consumer.result_chars?)));
    let passed: Vec<_> = limits
        .filter(|(_, (limit, _))| checked.text_chars > *limit)
        .collect();
    if passed.is_empty() {
        return None;
    }
    let victims = list(passed.iter().map(|(consumer, _)| consumer.name));
    let finding = RESULT_TOO_LARGE
        .warning(format!(
            "`{tool}` returned {} characters, too many for {victims}",
            checked.text_chars
        ))
        .evidence_lines(
            passed
                .into_iter()
                .map(|(consumer, limit)| describe_limit(consumer, limit, "character")),
        );
    Some(finding.fix("Give the tool a limit, a filter or pages, so that each result is smaller"))
}

fn unflagged(tool: &str, checked: &Checked) -> Option<Finding> {
    if !checked.reads_as_error {
        return None;
    }
    let message = format!("`{tool}` seems to have failed, but returned that as a success");
    let finding = ERROR_NOT_FLAGGED
        .warning(message)
        .evidence("the result's text starts like an error message, and `isError` is not set")
        .fix(
            "Read the message with the `inspect` command. In the server, set `isError: true` on \
                 such results",
        );
    Some(finding)
}

fn slow(view: &View, call: &Exchange) -> Option<Finding> {
    // A recorded client that got its answer waited long enough, and a task may take any time.
    if is_recorded(view) || call.is_task_outcome() {
        return None;
    }
    let taken = call.latency()?;
    let mut passed = Vec::new();
    for consumer in concerned(view) {
        if let Some(limit) = consumer.call_seconds
            && taken.as_secs() >= limit
        {
            passed.push(format!("{} ({limit} s)", consumer.name));
        }
    }
    if passed.is_empty() {
        return None;
    }
    let message = format!(
        "`{}` took {}, longer than clients wait",
        tool_name(call),
        duration(taken)
    );
    let finding = SLOW_CALL
        .warning(message)
        .evidence(format!("default limits that it passes: {}", list(&passed)))
        .fix("Raise the client's timeout, or return a job id at once for the model to poll");
    Some(finding)
}

/// The user's own client, or else all of them.
fn concerned(view: &View) -> impl Iterator<Item = &'static Consumer> {
    let client = client_of(view);
    consumers().filter(move |consumer| client.is_none_or(|client| client == *consumer))
}
