//! Whole shapes: what each SDK refuses, and what follows from who does.

use serde_json::{Value, json};

use crate::{
    support::{Outcome, Sandbox, check_puppet},
    tap::client::{self, StdioClient},
};

const EVERY_SDK: &str = "refused by the TypeScript, Python and Rust SDKs";

/// A legacy server whose result of `method` has these members changed.
fn patched(method: &str, patch: Value) -> Value {
    json!({"eras": ["legacy"], "on": {method: [{"patch_result": patch}]}})
}

fn echo_with(block: Value) -> Outcome {
    let content = json!([{"type": "text", "text": "MCP_OK_2026"}, block]);
    check_puppet(
        patched("tools/call", json!({"content": content})),
        &["--echo"],
    )
}

fn with_tool(members: Value) -> Value {
    let mut tool = json!({"name": "tide", "description": "Tides.",
        "inputSchema": {"type": "object", "properties": {}}});
    for (name, value) in members.as_object().unwrap() {
        tool[name] = value.clone();
    }
    json!({"eras": ["legacy"], "tools": [tool]})
}

#[track_caller]
fn assert_warns<'a>(outcome: &'a Outcome, code: &str) -> &'a Outcome {
    assert_eq!(outcome.finding(code)["severity"], "warning", "{outcome}");
    assert_eq!(outcome.status, 0, "{outcome}");
    outcome
}

#[test]
fn what_every_sdk_refuses_is_an_error_with_its_path() {
    for (block, says) in [
        (
            json!({"type": "image", "data": "AAAA", "mime_type": "image/png"}),
            "rename `mime_type` to `mimeType`",
        ),
        (
            json!({"type": "resource", "resource": {"uri": "a:b"}}),
            "`content[1].resource.text` is missing",
        ),
        (
            json!({"type": "resource_link", "uri": "a:b", "name": "b", "icons": [{"src": 1}]}),
            "`content[1].icons[0].src` is a number",
        ),
        (json!("tide"), "`content[1]` is a string"),
    ] {
        echo_with(block)
            .assert_cause("result-shape")
            .assert_says(says)
            .assert_says(EVERY_SDK);
    }
}

#[test]
fn what_the_typescript_sdks_refuse_is_an_error() {
    check_puppet(patched("tools/list", json!({"nextCursor": null})), &[])
        .assert_cause("result-shape")
        .assert_says("refused by the TypeScript SDKs");

    check_puppet(with_tool(json!({"description": null})), &[])
        .assert_cause("tool-malformed")
        .assert_says("leave `description` out")
        .assert_says("Gemini CLI")
        .assert_hides("Claude Code");

    let script = json!({"eras": ["legacy"], "on": {"initialize": [{"patch": {"error": null}}]}});
    check_puppet(script, &[])
        .assert_cause("invalid-jsonrpc")
        .assert_says("`error` is null");

    for block in [
        json!({"type": "image", "data": "data:image/png;base64,AAAA", "mimeType": "image/png"}),
        json!({"type": "text", "text": "", "annotations": {"lastModified": "2026-02-30T10:00:00Z"}}),
    ] {
        echo_with(block)
            .assert_cause("result-shape")
            .assert_says("the TypeScript SDKs");
    }
}

#[test]
fn what_only_others_refuse_is_a_warning_and_the_check_goes_on() {
    let script = patched(
        "initialize",
        json!({"capabilities": {"tools": {}, "logging": []}}),
    );
    assert_warns(&check_puppet(script, &["--echo"]), "result-shape")
        .assert_says("refused by the TypeScript 2.x, Python and Rust SDKs")
        .assert_verdict("accepted");

    let link = json!({"type": "resource_link", "uri": "a:b", "name": "b", "size": 1.5});
    assert_warns(&echo_with(link), "result-shape").assert_says("the Python and Rust SDKs");
}

#[test]
fn a_client_whose_sdk_is_unknown_is_taken_to_be_on_typescript() {
    check_puppet(with_tool(json!({"title": null})), &["--client", "windsurf"])
        .assert_cause("tool-malformed");
}

#[test]
fn with_a_client_its_own_sdk_decides() {
    let check = |members, client| check_puppet(with_tool(members), &["--client", client]);
    check(json!({"title": null}), "gemini-cli")
        .assert_cause("tool-malformed")
        .assert_says("and so by Gemini CLI");
    assert_warns(&check(json!({"title": null}), "codex"), "tool-malformed")
        .assert_says("but not by Codex");
    check(json!({"annotations": {"readOnlyHint": "true"}}), "codex").assert_cause("tool-malformed");
}

#[test]
fn a_client_that_mends_a_list_does_not_mend_its_envelope() {
    let check = |action| {
        let script = json!({"eras": ["legacy"], "on": {"tools/list": [action]}});
        check_puppet(script, &["--client", "claude-code"])
    };
    assert_warns(
        &check(json!({"patch_result": {"nextCursor": null}})),
        "result-shape",
    );
    check(json!({"patch": {"error": null}})).assert_cause("invalid-jsonrpc");
}

#[test]
fn each_faulty_tool_is_counted_once() {
    let tools = ["a", "b", "c"].map(|name| {
        json!({"name": name, "title": null, "annotations": {"read_only_hint": true},
            "inputSchema": {"type": "object", "properties": {}}})
    });
    check_puppet(json!({"eras": ["legacy"], "tools": tools}), &[])
        .assert_says("3 tools have a malformed entry");
}

#[test]
fn a_client_that_does_not_validate_results_gets_a_warning() {
    let script = with_tool(json!({"outputSchema": {"type": "object", "required": ["port"]}}));
    let call = |client| check_puppet(script.clone(), &["--call", "tide", "--client", client]);
    call("claude-code").assert_cause("output-schema-mismatch");
    assert_warns(&call("codex"), "output-schema-mismatch").assert_verdict("called");
}

#[test]
fn an_output_schema_must_compile() {
    let check = |port| {
        let schema = json!({"type": "object", "properties": {"id": port}});
        check_puppet(with_tool(json!({"outputSchema": schema})), &[])
    };
    for port in [
        json!({"nullable": true}),
        json!({"enum": []}),
        json!({"id": "a"}),
    ] {
        assert_warns(&check(port), "output-schema-unsupported").assert_says("TypeScript");
    }
    check(json!({"pattern": "*.txt"})).assert_cause("schema-invalid");
    assert_warns(
        &check(json!({"pattern": "(?P<a>x)"})),
        "pattern-not-portable",
    );
    check(json!({"type": "string", "nullable": true, "pattern": "^a"})).assert_clean();
}

#[test]
fn a_tool_that_needs_no_task_should_not_say_so() {
    let call = |support| {
        let script = with_tool(json!({"execution": {"taskSupport": support}}));
        check_puppet(script, &["--call", "tide"])
    };
    assert_warns(&call("required"), "task-required").assert_says("TypeScript 1.x");
    call("optional").assert_clean();
}

#[test]
fn a_fatal_breach_is_found_behind_many_slight_ones() {
    let mut blocks =
        vec![json!({"type": "resource_link", "uri": "a:b", "name": "b", "size": 1.5}); 50];
    blocks.push(json!({"type": "text"}));
    let script = patched("tools/call", json!({"content": blocks}));
    check_puppet(script, &["--echo"])
        .assert_cause("result-shape")
        .assert_says("`content[50].text` is missing");
}

#[test]
fn an_optional_member_in_snake_case_is_pointed_out() {
    let script = patched("tools/call", json!({"is_error": true}));
    assert_warns(&check_puppet(script, &["--echo"]), "result-shape")
        .assert_says("rename `is_error` to `isError`");
}

#[test]
fn a_result_with_no_answer_fails_although_some_sdks_take_it() {
    let patch = json!({"content": "<absent>", "structuredContent": "<absent>", "text": "hello"});
    check_puppet(patched("tools/call", patch), &["--echo"])
        .assert_cause("result-shape")
        .assert_says("`content` is missing");
}

#[test]
fn an_unknown_result_type_matters_only_in_its_era() {
    let check = |era| {
        let on = json!({"tools/call": [{"patch_result": {"resultType": "success"}}]});
        check_puppet(json!({"eras": [era], "on": on}), &["--echo"])
    };
    check("legacy").assert_clean().assert_verdict("accepted");
    check("modern").assert_cause("result-shape");
}

#[test]
fn what_the_sdks_and_the_specification_allow_is_left_alone() {
    let annotations = json!({"priority": 1, "lastModified": "2026-01-12T15:00:58.5+01:00"});
    for block in [
        json!({"type": "image", "data": "AAAA\nAA", "mimeType": "image/png", "mine": null}),
        json!({"type": "audio", "data": "AA==\n", "mimeType": "a/b", "annotations": annotations}),
        json!({"type": "resource", "resource": {"uri": "a:b", "text": null, "blob": ""}}),
    ] {
        echo_with(block).assert_clean();
    }
}

#[test]
fn half_of_a_character_is_a_warning() {
    let list = |description: &str| {
        let tool = json!({"name": "tide", "description": "TEXT",
            "inputSchema": {"type": "object", "properties": {}}});
        let answer = |id| {
            let reply = json!({"jsonrpc": "2.0", "id": id, "result": {"tools": [tool]}});
            json!([{"stdout": format!("{reply}\n").replace("TEXT", description)}, {"ignore": true}])
        };
        let on = json!({"tools/list#1": answer(2), "tools/list#2": answer(0)});
        let script = json!({"eras": ["legacy"], "on": on});
        check_puppet(script, &["--protocol", "2025-11-25", "--quick"])
    };
    let outcome = list(r"Tides \ud83c");
    assert_warns(&outcome, "result-shape").assert_says("the Python and Rust SDKs");
    assert_eq!(outcome.server()["tools"], json!(["tide"]));
    list(r"Tides \ud83c\udf0a in C:\\ud83c").assert_clean();
}

#[test]
fn a_breach_never_shows_content() {
    let outcome = echo_with(json!({"type": "image", "data": "my diary!", "mimeType": "a/b"}));
    outcome.assert_cause("result-shape").assert_hides("diary");
    echo_with(json!({"type": "Zx81hQp0a7Lm2"}))
        .assert_says("`content[1].type` is another string")
        .assert_hides("Zx81hQp0a7Lm2");
}

/// A legacy server that sends `message` during a call.
fn sending(message: Value) -> Outcome {
    let on = json!({"tools/call": [{"stdout": format!("{message}\n")}]});
    check_puppet(json!({"eras": ["legacy"], "on": on}), &["--echo"])
}

#[test]
fn notifications_and_requests_have_shapes_too() {
    let log = |level| {
        json!({"jsonrpc": "2.0", "method": "notifications/message",
            "params": {"level": level, "data": null}})
    };
    sending(log("warning")).assert_clean();
    assert_warns(&sending(log("warn")), "message-shape").assert_says("`params.level` is \"warn\"");

    let form = |params| json!({"jsonrpc": "2.0", "id": "f", "method": "elicitation/create", "params": params});
    sending(form(json!({"message": "Which?"})))
        .assert_cause("message-shape")
        .assert_says("`params.requestedSchema` is missing");

    let choices = json!({"type": "array", "items": {"enum": ["noon"]}});
    let schema = json!({"type": "object", "properties": {"hours": choices}});
    sending(form(json!({"message": "When?", "requestedSchema": schema})))
        .assert_cause("message-shape")
        .assert_says("hours.items.type` is missing");

    let ping = json!({"jsonrpc": "2.0", "id": "p", "method": "ping", "params": null});
    assert_warns(&sending(ping), "message-shape").assert_verdict("accepted");
}

#[test]
fn a_malformed_request_for_input_is_one_error() {
    let result = json!({"resultType": "input_required", "requestState": "s",
        "inputRequests": {"unit": {"message": "Which?"}}});
    let script = json!({"eras": ["modern"], "on": {"tools/call": [{"result": result}]}});
    check_puppet(script, &["--echo"])
        .assert_cause("result-shape")
        .assert_says("`inputRequests.unit.method` is missing")
        .assert_hides("call-timeout")
        .assert_hides("input-required");
}

#[test]
fn python_converts_a_number_and_then_tests_it() {
    let with_priority = |priority| {
        echo_with(json!({"type": "text", "text": "", "annotations": {"priority": priority}}))
    };
    with_priority("0.5").assert_says("refused by the TypeScript and Rust SDKs");
    with_priority("5").assert_says(EVERY_SDK);
}

/// What `analyze` makes of a client's `method`, which the server answers with `action`.
fn recorded(method: &str, action: Value) -> Outcome {
    let sandbox = Sandbox::new();
    let script = json!({"eras": ["legacy"], "on": {method: [action]}});
    let mut client = StdioClient::with_puppet(&sandbox, script);
    let request = client::request(9, method, json!({"uri": "a:b", "name": "b"}));
    client.connect().send(&[request]);
    client.close();
    client::analyze(&sandbox, &[])
}

#[test]
fn a_recording_keeps_the_faults_of_results_that_it_reduces() {
    let read = |blob| {
        let contents = json!([{"uri": "a:b", "blob": blob}]);
        recorded("resources/read", json!({"result": {"contents": contents}}))
    };
    read("AAAA").assert_clean();
    read("b'AAAA'")
        .assert_cause("result-shape")
        .assert_says("`contents[0].blob` is not");

    let message = json!({"role": "system", "content": {"type": "text", "text": "Be brief"}});
    recorded("prompts/get", json!({"result": {"messages": [message]}}))
        .assert_cause("result-shape")
        .assert_says("`messages[0].role` is \"system\"");
}

#[test]
fn what_a_recording_empties_is_not_missed() {
    let link =
        json!({"type": "resource_link", "uri": "a:b", "name": "b", "icons": [{"src": "a:c"}]});
    let content = json!([{"type": "tool_result", "toolUseId": "1", "content": [link]}]);
    let request = json!({"jsonrpc": "2.0", "id": "s", "method": "sampling/createMessage",
        "params": {"messages": [{"role": "user", "content": content}], "maxTokens": 9}});
    recorded("prompts/get", json!({"stdout": format!("{request}\n")}))
        .assert_hides("message-shape");
}

#[test]
fn a_recorded_result_may_have_many_members() {
    let mut result: Value = (0..40).map(|n| (format!("extra{n}"), n)).collect();
    result["contents"] = json!([{"uri": "a:b", "text": "Hello"}]);
    recorded("resources/read", json!({"result": result})).assert_hides("result-shape");
}

#[test]
fn a_recorded_read_that_failed_is_reported() {
    let error = json!({"error": {"code": -32603, "message": "no such file"}});
    assert_warns(&recorded("resources/read", error), "request-failed").assert_says("no such file");
}

#[test]
fn inspect_fails_where_the_inspector_would_throw() {
    let status = |mime_type: Value, envelope: Value| {
        let contents = json!([{"uri": "a:b", "text": "Hello", "mimeType": mime_type}]);
        let actions = json!([{"result": {"contents": contents}}, {"patch": envelope}]);
        let script = json!({"eras": ["legacy"], "on": {"resources/read": actions}});
        let sandbox = Sandbox::new();
        let [program, script] = sandbox.puppet("puppet", script);
        let target = ["inspect", program.as_str(), script.as_str()];
        let read = ["--method", "resources/read", "--uri", "a:b"];
        sandbox.run(&[target.as_slice(), &read].concat()).status
    };
    assert_eq!(status(json!("text/plain"), json!({})), 0);
    assert_eq!(status(Value::Null, json!({})), 1);
    assert_eq!(status(json!("text/plain"), json!({"jsonrpc": "1.0"})), 1);
    assert_eq!(status(json!("text/plain"), json!({"id": 77})), 1);
}
