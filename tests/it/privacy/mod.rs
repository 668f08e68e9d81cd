//! Secrets and personal data: what stops a check, what is only masked, and what is left alone.

mod given;

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox, check_puppet};

/// A stable value that looks random, so that no credential-shaped literal is committed.
pub fn secret(label: &str) -> String {
    STANDARD
        .encode(ring::digest::digest(
            &ring::digest::SHA256,
            label.as_bytes(),
        ))
        .replace(['+', '/', '='], "7")
}

fn with_key(script: Value, flags: &[&str]) -> Outcome {
    let flags = [&["--env", "NOTES_KEY"], flags].concat();
    let outcome = Sandbox::new()
        .with_env("NOTES_KEY", &secret("notes"))
        .check_puppet(script, &flags);
    outcome.assert_hides(&secret("notes"));
    outcome
}

fn logs(line: &str) -> Value {
    json!({"start": [{"stderr": format!("{line}\n")}]})
}

#[test]
fn a_logged_key_stops_the_call_and_is_named() {
    let outcome = with_key(logs("settings: {$NOTES_KEY}"), &["--echo"]);
    outcome
        .assert_cause("secret-in-logs")
        .assert_says("`NOTES_KEY`")
        .assert_says("stderr: settings: <secret>");
    assert!(
        outcome.methods().contains(&"tools/list") && !outcome.methods().contains(&"tools/call")
    );
    assert!(
        outcome.json["next"]
            .as_str()
            .unwrap()
            .contains("--keep-going")
    );
}

#[test]
fn keep_going_makes_it_a_warning_and_ignore_does_not() {
    let outcome = with_key(logs("{$NOTES_KEY}"), &["--echo", "--keep-going"]);
    assert_eq!(
        (
            outcome.status,
            &outcome.finding("secret-in-logs")["severity"]
        ),
        (0, &json!("warning"))
    );
    assert!(outcome.methods().contains(&"tools/call"));
    with_key(logs("{$NOTES_KEY}"), &["--ignore", "secret-in-logs"]).assert_cause("secret-in-logs");
}

#[test]
fn an_error_outranks_the_stop_wherever_the_key_was_printed() {
    let failure =
        json!({"isError": true, "content": [{"type": "text", "text": "bad key {$NOTES_KEY}"}]});
    let encoded = STANDARD.encode(format!("me:{}", secret("notes")));
    for (script, place) in [
        (
            json!({"start": [{"stdout": "using {$NOTES_KEY}\n"}]}),
            "stray output:",
        ),
        (
            json!({"start": [{"stderr": format!("sent {encoded}\n")}, {"exit": 1}]}),
            "stderr: sent <secret>",
        ),
        (
            json!({
                "on": {"tools/list": [{"error": {"code": -32603, "message": "bad {$NOTES_KEY}"}}]},
            }),
            "error: -32603",
        ),
        (
            json!({"on": {"tools/call": [{"result": failure}]}}),
            "tool error:",
        ),
    ] {
        let outcome = with_key(script, &["--echo"]);
        outcome
            .assert_verdict("failed")
            .assert_says(place)
            .assert_hides(&encoded);
        assert_eq!(outcome.finding("secret-in-logs")["severity"], "stop");
    }
}

#[test]
fn a_token_that_nobody_gave_is_recognised() {
    let token = format!("ghp_{}", &secret("github")[..36]);
    let outcome = check_puppet(logs(&format!("cloning with {token}")), &[]);
    outcome
        .assert_cause("secret-in-logs")
        .assert_says("a GitHub token")
        .assert_hides(&token);
}

#[test]
fn a_healthy_servers_logs_raise_no_alarm() {
    let lines = [
        "LOG_LEVEL=debug, build 3f786850e387550fdab836ed7e6dc881de23001b, max_tokens=4096",
        "session_id=123e4567-e89b-42d3-a456-426614174000 opened; cache key=9f86d081884c7d65",
        "NOTES_KEY: configured, token=****, api_key=dummy, password=None",
        "connected to postgres://app:***@db/app with postgres 16",
        "notes-mcp@1.4.2 is ready. Questions? Write to support@notes.example.com",
    ];
    with_key(
        logs(&lines.join("\n")),
        &["--echo", "--env", "DB_PASSWORD=postgres"],
    )
    .assert_clean();
}

#[test]
fn a_persons_address_is_a_masked_warning() {
    let outcome = check_puppet(logs("signed in as ann@example.org"), &["--echo"]);
    outcome
        .assert_verdict("accepted")
        .assert_says("signed in as <email>")
        .assert_hides("ann@");
    assert_eq!(
        outcome.finding("personal-data-in-logs")["severity"],
        "warning"
    );
}

#[test]
fn only_a_typed_credential_brings_the_note_about_history() {
    let sandbox = Sandbox::new().with_env("TOKEN", &secret("variable"));
    let server = sandbox.serve(&[]);
    let typed = secret("typed");
    let expanded = format!("Authorization: Bearer {}", secret("variable"));
    for (args, is_noted) in [
        (
            vec!["--header", &format!("X-Api-Key: {typed}"), &server.url],
            true,
        ),
        (vec![&format!("{}?token={typed}", server.url)], true),
        (vec!["--bearer-env", "TOKEN", &server.url], false),
        (vec!["--header", &expanded, &server.url], false),
        (vec!["--header", "X-Region: eu", &server.url], false),
    ] {
        let outcome = sandbox.check(&args);
        outcome
            .assert_clean()
            .assert_hides(&typed)
            .assert_hides(&secret("variable"));
        assert_eq!(
            outcome.codes().contains(&"credential-in-history"),
            is_noted,
            "{args:?}"
        );
    }
}
