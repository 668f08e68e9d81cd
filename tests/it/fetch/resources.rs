use super::*;
use crate::{
    privacy::secret,
    tools::{assert_severity, assert_silent},
};

fn read_log(actions: Value) -> Outcome {
    let on = json!({"resources/read sea://log": actions});
    check(on, &["--read", LOG, "--timeout", "3"])
}

#[test]
fn a_resource_is_read_once_and_only_its_shape_is_shown() {
    let outcome = check(json!({}), &["--read", LOG, "--expect-text", "dusk"]);
    assert_silent(outcome.assert_verdict("connected").assert_hides(ENTRY));
    assert_eq!(reads(&outcome), [LOG]);
    assert_eq!(outcome.server()["layers"]["call"], "passed");
    assert_eq!(
        outcome.server()["summaries"]["call"],
        "the resource `sea://log` gave 1 item, 29 characters, with the expected text"
    );
    assert_gap(&outcome, "1 listed resource not read");
    assert_gap(&outcome, "1 resource template not tried");
    assert_gap(
        &outcome,
        "resources or prompts were fetched only in 2026-07-28, not in 2025-11-25",
    );
    assert!(outcome.json["next"].is_null(), "{}", outcome.stdout);
}

#[test]
fn several_are_read_in_order_and_each_needs_the_text() {
    let flags = ["--read", LOG, "--read", CHART, "--expect-text", "dusk"];
    let outcome = check(json!({}), &flags);
    outcome.assert_cause("result-mismatch").assert_says(CHART);
    assert_eq!(reads(&outcome), [LOG, CHART]);
}

#[test]
fn a_read_can_be_a_load_test() {
    let outcome = check(json!({}), &["--read", LOG, "--repeat", "30"]);
    assert_eq!(reads(outcome.assert_clean()).len(), 30);
}

#[test]
fn a_uri_that_is_not_there_gets_the_one_that_was_meant() {
    for (uri, says) in [
        ("sea://lgo", "Write `sea://log`"),
        ("Logbook", "Write `sea://log`"),
        ("sea://tides/{port}", "Put a value"),
        ("sea://tides/atlantis", "a value which exists"),
        ("air://weather/today", "resources/list has"),
    ] {
        check(json!({}), &["--read", uri])
            .assert_cause("resource-not-found")
            .assert_says(says);
    }
    check_puppet(json!({}), &["--read", LOG])
        .assert_cause("resource-not-found")
        .assert_says("no `resources` capability");
}

#[test]
fn a_resource_need_not_be_listed() {
    let uri = "sea://tides/oslo";
    let on = json!({"resources/read": item(json!({"uri": uri, "text": "noon"}))});
    let outcome = check(on, &["--read", uri]);
    assert_silent(&outcome);
    let gaps = outcome.server()["not_covered"].to_string();
    assert!(!gaps.contains("template"), "{gaps}");
}

#[test]
fn each_way_to_fail_has_its_own_cause() {
    let crash = json!([{"stderr": "Error: heap is full\n"}, {"exit": 2}]);
    let noisy = json!([{"stdout": "reading\n"}, item(json!({"uri": LOG, "text": "a"}))[0]]);
    for (code, says, actions) in [
        ("crashed-on-call", "heap is full", crash),
        ("call-timeout", "--timeout", json!([{"ignore": true}])),
        ("stdout-noise", "reading", noisy),
        ("result-shape", "contents", result(json!({"content": []}))),
        (
            "resource-unreadable",
            "working directory",
            error(-32603, "ENOENT: no such file or directory, open 'log.md'"),
        ),
        (
            "resource-unreadable",
            "Add a handler",
            error(-32601, "Method not found"),
        ),
        (
            "resource-unreadable",
            "serve each URI",
            error(-32002, "Resource not found"),
        ),
    ] {
        read_log(actions).assert_cause(code).assert_says(says);
    }
}

#[test]
fn an_error_that_says_nothing_gets_the_log() {
    let logged = json!({"stderr": "ZeroDivisionError: division by zero\n"});
    read_log(json!([
        logged,
        error(-32603, "Error reading resource sea://log")[0]
    ]))
    .assert_cause("resource-unreadable")
    .assert_says("division by zero");
}

#[test]
fn a_token_in_a_uri_or_an_error_is_masked() {
    let token = secret("resource");
    let uri = format!("sea://private?access_token={token}");
    let on = json!({"resources/read": error(-32603, &format!("cannot open {uri}"))});
    check(on, &["--read", &uri])
        .assert_cause("resource-unreadable")
        .assert_hides(&token);
}

/// Reads a resource that is not listed, and so has no type to keep to.
fn read_typed(mime_type: &str, member: &str, content: &str) -> Outcome {
    let content = json!({"uri": "sea://x", "mimeType": mime_type, member: content});
    check(
        json!({"resources/read": item(content)}),
        &["--read", "sea://x"],
    )
}

#[test]
fn content_that_cannot_be_meant_is_a_warning() {
    let html = json!({"uri": LOG, "mimeType": "text/html", "text": "a"});
    for (says, outcome) in [
        ("no content", read_log(result(json!({"contents": []})))),
        (
            "another URI",
            read_log(item(json!({"uri": CHART, "text": "a"}))),
        ),
        ("another type", read_log(item(html))),
        (
            "[object Promise]",
            read_typed("text/plain", "text", "[object Promise]"),
        ),
        ("is not", read_typed("application/json", "text", "{'a': 1}")),
        ("`blob`", read_typed("image/png", "text", "iVBORw0KGgo=")),
        (
            "encode it once",
            read_typed("image/png", "blob", "aVZCT1J3MEtHZ289"),
        ),
    ] {
        outcome.assert_verdict("connected").assert_says(says);
        assert_severity(&outcome, "resource-content", "warning");
    }
}

#[test]
fn sound_content_is_let_be() {
    let typed = json!({"uri": "sea://log/", "mimeType": "text/plain; charset=utf-8", "text": ""});
    assert_silent(&read_log(item(typed)));
    let on = json!({"resources/read": item(json!({"uri": LOG, "text": "a"}))});
    assert_silent(&check(on, &["--read", "sea://log#today"]));
    assert_silent(&read_log(item(
        json!({"uri": "sea://log/today", "text": "a"}),
    )));
    assert_silent(&read_typed("application/json", "text", "{\"a\": 1}"));
    assert_silent(&read_typed("image/png", "blob", "iVBORw0KGgo="));
}
