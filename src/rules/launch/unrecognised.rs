//! A failed start that no signature explains in full.

use super::{crash::CRASHED_AT_START, failure::LaunchFailure, output::OutputLine};
use crate::{
    evidence::{Exit, oauth::mentions},
    rules::{Finding, Owner, View, complaint::Complaint, transport::WITHOUT_ASKING},
};

/// How far back from the end a warning may still be the reason for it.
const RECENT_LINES: usize = 10;

/// The two causes that are left, and how to tell them apart.
const ENTRY_OR_SERVER: &str = "Start it once with only the arguments and variables of its README's \
    example. If it then runs, put yours back one at a time. If it fails alike, the fault is in the \
    server: try an earlier version, and give its authors this error";

pub(super) fn crash(view: &View, failure: &LaunchFailure) -> Finding {
    if let Some(prompt) = failure.run.fatal_prompt() {
        return CRASHED_AT_START
            .error(
                "the server asked a person a question, took the client's request for the answer, \
                 and gave up",
            )
            .evidence(prompt)
            .evidence_lines(failure.output.telling())
            .fix(WITHOUT_ASKING);
    }
    let (message, fix) = match (failure.exit(), failure.output.has_complaint()) {
        (Some(exit @ Exit::Signal(9)), _) => (
            format!("the server was killed as it started, by {exit}"),
            "Check its memory limit. On macOS, check that the program is signed and not \
             quarantined",
        ),
        (Some(exit @ Exit::Signal(_)), _) => (
            format!("the server crashed as it started, with {exit}"),
            "Install it again for this machine and runtime: such a crash usually comes from native \
             code",
        ),
        (Some(Exit::Code(0)), false) => (
            "the server finished without answering".to_owned(),
            "Check that these arguments start it in stdio mode, and that it goes on reading stdin",
        ),
        _ => return by_its_words(view, failure),
    };
    quoting(failure, message).fix(fix)
}

/// `finding`, which a vague signature has worded, at the line of the entry that the output names.
pub(super) fn locate(view: &View, failure: &LaunchFailure, finding: Finding) -> Finding {
    match naming_line(view, failure) {
        Some((complaint, _)) if *finding.rule == CRASHED_AT_START => complaint.locate(finding),
        _ => finding,
    }
}

fn by_its_words(view: &View, failure: &LaunchFailure) -> Finding {
    let mut finding = quoting(failure, "the server failed as it started".to_owned());
    if let Some((complaint, line)) = naming_line(view, failure) {
        if !finding.evidence.contains(&line.evidence()) {
            finding.evidence.insert(0, line.evidence());
        }
        return complaint.advise(finding);
    }
    let last_words = failure.output.last_words();
    let mut texts = last_words.iter().rev().map(|line| line.text.as_str());
    if let Some(complaint) = texts.clone().find_map(|text| Complaint::read(view, text)) {
        return complaint.advise(finding);
    }
    if texts.clone().any(asks_for_argument) {
        return finding
            .at(view.target.origin.clone())
            .owned_by(Owner::User)
            .fix("Add the argument that the server asks for, after the command's others");
    }
    if texts.any(refuses_arguments) {
        return finding
            .at(view.target.origin.clone())
            .owned_by(Owner::User)
            .fix("Compare the command's arguments with those in the server's README");
    }
    finding.fix(ENTRY_OR_SERVER)
}

/// The line that names a part of the entry: one of the last words, or else a warning before them.
fn naming_line<'f>(view: &View, failure: &'f LaunchFailure) -> Option<(Complaint, &'f OutputLine)> {
    let output = &failure.output;
    // A plain line, such as "Serving /data", only repeats what the server was given.
    let is_only_plain = !output.has_complaint();
    let last_words = output.last_words().into_iter().rev();
    let warnings = output.all().rev().take(RECENT_LINES);
    last_words
        .take(if is_only_plain { 1 } else { RECENT_LINES })
        .chain(warnings.filter(|line| line.is_warning()))
        .find_map(|line| Some((Complaint::naming(view, &line.text)?, line)))
}

fn asks_for_argument(text: &str) -> bool {
    let demands = [
        "provide", "specify", "pass", "required", "requires", "missing", "expected",
    ];
    // An exception such as Python's "missing 1 required positional argument" is about code.
    !text.contains("TypeError")
        && mentions(text, &["argument", "arguments", "command line"])
        && mentions(text, &demands)
}

/// Whether `text` is what a parser of command lines prints.
fn refuses_arguments(text: &str) -> bool {
    let refusals = [
        "unknown",
        "unrecognized",
        "unrecognised",
        "unexpected",
        "invalid",
    ];
    let is_usage = text.trim_start().to_lowercase().starts_with("usage:");
    let is_exception = text.contains("TypeError") || text.contains("OSError");
    is_usage
        || !is_exception
            && mentions(text, &["option", "flag", "arguments", "subcommand"])
            && mentions(text, &refusals)
}

fn quoting(failure: &LaunchFailure, message: String) -> Finding {
    let headline = failure.output.headline();
    let message = match headline.filter(|line| line.text.len() <= 120) {
        Some(line) => format!("{message}: {}", line.text.trim_end_matches(['.', ':'])),
        None => message,
    };
    CRASHED_AT_START
        .error(message)
        .evidence_lines(failure.output.telling())
}
