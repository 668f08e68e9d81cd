//! What a value looks like: a stand-in, a path, words, or something that a machine drew at random.

use base64::{Engine, engine::general_purpose::STANDARD};

use super::{escapes, names::is_any, text::is_alphanumeric_or};

/// What stands where a secret would, when there is none.
const STAND_INS: &[&str] = &[
    "true",
    "false",
    "yes",
    "no",
    "on",
    "off",
    "0",
    "1",
    "none",
    "null",
    "nil",
    "undefined",
    "unset",
    "set",
    "empty",
    "missing",
    "required",
    "optional",
    "invalid",
    "incorrect",
    "expired",
    "present",
    "provided",
    "configured",
    "enabled",
    "disabled",
    "hidden",
    "masked",
    "redacted",
    "default",
    "auto",
    "dummy",
    "test",
    "fake",
    "example",
    "placeholder",
    "unused",
    "todo",
    "token",
    "key",
    "value",
    "string",
    "str",
    "number",
    "integer",
    "boolean",
    "object",
    "array",
];
const DEFAULT_PASSWORDS: &[&str] = &[
    "password",
    "secret",
    "postgres",
    "mongodb",
    "clickhouse",
    "elastic",
    "grafana",
    "rabbitmq",
    "changeme",
];
const SCHEMES: &[&str] = &["bearer", "basic", "token", "apikey", "dpop", "negotiate"];
const FILE_ENDINGS: &[&str] = &[
    "json", "pem", "key", "p12", "txt", "env", "yaml", "yml", "toml", "js", "mjs", "py", "jar",
];

/// Whether `value` cannot be a secret whatever it is called.
pub(crate) fn is_harmless(value: &str) -> bool {
    is_stand_in(value) || is_path(value) || is_url(value)
}

pub(crate) fn is_stand_in(value: &str) -> bool {
    !value.contains(char::is_alphanumeric)
        || is_stand_in_word(value)
        || is_reference(value)
        || value.contains('%') && escapes::readings(value).any(|decoded| is_reference(&decoded))
        || is_blanked(value)
        || is_stand_in_phrase(value)
}

/// Whether at least half of `value` has been crossed out, as in `sk-xxxxxxxx`.
fn is_blanked(value: &str) -> bool {
    let has_blank = value.contains(['*', '•', '…'])
        || value.contains("xxx")
        || value.contains("XXX")
        || value.contains("...");
    has_blank && 2 * value.matches(['*', 'x', 'X', '.', '…', '•']).count() >= value.chars().count()
}

/// `your-api-key`, `REPLACE_ME`.
fn is_stand_in_phrase(value: &str) -> bool {
    is_phrase(value.as_bytes())
        && ["your", "dummy", "replace", "not set"]
            .into_iter()
            .any(|start| starts_with_ignoring_case(value, start))
}

fn starts_with_ignoring_case(value: &str, start: &str) -> bool {
    value
        .get(..start.len())
        .is_some_and(|own| own.eq_ignore_ascii_case(start))
}

pub(crate) fn is_stand_in_word(value: &str) -> bool {
    is_any(value.trim_matches(['[', ']', '(', ')']), STAND_INS)
}

/// `${VAR}`, `$VAR`, `%VAR%`, `{env:VAR}`, `<token>` and the like.
fn is_reference(value: &str) -> bool {
    let variable = value
        .strip_prefix('$')
        .or_else(|| value.strip_prefix('%')?.strip_suffix('%'));
    ["${", "$(", "{{", "{env:", "{file:", "$env:"]
        .iter()
        .any(|start| value.starts_with(start))
        || variable.is_some_and(is_variable_name)
        || value.starts_with('<') && value.ends_with('>')
        || value
            .strip_prefix('{')
            .is_some_and(|rest| is_phrase(rest.trim_end_matches('}').as_bytes()))
        || value.contains("<secret>")
        || value.contains("<hidden>")
}

pub(crate) fn is_variable_name(value: &str) -> bool {
    value.starts_with(|c: char| c.is_ascii_uppercase())
        && value
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
        && value.bytes().filter(u8::is_ascii_digit).count() <= usize::from(value.contains('_'))
        && !is_random(value)
}

fn is_path(value: &str) -> bool {
    // One base64 key in 64 starts with a slash, and so does the odd password.
    let is_plain = value
        .bytes()
        .all(|byte| is_alphanumeric_or(byte, b"/._- @") || !byte.is_ascii());
    let has_folder = value.rfind('/') > Some(0) || !is_unlike_a_word(value);
    let is_rooted = value.starts_with('/') && is_plain && has_folder && !is_base64_key(value);
    is_rooted
        || ["~/", "./", "../", "<home>", "<project>"]
            .iter()
            .any(|start| value.starts_with(start))
        || starts_with_drive(value)
        || value
            .rsplit_once('.')
            .is_some_and(|(_, ending)| is_any(ending, FILE_ENDINGS))
}

/// `C:\` or `C:/`.
pub(super) fn starts_with_drive(value: &str) -> bool {
    matches!(value.as_bytes(), [drive, b':', b'\\' | b'/', ..] if drive.is_ascii_alphabetic())
}

fn is_base64_key(value: &str) -> bool {
    let capitals = value.bytes().filter(u8::is_ascii_uppercase).count();
    value.len() >= 20
        && 5 * capitals >= value.len()
        && value.bytes().all(|byte| is_alphanumeric_or(byte, b"+/="))
}

pub(crate) fn is_url(value: &str) -> bool {
    value
        .split_once("://")
        .is_some_and(|(scheme, _)| scheme.bytes().all(|byte| is_alphanumeric_or(byte, b"+:")))
}

/// A password so common that it is also the name of a product, or of the thing itself.
pub(crate) fn is_default_password(value: &str) -> bool {
    is_any(value, DEFAULT_PASSWORDS)
}

pub(crate) fn is_word_or_number(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_digit())
        || value.bytes().all(|byte| byte.is_ascii_alphabetic())
}

/// Whether these are words in one case with separators between them, such as `weather-server`.
pub(crate) fn is_phrase(bytes: &[u8]) -> bool {
    let is_one_case = is_spelt_with(bytes, u8::is_ascii_lowercase)
        || is_spelt_with(bytes, u8::is_ascii_uppercase);
    is_one_case && bytes.split(is_separator).all(|word| word.len() < 12)
}

fn is_spelt_with(phrase: &[u8], is_letter: fn(&u8) -> bool) -> bool {
    phrase
        .iter()
        .all(|byte| is_letter(byte) || is_separator(byte))
}

fn is_separator(byte: &u8) -> bool {
    b"-_./ ".contains(byte)
}

/// Whether `value` is unlike a word of a sentence: it mixes letters and digits, or is very long.
pub(crate) fn is_unlike_a_word(value: &str) -> bool {
    let is_mixed = value.contains(|c: char| c.is_ascii_digit())
        && value.contains(|c: char| c.is_ascii_alphabetic());
    let is_long = value.len() >= 16 && value.bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_mixed && value.len() >= 6 || is_long || is_random(value)
}

/// Whether some stretch of `value` looks drawn at random.
pub(crate) fn is_random(value: &str) -> bool {
    is_uuid(value)
        || value
            .as_bytes()
            .split(|byte| !byte.is_ascii_alphanumeric())
            .any(is_random_run)
}

fn is_random_run(run: &[u8]) -> bool {
    let jumps = run
        .windows(2)
        .filter(|pair| is_jump(pair[0], pair[1]))
        .count();
    let is_long = run.len() >= 24 && run.iter().any(u8::is_ascii_digit);
    is_long || run.len() >= 12 && 4 * jumps >= run.len()
}

/// A change between letters and digits, or to a capital. A capital before a small letter does not
/// count: that is how words start.
fn is_jump(from: u8, to: u8) -> bool {
    from.is_ascii_digit() != to.is_ascii_digit()
        || from.is_ascii_lowercase() && to.is_ascii_uppercase()
}

/// Whether `value` looks like a key with nothing to go by but itself. Hashes and ids do not.
pub(crate) fn is_opaque(value: &str) -> bool {
    let is_hash =
        matches!(value.len(), 40 | 64) && value.bytes().all(|byte| byte.is_ascii_hexdigit());
    value.len() >= 24
        && value.bytes().all(|byte| is_alphanumeric_or(byte, b"-_+="))
        && value.contains(|c: char| c.is_ascii_digit())
        && is_random(value)
        && !is_hash
        && !is_uuid(value)
}

pub(crate) fn is_uuid(value: &str) -> bool {
    value.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && value
            .bytes()
            .all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

/// What follows `Bearer` or another scheme of HTTP authentication. People sometimes write the
/// scheme twice.
pub(crate) fn without_scheme(mut value: &str) -> &str {
    while let Some(length) = value.bytes().take(10).position(|byte| byte == b' ')
        && is_any(&value[..length], SCHEMES)
    {
        value = value[length..].trim_start_matches(' ');
    }
    value
}

pub(crate) fn is_scheme(word: &str) -> bool {
    is_any(word, SCHEMES)
}

/// The password inside the credential of HTTP's Basic scheme, or the user name if that is all there
/// is.
pub(crate) fn basic_password(credential: &str) -> Option<String> {
    let decoded = String::from_utf8(STANDARD.decode(credential).ok()?).ok()?;
    if decoded.contains(char::is_control) {
        return None;
    }
    match decoded.split_once(':')? {
        (user, "") => Some(user.to_owned()),
        (_, password) => Some(password.to_owned()),
    }
}
