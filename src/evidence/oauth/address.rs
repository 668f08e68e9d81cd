//! Where metadata is looked for, and which of the addresses that a server names may be used.

use url::{Position, Url};

use super::{Outcome, Unusable};
use crate::{
    evidence::Evidence,
    target::{is_loopback, may_contact},
};

/// The server's identifier as a resource. A query or a password may be a credential, so neither is part of it.
pub fn canonical(url: &Url) -> String {
    let path = if url.path() == "/" { "" } else { url.path() };
    format!("{}{path}", origin(url))
}

pub fn origin(url: &Url) -> String {
    format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterPort])
}

/// The well-known places of a server's resource metadata, in the order in which clients try them.
pub fn resource_places(url: &Url) -> Vec<String> {
    let root = format!("{}/.well-known/oauth-protected-resource", origin(url));
    let mut places = vec![format!("{root}{}", url.path().trim_end_matches('/')), root];
    places.dedup();
    places
}

/// The places of an authorization server's metadata, in the order in which clients try them.
pub fn issuer_places(issuer: &Url) -> Vec<String> {
    let (origin, path) = (origin(issuer), issuer.path().trim_end_matches('/'));
    let mut places = vec![
        format!("{origin}/.well-known/oauth-authorization-server{path}"),
        format!("{origin}/.well-known/openid-configuration{path}"),
        format!("{origin}{path}/.well-known/openid-configuration"),
    ];
    places.dedup();
    places
}

/// A metadata address that may be read. The server's own origin has already passed the gates.
pub fn vet_metadata(address: &str, evidence: &Evidence) -> Result<Url, Outcome> {
    let is_own = |url: &Url| evidence.target.remote().is_some_and(|remote| remote.url.origin() == url.origin());
    Url::parse(address).ok().filter(is_own).map_or_else(|| vet_endpoint(address, evidence), Ok)
}

/// An address to which a secret, or the user's browser, may be sent.
pub fn vet_endpoint(address: &str, evidence: &Evidence) -> Result<Url, Outcome> {
    let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or(Outcome::Unusable(Unusable::NotUrl))?;
    let host = url.host_str().unwrap_or_default();
    // Loopback needs no permission when the user names it. A distant server must not reach it through us.
    let is_distant = !evidence.target.remote().is_some_and(|remote| is_loopback(&remote.url));
    if ["0.0.0.0", "[::]"].contains(&host) || is_loopback(&url) && is_distant && !is_named(&url, evidence) {
        Err(Outcome::Unusable(Unusable::Local))
    } else if is_loopback(&url) {
        Ok(url)
    } else if url.scheme() == "http" {
        Err(Outcome::Unusable(Unusable::ClearText))
    } else if is_named(&url, evidence) {
        Ok(url)
    } else {
        Err(Outcome::NotAllowed(host.to_owned()))
    }
}

/// Whether the user named this URL's host with `--allow-host`.
pub fn is_named(url: &Url, evidence: &Evidence) -> bool {
    let named = &evidence.options.allow.hosts;
    if is_loopback(url) { named.iter().any(|host| url.host_str() == Some(host)) } else { may_contact(url, named) }
}
