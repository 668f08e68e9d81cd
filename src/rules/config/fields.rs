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

    /// Gemini CLI, Goose and OpenClaw drop variables that could load foreign code, such as
    /// `PYTHONPATH` and `NODE_OPTIONS`, even when the entry itself sets them.
    ///
    /// Install the server so that it needs no such variable, or set it in a wrapper script.
    DISCARDED = "variable-discarded", Config, "The client drops a variable of the entry",
        "https://github.com/google-gemini/gemini-cli/blob/main/docs/tools/mcp-server.md",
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
    let Some(subject) = Subject::of(view) else {
        return;
    };
    if subject.rejection().is_some() {
        return;
    }
    match discarded(subject) {
        Some(hazard) if loses_what_may_matter(subject) => {
            blame::suspect(view, found, hazard, blame::weigh)
        }
        hazard => found.extend(hazard),
    }
    let unknown = unknown_fields(subject);
    let Some(hazard) = ignored(subject, &unknown) else {
        return;
    };
    let loses_token =
        subject.entry.url().is_some() && unknown.iter().any(|given| holds_secret(given));
    match hazard.severity {
        Severity::Note => found.push(hazard),
        _ if loses_token => blame::suspect(view, found, hazard, blame::weigh),
        _ => blame::suspect(view, found, hazard, blame::convict),
    }
}

/// Whether a variable that never reaches the server could explain its failure.
fn loses_what_may_matter(subject: Subject) -> bool {
    let settings = subject.entry.settings.iter();
    let mut lost = settings.filter(|setting| subject.client.launcher.drops(&setting.name));
    subject.view.target.launch().is_some()
        && lost.any(|setting| blame::could_explain(subject.view, setting))
}

/// The client's own name for a field that it does not know, if the entry has nothing under that
/// name.
pub(super) fn intended(subject: Subject, given: &GivenField) -> Option<&'static str> {
    let name = match meaning_elsewhere(&given.member.key) {
        Some(field) => own_name(subject, given, field),
        None => closest(&given.member.key, subject.dialect.field_names()),
    }?;
    let is_switch = matches!(
        subject.dialect.meaning(name),
        Some(Field::Enabled | Field::Disabled)
    );
    let is_opposite = is_switch && !given.member.key.to_lowercase().starts_with(name.get(..2)?);
    if is_opposite
        || subject
            .entry
            .fields
            .iter()
            .any(|other| other.member.key == name)
    {
        return None;
    }
    Some(name)
}

/// What this client calls `field`, which is what `given` means to another client.
fn own_name(subject: Subject, given: &GivenField, field: Field) -> Option<&'static str> {
    let dialect = subject.dialect;
    match field {
        Field::Command | Field::CommandLine => dialect
            .name_of(Field::Command)
            .or(dialect.name_of(Field::CommandLine)),
        Field::StreamableUrl => dialect.name_of(field).or(dialect.name_of(Field::Url)),
        // The units differ.
        Field::StartLimit(_) => None,
        Field::ForwardedEnv if given.member.node.is_map() => dialect.name_of(Field::Env),
        _ => dialect.name_of(field),
    }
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

fn unknown_fields(subject: Subject<'_>) -> Vec<&GivenField> {
    let fields = subject.entry.fields.iter();
    fields
        .filter(|given| is_unknown(subject, given) && !is_idle(given))
        .take(50)
        .collect()
}

fn is_unknown(subject: Subject, given: &GivenField) -> bool {
    let name = given.member.key.as_str();
    let is_void = subject.dialect.meaning(name).is_some();
    given.meaning.is_none() && (is_void || !subject.dialect.knows(name))
}

fn ignored(subject: Subject, unknown: &[&GivenField]) -> Option<Finding> {
    let remedies: Vec<_> = unknown
        .iter()
        .filter_map(|given| Some((*given, remedy(subject, given)?)))
        .collect();
    let first = remedies
        .first()
        .map(|(given, _)| given)
        .or(unknown.first())?;
    let message = format!(
        "{} ignores {} in this entry",
        subject.client.name,
        quoted(unknown.iter().map(|given| &given.member.key))
    );
    let severity = if remedies.is_empty() {
        Severity::Note
    } else {
        Severity::Warning
    };
    let finding = UNKNOWN_FIELD
        .finding(severity, message)
        .at(subject.at(&first.member.key_span));
    if remedies.is_empty() {
        return Some(finding);
    }

    let edits = unknown.iter().filter_map(|given| edit(subject, given));
    let advice: Vec<&str> = remedies.iter().map(|(_, remedy)| remedy.as_str()).collect();
    let finding = finding
        .evidence(format!(
            "it does not read `{}` here, so what that holds has no effect",
            first.member.key
        ))
        .fix(advice.join(". "))
        .change(ConfigChange::of(edits));
    Some(finding)
}

/// Gives a field the client's own name for it, or takes a variable or a header to the entry's others.
fn edit(subject: Subject, given: &GivenField) -> Option<Edit> {
    if let Some(own) = intended(subject, given) {
        return Some(Edit::Rename(given.path.clone(), own.into()));
    }
    let name = &given.member.key;
    if name == "Authorization" && subject.entry.url().is_some() {
        let headers = subject.entry.path_of(Field::Headers, subject.dialect)?;
        return Some(Edit::Move(given.path.clone(), headers.key(name)));
    }
    let is_variable = name.contains('_') && !name.contains(char::is_lowercase);
    if !is_variable || given.member.node.text().is_none() || subject.entry.url().is_some() {
        return None;
    }
    let env = subject.entry.path_of(Field::Env, subject.dialect)?;
    Some(Edit::Move(given.path.clone(), env.key(name)))
}

/// A remark, or a field that only asks for what happens anyway.
fn is_idle(GivenField { member, .. }: &GivenField) -> bool {
    let is_remark = member.key.starts_with(['/', '_', '$', '#'])
        || ["description", "name", "comment"].contains(&member.key.as_str());
    if is_remark {
        return true;
    }
    match &member.node.value {
        Value::Null => true,
        Value::Bool(value) => member.key == if *value { "enabled" } else { "disabled" },
        Value::Text(text) => text == "stdio",
        Value::List(items, _) => items.is_empty(),
        Value::Map(members, _) => members.is_empty(),
        Value::Number(_) | Value::Unread => false,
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
fn remedy(subject: Subject, given: &GivenField) -> Option<String> {
    let name = &given.member.key;
    if let Some(intended) = intended(subject, given) {
        return Some(format!("Rename `{name}` to `{intended}`"));
    }
    if given.is_off_switch() {
        return Some(switch_off(subject));
    }
    let config = subject.view.config.as_ref();
    let env = subject.dialect.name_of(Field::Env).unwrap_or("env");
    let remedy = match meaning_elsewhere(name) {
        Some(Field::Cwd) => format!("Use absolute paths in place of `{name}`"),
        Some(Field::Env | Field::EnvFile | Field::ForwardedEnv) => {
            format!("Set the variables of `{name}` in `{env}`")
        }
        Some(Field::Args) => {
            let args = subject.dialect.name_of(Field::Args).unwrap_or("command");
            format!("Move what is in `{name}` to `{args}`")
        }
        Some(Field::StartLimit(_)) => {
            let setting = subject.client.behavior.start_limit_setting?;
            format!("To allow a slower start, set `{setting}`")
        }
        _ if holds_secret(given) && subject.entry.url().is_some() => {
            let headers = subject.dialect.name_of(Field::Headers)?;
            let shared = advice::if_shared(config, Field::Headers, "TOKEN");
            format!(
                "Send the token of `{name}` in `{headers}`, as \
                 `Authorization: Bearer TOKEN`{shared}"
            )
        }
        _ if holds_secret(given) => {
            let shared = advice::if_shared(config, Field::Env, name);
            format!("Move `{name}` into `{env}`{shared}")
        }
        _ if !name.contains(char::is_lowercase) => format!("Move `{name}` into `{env}`"),
        _ => return None,
    };
    Some(remedy)
}

/// How to switch an entry off in a client that has passed over the attempt.
fn switch_off(subject: Subject) -> String {
    let how = match subject.dialect.name_of(Field::Enabled) {
        Some(field) => format!("set `{field}` to `false`"),
        None => "disable it in the client, or remove the entry".to_owned(),
    };
    format!(
        "{} starts the server all the same. To switch it off, {how}",
        subject.client.name
    )
}

fn discarded(subject: Subject) -> Option<Finding> {
    let dropped: Vec<_> = subject
        .entry
        .settings_of(Field::Env)
        .filter(|variable| subject.client.launcher.drops(&variable.name))
        .collect();
    let first = dropped.first()?;
    let names = quoted(dropped.iter().map(|variable| &variable.name));
    let finding = DISCARDED
        .warning(format!(
            "{} does not let an entry set {names}",
            subject.client.name
        ))
        .at(subject.at(&first.span));
    let finding = finding.evidence("the server starts without that setting");
    Some(finding.fix(format!(
        "Set {names} in a script that starts the server, and make that script the command"
    )))
}
