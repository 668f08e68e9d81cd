use serde_json::{Value, json};

use crate::{
    support::{Outcome, check_puppet},
    tools::{assert_severity, assert_silent, tide},
};

const PRIVATE: &str = "the-combination-of-the-safe";

fn echo(actions: Value) -> Outcome {
    check_puppet(
        json!({"on": {"tools/call": actions}}),
        &["--echo", "--timeout", "3"],
    )
}

fn text(text: &str) -> Value {
    json!([{"type": "text", "text": text}])
}

fn failure(message: &str) -> Value {
    json!([{"result": {"content": text(message), "isError": true}}])
}

fn error(code: i64, message: &str) -> Value {
    json!([{"error": {"code": code, "message": message}}])
}

/// Calls a tool that has these further `members` and returns `result`.
fn returning(members: Value, result: Value, flags: &[&str]) -> Outcome {
    let script = json!({"tools": [tide(members)], "on": {"tools/call": [{"result": result}]}});
    check_puppet(script, &[&["--call", "tide"], flags].concat())
}

#[test]
fn each_way_to_fail_has_its_own_cause() {
    for (code, says, actions) in [
        (
            "crashed-on-call",
            "heap is full",
            json!([{"stderr": "Error: heap is full\n"}, {"exit": 2}]),
        ),
        ("call-timeout", "--timeout", json!([{"ignore": true}])),
        (
            "call-timeout",
            "requestState",
            json!([{"result": {"resultType": "input_required", "requestState": "a"}}]),
        ),
        (
            "task-required",
            "task",
            json!([{"result": {"resultType": "task", "taskId": "1", "status": "working"}}]),
        ),
        (
            "arguments-rejected",
            "port is required",
            error(-32602, "port is required"),
        ),
        (
            "arguments-rejected",
            "inputSchema",
            failure("Input validation error: 'port' is a required property"),
        ),
        (
            "arguments-rejected",
            "inputSchema",
            failure("1 validation error for echoArguments\nport\n  Field required"),
        ),
        (
            "output-schema-mismatch",
            "SDK",
            failure("MCP error -32602: Output validation error: no structured content"),
        ),
        (
            "tool-error",
            "every name",
            error(-32602, "Tool echo not found"),
        ),
        (
            "tool-error",
            "disk is full",
            json!([{"stderr": "OSError: disk is full\n"}, error(-32603, "Internal error")[0]]),
        ),
        (
            "result-shape",
            "handler",
            error(-32602, "Invalid tools/call result: expected object"),
        ),
        (
            "tool-error",
            "Zod",
            error(-32603, "keyValidator._parse is not a function"),
        ),
        (
            "tool-error",
            "address of the service",
            failure("connect ECONNREFUSED 127.0.0.1:5432"),
        ),
        (
            "tool-error",
            "cannot read MCP_OK_2026",
            failure("cannot read MCP_OK_2026"),
        ),
        (
            "echo-mismatch",
            "`MCP\\_OK\\_2026` came back",
            json!([{"result": {"content": text("MCP\\_OK\\_2026")}}]),
        ),
        (
            "echo-mismatch",
            "under the name",
            json!([{"result": {"content": text("Echo: undefined")}}]),
        ),
    ] {
        echo(actions).assert_cause(code).assert_says(says);
    }
}

#[test]
fn a_refused_credential_inside_a_tool_error_is_blamed_on_auth_alone() {
    let outcome = echo(failure("GitHub API: 401 Bad credentials"));
    assert!(
        outcome.server()["layers"]["auth"] == "failed" && !outcome.codes().contains(&"tool-error"),
        "{outcome}"
    );
}

#[test]
fn structured_content_is_held_to_its_schema_and_never_shown() {
    let at = json!({"type": "string", "format": "date-time"});
    let schema = json!({
        "type": "object",
        "properties": {"at": at},
        "required": ["at"],
        "additionalProperties": false,
    });
    let check = |structured: Value| {
        returning(
            json!({"outputSchema": schema}),
            json!({"content": text(PRIVATE), "structuredContent": structured}),
            &[],
        )
    };
    assert_silent(
        check(json!({"at": "2027-01-02T12:00:00Z"}))
            .assert_verdict("accepted")
            .assert_hides(PRIVATE),
    );
    for (says, structured) in [
        ("no `structuredContent`", json!("<absent>")),
        ("date-time", json!({"at": PRIVATE})),
        ("`at` is an array", json!({"at": [PRIVATE]})),
        (
            "`extra` is not allowed",
            json!({"at": "2027-01-02T12:00:00Z", "extra": PRIVATE}),
        ),
    ] {
        check(structured)
            .assert_cause("output-schema-mismatch")
            .assert_says(says)
            .assert_hides(PRIVATE);
    }
}

#[test]
fn a_schema_that_cannot_be_evaluated_verifies_nothing() {
    let schema = json!({"type": "object", "$dynamicRef": "#meta"});
    let result = json!({"content": text("{}"), "structuredContent": {}});
    returning(json!({"outputSchema": schema}), result, &[]).assert_verdict("called");
}

#[test]
fn a_result_that_lacks_what_was_expected_is_described_by_its_shape() {
    let expect = |wanted| {
        returning(
            json!({}),
            json!({"content": text(PRIVATE)}),
            &["--expect-text", wanted],
        )
    };
    expect("safe").assert_verdict("accepted");
    expect("SAFE")
        .assert_cause("result-mismatch")
        .assert_says("letter case")
        .assert_hides(PRIVATE);
    echo(json!([{"result": {"content": text(PRIVATE)}}]))
        .assert_cause("echo-mismatch")
        .assert_hides(PRIVATE);
}

#[test]
fn a_result_that_some_clients_mishandle_gets_a_warning() {
    for (code, says, result) in [
        (
            "result-half-empty",
            "Cursor",
            json!({"content": [], "structuredContent": {"height": 4}}),
        ),
        (
            "result-half-empty",
            "Codex",
            json!({"content": text(&"high ".repeat(99)), "structuredContent": {"ok": true}}),
        ),
        (
            "result-too-large",
            "Claude Code",
            json!({"content": text(&"x".repeat(60_000))}),
        ),
        (
            "error-not-flagged",
            "isError",
            json!({"content": text(&format!("Error: {PRIVATE}"))}),
        ),
    ] {
        let outcome = returning(json!({}), result, &[]);
        assert_severity(
            outcome
                .assert_verdict("called")
                .assert_says(says)
                .assert_hides(PRIVATE),
            code,
            "warning",
        );
    }
    for sound in [
        json!({"content": [], "structuredContent": {"result": []}}),
        json!({"content": text("Errors: 0")}),
    ] {
        assert_silent(&returning(json!({}), sound, &[]));
    }
}
