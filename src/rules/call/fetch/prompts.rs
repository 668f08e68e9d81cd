//! A prompt that is asked for wrongly, or that the server does not give.

use super::{grouped, judged, refusal::Refusal};
use crate::{
    base::wording::{closest, list},
    evidence::{
        fetch::{Fetch, Subject},
        oauth::mentions,
    },
    mcp::{self, List, Message, OperationKind, Prompt},
    policy::prompts::{self, Misfit, UnfitPrompt},
    rules::{
        About, Finding, Findings, View,
        call::arguments::{ARGUMENT_MISSING, ARGUMENT_NAME, ARGUMENT_TYPE},
    },
};

rules! {
    /// The server lists no prompt with this name, so no client can offer it. Names are
    /// case-sensitive, and have none of the prefix that a client shows before them.
    ///
    /// Use the name as `prompts/list` spells it.
    PROMPT_NOT_FOUND = "prompt-not-found", Call, "The server has no such prompt",
        spec!("server/prompts"),
        owner: User;

    /// The server lists a prompt, and answers `prompts/get` with an error although it got each
    /// argument that the list marks as required. A user who picks the prompt gets that error.
    ///
    /// The evidence has the server's own words. If the handler needs another argument, list that
    /// with `required: true`.
    PROMPT_FAILED = "prompt-failed", Call, "A prompt fails", spec!("server/prompts#error-handling"),
        owner: Server, rank: Symptom;
}

const UNKNOWN: &[&str] = &["unknown prompt", "no such prompt", "not found"];
/// How a handler fails on an argument that it did not get.
const WANTS_ARGUMENT: &[&str] = &["required", "missing", "undefined", "keyerror", "nonetype"];

pub(crate) fn check(view: &View, found: &mut Findings) {
    if let Some(unfit) = prompts::unfit(view) {
        let place = unfit.operation.step.as_ref().map(|step| step.place.clone());
        let about = About::Request(mcp::PROMPTS_GET.to_owned());
        found.push(not_sent(view, &unfit).about([about]).at(place));
    }
    let faults = judged(view).filter_map(|fetch| {
        let Subject::Prompt(name) = fetch.subject else {
            return None;
        };
        let finding = match Refusal::of(view, &fetch) {
            Some(refusal) => refused(view, &fetch, refusal),
            None => stray_argument(view.prompt(name)?, &fetch)?,
        };
        Some((fetch, finding))
    });
    found.extend(grouped(view, faults.collect()));
}

fn not_sent(view: &View, unfit: &UnfitPrompt) -> Finding {
    let name = unfit.name;
    let finding = match &unfit.misfit {
        Misfit::Unlisted => return not_found(view, name),
        Misfit::Misspelt { typed, meant } => ARGUMENT_NAME
            .error(format!("the prompt `{name}` has no argument `{typed}`"))
            .fix(format!("Write `{meant}` instead of `{typed}`")),
        Misfit::Missing(names) => {
            let options = Vec::from_iter(names.iter().map(|name| format!("--arg {name}=VALUE")));
            let names = list(names.iter().map(|name| format!("`{name}`")));
            ARGUMENT_MISSING
                .error(format!("the prompt `{name}` needs {names}"))
                .fix(format!("Add `{}`", options.join(" ")))
        }
        Misfit::NotText(argument) => ARGUMENT_TYPE
            .error(format!(
                "a prompt's arguments are strings, and `{argument}` is not"
            ))
            .fix(format!("Put the value of `{argument}` in quotes")),
    };
    finding.evidence_lines(view.prompt(name).map(signature))
}

fn not_found(view: &View, name: &str) -> Finding {
    let finding = PROMPT_NOT_FOUND.error(format!("the server has no prompt `{name}`"));
    if !view.declares("prompts") {
        return finding
            .evidence("the handshake declares no `prompts` capability")
            .fix("Check that this is the right server. In your own, declare `prompts`");
    }
    let prompts = view.whole_list(List::PROMPTS).unwrap_or_default();
    let names: Vec<&str> = prompts.into_iter().map(|it| Prompt(it).name()).collect();
    // Clients show a prompt as `/mcp__notes__summary`, `/mcp.notes.summary` or the like.
    let is_shown_as = |listed: &&str| {
        let prefix = name.strip_suffix(listed);
        prefix.is_some_and(|prefix| prefix.ends_with(['/', '_', '.', ':']))
    };
    let meant = closest(name, names.iter().copied());
    let fix = match meant.or_else(|| names.iter().copied().find(is_shown_as)) {
        Some(meant) => format!("Write `{meant}` instead of `{name}`"),
        None if view.tool(name).is_some() => format!("`{name}` is a tool: call it instead"),
        None => "Name a prompt that the server lists".to_owned(),
    };
    let listed = match list(names.iter().map(|name| format!("`{name}`"))) {
        none if none.is_empty() => "prompts/list is empty".to_owned(),
        names => format!("prompts/list has {names}"),
    };
    finding.evidence(listed).fix(fix)
}

fn refused(view: &View, fetch: &Fetch, refusal: Refusal) -> Finding {
    let name = fetch.subject.key();
    let prompt = view.prompt(name);
    if prompt.is_none() && view.whole_list(List::PROMPTS).is_some() {
        return not_found(view, name).evidence(fetch.last.describe());
    }
    let code = fetch.last.reply.and_then(Message::error_code);
    let fix = match code {
        Some(mcp::METHOD_NOT_FOUND) => "Add a handler for `prompts/get`",
        _ if mentions(&refusal.words(), WANTS_ARGUMENT) => {
            "List each argument that the handler needs with `required: true`, and give the others \
             a default"
        }
        _ if mentions(&refusal.reply, UNKNOWN) && !has_arguments(fetch) => {
            "Make the `prompts/get` handler serve each name that `prompts/list` gives"
        }
        _ if has_arguments(fetch) => {
            "Try other values. If only these fail, say in each argument's description what it \
             takes. If all fail, the fault is in the prompt's handler"
        }
        _ => "Make the prompt's handler return its messages, also when it gets no argument",
    };
    let finding = PROMPT_FAILED
        .error(format!("the prompt `{name}` fails"))
        .fix(fix);
    refusal
        .add_to(finding, view, fetch)
        .evidence_lines(prompt.map(signature))
}

fn has_arguments(fetch: &Fetch) -> bool {
    given(fetch).next().is_some()
}

fn given<'a>(fetch: &Fetch<'_, 'a>) -> impl Iterator<Item = &'a String> + use<'a> {
    let arguments = match &fetch.operation.kind {
        OperationKind::GetPrompt { arguments, .. } => Some(arguments),
        _ => None,
    };
    arguments.into_iter().flat_map(|arguments| arguments.keys())
}

/// No client can send an argument that is not listed, and most servers ignore one.
fn stray_argument(prompt: Prompt, fetch: &Fetch) -> Option<Finding> {
    fetch.result()?;
    let stray = given(fetch).find(|name| prompt.argument(name).is_none())?;
    let message = format!("the prompt `{}` lists no argument `{stray}`", prompt.name());
    let finding = ARGUMENT_NAME.warning(message).evidence(signature(prompt));
    Some(finding.fix(format!("Leave `{stray}` out, or have the server list it")))
}

/// The prompt's arguments, as a line of evidence.
fn signature(prompt: Prompt) -> String {
    let arguments = list(prompt.arguments().map(|argument| {
        let remark = if argument.is_required {
            " (required)"
        } else {
            ""
        };
        format!("`{}`{remark}", argument.name)
    }));
    if arguments.is_empty() {
        return "the prompt lists no arguments".to_owned();
    }
    format!("arguments: {arguments}")
}
