//! The exchange that went wrong at the level of HTTP, which the rules of this folder take turns to
//! explain.

use std::ops::Deref;

use url::Url;

use crate::{
    evidence::{
        Event,
        http::{Connection, FailedExchange, RequestFailure, Trace, media_type},
        oauth,
    },
    mcp::{self, Message},
    rules::{Finding, Findings, Trial, View, call::load::circumstances},
    target::{Change, RemoteChange},
};

/// A failed exchange, with the trials that may explain it.
pub(crate) struct HttpFailure<'a> {
    pub view: &'a View<'a>,
    failed: FailedExchange<'a>,
}

impl<'a> Deref for HttpFailure<'a> {
    type Target = FailedExchange<'a>;

    fn deref(&self) -> &FailedExchange<'a> {
        &self.failed
    }
}

/// Reports the first failed exchange that `explain` has a finding for.
pub(crate) fn blame(
    view: &View,
    found: &mut Findings,
    explain: impl Fn(&HttpFailure) -> Option<Finding>,
) {
    let mut failures = FailedExchange::all(view)
        .into_iter()
        .map(|failed| HttpFailure { view, failed });
    let Some(finding) = failures.find_map(|failed| explain(&failed)) else {
        return;
    };
    // A refused credential is for the auth rules, or for the config rule that explains it.
    if oauth::Refusal::find(view).is_none() {
        found.push(finding);
    }
}

impl HttpFailure<'_> {
    /// How far the request got, and what came back.
    pub(crate) fn lines(&self) -> Vec<String> {
        let trace = &self.trace;
        let mut lines = Vec::new();
        let was_connected = trace.connection.is_some() || trace.status.is_some();
        if was_connected && let Some(connection) = self.view.connection() {
            lines.push(format!("connected {}", route(connection)));
        }
        if trace.status.is_some() || trace.failure.is_none() {
            let mut request = format!("{} {}", trace.verb, self.url.path());
            if trace.verb == "POST" {
                request += &format!(" ({})", self.exchange.method());
            }
            lines.push(format!("{request}: {}", outcome(trace)));
        }
        // What a successful call returned is content, which a report never shows.
        let is_content = self.exchange.method() == mcp::TOOLS_CALL && trace.is_success();
        if let Some(error) = self.error.and_then(Message::error_text) {
            lines.push(format!("error {error}"));
        } else if !is_content {
            lines.extend(trace.body.and_then(gist));
        }
        lines.extend(trace.failure.map(RequestFailure::to_string));
        lines.extend(circumstances::describe(self.view, self.exchange));
        lines
    }
}

/// `to 127.0.0.1:443, TLS 1.3, trusted by a public authority`.
pub(crate) fn route(connection: &Connection) -> String {
    let way = match &connection.proxy {
        Some(proxy) => format!("through {proxy}"),
        None => format!("to {}", connection.address),
    };
    match &connection.tls {
        Some(tls) => format!("{way}, {}, trusted by {}", tls.version, tls.trust),
        None => way,
    }
}

/// `HTTP 502 Bad Gateway, text/html, from nginx`.
pub(crate) fn outcome(trace: &Trace) -> String {
    let Some(status) = trace.status else {
        return "no response".to_owned();
    };
    let reason = http::StatusCode::from_u16(status)
        .ok()
        .and_then(|status| status.canonical_reason());
    let mut parts = match reason {
        Some(reason) => vec![format!("HTTP {status} {reason}")],
        None => vec![format!("HTTP {status}")],
    };
    if let Some(media_type) = trace.headers.and_then(media_type) {
        parts.push(media_type.to_owned());
    }
    if let Some(server) = trace.header("server").or(trace.header("x-powered-by")) {
        parts.push(format!("from {server}"));
    }
    parts.join(", ")
}

/// The line of a body that says most: a page's title, or else the first.
pub(crate) fn gist(body: &str) -> Option<String> {
    let trimmed = body.trim_start();
    match trimmed.chars().next()? {
        '<' => {
            let text = ["title", "pre", "h1"]
                .into_iter()
                .find_map(|name| element_text(body, name))?;
            Some(format!("page: {text}"))
        }
        '{' | '[' => {
            let lines: Vec<&str> = body.lines().map(str::trim).collect();
            Some(format!("body: {}", lines.join(" ")))
        }
        _ => Some(format!("body: {}", trimmed.lines().next()?)),
    }
}

/// The text with which the first element called `name` begins, if it says anything.
fn element_text(page: &str, name: &str) -> Option<String> {
    let tag = page.to_ascii_lowercase().find(&format!("<{name}"))?;
    let (_, content) = page.get(tag..)?.split_once('>')?;
    let words: Vec<&str> = content.split('<').next()?.split_whitespace().collect();
    let text = words.join(" ");
    // Express calls every error page "Error", and puts the reason in a `pre`.
    if text.is_empty() || text == "Error" {
        return None;
    }
    Some(text)
}

/// A URL without its password or query.
pub(crate) fn address(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

pub(crate) fn use_url(url: Url) -> Change {
    Change::Remote(RemoteChange::Url(url))
}

/// The URL that a change made by [`use_url`] leads to.
pub(crate) fn changed_address(change: &Change) -> Option<String> {
    if let Change::Remote(RemoteChange::Url(url)) = change {
        Some(address(url))
    } else {
        None
    }
}

/// What became of a trial's last handshake.
pub(crate) fn last_trace(trial: &Trial) -> Trace<'_> {
    let events = trial
        .investigation
        .runs
        .last()
        .into_iter()
        .flat_map(|run| run.iter());
    Trace::new(events.filter_map(|event| match event {
        Event::Http(http) => Some(http),
        _ => None,
    }))
}

/// The reverse proxy or CDN that a response shows signs of.
pub(crate) fn gateway_name(trace: &Trace) -> Option<&'static str> {
    const NAMES: [&str; 11] = [
        "nginx",
        "openresty",
        "Cloudflare",
        "CloudFront",
        "Envoy",
        "Caddy",
        "Apache",
        "awselb",
        "Traefik",
        "HAProxy",
        "Varnish",
    ];
    let signs = [trace.header("server"), trace.header("via"), trace.body]
        .map(|sign| sign.unwrap_or_default().to_lowercase());
    NAMES
        .into_iter()
        .find(|name| signs.iter().any(|sign| sign.contains(&name.to_lowercase())))
}
