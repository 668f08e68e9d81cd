//! Credentials that were typed on the command line.

use crate::{
    base::{secrets::is_surely_secret, wording},
    rules::{Findings, View},
};

rules! {
    /// A credential was typed into `--header` or into the URL.
    ///
    /// The shell saves the command in its history, and other users of the machine can see it in the
    /// list of processes. Put the credential in a variable and pass `--bearer-env VAR` or
    /// `--header-env Name=VAR`.
    CREDENTIAL_IN_HISTORY = "credential-in-history", Auth,
        "A credential was typed on the command line",
        "https://cwe.mitre.org/data/definitions/214.html",
        owner: User;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(remote) = view.target.remote() else {
        return;
    };
    let headers = remote.headers.iter().filter(|(name, value)| {
        remote.typed_headers.contains(name) && is_typed_secret(view, name, value)
    });
    let mut places: Vec<_> = headers
        .map(|(name, _)| format!("the `{name}` header"))
        .collect();
    let fix = if places.is_empty() {
        "Keep it in a variable, and write that variable in the URL"
    } else {
        "Keep it in a variable, and pass `--bearer-env VAR` or `--header-env Name=VAR`"
    };
    if view.target.origin.is_none() && is_typed_secret(view, "", remote.url.as_str()) {
        places.push("the URL".to_owned());
    }
    if !places.is_empty() {
        let message = format!(
            "the credential in {} may now be in your shell's history",
            wording::list(places)
        );
        found.push(CREDENTIAL_IN_HISTORY.note(message).fix(fix));
    }
}

/// If the shell put in a variable's value, its history holds only the variable's name.
fn is_typed_secret(view: &View, name: &str, value: &str) -> bool {
    let variables = view.target.host.env.values();
    let mut secrets = variables.filter(|variable| is_surely_secret("token", variable));
    is_surely_secret(name, value)
        && !secrets.any(|secret| secret.len() >= 8 && value.contains(secret))
}
