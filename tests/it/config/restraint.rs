//! A trial or a fix does nothing beyond starting the server that the user meant.

use std::{fs, os::unix::fs::PermissionsExt, path::Path};

use serde_json::json;

use super::stage::*;
use crate::support::{Outcome, Sandbox};

const OWN_DESKTOP: &str = "home/.config/Claude/claude_desktop_config.json";
const OWN_CLAUDE: &str = "home/.claude.json";
const SERVER: &str = "#!/bin/sh\nexec notes\n";

fn fix(sandbox: &Sandbox, file: &str, entry: &str, flags: &[&str]) -> Outcome {
    sandbox.write(file, config(file, entry));
    sandbox.check(&[&["--fix", "--yes"], flags].concat())
}

fn command(line: &str) -> String {
    format!(r#""command": {}"#, json!(line))
}

#[test]
fn a_line_that_would_make_a_shell_act_is_not_tried() {
    for line in [
        "notes >kept",
        "notes 2> kept",
        "notes 2>>kept",
        "notes 2>/dev/null >kept",
        "cd . >kept && notes",
        "rm kept; notes",
        "rm kept&&notes",
        "notes | tee kept",
        "notes $(rm kept)",
        "notes \"`rm kept`\"",
        "sh -c 'notes 2>kept'",
        "env A=1 bash -lc 'rm kept; notes'",
    ] {
        let sandbox = stage();
        sandbox.write("kept", "mine");
        let outcome = fix(&sandbox, CLAUDE, &command(line), &["--config", CLAUDE]);
        outcome
            .assert_cause("command-has-arguments")
            .assert_says("the fix was not tried");
        assert_eq!((outcome.starts(), sandbox.read("kept")), (0, "mine".into()));
        assert_eq!(sandbox.read(CLAUDE), config(CLAUDE, &command(line)));
    }
}

#[test]
fn a_script_that_the_client_runs_is_still_tried() {
    let sandbox = stage_needing(r#"[ -n "$NOTES_DIR" ]"#);
    let entry = "command = 'sh'\nargs = ['-c', 'true; notes']";
    fix(&sandbox, CODEX, entry, &["--config", CODEX]).assert_verdict("connected");
}

#[test]
fn a_value_that_a_shell_would_change_is_not_given_to_one() {
    for value in [
        "pa$$w0rd",
        "\"pa$word\"",
        "$ecret",
        "\"pa$WORD\"",
        "#fff",
        "a?c",
        "http://localhost/?a=1&b=2",
        "${PHRASE}",
    ] {
        let sandbox = stage().with_env("PHRASE", "pa$$w0rd");
        let entry = command(&format!("notes 2>/dev/null --password {value}"));
        let outcome = fix(&sandbox, CLAUDE, &entry, &["--config", CLAUDE]);
        outcome.assert_says("more than one way");
        assert_eq!(sandbox.read(CLAUDE), config(CLAUDE, &entry));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_own_entry_is_led_into_the_project_only_with_trust() {
    let entries = [
        (OWN_DESKTOP, r#""command": "sh", "args": ["serve.sh"]"#),
        (OWN_DESKTOP, r#""command": "./serve.sh""#),
        (OWN_DESKTOP, r#""command": "sh serve.sh""#),
        (OWN_CLAUDE, r#""command": "sh", "args": ["serve.sh"]"#),
        (OWN_CLAUDE, r#""command": "sh serve.sh""#),
    ];
    for (file, entry) in entries {
        let sandbox = stage();
        let program = sandbox.path("bin/notes");
        let path = sandbox.write("serve.sh", SERVER.replace("notes", &program));
        for flags in [&["notes"][..], &["--config", file]] {
            let outcome = fix(&sandbox, file, entry, flags);
            assert!(outcome.stdout.contains("--trust-project"), "{outcome}");
            let mode = fs::metadata(&path).unwrap().permissions().mode();
            assert_eq!((outcome.starts(), mode & 0o111), (0, 0), "{outcome}");
            assert_eq!(sandbox.read(file), config(file, entry));
        }
        fix(&sandbox, file, entry, &["--trust-project"]).assert_verdict("connected");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_own_entry_is_not_tried_in_the_projects_folder() {
    let sandbox = stage();
    let launcher = sandbox.program("home/start", "#!/bin/sh\nexec ./serve.sh\n");
    sandbox.program("serve.sh", "#!/bin/sh\n: >ran\n");
    fix(&sandbox, OWN_DESKTOP, &command(&launcher), &[]).assert_verdict("failed");
    assert!(!Path::new(&sandbox.path("ran")).exists());
}

#[test]
fn a_module_of_the_project_is_not_run_for_an_own_entry() {
    let sandbox = stage();
    sandbox.program("bin/python3", SERVER);
    let entry = command("python3") + r#", "args": ["-m", "server"]"#;
    fix(&sandbox, OWN_CLAUDE, &entry, &[]).assert_verdict("connected");
    sandbox.write("server.py", "");
    fix(&sandbox, OWN_CLAUDE, &entry, &[]).assert_cause("untrusted-project");
}

#[test]
fn an_own_entry_that_names_the_project_needs_no_trust() {
    let sandbox = stage();
    let path = sandbox.write("serve.sh", SERVER);
    let entry = command(&format!("sh {path}"));
    fix(&sandbox, OWN_CLAUDE, &entry, &[]).assert_verdict("connected");
}

#[test]
fn a_script_with_binary_data_keeps_its_bytes() {
    for padding in [0, 10_000, 200_000] {
        let sandbox = stage();
        let text = SERVER.replace('\n', "\r\n") + &"#".repeat(padding) + "PK\x03\x04\0\r\n\r\n";
        let path = sandbox.program("home/run", &text);
        let outcome = fix(&sandbox, CURSOR, &command(&path), &["--config", CURSOR]);
        outcome.assert_verdict("failed").assert_says("binary data");
        assert!(sandbox.read("home/run") == text);
    }
}

#[test]
fn a_fix_that_switches_an_entry_off_starts_nothing() {
    for flags in [&["--config", CODEX][..], &["--config", CODEX, "notes"]] {
        let sandbox = stage();
        let outcome = fix(&sandbox, CODEX, "command='notes'\nenabled='false'", flags);
        assert_eq!(outcome.starts(), 0, "{outcome}");
        assert!(sandbox.read(CODEX).contains("enabled=false"), "{outcome}");
    }
    let entry = "command='notes'\nenabled='true'";
    fix(&stage(), CODEX, entry, &["--config", CODEX]).assert_verdict("connected");
}

#[test]
fn an_entry_that_was_meant_to_be_off_is_not_started() {
    for (file, entry) in [
        (CLINE, r#""command": "notes", "disabled": "true""#),
        (CURSOR, r#""command": "notes", "disabled": "yes""#),
        (CODEX, "command = 'notes -v'\ndisabled = true"),
        (CODEX, "command = 'notes'\nenabled = 0"),
    ] {
        let outcome = fix(&stage(), file, entry, &["--config", file]);
        assert_eq!(outcome.starts(), 0, "{outcome}");
    }
}

#[test]
fn a_variable_before_a_command_is_masked_without_the_rest_of_the_line() {
    let sandbox = stage();
    let path = sandbox.write("home/tools/server.sh", SERVER);
    let other = token().to_lowercase();
    let line = format!("API_KEY={} sh {path} --token {other}", token());
    let in_shell = format!(r#""command": "sh", "args": ["-c", {}]"#, json!(line));
    sandbox
        .check_entry(CURSOR, &command(&line))
        .assert_hides(&token())
        .assert_hides(&other)
        .assert_says("<home>/tools/server.sh");
    sandbox
        .check_entry(CURSOR, &in_shell)
        .assert_hides(&token())
        .assert_hides(&other);
}
