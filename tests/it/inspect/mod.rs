//! `inspect`, with command lines written for the Inspector.

mod apps;
mod authoring;
mod connection;
mod load;
mod output;
#[cfg(unix)]
mod words;

use serde_json::{Value, json};

use crate::support::{BINARY, Outcome, Sandbox};

fn inspect(script: Value, options: &str) -> Outcome {
    inspect_in(&Sandbox::new(), script, options)
}

fn inspect_in(sandbox: &Sandbox, script: Value, options: &str) -> Outcome {
    let words = sandbox.puppet("puppet", script);
    sandbox.run(
        &["inspect", "--cli", &words[0], &words[1]]
            .into_iter()
            .chain(options.split(' '))
            .collect::<Vec<_>>(),
    )
}

/// The parameters of each request with this method that the puppet got.
fn sent<'o>(outcome: &'o Outcome, method: &str) -> Vec<&'o Value> {
    let messages = outcome.journal.iter().map(|entry| &entry["message"]);
    messages
        .filter(|message| message["method"] == method)
        .map(|message| &message["params"])
        .collect()
}

#[track_caller]
fn assert_refused(outcome: &Outcome, advice: &str) {
    assert!(
        outcome.status == 2 && outcome.stderr.contains(advice),
        "expected a refusal with {advice:?}: {outcome}"
    );
    assert!(
        outcome.stdout.is_empty() && outcome.starts() == 0,
        "{outcome}"
    );
}

#[test]
fn lists_and_calls_in_either_era_and_transport() {
    let sandbox = Sandbox::new();
    for era in ["legacy", "modern"] {
        let served = sandbox.serve(&["--era", era]);
        for target in [
            &[BINARY, "serve", "--era", era][..],
            &[&served.url, "--transport", "http"],
        ] {
            let run = |options: &str| {
                sandbox.run(
                    &[
                        &["inspect"],
                        target,
                        &options.split(' ').collect::<Vec<_>>(),
                    ]
                    .concat(),
                )
            };
            assert_eq!(run("--method tools/list").json["tools"][0]["name"], "echo");
            let called = run("--method tools/call --tool-name echo --tool-arg text=007");
            assert_eq!(
                (called.status, &called.json["content"][0]["text"]),
                (0, &json!("007")),
                "{called}"
            );
        }
    }
}

#[test]
fn prints_as_the_inspector_does() {
    let schema =
        json!({"required": [], "properties": {"b": {}, "1": {"default": 2.0}}, "type": "object"});
    let outcome = inspect(
        json!({"tools": [{"inputSchema": schema, "unknown": 1, "name": "a"}]}),
        "--method tools/list --format json",
    );
    let expected = r#"{"result":{"tools":[{"name":"a","inputSchema":{"type":"object","properties":{"1":{"default":2},"b":{}},"required":[]}}]}}"#;
    assert_eq!(outcome.stdout.trim_end(), expected);
    assert_eq!(
        inspect(json!({}), "--method prompts/list").stdout,
        "{\n  \"prompts\": []\n}\n"
    );
}

#[test]
fn sends_what_was_asked() {
    let script = json!({
        "capabilities": {"prompts": {}},
        "on": {"prompts/get": [{"result": {"messages": []}}]},
    });
    let outcome = inspect(
        script,
        "--own-flag -e A=b --method prompts/get --prompt-name p --prompt-args x=1 y=2 --metadata \
         n=1",
    );
    assert_eq!(outcome.json, json!({"messages": []}), "{outcome}");
    assert_eq!(outcome.journal[0]["env"]["A"], "b");
    let sent = &outcome.journal.last().unwrap()["message"]["params"];
    assert_eq!(
        *sent,
        json!({"name": "p", "arguments": {"x": "1", "y": "2"}, "_meta": {"n": 1}})
    );
}

#[test]
fn joins_the_pages_of_a_list() {
    let page = |name: &str| json!({"uri": format!("note://{name}"), "name": name});
    let on = json!({
        "resources/list#1": [{"result": {"resources": [page("a")], "nextCursor": "2"}}],
        "resources/list#2": [{"result": {"resources": [page("b")]}}],
    });
    let outcome = inspect(
        json!({"capabilities": {"resources": {}}, "on": on}),
        "--method resources/list",
    );
    assert_eq!(outcome.json, json!({"resources": [page("a"), page("b")]}));
}

#[test]
fn takes_a_server_from_a_config() {
    let sandbox = Sandbox::new();
    let entry = json!({"command": BINARY, "args": ["serve"]});
    sandbox.write(
        "mcp.json",
        json!({"mcpServers": {"one": entry, "two": entry}}).to_string(),
    );
    let run = |more: &[&str]| {
        sandbox.run(
            &[
                &["inspect", "--config", "mcp.json", "--method", "tools/list"],
                more,
            ]
            .concat(),
        )
    };
    assert_eq!(run(&["--server", "two"]).json["tools"][0]["name"], "echo");
    assert!(run(&[]).stderr.contains("--server"));
}

#[test]
fn a_failure_is_diagnosed_on_stderr() {
    let refused = inspect(json!({}), "--method resources/read --uri note://gone");
    assert!(
        refused.status == 1
            && refused.stdout.is_empty()
            && refused.stderr.contains("request-failed"),
        "{refused}"
    );
    let crashed = inspect(
        json!({"start": [{"stderr": "boom\n"}, {"exit": 1}]}),
        "--method tools/list",
    );
    assert!(
        crashed.status == 1 && crashed.stderr.contains("boom"),
        "{crashed}"
    );
}

#[test]
fn a_list_that_fails_is_one_fault() {
    let script =
        json!({"capabilities": {"resources": {}}, "on": {"resources/list": [{"exit": 1}]}});
    let outcome = inspect(script, "--method resources/list");
    assert!(
        outcome.stderr.contains("request-failed")
            && !outcome.stderr.contains("declared-list-failed"),
        "{outcome}"
    );
}

#[test]
fn the_gates_apply_and_credentials_stay_masked() {
    let tools = json!([{"name": "delete_all", "inputSchema": {"type": "object"}}]);
    let stopped = inspect(
        json!({"tools": tools}),
        "--method tools/call --tool-name delete_all",
    );
    assert!(
        stopped.status == 3 && !stopped.methods().contains(&"tools/call"),
        "{stopped}"
    );
    assert_eq!(
        inspect(
            json!({"tools": tools}),
            "--method tools/call --tool-name delete_all --allow-write"
        )
        .status,
        0
    );

    let key = "k3y".repeat(8) + "Zq";
    let leak = json!({
        "on": {
            "tools/call": [{"result": {"content": [{"type": "text", "text": "it is {$API_KEY}"}]}}],
        },
    });
    let outcome = inspect(
        leak,
        &format!("-e API_KEY={key} --method tools/call --tool-name echo --tool-arg text=x"),
    );
    assert!(outcome.assert_hides(&key).stdout.contains("it is "));
}

#[test]
fn an_option_that_the_method_would_ignore_is_refused() {
    for (options, advice) in [
        ("tools/list --tool-name echo", "--method tools/call"),
        ("tools/list --tool-arg a=1", "--method tools/call"),
        ("tools/list --tool-args-json {}", "--method tools/call"),
        ("tools/list --tool-metadata a=1", "--method tools/call"),
        ("resources/list --uri note://a", "--method resources/read"),
        ("prompts/list --prompt-name p", "--method prompts/get"),
        ("prompts/list --prompt-args a=1", "--method prompts/get"),
        ("tools/list --log-level debug", "--method logging/setLevel"),
        ("logging/setLevel --log-level loud", "emergency"),
        ("initialize --metadata a=1", "another method"),
        ("tools/list --metadata =1", "no key"),
        ("prompts/list --app-info", "--method tools/list"),
        ("prompts/list --strict", "--method tools/list"),
        ("tools/list --strict --app-info", "--app-info"),
        ("tools/list --output a --app-info", "--app-info"),
        ("tools/list --output-format json", "--output"),
        (
            "tools/list --output a --output-format raw",
            "resources/read",
        ),
        ("tools/list --stored-auth-only --login", "--login"),
        (
            "tools/list --stored-auth-only --client-id me",
            "--client-id",
        ),
        ("tools/list --output-format json --app-info", "--app-info"),
        ("tools/list --client-id me", "--login"),
        ("skills/list", "use the Inspector"),
    ] {
        assert_refused(&inspect(json!({}), &format!("--method {options}")), advice);
    }
}

#[test]
fn tool_metadata_goes_on_the_call_alone() {
    let options = "--method tools/call --tool-name echo --tool-arg text=x --tool-metadata b=2 \
                   --metadata a=1 b=1";
    let outcome = inspect(json!({}), options);
    assert_eq!(
        sent(&outcome, "tools/list")[0]["_meta"],
        json!({"a": 1, "b": 1}),
        "{outcome}"
    );
    assert_eq!(
        sent(&outcome, "tools/call")[0]["_meta"],
        json!({"a": 1, "b": 2, "progressToken": 3})
    );
}

#[test]
fn arguments_are_json_where_the_schema_takes_that() {
    let text = json!({"type": "string"});
    let nullable = json!({"type": ["string", "null"]});
    let properties =
        json!({"any": {}, "zip": text, "quoted": text, "none": nullable, "id": nullable});
    let tools =
        json!([{"name": "find", "inputSchema": {"type": "object", "properties": properties}}]);
    let options = r#"--method tools/call --tool-name find --tool-arg any=5 zip=10001 quoted="a" none=null id=7"#;
    let outcome = inspect(json!({"tools": tools}), options);
    let expected = json!({"any": 5, "zip": "10001", "quoted": "a", "none": null, "id": "7"});
    assert_eq!(
        sent(&outcome, "tools/call")[0]["arguments"],
        expected,
        "{outcome}"
    );
}

#[test]
fn a_result_that_breaks_its_schema_fails() {
    let schema = json!({
        "type": "object",
        "required": ["total"],
        "properties": {"total": {"type": "number"}},
    });
    let tools =
        json!([{"name": "get_total", "inputSchema": {"type": "object"}, "outputSchema": schema}]);
    for (total, status) in [(json!(1), 0), (json!("one"), 1)] {
        let result = json!({"content": [], "structuredContent": {"total": total}});
        let script = json!({"tools": tools, "on": {"tools/call": [{"result": result}]}});
        let outcome = inspect(script, "--method tools/call --tool-name get_total");
        assert_eq!(outcome.status, status, "{outcome}");
    }
}

#[test]
fn a_log_level_needs_the_capability() {
    for (capabilities, status) in [(json!({"logging": {}}), 0), (json!({"tools": {}}), 1)] {
        let script =
            json!({"capabilities": capabilities, "on": {"logging/setLevel": [{"result": {}}]}});
        let outcome = inspect(script, "--method logging/setLevel --log-level error");
        assert_eq!(outcome.status, status, "{outcome}");
    }
}
