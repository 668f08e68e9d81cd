//! Responses that some clients get past, and others do not.

use super::*;
use crate::strictness::{CLIENTS, assert_only_some_fail};

type Special = fn(&Asked) -> Option<Reply>;

#[track_caller]
fn assert_fails_only(strict: &[&str], code: &str, special: Special) {
    assert_only_some_fail(strict, code, |client| {
        check(&["--client", client], move |asked| {
            special(asked).unwrap_or_else(|| legacy(asked))
        })
    });
}

/// The tool list, with `before` and `after` around its JSON.
fn list(asked: &Asked, status: u16, kind: &str, [before, after]: [&str; 2]) -> Option<Reply> {
    let reply = answer(&asked.json).filter(|_| asked.method() == "tools/list")?;
    let body = format!("{before}{reply}{after}");
    Some(Reply::bytes(status, kind, body))
}

#[test]
fn codex_needs_an_empty_202_for_a_notification() {
    assert_fails_only(&["codex"], "notification-status", |asked| {
        (asked.method() == "notifications/initialized").then(|| Reply::text(200, ""))
    });
    assert_fails_only(&[], "notification-status", |asked| {
        (asked.method() == "notifications/initialized").then(|| Reply::text(204, ""))
    });
}

#[test]
fn gemini_cli_drops_a_server_that_refuses_the_get() {
    assert_fails_only(&["gemini-cli"], "get-stream-broken", |asked| {
        (asked.verb == "GET").then(|| Reply::text(400, "no"))
    });
    assert_fails_only(&[], "get-stream-broken", |asked| {
        (asked.verb == "GET").then(|| Reply::text(404, "no"))
    });
}

#[test]
fn a_client_that_probes_goes_on_when_only_the_probe_needs_a_login() {
    check(&["--client", "claude-code"], |asked| match asked.method() {
        "server/discover" => Reply::text(401, "no"),
        _ => legacy(asked),
    })
    .assert_verdict("connected");
    check(&["--client", "claude-code"], |_| Reply::text(401, "no"))
        .assert_cause("credential-missing");
}

#[test]
fn a_flawed_body_fails_the_clients_that_cannot_read_it() {
    const JSON: &str = "application/json";
    const STREAM: &str = "text/event-stream";
    assert_fails_only(&["codex"], "invalid-body", |asked| {
        list(asked, 200, JSON, ["[", "]"])
    });
    assert_fails_only(&CLIENTS, "invalid-body", |asked| {
        list(asked, 200, STREAM, ["data: [", "]\n\n"])
    });
    assert_fails_only(&CLIENTS, "invalid-body", |asked| {
        list(asked, 202, JSON, ["", ""])
    });
    assert_fails_only(&["claude-code", "gemini-cli"], "invalid-body", |asked| {
        list(asked, 200, STREAM, ["data: ", "\n\ndata: [DONE]\n\n"])
    });
    assert_fails_only(&CLIENTS[..3], "invalid-body", |asked| {
        list(asked, 200, STREAM, ["data: hello\n\ndata: ", "\n\n"])
    });
}

#[test]
fn some_clients_compare_the_content_type_as_text() {
    let strict = ["claude-code", "gemini-cli"];
    assert_fails_only(&strict, "wrong-content-type", |asked| {
        list(asked, 200, "application/json-rpc", ["", ""])
    });
    let in_capitals = |client| {
        check(&["--client", client], |asked| {
            list(asked, 200, "Application/JSON", ["", ""]).unwrap_or_else(|| legacy(asked))
        })
    };
    in_capitals("codex").assert_cause("wrong-content-type");
    in_capitals("gemini-cli").assert_verdict("connected");
}
