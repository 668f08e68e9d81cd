//! The exchange that went wrong at the level of HTTP, which the rules of this folder take turns to
//! explain.

use std::ops::Deref;

use url::Url;

use crate::{
    evidence::{
        Event,
        http::{Connection, FailedExchange, RequestFailure, Trace},
        oauth,
    },
    mcp::{self, Message},
    rules::{Finding, Findings, Trial, View},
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
        let connection = self
            .view
            .connection()
            .filter(|_| self.trace.connection.is_some() || self.trace.status.is_some());
        let mut lines: Vec<_> = connection
            .map(|connection| format!("connected {}", route(connection)))
            .into_iter()
            .collect();
        if self.trace.status.is_some() || self.trace.failure.is_none() {
            let method = if self.trace.verb == "POST" {
                format!(" ({})", self.exchange.method())
            } else {
                String::new()
            };
            lines.push(format!(
                "{} {}{method}: {}",
                self.trace.verb,
                self.url.path(),
                outcome(&self.trace)
            ));
        }
        // What a successful call returned is content, which a report never shows.
        let is_content = self.exchange.method() == mcp::TOOLS_CALL && self.trace.is_success();
        let body = || self.trace.body.filter(|_| !is_content).and_then(gist);
        lines.extend(
            self.error
                .and_then(Message::error_text)
                .map(|error| format!("error {error}"))
                .or_else(body),
        );
        lines.extend(self.trace.failure.map(RequestFailure::to_string));
        lines
    }
}

/// `to 127.0.0.1:443, TLS 1.3, trusted by a public authority`.
pub(crate) fn route(connection: &Connection) -> String {
    let way = match &connection.proxy {
        Some(proxy) => format!("through {proxy}"),
        None => format!("to {}", connection.address),
    };
    connection.tls.iter().fold(way, |way, tls| {
        format!("{way}, {}, trusted by {}", tls.version, tls.trust)
    })
}

/// `HTTP 502 Bad Gateway, text/html, from nginx`.
pub(crate) fn outcome(trace: &Trace) -> String {
    let Some(status) = trace.status else {
        return "no response".to_owned();
    };
    let reason = http::StatusCode::from_u16(status)
        .ok()
        .and_then(|status| status.canonical_reason());
    let parts = [
        Some(
            format!("HTTP {status} {}", reason.unwrap_or_default())
                .trim_end()
                .to_owned(),
        ),
        trace
            .headers
            .and_then(crate::evidence::http::media_type)
            .map(str::to_owned),
        trace
            .header("server")
            .or(trace.header("x-powered-by"))
            .map(|server| format!("from {server}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// The line of a body that says most: a page's title, or else the first.
pub(crate) fn gist(body: &str) -> Option<String> {
    let lower = body.to_ascii_lowercase();
    let element = |name: &str| {
        let tag = lower.find(&format!("<{name}"))?;
        let start = tag + lower.get(tag..)?.find('>')? + 1;
        let text = body
            .get(start..)?
            .split('<')
            .next()?
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        // Express calls every error page "Error", and puts the reason in a `pre`.
        Some(text).filter(|text| !text.is_empty() && text != "Error")
    };
    match body.trim_start().chars().next()? {
        '<' => ["title", "pre", "h1"]
            .into_iter()
            .find_map(element)
            .map(|text| format!("page: {text}")),
        '{' | '[' => Some(format!(
            "body: {}",
            body.lines().map(str::trim).collect::<Vec<_>>().join(" ")
        )),
        _ => body
            .trim_start()
            .lines()
            .next()
            .map(|line| format!("body: {line}")),
    }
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
    Trace::new(events.filter_map(|event| {
        if let Event::Http(http) = event {
            Some(http)
        } else {
            None
        }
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
