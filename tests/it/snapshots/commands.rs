//! The commands other than `check`.

use serde_json::json;

use super::{assert_exact_snapshot, assert_snapshot, stage};
use crate::support::Sandbox;

#[test]
fn conform() {
    assert_snapshot("conform", &stage(json!({})), "conform -- notes notes.json");
}

#[test]
fn inspect_lists_tools() {
    assert_snapshot(
        "inspect-list",
        &stage(json!({})),
        "inspect notes notes.json --method tools/list",
    );
}

#[test]
fn inspect_calls_a_tool() {
    let arguments =
        "inspect notes notes.json --method tools/call --tool-name echo --tool-arg text=hello";
    assert_snapshot("inspect-call", &stage(json!({})), arguments);
}

#[test]
fn inspect_explains_a_failure() {
    let arguments = "inspect notes notes.json --method tools/call --tool-name ecko";
    assert_snapshot("inspect-failure", &stage(json!({})), arguments);
}

#[test]
fn analyze_a_recording() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "recording.jsonl",
        include_str!("../analyze/samples/recording-v1.jsonl"),
    );
    assert_exact_snapshot("analyze-recording", &sandbox, "analyze recording.jsonl");
}

#[test]
fn analyze_a_log() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "mcp.log",
        include_str!("../analyze/samples/claude-desktop.log"),
    );
    assert_exact_snapshot("analyze-log", &sandbox, "analyze mcp.log");
}

#[test]
fn explain_a_code() {
    assert_snapshot("explain", &Sandbox::new(), "explain stdout-noise");
}

#[test]
fn explain_a_misspelt_code() {
    assert_snapshot("explain-misspelt", &Sandbox::new(), "explain stdout-nose");
}
