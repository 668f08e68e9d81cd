//! Each client's own log, and pasted text. The samples follow the forms that users have published.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox};

const DESKTOP: &str = include_str!("samples/claude-desktop.log");

pub(super) fn read(name: &str, text: impl AsRef<[u8]>) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write(name, text);
    sandbox.run(&["analyze", "--format", "json", name])
}

/// Each server's root cause, or its verdict if it has none.
pub(super) fn judged(outcome: &Outcome) -> Value {
    let servers = outcome.json["servers"]
        .as_array()
        .unwrap_or_else(|| panic!("{outcome}"));
    let judge = |server: &Value| match &server["root_cause"] {
        Value::Null => server["verdict"].clone(),
        cause => cause.clone(),
    };
    servers
        .iter()
        .map(|it| (it["name"].as_str().unwrap().to_owned(), judge(it)))
        .collect()
}

#[test]
fn each_clients_log_gives_each_servers_latest_attempt() {
    let cases = [
        (
            "mcp.log",
            DESKTOP,
            json!({
                "brief": "connected",
                "files": "command-not-found",
                "hung": "no-response",
                "mended": "accepted",
                "noisy": "stdout-noise",
                "slow": "client-gave-up",
                "tides": "dependency-incompatible",
            }),
        ),
        (
            "debug.txt",
            include_str!("samples/claude-code.log"),
            json!({"fine": "connected", "old-shape": "result-shape", "remote": "connection-refused",
                   "slow": "no-response", "tides": "dependency-missing"}),
        ),
        (
            "mcp-logs-notes/1.jsonl",
            include_str!("samples/claude-code.jsonl"),
            json!({"notes": "entrypoint-missing"}),
        ),
        (
            "output.txt",
            include_str!("samples/vscode.log"),
            json!({
                "banner": "connected",
                "fine": "connected",
                "keys": "env-missing",
                "tides": "command-not-found",
                "waiting": "no-response",
                "web": "endpoint-not-found",
            }),
        ),
        (
            "output.txt",
            include_str!("samples/cursor.log"),
            json!({
                "user-files": "command-not-found",
                "user-fine": "connected",
                "user-tides": "dependency-missing",
            }),
        ),
        (
            "codex-tui.log",
            include_str!("samples/codex.log"),
            json!({
                "absent": "command-not-found",
                "slow": "no-response",
                "tides": "dependency-missing",
                "web": "notification-status",
            }),
        ),
        (
            "gemini.txt",
            include_str!("samples/gemini.log"),
            json!({"newer": "version-unsupported", "tides": "dependency-missing"}),
        ),
    ];
    for (name, text, expected) in cases {
        assert_eq!(judged(&read(name, text)), expected, "{text}");
    }
}

#[test]
fn a_log_reads_the_same_however_it_was_saved() {
    let wide = "\u{feff}"
        .encode_utf16()
        .chain(DESKTOP.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect();
    let coloured = DESKTOP.replace("[error]", "\x1b[31m[error]\x1b[0m");
    let pasted = format!("Here is my log:\n```\n{DESKTOP}```\n");
    let texts = [
        DESKTOP.replace('\n', "\r"),
        DESKTOP.replace(' ', "\u{a0}"),
        DESKTOP.replace('\n', "\r\n"),
        format!("\u{feff}{DESKTOP}"),
        coloured,
        pasted,
    ];
    for saved in texts.map(String::into_bytes).into_iter().chain([wide]) {
        assert_eq!(
            judged(&read("mcp.log", saved)),
            judged(&read("mcp.log", DESKTOP))
        );
    }
}

#[test]
fn the_report_has_the_real_path_and_no_secret() {
    let key = format!("key{}", "4nB8vD2s".repeat(3));
    let files = DESKTOP
        .split("\n2026-09-01T10:01")
        .next()
        .unwrap()
        .replace("'-y',", &format!("'--api-key', '{key}',"));
    read("mcp.log", format!("{files}\nfailed with {key}\n"))
        .assert_says("/opt/homebrew/bin")
        .assert_hides(&key);
}

#[test]
fn pasted_text_is_read_from_stdin() {
    let cases = [
        (
            "Traceback (most recent call last):\nModuleNotFoundError: No module named 'httpx'\n",
            "dependency-missing",
        ),
        (
            "tools.3.custom.input_schema: input_schema does not support oneOf, allOf, or anyOf at \
             the top level",
            "root-combinator",
        ),
        (
            "MCP notes: Unexpected token 'S', \"Server sta\"... is not valid JSON",
            "stdout-noise",
        ),
        (
            "Error: Incompatible auth server: does not support dynamic client registration",
            "oauth-no-registration",
        ),
        // A server's own trouble with a file or a database says nothing about MCP.
        (
            "cache ignored: Unexpected token 'S', \"Server sta\"... is not valid JSON",
            "nothing-recognised",
        ),
        ("Server running on stdio\nAll good\n", "nothing-recognised"),
        (
            "2026-09-01T10:00:00.000Z [app] [info] listening\n2026-09-01 10:00:00.000 [info] \
             ready\n",
            "nothing-recognised",
        ),
    ];
    for (text, code) in cases {
        let (sandbox, (stdin, mut paste)) = (Sandbox::new(), std::io::pipe().unwrap());
        paste.write_all(text.as_bytes()).unwrap();
        drop(paste);
        let output = sandbox
            .command()
            .args(["analyze", "--format", "json"])
            .stdin(stdin)
            .output()
            .unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(report["servers"][0]["root_cause"], code, "{text}");
        assert!(!output.status.success());
    }
}

#[test]
fn an_error_with_no_known_cause_is_shown_as_it_is() {
    let start = "[DEBUG] MCP server \"a\": Starting connection with timeout of 30000ms\n";
    let failure = "[ERROR] MCP server \"a\" Connection failed: the moon is full\n";
    read("log", [start, failure].concat())
        .assert_cause("client-reported-error")
        .assert_says("the moon is full");
    let success = "[DEBUG] MCP server \"a\": Successfully connected (transport: stdio) in 5ms\n";
    read("log", [start, failure, success].concat()).assert_clean();
    let closed =
        "[ERROR] MCP server \"a\" Connection failed: MCP error -32000: Connection closed\n";
    read("log", [start, closed].concat())
        .assert_cause("crashed-at-start")
        .assert_says("none of its output");
    read("log", [start, success, closed].concat()).assert_cause("server-exited");
    read("log", start).assert_cause("nothing-recognised");
}

#[test]
fn an_older_claude_code_writes_one_array() {
    let entries: Vec<Value> = include_str!("samples/claude-code.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    read("mcp-logs-notes/1.txt", format!("{:#}", json!(entries)))
        .assert_cause("entrypoint-missing");
}

#[test]
fn only_a_file_says_which_attempt_was_judged() {
    assert_eq!(
        read("mcp.log", DESKTOP).finding("attempt-judged")["severity"],
        "note"
    );
    assert!(
        !crate::support::check_puppet(json!({}), &[])
            .assert_clean()
            .codes()
            .contains(&"attempt-judged")
    );
}
