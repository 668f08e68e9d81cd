//! One call, and several entries.

use serde_json::json;

use super::stage::*;
use crate::support::{Outcome, Sandbox};

/// Gives each of Cursor and Claude Code an entry `mail`, which lists the tool at its place in
/// `tools`.
fn two_clients(tools: [&str; 2]) -> Sandbox {
    let sandbox = Sandbox::new();
    for ((name, file), tool) in [("one", CURSOR), ("other", ".claude.json")]
        .into_iter()
        .zip(tools)
    {
        let result = json!({"content": [{"type": "text", "text": "done"}]});
        let tools =
            json!([{"name": tool, "description": "A tool.", "inputSchema": {"type": "object"}}]);
        let [program, script] = sandbox.puppet(
            name,
            json!({"tools": tools, "on": {"tools/call": [{"result": result}]}, "eras": ["legacy"]}),
        );
        let entry = json!({"command": program, "args": [script]});
        sandbox.write(
            &format!("home/{file}"),
            json!({"mcpServers": {"mail": entry}}).to_string(),
        );
    }
    sandbox
}

fn call(sandbox: &Sandbox, tool: &str, flags: &[&str]) -> (Outcome, [usize; 2]) {
    let outcome = sandbox.check(
        &[
            &["--server", "mail", "--call", tool, "--allow-write"],
            flags,
        ]
        .concat(),
    );
    let calls = |name| {
        sandbox
            .journal(name)
            .iter()
            .filter(|entry| entry["message"]["method"] == "tools/call")
            .count()
    };
    (outcome, ["one", "other"].map(calls))
}

#[test]
fn a_write_that_would_reach_two_entries_reaches_none_until_one_is_picked() {
    let sandbox = two_clients(["send_email"; 2]);
    for flags in [&[][..], &["--fix", "--yes"]] {
        let (outcome, calls) = call(&sandbox, "send_email", flags);
        assert_eq!((outcome.status, calls), (2, [0, 0]), "{outcome}");
        for choice in [
            "--server mail --client cursor",
            "--server mail --client claude-code",
            ".claude.json:1",
        ] {
            assert!(outcome.stderr.contains(choice), "{outcome}");
        }
    }
    let (outcome, calls) = call(&sandbox, "send_email", &["--client", "cursor"]);
    assert_eq!((outcome.status, calls), (0, [1, 0]), "{outcome}");
}

#[test]
fn a_write_that_only_one_entry_has_is_made_once() {
    let (outcome, calls) = call(&two_clients(["send_email", "get_time"]), "send_email", &[]);
    assert_eq!(calls, [1, 0], "{outcome}");
    let mut verdicts: Vec<_> = outcome.json["servers"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["verdict"].as_str())
        .collect();
    verdicts.sort();
    assert_eq!(verdicts, [Some("called"), Some("failed")]);
}

#[test]
fn a_tool_that_only_reads_is_called_once_in_each_entry() {
    let (outcome, calls) = call(&two_clients(["get_time"; 2]), "get_time", &[]);
    assert_eq!((outcome.status, calls), (0, [1, 1]), "{outcome}");
}
