//! `--fix`: shows what would change in each config, asks, and writes it.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use super::{console, diff, runtime};
use crate::{
    base::files,
    diagnosis::Diagnosis,
    engine::fix_loop::{self, Mending},
    redact::Redactor,
    rules::Investigation,
};

/// What the rounds of one `--fix` have come to, so that nothing is asked, tried or said twice.
#[derive(Default)]
pub struct Fixer {
    declined: Vec<PathBuf>,
    unwritable: Vec<PathBuf>,
    /// Why proven fixes were left to the user.
    reasons: Vec<String>,
}

impl Fixer {
    /// Applies the proven fixes. Returns whether any file was changed.
    pub fn round(&mut self, checked: &[Investigation], yes: bool) -> bool {
        let redactor = Investigation::redactor_for_all(checked);
        let (mendings, left) = fix_loop::plan(checked);
        let has_fault = |investigation| Diagnosis::new(investigation).root_cause().is_some();
        if mendings.is_empty() && left.is_empty() && checked.iter().any(has_fault) {
            say(&redactor, "--fix has no proven change of a config to apply");
        }
        for reason in left {
            if !self.reasons.contains(&reason) {
                say(&redactor, &format!("Not applied: {reason}"));
                self.reasons.push(reason);
            }
        }
        let mut is_changed = false;
        for mending in &mendings {
            if !self.has_given_up(mending.path()) {
                is_changed |= self.offer(mending, yes, &redactor);
            }
        }
        is_changed
    }

    /// Whether a fix that the user agreed to could not be written.
    pub fn has_failed(&self) -> bool {
        !self.unwritable.is_empty()
    }

    fn has_given_up(&self, path: &Path) -> bool {
        self.declined.iter().chain(&self.unwritable).any(|other| files::is_same(other, path))
    }

    /// Returns whether the file was written.
    fn offer(&mut self, mending: &Mending, yes: bool, redactor: &Redactor) -> bool {
        say(redactor, "");
        diff::describe(mending, redactor).iter().for_each(|line| say(redactor, line));
        if !(yes || console::is_interactive() && console::confirm("Apply this change?")) {
            say(redactor, "Nothing was written. To apply this without being asked, add --yes");
            self.declined.push(mending.path().to_owned());
            return false;
        }
        // Ctrl-C waits for the message too, since only that tells where the old text is.
        let is_written = runtime::uninterrupted(|| save(mending, redactor));
        if !is_written {
            self.unwritable.push(mending.path().to_owned());
        }
        is_written
    }
}

fn save(mending: &Mending, redactor: &Redactor) -> bool {
    let saved = mending.save();
    let message = match &saved {
        Ok(backup) => {
            format!("Written. The old file is at {}. Restart {} to load it", backup.display(), mending.client())
        }
        Err(error) => format!("error: {} was not fixed: {error}", mending.path().display()),
    };
    say(redactor, &message);
    saved.is_ok()
}

/// Says `line` with the secrets of `checked` masked.
pub fn tell(checked: &[Investigation], line: &str) {
    say(&Investigation::redactor_for_all(checked), line);
}

/// The report may be JSON on stdout, so all of this goes to stderr.
fn say(redactor: &Redactor, line: &str) {
    _ = writeln!(std::io::stderr(), "{}", redactor.excerpt(line, 4000).replace('\n', "\\n"));
}
