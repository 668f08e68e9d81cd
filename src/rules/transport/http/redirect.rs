//! Redirects, which clients follow in different ways or not at all.

use url::Url;

use super::failed::{HttpFailure, address, blame, use_url};
use crate::{
    evidence::http::Trace,
    rules::{Finding, Findings, Rank, View},
    target::is_loopback,
};

const REDIRECTION: &str = "https://www.rfc-editor.org/rfc/rfc9110#name-redirection-3xx";

rules! {
    /// The URL redirects to another path of the same server, often only to add or drop a final
    /// slash.
    ///
    /// Some clients follow a 307 or a 308, and others fail without a word. After a 301, 302 or 303
    /// a client turns its POST into a GET and loses the message, so those are errors, as a loop is.
    /// Configure the final URL.
    REDIRECT = "redirect", Transport, "The URL redirects", REDIRECTION,
        owner: User, rank: Symptom;

    /// The URL redirects to another scheme, host or port.
    ///
    /// Clients drop their credentials on such a redirect, and a check does not follow it. It leads
    /// to a sign-in page, to the server's new address, or, behind a proxy, to the address that the
    /// application wrongly takes for its own.
    REDIRECT_OTHER_ORIGIN = "redirect-other-origin", Transport,
        "The URL redirects to another origin",
        REDIRECTION,
        owner: User, rank: Symptom;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    blame(view, found, |failed| {
        let status = failed.trace.status?;
        let to = failed.trace.location()?;
        let finding = if to.origin() == failed.url.origin() {
            within(failed, status, &to)
        } else {
            away(failed, status, &to)
        };
        let lines = failed.lines().into_iter().take(2);
        Some(
            finding
                .evidence_lines(lines)
                .evidence(format!("Location: {}", address(&to))),
        )
    });
    found.extend(followed(view));
}

fn within(failed: &HttpFailure, status: u16, to: &Url) -> Finding {
    let from = failed.url.path();
    let path = to.path();
    let keeps_message = matches!(status, 307 | 308);
    if to == failed.url || (keeps_message && !failed.trace.redirects.is_empty()) {
        REDIRECT
            .error(format!(
                "`{}` redirects in a loop",
                failed.given_url().path()
            ))
            .fix(
                "Make the proxy and the application agree on the final slash and on the scheme \
                 (`X-Forwarded-Proto`)",
            )
    } else if is_sign_in(to) {
        REDIRECT
            .error(format!("`{from}` redirects to a sign-in page, `{path}`"))
            .fix(NO_SIGN_IN)
    } else {
        // A 307 or a 308 keeps the message, and is left unfollowed only when following would send a
        // call again.
        let effect = if keeps_message {
            "and a call is never sent twice"
        } else {
            "which loses the message"
        };
        let finding = REDIRECT.error(format!(
            "`{from}` redirects to `{path}` with HTTP {status}, {effect}"
        ));
        on_path(failed.given_url(), path, finding, "")
    }
}

fn away(failed: &HttpFailure, status: u16, to: &Url) -> Finding {
    let from = failed.url;
    let origin = to.origin().ascii_serialization();
    let finding = REDIRECT_OTHER_ORIGIN.error(format!(
        "the server redirects to `{origin}` (HTTP {status}), which was not followed"
    ));
    let is_slash = from.path() != to.path()
        && from.path().trim_end_matches('/') == to.path().trim_end_matches('/');
    let is_upgrade = from.scheme() == "http" && to.scheme() == "https" && from.host() == to.host();
    if is_sign_in(to) {
        finding.fix(NO_SIGN_IN)
    } else if is_slash && !is_upgrade {
        let rest = ". The redirect is wrong because the proxy does not pass on `Host` and \
                    `X-Forwarded-Proto`, or the application ignores them";
        on_path(failed.given_url(), to.path(), finding, rest)
    } else {
        finding.fix(format!(
            "If `{}` is this server's real address, configure that URL",
            address(to)
        ))
    }
}

const NO_SIGN_IN: &str = "Exempt the MCP path from the browser sign-in, and answer 401 there: a \
    client cannot fill in a web page";

fn is_sign_in(url: &Url) -> bool {
    const SIGNS: &[&str] = &[
        "login",
        "signin",
        "sign-in",
        "sign_in",
        "/sso",
        "sso.",
        "/authorize",
        "/oauth",
        "/saml",
    ];
    let text = address(url).to_lowercase();
    SIGNS.iter().any(|sign| text.contains(sign))
}

fn on_path(given: &Url, path: &str, finding: Finding, rest: &str) -> Finding {
    let mut url = given.clone();
    url.set_path(path);
    let finding = finding.fix(format!("Use `{}`{rest}", address(&url)));
    if !is_loopback(given) {
        return finding;
    }
    finding.change(use_url(url))
}

fn followed(view: &View) -> Option<Finding> {
    let handshake = view
        .handshakes
        .iter()
        .find(|handshake| handshake.agreed().is_some())?;
    let trace = Trace::new(handshake.exchange.http());
    if trace.endpoint.is_some() {
        return None;
    }
    let (status, from) = trace.redirects.first()?;
    let to = trace.url?;
    let message = format!(
        "`{}` redirects to `{}`, and not every client follows a redirect",
        from.path(),
        to.path()
    );
    let finding = REDIRECT.warning(message).evidence(format!(
        "POST {}: HTTP {status}, Location: {}",
        from.path(),
        to.path()
    ));
    Some(on_path(from, to.path(), finding, "").ranked(Rank::Cause))
}
