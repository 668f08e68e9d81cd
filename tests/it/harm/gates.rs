//! `--ignore` lifts no gate, and leaves no check without the reason why it ended.

use serde_json::{Value, json};

use crate::{
    privacy::secret,
    support::{Sandbox, check_puppet},
};

fn tool(name: &str) -> Value {
    json!({"name": name, "description": "Notes.", "inputSchema": {"type": "object"}})
}

/// A server whose second listing has another tool than its first.
fn unstable() -> Value {
    let second = json!([{"result": {"tools": [tool("get_note"), tool("get_tag")]}}]);
    json!({"tools": [tool("get_note")], "on": {"tools/list#2": second}})
}

#[test]
fn an_entry_that_was_only_found_is_not_started() {
    for (file, code) in [
        ("home/.cursor/mcp.json", "launch-not-approved"),
        (".mcp.json", "untrusted-project"),
    ] {
        let sandbox = Sandbox::new();
        let [program, script] = sandbox.puppet("puppet", json!({}));
        sandbox.write(
            file,
            json!({"mcpServers": {"notes": {"command": program, "args": [script]}}}).to_string(),
        );
        assert_eq!(
            sandbox
                .check(&["--ignore", code])
                .assert_cause(code)
                .starts(),
            0
        );
    }
}

#[test]
fn another_host_is_not_contacted() {
    // No resolver can send a query for a label this long.
    let url = format!("https://{}.invalid/mcp", "a".repeat(70));
    let sandbox = Sandbox::new();
    let outcome = sandbox.check(&["--ignore", "remote-not-allowed", &url]);
    assert_eq!(
        outcome.assert_cause("remote-not-allowed").codes(),
        ["remote-not-allowed"]
    );

    let [program, script] = sandbox.puppet("puppet", json!({}));
    let outcome = sandbox.check(&[
        "--ignore",
        "remote-not-allowed",
        "--",
        &program,
        &script,
        "mcp-remote",
        &url,
    ]);
    assert_eq!(outcome.assert_cause("remote-not-allowed").starts(), 0);
}

#[cfg(unix)]
#[test]
fn a_runner_that_cannot_be_kept_offline_is_not_started() {
    let sandbox = Sandbox::new();
    sandbox.program("bin/dnx", "#!/bin/sh\n: > downloaded\n");
    sandbox
        .check(&[
            "--ignore",
            "unpinned-install",
            "--",
            "dnx",
            "notes",
            "--yes",
        ])
        .assert_cause("unpinned-install");
    assert!(!std::path::Path::new(&sandbox.path("downloaded")).exists());
}

#[test]
fn no_call_is_made_past_a_gate() {
    let leaky = json!({"tools": [tool("get_note")], "start": [{"stderr": "{$NOTES_KEY}\n"}]});
    for (script, name, code) in [
        (
            json!({"tools": [tool("delete_note")]}),
            "delete_note",
            "unsafe-tool",
        ),
        (unstable(), "get_note", "tools-unstable"),
        (leaky, "get_note", "secret-in-logs"),
    ] {
        let sandbox = Sandbox::new().with_env("NOTES_KEY", &secret("notes"));
        let outcome = sandbox.check_puppet(
            script,
            &["--env", "NOTES_KEY", "--call", name, "--ignore", code],
        );
        assert!(
            !outcome.assert_cause(code).methods().contains(&"tools/call"),
            "{outcome}"
        );
    }
}

#[test]
fn an_error_that_did_not_end_the_check_is_left_out_beside_one_that_did() {
    let mut script = unstable();
    script["start"] = json!([{"stdout": "hello\n"}]);
    let outcome = check_puppet(
        script,
        &[
            "--call",
            "get_note",
            "--ignore",
            "stdout-noise,tools-unstable",
        ],
    );
    assert!(
        !outcome
            .assert_cause("tools-unstable")
            .codes()
            .contains(&"stdout-noise"),
        "{outcome}"
    );
    assert!(!outcome.methods().contains(&"tools/call"), "{outcome}");
}
