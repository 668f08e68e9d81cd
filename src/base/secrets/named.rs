//! Judges a value together with the name that it was given under.

use super::{
    Found, PrivateKind, credentials_in,
    given::{self, ValueRole},
    names::{self, Hint},
    values,
};
use crate::base::WordSet;

/// Variables that the system or the terminal sets, by their whole names and by how they start.
static SYSTEM: WordSet = WordSet::new(
    "_ colorterm comspec display home hostname lang language less lessclose lessopen logname \
     ls_colors lscolors oldpwd path pathext ps1 pwd shell term term_program term_program_version \
     term_session_id user username",
);
const SYSTEM_FAMILIES: [&str; 5] = ["BASH_FUNC_", "DBUS_", "LC_", "PROCESSOR_", "XDG_"];

/// Whether a variable, header, option or field with this name and value holds a secret. In doubt,
/// it does.
pub(crate) fn is_secret(name: &str, value: &str) -> bool {
    !secrets_in(name, value).is_empty()
}

/// The same as [`is_secret`], but in doubt it does not.
pub(crate) fn is_surely_secret(name: &str, value: &str) -> bool {
    secrets_in(name, value)
        .iter()
        .any(|secret| matches!(secret, Secret::Sure(_)))
}

/// Whether all of a variable of the shell is known to be harmless, so that it may be passed on or
/// written down.
pub(crate) fn is_harmless(name: &str, value: &str) -> bool {
    if is_secret(name, value) {
        return false;
    }
    is_system_variable(name)
        || given::in_value(value, ValueRole::of(name, ValueRole::Prose)).is_empty()
}

pub(crate) fn is_system_variable(name: &str) -> bool {
    SYSTEM.has(name)
        || SYSTEM_FAMILIES
            .iter()
            .any(|family| name.starts_with(family))
}

/// The secret part of a value, by how sure it is to be one.
pub(crate) enum Secret {
    Sure(String),
    Possible(String),
}

/// What is secret in a variable, header, option or field.
pub(crate) fn secrets_in(name: &str, value: &str) -> Vec<Secret> {
    let value = value.trim();
    if names::is_cookie(name) && value.contains('=') {
        return cookies(name, value);
    }
    let mut secrets: Vec<_> = credentials_in(value)
        .into_iter()
        .map(|found| embedded(value, found))
        .collect();
    let bare = values::without_scheme(value.trim_matches(['"', '\'']));
    if let Some(password) = value
        .strip_prefix("Basic ")
        .and_then(values::basic_password)
    {
        secrets.push(Secret::Sure(password));
    }
    if values::is_url(bare) {
        let segments = bare.split(['/', '?', '&', '=', '#']).skip(3);
        let keys =
            segments.filter(|segment| values::is_opaque(segment) || values::is_uuid(segment));
        secrets.extend(keys.map(|key| Secret::Possible(key.to_owned())));
    }
    // Only the credentials inside a JSON document or a PEM block are secret, not its labels.
    let is_document = !secrets.is_empty() && (bare.starts_with('{') || bare.starts_with("-----"));
    if is_document || values::is_harmless(bare) || values::is_scheme(bare) || bare == name {
        return secrets;
    }
    secrets.extend(whole_value(bare, names::hint(name)));
    secrets
}

/// The value as one secret, if its looks and its name's `hint` make it one.
fn whole_value(value: &str, hint: Hint) -> Option<Secret> {
    let is_one_long_word = value.len() >= 8 && !value.contains(' ');
    let is_key_like = is_one_long_word && values::is_unlike_a_word(value);
    let secret = match hint {
        Hint::Password | Hint::Secret => Secret::Sure,
        Hint::Maybe if is_key_like && values::is_random(value) => Secret::Sure,
        Hint::Maybe if is_one_long_word && !given::is_common_word(value) => Secret::Possible,
        Hint::Session if is_key_like => Secret::Possible,
        Hint::Related if values::is_opaque(value) => Secret::Sure,
        Hint::Related if is_key_like && values::is_random(value) => Secret::Possible,
        _ if values::is_opaque(value) => Secret::Possible,
        _ => return None,
    };
    Some(secret(value.to_owned()))
}

/// A credential inside a longer value, such as a URL or a connection string.
fn embedded(value: &str, found: Found) -> Secret {
    let secret = value[found.span].to_owned();
    if found.kind != PrivateKind::Suspected || values::is_unlike_a_word(&secret) {
        Secret::Sure(secret)
    } else {
        Secret::Possible(secret)
    }
}

fn cookies(header: &str, value: &str) -> Vec<Secret> {
    if header.eq_ignore_ascii_case("set-cookie") {
        // What follows the first pair is its attributes.
        let first = value.split(';').next().and_then(cookie_value);
        return first.into_iter().map(Secret::Possible).collect();
    }
    value
        .split(';')
        .filter_map(cookie_value)
        .map(Secret::Sure)
        .collect()
}

/// The value of one `name=value`, if it could be a secret.
fn cookie_value(pair: &str) -> Option<String> {
    let (_, value) = pair.split_once('=')?;
    let value = value.trim().trim_matches('"');
    if value.len() < 8 || values::is_stand_in(value) {
        return None;
    }
    Some(value.to_owned())
}
