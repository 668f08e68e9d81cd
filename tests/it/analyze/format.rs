//! Recordings that were made by other releases, or have been damaged.

use serde_json::{Value, json};

use crate::{
    support::{Outcome, Sandbox},
    tap::client::{FILE, analyze},
};

/// Written by release 0.1.0. Every later release must read it, so it is never regenerated.
const VERSION_1: &str = include_str!("samples/recording-v1.jsonl");
/// The same, of commands that could not be started. That release stored its finding about each.
const UNSTARTABLE: &str = include_str!("samples/unstartable-v1.jsonl");

fn read(text: impl AsRef<[u8]>, flags: &[&str]) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write(FILE, text);
    analyze(&sandbox, flags)
}

#[test]
fn version_1_still_opens() {
    let outcome = read(VERSION_1, &[]);
    let servers = outcome.json["servers"].as_array().unwrap().iter();
    let judged: Vec<_> = servers
        .map(|it| json!([it["name"], it["verdict"], it["root_cause"]]))
        .collect();
    let expected = json!([
        ["absent", "failed", "command-not-found"],
        ["down", "failed", "connection-refused"],
        ["echo", "accepted", null],
        ["noisy", "failed", "stdout-noise"],
        ["web", "accepted", null],
        ["wrong-arguments", "failed", "client-arguments-invalid"],
    ]);
    assert_eq!(json!(judged), expected);
}

#[test]
fn a_finding_that_was_stored_is_reported_as_it_was_stored() {
    let records: Vec<Value> = UNSTARTABLE
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(records.len(), 22);
    for run in records.chunks(2) {
        let name = run[0]["event"]["start"]["name"].as_str().unwrap();
        let stored = &run[1]["event"]["spawn_failed"]["obstacle"];
        let code = stored["code"].as_str().unwrap();
        let outcome = read(UNSTARTABLE, &["--server", name]);
        assert_eq!(outcome.codes(), [code, "attempt-judged"], "{name}");
        let finding = outcome.assert_cause(code).finding(code);
        assert_eq!(finding["message"], stored["message"]);
        assert_eq!(finding["evidence"], stored["evidence"]);
        assert_eq!(
            finding["fix"],
            json!({"summary": stored["fix"], "proven": false, "automatic": false})
        );
    }
}

#[test]
fn what_a_later_release_adds_is_passed_over() {
    let extended = VERSION_1.replace(r#","us":"#, r#","added":[1],"us":"#);
    let unknown = r#"{"mcptriage":1,"run":"x","us":1,"event":{"invented":{}}}"#;
    read(format!("{extended}{unknown}\n"), &["--server", "echo"]).assert_verdict("accepted");
}

#[test]
fn a_damaged_line_is_a_gap_and_no_fault_of_the_server() {
    let outcome = read(
        VERSION_1.replace(r#""result":{"content""#, "damaged"),
        &["--server", "echo"],
    );
    outcome
        .assert_clean()
        .assert_verdict("connected")
        .finding("recording-incomplete");
}

#[test]
fn the_users_expectations_are_checked() {
    read(VERSION_1, &["--server", "echo", "--expect-tool", "search"]).assert_cause("tool-missing");
    read(VERSION_1, &["--server", "echo", "--protocol", "2026-07-28"]).assert_cause("era-mismatch");
}

#[test]
fn a_file_that_cannot_be_judged_says_why() {
    let headless: String = VERSION_1
        .split_inclusive('\n')
        .filter(|line| !line.contains(r#"{"start":"#))
        .collect();
    let cases = [
        (
            VERSION_1.replace(r#"{"mcptriage":1"#, r#"{"mcptriage":2"#),
            &[][..],
            "format version 2",
        ),
        (headless, &[], "no run's first record"),
        (" \n".to_owned(), &[], "it is empty"),
        (
            VERSION_1.to_owned(),
            &["--server", "eco"],
            "no server named `eco`",
        ),
    ];
    for (text, flags, says) in cases {
        let outcome = read(text, flags);
        assert!(
            outcome.status == 2 && outcome.stderr.contains(says),
            "{outcome}"
        );
    }
}

#[test]
fn a_recording_that_is_cut_anywhere_is_still_read() {
    for end in (600..VERSION_1.len()).step_by(397) {
        let outcome = read(&VERSION_1.as_bytes()[..end], &[]);
        assert!(outcome.server().is_object(), "cut at {end}: {outcome}");
    }
}

#[test]
fn one_fault_among_thousands_of_calls_is_found_and_the_rest_is_not_kept() {
    let run: Vec<_> = VERSION_1
        .lines()
        .skip_while(|line| !line.contains(r#""name":"echo","time""#))
        .collect();
    let called = run
        .iter()
        .position(|line| line.contains("tools/call"))
        .unwrap();
    let mut text = run[..called].join("\n");
    for id in 2..3000 {
        let pair = format!("\n{}\n{}", run[called], run[called + 1])
            .replace(r#""id":2"#, &format!(r#""id":{id}"#));
        text += &if id == 1500 {
            pair.replace(r#""text":"MCP_OK_2026"}]"#, r#""text":"<string>"}]"#)
        } else {
            pair
        };
    }
    read(text, &[])
        .assert_cause("echo-mismatch")
        .assert_says("2989 more exchanges");
}
