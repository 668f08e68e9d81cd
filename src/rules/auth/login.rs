//! How `--login` went, step by step.

use super::{
    issuer::{ISSUER_MISMATCH, NO_REGISTRATION, REGISTER_BY_HAND},
    links::METADATA_MISSING,
    record::{correlation_ids, summary},
};
use crate::{
    base::wording,
    evidence::oauth::{Chain, Fetch, Grant, LoginFacts, LoginFault, mentions},
    rules::{Finding, Findings, View},
};

rules! {
    /// The login worked. The token was kept in memory for this check only. If a client was
    /// registered for the login, it remains at the authorization server, where its operator can
    /// delete it.
    LOGGED_IN = "logged-in", Auth, "A login was made", spec!("basic/authorization"),
        owner: User;

    /// The login gave a token that expires, and no refresh token. A client that is treated in the
    /// same way has to ask for a new login each time. Many providers issue one only for the scope
    /// `offline_access`.
    ///
    /// Permit the `refresh_token` grant for clients, and add `offline_access` to the client's
    /// scopes.
    NO_REFRESH = "oauth-no-refresh", Auth, "The login cannot be renewed",
        spec!("basic/authorization"),
        owner: IdentityProvider;

    /// The authorization server will not send the browser back to the client's address. It compares
    /// that address letter by letter, so `localhost` is not `127.0.0.1`, and for many providers the
    /// port counts too.
    ///
    /// Register the address with the provider, or make the client use one that is registered.
    REDIRECT_REJECTED = "oauth-redirect-rejected", Auth, "The redirect address is refused",
        "https://www.rfc-editor.org/rfc/rfc8252#section-7.3",
        owner: IdentityProvider, supersedes: [auth::REFUSALS];

    /// The authorization server does not know the client id, does not accept its secret, or does
    /// not permit it this kind of login.
    ///
    /// Compare the id and the secret with the provider's, and check the grants that the client may
    /// use.
    CLIENT_REJECTED = "oauth-client-rejected", Auth, "The client is refused",
        "https://www.rfc-editor.org/rfc/rfc6749#section-5.2",
        owner: IdentityProvider, supersedes: [auth::REFUSALS];

    /// The authorization server refuses a scope. Clients ask for those that the MCP server
    /// advertises, so each of them must be one that a client may have.
    ///
    /// Make the advertised scopes and the permitted ones the same.
    SCOPE_REJECTED = "oauth-scope-rejected", Auth, "A scope is refused",
        spec!("basic/authorization"),
        owner: IdentityProvider, supersedes: [auth::REFUSALS];

    /// The authorization server does not know the `resource` that the MCP server publishes. It is
    /// often registered with or without a trailing slash that the other side lacks.
    ///
    /// Register exactly that identifier with the provider.
    RESOURCE_REJECTED = "oauth-resource-rejected", Auth, "The resource is refused",
        "https://www.rfc-editor.org/rfc/rfc8707#section-2",
        owner: IdentityProvider, supersedes: [auth::REFUSALS];

    /// The login did not end with a token: it was declined, the browser never came back, it came
    /// back with another `state` than was sent, or the token endpoint refused the code.
    ///
    /// The finding names the step and gives the authorization server's own words.
    LOGIN_FAILED = "login-failed", Auth, "The login did not finish", spec!("basic/authorization"),
        owner: IdentityProvider, supersedes: [auth::REFUSALS];
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let (Some(login), Some(chain)) = (&view.oauth.login, &view.oauth.chain) else {
        return;
    };
    let registered = login
        .registered_client
        .as_ref()
        .map(|client| format!("the client `{client}` was registered for this login, and remains"));
    match &login.outcome {
        Ok(grant) => {
            found.push(logged_in(login, grant, chain).evidence_lines(registered));
            found.extend(no_refresh(login, grant, chain));
        }
        Err(fault) => found.push(failed(fault, login, chain).evidence_lines(registered)),
    }
}

fn logged_in(login: &LoginFacts, grant: &Grant, chain: &Chain) -> Finding {
    let scopes = match grant.scopes.as_ref().unwrap_or(&login.scopes) {
        none if none.is_empty() => "no scope".to_owned(),
        scopes => format!("the scope `{}`", scopes.join(" ")),
    };
    LOGGED_IN.note(format!(
        "logged in at `{}` with {scopes}",
        chain.issuer.as_deref().unwrap_or_default()
    ))
}

fn no_refresh(login: &LoginFacts, grant: &Grant, chain: &Chain) -> Option<Finding> {
    if grant.has_refresh_token || login.redirect_uri.is_none() {
        return None;
    }
    let minutes = grant.lifetime?.as_secs() / 60;
    let is_offered = chain
        .issuer_metadata()
        .and_then(|metadata| metadata.lists("scopes_supported", "offline_access"));
    let was_asked_for = login.scopes.iter().any(|scope| scope == "offline_access");
    let fix = if is_offered == Some(true) && !was_asked_for {
        "If your client keeps asking for a login, add `offline_access` to its scopes"
    } else {
        "Permit the `refresh_token` grant for clients at the authorization server"
    };
    let lifetime = wording::count(usize::try_from(minutes).ok()?, "minute");
    let message = format!("the token lasts {lifetime}, and came with no refresh token");
    Some(NO_REFRESH.note(message).fix(fix))
}

fn failed(fault: &LoginFault, login: &LoginFacts, chain: &Chain) -> Finding {
    let redirect = format!(
        "redirect_uri: {}",
        login.redirect_uri.as_deref().unwrap_or_default()
    );
    match fault {
        LoginFault::Local(reason) => LOGIN_FAILED
            .error("the login could not be started on this machine")
            .evidence(reason)
            .fix("Quit any program that holds the port, or choose another address with `--redirect-uri`"),
        LoginFault::Registration(fetch) => {
            not_registered(fetch, login, chain).evidence_lines(answer("POST", fetch))
        }
        LoginFault::Page(fetch) => page_error(fetch, login).evidence_lines(answer("GET", fetch)),
        LoginFault::NoCallback(waited) => LOGIN_FAILED
            .error(format!(
                "the browser did not come back from the login in {}",
                wording::duration(*waited)
            ))
            .evidence(redirect)
            .fix(
                "Finish the login in a browser on this machine. If its page refuses the redirect, \
                 use `--redirect-uri`",
            ),
        LoginFault::State => LOGIN_FAILED
            .error(
                "the browser came back without the `state` that was sent, so its code was not used",
            )
            .evidence(redirect)
            .fix(
                "Close older login pages and try again. The authorization server must return \
                 `state` unchanged",
            ),
        LoginFault::Issuer(named) => wrong_issuer(named.as_deref(), chain),
        LoginFault::Denied(error) => {
            denied(error, login).evidence(format!("the browser came back with: {error}"))
        }
        LoginFault::Token(fetch) => no_token(fetch, login).evidence_lines(answer("POST", fetch)),
    }
}

fn page_error(fetch: &Fetch, login: &LoginFacts) -> Finding {
    if let Some(cause) = named_cause(&words(fetch), login) {
        return cause;
    }
    LOGIN_FAILED
        .error("the login page shows an error")
        .fix("Read the error in the browser")
}

fn denied(error: &str, login: &LoginFacts) -> Finding {
    if let Some(cause) = named_cause(error, login) {
        return cause;
    }
    let fix = "Log in again and approve the request, with an account that may use this application";
    LOGIN_FAILED
        .error("the authorization server declined the login")
        .fix(fix)
}

fn not_registered(fetch: &Fetch, login: &LoginFacts, chain: &Chain) -> Finding {
    if chain.is_absent() {
        return METADATA_MISSING
            .error(
                "the server offers no login: it has no OAuth metadata, and nothing at the paths of \
                 2025-03-26",
            )
            .fix("Give its key or token with `--bearer-env VAR` instead of `--login`");
    }
    match named_cause(&words(fetch), login) {
        Some(cause) if cause.rule != &CLIENT_REJECTED => cause,
        _ => NO_REGISTRATION
            .error("the authorization server did not register a client")
            .fix(REGISTER_BY_HAND),
    }
}

fn wrong_issuer(named: Option<&str>, chain: &Chain) -> Finding {
    let issuer = chain.issuer.as_deref().unwrap_or_default();
    let finding = match named {
        Some(named) => ISSUER_MISMATCH
            .error(format!(
                "the login came back from `{named}`, not from `{issuer}`, so its code was not used"
            ))
            .evidence(format!("the redirect's iss: {named}")),
        None => {
            let field = "authorization_response_iss_parameter_supported";
            let promise = chain
                .issuer_metadata()
                .map(|metadata| metadata.quote(field));
            let message =
                "the login came back without the `iss` that the authorization server promises";
            ISSUER_MISMATCH.error(message).evidence_lines(promise)
        }
    };
    finding.fix(format!(
        "Make the authorization server send exactly `iss={issuer}` with its redirect"
    ))
}

fn no_token(fetch: &Fetch, login: &LoginFacts) -> Finding {
    let (message, fix) = match fetch.reply().map(|reply| reply.status) {
        None => (
            "the token endpoint cannot be reached",
            "Correct `token_endpoint` in the metadata, or the route to it",
        ),
        Some(200..300) => (
            "the token endpoint's answer holds no bearer token",
            "Make it answer with JSON that has `access_token`, and `Bearer` as `token_type`",
        ),
        Some(_) => (
            "the token endpoint gave no token",
            "Look this request up in the authorization server's log",
        ),
    };
    named_cause(&words(fetch), login).unwrap_or_else(|| LOGIN_FAILED.error(message).fix(fix))
}

/// The finding for an OAuth error, or for an error page's wording. Any step can give any of these.
fn named_cause(said: &str, login: &LoginFacts) -> Option<Finding> {
    if mentions(said, &ABOUT_RESOURCE) {
        let message = format!(
            "the authorization server does not know the resource `{}`",
            login.resource
        );
        let fix = "Register exactly that identifier with the provider, or publish the one that it \
                   has. Mind a trailing slash";
        return Some(RESOURCE_REJECTED.error(message).fix(fix));
    }
    if mentions(said, &ABOUT_SCOPE) {
        let message = format!(
            "the authorization server refuses the scope `{}`",
            login.scopes.join(" ")
        );
        let fix = "Permit it for clients, or stop the MCP server from advertising it. `--scope` \
                   asks for another";
        return Some(SCOPE_REJECTED.error(message).fix(fix));
    }
    if let Some(uri) = &login.redirect_uri
        && mentions(said, &ABOUT_REDIRECT)
    {
        let message = format!("the authorization server will not send the browser back to `{uri}`");
        let fix = "Register that address for the client, or give the registered one with \
                   `--redirect-uri`";
        return Some(REDIRECT_REJECTED.error(message).fix(fix));
    }
    if is_about_client(said) {
        let message = "the authorization server does not accept the client";
        let fix = "Check the client's id and secret, and that the provider permits it this kind of \
                   login. A secret that is in no config is given with `--client-secret-env`";
        return Some(CLIENT_REJECTED.error(message).fix(fix));
    }
    None
}

const ABOUT_RESOURCE: [&str; 4] = [
    "invalid target",
    "invalid resource",
    "aadsts9010010",
    "aadsts500011",
];
const ABOUT_SCOPE: [&str; 3] = [
    "invalid scope",
    "supported scope values",
    "scopes are not valid",
];
const ABOUT_REDIRECT: [&str; 6] = [
    "redirect uri",
    "redirect uris",
    "redirect url",
    "redirect mismatch",
    "callback url",
    "reply url",
];
const ABOUT_CLIENT: [&str; 5] = [
    "invalid client",
    "unauthorized client",
    "unsupported grant type",
    "unknown client",
    "client not found",
];

fn is_about_client(said: &str) -> bool {
    let unknown = ["not found", "not registered", "unknown", "invalid"];
    mentions(said, &ABOUT_CLIENT) || mentions(said, &["client id"]) && mentions(said, &unknown)
}

/// What an endpoint said about a failure. A successful answer may hold secrets, so only its `error`
/// is read.
fn words(fetch: &Fetch) -> String {
    let Some(reply) = fetch.reply() else {
        return String::new();
    };
    match &reply.location {
        Some(url) => url
            .query_pairs()
            .filter(|(name, _)| name.starts_with("error"))
            .map(|(_, text)| text + " ")
            .collect(),
        None if reply.status < 400 && reply.json.get("error").is_none() => String::new(),
        None => reply.body.clone(),
    }
}

fn answer(verb: &str, fetch: &Fetch) -> Vec<String> {
    let said = words(fetch);
    let reason = summary(&said)
        .map(|reason| format!(": {reason}"))
        .unwrap_or_default();
    let outcome = match fetch.reply() {
        Some(reply) => format!("HTTP {}", reply.status),
        None => fetch.outcome.to_string(),
    };
    let mut lines = vec![format!("{verb} {}: {outcome}{reason}", fetch.address)];
    lines.extend(correlation_ids(&said));
    lines
}
