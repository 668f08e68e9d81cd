//! A server gets its environment unaltered, and is not blamed for what this machine lacks.

#![cfg(target_os = "linux")]

use std::{
    ffi::OsStr,
    fs,
    os::unix::ffi::OsStrExt,
    process::{Command, Output, Stdio},
};

use serde_json::{Map, Value, json};

use crate::support::{BINARY, Sandbox};

fn os(bytes: &[u8]) -> &OsStr {
    OsStr::from_bytes(bytes)
}

fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[test]
fn variables_and_folders_that_are_not_utf8_arrive_unchanged() {
    for line in [
        "check -- server",
        "check --env VALUE -- ./server",
        "conform -- server",
        "inspect server --method tools/list",
        "tap --record tape -- server",
    ] {
        let sandbox = Sandbox::new();
        let folder = sandbox.root.join(os(b"caf\xe9"));
        fs::create_dir(&folder).unwrap();
        let script = format!("#!/bin/sh\ncat /proc/$$/environ > seen\n{BINARY} serve\nexit 0\n");
        fs::rename(sandbox.program("server", script), folder.join("server")).unwrap();
        let path =
            std::env::join_paths([folder.as_os_str(), os(b"/usr/bin"), os(b"/bin")]).unwrap();
        let variables = [
            (os(b"PATH"), &*path),
            (os(b"VALUE"), os(b"a\xff")),
            (os(b"N\xfe"), os(b"1")),
            (os(b"N\xfd"), os(b"2")),
        ];

        let output = sandbox
            .command()
            .args(line.split(' '))
            .envs(variables)
            .current_dir(&folder)
            .output()
            .unwrap();

        assert!(output.status.success(), "{line}: {output:?}");
        let seen = fs::read(folder.join("seen")).unwrap();
        for (name, value) in variables {
            let setting = [name.as_bytes(), b"=", value.as_bytes()].concat();
            assert!(
                seen.split(|byte| *byte == 0).any(|it| it == setting),
                "{line}: {name:?} was altered"
            );
        }
    }
}

#[test]
fn a_variable_that_was_given_outranks_the_shells() {
    let sandbox = Sandbox::new();
    let script = format!("printf %s \"$VALUE\" > seen; exec {BINARY} serve");
    let mut check = sandbox.command();
    check
        .args([
            "check",
            "--env",
            "VALUE=b\u{fffd}",
            "--",
            "sh",
            "-c",
            &script,
        ])
        .env("VALUE", os(b"a\xff"));
    assert!(check.output().unwrap().status.success());
    assert_eq!(sandbox.read("seen"), "b\u{fffd}");
}

#[test]
fn an_argument_that_is_not_utf8_is_passed_on_or_refused() {
    let sandbox = Sandbox::new();
    let run = |line: &str| {
        sandbox
            .command()
            .args(line.split(' '))
            .arg(os(b"a\xff"))
            .output()
            .unwrap()
    };
    assert_eq!(run("tap --record tape -- printf %s").stdout, b"a\xff");
    for line in [
        "check -- echo",
        "conform -- echo",
        "inspect --method tools/list -- echo",
    ] {
        let output = run(line);
        assert!(
            output.status.code() == Some(2) && stderr(&output).contains("UTF-8"),
            "{line}: {output:?}"
        );
    }
}

/// The JSON report of a check of `entry` in the file `config`, in a project of that name with a
/// `server.sh`.
fn check_in_project(name: &[u8], config: &str, entry: Value, options: &str) -> Value {
    let sandbox = Sandbox::new();
    let project = sandbox.root.join(os(name));
    let config_path = project.join(config);
    fs::create_dir_all(config_path.parent().unwrap()).unwrap();
    let key = if config.contains("vscode") {
        "servers"
    } else {
        "mcpServers"
    };
    let text = json!({key: {"notes": entry}}).to_string();
    fs::write(&config_path, &text).unwrap();
    let script = format!("[ -z \"$1\" ] || [ -e \"$1\" ] || exit 1\nexec {BINARY} serve");
    fs::write(project.join("server.sh"), script).unwrap();
    let mut check = sandbox.command();
    check
        .args(["check", "--format", "json", "--config", config])
        .args(options.split_whitespace());
    let output = check
        .env("X", os(b"a\xffb"))
        .current_dir(&project)
        .output()
        .unwrap();
    assert_eq!(fs::read_to_string(config_path).unwrap(), text);
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["servers"][0].take()
}

#[test]
fn a_placeholder_that_loses_bytes_is_the_cause_and_not_the_server() {
    let in_workspace = json!({"command": "sh", "args": ["${workspaceFolder}/server.sh"]});
    for (project, config, entry) in [
        (&b"d\xff"[..], ".vscode/mcp.json", in_workspace.clone()),
        (
            b"d\xff",
            ".vscode/mcp.json",
            json!({"command": "${workspaceFolder}/server.sh"}),
        ),
        (
            b"d\xff",
            ".vscode/mcp.json",
            json!({"command": "sh", "args": ["server.sh"], "cwd": "${workspaceFolder}"}),
        ),
        (
            b"d",
            ".cursor/mcp.json",
            json!({"command": "sh", "args": ["${workspaceFolder}/server.sh", "${env:X}"]}),
        ),
    ] {
        let report = check_in_project(project, config, entry, "");
        assert_eq!(report["root_cause"], "value-not-utf8", "{report}");
    }
    let report = check_in_project("d\u{fffd}".as_bytes(), ".vscode/mcp.json", in_workspace, "");
    assert!(
        report["verdict"] == "connected" && !report.to_string().contains("value-not-utf8"),
        "{report}"
    );
}

#[test]
fn a_server_that_starts_with_an_altered_value_gets_a_warning() {
    let entry = json!({"command": "sh", "args": ["${workspaceFolder}/server.sh", "", "${env:X}"]});
    let report = check_in_project(b"d", ".cursor/mcp.json", entry, "");
    assert!(
        report["verdict"] == "connected" && report.to_string().contains("value-not-utf8"),
        "{report}"
    );
}

#[test]
fn a_fix_neither_names_nor_writes_a_mangled_path() {
    let entry = json!({"command": "sh", "args": ["server.sh"]});
    let report = check_in_project(
        b"d\xff",
        "mcp.json",
        entry,
        "--client claude-desktop --fix --yes",
    );
    assert_eq!(report["root_cause"], "wrong-cwd");
    let fix = report["findings"][0]["fix"].to_string();
    assert!(
        fix.contains("not UTF-8") && !fix.contains('\u{fffd}'),
        "{fix}"
    );
}

fn with_limit(sandbox: &Sandbox, open_files: u32, line: &str) -> Output {
    let mut shell = Command::new("sh");
    shell.args([
        "-c",
        &format!("ulimit -n {open_files}; exec {BINARY} {line}"),
    ]);
    shell
        .current_dir(&sandbox.root)
        .env_clear()
        .envs(&sandbox.env)
        .stdin(Stdio::null())
        .output()
        .unwrap()
}

#[track_caller]
fn assert_blames_the_limit(output: &Output) {
    let is_blamed = output.status.code() == Some(2) && stderr(output).contains("ulimit -n");
    assert!(is_blamed && output.stdout.is_empty(), "{output:?}");
}

#[test]
fn few_file_descriptors_make_checks_wait_or_are_named_as_the_cause() {
    let sandbox = Sandbox::new();
    let served = sandbox.serve(&[]);
    let mut servers = Map::new();
    for n in 0..8 {
        let script = format!("exec {BINARY} serve # {n}");
        servers.insert(
            format!("stdio{n}"),
            json!({"command": "sh", "args": ["-c", script]}),
        );
        servers.insert(
            format!("http{n}"),
            json!({"type": "http", "url": format!("{}?n={n}", served.url)}),
        );
    }
    sandbox.write(".mcp.json", json!({"mcpServers": servers}).to_string());
    for limit in (6..=26).chain([32, 48, 64]) {
        let output = with_limit(&sandbox, limit, "check --config .mcp.json --jobs 16");
        if !output.status.success() {
            assert_blames_the_limit(&output);
            assert!(
                limit < 32,
                "{limit} file descriptors are enough for one check at a time"
            );
        }
    }
}

#[test]
fn a_check_that_runs_short_is_repeated_once_the_others_are_over() {
    let sandbox = Sandbox::new();
    // As they first exit, one server takes our descriptors away and the other gives them back a
    // little later.
    let take = "mkdir taken && prlimit --pid $PPID --nofile=12:";
    let give = "mkdir given && sleep 1 && prlimit --pid $PPID --nofile=256:";
    let entry = |own: &str, other: &str, last_act: &str| {
        let script = format!(
            "{BINARY} serve; touch {own}; until [ -e {other} ]; do sleep 0.02; done; {last_act}"
        );
        let file = sandbox.write(&format!("{own}.sh"), format!("trap '' TERM; {script}"));
        json!({"command": "sh", "args": [file]})
    };
    let servers = json!({"a": entry("a", "b", take), "b": entry("b", "taken", give)});
    sandbox.write(".mcp.json", json!({"mcpServers": servers}).to_string());
    let output = with_limit(
        &sandbox,
        256,
        "check --config .mcp.json --jobs 2 --protocol 2025-06-18 --protocol 2026-07-28",
    );
    assert!(
        output.status.success() && sandbox.root.join("taken").exists(),
        "{output:?}"
    );
}

#[test]
fn a_server_that_dies_of_our_low_limit_is_not_blamed() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "server.sh",
        "echo 'OSError: [Errno 24] Too many open files' >&2; exit 1",
    );
    assert_blames_the_limit(&with_limit(&sandbox, 40, "check -- sh server.sh"));
    assert_eq!(
        with_limit(&sandbox, 256, "check -- sh server.sh")
            .status
            .code(),
        Some(1)
    );
}
