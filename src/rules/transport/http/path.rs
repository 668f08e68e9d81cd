//! A web server answers, but not as an MCP endpoint.

use url::Url;

use super::{
    failed::{HttpFailure, address, blame, changed_address, use_url},
    old_sse::WRONG_TRANSPORT,
};
use crate::{
    base::Layer,
    config::rewrite,
    evidence::{Handshake, Transport},
    mcp,
    rules::{Attempt, Finding, Findings, View},
    target::{Change, is_loopback},
};

const TRANSPORT: &str = spec!("basic/transports/streamable-http");

rules! {
    /// The web server has no MCP endpoint at this path. A 404 or a 405 is not about credentials.
    ///
    /// The URL needs the endpoint's whole path, most often `/mcp`, or `/sse` on older servers. An
    /// MCP application that is mounted at `/mcp` ends up at `/mcp/mcp`. On this machine the usual
    /// paths are tried.
    ENDPOINT_NOT_FOUND = "endpoint-not-found", Transport, "There is no MCP endpoint at this path",
        TRANSPORT,
        owner: User, rank: Symptom;

    /// The URL answers with a web page.
    ///
    /// It is a sign-in page in front of the server, a site's catch-all route, or the page that
    /// describes the server. Clients say `Unexpected token '<'` or
    /// `Unexpected content type: text/html`.
    HTML_RESPONSE = "html-response", Transport, "A web page answers in place of MCP", TRANSPORT,
        owner: User, rank: Symptom,
        supersedes: [transport::http::reply::INVALID_BODY, transport::http::reply::EMPTY_RESPONSE];

    /// The URL answers with success, but not with JSON-RPC.
    ///
    /// It is a health check or another API. Or the handler's reply is wrapped or encoded once more,
    /// as a serverless gateway does when it is not in proxy mode.
    NOT_MCP = "not-mcp", Transport, "Something other than MCP answers", TRANSPORT,
        owner: User, rank: Symptom,
        supersedes: [transport::http::reply::INVALID_BODY, transport::http::reply::EMPTY_RESPONSE];
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    blame(view, found, |failed| {
        let finding = not_found(failed)
            .or_else(|| page(failed))
            .or_else(|| other_api(failed))?;
        Some(with_other_path(
            failed,
            finding.evidence_lines(failed.lines()),
        ))
    });
}

fn not_found(failed: &HttpFailure) -> Option<Finding> {
    let status = failed.trace.status?;
    let path = failed.url.path();
    if !means_absent(status) || failed.view.handshakes.iter().any(is_answered_by_mcp) {
        return None;
    }
    let fix = match path {
        "/" => {
            "Add the endpoint's path to the URL. It is most often `/mcp`, or `/sse` on older \
             servers"
        }
        _ => {
            "Take the exact path from the server's documentation or start-up log, and check that \
             any proxy passes it on"
        }
    };
    Some(
        ENDPOINT_NOT_FOUND
            .error(format!(
                "the web server is up, but has no MCP endpoint at `{path}` (HTTP {status})"
            ))
            .fix(fix),
    )
}

fn means_absent(status: u16) -> bool {
    matches!(status, 404 | 405 | 410 | 501)
}

fn is_answered_by_mcp(handshake: &Handshake) -> bool {
    let Some(reply) = handshake.exchange.reply else {
        return false;
    };
    // A modern server says 404 for a method that it does not know.
    !handshake.exchange.status().is_some_and(means_absent)
        || reply.error_code() == Some(mcp::METHOD_NOT_FOUND)
}

fn page(failed: &HttpFailure) -> Option<Finding> {
    if !failed.is_web_page() {
        return None;
    }
    let is_sign_in = failed.says(&[
        "type=\"password\"",
        "sign in",
        "sign-in",
        "sign-on",
        "log in",
        "login",
        "saml",
    ]);
    let finding = if is_sign_in {
        HTML_RESPONSE
            .error("a sign-in page answers in place of the MCP server")
            .fix(
                "Exempt the MCP path from the browser sign-in and answer 401 there, or send the \
                 gateway's service token as a header: a client cannot fill in a web page",
            )
    } else {
        HTML_RESPONSE
            .error(format!(
                "`{}` is a web page, not an MCP endpoint",
                failed.url.path()
            ))
            .fix(
                "Use the endpoint's own URL, which often ends in `/mcp`, and route it ahead of any \
                 catch-all page",
            )
    };
    Some(finding)
}

fn other_api(failed: &HttpFailure) -> Option<Finding> {
    let is_foreign = failed.trace.is_success()
        && failed.trace.failure.is_none()
        && failed.exchange.request.is_request();
    let is_empty = failed.trace.body?.trim().is_empty();
    if !is_foreign || is_empty || failed.exchange.run.transport == Transport::OldSse {
        return None;
    }
    let finding = NOT_MCP.error(format!(
        "the answer to `{}` is not a JSON-RPC message",
        failed.exchange.method()
    ));
    let fix = if failed.says(&["jsonrpc"]) || failed.view.heard() {
        "Send the JSON-RPC reply itself as the body: not inside another object, and not encoded as \
         a string"
    } else {
        "Use the MCP endpoint's own URL, which often ends in `/mcp`: this one belongs to some \
         other API"
    };
    Some(finding.fix(fix))
}

/// Looks for the endpoint at the usual paths, but only on this machine.
fn with_other_path(failed: &HttpFailure, finding: Finding) -> Finding {
    let view = failed.view;
    let given = failed.given_url();
    if !is_loopback(given) || view.revision().is_some() {
        return finding;
    }
    let candidates: Vec<_> = other_paths(given).into_iter().map(use_url).collect();
    match view.attempt(candidates.clone(), Layer::Transport) {
        Attempt::Worked(change) => finding
            .fix(format!(
                "Use `{}`",
                changed_address(&change).unwrap_or_default()
            ))
            .change(change),
        Attempt::Untried(change) => finding.change(change),
        Attempt::NoneWorked => {
            let with_other_transport = candidates.iter().find(|change| {
                view.trial(change).and_then(|trial| trial.root_cause_rule())
                    == Some(&WRONG_TRANSPORT)
            });
            match with_other_transport.and_then(|it| Some((it, changed_address(it)?))) {
                Some((change, url)) => finding
                    .fix(format!(
                        "Use `{url}`, and change the entry's type: that URL speaks the other HTTP \
                     transport"
                    ))
                    .change(with_its_type(view, change)),
                None => finding.evidence(format!(
                    "no MCP at the usual paths either, such as {}",
                    address(&at(given, "/mcp"))
                )),
            }
        }
    }
}

/// The edits that make `change` to the entry's URL, and then the fix that its trial called for.
fn with_its_type(view: &View, change: &Change) -> Option<Change> {
    let facts = view.config.as_ref()?;
    let trial = view.trial(change)?;
    let retyping = trial.root_cause.as_ref()?.fix.as_ref()?.change.as_ref()?;
    let retyping = rewrite::translate(facts, retyping).ok()?;
    let both = trial.config_edit.as_ref().ok()?.then(&retyping)?;
    Some(Change::Config(both))
}

fn other_paths(url: &Url) -> Vec<Url> {
    let path = url.path().trim_end_matches('/');
    let parent = path.rsplit_once('/').map_or("", |(parent, _)| parent);
    let near = [
        format!("{path}/mcp"),
        format!("{parent}/mcp"),
        path.to_owned(),
        format!("{path}/"),
        format!("{parent}/sse"),
    ];
    let usual = [
        "/mcp", "/mcp/", "/sse", "/mcp/mcp", "/mcp/sse", "/api/mcp", "/",
    ];
    let mut urls = Vec::new();
    for path in near.iter().map(String::as_str).chain(usual) {
        let other = at(url, path);
        if other != *url && !urls.contains(&other) {
            urls.push(other);
        }
    }
    urls
}

fn at(url: &Url, path: &str) -> Url {
    let mut url = url.clone();
    url.set_path(path);
    url
}
