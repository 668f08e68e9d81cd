//! A bridge that fails is followed to its URL. tests/real/bridges.sh has the real programs.

use serde_json::{Value, json};

use super::{
    UNASKABLE,
    mock::{Asked, Mock, Reply, mcp},
    token,
};
use crate::{
    auth::site,
    support::{BINARY, Outcome, Sandbox},
};

const CONFIG: &str = "home/.cursor/mcp.json";
const NOT_FOUND: &str = "echo 'Fatal error: Non-200 status code (404)' >&2; exit 1";
const REFUSED: &str = "echo 'Fatal error: HTTP 401 Unauthorized' >&2; exit 1";

/// An entry whose bridge serves if its arguments match the shell's `pattern`, and else runs
/// `failure`.
fn bridged(name: &str, pattern: &str, failure: &str, mut entry: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    let script =
        format!("#!/bin/sh\ncase \"$*\" in {pattern}) exec '{BINARY}' serve;; esac\n{failure}\n");
    entry["command"] = sandbox.program(&format!("bin/{name}"), script).into();
    sandbox.write(
        CONFIG,
        json!({"mcpServers": {"tracker": entry}}).to_string(),
    );
    sandbox
}

fn failing(name: &str, failure: &str, entry: Value) -> Outcome {
    bridged(name, "never", failure, entry).check(&["--yes", "--timeout", "2"])
}

fn at_mcp(asked: &Asked) -> Reply {
    match (asked.path.as_str(), asked.verb.as_str()) {
        ("/mcp", "POST") => mcp(asked),
        ("/mcp", _) => Reply::text(405, "Method Not Allowed"),
        _ => Reply::text(404, "Not Found"),
    }
}

#[test]
fn a_wrong_path_is_proven_through_the_bridge_and_written() {
    let mock = Mock::start(at_mcp);
    let entry = json!({"args": [mock.url("/sse"), "--debug"]});
    let sandbox = bridged("mcp-remote", "*/mcp\\ *", NOT_FOUND, entry);
    let outcome = sandbox.check(&["--yes"]);
    outcome
        .assert_cause("endpoint-not-found")
        .assert_proven("endpoint-not-found");
    let place = &outcome.finding("endpoint-not-found")["location"]["snippet"][1];
    assert!(place.as_str().unwrap().contains("/sse"), "{outcome}");

    assert_eq!(sandbox.check(&["--yes", "--fix"]).status, 0);
    let written: Value = serde_json::from_str(&sandbox.read(CONFIG)).unwrap();
    let args = &written["mcpServers"]["tracker"]["args"];
    assert_eq!(args, &json!([mock.url("/mcp"), "--debug"]));
}

#[test]
fn a_fix_that_the_bridge_does_not_bear_out_is_not_proven() {
    let mock = Mock::start(at_mcp);
    let outcome = failing("mcp-remote", NOT_FOUND, json!({"args": [mock.url("/sse")]}));
    outcome.assert_cause("endpoint-not-found");
    assert_eq!(
        outcome.finding("endpoint-not-found")["fix"]["proven"],
        false
    );
}

#[test]
fn the_transport_is_changed_in_the_bridges_own_options() {
    let mock = Mock::start(at_mcp);
    let entry = json!({"args": [mock.url("/mcp")]});
    bridged("mcp-proxy", "*streamablehttp", NOT_FOUND, entry)
        .check(&["--yes"])
        .assert_cause("wrong-transport")
        .assert_says("`--transport streamablehttp`")
        .assert_proven("wrong-transport");

    let entry = json!({"args": ["--sse", mock.url("/sse")]});
    bridged("supergateway", "--streamableHttp*/mcp", NOT_FOUND, entry)
        .check(&["--yes"])
        .assert_cause("endpoint-not-found")
        .assert_proven("endpoint-not-found");
}

#[test]
fn a_server_of_the_newer_era_alone_needs_an_option() {
    let served = Sandbox::new().serve(&["--era", "modern"]);
    let entry = json!({"args": [served.url]});
    bridged("mcp-remote", "*--protocol\\ auto", NOT_FOUND, entry)
        .check(&["--yes"])
        .assert_cause("era-mismatch")
        .assert_proven("era-mismatch");
}

#[test]
fn the_bridges_headers_are_sent_and_stay_hidden() {
    let mock = Mock::start(|asked| {
        let sent = asked.header("authorization").unwrap_or_default();
        Reply::text(401, &format!("invalid token: {sent}"))
    });
    let entry = json!({
        "args": [mock.url("/mcp"), "--header", "Authorization:${AUTH}"],
        "env": {"AUTH": format!("Bearer {}", token())},
    });
    let outcome = failing("mcp-remote", REFUSED, entry);
    outcome.assert_verdict("failed").assert_hides(&token());
    assert_eq!(outcome.server()["layers"]["auth"], "failed", "{outcome}");
    let sent = format!("Bearer {}", token());
    assert_eq!(mock.asked()[0].header("authorization"), Some(&*sent));
}

#[test]
fn a_bridge_that_waits_for_a_login_is_a_stop() {
    let site = site::start(|_| None);
    let entry = json!({"args": [site.url("/mcp")]});
    let waits = "echo 'Please authorize this client by visiting:' >&2; exec sleep 60";
    let outcome = failing("mcp-remote", waits, entry.clone());
    outcome
        .assert_cause("login-required")
        .assert_verdict("stopped")
        .assert_says("Log in once");
    assert!(!outcome.json["next"].to_string().contains("--login"));

    // It may have a token, and has not said that it was refused.
    let crashed = failing("mcp-remote", "echo 'RangeError: torn' >&2; exit 1", entry);
    crashed.assert_cause("crashed-at-start");
}

#[test]
fn a_url_that_works_leaves_the_fault_with_the_bridge() {
    let mock = Mock::start(at_mcp);
    failing("mcp-remote", NOT_FOUND, json!({"args": [mock.url("/mcp")]}))
        .assert_cause("crashed-at-start")
        .assert_says("the URL works without `mcp-remote`");
}

#[test]
fn the_url_is_left_alone_unless_it_may_be_the_cause() {
    let mock = Mock::start(at_mcp);
    let entry = json!({"args": [mock.url("/sse")]});
    let working = bridged("mcp-remote", "*", "", entry.clone());
    working.check(&["--yes"]).assert_verdict("connected");
    let broken = "echo \"Error: Cannot find module 'undici'\" >&2; exit 1";
    failing("mcp-remote", broken, entry.clone()).assert_cause("dependency-missing");
    failing("notes", NOT_FOUND, entry).assert_cause("crashed-at-start");
    assert!(mock.asked().is_empty());
}

#[test]
fn another_host_needs_permission() {
    let entry = json!({"args": [format!("https://{UNASKABLE}/mcp")]});
    failing("mcp-remote", NOT_FOUND, entry).assert_cause("remote-not-allowed");
}
