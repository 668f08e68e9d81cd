//! The server wants a credential that was not sent.

use super::{access::lacks_scope, misnamed, record::with_refusal};
use crate::{
    base::{Layer, wording},
    clients::Field,
    config::advice,
    evidence::{
        Source,
        oauth::{Chain, Credential, Refusal},
    },
    policy::login,
    rules::{Attempt, Finding, Findings, View},
    target::{Change, Remote, RemoteChange},
};

rules! {
    /// The server wants an OAuth login, and no link that was checked on the way to its login page
    /// is broken. Your client keeps its token in a store of its own, which mcptriage does not read.
    ///
    /// Run the check again with `--login`, or give a token with `--bearer-env`.
    LOGIN_REQUIRED = "login-required", Auth, "The server needs a login",
        spec!("basic/authorization"),
        owner: User, supersedes: [auth::refused::RULES, auth::access::RULES];

    /// The server asks for a key or a token, and none was sent, or it was sent in another header
    /// than the one that the server reads. Some servers let anyone connect and list tools, and ask
    /// only when a tool is called.
    ///
    /// Send the credential through the client's setting for headers, or for a local server, its
    /// environment.
    CREDENTIAL_MISSING = "credential-missing", Auth, "No credential was sent",
        spec!("basic/authorization"),
        owner: User, supersedes: [auth::refused::RULES, auth::access::RULES];
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let refusal = Refusal::find(view);
    let chain = view.oauth.chain.as_ref();
    let finding = match (login::required(view), &refusal) {
        (Some(chain), _) => Some(login_required(chain, refusal.as_ref(), view)),
        (None, Some(refusal)) => missing(refusal, view, found),
        (None, None) => chain.and_then(|chain| without_refusal(chain, view)),
    };
    let Some(finding) = finding else { return };
    match &refusal {
        Some(refusal) => found.push(with_refusal(finding, refusal, view)),
        None => found.push(finding),
    }
}

fn login_required(chain: &Chain, refusal: Option<&Refusal>, view: &View) -> Finding {
    let finding = LOGIN_REQUIRED.stop(format!(
        "the server needs a login{}",
        refusal.map_or("", when)
    ));
    let unchecked = login::unchecked_hosts(chain, view);
    let is_asked = view
        .target
        .remote()
        .is_some_and(|remote| remote.login.is_some());
    let mut flags = Vec::new();
    if !is_asked {
        flags.push("--login");
    }
    for host in &unchecked {
        flags.extend(["--allow-host", host]);
    }
    let has_client = view.target.remote().is_some_and(Remote::has_oauth_client);
    let by_hand = !has_client
        && chain
            .issuer_metadata()
            .is_some_and(|metadata| metadata.text("registration_endpoint").is_none());
    let login = if by_hand {
        "`--login --client-id ID`"
    } else {
        "`--login`"
    };
    let source = if chain.is_from_entry {
        "the entry"
    } else {
        "the OAuth metadata"
    };
    let (state, fix) = match (chain.issuer_metadata(), &chain.issuer) {
        (Some(_), Some(issuer)) if unchecked.is_empty() => (
            format!("{source} leads to `{issuer}`, and no link is broken"),
            format!("Log in with {login}, or give a token with `--bearer-env VAR`"),
        ),
        _ => {
            let left = left_unchecked(chain);
            let hosts = wording::list(&unchecked);
            (
                format!("not checked, for want of permission to contact {hosts}: {left}"),
                format!(
                    "Allow {hosts} and log in with {login}, or give a token with `--bearer-env VAR`"
                ),
            )
        }
    };
    finding.evidence(state).fix(fix).lifted_by(flags)
}

/// The links of `chain` that were not reached, in words.
fn left_unchecked(chain: &Chain) -> &'static str {
    match (chain.resource_metadata(), chain.issuer_metadata()) {
        (_, Some(_)) => "the login itself",
        (Some(_), None) => {
            "the authorization server's metadata: its issuer, endpoints, PKCE and registration"
        }
        (None, None) => "the resource metadata and the authorization server's",
    }
}

/// What there is to say of a server that refused nothing.
fn without_refusal(chain: &Chain, view: &View) -> Option<Finding> {
    if login::is_the_way_forward(view) {
        return Some(
            LOGIN_REQUIRED
                .note("no login was made: the server asks for none and has no OAuth metadata"),
        );
    }
    let metadata = chain.resource_metadata()?;
    if !login::lists_nothing_anonymously(view) {
        return None;
    }
    let finding = LOGIN_REQUIRED
        .warning("the server lists no tools without a login, and does not ask for one")
        .evidence(format!(
            "it publishes OAuth metadata at {}",
            metadata.address
        ))
        .fix(
            "Log in with `--login`. Clients offer a login only after a 401, so the server should \
             answer with one",
        );
    Some(finding.lifted_by(["--login"]))
}

fn missing(refusal: &Refusal, view: &View, found: &mut Findings) -> Option<Finding> {
    let given = Credential::all(&view.target);
    let header = named_header(refusal);
    if let Some(sent) = given.first() {
        let header = header?;
        if !says_absent(refusal) || given.iter().any(|given| is_in_header(given, header)) {
            return None;
        }
        return Some(misplaced(sent, header, refusal, view, found));
    }
    if lacks_scope(refusal) {
        return None;
    }
    if refusal.is_in_band() && (refusal.is_call() || refusal.status.is_none()) {
        return servers_own(refusal, view);
    }
    let is_recorded = refusal.exchange.run.source == Source::Recording;
    match refusal.status {
        Some(401) if is_recorded && refusal.param("resource_metadata").is_some() => {
            let finding = LOGIN_REQUIRED
                .error("the server asks for a login, and the client never came back with a token")
                .fix(
                    "Log in from the client. If it offers no login, `mcptriage check` shows \
                     what is in the way",
                );
            Some(finding)
        }
        Some(403) if !asks_for_credential(refusal) && header.is_none() => None,
        _ => Some(not_sent(refusal, header, view)),
    }
}

fn says_absent(refusal: &Refusal) -> bool {
    refusal.says(&[
        "missing",
        "required",
        "requires",
        "not set",
        "not provided",
        "not configured",
    ])
}

fn asks_for_credential(refusal: &Refusal) -> bool {
    let words = [
        "key",
        "apikey",
        "token",
        "authentication",
        "authenticated",
        "unauthenticated",
        "unauthorized",
        "credentials",
    ];
    refusal.challenge.is_some() || refusal.says(&words)
}

fn is_in_header(credential: &Credential, name: &str) -> bool {
    let header = credential.header();
    header.is_some_and(|header| header.eq_ignore_ascii_case(name))
}

/// The credential is the server's own, so only the wording tells an absent one from a refused one.
fn servers_own(refusal: &Refusal, view: &View) -> Option<Finding> {
    if !says_absent(refusal) {
        return None;
    }
    let field = if view.target.remote().is_some() {
        Field::Headers
    } else {
        Field::Env
    };
    let shared = advice::if_shared(view.config.as_ref(), field, "TOKEN");
    let message = format!(
        "the server says that it lacks a credential{}",
        when(refusal)
    );
    let fix = format!(
        "Give the server the key or token that its documentation names, in its environment or a \
         header{shared}"
    );
    Some(CREDENTIAL_MISSING.error(message).fix(fix))
}

fn not_sent(refusal: &Refusal, header: Option<&str>, view: &View) -> Finding {
    let scheme = refusal
        .challenge
        .as_ref()
        .filter(|challenge| !challenge.is_bearer())
        .map(|challenge| challenge.scheme.as_str());
    let custom_header = header.filter(|name| !name.eq_ignore_ascii_case("authorization"));
    let (wanted, option) = match (custom_header, scheme) {
        (Some(name), _) => (
            format!("the `{name}` header"),
            format!("--header-env {name}=VAR"),
        ),
        (_, Some(scheme)) => (
            format!("`{scheme}` authentication"),
            "--header-env Authorization=VAR".to_owned(),
        ),
        _ => ("a credential".to_owned(), "--bearer-env VAR".to_owned()),
    };
    let shared = advice::if_shared(view.config.as_ref(), Field::Headers, "TOKEN");
    let mut fix = format!(
        "Send it in the client's setting for headers{shared}. To test it here, add `{option}`"
    );
    if refusal.says(&["missing authentication token"]) {
        fix += ". Check the URL's path too: AWS API Gateway gives this answer for a route that \
                does not exist";
    }
    let message = format!(
        "the server asks for {wanted}{}, and none was sent",
        when(refusal)
    );
    let finding = misnamed::with_fix(CREDENTIAL_MISSING.error(message).fix(fix), view);
    if view.oauth.chain.as_ref().is_some_and(Chain::is_absent) {
        return finding.evidence("it publishes no OAuth metadata, so clients cannot offer a login");
    }
    finding
}

/// A credential that was sent, but not in the header that the server misses.
fn misplaced(
    sent: &Credential,
    header: &str,
    refusal: &Refusal,
    view: &View,
    found: &mut Findings,
) -> Finding {
    let is_authorization = header.eq_ignore_ascii_case("authorization");
    let value = if is_authorization {
        format!("Bearer {}", sent.token())
    } else {
        sent.token().to_owned()
    };
    // A cookie, or one of several credentials, may be meant for a gateway alone, so it is never
    // moved.
    let is_movable = Credential::all(&view.target).len() == 1 && !is_in_header(sent, "cookie");
    let moved = if is_movable && !refusal.is_call() {
        let name = header.to_owned();
        Some(Change::Remote(RemoteChange::Header { name, value }))
    } else {
        None
    };
    let finding = CREDENTIAL_MISSING.error(format!(
        "the server reads the `{header}` header, which was not sent"
    ));
    let form = if is_authorization {
        ", after `Bearer`"
    } else {
        ""
    };
    match view.attempt(moved, Layer::Auth) {
        Attempt::Worked(change) => {
            let fix = format!(
                "Move the credential from {} to the `{header}` header{form}",
                sent.place
            );
            return finding.fix(fix).change(change);
        }
        Attempt::Untried(change) => found.propose(&CREDENTIAL_MISSING, change),
        Attempt::NoneWorked => {}
    }
    finding.fix(format!(
        "Send the credential that the server asks for in the `{header}` header{form}"
    ))
}

/// The header that the server's explanation names.
fn named_header<'a>(refusal: &'a Refusal) -> Option<&'a str> {
    let words = refusal
        .words()
        .flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-'));
    let says_header = refusal.says(&["header", "headers"]);
    words.filter(|word| word.len() <= 40).find(|word| {
        let lower = word.to_ascii_lowercase();
        let is_custom = ["-key", "-token", "-secret", "-auth"]
            .iter()
            .any(|end| lower.ends_with(end));
        is_custom && (says_header || lower.starts_with("x-"))
            || says_header && lower == "authorization"
    })
}

/// The words to add when the server let the client in and refused only the call.
pub(super) fn when(refusal: &Refusal) -> &'static str {
    if refusal.is_call() {
        " when a tool is called"
    } else {
        ""
    }
}
