//! What is not sent without permission, and what is never sent.

use url::Url;

use crate::{
    evidence::{Source, View},
    rules::{Finding, Findings},
    target::may_contact,
};

rules! {
    /// The URL's host is neither `localhost` nor a loopback address, and `--allow-host` does not name it.
    ///
    /// A check sends real requests, with the entry's credentials, so it contacts another machine only when
    /// told to. Until then nothing is sent, not even a DNS query. Add `--allow-host HOST` if the server is
    /// yours to test.
    REMOTE_NOT_ALLOWED = "remote-not-allowed", Transport, "The host is not on this machine, and was not allowed",
        spec!("basic/security_best_practices");
}

pub fn check(view: &View, found: &mut Findings) {
    let is_live = !matches!(view.source, Source::Recording | Source::Log);
    let url = view.target.remote().map(|remote| &remote.url).filter(|url| matches!(url.scheme(), "http" | "https"));
    if let Some(url) = url.filter(|url| is_live && !found.is_blocked() && !may_contact(url, &view.options.allow.hosts))
    {
        found.push(not_allowed(url));
    }
}

/// The stop for a URL that fails [`may_contact`].
pub fn not_allowed(url: &Url) -> Finding {
    let host = url.host_str().unwrap_or_default();
    let fix = match host {
        "0.0.0.0" | "[::]" => {
            format!("Write `127.0.0.1` in the URL: `{host}` is an address to listen on, not to connect to")
        }
        _ => format!("If this server is yours to test, add `--allow-host {host}`"),
    };
    REMOTE_NOT_ALLOWED
        .stop(format!("`{host}` is not a loopback host, so it is contacted only with permission"))
        .evidence(format!("nothing was sent to {}, and its name was not looked up", url.origin().ascii_serialization()))
        .fix(fix)
        .lifted_by(["--allow-host", host])
}
