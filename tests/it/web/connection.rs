//! The gates, and faults before any response.

use std::net::{TcpListener, TcpStream};

use super::{mock::hold, *};

/// A port on which nothing listens, and which no other test can take: the near end of a connection.
pub fn closed_port() -> (u16, impl Sized) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let stream = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    (stream.local_addr().unwrap().port(), (listener, stream))
}

#[test]
fn another_host_needs_permission_and_its_paths_are_not_explored() {
    let mock = Mock::start(|_| Reply::text(404, "Not Found"));
    let port = mock.address.port();
    let named = [
        "--resolve",
        &format!("mcp.test:{port}:127.0.0.1"),
        &format!("http://mcp.test:{port}/v1"),
    ];
    Sandbox::new()
        .check(&named)
        .assert_cause("remote-not-allowed")
        .assert_says("--allow-host mcp.test");
    assert!(mock.asked().is_empty());
    Sandbox::new()
        .check(&[&["--allow-host", "mcp.test"], &named[..]].concat())
        .assert_cause("endpoint-not-found");
    assert!(mock.asked().iter().all(|asked| asked.path == "/v1"));
}

#[test]
fn a_name_without_an_address() {
    Sandbox::new()
        .check(&[
            "--allow-host",
            UNASKABLE,
            &format!("http://{UNASKABLE}/mcp"),
        ])
        .assert_cause("dns-failed");
}

#[test]
fn a_credential_does_not_leave_the_machine_unencrypted() {
    let sandbox = Sandbox::new().with_env("TOKEN", &token());
    let plain = format!("http://{UNASKABLE}/mcp");
    let in_query = format!("{plain}?api_key={}", token());
    let in_userinfo = format!("http://me:{}@{UNASKABLE}/mcp", token());
    for rest in [
        &["--bearer-env", "TOKEN", &plain][..],
        &[&in_query],
        &[&in_userinfo],
    ] {
        let outcome = sandbox.check(&[&["--allow-host", UNASKABLE], rest].concat());
        outcome
            .assert_cause("cleartext-credential")
            .assert_hides(&token());
    }
}

#[test]
fn nothing_listens() {
    let (port, _kept) = closed_port();
    let outcome = Sandbox::new().check(&[format!("http://127.0.0.1:{port}/mcp")]);
    assert_eq!(
        outcome
            .assert_cause("connection-refused")
            .finding("connection-refused")["fix"]["proven"],
        false
    );
}

#[test]
fn the_server_listens_on_the_other_address_family() {
    let mock = Mock::start(mcp);
    let outcome = Sandbox::new().check(&[format!("http://[::1]:{}/mcp", mock.address.port())]);
    outcome
        .assert_cause("connection-refused")
        .assert_says(&mock.url("/mcp"))
        .assert_proven("connection-refused");
}

#[test]
fn localhost_on_its_second_address_works_with_a_note() {
    let mock = Mock::start(mcp);
    let port = mock.address.port();
    let pin = format!("localhost:{port}:[::1],127.0.0.1");
    let outcome =
        Sandbox::new().check(&["--resolve", &pin, &format!("http://localhost:{port}/mcp")]);
    assert_eq!(outcome.assert_clean().codes(), ["localhost-family"]);
}

#[test]
fn a_port_that_gives_no_http() {
    check(&[], |_| Reply::raw(|_| Ok(())))
        .assert_cause("connection-closed")
        .assert_says("0.0.0.0");
    check(&[], |_| {
        Reply::raw(|out| out.write_all(b"SSH-2.0-OpenSSH_9.2\r\n"))
    })
    .assert_cause("not-http");
    check(&["--timeout", "1"], |_| Reply::raw(hold)).assert_cause("no-response");
}

#[test]
fn a_call_whose_connection_drops_is_not_sent_again() {
    let mock = Mock::start(|asked| {
        if asked.method() == "tools/call" {
            Reply::raw(|_| Ok(()))
        } else {
            mcp(asked)
        }
    });
    check_at(&mock, "/mcp", &["--echo"])
        .assert_cause("connection-closed")
        .assert_says("tools/call");
    assert_eq!(
        mock.asked()
            .iter()
            .filter(|asked| asked.method() == "tools/call")
            .count(),
        1
    );
}

#[test]
fn a_header_from_a_config_cannot_add_another() {
    let mock = Mock::start(mcp);
    let sandbox = Sandbox::new();
    let entry = json!({
        "type": "http",
        "url": mock.url("/mcp"),
        "headers": {"X-Team": "blue\r\nX-Role: admin"},
    });
    let config = sandbox.write(
        ".mcp.json",
        json!({"mcpServers": {"web": entry}}).to_string(),
    );
    sandbox
        .check(&["--config", &config])
        .assert_cause("request-invalid")
        .assert_says("x-team");
    assert!(mock.asked().is_empty());
}
