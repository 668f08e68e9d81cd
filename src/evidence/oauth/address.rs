//! Where metadata is looked for.

use url::{Position, Url};

/// The server's identifier as a resource. A query or a password may be a credential, so neither is
/// part of it.
pub(crate) fn canonical(url: &Url) -> String {
    let path = if url.path() == "/" { "" } else { url.path() };
    format!("{}{path}", origin(url))
}

pub(crate) fn origin(url: &Url) -> String {
    format!(
        "{}://{}",
        url.scheme(),
        &url[Position::BeforeHost..Position::AfterPort]
    )
}

/// The well-known places of a server's resource metadata, in the order in which clients try them.
pub(crate) fn resource_places(url: &Url) -> Vec<String> {
    let root = format!("{}/.well-known/oauth-protected-resource", origin(url));
    let mut places = vec![format!("{root}{}", url.path().trim_end_matches('/')), root];
    places.dedup();
    places
}

/// The places of an authorization server's metadata, in the order in which clients try them.
pub(crate) fn issuer_places(issuer: &Url) -> Vec<String> {
    let origin = origin(issuer);
    let path = issuer.path().trim_end_matches('/');
    let mut places = vec![
        format!("{origin}/.well-known/oauth-authorization-server{path}"),
        format!("{origin}/.well-known/openid-configuration{path}"),
        format!("{origin}{path}/.well-known/openid-configuration"),
    ];
    places.dedup();
    places
}
