//! Requests that are refused for one of their headers, or that lose one on the way.

use super::{
    failed::{HttpFailure, blame, changed_address, gateway_name, use_url},
    path::NOT_MCP,
};
use crate::{
    base::{Layer, wording},
    evidence::http::{LostSessionHeader, MediaHeader, RefusalTopic, refusal},
    rules::{Attempt, Finding, Findings, View},
    target::{Change, RemoteChange, is_loopback},
};

const TRANSPORT: &str = spec!("basic/transports/streamable-http");

rules! {
    /// The server refuses the host name by which it was reached. This 403 or 421 is not about
    /// credentials.
    ///
    /// To stop DNS rebinding, the SDKs accept only loopback names unless told otherwise. So a
    /// server works on `localhost`, and fails under a domain, a LAN address or a container's name.
    /// Add that name to its allowed hosts, and leave the protection on.
    HOST_REJECTED = "host-rejected", Transport, "The server refuses the Host header", TRANSPORT,
        owner: Server, rank: Symptom;

    /// The server refuses the request's `Origin`, or the lack of one. This is not about
    /// credentials.
    ///
    /// Clients in a browser or a web view send one, and others do not. Allow the origins that you
    /// use, and requests that have none.
    ORIGIN_REJECTED = "origin-rejected", Transport, "The server refuses the Origin header",
        TRANSPORT,
        owner: Server, rank: Symptom;

    /// A firewall or a bot filter in front of the server answered in its place.
    ///
    /// An MCP client cannot solve a browser challenge, and a token does not help. Exempt the MCP
    /// path.
    FIREWALL_BLOCKED = "firewall-blocked", Transport, "A web firewall blocks the request",
        TRANSPORT,
        owner: Proxy, rank: Symptom,
        supersedes: [transport::http::path::RULES, transport::http::reply::UNREADABLE];

    /// The server answered 406 or 415: it refuses the request's `Accept` or `Content-Type`.
    ///
    /// A POST has to accept both `application/json` and `text/event-stream`. If it did, a proxy or
    /// a serverless adapter changed the header, or the server compares it too strictly.
    MEDIA_TYPE_REJECTED = "media-type-rejected", Transport,
        "The server refuses Accept or Content-Type",
        TRANSPORT,
        owner: Server, rank: Symptom;

    /// A header that MCP needs is lost or changed between the client and the server.
    ///
    /// Gateways, CDNs and bridges often pass on only the headers that they know. MCP needs
    /// `Mcp-Session-Id` in both directions, `MCP-Protocol-Version`, and since 2026-07-28
    /// `Mcp-Method`, `Mcp-Name` and `Mcp-Param-*`.
    HEADER_STRIPPED = "header-stripped", Transport, "An MCP header is lost on the way", TRANSPORT,
        owner: Proxy, rank: Symptom, supersedes: [transport::http::session::SESSION_LOST];
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    blame(view, found, |failed| {
        let finding = match refusal(failed.exchange) {
            Some(RefusalTopic::Host) => host(failed),
            Some(RefusalTopic::Origin) => origin(failed),
            Some(RefusalTopic::Firewall(name)) => FIREWALL_BLOCKED
                .error(format!(
                    "{name} blocks the request before it reaches the MCP server"
                ))
                .fix(
                    "Have the server's operator exempt the MCP path from that rule or bot \
                     challenge",
                ),
            Some(RefusalTopic::AirPlay) => NOT_MCP
                .error(format!(
                    "`{}` is the AirPlay receiver of macOS, not the MCP server",
                    failed.authority()
                ))
                .fix(
                    "Run the server on another port, or turn off AirPlay Receiver in System \
                     Settings",
                ),
            _ => media_type(failed)
                .or_else(|| mirrored(failed))
                .or_else(|| session(failed))?,
        };
        Some(finding.evidence_lines(failed.lines()))
    });
}

fn host(failed: &HttpFailure) -> Finding {
    const SETTING: &str = "`allowedHosts` in the TypeScript SDK; `allowed_hosts` in Python's, with \
                           `:*` after it for any port";
    let name = failed.trace.sent_header("host").unwrap_or(failed.host());
    let gateway = gateway_name(&failed.trace);
    let mut candidates = Vec::new();
    for other in ["localhost", "127.0.0.1"] {
        let mut url = failed.given_url().clone();
        if is_loopback(failed.url) && other != failed.host() && url.set_host(Some(other)).is_ok() {
            candidates.push(use_url(url));
        }
    }
    let attempt = failed.view.attempt(candidates, Layer::Transport);
    let fix = match &attempt {
        Attempt::Worked(change) => format!("Use `{}`", changed_address(change).unwrap_or_default()),
        _ if gateway.is_some() => format!(
            "Add the `Host` that the proxy passes on, most likely `{name}`, to the server's \
             allowed hosts ({SETTING})"
        ),
        _ => format!("Add `{name}` to the server's allowed hosts ({SETTING})"),
    };
    let refused = match gateway {
        Some(gateway) => format!("that it gets from {gateway}"),
        None => format!("`{name}`"),
    };
    let message = format!(
        "the server does not accept the host name {refused}; credentials are not the problem"
    );
    HOST_REJECTED
        .error(message)
        .fix(fix)
        .change(attempt.change())
}

fn origin(failed: &HttpFailure) -> Finding {
    match failed.trace.sent_header("origin") {
        Some(origin) => ORIGIN_REJECTED
            .error(format!(
                "the server does not accept requests from the origin `{origin}`"
            ))
            .fix(format!("Add `{origin}` to the server's allowed origins")),
        None => ORIGIN_REJECTED
            .error(
                "the server refuses requests that have no `Origin` header, and only browsers send \
                 one",
            )
            .fix("Make the server check `Origin` only when the header is there"),
    }
}

fn media_type(failed: &HttpFailure) -> Option<Finding> {
    let (name, proper) = match failed.refused_media_header()? {
        MediaHeader::Accept => ("Accept", "application/json, text/event-stream"),
        MediaHeader::ContentType => ("Content-Type", "application/json"),
    };
    let sent = failed.trace.sent_header(name).unwrap_or_default();
    let finding =
        MEDIA_TYPE_REJECTED.error(format!("the server refuses the request's `{name}: {sent}`"));
    if sent == proper {
        return Some(finding.fix(format!(
            "MCP requires that value: check that no proxy or adapter changes `{name}`, and that \
             the server accepts it"
        )));
    }
    let change = Change::Remote(RemoteChange::Header {
        name: name.to_owned(),
        value: proper.to_owned(),
    });
    let fix = format!("Send `{name}: {proper}`, as clients do when the entry does not set it");
    Some(finding.fix(fix).change(change))
}

fn mirrored(failed: &HttpFailure) -> Option<Finding> {
    if !failed.lacks_mirrored_header() {
        return None;
    }
    let sent: Vec<_> = failed
        .trace
        .sent?
        .keys()
        .map(|name| name.as_str())
        .filter(|name| name.starts_with("mcp-"))
        .collect();
    let named: Vec<_> = sent
        .iter()
        .copied()
        .filter(|name| failed.says(&[name]))
        .collect();

    let finding = if named.is_empty() && failed.says(&["mcp-param-"]) {
        HEADER_STRIPPED
            .error(
                "the server demands an `Mcp-Param-*` header that the tool's schema does not ask \
                 for",
            )
            .fix(
                "Keep `x-mcp-header` in the schema that `tools/list` returns; a gateway may be \
                 removing it",
            )
    } else {
        let lost = if named.is_empty() {
            "an `Mcp-*` header".to_owned()
        } else {
            header_list(&named)
        };
        HEADER_STRIPPED
            .error(format!(
                "{lost} was sent, but did not reach the server intact"
            ))
            .fix(
                "Make the proxy, gateway or bridge in between pass on `MCP-Protocol-Version`, \
                 `Mcp-Method`, `Mcp-Name` and `Mcp-Param-*`",
            )
    };
    Some(finding.evidence(format!("sent, matching the body: {}", header_list(&sent))))
}

fn session(failed: &HttpFailure) -> Option<Finding> {
    let what = match failed.lost_session_header()? {
        LostSessionHeader::InRequest => "`Mcp-Session-Id` was sent, but did not reach the server",
        LostSessionHeader::InResponse => {
            "the server wants a session id, but no `Mcp-Session-Id` came back with its answer to \
             `initialize`"
        }
    };
    Some(
        HEADER_STRIPPED.error(what).fix(
            "Make the proxy or gateway in between pass on `Mcp-Session-Id` in both directions",
        ),
    )
}

fn header_list(names: &[&str]) -> String {
    wording::list(names.iter().map(|name| format!("`{}`", capitalized(name))))
}

/// `Mcp-Method` for `mcp-method`.
fn capitalized(name: &str) -> String {
    let words = name.split('-').map(|word| match word.split_at_checked(1) {
        Some((first, rest)) => first.to_uppercase() + rest,
        None => String::new(),
    });
    words.collect::<Vec<_>>().join("-")
}
