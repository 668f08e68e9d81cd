//! Parts of an entry that the client passes over.

use super::{CLIENTS, Subject, blame, quoted};
use crate::{
    base::{secrets::is_secret, wording::closest},
    clients::{Field, PROFILES},
    config::{GivenField, advice, syntax::Value},
    rules::{Finding, Findings, Severity, View},
    target::config_change::{ConfigChange, Edit},
};

rules! {
    /// The client ignores a field that it does not know: a misspelling, or another client's name
    /// for it. Whatever the field was to give the server, a variable, a folder or a token, never
    /// arrives.
    ///
    /// Use this client's name for it. This is an error when the server fails without the field.
    UNKNOWN_FIELD = "config-unknown-field", Config, "The client ignores a field", CLIENTS,
        owner: User, supersedes: [auth::FAULTS];

    /// Gemini CLI and Goose drop variables that could load foreign code, such as `PYTHONPATH` and
    /// `NODE_OPTIONS`, even when the entry itself sets them.
    ///
    /// Install the server so that it needs no such variable, or set it in a wrapper script.
    DISCARDED = "variable-discarded", Config, "The client drops a variable of the entry", "https://github.com/google-gemini/gemini-cli/blob/main/docs/tools/mcp-server.md",
        owner: User;

    /// The file that `envFile` names cannot be read. VS Code then refuses to start the server.
    ///
    /// Create the file, or correct the path. A relative one starts at the project's folder.
    ENV_FILE = "env-file-missing", Config, "The entry's env file cannot be read", "https://code.visualstudio.com/docs/agents/reference/mcp-configuration",
        owner: User;
}

/// Names that no client has, and people write all the same.
const GUESSES: [(&str, Field); 9] = [
    ("arguments", Field::Args),
    ("executable", Field::Command),
    ("environmentVariables", Field::Env),
    ("workingDirectory", Field::Cwd),
    ("workingDir", Field::Cwd),
    ("baseUrl", Field::Url),
    ("endpoint", Field::Url),
    ("transport", Field::Type),
    ("transportType", Field::Type),
];

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(it) = Subject::of(view).filter(|it| it.rejection().is_none()) else {
        return;
    };
    match env_file(it).or_else(|| discarded(it)) {
        Some(hazard) if loses_what_may_matter(it) => {
            blame::suspect(view, found, hazard, blame::weigh)
        }
        hazard => found.extend(hazard),
    }
    let unknown = unknown_fields(it);
    let Some(hazard) = ignored(it, &unknown) else {
        return;
    };
    let loses_token = it.entry.url().is_some() && unknown.iter().any(|given| holds_secret(given));
    match hazard.severity {
        Severity::Note => found.push(hazard),
        _ if loses_token => blame::suspect(view, found, hazard, blame::weigh),
        _ => blame::suspect(view, found, hazard, blame::convict),
    }
}

/// Whether a variable that never reaches the server could explain its failure.
fn loses_what_may_matter(it: Subject) -> bool {
    let settings = it.entry.settings.iter();
    let mut lost = settings.filter(|setting| {
        setting.field == Field::EnvFile || it.client.launcher.drops(&setting.name)
    });
    it.view.target.launch().is_some() && lost.any(|setting| blame::could_explain(it.view, setting))
}

/// The client's own name for a field that it does not know, if the entry has nothing under that
/// name.
pub(super) fn intended(it: Subject, given: &GivenField) -> Option<&'static str> {
    let own_name = |field| match field {
        Field::Command | Field::CommandLine => it
            .dialect
            .name_of(Field::Command)
            .or(it.dialect.name_of(Field::CommandLine)),
        Field::StreamableUrl => it.dialect.name_of(field).or(it.dialect.name_of(Field::Url)),
        // The units differ.
        Field::StartLimit(_) => None,
        Field::ForwardedEnv if given.member.node.is_map() => it.dialect.name_of(Field::Env),
        _ => it.dialect.name_of(field),
    };
    let own = it
        .dialect
        .fields
        .iter()
        .map(|(name, _)| *name)
        .chain(it.dialect.other_fields.iter().copied());
    let name = match meaning_elsewhere(&given.member.key) {
        Some(field) => own_name(field),
        None => closest(&given.member.key, own),
    }?;
    let is_switch = matches!(
        it.dialect.meaning(name),
        Some(Field::Enabled | Field::Disabled)
    );
    let is_opposite = is_switch && !given.member.key.to_lowercase().starts_with(name.get(..2)?);
    (!is_opposite && it.entry.fields.iter().all(|other| other.member.key != name)).then_some(name)
}

fn meaning_elsewhere(name: &str) -> Option<Field> {
    let known = PROFILES
        .iter()
        .flat_map(|client| client.dialect.fields)
        .chain(&GUESSES);
    known
        .into_iter()
        .find(|(other, _)| *other == name)
        .map(|(_, field)| *field)
}

fn unknown_fields(it: Subject<'_>) -> Vec<&GivenField> {
    let is_unknown = |given: &&GivenField| {
        given.meaning.is_none() && !it.dialect.other_fields.contains(&given.member.key.as_str())
    };
    it.entry
        .fields
        .iter()
        .filter(is_unknown)
        .filter(|given| !is_idle(given))
        .take(50)
        .collect()
}

fn ignored(it: Subject, unknown: &[&GivenField]) -> Option<Finding> {
    let remedies: Vec<_> = unknown
        .iter()
        .filter_map(|given| Some((*given, remedy(it, given)?)))
        .collect();
    let first = remedies
        .first()
        .map(|(given, _)| given)
        .or(unknown.first())?;
    let message = format!(
        "{} ignores {} in this entry",
        it.client.name,
        quoted(unknown.iter().map(|it| &it.member.key))
    );
    let severity = if remedies.is_empty() {
        Severity::Note
    } else {
        Severity::Warning
    };
    let finding = UNKNOWN_FIELD
        .finding(severity, message)
        .at(it.at(&first.member.key_span));
    if remedies.is_empty() {
        return Some(finding);
    }

    let renames = unknown.iter().filter_map(|given| {
        Some(Edit::Rename(
            given.path.clone(),
            intended(it, given)?.into(),
        ))
    });
    let finding = finding
        .evidence(format!(
            "`{}` is not one of its fields, so what it holds never reaches the server",
            first.member.key
        ))
        .fix(
            remedies
                .iter()
                .map(|(_, remedy)| remedy.as_str())
                .collect::<Vec<_>>()
                .join(". "),
        )
        .change(ConfigChange::of(renames));
    Some(finding)
}

/// A remark, or a field that only asks for what happens anyway.
fn is_idle(GivenField { member, .. }: &GivenField) -> bool {
    let is_remark = member.key.starts_with(['/', '_', '$', '#'])
        || ["description", "name", "comment"].contains(&member.key.as_str());
    is_remark
        || match &member.node.value {
            Value::Null => true,
            Value::Bool(value) => member.key == if *value { "enabled" } else { "disabled" },
            Value::Text(text) => text == "stdio",
            Value::List(items, _) => items.is_empty(),
            Value::Map(members, _) => members.is_empty(),
            Value::Number(_) => false,
        }
}

fn holds_secret(given: &GivenField) -> bool {
    given
        .member
        .node
        .text()
        .is_some_and(|value| is_secret(&given.member.key, value))
}

/// What to do about an unknown field, if losing it can matter.
fn remedy(it: Subject, given: &GivenField) -> Option<String> {
    let name = &given.member.key;
    let own = |field| it.dialect.name_of(field).unwrap_or("env");
    if let Some(intended) = intended(it, given) {
        return Some(format!("Rename `{name}` to `{intended}`"));
    }
    Some(match meaning_elsewhere(name) {
        Some(Field::Cwd) => format!("Use absolute paths in place of `{name}`"),
        Some(Field::Env | Field::EnvFile | Field::ForwardedEnv) => {
            format!("Set the variables of `{name}` in `{}`", own(Field::Env))
        }
        Some(Field::Args) => {
            format!(
                "Move what is in `{name}` to `{}`",
                it.dialect.name_of(Field::Args).unwrap_or("command")
            )
        }
        Some(Field::StartLimit(_)) => {
            format!(
                "To allow a slower start, set `{}`",
                it.client.behavior.start_limit_setting?
            )
        }
        _ if holds_secret(given) && it.entry.url().is_some() => {
            let shared = advice::if_shared(it.view.config.as_ref(), Field::Headers, "TOKEN");
            format!(
                "Send the token of `{name}` in `{}`, as `Authorization: Bearer TOKEN`{shared}",
                own(Field::Headers)
            )
        }
        _ if holds_secret(given) => {
            format!(
                "Move `{name}` into `{}`{}",
                own(Field::Env),
                advice::if_shared(it.view.config.as_ref(), Field::Env, name)
            )
        }
        _ if !name.contains(char::is_lowercase) => {
            format!("Move `{name}` into `{}`", own(Field::Env))
        }
        _ => return None,
    })
}

fn discarded(it: Subject) -> Option<Finding> {
    let dropped: Vec<_> = it
        .entry
        .settings_of(Field::Env)
        .filter(|variable| it.client.launcher.drops(&variable.name))
        .collect();
    let (first, names) = (
        dropped.first()?,
        quoted(dropped.iter().map(|variable| &variable.name)),
    );
    let finding = DISCARDED
        .warning(format!(
            "{} does not let an entry set {names}",
            it.client.name
        ))
        .at(it.at(&first.span));
    let finding = finding.evidence("the server starts without that setting");
    Some(finding.fix(format!(
        "Set {names} in a script that starts the server, and make that script the command"
    )))
}

fn env_file(it: Subject) -> Option<Finding> {
    let (setting, problem) = (
        it.entry.setting(Field::EnvFile)?,
        it.entry.env_file.as_ref().err()?,
    );
    let message = format!("the file that `{}` names cannot be read", setting.name);
    let finding = if it.lacks_required_env_file() {
        ENV_FILE.error(message)
    } else {
        ENV_FILE.warning(message)
    };
    let evidence = format!(
        "{}: {problem}",
        it.file.origin.project.join(&setting.value).display()
    );
    Some(
        finding
            .at(it.at(&setting.span))
            .evidence(evidence)
            .fix("Create the file, or correct its path"),
    )
}
