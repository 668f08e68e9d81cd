//! Holds both walks to the verdicts of the `jsonschema` crate, and to their bounds.

use jsonschema::Draft;
use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use serde_json::{Map, Value, json};

use super::*;

const DIALECTS: [(&str, Draft); 5] = [
    ("http://json-schema.org/draft-04/schema#", Draft::Draft4),
    ("http://json-schema.org/draft-06/schema#", Draft::Draft6),
    ("http://json-schema.org/draft-07/schema#", Draft::Draft7),
    (
        "https://json-schema.org/draft/2019-09/schema",
        Draft::Draft201909,
    ),
    (
        "https://json-schema.org/draft/2020-12/schema",
        Draft::Draft202012,
    ),
];

fn validate(schema: &Value, value: &Value) -> Fit {
    Validator::for_arguments(schema).validate(value)
}

fn validate_output(schema: &Value, value: &Value) -> Fit {
    Validator::for_results(schema).validate(value)
}

fn messages(fit: Fit) -> Vec<String> {
    let Fit::Errors(errors) = fit else {
        panic!("{fit:?}")
    };
    errors.iter().map(ValidationError::to_string).collect()
}

fn words(text: &'static str) -> impl Strategy<Value = String> + Clone {
    select(text.split_whitespace().collect::<Vec<_>>()).prop_map(str::to_owned)
}

fn one_of(values: Value) -> impl Strategy<Value = Value> + Clone {
    select(elements(&values).to_vec())
}

fn object(entry: impl Strategy<Value = (String, Value)>) -> impl Strategy<Value = Value> {
    prop::collection::vec(entry, 0..3)
        .prop_map(|entries| Value::Object(entries.into_iter().collect()))
}

/// Schemas built on `leaf` keywords, nested through every kind of applicator.
fn schemas(leaf: BoxedStrategy<(String, Value)>) -> impl Strategy<Value = Value> {
    prop_oneof![9 => object(leaf.clone()), 1 => any::<bool>().prop_map(Value::from)].prop_recursive(
        3,
        12,
        3,
        move |inner| {
            let single = words(
                "items additionalItems additionalProperties not contains propertyNames if then \
                 else",
            );
            let list = prop::collection::vec(inner.clone(), 1..3).prop_map(Value::from);
            let map = words(
                "properties properties patternProperties $defs definitions dependencies \
                 dependentSchemas",
            );
            object(prop_oneof![
                leaf.clone(),
                (single, inner.clone()),
                (words("allOf anyOf oneOf prefixItems items"), list),
                (map, object((words("a b"), inner))),
            ])
        },
    )
}

fn any_keyword() -> BoxedStrategy<(String, Value)> {
    let keywords = words(
        "type description title format pattern properties required items additionalItems additionalProperties not anyOf
         enum const minimum multipleOf minLength maxItems uniqueItems dependencies contains examples if $comment
         readOnly $defs unevaluatedProperties dependentRequired minContains deprecated prefixItems default unknown",
    );
    let values = one_of(json!([
        null, true, 0, -1, 2, 1.5, "string", "int", [], ["a"], ["a", "a"], ["string", "null"],
        [1], [{}], {}, {"a": ["b"]}, {"a": 1}
    ]));
    // Draft 4 asks for more than a form of `enum`: that its values differ. No client depends on
    // that.
    (keywords, values)
        .prop_filter("a repeated enum value", |(key, value)| {
            key != "enum" || *value != json!(["a", "a"])
        })
        .boxed()
}

fn sound_keyword() -> BoxedStrategy<(String, Value)> {
    prop_oneof![
        (
            words("type"),
            one_of(json!([
                "string",
                "integer",
                "number",
                "object",
                "array",
                ["boolean", "null"]
            ]))
        ),
        (
            words(
                "minimum exclusiveMaximum multipleOf minLength maxItems minProperties minContains"
            ),
            one_of(json!([1, 2]))
        ),
        (words("required enum"), one_of(json!([["a"], ["a", "b"]]))),
        (words("const pattern format"), one_of(json!(["a", "date"]))),
        (
            words("dependencies dependentRequired"),
            one_of(json!([{"a": ["b"]}]))
        ),
        (words("uniqueItems"), one_of(json!([true]))),
        (words("$ref"), one_of(json!(["#/definitions/list"]))),
    ]
    .boxed()
}

fn values() -> impl Strategy<Value = Value> {
    one_of(json!([null, true, 0, 1, 2.0, 2.5, "", "a", "2027-01-02"])).prop_recursive(
        3,
        10,
        3,
        |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
                object((words("a b c"), inner))
            ]
        },
    )
}

proptest! {
    #![proptest_config(Config {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_schema_is_invalid_when_its_metaschema_says_so(
        part in schemas(any_keyword()),
        dialect in select(&DIALECTS[..]),
    ) {
        let schema = json!({"$schema": dialect.0, "type": "object", "properties": {"a": part}});
        let lint = lint(&json!({"name": "t", "inputSchema": schema}));
        let is_valid = lint.issues.iter().all(|issue| issue.kind != IssueKind::Invalid);
        prop_assert_eq!(is_valid, jsonschema::meta::is_valid(&schema), "{} {:?}", schema, lint);
    }

    #[test]
    fn a_value_fits_when_the_crate_says_so(
        part in schemas(sound_keyword()),
        value in values(),
        dialect in select(&DIALECTS[2..]),
    ) {
        let list = json!({"type": ["array", "string"], "items": {"$ref": "#/definitions/list"}});
        let schema = json!({"$schema": dialect.0, "allOf": [part], "definitions": {"list": list}});
        let options = jsonschema::options().with_draft(dialect.1).should_validate_formats(true);
        if let Ok(theirs) = options.build(&schema) {
            let fit = validate_output(&schema, &value);
            prop_assert_ne!(&fit, &Fit::Unknown);
            let is_valid = theirs.is_valid(&value);
            prop_assert_eq!(fit == Fit::Fits, is_valid, "{} {} {:?}", schema, value, fit);
        }
    }

    #[test]
    fn a_value_that_is_handed_over_gets_the_crates_verdict(
        part in schemas(sound_keyword()),
        value in values(),
    ) {
        let list = json!({"type": ["array", "string"], "items": {"$ref": "#/definitions/list"}});
        let schema = json!({
            "allOf": [part],
            "unevaluatedProperties": false,
            "unevaluatedItems": false,
            "definitions": {"list": list},
        });
        if let Ok(theirs) = jsonschema::options().should_validate_formats(true).build(&schema) {
            let fit = validate_output(&schema, &value);
            prop_assert_ne!(&fit, &Fit::Unknown, "{} {}", schema, value);
            let is_valid = theirs.is_valid(&value);
            prop_assert_eq!(fit == Fit::Fits, is_valid, "{} {} {:?}", schema, value, fit);
        }
    }
}

/// Each definition refers to the next one twice, so a naive evaluation takes 2^`levels` steps.
fn doubling(keyword: &str, levels: usize) -> Value {
    let next = |level: usize| json!({"$ref": format!("#/$defs/{}", level + 1)});
    let mut definitions: Map<_, _> = (0..levels)
        .map(|at| (at.to_string(), json!({keyword: [next(at), next(at)]})))
        .collect();
    definitions.insert(levels.to_string(), json!({"type": "integer"}));
    json!({"type": "object", "properties": {"a": {"$ref": "#/$defs/0"}}, "$defs": definitions})
}

#[test]
fn exponential_schemas_are_linted_and_given_up_on() {
    for (keyword, levels) in [("anyOf", 60), ("oneOf", 60), ("anyOf", 5000)] {
        let schema = doubling(keyword, levels);
        assert!(
            lint(&json!({"name": "t", "inputSchema": schema}))
                .issues
                .iter()
                .all(|issue| issue.kind != IssueKind::RefLoop)
        );
        assert_eq!(validate(&schema, &json!({"a": "text"})), Fit::Unknown);
    }
}

#[test]
fn loops_and_catastrophic_patterns_give_no_verdict() {
    assert_eq!(
        validate(&json!({"allOf": [{"$ref": "#"}]}), &json!(1)),
        Fit::Unknown
    );
    assert_eq!(
        validate(
            &json!({"pattern": "^(a+)+\\1(?=b)$"}),
            &json!("a".repeat(60) + "!")
        ),
        Fit::Unknown
    );
}

/// The same schema under a nested `$id`, so that the direct walk hands every value over.
fn handed_over(schema: &Value) -> Value {
    let mut nested = schema.clone();
    nested["$id"] = "nested".into();
    json!({"allOf": [nested]})
}

#[test]
fn errors_read_the_same_after_a_handover() {
    let cases = [
        (json!({"required": ["a"]}), json!({})),
        (
            json!({"properties": {"a": {"items": {"type": "integer"}}}}),
            json!({"a": [1, "private"]}),
        ),
        (
            json!({"properties": {"0": {"properties": {"a/b": false}}}}),
            json!({"0": {"a/b": 1}}),
        ),
        (
            json!({"properties": {"a": {}}, "additionalProperties": false}),
            json!({"b": 1}),
        ),
        (
            json!({"propertyNames": {"maxLength": 1}}),
            json!({"long": 1}),
        ),
        (
            json!({"anyOf": [{"type": "string"}, {"type": "null"}]}),
            json!(1),
        ),
        (
            json!({"oneOf": [{"type": "string"}, {"required": ["a"]}]}),
            json!({}),
        ),
        (json!({"oneOf": [{}, {}]}), json!("private")),
        (json!({"not": {}}), json!("private")),
        (json!({"contains": {"const": 1}}), json!(["private"])),
        (json!({"enum": ["a", "b"]}), json!("private")),
        (json!({"format": "date"}), json!("private")),
    ];
    for (schema, value) in cases {
        let direct = messages(validate_output(&schema, &value));
        assert_eq!(
            messages(validate_output(&handed_over(&schema), &value)),
            direct
        );
    }
}

#[test]
fn what_no_subschema_has_evaluated_is_found() {
    let closed = json!({"allOf": [{"properties": {"a": {}}}], "unevaluatedProperties": false});
    let validator = Validator::for_results(&closed);
    assert_eq!(validator.validate(&json!({"a": 1})), Fit::Fits);
    assert_eq!(
        messages(validator.validate(&json!({"a": 1, "b": 2}))),
        ["`b` is not allowed by the schema"]
    );

    let pair = json!({"prefixItems": [{}], "unevaluatedItems": false});
    let said = messages(validate(&pair, &json!([1, "private"])));
    assert_eq!(
        said,
        ["the top level: the value has elements that the schema does not allow"]
    );
}

#[test]
fn a_reference_under_a_nested_id_is_resolved_there() {
    let inner = json!({"$id": "inner", "$ref": "#/$defs/n", "$defs": {"n": {"type": "integer"}}});
    let schema = json!({
        "$id": "https://example.org/",
        "properties": {"a b/c": inner},
        "$defs": {"n": {"type": "string"}},
    });
    assert_eq!(validate(&schema, &json!({"a b/c": 5})), Fit::Fits);
    let said = messages(validate_part(
        &schema,
        &schema["properties"]["a b/c"],
        &json!("5"),
    ));
    assert_eq!(
        said,
        ["the top level is a string, but the schema says integer"]
    );
}

#[test]
fn a_dynamic_reference_is_followed() {
    let tree =
        json!({"$dynamicAnchor": "node", "type": "array", "items": {"$dynamicRef": "#node"}});
    assert_eq!(validate(&tree, &json!([[], [[]]])), Fit::Fits);
    assert_eq!(
        messages(validate(&tree, &json!([[1]]))),
        ["`[0][0]` is a number, but the schema says array"]
    );
}

#[test]
fn what_is_costly_or_foreign_is_not_handed_over() {
    let value = json!({"a": "a".repeat(60) + "!"});
    let schemas = [
        doubling("anyOf", 60),
        doubling("allOf", 60),
        doubling("oneOf", 5000),
        json!({"allOf": [{"$ref": "#"}]}),
        json!({"properties": {"a": {"pattern": "^(a+)+\\1(?=b)$"}}}),
        json!({"$ref": "https://schema.invalid/other"}),
        json!({"properties": {"a": {"type": "string", "nullable": true}}}),
    ];
    for schema in schemas {
        assert_eq!(validate(&handed_over(&schema), &value), Fit::Unknown);
    }
}

#[test]
fn a_schema_with_exponentially_many_routes_is_not_compiled() {
    let mut resources = Map::new();
    for level in 0..=40 {
        for side in ["a", "b"] {
            let mut resource = json!({"$id": format!("{side}{level}")});
            if level < 40 {
                let next = level + 1;
                resource["properties"] =
                    json!({"a": {"$ref": format!("a{next}")}, "b": {"$ref": format!("b{next}")}});
            }
            resources.insert(format!("{side}{level}"), resource);
        }
    }
    assert_eq!(
        validate(&json!({"$ref": "a0", "$defs": resources}), &json!({})),
        Fit::Unknown
    );
}

#[test]
fn a_resource_may_refer_to_itself() {
    let node = json!({"$id": "Node", "type": "object", "properties": {"next": {"$ref": "Node"}}});
    let said = messages(validate(
        &json!({"properties": {"list": node}}),
        &json!({"list": {"next": {"next": 1}}}),
    ));
    assert_eq!(
        said,
        ["`list.next.next` is a number, but the schema says object"]
    );
}

#[test]
fn the_longest_chains_and_deepest_values_that_are_handed_over_fit_the_stack() {
    let mut links: Map<_, _> = (0..2000)
        .map(|at| {
            (
                at.to_string(),
                json!({"$ref": format!("#/$defs/{}", at + 1)}),
            )
        })
        .collect();
    links.insert("2000".to_owned(), json!({}));
    let unreached = json!({"$ref": "#/$defs/0", "unevaluatedProperties": false});
    let schema = json!({"properties": {"a": unreached}, "$defs": links});
    assert_eq!(validate(&handed_over(&schema), &json!({})), Fit::Fits);
    assert_eq!(
        validate(&handed_over(&schema), &json!({"a": {}})),
        Fit::Unknown
    );

    let deep = (0..120).fold(json!(1), |inner, _| json!([inner]));
    let nested_lists = json!({"type": "array", "items": {"allOf": [{"$ref": "#"}]}});
    assert_eq!(
        messages(validate(&handed_over(&nested_lists), &deep)).len(),
        1
    );
}

#[test]
fn a_large_result_is_validated_in_full() {
    let row = json!({"type": "object", "properties": {"id": {"type": "string", "pattern": "^r"}}});
    let mut rows = vec![json!({"id": "r"}); 20_000];
    rows.push(json!({"id": "private"}));
    let Fit::Errors(errors) = validate_output(&json!({"items": row}), &rows.into()) else {
        panic!("no error")
    };
    assert_eq!(
        errors[0].to_string(),
        "`[20000].id`: the value does not match \"^r\""
    );
}

#[test]
fn nested_annotated_arguments_are_mirrored() {
    let header = |kind: &str, name: &str| json!({"type": kind, "x-mcp-header": name});
    let inner =
        json!({"properties": {"n": header("integer", "N"), "unset": header("string", "Unset")}});
    let schema = json!({"properties": {"on": header("boolean", "On"), "inner": inner}});
    let headers = mirrored(
        &schema,
        &json!({"on": true, "inner": {"n": 40.0, "unset": null}}),
    );
    assert_eq!(
        headers,
        [
            ("Mcp-Param-On".into(), "true".into()),
            ("Mcp-Param-N".into(), "40".into())
        ]
    );
}
