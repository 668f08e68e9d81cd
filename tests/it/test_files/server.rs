//! The file's own `server`.

use std::net::{TcpListener, TcpStream};

use serde_json::{Value, json};

use super::{FILE, one_test};
use crate::support::{BINARY, Outcome, Sandbox};

const ECHO: &str = "{call: echo, with: {text: tide}, expect: {text: tide}}";

fn free_port() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.local_addr().unwrap().port()
}

fn run_with(sandbox: &Sandbox, server: Value, flags: &[&str]) -> Outcome {
    sandbox.write(FILE, format!("server: {server}\n{}", one_test(&[ECHO])));
    sandbox.run(&[&["test", FILE, "--format", "json"], flags].concat())
}

fn starting(port: u16, start: impl Into<Value>) -> Value {
    json!({"url": format!("http://127.0.0.1:{port}/mcp"), "start": start.into()})
}

#[test]
fn a_command_runs_in_the_files_folder_and_options_outrank_the_file() {
    let sandbox = Sandbox::new();
    let [program, script] = sandbox.puppet("puppet", json!({}));
    let server = json!({"command": program, "args": [script], "env": {"A": "file", "B": "file"}});
    sandbox.write(
        "tests/notes.yaml",
        format!("server: {server}\n{}", one_test(&[ECHO])),
    );
    let outcome = sandbox.run(&["test", "tests/notes.yaml", "--env", "B=option"]);
    assert_eq!(outcome.status, 0, "{outcome}");
    let start = outcome
        .journal
        .iter()
        .rfind(|entry| entry["start"].is_number())
        .unwrap();
    assert_eq!([&start["env"]["A"], &start["env"]["B"]], ["file", "option"]);
    assert_eq!(start["cwd"], sandbox.path("tests"));
}

#[test]
fn a_target_replaces_the_files_server_and_needs_none_of_its_variables() {
    let file = format!(
        "server: {{command: '${{env:UNSET}}'}}\n{}",
        one_test(&[ECHO])
    );
    Sandbox::new()
        .test_json(json!({}), &file, &[])
        .assert_clean();
}

#[test]
fn a_file_without_a_server_starts_none() {
    let sandbox = Sandbox::new();
    sandbox.write(FILE, one_test(&[ECHO]));
    let outcome = sandbox.run(&["test", FILE]);
    assert!(
        outcome.status == 2 && outcome.stderr.contains("no `server`"),
        "{outcome}"
    );
}

#[test]
fn a_started_server_is_waited_for_and_ended() {
    let port = free_port();
    let sandbox = Sandbox::new()
        .with_env("MCPTRIAGE", BINARY)
        .with_env("NOTES_PASS", "open sesame")
        .with_env("PORT", &port.to_string());
    sandbox.write(FILE, include_str!("samples/format-1-http.yaml"));
    let outcome = sandbox.run(&["test", FILE, "--format", "json"]);
    assert_eq!(
        outcome.assert_hides("sesame").statuses(),
        ["passed"; 2],
        "{outcome}"
    );
    assert!(TcpStream::connect(("127.0.0.1", port)).is_err());
}

#[cfg(unix)]
#[test]
fn a_started_server_that_ends_by_itself_fails_the_file() {
    let (sandbox, port) = (Sandbox::new(), free_port());
    let script = format!("#!/bin/sh\n'{BINARY}' serve --http {port} &\nsleep 2\nexit 1\n");
    sandbox.program("bin/notes", &script);
    let steps = one_test(&[ECHO, "{wait: 2s}"]);
    sandbox.write(
        FILE,
        format!("server: {}\n{steps}", starting(port, "notes")),
    );
    sandbox
        .run(&["test", FILE, "--format", "json"])
        .assert_cause("crashed-after-reply")
        .assert_says("`start` command ended");
}

#[test]
fn a_port_that_is_taken_is_not_tested_in_place_of_the_started_server() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let sandbox = Sandbox::new();
    let start = sandbox.puppet("puppet", json!({}));
    let outcome = run_with(
        &sandbox,
        starting(taken.local_addr().unwrap().port(), start),
        &[],
    );
    assert!(
        outcome.status == 2 && outcome.stderr.contains("already listens"),
        "{outcome}"
    );
    assert_eq!(outcome.starts(), 0);
}

#[test]
fn a_start_that_fails_gets_its_cause() {
    let failing = |script: Value| {
        let sandbox = Sandbox::new();
        let start = sandbox.puppet("puppet", script);
        run_with(&sandbox, starting(free_port(), start), &["--timeout", "1"])
    };
    failing(json!({}))
        .assert_cause("never-listened")
        .assert_says("still running");
    failing(json!({"start": [{"exit": 0}]})).assert_cause("never-listened");
    let crash = json!([{"stderr": "ModuleNotFoundError: No module named 'flask'\n"}, {"exit": 1}]);
    let crashed = failing(json!({"start": crash}));
    assert_eq!(crashed.assert_says("flask").statuses(), ["blocked"]);
    run_with(
        &Sandbox::new(),
        starting(free_port(), "no-such-program"),
        &[],
    )
    .assert_cause("command-not-found");
}

#[cfg(unix)]
#[test]
fn start_is_behind_the_install_gate() {
    let given = |flags: &[&str]| {
        let sandbox = Sandbox::new();
        sandbox.program("bin/bunx", "#!/bin/sh\necho \"$@\" >given\n");
        let server = starting(free_port(), "bunx notes-server@latest");
        run_with(&sandbox, server, flags);
        sandbox.read("given")
    };
    assert_eq!(given(&[]), "--no-install notes-server@latest\n");
    assert_eq!(given(&["--allow-install"]), "notes-server@latest\n");
}

#[test]
fn start_takes_no_shell_syntax() {
    let outcome = run_with(
        &Sandbox::new(),
        starting(free_port(), "make && ./serve"),
        &[],
    );
    assert!(
        outcome.status == 2 && outcome.stderr.contains("no shell"),
        "{outcome}"
    );
}

#[test]
fn a_command_is_taken_without_the_dashes_that_powershell_drops() {
    let sandbox = Sandbox::new();
    let [program, script] = sandbox.puppet("puppet", json!({}));
    sandbox.write(FILE, one_test(&["{call: echo, with: {text: a}}"]));
    let outcome = sandbox.run(&["test", "--format", "json", FILE, &program, &script]);
    assert_eq!(outcome.assert_clean().statuses(), ["passed"; 2]);

    let unquoted = sandbox.run(&["test", FILE, "--only", "one", &program, &script]);
    assert!(
        unquoted.status == 2 && unquoted.stderr.contains("quotes"),
        "{unquoted}"
    );
}

#[test]
fn a_second_file_is_not_run_as_a_command() {
    let outcome = Sandbox::new().run(&["test", "a/one.yaml", "a/two.yaml", "a/three.yaml"]);
    assert!(
        outcome.status == 2 && outcome.stderr.contains("one file"),
        "{outcome}"
    );
}
