//! `--fix`: shows what would change in each config, asks, and writes it.

use std::io::Write;

use mcptriage::{clients::mend, diagnosis::Diagnosis, evidence::Evidence, redact::Redactor};

use crate::cli::{Failure, console, diff, runtime};

/// Whether any file was changed.
pub fn run(checked: &[Evidence], yes: bool) -> Result<bool, Failure> {
    let mut redactor = Redactor::default();
    checked.iter().for_each(|evidence| redactor.learn(evidence));
    // The report may be JSON on stdout, so all of this goes to stderr.
    let say = |line: &str| drop(writeln!(std::io::stderr(), "{}", redactor.excerpt(line, 4000).replace('\n', "\\n")));

    let (mendings, left) = mend::plan(checked);
    left.iter().for_each(|reason| say(&format!("Not applied: {reason}")));
    let mut is_changed = false;
    for mending in &mendings {
        say("");
        diff::describe(mending, &redactor).iter().for_each(|line| say(line));
        if !(yes || console::is_interactive() && console::confirm("Apply this change?")) {
            say("Nothing was written. To apply this without being asked, add --yes");
            continue;
        }
        let backup = runtime::uninterrupted(|| mending.save())
            .map_err(|error| format!("{} was not changed: {error}", mending.path().display()))?;
        say(&format!("Written. The old file is at {}. Restart {} to load it", backup.display(), mending.client()));
        is_changed = true;
    }
    let has_fault = |evidence| Diagnosis::new(evidence).root_cause().is_some();
    if mendings.is_empty() && left.is_empty() && checked.iter().any(has_fault) {
        say("--fix has no proven change of a config to apply");
    }
    Ok(is_changed)
}
