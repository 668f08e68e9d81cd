//! The one question, at a terminal, about every gate that can be foreseen.

use super::console;
use crate::{
    base::wording,
    policy::{
        consent::{self, Consent, EntryAction},
        install::Unpinned,
    },
    rules::Investigation,
};

/// Remembers the answer, so that the check after a fix does not ask again.
#[derive(Default)]
pub(crate) struct Approval {
    asked: Vec<Consent>,
    granted: Vec<Consent>,
}

impl Approval {
    pub(crate) fn settle(&mut self, targets: &mut [Investigation]) {
        if !console::is_interactive() {
            return;
        }
        let foreseen: Vec<Vec<Consent>> = targets
            .iter()
            .map(|target| consent::foresee(&target.situation()))
            .collect();
        let mut new: Vec<Consent> = foreseen
            .iter()
            .flatten()
            .filter(|gate| !self.asked.contains(gate))
            .cloned()
            .collect();
        new.sort();
        new.dedup();
        if !new.is_empty() && console::confirm(&question(&new, targets)) {
            self.granted.extend(new.clone());
        }
        self.asked.extend(new);
        for (investigation, gates) in targets.iter_mut().zip(foreseen) {
            for gate in &gates {
                if self.granted.contains(gate) {
                    gate.grant(&mut investigation.options.allow);
                }
            }
        }
    }
}

fn question(gates: &[Consent], targets: &[Investigation]) -> String {
    let redactor = Investigation::redactor_for_all(targets);
    let mut lines = String::new();
    for gate in gates {
        // Never shortened: the end of a command is as much a part of what is approved as its start.
        let line = redactor.clean(&describe(gate)).replace('\n', "\\n");
        lines += &format!("  {line}\n");
    }
    format!("To check, mcptriage would:\n{lines}Go ahead?")
}

fn describe(consent: &Consent) -> String {
    match consent {
        Consent::Entry {
            action,
            credentials,
            project_file,
        } => {
            let mut text = match action {
                EntryAction::Run(command) => format!("run {command}"),
                EntryAction::Contact(url) => format!("contact {url}"),
            };
            if !credentials.is_empty() {
                text += &format!(", with {}", credentials.join(", "));
            }
            if let Some(file) = project_file {
                text += &format!(" (this project's own {} says so)", file.display());
            }
            text
        }
        Consent::Install(unpinned) => {
            format!(
                "download the latest version of {}",
                wording::list(unpinned.iter().map(name_download))
            )
        }
        Consent::Host(host) => format!("send requests to {host}"),
    }
}

fn name_download(unpinned: &Unpinned) -> String {
    match unpinned {
        Unpinned::Package(spec) => spec.clone(),
        Unpinned::UnreadBy(runner) => format!("what {runner} is told to run"),
    }
}
