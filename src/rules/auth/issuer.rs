//! What the authorization server's metadata says.

use super::{
    chain_to_judge,
    resource::{METADATA_INVALID, lacks},
};
use crate::{
    engine::oauth::{Flow, Login},
    evidence::oauth::Document,
    rules::{Finding, Findings, Severity, View},
};

rules! {
    /// The authorization server calls itself by another name than the one that the MCP server lists, in its
    /// metadata or in the `iss` of its redirect. Clients compare the two letter by letter, so a trailing slash is
    /// enough. Older clients did not compare, so the login may still work in some.
    ///
    /// Make `authorization_servers`, `issuer` and `iss` the same string.
    ISSUER_MISMATCH = "oauth-issuer-mismatch", Auth, "The authorization server's name does not match",
        "https://www.rfc-editor.org/rfc/rfc8414#section-3.3";

    /// The authorization server does not advertise PKCE with `S256`. Since 2025-11-25, clients must refuse to log
    /// in then, even where the provider supports it without saying so.
    ///
    /// Add `"code_challenge_methods_supported": ["S256"]` to its metadata, provided that it is implemented.
    NO_PKCE = "oauth-no-pkce", Auth, "The authorization server does not advertise PKCE",
        spec!("basic/authorization/security-considerations");

    /// A client needs a client id before it can open the login page, and this authorization server gives none out:
    /// it has no registration endpoint, or refuses to register. Clients fail before a browser opens.
    ///
    /// Register an application with the provider by hand, and put its id into the client's OAuth settings.
    NO_REGISTRATION = "oauth-no-registration", Auth, "Clients cannot register themselves",
        spec!("basic/authorization/client-registration");
}

pub const REGISTER_BY_HAND: &str =
    "Register an application with the provider, and give its id to the client. Here, that is `--client-id ID`";

pub fn check(view: &View, found: &mut Findings) {
    let Some(chain) = chain_to_judge(view, found) else { return };
    let (Some(issuer), Some(metadata)) = (&chain.issuer, chain.issuer_metadata()) else { return };
    let login = view.target.remote().and_then(|remote| remote.login.as_ref());
    // Before 2025-06-18 nothing named the issuer, and PKCE did not have to be advertised.
    let severity = if chain.resource_metadata().is_some() { Severity::Error } else { Severity::Warning };
    let named = match metadata.text("issuer") {
        Some(named) => named,
        None => return found.push(lacks(metadata, "issuer", &format!("\"{issuer}\""))),
    };
    if named != issuer && severity == Severity::Error {
        // Clients discard such a document, so the rest of it is not judged.
        let lines = chain.resource_metadata().map(|resource| resource.quote("authorization_servers"));
        return found.push(mismatch(issuer, named).evidence_lines(lines).evidence(metadata.quote("issuer")));
    }
    if metadata.text("token_endpoint").is_none() {
        found.push(lacks(metadata, "token_endpoint", "the URL at which tokens are issued"));
    }
    if login.is_none_or(|login| matches!(login.flow, Flow::Browser { .. })) {
        found.extend(code_flow(metadata));
        found.extend(pkce(metadata, severity));
        found.extend(registration(metadata, login));
    }
}

fn mismatch(listed: &str, named: &str) -> Finding {
    let message = format!("the server lists the issuer `{listed}`, which calls itself `{named}`");
    let copy = format!("List exactly `{named}` in `authorization_servers`, or make the provider's `issuer` `{listed}`");
    let finding = if listed.trim_end_matches('/') == named.trim_end_matches('/') {
        ISSUER_MISMATCH.error(format!("{message}: they differ by a trailing slash")).fix(copy)
    } else if named.contains('{') {
        ISSUER_MISMATCH
            .error(message)
            .fix("List one tenant's own issuer in `authorization_servers`, not the shared one")
    } else {
        ISSUER_MISMATCH.error(message).fix(copy)
    };
    finding.blocking()
}

fn code_flow(metadata: Document) -> Option<Finding> {
    let needs = [("response_types_supported", "code"), ("grant_types_supported", "authorization_code")];
    let Some((field, item)) = needs.into_iter().find(|(field, item)| metadata.lists(field, item) == Some(false)) else {
        let absent = metadata.text("authorization_endpoint").is_none();
        return absent.then(|| lacks(metadata, "authorization_endpoint", "the URL of the login page"));
    };
    let machine = match metadata.lists("grant_types_supported", "client_credentials") {
        Some(true) => ". A machine can log in as it is, with `--login --client-credentials`",
        _ => "",
    };
    let finding = METADATA_INVALID.error("the authorization server does not offer the login that MCP clients use");
    let fix = format!("Enable the authorization code flow, and list `{item}` in `{field}`{machine}");
    Some(finding.evidence(metadata.quote(field)).fix(fix).blocking())
}

fn pkce(metadata: Document, when_absent: Severity) -> Option<Finding> {
    const FIELD: &str = "code_challenge_methods_supported";
    let severity = match metadata.lists(FIELD, "S256") {
        Some(true) => return None,
        // With no login page, PKCE has nothing to protect.
        _ if metadata.text("authorization_endpoint").is_none() => return None,
        Some(false) => Severity::Error,
        None => when_absent,
    };
    let finding = NO_PKCE
        .finding(severity, "the authorization server does not advertise PKCE with `S256`, so clients refuse to log in")
        .evidence(metadata.quote(FIELD))
        .fix(format!("Add `\"{FIELD}\": [\"S256\"]` to its metadata, provided that it implements that method"));
    Some(if finding.is_cause() { finding.blocking() } else { finding })
}

fn registration(metadata: Document, login: Option<&Login>) -> Option<Finding> {
    if metadata.text("registration_endpoint").is_some() || login.is_some_and(|login| login.client.is_some()) {
        return None;
    }
    let takes_documents = metadata.json["client_id_metadata_document_supported"] == true;
    let (message, fix, usual) = if takes_documents {
        let fix = "Use a client that has such a document, or a client id. Here, give either with `--client-id`";
        (
            "the authorization server admits only registered clients and those with a metadata document",
            fix,
            Severity::Note,
        )
    } else {
        ("the authorization server does not let clients register themselves", REGISTER_BY_HAND, Severity::Warning)
    };
    let finding = if login.is_some() {
        NO_REGISTRATION.error(message).blocking()
    } else {
        NO_REGISTRATION.finding(usual, message)
    };
    Some(finding.evidence(metadata.quote("registration_endpoint")).fix(fix))
}
