//! Names and values that are not UTF-8, which a client cannot pass on.

use std::char::REPLACEMENT_CHARACTER;

use super::{command::DEBUGGING, failure::LaunchFailure};
use crate::{
    clients::{Field, PlaceholderForm},
    config::{ConfigFile, Fate, Setting, Use},
    policy::{dead_end, entry},
    rules::{Finding, Findings, Rank, Severity, View},
};

rules! {
    /// A placeholder stands for a path or a value whose bytes are not UTF-8. Clients fill
    /// placeholders in as text, so each such byte reaches the server as U+FFFD, and a path leads
    /// nowhere.
    ///
    /// Rename the directory, or convert the value to UTF-8.
    NOT_UTF8 = "value-not-utf8", Config, "A placeholder's value is not UTF-8", DEBUGGING,
        owner: User;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    if dead_end::is_entry_unusable(view) || entry::unapproved(view).is_some() {
        return;
    }
    let Some(facts) = &view.config else { return };
    let Some(entry) = facts.live_entry() else {
        return;
    };
    let mut altered: Vec<_> = entry
        .uses()
        .filter(|(_, used)| is_altered(used, &facts.file, view))
        .collect();
    altered.sort_by_key(|(setting, _)| !is_in_command(setting));
    let Some(&(setting, used)) = altered.first() else {
        return;
    };
    let placeholder = setting
        .written
        .get(used.placeholder.span.clone())
        .unwrap_or_default();
    let client = facts.file.origin.client.name;
    let fix = if is_directory(used) {
        format!(
            "Rename the directory that `{placeholder}` stands for, so that its whole path is UTF-8"
        )
    } else {
        format!(
            "Convert the value of `{placeholder}` to UTF-8. If it is a path, rename what it leads \
             to as well"
        )
    };
    let finding = NOT_UTF8
        .warning(format!(
            "`{placeholder}` stands for bytes that are not UTF-8, which {client} cannot pass on"
        ))
        .evidence("a client fills a placeholder in as text, with U+FFFD in place of each such byte")
        .at(facts.file.location(&setting.span))
        .fix(fix);
    found.push(finding.clone());
    if has_failed(view, setting) {
        // Any other cause in the config supersedes this, and leaves the warning.
        let error = Finding {
            severity: Severity::Error,
            ..finding
        };
        found.push(error.ranked(Rank::CatchAll));
    }
}

fn is_altered(used: &Use, file: &ConfigFile, view: &View) -> bool {
    let Fate::Expanded(text) = &used.fate else {
        return false;
    };
    if !is_mangled(text) {
        return false;
    }
    // A directory may really have U+FFFD in its name.
    let mut directories = std::iter::once(&file.origin.project).chain(&view.target.host.home);
    !is_directory(used) || directories.any(|directory| directory.to_str().is_none())
}

fn is_directory(used: &Use) -> bool {
    matches!(
        used.placeholder.form,
        PlaceholderForm::Editor | PlaceholderForm::Tilde
    )
}

fn is_in_command(setting: &Setting) -> bool {
    matches!(setting.field, Field::Command | Field::Args | Field::Cwd)
}

/// Whether the launch has failed in a way that the altered `setting` explains.
fn has_failed(view: &View, setting: &Setting) -> bool {
    if matches!(view.launch.program, Some(Err(_))) {
        let is_path = setting.field == Field::Env && setting.name == "PATH";
        return is_path || matches!(setting.field, Field::Command | Field::Cwd);
    }
    let Some(failure) = LaunchFailure::of(view) else {
        return false;
    };
    // A known fault that is told without the altered text, such as a missing module, is the
    // server's own.
    failure.recognised.is_none()
        || failure
            .output
            .all()
            .any(|line| shows_replacement(&line.text))
}

/// As itself, or escaped as Python, Rust and C would.
fn shows_replacement(line: &str) -> bool {
    let line = line.to_lowercase();
    is_mangled(&line)
        || ["ufffd", "u{fffd}", r"\xef\xbf\xbd", r"\357\277\275"]
            .iter()
            .any(|form| line.contains(form))
}

/// Whether bytes that are not UTF-8 were replaced on their way into `text`.
pub(crate) fn is_mangled(text: &str) -> bool {
    text.contains(REPLACEMENT_CHARACTER)
}
