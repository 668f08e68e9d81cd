use serde_json::{Value, json};

use super::{assert_points_at, check_entry, error};
use crate::{
    support::{Sandbox, check_puppet},
    tools::{assert_severity, assert_silent, tool},
};

const CODE: &str = "declared-list-failed";
const DATABASE: &str = "postgresql://notes:Zx81kqPw0v@localhost/notes";

fn failing(method: &str, actions: Value) -> Value {
    let mut on = json!({"resources/list": [{"result": {"resources": []}}]});
    on[method] = actions;
    json!({"capabilities": {"tools": {}, "resources": {}}, "on": on})
}

#[test]
fn a_list_that_shows_a_dead_database_fails_at_its_address() {
    for (said, fix) in [
        (
            "connect ECONNREFUSED 127.0.0.1:5432",
            "Start what it connects to",
        ),
        (
            "password authentication failed for user \"notes\"",
            "valid credential",
        ),
        (
            "database \"notes\" does not exist",
            "create what is missing",
        ),
        ("", "Start what it connects to"),
    ] {
        let sandbox = Sandbox::new();
        let script = failing("resources/list", error(-32603, said));
        let outcome = check_entry(&sandbox, script, &["--verbose", "yes", DATABASE], json!({}));
        outcome
            .assert_cause(CODE)
            .assert_says(fix)
            .assert_hides("Zx81kqPw0v");
        assert_points_at(&sandbox, outcome.finding(CODE), "postgresql:");
    }
}

#[test]
fn a_port_leads_to_its_variable() {
    let sandbox = Sandbox::new();
    let said = "Error 111 connecting to localhost:6380. Connection refused.";
    let script = failing("resources/templates/list", error(0, said));
    let env = json!({"CACHE_PORT": "6380", "WORKERS": "111"});
    let outcome = check_entry(&sandbox, script, &[], env);
    outcome.assert_cause(CODE).assert_says("`CACHE_PORT`");
    assert_points_at(&sandbox, outcome.finding(CODE), "CACHE_PORT");
}

#[test]
fn a_fault_of_the_list_alone_is_a_warning() {
    for method in ["resources/list", "resources/templates/list"] {
        let outcome = check_puppet(failing(method, error(-32000, "index out of range")), &[]);
        assert_severity(
            outcome.assert_verdict("connected").assert_says(method),
            CODE,
            "warning",
        );
    }
    for refusal in [
        error(-32601, "Method not found"),
        error(-32603, "index out of range"),
    ] {
        let script = failing("resources/list", refusal);
        check_entry(&Sandbox::new(), script, &[DATABASE], json!({})).assert_verdict("connected");
    }
}

#[test]
fn templates_need_no_handler() {
    for refusal in [error(-32601, "no"), error(-32603, "Not implemented")] {
        assert_silent(&check_puppet(
            failing("resources/templates/list", refusal),
            &[],
        ));
    }
}

#[test]
fn every_page_counts() {
    let page = json!([{"result": {"resources": [], "nextCursor": "next"}}]);
    let mut script = failing("resources/list", page);
    check_puppet(script.clone(), &[]).assert_says("never ends");
    script["on"]["resources/list#2"] = error(-32603, "Bad credentials");
    check_puppet(script, &[])
        .assert_cause(CODE)
        .assert_says("credential");
}

#[test]
fn the_tool_list_gets_its_cause_too() {
    let sandbox = Sandbox::new();
    let script = json!({"on": {"tools/list": error(-32603, "401 Unauthorized")}});
    check_entry(&sandbox, script, &[], json!({})).assert_verdict("failed");

    let refused = error(-32603, "getaddrinfo ENOTFOUND db.internal");
    let script = json!({"on": {"tools/list": refused}});
    let outcome = check_entry(&sandbox, script, &["--host", "db.internal"], json!({}));
    outcome
        .assert_cause("tools-list-failed")
        .assert_says("after `--host`");
    assert_points_at(
        &sandbox,
        outcome.finding("tools-list-failed"),
        "db.internal",
    );
}

#[test]
fn a_tool_that_is_announced_late_is_awaited_by_its_name() {
    let changed = json!({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"});
    let early =
        json!({"result": {"tools": [tool("files", json!({"search": {"type": "string"}}))]}});
    let announce = json!({"later": [50, [{"stdout": format!("{changed}\n")}]]});
    let mut on = json!({"tools/list#1": [early]});
    for time in 2..=7 {
        on[format!("tools/list#{time}")] = json!([early, announce]);
    }
    let script = json!({
        "eras": ["legacy"],
        "capabilities": {"tools": {"listChanged": true}},
        "tools": [tool("search", json!({}))],
        "on": on,
    });
    check_puppet(script, &["--expect-tool", "search", "--quick"]).assert_clean();
}

#[test]
fn a_refused_handshake_gets_its_cause_too() {
    let script = json!({"on": {"*": error(-32603, "connect ECONNREFUSED 127.0.0.1:5432")}});
    let sandbox = Sandbox::new();
    let outcome = check_entry(&sandbox, script, &[DATABASE], json!({}));
    assert_points_at(
        &sandbox,
        outcome.assert_cause("era-unknown").finding("era-unknown"),
        "postgresql:",
    );
}
