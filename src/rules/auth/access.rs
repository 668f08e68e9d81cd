//! The refusals that remain when nothing is visibly wrong with the credential.

use super::record::with_refusal;
use crate::{
    evidence::oauth::{Credential, Refusal},
    rules::{Finding, Findings, View},
};

rules! {
    /// The server knows who is asking, but the token was not granted the scope that this request
    /// needs. Clients often show this as an expired token, or log in again and again.
    ///
    /// Log in again and ask for the named scope as well as the old ones. mcptriage never widens a
    /// scope by itself.
    INSUFFICIENT_SCOPE = "insufficient-scope", Auth, "The token lacks a scope",
        spec!("basic/authorization"),
        owner: IdentityProvider;

    /// The server answered 403 and named no scope. A new token will not help: the account, the
    /// workspace or the network address is not permitted.
    ///
    /// Ask the server's operator for access, and give them the correlation id if there is one.
    FORBIDDEN = "forbidden", Auth, "The server denies access",
        "https://www.rfc-editor.org/rfc/rfc9110#section-15.5.4",
        owner: IdentityProvider;

    /// The server did not accept the credential, and nothing in its form says why. It may be
    /// revoked, mistyped, or made for another environment. A server that passes its key on to
    /// another service lists its tools as usual, and shows the refusal only in the error text of a
    /// call.
    ///
    /// Make a new credential for this server.
    CREDENTIAL_REJECTED = "credential-rejected", Auth, "The credential is not accepted",
        spec!("basic/authorization"),
        owner: User;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(refusal) = Refusal::find(view) else {
        return;
    };
    let given = Credential::all(&view.target);
    let finding = if lacks_scope(&refusal) {
        insufficient_scope(&refusal, view)
    } else if refusal.status == Some(403) && (given.is_empty() || !blames_credential(&refusal)) {
        forbidden(&refusal, &given)
    } else {
        rejected(&refusal, &given, view)
    };
    found.push(with_refusal(finding, &refusal, view));
}

fn blames_credential(refusal: &Refusal) -> bool {
    let faults = [
        "invalid",
        "incorrect",
        "wrong",
        "bad",
        "unknown",
        "revoked",
        "not valid",
    ];
    let credentials = ["token", "key", "apikey", "credential", "credentials"];
    refusal.says(&faults) && refusal.says(&credentials)
}

pub(super) fn lacks_scope(refusal: &Refusal) -> bool {
    let phrases = [
        "insufficient scope",
        "insufficient scopes",
        "missing scope",
        "required scope",
        "required scopes",
    ];
    let names_scope = refusal.param("scope").is_some() && refusal.param("error").is_none()
        || refusal.says(&["scope"]);
    refusal.says(&phrases) || refusal.status == Some(403) && names_scope
}

fn insufficient_scope(refusal: &Refusal, view: &View) -> Finding {
    let Some(needed) = needed_scope(refusal) else {
        return INSUFFICIENT_SCOPE
            .error(format!(
                "the token lacks a scope that `{}` needs",
                refusal.exchange.method()
            ))
            .fix("Get a token with the scope that the server's answer or its documentation names");
    };
    let finding = INSUFFICIENT_SCOPE.error(format!(
        "`{}` needs the scope `{needed}`",
        refusal.exchange.method()
    ));
    let Some(login) = &view.oauth.login else {
        return finding.fix(format!(
            "Get a token that has `{needed}` as well as its present scopes"
        ));
    };
    let granted = view.oauth.grant().and_then(|grant| grant.scopes.as_ref());
    let finding = finding
        .evidence_lines(granted.map(|scopes| format!("the login granted: {}", scopes.join(" "))));
    let more: Vec<&str> = needed
        .split_whitespace()
        .filter(|scope| !login.scopes.iter().any(|asked| asked == scope))
        .collect();
    if more.is_empty() {
        return finding.fix(format!(
            "Permit `{needed}` for this client and account at the authorization server: the login \
             did ask for it"
        ));
    }
    let all = login
        .scopes
        .iter()
        .map(String::as_str)
        .chain(more)
        .collect::<Vec<_>>()
        .join(" ");
    finding
        .fix(format!(
            "If this identity may have that access, log in again for `{all}`"
        ))
        .lifted_by(["--scope", &all])
}

fn needed_scope<'a>(refusal: &'a Refusal) -> Option<&'a str> {
    if let Some(scope) = refusal.param("scope") {
        return Some(scope);
    }
    // The Python SDK names the scope only in its description.
    let description = refusal.param("error_description")?;
    description.strip_prefix("Required scope: ")
}

fn forbidden(refusal: &Refusal, given: &[Credential]) -> Finding {
    let method = refusal.exchange.method();
    if given.is_empty() {
        FORBIDDEN
            .error(format!(
                "the server forbids `{method}`, and does not ask for a credential"
            ))
            .fix(
                "Check whether the server needs a key or admits only certain networks, and ask its \
                 operator for access",
            )
    } else {
        FORBIDDEN
            .error(format!("the server forbids `{method}` for this credential"))
            .fix(
                "Ask the server's operator to give this account access. A new token will not \
                 change the answer",
            )
    }
}

fn rejected(refusal: &Refusal, given: &[Credential], view: &View) -> Finding {
    let trusted = view
        .oauth
        .chain
        .as_ref()
        .and_then(|chain| chain.resource_metadata()?.list("authorization_servers"));
    let issuer = given
        .iter()
        .find_map(Credential::claims)
        .and_then(|claims| claims.issuer);
    let (message, fix) = match (issuer, trusted.as_deref()) {
        _ if refusal.is_in_band() && refusal.is_call() => (
            "the server connects, but its tool says that a credential was refused".to_owned(),
            "Replace the key or token that the server was given: it is checked only when a tool \
             runs"
                .to_owned(),
        ),
        _ if view.oauth.grant().is_some() => (
            "the server refuses the token that its own login has just given".to_owned(),
            "Compare the issuer, audience and keys that the server expects with the authorization \
             server's"
                .to_owned(),
        ),
        (Some(issuer), Some(trusted @ [first, ..])) if !trusted.contains(&issuer.as_str()) => (
            format!("the token comes from `{issuer}`, which the server does not list as an issuer"),
            format!("Get a token from `{first}`"),
        ),
        _ => (
            format!(
                "the server does not accept the credential{}",
                super::missing::when(refusal)
            ),
            "Check that it is current and was made for this server, or make a new one".to_owned(),
        ),
    };
    let asked_for_login = view
        .target
        .remote()
        .is_some_and(|remote| remote.login.is_some());
    let unused = asked_for_login && view.oauth.login.is_none();
    let finding = super::misnamed::with_fix(CREDENTIAL_REJECTED.error(message).fix(fix), view);
    if unused {
        return finding
            .evidence("`--login` was not used, since it would hide the fault of this credential");
    }
    finding
}
