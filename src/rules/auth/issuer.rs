//! What the authorization server's metadata says.

use super::resource::{METADATA_INVALID, lacks};
use crate::{
    evidence::oauth::Document,
    policy::login::{BrokenLink, broken_links, chain_in_use},
    rules::{Finding, Findings, Owner, Severity, View},
};

rules! {
    /// The authorization server calls itself by another name than the one that the MCP server
    /// lists, in its metadata or in the `iss` of its redirect. Clients compare the two letter by
    /// letter, so a trailing slash is enough. Only one that the listed name has, and the provider's
    /// own lacks, is let through by the TypeScript SDKs, and is a warning.
    ///
    /// Make `authorization_servers`, `issuer` and `iss` the same string.
    ISSUER_MISMATCH = "oauth-issuer-mismatch", Auth,
        "The authorization server's name does not match",
        "https://www.rfc-editor.org/rfc/rfc8414#section-3.3",
        owner: IdentityProvider, supersedes: [auth::REFUSALS];

    /// The authorization server does not advertise PKCE with `S256`. Since 2025-11-25, clients must
    /// refuse to log in then. The TypeScript and Rust SDKs refuse only a list that lacks it, so with
    /// no list at all, as at Entra and Cognito, this is a warning and `--login` goes on.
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
    let Some(metadata) = chain.issuer_metadata() else {
        return;
    };
    for link in broken_links(chain, view) {
        match link {
            // Clients discard such a document, so the rest of it is not judged.
            BrokenLink::MissingField(metadata, field @ "issuer") => {
                let value = match &chain.issuer {
                    Some(issuer) => format!("\"{issuer}\""),
                    None => "the authorization server's own URL".to_owned(),
                };
                return found.push(lacks(metadata, field, &value));
            }
            BrokenLink::NotEntrysIssuer(metadata) => {
                let finding = ISSUER_MISMATCH
                    .error("the server leads to another authorization server than the entry names")
                    .owned_by(Owner::User)
                    .evidence(metadata.quote("issuer"))
                    .fix("If you trust that authorization server, make it the entry's issuer");
                return found.push(finding);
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
            BrokenLink::NoCodeFlow(metadata) => {
                found.push(no_code_flow(metadata, "response_types_supported", "code"));
            }
            BrokenLink::NoPkce(metadata) => {
                found.push(no_pkce(metadata, "clients refuse to log in"))
            }
            BrokenLink::NoRegistration(metadata) => {
                found.push(Finding {
                    severity: Severity::Error,
                    ..no_registration(metadata)
                });
            }
            _ => {}
        }
    }
    let needs_registration = view
        .target
        .remote()
        .is_some_and(|remote| remote.login.is_none() && !remote.has_oauth_client());
    if needs_registration && metadata.text("registration_endpoint").is_none() {
        found.push(no_registration(metadata));
    }
}

fn mismatch(listed: &str, named: &str) -> Finding {
    let mut message =
        format!("the server lists the issuer `{listed}`, which calls itself `{named}`");
    if listed.trim_end_matches('/') == named.trim_end_matches('/') {
        message += ": they differ by a trailing slash";
    }
    ISSUER_MISMATCH
        .error(message)
        .fix(respelling(listed, named))
}

/// How to make the two names of an issuer one.
pub(super) fn respelling(listed: &str, named: &str) -> String {
    if named.contains('{') {
        return "List one tenant's own issuer in `authorization_servers`, not the shared one"
            .to_owned();
    }
    format!(
        "List exactly `{named}` in `authorization_servers`, or make the provider's `issuer` \
         `{listed}`"
    )
}

pub(super) fn no_code_flow(metadata: Document, field: &str, item: &str) -> Finding {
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

pub(super) fn no_pkce(metadata: Document, consequence: &str) -> Finding {
    NO_PKCE
        .error(format!(
            "the authorization server does not advertise PKCE with `S256`, so {consequence}"
        ))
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
