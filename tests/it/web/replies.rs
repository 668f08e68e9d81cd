//! MCP answers, in a form that clients cannot read.

use super::{mock::hold, *};

#[test]
fn each_flaw_of_a_body_gets_its_own_cause() {
    type Case = (
        &'static str,
        fn(String) -> String,
        &'static str,
        &'static str,
    );
    let json = "application/json";
    let stream = "text/event-stream";
    let cases: [Case; 10] = [
        (
            "text/html",
            |reply| reply,
            "wrong-content-type",
            "text/html",
        ),
        (
            stream,
            |reply| reply,
            "wrong-content-type",
            "Content-Type: application/json",
        ),
        (
            json,
            |reply| format!("data: {reply}\n\n"),
            "wrong-content-type",
            "Content-Type: text/event-stream",
        ),
        (
            stream,
            |reply| format!("data: {reply}\n"),
            "stream-ended-early",
            "blank line",
        ),
        (
            stream,
            |_| ": bye\n\n".to_owned(),
            "stream-ended-early",
            "ended before",
        ),
        (
            stream,
            |reply| format!("event: response\ndata: {reply}\n\n"),
            "invalid-body",
            "`response`",
        ),
        (
            stream,
            |reply| format!("data: {}\n\n", reply.replacen(',', ",\n", 1)),
            "invalid-body",
            "not valid JSON",
        ),
        (
            json,
            |reply| reply.replace('"', "'"),
            "invalid-body",
            "not valid JSON",
        ),
        (
            json,
            |reply| json!({"statusCode": 200, "body": reply}).to_string(),
            "not-mcp",
            "inside another object",
        ),
        (json, |_| String::new(), "empty-response", "empty"),
    ];
    for (content_type, frame, code, words) in cases {
        let outcome = check(&[], move |asked| match answer(&asked.json) {
            Some(reply) => Reply::bytes(200, content_type, frame(reply.to_string())),
            None => mcp(asked),
        });
        outcome.assert_cause(code).assert_says(words);
    }
}

#[test]
fn a_stray_event_beside_the_reply_is_a_warning() {
    let outcome = check(&[], |asked| {
        streamed(asked, |reply| {
            format!("data: connected\n\ndata: {reply}\n\n")
        })
    });
    assert_eq!(
        outcome.assert_verdict("connected").codes(),
        ["invalid-body"]
    );
}

#[test]
fn an_unfinished_event_on_an_open_stream_explains_the_silence() {
    let outcome = check(&["--timeout", "2"], |asked| {
        let reply = answer(&asked.json).unwrap();
        Reply::stream(move |out| writeln!(out, "data: {reply}").and_then(|()| hold(out)))
    });
    outcome
        .assert_cause("stream-ended-early")
        .assert_says("blank line");
}

#[test]
fn a_calls_unreadable_result_is_not_shown() {
    for body in [
        r#"{"jsonrpc": "2.0", "result": "private words"#,
        "private words",
    ] {
        let handler = move |asked: &Asked| {
            if asked.method() == "tools/call" {
                Reply::text(200, body)
            } else {
                mcp(asked)
            }
        };
        check(&["--echo"], handler)
            .assert_verdict("failed")
            .assert_hides("private words");
    }
}
