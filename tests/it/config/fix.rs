//! `--fix`.

mod undo;

use std::{
    fs,
    os::unix::fs::{MetadataExt, PermissionsExt},
    process::{Command, Stdio},
};

use super::stage::*;
use crate::support::{BINARY, Outcome, Sandbox};

fn fix(sandbox: &Sandbox, file: &str) -> Outcome {
    sandbox.run(&[
        "check",
        "--quick",
        "--config",
        file,
        "--fix",
        "--yes",
        "--share-env",
    ])
}

/// The first run's folder, where a copy of each file's old and new text is.
const FIRST_RUN: &str = "home/.local/state/mcptriage/undo/1";

#[track_caller]
fn assert_backed_up(sandbox: &Sandbox, text: &str, beside: &str) {
    assert!(backups(sandbox, FIRST_RUN).iter().any(|copy| copy == text));
    assert!(backups(sandbox, beside).is_empty());
}

fn backups(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let paths = fs::read_dir(sandbox.path(folder))
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.extension().is_some_and(|it| it == "bak"))
        .map(|path| fs::read_to_string(path).unwrap())
        .collect()
}

#[test]
fn the_text_changes_only_where_the_fault_is() {
    let cases = [
        (
            VSCODE,
            "// ours\r\n{\r\n\t\"servers\": {\r\n\t\t\"notes\": {\r\n\t\t\t\"command\": \"notes \
             -v\" // keep\r\n\t\t},\r\n\t},\r\n}",
            "// ours\r\n{\r\n\t\"servers\": {\r\n\t\t\"notes\": {\r\n\t\t\t\"command\": \"notes\", \
             // keep\r\n\t\t\t\"args\": [\"-v\"]\r\n\t\t},\r\n\t},\r\n}",
        ),
        (
            CODEX,
            "[mcp_servers.notes]\ncommand  = 'notes' # \
             keep\n\n[mcp_servers.notes.env]\nNOTES_TOKEN = '${NOTES_TOKEN}'\nA = 'b'\n",
            "[mcp_servers.notes]\ncommand  = 'notes' # keep\nenv_vars = \
             [\"NOTES_TOKEN\"]\n\n[mcp_servers.notes.env]\nA = 'b'\n",
        ),
        (
            GOOSE,
            "extensions:\n  notes:\n    command: notes # keep\n",
            "extensions:\n  notes:\n    cmd: notes # keep\n    type: \"stdio\"\n    enabled: true\n    args: []\n",
        ),
        (
            CLAUDE,
            "\u{feff}{\"servers\": {\"a\": {\"command\": \"notes a\",}, \"b\": {\"command\": \
             \"notes b\"}}}",
            "\u{feff}{\"mcpServers\": {\"a\": {\"command\": \"notes\", \"args\": [\"a\"]}, \"b\": \
             {\"command\": \"notes\", \"args\": [\"b\"]}}}",
        ),
    ];
    for (file, before, after) in cases {
        let sandbox = stage();
        sandbox.write(file, before);
        let outcome = fix(&sandbox, file);
        assert_eq!(
            (outcome.status, sandbox.read(file).as_str()),
            (0, after),
            "{outcome}"
        );
        outcome.assert_hides(&token());
    }
}

#[test]
fn without_consent_the_masked_diff_is_shown_and_nothing_is_written() {
    let sandbox = Sandbox::new();
    let text = config(
        DESKTOP,
        &format!(
            "\"env\": {{\"API_KEY\": \"{}\"}}, \"command\": \"notes\",",
            token()
        ),
    );
    sandbox.write(DESKTOP, &text);
    let outcome = sandbox.run(&["check", "--config", DESKTOP, "--fix"]);
    assert!(
        outcome
            .stderr
            .contains(r#"+    "notes": { "env": {"API_KEY": "<secret>"}, "command": "notes" }"#),
        "{outcome}"
    );
    assert!(
        outcome.stderr.contains("[config-syntax]. Fix: "),
        "{outcome}"
    );
    assert_eq!(
        (outcome.assert_hides(&token()).status, sandbox.read(DESKTOP)),
        (1, text)
    );
    assert!(backups(&sandbox, FIRST_RUN).is_empty());
}

#[test]
fn a_link_and_a_mode_survive_and_the_old_text_is_kept() {
    let sandbox = stage();
    let text = config(DESKTOP, r#""command": "notes -v""#);
    let real = sandbox.write("dotfiles/claude.json", &text);
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink(&real, sandbox.path(DESKTOP)).unwrap();
    assert_eq!(fix(&sandbox, DESKTOP).status, 0);
    assert!(
        fs::symlink_metadata(sandbox.path(DESKTOP))
            .unwrap()
            .is_symlink()
    );
    assert_eq!(
        fs::metadata(&real).unwrap().permissions().mode() & 0o777,
        0o640
    );
    assert_backed_up(&sandbox, &text, "dotfiles");
    assert_eq!(fs::read_dir(sandbox.path("dotfiles")).unwrap().count(), 1);
}

#[test]
fn no_backup_is_left_in_a_repository() {
    let sandbox = stage();
    let text = config(CLAUDE, r#""command": "notes -v""#);
    sandbox.write(".git/HEAD", "");
    sandbox.write(CLAUDE, &text);
    assert_eq!(fix(&sandbox, CLAUDE).status, 0);
    assert_backed_up(&sandbox, &text, "");
}

#[test]
fn a_file_that_changed_during_the_check_is_left_alone() {
    let sandbox = stage_needing("echo >> .mcp.json");
    let text = config(CLAUDE, r#""command": "notes -v""#);
    sandbox.write(CLAUDE, &text);
    let outcome = fix(&sandbox, CLAUDE);
    assert!(
        outcome.status == 1 && outcome.stderr.contains("changed since it was checked"),
        "{outcome}"
    );
    assert_eq!(sandbox.read(CLAUDE).trim_end(), text.trim_end());
    assert!(backups(&sandbox, FIRST_RUN).is_empty());
}

#[test]
fn a_hard_link_survives_whether_the_text_grows_or_shrinks() {
    for entry in [r#""command": "notes -v""#, r#""command": "notes     ""#] {
        let sandbox = stage();
        let text = config(DESKTOP, entry);
        fs::hard_link(sandbox.write(DESKTOP, &text), sandbox.path("twin.json")).unwrap();
        let outcome = sandbox.check(&[
            "--config",
            DESKTOP,
            "--config",
            "twin.json",
            "--fix",
            "--yes",
        ]);
        assert_eq!(
            (
                outcome.status,
                fs::metadata(sandbox.path(DESKTOP)).unwrap().nlink()
            ),
            (0, 2),
            "{outcome}"
        );
        assert_backed_up(&sandbox, &text, "");
    }
}

#[test]
fn a_file_that_cannot_be_written_costs_nothing_else_and_is_tried_once() {
    let obstacles = [
        ("chmod 444 a/mcp.json", "it is read-only"),
        (
            "head -c 200000 /dev/zero | tr '\\0' ' ' >>a/mcp.json && ulimit -f 150",
            "ulimit",
        ),
    ];
    for (obstacle, says) in obstacles {
        let sandbox = stage();
        sandbox.write("a/mcp.json", config(CLAUDE, r#""command": "notes -v""#));
        // This one takes two rounds.
        sandbox.write("b/mcp.json", config(CLAUDE, r#""command": "notes -v","#));
        let line = format!(
            "{obstacle} && $0 check --config a/mcp.json --config b/mcp.json --fix --yes --format \
             json"
        );
        let mut shell = Command::new("sh");
        let output = shell
            .args(["-c", &line, BINARY])
            .current_dir(&sandbox.root)
            .env_clear()
            .envs(&sandbox.env)
            .output()
            .unwrap();
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(
            [
                &report["servers"][0]["verdict"],
                &report["servers"][1]["verdict"]
            ],
            ["failed", "connected"]
        );
        assert_eq!(
            (output.status.code(), stderr.matches(says).count()),
            (Some(1), 1),
            "{stderr}"
        );
        assert_eq!(
            fs::read_dir(sandbox.path("a"))
                .unwrap()
                .flatten()
                .filter(|it| it.path().is_file())
                .count(),
            1
        );
    }
}

#[test]
fn nothing_is_changed_without_a_backup() {
    let sandbox = stage();
    let text = config(CLAUDE, r#""command": "notes -v""#);
    sandbox.write(CLAUDE, &text);
    sandbox.write("home/.local", "");
    let outcome = fix(&sandbox, CLAUDE);
    let complaints = outcome.stderr.matches("its backup cannot be written");
    assert_eq!((outcome.status, complaints.count()), (1, 1), "{outcome}");
    assert_eq!(sandbox.read(CLAUDE), text);
}

#[test]
fn a_warnings_fix_that_cannot_be_written_is_no_success() {
    let sandbox = stage();
    let file = sandbox.write(
        DESKTOP,
        config(DESKTOP, r#""command": "notes", "env": {"PORT": 80}"#),
    );
    fs::set_permissions(file, fs::Permissions::from_mode(0o444)).unwrap();
    let outcome = sandbox.check(&["--config", DESKTOP, "--fix", "--yes"]);
    assert_eq!(outcome.assert_verdict("connected").status, 2, "{outcome}");
}

#[test]
fn ctrl_c_during_the_write_leaves_no_copy_in_the_repository() {
    let sandbox = stage();
    sandbox.write("project/.git/HEAD", "");
    let text = config(CLAUDE, r#""command": "notes -v""#) + &"\n".repeat(200_000);
    let file = sandbox.write("project/.mcp.json", &text);
    let files = || fs::read_dir(sandbox.path("project")).unwrap().count();
    let mut command = sandbox.command();
    command
        .args(["check", "--config", &file, "--fix", "--yes"])
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let mut check = command.spawn().unwrap();
    // The draft is there only for a moment. If that is missed, the fix is simply completed.
    while check.try_wait().unwrap().is_none() {
        if files() > 2 {
            rustix::process::kill_process(
                rustix::process::Pid::from_child(&check),
                rustix::process::Signal::INT,
            )
            .unwrap();
            break;
        }
    }
    check.wait().unwrap();
    assert!(
        sandbox
            .read("project/.mcp.json")
            .contains(r#""args": ["-v"]"#)
    );
    assert_eq!(files(), 2);
    assert_backed_up(&sandbox, &text, "project");
}

#[test]
fn what_is_unproven_secret_or_harmful_is_not_written() {
    let cases = [
        (
            "false",
            CLAUDE,
            config(CLAUDE, r#""command": "notes", "args": ["--port 80"]"#),
        ),
        (
            r#"[ "${#NOTES_TOKEN}" = 20 ]"#,
            DESKTOP,
            config(
                DESKTOP,
                r#""command": "notes", "env": {"NOTES_TOKEN": "${NOTES_TOKEN}"}"#,
            ),
        ),
        (
            r#"[ -z "$MODE" ]"#,
            CLAUDE,
            config(
                CLAUDE,
                r#""command": "notes", "environment": {"MODE": "a"}"#,
            ),
        ),
        (
            "true",
            GOOSE,
            "other: &shared notes -v\nextensions:\n  notes: &entry { type: stdio, cmd: *shared, \
             enabled: true, args: [] }\nagain: *entry\n"
                .into(),
        ),
    ];
    for (condition, file, text) in cases {
        let sandbox = stage_needing(condition);
        sandbox.write(file, &text);
        let outcome = sandbox.run(&["check", "--config", file, "--fix", "--yes", "--share-env"]);
        assert_eq!(sandbox.read(file), text, "{outcome}");
    }
}

#[test]
fn a_variable_that_the_server_needs_is_passed_on_in_the_clients_own_way() {
    let cases = [
        (CODEX, "command = 'notes'", r#"env_vars = ["NOTES_TOKEN"]"#),
        (
            GEMINI,
            r#""command": "notes""#,
            r#""env": { "NOTES_TOKEN": "${NOTES_TOKEN}" }"#,
        ),
        (
            CLINE,
            r#""command": "notes""#,
            r#""env": { "NOTES_TOKEN": "${env:NOTES_TOKEN}" }"#,
        ),
    ];
    for (file, entry, added) in cases {
        let sandbox = stage_needing(r#"[ -n "$NOTES_TOKEN" ]"#);
        sandbox.write(file, config(file, entry));
        let outcome = sandbox.run(&["check", "--config", file, "--fix", "--yes", "--share-env"]);
        assert!(
            outcome.status == 0 && sandbox.read(file).contains(added),
            "{outcome}"
        );
    }
}

#[test]
fn a_fixed_server_is_started_once_more_and_compared_with_its_trial() {
    for (second_name, cause) in [("first", None), ("second", Some("tools-unstable"))] {
        let sandbox = stage();
        let [first, second] = [("a", "first"), ("b", second_name)].map(|(file, tool)| {
            let tool = serde_json::json!({"name": tool, "inputSchema": {"type": "object"}});
            let words = sandbox.puppet(file, serde_json::json!({"tools": [tool]}));
            shlex::try_join(words.iter().map(String::as_str)).unwrap()
        });
        let starts = sandbox.write("starts", "");
        let script = sandbox.write(
            "server.sh",
            format!(
                "[ -s {starts} ] && again=1\necho >>{starts}\n[ $again ] && exec {second}\nexec \
                 {first}\n"
            ),
        );
        let config = format!(r#"{{"mcpServers": {{"a": {{"command": "/bin/sh {script}"}}}}}}"#);
        sandbox.write(CLAUDE, config);

        let outcome = sandbox.run(&[
            "check", "--config", CLAUDE, "--fix", "--yes", "--format", "json",
        ]);
        assert_eq!(outcome.server()["root_cause"].as_str(), cause, "{outcome}");
        assert_eq!(sandbox.read("starts").lines().count(), 2);
    }
}
