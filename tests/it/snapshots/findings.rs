//! The text report: a finding of each layer, a stop at a gate, and fixes.

use serde_json::json;

use super::{assert_snapshot, stage};
use crate::{
    support::Sandbox,
    web::mock::{Mock, Reply, mcp},
};

const CHECK: &str = "check -- notes notes.json";

/// A config of Cursor's, whose one entry has its argument inside `command`.
fn stage_unsplit_command() -> Sandbox {
    let sandbox = stage(json!({}));
    let config = json!({"mcpServers": {"notes": {"command": "notes notes.json"}}});
    sandbox.write(".cursor/mcp.json", format!("{config:#}\n"));
    sandbox
}

#[test]
fn config() {
    let sandbox = stage(json!({}));
    sandbox.write(
        ".cursor/mcp.json",
        "{\n  \"mcpServers\": {\n    \"notes\": {\"command\": \"notes\" \"args\": []}\n  }\n}\n",
    );
    assert_snapshot("layer-config", &sandbox, "check --config .cursor/mcp.json");
}

#[test]
fn launch() {
    let script = json!({"start": [{"stderr": "Error: NOTES_DIR is not set\n"}, {"exit": 1}]});
    assert_snapshot("layer-launch", &stage(script), CHECK);
}

#[test]
fn transport() {
    let mock = Mock::start(|_| Reply::html(502, "<html><title>502 Bad Gateway</title></html>"));
    assert_snapshot(
        "layer-transport",
        &stage(json!({})),
        &format!("check {}", mock.url("/mcp")),
    );
}

#[test]
fn auth() {
    let mock =
        Mock::start(|_| Reply::text(401, "Unauthorized").header("WWW-Authenticate", "Bearer"));
    assert_snapshot(
        "layer-auth",
        &stage(json!({})),
        &format!("check {}", mock.url("/mcp")),
    );
}

#[test]
fn protocol() {
    let sandbox = stage(json!({"eras": ["legacy"]}));
    assert_snapshot(
        "layer-protocol",
        &sandbox,
        "check --protocol 2026-07-28 -- notes notes.json",
    );
}

#[test]
fn tools() {
    let script = json!({
        "tools": [{"name": "search", "description": "Searches.", "inputSchema": {"type": "array"}}],
    });
    assert_snapshot("layer-tools", &stage(script), CHECK);
}

#[test]
fn call() {
    let result =
        json!({"content": [{"type": "text", "text": "no notebook is open"}], "isError": true});
    let sandbox = stage(json!({"on": {"tools/call": [{"result": result}]}}));
    assert_snapshot(
        "layer-call",
        &sandbox,
        "check --call echo --arg text=hello -- notes notes.json",
    );
}

#[test]
fn a_stop_at_a_gate() {
    let tool = json!({
        "name": "delete_note",
        "description": "Deletes a note.",
        "inputSchema": {"type": "object"},
    });
    assert_snapshot(
        "gate",
        &stage(json!({"tools": [tool]})),
        "check --call delete_note -- notes notes.json",
    );
}

#[test]
fn a_proven_fix() {
    let mock = Mock::start(|asked| {
        if asked.path == "/mcp" {
            mcp(asked)
        } else {
            Reply::text(404, "Not Found")
        }
    });
    assert_snapshot(
        "fix-proven",
        &stage(json!({})),
        &format!("check {}", mock.url("/")),
    );
}

#[test]
fn a_fix_that_is_only_shown() {
    assert_snapshot(
        "fix-shown",
        &stage_unsplit_command(),
        "check --config .cursor/mcp.json --fix",
    );
}

#[test]
fn a_fix_that_is_applied() {
    assert_snapshot(
        "fix-applied",
        &stage_unsplit_command(),
        "check --config .cursor/mcp.json --fix --yes",
    );
}
