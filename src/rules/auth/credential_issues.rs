//! The ways in which a credential is written wrongly, and what it was meant to be.

use crate::{
    config::is_sample_credential,
    evidence::oauth::{Credential, Refusal},
    target::{Change, RemoteChange},
};

pub(crate) struct CredentialIssue {
    /// It completes "the `Authorization` header …".
    pub what: &'static str,
    pub fix: &'static str,
    /// The same secret, written properly.
    pub repair: Option<Change>,
    /// Some servers want it written this way, so it is a fault only if the repair works.
    pub needs_proof: bool,
}

/// The issue that `given` has, or may have.
pub(crate) fn of(given: &Credential, refusal: &Refusal) -> Option<CredentialIssue> {
    let written = WrittenCredential::read(given.value.trim());
    if let Some((what, fix)) = absence(unquoted(written.secret)) {
        return Some(CredentialIssue {
            what,
            fix,
            repair: None,
            needs_proof: false,
        });
    }
    let header = given.header()?;
    let rewrite = if given.is_authorization() {
        written.as_bearer_token(refusal)?
    } else {
        written.as_plain_key()?
    };
    let repair = RemoteChange::Header {
        name: header.into(),
        value: rewrite.value,
    };
    Some(CredentialIssue {
        what: rewrite.what,
        fix: rewrite.fix,
        repair: Some(Change::Remote(repair)),
        needs_proof: rewrite.needs_proof,
    })
}

/// A header's value, taken apart.
struct WrittenCredential<'a> {
    value: &'a str,
    /// How many times `Bearer` or the header's own name stands before `secret`.
    prefixes: usize,
    secret: &'a str,
    /// `secret` without its quotation marks, and without any prefixes inside them.
    bare: &'a str,
}

/// A [`CredentialIssue`] that is repaired by sending `value`.
struct CredentialRewrite {
    what: &'static str,
    fix: &'static str,
    value: String,
    needs_proof: bool,
}

impl<'a> WrittenCredential<'a> {
    fn read(value: &'a str) -> Self {
        let (prefixes, secret) = strip_prefixes(value);
        let (_, bare) = strip_prefixes(unquoted(secret));
        Self {
            value,
            prefixes,
            secret,
            bare,
        }
    }

    /// What is wrong with it in a header other than `Authorization`.
    fn as_plain_key(&self) -> Option<CredentialRewrite> {
        if self.prefixes > 0 {
            return Some(CredentialRewrite {
                what: "starts with `Bearer`",
                fix: "Send the key alone, with no word before it",
                value: self.bare.into(),
                needs_proof: true,
            });
        }
        if self.bare != self.secret {
            return Some(CredentialRewrite {
                what: QUOTED,
                fix: UNQUOTE,
                value: self.bare.into(),
                needs_proof: false,
            });
        }
        None
    }

    /// What is wrong with it in the `Authorization` header.
    fn as_bearer_token(&self, refusal: &Refusal) -> Option<CredentialRewrite> {
        let Self { value, bare, .. } = *self;
        let challenge = refusal.challenge.as_ref();
        let wants_bearer = challenge.is_some_and(|challenge| challenge.is_bearer());
        let words: Vec<&str> = bare.split_whitespace().collect();
        let rewrite = match (self.prefixes, &words[..]) {
            _ if bare != self.secret => CredentialRewrite {
                what: QUOTED,
                fix: UNQUOTE,
                value: bearer(bare),
                needs_proof: false,
            },
            (2.., _) if value.to_ascii_lowercase().starts_with("authorization") => {
                CredentialRewrite {
                    what: "repeats the header's name in its value",
                    fix: "Start the value with `Bearer`",
                    value: bearer(bare),
                    needs_proof: false,
                }
            }
            (2.., _) => CredentialRewrite {
                what: "says `Bearer` twice",
                fix: "Write `Bearer` once: take it out of the variable or setting that holds the \
                      token",
                value: bearer(bare),
                needs_proof: false,
            },
            (1, [_, _, ..]) => CredentialRewrite {
                what: "has a space inside its token",
                fix: "Copy the token again, as one line with no spaces",
                value: bearer(&words.concat()),
                needs_proof: false,
            },
            (1, _) if value != bearer(bare) => CredentialRewrite {
                what: "does not start with exactly `Bearer` and one space",
                fix: "Write exactly `Bearer`, one space, and the token",
                value: bearer(bare),
                needs_proof: !value.contains(':'),
            },
            (0, [_]) => CredentialRewrite {
                what: "lacks the word `Bearer`",
                fix: "Put `Bearer` and a space before the token",
                value: bearer(bare),
                needs_proof: !wants_bearer,
            },
            (0, [scheme, token]) if !scheme.eq_ignore_ascii_case("basic") => CredentialRewrite {
                what: "starts with another word than `Bearer`",
                fix: "Start the value with `Bearer`",
                value: bearer(token),
                needs_proof: true,
            },
            _ => return None,
        };
        Some(rewrite)
    }
}

const QUOTED: &str = "has quotation marks in its value";
const UNQUOTE: &str = "Remove the quotation marks: they are sent as part of the credential";

fn bearer(token: &str) -> String {
    format!("Bearer {token}")
}

fn unquoted(text: &str) -> &str {
    text.trim_matches(['"', '\'', '`', '“', '”'])
}

/// How many times `Bearer` or the header's own name stands before the secret, and the rest.
fn strip_prefixes(mut value: &str) -> (usize, &str) {
    let mut count = 0;
    loop {
        let (word, rest) = value.split_once([' ', '\t', ':']).unwrap_or((value, ""));
        if !["bearer", "authorization"]
            .iter()
            .any(|prefix| word.eq_ignore_ascii_case(prefix))
        {
            return (count, value);
        }
        count += 1;
        value = rest.trim_start();
    }
}

/// Why `secret` is not a whole secret at all, and the fix.
fn absence(secret: &str) -> Option<(&'static str, &'static str)> {
    let lower = secret.to_lowercase();
    let is_masked = ["***", "...", "…", "•"]
        .iter()
        .any(|mask| secret.contains(mask));
    let is_cut_jwt = secret.starts_with("eyJ") && secret.matches('.').count() == 1;
    if ["", "undefined", "null", "none"].contains(&lower.as_str()) {
        Some((
            "holds no token",
            "Set the variable that should hold the token: it is empty or unset where the client \
             runs",
        ))
    } else if is_variable(secret) {
        let fix = "Set the variable where the client runs, and write it in a form that this client \
                   expands";
        Some(("holds the name of a variable, not its value", fix))
    } else if is_masked || is_cut_jwt {
        Some((
            "holds a token that was cut short or masked",
            "Copy the whole token again",
        ))
    } else if is_sample_credential(secret) {
        Some((
            "holds a placeholder from an example",
            "Replace the placeholder with a real credential",
        ))
    } else {
        None
    }
}

fn is_variable(secret: &str) -> bool {
    let lower = secret.to_lowercase();
    let starts = ["$env:", "{env:", "$("];
    secret.contains("${")
        || secret.contains("{{")
        || starts.iter().any(|start| lower.starts_with(start))
        || secret.strip_prefix('$').is_some_and(is_variable_name)
        || is_between(secret, '%', '%')
}

fn is_variable_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_uppercase() || c == '_')
}

fn is_between(text: &str, open: char, close: char) -> bool {
    text.starts_with(open) && text.ends_with(close)
}
