use serde_json::{Value, json};

use crate::{
    support::check_puppet,
    tools::{assert_severity, assert_silent},
};

fn crash() -> Value {
    json!([{"stderr": "Error: the journal is full\n    at save (a.js:1:1)\n"}, {"exit": 1}])
}

fn after_the_call(actions: Value) -> Value {
    json!({"on": {"tools/call": [{"later": [100, actions]}]}})
}

/// It answers at once, and its timer outlasts the conversation.
fn after_the_start(actions: Value) -> Value {
    json!({"start": [{"later": [700, actions]}]})
}

#[test]
fn a_crash_that_the_call_leads_to_is_an_error() {
    let outcome = check_puppet(after_the_call(crash()), &["--echo"]);
    outcome
        .assert_cause("crashed-after-reply")
        .assert_says("the journal is full");
    assert_eq!(outcome.server()["layers"]["call"], "failed");
    assert_eq!(outcome.starts(), 2);

    check_puppet(after_the_call(json!([{"exit": 3}])), &["--echo"])
        .assert_cause("crashed-after-reply");
}

#[test]
fn one_more_start_tells_a_timer_from_the_shutdown() {
    let by_timer = check_puppet(after_the_start(crash()), &["--echo"]);
    by_timer
        .assert_cause("crashed-after-reply")
        .assert_says("by itself");
    let calls = by_timer
        .methods()
        .into_iter()
        .filter(|sent| *sent == "tools/call");
    assert_eq!(calls.count(), 1);

    let at_the_end = check_puppet(json!({"end": crash()}), &[]);
    at_the_end
        .assert_verdict("connected")
        .assert_says("each time that its client quits");
    assert_severity(&at_the_end, "crashed-at-shutdown", "warning");
    assert_eq!(at_the_end.starts(), 3);
}

#[test]
fn a_timer_that_exits_without_a_word_is_found_too() {
    check_puppet(after_the_start(json!([{"exit": 1}])), &[]).assert_cause("crashed-after-reply");
}

#[test]
fn a_drivers_lost_connection_is_not_taken_for_the_clients() {
    let lost = json!([{"stderr": "Error: Connection terminated unexpectedly\n"}, {"exit": 1}]);
    check_puppet(after_the_start(lost), &[]).assert_cause("crashed-after-reply");
}

#[test]
fn a_crash_that_names_a_setting_is_one_finding() {
    let refused = json!([{"stderr": "Error: connect ECONNREFUSED 127.0.0.1:5999\n"}, {"exit": 1}]);
    let flags = ["--env", "NOTES_URL=postgres://localhost:5999/notes"];
    let outcome = check_puppet(after_the_start(refused), &flags);
    assert_eq!(
        outcome.assert_says("`NOTES_URL`").codes(),
        ["crashed-after-reply"]
    );
}

#[test]
fn a_quick_check_leaves_the_reason_open() {
    let outcome = check_puppet(json!({"end": crash()}), &["--quick"]);
    outcome.assert_says("or as it shut down");
    assert_eq!(outcome.starts(), 1);
}

#[test]
fn an_ordinary_end_is_no_crash_and_costs_no_start() {
    for end in [
        json!([{"stderr": "stdin closed: 0 errors\n"}]),
        json!([{"exit": 1}]),
        json!([{"stderr": "ERROR no theme\nstopping\n"}, {"exit": 1}]),
        json!([{"stderr": "fatal: server error: EOF\n"}, {"exit": 1}]),
        json!([{"stderr": "Error: the client disconnected\n"}, {"exit": 1}]),
    ] {
        let outcome = check_puppet(json!({"end": end}), &["--echo"]);
        assert_silent(outcome.assert_verdict("accepted"));
        assert_eq!(outcome.starts(), 2);
    }
}

#[test]
fn a_line_after_the_last_reply_is_noise() {
    let line = json!([{"stdout": "journal saved\n"}]);
    check_puppet(after_the_call(line.clone()), &["--echo"])
        .assert_cause("stdout-noise")
        .assert_says("after its reply to tools/call");
    check_puppet(after_the_start(line.clone()), &[])
        .assert_cause("stdout-noise")
        .assert_says("journal saved");
    let for_codex = check_puppet(after_the_call(line), &["--echo", "--client", "codex"]);
    assert_severity(&for_codex, "stdout-noise", "warning");
}

#[test]
fn a_line_at_the_end_of_input_is_a_warning() {
    for (line, starts) in [("Shutting down\n", 2), ("journal saved\n", 3)] {
        let outcome = check_puppet(json!({"end": [{"stdout": line}]}), &[]);
        assert_severity(
            outcome.assert_says("as it shuts down"),
            "stdout-noise",
            "warning",
        );
        assert_eq!(outcome.starts(), starts);
    }
}

#[test]
fn a_check_of_one_revision_starts_again_to_compare_a_bare_exit() {
    let flags = ["--echo", "--protocol", "2025-11-25"];
    check_puppet(after_the_call(json!([{"exit": 1}])), &flags).assert_cause("crashed-after-reply");
    check_puppet(json!({"end": [{"exit": 1}]}), &flags).assert_clean();
}
