//! What only a process can get wrong, and how processes are used.

use serde_json::{Value, json};

use super::{results, with};
use crate::support::{BINARY, Outcome, Sandbox};

const INVENTED: &str = "mcptriage/no-such-method";

pub fn conform(script: Value, flags: &[&str]) -> Outcome {
    let sandbox = Sandbox::new();
    let [program, script] = sandbox.puppet("puppet", script);
    sandbox.run(
        &[
            &["conform", "--format", "json"],
            flags,
            &["--", &program, &script],
        ]
        .concat(),
    )
}

/// Each check, its outcome, the revision to try, and the puppet's script.
pub fn faults() -> Vec<(&'static str, &'static str, &'static str, Value)> {
    let error = json!([{"error": {"code": -32601, "message": "Method not found"}}]);
    vec![
        (
            "spec-stdout-clean",
            "failed",
            "2025-11-25",
            json!({"on": {INVENTED: [{"stdout": "no such method\n"}]}}),
        ),
        (
            "spec-eof-exit",
            "warned",
            "2026-07-28",
            json!({"end": [{"sleep": 60_000}]}),
        ),
        (
            "spec-notification-silent",
            "failed",
            "2025-11-25",
            json!({"on": {"notifications/initialized": error}}),
        ),
        (
            "spec-notification-silent",
            "failed",
            "2026-07-28",
            json!({"on": {"notifications/cancelled": error}}),
        ),
        (
            "spec-cancel-unknown",
            "warned",
            "2026-07-28",
            json!({"on": {"notifications/cancelled": [{"exit": 1}]}}),
        ),
        (
            "spec-unknown-method",
            "failed",
            "2025-11-25",
            json!({"on": {INVENTED: [{"ignore": true}]}}),
        ),
        (
            "spec-ping",
            "failed",
            "2025-11-25",
            json!({"on": {"ping": [{"ignore": true}]}}),
        ),
    ]
}

#[test]
fn each_fault_upsets_its_check() {
    std::thread::scope(|scope| {
        for (code, expected, revision, script) in faults() {
            scope.spawn(move || {
                let healthy = conform(json!({}), &["--protocol", revision]);
                let faulty = conform(script, &["--protocol", revision]);
                assert!(
                    with(&healthy, "passed").contains(code),
                    "{code} in {healthy}"
                );
                assert_eq!(
                    &with(&faulty, expected) - &with(&healthy, expected),
                    [code].into(),
                    "{faulty}"
                );
            });
        }
    });
}

#[test]
fn a_server_on_the_official_sdk_is_judged_in_all_its_revisions() {
    let outcome = Sandbox::new().run(&["conform", "--format", "json", "--", BINARY, "serve"]);
    let revisions = outcome.server()["conformance"]["revisions"]
        .as_array()
        .unwrap();
    assert!(
        revisions.contains(&json!("2024-11-05")) && revisions.contains(&json!("2026-07-28")),
        "{outcome}"
    );
    assert!(
        with(&outcome, "failed").is_subset(&["spec-batch"].into())
            && with(&outcome, "untested").is_empty(),
        "{outcome}"
    );
    assert!(
        with(&outcome, "inapplicable").contains("spec-origin"),
        "{outcome}"
    );
}

#[test]
fn a_revision_that_is_not_spoken_is_not_judged() {
    let outcome = conform(json!({"eras": ["legacy"], "version": "2025-06-18"}), &[]);
    assert_eq!(
        outcome.server()["conformance"]["revisions"],
        json!(["2025-06-18"]),
        "{outcome}"
    );
    assert!(
        with(&outcome, "passed").contains("spec-init-version"),
        "{outcome}"
    );
}

#[test]
fn a_process_that_a_probe_kills_is_replaced_and_only_that_probe_is_blamed() {
    let outcome = conform(
        json!({"on": {"completion/complete": [{"exit": 3}]}}),
        &["--protocol", "2025-11-25"],
    );
    assert!(
        with(&outcome, "passed").contains("spec-unknown-method"),
        "{outcome}"
    );
    let result = results(&outcome)
        .find(|result| result["code"] == "spec-completion-errors")
        .unwrap();
    assert_eq!(result["outcome"], "warned");
    assert!(
        result["evidence"]
            .as_str()
            .unwrap()
            .contains("exit status 3"),
        "{result}"
    );
}

#[test]
fn risky_probes_get_a_process_of_their_own_and_no_two_run_at_once() {
    // A second copy could not take the lock, and would die.
    let outcome = conform(json!({"start": [{"lock": "only-one"}]}), &[]);
    assert!(
        with(&outcome, "untested").is_empty()
            && outcome.server()["conformance"]["revisions"][4].is_string(),
        "{outcome}"
    );
    let processes: Vec<&[Value]> = outcome
        .journal
        .split(|entry| entry.get("start").is_some())
        .collect();
    let got = |process: &[Value], is_it: fn(&Value) -> bool| {
        process.iter().any(|entry| is_it(&entry["message"]))
    };
    let risky: Vec<_> = processes
        .iter()
        .filter(|process| got(process, |sent| sent["method"] == INVENTED))
        .collect();
    assert_eq!(risky.len(), 5);
    assert!(
        !risky
            .iter()
            .any(|process| got(process, |sent| sent["id"] == 0
                || sent["params"]["_meta"]["progressToken"].is_string()))
    );
}

#[test]
fn a_tool_is_not_called_even_if_it_has_the_invented_name() {
    let tools = json!([{"name": "mcptriage_no_such_name", "inputSchema": {"type": "object"}}]);
    let outcome = conform(json!({"tools": tools}), &["--protocol", "2025-11-25"]);
    assert!(!outcome.methods().contains(&"tools/call"));
    assert!(
        with(&outcome, "untested").contains("spec-tool-unknown"),
        "{outcome}"
    );
}

#[test]
fn a_server_that_does_not_start_gets_the_ordinary_diagnosis() {
    let outcome = conform(
        json!({"start": [{"stderr": "out of cheese\n"}, {"exit": 1}]}),
        &[],
    );
    assert_eq!(
        (outcome.status, outcome.server().get("conformance")),
        (1, None),
        "{outcome}"
    );
    outcome.assert_says("out of cheese");
}

#[test]
fn a_fault_that_check_knows_too_is_reported_once() {
    let outcome = conform(
        json!({"start": [{"stdout": "Starting up\n"}], "version": "2025-11-25"}),
        &["--protocol", "2025-11-25"],
    );
    outcome
        .assert_cause("spec-stdout-clean")
        .assert_says("Starting up");
}
