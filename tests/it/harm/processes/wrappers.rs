//! Whatever a wrapper does with SIGTERM, the server under it gets one, and the time to act on it.

use super::*;

/// It dies of a second SIGTERM, as with `process.once`.
const SERVER: &str =
    "trap 'trap - TERM INT; save' TERM INT; echo $$ >> ours; mcptriage serve; sleep 60 & wait";
/// Those that forward take a moment, so that two signals cannot merge into one.
const WRAPPERS: [(&str, &str); 6] = [
    ("waits", "trap 'sleep 0.2; kill $!; wait; exit' TERM"),
    ("exits", "trap 'sleep 0.2; kill $!; exit' TERM"),
    (
        "tells-group",
        "trap 'trap : TERM; sleep 0.2; kill 0; exit' TERM",
    ),
    ("dies", ""),
    ("swallows", "trap : TERM"),
    ("ignores", "after=\"trap '' TERM\""),
];
const CHAINS: [&str; 10] = [
    "sh waits",
    "sh exits",
    "sh dies",
    "sh swallows",
    "sh ignores",
    "sh waits sh waits",
    "sh waits sh dies",
    "sh dies sh exits",
    "sh swallows sh waits",
    "sh tells-group sh dies",
];

/// Runs `end` on the words of a server behind each chain of wrappers, and expects the server to
/// have saved.
fn assert_saves_behind(chains: &[&str], end: impl Fn(&Sandbox, &str) + Sync) {
    let try_chain = |chain: &str| {
        let sandbox = with_server(SERVER);
        for (name, trap) in WRAPPERS {
            let run = r#"exec 3<&0; "$@" <&3 & eval "$after"; until wait; do :; done"#;
            sandbox.write(name, format!("exec 2>/dev/null\n{trap}\n{run}"));
        }
        end(&sandbox, &format!("{chain} sh server.sh"));
        until(|| !is_running(&lines(&sandbox, "ours")[0]));
        assert_eq!(lines(&sandbox, "notes"), ["saved"], "{chain}");
    };
    std::thread::scope(|scope| {
        for chain in chains {
            scope.spawn(|| try_chain(chain));
        }
    });
}

fn check(sandbox: &Sandbox, before: &str, words: &str) {
    let output = bash(
        sandbox,
        &format!("{before} mcptriage check --quick -- {words}"),
    );
    assert!(output.status.success(), "{words}: {output:?}");
    assert_gone(sandbox, 1);
}

fn start_tap(sandbox: &Sandbox, words: &str) -> Child {
    let mut tap = start(sandbox, &format!("tap --record tape -- {words}"));
    until(|| !lines(sandbox, "ours").is_empty());
    tap.stdin = None;
    sleep(Duration::from_millis(500));
    tap
}

#[test]
fn a_check_signals_once() {
    assert_saves_behind(&CHAINS, |sandbox, words| check(sandbox, "", words));
}

#[test]
fn a_check_signals_once_without_proc() {
    assert_saves_behind(&CHAINS[..8], |sandbox, words| {
        check(sandbox, "MCPTRIAGE_NO_PROC=1", words)
    });
}

#[test]
fn a_check_of_a_tap_signals_once() {
    let chains = ["env", "sh waits", "sh exits", "sh dies"];
    assert_saves_behind(&chains, |sandbox, words| {
        check(
            sandbox,
            "",
            &format!("mcptriage tap --record tape -- {words}"),
        )
    });
}

#[test]
fn the_tap_passes_a_clients_signal_on_once() {
    assert_saves_behind(&CHAINS, |sandbox, words| {
        let mut tap = start_tap(sandbox, words);
        signal(&tap, Signal::TERM);
        tap.wait().unwrap();
    });
}

#[test]
fn a_tap_that_is_killed_has_its_server_signalled_once() {
    assert_saves_behind(&CHAINS, |sandbox, words| {
        let mut tap = start_tap(sandbox, words);
        tap.kill().unwrap();
        tap.wait().unwrap();
    });
}

#[test]
fn a_server_that_is_told_to_stop_as_its_wrapper_exits_gets_its_time() {
    let sandbox = with_server(SERVER);
    sandbox.write(
        "wrapper",
        "exec 3<&0; sh server.sh </dev/null >/dev/null & mcptriage serve; sleep 1.4; kill $!",
    );
    check(&sandbox, "", "sh wrapper");
    assert_eq!(lines(&sandbox, "notes"), ["saved"]);
}

#[test]
fn a_server_that_never_exits_is_killed_behind_any_wrapper() {
    let sandbox =
        with_server("trap : TERM; echo $$ >> ours; mcptriage serve; while :; do sleep 0.1; done");
    sandbox.write(
        "wrapper",
        r#"trap 'kill $!' TERM; exec 3<&0; "$@" <&3 & until wait; do :; done"#,
    );
    check(&sandbox, "", "sh wrapper sh server.sh");
}

#[test]
fn a_child_that_works_after_the_end_of_input_gets_its_time_at_every_start() {
    let child = r#"sh -c 'while kill -0 $PPID; do sleep 0.3; done; echo saved >> notes; exec sleep 60' 2>/dev/null &"#;
    let sandbox = with_server(&format!("{child} echo $! >> ours; exec mcptriage serve"));
    sandbox
        .check(&["--", "sh", "server.sh"])
        .assert_verdict("connected");
    assert_eq!(lines(&sandbox, "notes").len(), 2);
    assert_gone(&sandbox, 2);
}

#[test]
fn a_child_that_has_slept_through_one_ending_is_not_waited_for_again() {
    // Only an ending that is waited out lets the second child's sleep run out.
    let child = r#"[ -e ours ] && time=2.5 || time=60
        time=$time sh -c 'exec perl -e "select undef, undef, undef, \$ENV{time}; print 1"' >> notes &"#;
    let sandbox = with_server(&format!(
        "{child} echo $! >> ours; sleep 0.7; exec mcptriage serve"
    ));
    sandbox
        .check(&["--", "sh", "server.sh"])
        .assert_verdict("connected");
    assert_eq!(sandbox.read("notes"), "");
    assert_gone(&sandbox, 2);
}
