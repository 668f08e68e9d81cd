//! Failures that a client, or the tap, reported when they happened.

use super::{
    messages::{SAYINGS, Saying},
    notes,
};
use crate::{
    evidence::{Note, Source},
    rules::{self, Finding, Findings, View, launch::telling_lines},
};

rules! {
    /// The client's log reports an error, in words that name no known cause.
    ///
    /// `mcptriage check` starts the server as that client does, and sees more than the log can tell.
    CLIENT_REPORTED_ERROR = "client-reported-error", Transport, "The client reports an error", "https://modelcontextprotocol.io/docs/tools/debugging";
}

/// The launch layer's names for an exit that it cannot explain. The client may have said why.
const UNEXPLAINED: [&str; 2] = ["crashed-at-start", "silent-exit"];
/// How much of the end of stderr is searched for a client's words.
const LAST_LINES: usize = 500;

pub fn check(view: &View, found: &mut Findings) {
    if let Some(finding) = unstartable(view) {
        return replace_cause(found, finding);
    } else if !view.is_only_from(Source::Log) {
        return;
    }
    let is_open = found.list.iter().all(|it| !it.is_cause() || UNEXPLAINED.contains(&it.rule.code));
    // What a dying server prints on stdout is no fault of its own.
    let may_explain = |saying: &Saying| !found.has_cause() || !["stdout-noise", UNEXPLAINED[0]].contains(&saying.code);
    match said(view, may_explain).filter(|_| is_open) {
        Some(finding) => replace_cause(found, finding),
        None if !found.has_cause() => found.extend(unknown(view)),
        None => {}
    }
}

fn replace_cause(found: &mut Findings, finding: Finding) {
    found.list.retain(|earlier| !earlier.is_cause());
    found.push(finding);
}

/// The tap could look at the files, which the launch rules cannot do afterwards.
fn unstartable(view: &View) -> Option<Finding> {
    let obstacle = notes(view).find_map(|note| if let Note::Unstartable(it) = note { Some(it) } else { None })?;
    let finding = rules::find(&obstacle.code)?.error(&obstacle.message);
    Some(finding.evidence_lines(obstacle.evidence.clone()).fix(&obstacle.fix))
}

fn said(view: &View, is_wanted: impl Fn(&Saying) -> bool) -> Option<Finding> {
    let is_connected = super::is_connected(view);
    // A bridge is a client too, and complains on stderr. So does a client whose message was pasted on its own.
    let stderr = view.runs.last().filter(|_| !is_connected).map(|run| run.stderr.text()).unwrap_or_default();
    let is_bridge = stderr.contains("mcp-remote") || stderr.contains("Connecting to remote server");
    let unmarked = stderr.lines().rev().take(LAST_LINES).map(|line| (line, is_bridge || line.contains("MCP")));
    let lines: Vec<(&str, bool)> = complaints(view).into_iter().map(|line| (line, true)).chain(unmarked).collect();
    let is_about_start = |saying: &Saying| ["no-response", UNEXPLAINED[0]].contains(&saying.code);
    SAYINGS.iter().filter(|saying| is_wanted(saying) && !(is_connected && is_about_start(saying))).find_map(|saying| {
        let (line, _) =
            lines.iter().find(|(line, is_of_mcp)| (saying.is_telling || *is_of_mcp) && saying.is_in(line))?;
        Some(rules::find(saying.code)?.error(saying.meaning).evidence(format!("log: {}", line.trim())).fix(saying.fix))
    })
}

fn unknown(view: &View) -> Option<Finding> {
    let line = *complaints(view).first().filter(|_| view.runs.iter().all(|run| run.death().is_none()))?;
    let finding = match super::is_connected(view) {
        true => CLIENT_REPORTED_ERROR.warning("the client connected, and later reported an error"),
        false => CLIENT_REPORTED_ERROR.error("the client could not connect, and its log does not show why"),
    };
    let finding = finding.evidence(format!("log: {line}")).evidence_lines(view.runs.iter().flat_map(telling_lines));
    Some(finding.fix("Run `mcptriage check`, which starts or contacts the server as this client does"))
}

/// What went wrong before the client connected after all was no failure, but stray output stays a fault.
fn complaints<'a>(view: &View<'a>) -> Vec<&'a str> {
    let is_noise = |line: &&str| SAYINGS.iter().any(|saying| saying.code == "stdout-noise" && saying.is_in(line));
    let mut complaints = Vec::new();
    for note in notes(view) {
        match note {
            Note::Complaint(line) => complaints.push(line.as_str()),
            Note::Connected(_) => complaints.retain(is_noise),
            _ => {}
        }
    }
    complaints
}

impl Saying {
    fn is_in(&self, line: &str) -> bool {
        let has =
            |phrase: &&str| phrase.split('…').try_fold(line, |rest, part| Some(rest.split_once(part)?.1)).is_some();
        self.phrases.iter().any(has)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_saying_has_a_rule_and_is_not_hidden_by_an_earlier_one() {
        for saying in SAYINGS.iter() {
            assert!(rules::find(saying.code).is_some(), "{} is not a code", saying.code);
            for phrase in saying.phrases.iter() {
                let first = SAYINGS.iter().find(|other| other.is_in(phrase)).unwrap();
                assert_eq!(first.meaning, saying.meaning, "{phrase}");
            }
        }
    }
}
