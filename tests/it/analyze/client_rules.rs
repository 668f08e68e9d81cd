//! Each way in which a client can be the broken side, recorded by a real tap.

use serde_json::{Value, json};

use crate::{
    support::{Outcome, Sandbox},
    tap::client::*,
    web::mock::{self, Mock, Reply},
};

/// Each step's messages are sent together, when the step before has been answered.
fn recorded(script: Value, steps: &[&[Value]]) -> Outcome {
    let sandbox = Sandbox::new();
    let mut client = StdioClient::with_puppet(&sandbox, script);
    for messages in steps.iter() {
        client.send(messages);
    }
    client.close();
    analyze(&sandbox, &[])
}

fn connected(script: Value, steps: &[&[Value]]) -> Outcome {
    recorded(
        script,
        &[&[&[initialize()][..], &[initialized()], &[list()]], steps].concat(),
    )
}

fn refusing(method: &str, code: i64, message: &str) -> Value {
    json!({
        "on": {
            method: [{
                "error": {"code": code, "message": message, "data": {"supported": ["2026-07-28"]}},
            }],
        },
    })
}

fn cancelled(reason: &str) -> Value {
    json!({
        "jsonrpc": "2.0",
        "method": "notifications/cancelled",
        "params": {"requestId": 2, "reason": reason},
    })
}

#[track_caller]
fn assert_warns(outcome: &Outcome, code: &str) {
    assert_eq!(
        (outcome.status, &outcome.finding(code)["severity"]),
        (0, &json!("warning")),
        "{outcome}"
    );
}

#[test]
fn the_wrong_era() {
    let modern_only = refusing("initialize", -32022, "Unsupported protocol version");
    recorded(modern_only, &[&[initialize()]])
        .assert_cause("era-mismatch")
        .assert_says("the client opens with");
    let legacy = json!({"eras": ["legacy"]});
    recorded(legacy.clone(), &[&[discover()]])
        .assert_cause("era-mismatch")
        .assert_says("did not fall back");
    recorded(
        legacy,
        &[&[discover()], &[initialize()], &[initialized()], &[list()]],
    )
    .assert_clean();
}

#[test]
fn a_probe_on_a_process_of_its_own_is_part_of_the_same_attempt() {
    let sandbox = Sandbox::new();
    let legacy = json!({"eras": ["legacy"]});
    for messages in [
        &[discover()][..],
        &[initialize(), initialized(), list(), echo()],
    ] {
        let mut client = StdioClient::with_puppet(&sandbox, legacy.clone());
        client.send_each(messages);
        client.close();
    }
    analyze(&sandbox, &["--all"])
        .assert_clean()
        .assert_verdict("accepted");

    // With a modern server, the process after the probe may be asked nothing at all.
    for messages in [&[discover()][..], &[]] {
        let mut client = StdioClient::with_puppet(&sandbox, json!({}));
        client.send_each(messages);
        client.close();
    }
    analyze(&sandbox, &[])
        .assert_clean()
        .assert_says("starts 3 to 4 of 4");
}

#[test]
fn initialize_in_a_modern_conversation() {
    let strict = refusing(
        "initialize",
        -32022,
        "the initialize handshake is not accepted",
    );
    recorded(strict.clone(), &[&[discover()], &[initialize()]]).assert_cause("client-mixes-eras");
    recorded(strict, &[&[discover(), initialize()]]).assert_cause("probe-race");
    assert_warns(
        &recorded(
            json!({}),
            &[&[discover()], &[initialize()], &[initialized()], &[list()]],
        ),
        "client-mixes-eras",
    );
    // With a legacy server, the same impatience does no harm.
    recorded(
        json!({"eras": ["legacy"]}),
        &[&[discover(), initialize()], &[initialized()], &[list()]],
    )
    .assert_clean();
}

#[test]
fn missing_meta() {
    let strict = json!({"eras": ["modern"]});
    recorded(strict.clone(), &[&[discover()], &[list()]])
        .assert_cause("client-meta-missing")
        .assert_says("tools/list");
    recorded(strict, &[&[discover()], &[modern(list())]]).assert_clean();
}

#[test]
fn an_unfinished_handshake() {
    let strict =
        json!({"on": {"tools/list": [{"error": {"code": -32600, "message": "not initialized"}}]}});
    recorded(strict.clone(), &[&[initialize()], &[list()]])
        .assert_cause("client-handshake-incomplete");
    recorded(strict, &[&[list()]])
        .assert_cause("client-handshake-incomplete")
        .assert_says("without `initialize`");
    assert_warns(
        &recorded(json!({}), &[&[initialize()], &[list()]]),
        "client-handshake-incomplete",
    );
}

#[test]
fn bad_framing() {
    let sandbox = Sandbox::new();
    let mut client = StdioClient::with_puppet(&sandbox, json!({}));
    client.write(&format!("{:#}\n", initialize()));
    client.close();
    analyze(&sandbox, &[])
        .assert_cause("client-bad-framing")
        .assert_says("several lines");
}

#[test]
fn arguments_that_break_the_schema() {
    let strict =
        json!({"on": {"tools/call#1": [{"error": {"code": -32602, "message": "Invalid params"}}]}});
    let wrong = [call(3, json!({"text": 5812}))];
    let outcome = connected(strict.clone(), &[&wrong]);
    outcome
        .assert_cause("client-arguments-invalid")
        .assert_says("`text` is a number, but the schema says string");
    assert_warns(
        &connected(strict, &[&wrong, &[echo()]]),
        "client-arguments-invalid",
    );
}

#[test]
fn a_shape_is_never_taken_for_the_value() {
    let text = json!({"type": "string", "enum": ["tide"]});
    let schema = json!({
        "type": "object",
        "properties": {"text": text, "n": {"type": "integer", "minimum": 1}},
    });
    let tools = json!([{
        "name": "echo",
        "description": "Echoes.",
        "inputSchema": schema,
        "outputSchema": schema,
    }]);
    let giving = |n| {
        json!({
            "tools": tools,
            "on": {"tools/call": [{"patch_result": {"structuredContent": {"n": n}}}]},
        })
    };
    let right = [call(2, json!({"text": "tide", "n": 4}))];
    connected(giving(1), &[&right])
        .assert_clean()
        .assert_verdict("accepted");
    connected(giving(0), &[&right]).assert_cause("output-schema-mismatch");
}

#[test]
fn a_tool_that_is_not_listed() {
    let unknown =
        json!({"on": {"tools/call": [{"error": {"code": -32602, "message": "Unknown tool"}}]}});
    let prefixed = request(2, "tools/call", json!({"name": "mcp__notes__echo"}));
    connected(unknown, &[&[prefixed]])
        .assert_cause("client-tool-unlisted")
        .assert_says("tools/list has `echo`");
}

#[test]
fn giving_up_before_a_late_reply() {
    let timed_out = [echo(), cancelled("MCP error -32001: Request timed out")];
    connected(json!({}), &[&timed_out]).assert_cause("client-gave-up");
    connected(json!({}), &[&[echo(), cancelled("stopped by the user")]]).assert_clean();
}

#[test]
fn a_call_that_is_never_answered_is_a_fault_only_if_the_client_timed_out() {
    for (reason, cause) in [
        ("Request timed out", json!("call-timeout")),
        ("stopped by the user", Value::Null),
    ] {
        let sandbox = Sandbox::new();
        let mut client =
            StdioClient::with_puppet(&sandbox, json!({"on": {"tools/call": [{"ignore": true}]}}));
        client
            .connect()
            .write(&format!("{}\n{}\n", echo(), cancelled(reason)));
        client.close();
        assert_eq!(analyze(&sandbox, &[]).server()["root_cause"], cause);
    }
}

#[test]
fn the_servers_own_faults_get_the_codes_of_a_check() {
    let bad_schema =
        json!([{"name": "echo", "description": "Echoes.", "inputSchema": {"type": "string"}}]);
    let cases = [
        (
            json!({"start": [{"stdout": "listening\n"}]}),
            "stdout-noise",
        ),
        (
            json!({
                "start": [
                    {"stderr": "ModuleNotFoundError: No module named 'httpx'\n"},
                    {"exit": 1},
                ],
            }),
            "dependency-missing",
        ),
        (json!({"tools": bad_schema}), "schema-root-type"),
        (
            json!({"on": {"tools/list": [{"patch": {"id": 77}}]}}),
            "id-mismatch",
        ),
        (
            json!({"on": {"tools/call": [{"stderr": "panic: nil map\n"}, {"exit": 2}]}}),
            "crashed-on-call",
        ),
        (
            json!({
                "on": {
                    "tools/call": [{"patch_result": {"content": [{"type": "text", "text": "no"}]}}],
                },
            }),
            "echo-mismatch",
        ),
    ];
    for (script, code) in cases {
        connected(script, &[&[echo()]]).assert_cause(code);
    }
}

#[test]
fn a_client_that_times_out_on_the_handshake() {
    let ignoring = json!({"eras": ["legacy"], "drops_id_zero": true});
    let timed_out = json!({
        "jsonrpc": "2.0",
        "method": "notifications/cancelled",
        "params": {"requestId": 0, "reason": "timeout"},
    });
    let cases = [
        (ignoring.clone(), &[discover()][..], "no-response", "id 0"),
        (ignoring, &[], "no-response", "did not answer"),
        (
            json!({"framing": "stderr"}),
            &[],
            "reply-on-stderr",
            "stderr",
        ),
    ];
    for (script, first, code, says) in cases {
        let sandbox = Sandbox::new();
        let mut client = StdioClient::with_puppet(&sandbox, script);
        client.send_each(first);
        client.write(&format!("{}\n{timed_out}\n", initialize()));
        client.close();
        analyze(&sandbox, &[]).assert_cause(code).assert_says(says);
    }
}

#[test]
fn a_reply_that_comes_only_when_stdin_is_closed() {
    let sandbox = Sandbox::new();
    let mut client = StdioClient::with_puppet(&sandbox, json!({"framing": "unflushed"}));
    client.write(&format!("{}\n", initialize()));
    client.close();
    // The client's wait is put into the record, so that the test need not sit through it.
    let later = |(line, mut record): (usize, Value)| {
        record["us"] =
            json!(record["us"].as_u64().unwrap() + if line > 2 { 600_000_000 } else { 0 });
        format!("{record}\n")
    };
    let text = sandbox.read(FILE);
    let records = text
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    analyze(&sandbox, &[]).assert_clean();
    sandbox.write(FILE, records.enumerate().map(later).collect::<String>());
    analyze(&sandbox, &[]).assert_cause("stdout-unflushed");
}

#[test]
fn an_error_that_the_clients_leaving_brings_is_no_reply() {
    let sandbox = Sandbox::new();
    let call = call(7, json!({"text": "a"}));
    let error = json!({"code": -32000, "message": "Connection closed"});
    let farewell = json!({"jsonrpc": "2.0", "id": 7, "error": error});
    let script = json!({
        "on": {"tools/call": [{"ignore": true}]},
        "end": [{"stdout": format!("{farewell}\n")}],
    });
    let mut client = StdioClient::with_puppet(&sandbox, script);
    client.connect().write(&format!("{call}\n"));
    client.close();
    // The client's wait is put into the record, so that the test need not sit through it.
    let (mut waited, mut text) = (0, String::new());
    for line in sandbox.read(FILE).lines() {
        let mut record: Value = serde_json::from_str(line).unwrap();
        record["us"] = json!(record["us"].as_u64().unwrap() + waited);
        text += &format!("{record}\n");
        if line.contains("tools/call") {
            waited = 600_000_000;
        }
    }
    sandbox.write(FILE, text);
    analyze(&sandbox, &[]).assert_cause("call-timeout");
}

#[test]
fn a_server_that_ends_by_itself() {
    let sandbox = Sandbox::new();
    let mut client = StdioClient::with_puppet(
        &sandbox,
        json!({"on": {"ping": [{"stderr": "fatal: lost the database\n"}, {"exit": 1}]}}),
    );
    client.connect().send_each(&[request(5, "ping", json!({}))]);
    client.close();
    analyze(&sandbox, &[])
        .assert_cause("server-exited")
        .assert_says("lost the database");
    connected(json!({"end": [{"exit": 1}]}), &[]).assert_clean();
}

#[test]
fn a_crash_at_start_is_one_even_if_the_client_has_closed_stdin_already() {
    let script =
        json!({"end": [{"stderr": "ModuleNotFoundError: No module named 'httpx'\n"}, {"exit": 1}]});
    recorded(script, &[]).assert_cause("dependency-missing");
}

#[test]
fn a_recording_of_nothing_is_not_green() {
    recorded(json!({}), &[])
        .assert_cause("nothing-recognised")
        .assert_verdict("stopped");
}

#[test]
fn missing_headers() {
    let cases = [
        (discover(), "Mcp-Method"),
        (discover(), "MCP-Protocol-Version"),
        (modern(echo()), "Mcp-Name"),
        (initialize(), "Accept"),
    ];
    for (message, name) in cases {
        let sandbox = Sandbox::new();
        let server = sandbox.serve(&["--era", if name == "Accept" { "legacy" } else { "modern" }]);
        let client = HttpClient::start(&sandbox, &server.url);
        client.post(&message, &[(name, "")]);
        client
            .analyze(&sandbox, 1)
            .assert_cause("client-header-missing")
            .assert_says(name);
    }
}

#[test]
fn a_session_id_that_is_not_sent_back() {
    let sandbox = Sandbox::new();
    let server = Mock::start(|asked| match asked.method() {
        "initialize" => mock::mcp(asked).header("Mcp-Session-Id", "one"),
        _ => Reply::text(400, "Missing session ID"),
    });
    let client = HttpClient::start(&sandbox, &server.url("/mcp"));
    for message in [initialize(), initialized()] {
        client.post(&message, &[]);
    }
    client
        .analyze(&sandbox, 2)
        .assert_cause("client-header-missing")
        .assert_says("Mcp-Session-Id");
}

#[test]
fn a_refused_probe_needs_no_session() {
    let sandbox = Sandbox::new();
    let server = sandbox.serve(&["--era", "legacy"]);
    let client = HttpClient::start(&sandbox, &server.url);
    client.post(&discover(), &[]);
    let opened = client.post(&initialize(), &[]);
    client.post(
        &initialized(),
        &[("Mcp-Session-Id", header(&opened, "mcp-session-id"))],
    );
    client
        .analyze(&sandbox, 3)
        .assert_clean()
        .assert_says("the only start");
}

#[test]
fn a_get_is_the_wrong_transport_only_when_nothing_follows() {
    let sandbox = Sandbox::new();
    let server = Mock::start(mock::mcp);
    let client = HttpClient::start(&sandbox, &server.url("/mcp"));
    let get = || client.fetch("GET /mcp", &[("Accept", "text/event-stream")], b"");
    get();
    client
        .analyze(&sandbox, 1)
        .assert_cause("client-wrong-transport");
    for message in [initialize(), initialized()] {
        client.post(&message, &[]);
    }
    get();
    client.post(&list(), &[]);
    client
        .analyze(&sandbox, 5)
        .assert_clean()
        .assert_verdict("connected");
}
