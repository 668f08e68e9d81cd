//! Whether each metadata document can be found and reached.

use super::record::with_refusal;
use crate::{
    evidence::oauth::{Chain, Document, Fetch, FetchOutcome, Refusal, Unusable, address},
    policy::login::{BrokenLink, Published, broken_links, chain_in_use, is_foreign},
    rules::{Finding, Findings, Owner, View},
};

rules! {
    /// A client finds the login page through two documents: the server's protected resource
    /// metadata, and the metadata of the authorization server that it names. One of them is not
    /// where clients look, so they show a connection error and never open a browser. Usual causes
    /// are a proxy that does not route `/.well-known/`, a web application that answers every path
    /// with its front page, and metadata that itself needs a login.
    ///
    /// Serve the document as JSON, to anyone, and name it in the 401:
    /// `WWW-Authenticate: Bearer resource_metadata="URL"`.
    METADATA_MISSING = "oauth-metadata-missing", Auth, "OAuth metadata cannot be found",
        spec!("basic/authorization/authorization-server-discovery"),
        owner: Server, supersedes: [auth::REFUSALS];

    /// The 401 does not say where the OAuth metadata is, or a gateway has renamed the header that
    /// does. Clients of 2025-11-25 and later also look in the well-known places; those of
    /// 2025-06-18 need not.
    ///
    /// Send `WWW-Authenticate: Bearer resource_metadata="URL"`, and make the gateway pass it on
    /// unchanged.
    NO_POINTER = "oauth-no-pointer", Auth, "The 401 does not point to the OAuth metadata",
        spec!("2025-06-18", "basic/authorization"),
        owner: IdentityProvider;

    /// The challenge or the metadata gives an address that no client can use: a relative one, plain
    /// `http`, or one that means the server's own machine. Behind a proxy that ends TLS, a server
    /// that builds its URLs from the request sees only the inner address.
    ///
    /// Configure the public `https` URL, or make the server trust the proxy's `X-Forwarded-Proto`
    /// and `Host`.
    BAD_ADDRESS = "oauth-bad-address", Auth, "OAuth metadata gives an address that cannot be used",
        spec!("basic/authorization/security-considerations"),
        owner: IdentityProvider, supersedes: [auth::REFUSALS];
}

const ENTRYS_METADATA_FIX: &str =
    "Give the entry the `https` URL of the metadata itself, or remove that setting";

pub(crate) fn check(view: &View, found: &mut Findings) {
    if let Some(finding) = insecure_metadata_url(view) {
        return found.push(finding);
    }
    let Some(chain) = chain_in_use(view) else {
        return;
    };
    for link in broken_links(chain, view) {
        match link {
            BrokenLink::BadAddresses(addresses) => found.extend(bad_addresses(&addresses, view)),
            BrokenLink::NoResourceMetadata(pointer) => found.push(wrong_pointer(chain, pointer)),
            BrokenLink::NoIssuerMetadata(issuer, first) => {
                found.push(issuer_link(chain, issuer, first))
            }
            BrokenLink::NoEntryMetadata(fetch) => found.push(entrys_metadata(fetch)),
            _ => {}
        }
    }
    if chain.pointer.is_none()
        && !chain.is_from_entry
        && let Some(remote) = view.target.remote()
        && !is_foreign(chain, remote)
    {
        found.extend(without_pointer(chain, Refusal::find(view).as_ref(), view));
    }
}

fn bad_addresses(addresses: &[(Published, Unusable)], view: &View) -> Option<Finding> {
    let (first, why) = addresses.first()?;
    let what = match first {
        Published::InChallenge(_) => "the resource metadata",
        Published::AsIssuer(_) => "the authorization server",
        Published::AsEndpoint(..) => "a login endpoint",
    };
    let lines = addresses.iter().map(|(place, _)| match place {
        Published::InChallenge(address) => {
            format!("WWW-Authenticate: resource_metadata=\"{address}\"")
        }
        Published::AsIssuer(metadata) => metadata.quote("authorization_servers"),
        Published::AsEndpoint(metadata, field) => metadata.quote(field),
    });
    let own = &view.target.remote()?.entry_provider.endpoints;
    if let Published::AsEndpoint(_, field) = first
        && let Some((_, address)) = own.iter().find(|(member, _)| member == field)
    {
        let finding = BAD_ADDRESS
            .error(format!("the entry's address for {what} {why}"))
            .owned_by(Owner::User)
            .evidence(format!("the entry gives {address} as the `{field}`"))
            .fix("Write the provider's complete `https` URL in the entry");
        return Some(finding);
    }
    let finding = BAD_ADDRESS
        .error(format!("the address given for {what} {why}"))
        .fix(
            "Publish the complete public `https` URL. Behind a proxy, configure it, or trust \
             `X-Forwarded-Proto`",
        );
    Some(finding.evidence_lines(lines))
}

/// The client asks for `https` here even on this machine, and even if no login is needed.
fn insecure_metadata_url(view: &View) -> Option<Finding> {
    let client = view.target.client?;
    let field = client.web.oauth.metadata_url?;
    let address = view.target.remote()?.entry_provider.metadata_url.as_ref()?;
    if address.starts_with("https://") {
        return None;
    }
    let finding = BAD_ADDRESS
        .error(format!(
            "{} drops an entry whose `{field}` is not an `https` URL",
            client.name
        ))
        .owned_by(Owner::User)
        .evidence(format!("the entry gives {address}"))
        .fix(ENTRYS_METADATA_FIX);
    Some(finding)
}

fn entrys_metadata(fetch: &Fetch) -> Finding {
    METADATA_MISSING
        .error("the authorization server's metadata is not at the address that the entry gives")
        .owned_by(Owner::User)
        .evidence_lines(attempts([fetch]))
        .fix(ENTRYS_METADATA_FIX)
}

pub(super) fn wrong_pointer(chain: &Chain, pointer: &Fetch) -> Finding {
    let fix = match chain.resource_metadata() {
        Some(metadata) => format!(
            "Set `resource_metadata` to {}, where the document is",
            metadata.address
        ),
        None => remedy(pointer),
    };
    METADATA_MISSING
        .error("the resource metadata is not at the address that the server gives for it")
        .fix(fix)
        .evidence_lines(attempts(chain.resource_places()))
}

fn without_pointer(chain: &Chain, refusal: Option<&Refusal>, view: &View) -> Option<Finding> {
    let url = &view.target.remote()?.url;
    let usual = address::resource_places(url).into_iter().next()?;
    let publish = format!(
        "Serve the resource metadata at {usual}, and name that URL in the 401's `WWW-Authenticate`"
    );
    if let Some(metadata) = chain.resource_metadata() {
        return Some(no_pointer(refusal?, metadata));
    }
    if chain.issuer_metadata().is_none() {
        return undiscoverable(chain, refusal?, publish, view);
    }
    let finding = METADATA_MISSING
        .warning(
            "the server has no resource metadata, so only clients that fall back to 2025-03-26 \
                 can log in",
        )
        .fix(publish);
    Some(finding.evidence_lines(attempts(chain.resource_places())))
}

fn no_pointer(refusal: &Refusal, metadata: Document) -> Finding {
    let finding = match refusal.renamed_challenge() {
        Some(name) => NO_POINTER
            .warning(format!(
                "a gateway renames `WWW-Authenticate` to `{name}`, which clients do not read"
            ))
            .fix("Make the gateway pass `WWW-Authenticate` on under its own name"),
        None => NO_POINTER
            .warning(
                "the 401 does not say where the OAuth metadata is, so some clients will not find \
                 it",
            )
            .fix(format!(
                "Send `WWW-Authenticate: Bearer resource_metadata=\"{}\"` with the 401",
                metadata.address
            )),
    };
    finding.evidence(format!("the metadata was found at {}", metadata.address))
}

/// No metadata at all. That is right for a server with fixed keys, so it is a fault only with signs
/// of OAuth.
fn undiscoverable(
    chain: &Chain,
    refusal: &Refusal,
    publish: String,
    view: &View,
) -> Option<Finding> {
    let tries_fixed_paths = view.target.remote()?.login.is_some();
    let speaks_of_oauth = refusal.says(&["oauth", "oauth2"]) || refusal.param("scope").is_some();
    let is_bearer = refusal
        .challenge
        .as_ref()
        .is_some_and(|challenge| challenge.is_bearer());
    let finding = match refusal.renamed_challenge() {
        Some(name) if !tries_fixed_paths => METADATA_MISSING
            .error(format!(
                "a gateway renames `WWW-Authenticate` to `{name}`, so clients cannot find the login"
            ))
            .fix("Make the gateway pass `WWW-Authenticate` on under its own name"),
        _ if refusal.says(&["key", "apikey"]) => return None,
        _ if speaks_of_oauth && !tries_fixed_paths => METADATA_MISSING
            .error("the server asks for OAuth, but publishes no metadata for it")
            .fix(publish),
        _ if is_bearer => METADATA_MISSING
            .warning(
                "the server publishes no OAuth metadata, so a client's offer to log in will fail",
            )
            .fix(format!(
                "{publish}. A server that takes only fixed tokens needs neither"
            )),
        _ => return None,
    };
    let finding = finding.evidence_lines(attempts(
        chain.resource_places().chain(&chain.issuer_places),
    ));
    if finding.is_cause() {
        return Some(with_refusal(finding, refusal, view));
    }
    Some(finding)
}

fn issuer_link(chain: &Chain, issuer: &str, first: &Fetch) -> Finding {
    let (message, fix) = match first.outcome {
        FetchOutcome::Failed(_) => (
            format!("the authorization server `{issuer}` cannot be reached"),
            "Start the authorization server, or correct its address in `authorization_servers`"
                .to_owned(),
        ),
        _ => (
            format!("the authorization server `{issuer}` has no metadata where clients look"),
            format!(
                "{}. Or, if that is not the issuer's exact URL, correct `authorization_servers`",
                remedy(first)
            ),
        ),
    };
    METADATA_MISSING
        .error(message)
        .evidence_lines(attempts(&chain.issuer_places))
        .fix(fix)
}

fn remedy(fetch: &Fetch) -> String {
    match fetch.reply().map(|reply| reply.status) {
        Some(401 | 403) => format!("Let anyone read {}, with no credential", fetch.address),
        Some(200..=399) => format!(
            "Make {} answer with the JSON itself, ahead of any catch-all route",
            fetch.address
        ),
        _ => format!(
            "Serve the JSON at {}, and route that path through any proxy",
            fetch.address
        ),
    }
}

fn attempts<'a>(fetches: impl IntoIterator<Item = &'a Fetch>) -> impl Iterator<Item = String> {
    fetches
        .into_iter()
        .map(|fetch| format!("GET {}: {}", fetch.address, fetch.outcome))
}
