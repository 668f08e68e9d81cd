//! Strings that hold something other than what their author sees, or something that should not be
//! there.

use super::{CLIENTS, Subject, blame};
use crate::{
    base::{secrets::is_surely_secret, wording::list},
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
    BACKSLASH = "config-backslash", Config, "A Windows path has single backslashes", "https://www.rfc-editor.org/rfc/rfc8259#section-7",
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
    SECRET = "secret-in-config", Config, "A project's config holds a secret", "https://code.claude.com/docs/en/mcp",
        owner: User;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(it) = Subject::of(view) else { return };
    found.extend(backslashes(it).or_else(|| whitespace(it)));
    found.extend(secrets(it));
}

fn backslashes(it: Subject) -> Option<Finding> {
    let paths = it.mangled_paths();
    let (first, _) = paths.first()?;
    let labels = list(paths.iter().map(|(setting, _)| it.label(setting)));
    let escapes = [
        ('\t', r"`\t` became a tab"),
        ('\n', r"`\n` became a line break"),
        ('\r', r"`\r` became a carriage return"),
    ];
    let effects = escapes
        .into_iter()
        .filter(|(character, _)| first.written.contains(*character))
        .map(|(_, effect)| effect);
    let effects = Some(list(effects))
        .filter(|text| !text.is_empty())
        .unwrap_or("an escape became a control character".into());
    let edits = paths
        .iter()
        .map(|(setting, path)| Edit::Set(setting.path.clone(), path.as_str().into()));
    let finding = BACKSLASH.error(format!(
        "the path in {labels} has single backslashes, which are read as escapes"
    ));
    let finding = finding
        .at(it.at(&first.span))
        .evidence(format!("in {}, {effects}", it.label(first)));
    Some(
        finding
            .fix("Double each backslash, or use forward slashes")
            .change(ConfigChange::of(edits)),
    )
}

fn whitespace(it: Subject) -> Option<Finding> {
    let is_padded = |setting: &&Setting| {
        let trimmed = setting.written.trim();
        matches!(setting.field, Field::Env | Field::Headers | Field::Cwd)
            && trimmed != setting.written
            && !(trimmed.is_empty() || trimmed.contains('\n'))
    };
    let padded: Vec<_> = it.entry.settings.iter().filter(is_padded).collect();
    let (first, labels) = (
        padded.first()?,
        list(padded.iter().map(|setting| it.label(setting))),
    );
    let edits = padded
        .iter()
        .map(|setting| Edit::Set(setting.path.clone(), setting.written.trim().into()));
    let finding = WHITESPACE
        .warning(format!(
            "the value of {labels} starts or ends with whitespace"
        ))
        .at(it.at(&first.span));
    let finding = finding
        .evidence("the server gets it with that whitespace")
        .fix("Remove the whitespace inside the quotes");
    Some(blame::convict(
        it.view,
        finding.change(ConfigChange::of(edits)),
    ))
}

fn secrets(it: Subject) -> Option<Finding> {
    if it.file.origin.scope != Scope::Project {
        return None;
    }
    let previous = std::iter::once(None).chain(it.entry.settings.iter().map(Some));
    let holds_secret = |(setting, previous): &(&Setting, Option<&Setting>)| {
        let (name, value) = match (setting.field, setting.written.split_once('=')) {
            (Field::Args, Some(pair)) => pair,
            (Field::Args, None) => (previous.map_or("", |it| &*it.written), &*setting.written),
            _ => (&*setting.name, &*setting.written),
        };
        let name = if setting.field == Field::Args
            && !setting.written.contains('=')
            && !name.starts_with('-')
        {
            ""
        } else {
            name
        };
        !setting.uses.iter().any(|it| it.placeholder.is_deliberate) && is_surely_secret(name, value)
    };
    let secrets: Vec<_> = it
        .entry
        .settings
        .iter()
        .zip(previous)
        .filter(holds_secret)
        .map(|(setting, _)| setting)
        .collect();
    let (first, labels) = (
        secrets.first()?,
        list(secrets.iter().map(|setting| it.label(setting))),
    );
    let variable = if first.field == Field::Env {
        first.name.clone()
    } else {
        advice::variable_for(&format!("{}_KEY", it.entry.name()))
    };
    let finding = SECRET.warning(format!(
        "a secret is written into this project's config, in {labels}"
    ));
    let finding = finding
        .at(it.at(&first.span))
        .evidence("anyone who gets the project's files gets the secret");
    Some(finding.fix(advice::keep_out_of_project(
        &it.file.origin,
        first.field,
        &variable,
    )))
}
