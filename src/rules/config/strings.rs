//! Strings that hold something other than what their author sees, or something that should not be
//! there.

use super::{CLIENTS, Subject, blame};
use crate::{
    base::{
        secrets::{is_surely_secret, values::is_opaque},
        wording::list,
    },
    clients::{Field, Scope},
    config::{Setting, advice},
    rules::{Finding, Findings, View},
    target::config_change::{ConfigChange, Edit},
};

rules! {
    /// Between double quotes a backslash starts an escape. `"C:\Users"` does not parse, and
    /// `"C:\temp\notes"` parses into a path with a tab and a line break in it.
    ///
    /// Double each backslash, or use forward slashes, which Windows accepts too.
    BACKSLASH = "config-backslash", Config, "A Windows path has single backslashes",
        "https://www.rfc-editor.org/rfc/rfc8259#section-7",
        owner: User;

    /// A variable or a header starts or ends with a space or a line break, usually from pasting.
    /// Clients keep it, so a good token is refused.
    ///
    /// Remove it.
    WHITESPACE = "config-whitespace", Config, "A value has stray whitespace", CLIENTS,
        owner: User, supersedes: [auth::FAULTS];

    /// A project's config is shared with the project, and this one has a credential written into
    /// it.
    ///
    /// Refer to a variable in its place. If the file has been committed, replace the credential
    /// too.
    SECRET = "secret-in-config", Config, "A project's config holds a secret",
        "https://code.claude.com/docs/en/mcp",
        owner: User;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(subject) = Subject::of(view) else {
        return;
    };
    found.extend(backslashes(subject).or_else(|| whitespace(subject)));
    found.extend(secrets(subject));
}

fn backslashes(subject: Subject) -> Option<Finding> {
    let paths = subject.mangled_paths();
    let (first, _) = paths.first()?;
    let labels = list(paths.iter().map(|(setting, _)| subject.label(setting)));
    let effects = escape_effects(&first.written);
    let edits = paths
        .iter()
        .map(|(setting, path)| Edit::Set(setting.path.clone(), path.as_str().into()));
    let finding = BACKSLASH.error(format!(
        "the path in {labels} has single backslashes, which are read as escapes"
    ));
    let finding = finding
        .at(subject.at(&first.span))
        .evidence(format!("in {}, {effects}", subject.label(first)));
    Some(
        finding
            .fix("Double each backslash, or use forward slashes")
            .change(ConfigChange::of(edits)),
    )
}

/// What became of the escapes in `path`, in words.
fn escape_effects(path: &str) -> String {
    let escapes = [
        ('\t', r"`\t` became a tab"),
        ('\n', r"`\n` became a line break"),
        ('\r', r"`\r` became a carriage return"),
    ];
    let present = escapes
        .into_iter()
        .filter(|(character, _)| path.contains(*character));
    let effects = list(present.map(|(_, effect)| effect));
    if effects.is_empty() {
        return "an escape became a control character".into();
    }
    effects
}

fn whitespace(subject: Subject) -> Option<Finding> {
    let settings = subject.entry.settings.iter();
    let padded: Vec<_> = settings.filter(|setting| is_padded(setting)).collect();
    let first = padded.first()?;
    let labels = list(padded.iter().map(|setting| subject.label(setting)));
    let edits = padded
        .iter()
        .map(|setting| Edit::Set(setting.path.clone(), setting.written.trim().into()));
    let message = format!("the value of {labels} starts or ends with whitespace");
    let finding = WHITESPACE
        .warning(message)
        .at(subject.at(&first.span))
        .evidence("the server gets it with that whitespace")
        .fix("Remove the whitespace inside the quotes")
        .change(ConfigChange::of(edits));
    Some(blame::convict(subject.view, finding))
}

fn is_padded(setting: &Setting) -> bool {
    let trimmed = setting.written.trim();
    matches!(setting.field, Field::Env | Field::Headers | Field::Cwd)
        && trimmed != setting.written
        && !trimmed.is_empty()
        && !trimmed.contains('\n')
}

fn secrets(subject: Subject) -> Option<Finding> {
    if subject.file.origin.scope != Scope::Project {
        return None;
    }
    let mut secrets = Vec::new();
    let mut previous = None;
    for setting in &subject.entry.settings {
        if holds_secret(setting, previous) && !subject.entry.has_sample_credential(setting) {
            secrets.push(setting);
        }
        previous = Some(setting);
    }
    let first = secrets.first()?;
    let labels = list(secrets.iter().map(|setting| subject.label(setting)));
    let variable = if first.field == Field::Env {
        first.name.clone()
    } else {
        advice::variable_for(&format!("{}_KEY", subject.entry.name()))
    };
    let finding = SECRET.warning(format!(
        "a secret is written into this project's config, in {labels}"
    ));
    let finding = finding
        .at(subject.at(&first.span))
        .evidence("anyone who gets the project's files gets the secret");
    Some(finding.fix(advice::keep_out_of_project(
        &subject.file.origin,
        first.field,
        &variable,
    )))
}

fn holds_secret(setting: &Setting, previous: Option<&Setting>) -> bool {
    if setting
        .uses
        .iter()
        .any(|used| used.placeholder.is_deliberate)
    {
        return false;
    }
    if setting.field != Field::Args {
        return is_surely_secret(&setting.name, &setting.written);
    }
    if let Some((name, value)) = setting.written.split_once('=') {
        return is_surely_secret(name, value);
    }
    // An argument takes its name from the option before it.
    let name = match previous {
        Some(option) if option.written.starts_with('-') => option.written.as_str(),
        _ => "",
    };
    is_surely_secret(name, &setting.written) || is_bare_key(&setting.written)
}

/// A vendor's prefix and a long random string. Hashes and documents' ids have no prefix.
fn is_bare_key(word: &str) -> bool {
    let Some((prefix, rest)) = word.split_once(['_', '-']) else {
        return false;
    };
    let has_both_cases = rest.contains(char::is_uppercase) && rest.contains(char::is_lowercase);
    (2..=8).contains(&prefix.len())
        && prefix.chars().all(|c| c.is_ascii_lowercase())
        && (rest.len() >= 32 || has_both_cases)
        && rest.split(['_', '-']).any(is_opaque)
}
