//! `--fix`: shows what would change in each config, asks, and writes it.

use std::io::Write;

use mcptriage::{
    clients::mend::{self, Mending},
    diagnosis::Diagnosis,
    evidence::Evidence,
    redact::Redactor,
};

use crate::cli::{Failure, console};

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
        describe(mending, &redactor).iter().for_each(|line| say(line));
        if !(yes || console::is_interactive() && console::confirm("Apply this change?")) {
            say("Nothing was written. To apply this without being asked, add --yes");
            continue;
        }
        let backup =
            mending.save().map_err(|error| format!("{} was not changed: {error}", mending.path().display()))?;
        say(&format!("Written. The old file is at {}. Restart {} to load it", backup.display(), mending.client()));
        is_changed = true;
    }
    let has_fault = |evidence| Diagnosis::new(evidence).root_cause().is_some();
    if mendings.is_empty() && left.is_empty() && checked.iter().any(has_fault) {
        say("--fix has no proven change of a config to apply");
    }
    Ok(is_changed)
}

fn describe(mending: &Mending, redactor: &Redactor) -> Vec<String> {
    // Each text is masked whole, since what marks a value as secret can be on a line that the diff leaves out.
    let [old, new] = [&*mending.file.text, &mending.text].map(|text| redactor.mask(text));
    let diff = similar::TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_lines(&*old, &*new);
    let path = mending.path().display().to_string();
    let diff = diff.unified_diff().context_radius(2).missing_newline_hint(false).header(&path, &path).to_string();
    mending.summaries.iter().cloned().chain(diff.lines().map(str::to_owned)).collect()
}
