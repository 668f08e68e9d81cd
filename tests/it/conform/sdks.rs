//! Which results are laid to the server's SDK. `tests/real/conform-sdks.sh` has the real ones.

use serde_json::{Value, json};

use super::{results, stdio::conform, with};
use crate::support::{Outcome, Sandbox};

const MARCH: [&str; 2] = ["--protocol", "2025-03-26"];

/// It refuses a call in these words, drops a batch, and ignores a cursor.
fn refusing_with(message: &str) -> Value {
    json!({"on": {
        "initialize": [{"patch_result": {"protocolVersion": "2025-03-26"}}],
        "tools/call": [{"error": {"code": -32602, "message": message}}],
    }})
}

fn like_typescript() -> Value {
    refusing_with(r#"Invalid tools/call request: [ { "code": "invalid_type" } ]"#)
}

fn batch(outcome: &Outcome) -> &Value {
    let batch = results(outcome).find(|result| result["code"] == "spec-batch");
    batch.unwrap_or_else(|| panic!("no spec-batch in {outcome}"))
}

#[test]
fn a_must_that_the_sdk_misses_only_warns() {
    let outcome = conform(like_typescript(), &MARCH);
    assert_eq!(outcome.status, 0, "{outcome}");
    assert_eq!(batch(&outcome)["outcome"], "warned");
    assert_eq!(batch(&outcome)["sdk"], "@modelcontextprotocol/server");
    assert_eq!(outcome.finding("spec-batch")["severity"], "warning");
}

#[test]
fn the_same_fault_fails_a_server_that_is_on_no_known_sdk() {
    let outcome = conform(refusing_with("Bad arguments"), &MARCH);
    assert_eq!(outcome.status, 1, "{outcome}");
    assert_eq!(batch(&outcome)["outcome"], "failed");
    assert!(batch(&outcome)["sdk"].is_null());
}

#[test]
fn the_authors_own_fault_fails_beside_the_sdks() {
    let mut script = like_typescript();
    script["on"]["ping"] = json!([{"error": {"code": -32601, "message": "No"}}]);
    let outcome = conform(script, &MARCH);
    assert_eq!(outcome.status, 1, "{outcome}");
    assert_eq!(with(&outcome, "failed"), ["spec-ping"].into());
}

#[test]
fn the_user_says_what_the_sdks_faults_count_for() {
    let run = |flags: &[&str]| {
        let own_warning = ["--ignore", "spec-cursor-invalid"];
        conform(like_typescript(), &[&MARCH, &own_warning, flags].concat())
    };
    let strict = run(&["--sdk-faults", "fail"]);
    assert_eq!(strict.status, 1, "{strict}");
    strict.assert_says("not met by the TypeScript SDK 2.x");
    assert_eq!(run(&["--deny-warnings"]).status, 1);
    let lax = run(&["--deny-warnings", "--sdk-faults", "ignore"]);
    assert_eq!(lax.status, 0, "{lax}");
    assert_eq!(batch(&lax)["ignored"], true);
}

#[test]
fn the_text_names_the_sdk_and_the_date_and_what_was_not_run() {
    let sandbox = Sandbox::new();
    let [program, script] = sandbox.puppet("puppet", like_typescript());
    let outcome = sandbox.run(&["conform", MARCH[0], MARCH[1], "--", &program, &script]);
    for words in [
        "(the SDK's)",
        "a hello-world on the TypeScript SDK 2.x misses these too",
        "measured for `@modelcontextprotocol/server` 2.0.0 to",
        "1 tool not called",
    ] {
        assert!(outcome.stdout.contains(words), "{words}: {outcome}");
    }
}
