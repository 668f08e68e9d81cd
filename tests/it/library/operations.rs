//! Each kind of operation, and the gates before them.

use std::time::Duration;

use super::*;

fn library_server(sandbox: &Sandbox) -> McpServer {
    let note = json!({"contents": [{"uri": "note://1", "text": "high tide"}]});
    let prompt = json!({
        "messages": [{"role": "user", "content": {"type": "text", "text": "Sum up the tides"}}],
    });
    let script = json!({
        "eras": ["legacy"],
        "capabilities": {"tools": {}, "resources": {}, "prompts": {}},
        "on": {
            "resources/list": [{"result": {"resources": []}}],
            "resources/templates/list": [{"result": {"resourceTemplates": []}}],
            "prompts/list": [{"result": {"prompts": [{"name": "summary"}]}}],
            "resources/read": [{"result": note}],
            "prompts/get": [{"result": prompt}],
            "tides/next": [{"result": {"at": "noon"}}],
        },
    });
    puppet(sandbox, script)
}

#[test]
fn each_kind_is_performed_in_order() {
    let sandbox = Sandbox::new();
    let options = CheckOptions::new().operations([
        McpOperation::call("echo", json!({"text": "hello"})).expect_text("hello"),
        McpOperation::read("note://1").expect_text("high tide"),
        McpOperation::wait(Duration::from_millis(20)),
        McpOperation::prompt("summary", json!({"topic": "tides"})).expect_text("Sum up"),
        McpOperation::raw("tides/next", json!({"port": "Brest"})),
        McpOperation::raw("tides/last", json!({})).expect_error_text("not found"),
    ]);
    let report = check(library_server(&sandbox), options);
    assert_eq!(report.verdict(), Verdict::Accepted, "{report}");

    let expected = [
        "tools/call",
        "resources/read",
        "prompts/get",
        "tides/next",
        "tides/last",
    ];
    let journal = sandbox.journal("puppet");
    let methods = journal
        .iter()
        .filter_map(|entry| entry["message"]["method"].as_str());
    assert_eq!(
        methods
            .filter(|method| expected.contains(method))
            .collect::<Vec<_>>(),
        expected
    );
    assert_eq!(
        sent(&sandbox, "prompts/get")[0]["params"]["arguments"],
        json!({"topic": "tides"})
    );
    assert_eq!(sent(&sandbox, "tides/next")[0]["params"]["port"], "Brest");
}

#[test]
fn what_an_operation_was_given_is_hidden_when_the_server_repeats_it() {
    let given = ["k7Qz", "w2Lp", "X9vb", "T4nr"].concat();
    let refusal = json!([{"error": {"code": -32602, "message": format!("no tide for {given}")}}]);
    let script = json!({
        "eras": ["legacy"],
        "on": {"resources/read": refusal, "prompts/get": refusal, "tides/next": refusal},
    });
    for operation in [
        McpOperation::read(format!("tides://port/next?pass={given}")),
        McpOperation::prompt("summary", json!({"pass": given})),
        McpOperation::raw("tides/next", json!({"port": {"pass": given}})),
    ] {
        let sandbox = Sandbox::new();
        let report = check(
            puppet(&sandbox, script.clone()),
            CheckOptions::new().operation(operation),
        );
        let json = report.render(mcptriage::Format::Json).unwrap();
        assert!(
            json.contains("no tide for") && !json.contains(&given),
            "{json}"
        );
    }
}

#[test]
fn a_list_is_repeated() {
    let sandbox = Sandbox::new();
    let report = check(
        puppet(&sandbox, json!({})),
        CheckOptions::new()
            .operation(McpOperation::echo("echo"))
            .repeat(30),
    );
    assert_eq!(
        (report.verdict(), sent(&sandbox, "tools/call").len()),
        (Verdict::Accepted, 30),
        "{report}"
    );
}

#[test]
fn rounds_of_a_list_with_a_wait_overlap_and_a_hold_follows() {
    let sandbox = Sandbox::new();
    let pause = Duration::from_millis(200);
    let round = [
        McpOperation::call("echo", json!({"text": "first"})),
        McpOperation::wait(pause),
        McpOperation::call("echo", json!({"text": "second"})),
    ];
    let options = CheckOptions::new()
        .operations(round)
        .parallel(3)
        .hold(pause);
    let report = check(puppet(&sandbox, json!({})), options);

    let calls = sent(&sandbox, "tools/call");
    let is_first = calls.iter().map(|call| call.to_string().contains("first"));
    assert!(
        is_first.eq([true, true, true, false, false, false]),
        "{report}"
    );
    let journal = sandbox.journal("puppet");
    assert_eq!(journal.last().unwrap()["message"]["method"], "tools/list");
}

#[test]
fn a_list_goes_on_past_what_only_other_clients_refuse() {
    for (client, verdict, calls) in [
        ("codex", Verdict::Accepted, 30),
        ("gemini-cli", Verdict::Failed, 1),
    ] {
        let sandbox = Sandbox::new();
        let on = json!({"tools/call": [{"patch_result": {"_meta": null}}]});
        let server = puppet(&sandbox, json!({"eras": ["legacy"], "on": on})).client(client);
        let echoes = CheckOptions::new().operation(McpOperation::echo("echo"));
        let report = check(server, echoes.repeat(30));
        assert_eq!(
            (report.verdict(), sent(&sandbox, "tools/call").len()),
            (verdict, calls),
            "{report}"
        );
    }
}

#[test]
fn a_missed_expectation_fails_and_ends_the_list() {
    for missed in [
        McpOperation::read("note://1").expect_text("low tide"),
        McpOperation::prompt("summary", json!({})).expect_error(),
        McpOperation::raw("tides/last", json!({})),
    ] {
        let sandbox = Sandbox::new();
        let options = CheckOptions::new()
            .operation(missed)
            .operation(McpOperation::echo("echo"));
        let report = check(library_server(&sandbox), options);
        assert_eq!(report.verdict(), Verdict::Failed, "{report}");
        assert!(sent(&sandbox, "tools/call").is_empty());
    }
}

#[test]
fn a_call_that_outlasts_the_timeout_fails() {
    let sandbox = Sandbox::new();
    let server = puppet(&sandbox, json!({"on": {"tools/call": [{"ignore": true}]}}));
    let options = CheckOptions::new()
        .timeout(Duration::from_secs(3))
        .operation(McpOperation::echo("echo"));
    assert_eq!(cause(&check(server, options)), Some("call-timeout"));
}

#[test]
fn a_tool_that_writes_is_called_only_with_permission() {
    let tools = json!([{
        "name": "delete_note",
        "description": "Deletes.",
        "inputSchema": {"type": "object"},
    }]);
    for operation in [
        McpOperation::call("delete_note", json!({})),
        McpOperation::raw(
            "tools/call",
            json!({"name": "delete_note", "arguments": {}}),
        ),
    ] {
        let sandbox = Sandbox::new();
        let server = puppet(&sandbox, json!({"tools": tools}));
        let options = CheckOptions::new().operation(operation);

        let stopped = check(server.clone(), options.clone());
        assert_eq!(
            (stopped.verdict(), cause(&stopped)),
            (Verdict::Stopped, Some("unsafe-tool")),
            "{stopped}"
        );
        assert!(sent(&sandbox, "tools/call").is_empty());

        let called = check(server, options.allow(Permission::Write));
        assert_eq!(called.verdict(), Verdict::Called, "{called}");
        assert_eq!(sent(&sandbox, "tools/call").len(), 1);
    }
}

#[test]
fn a_sweep_fetches_what_a_plain_check_leaves_uncovered() {
    let sandbox = Sandbox::new();
    let gaps = |options| {
        let report = check(library_server(&sandbox), options);
        let server = report.servers().next().unwrap();
        server.not_covered().collect::<Vec<_>>().join("; ")
    };
    assert_eq!(gaps(CheckOptions::new()), "1 listed prompt not fetched");
    assert_eq!(gaps(CheckOptions::new().sweep()), "");
    assert_eq!(sent(&sandbox, "prompts/get").len(), 1);
}
