//! Expectations, saved values, eras and gates.

use serde_json::json;

use super::{one_test, run_steps, text_result, tool};
use crate::support::Sandbox;

const SAVE_ID: &str = r#"{call: echo, with: {text: '{"id": 7, "sql": "DROP TABLE notes"}'}, save: {id: /id, sql: /sql}}"#;

#[test]
fn each_test_runs_in_a_fresh_process_in_each_era() {
    let file = "tests:\n\
        - {name: first, steps: [{call: echo, with: {text: a}, expect: {text: a}}]}\n\
        - {name: second, steps: [{call: echo, with: {text: b}}]}\n";
    let script = json!({"on": {"tools/call#2": [{"exit": 1}]}});
    let outcome = Sandbox::new().test_json(script, file, &[]);
    outcome.assert_clean().assert_verdict("accepted");
    assert_eq!(outcome.statuses(), ["passed"; 4]);
    let is_modern: Vec<bool> = outcome
        .sent("tools/call")
        .iter()
        .map(|call| call.to_string().contains("2026-07-28"))
        .collect();
    assert_eq!(is_modern, [false, true, false, true]);
}

#[test]
fn each_kind_of_expectation_can_fail() {
    let misses = [
        ("text: sun", "text that contains `sun`"),
        ("text: [rain, sun]", "text that contains `sun`"),
        ("not-text: rain", "text without `rain`"),
        ("matches: ^rain", "text that matches `^rain`"),
        ("json: {/days: 3}", "came: 2 at /days"),
        ("json: {/days: '2'}", "expected: \"2\" at /days"),
        ("json: {/day: null}", "came: nothing at /day"),
        ("result: {/content/0/type: image}", "came: \"text\""),
        ("within: 1ms", "the reply within 1 ms"),
    ];
    for (expect, says) in misses {
        let with = r#"{text: '{"sky": "rain", "days": 2}'}"#;
        let step = format!("{{call: echo, with: {with}, expect: {{{expect}}}}}");
        run_steps(json!({"eras": ["legacy"], "delay": 5}), &[&step])
            .assert_cause_on("expectation-failed", 4)
            .assert_says(says);
    }
}

#[test]
fn an_expected_error_must_be_the_right_one() {
    let refusal =
        json!({"on": {"tools/call": [{"error": {"code": -32602, "message": "no text"}}]}});
    let expecting = |expect| {
        run_steps(
            refusal.clone(),
            &[&format!("{{call: echo, expect: {expect}}}")],
        )
    };
    expecting("{error: no text, error-code: -32602}").assert_clean();
    expecting("{error: forbidden}").assert_cause_on("expectation-failed", 4);
    expecting("{error-code: -32603}").assert_says("came: error -32602 no text");
    run_steps(
        json!({}),
        &["{call: echo, with: {text: fine}, expect: {error: true}}"],
    )
    .assert_cause_on("result-mismatch", 4)
    .assert_says("came: fine");
}

#[test]
fn the_pages_of_a_list_are_judged_as_one() {
    let first = json!({"prompts": [{"name": "tides"}], "nextCursor": "2"});
    let second = json!({"prompts": [{"name": "winds"}]});
    let mut script = json!({"eras": ["legacy"]});
    for (time, page) in (1..).zip([&first, &second, &first, &second]) {
        script["on"][format!("prompts/list#{time}")] = json!([{"result": page}]);
    }
    let steps = [
        "{request: prompts/list, save: {name: {result: /prompts/0/name}}}",
        "{call: echo, with: {text: '${name}'}, expect: {text: tides}}",
        "{request: resources/list, expect: {error-code: -32601}}",
        "{request: prompts/list, expect: {result: {/prompts/1/name: winds}, not-text: tides}}",
    ];
    run_steps(script, &steps)
        .assert_cause_on("expectation-failed", 7)
        .assert_says("text without `tides`");
    run_steps(
        json!({}),
        &["{request: tools/list, expect: {not-text: echo}}"],
    )
    .assert_cause_on("expectation-failed", 4);
}

#[test]
fn every_call_asks_for_its_progress() {
    let outcome = run_steps(json!({}), &["{call: echo, with: {text: a}}"; 2]);
    let calls = outcome.assert_clean().sent("tools/call");
    let tokens = [0, 1].map(|index| &calls[index]["_meta"]["progressToken"]);
    assert!(
        tokens[0].is_number() && tokens[0] != tokens[1],
        "{tokens:?}"
    );
}

#[test]
fn a_failure_ends_its_test_and_no_other() {
    let file = "tests:\n\
        - name: first\n  steps:\n\
        \x20 - {call: echo, with: {text: a}, expect: {text: b}}\n\
        \x20 - {call: echo, with: {text: never}}\n\
        - {name: second, steps: [{call: echo, with: {text: c}}]}\n";
    let outcome = Sandbox::new().test_json(json!({"eras": ["legacy"]}), file, &[]);
    assert_eq!(outcome.statuses(), ["failed", "passed"]);
    assert_eq!(outcome.sent("tools/call").len(), 2);
}

#[test]
fn a_late_step_of_a_long_test_has_its_own_line() {
    let mut steps = vec!["{call: echo, with: {text: a}, expect: {text: a}}"; 300];
    steps[250] = "{call: echo, with: {text: a}, expect: {text: b}}";
    let outcome = run_steps(json!({"eras": ["modern"]}), &steps);
    outcome.assert_cause_on("expectation-failed", 254);
    assert_eq!(outcome.sent("tools/call").len(), 251);
}

#[test]
fn ignoring_a_code_passes_no_test_that_missed() {
    let script = json!({"on": {"tools/call": [{"patch_result": {"isError": true}}]}});
    let file = one_test(&["{call: echo, with: {text: broken}}"]);
    Sandbox::new()
        .test_json(
            script,
            &file,
            &["--ignore", "tool-error,expectation-failed"],
        )
        .assert_cause_on("expectation-failed", 4);
}

#[test]
fn the_rules_of_check_see_the_traffic() {
    let script = json!({"on": {"tools/call#2": [{"stdout": "counting\n"}]}});
    run_steps(script, &["{call: echo, with: {text: a}}"; 3]).assert_cause_on("stdout-noise", 5);
}

#[test]
fn a_server_that_fails_the_first_check_gets_no_call() {
    let script = json!({"start": [{"stdout": "starting\n"}]});
    let outcome = run_steps(script, &["{call: echo, with: {text: a}}"]);
    outcome.assert_cause("stdout-noise");
    assert_eq!(outcome.statuses(), ["blocked"]);
    assert!(outcome.sent("tools/call").is_empty());
}

#[test]
fn a_saved_value_keeps_its_type_and_a_variable_gets_the_schemas() {
    let properties =
        json!({"id": {"type": "integer"}, "days": {"type": "integer"}, "uri": {"type": "string"}});
    let tools = [
        tool("echo", json!({"text": {"type": "string"}})),
        tool("find", properties),
    ];
    let find = r#"{call: find, with: {id: "${id}", days: "${env:DAYS}", uri: "note://${id}"}}"#;
    let outcome = Sandbox::new().with_env("DAYS", "3").test_json(
        json!({"tools": tools}),
        &one_test(&[SAVE_ID, find]),
        &[],
    );
    outcome.assert_clean();
    let sent = &outcome.sent("tools/call")[1]["arguments"];
    assert_eq!(sent, &json!({"id": 7, "days": 3, "uri": "note://7"}));
}

#[test]
fn a_value_that_is_not_there_to_save_fails_its_step() {
    run_steps(
        json!({}),
        &["{call: echo, with: {text: '{}'}, save: {id: /id}}"],
    )
    .assert_cause_on("expectation-failed", 4)
    .assert_says("to save as `id`");
}

#[test]
fn a_saved_value_meets_the_gate_and_the_schema_before_it_is_sent() {
    let text = json!({"type": "string"});
    let script = json!({
        "eras": ["legacy"],
        "tools": [tool("echo", json!({"text": text})), tool("query", json!({"sql": text}))],
    });
    for (value, cause) in [("${sql}", "unsafe-tool"), ("${id}", "argument-type")] {
        let query = format!("{{call: query, with: {{sql: '{value}'}}}}");
        let outcome = run_steps(script.clone(), &[SAVE_ID, &query]);
        outcome.assert_cause_on(cause, 5);
        assert_eq!(outcome.sent("tools/call").len(), 1);
    }
}

#[test]
fn allow_write_permits_only_the_tools_that_it_names() {
    let script = json!({"tools": [tool("add_note", json!({})), tool("delete_note", json!({}))]});
    let file = "allow-write: [add_note]\ntests:\n\
        - {name: add, steps: [{call: add_note}]}\n\
        - {name: both, steps: [{call: add_note}, {call: delete_note}]}\n";
    let outcome = Sandbox::new().test_json(script, file, &[]);
    outcome
        .assert_cause_on("unsafe-tool", 4)
        .assert_says("`allow-write`");
    assert_eq!(
        outcome.statuses(),
        ["passed", "passed", "stopped", "stopped"]
    );
    assert_eq!(outcome.sent("tools/call").len(), 2);
}

#[test]
fn a_misspelt_name_is_no_way_to_get_an_expected_error() {
    let prompts = json!({"prompts": [{"name": "summary", "arguments": [{"name": "topic"}]}]});
    let messages = json!([{"role": "user", "content": {"type": "text", "text": "Sum up."}}]);
    let script = json!({
        "capabilities": {"tools": {}, "prompts": {}},
        "tools": [tool("find", json!({"limit": {"type": "integer"}}))],
        "on": {
            "prompts/list": [{"result": prompts}],
            "prompts/get": [{"result": {"messages": messages}}],
        },
    });
    let slips = [
        ("{call: fnid, expect: {error: true}}", "tool-missing"),
        ("{call: find, with: {limt: 1}}", "argument-name"),
        (
            "{call: find, with: {limt: -1}, expect: {error: true}}",
            "argument-name",
        ),
        (
            "{prompt: sumary, expect: {error: true}}",
            "prompt-not-found",
        ),
        ("{prompt: summary, with: {topik: tides}}", "argument-name"),
    ];
    for (step, cause) in slips {
        run_steps(script.clone(), &[step]).assert_cause_on(cause, 4);
    }
    run_steps(script, &["{prompt: summary, with: {topic: tides}}"]).assert_clean();
}

#[test]
fn some_tests_can_be_chosen_and_a_run_of_none_is_an_error() {
    let file = "tests:\n\
        - {name: Tides, steps: [{call: echo, with: {text: a}}]}\n\
        - {name: winds, steps: [{call: echo, with: {text: '${env:UNSET}'}}]}\n\
        - {name: later, skip: not yet, steps: [{call: echo}]}\n\
        - {name: new tides, era: modern, steps: [{call: echo, with: {text: a}}]}\n";
    let run = |flags: &[&str]| Sandbox::new().test_json(json!({}), file, flags);
    let chosen = run(&["--only", "tides", "--protocol", "2025-06-18"]);
    assert_eq!(chosen.assert_clean().statuses(), ["passed", "skipped"]);
    let misspelt = run(&["--only", "tidse"]);
    assert!(
        misspelt.status == 2 && misspelt.stderr.contains("ides`?"),
        "{misspelt}"
    );
    assert_eq!(run(&["--only", "later"]).status, 2);
}

#[test]
fn repeat_and_parallel_make_a_load_test_in_which_each_round_has_its_own_values() {
    let file = one_test(&[
        SAVE_ID,
        r#"{call: echo, with: {text: "n${id}"}, expect: {text: n7}}"#,
    ]);
    let flags = ["--repeat", "30", "--parallel", "3"];
    let outcome = Sandbox::new().test_json(json!({}), &file, &flags);
    outcome.assert_clean();
    assert_eq!(outcome.sent("tools/call").len(), 120);

    let script =
        json!({"eras": ["legacy"], "on": {"tools/call#40": [{"result": text_result("lost")}]}});
    let outcome = Sandbox::new().test_json(script, &file, &flags[..2]);
    assert_eq!(outcome.status, 1);
    outcome.assert_says("came: lost");
}

#[test]
fn pointers_lead_into_an_error_too() {
    let error = json!({"code": -32602, "message": "no", "data": {"field": "text"}});
    let script = json!({"on": {"tools/call": [{"error": error}]}});
    let step = "{call: echo, expect: {error: no, json: {/field: text}, result: {/code: -32602}}}";
    run_steps(script.clone(), &[step]).assert_clean();
    run_steps(script, &[&step.replace("field: text", "field: name")])
        .assert_cause_on("expectation-failed", 4);
}

#[test]
fn text_is_found_in_structured_content_whatever_json_escapes() {
    let path = json!({"structuredContent": {"paths": [r"C:\notes"]}});
    let script = json!({"on": {"tools/call": [{"patch_result": path}]}});
    let step = r"{call: echo, with: {text: a}, expect: {not-text: 'C:\notes'}}";
    run_steps(script, &[step]).assert_cause_on("expectation-failed", 4);
}

#[test]
fn a_method_of_the_other_era_is_not_laid_to_the_server() {
    let outcome = run_steps(json!({}), &["{request: ping}"]);
    assert_eq!(outcome.statuses(), ["passed", "failed"]);
    outcome.assert_says("`era: legacy`");
}

#[test]
fn an_error_after_the_timeout_is_not_the_one_that_a_step_expects() {
    let closed = json!({"error": {"code": -32000, "message": "Connection closed"}});
    let script = json!({"eras": ["legacy"], "on": {"tools/call": [{"sleep": 2200}, closed]}});
    let file = super::one_test(&["{call: echo, with: {text: a}, expect: {error: true}}"]);
    crate::support::Sandbox::new()
        .test_json(script, &file, &["--timeout", "1"])
        .assert_cause_on("call-timeout", 4);
}
