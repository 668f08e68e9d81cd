//! `--read`, `--prompt` and `--sweep`.

mod prompts;
mod resources;
mod sweep;

use serde_json::{Value, json};

use crate::support::{Outcome, check_puppet};

const LOG: &str = "sea://log";
const CHART: &str = "sea://chart";
const ENTRY: &str = "The lamp was trimmed at dusk.";

/// A sound server with two resources, a template and two prompts. `on` replaces its actions.
pub fn harbour(on: Value) -> Value {
    let resource = |uri, name| json!({"uri": uri, "name": name, "mimeType": "text/plain"});
    let prompts = json!([
        {"name": "forecast", "arguments": [{"name": "port", "required": true}]},
        {"name": "greeting", "arguments": [{"name": "tone"}]},
    ]);
    let templates = json!([{"uriTemplate": "sea://tides/{port}", "name": "tides"}]);
    let resources = [resource(LOG, "Logbook"), resource(CHART, "Chart")];
    let mut actions = json!({
        "resources/list": result(json!({"resources": resources})),
        "resources/templates/list": result(json!({"resourceTemplates": templates})),
        "prompts/list": result(json!({"prompts": prompts})),
        "resources/read sea://log": item(json!({"uri": LOG, "text": ENTRY})),
        "resources/read sea://chart": item(json!({"uri": CHART, "text": "Shoals"})),
        "resources/read": error(-32002, "Resource not found"),
        "prompts/get": message("Give the forecast for 2026."),
    });
    let given = on.as_object().unwrap().clone();
    actions.as_object_mut().unwrap().extend(given);
    json!({"capabilities": {"tools": {}, "resources": {}, "prompts": {}}, "on": actions})
}

fn check(on: Value, flags: &[&str]) -> Outcome {
    check_puppet(harbour(on), flags)
}

pub fn result(result: Value) -> Value {
    json!([{"result": result}])
}

fn error(code: i64, message: &str) -> Value {
    json!([{"error": {"code": code, "message": message}}])
}

fn item(item: Value) -> Value {
    result(json!({"contents": [item]}))
}

fn message(text: &str) -> Value {
    let content = json!({"type": "text", "text": text});
    result(json!({"messages": [{"role": "user", "content": content}]}))
}

/// One member of the params of each request with this method.
fn sent<'a>(outcome: &'a Outcome, method: &str, member: &str) -> Vec<&'a Value> {
    let messages = outcome.journal.iter().map(|entry| &entry["message"]);
    let requests = messages.filter(|message| message["method"] == method);
    requests.map(|request| &request["params"][member]).collect()
}

fn reads(outcome: &Outcome) -> Vec<&Value> {
    sent(outcome, "resources/read", "uri")
}

#[track_caller]
pub fn assert_gap(outcome: &Outcome, gap: &str) {
    let gaps = &outcome.server()["not_covered"];
    let has_it = gaps.as_array().is_some_and(|it| it.contains(&json!(gap)));
    assert!(has_it, "{gap:?} is not in {gaps}: {outcome}");
}

#[test]
fn options_that_have_no_one_subject_are_refused() {
    for (flags, named) in [
        (&["--read", LOG, "--call", "echo"][..], "--call"),
        (&["--read", LOG, "--prompt", "greeting"], "--prompt"),
        (&["--read", LOG, "--arg", "a=b"], "--arg"),
        (&["--echo", "--prompt", "greeting"], "--echo"),
        (&["--sweep", "--expect-text", "a"], "--read"),
        (&["--sweep", "--arg", "a=b"], "--prompt"),
        (&["--sweep", "--repeat", "2"], "--read"),
        (&["--read", ""], "--read"),
    ] {
        let outcome = check(json!({}), flags);
        assert_eq!((outcome.status, outcome.starts()), (2, 0), "{outcome}");
        assert!(outcome.stderr.contains(named), "{outcome}");
    }
}
