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
    let trace = Trace::new(exchange.http());
    // A firewall that marks its answers uses 202, 405, 429 and 503 as well.
    if let Some(name) = firewall_by_header(&trace) {
        if exchange.reply.is_some() {
            return None;
        }
        return Some(RefusalTopic::Firewall(name));
    }
    // A tool may well complain of an argument named `host` or `origin`.
    if exchange.method() == mcp::TOOLS_CALL && exchange.reply.is_some() {
        return None;
    }
    let status = trace.status?;
    if !matches!(status, 400 | 403 | 421) || trace.header("www-authenticate").is_some() {
        return None;
    }
    let said = exchange
        .reply
        .and_then(|reply| reply.error_text())
        .or(trace.body.map(str::to_owned))
        .unwrap_or_default()
        .to_lowercase();
    if status == 421 || HOST_PHRASES.iter().any(|phrase| said.contains(phrase)) {
        return Some(RefusalTopic::Host);
    }
    if ORIGIN_PHRASES.iter().any(|phrase| said.contains(phrase)) {
        return Some(RefusalTopic::Origin);
    }
    if status == 403 {
        return topic_of_403(&trace, &said);
    }
    None
}

/// The signs that count only in a 403. `said` is its error or its body, in lower case.
fn topic_of_403(trace: &Trace, said: &str) -> Option<RefusalTopic> {
    if trace.sent_header("origin").is_some() && said.contains("origin") {
        return Some(RefusalTopic::Origin);
    }
    let server = trace.header("server");
    if server.is_some_and(|server| server.starts_with("AirTunes")) {
        return Some(RefusalTopic::AirPlay);
    }
    if is_from_proxy(trace) {
        return Some(RefusalTopic::Proxy);
    }
    let (_, name) = FIREWALL_PAGES
        .iter()
        .find(|(phrase, _)| said.contains(phrase))?;
    Some(RefusalTopic::Firewall(name))
}

fn firewall_by_header(trace: &Trace) -> Option<&'static str> {
    let (_, name) = FIREWALL_HEADERS
        .iter()
        .find(|(header, _)| trace.header(header).is_some())?;
    Some(name)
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
    is_proxied && (is_signed || (is_plain_loopback && trace.body.is_some()))
}

const HOST_PHRASES: &[&str] = &[
    "host header",
    "invalid host",
    "host not allowed",
    "host is not allowed",
    "this host (",
    "disallowedhost",
    "blocked host",
    "access is only allowed at",
];

const ORIGIN_PHRASES: &[&str] = &[
    "origin header",
    "invalid origin",
    "origin not allowed",
    "origin is not allowed",
    "by cors",
    "cross-origin",
];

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
