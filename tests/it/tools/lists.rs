use serde_json::{Value, json};

use super::{assert_severity, assert_silent, check_tools, serve_tools, tide, tool, with_port};
use crate::support::{Sandbox, check_puppet};

fn named(names: &[&str]) -> Vec<Value> {
    names.iter().map(|name| tool(name, json!({}))).collect()
}

fn page(tools: impl Into<Value>) -> Value {
    json!([{"result": {"tools": tools.into()}}])
}

#[test]
fn tools_must_be_declared() {
    check_puppet(json!({"capabilities": {}}), &[])
        .assert_cause("tools-capability-missing")
        .assert_says("1 tool");
    check_puppet(json!({"capabilities": {"tools": []}}), &[]).assert_cause("result-shape");
    let refused = json!([{"error": {"code": -32601, "message": "Method not found"}}]);
    let toolless = json!({"capabilities": {}, "on": {"tools/list": refused}});
    assert_severity(&check_puppet(toolless.clone(), &[]), "no-tools", "warning");
    check_puppet(toolless, &["--expect-tool", "echo"])
        .assert_cause("tool-missing")
        .assert_says("does not declare");
}

#[test]
fn a_list_can_fail_in_several_ways() {
    for (actions, says) in [
        (
            json!([{"error": {"code": -32603, "message": "registry is down"}}]),
            "registry is down",
        ),
        (
            json!([{"error": {"code": -32601, "message": "Method not found"}}]),
            "no handler",
        ),
        (
            json!([{"stderr": "Error: no database\n"}, {"exit": 1}]),
            "no database",
        ),
        (json!([{"ignore": true}]), "never answers"),
    ] {
        let outcome = check_puppet(
            json!({"on": {"tools/list": actions}}),
            &["--timeout", "2", "--quick", "--echo"],
        );
        outcome.assert_cause("tools-list-failed").assert_says(says);
    }
}

#[test]
fn a_cursor_that_comes_round_again_is_one_error() {
    for (cursor, says) in [("next", "`params.cursor`"), ("", "empty string")] {
        let script = json!({"on": {"tools/list": [{"patch_result": {"nextCursor": cursor}}]}});
        check_puppet(script, &["--expect-tool", "late"])
            .assert_cause("pagination-loop")
            .assert_says(says);
    }
}

#[test]
fn declared_lists_must_work_but_templates_need_not() {
    let script = |on| json!({"capabilities": {"tools": {}, "resources": {}}, "on": on});
    assert_severity(
        &check_puppet(script(json!({})), &[]),
        "declared-list-failed",
        "warning",
    );
    check_puppet(script(json!({"resources/list": [{"exit": 1}]})), &[])
        .assert_cause("declared-list-failed");
    assert_silent(&check_puppet(
        script(json!({"resources/list": [{"result": {"resources": []}}]})),
        &[],
    ));
}

#[test]
fn a_server_with_nothing_to_offer_gets_a_warning() {
    assert_severity(&check_tools([], &[]), "no-tools", "warning");
    let prompts = json!({"prompts/list": [{"result": {"prompts": [{"name": "greet"}]}}]});
    assert_silent(&check_puppet(
        json!({"tools": [], "capabilities": {"tools": {}, "prompts": {}}, "on": prompts}),
        &[],
    ));
}

#[test]
fn names_must_be_unique() {
    check_tools(named(&["a", "b", "a"]), &[])
        .assert_cause("duplicate-tool")
        .assert_says("tools[0] and tools[2]");
    assert_silent(&check_tools(named(&["a", "A"]), &[]));
}

#[test]
fn a_missing_tool_gets_a_suggestion() {
    let reader = |name, title| {
        tide(json!({"name": name, "title": title, "annotations": {"readOnlyHint": true}}))
    };
    let tools = || [reader("get_tide", "Tide"), reader("moon", "Lunar phase")];
    for (asked, meant) in [
        ("getTide", "get_tide"),
        ("mcp__sea__get_tide", "get_tide"),
        ("Lunar phase", "moon"),
    ] {
        for flag in ["--expect-tool", "--call"] {
            check_tools(tools(), &[flag, asked])
                .assert_cause("tool-missing")
                .assert_says(&format!("Use `{meant}`"));
        }
    }
    assert_silent(&check_tools(tools(), &["--expect-tool", "moon"]));
}

#[test]
fn an_unstable_list_stops_the_call_unless_told_to_go_on() {
    let changed = with_port(json!({"type": "integer"}));
    let script = json!({
        "tools": [with_port(json!({"type": "string"}))],
        "on": {"tools/list#2": page([changed])},
    });
    let stopped = check_puppet(script.clone(), &["--call", "tide"]);
    stopped
        .assert_cause("tools-unstable")
        .assert_says("inputSchema.properties.port.type");
    assert!(!stopped.methods().contains(&"tools/call"));
    let lifted = check_puppet(script, &["--call", "tide", "--keep-going"]);
    assert_severity(lifted.assert_verdict("called"), "tools-unstable", "warning");
}

#[test]
fn a_list_that_changes_with_each_process_is_unstable() {
    for eras in [
        json!(["legacy"]),
        json!(["modern"]),
        json!(["legacy", "modern"]),
    ] {
        let script = json!({"eras": eras, "on": {"tools/list": page(named(&["job_{pid}"]))}});
        let outcome = check_puppet(script, &[]);
        outcome
            .assert_cause("tools-unstable")
            .assert_says("is gone");
    }
}

#[test]
fn order_and_announced_changes_are_not_instability() {
    let choice = |values| with_port(json!({"type": "string", "enum": values}));
    let first = [choice(json!(["a", "b"])), tool("moon", json!({}))];
    let second = [tool("moon", json!({})), choice(json!(["b", "a"]))];
    assert_silent(&check_puppet(
        json!({"tools": first, "on": {"tools/list#2": page(second)}}),
        &[],
    ));

    let notice = format!(
        "{}\n",
        json!({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"})
    );
    let on = json!({"tools/list#1": [{"result": {"tools": []}}, {"stdout": notice}]});
    assert_silent(&check_puppet(json!({"eras": ["legacy"], "on": on}), &[]));
}

#[test]
fn eras_that_differ_but_are_each_stable_get_a_warning() {
    let server = serve_tools(|is_modern| named(&[if is_modern { "new" } else { "old" }]));
    let outcome = Sandbox::new().check(&[server.url("/mcp")]);
    assert_severity(
        outcome
            .assert_verdict("connected")
            .assert_says("`old` is gone"),
        "tools-differ-by-version",
        "warning",
    );
}
