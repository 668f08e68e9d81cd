use serde_json::{Value, json};

use super::error;
use crate::{
    support::{Outcome, check_puppet},
    tools::{assert_severity, assert_silent, tide},
};

const CODE: &str = "app-page-broken";
const PAGE: &str = "ui://sea/chart.html";
const HTML: &str = "text/html;profile=mcp-app";

fn app(link: &str, read: Value) -> Value {
    let resources = [PAGE, "sea://log"].map(|uri| json!({"uri": uri, "name": "a"}));
    json!({
        "capabilities": {"tools": {}, "resources": {}},
        "tools": [tide(json!({"_meta": {"ui": {"resourceUri": link}}}))],
        "on": {"resources/list": [{"result": {"resources": resources}}], "resources/read": read},
    })
}

fn page(mime_type: &str, text: &str) -> Value {
    json!([{"result": {"contents": [{"uri": PAGE, "mimeType": mime_type, "text": text}]}}])
}

fn reads(outcome: &Outcome) -> usize {
    outcome
        .methods()
        .iter()
        .filter(|sent| **sent == "resources/read")
        .count()
}

#[test]
fn a_sound_page_is_read_once_and_nothing_else_is() {
    let outcome = check_puppet(app(PAGE, page(HTML, "<p>Tides")), &["--call", "tide"]);
    assert_silent(outcome.assert_verdict("called"));
    assert_eq!(reads(&outcome), 1);
    assert_eq!(outcome.methods().last(), Some(&"tools/call"));
}

#[test]
fn a_page_that_no_host_can_show_is_a_warning() {
    for (script, says) in [
        (
            app("ui://sea/chrat.html", error(-32602, "no")),
            "Link to `ui://sea/chart.html`",
        ),
        (
            app(PAGE, error(-32603, "ENOENT: dist/chart.html")),
            "Build the page",
        ),
        (app(PAGE, page(HTML, "")), "is empty"),
        (app(PAGE, page("text/html", "<p>Tides")), "`mimeType`"),
        (
            app("https://sea.example/chart", json!([])),
            "starts with `ui://`",
        ),
    ] {
        let outcome = check_puppet(script, &[]);
        assert_severity(outcome.assert_says(says), CODE, "warning");
    }
}

#[test]
fn a_server_without_resources_is_not_asked_for_one() {
    let mut script = app(PAGE, json!([]));
    script["capabilities"] = json!({"tools": {}});
    let outcome = check_puppet(script, &[]);
    assert_eq!(reads(outcome.assert_says("has no resources")), 0);
}

#[test]
fn a_page_that_kills_the_server_is_an_error() {
    check_puppet(app(PAGE, json!([{"exit": 1}])), &["--call", "tide"]).assert_cause(CODE);
}

#[test]
fn a_demand_for_the_tasks_extension_is_no_demand_for_input() {
    let required =
        json!({"requiredCapabilities": {"extensions": {"io.modelcontextprotocol/tasks": {}}}});
    let refusal = json!([{"error": {"code": -32021, "message": "Missing", "data": required}}]);
    check_puppet(json!({"on": {"tools/call": refusal}}), &["--echo"]).assert_cause("task-required");
}
