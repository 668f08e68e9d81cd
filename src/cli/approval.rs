//! The one question, at a terminal, about every gate that can be foreseen.

use super::console;
use crate::{
    policy::consent::{self, Gate},
    rules::Investigation,
};

/// Remembers the answer, so that the check after a fix does not ask again.
#[derive(Default)]
pub struct Approval {
    asked: Vec<Gate>,
    granted: Vec<Gate>,
}

impl Approval {
    pub fn settle(&mut self, targets: &mut [Investigation]) {
        if !console::is_interactive() {
            return;
        }
        let foreseen: Vec<Vec<Gate>> = targets.iter().map(consent::foresee).collect();
        let mut new: Vec<Gate> = foreseen.iter().flatten().filter(|gate| !self.asked.contains(gate)).cloned().collect();
        new.sort();
        new.dedup();
        if !new.is_empty() && console::confirm(&question(&new, targets)) {
            self.granted.extend(new.clone());
        }
        self.asked.extend(new);
        for (investigation, gates) in targets.iter_mut().zip(foreseen) {
            gates
                .iter()
                .filter(|gate| self.granted.contains(gate))
                .for_each(|gate| gate.lift(&mut investigation.options.allow));
        }
    }
}

fn question(gates: &[Gate], targets: &[Investigation]) -> String {
    let redactor = Investigation::redactor_for_all(targets);
    // Never shortened: the end of a command is as much a part of what is approved as its start.
    let lines: String =
        gates.iter().map(|gate| format!("  {}\n", redactor.clean(&gate.to_string()).replace('\n', "\\n"))).collect();
    format!("To check, mcptriage would:\n{lines}Go ahead?")
}
