//! Rate limits that a client would stay within.

use super::*;

fn with_quota(requests: usize) -> Mock {
    let served = AtomicUsize::new(0);
    Mock::start(move |asked| {
        if served.fetch_add(1, Ordering::SeqCst) < requests {
            mcp(asked)
        } else {
            Reply::text(429, "Slow down").header("Retry-After", "60")
        }
    })
}

#[test]
fn only_what_a_client_needs_can_fail() {
    check_at(&with_quota(2), "/mcp", &[]).assert_cause("rate-limited");
    for requests in 3..10 {
        let mock = with_quota(requests);
        let outcome = check_at(&mock, "/mcp", &[]);
        outcome.assert_verdict("connected");
        let findings = outcome.server()["findings"].as_array().unwrap();
        assert!(
            findings.iter().all(|f| f["severity"] == "note"),
            "{outcome}"
        );
        assert!(mock.asked().len() <= requests + 1, "{outcome}");
    }
}

#[test]
fn a_call_that_is_left_undone_is_a_stop() {
    check_at(&with_quota(5), "/mcp", &["--echo"])
        .assert_verdict("stopped")
        .assert_says("--quick");
    check_at(&with_quota(5), "/mcp", &["--echo", "--quick"]).assert_verdict("accepted");
}

#[test]
fn a_small_quota_is_left_to_the_client() {
    let requests = |name: &'static str, value: &'static str| {
        let mock = Mock::start(move |asked| mcp(asked).header(name, value));
        check_at(&mock, "/mcp", &["--echo"]).assert_verdict("accepted");
        mock.asked().len()
    };
    assert_eq!(requests("X-RateLimit-Remaining", "9"), 5);
    assert_eq!(requests("RateLimit", "\"minute\"; r=9; t=60"), 5);
    assert!(requests("X-RateLimit-Remaining", "900") > 5);
}
