//! How often the named tool is called.

use serde_json::{Value, json};

use super::sent;
use crate::{
    support::{Outcome, Sandbox, check_puppet},
    tools::tool,
    web::mock::{Mock, Reply, mcp},
};

const THREE_PROTOCOLS: [&str; 6] = [
    "--protocol",
    "2025-06-18",
    "--protocol",
    "2025-11-25",
    "--protocol",
    "2026-07-28",
];

fn check_in_three_protocols(script: Value, flags: &[&str]) -> Outcome {
    check_puppet(script, &[flags, &THREE_PROTOCOLS].concat())
}

/// The protocol version of each call that reached the mock.
fn versions_called(mock: &Mock) -> Vec<String> {
    let calls = mock
        .asked()
        .into_iter()
        .filter(|asked| asked.method() == "tools/call");
    calls
        .map(|call| call.header("mcp-protocol-version").unwrap().to_owned())
        .collect()
}

#[test]
fn a_second_era_and_a_restart_bring_no_second_call() {
    for flags in [
        &["--echo"][..],
        &[
            "--echo",
            "--protocol",
            "2025-06-18",
            "--protocol",
            "2025-06-18",
        ],
    ] {
        let outcome = check_puppet(json!({}), flags);
        assert_eq!(sent(outcome.assert_verdict("accepted")).len(), 1);
        assert_eq!(outcome.starts(), 2);
    }
}

#[test]
fn several_protocols_get_one_call_each() {
    let outcome = check_in_three_protocols(json!({}), &["--echo"]);
    assert_eq!(sent(outcome.assert_verdict("accepted")).len(), 3);
    assert!(
        outcome
            .stdout
            .contains("called in 2025-06-18, 2025-11-25 and 2026-07-28"),
        "{outcome}"
    );

    let mock = Mock::start(mcp);
    let url = mock.url("/mcp");
    Sandbox::new()
        .check(&[&["--echo", "echo", &url][..], &THREE_PROTOCOLS].concat())
        .assert_verdict("accepted");
    assert_eq!(
        versions_called(&mock),
        ["2026-07-28", "2025-06-18", "2025-11-25"]
    );
}

#[test]
fn a_call_that_may_write_is_made_in_only_one_of_them() {
    let tools = [
        tool("send_mail", json!({})),
        tool("notes", json!({"action": {"type": "string"}})),
    ];
    for call in [
        &["--call", "send_mail"][..],
        &["--call", "notes", "--arg", "action=delete"],
    ] {
        let flags = [call, &["--allow-write", "--expect-text", "done"]].concat();
        let outcome = check_in_three_protocols(json!({"tools": tools}), &flags);
        assert_eq!(sent(outcome.assert_verdict("called")).len(), 1);
        assert!(
            outcome.stdout.contains("(called in 2026-07-28)"),
            "{outcome}"
        );
    }
}

#[test]
fn a_call_that_fails_in_one_protocol_is_the_last() {
    let mock = Mock::start(
        |asked| match (asked.method(), asked.header("mcp-protocol-version")) {
            ("tools/call", Some("2025-06-18")) => Reply::json(
                200,
                &json!({"jsonrpc": "2.0", "id": asked.json["id"], "result": {"content": []}}),
            ),
            _ => mcp(asked),
        },
    );
    let url = mock.url("/mcp");
    let outcome = Sandbox::new().check(&[&["--echo", "echo", &url][..], &THREE_PROTOCOLS].concat());
    outcome
        .assert_cause("echo-mismatch")
        .assert_says("the call in 2025-06-18");
    assert_eq!(versions_called(&mock), ["2026-07-28", "2025-06-18"]);
}

#[test]
fn a_server_that_does_not_start_for_the_next_protocol_fails() {
    let outcome = check_in_three_protocols(json!({"start#4": [{"exit": 1}]}), &["--echo"]);
    assert_eq!(sent(outcome.assert_verdict("failed")).len(), 1);
}

#[test]
fn a_call_that_goes_wrong_on_stdio_is_not_tried_again() {
    for actions in [
        json!([{"exit": 1}]),
        json!([{"stdout": "noise"}]),
        json!([{"stderr": "Error: API_KEY is not set\n"}, {"exit": 1}]),
        json!([{"error": {"code": -32603, "message": "try again"}}]),
        json!([{"result": {"resultType": "input_required", "inputRequests": {}}}]),
    ] {
        let outcome = check_puppet(json!({"on": {"tools/call": actions}}), &["--echo"]);
        assert_eq!(sent(outcome.assert_verdict("failed")).len(), 1, "{outcome}");
    }
}

#[test]
fn a_call_that_goes_wrong_over_http_is_not_sent_again() {
    let replies: [fn() -> Reply; 7] = [
        || Reply::raw(|_| Ok(())),
        || Reply::stream(|socket| socket.write_all(b"id: 1\nretry: 1\ndata: \n\n")),
        || Reply::text(307, "").header("Location", "/mcp/"),
        || Reply::text(401, "").header("WWW-Authenticate", "Bearer"),
        || Reply::text(404, "Session not found"),
        || Reply::text(429, "").header("Retry-After", "0"),
        || Reply::text(503, "").header("Retry-After", "0"),
    ];
    for reply in replies {
        for protocol in ["2025-11-25", "2026-07-28"] {
            let mock = Mock::start(move |asked| {
                if asked.method() == "tools/call" {
                    reply()
                } else {
                    mcp(asked)
                }
            });
            let outcome =
                Sandbox::new().check(&["--echo", "--protocol", protocol, &mock.url("/mcp")]);
            assert_ne!(outcome.status, 0, "{outcome}");
            assert_eq!(versions_called(&mock), [protocol], "{outcome}");
        }
    }
}
