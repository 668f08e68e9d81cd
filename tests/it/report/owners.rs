//! Whom a report for others names as able to fix a fault.

use crate::support::{BINARY, Sandbox};

const USER: &str = "whoever wrote the command or the config";
const AUTHORS: &str = "the server's authors or operators";

#[track_caller]
fn assert_owner(owner: &str, args: &[&str], sandbox: &Sandbox) {
    let outcome = sandbox.run(&[&["check", "--format", "markdown"], args].concat());
    let line = format!("**Who can fix it:** {owner}");
    assert!(outcome.stdout.contains(&line), "{outcome}");
}

#[test]
fn a_crash_is_the_users_if_its_words_blame_the_setup() {
    for (words, owner) in [
        ("error: unrecognized arguments: --repo", USER),
        ("error: unknown option '-x'", USER),
        ("usage: notes [-h] FOLDER", USER),
        ("Error: EROFS: read-only file system, mkdir 'logs'", USER),
        ("Error: connect ECONNREFUSED 127.0.0.1:5432", USER),
        ("TypeError: run() got unexpected keyword arguments", AUTHORS),
        ("TypeError: Cannot read properties of undefined", AUTHORS),
        (
            "ReferenceError: __dirname is not defined in ES module scope",
            AUTHORS,
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.program(
            "bin/notes",
            format!("#!/bin/sh\necho \"{words}\" >&2; exit 2\n"),
        );
        assert_owner(owner, &["--", "notes", "--repo"], &sandbox);
    }
}

#[test]
fn a_tool_that_was_misnamed_is_the_users_mistake() {
    assert_owner(
        USER,
        &["--call", "ecko", "--", BINARY, "serve"],
        &Sandbox::new(),
    );
}

#[test]
fn a_fault_that_a_variable_only_hides_stays_the_authors() {
    let args = ["--", BINARY, "serve", "--fault", "stdout-noise"];
    assert_owner(AUTHORS, &args, &Sandbox::new());
}

#[test]
fn a_server_on_this_machine_is_the_users_to_start() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    drop(listener);
    assert_owner(USER, &[&url], &Sandbox::new());
}
