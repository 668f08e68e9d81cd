//! A server is ended as its client would end it, and no other process is touched.

#![cfg(target_os = "linux")]

mod containers;
mod wrappers;

use std::{
    fs,
    io::Write,
    process::{Child, Command, Output, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::support::{BINARY, Sandbox};

/// Shell functions. `save` takes a second and logs more than a pipe holds. `idle` notes its id in
/// the file `$1`.
const FUNCTIONS: &str = r#"
save() { sleep 1; head -c 200000 /dev/zero | tr '\0' '\n' >&2 || exit; echo saved >> notes; exit; }
await() { until [ -s "$1" ]; do sleep 0.02; done; }
idle='echo $$ >> "$0"; exec sleep 60 </dev/null >/dev/null 2>&1'
"#;

/// A sandbox in which `sh server.sh` runs `script`, and `mcptriage` is on the PATH.
fn with_server(script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("server.sh", format!("{FUNCTIONS}{script}\n"));
    sandbox.write("notes", "");
    fs::create_dir(sandbox.root.join("bin")).unwrap();
    std::os::unix::fs::symlink(BINARY, sandbox.root.join("bin/mcptriage")).unwrap();
    sandbox
}

fn bash(sandbox: &Sandbox, script: &str) -> Output {
    let mut bash = Command::new("bash");
    bash.args(["-c", &format!("{FUNCTIONS}{script}")])
        .current_dir(&sandbox.root)
        .env_clear()
        .envs(&sandbox.env);
    bash.stdin(Stdio::null()).output().unwrap()
}

fn start(sandbox: &Sandbox, line: &str) -> Child {
    let mut command = sandbox.command();
    command
        .args(line.split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

fn lines(sandbox: &Sandbox, file: &str) -> Vec<String> {
    fs::read_to_string(sandbox.path(file))
        .unwrap_or_default()
        .lines()
        .map(str::to_owned)
        .collect()
}

#[track_caller]
fn until(is_so: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(40);
    while !is_so() {
        assert!(Instant::now() < deadline, "waited in vain");
        sleep(Duration::from_millis(10));
    }
}

fn is_running(id: &str) -> bool {
    fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| !stat.contains(") Z"))
}

fn signal(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

#[track_caller]
fn assert_gone(sandbox: &Sandbox, count: usize) {
    let ids = lines(sandbox, "ours");
    assert_eq!(ids.len(), count);
    assert!(
        !ids.iter().any(|id| is_running(id)),
        "one of {ids:?} is left"
    );
}

/// Also ends them, since the test has started them.
#[track_caller]
fn assert_spared(sandbox: &Sandbox, count: usize) {
    let mut ids = lines(sandbox, "theirs");
    ids.retain(|id| is_running(id));
    for id in &ids {
        _ = kill_process(Pid::from_raw(id.parse().unwrap()).unwrap(), Signal::KILL);
    }
    assert_eq!(ids.len(), count);
}

#[test]
fn inherited_jobs_and_their_orphans_are_spared_and_the_servers_daemon_is_not() {
    // The job detaches its daemon while the server is running, in the very way that the server
    // does.
    let jobs = r#"sh -c "$idle" theirs &
        { await ours; setsid -f env -i sh -c "$idle" theirs; sh -c "$idle" theirs & sleep 0.2; echo > go; } &"#;
    let server =
        r#"[ -s ours ] || setsid -f env -i sh -c "$idle" ours; await go; exec mcptriage serve"#;
    for command in [
        "check -- sh server.sh",
        "conform -- sh server.sh",
        "inspect sh server.sh --method tools/list",
    ] {
        let sandbox = with_server(server);
        let output = bash(&sandbox, &format!("{jobs}\nexec mcptriage {command}"));
        assert_spared(&sandbox, 3);
        assert!(output.status.success(), "{output:?}");
        assert_gone(&sandbox, 1);
    }
}

#[test]
fn a_report_passes_through_an_inherited_child() {
    let sandbox = with_server("");
    let output = bash(
        &sandbox,
        "exec mcptriage check --format json -- mcptriage serve > >(tee log)",
    );
    assert!(
        String::from_utf8_lossy(&output.stdout).contains("\"connected\""),
        "{output:?}"
    );
}

#[test]
fn a_server_saves_at_the_end_of_input_in_every_command() {
    for (line, starts) in [
        ("check --quick -- sh server.sh", 1),
        ("check -- sh server.sh", 2),
        ("inspect sh server.sh --method tools/list", 1),
    ] {
        let sandbox = with_server("mcptriage serve; save");
        assert_eq!(sandbox.run(&line.split(' ').collect::<Vec<_>>()).status, 0);
        assert_eq!(lines(&sandbox, "notes").len(), starts, "{line}");
    }
}

#[test]
fn a_stuck_server_gets_its_time_too() {
    for ending in ["cat >/dev/null; save", "trap save TERM; sleep 60 & wait"] {
        let sandbox = with_server(&format!("echo $$ >> ours; {ending}"));
        assert_eq!(
            sandbox
                .check(&["--quick", "--timeout", "1", "--", "sh", "server.sh"])
                .status,
            1
        );
        assert_gone(&sandbox, lines(&sandbox, "notes").len());
    }
}

#[test]
fn what_a_wrapper_leaves_running_may_finish_saving() {
    for rest in ["sh saver.sh &", "setsid -f sh saver.sh >/dev/null 2>&1"] {
        for saver in ["save", "trap save TERM; sleep 60 & wait"] {
            let sandbox = with_server(&format!("mcptriage serve; {rest}"));
            sandbox.write("saver.sh", format!("{FUNCTIONS}echo $$ >> ours; {saver}"));
            sandbox
                .check(&["--quick", "--", "sh", "server.sh"])
                .assert_verdict("connected");
            assert_eq!(lines(&sandbox, "notes"), ["saved"], "{rest} {saver}");
            assert_gone(&sandbox, 1);
        }
    }
}

#[test]
fn a_child_is_ended_where_it_cannot_be_marked() {
    let sandbox = with_server(r#"sh -c "$idle" ours & await ours; exec mcptriage serve"#);
    assert!(
        bash(
            &sandbox,
            "ulimit -x 100; exec mcptriage check --quick -- sh server.sh"
        )
        .status
        .success()
    );
    assert_gone(&sandbox, 1);
}

#[test]
fn a_server_that_exits_is_not_signalled() {
    let sandbox =
        with_server("trap 'echo signalled >> notes' TERM INT HUP; mcptriage serve; sleep 0.3");
    sandbox
        .check(&["--", "sh", "server.sh"])
        .assert_verdict("connected");
    assert_eq!(sandbox.read("notes"), "");
}

#[test]
fn a_daemon_stays_while_another_server_may_be_using_it() {
    let sandbox = with_server(
        r#"setsid -f sh -c "$idle" ours; await ours; mcptriage serve; echo > first-is-over"#,
    );
    let second = "await first-is-over; sleep 2.5; kill -0 $(cat ours) && exec mcptriage serve";
    sandbox.write("second.sh", format!("{FUNCTIONS}{second}"));
    let entry = |script| json!({"command": "sh", "args": [sandbox.path(script)]});
    sandbox.write(
        ".mcp.json",
        json!({"mcpServers": {"a": entry("server.sh"), "b": entry("second.sh")}}).to_string(),
    );
    let outcome = sandbox.check(&["--quick", "--config", ".mcp.json", "--jobs", "2"]);
    assert_eq!(outcome.status, 0, "{}", outcome.stdout);
    assert_gone(&sandbox, 1);
}

#[test]
fn a_signal_lets_every_server_save() {
    for (sent, status) in [(Signal::INT, 130), (Signal::TERM, 143), (Signal::HUP, 129)] {
        let sandbox = with_server("echo $$ >> ours; cat >/dev/null; save");
        let entry = |name| json!({"command": "sh", "args": [sandbox.path("server.sh"), name]});
        sandbox.write(
            ".mcp.json",
            json!({"mcpServers": {"a": entry("a"), "b": entry("b")}}).to_string(),
        );
        let check = start(&sandbox, "check --config .mcp.json --jobs 2");
        until(|| lines(&sandbox, "ours").len() >= 2);
        // A launcher passes on what the terminal has sent to both.
        signal(&check, sent);
        signal(&check, sent);
        let output = check.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(status));
        assert!(
            String::from_utf8_lossy(&output.stderr).contains("Waiting for 2 servers"),
            "{output:?}"
        );
        assert_gone(&sandbox, lines(&sandbox, "notes").len());
    }
}

#[test]
fn a_second_ctrl_c_kills() {
    let sandbox =
        with_server("trap '' TERM; echo $$ >> ours; cat >/dev/null; sleep 3.5; echo late > notes");
    let mut check = start(&sandbox, "check -- sh server.sh");
    until(|| !lines(&sandbox, "ours").is_empty());
    while check.try_wait().unwrap().is_none() {
        signal(&check, Signal::INT);
        sleep(Duration::from_millis(100));
    }
    assert_eq!(check.wait().unwrap().code(), Some(130));
    assert_eq!(sandbox.read("notes"), "");
    assert_gone(&sandbox, 1);
}

#[test]
fn ctrl_c_at_a_prompt_lets_the_server_save_and_spares_the_rest() {
    let sandbox = with_server("echo $$ >> ours; mcptriage serve; save");
    let line = r#"setsid sh -c 'echo $$ >> theirs; exec sleep 60' </dev/null >/dev/null 2>&1 &
        exec mcptriage check --quick -- sh server.sh"#;
    let mut terminal = Command::new("script");
    terminal
        .args(["-qefc", line, "screen"])
        .current_dir(&sandbox.root)
        .env_clear()
        .envs(&sandbox.env);
    let mut terminal = terminal
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let mut keyboard = terminal.stdin.take().unwrap();
    until(|| {
        lines(&sandbox, "screen")
            .iter()
            .any(|line| line.contains("Call one?"))
    });
    keyboard.write_all(b"\x03").unwrap();
    let status = terminal.wait().unwrap();
    assert_spared(&sandbox, 1);
    assert_eq!(status.code(), Some(130));
    assert_eq!(lines(&sandbox, "notes"), ["saved"]);
    assert_gone(&sandbox, 1);
}

#[test]
fn the_tap_waits_for_a_server_under_a_wrapper() {
    for saver in [
        "cat <&3 >/dev/null; save",
        "trap save TERM; sleep 60 & wait",
    ] {
        let sandbox = with_server("exec 3<&0; sh saver.sh >/dev/null 2>&1 & await ours");
        sandbox.write("saver.sh", format!("{FUNCTIONS}echo $$ >> ours; {saver}"));
        let mut tap = start(&sandbox, "tap --record tape -- sh server.sh");
        let _still_open = tap.stdin.take();
        assert!(tap.wait().unwrap().success());
        assert_eq!(lines(&sandbox, "notes"), ["saved"], "{saver}");
        assert_gone(&sandbox, 1);
    }
}

#[test]
fn a_tap_that_is_killed_leaves_its_server_time_to_save() {
    let sandbox = with_server("exec 2>/dev/null; echo $$ >> ours; cat >/dev/null; save");
    let mut tap = start(&sandbox, "tap --record tape -- sh server.sh");
    until(|| !lines(&sandbox, "ours").is_empty());
    tap.kill().unwrap();
    tap.wait().unwrap();
    until(|| !is_running(&lines(&sandbox, "ours")[0]));
    assert_eq!(lines(&sandbox, "notes"), ["saved"]);
}
