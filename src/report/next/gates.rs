//! The options that lift every gate in the way, those behind the first one included.

use std::collections::BTreeSet;

use crate::{
    base::wording,
    diagnosis::{Diagnosis, Verdict},
    policy::{
        consent::{self, Consent},
        install::Unpinned,
    },
    rules::{Finding, View, call::UNSAFE_TOOL, privacy::SECRET_IN_LOGS},
};

/// The options whose value ends in `=VARIABLE`.
const NAMING_A_VARIABLE: [&str; 2] = ["--input", "--header-env"];

pub(super) struct Lifting {
    pub flags: Vec<String>,
    /// The variables that `flags` name, and that the shell lacks.
    pub unset: Vec<String>,
    /// What `flags` would let the check download and contact.
    pub note: Option<String>,
}

#[derive(Default)]
struct Needs {
    /// Each with its value, so that two hosts both keep their `--allow-host`.
    options: Vec<Vec<String>>,
    downloads: BTreeSet<String>,
    hosts: BTreeSet<String>,
}

impl Lifting {
    pub(super) fn of(views: &[View], diagnoses: &[Diagnosis]) -> Self {
        let mut needs = Needs::default();
        for (view, diagnosis) in views.iter().zip(diagnoses) {
            let fixes = obstacles(diagnosis).flat_map(|obstacle| &obstacle.fix);
            let flags: Vec<String> = fixes.flat_map(|fix| fix.flags.clone()).collect();
            for option in flags.chunk_by(|_, next| !next.starts_with("--")) {
                needs.add(option);
            }
            if !flags.is_empty() {
                for gate in consent::foresee(view) {
                    needs.add_foreseen(gate);
                }
            }
        }
        let shell = views.first().map(|view| &view.target.host.env);
        let unset = needs
            .variables()
            .filter(|name| shell.is_none_or(|shell| !shell.contains_key(*name)));
        Self {
            unset: unset.map(String::from).collect(),
            // The findings of one server have said it, unless they stopped at its approval.
            note: needs
                .note()
                .filter(|_| views.len() > 1 || needs.has_approval()),
            flags: needs.options.concat(),
        }
    }
}

impl Needs {
    fn add(&mut self, option: &[impl AsRef<str>]) {
        let option: Vec<String> = option.iter().map(|word| word.as_ref().into()).collect();
        if !self.options.contains(&option) {
            self.options.push(option);
        }
    }

    fn add_foreseen(&mut self, gate: Consent) {
        match gate {
            // It is the first gate, so a finding has named it.
            Consent::Entry { .. } => {}
            Consent::Install(unpinned) => {
                self.add(&["--allow-install"]);
                self.downloads.extend(unpinned.iter().map(Unpinned::name));
            }
            Consent::Host(host) => {
                self.add(&["--allow-host", &host]);
                self.hosts.insert(host);
            }
        }
    }

    fn has_approval(&self) -> bool {
        let mut words = self.options.iter().flatten();
        words.any(|word| word == "--yes" || word == "--trust-project")
    }

    fn variables(&self) -> impl Iterator<Item = &str> {
        self.options.iter().filter_map(|option| match &option[..] {
            [name, value] if NAMING_A_VARIABLE.contains(&name.as_str()) => {
                Some(value.rsplit_once('=')?.1)
            }
            _ => None,
        })
    }

    fn note(&self) -> Option<String> {
        let mut permits = Vec::new();
        if !self.downloads.is_empty() {
            // All are named, since a misspelt package may be a stranger's.
            let downloads = Vec::from_iter(self.downloads.iter().cloned()).join(", ");
            permits.push(format!(
                "download and run the latest version of {downloads}"
            ));
        }
        if !self.hosts.is_empty() {
            permits.push(format!("contact {}", wording::list(&self.hosts)));
        }
        if permits.is_empty() {
            return None;
        }
        Some(format!("This command may {}:", permits.join(", and ")))
    }
}

/// The options among a fix's `flags`, without their values.
pub(in crate::report) fn option_names(flags: &[String]) -> Vec<String> {
    let names = flags.iter().filter(|flag| flag.starts_with("--"));
    names.cloned().collect()
}

/// The errors and stops that stand in the way. After an error, a stop that only withholds the call
/// does not.
fn obstacles(diagnosis: &Diagnosis) -> impl Iterator<Item = &Finding> {
    let causes = diagnosis
        .findings
        .iter()
        .filter(|finding| finding.is_cause());
    causes.filter(|cause| diagnosis.verdict != Verdict::Failed || !only_withholds_call(cause))
}

fn only_withholds_call(finding: &Finding) -> bool {
    [&UNSAFE_TOOL, &SECRET_IN_LOGS].contains(&finding.rule)
}
