//! Calls that are in flight together.

use std::sync::{Barrier, Mutex};

use super::*;

/// A server that waits for four calls, and answers each as `mix` makes it from the call itself and
/// the last of the four.
fn mixing(mix: fn(&mut Value, &Value)) -> Mock {
    let (all_there, last) = (Barrier::new(4), Mutex::new(Value::Null));
    Mock::start(move |asked| {
        if !is_call(asked) {
            return mcp(asked);
        }
        *last.lock().unwrap() = asked.json.clone();
        all_there.wait();
        let mut call = asked.json.clone();
        mix(&mut call, &last.lock().unwrap());
        Reply::json(200, &answer(&call).unwrap())
    })
}

#[test]
fn that_many_calls_are_in_flight_each_with_its_own_id_and_marker() {
    let mock = mixing(|_, _| {});
    let outcome = check(&mock, "--echo --parallel 4");

    outcome.assert_clean().assert_verdict("accepted");
    for pointer in ["/id", "/params/arguments/text"] {
        let calls = calls_to(&mock);
        let values = calls.iter().map(|call| call.json.pointer(pointer).unwrap());
        let distinct: std::collections::HashSet<_> = values.map(Value::to_string).collect();
        assert_eq!(distinct.len(), 4, "{pointer}");
    }
}

#[test]
fn a_reply_with_another_calls_id_or_content_is_crossed() {
    let by_id = mixing(|call, last| call["id"] = last["id"].clone());
    let outcome = check(&by_id, "--echo --parallel 4");
    outcome
        .assert_cause("replies-crossed")
        .assert_says("the id of another");
    assert_eq!(counts(&outcome), (4, 3));

    let by_content = mixing(|call, last| call["params"] = last["params"].clone());
    check(&by_content, "--echo --parallel 4")
        .assert_cause("replies-crossed")
        .assert_says("the content of another");
}

#[test]
fn a_reply_with_its_own_content_and_anothers_is_crossed() {
    let appending = mixing(|call, last| {
        let [own, other] = [&*call, last].map(|it| it["params"]["arguments"]["text"].to_string());
        call["params"]["arguments"]["text"] = json!(own + &other);
    });
    check(&appending, "--echo --parallel 4").assert_cause("replies-crossed");
}

#[test]
fn one_unreadable_response_deep_in_the_load_ends_it() {
    let cases = [
        (200, "text/html", "wrong-content-type"),
        (500, "application/json", "invalid-body"),
    ];
    for (status, content_type, code) in cases {
        let calls = AtomicUsize::new(0);
        let mock = Mock::start(move |asked| {
            if is_call(asked) && calls.fetch_add(1, SeqCst) == 36 {
                let body = answer(&asked.json).unwrap().to_string();
                return Reply::bytes(status, content_type, body);
            }
            mcp(asked)
        });
        let outcome = check(&mock, "--echo --repeat 100");
        assert_eq!(counts(outcome.assert_cause(code)), (37, 1));
    }
}

#[test]
fn an_error_of_the_tool_stops_the_other_lanes_at_once() {
    let script = json!({"on": {"tools/call#30": [tool_error("it broke")]}});
    let outcome = check_puppet(script, &words("--echo --repeat 5000 --parallel 2"));
    assert!(calls_to_puppet(outcome.assert_cause("tool-error")) <= 32);
}

#[test]
fn one_misshapen_notification_among_sound_ones_is_a_warning() {
    let script = json!({"on": {
        "tools/call": [{"progress": {"progress": 1}}],
        "tools/call#50": [{"progress": {"progress": "half"}}],
    }});
    let outcome = check_puppet(script, &words("--echo --repeat 100"));
    assert_eq!(outcome.finding("message-shape")["severity"], "warning");
    assert_eq!(counts(&outcome), (100, 0));
}

#[test]
fn one_empty_prompt_deep_in_the_load_is_a_warning() {
    let message = json!({"role": "user", "content": {"type": "text", "text": "hello"}});
    let script = json!({"capabilities": {"prompts": {}}, "on": {
        "prompts/list": [{"result": {"prompts": [{"name": "hi"}]}}],
        "prompts/get": [{"result": {"messages": [message]}}],
        "prompts/get#50": [{"result": {"messages": []}}],
    }});
    let flags = format!("--prompt hi --repeat 100 --protocol {LEGACY}");
    let outcome = check_puppet(script, &words(&flags));
    assert_eq!(outcome.finding("prompt-content")["severity"], "warning");
    assert_eq!(counts(&outcome), (100, 0));
}

#[test]
fn on_stdio_replies_that_all_have_one_id_are_crossed() {
    // The first call has the id 3, after the handshake and the list.
    let script = json!({"on": {"tools/call": [{"patch": {"id": 3}}]}});
    let flags = words("--call echo --arg text=a --quick --parallel 4");
    check_puppet(script, &flags).assert_cause("replies-crossed");
}

#[test]
fn an_id_that_is_always_wrong_is_not_crossed() {
    let script = json!({"on": {"tools/call": [{"patch": {"id": 1}}]}});
    check_puppet(script, &words("--echo --parallel 4")).assert_cause("id-mismatch");
}

#[test]
fn one_bad_envelope_deep_in_the_load_ends_it() {
    let script = json!({"on": {"tools/call#70": [{"patch": {"jsonrpc": "1.0"}}]}});
    let outcome = check_puppet(script, &words("--echo --repeat 300 --parallel 4"));
    assert_eq!(counts(outcome.assert_cause("invalid-jsonrpc")).1, 1);
}

#[test]
fn one_reply_that_only_some_clients_drop_is_a_warning_and_the_load_goes_on() {
    let script = json!({"on": {"tools/call#70": [{"patch": {"took": 3}}]}});
    let flags = "--echo --repeat 300 --parallel 4 --client codex";
    let outcome = check_puppet(script, &words(flags));
    assert_eq!(outcome.finding("invalid-jsonrpc")["severity"], "warning");
    assert_eq!(counts(&outcome), (300, 0));
}

#[test]
fn replies_may_come_in_any_order() {
    let on = json!({"tools/call#1": [{"hold": 900}], "tools/call#6": [{"hold": 800}]});
    let outcome = check_puppet(json!({"on": on}), &words("--echo --repeat 30 --parallel 4"));
    outcome.assert_clean();
    assert_eq!(counts(&outcome), (30, 0));
}

#[test]
fn a_schema_that_takes_only_the_plain_marker_gets_that() {
    let text = json!({"type": "string", "maxLength": 11});
    let schema = json!({"type": "object", "properties": {"text": text}, "required": ["text"]});
    let script = json!({"tools": [{"name": "echo", "inputSchema": schema}]});
    let outcome = check_puppet(script, &words("--echo --parallel 4"));

    outcome.assert_verdict("accepted");
    let last = &outcome.journal.last().unwrap()["message"];
    assert_eq!(last["params"]["arguments"]["text"], "MCP_OK_2026");
}

#[test]
fn a_crash_noise_or_silence_among_overlapping_calls_is_one_fault() {
    let cases = [
        (
            json!([{"stderr": "Error: boom\n"}, {"exit": 1}]),
            "crashed-on-call",
            "boom",
        ),
        (
            json!([{"stdout": "cache warmed\n"}]),
            "stdout-noise",
            "cache warmed",
        ),
        (
            json!([{"ignore": true}]),
            "call-timeout",
            "without `--parallel`",
        ),
    ];
    for (actions, code, said) in cases {
        let script = json!({"on": {"tools/call#20": actions}});
        let flags = words("--echo --quick --repeat 2000 --parallel 4 --timeout 3");
        let outcome = check_puppet(script, &flags);
        outcome.assert_cause(code).assert_says(said);
        assert!(calls_to_puppet(&outcome) <= 40);
    }
}

/// A server that refuses each call but the first with `refusal`.
fn serving_one(refusal: fn() -> Reply) -> Mock {
    let calls = AtomicUsize::new(0);
    Mock::start(move |asked| {
        if is_call(asked) && calls.fetch_add(1, SeqCst) > 0 {
            return refusal();
        }
        mcp(asked)
    })
}

#[test]
fn a_500_for_requests_that_overlap_points_at_a_shared_server_object() {
    let telling = serving_one(|| Reply::text(500, "Error: Already connected to a transport."));
    check(&telling, "--echo --parallel 4").assert_cause("server-object-shared");

    let bare = || rpc_error(500, "Internal server error");
    check(&serving_one(bare), "--echo --parallel 4")
        .assert_cause("server-object-shared")
        .assert_says("most likely");
    check(&serving_one(bare), "--echo --repeat 4").assert_cause("server-error");

    let python = serving_one(|| Reply::text(500, "Oops").header("Server", "uvicorn"));
    check(&python, "--echo --parallel 4").assert_cause("server-error");
}
