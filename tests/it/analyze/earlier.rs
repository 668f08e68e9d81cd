//! The starts before the one that is judged, and what a hand-over says of a log.

use serde_json::json;

use super::logs::read;
use crate::support::Sandbox;

pub(super) const CONNECTED: &str = "[info] Message from client: method=\"initialize\" id=0\n\
                                    [info] Message from server: id=0 result";
pub(super) const OUT_OF_MEMORY: &str = "[info] Message from client: method=\"initialize\" id=0\n\
                                        [info] Message from server: id=0 result\n\
                                        FATAL ERROR: JavaScript heap out of memory\n\
                                        [info] Server transport closed";
pub(super) const NOT_FOUND: &str = "[error] spawn notes ENOENT";

/// Claude Desktop's log of these attempts, all at `time`. A line with no level is stderr.
pub(super) fn desktop_log(time: &str, attempts: &[&str]) -> String {
    let lines = attempts.iter().flat_map(|attempt| {
        ["[info] Initializing server..."]
            .into_iter()
            .chain(attempt.lines())
    });
    let written = lines.map(|line| match line.starts_with('[') {
        true => format!("{time} [notes] {line}\n"),
        false => format!("{line}\n"),
    });
    written.collect()
}

fn log(attempts: &[&str]) -> String {
    desktop_log("2026-12-01T10:00:00.000Z", attempts)
}

#[test]
fn crashes_before_the_latest_start_are_counted_and_quoted() {
    let attempts = [[OUT_OF_MEMORY; 20].as_slice(), &[CONNECTED; 2]].concat();
    let outcome = read("mcp.log", log(&attempts));
    outcome
        .assert_verdict("connected")
        .assert_says("20 of 21 earlier starts")
        .assert_says("heap out of memory");
    assert_eq!(outcome.finding("earlier-failures")["severity"], "warning");
}

#[test]
fn a_failure_that_was_mended_is_a_note_and_a_quit_is_none() {
    read("mcp.log", log(&[NOT_FOUND, CONNECTED]))
        .assert_clean()
        .assert_says("1 earlier start in");
    let quit =
        format!("{CONNECTED}\n[info] Client transport closed\n[info] Server transport closed");
    assert_eq!(
        read("mcp.log", log(&[&quit, &quit, &quit])).codes(),
        ["attempt-judged"]
    );
}

#[test]
fn an_earlier_start_keeps_its_secrets() {
    let key = "Zq7".repeat(5);
    let crash = format!(
        "[info] Using MCP server command: notes with args and path: {{ args: ['--key', '{key}'] }}\n\
         Error: {key} was refused\n[info] Server transport closed"
    );
    read("mcp.log", log(&[&crash, CONNECTED]))
        .assert_says("was refused")
        .assert_hides(&key);
}

/// A recording of starts in which `client` connects, and the server then ends in each of these ways.
fn recording(client: &str, exits: &[serde_json::Value]) -> String {
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": client, "version": "1"}});
    let welcome = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "serverInfo": {"name": "notes", "version": "1"}});
    let start = include_str!("samples/recording-v1.jsonl")
        .lines()
        .next()
        .unwrap();
    let start: serde_json::Value = serde_json::from_str(start).unwrap();
    let mut text = String::new();
    for (run, exit) in exits.iter().enumerate() {
        let events = [
            start["event"].clone(),
            json!("spawned"),
            json!({"message": {"from": "client", "json": {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}}}),
            json!({"message": {"from": "server", "json": {"jsonrpc": "2.0", "id": 0, "result": welcome}}}),
            json!({"message": {"from": "client", "json": {"jsonrpc": "2.0", "method": "notifications/initialized"}}}),
            exit.clone(),
        ];
        for event in events {
            text += &format!(
                "{}\n",
                json!({"mcptriage": 1, "run": run.to_string(), "us": 1, "event": event})
            );
        }
    }
    text
}

#[test]
fn a_recording_counts_more_crashes_than_it_keeps() {
    let mut exits = vec![json!({"exit": {"code": 134}}); 20];
    exits.push(json!({"closed": "client"}));
    read("notes.jsonl", recording("editor", &exits))
        .assert_verdict("connected")
        .assert_says("20 earlier starts in the recording")
        .assert_says("exit status 134");
}

#[test]
fn a_client_that_signals_before_it_closes_stdin_has_crashed_nothing() {
    let exits = [
        json!({"exit": {"code": 0}}),
        json!({"exit": {"signal": 15}}),
    ];
    let outcome = read("notes.jsonl", recording("opencode", &exits));
    assert!(
        !outcome.assert_clean().codes().contains(&"earlier-failures"),
        "{outcome}"
    );
    read("notes.jsonl", recording("editor", &exits)).assert_cause("server-exited");
    read(
        "notes.jsonl",
        recording("opencode", &[json!({"exit": {"code": 1}})]),
    )
    .assert_cause("server-exited");
}

#[test]
fn a_hand_over_has_the_logs_time_and_blames_only_with_evidence() {
    let hand_over = |text: String| {
        let sandbox = Sandbox::new();
        sandbox.write("mcp.log", text);
        sandbox
            .run(&["analyze", "--format", "markdown", "mcp.log"])
            .stdout
    };
    let unexplained = hand_over(log(&["[error] something odd"]));
    assert!(
        unexplained.contains("2026-12-01T10:00:00Z"),
        "{unexplained}"
    );
    assert!(unexplained.contains("not known"), "{unexplained}");
    assert!(hand_over(log(&[OUT_OF_MEMORY])).contains("authors or operators"));
    assert!(read("pasted", "Error: boom\n").server()["started"].is_null());
}
