//! The Inspector's load options.

use serde_json::{Value, json};

use super::{assert_refused, inspect, sent};
use crate::support::Outcome;

const CALL: &str = "--method tools/call --tool-name echo --tool-arg text=x";

fn load(script: Value, options: &str) -> Outcome {
    inspect(script, &format!("{CALL} --load {options}"))
}

/// The third call gets a tool's error, and the fifth a JSON-RPC error.
fn faltering() -> Value {
    let busy = json!({"isError": true, "content": [{"type": "text", "text": "busy"}]});
    json!({"on": {
        "tools/call#3": [{"result": busy}],
        "tools/call#5": [{"error": {"code": -32603, "message": "lost"}}],
    }})
}

#[test]
fn a_count_of_calls_is_made_and_summed_up() {
    let outcome = load(json!({}), "--load-requests 25 --load-concurrency 4");
    assert_eq!(outcome.status, 0, "{outcome}");
    assert_eq!(sent(&outcome, "tools/call").len(), 25);
    let summary = &outcome.json;
    let counts = ["concurrency", "requestLimit", "requests", "ok", "errors"];
    assert_eq!(counts.map(|name| &summary[name]), [4, 25, 25, 25, 0]);
    assert!(summary["latencyMs"]["p95"].is_number(), "{outcome}");
    assert!(summary["errorLatencyMs"].is_null(), "{outcome}");

    let line = load(json!({}), "--load-requests 3 --format json");
    assert_eq!(line.json["result"]["requests"], 3, "{line}");
    let text = load(json!({}), "--load-requests 3 --format text");
    assert!(text.stdout.contains("succeeded  3, in p50"), "{text}");
}

#[test]
fn a_duration_ends_a_run_that_has_no_count() {
    for lanes in [1, 3] {
        let options = format!("--load-duration 0.2 --load-concurrency {lanes}");
        let outcome = load(json!({}), &options);
        let calls = sent(&outcome, "tools/call").len();
        assert!(outcome.status == 0 && calls > 0, "{outcome}");
        assert_eq!(outcome.json["requests"], calls, "{outcome}");
        assert_eq!(outcome.json["durationMs"], 200);
        assert!(outcome.json.get("stoppedEarly").is_none(), "{outcome}");
    }
}

#[test]
fn a_rate_limits_the_calls_within_a_duration() {
    for lanes in [1, 3] {
        let options = format!("--load-duration 0.5 --load-rate 10 --load-concurrency {lanes}");
        let outcome = load(json!({}), &options);
        let calls = sent(&outcome, "tools/call").len();
        assert!(outcome.status == 0 && (1..=5).contains(&calls), "{outcome}");
    }
}

#[test]
fn the_first_failure_ends_the_run_and_is_diagnosed() {
    let outcome = load(faltering(), "--load-requests 20 --load-concurrency 1");
    assert_eq!(outcome.status, 1, "{outcome}");
    assert_eq!(sent(&outcome, "tools/call").len(), 3);
    assert_eq!(outcome.json["stoppedEarly"]["reason"], "tool-error");
    assert!(outcome.stderr.contains("tool-error"), "{outcome}");
}

#[test]
fn an_allowed_error_rate_lets_the_run_go_on() {
    for (lanes, most, status) in [(1, "0.1", 0), (4, "0.1", 0), (1, "0.09", 10), (4, "0", 10)] {
        let options =
            format!("--load-requests 20 --load-concurrency {lanes} --load-max-error-rate {most}");
        let outcome = load(faltering(), &options);
        assert_eq!(outcome.status, status, "{outcome}");
        assert_eq!(sent(&outcome, "tools/call").len(), 20);
        let summary = &outcome.json;
        let counts = ["ok", "toolErrors", "errors"];
        assert_eq!(counts.map(|name| &summary[name]), [18, 1, 1]);
        assert_eq!(
            summary["toolErrorMessages"],
            json!([{"message": "busy", "count": 1}])
        );
        assert_eq!(summary["errorMessages"][0]["message"], "error -32603 lost");
    }
}

#[test]
fn no_error_rate_excuses_a_crash() {
    let script = json!({"on": {"tools/call#3": [{"exit": 1}]}});
    for count in [3, 20] {
        let options =
            format!("--load-requests {count} --load-concurrency 1 --load-max-error-rate 1");
        let outcome = load(script.clone(), &options);
        assert!(
            outcome.status == 1 && outcome.stderr.contains("crashed-on-call"),
            "{outcome}"
        );
    }
}

#[test]
fn a_threshold_that_is_crossed_is_named() {
    for (option, strict, lax) in [
        ("--load-max-p50", "1", "600000"),
        ("--load-max-p95", "1", "600000"),
        ("--load-max-p99", "1", "600000"),
        ("--load-min-throughput", "100000", "0.001"),
    ] {
        let run = |limit| {
            let options = format!("--load-requests 2 {option} {limit}");
            load(json!({"delay": 5}), &options)
        };
        let crossed = run(strict);
        assert!(
            crossed.status == 10 && crossed.stderr.contains(option),
            "{crossed}"
        );
        assert_eq!(crossed.json["ok"], 2);
        assert_eq!(run(lax).status, 0);
    }
}

#[test]
fn the_write_gate_applies_and_messages_are_masked() {
    let tools = json!([{"name": "delete_all", "inputSchema": {"type": "object"}}]);
    let stopped = inspect(
        json!({"tools": tools}),
        "--method tools/call --tool-name delete_all --load",
    );
    assert!(
        stopped.status == 3 && sent(&stopped, "tools/call").is_empty(),
        "{stopped}"
    );

    let key = "k3y".repeat(8) + "Zq";
    let error = json!({"code": -32603, "message": "refused {$API_KEY}"});
    let outcome = load(
        json!({"on": {"tools/call": [{"error": error}]}}),
        &format!("--load-requests 2 -e API_KEY={key}"),
    );
    assert!(outcome.assert_hides(&key).stdout.contains("refused "));
}

#[test]
fn a_load_option_that_would_be_ignored_is_refused() {
    for (options, advice) in [
        ("--load-requests 5", "--load"),
        ("--load --load-requests 0", "--load-requests"),
        ("--load --load-concurrency 1001", "--load-concurrency"),
        ("--load --load-rate 0", "--load-rate"),
        ("--load --load-max-error-rate 5", "from 0 to 1"),
        ("--repeat 5", "--load-requests"),
        ("--load --app-info", "--app-info"),
        ("--load --tool-arg id={{seq}}", "placeholders"),
        ("--load --load-scenario mix.json", "mcptriage test"),
    ] {
        assert_refused(&inspect(json!({}), &format!("{CALL} {options}")), advice);
    }
    let listing = inspect(json!({}), "--method tools/list --load");
    assert_refused(&listing, "--method tools/call");
}
