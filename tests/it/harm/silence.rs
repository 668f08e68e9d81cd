//! A slow server is not failed by luck, and hung ones do not waste time.
//!
//! Nothing here is timed. What a check costs is read from how often it starts a server, and from
//! what overlaps. These show that real processes bring the right verdicts. What one wait decides,
//! for every latency and wording, is tested against simulated servers in
//! `src/session/waiting/tests`.

#![cfg(unix)]

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox};

/// Runs `test` with process inspection and without it, side by side.
fn with_and_without_proc(test: impl Fn(Sandbox) + Sync) {
    std::thread::scope(|scope| {
        scope.spawn(|| test(Sandbox::new()));
        scope.spawn(|| test(Sandbox::new().with_env("MCPTRIAGE_NO_PROC", "1")));
    });
}

fn for_each_at_once<T: Sync>(cases: &[T], test: impl Fn(&T) + Sync) {
    std::thread::scope(|scope| {
        for case in cases {
            scope.spawn(|| test(case));
        }
    });
}

/// Writes a shell script that notes each of its starts in `NAME.starts`, and has a healthy server
/// as `$SERVE`.
fn script(sandbox: &Sandbox, name: &str, body: &str) -> String {
    let [program, script] = sandbox.puppet("puppet", json!({}));
    let prelude = format!(
        "cd '{}'\necho >> {name}.starts\nSERVE='{program} {script}'",
        sandbox.root.display()
    );
    sandbox.write(&format!("{name}.sh"), format!("{prelude}\n{body}\n"))
}

fn starts(sandbox: &Sandbox, name: &str) -> usize {
    sandbox.read(&format!("{name}.starts")).lines().count()
}

fn check_script(sandbox: &Sandbox, body: &str, flags: &[&str]) -> Outcome {
    sandbox.check(&[flags, &["--", "sh", &script(sandbox, "server", body)]].concat())
}

/// Checks a config whose entries are `server0`, `server1` and so on, and returns their root causes.
fn check_scripts(sandbox: &Sandbox, bodies: &[&str], flags: &[&str]) -> Vec<Value> {
    let mut entries = serde_json::Map::new();
    for (index, body) in bodies.iter().enumerate() {
        let name = format!("server{index}");
        entries.insert(
            name.clone(),
            json!({"command": "sh", "args": [script(sandbox, &name, body)]}),
        );
    }
    root_causes(sandbox, entries.into(), flags)
}

fn root_causes(sandbox: &Sandbox, entries: Value, flags: &[&str]) -> Vec<Value> {
    let config = sandbox.write(".mcp.json", json!({"mcpServers": entries}).to_string());
    let outcome = sandbox.check(&[&["--config", &config], flags].concat());
    let servers = outcome.json["servers"]
        .as_array()
        .unwrap_or_else(|| panic!("{outcome}"));
    servers
        .iter()
        .map(|server| server["root_cause"].clone())
        .collect()
}

mod slow {
    use super::*;

    /// Sets `$delay` to the next of `delays` at each start.
    fn delayed(delays: &str, body: &str) -> String {
        format!(
            "delay=$(echo {delays} 0 0 0 0 0 0 | cut -d' ' -f$(($(wc -l < server.starts))))\n{body}"
        )
    }

    #[test]
    fn a_synchronous_server_is_left_alone() {
        let body = delayed(
            "1.2",
            r#"read -r line; sleep $delay; { echo "$line"; cat; } | $SERVE"#,
        );
        with_and_without_proc(|sandbox| {
            let outcome = check_script(&sandbox, &body, &[]);
            outcome.assert_clean();
            assert_eq!(outcome.server()["protocol"]["era"], "dual");
            assert_eq!(starts(&sandbox, "server"), 2);
            assert_eq!(
                outcome
                    .methods()
                    .iter()
                    .filter(|it| **it == "notifications/initialized")
                    .count(),
                1
            );
        });
    }

    #[test]
    fn a_server_that_reads_ahead_is_not_taken_for_unflushed() {
        let body = delayed("1.3 0.9 0.9 0.9", "cat | { sleep $delay; $SERVE; }");
        with_and_without_proc(|sandbox| _ = check_script(&sandbox, &body, &[]).assert_clean());
    }

    #[test]
    fn a_reply_that_comes_long_after_stdin_closed_costs_no_third_start() {
        with_and_without_proc(|sandbox| {
            let outcome = check_script(
                &sandbox,
                &delayed("6", "cat | { sleep $delay; $SERVE; }"),
                &["--echo"],
            );
            outcome.assert_clean().assert_verdict("accepted");
            assert_eq!(starts(&sandbox, "server"), 2);
        });
    }

    #[test]
    fn a_server_that_knows_both_framings_is_not_blamed_for_one() {
        let sandbox = Sandbox::new().with_env("MCPTRIAGE_NO_PROC", "1");
        let [program, framed] = sandbox.puppet("framed", json!({"framing": "length"}));
        let body = format!(
            r#"[ $(wc -l < server.starts) -eq 1 ] && exec cat > /dev/null
               read -r line
               case $line in Content-Length*) SERVE='{program} {framed}';; esac
               {{ echo "$line"; cat; }} | $SERVE"#
        );
        check_script(&sandbox, &body, &[]).assert_clean();
    }

    #[test]
    fn a_reply_after_the_timeout_is_no_answer_and_no_missing_flush() {
        for_each_at_once(
            &[
                "sleep 2; $SERVE",
                r#"read -r line; sleep 2; echo "$line" | $SERVE"#,
            ],
            |body| {
                with_and_without_proc(|sandbox| {
                    check_script(&sandbox, body, &["--timeout", "1"]).assert_cause("no-response");
                });
            },
        );
    }

    #[test]
    fn a_server_with_a_timer_of_its_own_is_still_found_unflushed() {
        let body =
            r#"(while sleep 0.2; do :; done) > /dev/null & held=$($SERVE); echo "$held"; kill $!"#;
        check_script(&Sandbox::new(), body, &["--timeout", "6"]).assert_cause("stdout-unflushed");
    }
}

mod prompts {
    use super::*;

    const ASKING: &str = "waits for a person";

    #[test]
    fn a_prompt_costs_no_timeout() {
        with_and_without_proc(|sandbox| {
            let body = "while printf 'Passwort: '; read -r _; do :; done";
            check_script(&sandbox, body, &[])
                .assert_cause("no-response")
                .assert_says(ASKING);
        });
    }

    #[test]
    fn a_prompt_beside_a_timer_costs_no_timeout_if_it_asks_again() {
        with_and_without_proc(|sandbox| {
            let body = "sleep 60 & while printf 'Password: ' >&2; read -r _; do :; done; kill $!";
            check_script(&sandbox, body, &[])
                .assert_cause("no-response")
                .assert_says(ASKING);
            assert_eq!(starts(&sandbox, "server"), 2);
        });
    }

    #[test]
    fn a_prompt_that_cannot_be_proved_is_named_after_the_timeout() {
        with_and_without_proc(|sandbox| {
            let body = "sleep 60 & printf 'Password: ' >&2; cat > /dev/null; kill $!; exit 1";
            let outcome = check_script(&sandbox, body, &["--timeout", "3"]);
            outcome
                .assert_cause("no-response")
                .assert_says("seems to wait at a prompt")
                .assert_says("Password:");
        });
    }

    #[test]
    fn a_slow_server_that_asks_and_fails_when_stdin_ends_is_not_failed() {
        let body = "printf 'Continue? [y/N] ' >&2
                    mkfifo in$$; { sleep 2; kill -0 $$ && $SERVE; } < in$$ &
                    cat > in$$; exit 1";
        with_and_without_proc(|sandbox| {
            _ = check_script(&sandbox, body, &["--quick"]).assert_verdict("connected")
        });
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_prompt_that_takes_the_request_and_then_serves_is_named() {
        let body = "printf 'Proceed? [y/N] ' >&2; read -r _; echo started >&2; echo ready >&2; \
                    exec $SERVE";
        check_script(&Sandbox::new(), body, &[])
            .assert_cause("no-response")
            .assert_says(ASKING);
    }

    #[test]
    fn a_prompt_that_rejects_the_request_is_named() {
        let body = "printf 'Enter passphrase: ' >&2; read -r _; echo incorrect >&2; exit 1";
        check_script(&Sandbox::new(), body, &[])
            .assert_cause("crashed-at-start")
            .assert_says("without asking");
        let unasked = check_script(&Sandbox::new(), "echo 'password: not set' >&2; exit 1", &[]);
        assert!(!unasked.stdout.contains("without asking"), "{unasked}");
    }

    #[test]
    fn it_does_not_hide_another_framing() {
        with_and_without_proc(|sandbox| {
            let script = json!({"start": [{"stderr": "Tools: "}], "framing": "length"});
            sandbox
                .check_puppet(script, &[])
                .assert_cause("content-length-framing");
        });
    }
}

mod batches {
    use super::*;

    /// Notes when it starts, and when it is told to end.
    const HUNG: &str = "echo start >> order; trap 'echo end >> order; exit' TERM; sleep 60 & wait";

    #[test]
    fn more_hung_servers_than_jobs_share_one_timeout() {
        with_and_without_proc(|sandbox| {
            let causes = check_scripts(&sandbox, &[HUNG; 6], &["--jobs", "2", "--timeout", "5"]);
            assert_eq!(causes, ["no-response"; 6]);
            assert_eq!(
                sandbox.read("order"),
                "start\n".repeat(6) + &"end\n".repeat(6)
            );
        });
    }

    #[test]
    fn one_job_is_one_at_a_time() {
        let sandbox = Sandbox::new();
        check_scripts(&sandbox, &[HUNG; 2], &["--jobs", "1", "--timeout", "1"]);
        assert_eq!(sandbox.read("order"), "start\nend\n".repeat(2));
    }

    #[test]
    fn identical_entries_of_a_hung_server_share_its_timeout() {
        let sandbox = Sandbox::new();
        let entry = json!({"command": "sh", "args": [script(&sandbox, "server", HUNG)]});
        let causes = root_causes(
            &sandbox,
            json!({"a": entry, "b": entry, "c": entry}),
            &["--timeout", "1"],
        );
        assert_eq!(causes, ["no-response"; 3]);
        assert_eq!(starts(&sandbox, "server"), 1);
    }

    #[test]
    fn entries_of_a_hung_server_with_other_variables_share_one_more_timeout() {
        let sandbox = Sandbox::new();
        let server = script(&sandbox, "server", HUNG);
        let entry = |mode| json!({"command": "sh", "args": [server], "env": {"MODE": mode}});
        let entries = json!({"a": entry("a"), "b": entry("b"), "c": entry("c")});
        root_causes(&sandbox, entries, &["--jobs", "2", "--timeout", "1"]);
        assert_eq!(
            sandbox.read("order"),
            "start\nend\nstart\nstart\nend\nend\n"
        );
    }

    #[test]
    fn identical_entries_of_a_hung_url_share_its_timeout() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let address = listener.local_addr().unwrap();
        let entry = json!({"type": "http", "url": format!("http://{address}/mcp")});
        let connections = |entries: Value| {
            let causes = root_causes(&Sandbox::new(), entries, &["--timeout", "1"]);
            assert!(
                causes.iter().all(|cause| cause == "no-response"),
                "{causes:?}"
            );
            listener.incoming().take_while(Result::is_ok).count()
        };
        assert_eq!(
            connections(json!({"a": entry, "b": entry, "c": entry})),
            connections(json!({"a": entry}))
        );
    }

    #[test]
    fn hung_servers_that_speak_of_a_lock_share_two_timeouts_at_most() {
        for_each_at_once(
            &["sleep 60 & wait", "while :; do sleep 0.3 & wait; done"],
            |hang| {
                with_and_without_proc(|sandbox| {
                    let body = HUNG.replace(
                        "sleep 60 & wait",
                        &format!("echo 'waiting for file lock' >&2; {hang}"),
                    );
                    let causes = check_scripts(
                        &sandbox,
                        &[body.as_str(); 4],
                        &["--jobs", "4", "--timeout", "3"],
                    );
                    assert_eq!(causes, ["no-response"; 4]);
                    let order = sandbox.read("order");
                    assert!(order.matches("start\nend").count() <= 2, "{order}");
                });
            },
        );
    }

    #[test]
    fn a_hung_holder_that_also_speaks_of_the_lock_fails_no_server() {
        let take =
            "echo 'waiting for the lock' >&2; until mkdir held 2> /dev/null; do sleep 0.2; done";
        let holder = format!("{take}; trap 'rmdir held; exit' TERM; touch taken; sleep 60 & wait");
        let victim = format!(
            "until [ -e taken ]; do sleep 0.1; done; sleep 0.5; {take}; rmdir held; $SERVE"
        );
        with_and_without_proc(|sandbox| {
            let causes = check_scripts(
                &sandbox,
                &[&victim, &holder, &victim],
                &["--jobs", "3", "--timeout", "4"],
            );
            assert_eq!(causes, [Value::Null, json!("no-response"), Value::Null]);
        });
    }

    #[test]
    fn a_waiter_that_answers_as_the_holder_is_ended_is_not_taken_for_a_holder() {
        let take =
            "echo 'waiting for the lock' >&2; until mkdir held 2> /dev/null; do sleep 0.2; done";
        let holder = format!(
            "{take}; trap 'sleep 0.5; rmdir held; exit' TERM; touch taken; sleep 60 & wait"
        );
        let victim = format!(
            "until [ -e taken ]; do sleep 0.1; done; sleep 0.5; {take}; rmdir held; $SERVE"
        );
        let lingering_victim = format!("trap '' TERM; {victim}");
        with_and_without_proc(|sandbox| {
            let causes = check_scripts(
                &sandbox,
                &[&lingering_victim, &holder, &victim],
                &["--jobs", "3", "--timeout", "4"],
            );
            assert_eq!(causes, [Value::Null, json!("no-response"), Value::Null]);
        });
    }

    #[test]
    fn hung_http_servers_share_one_timeout() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let entry = |index| {
            (
                format!("server{index}"),
                json!({"type": "http", "url": format!("http://{address}/{index}")}),
            )
        };
        let entries: serde_json::Map<_, _> = (0..6).map(entry).collect();
        let first_was_still_open = std::thread::spawn(move || {
            let connections: Vec<_> = listener.incoming().take(6).map(Result::unwrap).collect();
            connections[0].set_nonblocking(true).unwrap();
            (
                std::io::copy(&mut &connections[0], &mut std::io::sink()).is_err(),
                connections,
                listener,
            )
        });
        let causes = root_causes(
            &Sandbox::new(),
            entries.into(),
            &["--jobs", "2", "--timeout", "5"],
        );
        assert_eq!(causes, ["no-response"; 6]);
        assert!(first_was_still_open.join().unwrap().0);
    }

    #[test]
    fn a_server_that_says_its_lock_is_taken_is_checked_again_alone() {
        let holder = "mkdir held; trap 'rmdir held; exit' TERM; sleep 60 & wait";
        let victim = "[ $(wc -l < server1.starts) -eq 1 ] && { echo 'waiting for the lock' >&2; \
                      sleep 60; }; $SERVE";
        with_and_without_proc(|sandbox| {
            let causes = check_scripts(
                &sandbox,
                &[holder, victim],
                &["--jobs", "2", "--timeout", "3"],
            );
            assert_eq!(causes, [json!("no-response"), Value::Null]);
            assert_eq!(starts(&sandbox, "server0"), 1);
        });
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_hung_neighbours_lock_fails_no_server() {
        let holder = "exec flock db sh -c 'touch locked; sleep 60'";
        let wait = "until [ -e locked ]; do sleep 0.1; done";
        let queued = format!("{wait}; flock db true; $SERVE");
        let retrying = format!("{wait}; until flock -n db true; do sleep 0.2; done; $SERVE");
        for_each_at_once(&[queued, retrying], |victim| {
            let causes = check_scripts(
                &Sandbox::new(),
                &[holder, victim],
                &["--jobs", "2", "--timeout", "4"],
            );
            assert_eq!(causes, [json!("no-response"), Value::Null]);
        });
    }

    #[test]
    fn time_that_neighbours_take_from_a_server_is_given_back() {
        // It is at work for longer than the timeout, beside many times more busy processes than
        // there are cores.
        let busy = 4 * std::thread::available_parallelism().unwrap().get();
        let spin = "while [ ! -e done ] && [ -e server0.sh ]; do :; done";
        let neighbour =
            format!("for _ in $(seq {busy}); do nice -n 19 sh -c '{spin}' & done; wait; $SERVE");
        let victim = format!("(sleep 4; touch done) & {spin}; $SERVE");
        let sandbox = Sandbox::new();
        let causes = check_scripts(
            &sandbox,
            &[&neighbour, &victim],
            &["--jobs", "2", "--timeout", "3", "--quick"],
        );
        assert_eq!(causes[1], Value::Null);
        assert_eq!(starts(&sandbox, "server1"), 1);
    }
}

#[cfg(target_os = "linux")]
mod locks {
    use std::process::{Command, Stdio};

    use super::*;

    /// Runs `check` while another process, which this test ends, has got as far as to serve.
    fn beside(sandbox: &Sandbox, script: &str, check: impl FnOnce(u32)) {
        let mut other = Command::new("sh")
            .arg(script)
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        while sandbox.journal("puppet").is_empty() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        check(other.id());
        assert!(other.try_wait().unwrap().is_none());
        drop(other.stdin.take());
        other.wait().unwrap();
    }

    #[test]
    fn a_copy_that_waits_for_the_live_copys_lock_stops_the_check() {
        for_each_at_once(
            &["exec flock db $SERVE", "exec 9> db; flock 9; exec $SERVE"],
            |body| {
                let sandbox = Sandbox::new();
                let server = script(&sandbox, "server", body);
                beside(&sandbox, &server, |pid| {
                    let outcome = sandbox.check(&["--", "sh", &server]);
                    outcome
                        .assert_cause("already-running")
                        .assert_verdict("stopped");
                    outcome
                        .assert_says(&format!("process {pid}"))
                        .assert_says("/db");
                    sandbox
                        .check(&["--ignore", "already-running", "--", "sh", &server])
                        .assert_cause("already-running");
                });
            },
        );
    }

    #[test]
    fn another_programs_lock_is_named() {
        let sandbox = Sandbox::new();
        beside(
            &sandbox,
            &script(&sandbox, "other", "exec flock -x db $SERVE"),
            |pid| {
                let outcome = check_script(&sandbox, "exec flock db $SERVE", &[]);
                outcome
                    .assert_cause("port-in-use")
                    .assert_says(&format!("process {pid}"));
            },
        );
    }

    #[test]
    fn servers_that_wait_for_another_programs_lock_are_not_checked_again() {
        let sandbox = Sandbox::new();
        beside(
            &sandbox,
            &script(&sandbox, "other", "exec flock -x db $SERVE"),
            |_| {
                let causes =
                    check_scripts(&sandbox, &["exec flock db $SERVE"; 2], &["--jobs", "2"]);
                assert_eq!(causes, ["port-in-use"; 2]);
                assert_eq!(
                    (starts(&sandbox, "server0"), starts(&sandbox, "server1")),
                    (1, 1)
                );
            },
        );
    }

    #[test]
    fn a_lock_that_is_let_go_in_time_is_no_fault() {
        let sandbox = Sandbox::new();
        let other = script(
            &sandbox,
            "other",
            "flock db sh -c \"$SERVE < /dev/null; sleep 4\"; cat",
        );
        beside(&sandbox, &other, |_| {
            _ = check_script(&sandbox, "exec flock db $SERVE", &[]).assert_clean()
        });
    }

    #[test]
    fn a_live_copy_explains_silence_only_if_the_server_speaks_of_a_lock() {
        for_each_at_once(
            &[
                ("waiting for lock", "already-running"),
                ("connecting", "no-response"),
            ],
            |(log, code)| {
                let sandbox = Sandbox::new().with_env("MCPTRIAGE_NO_PROC", "1");
                let body = format!(
                    "mkdir held 2> /dev/null || {{ echo {log} >&2; sleep 60; }}; $SERVE; true"
                );
                let server = script(&sandbox, "server", &body);
                beside(&sandbox, &server, |pid| {
                    let outcome = sandbox.check(&["--timeout", "1", "--", "sh", &server]);
                    outcome
                        .assert_cause(code)
                        .assert_says(&format!("process {pid}"));
                });
            },
        );
    }
}
