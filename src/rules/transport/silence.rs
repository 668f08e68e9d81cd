//! A server that runs, and does not answer.

use super::{Candidate, choose, is_python, with_args};
use crate::{
    base::{Layer, wording},
    evidence::{Activity, Event, Run, flush::Flush, oauth::Refusal, silence::Silence},
    rules::{
        Finding, Findings, View,
        complaint::Complaint,
        launch::{latest_errors, live_copy_beside, telling_lines},
    },
    target::{Change, Launch},
};

rules! {
    /// The server's replies stay in its output buffer until it exits. Runtimes buffer stdout when
    /// it is a pipe, so such a server works with `echo ... | server` and hangs under a client,
    /// which keeps stdin open.
    ///
    /// Flush stdout after each message.
    STDOUT_UNFLUSHED = "stdout-unflushed", Transport, "Replies are never flushed",
        spec!("basic/transports/stdio"),
        owner: Server, rank: Symptom;

    /// The command starts an HTTP server, and the client waits for it on stdio.
    ///
    /// Start it with its option for stdio, or run it yourself and give the client its URL.
    NOT_STDIO = "not-stdio", Transport, "The server listens on HTTP, not on stdio",
        spec!("basic/transports"),
        owner: User, rank: Symptom, supersedes: [transport::noise::STDOUT_NOISE];

    /// The server was started or reached, and did not answer in the whole time that it was given.
    /// It may be waiting for a database, a download or a prompt, or its transport may never have
    /// been connected.
    ///
    /// The evidence says whether it read the request and what it last logged. If it is only slow,
    /// raise `--timeout`.
    NO_RESPONSE = "no-response", Transport, "The server does not answer", spec!("basic/transports"),
        owner: Server, rank: CatchAll, supersedes: [transport::noise::STDOUT_NOISE];
}

pub(crate) const WITHOUT_ASKING: &str =
    "Give it the option or setting that makes it start without asking";

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(finding) = explain(view) else { return };
    // A server that has refused a credential may well ignore what follows.
    if Refusal::find(view).is_none() {
        found.push(finding);
    }
}

fn explain(view: &View) -> Option<Finding> {
    let Some(silence) = Silence::read(view) else {
        return no_response(view);
    };
    unflushed(view, &silence)
        .or_else(|| not_stdio(view))
        .or_else(|| no_response(view))
        .or_else(|| prompt(&silence))
}

fn unflushed(view: &View, silence: &Silence) -> Option<Finding> {
    if !matches!(silence.late.judge(), Flush::Missing) {
        return None;
    }
    let observations = silence.late.iter().map(|late| {
        format!(
            "with stdin open there was no reply for {}; it came {} after stdin was closed",
            wording::duration(late.closed_at),
            wording::duration(late.delay())
        )
    });
    let finding = STDOUT_UNFLUSHED
        .error("the server does not flush stdout, so its reply arrives only when it exits")
        .evidence_lines(observations);
    let unbuffered = Change::set_env("PYTHONUNBUFFERED", "1");
    if is_python(view)
        && let Some(change) = view.attempt([unbuffered], Layer::Transport).change()
    {
        let fix = "Set PYTHONUNBUFFERED=1 in the server's env, or flush stdout after each message";
        return Some(finding.fix(fix).change(change));
    }
    Some(finding.fix(
        "Flush stdout after each message, and answer each line without waiting for the end of \
         input",
    ))
}

fn not_stdio(view: &View) -> Option<Finding> {
    let run = view.stdio_runs().next()?.run;
    let served = run.iter().find_map(|event| match event {
        Event::ServesHttp(url) => Some(url.clone()),
        _ => None,
    });
    let state = run.observed().cloned().unwrap_or_default();
    let announcement = run.announcement();
    // Without an MCP answer on the port, it takes the server's own word, the whole timeout and an
    // unread request.
    if served.is_none() && !view.is_deaf_web_server() {
        return None;
    }
    let url = served
        .clone()
        .or(announcement.as_ref().map(|(_, url)| url.to_string()))?;
    let finding = NOT_STDIO
        .error("the server listens on HTTP, and does not answer on stdio")
        .evidence_lines(announcement.map(|(line, _)| format!("it printed: {}", line.trim())))
        .evidence_lines(served.map(|url| format!("{url} answered as an MCP server")))
        .evidence(if state.read_request == Some(false) {
            "it never read its stdin"
        } else {
            "it did not answer on stdout"
        });
    if let Some(launch) = view.target.launch()
        && let Some(chosen) = choose(view, stdio_variants(launch, view))
    {
        let fix = format!("Start it in stdio mode: {}", chosen.summary);
        return Some(finding.fix(fix).change(chosen.change));
    }
    Some(finding.fix(format!(
        "Add the server's option for stdio (often `--stdio`), or run it yourself and give the \
         client {url}"
    )))
}

/// The command with its transport switched, going by its own arguments, variables and source.
fn stdio_variants(launch: &Launch, view: &View) -> Vec<Candidate> {
    let mut variants = Vec::new();
    for (index, arg) in launch.args.iter().enumerate() {
        let value = arg
            .rsplit('=')
            .next()
            .unwrap_or_default()
            .trim_start_matches('-');
        if names_http(value)
            && let Some(option) = arg.strip_suffix(value)
        {
            let mut args = launch.args.clone();
            args[index] = format!("{option}stdio");
            variants.push(Candidate {
                change: with_args(launch, args),
                summary: format!("change `{arg}` to `{option}stdio`"),
            });
        }
    }
    for (name, value) in &launch.env {
        if name.contains("TRANSPORT") && names_http(value) {
            variants.push(Candidate {
                change: Change::set_env(name, "stdio"),
                summary: format!("set {name}=stdio in its env"),
            });
        }
    }
    for added in [&["--stdio"][..], &["--transport", "stdio"]] {
        if variants.is_empty() && added.iter().all(|word| view.launch.script_mentions(word)) {
            let mut args = launch.args.clone();
            args.extend(added.iter().map(|word| word.to_string()));
            variants.push(Candidate {
                change: with_args(launch, args),
                summary: format!("add `{}` to its arguments", added.join(" ")),
            });
        }
    }
    variants
}

fn names_http(word: &str) -> bool {
    let word = word.to_lowercase().replace(['-', '_'], "");
    ["http", "sse", "streamablehttp", "httpstream"].contains(&word.as_str())
}

fn no_response(view: &View) -> Option<Finding> {
    let exchange = view.timed_out_handshake()?;
    let waited = exchange
        .run
        .time_of(|event| matches!(event, Event::GaveUp(_)))
        .map(wording::duration);
    let is_asking = exchange
        .run
        .question()
        .is_some_and(|question| question.is_explicit());
    let message = match waited {
        Some(waited) if is_asking => {
            format!("the server did not answer in {waited}, and seems to wait at a prompt")
        }
        Some(waited) => format!("the server did not answer in {waited}"),
        None => "the server closed its stdout without answering".to_owned(),
    };
    let finding = NO_RESPONSE
        .error(message)
        .evidence(format!("{} was sent, and no reply came", exchange.method()));
    if view.target.remote().is_some() {
        let fix = "Look in the server's log for this request, and check any proxy in front of it; \
                   if it is only slow, allow it more time";
        return Some(finding.fix(fix));
    }
    if exchange
        .run
        .iter()
        .any(|event| matches!(event, Event::StdoutClosed))
    {
        let fix = "Keep stdout open for the client: run the server in the foreground, with no `>` \
                   redirection in a wrapper";
        return Some(finding.evidence_lines(telling_lines(exchange.run)).fix(fix));
    }
    let (state, fix) = what_it_was_doing(exchange.run);
    let printed = exchange
        .run
        .malformed()
        .last()
        .map(|last| format!("stdout, line {}: {}", last.line, last.text));
    let finding = finding
        .evidence_lines(state)
        .evidence_lines(printed)
        .evidence_lines(telling_lines(exchange.run));
    let finding = match Complaint::of_hang(view, &latest_errors(exchange.run)) {
        Some(complaint) => complaint.advise(finding),
        None => finding.fix(fix),
    };
    Some(live_copy_beside(view, exchange.run, finding))
}

fn prompt(silence: &Silence) -> Option<Finding> {
    if !matches!(silence.late.judge(), Flush::NoReply) {
        return None;
    }
    let finding = NO_RESPONSE
        .error(
            "the server waits for a person at a prompt, and takes the client's request for the \
             answer",
        )
        .evidence(silence.prompt.as_ref()?.describe());
    Some(finding.fix(WITHOUT_ASKING))
}

/// A line of evidence, if the process was observed, and the fix that goes with it.
fn what_it_was_doing(run: &Run) -> (Option<String>, &'static str) {
    let state = run.observed().cloned().unwrap_or_default();
    let prompts = run.question().is_some();
    let (seen, fix) = match (state.read_request, state.activity) {
        (Some(false), _) if prompts => (
            Some("it never read its stdin, and may be waiting at a prompt"),
            WITHOUT_ASKING,
        ),
        (Some(false), _) => (
            Some("it never read its stdin"),
            "Find what it waits for at start, and connect the stdio transport before that; if it \
             is only slow, allow it more time",
        ),
        (Some(true), _) if prompts => (
            Some("it may have read the request as the answer to a prompt"),
            WITHOUT_ASKING,
        ),
        (_, Some(Activity::Idle)) if run.stderr.text().contains("\"serverInfo\"") => (
            Some("it logged its answer on stderr, and went back to waiting for input"),
            "Write the answer to stdout, and flush it",
        ),
        (_, Some(Activity::Idle)) => (
            Some("it read the request, and went back to waiting for input"),
            "Check that this command is an MCP server, that it answers each line and flushes \
             stdout, and that nothing else reads its stdin",
        ),
        (read, _) => (
            read.map(
                |_| "it read the request, and was still at work or waiting for something else",
            ),
            "Answer the first request before any slow set-up; if it is only slow, allow it more \
             time",
        ),
    };
    let mut seen = seen.map(str::to_owned);
    if let Some(seen) = &mut seen
        && !state.children.is_empty()
    {
        *seen += &format!("; it had started {}", wording::list(&state.children));
    }
    (seen, fix)
}
