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
    let is_plain = || {
        is_system_variable(name)
            || given::in_value(value, ValueRole::of(name, ValueRole::Prose)).is_empty()
    };
    !is_secret(name, value) && is_plain()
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
    let (value, hint) = (value.trim(), names::hint(name));
    if names::is_cookie(name) && value.contains('=') {
        return cookies(name, value);
    }
    let mut secrets: Vec<_> = credentials_in(value)
        .into_iter()
        .map(|found| embedded(value, found))
        .collect();
    let bare = values::without_scheme(value.trim_matches(['"', '\'']));
    secrets.extend(
        value
            .strip_prefix("Basic ")
            .and_then(values::basic_password)
            .map(Secret::Sure),
    );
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
    let is_one_long_word = bare.len() >= 8 && !bare.contains(' ');
    let is_key_like = is_one_long_word && values::is_unlike_a_word(bare);
    let (sure, possible) = (
        Secret::Sure(bare.to_owned()),
        Secret::Possible(bare.to_owned()),
    );
    secrets.extend(match hint {
        Hint::Password | Hint::Secret => Some(sure),
        Hint::Maybe if is_key_like && values::is_random(bare) => Some(sure),
        Hint::Maybe if is_one_long_word && !given::is_common_word(bare) => Some(possible),
        Hint::Session if is_key_like => Some(possible),
        Hint::Related if values::is_opaque(bare) => Some(sure),
        Hint::Related if is_key_like && values::is_random(bare) => Some(possible),
        _ => values::is_opaque(bare).then_some(possible),
    });
    secrets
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
    // What follows the first pair of a `Set-Cookie` is its attributes.
    let is_set = header.eq_ignore_ascii_case("set-cookie");
    let pairs = value
        .split(';')
        .take(if is_set { 1 } else { usize::MAX })
        .filter_map(|pair| pair.split_once('='));
    let telling = pairs
        .map(|(_, value)| value.trim().trim_matches('"'))
        .filter(|value| value.len() >= 8 && !values::is_stand_in(value));
    telling
        .map(str::to_owned)
        .map(if is_set {
            Secret::Possible
        } else {
            Secret::Sure
        })
        .collect()
}
