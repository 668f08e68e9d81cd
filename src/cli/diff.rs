//! What `--fix` would change in a config, as the user sees it.

use mcptriage::{clients::mend::Mending, redact::Redactor};

pub fn describe(mending: &Mending, redactor: &Redactor) -> Vec<String> {
    // Each text is masked whole, since what marks a value as secret can be on a line that the diff leaves out.
    let [old, new] = [&*mending.file.text, &mending.text].map(|text| redactor.mask(text));
    let diff = similar::TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_lines(&*old, &*new);
    let path = mending.path().display().to_string();
    let diff = diff.unified_diff().context_radius(2).missing_newline_hint(false).header(&path, &path).to_string();
    mending.summaries.iter().cloned().chain(diff.lines().map(str::to_owned)).collect()
}
