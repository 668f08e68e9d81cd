//! A fault of one tool or list hides no fault of another.

use serde_json::json;

use super::error;
use crate::{
    support::check_puppet,
    tools::{tool, with_port},
};

#[test]
fn two_lists_that_fail_alike_are_one_fault_and_otherwise_two() {
    let script = |resources| {
        let on = json!({
            "tools/list": error(-32603, "connection refused"),
            "resources/list": error(-32603, resources),
        });
        json!({"capabilities": {"tools": {}, "resources": {}}, "on": on})
    };
    assert_eq!(
        check_puppet(script("connection refused"), &[]).codes(),
        ["tools-list-failed"]
    );
    assert_eq!(
        check_puppet(script("Bad credentials"), &[]).codes(),
        ["tools-list-failed", "declared-list-failed"]
    );
}

#[test]
fn a_fault_of_one_tool_hides_only_its_own_arguments() {
    let tide = with_port(json!({"type": "integer"}));
    let call = ["--call", "tide", "--args", r#"{"port": "Dover"}"#];
    let moon = tool("moon", json!({}));
    assert_eq!(
        check_puppet(json!({"tools": [tide, moon, moon]}), &call).codes(),
        ["duplicate-tool", "argument-type"]
    );
    assert_eq!(
        check_puppet(json!({"tools": [tide, tide]}), &call).codes(),
        ["duplicate-tool"]
    );
}
