//! Commands that cannot be started.

use std::os::unix::fs::symlink;

use super::{bare_sandbox, server_after};
use crate::support::Sandbox;

#[test]
fn a_script_that_resolves_is_left_alone() {
    let sandbox = Sandbox::new();
    server_after(&sandbox, "bin/notes-runtime", "");
    sandbox.program("server", "#!/usr/bin/env notes-runtime\n");
    sandbox.check(&["--", "./server"]).assert_clean();
}

#[test]
fn a_link_is_started_by_its_own_path() {
    let sandbox = Sandbox::new();
    symlink(
        server_after(
            &sandbox,
            "real",
            r#"case $0 in */shim) ;; *) exit 1;; esac"#,
        ),
        sandbox.path("shim"),
    )
    .unwrap();
    sandbox.check(&["--", "./shim"]).assert_clean();
}

#[test]
fn a_similar_name_is_suggested_and_never_run() {
    let sandbox = bare_sandbox();
    server_after(&sandbox, "bin/notes-server", "");
    let outcome = sandbox.check(&["--", "notes-sever"]);
    outcome
        .assert_cause("command-not-found")
        .assert_says("did you mean `notes-server`");
    assert_eq!(outcome.starts(), 0);
}

#[test]
fn the_same_name_in_an_installers_folder_is_a_proven_fix() {
    let sandbox = bare_sandbox();
    sandbox.program(
        "home/.nvm/versions/node/v9.0.0/bin/notes",
        "#!/bin/sh\nexit 1\n",
    );
    server_after(&sandbox, "home/.nvm/versions/node/v22.1.0/bin/notes", "");
    let outcome = sandbox.check(&["--", "notes"]);
    outcome
        .assert_cause("command-not-found")
        .assert_says("v22.1.0/bin/notes")
        .assert_proven("command-not-found");
}

#[test]
fn a_command_written_for_windows_is_fixed() {
    let sandbox = bare_sandbox();
    server_after(&sandbox, "bin/notes", "");
    sandbox
        .check(&["--", "cmd", "/c", "notes"])
        .assert_says("only on Windows")
        .assert_proven("command-not-found");
}

#[test]
fn each_obstacle_is_named() {
    let sandbox = bare_sandbox();
    sandbox.write("plain", "#!/bin/sh\n");
    sandbox.write("folder/file", "");
    sandbox.program("crlf", "#!/usr/bin/env sh\r\n");
    sandbox.program("bom", "\u{feff}#!/bin/sh\n");
    sandbox.program("venv/bin/notes", "#!/gone/bin/python3\n");
    sandbox.program("needs-env", "#!/usr/bin/env -S notes-runtime --fast\n");
    sandbox.program("foreign", [&b"MZ"[..], &[0; 64]].concat());
    symlink("gone", sandbox.path("dangling")).unwrap();
    for (program, code, says) in [
        ("./plain", "command-not-executable", "chmod +x"),
        ("./folder", "command-not-executable", "is a folder"),
        ("./crlf", "interpreter-not-found", "CRLF"),
        ("./bom", "command-not-executable", "byte order mark"),
        (
            "venv/bin/notes",
            "interpreter-not-found",
            "virtual environment",
        ),
        (
            "./needs-env",
            "interpreter-not-found",
            "`notes-runtime`, which is not on",
        ),
        ("./foreign", "command-not-executable", "built for Windows"),
        ("./dangling", "command-not-found", "symbolic link"),
        ("./absent/notes", "command-not-found", "does not exist"),
    ] {
        sandbox
            .check(&["--", program])
            .assert_cause(code)
            .assert_says(says);
    }
}

#[test]
fn a_script_with_no_first_line_is_proven_with_its_runtime() {
    let sandbox = bare_sandbox();
    server_after(&sandbox, "bin/node", "");
    sandbox.program("server.mjs", "import x from 'x';\n");
    sandbox
        .check(&["--", "./server.mjs"])
        .assert_cause("command-not-executable")
        .assert_proven("command-not-executable");
}

#[test]
fn a_moved_virtual_environment_is_proven_with_its_own_python() {
    let sandbox = Sandbox::new();
    server_after(&sandbox, "new/bin/python", "");
    sandbox.program("new/bin/notes", "#!/old/bin/python\n");
    sandbox
        .check(&["--", "new/bin/notes"])
        .assert_says("new/bin/python")
        .assert_proven("interpreter-not-found");
}

#[test]
fn a_missing_working_directory_is_not_blamed_on_the_command() {
    Sandbox::new()
        .check(&["--cwd", "gone", "--", "sh"])
        .assert_cause("cwd-missing")
        .assert_says("gone");
}
