//! The HTTP+SSE transport of 2024-11-05, and its confusion with Streamable HTTP.

use super::{
    buffering::held_back,
    failed::{HttpFailure, address, blame, gateway_name, outcome},
};
use crate::{
    base::Layer,
    evidence::{
        Transport,
        http::{EventStream, HttpProbe},
    },
    mcp::HttpTransport,
    policy::Mode,
    rules::{Finding, Findings, View},
    target::{Change, RemoteChange},
};

const OLD_TRANSPORT: &str = spec!("2024-11-05", "basic/transports");

rules! {
    /// The server speaks HTTP+SSE, which Streamable HTTP replaced in 2025-03-26.
    ///
    /// Some clients need the entry's type set to `sse`, and some cannot use it at all. Serve
    /// Streamable HTTP, beside it if need be. Many servers already do, at `/mcp`.
    DEPRECATED_SSE = "deprecated-sse", Transport, "The server uses the old HTTP+SSE transport",
        spec!("2025-11-25", "basic/transports#backwards-compatibility"),
        owner: Server;

    /// The entry names one HTTP transport, and the server speaks the other.
    ///
    /// Streamable HTTP posts to the URL; HTTP+SSE opens it with GET. Each gets a 404, a 405 or
    /// silence from a server of the other kind. Change the entry's type.
    WRONG_TRANSPORT = "wrong-transport", Transport, "The entry names the wrong HTTP transport",
        spec!("2025-11-25", "basic/transports#backwards-compatibility"),
        owner: User, rank: Symptom,
        supersedes: [transport::http::session::SESSION_LOST, transport::http::path::RULES];

    /// The stream's `endpoint` event names a URL that does not take the client's messages.
    ///
    /// Behind a proxy the server does not know its public host or path prefix, and announces its
    /// inner one. Clients refuse another origin, and get a 404 without the prefix. Configure the
    /// server's public base URL.
    SSE_ENDPOINT_WRONG = "sse-endpoint-wrong", Transport, "The endpoint event names the wrong URL",
        OLD_TRANSPORT,
        owner: Server, rank: Symptom,
        supersedes: [transport::http::session::SESSION_LOST, transport::http::path::RULES];
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    blame(view, found, |failed| {
        let finding = match failed.exchange.run.transport {
            Transport::OldSse if failed.trace.verb == "GET" => no_endpoint(failed)?,
            Transport::OldSse => posted(failed)?,
            _ => return refused_post(failed),
        };
        Some(finding.evidence_lines(failed.lines()))
    });
    if view.transport() == Some(Transport::OldSse) && view.revision().is_some() {
        found.push(
            DEPRECATED_SSE
                .warning(
                    "the server uses the old HTTP+SSE transport, which some clients no longer \
                     speak",
                )
                .evidence("a GET of the URL opens a stream that begins with an `endpoint` event")
                .fix(
                    "Use the server's Streamable HTTP URL if it has one, often `/mcp`; otherwise \
                     set the entry's type to `sse`",
                ),
        );
    }
}

/// What the GET showed of a URL that refused Streamable HTTP.
fn refused_post(failed: &HttpFailure) -> Option<Finding> {
    let get = failed.view.web.probe(HttpProbe::OldSse)?;
    let (finding, seen) = match failed.event_stream()? {
        EventStream::Unwanted => {
            let finding = WRONG_TRANSPORT
                .error("the entry asks for Streamable HTTP, but this URL speaks the old HTTP+SSE")
                .fix(
                    "Set the entry's type to `sse`, or use the server's Streamable HTTP URL if it \
                     has one",
                )
                .change(Change::Remote(RemoteChange::Transport(
                    HttpTransport::OldSse,
                )));
            (
                finding,
                "a stream that begins with an `endpoint` event".to_owned(),
            )
        }
        EventStream::HeldBack => (
            held_back(failed, &get, "its `endpoint` event"),
            format!("{}, and no event", outcome(&get)),
        ),
    };
    Some(
        finding
            .evidence_lines(failed.lines())
            .evidence(format!("GET {}: {seen}", failed.url.path())),
    )
}

/// The GET of an HTTP+SSE conversation gave nowhere to post to.
fn no_endpoint(failed: &HttpFailure) -> Option<Finding> {
    if let Some(endpoint) = failed.trace.endpoint {
        return Some(foreign_endpoint(failed, endpoint));
    }
    let is_quiet = failed.exchange.gave_up().is_some()
        && failed.trace.status.is_none_or(|status| status == 200);
    let knows_path = matches!(failed.trace.status, Some(400 | 405 | 406));
    let streamable = Change::Remote(RemoteChange::Transport(HttpTransport::Streamable));
    let may_be_streamable = is_quiet
        || knows_path
        || (failed.trace.status == Some(404) && failed.view.options.mode != Mode::Trial);
    if may_be_streamable
        && failed.view.revision().is_none()
        && let Some(change) = failed.view.attempt([streamable], Layer::Transport).change()
    {
        let finding = WRONG_TRANSPORT
            .error("the entry asks for the old HTTP+SSE, but this URL speaks Streamable HTTP")
            .fix("Set the entry's type to Streamable HTTP, which most clients call `http`");
        return Some(finding.change(change));
    }
    if !is_quiet {
        return None;
    }
    Some(held_back(failed, &failed.trace, "its `endpoint` event"))
}

fn foreign_endpoint(failed: &HttpFailure, endpoint: &str) -> Finding {
    let named = match failed.url.join(endpoint) {
        Ok(url) => format!("`{}`", address(&url)),
        Err(_) => "no URL".to_owned(),
    };
    let origin = failed.url.origin().ascii_serialization();
    SSE_ENDPOINT_WRONG
        .error(format!(
            "the server tells clients to post to {named}, and they refuse any origin but `{origin}`"
        ))
        .fix(format!(
            "Make the server announce a path alone, or set its public base URL to `{origin}`"
        ))
}

/// A message was posted to the endpoint.
fn posted(failed: &HttpFailure) -> Option<Finding> {
    let status = failed.trace.status?;
    let is_lost =
        matches!(status, 404 | 405) || (status == 200 && failed.trace.has_type("text/html"));
    if is_lost && !failed.view.heard() && !failed.says(&["session"]) {
        return Some(unrouted_endpoint(failed));
    }
    let is_swallowed =
        failed.trace.is_success() && failed.exchange.gave_up().is_some() && failed.is_handshake();
    if is_swallowed && gateway_name(&failed.trace).is_some() {
        return Some(held_back(failed, &failed.trace, "the reply"));
    }
    None
}

fn unrouted_endpoint(failed: &HttpFailure) -> Finding {
    let path = failed.url.path();
    let stream_path = failed.given_url().path().trim_end_matches('/');
    let fix = match stream_path.rsplit_once('/') {
        Some((prefix, _)) if !path.starts_with(prefix) => {
            format!("Tell the server its public path prefix, so that it announces `{prefix}{path}`")
        }
        _ => format!(
            "Route POST `{path}` to the server, or make it announce the path that does take \
             messages"
        ),
    };
    SSE_ENDPOINT_WRONG
        .error(format!(
            "the server tells clients to post to `{path}`, which does not lead to it"
        ))
        .fix(fix)
}
