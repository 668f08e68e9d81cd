use serde_json::{Value, json};

use super::sent;
use crate::{
    support::{Outcome, Sandbox, check_puppet},
    tools::{tide, tool},
};

fn call(name: &str, annotations: Value, flags: &[&str]) -> Outcome {
    let entry = tide(json!({"name": name, "annotations": annotations}));
    check_puppet(json!({"tools": [entry]}), &[&["--quick", "--call", name], flags].concat())
}

#[test]
fn a_name_that_suggests_a_side_effect_is_withheld_whatever_the_tool_claims() {
    let names = "delete_all sendEmail run_query HTTPPost db-drop-table get_or_create_user list_and_archive deleteall \
                 git_commit add_note search_replace EXEC";
    for name in names.split_whitespace() {
        let outcome = call(name, json!({"readOnlyHint": true}), &[]);
        assert!(sent(outcome.assert_cause("unsafe-tool")).is_empty(), "{name}");
    }
}

#[test]
fn a_name_that_only_contains_such_letters_is_called() {
    for name in
        "get_updates list_runs settings get_commit postgres_version dropbox_list deleted_items updatedAt".split(' ')
    {
        assert_eq!(sent(call(name, json!({}), &[]).assert_verdict("called")).len(), 1, "{name}");
    }
    let add = tool("add", json!({"a": {"type": "number"}, "b": {"type": "number"}}));
    check_puppet(json!({"tools": [add]}), &["--call", "add"]).assert_verdict("called");
}

#[test]
fn annotations_can_only_tighten() {
    for annotations in [json!({"readOnlyHint": false}), json!({"readOnlyHint": true, "destructiveHint": true})] {
        assert!(sent(call("get_tide", annotations.clone(), &[]).assert_cause("unsafe-tool")).is_empty());
        call("get_tide", annotations, &["--allow-write", "--expect-text", "done"]).assert_verdict("called");
    }
}

#[test]
fn the_gate_comes_before_the_arguments_and_spares_the_rest_of_the_check() {
    let schema = json!({"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]});
    let outcome = check_puppet(json!({"tools": [{"name": "rm", "inputSchema": schema}]}), &["--call", "rm"]);
    assert_eq!(outcome.assert_cause("unsafe-tool").server()["protocol"]["era"], "dual");
}

#[test]
fn only_a_tool_that_reads_and_needs_nothing_is_suggested() {
    let needy = json!({"type": "object", "properties": {"id": {}}, "required": ["id"]});
    let claim = |name| tide(json!({"name": name, "annotations": {"readOnlyHint": true}}));
    let tools = [
        claim("get-env"),
        claim("churn"),
        claim("search"),
        json!({"name": "get_one", "inputSchema": needy}),
        claim("list_ports"),
    ];
    let sandbox = Sandbox::new();
    let [program, script] = sandbox.puppet("puppet", json!({"tools": tools}));
    let outcome = sandbox.run(&["check", "--", &program, &script]);
    assert!(outcome.stdout.contains("--call list_ports") && sent(&outcome).is_empty(), "{outcome}");
}
