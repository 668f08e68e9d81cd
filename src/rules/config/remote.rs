//! The fix for a URL that stands where the client expects a command.

use serde_json::{Value as Json, json};

use super::Subject;
use crate::{
    clients::Field,
    config::{GivenField, rewrite::BRIDGE},
    rules::Finding,
    target::config_change::{ConfigChange, Edit},
};

/// `finding` with the fix that makes the client reach the URL in `given`.
pub(super) fn with_fix(subject: Subject, finding: Finding, given: Option<&GivenField>) -> Finding {
    let (summary, edits) = match subject.dialect.name_of(Field::Url) {
        Some(field) => (
            format!("Give the address as `{field}`, and remove the command"),
            given.and_then(|given| as_url(subject, given, field)),
        ),
        None => (
            "Add the URL under Settings > Connectors, or bridge it: \
             `\"command\": \"npx\", \"args\": [\"-y\", \"mcp-remote\", \"URL\"]`"
                .to_owned(),
            given.and_then(|given| bridged(subject, given)),
        ),
    };
    finding
        .fix(summary)
        .change(edits.and_then(ConfigChange::of))
}

fn as_url(subject: Subject, command: &GivenField, field: &str) -> Option<Vec<Edit>> {
    if subject.entry.setting(Field::Args).is_some() || subject.entry.url().is_some() {
        return None;
    }
    let mut edits = vec![Edit::Rename(command.path.clone(), field.to_owned())];
    let no_args = subject.entry.given(Field::Args);
    edits.extend(no_args.map(|args| Edit::Remove(args.path.clone())));
    Some(edits)
}

/// Each header's value moves to a variable, which the bridge fills in. As an argument, every user
/// of the machine could read it.
fn bridged(subject: Subject, url: &GivenField) -> Option<Vec<Edit>> {
    let (entry, dialect) = (subject.entry, subject.dialect);
    if entry.setting(Field::Args).is_some() {
        return None;
    }
    let [program, leading @ ..] = BRIDGE;
    let mut args: Vec<Json> = leading.map(Json::from).into();
    args.push(url.member.node.text()?.into());
    let mut edits = Vec::new();
    if let Some(headers) = entry.field_named("headers") {
        let env = entry.path_of(Field::Env, dialect)?;
        for header in headers.member.node.members() {
            let name = &header.key;
            let variable = format!("{}_HEADER", name.to_uppercase().replace('-', "_"));
            args.extend([json!("--header"), json!(format!("{name}:${{{variable}}}"))]);
            edits.push(Edit::Move(headers.path.key(name), env.key(&variable)));
        }
        edits.push(Edit::Remove(headers.path.clone()));
    }
    let kinds = ["type", "transport"].map(|name| entry.field_named(name));
    edits.extend(
        kinds
            .iter()
            .flatten()
            .map(|given| Edit::Remove(given.path.clone())),
    );
    let command = dialect.name_of(Field::Command)?;
    if url.member.key != command {
        edits.push(Edit::Rename(url.path.clone(), command.to_owned()));
    }
    edits.push(Edit::Set(entry.path.key(command), program.into()));
    edits.push(Edit::Set(entry.path_of(Field::Args, dialect)?, args.into()));
    Some(edits)
}
