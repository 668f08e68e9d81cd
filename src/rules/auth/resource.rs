//! What the server's protected resource metadata says.

use url::Url;

use crate::{
    evidence::oauth::{Document, address::canonical},
    policy::login::{BrokenLink, broken_links, chain_in_use, covers},
    rules::{Finding, Findings, View},
    target::is_loopback,
};

rules! {
    /// The `resource` in the server's metadata is not the URL that the client was given. Clients
    /// refuse to log in then, since the token would be made out to someone else. Typically the
    /// server sits behind a proxy and publishes its inner scheme, host or port. A `resource` that
    /// is only the origin or a parent path is accepted by most clients, and is a warning.
    ///
    /// Set `resource` to the server's public URL, exactly as clients are given it.
    RESOURCE_MISMATCH = "oauth-resource-mismatch", Auth,
        "The OAuth metadata describes another address",
        "https://www.rfc-editor.org/rfc/rfc9728#section-3.3",
        owner: Server, supersedes: [auth::REFUSALS];

    /// The `resource` has no path and ends in a slash, which URL libraries add by themselves.
    /// Providers compare it letter by letter with the identifier that was registered, and refuse
    /// the login with `invalid_target`.
    ///
    /// Publish it without the slash, unless the provider knows it with one.
    RESOURCE_SLASH = "oauth-resource-slash", Auth,
        "The resource identifier has gained a trailing slash",
        spec!("basic/authorization"),
        owner: IdentityProvider;

    /// A metadata document lacks a member, has one of the wrong type, or rules out the kind of
    /// login that MCP clients use. The SDKs refuse the whole document for any member, and the
    /// TypeScript SDKs refuse `null` for one that could be left out.
    ///
    /// Change the member that the finding names.
    METADATA_INVALID = "oauth-metadata-invalid", Auth, "OAuth metadata is incomplete or misshapen",
        spec!("basic/authorization/authorization-server-discovery"),
        owner: Server, supersedes: [auth::REFUSALS];
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    let (Some(chain), Some(remote)) = (chain_in_use(view), view.target.remote()) else {
        return;
    };
    for link in broken_links(chain, view) {
        match link {
            BrokenLink::OtherResource(metadata, resource) => {
                found.push(mismatch(resource, &remote.url).evidence(metadata.quote("resource")));
            }
            BrokenLink::MissingField(metadata, field @ "resource") => {
                let wanted = format!("\"{}\"", canonical(&remote.url));
                found.push(lacks(metadata, field, &wanted));
            }
            BrokenLink::MissingField(metadata, field @ "authorization_servers") => {
                found.push(lacks(metadata, field, "a list that holds the issuer's URL"));
            }
            _ => {}
        }
    }
    if let Some((metadata, resource)) = chain.resource_metadata().zip(chain.resource())
        && covers(resource, &remote.url)
        && let Some(finding) = inexact(resource, &remote.url)
    {
        found.push(finding.evidence(metadata.quote("resource")));
    }
}

pub(super) fn lacks(metadata: Document, field: &str, wanted: &str) -> Finding {
    METADATA_INVALID
        .error(format!("the OAuth metadata has no usable `{field}`"))
        .evidence(metadata.quote(field))
        .fix(format!("Set `{field}` to {wanted}"))
}

fn mismatch(resource: &str, url: &Url) -> Finding {
    let expected = canonical(url);
    let set = format!("Set `resource` to `{expected}`");
    let parsed = Url::parse(resource).ok();

    let proxy = format!(
        "{set}. Behind a proxy, configure the public URL, or trust its `X-Forwarded-*` headers"
    );
    let either = format!("{set}, or give the client the URL `{resource}`");
    let (difference, fix) = match &parsed {
        Some(other) if !other.has_host() => ("it is not a URL", set),
        Some(other) if other.host() != url.host() => {
            let fix = if is_same_machine(other, url) {
                either
            } else {
                proxy
            };
            ("the host differs", fix)
        }
        Some(other) if other.scheme() != url.scheme() => ("the scheme differs", proxy),
        Some(other) if other.origin() != url.origin() => ("the port differs", proxy),
        Some(other) if other.fragment().is_some() => ("it has a fragment", set),
        Some(_) if resource.trim_end_matches('/') == expected => {
            ("a trailing slash differs", either)
        }
        Some(_) => ("the path differs", either),
        None => ("it is not a URL", set),
    };
    let message =
        format!("the OAuth metadata describes `{resource}`, not `{expected}`: {difference}");
    RESOURCE_MISMATCH.error(message).fix(fix)
}

/// A resource that covers the URL, and that some clients or providers refuse all the same.
fn inexact(resource: &str, url: &Url) -> Option<Finding> {
    let expected = canonical(url);
    let set = format!("Set `resource` to `{expected}`");
    let parsed = Url::parse(resource).ok()?;
    let path = parsed.path();
    if path == "/" && resource.ends_with('/') {
        let message =
            format!("the resource `{resource}` ends in a slash, which some providers refuse");
        return Some(RESOURCE_SLASH.warning(message).fix(set));
    }
    if path.trim_end_matches('/') == url.path().trim_end_matches('/') {
        return None;
    }
    let message = format!(
        "the OAuth metadata describes `{resource}`, which strict clients refuse for `{expected}`"
    );
    Some(RESOURCE_MISMATCH.warning(message).fix(set))
}

fn is_same_machine(one: &Url, other: &Url) -> bool {
    is_loopback(one) && is_loopback(other) && one.port() == other.port()
}
