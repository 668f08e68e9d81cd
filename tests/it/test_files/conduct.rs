//! What the client does during a step: answers, tasks, cancelling and waiting.

use serde_json::{Value, json};

use super::{run_steps, text_result, tool};

const ACCEPT: &str = "{call: echo, with: {text: a}, answers: {elicit: accept, with: {sure: true}}}";
const AS_TASK: &str = "{call: report, task: true, expect: {text: 12 notes}}";
const CANCEL: &str = "{call: echo, with: {text: slow}, cancel-after: 50ms}";

fn question() -> Value {
    let form = json!({"type": "object", "properties": {"sure": {"type": "boolean"}}});
    json!({"method": "elicitation/create", "params": {"message": "Delete it?", "requestedSchema": form}})
}

fn asking_once() -> Value {
    let asks = json!({"resultType": "input_required", "inputRequests": {"q": question()}});
    json!({"eras": ["modern"], "on": {"tools/call#1": [{"result": asks}]}})
}

#[test]
fn a_question_gets_its_answer_in_each_eras_way() {
    let given = json!({"action": "accept", "content": {"sure": true}});
    let modern = run_steps(asking_once(), &[ACCEPT]);
    assert_eq!(
        modern.assert_clean().sent("tools/call")[1]["inputResponses"]["q"],
        given
    );

    let mut request = question();
    request["jsonrpc"] = "2.0".into();
    request["id"] = "q".into();
    let asks = json!([{"stdout": format!("{request}\n")}, {"hold": 100}]);
    let legacy = run_steps(
        json!({"eras": ["legacy"], "on": {"tools/call": asks}}),
        &[ACCEPT],
    );
    legacy.assert_clean();
    assert!(
        legacy
            .journal
            .iter()
            .any(|entry| entry["message"]["result"] == given)
    );
}

#[test]
fn an_answer_that_is_not_asked_for_fails_its_step() {
    run_steps(json!({}), &[ACCEPT])
        .assert_cause_on("expectation-failed", 4)
        .assert_says("never asked");
    let other = "{call: echo, with: {text: a}, answers: {elicit: accept, asks: Send it}}";
    run_steps(asking_once(), &[other]).assert_says("only `Delete it?`");
    run_steps(asking_once(), &[&ACCEPT.replace("sure", "shure")])
        .assert_says("a form with the field `shure`");
}

#[test]
fn an_error_after_the_answer_is_the_tools_own() {
    let mut script = asking_once();
    script["on"]["tools/call#2"] = json!([{"patch_result": {"isError": true}}]);
    run_steps(script, &[ACCEPT]).assert_cause_on("tool-error", 4);
}

/// A server of `era` whose tool starts a task, which is at work for one poll and then has `end`.
fn tasks(era: &str, end: Value) -> Value {
    let task = json!({
        "taskId": "t1", "status": "working", "ttl": null, "ttlMs": null, "pollIntervalMs": 10,
        "createdAt": "2026-01-01T00:00:00Z", "lastUpdatedAt": "2026-01-01T00:00:00Z",
    });
    let mut report = tool("report", json!({}));
    let start = if era == "modern" {
        json!([{"result": task}, {"patch_result": {"resultType": "task"}}])
    } else {
        report["execution"] = json!({"taskSupport": "required"});
        json!([{"result": {"task": task}}])
    };
    let capabilities = json!({"tools": {}, "tasks": {"requests": {"tools": {"call": {}}}}});
    json!({"eras": [era], "capabilities": capabilities, "tools": [report], "on": {
        "tools/call": start,
        "tasks/get#1": [{"result": task}],
        "tasks/get": [{"result": task}, {"patch_result": end}],
        "tasks/result": [{"result": text_result("12 notes")}],
        "tasks/cancel": [{"result": task}],
    }})
}

#[test]
fn a_task_is_followed_to_its_result_in_each_eras_way() {
    let end = json!({"status": "completed", "result": text_result("12 notes")});
    let modern = run_steps(tasks("modern", end.clone()), &[AS_TASK]);
    let call = modern.assert_clean().sent("tools/call")[0].to_string();
    assert!(call.contains("io.modelcontextprotocol/tasks"), "{call}");

    let legacy = run_steps(tasks("legacy", end.clone()), &[AS_TASK]);
    assert!(legacy.assert_clean().sent("tools/call")[0]["task"].is_object());
    assert_eq!(legacy.sent("tasks/result").len(), 1);

    run_steps(tasks("modern", end), &["{call: report}"])
        .assert_cause_on("task-required", 4)
        .assert_says("`task: true`");
}

#[test]
fn no_task_is_asked_of_a_legacy_server_that_declares_none() {
    let mut script = tasks("legacy", json!({}));
    script["capabilities"] = json!({"tools": {}});
    script["on"]["tools/call"] = json!([{"error": {"code": -32601, "message": "needs a task"}}]);
    let outcome = run_steps(script, &[AS_TASK]);
    outcome
        .assert_cause_on("task-required", 4)
        .assert_says("tasks.requests.tools.call");
    assert!(outcome.sent("tools/call")[0]["task"].is_null());
}

#[test]
fn the_result_of_a_task_is_judged_as_a_calls() {
    let misshapen = json!({"status": "completed", "result": {"content": "12 notes"}});
    run_steps(tasks("modern", misshapen), &[AS_TASK]).assert_cause_on("result-shape", 4);
    let failed = json!({"status": "failed", "error": {"code": -32603, "message": "out of paper"}});
    run_steps(tasks("modern", failed), &[AS_TASK]).assert_cause_on("tool-error", 4);
    // A task that comes to nothing is not the error that a step expects.
    let lost = json!({"status": "cancelled", "statusMessage": "restarted"});
    let outcome = run_steps(
        tasks("modern", lost),
        &["{call: report, task: true, expect: {error: true}}"],
    );
    assert_eq!(outcome.assert_says("\"cancelled\": restarted").status, 1);
}

#[test]
fn a_task_is_cancelled_by_its_own_method() {
    for era in ["legacy", "modern"] {
        let step = "{call: report, task: true, cancel-after: 200ms}";
        let outcome = run_steps(tasks(era, json!({})), &[step]);
        assert_eq!(outcome.assert_clean().sent("tasks/cancel").len(), 1);
        assert!(outcome.sent("notifications/cancelled").is_empty());
    }
}

#[test]
fn the_late_reply_to_a_cancelled_call_is_no_other_calls() {
    let script = json!({"on": {"tools/call#1": [{"hold": 600}], "tools/call#2": [{"hold": 1200}]}});
    let outcome = run_steps(
        script,
        &[CANCEL, "{call: echo, with: {text: b}, expect: {text: b}}"],
    );
    assert_eq!(
        outcome.assert_clean().sent("notifications/cancelled").len(),
        2
    );
}

#[test]
fn cancelling_fails_if_the_call_is_over_or_the_server_dies_of_it() {
    run_steps(json!({}), &[&CANCEL.replace("50ms", "20s")])
        .assert_cause_on("expectation-failed", 4)
        .assert_says("still open after");
    let dies = json!([{"stderr": "Error: task was cancelled\n"}, {"exit": 1}]);
    let script = json!({"on": {"tools/call": [{"ignore": true}], "notifications/cancelled": dies}});
    let outcome = run_steps(script, &[CANCEL]);
    assert_eq!(
        outcome.assert_says("task was cancelled").statuses(),
        ["failed"; 2]
    );
}

#[test]
fn a_server_that_dies_during_a_wait_fails_that_step() {
    let dies = json!([{"later": [100, [{"stderr": "Error: ECONNRESET\n"}, {"exit": 1}]]}]);
    let script = json!({"eras": ["legacy"], "on": {"tools/call": dies}});
    let outcome = run_steps(script, &["{call: echo, with: {text: a}}", "wait: 20s"]);
    outcome
        .assert_cause_on("crashed-while-idle", 5)
        .assert_says("ECONNRESET");
}

#[test]
fn an_answer_that_the_client_could_not_give_is_not_laid_to_the_server() {
    let file = super::one_test(&["{call: echo, with: {text: a}, answers: {sample: b}}"]);
    let sandbox = crate::support::Sandbox::new();
    let outcome = sandbox.test_json(json!({}), &file, &["--client", "claude-desktop"]);
    outcome.assert_says("does not declare `sampling`");
    let outcome = sandbox.test_json(json!({}), &file, &[]);
    outcome.assert_says("Correct the server, or the step");
}

#[test]
fn progress_must_be_for_the_call_and_increase() {
    let step = "{call: echo, with: {text: a}, expect: {progress: true}}";
    let run = |step: &str, token: &Value, values: &[u8]| {
        let reports = values.iter().map(|value| {
            let params = json!({"progressToken": token, "progress": value});
            let report =
                json!({"jsonrpc": "2.0", "method": "notifications/progress", "params": params});
            json!({"stdout": format!("{report}\n")})
        });
        let on = json!({"tools/call": Vec::from_iter(reports)});
        run_steps(json!({"eras": ["legacy"], "on": on}), &[step])
    };
    let stray = run(step, &json!("other"), &[1]);
    stray
        .assert_cause_on("expectation-failed", 4)
        .assert_says("no report with the call's");
    let token = &stray.sent("tools/call")[0]["_meta"]["progressToken"];
    run(step, token, &[1, 2]).assert_clean();
    run(step, token, &[1, 1]).assert_says("came: progress 1, 1");
    run(&step.replace("true", "false"), token, &[1]).assert_says("no report of progress");
}
