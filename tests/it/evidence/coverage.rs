use serde_json::json;

use crate::{
    support::{Sandbox, check_puppet},
    tools::tide,
};

#[test]
fn a_verdict_names_the_revision_that_had_no_call() {
    let gap = "the call was made only in 2026-07-28, not in 2025-11-25";
    assert_eq!(
        check_puppet(json!({}), &["--echo"]).server()["not_covered"],
        json!([gap])
    );

    let sandbox = Sandbox::new();
    let [program, script] = sandbox.puppet("puppet", json!({}));
    let text = sandbox
        .run(&["check", "--echo", "--", &program, &script])
        .stdout;
    assert!(text.contains(&format!("not covered: {gap}")), "{text}");

    let both = [
        "--echo",
        "--protocol",
        "2025-11-25",
        "--protocol",
        "2026-07-28",
    ];
    assert!(check_puppet(json!({}), &both).server()["not_covered"].is_null());
}

#[test]
fn a_verdict_names_what_is_listed_and_was_not_used() {
    let script = json!({
        "capabilities": {"tools": {}, "resources": {}, "prompts": {}},
        "tools": [tide(json!({"execution": {"taskSupport": "required"}}))],
        "on": {
            "resources/list": [{"result": {"resources": [{"uri": "sea://log", "name": "log"}]}}],
            "prompts/list": [{"result": {"prompts": [{"name": "a"}, {"name": "b"}]}}],
        },
    });
    let gaps = json!([
        "1 listed resource not read",
        "2 listed prompts not fetched",
        "`tide` can run only as a task, which most clients cannot start",
    ]);
    assert_eq!(check_puppet(script, &[]).server()["not_covered"], gaps);
}

#[test]
fn a_verdict_names_a_schema_that_could_not_be_applied() {
    let depth = json!({"type": "string", "pattern": "^(a|aa)*\\1b$"});
    let schema = json!({"type": "object", "properties": {"depth": depth}});
    let structured = json!({"structuredContent": {"depth": "a".repeat(60)}});
    let script = json!({
        "tools": [tide(json!({"outputSchema": schema}))],
        "on": {"tools/call": [{"patch_result": structured}]},
    });
    let outcome = check_puppet(script, &["--call", "tide", "--quick"]);
    let gaps = json!(["the call could not be judged by the `outputSchema` of `tide`"]);
    assert_eq!(outcome.server()["not_covered"], gaps, "{outcome}");
}

#[test]
fn a_table_says_once_what_its_verdicts_leave_out() {
    let sandbox = Sandbox::new();
    let [program, script] = sandbox.puppet("puppet", json!({}));
    let entry = json!({"command": program, "args": [script]});
    let file = sandbox.write(
        "mcp.json",
        json!({"mcpServers": {"a": entry, "b": entry}}).to_string(),
    );
    let check = ["check", "--config", &file, "--client", "cursor"];
    let text = sandbox.run(&check).stdout;
    assert_eq!(text.matches("not covered: tool calls").count(), 1, "{text}");

    let text = sandbox.run(&[&check[..], &["--echo"]].concat()).stdout;
    assert!(!text.contains("not covered"), "{text}");
}
