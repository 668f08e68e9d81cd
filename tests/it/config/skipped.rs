//! Entries that are listed and not started.

use serde_json::json;

use super::stage::{CLAUDE, CODEX, config, stage};
use crate::support::Sandbox;

/// `notes` is switched off, and `diary` works.
fn one_of_two_off() -> Sandbox {
    let sandbox = stage();
    let off = config(CODEX, "command = 'notes'\nenabled = false");
    sandbox.write(
        "home/.codex/config.toml",
        off + "[mcp_servers.diary]\ncommand = 'notes'\n",
    );
    sandbox
}

#[test]
fn a_skipped_entry_is_not_counted_as_working_in_any_format() {
    let sandbox = one_of_two_off();
    let outcome = sandbox.check(&["--yes", "--quick"]);
    outcome.assert_verdict("skipped").assert_clean();
    assert_eq!(outcome.server()["checked"], false);
    for (format, text) in [
        ("text", "2 servers: 1 working, 1 skipped"),
        ("markdown", "| Codex | skipped |"),
        ("html", r#"<span class="pill skipped">skipped</span>"#),
        ("junit", r#"name="verdict" value="skipped""#),
        ("sarif", "config-disabled"),
    ] {
        let outcome = sandbox.run(&["check", "--yes", "--quick", "--format", format]);
        assert!(
            outcome.stdout.contains(text),
            "{format}: {}",
            outcome.stdout
        );
        assert_eq!(outcome.status, 0);
    }
}

#[test]
fn an_entry_that_is_off_fails_when_something_is_asked_of_it() {
    let sandbox = one_of_two_off();
    for flags in [
        &["--server", "notes"][..],
        &["--yes", "--echo"],
        &["--yes", "--expect-tool", "echo"],
        &["--yes", "--protocol", "2025-11-25"],
    ] {
        sandbox
            .check(flags)
            .assert_cause("config-disabled")
            .assert_says("config.toml:3");
    }
    sandbox.check(&["--server", "diary"]).assert_clean();
}

#[test]
fn a_name_means_the_entry_that_counts_and_not_the_one_it_shadows() {
    let sandbox = stage();
    let servers = json!({ "mcpServers": { "notes": { "command": "notes" } } }).to_string();
    sandbox.write(CLAUDE, &servers);
    sandbox.write("home/.claude.json", &servers);
    let outcome = sandbox.check(&["--server", "notes", "--trust-project", "--echo"]);
    let servers = outcome.json["servers"].as_array().unwrap();
    let verdicts: Vec<_> = servers.iter().map(|row| &row["verdict"]).collect();
    assert_eq!(verdicts, ["accepted", "skipped"], "{outcome}");
    assert_eq!(outcome.status, 0);
}

#[test]
fn a_transport_that_cannot_be_checked_does_not_pass_for_a_call() {
    let sandbox = stage();
    let entry = r#""type": "ws", "url": "ws://localhost:1""#;
    sandbox.check_entry(CLAUDE, entry).assert_verdict("skipped");
    sandbox
        .check(&["--config", CLAUDE, "--echo"])
        .assert_cause("config-unchecked");
}
