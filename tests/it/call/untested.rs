//! Tools that need what a check cannot give.

use serde_json::{Value, json};

use crate::{
    fetch::{assert_gap, harbour, result},
    support::{Outcome, check_puppet},
    tools::{assert_severity, assert_silent, tide},
};

fn form() -> Value {
    let schema = json!({"type": "object", "properties": {}});
    let params = json!({"message": "Which?", "requestedSchema": schema});
    json!({"method": "elicitation/create", "params": params})
}

fn question() -> Value {
    result(json!({"resultType": "input_required", "inputRequests": {"a": form()}}))
}

fn demand(capabilities: Value) -> Value {
    let data = json!({"requiredCapabilities": capabilities});
    json!([{"error": {"code": -32021, "message": "Missing", "data": data}}])
}

#[track_caller]
fn assert_untested(outcome: &Outcome, code: &str, tool: &str) {
    assert_severity(outcome.assert_verdict("connected"), code, "warning");
    assert_eq!(outcome.status, 0);
    assert_eq!(outcome.server()["layers"]["call"], "skipped");
    assert_gap(outcome, &format!("`{tool}` is untested"));
}

#[test]
fn a_tool_that_needs_an_answer_or_a_task_is_untested() {
    let cancelled = json!({"content": [{"type": "text", "text": "Declined"}], "isError": true});
    let tasks = json!({"extensions": {"io.modelcontextprotocol/tasks": {}}});
    for (code, on) in [
        ("input-required", json!({"tools/call": question()})),
        (
            "input-required",
            json!({"tools/call#1": question(), "tools/call": result(cancelled)}),
        ),
        (
            "input-required",
            json!({"tools/call": demand(json!({"sampling": {"tools": {}}}))}),
        ),
        ("task-required", json!({"tools/call": demand(tasks)})),
    ] {
        assert_untested(&check_puppet(json!({"on": on}), &["--echo"]), code, "echo");
    }
}

#[test]
fn a_legacy_tool_that_demands_a_task_is_told_from_an_unknown_method() {
    let script = json!({
        "eras": ["legacy"],
        "tools": [tide(json!({"execution": {"taskSupport": "required"}}))],
        "on": {"tools/call": [{"error": {"code": -32601, "message": "Method not found"}}]},
    });
    assert_untested(
        &check_puppet(script, &["--call", "tide"]),
        "task-required",
        "tide",
    );
}

#[test]
fn a_tool_that_does_without_its_answer_passes_and_the_verdict_says_so() {
    let outcome = check_puppet(json!({"on": {"tools/call#1": question()}}), &["--echo"]);
    assert_silent(outcome.assert_verdict("accepted"));
    assert_gap(&outcome, "what `echo` does once it gets an answer");
}

#[test]
fn a_load_test_of_it_fails() {
    let script = json!({"on": {"tools/call": question()}});
    check_puppet(script, &["--echo", "--repeat", "3"]).assert_cause("input-required");
}

#[test]
fn a_prompt_that_needs_an_answer_is_untested_too() {
    let outcome = check_puppet(harbour(json!({"prompts/get": question()})), &["--sweep"]);
    outcome.assert_says("the prompt `greeting` needs something");
    assert_severity(
        outcome.assert_verdict("connected"),
        "input-required",
        "warning",
    );
}

#[test]
fn a_client_that_the_server_turns_away_has_lost_the_tool() {
    let script = json!({"on": {"tools/call": demand(json!({"sampling": {}}))}});
    check_puppet(script, &["--echo", "--client", "opencode"]).assert_cause("input-required");
}

#[test]
fn denying_warnings_fails_an_untested_tool() {
    let script = json!({"on": {"tools/call": question()}});
    let outcome = check_puppet(script, &["--echo", "--deny-warnings"]);
    assert_eq!(outcome.assert_verdict("connected").status, 1);
}
