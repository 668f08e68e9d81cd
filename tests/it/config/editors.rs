//! How VS Code, Zed, Goose and Cline read and start an entry.

use serde_json::json;

use super::stage::*;
use crate::support::{Outcome, Sandbox};

const OWN_VSCODE: &str = if cfg!(target_os = "macos") {
    "home/Library/Application Support/Code/User/mcp.json"
} else {
    "home/.config/Code/User/mcp.json"
};
const PLAIN: &str = r#""command": "notes""#;

/// The row of the sound server `notes`, with `other` beside it.
fn beside(file: &str, key: &str, other: &str) -> Outcome {
    let sandbox = stage();
    let text = format!(r#"{{"{key}": {{"notes": {{{PLAIN}}}, {other}}}}}"#);
    let path = sandbox.write(file, text);
    sandbox.check(&["--quick", "--config", &path, "--server", "notes"])
}

fn with_env_file(sandbox: &Sandbox, path: &str) -> Outcome {
    let entry = format!(r#"{PLAIN}, "envFile": "{path}", "env": {{"BOTH": "entry"}}"#);
    sandbox.check_entry(VSCODE, &entry)
}

#[test]
fn vscode_reads_an_env_file_line_by_line() {
    let sandbox = stage();
    let path = format!("{}:/more", sandbox.env["PATH"]);
    let lines = [
        "\u{feff}export A = two words # why",
        "# B=1",
        "C: `x#y`",
        r#"D="one\ntwo" # why"#,
        "E=\"open",
        "closed\"",
        "BOTH=file",
        &format!("PATH={path}"),
    ];
    sandbox.write(".env", lines.join("\r\n"));
    let outcome = with_env_file(&sandbox, "${workspaceFolder}/.env");
    let env = outcome.assert_quiet().env();
    assert_eq!(
        json!(["A", "B", "C", "D", "E", "BOTH", "PATH"].map(|name| &env[name])),
        json!([
            "two words",
            null,
            "x#y",
            "one\ntwo",
            "\"open",
            "entry",
            path
        ])
    );
}

#[test]
fn vscode_needs_the_full_path_of_an_env_file() {
    for (file, written, fix) in [
        (".env", "./.env", "${workspaceFolder}/.env"),
        ("home/.env", "~/.env", "${userHome}/.env"),
    ] {
        let sandbox = stage();
        sandbox.write(file, "A=1\n");
        with_env_file(&sandbox, written)
            .assert_proven("env-file-missing")
            .assert_says(fix);
    }
}

#[test]
fn an_env_file_that_vscode_does_not_read_is_no_fault() {
    let sandbox = stage();
    with_env_file(&sandbox, "").assert_quiet();
    let nothing = format!(r#"{PLAIN}, "envFile": false, "cwd": false"#);
    sandbox.check_entry(VSCODE, &nothing).assert_quiet();
    let served = sandbox.serve(&[]);
    let entry = format!(r#""url": "{}", "envFile": "/gone""#, served.url);
    sandbox
        .check_entry(VSCODE, &entry)
        .assert_verdict("connected");
}

#[test]
fn vscode_ties_no_project_to_the_users_file() {
    let sandbox = stage();
    let outcome = sandbox.check_file(OWN_VSCODE, config(VSCODE, PLAIN));
    assert_eq!(outcome.start()["cwd"], sandbox.path("home"));

    let entry = format!(r#"{PLAIN}, "args": ["${{workspaceFolder}}"]"#);
    sandbox
        .check_file(OWN_VSCODE, config(VSCODE, &entry))
        .assert_cause("variable-unset")
        .assert_says("outside a project's file");
    sandbox.check_entry(VSCODE, &entry).assert_quiet();
}

#[test]
fn vscode_guesses_a_type_and_takes_no_number_for_an_argument() {
    for word in ["sse", "local"] {
        let entry = format!(r#"{PLAIN}, "type": "{word}""#);
        stage().check_entry(VSCODE, &entry).assert_quiet();
    }
    stage()
        .check_entry(VSCODE, &format!(r#"{PLAIN}, "args": [80]"#))
        .assert_proven("config-entry-shape");
}

#[test]
fn a_neighbour_can_cost_the_whole_file() {
    for (file, key, other) in [
        (VSCODE, "servers", r#""_comment": "mine""#),
        (
            ZED,
            "context_servers",
            r#""tides": {"command": "tides", "args": [1]}"#,
        ),
        (
            CLINE,
            "mcpServers",
            r#""tides": {"type": "http", "url": "http://localhost:1"}"#,
        ),
    ] {
        beside(file, key, other).assert_cause("config-spoiled");
    }
}

#[test]
fn a_neighbour_that_fits_the_clients_schema_costs_nothing() {
    for (file, key, other) in [
        (VSCODE, "servers", r#""tides": {"command": 1}"#),
        (
            ZED,
            "context_servers",
            r#""tides": {"settings": {"key": 1}}"#,
        ),
        (
            CLINE,
            "mcpServers",
            r#""tides": {"command": "gone", "timeout": "soon"}"#,
        ),
    ] {
        beside(file, key, other).assert_quiet();
    }
}

#[test]
fn zed_splits_and_expands_nothing() {
    stage()
        .check_entry(ZED, r#""command": "notes a""#)
        .assert_proven("command-has-arguments");
    let outcome = stage().check_entry(ZED, &format!(r#"{PLAIN}, "args": ["$NOTES_DIR", "~/a"]"#));
    assert_eq!(outcome.journal[0]["env"]["ARGUMENTS"], "$NOTES_DIR ~/a");
    outcome.assert_passes_with("warning", "variable-not-expanded");
}

#[test]
fn goose_skips_an_entry_that_lacks_a_required_field() {
    for (has, lacks) in [("enabled: true", "`args`"), ("args: []", "`enabled`")] {
        let text = format!("extensions:\n  notes: {{ type: stdio, cmd: notes, {has} }}\n");
        stage()
            .check_file(GOOSE, text)
            .assert_proven("config-entry-shape")
            .assert_says(lacks);
    }
}

#[test]
fn goose_fills_in_only_the_entrys_own_variables() {
    let sandbox = stage();
    let home = sandbox.path("home");
    let check = |more: &str| {
        sandbox.check_entry(
            GOOSE,
            &format!("type: stdio, cmd: notes, cwd: '${{HOME}}'{more}"),
        )
    };
    check("")
        .assert_cause("variable-unset")
        .assert_says("`env_keys`");
    assert_eq!(check(", env_keys: [HOME]").start()["cwd"], home);
    assert_eq!(check(", env: { HOME: / }").start()["cwd"], "/");
}
