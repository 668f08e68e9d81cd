//! `--output` and `--strict`.

use std::{fs, path::Path};

use serde_json::{Value, json};

use super::{assert_refused, inspect, inspect_in};
use crate::support::Sandbox;

const CALL: &str = "--method tools/call --tool-name echo --tool-arg text=x";

fn returning(content: Value) -> Value {
    json!({"on": {"tools/call": [{"result": {"content": content}}]}})
}

#[test]
fn the_result_goes_to_the_file_and_not_to_stdout() {
    let sandbox = Sandbox::new();
    let printed = inspect(json!({}), "--method tools/list").stdout;
    let outcome = inspect_in(&sandbox, json!({}), "--method tools/list --output out.json");
    assert!(
        outcome.status == 0 && outcome.stdout.is_empty(),
        "{outcome}"
    );
    assert_eq!(sandbox.read("out.json"), printed);
    let outcome = inspect_in(
        &sandbox,
        json!({}),
        "--method tools/list --output out.json --format json",
    );
    assert_eq!(
        outcome.json,
        json!({"output": {"path": "out.json", "format": "json", "bytes": printed.len()}})
    );
}

#[test]
fn raw_output_is_the_texts_or_the_one_binary_block() {
    let text = |text| json!({"type": "text", "text": text});
    let image = json!({"type": "image", "mimeType": "image/png", "data": "AP8="});
    let embedded = json!({"type": "resource", "resource": {"uri": "note://b", "text": "b"}});
    for (content, expected) in [
        (json!([text("a"), image, embedded]), Some(&b"a\nb"[..])),
        (json!([image]), Some(&[0, 255])),
        (json!([image, image]), None),
        (json!([]), None),
    ] {
        let sandbox = Sandbox::new();
        let outcome = inspect_in(
            &sandbox,
            returning(content),
            &format!("{CALL} --output out --output-format raw"),
        );
        assert_eq!(
            fs::read(sandbox.path("out")).ok().as_deref(),
            expected,
            "{outcome}"
        );
        assert_eq!(outcome.status, if expected.is_some() { 0 } else { 2 });
    }
}

#[test]
fn the_file_holds_no_known_credential() {
    let key = "k3y".repeat(8) + "Zq";
    for format in ["json", "raw"] {
        let sandbox = Sandbox::new();
        let script = returning(json!([{"type": "text", "text": format!("it is {key}")}]));
        inspect_in(
            &sandbox,
            script,
            &format!("-e API_KEY={key} {CALL} --output out --output-format {format}"),
        );
        assert!(sandbox.read("out").contains("it is <secret>"));
    }
}

#[test]
fn a_file_that_must_not_or_cannot_be_written_is_refused_before_the_start() {
    let sandbox = Sandbox::new();
    sandbox.write("vars.env", "A=b\n");
    for (file, why) in [
        ("vars.env", "overwrite"),
        ("puppet.json", "overwrite"),
        ("absent/out", "does not exist"),
    ] {
        let outcome = inspect_in(
            &sandbox,
            json!({}),
            &format!("{CALL} --env-file vars.env --output {file}"),
        );
        assert_refused(&outcome, why);
    }
    assert_eq!(sandbox.read("vars.env"), "A=b\n");
}

#[test]
fn a_failed_request_writes_no_file() {
    let sandbox = Sandbox::new();
    let outcome = inspect_in(
        &sandbox,
        json!({}),
        "--method resources/read --uri note://gone --output out",
    );
    assert!(
        outcome.status == 1 && !Path::new(&sandbox.path("out")).exists(),
        "{outcome}"
    );
}

fn with_property(schema: Value) -> Value {
    json!({
        "tools": [{
            "name": "find",
            "inputSchema": {"type": "object", "properties": {"a-b": schema}},
        }],
    })
}

#[test]
fn strict_fails_on_an_error_and_reports_a_warning() {
    for (schema, status, rule, path) in [
        (json!(true), 6, "boolean-schema", ""),
        (
            json!({"type": "array", "items": false}),
            6,
            "boolean-schema",
            ".items",
        ),
        (
            json!({"anyOf": [{"type": "null"}, true]}),
            6,
            "boolean-schema",
            ".anyOf[1]",
        ),
        (json!({"type": ["string", "null"]}), 0, "type-union", ""),
        (json!({"$ref": "other.json"}), 0, "remote-ref", ""),
        (json!({"description": "Anything"}), 0, "untyped-schema", ""),
    ] {
        let outcome = inspect(
            with_property(schema.clone()),
            "--method tools/list --strict --quiet --format json",
        );
        assert!(
            outcome.status == status && outcome.stderr.contains(rule),
            "{outcome}"
        );
        let findings = outcome.json["schemaFindings"][0]["findings"]
            .as_array()
            .unwrap();
        let found: Vec<_> = findings
            .iter()
            .map(|finding| json!([finding["rule"], finding["path"]]))
            .collect();
        assert_eq!(found, [json!([rule, format!("properties[\"a-b\"]{path}")])]);
        assert_eq!(
            inspect(with_property(schema), "--method tools/list").status,
            0
        );
    }
}

#[test]
fn strict_passes_portable_schemas_in_silence() {
    for schema in [
        json!({"type": "object", "additionalProperties": false}),
        json!({"not": {}}),
        json!({"const": true}),
    ] {
        let outcome = inspect(
            with_property(schema),
            "--method tools/list --strict --format json",
        );
        assert!(
            outcome.status == 0 && outcome.stderr.is_empty(),
            "{outcome}"
        );
        assert_eq!(outcome.json.get("schemaFindings"), None);
    }
}
