//! Text on stdout that is no message at all.

use std::ptr;

use super::{Candidate, choose, framing::weigh_lost_reply, is_python, with_args};
use crate::{
    base::{
        programs::{self, Ecosystem, Trait},
        wording,
    },
    clients::Lapse,
    evidence::{Conversation, Event, Exchange, FramingError, Malformed},
    mcp,
    rules::{Finding, Findings, Rank, View, protocol::answered_notification},
    target::{Change, Launch},
};

rules! {
    /// Something other than JSON-RPC is written to stdout: a banner, a log line, a `print`, an
    /// empty line or a wrapper script's output. On stdio, stdout belongs to the protocol. Some
    /// clients skip such lines, some report a parse error, and some close the connection. For a
    /// client that is known to skip them, this is a warning. Text with no newline after it joins
    /// the next reply, which every client then loses.
    ///
    /// Send it to stderr, which clients keep as the server's log.
    STDOUT_NOISE = "stdout-noise", Transport, "Other text on stdout",
        spec!("basic/transports/stdio"),
        owner: Server;
}

/// A known source of noise: any of `signs` in a line names it.
struct NoiseSource {
    name: &'static str,
    signs: &'static [&'static str],
    /// A variable that silences it.
    setting: Option<(&'static str, &'static str)>,
    fix: &'static str,
}

impl NoiseSource {
    fn wrote(&self, line: &str) -> bool {
        self.signs.iter().any(|sign| line.contains(sign))
    }
}

const SOURCES: &[NoiseSource] = &[
    NoiseSource {
        name: "dotenv",
        signs: &["[dotenv@", "injected env (", "injecting env ("],
        setting: Some(("DOTENV_CONFIG_QUIET", "true")),
        fix: "Pass `{ quiet: true }` to dotenv's `config()`",
    },
    NoiseSource {
        name: "the .NET console logger",
        signs: &["info: Microsoft.", "info: ModelContextProtocol"],
        setting: Some(("Logging__Console__LogToStandardErrorThreshold", "Trace")),
        fix: "Set `LogToStandardErrorThreshold = LogLevel.Trace` in `AddConsole`",
    },
    NoiseSource {
        name: "Spring Boot",
        signs: &[":: Spring Boot ::", "  .   ____          _"],
        setting: None,
        fix: "Set `spring.main.banner-mode=off` and an empty `logging.pattern.console`",
    },
    NoiseSource {
        name: "pygame",
        signs: &["Hello from the pygame community"],
        setting: Some(("PYGAME_HIDE_SUPPORT_PROMPT", "1")),
        fix: "Import pygame with stdout redirected to stderr",
    },
    NoiseSource {
        name: "a build tool",
        signs: &[
            "[INFO] Scanning for projects",
            "> Task :",
            "Building...",
            "Using launch settings from",
            "yarn run v",
        ],
        setting: None,
        fix: "Build beforehand, and start the built program directly",
    },
    NoiseSource {
        name: "a version manager",
        signs: &["Now using node v", "Using Node v"],
        setting: None,
        fix: "Add `>&2` to that line of the wrapper script or shell profile",
    },
    NoiseSource {
        name: "a wrapper or shell profile",
        signs: &["\u{1b}]"],
        setting: None,
        fix: "Start the server directly, or make the script write its terminal escape codes to \
              stderr",
    },
    NoiseSource {
        name: "a JSON logger",
        signs: &["{\"level\":"],
        setting: None,
        fix: "Point the logger at stderr; for pino, `pino(pino.destination(2))`",
    },
];

pub(crate) fn check(view: &View, found: &mut Findings) {
    // What a dying or deaf server prints is evidence for that fault, and no fault of its own.
    if view.failed_start().is_some() {
        return;
    }
    let rank = if view.heard() {
        Rank::Cause
    } else {
        Rank::CatchAll
    };
    let findings = view
        .stdio_runs()
        .filter_map(|conversation| explain(view, conversation));
    if let Some(finding) = findings.min_by_key(|finding| finding.severity) {
        found.push(finding.ranked(rank));
    }
}

fn explain(view: &View, conversation: &Conversation) -> Option<Finding> {
    match empty_answer(conversation).or_else(|| printed(view, conversation)) {
        Some(finding) if view.heard() => Some(weigh(view, conversation, finding)),
        Some(finding) => Some(finding),
        None => echoed(view, conversation),
    }
}

/// What the noise costs the client depends on where it falls.
fn weigh(view: &View, conversation: &Conversation, finding: Finding) -> Finding {
    if conversation.has_buried_reply() {
        let finding = finding.evidence("a reply is on the same line, so clients lose it");
        return weigh_lost_reply(view, FramingError::SharedLine, finding);
    }
    if conversation.echoed_handshake().is_some() {
        return finding;
    }
    let is_while_connecting = conversation.exchanges.iter().any(|exchange| {
        matches!(
            exchange.method(),
            mcp::INITIALIZED | mcp::TOOLS_LIST | "prompts/list"
        ) && noise(exchange).any(|line| !view.is_from_pause(line))
    });
    if is_while_connecting {
        view.weigh(finding, Lapse::NoiseWhileConnecting)
    } else {
        view.weigh(finding, Lapse::Noise)
    }
}

fn printed(view: &View, conversation: &Conversation) -> Option<Finding> {
    let mut lines: Vec<(&Exchange, &Malformed)> = Vec::new();
    for exchange in &conversation.exchanges {
        lines.extend(noise(exchange).map(|line| (exchange, line)));
    }
    let &(first, first_line) = lines.first()?;
    let is_idle = view.is_from_pause(first_line);
    let &(last, _) = lines.last()?;
    let text: Vec<&str> = lines
        .iter()
        .map(|(_, line)| line.text.as_str())
        .filter(|text| !text.trim().is_empty())
        .collect();
    let source = SOURCES
        .iter()
        .find(|source| text.iter().any(|line| source.wrote(line)));

    let who = source.map_or("the server", |source| source.name);
    let what = if text.is_empty() {
        "an empty line".to_owned()
    } else {
        wording::count(text.len(), "line")
    };
    let when = if is_idle {
        "while nothing was asked of it".to_owned()
    } else {
        describe_moment(view, first)
    };
    let later = if last.method() == first.method() {
        ""
    } else {
        " and later"
    };
    if !text.is_empty() {
        lines.retain(|(_, line)| !line.text.trim().is_empty());
    }
    let finding = STDOUT_NOISE
        .error(format!(
            "{who} printed {what} on stdout {when}{later}, where clients accept only JSON-RPC"
        ))
        .evidence_lines(quote_first_lines(&lines));

    // A trial makes no call and no pause, so it could prove nothing about what is printed then.
    if first.method() != mcp::TOOLS_CALL
        && !is_idle
        && let Some(launch) = view.target.launch()
        && let Some(chosen) = choose(view, silencing_changes(launch, source, &text))
    {
        return Some(finding.fix(chosen.summary).change(chosen.change));
    }
    Some(finding.fix(fix_in_code(view, source, &text)))
}

fn describe_moment(view: &View, exchange: &Exchange) -> String {
    let is_first = view
        .exchanges()
        .next()
        .is_some_and(|first| ptr::eq(first, exchange));
    match exchange.method() {
        mcp::INITIALIZE | mcp::DISCOVER if is_first => "at start".to_owned(),
        mcp::INITIALIZED => "after the handshake".to_owned(),
        method => format!("during {method}"),
    }
}

fn quote_first_lines(lines: &[(&Exchange, &Malformed)]) -> Vec<String> {
    let mut quoted = Vec::new();
    for (during, line) in lines.iter().take(3) {
        // The lines after the first may be the rest of a printed result.
        if !quoted.is_empty() && during.method() == mcp::TOOLS_CALL {
            break;
        }
        quoted.push(quote(during, line));
    }
    quoted
}

/// The advice when no setting silences `text`, which is the lines that are not blank.
fn fix_in_code(view: &View, source: Option<&NoiseSource>, text: &[&str]) -> &'static str {
    if text.is_empty() {
        return "Write exactly one newline after each message";
    }
    if text
        .iter()
        .all(|line| line.trim() == "data:" || line.starts_with("event:"))
    {
        return "Write each message as one bare line of JSON: `data:` and `event:` are only for \
                HTTP streams";
    }
    match source {
        Some(source) => source.fix,
        None => general_fix(view),
    }
}

/// Data that is printed during a call may be the tool's result, which reports never show.
pub(crate) fn quote(during: &Exchange, line: &Malformed) -> String {
    let is_log_entry = line.text.starts_with("{\"level\":");
    let data_start = ["{", "[\"", "['", "[ "]
        .iter()
        .filter_map(|start| line.text.find(start))
        .min();
    match data_start {
        Some(at) if during.method() == mcp::TOOLS_CALL && !is_log_entry => {
            let (label, data) = line.text.split_at(at);
            let size = wording::count(data.len(), "byte");
            format!("stdout, line {}: {label}<{size} of data>", line.line)
        }
        _ => format!("stdout, line {}: {}", line.line, line.text),
    }
}

/// The noise during one exchange. What comes once the client has left is for `rules::ending`.
fn noise<'a>(exchange: &Exchange<'a>) -> impl Iterator<Item = &'a Malformed> {
    let finished = exchange
        .run
        .time_of(|event| matches!(event, Event::Finished | Event::StdinClosed));
    // Beside the real reply, something that only looks like a message is a log of one.
    let lacks_reply = exchange.request.is_request() && exchange.reply.is_none();
    exchange
        .events
        .iter()
        .filter(move |timed| finished.is_none_or(|at| timed.at < at))
        .filter_map(|timed| match &timed.event {
            Event::Malformed(line) => Some(line),
            _ => None,
        })
        .filter(move |line| match line.error {
            FramingError::Noise => true,
            FramingError::BrokenJson => !lacks_reply,
            _ => false,
        })
}

/// A log of the client's own messages is valid JSON-RPC, and goes the wrong way.
fn echoed(view: &View, conversation: &Conversation) -> Option<Finding> {
    let method = conversation.echoed_handshake()?;
    let finding = STDOUT_NOISE
        .error(
            "the server copies what it is sent to stdout, where clients take it for the server's \
             own requests",
        )
        .evidence(format!("the {method} request came back on stdout"));
    Some(finding.fix(general_fix(view)))
}

/// A handler that returns nothing for a notification, in a loop that prints whatever it returns.
fn empty_answer(conversation: &Conversation) -> Option<Finding> {
    let notified = conversation
        .exchanges
        .iter()
        .position(|exchange| exchange.request.is_notification())?;
    let (before, after) = conversation.exchanges.split_at(notified);
    let line = after.iter().take(2).flat_map(noise).next()?;
    let is_empty = ["null", "None", "undefined", "{}", "\"\""].contains(&line.text.trim());
    let method = after.first()?.method();
    if !is_empty || before.iter().flat_map(noise).next().is_some() {
        return None;
    }
    Some(answered_notification(
        method,
        &format!("`{}`", line.text.trim()),
    ))
}

pub(crate) fn general_fix(view: &View) -> &'static str {
    let ecosystem = view
        .target
        .launch()
        .and_then(|launch| programs::ecosystem(&launch.program_name()));
    match ecosystem {
        _ if is_python(view) => {
            "Write it to stderr instead: `print(..., file=sys.stderr)`, or the `logging` module"
        }
        Some(Ecosystem::Node | Ecosystem::JavaScript) => {
            "Write it to stderr instead: `console.error`, not `console.log`"
        }
        Some(Ecosystem::Java) => {
            "Write it to stderr instead: use `System.err`, also as the target of the console logger"
        }
        _ => {
            "Write it to stderr instead: `console.error` in Node, `print(..., file=sys.stderr)` in \
             Python"
        }
    }
}

/// Changes that may silence the noise without touching the server's code.
fn silencing_changes(
    launch: &Launch,
    source: Option<&NoiseSource>,
    lines: &[&str],
) -> Vec<Candidate> {
    let known = source.and_then(|source| source.setting);
    let suggested = lines.iter().find_map(|line| suggested_setting(line));
    let mut candidates = Vec::new();
    for (name, value) in [known, suggested].into_iter().flatten() {
        candidates.push(Candidate {
            change: Change::set_env(name, value),
            summary: format!("Set {name}={value} in the server's env"),
        });
    }
    let program = launch.program_name();
    if programs::has(&program, Trait::RunsPackageScripts)
        && !launch.args.iter().any(|arg| arg == "--silent")
    {
        let mut args = launch.args.clone();
        args.insert(0, "--silent".to_owned());
        let summary =
            format!("Add `--silent` after `{program}`, which otherwise prints the script's name");
        candidates.push(Candidate {
            change: with_args(launch, args),
            summary,
        });
    }
    candidates
}

/// A `NAME=value` that the line itself offers as the way to hide it. Only names that can do no more
/// than that are tried.
fn suggested_setting(line: &str) -> Option<(&str, &str)> {
    const HUSHING: [&str; 6] = ["QUIET", "SILENT", "BANNER", "NOLOGO", "NO_LOGO", "HIDE_"];
    line.split(|c: char| !c.is_ascii_alphanumeric() && !"_=".contains(c))
        .filter_map(|word| word.split_once('='))
        .find(|(name, value)| {
            HUSHING.iter().any(|part| name.contains(part))
                && matches!(*value, "0" | "1" | "true" | "false" | "on" | "off")
        })
}
