//! What part of a file a report is about.

use super::notes;
use crate::{
    base::Layer,
    evidence::Note,
    rules::{Findings, View},
};

rules! {
    /// A file may hold many starts of one server, and the latest is the one that is judged. This
    /// note says which that is, and gives the folder, the `PATH` and the variables that the client
    /// really gave it.
    ATTEMPT_JUDGED = "attempt-judged", Launch, "Which start of the server was judged",
        "https://modelcontextprotocol.io/docs/tools/debugging",
        owner: Client;

    /// Some clients log little, and a list of servers shows less. A verdict on either covers only
    /// what it shows.
    ///
    /// `mcptriage check` starts each server as its client does, and looks at every layer.
    LOG_SHOWS_LITTLE = "log-shows-little", Launch, "What this log or list never shows",
        "https://modelcontextprotocol.io/docs/tools/debugging",
        owner: Client;

    /// Some traffic passed through `tap` and is not in the file: the file reached its size limit,
    /// the disk was full, the traffic came faster than it could be written, a body had a
    /// compression that cannot be read, or a line is damaged.
    ///
    /// What is there has been judged. For the rest, record a shorter session or raise `--max-size`.
    RECORDING_INCOMPLETE = "recording-incomplete", Transport,
        "Part of the conversation was not recorded",
        "https://modelcontextprotocol.io/docs/tools/debugging",
        owner: Client;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let layer = if view.target.remote().is_some() {
        Layer::Transport
    } else {
        Layer::Launch
    };
    let scope = notes(view).find(|note| matches!(note, Note::Scope { .. }));
    if let Some(Note::Scope { summary, details }) = scope {
        let file = view.investigation.read_from.as_ref();
        let finding = ATTEMPT_JUDGED
            .note(summary)
            .evidence_lines(file.map(|file| format!("from {}", file.display())))
            .evidence_lines(details.clone());
        found.push(finding.in_layer(layer));
    }
    for note in notes(view) {
        if let Note::Omission(omits) = note {
            found.push(LOG_SHOWS_LITTLE.note(*omits).in_layer(layer));
        }
    }
    if notes(view).any(|note| matches!(note, Note::Gap)) {
        found.push(
            RECORDING_INCOMPLETE
                .note("part of the conversation is not in the recording, and was not judged"),
        );
    }
}
