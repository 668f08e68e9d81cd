//! Which of the addresses that a server names may be used.

use url::Url;

use super::{Situation, host::may_contact};
use crate::{
    evidence::oauth::{FetchOutcome, Unusable},
    target::is_loopback,
};

/// A metadata address that may be read. The server's own origin has already passed the gates.
pub(crate) fn vet_metadata(address: &str, situation: &Situation) -> Result<Url, FetchOutcome> {
    if let Ok(url) = Url::parse(address)
        && let Some(remote) = situation.target.remote()
        && remote.url.origin() == url.origin()
    {
        return Ok(url);
    }
    vet_endpoint(address, situation)
}

/// An address to which a secret, or the user's browser, may be sent.
pub(crate) fn vet_endpoint(address: &str, situation: &Situation) -> Result<Url, FetchOutcome> {
    let url = match Url::parse(address) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => url,
        _ => return Err(FetchOutcome::Unusable(Unusable::NotUrl)),
    };
    let host = url.host_str().unwrap_or_default();
    if ["0.0.0.0", "[::]"].contains(&host) {
        return Err(FetchOutcome::Unusable(Unusable::Local));
    }
    if is_loopback(&url) {
        // Loopback needs no permission when the user names it. A distant server must not reach it
        // through us.
        let is_server_local = situation
            .target
            .remote()
            .is_some_and(|remote| is_loopback(&remote.url));
        if is_server_local || is_named(&url, situation) {
            return Ok(url);
        }
        return Err(FetchOutcome::Unusable(Unusable::Local));
    }
    if url.scheme() == "http" {
        return Err(FetchOutcome::Unusable(Unusable::ClearText));
    }
    if !is_named(&url, situation) {
        return Err(FetchOutcome::NotAllowed(host.to_owned()));
    }
    Ok(url)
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
