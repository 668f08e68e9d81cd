use serde_json::{Value, json};

use super::sent;
use crate::{
    support::{Outcome, Sandbox, check_puppet},
    tools::{assert_severity, serve_tools, tide, tool},
};

fn call(flags: &[&str]) -> Outcome {
    let properties = json!({
        "port": {"type": "string"},
        "days": {"type": "integer", "minimum": 1},
        "metric": {"type": "boolean"},
        "note": {"anyOf": [{"type": "string"}, {"type": "null"}]},
        "depth": {"enum": [10, 20]},
        "near": {"$ref": "#/$defs/place"},
    });
    let place = json!({
        "type": "object",
        "required": ["lat"],
        "additionalProperties": false,
        "properties": {"lat": {}},
    });
    let schema = json!({
        "type": "object",
        "properties": properties,
        "required": ["port"],
        "$defs": {"place": place},
    });
    check_puppet(
        json!({"tools": [tide(json!({"inputSchema": schema}))]}),
        &[&["--call", "tide"], flags].concat(),
    )
}

#[test]
fn each_pair_is_typed_by_the_schema() {
    let pairs = [
        "port=true",
        "days=3",
        "metric=true",
        "note=12",
        "depth=20",
        "near={\"lat\": 60}",
    ];
    let outcome = call(&pairs.map(|pair| ["--arg", pair]).concat());
    let expected = json!({
        "port": "true",
        "days": 3,
        "metric": true,
        "note": "12",
        "depth": 20,
        "near": {"lat": 60},
    });
    assert_eq!(
        sent(outcome.assert_clean().assert_verdict("called")),
        [&expected]
    );
}

#[test]
fn arguments_that_do_not_fit_are_never_sent() {
    for (code, says, arguments) in [
        ("argument-missing", "--arg port=VALUE", json!({})),
        (
            "argument-missing",
            "`near.lat`",
            json!({"port": "a", "near": {}}),
        ),
        (
            "argument-name",
            "`port` instead of `prot`",
            json!({"prot": "a"}),
        ),
        (
            "argument-name",
            "case-sensitive",
            json!({"port": "a", "Days": 1}),
        ),
        (
            "argument-name",
            "`near.lon`",
            json!({"port": "a", "near": {"lat": 1, "lon": 2}}),
        ),
        ("argument-type", "in quotes", json!({"port": 7})),
        (
            "argument-type",
            "instead of giving `null`",
            json!({"port": "a", "days": null}),
        ),
        (
            "argument-type",
            "null or string",
            json!({"port": "a", "note": []}),
        ),
        (
            "argument-invalid",
            "minimum of 1",
            json!({"port": "a", "days": 0}),
        ),
    ] {
        let outcome = call(&["--args", &arguments.to_string()]);
        assert_eq!(
            sent(outcome.assert_cause(code).assert_says(says)),
            [&Value::Null; 0]
        );
    }
}

#[test]
fn arguments_are_held_to_a_nested_id_and_to_unevaluated_properties() {
    let days = json!({"$id": "urn:tide:days", "type": "integer"});
    let schema =
        json!({"type": "object", "properties": {"days": days}, "unevaluatedProperties": false});
    let script = json!({"tools": [tide(json!({"inputSchema": schema}))]});

    let typed = check_puppet(script.clone(), &["--call", "tide", "--arg", "days=3"]);
    assert_eq!(sent(typed.assert_verdict("called")), [&json!({"days": 3})]);

    let extra = check_puppet(script, &["--call", "tide", "--arg", "colour=red"]);
    assert_eq!(
        sent(extra.assert_cause("argument-name").assert_says("`colour`")),
        [&Value::Null; 0]
    );
}

#[test]
fn an_extra_argument_that_the_schema_allows_is_sent_with_a_warning() {
    let outcome = call(&["--arg", "port=a", "--arg", "colour=red"]);
    assert_severity(outcome.assert_verdict("called"), "argument-name", "warning");
}

#[test]
fn the_echo_marker_goes_in_the_one_string() {
    let echo = |properties| check_puppet(json!({"tools": [tool("echo", properties)]}), &["--echo"]);
    echo(json!({"times": {"type": "integer"}, "text": {"type": "string"}}))
        .assert_verdict("accepted");
    echo(json!({"times": {"type": "integer"}})).assert_cause("echo-not-possible");
    echo(json!({"a": {"type": "string"}, "b": {"type": "string"}}))
        .assert_cause("echo-not-possible");
}

#[test]
fn an_annotated_argument_is_mirrored_in_a_header() {
    let server = serve_tools(|_| {
        vec![tool(
            "tide",
            json!({"text": {"type": "string", "x-mcp-header": "Port"}}),
        )]
    });
    Sandbox::new()
        .check(&[
            "--call",
            "tide",
            "--arg",
            "text=Tromsø",
            &server.url("/mcp"),
        ])
        .assert_verdict("called");
    let call = server
        .asked()
        .into_iter()
        .find(|asked| asked.method() == "tools/call")
        .unwrap();
    assert_eq!(
        call.header("mcp-param-port"),
        Some("=?base64?VHJvbXPDuA==?=")
    );
}
