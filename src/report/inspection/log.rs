//! The server's stderr, for `inspect --stderr`.

use crate::{redact::Redactor, rules::View};

/// Masked as a whole, since a secret may span lines or be learnt only later. Each line is marked,
/// so that none can pass for one of ours.
pub(crate) fn server_log(view: &View, redactor: &Redactor) -> String {
    let logs: Vec<String> = view.ordinary().map(|it| it.run.stderr.text()).collect();
    let mut shown = String::new();
    for (number, log) in (1..).zip(&logs) {
        if logs.len() > 1 && !log.is_empty() {
            shown += &format!("start {number} of {}:\n", logs.len());
        }
        // Colours go first: one in the midst of a secret would keep it from being recognised.
        let plain = anstream::adapter::strip_str(log).to_string();
        for line in redactor.clean(&plain).lines() {
            shown += &format!("server | {line}\n");
        }
    }
    if shown.is_empty() && !logs.is_empty() {
        shown += "note: the server wrote nothing on stderr\n";
    }
    shown
}
