//! What each client's HTTP library sends, and what it refuses.

use super::*;

const ON_NODE: [&str; 2] = ["--client", "gemini-cli"];

/// It fails `refuser`, and is a warning that names it for `other` and for no client.
fn assert_refused(code: &str, (refuser, name): (&str, &str), other: &str, args: &[&str]) {
    let check = |client: &[&str]| Sandbox::new().check(&[client, args].concat());
    check(&["--client", refuser]).assert_cause(code);
    for client in [&["--client", other][..], &[]] {
        let outcome = check(client);
        outcome.assert_verdict("connected").assert_says(name);
        assert_eq!(outcome.finding(code)["severity"], "warning");
    }
}

fn assert_refused_by_node(code: &str, args: &[&str]) {
    assert_refused(code, ("gemini-cli", "Gemini CLI"), "codex", args);
}

#[test]
fn a_clients_own_headers_are_sent() {
    let mock = Mock::start(mcp);
    let sandbox = Sandbox::new();
    let entry = json!({"httpUrl": mock.url("/mcp"), "headers": {"Accept": "application/json"}});
    let config = sandbox.write(
        "settings.json",
        json!({"mcpServers": {"a": entry}}).to_string(),
    );
    let flags = ["--config", &config, "--header", "Host: localhost"];
    sandbox
        .check(&[&ON_NODE[..], &flags].concat())
        .assert_verdict("connected");
    let first = &mock.asked()[0];
    for (name, value) in [
        ("host", "localhost"),
        ("user-agent", "node"),
        ("sec-fetch-mode", "cors"),
        ("accept-encoding", "gzip, deflate"),
        ("accept", "application/json, text/event-stream"),
    ] {
        assert_eq!(first.header(name), Some(value));
    }
}

#[test]
fn a_password_in_the_url() {
    let mock = Mock::start(mcp);
    let url = mock
        .url("/mcp")
        .replace("//", &format!("//me:{}@", token()));
    assert_refused_by_node("url-credentials", &[&url]);
    Sandbox::new()
        .check(&[&ON_NODE[..], &[&url]].concat())
        .assert_hides(&token());
}

#[test]
fn a_blocked_port_shows_before_anything_is_sent() {
    let far = format!("http://{UNASKABLE}:6000/mcp");
    let outcome = Sandbox::new().check(&[&ON_NODE[..], &[&far]].concat());
    assert_eq!(outcome.codes()[0], "port-blocked");
    Sandbox::new()
        .check(&["--client", "codex", &far])
        .assert_cause("remote-not-allowed");
}

#[test]
fn headers_that_fetch_will_not_send() {
    let mock = Mock::start(mcp);
    for header in ["X-Team: a…b", "Keep-Alive: 5"] {
        assert_refused_by_node(
            "header-unsendable",
            &["--header", header, &mock.url("/mcp")],
        );
    }
    let flags = [&ON_NODE[..], &["--header", "X-Team: Zürich"]].concat();
    check_at(&mock, "/mcp", &flags).assert_clean();
}

#[test]
fn response_headers_past_a_clients_limit() {
    let of_size = |bytes| Mock::start(move |asked| mcp(asked).header("X-Bulk", &"a".repeat(bytes)));
    let large = of_size(20_000);
    assert_refused_by_node("response-headers-too-large", &[&large.url("/mcp")]);
    check_at(&of_size(15_000), "/mcp", &ON_NODE).assert_clean();

    let many = Mock::start(|asked| {
        (0..120).fold(mcp(asked), |reply, n| reply.header(&format!("X-{n}"), "a"))
    });
    let url = many.url("/mcp");
    assert_refused(
        "response-headers-too-large",
        ("codex", "Codex"),
        "gemini-cli",
        &[&url],
    );
}

#[test]
fn opencode_reads_fewer_headers_than_claude_code() {
    let many = Mock::start(|asked| {
        (0..300).fold(mcp(asked), |reply, n| reply.header(&format!("X-{n}"), "a"))
    });
    assert_refused(
        "response-headers-too-large",
        ("opencode", "OpenCode"),
        "claude-code",
        &[&many.url("/mcp")],
    );
}

#[test]
fn a_header_that_the_client_leaves_out() {
    let mock = Mock::start(mcp);
    let sandbox = Sandbox::new();
    let url = mock.url("/mcp");
    let entry = format!("[mcp_servers.a]\nurl = '{url}'\nhttp_headers = {{ 'X Team' = 'a' }}");
    let config = sandbox.write("config.toml", entry);
    let outcome = sandbox.check(&["--client", "codex", "--config", &config]);
    outcome
        .assert_verdict("connected")
        .finding("header-unsendable");
}
