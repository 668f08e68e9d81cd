//! How Copilot CLI finds, reads and starts an entry.

use serde_json::{Value, json};

use super::stage::*;
use crate::support::{Outcome, Sandbox};

const OWN: &str = "home/.copilot/mcp-config.json";

fn write(sandbox: &Sandbox, file: &str, entry: Value) {
    sandbox.write(file, json!({"mcpServers": {"notes": entry}}).to_string());
}

fn check(sandbox: &Sandbox) -> Outcome {
    sandbox.check(&[
        "--quick",
        "--yes",
        "--trust-project",
        "--client",
        "copilot-cli",
    ])
}

fn trusting() -> Sandbox {
    let sandbox = stage();
    let list = json!({"trustedFolders": [sandbox.path("")]});
    sandbox.write("home/.copilot/config.json", format!("// Managed.\n{list}"));
    sandbox
}

#[test]
fn the_users_file_is_found_as_its_own() {
    let sandbox = stage();
    let entry = json!({
        "type": "local",
        "command": "notes",
        "args": ["$NOTES_DIR", "${MODE}", "~/a"],
        "env": {"MODE": "fast", "DIR": "NOTES_DIR"},
        "cwd": "~",
        "tools": ["*"],
    });
    write(&sandbox, OWN, entry);
    let outcome = sandbox.check(&["--quick", "--yes"]);
    let env = outcome.assert_verdict("connected").env();
    assert_eq!(
        [&env["ARGUMENTS"], &env["DIR"]],
        ["/srv/notes fast ~/a", "/srv/notes"]
    );
    assert_eq!(outcome.start()["cwd"], sandbox.path("home"));
    assert_eq!(outcome.methods()[0], "server/discover");
}

#[test]
fn it_keeps_its_own_credentials_from_servers_and_placeholders() {
    let sandbox = stage().with_env("GITHUB_TOKEN", &token());
    write(
        &sandbox,
        OWN,
        json!({"command": "notes", "env": {"TOKEN": "${NOTES_TOKEN}"}}),
    );
    assert!(check(&sandbox).assert_quiet().env()["GITHUB_TOKEN"].is_null());

    write(
        &sandbox,
        OWN,
        json!({"command": "notes", "env": {"TOKEN": "${GITHUB_TOKEN}"}}),
    );
    check(&sandbox)
        .assert_cause("variable-unset")
        .assert_says("keeps `GITHUB_TOKEN` to itself")
        .assert_hides(&token());
}

#[test]
fn a_projects_file_needs_trust_and_no_key() {
    let text = json!({"notes": {"command": "notes"}}).to_string();
    let sandbox = trusting();
    sandbox.write(CLAUDE, &text);
    check(&sandbox).assert_quiet().assert_verdict("connected");

    sandbox.write(
        "home/.copilot/config.json",
        r#"{"trustedFolders": ["/elsewhere"]}"#,
    );
    check(&sandbox)
        .assert_verdict("failed")
        .assert_says("trust");
}

#[test]
fn the_file_in_github_counts_only_without_the_other() {
    let sandbox = trusting();
    write(&sandbox, ".github/mcp.json", json!({"command": "notes"}));
    check(&sandbox).assert_quiet().assert_verdict("connected");

    sandbox.write(CLAUDE, r#"{"mcpServers": {}}"#);
    check(&sandbox)
        .assert_verdict("failed")
        .assert_says("in place of this file");
}

#[test]
fn a_short_timeout_does_not_limit_the_start() {
    let sandbox = stage_needing("sleep 0.3");
    write(&sandbox, OWN, json!({"command": "notes", "timeout": 100}));
    check(&sandbox).assert_quiet().assert_verdict("connected");
}

#[test]
fn a_value_that_it_takes_and_cannot_use_fails() {
    let sandbox = stage();
    for entry in [
        json!({"command": "notes", "timeout": 30}),
        json!({"url": " http://localhost:1/"}),
    ] {
        write(&sandbox, OWN, entry);
        check(&sandbox).assert_cause("config-entry-shape");
    }
}

#[test]
fn its_settings_switch_a_server_off() {
    let sandbox = stage();
    write(&sandbox, OWN, json!({"command": "notes"}));
    sandbox.write(
        "home/.copilot/settings.json",
        r#"{"disabledMcpServers": ["notes"]}"#,
    );
    check(&sandbox).assert_verdict("skipped");
}
