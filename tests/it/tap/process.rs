//! To a client, the tap is the server: the same bytes, signals and exit status.

use std::{
    io::Write,
    os::unix::process::ExitStatusExt,
    process::{Command, Stdio},
};

use proptest::{prelude::*, test_runner::RngSeed};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::client::*;
use crate::support::Sandbox;

/// Pieces of messages, of bad framing and of invalid UTF-8.
const PIECES: [&[u8]; 12] = [
    br#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo"}}"#,
    br#"{"jsonrpc":"2.0","id":1,"result":"#,
    b"Content-Length: 5\r\n\r\n",
    b"\n",
    b"\r\n",
    b"{",
    b"}",
    b"\"",
    b"\0",
    b"\xef\xbb\xbf",
    b"\xff\xc3",
    b"-----BEGIN",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn bytes_out_equal_bytes_in_under_any_chunking(
        pieces in prop::collection::vec(
            prop_oneof![
                8 => prop::sample::select(&PIECES[..]).prop_map(<[u8]>::to_vec),
                4 => prop::collection::vec(any::<u8>(), 0..40),
                1 => (0..150_000_usize).prop_map(|length| vec![b'x'; length]),
            ],
            0..30,
        ),
        sizes in prop::collection::vec(prop_oneof![1..8_usize, 1..100_000_usize], 1..8),
    ) {
        let sandbox = Sandbox::new();
        let input = pieces.concat();
        let mut tap = sandbox.command();
        tap.args(["tap", "--record", FILE, "--", "tee", "/dev/stderr"]);
        tap.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut tap = tap.spawn().unwrap();
        let mut stdin = tap.stdin.take().unwrap();
        let mut rest = input.as_slice();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || {
                for size in sizes.iter().cycle() {
                    if rest.is_empty() {
                        break;
                    }
                    let chunk = rest.split_off(..rest.len().min(*size)).unwrap();
                    stdin.write_all(chunk).unwrap();
                }
            });
            tap.wait_with_output().unwrap()
        });
        prop_assert!(output.stdout == input && output.stderr == input && output.status.success());
        let has_finished = sandbox.read(FILE).ends_with("{\"exit\":{\"code\":0}}}\n");
        prop_assert!(has_finished, "the recorder did not finish");
    }
}

fn shell(sandbox: &Sandbox, script: &str) -> StdioClient {
    StdioClient::start(sandbox, &[], &["sh", "-c", script])
}

fn signal(client: &StdioClient, signal: Signal) {
    kill_process(Pid::from_child(&client.tap), signal).unwrap();
}

fn is_running(pid: &str) -> bool {
    match std::fs::read_to_string(format!("/proc/{pid}/stat")) {
        Ok(stat) => !stat.contains(") Z"),
        Err(_) => Command::new("sh")
            .args(["-c", &format!("kill -0 {pid}")])
            .output()
            .unwrap()
            .status
            .success(),
    }
}

#[test]
fn half_a_line_passes_without_waiting_for_the_rest() {
    let sandbox = Sandbox::new();
    let mut client = shell(&sandbox, "head -c 4; echo");
    client.write("{\"js");
    assert_eq!(client.read_line(), "{\"js\n");
    client.close();
}

#[test]
fn it_ends_as_the_server_ends() {
    let sandbox = Sandbox::new();
    assert_eq!(shell(&sandbox, "exit 42").close().status.code(), Some(42));
    for signal in [Signal::TERM, Signal::KILL, Signal::PIPE] {
        let status = shell(&sandbox, &format!("kill -{} $$", signal.as_raw()))
            .close()
            .status;
        assert_eq!(status.signal(), Some(signal.as_raw()));
    }
}

#[test]
fn each_signal_reaches_the_server_which_decides_what_to_do() {
    let sandbox = Sandbox::new();
    let traps = "for s in HUP USR1; do trap \"echo $s\" $s; done; trap 'echo TERM; exit 7' TERM";
    let mut client = shell(
        &sandbox,
        &format!("{traps}; echo ready; while :; do sleep 1 & wait; done"),
    );
    client.read_line();
    for (sent, heard) in [
        (Signal::HUP, "HUP\n"),
        (Signal::USR1, "USR1\n"),
        (Signal::TERM, "TERM\n"),
    ] {
        signal(&client, sent);
        assert_eq!(client.read_line(), heard);
    }
    assert_eq!(client.close().status.code(), Some(7));
}

#[test]
fn killing_the_tap_leaves_no_process_and_keeps_the_records() {
    let sandbox = Sandbox::new();
    let mut client = shell(
        &sandbox,
        "trap '' TERM HUP PIPE; sleep 600 & echo $$ $!; wait",
    );
    let pids = client.read_line();
    eventually("the record", || sandbox.read(FILE).contains("noise"));
    assert!(pids.split_whitespace().all(is_running));
    signal(&client, Signal::KILL);
    client.close();
    eventually("the end of the server and its child", || {
        !pids.split_whitespace().any(is_running)
    });
    analyze(&sandbox, &[])
        .assert_cause("stdout-noise")
        .assert_says(pids.trim());
}

#[test]
fn a_closed_stdout_is_seen_while_the_server_runs_on() {
    let sandbox = Sandbox::new();
    let mut client = shell(&sandbox, "exec >&-; cat >/dev/null");
    assert_eq!(client.read_line(), "");
    assert!(client.tap.try_wait().unwrap().is_none());
    assert!(client.close().status.success());
}

#[test]
fn a_child_that_holds_stdout_does_not_keep_the_tap_alive() {
    let sandbox = Sandbox::new();
    let mut client = shell(&sandbox, "sleep 600 & echo $!; exit 3");
    let pid = client.read_line();
    assert_eq!(client.close().status.code(), Some(3));
    eventually("the child's end", || !is_running(pid.trim()));
}

#[test]
fn a_command_that_cannot_start_is_recorded() {
    let sandbox = Sandbox::new();
    let stale = sandbox.program("stale.py", "#!/gone/bin/python\n");
    let plain = sandbox.write("plain.js", "");
    let crlf = sandbox.program("crlf.sh", "#!/bin/sh\r\n");
    for (program, status, code) in [
        ("no-such-server", 127, "command-not-found"),
        (&stale, 127, "interpreter-not-found"),
        (&plain, 126, "command-not-executable"),
        (&crlf, 127, "interpreter-not-found"),
        ("./", 126, "command-not-executable"),
    ] {
        let output = StdioClient::start(&sandbox, &["--name", "server"], &[program]).close();
        assert_eq!(output.status.code(), Some(status));
        assert!(String::from_utf8_lossy(&output.stderr).contains("cannot start"));
        let recorded = analyze(&sandbox, &[])
            .assert_cause(code)
            .finding(code)
            .clone();
        let live = sandbox.check(&["--", program]).finding(code).clone();
        assert_eq!(recorded["message"], live["message"]);
        assert_eq!(recorded["evidence"], live["evidence"]);
        assert!(
            !sandbox.read(FILE).contains(code),
            "a recording holds facts, and no finding"
        );
    }
}

#[test]
fn a_disk_that_fills_up_costs_neither_the_conversation_nor_the_earlier_records() {
    let sandbox = Sandbox::new();
    let mut tap = Command::new("sh");
    tap.args([
        "-c",
        "ulimit -S -f 8; exec \"$@\"",
        "sh",
        crate::support::BINARY,
        "tap",
        "--record",
        FILE,
        "--",
    ]);
    tap.args([crate::support::BINARY, "serve"])
        .current_dir(&sandbox.root)
        .env_clear()
        .envs(&sandbox.env);
    let mut client = StdioClient::of(&mut tap);
    client.connect().send_each(&[echo()]);
    for id in 3..100 {
        let reply = client.send_each(&[call(id, json!({"text": "more"}))]);
        assert_eq!(reply["result"]["content"][0]["text"], "more");
    }
    let output = client.close();
    assert!(output.status.success());
    assert_eq!(
        String::from_utf8_lossy(&output.stderr)
            .matches("the recording cannot be written")
            .count(),
        1
    );
    assert!(sandbox.read(FILE).len() <= 8 << 10);
    analyze(&sandbox, &[]).assert_verdict("accepted");
}
