//! No file is lost, no input is endless, and no failed write ends in a panic.

#![cfg(unix)]

use std::{
    fs::{self, File},
    os::unix::fs::symlink,
    process::Command,
};

use serde_json::json;

use crate::support::{BINARY, Outcome, Sandbox};

const PRECIOUS: &str = "NOTES=precious\n";

/// A sandbox with a server called `notes` on its PATH.
fn stage() -> Sandbox {
    let sandbox = Sandbox::new();
    let [program, script] = sandbox.puppet("puppet", json!({}));
    sandbox.program(
        "bin/notes",
        format!("#!/bin/sh\nexec '{program}' '{script}'\n"),
    );
    sandbox
}

fn run(sandbox: &Sandbox, line: &str) -> Outcome {
    sandbox.run(&line.split(' ').collect::<Vec<_>>())
}

/// The exit status and stderr of a shell's line, in which `$0` is the binary.
fn shell(sandbox: &Sandbox, line: &str) -> (i32, String) {
    let mut command = Command::new("sh");
    let output = command
        .args(["-c", line, BINARY])
        .current_dir(&sandbox.root)
        .env_clear()
        .envs(&sandbox.env)
        .output();
    let output = output.unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8_lossy(&output.stderr).into_owned(),
    )
}

#[track_caller]
fn assert_spared(sandbox: &Sandbox, file: &str, line: &str) {
    let before = sandbox.read(file);
    let outcome = run(sandbox, line);
    assert!(
        outcome.status == 2 && outcome.stderr.contains("reads"),
        "{line}: {outcome}"
    );
    assert_eq!(
        (sandbox.read(file), outcome.starts()),
        (before, 0),
        "{line}"
    );
}

#[test]
fn no_report_replaces_a_file_that_the_command_line_names() {
    let sandbox = stage().with_env("INHERITED", "inherited.db");
    for file in [
        "data",
        "app/inner.db",
        "app/server.js",
        "app/pkg/main.py",
        "inherited.db",
        "wrapped.db",
    ] {
        sandbox.write(file, PRECIOUS);
    }
    sandbox.write("start.sh", "exec notes \"$(dirname \"$0\")/wrapped.db\"\n");
    symlink("data", sandbox.path("link")).unwrap();
    fs::hard_link(sandbox.path("data"), sandbox.path("twin")).unwrap();
    let cases = [
        ("data", "check --output data --env-file data -- notes"),
        ("data", "check --output link --env-file twin -- notes"),
        ("data", "conform --format junit=./data -- notes --db=link"),
        ("data", "check --output twin --env DB=data -- notes"),
        ("data", "check --output data --baseline twin -- notes"),
        (
            "data",
            "check --output data -- notes sqlite:///data?mode=ro",
        ),
        ("data", "analyze twin --output link"),
        ("bin/notes", "check --output bin/notes -- notes"),
        ("puppet.json", "check --output puppet.json -- notes"),
        ("start.sh", "check --output start.sh -- sh start.sh"),
        ("wrapped.db", "check --output wrapped.db -- sh start.sh"),
        ("inherited.db", "check --output inherited.db -- notes"),
        (
            "app/inner.db",
            "check --output app/inner.db --cwd app -- notes inner.db",
        ),
        (
            "app/server.js",
            "check --output app/server.js -- notes --directory app server",
        ),
        (
            "app/pkg/main.py",
            "check --output app/pkg/main.py --cwd app -- notes -m pkg.main",
        ),
    ];
    for (file, line) in cases {
        assert_spared(&sandbox, file, line);
    }
    assert_eq!(shell(&sandbox, "$0 analyze --output data <data").0, 2);
    assert_eq!(sandbox.read("data"), PRECIOUS);
}

#[test]
fn no_report_replaces_a_file_that_a_config_leads_to() {
    let sandbox = stage();
    for file in ["mine.env", "theirs.env", "key", "line.js"] {
        sandbox.write(file, PRECIOUS);
    }
    let entry = |env_file| json!({"command": "notes", "envFile": env_file});
    let servers = json!({
        "mine": entry("mine.env"),
        "theirs": entry("theirs.env"),
        "line": {"command": "notes line.js"},
    });
    sandbox.write(".vscode/mcp.json", json!({"servers": servers}).to_string());
    sandbox.write("home/.claude.json", "{}");
    let reads_key =
        json!({"type": "local", "command": ["notes"], "environment": {"KEY": "{file:key}"}});
    sandbox.write(
        "opencode.json",
        json!({"mcp": {"other": reads_key}}).to_string(),
    );
    for file in [
        ".vscode/mcp.json",
        "home/.claude.json",
        "opencode.json",
        "mine.env",
        "theirs.env",
        "key",
        "line.js",
    ] {
        assert_spared(
            &sandbox,
            file,
            &format!("check --server mine --trust-project --output {file}"),
        );
    }
}

#[test]
fn no_report_or_recording_replaces_the_authorities() {
    let sandbox = stage();
    sandbox.write(
        "ca.pem",
        rcgen::generate_simple_self_signed(["localhost".to_owned()])
            .unwrap()
            .cert
            .pem(),
    );
    assert_spared(
        &sandbox,
        "ca.pem",
        "check --output ca.pem --ca-cert ca.pem https://localhost:1/mcp",
    );
    assert_spared(
        &sandbox,
        "ca.pem",
        "tap --record ca.pem --ca-cert ca.pem --listen 0 https://localhost:1/mcp",
    );
}

#[test]
fn no_recording_goes_to_a_file_of_the_servers() {
    let sandbox = stage();
    sandbox.write("empty.db", "");
    assert_spared(
        &sandbox,
        "empty.db",
        "tap --record ./empty.db -- notes --db empty.db",
    );
    assert_eq!(
        run(&sandbox, "tap --record new.db -- notes new.db").status,
        2
    );
    assert!(!fs::exists(sandbox.path("new.db")).unwrap());
}

#[test]
fn two_reports_do_not_share_a_file_under_two_names() {
    let sandbox = stage();
    symlink("new", sandbox.path("dangling")).unwrap();
    fs::hard_link(sandbox.write("old", ""), sandbox.path("twin")).unwrap();
    for (one, other) in [
        ("new", "./new"),
        ("new", "bin/../new"),
        ("new", "dangling"),
        ("old", "twin"),
    ] {
        let outcome = run(
            &sandbox,
            &format!("check --format html={one} --output {other} -- notes"),
        );
        assert!(
            outcome.status == 2 && outcome.stderr.contains("two reports") && outcome.starts() == 0,
            "{outcome}"
        );
    }
    assert!(
        shell(&sandbox, "$0 check --format html=old -- notes >twin")
            .1
            .contains("two reports")
    );
}

#[test]
fn an_earlier_report_is_replaced_although_a_variable_names_it() {
    let sandbox = stage()
        .with_env("REPORT", "report")
        .with_env("GITHUB_STEP_SUMMARY", "summary");
    sandbox.write("summary", "# Checks\n");
    sandbox.write("unrelated", PRECIOUS);
    for format in ["text", "json", "markdown", "html", "junit", "sarif", "text"] {
        let line = format!(
            "check --quick --format {format} --output report --format markdown=summary -- notes ."
        );
        let outcome = run(&sandbox, &line);
        assert_eq!(outcome.status, 0, "{format}: {outcome}");
    }
    for _ in 0..2 {
        assert_eq!(
            shell(
                &sandbox,
                r#""$0" conform --protocol 2026-07-28 --output report -- "$0" serve"#
            )
            .0,
            0
        );
    }
    assert_eq!(
        run(
            &sandbox,
            "check --quick --output unrelated --format html=/dev/null -- notes"
        )
        .status,
        0
    );
}

#[test]
fn an_earlier_report_of_a_failure_or_of_several_servers_is_replaced() {
    let sandbox = stage().with_env("REPORT", "report");
    let absent = json!({"command": "absent-program"});
    sandbox.write(
        "two.json",
        json!({"mcpServers": {"one": absent, "other": absent}}).to_string(),
    );
    for line in [
        "check --output report -- absent-program",
        "check --output report --config two.json",
    ]
    .repeat(2)
    {
        let outcome = run(&sandbox, line);
        assert_eq!(outcome.status, 1, "{line}: {outcome}");
    }
}

#[test]
fn endless_or_huge_input_is_refused() {
    let sandbox = stage();
    File::create(sandbox.path("huge"))
        .unwrap()
        .set_len(2 << 30)
        .unwrap();
    let cases = [
        ("$0 check --baseline huge -- notes", "limit of 1024 MiB"),
        ("$0 check --baseline /dev/zero -- notes", "a device"),
        (
            "yes | $0 check --baseline /dev/stdin -- notes",
            "not a JSON report",
        ),
        (
            "mkfifo idle && $0 check --baseline idle -- notes",
            "nothing writes to",
        ),
        (
            "$0 check --ca-cert huge https://localhost:1",
            "limit of 16 MiB",
        ),
        (
            "yes | $0 check --ca-cert /dev/stdin https://localhost:1",
            "limit of 16 MiB",
        ),
        ("$0 analyze /dev/urandom", "a device"),
    ];
    for (line, says) in cases {
        let (status, stderr) = shell(&sandbox, line);
        assert!(
            status == 2 && stderr.contains(says),
            "{line}: {status} {stderr}"
        );
    }
    assert!(sandbox.journal("puppet").is_empty());
}

#[test]
fn a_baseline_may_come_through_a_pipe() {
    let line = "$0 check --output saved.json -- notes && cat saved.json | $0 check --baseline \
                /dev/stdin -- notes";
    assert_eq!(shell(&stage(), line), (0, String::new()));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_behind_an_output_is_no_panic_and_costs_no_other_report() {
    let sandbox = stage();
    sandbox.program(
        "bin/warns",
        "#!/bin/sh\necho 'signed in as ann@example.org' >&2\nexec notes\n",
    );
    let cases = [
        ("check --deny-warnings -- warns 2>/dev/full", 1),
        ("check -- notes >/dev/full 2>&1", 2),
        ("check --nonsense 2>/dev/full", 2),
        (
            "check --format text=/dev/full --format json=saved --format html -- notes",
            2,
        ),
        ("serve --fault crash 2>/dev/full", 1),
        ("explain >/dev/full", 2),
        ("completions bash >/dev/full", 2),
        ("schema >/dev/full", 2),
    ];
    for (line, status) in cases {
        assert_eq!(shell(&sandbox, &format!("$0 {line}")).0, status, "{line}");
    }
    assert!(sandbox.read("saved").starts_with('{'));
}

#[test]
fn a_reader_that_has_left_is_no_fault() {
    let sandbox = stage();
    for line in [
        "check -- notes",
        "explain",
        "completions bash",
        "schema",
        "--help",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = sandbox.command();
        let status = command
            .args(line.split(' '))
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .status();
        assert_eq!(status.unwrap().code(), Some(0), "{line}");
    }
}

#[test]
fn an_env_file_that_is_a_pipe_reaches_every_entry() {
    let sandbox = stage();
    let server = sandbox.program(
        "needy",
        "#!/bin/sh\n[ \"$NOTES\" = precious ] && exec notes\n",
    );
    let servers = json!({
        "one": {"command": server, "args": ["1"]},
        "two": {"command": server, "args": ["2"]},
    });
    sandbox.write("mcp.json", json!({"mcpServers": servers}).to_string());
    let line = "echo NOTES=precious | \"$0\" check --client cursor --config mcp.json --env-file \
                /dev/stdin";
    assert_eq!(shell(&sandbox, line).0, 0);
}
