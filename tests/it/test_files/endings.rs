//! What a server does after a test's last step.

use serde_json::{Value, json};

use super::run_steps;

const CALL: &str = "{call: echo, with: {text: a}}";

fn crash() -> Value {
    json!([{"stderr": "Error: the journal is full\n    at save (a.js:1:1)\n"}, {"exit": 1}])
}

fn after(method: &str, actions: &Value) -> Value {
    json!({"on": {method: [{"later": [100, actions]}]}})
}

#[test]
fn a_crash_after_the_last_reply_fails_the_test() {
    for actions in [crash(), json!([{"exit": 1}])] {
        let outcome = run_steps(after("tools/call", &actions), &[CALL]);
        outcome.assert_cause_on("crashed-after-reply", 4);
        assert_eq!(outcome.statuses(), ["failed", "failed"]);
    }
}

#[test]
fn so_does_one_after_any_other_request() {
    let script = json!({"on": {"notes/purge": [{"result": {}}, {"later": [100, crash()]}]}, "eras": ["legacy"]});
    run_steps(script, &["{request: notes/purge}"])
        .assert_cause_on("crashed-after-reply", 4)
        .assert_says("answered notes/purge");
}

#[test]
fn so_does_one_after_a_cancellation() {
    let script = json!({"on": {
        "tools/call": [{"ignore": true}],
        "notifications/cancelled": [{"later": [600, crash()]}],
    }});
    run_steps(
        script,
        &["{call: echo, with: {text: a}, cancel-after: 50ms}"],
    )
    .assert_cause_on("crashed-after-reply", 4)
    .assert_says("cancelled");
}

#[test]
fn so_does_a_stray_line() {
    let line = json!([{"stdout": "journal saved\n"}]);
    run_steps(after("tools/call", &line), &[CALL]).assert_cause_on("stdout-noise", 4);
}

#[test]
fn an_exit_status_that_every_end_has_fails_nothing_and_costs_no_start() {
    let outcome = run_steps(json!({"end": [{"exit": 1}]}), &[CALL]);
    assert_eq!(outcome.assert_clean().statuses(), ["passed", "passed"]);
    assert_eq!(outcome.starts(), 4);
}
