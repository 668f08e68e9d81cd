//! An error in reply to a read or a prompt, with what the server's log adds to it.

use std::ptr;

use crate::{
    evidence::fetch::Fetch,
    mcp::{Expectation, Message, result},
    rules::{
        Finding, View,
        call::{error_reply::is_opaque, load::circumstances, unfinished},
        complaint::Complaint,
        launch::telling_lines_in,
    },
};

pub(super) struct Refusal {
    pub reply: String,
    /// Empty unless the reply says nothing of its cause.
    logged: Vec<String>,
}

impl Refusal {
    /// `None` if an error was expected, or is for want of input.
    pub(super) fn of(view: &View, fetch: &Fetch) -> Option<Self> {
        let is_to_fail = matches!(fetch.operation.expect, Expectation::Error(_));
        // The transport's rules say that a rate limit has ended a sweep.
        let is_throttled = fetch.is_swept && fetch.last.status() == Some(429);
        if is_to_fail || is_throttled || unfinished::lacks_input(view, fetch.last) {
            return None;
        }
        let reply = result::error_text(fetch.last.reply?)?;
        let logged = if is_opaque(&reply.to_lowercase(), fetch.subject.key()) {
            logged_about(view, fetch).unwrap_or_default()
        } else {
            Vec::new()
        };
        Some(Self { reply, logged })
    }

    /// All that the server said of it.
    pub(super) fn words(&self) -> String {
        format!("{}\n{}", self.logged.join("\n"), self.reply)
    }

    /// `finding`, with those words. If they show a fault of the setup or of load, that is the fix.
    pub(super) fn add_to(self, finding: Finding, view: &View, fetch: &Fetch) -> Finding {
        let words = self.words();
        let finding = finding
            .evidence(fetch.last.describe())
            .evidence_lines(self.logged)
            .evidence_lines(circumstances::describe(view, fetch.last));
        let under_load = circumstances::advice(view, fetch.last, &words.to_lowercase());
        match (under_load, Complaint::read(view, &words)) {
            (Some(fix), _) if circumstances::works_at_times(view, fetch.last) => finding.fix(fix),
            (_, Some(complaint)) if complaint.is_of_setup() => complaint.advise(finding),
            _ => finding,
        }
    }
}

/// A sweep goes on after an error, so the log may end with that of another entry. Then only the part
/// counts that runs from this one's name to the next one's.
fn logged_about(view: &View, fetch: &Fetch) -> Option<Vec<String>> {
    let log = fetch.last.run.stderr.text();
    let later = view
        .fetches()
        .skip_while(|it| !ptr::eq(it.last, fetch.last));
    let mut alongside = later.take_while(|it| ptr::eq(it.last.run, fetch.last.run));
    let next_failure = alongside
        .find(|it| it.subject != fetch.subject && it.last.reply.and_then(Message::error).is_some());
    let Some(next_failure) = next_failure else {
        return Some(telling_lines_in(&log));
    };
    let from_own = &log[log.find(fetch.subject.key())?..];
    let (own, _) = from_own.split_once(next_failure.subject.key())?;
    let (whole_lines, _) = own.rsplit_once('\n')?;
    let (_, whole_lines) = whole_lines.split_once('\n')?;
    Some(telling_lines_in(whole_lines))
}
