//! A 403 and its like that have nothing to do with credentials.

use super::Trace;
use crate::{evidence::Exchange, mcp};

/// What a refusal is about, when it is not about who is asking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RefusalTopic {
    Host,
    Origin,
    /// A firewall, by its name.
    Firewall(&'static str),
    /// The user's own forward proxy.
    Proxy,
    /// The AirPlay receiver of macOS, which holds ports 5000 and 7000.
    AirPlay,
}

/// `None` unless the response itself shows that the credential is not the matter.
pub(crate) fn refusal(exchange: &Exchange) -> Option<RefusalTopic> {
    const HOST: [&str; 8] = [
        "host header",
        "invalid host",
        "host not allowed",
        "host is not allowed",
        "this host (",
        "disallowedhost",
        "blocked host",
        "access is only allowed at",
    ];
    const ORIGIN: [&str; 6] = [
        "origin header",
        "invalid origin",
        "origin not allowed",
        "origin is not allowed",
        "by cors",
        "cross-origin",
    ];
    let trace = Trace::new(exchange.http());
    // A firewall that marks its answers uses 202, 405, 429 and 503 as well.
    if let Some((_, name)) = FIREWALL_HEADERS
        .iter()
        .find(|(header, _)| trace.header(header).is_some())
    {
        return exchange
            .reply
            .is_none()
            .then_some(RefusalTopic::Firewall(name));
    }
    // A tool may well complain of an argument named `host` or `origin`.
    let is_from_tool = exchange.method() == mcp::TOOLS_CALL && exchange.reply.is_some();
    let status = trace
        .status
        .filter(|_| !is_from_tool)
        .filter(|status| matches!(status, 400 | 403 | 421))?;
    let said = exchange
        .reply
        .and_then(|reply| reply.error_text())
        .or(trace.body.map(str::to_owned));
    let said = said.unwrap_or_default().to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| said.contains(phrase));
    if trace.header("www-authenticate").is_some() {
        None
    } else if status == 421 || says(&HOST) {
        Some(RefusalTopic::Host)
    } else if says(&ORIGIN)
        || status == 403 && trace.sent_header("origin").is_some() && says(&["origin"])
    {
        Some(RefusalTopic::Origin)
    } else if status != 403 {
        None
    } else if trace
        .header("server")
        .is_some_and(|server| server.starts_with("AirTunes"))
    {
        Some(RefusalTopic::AirPlay)
    } else if is_from_proxy(&trace) {
        Some(RefusalTopic::Proxy)
    } else {
        FIREWALL_PAGES
            .iter()
            .find(|(phrase, _)| said.contains(phrase))
            .map(|(_, name)| RefusalTopic::Firewall(name))
    }
}

/// A proxy signs its own errors, and one that is asked for a loopback address has good reason to
/// refuse.
fn is_from_proxy(trace: &Trace) -> bool {
    let is_proxied = trace
        .connection
        .is_some_and(|connection| connection.proxy.is_some());
    let is_signed = trace
        .header("x-squid-error")
        .or(trace.header("proxy-status"))
        .is_some();
    let is_plain_loopback = trace
        .url
        .is_some_and(|url| url.scheme() == "http" && crate::target::is_loopback(url));
    is_proxied && (is_signed || is_plain_loopback && trace.body.is_some())
}

const FIREWALL_HEADERS: &[(&str, &str)] = &[
    ("cf-mitigated", "Cloudflare"),
    ("x-amzn-waf-action", "AWS WAF"),
    ("x-vercel-mitigated", "Vercel's firewall"),
    ("x-sucuri-block", "Sucuri"),
];

const FIREWALL_PAGES: &[(&str, &str)] = &[
    ("attention required! | cloudflare", "Cloudflare"),
    ("<title>just a moment", "Cloudflare"),
    ("error code: 10", "Cloudflare"),
    ("the request could not be satisfied", "CloudFront"),
    ("incapsula incident", "Imperva"),
    ("edgesuite", "Akamai"),
    ("the requested url was rejected", "F5"),
    ("mod_security", "ModSecurity"),
    ("web application firewall", "a web application firewall"),
    ("request blocked", "a web application firewall"),
];
