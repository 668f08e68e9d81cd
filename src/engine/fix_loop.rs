//! Turns proven fixes into new texts of configs.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{
    config::{ConfigChange, ConfigFile, rewrite, save::save},
    diagnosis::Diagnosis,
    rules::{Finding, Investigation, Severity, View},
    target::Change,
};

/// One config with its proven fixes made.
#[derive(Debug)]
pub struct Mending {
    pub file: Arc<ConfigFile>,
    pub text: String,
    /// A line for each fix.
    pub summaries: Vec<String>,
    made: Vec<ConfigChange>,
    home: Option<PathBuf>,
}

/// A mending for each file that has a proven fix, and why each other proven fix is left to the user.
pub fn plan(checked: &[Investigation]) -> (Vec<Mending>, Vec<String>) {
    let (mut mendings, mut left) = (Vec::<Mending>::new(), Vec::new());
    for investigation in checked {
        let Some(facts) = &investigation.config else { continue };
        for (summary, change) in proven_fixes(investigation) {
            let summary = format!("{}: {summary}", investigation.target.name);
            let edits = match rewrite::edits(facts, &investigation.target, &change) {
                Ok(edits) => edits,
                Err(reason) => {
                    left.push(format!("{summary} ({reason})"));
                    continue;
                }
            };
            // Two clients can share a file through a link, and it is written once.
            let is_this_file = |it: &Mending| crate::base::files::is_same(it.path(), &facts.file.origin.path);
            if !mendings.iter().any(is_this_file) {
                mendings.push(Mending::new(facts.file.clone(), investigation.target.host.home.clone()));
            }
            mendings.iter_mut().filter(|it| is_this_file(it)).for_each(|it| it.add(edits.clone(), summary.clone()));
        }
    }
    mendings.retain(|mending| mending.text != *mending.file.text);
    (mendings, left)
}

fn proven_fixes(investigation: &Investigation) -> Vec<(String, Change)> {
    let (view, findings) = (View::new(investigation), Diagnosis::new(investigation).findings);
    let cause = findings.first().filter(|finding| finding.is_cause()).map(|finding| finding.rule.code);
    let proven = |finding: Finding| {
        let fault = format!("{} [{}]", finding.message, finding.rule.code);
        let fix = finding.fix.filter(|fix| fix.proven)?;
        let outcome = view.trial(fix.change.as_ref()?)?.root_cause_code();
        // Mending an error may uncover the next one. Mending a warning must not bring one.
        (finding.severity == Severity::Error || outcome.is_none() || outcome == cause)
            .then_some((format!("{fault}. Fix: {}", fix.summary), fix.change?))
    };
    findings.into_iter().filter_map(proven).collect()
}

impl Mending {
    fn new(file: Arc<ConfigFile>, home: Option<PathBuf>) -> Self {
        Self { text: file.text.to_string(), file, summaries: Vec::new(), made: Vec::new(), home }
    }

    pub fn path(&self) -> &Path {
        &self.file.origin.path
    }

    pub fn client(&self) -> &'static str {
        self.file.origin.client.name
    }

    /// A fix of a field that an earlier fix has changed was proven on the old text, so it waits for the next check.
    fn add(&mut self, edits: ConfigChange, summary: String) {
        if self.made.iter().any(|made| *made == edits || rewrite::conflict(made, &edits)) {
            return;
        }
        if let Some(text) = edits.edited(&self.text, &self.file) {
            self.text = text;
            self.made.push(edits);
            self.summaries.push(summary);
        }
    }

    /// Writes the file, and returns where its old content is.
    pub fn save(&self) -> io::Result<PathBuf> {
        save(self.path(), &self.file.text, &self.text, self.home.as_deref())
    }
}
