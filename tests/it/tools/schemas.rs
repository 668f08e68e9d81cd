use serde_json::{Value, json};

use super::{assert_severity, assert_silent, check_tools, serve_tools, tide, tool, with_port};
use crate::support::{Sandbox, check_puppet};

const DRAFT_7: &str = "http://json-schema.org/draft-07/schema#";

fn input(schema: Value) -> Value {
    tide(json!({"inputSchema": schema}))
}

#[test]
fn each_fault_is_named_with_its_place_and_its_fix() {
    let looping =
        json!({"type": "object", "allOf": [{"$ref": "#/$defs/a"}], "$defs": {"a": {"$ref": "#"}}});
    let defined = json!({
        "type": "object",
        "properties": {"p": {"$ref": "#/definitions/Port"}},
        "$defs": {"Port": {}},
    });
    for (code, says, entry) in [
        ("tool-malformed", "not an object", json!("tide")),
        (
            "tool-malformed",
            "has no `name`",
            json!({"Name": "tide", "inputSchema": {"type": "object"}}),
        ),
        (
            "tool-malformed",
            "OpenAI's format",
            json!({"type": "function", "function": {"name": "tide"}}),
        ),
        (
            "tool-malformed",
            "make `description` a string",
            tide(json!({"description": ["Tides"]})),
        ),
        (
            "tool-malformed",
            "annotations.readOnlyHint",
            tide(json!({"annotations": {"readOnlyHint": "maybe"}})),
        ),
        (
            "input-schema-missing",
            "Rename `parameters`",
            json!({"name": "tide", "parameters": {}}),
        ),
        (
            "input-schema-missing",
            "for no arguments",
            tide(json!({"inputSchema": null})),
        ),
        ("schema-root-type", "has no `type`", input(json!({}))),
        ("schema-root-type", "JSON text", input(json!("{}"))),
        (
            "schema-root-type",
            "Wrap them",
            input(json!({"port": {"type": "string"}})),
        ),
        (
            "schema-root-type",
            "Zod",
            input(json!({"_def": {"typeName": "ZodObject"}})),
        ),
        (
            "schema-root-type",
            "outputSchema",
            tide(json!({"outputSchema": {"type": "array"}})),
        ),
        (
            "schema-invalid",
            "\"str\" to \"string\"",
            with_port(json!({"type": "str"})),
        ),
        (
            "schema-invalid",
            "\"List[int]\" to \"array\"",
            with_port(json!({"type": "List[int]"})),
        ),
        (
            "schema-invalid",
            "port.anyOf[1].type",
            with_port(json!({"anyOf": [{}, {"type": "Float64"}]})),
        ),
        (
            "schema-invalid",
            "`required` list",
            with_port(json!({"type": "string", "required": true})),
        ),
        (
            "schema-invalid",
            "without quotes",
            with_port(json!({"minimum": "1"})),
        ),
        (
            "schema-invalid",
            "{\"type\": \"string\"}",
            with_port(json!("string")),
        ),
        (
            "schema-invalid",
            "stdClass",
            with_port(json!({"properties": []})),
        ),
        (
            "schema-invalid",
            "one schema",
            with_port(json!({"items": [{}]})),
        ),
        (
            "required-not-in-properties",
            "`Port`",
            input(json!({"type": "object", "required": ["Port"]})),
        ),
        ("schema-ref-unresolved", "`#/$defs/Port`", input(defined)),
        (
            "schema-ref-unresolved",
            "do not fetch",
            with_port(json!({"$ref": "port.json"})),
        ),
        (
            "schema-ref-loop",
            "leads back",
            tide(json!({"outputSchema": looping})),
        ),
    ] {
        check_tools([entry], &["--call", "tide"])
            .assert_cause(code)
            .assert_says(says);
    }
}

#[test]
fn unusual_but_sound_schemas_are_left_alone() {
    let port = json!({"type": "string"});
    let sound = [
        json!({
            "properties": {
                "type": port,
                "required": port,
                "properties": port,
                "x-mcp-header": port,
            },
        }),
        json!({
            "properties": {"a": {"type": "object", "default": {"type": "int", "$ref": "nowhere"}}},
        }),
        json!({"properties": {"a": {"type": "array", "items": {"$ref": "#"}}}}),
        json!({"properties": {"a": {"$ref": "#/$defs/a~1b%20c"}}, "$defs": {"a/b c": port}}),
        json!({"properties": {"a": {"$ref": "#here"}, "b": {"$anchor": "here", "type": "string"}}}),
        json!({
            "properties": {"a": {"$ref": "port"}},
            "$defs": {"b": {"$id": "https://example.org/port", "type": "string"}},
        }),
        json!({"properties": {"a": port, "b": {"$ref": "#/properties/a"}}, "$schema": DRAFT_7}),
        json!({
            "required": ["a"],
            "$ref": "#/$defs/base",
            "$defs": {"base": {"properties": {"a": port}}},
        }),
        json!({"required": ["a"], "additionalProperties": port}),
        json!({
            "properties": {
                "a": {
                    "type": "string",
                    "pattern": "^(?!\\.)[\\w\\-.]+\\/\\d{2}$",
                    "x-mcp-header": "A",
                },
            },
        }),
    ];
    let tools = sound.into_iter().enumerate().map(|(at, mut schema)| {
        schema["type"] = "object".into();
        json!({"name": format!("tool_{at}"), "inputSchema": schema})
    });
    assert_silent(&check_tools(tools, &[]));
}

#[test]
fn faults_of_one_kind_are_one_finding() {
    let tools = (0..50).map(|at| tool(&format!("tool_{at}"), json!({"n": {"type": "int"}})));
    let outcome = check_tools(tools, &[]);
    assert_eq!(
        outcome
            .assert_says("50 tools have")
            .assert_says("and 47 more")
            .codes(),
        ["schema-invalid"]
    );
}

#[test]
fn the_revision_decides_what_a_schema_may_be() {
    let tuple = with_port(json!({"type": "array", "items": [{"type": "number"}]}));
    let old = check_puppet(
        json!({"eras": ["legacy"], "version": "2025-06-18", "tools": [tuple]}),
        &[],
    );
    assert_severity(
        old.assert_verdict("connected"),
        "schema-old-draft",
        "warning",
    );

    let list_out = tide(json!({"outputSchema": {"type": "array"}}));
    check_puppet(json!({"eras": ["modern"], "tools": [list_out]}), &[]).assert_clean();
}

#[test]
fn a_bad_header_annotation_only_warns_on_stdio() {
    let header = |kind: &str, name: &str| json!({"type": kind, "x-mcp-header": name});
    for (says, properties) in [
        ("type number", json!({"a": header("number", "A")})),
        (
            "not a valid header name",
            json!({"a": header("string", "A B")}),
        ),
        (
            "repeats",
            json!({"a": header("string", "Port"), "b": header("string", "port")}),
        ),
        (
            "`properties` alone",
            json!({"a": {"type": "array", "items": header("string", "A")}}),
        ),
    ] {
        let outcome = check_tools([tool("tide", properties)], &[]);
        assert_severity(
            outcome.assert_says(says),
            "header-annotation-invalid",
            "warning",
        );
    }
}

#[test]
fn a_bad_header_annotation_is_an_error_over_http() {
    let server =
        serve_tools(|_| vec![with_port(json!({"type": "object", "x-mcp-header": "Port"}))]);
    Sandbox::new()
        .check(&[server.url("/mcp")])
        .assert_cause("header-annotation-invalid");
}
