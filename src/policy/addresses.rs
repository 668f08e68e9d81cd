//! Which of the addresses that a server names may be used.

use url::Url;

use super::{Situation, host::may_contact};
use crate::{
    evidence::oauth::{FetchOutcome, Unusable},
    target::is_loopback,
};

/// A metadata address that may be read. The server's own origin has already passed the gates.
pub(crate) fn vet_metadata(address: &str, situation: &Situation) -> Result<Url, FetchOutcome> {
    let is_own = |url: &Url| {
        situation
            .target
            .remote()
            .is_some_and(|remote| remote.url.origin() == url.origin())
    };
    Url::parse(address)
        .ok()
        .filter(is_own)
        .map_or_else(|| vet_endpoint(address, situation), Ok)
}

/// An address to which a secret, or the user's browser, may be sent.
pub(crate) fn vet_endpoint(address: &str, situation: &Situation) -> Result<Url, FetchOutcome> {
    let url = Url::parse(address)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or(FetchOutcome::Unusable(Unusable::NotUrl))?;
    let host = url.host_str().unwrap_or_default();
    // Loopback needs no permission when the user names it. A distant server must not reach it
    // through us.
    let is_distant = !situation
        .target
        .remote()
        .is_some_and(|remote| is_loopback(&remote.url));
    if ["0.0.0.0", "[::]"].contains(&host)
        || is_loopback(&url) && is_distant && !is_named(&url, situation)
    {
        Err(FetchOutcome::Unusable(Unusable::Local))
    } else if is_loopback(&url) {
        Ok(url)
    } else if url.scheme() == "http" {
        Err(FetchOutcome::Unusable(Unusable::ClearText))
    } else if is_named(&url, situation) {
        Ok(url)
    } else {
        Err(FetchOutcome::NotAllowed(host.to_owned()))
    }
}

/// Whether the user named this URL's host with `--allow-host`.
pub(crate) fn is_named(url: &Url, situation: &Situation) -> bool {
    let named = &situation.options.allow.hosts;
    if is_loopback(url) {
        named.iter().any(|host| url.host_str() == Some(host))
    } else {
        may_contact(url, named)
    }
}
