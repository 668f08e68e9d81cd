//! What the name of a variable, header, option or field says about its value.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hint {
    /// `LOG_LEVEL`, `max_tokens`, `TOKEN_FILE`.
    Ordinary,
    /// It names a conversation or a step in one: `session_id`, `code`. Servers log those freely.
    Session,
    /// It mentions a secret, but ends in something else: `GITHUB_TOKEN_PROD`, `TOKEN_MODEL`.
    Related,
    /// It may hold a secret, if the value looks like one: `key`, `auth`.
    Maybe,
    /// `API_KEY`, `accessToken`, `Authorization`.
    Secret,
    /// A secret that a person chose, so it can look like anything.
    Password,
}

const PASSWORDS: &[&str] = &["password", "passwd", "passphrase"];
const SECRETS: &[&str] = &[
    "token",
    "secret",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "authorization",
    "cookie",
];
const MAYBE: &[&str] = &[
    "key",
    "keys",
    "auth",
    "pat",
    "jwt",
    "bearer",
    "credential",
    "credentials",
    "creds",
    "secrets",
    "sig",
    "signature",
    "verifier",
    "assertion",
];
const SESSIONS: &[&str] = &["session", "sessionid", "sid", "jsessionid", "phpsessid"];
/// Before `key`, these make it a credential.
const SECRET_KEYS: &[&str] = &[
    "api",
    "secret",
    "access",
    "private",
    "auth",
    "license",
    "signing",
    "encryption",
    "master",
    "admin",
    "account",
    "subscription",
    "role",
];
/// Before `key` or `token`, these make it something else.
const ORDINARY_KINDS: &[&str] = &[
    "public",
    "pub",
    "publishable",
    "cache",
    "sort",
    "partition",
    "primary",
    "foreign",
    "idempotency",
    "project",
    "issue",
    "object",
    "routing",
    "progress",
    "page",
    "next",
    "continuation",
    "pagination",
    "resumption",
    "cancellation",
    "max",
    "unexpected",
    "eos",
    "bos",
    "pad",
];
/// Before any of the words above, these make a switch, as in `--no-auth`.
const SWITCHES: &[&str] = &[
    "no", "use", "skip", "enable", "disable", "require", "allow", "ask", "has",
];
/// At the end of a name, these describe the secret instead of holding it.
const DESCRIPTIONS: &[&str] = &[
    "file",
    "path",
    "dir",
    "sock",
    "url",
    "uri",
    "endpoint",
    "server",
    "servers",
    "host",
    "domain",
    "id",
    "ids",
    "name",
    "env",
    "var",
    "type",
    "method",
    "mode",
    "provider",
    "scope",
    "scopes",
    "supported",
    "issuer",
    "audience",
    "arn",
    "user",
    "username",
    "version",
    "ttl",
    "limit",
    "count",
    "length",
    "at",
    "in",
];

pub(crate) fn hint(name: &str) -> Hint {
    let mut words = words_backwards(name);
    let last = words.next().unwrap_or_default();
    let before = words.next().unwrap_or_default();
    if is_any(before, SWITCHES) || is_any(last, &["key", "token"]) && is_any(before, ORDINARY_KINDS)
    {
        return Hint::Ordinary;
    }
    // A bare `PWD` is the working directory and a bare `pass` a test's result, so only their values
    // can tell.
    let is_short_password = is_any(last, &["pass", "pwd", "pw"]);
    if ends_with_any(last, PASSWORDS) || is_short_password && !before.is_empty() {
        return Hint::Password;
    }
    if ends_with_any(last, SECRETS)
        || last.eq_ignore_ascii_case("key") && is_any(before, SECRET_KEYS)
    {
        return Hint::Secret;
    }
    if is_any(last, SESSIONS)
        || last.eq_ignore_ascii_case("id") && is_any(before, SESSIONS)
        || last.eq_ignore_ascii_case("code") && before.is_empty()
    {
        return Hint::Session;
    }
    if is_short_password || is_any(last, MAYBE) {
        return Hint::Maybe;
    }
    if !before.is_empty()
        && !is_any(last, DESCRIPTIONS)
        && (mentions_secret(before) || words.any(mentions_secret))
    {
        return Hint::Related;
    }
    Hint::Ordinary
}

fn mentions_secret(word: &str) -> bool {
    is_any(word, PASSWORDS) || is_any(word, SECRETS) || is_any(word, MAYBE)
}

/// The last word of a name: `key` for `API_KEY_2`.
pub(crate) fn last_word(name: &str) -> &str {
    words_backwards(name).next().unwrap_or_default()
}

/// Whether the name switches something on or off, as `--no-auth` does.
pub(crate) fn is_switch(name: &str) -> bool {
    words_backwards(name)
        .nth(1)
        .is_some_and(|before| is_any(before, SWITCHES))
}

pub(crate) fn is_cookie(name: &str) -> bool {
    ends_with_any(name, &["cookie", "cookies"])
}

pub(crate) fn is_any(word: &str, list: &[&str]) -> bool {
    list.iter().any(|other| word.eq_ignore_ascii_case(other))
}

/// Names are often run together, as in `PGPASSWORD`.
fn ends_with_any(word: &str, endings: &[&str]) -> bool {
    endings
        .iter()
        .any(|ending| ends_with_ignoring_case(word, ending))
}

fn ends_with_ignoring_case(word: &str, ending: &str) -> bool {
    let Some(start) = word.len().checked_sub(ending.len()) else {
        return false;
    };
    word.get(start..)
        .is_some_and(|own| own.eq_ignore_ascii_case(ending))
}

/// The words of `API_KEY_2`, `x-api-key` or `apiKey`, from the last to the first.
fn words_backwards(name: &str) -> impl Iterator<Item = &str> {
    name.rsplit(|c: char| !c.is_ascii_alphabetic())
        .flat_map(humps_backwards)
}

/// The words of `apiKey`, from the last to the first.
fn humps_backwards(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let start = rest
            .as_bytes()
            .windows(2)
            .rposition(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
            .map_or(0, |at| at + 1);
        let (head, word) = rest.split_at(start);
        rest = head;
        Some(word)
    })
}
