//! How a read or a prompt can go wrong just as a call can. The codes are those of calls.

use super::{grouped, judged};
use crate::{
    base::wording::duration,
    evidence::{Wait, fetch::Fetch},
    mcp::{Expectation, result},
    rules::{
        Finding, Findings, Rule, View,
        call::{
            failure::{CALL_TIMEOUT, CRASHED_ON_CALL},
            load::circumstances,
            result::{RESULT_MISMATCH, lacks_text},
            unfinished,
        },
        launch::telling_lines,
        protocol::request::REQUEST_FAILED,
    },
};

pub(crate) static RULES: &[&Rule] = &[];

pub(crate) fn check(view: &View, found: &mut Findings) {
    let missed = judged(view).filter(|fetch| !fetch.last.meets(&fetch.operation.expect));
    let faults = missed.filter_map(|fetch| {
        let finding = match fetch.last.reply {
            None => unanswered(&fetch)?,
            Some(_) => unfinished::of_fetch(view, &fetch).or_else(|| unexpected(&fetch))?,
        };
        let finding = finding.evidence_lines(circumstances::describe(view, fetch.last));
        Some((fetch, finding))
    });
    found.extend(grouped(view, faults.collect()));
}

fn unanswered(fetch: &Fetch) -> Option<Finding> {
    let subject = fetch.subject.describe();
    let finding = match (fetch.last.death(), fetch.last.gave_up()) {
        (Some(exit), _) => CRASHED_ON_CALL
            .error(format!(
                "the server ended with {exit} when it was asked for {subject}"
            ))
            .fix("Fix the crash in that handler, and answer failures with a JSON-RPC error"),
        (_, Some((Wait::Full, waited))) => CALL_TIMEOUT
            .error(format!("{subject} did not come in {}", duration(waited)))
            .fix(
                "If it is only slow, raise `--timeout`. If it hangs, give what its handler waits \
                 for a timeout",
            ),
        _ if fetch.is_swept && fetch.last.status() == Some(429) => return None,
        _ => REQUEST_FAILED
            .error(format!("the server broke off the request for {subject}"))
            .fix(
                "Look in the server's log for an uncaught error in that handler, and in any \
                 proxy's for a timeout",
            ),
    };
    let finding = finding.evidence(fetch.last.describe());
    Some(finding.evidence_lines(telling_lines(fetch.last.run)))
}

/// An error that nobody expected is for the rules of resources and of prompts.
fn unexpected(fetch: &Fetch) -> Option<Finding> {
    const EITHER: &str = "Correct the server's handler, or what is expected of it";
    let subject = fetch.subject.describe();
    let finding = match (&fetch.operation.expect, fetch.result()) {
        (Expectation::Text(wanted), Some(result)) => {
            lacks_text(&subject, &fetch.shape()?, result, wanted)
        }
        (Expectation::Error(_), Some(_)) => RESULT_MISMATCH
            .error(format!("{subject} came, but an error was expected"))
            .evidence(format!("the result has {}", fetch.shape()?))
            .fix(EITHER),
        (Expectation::Error(Some(wanted)), None) => {
            result::error_text(fetch.last.reply?)?;
            RESULT_MISMATCH
                .error(format!(
                    "{subject} failed as expected, but its error does not contain `{wanted}`"
                ))
                .evidence(fetch.last.describe())
                .fix(EITHER)
        }
        _ => return None,
    };
    Some(finding)
}
