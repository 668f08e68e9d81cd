//! `tap --print-config`.

use serde_json::{Value, json};

use super::client::*;
use crate::support::{BINARY, Sandbox};

fn print(sandbox: &Sandbox, words: &[&str]) -> crate::support::Outcome {
    sandbox.run(&[&["tap", "--print-config"], words].concat())
}

#[test]
fn the_printed_entry_works_and_the_config_is_left_alone() {
    let sandbox = Sandbox::new();
    let key = format!("key{}", "7hT2mW9c".repeat(3));
    let entry =
        json!({"command": BINARY, "args": ["serve"], "env": {"API_KEY": key, "FOLDER": "${HOME}"}});
    let config = json!({"mcpServers": {"notes": entry, "other": {"command": "other"}}}).to_string();
    sandbox.write(".mcp.json", &config);

    let outcome = print(
        &sandbox,
        &[
            "--client",
            "claude-code",
            "--server",
            "notes",
            "--record",
            FILE,
        ],
    );
    outcome.assert_hides(&key);
    let printed = &outcome.json["mcpServers"]["notes"];
    assert_eq!(printed["env"]["FOLDER"], "${HOME}", "{outcome}");
    assert_eq!(sandbox.read(".mcp.json"), config);

    let args = printed["args"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(Value::as_str);
    let mut client = StdioClient::of(
        std::process::Command::new(printed["command"].as_str().unwrap()).args(args),
    );
    client.connect().send_each(&[echo()]);
    client.close();
    assert_eq!(
        analyze(&sandbox, &[]).assert_verdict("accepted").server()["name"],
        "notes"
    );

    let outcome = print(&sandbox, &["--config", ".mcp.json"]);
    assert!(
        outcome.status == 2 && outcome.stderr.contains("`notes` and `other`"),
        "{outcome}"
    );
}

#[test]
fn a_command_or_a_url_is_written_in_the_clients_syntax() {
    let sandbox = Sandbox::new();
    let codex = print(
        &sandbox,
        &[
            "--client",
            "codex",
            "--name",
            "notes",
            "--",
            "uvx",
            "notes-server",
        ],
    );
    assert!(
        codex.stdout.contains("[mcp_servers.notes]") && codex.stdout.contains(r#""--", "uvx""#),
        "{codex}"
    );

    let vscode = print(
        &sandbox,
        &[
            "--client",
            "vscode",
            "--name",
            "far",
            "--listen",
            "7001",
            "https://mcp.vendor.test/mcp",
        ],
    );
    assert_eq!(
        vscode.json["servers"]["far"]["url"],
        "http://127.0.0.1:7001/mcp?mcptriage-tap=https://mcp.vendor.test",
        "{vscode}"
    );
    assert!(
        vscode
            .stderr
            .contains("--allow-host mcp.vendor.test --listen 7001 https://mcp.vendor.test/mcp"),
        "{vscode}"
    );
    assert!(!sandbox.root.join("far.tap.jsonl").exists());
}
