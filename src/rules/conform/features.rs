//! Resources, prompts, completions, tasks and icons. Only what does not exist is asked for.

use serde_json::Value;

use super::{
    case::Case,
    check::{
        EVERY, JUL_2026, JUN_2025, Judgement, Level::*, MAR_2025, MODERN, NOV_2025, Unmet,
        applies_if, none_of,
    },
};
use crate::{
    base::wording::count,
    evidence::conform::{Probe, ProbedList, TASKS_EXTENSION},
    mcp,
};

const RESOURCES: &str = spec!("server/resources");
const TASKS: &str = "https://modelcontextprotocol.io/seps/2663-tasks-extension";

checks! {
    /// The icons of the server and of all that it lists are looked at. Clients have to refuse any
    /// other scheme.
    ICON_SCHEME = "spec-icon-scheme", Protocol, "Icons have `https:` or `data:` addresses",
        Advice, NOV_2025..=JUL_2026, spec!("basic"), icon_scheme,
        "Serve the icon over HTTPS, or embed it as a `data:` URI.",
        owner: Server;

    /// Each listed resource with a scheme of the server's own is held to RFC 3986.
    RESOURCE_URI = "spec-resource-uri", Protocol, "Resources have valid URIs",
        Must, JUN_2025..=JUL_2026, RESOURCES, resource_uri,
        "Begin each URI with a scheme, and percent-encode spaces and other special characters.",
        owner: Server;

    /// An invented URI is read. The error is -32002 before 2026-07-28, and -32602 from then on.
    RESOURCE_MISSING = "spec-resource-missing", Protocol, "A missing resource gets its own error",
        MustSince(JUL_2026), EVERY, RESOURCES, resource_missing,
        "Answer with error -32602, or -32002 before 2026-07-28, and never with empty `contents`.",
        owner: Server;

    /// An invented prompt is asked for. A real prompt without its arguments is not, since it might
    /// run.
    PROMPT_ERRORS = "spec-prompt-errors", Protocol, "An unknown prompt gets error -32602",
        Should, EVERY, spec!("server/prompts"), prompt_errors,
        "Answer `prompts/get` for a name that is not listed with error -32602.",
        owner: Server;

    /// An argument of an invented prompt is to be completed. The error is -32602, or -32601 from a
    /// server that declares no `completions`.
    COMPLETION_ERRORS = "spec-completion-errors", Protocol,
        "A completion that cannot be made gets a standard error",
        Should, MAR_2025..=JUL_2026, spec!("server/utilities/completion"), completion_errors,
        "Answer with error -32602 for an unknown prompt, and with -32601 if there are no \
         completions at all.",
        owner: Server;

    /// A server that declares tasks is asked for one with an invented id.
    TASK_UNKNOWN = "spec-task-unknown", Protocol, "An unknown task gets error -32602",
        Must, NOV_2025..=JUL_2026, TASKS, task_unknown,
        "Answer `tasks/get` for an id that the server did not issue with error -32602.",
        owner: Server;

    /// A server with the tasks extension is sent `tasks/get` by a client that does not declare it.
    TASK_UNDECLARED = "spec-task-undeclared", Protocol,
        "A client that has not declared tasks gets error -32021",
        Must, MODERN, TASKS, task_undeclared,
        "Look for the extension in the request's capabilities first, and answer with error -32021 \
         without it.",
        owner: Server;
}

fn icon_scheme(case: &Case) -> Judgement {
    let handshakes = case
        .conversations
        .iter()
        .flat_map(|conversation| conversation.handshakes())
        .filter(|handshake| handshake.agreed() == Some(case.revision));
    let holders = handshakes
        .take(1)
        .map(|handshake| handshake.server_info())
        .chain(case.listed_with("icons")?);
    let icons = holders
        .filter_map(|holder| holder["icons"].as_array())
        .flatten();
    let sources: Vec<&str> = icons
        .map(|icon| icon["src"].as_str().unwrap_or_default())
        .collect();
    applies_if(!sources.is_empty(), "the server has no icons")?;

    let wrong = sources
        .iter()
        .filter(|source| !has_safe_scheme(source))
        .map(|source| format!("an icon is at `{source}`"));
    none_of(
        wrong,
        format!("nothing wrong in {}", count(sources.len(), "icon")),
    )
}

fn has_safe_scheme(uri: &str) -> bool {
    ["https", "data"]
        .iter()
        .any(|safe| scheme(uri).eq_ignore_ascii_case(safe))
}

/// Empty if there is none.
fn scheme(uri: &str) -> &str {
    uri.split_once(':').map_or("", |(scheme, _)| scheme)
}

fn resource_uri(case: &Case) -> Judgement {
    case.needs("resources")?;
    let listed = case.entries(Probe::List(ProbedList::Resources))?;

    let uris: Vec<&str> = listed
        .into_iter()
        .filter_map(|entry| entry["uri"].as_str())
        .filter(|uri| !["http", "https", "file", "git"].contains(&scheme(uri)))
        .collect();
    applies_if(
        !uris.is_empty(),
        "no resource has a scheme of the server's own",
    )?;
    let wrong = uris
        .iter()
        .filter(|uri| !is_uri(uri))
        .map(|uri| format!("it lists `{uri}`"));
    none_of(
        wrong,
        format!("nothing wrong in {}", count(uris.len(), "URI")),
    )
}

/// The characters of RFC 3986. A URL parser will not do, since it repairs what it is given.
fn is_uri(uri: &str) -> bool {
    scheme(uri).starts_with(|c: char| c.is_ascii_alphabetic())
        && is_alphanumeric_or(scheme(uri), "+-.")
        && is_alphanumeric_or(uri, "-._~:/?#[]@!$&'()*+,;=%")
        && uri.split('%').skip(1).all(starts_with_hex_pair)
}

fn is_alphanumeric_or(text: &str, others: &str) -> bool {
    text.chars()
        .all(|c| c.is_ascii_alphanumeric() || others.contains(c))
}

fn starts_with_hex_pair(text: &str) -> bool {
    text.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2
}

fn resource_missing(case: &Case) -> Judgement {
    const NOT_FOUND: i64 = -32002;
    case.needs("resources")?;
    let probed = case.answer(Probe::UnknownResource)?;
    let templates = case
        .entries(Probe::List(ProbedList::Templates))
        .unwrap_or_default();
    let has_contents = probed
        .result()
        .is_some_and(|result| !result["contents"][0].is_null());
    if has_contents && templates.into_iter().any(matches_any_uri) {
        return Err(Unmet::Untested(
            "a template of the server's matches any URI".to_owned(),
        ));
    }
    let code = if case.is_modern() {
        mcp::INVALID_PARAMS
    } else {
        NOT_FOUND
    };
    probed.is_error(code, None)
}

fn matches_any_uri(template: &Value) -> bool {
    template["uriTemplate"]
        .as_str()
        .is_some_and(|pattern| pattern.starts_with('{'))
}

fn prompt_errors(case: &Case) -> Judgement {
    case.needs("prompts")?;
    case.answer(Probe::UnknownPrompt)?
        .is_error(mcp::INVALID_PARAMS, None)
}

fn completion_errors(case: &Case) -> Judgement {
    let code = if case.declares("completions") {
        mcp::INVALID_PARAMS
    } else {
        mcp::METHOD_NOT_FOUND
    };
    case.answer(Probe::UnknownCompletion)?.is_error(code, None)
}

fn needs_tasks(case: &Case) -> Result<(), Unmet> {
    let has_extension = case.capabilities()?["extensions"]
        .get(TASKS_EXTENSION)
        .is_some();
    let has_tasks = if case.is_modern() {
        has_extension
    } else {
        case.declares("tasks")
    };
    applies_if(has_tasks, "the server declares no tasks")
}

fn task_unknown(case: &Case) -> Judgement {
    needs_tasks(case)?;
    case.answer(Probe::UnknownTask)?
        .is_error(mcp::INVALID_PARAMS, None)
}

fn task_undeclared(case: &Case) -> Judgement {
    needs_tasks(case)?;
    case.answer(Probe::UndeclaredTask)?
        .is_error(mcp::MISSING_CAPABILITY, None)
}
