//! What a server sends once we have given up is no reply.

use serde_json::{Value, json};

use super::error;
use crate::support::check_puppet;

/// A server that sends `actions`' reply to `method` only after a timeout of 1 s.
fn late(method: &str, actions: Value) -> Value {
    let mut actions = actions.as_array().unwrap().clone();
    actions.insert(0, json!({"sleep": 2200}));
    json!({"eras": ["legacy"], "on": {method: actions}})
}

#[test]
fn neither_an_error_nor_a_result_counts_after_the_timeout() {
    for actions in [error(-32000, "Connection closed"), json!([])] {
        check_puppet(late("tools/call", actions), &["--echo", "--timeout", "1"])
            .assert_cause("call-timeout")
            .assert_hides("Connection closed");
    }
}

#[test]
fn a_list_that_hangs_is_not_said_to_be_refused() {
    let script = late("tools/list", error(-32000, "Connection closed"));
    check_puppet(script, &["--timeout", "1"])
        .assert_verdict("failed")
        .assert_says("no reply in")
        .assert_hides("Connection closed");
}

#[test]
fn the_same_error_in_time_is_the_tools_own() {
    let script = json!({"on": {"tools/call": error(-32000, "Connection closed")}});
    check_puppet(script, &["--echo"]).assert_cause("tool-error");
}
