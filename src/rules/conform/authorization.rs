//! How a protected server refuses, and the OAuth metadata that its refusal leads to.

use url::Url;

use super::{
    case::Case,
    check::{
        JUL_2026, JUN_2025, Judgement, Level::*, MAR_2025, MODERN, NOV_2025, Unmet, all_of,
        applies_if, none_of, verdict,
    },
};
use crate::{
    evidence::{
        conform::Probe,
        oauth::{
            Chain, Challenge, Document, DocumentKind, Fetch, FetchOutcome, Refusal, Unusable,
            address::canonical,
        },
    },
    policy::login::covers,
    target::is_loopback,
};

const AUTHORIZATION: &str = spec!("basic/authorization");
const DISCOVERY: &str = spec!("basic/authorization/authorization-server-discovery");
const SECURITY: &str = spec!("basic/authorization/security-considerations");

checks! {
    /// A server that takes bearer tokens is sent a handshake with none, and one with an invented
    /// token.
    AUTH_401 = "spec-auth-401", Auth, "A missing or invalid token gets HTTP 401",
        Must, MAR_2025..=JUL_2026, AUTHORIZATION, auth_401,
        "Answer 401 with a `WWW-Authenticate` header. A 403 is for a valid token with too little \
         scope.",
        owner: Server;

    /// The challenge's `resource_metadata` leads to the protected resource metadata. From
    /// 2025-11-25, a well-known place will do in its stead.
    PRM_FOUND = "spec-prm-found", Auth, "The protected resource metadata can be found",
        Must, JUN_2025..=JUL_2026, DISCOVERY, prm_found,
        "Serve it at `/.well-known/oauth-protected-resource`, and name that in the challenge's \
         `resource_metadata`.",
        owner: Server, supersedes: [auth::links::METADATA_MISSING];

    /// Its `resource` is the server's URL, and it lists an authorization server. A `resource` that
    /// is only the origin or a parent path is a warning. Each member has its type.
    PRM_CONTENT = "spec-prm-content", Auth, "The resource metadata names this server and an issuer",
        Must, JUN_2025..=JUL_2026, DISCOVERY, prm_content,
        "Set `resource` to the server's public URL, and list the issuer in \
         `authorization_servers`. Leave out a member that has no value.",
        owner: Server,
        supersedes: [auth::resource::RESOURCE_MISMATCH, auth::resource::METADATA_INVALID];

    /// The first issuer that is listed serves its metadata at a well-known place, under exactly
    /// that name, with each member that is required, and each of its type.
    AS_METADATA = "spec-as-metadata", Auth,
        "The authorization server's metadata can be found, and has its name",
        MustSince(JUN_2025), MAR_2025..=JUL_2026, DISCOVERY, as_metadata,
        "Serve it at `/.well-known/oauth-authorization-server`, with an `issuer` that is spelt as \
         it is listed. Leave out a member that has no value.",
        owner: IdentityProvider,
        supersedes: [
            auth::issuer::ISSUER_MISMATCH,
            auth::links::METADATA_MISSING,
            auth::resource::METADATA_INVALID
        ];

    /// The issuer and each endpoint in its metadata are looked at. Plain HTTP on loopback is only a
    /// warning.
    AS_HTTPS = "spec-as-https", Auth, "The authorization server's endpoints use HTTPS",
        Must, MAR_2025..=JUL_2026, SECURITY, as_https,
        "Serve and publish each endpoint under `https://`.",
        owner: IdentityProvider, supersedes: [auth::links::BAD_ADDRESS];

    /// Clients have to refuse to log in unless `code_challenge_methods_supported` lists `S256`.
    AS_PKCE = "spec-as-pkce", Auth, "The authorization server advertises PKCE with `S256`",
        Must, NOV_2025..=JUL_2026, SECURITY,
        |case| advertises(case, "code_challenge_methods_supported", lists_s256),
        "Add `\"code_challenge_methods_supported\": [\"S256\"]` to its metadata, provided that it \
         is implemented.",
        owner: IdentityProvider, supersedes: [auth::issuer::NO_PKCE];

    /// A client with a metadata document of its own then needs no registration.
    AS_CIMD = "spec-as-cimd", Auth, "The authorization server accepts client ID metadata documents",
        Should, NOV_2025..=JUL_2026, spec!("basic/authorization/client-registration"),
        |case| advertises(case, "client_id_metadata_document_supported", is_true),
        "Enable them, and add `\"client_id_metadata_document_supported\": true` to its metadata.",
        owner: IdentityProvider;

    /// The metadata is looked at for a `registration_endpoint`. Nothing is registered.
    AS_DCR = "spec-as-dcr", Auth, "The authorization server lets clients register themselves",
        Should, MAR_2025..=JUN_2025, spec!("2025-06-18", "basic/authorization"),
        |case| advertises(case, "registration_endpoint", has_text),
        "Enable dynamic client registration, and publish its `registration_endpoint`.",
        owner: IdentityProvider;

    /// With `iss` in the redirect (RFC 9207), a client can tell which server a code came from.
    AS_ISS = "spec-as-iss", Auth, "The authorization server names itself in its redirects",
        Should, MODERN, AUTHORIZATION,
        |case| advertises(case, "authorization_response_iss_parameter_supported", is_true),
        "Send `iss`, and add `\"authorization_response_iss_parameter_supported\": true` to its \
         metadata.",
        owner: IdentityProvider;

    /// Without it, clients ask for every scope that the metadata lists.
    SCOPE_HINT = "spec-scope-hint", Auth, "The challenge says which `scope` is needed",
        Should, NOV_2025..=JUL_2026, AUTHORIZATION, scope_hint,
        "Add `scope=\"...\"` to the `WWW-Authenticate` header.",
        owner: Server;

    /// The challenge's `scope` and the metadata's `scopes_supported` are looked at. A refresh token
    /// is the client's affair, and nothing that the resource needs.
    SCOPE_OFFLINE = "spec-scope-offline", Auth, "The server does not ask for `offline_access`",
        Should, MODERN, AUTHORIZATION, scope_offline,
        "Remove `offline_access` from the challenge and from `scopes_supported`.",
        owner: Server;
}

/// The status and the challenge with which a request without a credential was refused.
fn refusal(case: &Case) -> Result<(u16, Option<Challenge>), Unmet> {
    case.over_http()?;
    let (status, challenge) = if case.has_credential() {
        let trace = &case.sent(Probe::Anonymous)?.trace;
        let challenge = trace
            .headers
            .and_then(|headers| Challenge::read(headers, "www-authenticate"));
        (trace.status, challenge)
    } else if let Some(refusal) = Refusal::find(case.view) {
        (refusal.status, refusal.challenge)
    } else {
        (None, None)
    };
    match status {
        Some(status @ 400..) => Ok((status, challenge)),
        _ => Err(Unmet::Inapplicable(
            "the server asks for no credential".to_owned(),
        )),
    }
}

/// A server may have a scheme of its own, such as a fixed key, and then none of this binds it.
fn chain<'a>(case: &Case<'a>) -> Result<&'a Chain, Unmet> {
    refusal(case)?;
    match &case.view.evidence.oauth.chain {
        Some(chain) if !chain.is_absent() => Ok(chain),
        _ => Err(Unmet::Inapplicable(
            "nothing says that the server uses OAuth".to_owned(),
        )),
    }
}

fn auth_401(case: &Case) -> Judgement {
    let (status, challenge) = refusal(case)?;
    let given = case
        .view
        .target
        .remote()
        .and_then(|remote| remote.header("authorization"));
    let is_bearer = given.is_some_and(|value| value.to_ascii_lowercase().starts_with("bearer "));
    applies_if(
        is_bearer
            || challenge.is_some_and(|challenge| challenge.is_bearer())
            || chain(case).is_ok(),
        "it is for bearer tokens",
    )?;
    let absent = verdict(
        status == 401,
        format!("{}: HTTP {status}", Probe::Anonymous.label()),
    );
    let invented = case
        .sent(Probe::InventedToken)
        .and_then(|probed| probed.has_status(401));
    all_of([absent, invented])
}

/// Why a document is not there, going by the first place that was tried.
fn missing<'a>(mut places: impl Iterator<Item = &'a Fetch>) -> Unmet {
    let Some(fetch) = places.next() else {
        return Unmet::Untested("no issuer is named".to_owned());
    };
    let seen = format!("{}: {}", fetch.address, fetch.outcome);
    match fetch.outcome {
        FetchOutcome::Answered(_) | FetchOutcome::Unusable(Unusable::NotUrl) => Unmet::Broken(seen),
        _ => Unmet::Untested(seen),
    }
}

fn prm_found(case: &Case) -> Judgement {
    let chain = chain(case)?;
    match (&chain.pointer, chain.resource_metadata()) {
        (Some(pointer), _) if pointer.document().is_none() => Err(missing(chain.pointer.iter())),
        (None, Some(_)) if case.revision == JUN_2025 => {
            verdict(false, "the challenge has no `resource_metadata`".into())
        }
        (_, Some(metadata)) => Ok(format!("it is at {}", metadata.address)),
        (_, None) => Err(missing(chain.resource_places())),
    }
}

fn resource_metadata<'a>(case: &Case<'a>) -> Result<Document<'a>, Unmet> {
    chain(case)?
        .resource_metadata()
        .ok_or_else(|| Unmet::Untested("the resource metadata was not found".to_owned()))
}

fn prm_content(case: &Case) -> Judgement {
    let metadata = resource_metadata(case)?;
    let url = &case.view.target.remote().ok_or_else(|| case.unsent())?.url;
    let has_issuer = metadata
        .list("authorization_servers")
        .is_some_and(|issuers| !issuers.is_empty());
    verdict(has_issuer, metadata.quote("authorization_servers"))?;
    let resource = metadata.text("resource").unwrap_or_default();
    let seen = verdict(covers(resource, url), metadata.quote("resource"))?;
    has_shape(metadata, DocumentKind::Resource)?;
    let is_exact = resource.trim_end_matches('/') == canonical(url).trim_end_matches('/');
    if is_exact {
        Ok(seen)
    } else {
        Err(Unmet::Doubtful(seen))
    }
}

fn as_metadata(case: &Case) -> Judgement {
    let chain = chain(case)?;
    let metadata = chain
        .issuer_metadata()
        .ok_or_else(|| missing(chain.issuer_places.iter()))?;
    // Without resource metadata nothing lists the issuer, so there is no spelling to keep to.
    let is_unlisted = chain.listed_issuer().is_none() && metadata.text("issuer").is_some();
    let seen = format!(
        "{}, for `{}`",
        metadata.quote("issuer"),
        chain.issuer.as_deref().unwrap_or_default()
    );
    let seen = verdict(
        is_unlisted || metadata.text("issuer") == chain.issuer.as_deref(),
        seen,
    )?;
    has_shape(metadata, DocumentKind::of_issuer_place(metadata.address))?;
    Ok(seen)
}

fn has_shape(document: Document, kind: DocumentKind) -> Result<(), Unmet> {
    match kind.breaches(document.json).iter().next() {
        Some(breach) => Err(Unmet::Broken(format!("{}: {breach}", document.address))),
        None => Ok(()),
    }
}

fn issuer_metadata<'a>(case: &Case<'a>) -> Result<Document<'a>, Unmet> {
    let metadata = chain(case)?.issuer_metadata();
    metadata.ok_or_else(|| {
        Unmet::Untested("the authorization server's metadata was not read".to_owned())
    })
}

fn as_https(case: &Case) -> Judgement {
    let chain = chain(case)?;
    let metadata = issuer_metadata(case);
    let fields = metadata
        .iter()
        .filter_map(|document| document.json.as_object())
        .flatten();
    let endpoints = fields
        .filter(|(field, _)| field.ends_with("_endpoint"))
        .filter_map(|(_, address)| address.as_str());
    let urls = chain
        .issuer
        .as_deref()
        .into_iter()
        .chain(endpoints)
        .filter_map(|address| Url::parse(address).ok());
    let (local, distant): (Vec<Url>, Vec<Url>) = urls
        .filter(|url| url.scheme() != "https")
        .partition(is_loopback);
    let seen = none_of(
        distant.iter().map(|url| format!("it publishes {url}")),
        "all use HTTPS",
    )?;
    metadata?;
    match local.first() {
        Some(url) => Err(Unmet::Doubtful(format!(
            "it publishes {url}, which will do for development only"
        ))),
        None => Ok(seen),
    }
}

fn advertises(case: &Case, field: &str, is_right: fn(Document, &str) -> bool) -> Judgement {
    let metadata = issuer_metadata(case)?;
    verdict(is_right(metadata, field), metadata.quote(field))
}

fn lists_s256(metadata: Document, field: &str) -> bool {
    metadata.lists(field, "S256") == Some(true)
}

fn has_text(metadata: Document, field: &str) -> bool {
    metadata.text(field).is_some()
}

fn is_true(metadata: Document, field: &str) -> bool {
    metadata.json[field] == true
}

fn challenged_scope(case: &Case) -> Result<Option<String>, Unmet> {
    chain(case)?;
    let (_, challenge) = refusal(case)?;
    Ok(challenge.and_then(|challenge| challenge.param("scope").map(str::to_owned)))
}

fn scope_hint(case: &Case) -> Judgement {
    match challenged_scope(case)? {
        Some(scope) => Ok(format!("it asks for `{scope}`")),
        None => Err(Unmet::Broken("the challenge has no `scope`".to_owned())),
    }
}

fn scope_offline(case: &Case) -> Judgement {
    const OFFLINE: &str = "offline_access";
    let is_challenged =
        challenged_scope(case)?.is_some_and(|scope| scope.split(' ').any(|word| word == OFFLINE));
    if is_challenged {
        return Err(Unmet::Broken(format!("the challenge asks for `{OFFLINE}`")));
    }
    let metadata = resource_metadata(case)?;
    verdict(
        metadata.lists("scopes_supported", OFFLINE) != Some(true),
        metadata.quote("scopes_supported"),
    )
}
