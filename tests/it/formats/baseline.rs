//! Comparing tools with an earlier report.

use serde_json::{Value, json};

use crate::{
    privacy::secret,
    support::{BINARY, Outcome, Sandbox},
};

pub(super) fn compare(before: Value, after: Value) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.check_puppet(before, &["--output", "baseline.json"]);
    sandbox.check_puppet(after, &["--baseline", "baseline.json"])
}

/// A server with a tool for each pair: its name, and the schema of its one property on `side`.
fn server<'a>(side: &str, properties: impl Iterator<Item = (&'a str, &'a Value)>) -> Value {
    let tool = |(name, property): (&str, &Value)| {
        let node = json!({"type": "object", "properties": {"next": {"$ref": "#/$defs/node"}}});
        let mut tool = json!({
            "name": name,
            "description": "A tool.",
            "inputSchema": {"type": "object", "properties": {}},
        });
        tool[side] = json!({
            "type": "object",
            "properties": {"p": property},
            "$defs": {"node": node, "text": {"type": "string"}},
        });
        tool
    };
    json!({"tools": properties.map(tool).collect::<Vec<_>>()})
}

#[test]
fn what_narrows_an_input_or_widens_an_output_breaks_callers() {
    let text = json!({"type": "string"});
    let object = json!({"type": "object", "properties": {"a": {"type": "string"}}});
    let strict =
        json!({"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"]});
    // Each has a wide form and a narrow one.
    let cases = [
        ("types", json!({"type": ["string", "null"]}), text.clone()),
        (
            "union",
            json!({"anyOf": [{"$ref": "#/$defs/text"}, {"type": "boolean"}]}),
            text.clone(),
        ),
        (
            "integer",
            json!({"type": "number"}),
            json!({"type": "integer"}),
        ),
        (
            "values",
            json!({"type": "string", "enum": ["a", "b"]}),
            json!({"type": "string", "enum": ["a"]}),
        ),
        (
            "upper",
            json!({"type": "string", "maxLength": 9}),
            json!({"type": "string", "maxLength": 5}),
        ),
        (
            "lower",
            json!({"type": "number", "minimum": 0}),
            json!({"type": "number", "minimum": 1}),
        ),
        (
            "pattern",
            text.clone(),
            json!({"type": "string", "pattern": "^a"}),
        ),
        (
            "nested",
            json!({"type": "array", "items": object}),
            json!({"type": "array", "items": strict}),
        ),
    ];
    for side in ["inputSchema", "outputSchema"] {
        let wide = server(side, cases.iter().map(|(name, wide, _)| (*name, wide)));
        let narrow = server(side, cases.iter().map(|(name, _, narrow)| (*name, narrow)));
        let (safe, breaking) = if side == "inputSchema" {
            (narrow, wide)
        } else {
            (wide, narrow)
        };
        let broken = compare(breaking.clone(), safe.clone());
        broken
            .assert_cause("breaking-change")
            .assert_says("`p[].a` is");
        assert_eq!(
            broken.finding("breaking-change")["evidence"]
                .as_array()
                .unwrap()
                .len(),
            cases.len(),
            "{broken}"
        );
        let kept = compare(safe, breaking);
        assert_eq!(
            (kept.status, &kept.finding("tools-changed")["severity"]),
            (0, &json!("note")),
            "{kept}"
        );
    }
}

#[test]
fn another_way_to_write_the_same_schema_is_no_change() {
    let cases = [
        (
            "inlined",
            json!({"$ref": "#/$defs/text"}),
            json!({"type": "string"}),
        ),
        (
            "nullable",
            json!({"type": ["string", "null"]}),
            json!({"anyOf": [{"type": "null"}, {"type": "string"}]}),
        ),
        (
            "order",
            json!({"enum": ["a", "b"]}),
            json!({"enum": ["b", "a"]}),
        ),
        (
            "cycle",
            json!({"$ref": "#/$defs/node"}),
            json!({"type": "object", "properties": {"next": {"$ref": "#/$defs/node"}}}),
        ),
    ];
    let before = server(
        "inputSchema",
        cases.iter().map(|(name, old, _)| (*name, old)),
    );
    let outcome = compare(
        before,
        server(
            "inputSchema",
            cases.iter().rev().map(|(name, _, new)| (*name, new)),
        ),
    );
    assert!(
        outcome.status == 0 && !outcome.codes().contains(&"tools-changed"),
        "{outcome}"
    );
}

#[test]
fn a_lost_tool_or_property_breaks_callers_and_a_new_one_does_not() {
    let [old, new] =
        ["a", "b"].map(|name| json!({"type": "object", "properties": {name: {"type": "string"}}}));
    let before = server("inputSchema", [("kept", &old), ("lost", &old)].into_iter());
    let outcome = compare(
        before.clone(),
        server("inputSchema", [("kept", &new), ("added", &old)].into_iter()),
    );
    assert_eq!(
        outcome.finding("breaking-change")["evidence"],
        json!(["`kept`: input `p.a` is gone", "`lost` is gone"])
    );
    assert_eq!(
        outcome.finding("tools-changed")["evidence"],
        json!(["`kept`: input `p.b` is new", "`added` is new"])
    );
    compare(before, json!({"capabilities": {}})).assert_says("`kept` is gone");
}

#[test]
fn a_change_of_unknown_effect_is_a_warning() {
    let [before, after] = ["^a", "^b"].map(|pattern| {
        server(
            "inputSchema",
            [("a", &json!({"type": "string", "pattern": pattern}))].into_iter(),
        )
    });
    assert_eq!(
        compare(before, after).finding("tools-changed")["severity"],
        "warning"
    );
}

#[test]
fn masking_is_no_change() {
    let property = json!({
        "type": "string",
        "enum": ["ann@example.org", format!("token={}", secret("sample"))],
    });
    let script = server("inputSchema", [("a", &property)].into_iter());
    assert_eq!(compare(script.clone(), script).codes(), [""; 0]);
}

#[test]
fn servers_of_a_config_are_matched_by_name() {
    let sandbox = Sandbox::new();
    let check = |name: &str, flags: &[&str]| {
        sandbox.write(
            "mcp.json",
            json!({"mcpServers": {name: {"command": BINARY, "args": ["serve"]}}}).to_string(),
        );
        sandbox.check(&[&["--config", "mcp.json"], flags].concat())
    };
    check("one", &["--output", "baseline.json"]);
    check("one", &["--baseline", "baseline.json"]).assert_clean();
    assert_eq!(
        check("two", &["--baseline", "baseline.json"]).finding("not-in-baseline")["severity"],
        "warning"
    );
}

#[test]
fn a_report_without_tools_is_no_baseline() {
    let outcome = compare(json!({"start": [{"exit": 1}]}), json!({}));
    assert!(
        outcome.status == 2
            && outcome
                .stderr
                .contains("did not get as far as a list of tools"),
        "{outcome}"
    );
}
