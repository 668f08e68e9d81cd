//! Turns proven fixes into new texts of configs, and puts those in place safely.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{ConfigChange, ConfigFile, rewrite};
use crate::{
    diagnosis::Diagnosis,
    evidence::{Evidence, View},
    rules::{Finding, Severity},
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
pub fn plan(checked: &[Evidence]) -> (Vec<Mending>, Vec<String>) {
    let (mut mendings, mut left) = (Vec::<Mending>::new(), Vec::new());
    for evidence in checked {
        let Some(facts) = &evidence.config else { continue };
        for (summary, change) in proven_fixes(evidence) {
            let summary = format!("{}: {summary}", evidence.target.name);
            let edits = match rewrite::edits(evidence, &change) {
                Ok(edits) => edits,
                Err(reason) => {
                    left.push(format!("{summary} ({reason})"));
                    continue;
                }
            };
            // Two clients can share a file through a link, and it is written once.
            let is_this_file = |it: &Mending| super::discover::is_same(it.path(), &facts.file.origin.path);
            if !mendings.iter().any(is_this_file) {
                mendings.push(Mending::new(facts.file.clone(), evidence.target.host.home.clone()));
            }
            mendings.iter_mut().filter(|it| is_this_file(it)).for_each(|it| it.add(edits.clone(), summary.clone()));
        }
    }
    mendings.retain(|mending| mending.text != *mending.file.text);
    (mendings, left)
}

fn proven_fixes(evidence: &Evidence) -> Vec<(String, Change)> {
    let (view, findings) = (View::new(evidence), Diagnosis::new(evidence).findings);
    let cause = findings.first().filter(|finding| finding.is_cause()).map(|finding| finding.rule.code);
    let proven = |finding: Finding| {
        let fault = format!("{} [{}]", finding.message, finding.rule.code);
        let fix = finding.fix.filter(|fix| fix.proven)?;
        let outcome = view.trial(fix.change.as_ref()?)?.root_cause;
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

    /// Replaces the file in one step, and returns where its old content is.
    pub fn save(&self) -> io::Result<PathBuf> {
        let real = self.path().canonicalize()?;
        let metadata = fs::metadata(&real)?;
        if metadata.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        let mut new = tempfile::NamedTempFile::new_in(real.parent().unwrap_or(&real))?;
        new.write_all(self.text.as_bytes())?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            std::os::unix::fs::fchown(new.as_file(), Some(metadata.uid()), Some(metadata.gid()))?;
        }
        new.as_file().set_permissions(metadata.permissions())?;
        new.as_file().sync_all()?;
        let backup = self.back_up(&real)?;
        // As late as possible: some clients rewrite their config all the time.
        if super::file::read(&real)? != self.file.text.as_bytes() {
            return Err(io::Error::other("it has changed since it was checked; run the check again"));
        }
        new.persist(&real)?;
        Ok(backup.keep()?.1)
    }

    /// A copy that only the user can read. It is beside the file, unless there it could be committed with its secrets.
    fn back_up(&self, real: &Path) -> io::Result<tempfile::NamedTempFile> {
        let is_in_repository = real.ancestors().any(|folder| folder.join(".git").exists());
        let folder = match (&self.home, is_in_repository) {
            (_, false) => real.parent().unwrap_or(real).to_owned(),
            (Some(home), true) => home.join(".local").join("state").join("mcptriage"),
            (None, true) => std::env::temp_dir(),
        };
        fs::create_dir_all(&folder)?;
        let name = format!("{}.", real.file_name().unwrap_or_default().to_string_lossy());
        let mut backup = tempfile::Builder::new().prefix(&name).suffix(".bak").tempfile_in(folder)?;
        backup.write_all(self.file.text.as_bytes())?;
        backup.as_file().sync_all()?;
        Ok(backup)
    }
}
