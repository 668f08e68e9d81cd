//! The progress token of a call, and what the server reports with it.

use serde_json::{Value, json};

use crate::{
    support::{Outcome, check_puppet},
    tools::{assert_severity, assert_silent},
};

fn reporting(reports: &[Value], flags: &[&str]) -> Outcome {
    let actions = Value::from_iter(reports.iter().map(|it| json!({"progress": it})));
    let script = json!({"on": {"tools/call": actions}});
    check_puppet(script, &[&["--echo"], flags].concat())
}

#[test]
fn each_call_has_a_token_of_its_own_and_sound_reports_pass() {
    let reports = [json!({"progress": 0}), json!({"progress": 2, "total": 2})];
    for revision in ["2025-11-25", "2026-07-28"] {
        let outcome = reporting(&reports, &["--protocol", revision, "--repeat", "40"]);
        assert_silent(outcome.assert_verdict("accepted"));
        let messages = outcome.journal.iter().map(|entry| &entry["message"]);
        let tokens: std::collections::HashSet<i64> = messages
            .filter(|message| message["method"] == "tools/call")
            .filter_map(|call| call["params"]["_meta"]["progressToken"].as_i64())
            .collect();
        assert_eq!(tokens.len(), 40);
    }
}

#[test]
fn a_report_that_a_client_cannot_use_is_a_warning() {
    for (says, reports) in [
        (
            "does not grow",
            vec![json!({"progress": 2}), json!({"progress": 1})],
        ),
        (
            "passes its total",
            vec![json!({"progress": 50, "total": 1})],
        ),
        (
            "was not given",
            vec![json!({"progress": 1, "progressToken": "job"})],
        ),
    ] {
        let outcome = reporting(&reports, &[]);
        outcome.assert_verdict("accepted").assert_says(says);
        assert_severity(&outcome, "progress-invalid", "warning");
    }
}

#[test]
fn a_token_of_another_type_or_of_an_answered_call_is_told_apart() {
    let flags = ["--echo", "--repeat", "2"];
    let sound = check_puppet(json!({}), &flags);
    let mut messages = sound.journal.iter().map(|entry| &entry["message"]);
    let first = messages.find(|it| it["method"] == "tools/call").unwrap();
    let token = &first["params"]["_meta"]["progressToken"];
    for (says, call, token) in [
        (
            "came back as a string",
            "tools/call#1",
            json!(token.to_string()),
        ),
        ("has answered", "tools/call#2", token.clone()),
    ] {
        let report = json!([{"progress": {"progress": 1, "progressToken": token}}]);
        check_puppet(json!({"on": {call: report}}), &flags).assert_says(says);
    }
}
