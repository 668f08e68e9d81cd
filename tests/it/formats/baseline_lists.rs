//! Comparing prompts, resources, links to pages and defaults with an earlier report.

use serde_json::{Value, json};

use super::baseline::compare;
use crate::{
    fetch::{harbour, result},
    support::{Outcome, Sandbox},
    tools::{assert_severity, assert_silent, tide, with_port},
};

const BREAKS: (&str, &str) = ("breaking-change", "error");
const WARNS: (&str, &str) = ("tools-changed", "warning");
const NOTES: (&str, &str) = ("tools-changed", "note");

#[track_caller]
fn assert_change(outcome: &Outcome, (code, severity): (&str, &str), says: &str) {
    assert_severity(outcome.assert_says(says), code, severity);
}

/// Compares two lists of one kind.
fn compare_lists(method: &str, member: &str, before: &Value, after: &Value) -> Outcome {
    let server = |entries| harbour(json!({method: result(json!({member: entries}))}));
    compare(server(before), server(after))
}

#[test]
fn the_same_lists_are_no_change() {
    assert_silent(&compare(harbour(json!({})), harbour(json!({}))));
}

#[test]
fn prompts_are_compared_with_their_arguments() {
    let taking = |arguments| json!([{"name": "a", "arguments": arguments}]);
    let port = json!({"name": "port"});
    let before = taking(json!([port]));
    for (change, says, after) in [
        (BREAKS, "the prompt `a` is gone", json!([])),
        (BREAKS, "`port` is gone", taking(json!([]))),
        (
            BREAKS,
            "`port` is now required",
            taking(json!([{"name": "port", "required": true}])),
        ),
        (
            BREAKS,
            "`day` is new, and required",
            taking(json!([port, {"name": "day", "required": true}])),
        ),
        (
            NOTES,
            "`day` is new",
            taking(json!([port, {"name": "day"}])),
        ),
    ] {
        assert_change(
            &compare_lists("prompts/list", "prompts", &before, &after),
            change,
            says,
        );
    }
}

#[test]
fn resources_may_come_and_go() {
    let typed = |mime_type| json!([{"uri": "sea://a", "name": "a", "mimeType": mime_type}]);
    let (text, none) = (typed("text/plain"), json!([]));
    for (change, says, before, after) in [
        (WARNS, "`sea://a` is gone", &text, &none),
        (WARNS, "to `text/html`", &text, &typed("text/html")),
        (NOTES, "`sea://a` is new", &none, &text),
    ] {
        assert_change(
            &compare_lists("resources/list", "resources", before, after),
            change,
            says,
        );
    }
}

#[test]
fn a_template_is_the_same_under_other_names_of_variables() {
    let list = |template| json!([{"uriTemplate": template, "name": "a"}]);
    for (change, says, after) in [
        (NOTES, "now written", "sea://{harbour}"),
        (BREAKS, "is gone", "sea://ports/{port}"),
    ] {
        let (method, member) = ("resources/templates/list", "resourceTemplates");
        let outcome = compare_lists(method, member, &list("sea://{port}"), &list(after));
        assert_change(&outcome, change, says);
    }
}

#[test]
fn a_capability_that_is_gone_takes_its_list_along() {
    assert_change(
        &compare(harbour(json!({})), json!({})),
        BREAKS,
        "`forecast` is gone",
    );
}

#[test]
fn a_list_that_the_client_does_not_ask_for_is_compared_too() {
    let sandbox = Sandbox::new();
    sandbox.check_puppet(harbour(json!({})), &["--output", "baseline.json"]);
    let after = harbour(json!({"prompts/list": result(json!({"prompts": []}))}));
    let flags = ["--baseline", "baseline.json", "--client", "codex"];
    assert_change(
        &sandbox.check_puppet(after, &flags),
        BREAKS,
        "`forecast` is gone",
    );
}

#[test]
fn a_report_keeps_no_name_of_a_resource() {
    let outcome = Sandbox::new().check_puppet(harbour(json!({})), &[]);
    let saved = &outcome.assert_hides("Logbook").server()["other_definitions"];
    assert_eq!(saved["resources"][0]["uri"], "sea://log");
}

#[test]
fn a_changed_default_is_a_warning() {
    let server = |schema: &Value| json!({"tools": [with_port(schema.clone())]});
    let plain = json!({"type": "number"});
    let with = |default: Value| json!({"type": "number", "default": default});
    let optional = |default| json!({"anyOf": [plain, {"type": "null"}], "default": default});
    for (change, says, before, after) in [
        (WARNS, "from `1` to `2`", with(json!(1)), with(json!(2))),
        (WARNS, "no longer defaults", with(json!(1)), plain.clone()),
        (
            WARNS,
            "now defaults to `2`",
            optional(json!(null)),
            optional(json!(2)),
        ),
        (NOTES, "now defaults to `2`", plain.clone(), with(json!(2))),
    ] {
        assert_change(&compare(server(&before), server(&after)), change, says);
    }
    let outcome = compare(server(&with(json!(1))), server(&with(json!(1.0))));
    assert!(!outcome.codes().contains(&"tools-changed"), "{outcome}");
}

#[test]
fn a_tools_link_to_its_page_is_compared() {
    let server = |ui: &Value| json!({"tools": [tide(json!({"_meta": {"ui": ui}}))]});
    let (none, page) = (json!({}), json!({"resourceUri": "ui://a"}));
    for (change, says, before, after) in [
        (BREAKS, "no longer links", &page, &none),
        (
            BREAKS,
            "hidden from the model",
            &none,
            &json!({"visibility": ["app"]}),
        ),
        (WARNS, "moved", &page, &json!({"resourceUri": "ui://b"})),
        (NOTES, "now links", &none, &page),
    ] {
        assert_change(&compare(server(before), server(after)), change, says);
    }
}

#[test]
fn a_template_that_still_fits_every_old_uri_breaks_nothing() {
    let list = |template| json!([{"uriTemplate": template, "name": "a"}]);
    for (change, before, after) in [
        (WARNS, "sea://{port}", "sea://{port}{?day}"),
        (
            WARNS,
            "sea://{port}{?day}",
            "sea://{port}{?unit,day}{&hour}",
        ),
        (
            NOTES,
            "sea://{port}/log",
            "sea://{port}{/pier}/log{.format}",
        ),
        (NOTES, "sea://{port}/{pier}", "sea://{+path}"),
        (NOTES, "sea://tides/{port}", "sea://{kind}/{port}"),
        (NOTES, "sea://log{/day}", "sea://log{/days*}"),
        (BREAKS, "sea://{port}{?day}", "sea://{port}"),
        (BREAKS, "sea://{port}{?day}", "sea://{port}{?date}"),
        (BREAKS, "sea://{port}", "sea://{port}/{pier}"),
        (BREAKS, "sea://{port}", "sea://{port}?day={day}"),
        (BREAKS, "sea://{+path}", "sea://{port}"),
        (BREAKS, "sea://{port}/{pier}", "sea://{port}"),
    ] {
        let (method, member) = ("resources/templates/list", "resourceTemplates");
        let outcome = compare_lists(method, member, &list(before), &list(after));
        if change != BREAKS {
            assert_change(outcome.assert_hides("is new"), change, "now written");
        } else {
            assert_change(&outcome, change, "is gone");
        }
    }
}

#[test]
fn a_masked_value_is_said_not_to_be_compared() {
    let server = |member: &str, address: &str| json!({"tools": [with_port(json!({"type": "string", member: address}))]});
    let changed = |member| {
        compare(
            server(member, "ann@example.org"),
            server(member, "bo@example.org"),
        )
    };
    let outcome = changed("default");
    let gaps = outcome.server()["not_covered"].to_string();
    assert!(gaps.contains("has them masked"), "{outcome}");
    outcome.assert_hides("example.org");
    changed("description").assert_hides("has them masked");
}
