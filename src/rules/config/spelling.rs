//! Says in a client's own terms what a foreign placeholder meant.

use super::Subject;
use crate::{
    base::secrets::is_harmless,
    clients::{Field, PlaceholderForm},
    config::{Placeholder, Setting, value_of},
    evidence::entry::Unfilled,
    target::config_change::Edit,
};

/// The advice and the edits for those of `cases` that can be fixed.
pub(super) fn respell(subject: Subject, cases: &[Unfilled]) -> (Option<String>, Vec<Edit>) {
    let mut advice = Vec::new();
    let mut edits = Vec::new();
    let mut forwarded = Vec::new();
    for same in cases.chunk_by(|one, other| one.setting.path == other.setting.path) {
        let Some(&Unfilled { setting, used }) = same.first() else {
            continue;
        };
        if is_forwardable(subject, setting, &used.placeholder) {
            forwarded.push(setting.name.clone());
            let field = subject
                .dialect
                .name_of(Field::ForwardedEnv)
                .unwrap_or_default();
            advice.push(format!(
                "Remove {}, and list `\"{}\"` in `{field}`",
                subject.label(setting),
                setting.name
            ));
            edits.push(Edit::Remove(setting.path.clone()));
        } else if let Some((text, edit)) = header_from_variable(subject, setting, &used.placeholder)
        {
            advice.push(text);
            edits.extend([Edit::Remove(setting.path.clone()), edit]);
        } else if let Some((text, edit)) = replaced(subject, setting, same) {
            advice.push(text);
            edits.push(edit);
        }
    }
    if !forwarded.is_empty() {
        edits.extend(
            subject
                .entry
                .forward(&forwarded, subject.dialect)
                .unwrap_or_default(),
        );
    }
    advice.dedup();
    if advice.is_empty() {
        return (None, edits);
    }
    (Some(advice.join(". ")), edits)
}

/// Whether the setting is `NAME = "${NAME}"`, and the client has a list for variables to pass on.
fn is_forwardable(subject: Subject, setting: &Setting, placeholder: &Placeholder) -> bool {
    let is_itself =
        placeholder.name == setting.name && placeholder.span.len() == setting.written.len();
    setting.field == Field::Env
        && is_itself
        && subject.dialect.name_of(Field::ForwardedEnv).is_some()
}

fn header_from_variable(
    subject: Subject,
    setting: &Setting,
    placeholder: &Placeholder,
) -> Option<(String, Edit)> {
    let is_last = placeholder.is_variable() && placeholder.span.end == setting.written.len();
    if !is_last || setting.field != Field::Headers {
        return None;
    }
    let field = match setting.written.get(..placeholder.span.start)? {
        "" => Field::HeaderVariables,
        "Bearer " if setting.name.eq_ignore_ascii_case("authorization") => Field::BearerVariable,
        _ => return None,
    };
    let path = subject.entry.path_of(field, subject.dialect)?;
    let path = if field == Field::HeaderVariables {
        path.key(&setting.name)
    } else {
        path
    };
    let advice = format!(
        "Remove {}, and name `{}` in `{}`",
        subject.label(setting),
        placeholder.name,
        subject.dialect.name_of(field)?
    );
    Some((advice, Edit::Set(path, placeholder.name.as_str().into())))
}

/// The setting with each foreign placeholder in the client's own syntax, or else as its value if
/// that is no secret.
fn replaced(subject: Subject, setting: &Setting, cases: &[Unfilled]) -> Option<(String, Edit)> {
    let mut written = setting.written.clone();
    let mut advice = String::new();
    for placeholder in cases.iter().rev().map(|case| &case.used.placeholder) {
        let old = setting.written.get(placeholder.span.clone())?;
        let new = match own_reference(subject, setting, placeholder) {
            Some(reference) => {
                advice = format!("Write `{reference}` in place of `{old}`");
                reference
            }
            None => {
                let what = if placeholder.form == PlaceholderForm::Tilde {
                    "the full path"
                } else {
                    "the value itself"
                };
                advice = format!("Write {what} in place of `{old}`");
                literal(subject, setting, placeholder)?
            }
        };
        written = [
            written.get(..placeholder.span.start)?,
            &new,
            written.get(placeholder.span.end..)?,
        ]
        .concat();
    }
    Some((advice, Edit::Set(setting.path.clone(), written.into())))
}

/// `placeholder` in the client's own syntax, if the client would expand that in `setting`.
fn own_reference(subject: Subject, setting: &Setting, placeholder: &Placeholder) -> Option<String> {
    let variables = &subject.dialect.variables;
    if !placeholder.is_variable() || !variables.applies_to(setting.field) {
        return None;
    }
    let name = &placeholder.name;
    match &placeholder.default {
        None => variables.reference(name),
        // A default that may be a secret is never quoted.
        Some(default) => {
            let has_defaults =
                variables.has_defaults && variables.forms.contains(&PlaceholderForm::Braced);
            (has_defaults && is_harmless(name, default)).then(|| format!("${{{name}:-{default}}}"))
        }
    }
}

fn literal(subject: Subject, setting: &Setting, placeholder: &Placeholder) -> Option<String> {
    let is_local = !matches!(
        setting.field,
        Field::Url | Field::StreamableUrl | Field::Headers | Field::BearerToken
    );
    let is_plain = placeholder.is_variable()
        || matches!(
            placeholder.form,
            PlaceholderForm::Tilde | PlaceholderForm::Editor
        );
    if !is_local || !is_plain {
        return None;
    }
    let value = value_of(placeholder, subject.file, &subject.view.target.host)?;
    let is_sensitive = placeholder.is_variable()
        && !(is_harmless(&placeholder.name, &value) && is_harmless(&setting.name, &value));
    if is_sensitive {
        return None;
    }
    Some(value)
}
