use super::*;
use crate::tools::{assert_severity, assert_silent};

fn forecast(actions: Value) -> Outcome {
    let flags = ["--prompt", "forecast", "--arg", "port=Oslo"];
    check(json!({"prompts/get": actions}), &flags)
}

#[test]
fn a_prompt_gets_its_arguments_as_strings() {
    let flags = [
        "--prompt",
        "forecast",
        "--arg",
        "port=2026",
        "--expect-text",
        "2026",
    ];
    let outcome = check(json!({}), &flags);
    assert_silent(outcome.assert_verdict("connected").assert_hides("Give the"));
    assert_eq!(
        sent(&outcome, "prompts/get", "arguments"),
        [&json!({"port": "2026"})]
    );
    assert_gap(&outcome, "1 listed prompt not fetched");
}

#[test]
fn what_the_list_rules_out_is_not_sent() {
    for (code, says, flags) in [
        ("prompt-not-found", "Write `forecast`", &["forcast"][..]),
        (
            "prompt-not-found",
            "Write `greeting`",
            &["/mcp__sea__greeting"],
        ),
        ("prompt-not-found", "is a tool", &["echo"]),
        ("argument-missing", "--arg port=VALUE", &["forecast"]),
        (
            "argument-name",
            "Write `port`",
            &["forecast", "--arg", "prot=a"],
        ),
        (
            "argument-type",
            "in quotes",
            &["forecast", "--args", "{\"port\": 1}"],
        ),
    ] {
        let outcome = check(json!({}), &[&["--prompt"], flags].concat());
        outcome.assert_cause(code).assert_says(says);
        assert!(!outcome.methods().contains(&"prompts/get"), "{outcome}");
    }
}

#[test]
fn the_list_is_asked_for_although_the_client_would_not_yet() {
    check(json!({}), &["--prompt", "forecast", "--client", "codex"])
        .assert_cause("argument-missing");
    let outcome = check(json!({}), &["--client", "codex"]);
    assert_gap(&outcome, "prompts not listed");
}

#[test]
fn a_server_without_prompts_is_said_to_have_none() {
    check_puppet(json!({}), &["--prompt", "forecast"])
        .assert_cause("prompt-not-found")
        .assert_says("no `prompts` capability");
}

#[test]
fn each_way_to_fail_has_its_own_cause() {
    let system = json!({"role": "system", "content": {"type": "text", "text": "a"}});
    for (code, says, actions) in [
        (
            "prompt-failed",
            "required: true",
            error(-32603, "KeyError: 'day'"),
        ),
        (
            "prompt-failed",
            "Add a handler",
            error(-32601, "Method not found"),
        ),
        (
            "crashed-on-call",
            "the prompt `forecast`",
            json!([{"exit": 1}]),
        ),
        (
            "result-shape",
            "role",
            result(json!({"messages": [system]})),
        ),
    ] {
        forecast(actions).assert_cause(code).assert_says(says);
    }
    check(
        json!({}),
        &["--prompt", "greeting", "--expect-text", "gale"],
    )
    .assert_cause("result-mismatch");
}

#[test]
fn an_unfinished_prompt_is_a_warning() {
    for (says, actions) in [
        ("no message", result(json!({"messages": []}))),
        ("`{port}`", message("Give the forecast for {port}.")),
        ("coroutine", message("<coroutine object forecast at 0x7f>")),
    ] {
        assert_severity(
            forecast(actions).assert_says(says),
            "prompt-content",
            "warning",
        );
    }
    assert_silent(&forecast(message("For Oslo, answer as `{port}: {wind}`.")));
}

#[test]
fn an_argument_that_is_not_listed_is_a_warning() {
    let outcome = check(json!({}), &["--prompt", "greeting", "--arg", "language=no"]);
    assert_severity(&outcome, "argument-name", "warning");
}
