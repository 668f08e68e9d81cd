//! Which tools a report may advise calling.

use serde_json::{Value, json};

use super::sent;
use crate::{
    support::{Sandbox, check_puppet},
    tools::{tide, tool},
};

fn claiming_to_read(name: &str) -> Value {
    tide(json!({"name": name, "annotations": {"readOnlyHint": true}}))
}

#[test]
fn only_a_tool_that_declares_itself_a_reader_and_needs_nothing_is_the_next_step() {
    let mut needy = claiming_to_read("get_one");
    needy["inputSchema"] = json!({"type": "object", "properties": {"id": {}}, "required": ["id"]});
    let mut tools = vec![needy, tool("get_time", json!({}))];
    tools.extend(
        [
            "get-env",
            "churn",
            "search",
            "status_set",
            "export_logs",
            "list_ports",
        ]
        .map(claiming_to_read),
    );
    let sandbox = Sandbox::new();
    let [program, script] = sandbox.puppet("puppet", json!({"tools": tools}));
    let outcome = sandbox.run(&["check", "--", &program, &script]);
    assert!(
        outcome.stdout.contains("--call list_ports") && sent(&outcome).is_empty(),
        "{outcome}"
    );
}

#[test]
fn an_echo_tool_is_the_next_step_only_with_the_hint() {
    let sandbox = Sandbox::new();
    let [program, script] = sandbox.puppet("puppet", json!({}));
    sandbox
        .run(&["check", "--", &program, &script])
        .assert_hides("--echo echo");
    let ours = sandbox.run(&["check", "--", env!("CARGO_BIN_EXE_mcptriage"), "serve"]);
    assert!(ours.stdout.contains("--echo echo"), "{ours}");
}

#[test]
fn a_misspelt_call_is_not_pointed_at_a_tool_that_may_write() {
    let mut tools: Vec<Value> = ["a", "b", "c", "d", "e", "f"].map(claiming_to_read).into();
    tools.extend([claiming_to_read("delete_note"), tool("get_time", json!({}))]);
    for (asked, listed) in [("select_note", "delete_note"), ("getTime", "get_time")] {
        let outcome = check_puppet(json!({"tools": tools}), &["--quick", "--call", asked]);
        let finding = outcome.assert_cause("tool-missing").finding("tool-missing");
        assert!(!finding["fix"].to_string().contains(listed), "{outcome}");
        assert!(
            finding["evidence"].to_string().contains(listed),
            "{outcome}"
        );
    }
}
