//! No process is left, wherever a check is interrupted.

use std::{
    fs,
    process::{Command, Stdio},
    thread::sleep,
    time::Duration,
};

use serde_json::json;

use crate::support::Sandbox;

/// Shell commands that detach a daemon and hang. The ids of both go in the file `ids`.
const STALL: &str = "setsid sh -c 'echo $$ >> ids; exec sleep 60' & echo $$ >> ids; exec sleep 60";

/// Sends each signal to a check once `stalls` processes have reached [`STALL`].
fn assert_interruptible(stalls: usize, args: &[&str], prepare: impl Fn(&Sandbox)) {
    for (signal, status) in [("INT", 130), ("TERM", 143)] {
        let sandbox = Sandbox::new();
        sandbox.write("ids", "");
        prepare(&sandbox);
        let mut check = sandbox
            .command()
            .arg("check")
            .args(args)
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        assert!(
            soon(|| sandbox.read("ids").lines().count() == 2 * stalls),
            "the stage was not reached"
        );
        Command::new("sh")
            .arg("-c")
            .arg(format!("kill -{signal} {}", check.id()))
            .status()
            .unwrap();
        assert_eq!(check.wait().unwrap().code(), Some(status));
        let is_gone = |id| {
            fs::read_to_string(format!("/proc/{id}/stat"))
                .ok()
                .is_none_or(|stat| stat.contains(") Z"))
        };
        let ids = sandbox.read("ids");
        assert!(
            ids.lines().all(|id| soon(|| is_gone(id))),
            "a process is left after SIG{signal}"
        );
    }
}

fn soon(is_so: impl Fn() -> bool) -> bool {
    (0..2000).any(|_| {
        sleep(Duration::from_millis(10));
        is_so()
    })
}

#[test]
fn a_signal_ends_a_version_look_up() {
    assert_interruptible(1, &["--", "node", "server.js"], |sandbox| {
        sandbox.write("server.js", "");
        let crash = "echo \"SyntaxError: Unexpected token '?'\" >&2; exit 1";
        sandbox.program(
            "bin/node",
            format!("#!/bin/sh\nif [ \"$1\" = --version ]; then {STALL}; fi\n{crash}\n"),
        );
    });
}

#[test]
fn a_signal_ends_a_trial() {
    assert_interruptible(1, &["--config", ".mcp.json"], |sandbox| {
        let entry =
            json!({"type": "stido", "command": "sh", "args": [sandbox.write("stall.sh", STALL)]});
        sandbox.write(".mcp.json", json!({"mcpServers": {"a": entry}}).to_string());
    });
}

#[test]
fn a_signal_ends_every_job() {
    assert_interruptible(3, &["--config", ".mcp.json", "--jobs", "3"], |sandbox| {
        let entry =
            |name| json!({"command": "sh", "args": [sandbox.write("stall.sh", STALL), name]});
        let servers = json!({"a": entry("a"), "b": entry("b"), "c": entry("c")});
        sandbox.write(".mcp.json", json!({"mcpServers": servers}).to_string());
    });
}
