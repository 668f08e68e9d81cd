//! The ways in which a credential is written wrongly, and what it was meant to be.

use crate::{
    evidence::oauth::{Credential, Refusal},
    target::{Change, RemoteChange},
};

pub(crate) struct CredentialIssue {
    /// It completes "the `Authorization` header …".
    pub what: &'static str,
    pub fix: &'static str,
    /// The same secret, written properly.
    pub repair: Option<Change>,
    /// Some servers want it written this way, so it is a flaw only if the repair works.
    pub needs_proof: bool,
}

/// The flaw that `given` has, or may have.
pub(crate) fn of(given: &Credential, refusal: &Refusal) -> Option<CredentialIssue> {
    let value = given.value.trim();
    let (prefixes, secret) = strip_prefixes(value);
    let bare = secret.trim_matches(['"', '\'', '`', '“', '”']);
    if let Some((what, fix)) = absence(bare) {
        return Some(CredentialIssue {
            what,
            fix,
            repair: None,
            needs_proof: false,
        });
    }
    let header = given.header()?;
    let bare = strip_prefixes(bare).1;
    let flaw = |what, fix, value: String, needs_proof| CredentialIssue {
        what,
        fix,
        repair: Some(Change::Remote(RemoteChange::Header {
            name: header.into(),
            value,
        })),
        needs_proof,
    };
    let bearer = |token: &str| format!("Bearer {token}");
    if !given.is_authorization() {
        return match (prefixes, bare == secret) {
            (0, true) => None,
            (0, false) => Some(flaw(QUOTED, UNQUOTE, bare.into(), false)),
            _ => Some(flaw(
                "starts with `Bearer`",
                "Send the key alone, with no word before it",
                bare.into(),
                true,
            )),
        };
    }
    let wants_bearer = refusal
        .challenge
        .as_ref()
        .is_some_and(|challenge| challenge.is_bearer());
    let words: Vec<&str> = bare.split_whitespace().collect();
    let found = match (prefixes, &words[..]) {
        _ if bare != secret => flaw(QUOTED, UNQUOTE, bearer(bare), false),
        (2.., _) if value.to_ascii_lowercase().starts_with("authorization") => flaw(
            "repeats the header's name in its value",
            "Start the value with `Bearer`",
            bearer(bare),
            false,
        ),
        (2.., _) => {
            let fix =
                "Write `Bearer` once: take it out of the variable or setting that holds the token";
            flaw("says `Bearer` twice", fix, bearer(bare), false)
        }
        (1, [_, _, ..]) => {
            let fix = "Copy the token again, as one line with no spaces";
            flaw(
                "has a space inside its token",
                fix,
                bearer(&words.concat()),
                false,
            )
        }
        (1, _) if value != bearer(bare) => {
            let fix = "Write exactly `Bearer`, one space, and the token";
            flaw(
                "does not start with exactly `Bearer` and one space",
                fix,
                bearer(bare),
                !value.contains(':'),
            )
        }
        (0, [_]) => flaw(
            "lacks the word `Bearer`",
            "Put `Bearer` and a space before the token",
            bearer(bare),
            !wants_bearer,
        ),
        (0, [scheme, token]) if !scheme.eq_ignore_ascii_case("basic") => flaw(
            "starts with another word than `Bearer`",
            "Start the value with `Bearer`",
            bearer(token),
            true,
        ),
        _ => return None,
    };
    Some(found)
}

const QUOTED: &str = "has quotation marks in its value";
const UNQUOTE: &str = "Remove the quotation marks: they are sent as part of the credential";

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
        (count, value) = (count + 1, rest.trim_start());
    }
}

/// Why `secret` is not a whole secret at all, and the fix.
fn absence(secret: &str) -> Option<(&'static str, &'static str)> {
    let lower = secret.to_lowercase();
    let is_between = |open, close| secret.starts_with(open) && secret.ends_with(close);
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let is_variable = secret.contains("${")
        || secret.contains("{{")
        || ["$env:", "{env:", "$("]
            .iter()
            .any(|start| lower.starts_with(start))
        || secret.strip_prefix('$').is_some_and(is_name)
        || is_between('%', '%');
    let is_example = is_between('<', '>')
        || ["your_", "your-", "your "]
            .iter()
            .any(|start| lower.starts_with(start))
        || ["_here", "-here"].iter().any(|end| lower.ends_with(end));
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
    } else if is_variable {
        let fix = "Set the variable where the client runs, and write it in a form that this client \
                   expands";
        Some(("holds the name of a variable, not its value", fix))
    } else if is_example {
        Some((
            "holds a placeholder from an example",
            "Replace the placeholder with a real credential",
        ))
    } else if is_masked || is_cut_jwt {
        Some((
            "holds a token that was cut short or masked",
            "Copy the whole token again",
        ))
    } else {
        None
    }
}
