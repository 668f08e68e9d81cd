//! Processes that start and die.

use std::{
    os::unix::fs::symlink,
    process::{Command, Stdio},
};

use serde_json::json;

use super::{bare_sandbox, die, runtime, server_after};
use crate::support::{Sandbox, check_puppet};

#[test]
fn the_output_names_the_cause() {
    for (stderr, code) in [
        ("Error: Cannot find module 'left'", "dependency-missing"),
        (
            "ImportError: cannot import name 'A' from 'kit'",
            "dependency-incompatible",
        ),
        ("ReferenceError: fetch is not defined", "runtime-too-old"),
        (
            "Error: Unable to access jarfile a.jar",
            "entrypoint-missing",
        ),
        ("fatal: NOTES_KEY is not set", "env-missing"),
        (
            "npm error could not determine executable to run",
            "package-not-found",
        ),
        (
            "Error: Cannot find module '/c/_npx/1a/node_modules/a/b.js'",
            "package-cache-corrupt",
        ),
        ("npm error code ETIMEDOUT", "download-failed"),
        (
            "Cannot connect to the Docker daemon at unix:///d.sock",
            "docker-unavailable",
        ),
        (
            "listen tcp :80: bind: address already in use",
            "port-in-use",
        ),
        ("the moon is in the wrong phase", "crashed-at-start"),
    ] {
        let says = json!({"stderr": format!("{stderr}\n")});
        check_puppet(json!({"start": [says, {"exit": 1}]}), &[])
            .assert_cause(code)
            .assert_says(stderr);
        let survivor = check_puppet(json!({"start": [says]}), &[]);
        assert!(!survivor.assert_verdict("connected").codes().contains(&code));
    }
}

#[test]
fn a_last_word_on_stdout_counts_too() {
    let script = json!({"start": [{"stdout": "Please set NOTES_KEY\n"}, {"exit": 1}]});
    check_puppet(script, &[])
        .assert_cause("env-missing")
        .assert_says("stdout: Please set");
}

#[test]
fn an_unknown_crash_shows_its_error_and_no_frames() {
    let trace = format!(
        "Error: the ledger is torn\n{}",
        "    at step (/a/b.js:1:1)\n".repeat(40)
    );
    let outcome = check_puppet(json!({"start": [{"stderr": trace}, {"exit": 1}]}), &[]);
    outcome
        .assert_cause("crashed-at-start")
        .assert_says("the ledger is torn")
        .assert_hides("at step");
}

#[test]
fn an_exit_with_no_output_is_silent_unless_a_signal_caused_it() {
    check_puppet(json!({"start": [{"exit": 0}]}), &[])
        .assert_cause("silent-exit")
        .assert_says("entry point");
    check_puppet(json!({"start": [{"exit": 7}]}), &[])
        .assert_cause("silent-exit")
        .assert_says("status 7");
    check_puppet(json!({"start": [{"abort": true}]}), &[])
        .assert_cause("crashed-at-start")
        .assert_says("SIGABRT");
}

#[test]
fn a_variable_that_is_set_is_not_called_missing() {
    let script = json!({"start": [{"stderr": "NOTES_MODE must be a or b\n"}, {"exit": 1}]});
    check_puppet(script.clone(), &["--env", "NOTES_MODE=c"])
        .assert_cause("crashed-at-start")
        .assert_says("although it is set");
    check_puppet(script, &["--env", "NOTE_MODE=a"])
        .assert_cause("env-missing")
        .assert_says("spelt differently");
}

#[test]
fn a_launch_fault_straight_after_the_handshake_is_named() {
    let dies = json!([{"stderr": "KeyError: 'NOTES_KEY'\n"}, {"exit": 1}]);
    let outcome = check_puppet(
        json!({"on": {"notifications/initialized": dies, "tools/list": dies}}),
        &[],
    );
    outcome
        .assert_cause("env-missing")
        .assert_says("after its first answer");
}

#[test]
fn a_lock_that_is_not_released_fails_the_restart() {
    let script = json!({"start#2": [{"stderr": "Error: lock file already exists\n"}, {"exit": 1}]});
    check_puppet(script, &[])
        .assert_cause("port-in-use")
        .assert_says("cannot be restarted");
}

#[test]
fn a_fault_of_the_first_start_alone_is_not_taken_for_a_missing_era() {
    let script = json!({"on": {"initialize": [{"stderr": "database is locked\n"}, {"exit": 1}]}});
    check_puppet(script, &[])
        .assert_cause("port-in-use")
        .assert_says("a later start worked");
}

#[test]
fn a_line_that_a_working_process_printed_too_explains_no_later_death() {
    let script = json!({
        "start": [{"stderr": "NOTES_KEY is not set\n"}],
        "on": {"server/discover": [{"exit": 1}]},
    });
    let outcome = check_puppet(script, &[]);
    assert!(
        outcome.status == 0 && !outcome.codes().contains(&"env-missing"),
        "{outcome}"
    );
}

#[test]
fn a_live_copy_stops_the_check_and_is_no_fault() {
    let sandbox = Sandbox::new();
    let script = json!({
        "start": [{"unless_env": ["IS_FIRST", [{"stderr": "database is locked\n"}, {"exit": 1}]]}],
    });
    let [program, script] = sandbox.puppet("puppet", script);
    let mut copy = Command::new(&program)
        .arg(&script)
        .env("IS_FIRST", "1")
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    while sandbox.journal("puppet").is_empty() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    let outcome = sandbox.check(&["--", &program, &script]);
    drop(copy.stdin.take());
    copy.wait().unwrap();
    outcome
        .assert_cause("already-running")
        .assert_verdict("stopped")
        .assert_says(&format!("process {}", copy.id()));
}

#[test]
fn an_entry_that_was_not_built_gets_the_projects_own_command() {
    let sandbox = Sandbox::new();
    runtime(
        &sandbox,
        "bin/node",
        "v22.0.0",
        r#"[ -f "$1" ] || { echo "no $1" >&2; exit 1; }"#,
    );
    sandbox.write("package.json", r#"{"scripts": {"build": "tsc"}}"#);
    sandbox.write("pnpm-lock.yaml", "");
    let command = ["--", "node", "dist/index.js"];
    sandbox
        .check(&command)
        .assert_cause("entrypoint-missing")
        .assert_says("pnpm run build");
    sandbox.write("build/index.js", "");
    sandbox
        .check(&command)
        .assert_says("build/index.js")
        .assert_proven("entrypoint-missing");
}

#[test]
fn the_projects_virtual_environment_is_proven() {
    let sandbox = Sandbox::new();
    runtime(
        &sandbox,
        "bin/python3",
        "3.12.0",
        &die("ModuleNotFoundError: No module named 'mcp'"),
    );
    runtime(&sandbox, "app/.venv/bin/python", "3.12.0", "");
    sandbox.write("app/src/server.py", "");
    let outcome = sandbox.check(&["--", "python3", "app/src/server.py"]);
    outcome
        .assert_cause("dependency-missing")
        .assert_says(".venv/bin/python")
        .assert_proven("dependency-missing");
}

#[test]
fn a_newer_runtime_further_down_the_path_is_proven() {
    let sandbox = bare_sandbox();
    runtime(
        &sandbox,
        "bin/node",
        "v16.0.0",
        &die("TypeError: list.toSorted is not a function"),
    );
    runtime(&sandbox, "home/.volta/bin/node", "v22.0.0", "");
    sandbox.write("server.js", "");
    let outcome = sandbox.check(&["--", "node", "server.js"]);
    outcome
        .assert_cause("runtime-too-old")
        .assert_says("16.0.0")
        .assert_proven("runtime-too-old");
}

#[test]
fn a_syntax_error_is_the_runtimes_fault_only_if_the_manifest_says_so() {
    for (range, code) in [
        ("^98 || >=100", "runtime-too-old"),
        (">=18 <100", "crashed-at-start"),
        ("<99", "crashed-at-start"),
    ] {
        let sandbox = bare_sandbox();
        runtime(
            &sandbox,
            "bin/node",
            "v97.0.0",
            &die("SyntaxError: Unexpected identifier"),
        );
        sandbox.write(
            "package.json",
            json!({"engines": {"node": range}}).to_string(),
        );
        sandbox.write("server.js", "");
        sandbox
            .check(&["--", "node", "server.js"])
            .assert_cause(code);
    }
}

#[test]
fn the_old_python_sdk_is_proven_through_uvx() {
    let sandbox = Sandbox::new();
    let fails = die("ModuleNotFoundError: No module named 'mcp.server.fastmcp'");
    server_after(
        &sandbox,
        "bin/uvx",
        &format!(r#"[ "$1 $2" = "--with mcp<2" ] || {fails}"#),
    );
    let outcome = sandbox.check(&["--", "sh", "-c", "uvx notes==1.0"]);
    outcome
        .assert_cause("dependency-incompatible")
        .assert_proven("dependency-incompatible");
}

#[test]
fn the_real_file_behind_a_link_is_proven() {
    let sandbox = Sandbox::new();
    runtime(&sandbox, "bin/node", "v22.0.0", r#"[ -L "$1" ] && exit 0"#);
    symlink(
        sandbox.write("lib/main.js", "if (isMain(process.argv[1])) serve()"),
        sandbox.path("link.js"),
    )
    .unwrap();
    let outcome = sandbox.check(&["--", "node", "link.js"]);
    outcome
        .assert_cause("silent-exit")
        .assert_says("symbolic link")
        .assert_proven("silent-exit");
}

#[test]
fn a_program_that_a_wrapper_cannot_find_is_put_on_the_path() {
    let sandbox = bare_sandbox();
    server_after(&sandbox, "home/.local/bin/notes", "");
    sandbox.program("start.sh", "#!/bin/sh\nexec notes\n");
    sandbox
        .check(&["--", "./start.sh"])
        .assert_cause("command-not-found")
        .assert_proven("command-not-found");
}

#[test]
fn a_hand_over_report_names_the_sdk_of_the_servers_project() {
    let sandbox = Sandbox::new();
    runtime(&sandbox, "bin/node", "v22.3.4", "");
    sandbox.write("js/dist/main.js", "");
    sandbox.write(
        "js/node_modules/@modelcontextprotocol/sdk/package.json",
        r#"{"version": "1.23.45"}"#,
    );
    server_after(&sandbox, "rs/target/release/notes", "");
    sandbox.write(
        "rs/Cargo.lock",
        "[[package]]\nname = \"rmcp\"\nversion = \"0.67.89\"\n",
    );
    for (command, versions) in [
        (&["node", "js/dist/main.js"][..], &["22.3.4", "1.23.45"][..]),
        (&["rs/target/release/notes"], &["0.67.89"]),
    ] {
        let report = sandbox.run(&[&["check", "--format", "markdown", "--"], command].concat());
        assert!(
            versions
                .iter()
                .all(|version| report.stdout.contains(version)),
            "{report}"
        );
    }
}
