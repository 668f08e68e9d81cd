//! The options that say how to connect, and their defaults in a config's entry.

use serde_json::{Value, json};

use super::{assert_refused, inspect, sent};
use crate::support::{Outcome, Sandbox};

const CALL: &str = "--method tools/call --tool-name echo --tool-arg text=x";

#[test]
fn the_connect_timeout_does_not_limit_the_call() {
    let slow_call = json!({"on": {"tools/call": [{"hold": 6000}]}});
    let outcome = inspect(slow_call, &format!("{CALL} --connect-timeout 5000"));
    assert_eq!(outcome.status, 0, "{outcome}");
}

#[test]
fn the_connect_timeout_limits_the_handshake_in_place_of_the_timeout() {
    let slow_start = json!({"start": [{"sleep": 1500}]});
    for request in [CALL, "--method initialize"] {
        let late = inspect(
            slow_start.clone(),
            &format!("{request} --connect-timeout 300 --timeout 60"),
        );
        assert!(
            late.status == 1 && late.stdout.is_empty() && late.stderr.contains("--connect-timeout"),
            "{late}"
        );
    }
    let unlimited = inspect(
        slow_start,
        "--method initialize --connect-timeout 0 --timeout 0.3",
    );
    assert_eq!(unlimited.status, 0, "{unlimited}");
}

#[test]
fn a_quicker_second_start_does_not_make_up_for_a_missed_connect_timeout() {
    let outcome = inspect(
        json!({"start#1": [{"sleep": 2500}]}),
        &format!("{CALL} --connect-timeout 1000"),
    );
    assert!(
        outcome.status == 1 && sent(&outcome, "tools/call").is_empty(),
        "{outcome}"
    );
}

#[test]
fn a_named_era_is_required() {
    for (spoken, other) in [("legacy", "modern"), ("modern", "legacy")] {
        for request in [CALL, "--method tools/list", "--method initialize"] {
            let run = |era| {
                inspect(
                    json!({"eras": [spoken]}),
                    &format!("{request} --protocol-era {era}"),
                )
            };
            assert_eq!((run(spoken).status, run("auto").status), (0, 0));
            let wrong = run(other);
            assert!(
                wrong.status == 1
                    && wrong.stdout.is_empty()
                    && wrong.stderr.contains("era-mismatch"),
                "{wrong}"
            );
            assert!(sent(&wrong, "tools/call").is_empty());
        }
    }
}

#[test]
fn a_named_transport_is_required() {
    let sandbox = Sandbox::new();
    let served = sandbox.serve(&[]);
    let outcome = sandbox.run(&[
        "inspect",
        &served.url,
        "--transport",
        "sse",
        "--method",
        "tools/list",
    ]);
    assert!(
        outcome.status == 1 && outcome.stdout.is_empty(),
        "{outcome}"
    );
}

fn inspect_entry(sandbox: &Sandbox, entry: Value, options: &str) -> Outcome {
    sandbox.write(
        "mcp.json",
        json!({"mcpServers": {"one": entry}}).to_string(),
    );
    let words = format!("inspect --config mcp.json --method tools/list {options}");
    sandbox.run(&words.split_whitespace().collect::<Vec<_>>())
}

#[test]
fn an_entry_gives_the_defaults_that_options_override() {
    let sandbox = Sandbox::new();
    let [command, script] = sandbox.puppet("puppet", json!({"eras": ["legacy"]}));
    let entry = json!({
        "command": command,
        "args": [script],
        "protocolEra": "modern",
        "metadata": {"a": 1, "b": 1},
    });
    let overridden = inspect_entry(
        &sandbox,
        entry.clone(),
        "--protocol-era legacy --metadata b=2",
    );
    assert_eq!(
        sent(&overridden, "tools/list")[0]["_meta"],
        json!({"a": 1, "b": 2}),
        "{overridden}"
    );
    assert!(
        inspect_entry(&sandbox, entry, "")
            .stderr
            .contains("era-mismatch")
    );

    let [command, script] = sandbox.puppet("slow", json!({"start": [{"sleep": 1500}]}));
    let entry = json!({"command": command, "args": [script], "connectionTimeout": 300});
    assert_eq!(inspect_entry(&sandbox, entry, "").status, 1);
}

#[test]
fn a_header_replaces_those_of_the_entry() {
    let sandbox = Sandbox::new();
    let served = sandbox.serve(&[]);
    // The server refuses a foreign `Origin`, which shows whether the entry's headers were sent.
    let entry = json!({"url": served.url, "headers": {"Origin": "https://other.example"}});
    assert_ne!(inspect_entry(&sandbox, entry.clone(), "").status, 0);
    assert_eq!(
        inspect_entry(&sandbox, entry, "--header X-Trace:1").status,
        0
    );
}

#[test]
fn an_option_for_the_other_kind_of_entry_is_refused() {
    let sandbox = Sandbox::new();
    let served = sandbox.serve(&[]);
    let [command, script] = sandbox.puppet("puppet", json!({}));
    assert_refused(
        &inspect_entry(&sandbox, json!({"url": served.url}), "-e A=b"),
        "for a command",
    );
    assert_refused(
        &inspect_entry(
            &sandbox,
            json!({"command": command, "args": [script]}),
            "--header A:b",
        ),
        "for a URL",
    );
}
