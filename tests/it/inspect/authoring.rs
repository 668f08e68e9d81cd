//! What an author needs between one edit and the next.

use serde_json::{Value, json};

use super::{assert_refused, inspect, sent};
use crate::support::Sandbox;

const CALL: &str = "--method tools/call --tool-name echo --tool-arg text=x";

#[test]
fn stderr_is_shown_on_request_marked_and_masked() {
    let key = "k3y".repeat(8) + "Zq";
    let script = json!({
        "start": [{"stderr": "\u{1b}[32mready\u{1b}[0m\n"}],
        "on": {"tools/call": [{"stderr": "looking up x\n"}]},
        "end": [{"stderr": "goodbye\n"}],
    });
    let shown = inspect(script.clone(), &format!("{CALL} --stderr"));
    let log = "server | ready\nserver | looking up x\nserver | goodbye\n";
    assert!(shown.status == 0 && shown.stderr == log, "{shown}");
    assert_eq!(shown.json["content"][0]["text"], "x");
    assert_eq!(inspect(script, CALL).stderr, "");

    let leak = json!({"start": [{"stderr": "using {$API_KEY}\n"}]});
    let masked = inspect(leak, &format!("{CALL} --stderr -e API_KEY={key}"));
    assert!(masked.assert_hides(&key).stderr.contains("server | using "));

    let silent = inspect(json!({}), &format!("{CALL} --stderr"));
    assert!(silent.stderr.contains("nothing on stderr"), "{silent}");
}

#[test]
fn an_option_that_can_have_no_effect_is_refused() {
    let sandbox = Sandbox::new();
    let served = sandbox.serve(&[]);
    let remote = sandbox.run(&["inspect", &served.url, "--method", "tools/list", "--stderr"]);
    assert_refused(&remote, "needs a command");
    for (options, advice) in [
        ("--stderr -q", "--quiet"),
        ("--no-validate", "--method tools/call"),
        ("--task", "--method tools/call"),
    ] {
        let outcome = inspect(json!({}), &format!("--method tools/list {options}"));
        assert_refused(&outcome, advice);
    }
}

#[test]
fn invalid_arguments_are_sent_only_on_request() {
    let call = r#"--method tools/call --tool-name echo --tool-args-json {"text":5}"#;
    let error = json!({"code": -32602, "message": "text must be a string"});
    let script = json!({"on": {"tools/call": [{"error": error}]}});
    let withheld = inspect(script.clone(), call);
    assert!(
        sent(&withheld, "tools/call").is_empty() && withheld.stderr.contains("--no-validate"),
        "{withheld}"
    );

    let refused = inspect(script, &format!("{call} --no-validate"));
    assert_eq!(
        sent(&refused, "tools/call")[0]["arguments"],
        json!({"text": 5})
    );
    assert!(
        refused.status == 1 && refused.stderr.contains("text must be a string"),
        "{refused}"
    );

    assert!(
        refused.stderr.contains("error[argument-type]") && !refused.stderr.contains("they fit"),
        "{refused}"
    );

    let lax = json!({"on": {"tools/call": [{"result": {"content": []}}]}});
    let accepted = inspect(lax, &format!("{call} --no-validate"));
    assert_eq!(accepted.status, 0, "{accepted}");
}

#[test]
fn invalid_arguments_do_not_lift_the_write_gate() {
    let tools = json!([{"name": "delete_all", "inputSchema": {"type": "object"}}]);
    let stopped = inspect(
        json!({"tools": tools}),
        "--method tools/call --tool-name delete_all --no-validate",
    );
    assert!(
        stopped.status == 3 && sent(&stopped, "tools/call").is_empty(),
        "{stopped}"
    );
}

#[test]
fn another_tools_fault_is_reported_and_stops_no_call() {
    let sound = json!({"name": "find", "inputSchema": {"type": "object"}});
    let draft = |schema: Value| json!({"name": "draft", "inputSchema": schema});
    let plain = draft(json!({"type": "object"}));
    for others in [
        vec![draft(json!({"type": "array"}))],
        vec![draft(json!({"type": "object", "required": ["gone"]}))],
        vec![draft(
            json!({"type": "object", "properties": {"a": {"type": "text"}}}),
        )],
        vec![draft(
            json!({"type": "object", "properties": {"a": {"$ref": "#/$defs/a"}}}),
        )],
        vec![json!({"name": "draft"})],
        vec![json!({"name": "draft", "inputSchema": {"type": "object"}, "outputSchema": 5})],
        vec![json!({"name": "draft", "inputSchema": {"type": "object"}, "description": null})],
        vec![plain.clone(), plain],
    ] {
        let tools = [others, vec![sound.clone()]].concat();
        let script = json!({"tools": tools, "on": {"tools/call": [{"result": {"content": []}}]}});
        let called = inspect(script.clone(), "--method tools/call --tool-name find");
        assert!(
            called.status == 0 && called.json == json!({"content": []}),
            "{called}"
        );
        assert!(called.stderr.contains("draft"), "{called}");

        let broken = inspect(script, "--method tools/call --tool-name draft");
        assert!(
            broken.status == 1 && sent(&broken, "tools/call").is_empty(),
            "{broken}"
        );
    }
}

#[test]
fn a_task_is_followed_to_its_result() {
    let task = json!({
        "taskId": "t1", "status": "completed", "ttl": null,
        "createdAt": "2026-01-01T00:00:00Z", "lastUpdatedAt": "2026-01-01T00:00:00Z",
    });
    let result = json!({"content": [{"type": "text", "text": "12 notes"}]});
    let capabilities = json!({"tools": {}, "tasks": {"requests": {"tools": {"call": {}}}}});
    for (support, option, is_task) in [
        ("required", "", true),
        ("optional", " --task", true),
        ("optional", "", false),
        ("forbidden", " --task", false),
    ] {
        let reply = if is_task {
            &json!({"task": task})
        } else {
            &result
        };
        let tool = json!({
            "name": "report",
            "inputSchema": {"type": "object"},
            "execution": {"taskSupport": support},
        });
        let script = json!({"capabilities": capabilities, "tools": [tool], "on": {
            "tools/call": [{"result": reply}],
            "tasks/get": [{"result": task}],
            "tasks/result": [{"result": result}],
        }});
        let outcome = inspect(
            script,
            &format!("--method tools/call --tool-name report{option}"),
        );
        assert_eq!((outcome.status, &outcome.json), (0, &result), "{outcome}");
        assert_eq!(sent(&outcome, "tools/call")[0]["task"].is_object(), is_task);
        let is_warned = outcome.stderr.contains("--task had no effect");
        assert_eq!(is_warned, support == "forbidden", "{outcome}");
    }
}
