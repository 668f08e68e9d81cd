//! What each format says of the tests, and what none shows.

use serde_json::json;

use super::{FILE, one_test, text_result, tool};
use crate::support::Sandbox;

const FORMATS: [&str; 6] = ["text", "json", "markdown", "html", "junit", "sarif"];
const TESTS: &str = "tests:
  - name: the <sky> is fair
    steps:
      - call: echo
        with: {text: drizzle}
        expect: {text: sunshine}
  - {name: echo works, steps: [{call: echo, with: {text: a}}]}
  - {name: later, skip: not yet, steps: [{call: echo}]}
";

#[test]
fn every_format_has_the_step_what_was_expected_and_what_came() {
    for format in FORMATS {
        let outcome = Sandbox::new().test(json!({}), TESTS, &["--format", format]);
        assert_eq!(outcome.status, 1, "{outcome}");
        let line = match format {
            "json" => "\"line\": 4".to_owned(),
            "sarif" => "\"startLine\": 4".to_owned(),
            _ => format!("{FILE}:4"),
        };
        for wanted in [&line, "sunshine", "came: drizzle", "is fair"] {
            assert!(
                outcome.stdout.contains(wanted),
                "no {wanted} in {}",
                outcome.stdout
            );
        }
        assert!(
            format == "sarif" || outcome.stdout.contains("echo works"),
            "{format}"
        );
        assert!(!["html", "junit"].contains(&format) || !outcome.stdout.contains("<sky>"));
    }
}

#[test]
fn junit_has_one_case_for_each_run_and_counts_a_failure_once() {
    let xml = Sandbox::new()
        .test(json!({}), TESTS, &["--format", "junit"])
        .stdout;
    let count = |text| xml.matches(text).count();
    assert_eq!(
        (count("<testcase"), count("<failure"), count("<skipped")),
        (6, 2, 1),
        "{xml}"
    );
    assert!(xml.contains(&format!("file=\"{FILE}\" line=")), "{xml}");
    assert!(xml.contains("name=\"echo works (2026-07-28)\""), "{xml}");

    let noisy = json!({"start": [{"stdout": "starting\n"}]});
    let xml = Sandbox::new()
        .test(noisy, TESTS, &["--format", "junit"])
        .stdout;
    assert!(xml.contains("type=\"stdout-noise\""), "{xml}");
}

#[test]
fn what_came_is_masked_in_every_format() {
    let structured = json!({"password": "violet kettle", "note": "blue heron flies"});
    let script =
        json!({"on": {"tools/call": [{"patch_result": {"structuredContent": structured}}]}});
    let file = "tests:\n\
        - {name: a, steps: [{call: echo, with: {text: '${env:WORDS}'}, expect: {text: absent}}]}\n\
        - {name: b, steps: [{call: echo, with: {text: b}, expect: {json: {/password: 1}}}]}\n";
    for format in FORMATS {
        let sandbox = Sandbox::new().with_env("WORDS", "blue heron flies");
        let outcome = sandbox.test(script.clone(), file, &["--format", format]);
        assert_eq!(
            outcome.assert_hides("heron").assert_hides("kettle").status,
            1
        );
    }
}

#[test]
fn a_pass_says_what_no_test_reached() {
    let script = json!({"tools": [tool("tide", json!({})), tool("wind", json!({}))]});
    let outcome = Sandbox::new().test(script, &one_test(&["{call: tide}"]), &[]);
    assert!(
        outcome.stdout.contains("not covered: 1 tool (wind)"),
        "{outcome}"
    );
}

#[test]
fn every_step_of_a_long_test_counts_as_reached() {
    let script = json!({"tools": [tool("tide", json!({})), tool("wind", json!({}))]});
    let mut steps = ["{call: tide}"; 40];
    steps[20] = "{call: wind}";
    let outcome = Sandbox::new().test_json(script, &one_test(&steps), &[]);
    assert!(outcome.assert_clean().server()["not_covered"].is_null());
}

#[test]
fn a_secret_that_was_saved_deep_in_a_load_is_masked() {
    let result = json!([{"result": text_result("is violet kettle")}]);
    let lost = json!([{"result": text_result("lost")}]);
    let script =
        json!({"eras": ["legacy"], "on": {"tools/call#41": result, "tools/call#42": lost}});
    let steps = [
        "{call: echo, with: {text: is a}, save: {password: {matches: 'is (.+)'}}}",
        "{call: echo, with: {text: a}, expect: {text: '${password}'}}",
    ];
    let outcome = Sandbox::new().test_json(script, &one_test(&steps), &["--repeat", "99"]);
    outcome.assert_says("came: lost").assert_hides("kettle");
}

#[test]
fn no_report_replaces_the_test_file() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.test(json!({}), TESTS, &["--output", FILE]).status,
        2
    );
    assert_eq!(sandbox.read(FILE), TESTS);
}
