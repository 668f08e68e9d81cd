//! What Claude Code 2.1.358, Codex 0.177.4, Gemini CLI 0.72.0 and OpenCode 1.19.5 wrote for one
//! config, in which each server is named after its fault. Paths are changed, and idle lines left out.

use serde_json::{Value, json};

use super::logs::{judged, read};

const CLAUDE_CODE: &str = include_str!("real_samples/claude-code.txt");
const CLAUDE_CODE_LIST: &str = include_str!("real_samples/claude-code-list.txt");
const CODEX: &str = include_str!("real_samples/codex.txt");
/// Its pages are small, so that it has interior and overflow pages.
pub(super) const CODEX_DATABASE: &[u8] = include_bytes!("real_samples/codex.sqlite");
const CODEX_LIST: &str = include_str!("real_samples/codex-list.txt");
/// From Copilot CLI 1.0.102.
pub(super) const COPILOT: &str = include_str!("real_samples/copilot-cli.log");
const GEMINI: &str = include_str!("real_samples/gemini-cli.txt");
const GEMINI_LIST: &str = include_str!("real_samples/gemini-cli-list-terminal.txt");
const OPENCODE: &str = include_str!("real_samples/opencode.log");
const OPENCODE_LIST: &str = include_str!("real_samples/opencode-list.txt");

fn causes(text: &str) -> Value {
    judged(&read("pasted.txt", text))
}

fn lines_with(text: &str, wanted: impl Fn(&str) -> bool) -> String {
    text.split_inclusive('\n')
        .filter(|line| wanted(line))
        .collect()
}

#[test]
fn claude_codes_debug_log() {
    let expected = json!({
        "broken": "server-error", "chatty": "connected", "down": "connection-refused",
        "healthy": "connected", "listerr": "tools-list-failed", "locked": "oauth-no-registration",
        "missing": "command-not-found", "needs-key": "env-missing",
        "noexec": "command-not-executable", "noprompts": "connected", "oom": "server-exited",
        "silent": "crashed-at-start", "slow": "no-response", "traceback": "dependency-missing",
        "version": "version-unsupported", "web": "connected", "wrongpath": "endpoint-not-found",
    });
    assert_eq!(causes(CLAUDE_CODE), expected);
    for healthy in ["\"healthy", "\"chatty", "\"web"] {
        read(
            "debug.txt",
            lines_with(CLAUDE_CODE, |line| line.contains(healthy)),
        )
        .assert_clean();
    }
}

#[test]
fn claude_codes_log_of_one_server() {
    let outcome = read(
        "mcp-logs-notes/1.jsonl",
        include_str!("real_samples/claude-code.jsonl"),
    );
    assert_eq!(judged(&outcome), json!({"notes": "dependency-missing"}));
    assert_eq!(outcome.server()["started"], "2027-01-03T02:46:58Z");
}

#[test]
fn codexs_terminal() {
    let expected = json!({
        "broken": "client-reported-error", "down": "connection-refused",
        "listerr": "tools-list-failed", "locked": "login-required", "missing": "command-not-found",
        "needs-key": "env-missing", "noexec": "command-not-executable",
        "silent": "crashed-at-start", "slow": "no-response", "traceback": "dependency-missing",
        "wrongpath": "endpoint-not-found",
    });
    assert_eq!(causes(CODEX), expected);
}

#[test]
fn codexs_database() {
    let expected = json!({"missing": "command-not-found", "needs-key": "env-missing"});
    assert_eq!(judged(&read("logs_2.sqlite", CODEX_DATABASE)), expected);
}

#[test]
fn a_damaged_database_is_read_as_far_as_it_goes() {
    for step in [97, 389, 1021] {
        for byte in [0, 2, 5, 0xff] {
            let mut damaged = CODEX_DATABASE.to_vec();
            damaged
                .iter_mut()
                .skip(1024)
                .step_by(step)
                .for_each(|it| *it = byte);
            let outcome = read("logs_2.sqlite", &damaged[..damaged.len() - step]);
            assert!(matches!(outcome.status, 1 | 3), "{outcome}");
        }
    }
}

#[test]
fn a_table_of_working_servers_says_how_little_the_list_shows() {
    let sandbox = crate::support::Sandbox::new();
    sandbox.write(
        "list",
        lines_with(CLAUDE_CODE_LIST, |line| line.contains('✔')),
    );
    let outcome = sandbox.run(&["analyze", "list"]);
    assert_eq!(
        outcome.stdout.matches("none of a server's stderr").count(),
        1,
        "{outcome}"
    );
}

#[test]
fn noise_that_the_client_got_past_is_a_warning() {
    let noise = "[DEBUG] MCP server \"healthy\": Ignoring non-JSON line on stdout: ready\n";
    let log = lines_with(CLAUDE_CODE, |line| line.contains("\"healthy")) + noise;
    let outcome = read("debug.txt", log);
    assert_eq!(
        outcome.assert_verdict("connected").codes(),
        ["stdout-noise", "attempt-judged"]
    );
}

#[test]
fn gemini_clis_terminal_and_file() {
    let expected = json!({
        "banner": "connected", "broken": "server-error", "chatty": "connected",
        "down": "connection-refused", "healthy": "connected", "listerr": "tools-list-failed",
        "locked": "login-required", "missing": "command-not-found", "modern": "era-mismatch",
        "needs-key": "env-missing", "noexec": "command-not-executable", "noprompts": "connected",
        "oom": "connected", "schema": "schema-root-type", "silent": "crashed-at-start",
        "slow": "no-response", "traceback": "dependency-missing", "version": "version-unsupported",
        "web": "connected", "wrongpath": "endpoint-not-found",
    });
    assert_eq!(causes(GEMINI), expected);
    let file = include_str!("real_samples/gemini-cli.log");
    let expected = json!({"healthy": "connected", "missing": "command-not-found", "traceback": "crashed-at-start"});
    assert_eq!(causes(file), expected);

    let later = "[2027-01-04T00:00:00.000Z] [LOG] [MCP error] Error during discovery for MCP server \
                 'healthy': spawn notes ENOENT\n";
    assert_eq!(
        causes(&[file, later].concat())["healthy"],
        "command-not-found"
    );
}

#[test]
fn copilot_clis_log() {
    let expected = json!({
        "locked": "login-required", "missing": "command-not-found", "needs-key": "env-missing",
        "noexec": "command-not-executable", "silent": "crashed-at-start",
        "traceback": "dependency-missing",
    });
    assert_eq!(causes(COPILOT), expected);
    let sound = lines_with(COPILOT, |line| !line.contains("{\"server"));
    assert_eq!(causes(&sound), json!({"pasted": "nothing-recognised"}));
}

#[test]
fn opencodes_log_names_the_servers_that_failed() {
    let found = causes(OPENCODE);
    assert_eq!(found["missing"], "client-reported-error");
    assert_eq!(found["locked"], "login-required");
    assert_eq!(found["oom"], "server-exited");
    assert_eq!(found["healthy"], Value::Null);

    let session = lines_with(OPENCODE, |line| !line.contains("level=WARN"));
    assert_eq!(
        causes(&[OPENCODE, &session].concat())["missing"],
        "nothing-recognised"
    );
    let elsewhere = session.replace("/project", "/other");
    assert_eq!(causes(&[OPENCODE, &elsewhere].concat()), found);
}

#[test]
fn a_session_with_no_failure_fails_no_server() {
    let codex = lines_with(CODEX, |line| !line.contains("server_name"));
    let opencode = lines_with(OPENCODE, |line| !line.contains("level=WARN"));
    for log in [codex, opencode] {
        read("log", log)
            .assert_verdict("stopped")
            .assert_says("logs no success");
    }
}

#[test]
fn claude_mcp_list_reads_the_same_from_a_pipe_and_a_terminal() {
    let expected = json!({
        "healthy": "connected", "missing": "command-not-found", "traceback": "crashed-at-start",
        "listerr": "tools-list-failed", "version": "version-unsupported", "schema": "connected",
        "silent": "crashed-at-start", "noexec": "command-not-executable", "web": "connected",
        "locked": "oauth-no-registration", "down": "connection-refused", "tapped": "connected",
        "pending": "untrusted-project",
    });
    assert_eq!(causes(CLAUDE_CODE_LIST), expected);
    assert_eq!(causes(&CLAUDE_CODE_LIST.replace(" - ", " – ")), expected);
    assert_eq!(
        causes(include_str!("real_samples/claude-code-list-terminal.txt")),
        expected
    );
}

#[test]
fn the_other_clients_lists() {
    let expected = json!({"healthy": "nothing-recognised", "missing": "nothing-recognised", "off": "skipped",
                          "locked": "nothing-recognised", "web": "nothing-recognised"});
    assert_eq!(causes(CODEX_LIST), expected);
    let unexplained = "client-reported-error";
    let expected = json!({"healthy": "connected", "missing": unexplained, "traceback": unexplained,
                          "web": "connected", "locked": unexplained});
    assert_eq!(causes(GEMINI_LIST), expected);
    let expected = json!({
        "healthy": "connected", "chatty": "connected", "missing": "command-not-found",
        "traceback": "crashed-at-start", "needs-key": "crashed-at-start", "slow": "no-response",
        "oom": "server-exited", "listerr": "tools-list-failed", "banner": "connected",
        "modern": "era-mismatch", "version": "version-unsupported", "schema": "tools-list-failed",
        "noprompts": "connected", "silent": "crashed-at-start", "noexec": "command-not-executable",
        "web": "connected", "locked": "login-required", "wrongpath": "endpoint-not-found",
        "broken": "server-error", "down": "connection-refused", "off": "skipped",
    });
    assert_eq!(causes(OPENCODE_LIST), expected);
}

#[test]
fn a_row_says_how_little_it_shows_and_hides_its_secrets() {
    let key = format!("key{}", "4nB8vD2s".repeat(3));
    let row = format!("notes: npx notes --api-key {key} - ✓ Connected\n");
    read("list", row)
        .assert_clean()
        .assert_says("none of a server's stderr")
        .assert_hides(&key);
    let url = format!("https://notes.example/{key}/mcp");
    read(
        "list",
        format!("notes: {url} (HTTP) - ✗ Failed to connect — nothing at {url}\n"),
    )
    .assert_cause("client-reported-error")
    .assert_hides(&key);
}

#[test]
fn a_servers_own_ticks_are_no_list() {
    let stderr = "✓ database connected\ncache: redis - Connected\n● ready\n";
    assert_eq!(causes(stderr), json!({"pasted": "nothing-recognised"}));
}

#[test]
fn each_reads_the_same_however_it_was_saved() {
    let samples = [
        CLAUDE_CODE,
        CLAUDE_CODE_LIST,
        CODEX,
        CODEX_LIST,
        GEMINI,
        GEMINI_LIST,
        OPENCODE,
        OPENCODE_LIST,
    ];
    for sample in samples {
        let text = sample.replace('\r', "");
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let wide = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for saved in [text.replace('\n', "\r").into_bytes(), wide] {
            assert_eq!(judged(&read("pasted.txt", saved)), causes(sample));
        }
    }
}
