//! When a failure in the client's log is not this entry's, or no failure, and when it still stands.

use serde_json::json;

use super::{
    beside_check::{
        AFTER, DESKTOP, DESKTOP_LOG, LOGGED, NO_MODULE, assert_only_warns, check,
        claude_code_session, date, desktop, servers, stage,
    },
    earlier::{CONNECTED, desktop_log},
};
use crate::support::Sandbox;

const CLOSED: &str = "[info] Server transport closed";

fn vs_code() -> Sandbox {
    let config = json!({"servers": {"notes": {"command": "notes"}}});
    stage("home/.config/Code/User/mcp.json", config)
}

/// A start on that day of June 2025, in a file that was last written at `written`.
fn vs_code_window(sandbox: &Sandbox, window: u8, day: u8, written: &str, lines: &[&str]) {
    let lines = [
        "Starting server notes",
        "Starting server from LocalProcess extension host",
    ]
    .iter()
    .chain(lines);
    let text: String = lines
        .map(|line| format!("2025-06-{day:02} 09:00:00.000 [info] {line}\n"))
        .collect();
    let log =
        format!("home/.config/Code/logs/1/window{window}/mcpServer.mcp.config.usrlocal.notes.log");
    sandbox.write(&log, text);
    date(sandbox, &log, written);
}

#[test]
fn an_edit_that_leaves_the_logged_command_as_it_was_lifts_nothing() {
    let command =
        "[info] Using MCP server command: /opt/bin/notes with args and path: { args: ['-a'] }";
    let sandbox = desktop(&[&format!("{command}\n{NO_MODULE}")]);
    let edit = |entry| {
        sandbox.write(DESKTOP, json!({"mcpServers": {"notes": entry}}).to_string());
        date(&sandbox, DESKTOP, AFTER);
    };
    edit(json!({"command": "notes", "args": ["-a"]}));
    check(&sandbox).assert_cause("dependency-missing");
    edit(json!({"command": "notes", "args": ["-b"]}));
    assert_only_warns(&sandbox, "has changed since");
    edit(json!({"command": "notes", "args": ["-a"], "env": {"PYTHONPATH": "lib"}}));
    assert_only_warns(&sandbox, "has changed since");
}

#[test]
fn a_named_config_answers_only_for_the_entry_that_the_client_uses() {
    let sandbox = stage(DESKTOP, servers());
    sandbox.write(DESKTOP_LOG, desktop_log(LOGGED, &[NO_MODULE]));
    let draft = "claude_desktop_config.json";
    sandbox.write(draft, servers().to_string());
    date(&sandbox, draft, "2025-01-01T00:00:00Z");
    sandbox
        .check(&["--quick", "--config", draft])
        .assert_verdict("connected")
        .assert_says("the entry of the same name in");
    sandbox
        .check(&["--quick", "--config", DESKTOP])
        .assert_cause("dependency-missing");
}

#[test]
fn a_users_entry_does_not_answer_for_a_project_further_down() {
    let config = json!({"mcp": {"notes": {"type": "local", "command": ["notes"]}}});
    let sandbox = stage("home/.config/opencode/opencode.json", config);
    let fail_in = |folder: &str| {
        let run = format!("timestamp={LOGGED} level=WARN run=a message=");
        let folder = sandbox.path(folder);
        sandbox.write(
            "home/.local/share/opencode/log/opencode.log",
            format!("{run}\"creating instance\" directory={folder}\n{run}\"server unavailable\" key=notes type=local status=failed\n"),
        );
    };
    fail_in("");
    check(&sandbox).assert_cause("client-reported-error");
    fail_in("other");
    assert_only_warns(&sandbox, "in another project");
}

#[test]
fn an_older_window_may_have_the_latest_start() {
    let sandbox = vs_code();
    let failed = ["Connection state: Error Process exited with code 1"];
    vs_code_window(&sandbox, 2, 2, "2025-06-02T09:00:00Z", &failed);
    vs_code_window(&sandbox, 1, 1, AFTER, &["Discovered 1 tools"]);
    check(&sandbox).assert_verdict("failed");
    vs_code_window(&sandbox, 1, 3, AFTER, &["Discovered 1 tools"]);
    check(&sandbox).assert_clean();
}

#[test]
fn a_server_that_was_told_to_end_has_not_crashed() {
    let sandbox = vs_code();
    let end_with = |code: i32| {
        let end = format!("Connection state: Error Process exited with code {code}");
        vs_code_window(&sandbox, 1, 1, LOGGED, &["Discovered 1 tools", &end]);
    };
    end_with(143);
    assert_only_warns(&sandbox, "may only have been ended");
    end_with(134);
    check(&sandbox).assert_cause("server-exited");
}

#[test]
fn an_error_that_the_server_outlived_is_not_why_it_ended() {
    let answer = |id: u8| {
        format!(
            "[info] Message from client: method=\"ping\" id={id}\n[info] Message from server: id={id} result"
        )
    };
    let complaint = format!("{CONNECTED}\nError: no such note\n{}", answer(1));
    check(&desktop(&[&format!("{complaint}\n{CLOSED}")])).assert_cause("server-exited");
    let outlived = format!("{complaint}\n{}\n{CLOSED}", answer(2));
    assert_only_warns(&desktop(&[&outlived]), "may only have been ended");
}

#[test]
fn a_rotated_log_that_has_only_the_end_shows_no_failed_start() {
    let sandbox = desktop(&[]);
    sandbox.write(DESKTOP_LOG, format!("{LOGGED} [notes] {CLOSED}\n"));
    assert_only_warns(&sandbox, "may only have been ended");
    check(&desktop(&[CLOSED])).assert_verdict("failed");
}

#[test]
fn a_machine_that_was_offline_is_online() {
    let sandbox = stage(".mcp.json", json!({}));
    let server = sandbox.serve(&[]);
    let config = json!({"mcpServers": {"notes": {"type": "http", "url": server.url}}});
    sandbox.write(".mcp.json", config.to_string());
    date(&sandbox, ".mcp.json", "2025-01-01T00:00:00Z");
    for line in [
        "Connection failed: getaddrinfo EAI_AGAIN notes",
        "Failed to fetch tools: read ECONNRESET",
    ] {
        claude_code_session(&sandbox, "1", &[line]);
        assert_only_warns(&sandbox, "what failed then works now");
    }
    claude_code_session(
        &sandbox,
        "1",
        &["Connection failed: SELF_SIGNED_CERT_IN_CHAIN"],
    );
    check(&sandbox).assert_cause("tls-untrusted");
}

#[test]
fn no_format_shows_a_secret_or_an_escape_from_the_log() {
    let key = "Zq7".repeat(5);
    let crash = format!(
        "[info] Using MCP server command: notes with args and path: {{ args: ['--key', '{key}a'] }}\n\
         Error: \x1b[2J{key}a https://notes.test/?token={key}b postgres://me:{key}c@db/notes\n{CLOSED}"
    );
    let sandbox = desktop(&[&crash]);
    for format in ["text", "json", "markdown", "html", "junit", "sarif"] {
        let outcome = sandbox.run(&["check", "--quick", "--yes", "--format", format]);
        assert!(outcome.stdout.contains("notes.test"), "{outcome}");
        outcome.assert_hides(&key).assert_hides("\x1b[2J");
    }
}

#[test]
fn cursors_newer_log_outranks_the_one_that_it_no_longer_writes() {
    const OLD: &str =
        "home/.config/Cursor/logs/1/window1/exthost/anysphere.cursor-mcp/MCP user-notes.log";
    const NEW: &str = "home/.config/Cursor/logs/2/mcp-server-user-notes.log";
    let sandbox = stage("home/.cursor/mcp.json", servers());
    let write = |file: &str, lines: &[&str]| {
        let lines = lines
            .iter()
            .map(|line| format!("2025-06-01 09:00:00.000 {line}\n"));
        sandbox.write(file, lines.collect::<String>());
    };
    let crash = "[error] ModuleNotFoundError: No module named 'httpx'";
    let closed = "[warning] Connection failed: MCP error -32000: Connection closed";
    write(
        OLD,
        &[
            "[info] Starting new stdio process with command: notes",
            crash,
            closed,
        ],
    );
    date(&sandbox, OLD, LOGGED);
    check(&sandbox).assert_cause("dependency-missing");
    let start = "[info] connecting stdio for \"notes\" (user-notes)";
    write(
        NEW,
        &[start, "[info] Successfully connected to stdio server"],
    );
    check(&sandbox).assert_verdict("connected");
    write(NEW, &[start, crash, closed]);
    check(&sandbox).assert_cause("dependency-missing");
}
