//! Servers that send too much, or read too little.

use serde_json::{Value, json};

use crate::support::{Sandbox, check_puppet};

#[test]
fn too_many_tools_meet_a_limit() {
    let tools: Vec<_> = (0..=50_000)
        .map(|at| json!({"name": format!("t{at}"), "inputSchema": {"type": "object"}}))
        .collect();
    check_puppet(json!({"tools": tools}), &[])
        .assert_cause("limit-exceeded")
        .assert_says("50000 tools");
}

#[test]
fn too_many_pages_meet_a_limit() {
    let page = |at| {
        (
            format!("tools/list#{at}"),
            json!([{"result": {"tools": [], "nextCursor": format!("{at}")}}]),
        )
    };
    let outcome = check_puppet(json!({"on": (1..=2001).map(page).collect::<Value>()}), &[]);
    outcome
        .assert_cause("limit-exceeded")
        .assert_says("2000 pages");
}

#[test]
fn a_flood_of_requests_meets_a_limit() {
    for (id, params) in [
        ("r".repeat(10_000), json!({})),
        ("r".into(), json!({"numbers": vec![0; 200]})),
    ] {
        let request = json!({"jsonrpc": "2.0", "id": id, "method": "ping", "params": params});
        let outcome = check_puppet(json!({"start": [{"flood": format!("{request}\n")}]}), &[]);
        outcome
            .assert_cause("limit-exceeded")
            .assert_says("keeps writing");
    }
}

#[test]
fn a_message_of_millions_of_values_meets_a_limit() {
    let reply = format!(
        "{{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":[{}0]}}\n",
        "0,".repeat(3_000_000)
    );
    let outcome = check_puppet(json!({"start": [{"stdout": reply}]}), &[]);
    outcome
        .assert_cause("limit-exceeded")
        .assert_says("3000000 values");
}

#[cfg(unix)]
#[test]
fn endless_stderr_does_not_hold_up_a_check() {
    let sandbox = Sandbox::new();
    let [program, script] = sandbox.puppet("puppet", json!({}));
    let noisy = r#"yes 'still here' >&2 & exec "$0" "$1""#;
    sandbox
        .check(&["--echo", "--", "sh", "-c", noisy, &program, &script])
        .assert_verdict("accepted");
}

#[cfg(unix)]
#[test]
fn a_large_call_to_a_server_that_has_stopped_reading_times_out() {
    let sandbox = Sandbox::new();
    let [program, script] = sandbox.puppet("puppet", json!({}));
    // The server is passed lines until the call begins. The rest of that is more than a pipe holds.
    let deaf = r#"while head=$(dd bs=4096 count=1 2>/dev/null) && [ -n "$head" ]; do
        case $head in *tools/call*) exec sleep 60;; esac; printf '%s\n' "$head"; done | "$0" "$1""#;
    let arguments = json!({"text": "x".repeat(120_000)}).to_string();
    let flags = [
        "--quick",
        "--timeout",
        "3",
        "--call",
        "echo",
        "--args",
        &arguments,
    ];
    sandbox
        .check(&[&flags[..], &["--", "sh", "-c", deaf, &program, &script]].concat())
        .assert_cause("call-timeout");
}

#[test]
fn a_reader_that_has_gone_changes_no_exit_status() {
    for (script, status) in [(json!({}), 0), (json!({"start": [{"exit": 1}]}), 1)] {
        let (sandbox, (_, closed)) = (Sandbox::new(), std::io::pipe().unwrap());
        let mut check = sandbox.command();
        let output = check
            .args(["check", "--"])
            .args(sandbox.puppet("puppet", script))
            .stdout(closed)
            .output()
            .unwrap();
        assert_eq!(
            (output.status.code(), output.stderr),
            (Some(status), Vec::new())
        );
    }
}
