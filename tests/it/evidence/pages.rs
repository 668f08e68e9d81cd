use serde_json::{Value, json};

use super::error;
use crate::{
    support::{Outcome, check_puppet},
    tools::{assert_severity, assert_silent, tide},
};

const CODE: &str = "app-page-broken";
const EXTENSION: &str = "io.modelcontextprotocol/ui";
const PAGE: &str = "ui://sea/chart.html";
const HTML: &str = "text/html;profile=mcp-app";

fn app(link: &str, read: Value) -> Value {
    let resources = [PAGE, "sea://log"].map(|uri| json!({"uri": uri, "name": "a"}));
    json!({
        "capabilities": {"tools": {}, "resources": {}, "extensions": {EXTENSION: {}}},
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
fn a_sweep_reads_a_page_once_and_fails_on_one_that_is_missing() {
    let mut script = app(PAGE, page(HTML, "<p>Tides"));
    script["on"]["resources/read sea://log"] =
        json!([{"result": {"contents": [{"uri": "sea://log", "text": "a"}]}}]);
    assert_eq!(
        reads(check_puppet(script.clone(), &["--sweep"]).assert_clean()),
        2
    );
    script["on"]["resources/read"] = error(-32603, "ENOENT: dist/chart.html");
    check_puppet(script, &["--sweep"]).assert_cause(CODE);
}

#[test]
fn the_extension_is_declared_in_both_eras() {
    let outcome = check_puppet(json!({}), &[]);
    for method in ["initialize", "server/discover"] {
        let mut sent = outcome.journal.iter().map(|entry| &entry["message"]);
        let opening = sent.find(|message| message["method"] == method).unwrap();
        assert!(opening.to_string().contains(HTML), "{opening}");
    }
}

#[test]
fn a_server_with_pages_should_declare_the_extension_and_their_type() {
    let declaring = |extensions| {
        let mut script = app(PAGE, page(HTML, "<p>Tides"));
        script["capabilities"]["extensions"] = extensions;
        check_puppet(script, &[])
    };
    let code = "app-extension-undeclared";
    assert_severity(&declaring(json!({})), code, "note");
    assert_severity(
        &declaring(json!({EXTENSION: {"mimeTypes": ["text/html"]}})),
        code,
        "warning",
    );
    assert_silent(&declaring(json!({EXTENSION: {"mimeTypes": [HTML]}})));
}

#[test]
fn a_policy_on_the_tool_does_not_reach_its_page() {
    let mut script = app(PAGE, page(HTML, "<p>Tides"));
    let ui = json!({"resourceUri": PAGE, "csp": {"connectDomains": []}});
    script["tools"][0]["_meta"]["ui"] = ui.clone();
    check_puppet(script.clone(), &[]).assert_says("Move `_meta.ui.csp`");
    script["on"]["resources/read"][0]["result"]["contents"][0]["_meta"] =
        json!({"ui": {"csp": ui["csp"]}});
    assert_silent(&check_puppet(script, &[]));
}
