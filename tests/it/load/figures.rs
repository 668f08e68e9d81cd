//! Many calls: what is counted, the limit on latency, memory, and the gates.

use super::*;
use crate::support::BINARY;

#[test]
fn a_real_server_passes_on_each_transport_in_each_era() {
    let sandbox = Sandbox::new();
    let served = sandbox.serve(&[]);
    for target in [&["--", BINARY, "serve"][..], &[&served.url]] {
        for revision in [LEGACY, MODERN] {
            for parallel in [1, 8] {
                let flags =
                    format!("--echo --repeat 200 --parallel {parallel} --protocol {revision}");
                let outcome = sandbox.check(&[&words(&flags), target].concat());
                outcome.assert_clean().assert_verdict("accepted");
                assert_eq!(counts(&outcome), (200, 0), "{flags} {target:?}");
            }
        }
    }
}

#[test]
fn the_load_is_made_in_each_required_revision() {
    let flags = format!("--echo --repeat 12 --parallel 3 --protocol {LEGACY} --protocol {MODERN}");
    let outcome = check_puppet(json!({}), &words(&flags));
    assert_eq!((counts(&outcome), calls_to_puppet(&outcome)), ((24, 0), 24));
}

#[test]
fn one_slow_call_shows_in_the_high_percentiles_and_passes_only_their_limit() {
    let script = json!({"on": {"tools/call#7": [{"sleep": 1500}]}});
    let flags = "--echo --repeat 20 --max-latency p50=1400 --max-latency p99=1400";
    let outcome = check_puppet(script, &words(flags));

    outcome
        .assert_cause("latency-over-limit")
        .assert_says("p99 is");
    assert_eq!(counts(&outcome), (20, 0));
    let load = &outcome.server()["load"];
    let [p50, p99] = ["p50_ms", "p99_ms"].map(|name| load[name].as_f64().unwrap());
    assert!(p50 < 1400.0 && p99 >= 1500.0, "{load}");
    assert!(load["per_second"].as_f64().unwrap() <= 20.0 / 1.5, "{load}");
    assert_eq!(load["timeline"][19]["calls"], 20);
}

#[test]
fn the_first_failure_ends_the_run_and_its_words_pick_the_fix() {
    let cases = [
        ("connection is already closed", "tool-error", "Do not close"),
        ("EMFILE: too many open files", "tool-error", "descriptors"),
        ("it broke", "tool-error", "worked before"),
        (
            "Rate limit exceeded",
            "rate-limited",
            "let 11 calls through",
        ),
    ];
    for (text, code, advice) in cases {
        let script = json!({"on": {"tools/call#12": [tool_error(text)]}});
        let outcome = check_puppet(script, &words("--echo --repeat 500"));
        outcome
            .assert_cause(code)
            .assert_says(text)
            .assert_says(advice);
        assert_eq!((counts(&outcome), calls_to_puppet(&outcome)), ((12, 1), 12));
    }
}

#[test]
fn a_rate_limit_over_http_is_not_pressed() {
    let calls = AtomicUsize::new(0);
    let mock = Mock::start(move |asked| {
        if is_call(asked) && calls.fetch_add(1, SeqCst) >= 30 {
            return Reply::text(429, "Slow down").header("Retry-After", "7");
        }
        mcp(asked)
    });
    check(&mock, "--echo --repeat 5000 --parallel 4")
        .assert_cause("rate-limited")
        .assert_says("let 30 calls through")
        .assert_says("Wait 7 seconds");
    assert!(calls_to(&mock).len() <= 34);
}

#[test]
fn calls_share_connections_and_none_is_sent_twice() {
    let calls = AtomicUsize::new(0);
    let mock = Mock::start(move |asked| {
        if is_call(asked) && calls.fetch_add(1, SeqCst) == 59 {
            return Reply::raw(|_| Ok(()));
        }
        mcp(asked)
    });
    let outcome = check(&mock, "--echo --repeat 100");

    outcome.assert_cause("connection-closed");
    let calls = calls_to(&mock);
    assert_eq!((counts(&outcome), calls.len()), ((60, 1), 60));
    assert!(calls[59].connection < 30);
}

#[test]
fn load_lifts_no_gate() {
    let tool = json!({"name": "delete_note", "inputSchema": {"type": "object"}});
    let flags = words("--call delete_note --repeat 5 --parallel 5");
    let outcome = check_puppet(json!({"tools": [tool]}), &flags);
    outcome.assert_cause("unsafe-tool");
    assert_eq!(calls_to_puppet(&outcome), 0);
}

#[test]
fn a_secret_logged_among_overlapping_calls_stops_them() {
    let token = format!("ghp_{}", "k7Qzw2LpX9vb".repeat(3));
    let script = json!({"on": {"tools/call#50": [{"stderr": format!("using {token}\n")}]}});
    let outcome = check_puppet(script, &words("--echo --repeat 5000 --parallel 4"));
    outcome.assert_cause("secret-in-logs").assert_hides(&token);
    assert!(calls_to_puppet(&outcome) < 200);
}

#[test]
fn options_that_could_do_nothing_are_refused() {
    let cases = [
        ("--repeat 3", "need a call"),
        ("--parallel 3", "need a call"),
        ("--echo --max-latency 5", "add --repeat"),
        ("--echo --repeat 0", "--repeat"),
        ("--echo --parallel 1001", "1..=1000"),
        ("--echo --repeat 2 --max-latency q9=5", "percentile"),
        ("--echo --repeat 2 --max-latency p99=fast", "milliseconds"),
        ("--hold 0", "above 0"),
    ];
    for (flags, complaint) in cases {
        let outcome = check_puppet(json!({}), &words(flags));
        assert_eq!((outcome.status, outcome.starts()), (2, 0), "{flags}");
        assert!(outcome.stderr.contains(complaint), "{outcome}");
    }
}

#[test]
fn the_text_gives_the_figures_and_the_page_plots_them() {
    let report = |format: &str| {
        let flags = format!("check --echo --repeat 1200 --parallel 4 --format {format}");
        Sandbox::new().run(&[&words(&flags)[..], &["--", BINARY, "serve"]].concat())
    };
    let text = words(&report("text").stdout).join(" ");
    assert!(
        text.contains("1,200 calls, 4 at once") && text.contains("p95"),
        "{text}"
    );
    let page = report("html").stdout;
    assert!(page.contains("Latency over time") && page.contains("<polyline"));
}

#[cfg(target_os = "linux")]
#[test]
fn memory_that_each_call_keeps_is_a_warning() {
    let script = json!({"on": {"tools/call": [{"keep": 4 << 20}]}});
    let outcome = check_puppet(script, &words("--echo --repeat 60"));
    assert_eq!(outcome.finding("memory-grows")["severity"], "warning");
    outcome.assert_says("about 4.0 MB with each call");
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_the_load_and_the_server() {
    use rustix::process::{Pid, Signal, kill_process, test_kill_process};

    let sandbox = Sandbox::new();
    let mut check = sandbox
        .command()
        .args(words(
            "check --echo --quick --repeat 100000000 --parallel 8 --",
        ))
        .args(sandbox.puppet("puppet", json!({})))
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    let journal = sandbox.path("puppet.json.journal");
    while std::fs::metadata(&journal).map_or(0, |file| file.len()) < 100_000 {
        assert!(check.try_wait().unwrap().is_none());
        sleep(Duration::from_millis(10));
    }
    kill_process(Pid::from_child(&check), Signal::INT).unwrap();

    assert_eq!(check.wait().unwrap().code(), Some(130));
    let server = sandbox.journal("puppet")[0]["pid"].as_i64().unwrap();
    assert!(test_kill_process(Pid::from_raw(server as i32).unwrap()).is_err());
}
