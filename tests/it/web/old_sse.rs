//! The HTTP+SSE transport.

use std::sync::{Mutex, mpsc};

use super::{mock::hold, *};

/// A server whose stream is at `/sse`, which announces `endpoint` and takes messages at `/inbox`.
fn old_server(endpoint: &str) -> impl Fn(&Asked) -> Reply + Send + Sync + use<> {
    let endpoint = endpoint.to_owned();
    let outboxes = Mutex::new(Vec::<mpsc::Sender<String>>::new());
    move |asked| match (asked.verb.as_str(), asked.path.as_str()) {
        _ if asked.header("origin").is_some() => mcp(asked),
        ("GET", "/sse") => {
            let ((outbox, events), mut outboxes) = (mpsc::channel(), outboxes.lock().unwrap());
            outbox
                .send(format!(
                    "event: endpoint\ndata: {endpoint}?{}\n\n",
                    outboxes.len()
                ))
                .unwrap();
            outboxes.push(outbox);
            Reply::stream(move |out| {
                events
                    .iter()
                    .try_for_each(|event| out.write_all(event.as_bytes()))
            })
        }
        ("POST", "/inbox") => {
            let stream: usize = asked.target.rsplit('?').next().unwrap().parse().unwrap();
            if let Some(reply) = answer(&asked.json)
                && asked.method() != "server/discover"
            {
                _ = outboxes.lock().unwrap()[stream]
                    .send(format!("event: message\ndata: {reply}\n\n"));
            }
            if asked.method() == "server/discover" {
                Reply::text(400, "Unknown method")
            } else {
                Reply::text(202, "Accepted")
            }
        }
        _ => Reply::text(404, "Not Found"),
    }
}

fn check_as(kind: &str, url: &str) -> Outcome {
    let sandbox = Sandbox::new();
    let config = sandbox.write(
        ".mcp.json",
        json!({"mcpServers": {"web": {"type": kind, "url": url}}}).to_string(),
    );
    sandbox.check(&["--timeout", "2", "--config", &config])
}

#[test]
fn it_is_found_and_spoken() {
    for flags in [&["--echo"][..], &["--echo", "--quick"]] {
        let outcome = check_at(&Mock::start(old_server("inbox")), "/sse", flags);
        assert_eq!(
            outcome.assert_verdict("accepted").codes(),
            ["deprecated-sse"]
        );
    }
}

#[test]
fn it_may_open_its_stream_for_a_post_too() {
    let server = old_server("/inbox");
    let mock = Mock::start(move |asked| match asked.path.as_str() {
        "/sse" => server(&Asked {
            verb: "GET".to_owned(),
            ..asked.clone()
        }),
        _ => server(asked),
    });
    check_at(&mock, "/sse", &["--echo"]).assert_verdict("accepted");
}

#[test]
fn an_entry_of_the_wrong_type() {
    let old = Mock::start(old_server("/inbox"));
    let new = Mock::start(mcp);
    for (kind, url) in [("http", old.url("/sse")), ("sse", new.url("/mcp"))] {
        check_as(kind, &url)
            .assert_cause("wrong-transport")
            .assert_proven("wrong-transport");
    }
    check_as("sse", &old.url("/sse")).assert_verdict("connected");
    check_as("http", &old.url("/mcp"))
        .assert_cause("endpoint-not-found")
        .assert_says("the other HTTP transport");
}

#[test]
fn an_endpoint_that_is_wrong() {
    let other = Mock::start(mcp);
    check_at(&Mock::start(old_server(&other.url("/inbox"))), "/sse", &[])
        .assert_cause("sse-endpoint-wrong");
    assert!(other.asked().is_empty());
    check_at(&Mock::start(old_server("/elsewhere")), "/sse", &[])
        .assert_cause("sse-endpoint-wrong")
        .assert_says("/elsewhere");
}

#[test]
fn a_stream_that_is_held_back() {
    let outcome = check(&["--timeout", "1"], |asked| {
        if asked.verb == "GET" {
            Reply::stream(hold)
        } else {
            Reply::text(405, "")
        }
    });
    outcome.assert_cause("stream-buffered");

    let server = old_server("/inbox");
    let compressing = Mock::start(move |asked| match asked.header("accept-encoding") {
        Some(accepted) if accepted.contains("gzip") => {
            Reply::stream(hold).header("Content-Encoding", "gzip")
        }
        _ => server(asked),
    });
    check_at(&compressing, "/sse", &[])
        .assert_cause("stream-buffered")
        .assert_proven("stream-buffered");
}
