//! Sessions that are lost, and servers that work once.

use std::sync::atomic::AtomicBool;

use super::*;

#[test]
fn a_session_that_is_not_known() {
    let cases = [
        (404, "Not Found", "session-lost"),
        (
            400,
            "Bad Request: No valid session ID provided",
            "session-lost",
        ),
        (400, "Bad Request: Server not initialized", "session-lost"),
        (503, "session unavailable", "session-lost"),
        (400, "Bad Request: Missing session ID", "header-stripped"),
    ];
    for (status, text, code) in cases {
        let outcome = check(&[], move |asked| match asked.header("mcp-session-id") {
            Some(_) => rpc_error(status, -32000, text),
            None => legacy(asked),
        });
        outcome.assert_cause(code);
    }
}

#[test]
fn a_session_id_that_never_reaches_the_client() {
    let outcome = check(&[], |asked| {
        if asked.method() == "initialize" {
            mcp(asked)
        } else {
            legacy(asked)
        }
    });
    outcome
        .assert_cause("header-stripped")
        .assert_says("came back");
}

#[test]
fn one_client_only() {
    let second_clients: [fn() -> Reply; 3] = [
        || rpc_error(400, -32600, "Server already initialized"),
        || Reply::text(500, ""),
        || Reply::raw(|_| Ok(())),
    ];
    for refuse in second_clients {
        let is_used = AtomicBool::new(false);
        let outcome = check(&[], move |asked| match asked.method() {
            "initialize" if is_used.swap(true, Ordering::SeqCst) => refuse(),
            _ => legacy(asked),
        });
        outcome.assert_cause("single-use").assert_says("restart");
    }
}

#[test]
fn a_shared_server_object_is_told_from_a_crash() {
    for (has_crashed, code) in [(false, "single-use"), (true, "probe-crashes-server")] {
        let clients = AtomicUsize::new(0);
        let is_down = AtomicBool::new(false);
        let outcome = check(&[], move |asked| {
            let is_second = asked.header("mcp-session-id").is_none()
                && clients.fetch_add(1, Ordering::SeqCst) > 0;
            let was_down = is_down.fetch_or(is_second && has_crashed, Ordering::SeqCst);
            if is_second || was_down {
                Reply::text(500, "Internal Server Error")
            } else {
                legacy(asked)
            }
        });
        outcome.assert_verdict("failed").finding(code);
        assert_eq!(outcome.codes().contains(&"single-use"), !has_crashed);
    }
}

#[test]
fn one_request_only() {
    for flags in [&[][..], &["--quick"]] {
        let is_used = AtomicBool::new(false);
        let outcome = check(flags, move |asked| {
            if is_used.swap(true, Ordering::SeqCst) {
                Reply::text(500, "")
            } else {
                legacy(asked)
            }
        });
        outcome.assert_cause("single-use");
    }
}

#[test]
fn a_failing_list_is_not_taken_for_a_used_up_server() {
    let outcome = check(&[], |asked| {
        if asked.method() == "tools/list" {
            Reply::text(500, "")
        } else {
            legacy(asked)
        }
    });
    outcome
        .assert_cause("server-error")
        .assert_says("tools/list");
}
