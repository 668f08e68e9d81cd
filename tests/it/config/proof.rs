//! A fix of what is started is proven, and written, only if the server then starts.

use serde_json::json;

use super::stage::*;
use crate::support::{Outcome, Sandbox};

fn fix(sandbox: &Sandbox, file: &str, entry: &str) -> Outcome {
    sandbox.write(file, config(file, entry));
    sandbox.check(&["--quick", "--config", file, "--fix", "--yes"])
}

fn command(line: &str) -> String {
    format!(r#""command": {}"#, json!(line))
}

#[test]
fn a_missing_path_with_spaces_is_not_taken_for_a_line() {
    let paths = [
        r"C:\Program Files\acme\acme.exe",
        r"\\files\shared tools\acme.exe",
        r"C:\Program Files\Docker Desktop\acme",
        "/Applications/Some App.app/Contents/MacOS/Some App",
        "/Applications/Docker Desktop.app/Contents/MacOS/acme --stdio",
    ];
    for path in paths {
        let sandbox = stage();
        fix(&sandbox, CLAUDE, &command(path))
            .assert_cause("command-not-found")
            .assert_says("Correct the");
        assert_eq!(sandbox.read(CLAUDE), config(CLAUDE, &command(path)));
    }
}

#[test]
fn a_line_is_divided_around_its_paths() {
    let sandbox = stage();
    sandbox.program("Ann's App.app/Some App", "#!/bin/sh\nexec notes \"$@\"\n");
    sandbox.write("my notes/a b.md", "");
    let cases = [
        (
            command(r"./Ann's App.app/Some App serve my notes/a b.md"),
            json!(["serve", "my notes/a b.md"]),
        ),
        (
            command(r"notes --root=C:\My Notes\work -v"),
            json!([r"--root=C:\My Notes\work", "-v"]),
        ),
        (
            command("notes") + r#", "args": "-r \\\\files\\my share\\a""#,
            json!(["-r", r"\\files\my share\a"]),
        ),
        (
            command("notes") + r#", "args": ["--root=\\files\new"]"#,
            json!([r"--root=\\files\new"]),
        ),
    ];
    for (entry, args) in cases {
        let outcome = fix(&sandbox, CLAUDE, &entry);
        let written: serde_json::Value = serde_json::from_str(&sandbox.read(CLAUDE)).unwrap();
        assert_eq!(
            (outcome.status, &written["mcpServers"]["notes"]["args"]),
            (0, &args),
            "{outcome}"
        );
    }
}

#[test]
fn a_line_with_shell_syntax_is_given_to_a_shell() {
    for line in [
        "notes 2>/dev/null",
        "notes -v 2>> /dev/null",
        "cd /&&notes -v",
        "notes 'pa$$w0rd' $NOTES_DIR/a 2>/dev/null",
    ] {
        let sandbox = stage();
        fix(&sandbox, CLAUDE, &command(line)).assert_verdict("connected");
        let written: serde_json::Value = serde_json::from_str(&sandbox.read(CLAUDE)).unwrap();
        assert_eq!(
            written["mcpServers"]["notes"],
            json!({"command": "sh", "args": ["-c", line]})
        );
    }
}

#[test]
fn a_line_that_can_be_divided_in_two_ways_is_left_to_its_author() {
    let cases = [
        (
            command(r#"notes --config {"a":"b"}"#),
            "command-has-arguments",
        ),
        (command("bin/notes v2/run"), "command-has-arguments"),
        (command("notes pkg>=1"), "command-has-arguments"),
        (
            command("notes") + r#", "args": "-v 2>/dev/null""#,
            "config-entry-shape",
        ),
        (
            command("notes") + r#", "args": ["--config {\"a\":1}"]"#,
            "arguments-joined",
        ),
    ];
    for (entry, code) in cases {
        let sandbox = stage_needing(r#"[ $# = 2 ] || [ "$1" = v2/run ]"#);
        let outcome = fix(&sandbox, CLAUDE, &entry);
        assert_eq!(
            (outcome.status, &outcome.finding(code)["fix"]["proven"]),
            (1, &json!(false)),
            "{outcome}"
        );
        assert_eq!(sandbox.read(CLAUDE), config(CLAUDE, &entry));
    }
}

#[test]
fn a_fix_that_starts_nothing_is_not_proven_and_says_what_was_in_the_way() {
    let cases = [
        (
            command(r"C:\Program Files\acme\acme.exe --stdio"),
            "next fault is `command-not-found`",
            "After the fix",
        ),
        (
            command("notes -v"),
            "next fault is `crashed-at-start`",
            "After the fix",
        ),
        (
            command("npx -y notes"),
            "stopped at `unpinned-install`",
            "--allow-install",
        ),
        (
            r#""comand": "gone""#.into(),
            "next fault is `command-not-found`",
            "After the fix",
        ),
        (
            r#""command": "C:\tools\notes.exe""#.into(),
            "next fault is `command-not-found`",
            "After the fix",
        ),
        (
            r#""url": "http://127.0.0.1:1/mcp""#.into(),
            "next fault is `connection-refused`",
            "After the fix",
        ),
        (
            r#""url": "https://mcp.example.invalid/mcp""#.into(),
            "`remote-not-allowed`",
            "--allow-host",
        ),
        (
            r#""type": "http", "url": "${env:NOTES_DIR}""#.into(),
            "a secret from your shell",
            "--share-env",
        ),
    ];
    let sandbox = stage_needing("false").with_env("NOTES_DIR", "http://127.0.0.1:1/mcp");
    sandbox.program(
        "bin/npx",
        "#!/bin/sh\necho 'npm error code ENOTCACHED' >&2; exit 1\n",
    );
    for (entry, says, next) in cases {
        let outcome = fix(&sandbox, CLAUDE, &entry);
        assert_eq!(
            outcome.assert_says(says).server()["findings"][0]["fix"]["proven"],
            false,
            "{outcome}"
        );
        let ending = format!("{} {}", outcome.json["next_note"], outcome.json["next"]);
        assert!(ending.contains(next), "{ending}");
        assert_eq!(sandbox.read(CLAUDE), config(CLAUDE, &entry));
    }
}

#[test]
fn a_fix_that_leaves_the_launch_as_it_is_needs_no_start() {
    let outcome =
        stage_needing("false").check_entry(CLAUDE, r#""type": "local", "command": "notes""#);
    outcome.assert_proven("config-entry-shape");
}

#[test]
fn a_fault_behind_a_config_error_is_fixed_with_it() {
    let cases = [
        (
            "[ $# = 3 ]",
            CLAUDE,
            command("notes -v") + r#", "args": ["--port 80"]"#,
        ),
        ("true", DESKTOP, command("sh start.sh")),
        ("true", CLAUDE, command("elsewhere -v")),
        (
            r#"[ -n "$NOTES_DIR" ]"#,
            CODEX,
            "command = 'notes -v'".into(),
        ),
    ];
    for (condition, file, entry) in cases {
        let sandbox = stage_needing(condition);
        sandbox.write("start.sh", "exec notes\n");
        sandbox.program("home/.local/bin/elsewhere", "#!/bin/sh\nexec notes\n");
        sandbox
            .check_entry(file, &entry)
            .assert_proven("command-has-arguments")
            .assert_says(". Then ");
        fix(&sandbox, file, &entry).assert_verdict("connected");
    }
}

#[test]
fn advice_keeps_a_credential_out_of_a_projects_file() {
    let header = r#""type": "http", "url": "http://127.0.0.1:1/mcp", "headers": {"Authorization": "Basic ${input:login}"}"#;
    let secret = format!(r#""command": "notes", "env": {{"API_KEY": "{}"}}"#, token());
    let cases = [
        (CLAUDE, header, "write `${LOGIN}` in the entry"),
        (
            VSCODE,
            r#""command": "notes", "env": {"API_KEY": "${KEY:-}${NOTES_TOKEN:-a}"}"#,
            "${env:",
        ),
        (
            CODEX,
            "url = 'http://127.0.0.1:1/mcp'\nhttp_headers = { X-Api-Key = '${input:key}' }",
            "`env_http_headers`",
        ),
        (
            CODEX,
            "command = 'notes'\nargs = ['--key', '${NOTES_TOKEN}']",
            "move the entry to your own config",
        ),
        (ZED, &secret, "leave it out of the entry"),
        (
            CLAUDE,
            r#""command": "needy""#,
            "write `${NOTES_API_KEY}` in the entry",
        ),
    ];
    let sandbox = stage();
    sandbox.program(
        "bin/needy",
        "#!/bin/sh\necho 'NOTES_API_KEY is not set' >&2; exit 1\n",
    );
    for (file, entry, says) in cases {
        sandbox
            .check_entry(file, entry)
            .assert_says(says)
            .assert_hides("the value itself");
    }
    let own = sandbox.check_entry(
        DESKTOP,
        r#""command": "notes", "env": {"API_KEY": "${NOTES_TOKEN}"}"#,
    );
    own.assert_says("Write the value itself");
    sandbox
        .check_entry("home/.claude.json", r#""command": "needy""#)
        .assert_cause("env-missing")
        .assert_hides("project's");
}
