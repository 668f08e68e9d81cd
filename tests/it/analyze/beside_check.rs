//! `check` weighs its own start against the one in the client's log.

use std::{fs::File, time::SystemTime};

use serde_json::{Value, json};

use super::earlier::{CONNECTED, NOT_FOUND, OUT_OF_MEMORY, desktop_log};
use crate::support::{Outcome, Sandbox};

const BEFORE: &str = "2025-01-01T00:00:00Z";
pub(super) const LOGGED: &str = "2025-06-01T00:00:00.000Z";
pub(super) const AFTER: &str = "2025-12-01T00:00:00Z";
pub(super) const DESKTOP: &str = "home/.config/Claude/claude_desktop_config.json";
pub(super) const DESKTOP_LOG: &str = "home/.config/Claude/logs/mcp-server-notes.log";
pub(super) const NO_MODULE: &str =
    "ModuleNotFoundError: No module named 'httpx'\n[info] Server transport closed";

pub(super) fn date(sandbox: &Sandbox, name: &str, time: &str) {
    let time = SystemTime::try_from(time.parse::<jiff::Timestamp>().unwrap()).unwrap();
    File::open(sandbox.path(name))
        .unwrap()
        .set_modified(time)
        .unwrap();
}

/// A sound server `notes` on the PATH, and a config for it. Both are older than any log.
pub(super) fn stage(config: &str, content: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    let [program, script] = sandbox.puppet("puppet", json!({}));
    sandbox.program(
        "bin/notes",
        format!("#!/bin/sh\nexec '{program}' '{script}'\n"),
    );
    sandbox.write(config, content.to_string());
    date(&sandbox, "bin/notes", BEFORE);
    date(&sandbox, config, BEFORE);
    sandbox
}

pub(super) fn servers() -> Value {
    json!({"mcpServers": {"notes": {"command": "notes"}}})
}

pub(super) fn desktop(attempts: &[&str]) -> Sandbox {
    let sandbox = stage(DESKTOP, servers());
    sandbox.write(DESKTOP_LOG, desktop_log(LOGGED, attempts));
    sandbox
}

pub(super) fn check(sandbox: &Sandbox) -> Outcome {
    sandbox.check(&["--quick", "--yes", "--trust-project"])
}

#[track_caller]
pub(super) fn assert_only_warns(sandbox: &Sandbox, reason: &str) {
    let outcome = check(sandbox);
    outcome.assert_verdict("connected").assert_says(reason);
    assert_eq!(outcome.finding("client-log")["severity"], "warning");
}

pub(super) fn claude_code_session(sandbox: &Sandbox, name: &str, lines: &[&str]) {
    let project = sandbox
        .path("x")
        .trim_end_matches("/x")
        .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let lines = ["Starting connection with timeout of 30000ms"]
        .iter()
        .chain(lines);
    let text: String = lines
        .map(|line| format!("{}\n", json!({"debug": line, "timestamp": LOGGED})))
        .collect();
    sandbox.write(
        &format!("home/.cache/claude-cli-nodejs/{project}/mcp-logs-notes/{name}.jsonl"),
        text,
    );
}

const TIMED_OUT: &str =
    "Connection failed: MCP server \"notes\" connection timed out after 30000ms";
const ESTABLISHED: &str = "Successfully connected (transport: stdio) in 5ms";

#[test]
fn a_command_that_the_client_did_not_find_gets_a_proven_fix() {
    let sandbox = desktop(&[NOT_FOUND]);
    check(&sandbox)
        .assert_cause("command-not-found")
        .assert_proven("command-not-found");
    sandbox.check(&["--quick", "--yes", "--fix"]);
    assert!(sandbox.read(DESKTOP).contains(&sandbox.path("bin/notes")));
    assert_only_warns(&sandbox, "has changed since");
}

#[test]
fn an_edit_that_keeps_the_command_does_not_put_it_on_the_clients_path() {
    let sandbox = desktop(&[NOT_FOUND]);
    date(&sandbox, DESKTOP, AFTER);
    check(&sandbox).assert_cause("command-not-found");
}

#[test]
fn a_program_that_was_installed_since_is_found_by_a_client_with_the_shells_path() {
    let sandbox = stage(".mcp.json", servers());
    claude_code_session(
        &sandbox,
        "1",
        &["Connection failed: Executable not found in $PATH: \"notes\""],
    );
    date(&sandbox, "bin/notes", AFTER);
    assert_only_warns(&sandbox, "bin/notes has changed since");
}

#[test]
fn any_logged_cause_stands_until_the_entry_or_its_files_change() {
    for changed in [DESKTOP, "bin/notes", "lib/python3.13/site-packages"] {
        let sandbox = desktop(&[NO_MODULE]);
        check(&sandbox)
            .assert_cause("dependency-missing")
            .assert_says("last start in Claude Desktop");
        std::fs::create_dir_all(sandbox.path("lib/python3.13/site-packages")).unwrap();
        date(&sandbox, "lib/python3.13/site-packages", BEFORE);
        date(&sandbox, changed, AFTER);
        assert_only_warns(&sandbox, "has changed since");
    }
}

#[test]
fn a_file_in_the_logged_stack_trace_counts_as_one_that_the_server_runs() {
    let sandbox = desktop(&[]);
    let module = sandbox.write("app/store.py", "");
    let crash = format!("  File \"{module}\", line 3\nKeyError: 1\n[info] Server transport closed");
    sandbox.write(DESKTOP_LOG, desktop_log(LOGGED, &[&crash]));
    assert_only_warns(&sandbox, "store.py has changed since");
    date(&sandbox, "app/store.py", BEFORE);
    check(&sandbox).assert_cause("crashed-at-start");
}

#[test]
fn a_service_that_was_down_is_up() {
    let refused = "Error: connect ECONNREFUSED 127.0.0.1:5432\n[info] Server transport closed";
    assert_only_warns(&desktop(&[refused]), "works now");
}

#[test]
fn an_end_after_the_connection_fails_the_server_only_with_a_reason() {
    check(&desktop(&[OUT_OF_MEMORY])).assert_cause("server-exited");
    let bare = format!("{CONNECTED}\n[info] Server transport closed");
    assert_only_warns(&desktop(&[&bare]), "may only have been ended");
}

#[test]
fn only_the_latest_attempt_fails_the_server() {
    check(&desktop(&[NOT_FOUND, CONNECTED])).assert_clean();
    check(&desktop(&[OUT_OF_MEMORY, OUT_OF_MEMORY, CONNECTED]))
        .assert_verdict("connected")
        .assert_says("2 earlier starts in Claude Desktop's log");
}

#[test]
fn a_start_that_the_client_was_quit_during_is_no_failure() {
    let sandbox = stage(".mcp.json", servers());
    let lines = [
        "Server stderr: ModuleNotFoundError: No module named 'optional'",
        "Connection abandoned after 2105ms (Claude Code is shutting down)",
    ];
    claude_code_session(&sandbox, "1", &lines);
    check(&sandbox).assert_clean();
}

#[test]
fn a_logged_failure_keeps_the_secrets_of_the_log() {
    let key = "Zq7".repeat(5);
    let crash = format!(
        "[info] Using MCP server command: notes with args and path: {{ args: ['--key', '{key}'] }}\n\
         Error: {key} was refused\n[info] Server transport closed"
    );
    check(&desktop(&[&crash]))
        .assert_cause("crashed-at-start")
        .assert_says("was refused")
        .assert_hides(&key);
}

#[test]
fn a_log_that_is_no_text_changes_nothing() {
    let sandbox = desktop(&[]);
    sandbox.write(DESKTOP_LOG, [0xff, 0xfe, 0, 0x1b, 0xd8].repeat(1000));
    check(&sandbox).assert_clean();
    std::fs::remove_file(sandbox.path(DESKTOP_LOG)).unwrap();
    std::fs::create_dir(sandbox.path(DESKTOP_LOG)).unwrap();
    check(&sandbox).assert_clean();
}

#[test]
fn an_error_in_a_long_session_is_no_failed_start() {
    let chatter = "[info] Message from client: method=\"ping\"\n".repeat(20_000);
    let session = format!("{CONNECTED}\n{chatter}[error] something odd");
    check(&desktop(&[NO_MODULE, &session])).assert_clean();
}

#[test]
fn inspect_asks_only_about_the_server() {
    let sandbox = desktop(&[NO_MODULE]);
    let outcome = sandbox.run(&[
        "inspect",
        "--config",
        DESKTOP,
        "--server",
        "notes",
        "--method",
        "tools/list",
    ]);
    assert_eq!(outcome.status, 0, "{outcome}");
}

#[test]
fn claude_codes_sessions_are_read_in_the_order_in_which_they_began() {
    let sandbox = stage(".mcp.json", servers());
    claude_code_session(&sandbox, "2", &[TIMED_OUT]);
    claude_code_session(&sandbox, "1", &[ESTABLISHED]);
    check(&sandbox)
        .assert_cause("no-response")
        .assert_says("MCP_TIMEOUT");
    claude_code_session(
        &sandbox,
        "3",
        &[ESTABLISHED, "Failed to fetch tools: no database"],
    );
    check(&sandbox)
        .assert_cause("tools-list-failed")
        .assert_says("no database");
    claude_code_session(&sandbox, "4", &[ESTABLISHED]);
    check(&sandbox)
        .assert_verdict("connected")
        .assert_says("2 of 3 earlier starts");
}

#[test]
fn a_config_that_its_client_rewrites_is_compared_with_the_clients_copy() {
    const COPY: &str = "home/.claude/backups/.claude.json.backup.1";
    let sandbox = stage("home/.claude.json", servers());
    claude_code_session(&sandbox, "1", &[TIMED_OUT]);
    date(&sandbox, "home/.claude.json", AFTER);
    sandbox.write(COPY, servers().to_string());
    check(&sandbox).assert_cause("no-response");
    sandbox.write(
        COPY,
        json!({"mcpServers": {"notes": {"command": "old"}}}).to_string(),
    );
    assert_only_warns(&sandbox, "has changed since");
}

#[test]
fn opencodes_log_counts_for_this_project_and_its_latest_session() {
    const LOG: &str = "home/.local/share/opencode/log/opencode.log";
    let sandbox = stage(
        "opencode.json",
        json!({"mcp": {"notes": {"type": "local", "command": ["notes"]}}}),
    );
    let begin = |run: &str, folder: &str| {
        format!(
            "timestamp={LOGGED} level=INFO run={run} message=\"creating instance\" directory={folder}\n"
        )
    };
    let fail = format!(
        "timestamp={LOGGED} level=WARN run=a message=\"server unavailable\" key=notes type=local status=failed\n"
    );
    let here = sandbox.path("");
    sandbox.write(
        LOG,
        [begin("a", &here), begin("b", "/other"), fail.clone()].concat(),
    );
    check(&sandbox).assert_cause("client-reported-error");
    sandbox.write(LOG, [begin("a", "/other"), fail.clone()].concat());
    check(&sandbox).assert_clean();
    sandbox.write(LOG, [begin("a", &here), fail, begin("b", &here)].concat());
    check(&sandbox)
        .assert_clean()
        .assert_says("1 earlier start");
}

#[test]
fn codexs_database_is_read_with_its_write_ahead_log() {
    const CONFIG: &str = "home/.codex/config.toml";
    let sandbox = stage(CONFIG, Value::Null);
    sandbox.write(CONFIG, "[mcp_servers.needs-key]\ncommand = \"notes\"\n");
    date(&sandbox, CONFIG, BEFORE);
    sandbox.write(
        "home/.codex/logs_2.sqlite",
        super::real_logs::CODEX_DATABASE,
    );
    check(&sandbox)
        .assert_cause("env-missing")
        .assert_says("NOTES_KEY");

    // It holds a later session, in which nothing failed.
    let later = include_bytes!("real_samples/codex.sqlite-wal");
    sandbox.write("home/.codex/logs_2.sqlite-wal", later);
    check(&sandbox)
        .assert_clean()
        .assert_says("1 earlier start");
}

#[test]
fn copilot_cli_has_a_file_for_each_session() {
    let config =
        json!({"mcpServers": {"traceback": {"type": "local", "command": "notes", "args": []}}});
    let sandbox = stage("home/.copilot/mcp-config.json", config);
    sandbox.write(
        "home/.copilot/logs/process-1-9.log",
        super::real_logs::COPILOT,
    );
    check(&sandbox).assert_cause("dependency-missing");
    let later = "2027-01-04T00:00:00.000Z [INFO] Starting Copilot CLI: 1.0.102\n";
    sandbox.write("home/.copilot/logs/process-2-1.log", later);
    check(&sandbox).assert_verdict("connected");
}

#[test]
fn a_write_that_the_client_made_no_new_copy_for_is_its_own() {
    const COPY: &str = "home/.claude/backups/.claude.json.backup.1";
    let sandbox = stage("home/.claude.json", servers());
    claude_code_session(&sandbox, "1", &[TIMED_OUT]);
    sandbox.write(COPY, "{}");
    date(&sandbox, COPY, "2025-05-31T23:59:50Z");
    date(&sandbox, "home/.claude.json", "2025-06-01T00:00:30Z");
    check(&sandbox).assert_cause("no-response");
    date(&sandbox, "home/.claude.json", AFTER);
    assert_only_warns(&sandbox, "has changed since");
}

#[test]
fn gemini_clis_log_is_where_its_variable_says() {
    let sandbox = stage(".gemini/settings.json", servers());
    let log = sandbox.write(
        "gemini.log",
        format!("[{LOGGED}] [LOG] [MCP error] Error during discovery for MCP server 'notes': MCP error -32001: Request timed out\r\n"),
    );
    let sandbox = sandbox
        .with_env("GEMINI_DEBUG_LOG_FILE", &log)
        .with_env("GEMINI_CLI_TRUST_WORKSPACE", "true");
    check(&sandbox).assert_cause("no-response");
}

#[test]
fn vs_codes_log_has_no_zone_and_may_be_another_workspaces() {
    let log = "2025-06-01 09:00:00.000 [info] Starting server notes\n\
               2025-06-01 09:00:00.001 [info] Starting server from LocalProcess extension host\n\
               2025-06-01 09:00:00.100 [warning] [server stderr] Error: NOTES_KEY is required\n\
               2025-06-01 09:00:00.200 [info] Connection state: Error Process exited with code 1\n";
    let staged = |config: &str, id: &str| {
        let sandbox = stage(config, json!({"servers": {"notes": {"command": "notes"}}}));
        let logs = "home/.config/Code/logs";
        sandbox.write(
            &format!("{logs}/20250601T090000/window1/mcpServer.mcp.config.{id}.notes.log"),
            log,
        );
        sandbox.write(
            &format!("{logs}/20250602T090000/window1/mcpServer.mcp.config.{id}.notes.log"),
            "",
        );
        sandbox
    };
    check(&staged("home/.config/Code/User/mcp.json", "usrlocal")).assert_cause("env-missing");
    assert_only_warns(&staged(".vscode/mcp.json", "ws0"), "in another project");
}
