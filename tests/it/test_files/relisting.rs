//! Tools that come and go during a test.

use serde_json::{Value, json};

use super::{one_test, run_steps, tool};
use crate::support::Sandbox;

const NOTICE: &str = "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/tools/list_changed\"}\n";
const OPEN: &str = "{call: door}";
const LIST: &str = "{request: tools/list}";

/// A server on which the call of `door` puts `later` in its place. A check lists the tools twice.
fn changing_to(later: &str) -> Value {
    let first = json!([{"result": {"tools": [tool("door", json!({}))]}}]);
    json!({"eras": ["legacy"], "tools": [tool(later, json!({}))], "on": {
        "tools/list#1": first, "tools/list#2": first, "tools/call#1": [{"stdout": NOTICE}],
    }})
}

#[test]
fn a_new_tool_can_be_called_once_the_tools_are_listed_again() {
    let outcome = run_steps(changing_to("tide"), &[OPEN, LIST, "{call: tide}"]);
    assert_eq!(outcome.assert_clean().sent("tools/call")[1]["name"], "tide");
    run_steps(changing_to("tide"), &[OPEN, "{call: tide}"])
        .assert_cause_on("tool-missing", 5)
        .assert_says("`- request: tools/list`");
}

#[test]
fn a_tool_that_has_gone_or_never_came_is_missing() {
    for call in [OPEN, "{call: wind}"] {
        let outcome = run_steps(changing_to("tide"), &[OPEN, LIST, call]);
        outcome.assert_cause_on("tool-missing", 6);
        assert_eq!(outcome.sent("tools/call").len(), 1);
    }
}

#[test]
fn a_new_tool_meets_the_write_gate_however_long_the_test() {
    let mut steps = vec![OPEN; 12];
    steps.extend([LIST, "{call: delete_all}"]);
    for flags in [&[][..], &["--repeat", "8", "--parallel", "4"]] {
        let outcome = Sandbox::new().test_json(changing_to("delete_all"), &one_test(&steps), flags);
        assert_eq!(outcome.status, 3, "{outcome}");
        assert_eq!(outcome.finding("unsafe-tool")["location"]["line"], 17);
        assert_eq!(outcome.sent("tools/call").len(), 12);
    }
}

#[test]
fn a_change_that_was_not_announced_is_the_servers_fault() {
    let mut script = changing_to("tide");
    script["on"]["tools/call#1"] = json!([]);
    run_steps(script, &[OPEN, LIST, "{call: tide}"]).assert_cause_on("tools-unstable", 5);
}

#[test]
fn a_modern_server_owes_no_notice_to_a_test_that_has_not_subscribed() {
    let mut script = changing_to("tide");
    script["eras"] = json!(["modern"]);
    script["capabilities"] = json!({"tools": {"listChanged": true}});
    script["on"]["tools/call#1"] = json!([]);
    run_steps(script, &[OPEN, LIST, "{call: tide}"]).assert_clean();
}
