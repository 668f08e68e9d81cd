//! A server that runs, and says on stderr or in a log message that its entry is wrong.

use std::{cell::LazyCell, collections::HashSet};

use super::{
    command::DEBUGGING,
    output::{Output, OutputLine},
    variables,
};
use crate::{
    evidence::{Run, oauth::mentions},
    mcp::Message,
    rules::{
        Finding, Findings, Severity, View,
        complaint::{Complaint, Trouble},
        ending,
    },
};

rules! {
    /// The server runs, but logs a complaint about one of the arguments or variables that it was
    /// given, or about a variable that it lacks. It may have skipped a folder, ignored an option or
    /// failed to reach its database. Clients show it as connected, and a tool fails later.
    ///
    /// Correct what the evidence names. It is an error if the server cannot use the entry's
    /// database, unless you name a call, which then decides.
    SETTING_COMPLAINT = "setting-complaint", Launch,
        "The server complains about one of its settings", DEBUGGING,
        owner: User, rank: Symptom;
}

/// Settings are read at the start, and first used in the call at the end.
const LINES_AT_EACH_END: usize = 200;
const MOST_FINDINGS: usize = 3;

#[rustfmt::skip]
const FAILURES: &[&str] = &[
    "cannot", "can t", "could not", "couldn t", "unable", "failed", "not found", "not a valid",
    "not valid", "invalid", "unknown", "unrecognized", "unrecognised", "unsupported",
    "not supported", "not recognized", "not readable", "not writable", "malformed", "denied",
    "rejected", "expired", "missing", "not set",
];
/// A server does this on request too, as with `--exclude`. It counts only in a warning.
#[rustfmt::skip]
const OMISSIONS: &[&str] = &[
    "ignoring", "ignored", "skipping", "skipped", "no effect", "no longer", "is empty",
];
/// The server has mended the lack itself, or says that it does no harm.
#[rustfmt::skip]
const REMEDIES: &[&str] = &[
    "creating", "created", "create it", "optional", "starting fresh", "starting empty",
    "starting with an empty",
];
/// What a switch then forbids is what the user asked for.
const SWITCHED_ON: &[&str] = &["is on", "is enabled", "is true"];
#[rustfmt::skip]
const SUCCESSES: &[&str] = &[
    "connected", "reconnected", "established", "ready", "successful", "successfully", "succeeded",
    "created",
];
/// A success that is denied, or is the protocol's own, mends nothing.
#[rustfmt::skip]
const OTHER_NEWS: &[&str] = &[
    "not", "no", "false", "without", "when", "once", "until", "mcp", "stdio", "transport", "client",
    "server",
];
#[rustfmt::skip]
const UNSET: &[&str] = &[
    "not set", "isn t set", "unset", "missing", "is required", "not defined", "not provided",
    "not configured", "not found",
];
/// The server may yet connect, or can do without.
#[rustfmt::skip]
const RECOVERIES: &[&str] = &[
    "retry", "retrying", "attempt", "falling back", "fallback", "using", "without", "cache", "caching",
];
/// What follows one of these is the stand-in for what is wrong.
const FALLBACKS: [&str; 4] = [" using ", " Using ", "alling back", "efaulting to"];
/// In a tally, such as "0 failed", these report no fault of a setting.
const TALLIED: [&str; 5] = ["failed", "skipped", "ignored", "missing", "invalid"];

pub(crate) fn check(view: &View, found: &mut Findings) {
    let working = view
        .ordinary()
        .filter(|conversation| {
            conversation
                .handshakes()
                .any(|made| made.agreed().is_some())
        })
        .filter(|conversation| conversation.run.death().is_none());
    let words_of_crash = ending::words_of_crash(view);
    let mut messages = HashSet::new();
    for conversation in working {
        let output = logged(conversation.run);
        let lines = || output.all().enumerate();
        let successes =
            LazyCell::new(|| Vec::from_iter(lines().filter(|(_, line)| is_success(line))));
        let findings = lines()
            .filter(|(_, line)| words_of_crash.as_ref() != Some(&line.text))
            .filter_map(|(at, line)| {
                let is_mended = |complaint: &Complaint| {
                    let mut later = successes.iter().filter(|(position, _)| *position > at);
                    later.any(|(_, success)| complaint.shares_subject_with(&success.text))
                };
                judge(view, line, is_mended)
            });
        for finding in findings {
            if messages.len() < MOST_FINDINGS && messages.insert(finding.message.clone()) {
                found.push(finding);
            }
        }
    }
}

/// Both ends of stderr, and the protocol's own log messages.
fn logged(run: &Run) -> Output {
    let stderr = run.stderr.text();
    let mut lines: Vec<&str> = stderr.lines().collect();
    if lines.len() > 2 * LINES_AT_EACH_END {
        lines.drain(LINES_AT_EACH_END..lines.len() - LINES_AT_EACH_END);
    }
    let mut output = Output::read(&lines.join("\n"), []);
    for line in run.received().filter_map(log_line).take(LINES_AT_EACH_END) {
        output.push("log message", &line);
    }
    output
}

fn log_line(message: &Message) -> Option<String> {
    if message.method()? != "notifications/message" {
        return None;
    }
    let params = message.params();
    let data = &params["data"];
    let text = data
        .as_str()
        .map_or_else(|| data.to_string(), str::to_owned);
    Some(format!("{}: {text}", params["level"].as_str()?))
}

fn is_success(line: &OutputLine) -> bool {
    let prose = prose(&line.text);
    mentions(&prose, SUCCESSES)
        && !mentions(&prose, OTHER_NEWS)
        && !mentions(&prose, FAILURES)
        && Trouble::of(&prose).is_none()
}

fn judge(
    view: &View,
    line: &OutputLine,
    is_mended: impl Fn(&Complaint) -> bool,
) -> Option<Finding> {
    // Node.js names the addresses that refused it only inside the trace of an `AggregateError`.
    if !line.may_worry() && !line.text.starts_with("Error: connect ") {
        return None;
    }
    let prose = prose(&line.text);
    let is_asked_for = mentions(&prose, SWITCHED_ON) && !mentions(&prose, &["but"]);
    let is_bad_news = mentions(&prose, FAILURES) && !is_asked_for
        || Trouble::of(&prose).is_some()
        || line.is_warning() && mentions(&prose, OMISSIONS);
    if mentions(&prose, REMEDIES) {
        return None;
    }
    let unset = mentions(&prose, UNSET)
        .then(|| lacking(view, line))
        .flatten();
    let finding = match unset {
        Some(finding) => finding,
        None if is_bad_news => {
            let complaint = Complaint::naming(view, before_fallback(&line.text));
            about_setting(view, line, &complaint.filter(|it| !is_mended(it))?)?
        }
        None => return None,
    };
    Some(finding.evidence(line.evidence()))
}

fn about_setting(view: &View, line: &OutputLine, complaint: &Complaint) -> Option<Finding> {
    let label = complaint.label()?;
    let message = match complaint.trouble {
        Some(trouble) => format!("the server runs, but {} ({label})", trouble.describe()),
        None => format!("the server runs, but complains about {label}"),
    };
    // A call shows better than a log whether the tools work.
    let is_fatal = complaint.is_of_database(&line.text)
        && line.may_worry()
        && !line.is_warning()
        && !mentions(&line.text, RECOVERIES)
        && view.options.calls().next().is_none();
    let severity = if is_fatal {
        Severity::Error
    } else {
        Severity::Warning
    };
    Some(complaint.advise(SETTING_COMPLAINT.finding(severity, message)))
}

fn lacking(view: &View, line: &OutputLine) -> Option<Finding> {
    // A recording has the command, but not the values of its environment.
    view.launch.resolved()?;
    let demanded = variables::demanded(&[line])?;
    let as_crash = variables::sharpen(view, view.target.launch()?, &demanded)?;
    let message = format!(
        "the server runs, but says that it lacks `{}`",
        demanded.subject
    );
    Some(
        SETTING_COMPLAINT
            .warning(message)
            .fix(as_crash.fix?.summary),
    )
}

fn before_fallback(text: &str) -> &str {
    FALLBACKS.iter().fold(text, |text, fallback| {
        text.split_once(fallback).map_or(text, |(before, _)| before)
    })
}

/// The words of `text` that are its own, and not those of a path, an option or a tally.
fn prose(text: &str) -> String {
    let words: Vec<&str> = text
        .split(|c: char| c.is_whitespace() || "\",=".contains(c))
        .filter(|word| !word.is_empty())
        .collect();
    let is_number = |at: Option<usize>| {
        let word = at.and_then(|at| words.get(at));
        word.is_some_and(|word| {
            word.trim_matches(['(', ')', ':', '.'])
                .parse::<u64>()
                .is_ok()
        })
    };
    let own = words.iter().enumerate().filter(|(at, word)| {
        let is_tally =
            mentions(word, &TALLIED) && (is_number(at.checked_sub(1)) || is_number(Some(at + 1)));
        !is_tally && !word.starts_with('-') && !word.contains(['/', '\\', '_'])
    });
    own.map(|(_, word)| *word).collect::<Vec<_>>().join(" ")
}
