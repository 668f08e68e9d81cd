//! A JSON report from an earlier release.

use serde_json::{Value, json};

use crate::{
    fetch::{assert_gap, harbour},
    support::{Outcome, Sandbox},
    tools::tide,
};

/// Written by release 0.1.0, of the healthy puppet. Every later release must read it, so it is
/// never regenerated.
const VERSION_1: &str = include_str!("samples/report-v1.json");

fn check_against_version_1(script: Value) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write("baseline.json", VERSION_1);
    sandbox.check_puppet(script, &["--baseline", "baseline.json"])
}

#[test]
fn version_1_is_a_baseline_for_the_same_server() {
    let outcome = check_against_version_1(json!({}));
    assert!(outcome.assert_clean().codes().is_empty(), "{outcome}");
}

#[test]
fn version_1_shows_that_a_tool_is_gone() {
    check_against_version_1(json!({"tools": []}))
        .assert_cause("breaking-change")
        .assert_says("`echo` is gone");
}

#[test]
fn version_1_meets_the_published_schema() {
    let schema = Sandbox::new().run(&["schema"]).json;
    let report: Value = VERSION_1.parse().unwrap();
    jsonschema::validate(&schema, &report).unwrap();
}

#[test]
fn version_1_is_said_to_have_no_prompts_or_resources_to_compare() {
    let outcome = check_against_version_1(harbour(json!({})));
    assert!(outcome.assert_clean().codes().is_empty(), "{outcome}");
    let gap = "resources and prompts not compared, since the baseline has no list of them";
    assert_gap(&outcome, gap);
}

#[test]
fn what_a_server_shows_only_to_a_host_of_apps_is_not_new_since_version_1() {
    let report: Value = VERSION_1.parse().unwrap();
    let mut echo = report["servers"][0]["tool_definitions"][0].clone();
    echo["_meta"] = json!({"ui": {"resourceUri": "ui://echo"}});
    let for_the_page = tide(json!({"_meta": {"ui": {"visibility": ["app"]}}}));
    let outcome = check_against_version_1(json!({"tools": [echo, for_the_page]}));
    assert!(
        !outcome
            .assert_verdict("connected")
            .codes()
            .contains(&"tools-changed"),
        "{outcome}"
    );
}
