//! What some clients refuse in OAuth's documents, and others put up with.

use super::{
    issuer::{ISSUER_MISMATCH, no_code_flow, no_pkce, respelling},
    links::{METADATA_MISSING, wrong_pointer},
    resource::METADATA_INVALID,
};
use crate::{
    base::wording,
    clients::PROFILES,
    evidence::oauth::{Chain, DocumentKind},
    mcp::{Sdks, shape::Breaches},
    policy::login::{Flaw, FlawKind, chain_in_use, fails_for_client, flaws_of},
    rules::{Finding, Findings, Owner, Rule, Severity, View},
};

rules! {
    /// The answer to a registration or to a token request has a member of the wrong type, or lacks
    /// one. The SDKs then fail with a validation error, although the provider logs a success. The
    /// usual cause is `null` for a member that should be left out.
    ///
    /// Change the member that the finding names.
    REPLY_INVALID = "oauth-reply-invalid", Auth, "The authorization server's answer is misshapen",
        "https://www.rfc-editor.org/rfc/rfc6749#section-5.1",
        owner: IdentityProvider, supersedes: [auth::REFUSALS];
}

const AT_THE_ORIGIN: &str =
    "clients that then look for the authorization server at the server's origin find it";

pub(crate) fn check(view: &View, found: &mut Findings) {
    if let Some(chain) = chain_in_use(view) {
        for flaw in flaws_of(chain, view) {
            found.push(Finding {
                severity: severity(flaw.stops, view),
                ..describe(&flaw, chain, view)
            });
        }
    }
    for (kind, breaches) in view.oauth.login.iter().flat_map(|login| &login.misshapen) {
        found.push(Finding {
            severity: severity(breaches.refused_by(), view),
            ..misshapen(&REPLY_INVALID, *kind, breaches, view)
                .evidence("the request succeeded, and this check went on with the answer")
        });
    }
}

fn severity(stops: Sdks, view: &View) -> Severity {
    if fails_for_client(stops, view) {
        Severity::Error
    } else {
        Severity::Warning
    }
}

fn describe(flaw: &Flaw, chain: &Chain, view: &View) -> Finding {
    let who = flaw.stops.describe();
    match &flaw.kind {
        FlawKind::Misshapen(document, kind, breaches) => {
            let finding = misshapen(&METADATA_INVALID, *kind, breaches, view)
                .evidence(format!("the document is at {}", document.address));
            match kind {
                DocumentKind::Resource if flaw.stops.is_empty() => finding.evidence(AT_THE_ORIGIN),
                DocumentKind::Resource => finding.evidence(
                    "clients discard it, and look for the authorization server at the server's \
                     origin",
                ),
                _ => finding.owned_by(Owner::IdentityProvider),
            }
        }
        FlawKind::WrongPointer(pointer) => wrong_pointer(chain, pointer).evidence(AT_THE_ORIGIN),
        FlawKind::NoIssuerListed(metadata) => METADATA_INVALID
            .warning(
                "the resource metadata lists no authorization server, so only clients that fall \
                 back to 2025-03-26 can log in",
            )
            .evidence(metadata.quote("authorization_servers"))
            .evidence(AT_THE_ORIGIN)
            .fix("Set `authorization_servers` to a list that holds the issuer's URL"),
        FlawKind::InTheWay(fetch) => METADATA_MISSING
            .warning(format!(
                "the first place for the authorization server's metadata answers with something \
                 else, at which {who} will give up"
            ))
            .owned_by(Owner::IdentityProvider)
            .evidence(format!("GET {}: {}", fetch.address, fetch.outcome))
            .fix(format!(
                "Answer {} with the metadata, or with 404",
                fetch.address
            )),
        FlawKind::IssuerSpelling { expected, named } => {
            let difference = if expected.strip_suffix('/') == Some(named) {
                ": they differ by a trailing slash"
            } else {
                ""
            };
            let exact = PROFILES
                .iter()
                .filter(|client| client.web.oauth.needs_exact_issuer);
            let who = wording::list(exact.map(|client| client.name).chain([who.as_str()]));
            let finding = ISSUER_MISMATCH.warning(format!(
                "clients expect the issuer `{expected}`, which calls itself `{named}`{difference}, \
                 and {who} will refuse it"
            ));
            finding
                .evidence_lines(
                    chain
                        .issuer_metadata()
                        .map(|metadata| metadata.quote("issuer")),
                )
                .fix(respelling(expected, named))
        }
        FlawKind::PkceUnlisted(metadata) => no_pkce(
            *metadata,
            "clients that keep to the specification refuse to log in, while the TypeScript and \
             Rust SDKs try it",
        ),
        FlawKind::CodeGrantUnlisted(metadata) => {
            no_code_flow(*metadata, "grant_types_supported", "authorization_code")
        }
    }
}

/// The message has the breach that matters most to the client, and the fix has them all.
fn misshapen(rule: &'static Rule, kind: DocumentKind, breaches: &Breaches, view: &View) -> Finding {
    let mut breaches: Vec<_> = breaches.iter().collect();
    breaches.sort_by_key(|breach| !fails_for_client(breach.refused_by, view));
    let mut lines = breaches.iter().map(|breach| {
        format!(
            "{breach}, which {} will refuse",
            breach.refused_by.describe()
        )
    });
    let first = lines.next().unwrap_or_default();
    let fixes = wording::list(breaches.iter().map(|breach| breach.fix()));
    rule.warning(format!("in {}, {first}", kind.name()))
        .evidence_lines(lines)
        .fix(format!("In {}, {fixes}", kind.name()))
}
