//! Servers that are written where their client does not look.

use serde_json::json;

use super::stage::*;
use crate::support::Outcome;

const OWN_ZED: &str = "home/.config/zed/settings.json";
const OWN_CLAUDE: &str = "home/.claude.json";

/// `text` with a sound entry in place of each `§`.
fn with_entries(text: &str) -> String {
    text.replace('§', r#"{"command": "notes", "args": ["-v"]}"#)
}

/// Each row as `name verdict`.
fn rows(outcome: &Outcome) -> Vec<String> {
    let servers = outcome.json["servers"].as_array().into_iter().flatten();
    servers
        .map(|row| format!("{} {}", row["name"], row["verdict"]).replace('"', ""))
        .collect()
}

#[test]
fn a_misplaced_server_fails_beside_the_others_and_is_moved() {
    let cases = [
        (DESKTOP, r#"{"mcpServers": {"a": §}, "b": §}"#),
        (
            CURSOR,
            r#"{"mcpServers": {"a": {"command": "notes", "b": §}}}"#,
        ),
        (
            OWN_CLAUDE,
            r#"{"mcpServers": {"a": §}, "projects": {"mcpServers": {"b": §}}}"#,
        ),
        (CURSOR, r#"{"mcpServers": {"a": §}, "tools": {"b": §}}"#),
        (CLAUDE, r#"{"mcpServers": {"a": §}, "MCPServer": {"b": §}}"#),
        (
            VSCODE,
            r#"{"servers": {"a": §}, "mcpServers": {"a": §, "b": §}}"#,
        ),
        (
            VSCODE,
            r#"{"servers": {"a": §}, "mcp": {"servers": {"b": §}}}"#,
        ),
        (
            ZED,
            r#"{"context_servers": {"a": §}, "agent": {"context_servers": {"b": §}}}"#,
        ),
        (GEMINI, r#"{"mcpServers": {"a": §}, "mcp": {"b": §}}"#),
        (
            GEMINI,
            r#"{"mcpServers": {"a": §}, "ui": {"b": {"command": "notes", "args": ["b-mcp"]}}}"#,
        ),
        (
            CODEX,
            "[mcp_servers.a]\ncommand = 'notes'\n[mcp-servers.b] # keep\ncommand = 'notes'\n",
        ),
    ];
    for (file, text) in cases {
        let sandbox = stage();
        let outcome = sandbox.check_file(file, with_entries(text));
        assert_eq!(rows(&outcome), ["a connected", "b failed"], "{text}");
        sandbox
            .check(&["--config", file, "--server", "b"])
            .assert_cause("config-wrong-key");
        let fixed = sandbox.check(&["--quick", "--config", file, "--fix", "--yes"]);
        assert_eq!(rows(&fixed), ["a connected", "b connected"], "{text}");
    }
}

#[test]
fn a_block_inside_the_block_is_moved_up_whole() {
    let sandbox = stage();
    let text = with_entries(r#"{"mcpServers": {"a": §, "mcpServers": {"b": §, "c": §}}}"#);
    let outcome = sandbox.check_file(CURSOR, text);
    assert_eq!(rows(&outcome)[2..], ["b failed", "c failed"]);
    let fixed = sandbox.check(&["--quick", "--config", CURSOR, "--fix", "--yes"]);
    assert_eq!(rows(&fixed), ["a connected", "b connected", "c connected"]);
}

#[test]
fn a_name_that_is_written_twice_has_one_row() {
    let text = with_entries(r#"{"mcpServers": {"a": {"a": §}}}"#);
    let outcome = stage().check_file(CURSOR, text);
    assert_eq!(rows(&outcome), ["a failed"]);
    outcome.assert_cause("config-entry-shape");
}

#[test]
fn a_server_that_cannot_be_moved_safely_still_has_a_row() {
    let cases = [
        (
            DESKTOP,
            r#"{"mcp_servers": [{"name": "b", "command": "notes"}]}"#,
        ),
        (
            DESKTOP,
            r#"{"mcpServers": {}, "b": {"type": "http", "url": "http://localhost:1"}}"#,
        ),
        (CURSOR, r#"[{"b": §}]"#),
        (GOOSE, "extensions: {}\nb:\n  type: stdio\n  cmd: gone\n"),
    ];
    for (file, text) in cases {
        let outcome = stage().check_file(file, with_entries(text));
        assert_eq!(rows(&outcome), ["b failed"], "{text}");
        outcome.assert_cause("config-wrong-key");
        assert_eq!(outcome.finding("config-wrong-key")["fix"]["proven"], false);
        assert_eq!(outcome.starts(), 0);
    }
}

#[test]
fn a_moved_server_keeps_its_spelling_and_its_comments() {
    let cases = [
        (
            VSCODE,
            "{\n\t\"servers\": {},\n\t\"b\": { // keep\n\t\t\"command\": \"notes\"\n\t}\n}",
            "{\n\t\"servers\": {\n\t\t\"b\": { // keep\n\t\t\t\"command\": \"notes\"\n\t\t}\n\t}\n}",
        ),
        (
            CURSOR,
            r#"{"mcpServers": {"a": §}, "b": {"command": "notes", "env": {"A": "1", "A": "2"}}}"#,
            r#"{"mcpServers": {"a": §, "b": {"command": "notes", "env": {"A": "1", "A": "2"}}}}"#,
        ),
        (
            CURSOR,
            r#"{"mcpServers": {"a": §}, "b": {"command": "notes", "id": 123456789012345678901234}}"#,
            r#"{"mcpServers": {"a": §, "b": {"command": "notes", "id": 123456789012345678901234}}}"#,
        ),
        (
            CURSOR,
            r#"{"mcpServers": {"b": §}, "mcpServers": {"a": §}}"#,
            r#"{ "mcpServers": {"a": §, "b": §}}"#,
        ),
        (
            CURSOR,
            r#"{"mcpServers": {"a": {"a": §}}}"#,
            r#"{"mcpServers": { "a": §}}"#,
        ),
        (
            CODEX,
            "[b] # keep\ncommand = 'notes'\n[b.env]\nA = 'b'\n",
            "[mcp_servers.b] # keep\ncommand = 'notes'\n[mcp_servers.b.env]\nA = 'b'\n",
        ),
        (
            GOOSE,
            "extensions: {}\nb:\n  type: stdio # keep\n  cmd: notes\n  args: []\n  enabled: true\n",
            "extensions:\n  b:\n    type: stdio # keep\n    cmd: notes\n    args: []\n    enabled: true\n",
        ),
    ];
    for (file, before, after) in cases {
        let sandbox = stage();
        sandbox.write(file, with_entries(before));
        let fixed = sandbox.check(&["--quick", "--config", file, "--fix", "--yes"]);
        assert_eq!(
            (fixed.status, sandbox.read(file)),
            (0, with_entries(after)),
            "{fixed}"
        );
    }
}

#[test]
fn a_move_displaces_nothing() {
    let cases = [
        (
            CURSOR,
            r#"{"mcpServers": [{"name": "kept", "command": "notes"}], "servers": {"b": §}}"#,
        ),
        (
            VSCODE,
            "{\"servers\": {\n// kept\n}, \"mcpServers\": {\"b\": §}}",
        ),
        (
            ZED,
            r#"{"context_servers": {"b": {"settings": {"kept": 1}}}, "b": §}"#,
        ),
    ];
    for (file, text) in cases {
        let sandbox = stage();
        sandbox.write(file, with_entries(text));
        sandbox.check(&["--quick", "--config", file, "--fix", "--yes"]);
        assert!(sandbox.read(file).contains("kept"), "{text}");
    }
}

#[test]
fn a_move_leaves_what_is_set_aside() {
    let sandbox = stage();
    let text = r#"{"mcpServers": {"a": §}, "servers": {"b": §, "_c": §}}"#;
    sandbox.write(CURSOR, with_entries(text));
    let fixed = sandbox.check(&["--quick", "--config", CURSOR, "--fix", "--yes"]);
    assert_eq!(rows(&fixed), ["a connected", "b connected", "_c skipped"]);
}

#[test]
fn a_server_outside_the_block_needs_no_telling_name_or_address() {
    let cases = [
        (DESKTOP, "io.github.ann/b", "§"),
        (CURSOR, "b", r#"{"url": "http://localhost:1/v1"}"#),
        (
            GEMINI,
            "b",
            r#"{"httpUrl": "http://localhost:1", "headers": {}}"#,
        ),
    ];
    for (file, name, entry) in cases {
        let text = format!(r#"{{"mcpServers": {{"a": §}}, "{name}": {entry}}}"#);
        let outcome = stage().check_file(file, with_entries(&text));
        assert_eq!(rows(&outcome), ["a connected", &format!("{name} failed")]);
    }
}

#[test]
fn a_copy_that_differs_from_the_loaded_server_is_skipped() {
    let text = r#"{"mcpServers": {"a": §}, "servers": {"a": {"command": "notes"}}}"#;
    let sandbox = stage();
    sandbox.write(CURSOR, with_entries(text));
    let outcome = sandbox.check(&["--config", CURSOR, "--echo"]);
    assert_eq!(rows(&outcome), ["a accepted", "a skipped"]);
    assert_eq!(outcome.status, 0);
}

#[test]
fn a_block_that_a_later_one_replaces_loses_its_servers() {
    let sandbox = stage();
    let text = r#"{"mcpServers": {"a": §, "b": §}, "mcpServers": {"a": §}}"#;
    let outcome = sandbox.check_file(DESKTOP, with_entries(text));
    assert_eq!(rows(&outcome), ["a connected", "b failed"]);
    sandbox
        .check(&["--config", DESKTOP, "--server", "b"])
        .assert_cause("config-duplicate-key");
}

#[test]
fn servers_that_are_set_aside_on_purpose_are_skipped() {
    for key in ["_mcpServers", "disabledMcpServers", "mcpServers_old"] {
        let text = format!(r#"{{"mcpServers": {{"a": §}}, "{key}": {{"b": §}}}}"#);
        let outcome = stage().check_file(DESKTOP, with_entries(&text));
        assert_eq!(rows(&outcome), ["a connected", "b skipped"], "{key}");
    }
}

#[test]
fn other_settings_with_commands_and_urls_are_no_servers() {
    let sandbox = stage();
    let agent = json!({ "command": "coder", "args": ["--mcp-config", "mcp.json"] });
    let hook = json!({ "type": "command", "command": "check-mcp" });
    let zed = json!({
        "context_servers": { "a": { "command": "notes" } },
        "agent_servers": { "coder": agent },
        "lsp": { "rust-analyzer": { "binary": { "path": "ra", "arguments": [] } } },
        "linux": { "context_servers": { "b": { "command": "notes" } } },
        "formatter": { "external": { "command": "prettier" } },
    });
    let claude = json!({
        "statusLine": hook,
        "hooks": { "Stop": [{ "hooks": [hook] }] },
        "lspServers": { "go": { "command": "gopls", "args": ["mcp"] } },
        "extraKnownMarketplaces": { "m": { "source": { "url": "https://example.com/mcp" } } },
    });
    let opencode = json!({
        "lsp": { "go": { "command": ["gopls"] } },
        "enterprise": { "url": "https://example.com" },
        "command": { "test": { "template": "Run the tests" } },
    });
    let vscode = json!({
        "amp.mcpServers": { "b": { "command": "notes" } },
        "terminal.integrated.profiles.linux": { "zsh": { "path": "zsh", "args": ["-l"] } },
        "tasks": { "tasks": [{ "type": "shell", "command": "make" }] },
        "mcp": { "inputs": [{ "type": "command", "id": "key", "command": "ask" }] },
    });
    let cache = json!({ "cachedFeatures": { "tip": { "url": "https://example.com/mcp" } } });
    sandbox.write(OWN_CLAUDE, cache.to_string());
    sandbox.write(OWN_ZED, zed.to_string());
    sandbox.write("home/.claude/settings.json", claude.to_string());
    sandbox.write(OPENCODE, opencode.to_string());
    sandbox.write(".vscode/settings.json", vscode.to_string());
    sandbox.write(CODEX, "[model_providers.own.auth]\ncommand = 'token'\n");
    assert_eq!(rows(&sandbox.check(&["--yes", "--quick"])), ["a connected"]);
}

#[test]
fn a_server_of_another_project_is_skipped_unless_it_is_named() {
    let sandbox = stage();
    let text =
        r#"{"mcpServers": {"a": §}, "projects": {"/srv/shop": {"mcpServers": {"a": §, "b": §}}}}"#;
    sandbox.write(OWN_CLAUDE, with_entries(text));
    let all = sandbox.check(&["--yes", "--echo"]);
    assert_eq!(rows(&all), ["a accepted", "b skipped"]);
    sandbox
        .check(&["--server", "b"])
        .assert_cause("config-other-project")
        .assert_says("/srv/shop");

    sandbox.write(
        "home/.cursor/mcp.json",
        with_entries(r#"{"mcpServers": {"b": §}}"#),
    );
    assert_eq!(rows(&sandbox.check(&["--server", "b"])), ["b connected"]);
}

#[test]
fn the_values_of_a_misplaced_server_stay_hidden() {
    let entry = json!({ "command": "notes", "env": { "NOTEBOOK": token() } });
    let text = json!({ "mcpServers": { "a": { "command": "notes" } }, "b": entry }).to_string();
    let sandbox = stage();
    sandbox.check_file(CURSOR, text).assert_hides(&token());
    sandbox
        .run(&["check", "--config", CURSOR, "--fix", "--yes"])
        .assert_hides(&token());
    assert_eq!(sandbox.read(CURSOR).matches(&token()).count(), 1);
}
