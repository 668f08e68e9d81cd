//! What `conform` sends to an HTTP server, and what it says when it cannot go on.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use super::{
    Stage,
    model::{Model, subject, token},
    with,
};
use crate::support::Sandbox;

#[test]
fn nothing_is_sent_without_consent() {
    let stage = Stage::healthy();
    let outcome = stage.run(&["--format", "json"]);
    outcome.assert_cause("probes-not-approved");
    assert!(
        outcome.json["next"].as_str().unwrap().contains("--yes"),
        "{outcome}"
    );
    assert!(stage.mock.asked().is_empty());
}

#[test]
fn ignoring_the_stop_is_no_consent() {
    let stage = Stage::healthy();
    stage
        .run(&["--format", "json", "--ignore", "probes-not-approved"])
        .assert_cause("probes-not-approved");
    assert!(stage.mock.asked().is_empty());
}

#[test]
fn a_bridge_to_a_url_needs_consent_too() {
    let stage = Stage::healthy();
    let sandbox = Sandbox::new();
    let [program, script] = sandbox.puppet("puppet", json!({}));
    let outcome = sandbox.run(&[
        "conform",
        "--format",
        "json",
        "--",
        &program,
        &script,
        "mcp-remote",
        &stage.mock.url("/mcp"),
    ]);
    assert_eq!(outcome.assert_cause("probes-not-approved").starts(), 0);
}

#[test]
fn consent_lifts_no_other_gate() {
    // No resolver can send a query for a label this long.
    let url = format!("https://{}.invalid/mcp", "a".repeat(70));
    Sandbox::new()
        .run(&["conform", "--yes", "--format", "json", &url])
        .assert_cause("remote-not-allowed");
}

#[test]
fn wrong_usage_is_refused() {
    let sandbox = Sandbox::new();
    let entry = json!({"command": "absent"});
    let config = sandbox.write(
        "mcp.json",
        json!({"mcpServers": {"one": entry, "two": entry}}).to_string(),
    );
    for (flags, complaint) in [
        (&[][..], "--server"),
        (&["--server", "one", "--fix"], "an option of check"),
    ] {
        let outcome = sandbox.run(&[&["conform", "--config", &config], flags].concat());
        assert!(
            outcome.status == 2 && outcome.stderr.contains(complaint),
            "{outcome}"
        );
    }
}

#[test]
fn nothing_that_the_server_offers_is_run() {
    let stage = Stage::healthy();
    stage.conform(&[]).assert_hides(&token());
    let asked = stage.mock.asked();
    let named = asked.iter().filter_map(|asked| {
        asked.json["params"]["name"]
            .as_str()
            .or(asked.json["params"]["uri"].as_str())
    });
    let names: Vec<&str> = named.collect();
    assert!(
        names.len() > 10 && names.iter().all(|name| name.starts_with("mcptriage")),
        "{names:?}"
    );
    let mut to_metadata = asked.iter().filter(|asked| asked.path != "/mcp").peekable();
    assert!(
        to_metadata.peek().is_some()
            && to_metadata.all(|asked| asked.header("authorization").is_none())
    );
}

#[test]
fn a_session_that_the_user_named_is_not_deleted() {
    let stage = Stage::healthy();
    let outcome = stage.conform(&[
        "--protocol",
        "2025-11-25",
        "--header",
        "Mcp-Session-Id: theirs",
    ]);
    assert!(
        stage
            .mock
            .asked()
            .iter()
            .all(|asked| subject(asked) != "DELETE")
    );
    assert!(
        with(&outcome, "untested").contains("spec-session-ended"),
        "{outcome}"
    );
}

#[test]
fn a_server_that_goes_down_is_reported_and_the_rest_does_not_pass() {
    let is_down = AtomicBool::new(false);
    let stage = Stage::new(Model::default(), "*", move |draft| {
        let is_fatal = subject(&draft.asked) == "completion/complete";
        if is_down.fetch_or(is_fatal, Ordering::SeqCst) {
            draft.status = 500;
            draft.is_stream = false;
            draft.reply = json!(null);
        }
    });
    let outcome = stage.conform(&[]);
    assert!(
        outcome.finding("server-taken-down")["message"]
            .as_str()
            .unwrap()
            .contains("completion/complete")
    );
    assert!(
        with(&outcome, "untested").contains("spec-unknown-method"),
        "{outcome}"
    );
    assert!(
        !with(&outcome, "passed").contains("spec-unknown-method")
            && with(&outcome, "failed").is_empty(),
        "{outcome}"
    );
}

#[test]
fn a_probe_that_is_turned_away_is_no_pass_and_no_failure() {
    for status in [403, 429] {
        let stage = Stage::new(Model::default(), "tasks/get", move |draft| {
            _ = draft.refuse(status, -32602)
        });
        let outcome = stage.conform(&["--protocol", "2025-11-25", "--deny-warnings"]);
        assert!(
            with(&outcome, "untested").contains("spec-task-unknown"),
            "{outcome}"
        );
        assert_eq!(
            (outcome.status, outcome.codes()),
            (1, vec!["checks-untested"]),
            "{outcome}"
        );
    }
}

#[test]
fn without_a_credential_the_refusal_and_its_metadata_are_still_judged() {
    let stage = Stage::healthy();
    let outcome = stage.run(&["--yes", "--format", "json"]);
    outcome.assert_cause("login-required");
    assert_eq!(outcome.server()["conformance"]["assumed"], true);
    let passed = with(&outcome, "passed");
    assert!(
        passed.contains("spec-as-pkce") && passed.iter().all(|code| !code.contains("envelope")),
        "{passed:?}"
    );
    let is_about_access = |code: &&str| {
        ["auth", "prm", "-as-", "scope"]
            .iter()
            .any(|part| code.contains(part))
    };
    assert!(passed.iter().all(is_about_access), "{passed:?}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_port_that_is_open_on_every_interface_warns() {
    use std::{
        io,
        net::{TcpListener, TcpStream},
        thread,
    };

    use crate::web::mock::{Mock, mcp};

    let mock = Mock::start(mcp);
    let listener = TcpListener::bind("0.0.0.0:0").unwrap();
    let inner = mock.address;
    let url = format!(
        "http://127.0.0.1:{}/mcp",
        listener.local_addr().unwrap().port()
    );
    thread::spawn(move || {
        for outer in listener
            .incoming()
            .flatten()
            .filter(|it| it.peer_addr().is_ok_and(|peer| peer.ip().is_loopback()))
        {
            let inner = TcpStream::connect(inner).unwrap();
            for (from, to) in [(&outer, &inner), (&inner, &outer)] {
                let mut from = from.try_clone().unwrap();
                let mut to = to.try_clone().unwrap();
                thread::spawn(move || io::copy(&mut from, &mut to));
            }
        }
    });
    let outcome = Sandbox::new().run(&[
        "conform",
        "--yes",
        "--format",
        "json",
        "--protocol",
        "2025-11-25",
        &url,
    ]);
    assert!(
        with(&outcome, "warned").contains("spec-loopback"),
        "{outcome}"
    );
}
