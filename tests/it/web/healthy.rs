//! Servers with nothing wrong, and what we send to them.

use std::sync::{Mutex, mpsc};

use super::{mock::hold, *};

#[test]
fn a_real_server_passes_in_each_era() {
    for era in ["modern", "legacy", "dual"] {
        let sandbox = Sandbox::new();
        let served = sandbox.serve(&["--era", era]);
        let outcome = sandbox.check(&["--echo", &served.url]);
        assert_eq!(
            outcome.assert_verdict("accepted").assert_clean().server()["protocol"]["era"],
            era
        );
    }
}

#[test]
fn every_legal_form_of_stream_is_read() {
    let frames: [fn(String) -> String; 3] = [
        |reply| format!("event: message\ndata: {reply}\n\n"),
        |reply| format!("\u{feff}: hello\r\rid: 1\rdata:\r\rdata:{reply}\r\r"),
        |reply| {
            format!(
                "event: ping\ndata: now\n\ndata: {{\r\ndata: {}\r\n\r\n",
                &reply[1..]
            )
        },
    ];
    for frame in frames {
        check(&["--echo"], move |asked| streamed(asked, frame))
            .assert_verdict("accepted")
            .assert_clean();
    }
}

#[test]
fn a_stream_may_stay_open() {
    let outcome = check(&["--echo"], |asked| match answer(&asked.json) {
        _ if asked.header("origin").is_some() => mcp(asked),
        Some(reply) => {
            Reply::stream(move |out| write!(out, "data: {reply}\n\n").and_then(|()| hold(out)))
        }
        None if asked.verb == "GET" => Reply::stream(hold),
        None => mcp(asked),
    });
    outcome.assert_verdict("accepted").assert_clean();
}

#[test]
fn a_session_gets_only_what_clients_send() {
    let mock = Mock::start(legacy);
    check_at(&mock, "/mcp", &["--echo"])
        .assert_verdict("accepted")
        .assert_clean();
    let asked = mock.asked();
    for request in asked
        .iter()
        .filter(|request| request.header("mcp-session-id").is_some())
    {
        assert!(
            [
                "",
                "notifications/initialized",
                "ping",
                "tools/list",
                "tools/call"
            ]
            .contains(&request.method())
        );
        assert_eq!(request.header("mcp-protocol-version"), Some("2025-11-25"));
    }
    assert!(asked.iter().all(|request| request.verb != "DELETE"));
    assert_eq!(
        asked
            .iter()
            .filter(|request| request.method() == "tools/call")
            .count(),
        1
    );
}

#[test]
fn a_quick_check_only_opens_and_lists_on_one_connection() {
    let mock = Mock::start(mcp);
    check_at(&mock, "/mcp", &["--quick"]).assert_clean();
    let asked = mock.asked();
    assert_eq!(
        asked.iter().map(Asked::method).collect::<Vec<_>>(),
        ["server/discover", "tools/list", "tools/list"]
    );
    for request in &asked {
        assert_eq!(
            (request.connection, request.header("mcp-method")),
            (0, Some(request.method()))
        );
        assert!(
            request
                .header("user-agent")
                .unwrap()
                .starts_with("mcptriage/")
        );
    }
}

#[test]
fn a_server_may_close_each_connection_without_saying_so() {
    let outcome = check(&["--echo"], |asked| {
        match answer(&asked.json).map(|reply| reply.to_string()) {
            Some(body) => Reply::raw(move |out| {
                write!(
                    out,
                    "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: \
                     {}\r\n\r\n{body}",
                    body.len()
                )
            }),
            None => mcp(asked),
        }
    });
    outcome.assert_verdict("accepted");
}

#[test]
fn a_broken_stream_is_resumed_and_the_call_is_not_repeated() {
    let pending = Mutex::new(None);
    let mock = Mock::start(
        move |asked| match (asked.method(), asked.header("last-event-id")) {
            ("tools/call", _) => {
                *pending.lock().unwrap() = answer(&asked.json);
                Reply::bytes(200, "text/event-stream", "id: first\nretry: 1\ndata:\n\n")
            }
            (_, Some("first")) => Reply::bytes(200, "text/event-stream", "id: second\ndata:\n\n"),
            (_, Some("second")) => Reply::bytes(
                200,
                "text/event-stream",
                format!("data: {}\n\n", pending.lock().unwrap().take().unwrap()),
            ),
            _ => legacy(asked),
        },
    );
    check_at(&mock, "/mcp", &["--echo"])
        .assert_verdict("accepted")
        .assert_clean();
    assert_eq!(
        mock.asked()
            .iter()
            .filter(|asked| asked.method() == "tools/call")
            .count(),
        1
    );
}

#[test]
fn a_request_on_the_get_stream_is_answered_during_a_call() {
    let (call_began, wait_for_call) = mpsc::channel();
    let (answered, wait_for_answer) = mpsc::channel();
    let wait_for_call = Mutex::new(Some(wait_for_call));
    let wait_for_answer = Mutex::new(wait_for_answer);
    let outcome = check(&["--echo", "--quick"], move |asked| {
        if asked.verb == "GET" {
            let wait_for_call = wait_for_call.lock().unwrap().take().unwrap();
            let question = json!({"jsonrpc": "2.0", "id": "q", "method": "roots/list"});
            return Reply::stream(move |out| {
                wait_for_call.recv().unwrap();
                write!(out, "data: {question}\n\n").and_then(|()| hold(out))
            });
        } else if asked.method() == "tools/call" {
            call_began.send(()).unwrap();
            wait_for_answer.lock().unwrap().recv().unwrap()
        } else if asked.json["id"] == "q" {
            answered.send(()).unwrap();
        }
        legacy(asked)
    });
    outcome.assert_verdict("accepted");
}

#[test]
fn credentials_are_sent_as_given_and_never_with_a_foreign_origin() {
    let mock = Mock::start(mcp);
    let token = token();
    let flags = [
        "--bearer-env",
        "TOKEN",
        "--header-env",
        "X-Api-Key=TOKEN",
        "--header",
        "X-Team:  blue",
    ];
    let outcome = Sandbox::new()
        .with_env("TOKEN", &token)
        .check(&[&flags[..], &[&mock.url("/mcp")]].concat());
    outcome.assert_clean().assert_hides(&token);
    for asked in mock.asked() {
        assert_eq!(
            asked.header("authorization").unwrap(),
            format!("Bearer {token}")
        );
        assert_eq!(
            (asked.header("x-api-key"), asked.header("x-team")),
            (Some(token.as_str()), Some("blue"))
        );
        assert_eq!(asked.header("origin"), None);
    }
}

#[test]
fn bad_options_name_the_cause_and_never_the_secret() {
    let mock = Mock::start(mcp);
    let token = token();
    let sandbox = Sandbox::new()
        .with_env("EMPTY", "")
        .with_env("TWO_LINES", &format!("{token}\nmore"));
    sandbox.write("notes.txt", &token);
    let cases = [
        ("--header", format!("Bearer {token}"), "Name: value"),
        ("--header", format!("Bad {token}: x"), "header's name"),
        ("--header-env", format!("X-Key: {token}"), "Name=VARIABLE"),
        ("--bearer-env", token.clone(), "not the value"),
        (
            "--bearer-env",
            "UNSET_TOKEN".to_owned(),
            "UNSET_TOKEN is not set",
        ),
        ("--bearer-env", "EMPTY".to_owned(), "is empty"),
        ("--bearer-env", "TWO_LINES".to_owned(), "line break"),
        ("--ca-cert", "notes.txt".to_owned(), "no certificate"),
        ("--ca-cert", "absent.pem".to_owned(), "absent.pem"),
        (
            "--resolve",
            "host:127.0.0.1".to_owned(),
            "HOST:PORT:ADDRESS",
        ),
        (
            "--resolve",
            "localhost:80:192.0.2.1".to_owned(),
            "another machine",
        ),
    ];
    for (option, value, cause) in cases {
        let outcome = sandbox.check(&[option, &value, &mock.url("/mcp")]);
        assert!(
            outcome.assert_hides(&token).status == 2 && outcome.stderr.contains(cause),
            "{outcome}"
        );
    }
    assert!(mock.asked().is_empty());
}
