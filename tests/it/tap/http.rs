//! The tap in front of an HTTP server.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::{Mutex, mpsc},
};

use flate2::{Compression, write::GzEncoder};
use proptest::{
    prelude::*,
    test_runner::{RngSeed, TestRunner},
};
use serde_json::json;

use super::client::*;
use crate::{
    support::Sandbox,
    web::mock::{self, Mock, Reply},
};

fn body_of(response: &[u8]) -> &[u8] {
    &response[response
        .windows(4)
        .position(|window| window == b"\r\n\r\n")
        .unwrap()
        + 4..]
}

#[test]
fn the_echo_call_of_a_real_server_is_accepted_in_both_eras() {
    let sandbox = Sandbox::new();
    let server = sandbox.serve(&[]);
    let client = HttpClient::start(&sandbox, &server.url);
    let opened = client.post(&initialize(), &[]);
    for message in [initialized(), list(), echo()] {
        client.post(
            &message,
            &[("Mcp-Session-Id", header(&opened, "mcp-session-id"))],
        );
    }
    client
        .analyze(&sandbox, 4)
        .assert_clean()
        .assert_verdict("accepted");

    for message in [discover(), modern(list()), modern(echo())] {
        client.post(&message, &[]);
    }
    let outcome = client.analyze(&sandbox, 7);
    outcome
        .assert_clean()
        .assert_verdict("accepted")
        .assert_says("start 2 of 2");
    assert_eq!(outcome.server()["protocol"]["version"], "2026-07-28");
}

#[test]
fn a_body_passes_unchanged_under_any_chunking() {
    let sandbox = Sandbox::new();
    let (next, bodies) = mpsc::channel::<Vec<Vec<u8>>>();
    let bodies = Mutex::new(bodies);
    let server = Mock::start(move |_| {
        let chunks = bodies.lock().unwrap().recv().unwrap();
        Reply::raw(move |socket| {
            write!(
                socket,
                "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n",
                chunks.concat().len()
            )?;
            chunks.iter().try_for_each(|chunk| socket.write_all(chunk))
        })
    });
    let client = HttpClient::start(&sandbox, &server.url("/mcp"));
    let pieces = prop::sample::select(
        &[
            "data: ",
            "{",
            "}",
            "\n",
            "\r\n",
            "event: endpoint\n",
            "\"jsonrpc\":1",
        ][..],
    );
    let chunk = prop_oneof![
        pieces.prop_map(|piece| piece.as_bytes().to_vec()),
        prop::collection::vec(any::<u8>(), 0..3000)
    ];
    let config = ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Default::default()
    };
    let outcome = TestRunner::new(config).run(&prop::collection::vec(chunk, 0..20), |chunks| {
        next.send(chunks.clone()).unwrap();
        let response = client.fetch("POST /mcp", &[], b"{");
        prop_assert!(body_of(&response) == chunks.concat());
        Ok(())
    });
    outcome.unwrap();
    assert_eq!(client.analyze(&sandbox, 48).stderr, "");
}

#[test]
fn headers_pass_both_ways_and_only_the_address_changes() {
    let sandbox = Sandbox::new();
    let server = Mock::start(|asked| {
        Reply::text(307, "moved")
            .header("Location", &format!("{}/mcp/?a=1", asked.origin))
            .header("X-Own", "1")
    });
    let client = HttpClient::start(&sandbox, &server.url("/mcp"));
    let sent = [
        ("Origin", "http://page.test"),
        ("X-Twice", "a"),
        ("X-Twice", "b"),
    ];
    let response =
        String::from_utf8(client.fetch("PUT /other?x=%20", &sent, b"not { json")).unwrap();

    assert!(
        response.starts_with("HTTP/1.1 307") && response.ends_with("moved"),
        "{response}"
    );
    assert_eq!(
        (header(&response, "x-own"), header(&response, "location")),
        ("1", &*format!("{}/?a=1", client.url))
    );
    let asked = &server.asked()[0];
    assert_eq!(
        [&asked.verb, &asked.target, &asked.body],
        ["PUT", "/other?x=%20", "not { json"]
    );
    let mut headers: Vec<_> = asked
        .headers
        .iter()
        .map(|(name, value)| format!("{name}: {value}"))
        .collect();
    headers.sort();
    let host = format!("host: {}", server.address);
    assert_eq!(
        headers,
        [
            "content-length: 10",
            &host,
            "origin: http://page.test",
            "x-twice: a",
            "x-twice: b"
        ]
    );
}

#[test]
fn the_old_transport_streams_each_event_at_once_and_is_accepted() {
    let sandbox = Sandbox::new();
    let (post, posted) = mpsc::channel();
    let posted = Mutex::new(Some(posted));
    let server = Mock::start(move |asked| match asked.verb.as_str() {
        "GET" => {
            let replies = posted.lock().unwrap().take().unwrap();
            Reply::stream(move |socket| {
                write!(socket, "event: endpoint\ndata: /inbox?session=1\n\n")?;
                replies
                    .iter()
                    .try_for_each(|reply| socket.write_all(format!("data: {reply}\n\n").as_bytes()))
            })
        }
        _ => {
            if let Some(reply) = mock::answer(&asked.json) {
                post.send(reply).unwrap();
            }
            Reply::text(202, "Accepted")
        }
    });
    let client = HttpClient::start(&sandbox, &server.url("/sse"));
    let stream = BufReader::new(client.open("GET /sse", &[("Accept", "text/event-stream")], b""));
    let mut events = stream
        .lines()
        .map(Result::unwrap)
        .filter(|line| line.starts_with("data: "));
    assert_eq!(events.next().unwrap(), "data: /inbox?session=1");
    for message in [initialize(), initialized(), list(), echo()] {
        client.fetch("POST /inbox?session=1", &[], message.to_string().as_bytes());
        assert!(message.get("id").is_none() || events.next().unwrap().contains("result"));
    }
    eventually("the last reply", || {
        sandbox.read(FILE).matches(MARKER).count() == 2
    });
    client.analyze(&sandbox, 4).assert_verdict("accepted");
}

#[test]
fn a_compressed_body_passes_as_it_is_and_is_still_read() {
    let zipped = |text: String| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    let sandbox = Sandbox::new();
    let server = Mock::start(move |asked| {
        let body = zipped(mock::answer(&asked.json).unwrap().to_string());
        Reply::bytes(200, "application/json", body).header("Content-Encoding", "gzip")
    });
    let client = HttpClient::start(&sandbox, &server.url("/mcp"));
    for message in [discover(), modern(list()), modern(echo())] {
        let body = zipped(mock::answer(&message).unwrap().to_string());
        assert!(
            client
                .post(&message, &[])
                .ends_with(&*String::from_utf8_lossy(&body))
        );
    }
    client
        .analyze(&sandbox, 3)
        .assert_clean()
        .assert_verdict("accepted");
}

#[test]
fn a_stream_is_recorded_whatever_the_case_of_its_type() {
    let sandbox = Sandbox::new();
    let server = Mock::start(|asked| {
        let event = format!("data: {}\n\n", mock::answer(&asked.json).unwrap());
        Reply::bytes(200, "Text/Event-Stream", event)
    });
    let client = HttpClient::start(&sandbox, &server.url("/mcp"));
    for message in [discover(), modern(list()), modern(echo())] {
        client.post(&message, &[]);
    }
    client.analyze(&sandbox, 3).assert_verdict("accepted");
}

#[test]
fn the_servers_own_faults_get_the_codes_of_a_check() {
    type Answer = fn() -> Reply;
    let cases: [(Answer, &str); 4] = [
        (|| Reply::text(404, "Not Found"), "endpoint-not-found"),
        (
            || Reply::html(200, "<html><title>Sign in</title></html>"),
            "html-response",
        ),
        (|| Reply::text(502, "Bad Gateway"), "gateway-error"),
        (|| Reply::text(401, "Unauthorized"), "credential-rejected"),
    ];
    for (reply, code) in cases {
        let sandbox = Sandbox::new();
        let server = Mock::start(move |_| reply());
        let client = HttpClient::start(&sandbox, &server.url("/mcp"));
        client.post(&initialize(), &[("Authorization", "Bearer stale")]);
        client.analyze(&sandbox, 1).assert_cause(code);
    }
}

#[test]
fn a_renewed_token_is_no_fault() {
    let sandbox = Sandbox::new();
    let server = Mock::start(|asked| match asked.header("authorization") {
        Some("Bearer stale") => Reply::text(401, "Unauthorized"),
        _ => mock::mcp(asked),
    });
    let client = HttpClient::start(&sandbox, &server.url("/mcp"));
    for (message, token) in [
        (discover(), "old"),
        (modern(list()), "old"),
        (modern(echo()), "stale"),
        (modern(echo()), "new"),
    ] {
        client.post(&message, &[("Authorization", &format!("Bearer {token}"))]);
    }
    client
        .analyze(&sandbox, 4)
        .assert_clean()
        .assert_verdict("accepted");
}

#[test]
fn a_server_that_is_down_gives_a_502_that_says_why() {
    let sandbox = Sandbox::new();
    // A port that is ours, and on which nothing listens.
    let reserved = tokio::net::TcpSocket::new_v4().unwrap();
    reserved.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let client = HttpClient::start(
        &sandbox,
        &format!("http://{}/mcp", reserved.local_addr().unwrap()),
    );
    let response = client.post(&initialize(), &[]);
    assert!(
        response.starts_with("HTTP/1.1 502") && response.contains("refused"),
        "{response}"
    );
    client
        .analyze(&sandbox, 1)
        .assert_cause("connection-refused");
}

#[test]
fn a_certificate_is_checked_and_its_fault_recorded() {
    let sandbox = Sandbox::new();
    let server = Mock::start_tls(&mock::Identity::local(), mock::mcp);
    let client = HttpClient::start(&sandbox, &server.url("/mcp"));
    assert!(client.post(&initialize(), &[]).starts_with("HTTP/1.1 502"));
    client.analyze(&sandbox, 1).assert_cause("tls-untrusted");
}

#[test]
fn it_serves_only_this_machine() {
    let sandbox = Sandbox::new();
    let server = Mock::start(mock::mcp);
    let client = HttpClient::start(&sandbox, &server.url("/mcp"));
    assert_eq!(client.url.host_str(), Some("127.0.0.1"));
    assert!(
        client
            .post(&initialize(), &[("Host", "rebound.test")])
            .starts_with("HTTP/1.1 403")
    );
    assert!(server.asked().is_empty());
}

#[test]
fn bad_usage_is_named_and_nothing_listens() {
    let sandbox = Sandbox::new();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    let url = format!("http://{}/", taken.local_addr().unwrap());
    let cases = [
        (
            json!(["--listen", port, "https://mcp.vendor.test/mcp"]),
            3,
            "--allow-host mcp.vendor.test",
        ),
        (json!([url]), 2, "needs --listen"),
        (json!(["--listen", port, url]), 2, "cannot listen on port"),
        (json!(["--listen", "0.0.0.0:80", url]), 2, "--listen"),
        (json!([]), 2, "give the server's command"),
    ];
    for (words, status, says) in cases {
        let words: Vec<String> = serde_json::from_value(words).unwrap();
        let outcome =
            sandbox.run(&[["tap", "--record", FILE].map(String::from).into(), words].concat());
        assert!(
            outcome.status == status && outcome.stderr.contains(says),
            "{outcome}"
        );
    }
}
