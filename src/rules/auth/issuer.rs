//! What the authorization server's metadata says.

use super::resource::{METADATA_INVALID, lacks};
use crate::{
    evidence::oauth::{Chain, Document},
    policy::login::{BrokenLink, broken_links, chain_in_use},
    rules::{Finding, Findings, Severity, View},
    target::{Flow, Login},
};

rules! {
    /// The authorization server calls itself by another name than the one that the MCP server
    /// lists, in its metadata or in the `iss` of its redirect. Clients compare the two letter by
    /// letter, so a trailing slash is enough. Older clients did not compare, so the login may still
    /// work in some.
    ///
    /// Make `authorization_servers`, `issuer` and `iss` the same string.
    ISSUER_MISMATCH = "oauth-issuer-mismatch", Auth,
        "The authorization server's name does not match",
        "https://www.rfc-editor.org/rfc/rfc8414#section-3.3",
        owner: IdentityProvider, supersedes: [auth::REFUSALS];

    /// The authorization server does not advertise PKCE with `S256`. Since 2025-11-25, clients must
    /// refuse to log in then, even where the provider supports it without saying so.
    ///
    /// Add `"code_challenge_methods_supported": ["S256"]` to its metadata, provided that it is
    /// implemented.
    NO_PKCE = "oauth-no-pkce", Auth, "The authorization server does not advertise PKCE",
        spec!("basic/authorization/security-considerations"),
        owner: IdentityProvider, supersedes: [auth::REFUSALS];

    /// A client needs a client id before it can open the login page, and this authorization server
    /// gives none out: it has no registration endpoint, or refuses to register. Clients fail before
    /// a browser opens.
    ///
    /// Register an application with the provider by hand, and put its id into the client's OAuth
    /// settings.
    NO_REGISTRATION = "oauth-no-registration", Auth, "Clients cannot register themselves",
        spec!("basic/authorization/client-registration"),
        owner: IdentityProvider, supersedes: [auth::REFUSALS];
}

const PKCE_METHODS: &str = "code_challenge_methods_supported";

pub(crate) const REGISTER_BY_HAND: &str = "Register an application with the provider, and give its \
    id to the client. Here, that is `--client-id ID`";

pub(crate) fn check(view: &View, found: &mut Findings) {
    let Some(chain) = chain_in_use(view) else {
        return;
    };
    let Some((issuer, metadata)) = chain.issuer.as_ref().zip(chain.issuer_metadata()) else {
        return;
    };
    for link in broken_links(chain, view) {
        match link {
            // Clients discard such a document, so the rest of it is not judged.
            BrokenLink::MissingField(metadata, field @ "issuer") => {
                return found.push(lacks(metadata, field, &format!("\"{issuer}\"")));
            }
            BrokenLink::OtherIssuer {
                metadata,
                listed,
                named,
            } => {
                let lines = chain
                    .resource_metadata()
                    .map(|resource| resource.quote("authorization_servers"));
                let finding = mismatch(listed, named)
                    .evidence_lines(lines)
                    .evidence(metadata.quote("issuer"));
                return found.push(finding);
            }
            BrokenLink::MissingField(metadata, field @ "token_endpoint") => {
                found.push(lacks(metadata, field, "the URL at which tokens are issued"));
            }
            BrokenLink::MissingField(metadata, field @ "authorization_endpoint") => {
                found.push(lacks(metadata, field, "the URL of the login page"));
            }
            BrokenLink::NoCodeFlow {
                metadata,
                field,
                item,
            } => found.push(no_code_flow(metadata, field, item)),
            BrokenLink::NoPkce(metadata) => found.push(no_pkce(metadata, Severity::Error)),
            BrokenLink::NoRegistration(metadata) => {
                found.push(Finding {
                    severity: Severity::Error,
                    ..no_registration(metadata)
                });
            }
            _ => {}
        }
    }
    let remote = view.target.remote();
    let login = remote.and_then(|remote| remote.login.as_ref());
    found.extend(hazards(chain, metadata, login));
}

/// What keeps some clients from logging in, but not this check.
fn hazards(chain: &Chain, metadata: Document, login: Option<&Login>) -> Vec<Finding> {
    let mut findings = Vec::new();
    if login.is_some_and(|login| matches!(login.flow, Flow::ClientCredentials)) {
        return findings;
    }
    let has_login_page = metadata.text("authorization_endpoint").is_some();
    if has_login_page
        && chain.resource_metadata().is_none()
        && metadata.list(PKCE_METHODS).is_none()
    {
        findings.push(no_pkce(metadata, Severity::Warning));
    }
    if login.is_none() && metadata.text("registration_endpoint").is_none() {
        findings.push(no_registration(metadata));
    }
    findings
}

fn mismatch(listed: &str, named: &str) -> Finding {
    let message = format!("the server lists the issuer `{listed}`, which calls itself `{named}`");
    let copy = format!(
        "List exactly `{named}` in `authorization_servers`, or make the provider's `issuer` \
         `{listed}`"
    );
    if listed.trim_end_matches('/') == named.trim_end_matches('/') {
        ISSUER_MISMATCH
            .error(format!("{message}: they differ by a trailing slash"))
            .fix(copy)
    } else if named.contains('{') {
        ISSUER_MISMATCH
            .error(message)
            .fix("List one tenant's own issuer in `authorization_servers`, not the shared one")
    } else {
        ISSUER_MISMATCH.error(message).fix(copy)
    }
}

fn no_code_flow(metadata: Document, field: &str, item: &str) -> Finding {
    let machine = match metadata.lists("grant_types_supported", "client_credentials") {
        Some(true) => ". A machine can log in as it is, with `--login --client-credentials`",
        _ => "",
    };
    let finding = METADATA_INVALID
        .error("the authorization server does not offer the login that MCP clients use");
    let fix =
        format!("Enable the authorization code flow, and list `{item}` in `{field}`{machine}");
    finding.evidence(metadata.quote(field)).fix(fix)
}

fn no_pkce(metadata: Document, severity: Severity) -> Finding {
    NO_PKCE
        .finding(
            severity,
            "the authorization server does not advertise PKCE with `S256`, so clients refuse to \
             log in",
        )
        .evidence(metadata.quote(PKCE_METHODS))
        .fix(format!(
            "Add `\"{PKCE_METHODS}\": [\"S256\"]` to its metadata, provided that it implements \
             that method"
        ))
}

fn no_registration(metadata: Document) -> Finding {
    let finding = if metadata.json["client_id_metadata_document_supported"] == true {
        NO_REGISTRATION
            .note(
                "the authorization server admits only registered clients and those with a metadata \
                 document",
            )
            .fix(
                "Use a client that has such a document, or a client id. Here, give either with \
                 `--client-id`",
            )
    } else {
        NO_REGISTRATION
            .warning("the authorization server does not let clients register themselves")
            .fix(REGISTER_BY_HAND)
    };
    finding.evidence(metadata.quote("registration_endpoint"))
}
