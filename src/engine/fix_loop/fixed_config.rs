//! Turns proven fixes into new texts of configs.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{
    base::{Host, files},
    config::rewrite::Unwritable,
    config::{
        ConfigFile,
        journal::{Cause, Journal},
        rewrite,
    },
    diagnosis::Diagnosis,
    rules::{Finding, Fix, Investigation, Severity, Trial, View},
    target::config_change::ConfigChange,
};

/// One config with its proven fixes made.
#[derive(Debug)]
pub(crate) struct FixedConfig {
    pub file: Arc<ConfigFile>,
    pub text: String,
    pub fixes: Vec<ProvenFix>,
    made: Vec<ConfigChange>,
    host: Host,
}

/// A fault of one server, and the fix that a trial proved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ProvenFix {
    pub server: String,
    pub code: &'static str,
    pub message: String,
    pub summary: String,
}

/// A proven fix that is left to the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct LeftFix {
    pub fix: ProvenFix,
    pub reason: Unwritable,
}

/// What the proven fixes of a check come to.
#[derive(Default)]
pub(super) struct FixPlan {
    /// One for each file that has a proven fix.
    pub fixed_configs: Vec<FixedConfig>,
    pub left: Vec<LeftFix>,
    /// Whether any server has a root cause.
    pub has_fault: bool,
}

impl FixPlan {
    pub(crate) fn new(checked: &[Investigation]) -> Self {
        let mut plan = Self::default();
        for investigation in checked {
            plan.add_server(investigation);
        }
        plan.fixed_configs
            .retain(|fixed_config| fixed_config.text != *fixed_config.file.text);
        plan
    }

    fn add_server(&mut self, investigation: &Investigation) {
        let view = View::new(investigation);
        let diagnosis = Diagnosis::of(&view);
        self.has_fault |= diagnosis.root_cause().is_some();
        let Some(facts) = &investigation.config else {
            return;
        };
        for finding in &diagnosis.findings {
            let Some((fix, trial)) = proven_fix(finding, &diagnosis, &view) else {
                continue;
            };
            let fix = ProvenFix {
                server: investigation.target.name.clone(),
                code: finding.rule.code,
                message: finding.message.clone(),
                summary: fix.summary.clone(),
            };
            match &trial.config_edit {
                Ok(edits) => self.add_edits(&facts.file, &investigation.target.host, edits, fix),
                Err(reason) => self.left.push(LeftFix {
                    fix,
                    reason: *reason,
                }),
            }
        }
    }

    fn add_edits(
        &mut self,
        file: &Arc<ConfigFile>,
        host: &Host,
        edits: &ConfigChange,
        fix: ProvenFix,
    ) {
        // Two clients can share a file through a link, and it is written once.
        let known = self
            .fixed_configs
            .iter_mut()
            .find(|fixed_config| files::is_same(fixed_config.path(), &file.origin.path));
        match known {
            Some(fixed_config) => fixed_config.add(edits.clone(), fix),
            None => {
                let mut fixed_config = FixedConfig::new(file.clone(), host.clone());
                fixed_config.add(edits.clone(), fix);
                self.fixed_configs.push(fixed_config);
            }
        }
    }
}

/// The fix of `finding` with the trial that proved it, if it is worth making.
fn proven_fix<'f, 'a>(
    finding: &'f Finding,
    diagnosis: &Diagnosis,
    view: &View<'a>,
) -> Option<(&'f Fix, &'a Trial)> {
    let fix = finding.fix.as_ref().filter(|fix| fix.proven)?;
    let trial = view.trial(fix.change.as_ref()?)?;
    let old_cause = diagnosis.root_cause().map(|cause| cause.rule);
    let brings_new_cause = trial.root_cause.is_some() && trial.root_cause_rule() != old_cause;
    // Fixing an error may uncover the next one. Fixing a warning must not bring one.
    if brings_new_cause && finding.severity != Severity::Error {
        return None;
    }
    Some((fix, trial))
}

impl FixedConfig {
    fn new(file: Arc<ConfigFile>, host: Host) -> Self {
        Self {
            text: file.text.to_string(),
            file,
            fixes: Vec::new(),
            made: Vec::new(),
            host,
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.file.origin.path
    }

    pub(crate) fn client(&self) -> &'static str {
        self.file.origin.client.name
    }

    /// A fix of a field that an earlier fix has changed was proven on the old text, so it waits for
    /// the next check.
    fn add(&mut self, edits: ConfigChange, fix: ProvenFix) {
        let is_touched = self
            .made
            .iter()
            .any(|made| *made == edits || rewrite::conflict(made, &edits));
        if is_touched {
            return;
        }
        if let Some(text) = edits.edited(&self.text, &self.file) {
            self.text = text;
            self.made.push(edits);
            self.fixes.push(fix);
        }
    }

    /// Writes the file, and returns where its old content is.
    pub(crate) fn save(&self) -> io::Result<PathBuf> {
        Journal::new(&self.host, Cause::Fix).replace_config(
            self.path(),
            self.file.origin.dialect.syntax,
            &self.file.text,
            &self.text,
        )
    }
}
