//! The clients' own allow and deny lists.

use serde_json::{Value, json};

use super::stage::*;
use crate::support::Outcome;

const SETTINGS: &str = "home/.claude/settings.json";
const SOUND: &str = r#""command": "notes""#;
const LOCAL: &str = r#""type": "local", "command": ["notes"]"#;

/// Checks `notes`, which has the tools `echo` and `search`. `settings` go beside the servers, or in
/// the file where the client has them.
fn check(file: &str, entry: &str, settings: Value, flags: &[&str]) -> Outcome {
    let sandbox = stage();
    let tool = |name| json!({ "name": name, "inputSchema": { "type": "object" } });
    sandbox.puppet("puppet", json!({ "tools": [tool("echo"), tool("search")] }));
    let mut text = config(file, entry);
    match (file, settings.as_object()) {
        (_, None) => {}
        (CLAUDE, _) => drop(sandbox.write(SETTINGS, settings.to_string())),
        (VSCODE, _) => drop(sandbox.write(".vscode/settings.json", settings.to_string())),
        (_, Some(settings)) => {
            let mut whole: Value = serde_json::from_str(&text).unwrap();
            whole.as_object_mut().unwrap().extend(settings.clone());
            text = whole.to_string();
        }
    }
    sandbox.write(file, text);
    sandbox.check(&[&["--quick", "--config", file], flags].concat())
}

#[test]
fn a_tool_for_the_app_alone_is_lost_to_a_client_that_hides_it() {
    let check = |audiences: &[&str], client, flags: &[&str]| {
        let tools = audiences.iter().map(|audience| {
            let meta = json!({ "ui": { "visibility": [audience] } });
            json!({ "name": audience, "inputSchema": { "type": "object" }, "_meta": meta })
        });
        let sandbox = stage();
        sandbox.puppet("puppet", json!({ "tools": tools.collect::<Vec<_>>() }));
        sandbox.check(&[&["--quick", "--client", client], flags, &["--", "notes"]].concat())
    };
    let both = ["app", "model"];
    check(&["app"], "claude-code", &[]).assert_cause("tool-app-only");
    check(&both, "codex", &["--expect-tool", "app"]).assert_cause("tool-app-only");
    check(&both, "codex", &["--expect-tool", "model"]).assert_passes_with("note", "tool-app-only");
    for quiet in [
        check(&["model"], "codex", &[]),
        check(&["app"], "gemini-cli", &[]),
    ] {
        quiet.assert_verdict("connected");
        assert!(!quiet.codes().contains(&"tool-app-only"), "{quiet}");
    }
}

#[test]
fn a_server_that_a_list_blocks_fails_and_is_not_started() {
    let by_name = json!({ "serverName": "notes" });
    let cases = [
        (
            GEMINI,
            json!({ "mcp": { "allowed": ["other"] } }),
            "`mcp.allowed`",
        ),
        (CLAUDE, json!({ "allowedMcpServers": [] }), "Add `notes`"),
        (
            CLAUDE,
            json!({ "deniedMcpServers": [by_name] }),
            "Remove it",
        ),
        (
            CLAUDE,
            json!({ "deniedMcpServers": [{ "serverCommand": ["notes"] }] }),
            "Remove it",
        ),
        (
            CLAUDE,
            json!({ "allowedMcpServers": [by_name, { "serverCommand": ["a"] }] }),
            "`serverCommand`",
        ),
        (
            VSCODE,
            json!({ "chat.mcp.access": "none" }),
            "all servers off",
        ),
    ];
    for (file, settings, says) in cases {
        let outcome = check(file, SOUND, settings, &[]);
        outcome.assert_cause("config-blocked").assert_says(says);
        assert_eq!(outcome.starts(), 0);
    }
}

#[test]
fn a_list_that_lets_everything_through_is_not_mentioned() {
    let cases = [
        (GEMINI, SOUND, json!({ "mcp": { "allowed": [] } })),
        (
            GEMINI,
            SOUND,
            json!({ "tools": { "core": ["read_file"], "allowed": ["mcp_notes_*"] } }),
        ),
        (
            GEMINI,
            SOUND,
            json!({ "mcp": { "allowed": ["notes"] }, "tools": { "core": ["mcp_notes_*"] } }),
        ),
        (
            CLAUDE,
            SOUND,
            json!({ "allowedMcpServers": [{ "serverName": "notes" }] }),
        ),
        (
            CLAUDE,
            SOUND,
            json!({ "permissions": { "deny": ["mcp__note", "Bash(rm *)"] } }),
        ),
        (
            OPENCODE,
            LOCAL,
            json!({ "tools": { "notes*": false }, "agent": { "a": { "tools": { "notes*": true } } } }),
        ),
        (
            CODEX,
            "command = 'notes'\ndisabled_tools = ['*']",
            Value::Null,
        ),
    ];
    for (file, entry, settings) in cases {
        let outcome = check(file, entry, settings, &[]);
        outcome.assert_clean();
        assert!(!outcome.codes().contains(&"tool-filtered"), "{outcome}");
    }
}

#[test]
fn a_filter_that_leaves_no_tool_fails() {
    let cases = [
        (
            CODEX,
            "command = 'notes'\nenabled_tools = ['ecko']",
            Value::Null,
            "calls the tool `echo`",
        ),
        (
            CLAUDE,
            SOUND,
            json!({ "permissions": { "deny": ["mcp__notes"] } }),
            "`permissions.deny`",
        ),
        (
            GEMINI,
            SOUND,
            json!({ "tools": { "core": ["read_file"] } }),
            "`mcp_notes_echo`",
        ),
        (
            OPENCODE,
            LOCAL,
            json!({ "permission": "deny" }),
            "`permission`",
        ),
        (
            GOOSE,
            "name: notes, type: stdio, cmd: notes, args: [], enabled: true, available_tools: [gone]",
            Value::Null,
            "`available_tools`",
        ),
    ];
    for (file, entry, settings, says) in cases {
        check(file, entry, settings, &[])
            .assert_cause("tool-filtered")
            .assert_says(says);
    }
}

#[test]
fn a_hidden_tool_fails_only_the_check_that_asks_for_it() {
    let cases = [
        (
            GEMINI,
            r#""command": "notes", "includeTools": ["search(query)"]"#,
            Value::Null,
        ),
        (
            CODEX,
            "command = 'notes'\ndisabled_tools = ['echo']",
            Value::Null,
        ),
        (
            CLAUDE,
            SOUND,
            json!({ "permissions": { "deny": ["mcp__notes__e*"] } }),
        ),
        (
            OPENCODE,
            LOCAL,
            json!({ "tools": { "notes*": false, "notes_search": true } }),
        ),
    ];
    for (file, entry, settings) in cases {
        check(file, entry, settings.clone(), &["--expect-tool", "search"])
            .assert_passes_with("note", "tool-filtered");
        check(file, entry, settings.clone(), &["--expect-tool", "echo"])
            .assert_cause("tool-filtered");
        let called = check(file, entry, settings, &["--call", "echo", "--allow-write"]);
        called.assert_cause("tool-filtered");
        assert!(!called.methods().contains(&"tools/call"));
    }
}

#[test]
fn inspect_is_held_back_by_neither_a_filter_nor_a_placeholder() {
    let sandbox = stage();
    let entry = "command = 'notes'\nenabled_tools = []\nenv = { API_KEY = '<token>' }";
    sandbox.write(CODEX, config(CODEX, entry));
    let words = "inspect --config .codex/config.toml --server notes --method tools/call \
                 --tool-name echo --tool-arg text=hello";
    let outcome = sandbox.run(&words.split(' ').collect::<Vec<_>>());
    assert!(
        outcome.status == 0 && outcome.stdout.contains("hello"),
        "{outcome}"
    );
}

#[test]
fn a_misspelt_name_beside_a_right_one_is_a_warning() {
    let entry = "command = 'notes'\nenabled_tools = ['echo', 'serach']";
    check(CODEX, entry, Value::Null, &[])
        .assert_passes_with("warning", "tool-filtered")
        .assert_says("`search`");
}

#[test]
fn a_tool_that_an_agents_own_file_switches_on_is_not_hidden() {
    let cases = [
        ("---\ntools:\n  \"notes*\": true\n---\nTake notes", false),
        ("---\r\npermission:\r\n  notes_*: allow\r\n---\r\n", false),
        ("---\ntools:\n  bash: true\n---\nnotes*: true", true),
    ];
    for (agent, is_hidden) in cases {
        let sandbox = stage();
        sandbox.write(".opencode/agents/team/scribe.md", agent);
        let text = format!(r#"{{"mcp": {{"notes": {{{LOCAL}}}}}, "tools": {{"notes*": false}}}}"#);
        let outcome = sandbox.check_file(OPENCODE, text);
        assert_eq!(
            outcome.codes().contains(&"tool-filtered"),
            is_hidden,
            "{outcome}"
        );
    }
}
