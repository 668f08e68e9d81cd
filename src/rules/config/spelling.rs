//! Says in a client's own terms what a foreign placeholder meant.

use super::Subject;
use crate::{
    base::secrets::is_harmless,
    clients::{Field, PlaceholderForm},
    config::{Placeholder, Setting, value_of},
    evidence::entry::Unfilled,
    target::config_change::Edit,
};

/// The advice for the first of `cases` that can be fixed, and the edits for all that can.
pub(super) fn respell(it: Subject, cases: &[Unfilled]) -> (Option<String>, Vec<Edit>) {
    let (mut advice, mut edits, mut forwarded) = (Vec::new(), Vec::new(), Vec::new());
    for same in cases.chunk_by(|one, other| one.setting.path == other.setting.path) {
        let Some(&Unfilled { setting, used }) = same.first() else {
            continue;
        };
        if is_forwardable(it, setting, &used.placeholder) {
            forwarded.push(setting.name.clone());
            let field = it.dialect.name_of(Field::ForwardedEnv).unwrap_or_default();
            advice.push(format!(
                "Remove {}, and list `\"{}\"` in `{field}`",
                it.label(setting),
                setting.name
            ));
            edits.push(Edit::Remove(setting.path.clone()));
        } else if let Some((text, edit)) = header_from_variable(it, setting, &used.placeholder) {
            advice.push(text);
            edits.extend([Edit::Remove(setting.path.clone()), edit]);
        } else if let Some((text, edit)) = replaced(it, setting, same) {
            advice.push(text);
            edits.push(edit);
        }
    }
    if !forwarded.is_empty() {
        edits.extend(it.entry.forward(&forwarded, it.dialect).unwrap_or_default());
    }
    advice.dedup();
    (
        Some(advice.join(". ")).filter(|text| !text.is_empty()),
        edits,
    )
}

/// Whether the setting is `NAME = "${NAME}"`, and the client has a list for variables to pass on.
fn is_forwardable(it: Subject, setting: &Setting, placeholder: &Placeholder) -> bool {
    let is_itself =
        placeholder.name == setting.name && placeholder.span.len() == setting.written.len();
    setting.field == Field::Env && is_itself && it.dialect.name_of(Field::ForwardedEnv).is_some()
}

fn header_from_variable(
    it: Subject,
    setting: &Setting,
    placeholder: &Placeholder,
) -> Option<(String, Edit)> {
    let is_last = placeholder.is_variable() && placeholder.span.end == setting.written.len();
    let field = match setting
        .written
        .get(..placeholder.span.start)
        .filter(|_| is_last && setting.field == Field::Headers)?
    {
        "" => Field::HeaderVariables,
        "Bearer " if setting.name.eq_ignore_ascii_case("authorization") => Field::BearerVariable,
        _ => return None,
    };
    let path = it.entry.path_of(field, it.dialect)?;
    let path = if field == Field::HeaderVariables {
        path.key(&setting.name)
    } else {
        path
    };
    let advice = format!(
        "Remove {}, and name `{}` in `{}`",
        it.label(setting),
        placeholder.name,
        it.dialect.name_of(field)?
    );
    Some((advice, Edit::Set(path, placeholder.name.as_str().into())))
}

/// The setting with each foreign placeholder in the client's own syntax, or else as its value if
/// that is no secret.
fn replaced(it: Subject, setting: &Setting, cases: &[Unfilled]) -> Option<(String, Edit)> {
    let (mut written, mut advice) = (setting.written.clone(), String::new());
    for placeholder in cases.iter().rev().map(|case| &case.used.placeholder) {
        let variables = &it.dialect.variables;
        let own = placeholder.is_variable()
            && placeholder.default.is_none()
            && variables.applies_to(setting.field);
        let old = setting.written.get(placeholder.span.clone())?;
        let new = match variables.reference(&placeholder.name).filter(|_| own) {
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
                literal(it, setting, placeholder)?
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

fn literal(it: Subject, setting: &Setting, placeholder: &Placeholder) -> Option<String> {
    let is_local = !matches!(
        setting.field,
        Field::Url | Field::StreamableUrl | Field::Headers
    );
    let is_plain = placeholder.is_variable()
        || matches!(
            placeholder.form,
            PlaceholderForm::Tilde | PlaceholderForm::Editor
        );
    let value =
        (is_local && is_plain).then(|| value_of(placeholder, it.file, &it.view.target.host))??;
    let is_sensitive = placeholder.is_variable()
        && !(is_harmless(&placeholder.name, &value) && is_harmless(&setting.name, &value));
    (!is_sensitive).then_some(value)
}
