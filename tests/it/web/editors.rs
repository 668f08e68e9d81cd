//! Responses on which VS Code and Copilot CLI differ.

use super::*;
use crate::editors::{COPILOT, VSCODE, assert_differ};

/// The legacy server, with its tool list under the content type `kind` and after `prefix`.
fn listing_as(client: &str, kind: &'static str, prefix: &'static str) -> Outcome {
    check(&["--client", client], move |asked| {
        match answer(&asked.json) {
            Some(reply) if asked.method() == "tools/list" => {
                Reply::bytes(200, kind, format!("{prefix}{reply}"))
            }
            _ => legacy(asked),
        }
    })
}

#[test]
fn vscode_reads_json_under_any_content_type() {
    assert_differ([VSCODE, COPILOT], "wrong-content-type", |client| {
        listing_as(client, "text/plain", "")
    });
}

#[test]
fn copilot_cli_skips_a_byte_order_mark() {
    assert_differ([COPILOT, "codex"], "invalid-body", |client| {
        listing_as(client, "application/json", "\u{feff}")
    });
}

#[test]
fn vscode_stops_at_a_stream_that_asks_for_a_login() {
    assert_differ([COPILOT, VSCODE], "get-stream-broken", |client| {
        check(&["--client", client], |asked| match asked.verb.as_str() {
            "GET" => Reply::text(403, "no"),
            _ => legacy(asked),
        })
    });
}

#[test]
fn vscode_sends_nothing_for_this_machine_to_a_proxy() {
    let server = Mock::start(legacy);
    let proxy = Mock::start(|_| Reply::text(502, "no route"));
    let check_as = |client| {
        let sandbox = Sandbox::new().with_env("HTTPS_PROXY", &proxy.url(""));
        sandbox.check(&["--client", client, &server.url("/mcp")])
    };
    check_as(VSCODE).assert_verdict("connected");
    check_as(COPILOT).assert_cause("loopback-proxied");
}

#[test]
fn vscode_loses_a_server_that_refuses_its_log_level() {
    let declaring_logging = |flags: &[&str], status: u16| {
        check(flags, move |asked| {
            match (asked.method(), answer(&asked.json)) {
                ("initialize", Some(mut reply)) if asked.header("origin").is_none() => {
                    reply["result"]["capabilities"]["logging"] = json!({});
                    Reply::json(200, &reply)
                }
                ("logging/setLevel", _) if status == 200 => Reply::json(
                    200,
                    &json!({"jsonrpc": "2.0", "id": asked.json["id"], "result": {}}),
                ),
                ("logging/setLevel", _) => Reply::text(status, "no handler"),
                _ => mcp(asked),
            }
        })
    };
    const CODE: &str = "declared-list-failed";
    declaring_logging(&["--client", VSCODE], 400).assert_cause(CODE);
    let for_any = declaring_logging(&[], 400);
    assert_eq!(for_any.finding(CODE)["severity"], "warning", "{for_any}");
    for (client, status) in [(VSCODE, 200), (COPILOT, 400)] {
        let outcome = declaring_logging(&["--client", client], status);
        assert!(
            !outcome.assert_verdict("connected").codes().contains(&CODE),
            "{outcome}"
        );
    }
}
