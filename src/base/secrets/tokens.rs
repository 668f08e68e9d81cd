//! Credentials that can be told by their own shape: vendors' tokens, JWTs, private keys and what
//! follows `Bearer`.

use std::ops::Range;

use super::{
    Found, PrivateKind,
    text::{is_alphanumeric_or, run_length},
    values,
};

/// What the token is, how it starts, and the fewest characters that follow.
const PREFIXES: &[(&str, &[&str], usize)] = &[
    (
        "a GitHub token",
        &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"],
        20,
    ),
    ("a GitLab token", &["glpat-", "gldt-", "glrt-"], 20),
    (
        "a Slack token",
        &[
            "xoxb-", "xoxp-", "xoxa-", "xoxc-", "xoxd-", "xoxe-", "xoxr-", "xoxs-", "xapp-",
        ],
        16,
    ),
    (
        "an API key",
        &[
            "sk-", "gsk_", "xai-", "pplx-", "tvly-", "fc-", "ctx7sk-", "r8_", "pcsk_",
        ],
        20,
    ),
    (
        "a Stripe key",
        &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"],
        16,
    ),
    ("an AWS access key", &["AKIA", "ASIA"], 16),
    ("a Google credential", &["AIza", "ya29.", "GOCSPX-"], 24),
    (
        "a registry token",
        &["npm_", "pypi-", "dckr_pat_", "hf_"],
        24,
    ),
    ("a Notion token", &["ntn_", "secret_"], 40),
    ("an Atlassian token", &["ATATT", "ATCTT"], 40),
    ("a Grafana token", &["glsa_", "glc_"], 24),
    ("a Sentry token", &["sntrys_", "sntryu_"], 24),
    ("a Supabase token", &["sbp_", "sb_secret_"], 20),
    ("a SendGrid key", &["SG."], 40),
    (
        "an access token",
        &[
            "lin_api_",
            "figd_",
            "dop_v1_",
            "shpat_",
            "hvs.",
            "dapi",
            "PMAK-",
            "apify_api_",
        ],
        24,
    ),
];
/// No token is shorter, which lets the search pass over ordinary words.
pub(crate) const SHORTEST: usize = 20;
/// A word is judged by this much of it, so that the search stays linear.
const JUDGED: usize = 512;

pub(crate) fn scan(text: &str, found: &mut Vec<Found>) {
    let bytes = text.as_bytes();
    let mut at = 0;
    while let Some(gap) = bytes[at..].iter().position(u8::is_ascii_alphanumeric) {
        at += gap;
        let rest = &text[at..];
        let word = &rest[..run_length(rest, |byte| byte.is_ascii_alphanumeric())];
        let token = match word {
            "BEGIN" if text[..at].ends_with("-----") => private_key(rest),
            "Bearer" | "bearer" | "BEARER" | "Basic" | "basic" => after_scheme(rest, word),
            _ if word.starts_with("eyJ") => jwt(rest),
            _ => prefixed(rest, word),
        };
        let Some(Found { span, kind }) = token else {
            at += word.len();
            continue;
        };
        found.push(Found {
            span: at + span.start..at + span.end,
            kind,
        });
        at += span.end;
    }
}

fn prefixed(text: &str, word: &str) -> Option<Found<'static>> {
    let is_joined = matches!(text.as_bytes().get(word.len()), Some(b'_' | b'-' | b'.'));
    if text.len() < SHORTEST || !is_joined && word.len() < SHORTEST {
        return None;
    }
    let (what, prefix, least) = known_prefix(text)?;
    let rest = &text[prefix.len()..];
    let punctuation: &[u8] = if prefix.ends_with('.') { b"_-." } else { b"_-" };
    let body = leading(
        &rest[..rest.floor_char_boundary(2 * least + SHORTEST)],
        punctuation,
    );
    // `npm_config_registry` and `sk-learn-examples` are words, and `ghp_xxxx` is an example.
    let is_aws = prefix.starts_with('A') && body.len() == 16 && !body.contains(char::is_lowercase);
    let is_token = body.len() >= least
        && (values::is_random(body) || is_aws || has_long_run(body))
        && !values::is_stand_in(body);
    if !is_token {
        return None;
    }
    let length = prefix.len() + leading(rest, punctuation).len();
    Some(recognised(what, 0..length))
}

/// The entry of [`PREFIXES`] for `text`, with the one prefix that `text` starts with.
fn known_prefix(text: &str) -> Option<(&'static str, &'static str, usize)> {
    let first = *text.as_bytes().first()?;
    for &(what, prefixes, least) in PREFIXES {
        for &prefix in prefixes {
            // The first byte spares most comparisons.
            if prefix.as_bytes()[0] == first && text.starts_with(prefix) {
                return Some((what, prefix, least));
            }
        }
    }
    None
}

fn has_long_run(body: &str) -> bool {
    body.split(['_', '-']).any(|run| run.len() >= 20)
}

fn jwt(text: &str) -> Option<Found<'static>> {
    let start = leading(judged(text), b"_-.");
    let is_jwt = start.contains(".ey") || start.matches('.').count() == 4 || start.len() == JUDGED;
    if !is_jwt || start.len() < SHORTEST {
        return None;
    }
    let length = leading(text, b"_-.").len();
    Some(recognised("a JSON Web Token", 0..length))
}

fn after_scheme(text: &str, scheme: &str) -> Option<Found<'static>> {
    let rest = text[scheme.len()..].strip_prefix(' ')?;
    let length = leading(rest, b"-._~+/|").len();
    let padding = run_length(&rest[length..], |byte| byte == b'=');
    // A challenge goes on with parameters: `Bearer realm="x"`.
    if padding > 0
        && rest[length + padding..]
            .starts_with(|c: char| c == '"' || c == '\\' || c.is_alphanumeric())
    {
        return None;
    }
    let credential = &rest[..length + padding];
    let span = scheme.len() + 1..scheme.len() + 1 + credential.len();
    if scheme.eq_ignore_ascii_case("basic") {
        return values::basic_password(credential).map(|_| recognised("a Basic credential", span));
    }
    if credential.len() < 10
        || values::is_harmless(credential)
        || values::is_variable_name(credential)
    {
        None
    } else if values::is_random(credential) {
        Some(recognised("a bearer token", span))
    } else if values::is_unlike_a_word(credential) {
        Some(Found {
            span,
            kind: PrivateKind::Suspected,
        })
    } else {
        None
    }
}

/// The body of a PEM block, as far as it goes: the end line may have been cut off.
fn private_key(text: &str) -> Option<Found<'static>> {
    let label = run_length(judged(text), |byte| {
        byte.is_ascii_uppercase() || byte == b' '
    });
    if !text[label..].starts_with("-----") || !text[..label].contains("PRIVATE KEY") {
        return None;
    }
    let start = label + 5 + run_length(&text[label + 5..], |byte| byte.is_ascii_whitespace());
    let mut end = start + run_length(&text[start..], is_in_key_body);
    // An encrypted key has header lines, and a logger may put something before each line.
    let nearby = &text[start..text.floor_char_boundary(start + 16 * JUDGED)];
    if let Some(dashes) = nearby
        .find("-----")
        .filter(|&at| nearby[at..].starts_with("-----END"))
    {
        end = start + dashes;
    }
    let body = text[start..end].trim_end();
    if !values::is_random(body) {
        return None;
    }
    Some(recognised("a private key", start..start + body.len()))
}

fn is_in_key_body(byte: u8) -> bool {
    is_alphanumeric_or(byte, b"+/=") || byte.is_ascii_whitespace()
}

fn recognised(what: &'static str, span: Range<usize>) -> Found<'static> {
    Found {
        span,
        kind: PrivateKind::Recognised(what),
    }
}

fn judged(text: &str) -> &str {
    &text[..text.floor_char_boundary(JUDGED)]
}

/// The letters, digits and `punctuation` that `text` starts with, short of a sentence's full stop.
fn leading<'t>(text: &'t str, punctuation: &[u8]) -> &'t str {
    text[..run_length(text, |byte| is_alphanumeric_or(byte, punctuation))].trim_end_matches('.')
}
