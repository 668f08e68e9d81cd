//! Input that cannot be used gives the error, and starts nothing.

use std::time::Duration;

use super::*;

#[track_caller]
fn assert_refused(server: McpServer, options: CheckOptions, says: &str) {
    match block_on(mcptriage::check(server, options)) {
        Err(Error::Input(text)) => assert!(text.contains(says), "{text}"),
        other => panic!("not refused for {says:?}: {other:?}"),
    }
}

#[test]
fn a_server_that_is_named_wrongly() {
    let sandbox = Sandbox::new();
    let served = sandbox.serve(&[]);
    let url = McpServer::url(&served.url);
    let command = puppet(&sandbox, json!({}));
    let config = sandbox.write(
        "config.json",
        json!({"mcpServers": {"notes": {"command": BINARY}}}).to_string(),
    );
    for (server, says) in [
        (
            McpServer::url(served.url.replace("http", "ws")),
            "WebSocket",
        ),
        (url.clone().args(["serve"]), "for a command"),
        (url.clone().env("TIDE", "high"), "for a command"),
        (
            url.clone().header("X-Team", "blue\r\nX-Role: admin"),
            "line break",
        ),
        (url.ca_cert(&config), "no certificate"),
        (command.clone().header("X-Team", "blue"), "for a URL"),
        (command.clone().env("TIDE=high", "low"), "`=`"),
        (command.client("notepad"), "vscode"),
        (McpServer::config_entry(&config, "tides"), "notes"),
        (
            McpServer::config_entry(sandbox.path("absent.json"), "notes"),
            "cannot read",
        ),
    ] {
        assert_refused(server, CheckOptions::new(), says);
    }
    assert!(sandbox.journal("puppet").is_empty());
}

#[test]
fn options_that_make_no_sense() {
    let sandbox = Sandbox::new();
    let only = |operation| CheckOptions::new().operation(operation);
    for (options, says) in [
        (CheckOptions::new().timeout(Duration::ZERO), "above 0"),
        (CheckOptions::new().timeout(Duration::MAX), "a day"),
        (CheckOptions::new().protocol("2026"), "2026-07-28"),
        (CheckOptions::new().ignore("stdout-nosie"), "`stdout-noise`"),
        (
            CheckOptions::new().baseline(sandbox.write("notes.txt", "notes")),
            "baseline",
        ),
        (
            only(McpOperation::call("echo", json!(["hello"]))),
            "JSON object",
        ),
        (only(McpOperation::echo("echo")).repeat(0), "above 0"),
        (only(McpOperation::echo("echo")).parallel(0), "from 1 to"),
        (CheckOptions::new().hold(Duration::MAX), "a day"),
        (CheckOptions::new().repeat(2), "an operation"),
        (only(McpOperation::wait(Duration::MAX)), "a day"),
        (
            only(McpOperation::wait(Duration::ZERO).expect_error()),
            "no reply",
        ),
        (
            only(McpOperation::echo("echo").expect_text("hello")),
            "one expectation",
        ),
        (
            only(McpOperation::read("note://1").expect_text("")),
            "empty",
        ),
    ] {
        assert_refused(puppet(&sandbox, json!({})), options, says);
    }
    assert!(sandbox.journal("puppet").is_empty());
}

#[test]
fn a_command_that_cannot_start_is_the_servers_fault() {
    for server in [
        McpServer::command(Sandbox::new().path("absent")),
        McpServer::command(""),
        echo_server().args(["\0"]),
    ] {
        let report = check(server, CheckOptions::new());
        assert_eq!(report.verdict(), Verdict::Failed, "{report}");
    }
}
