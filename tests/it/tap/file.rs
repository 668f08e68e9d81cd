//! The file that a tap writes.

use serde_json::{Value, json};

use super::client::*;
use crate::support::{BINARY, Sandbox};

fn record_echo(sandbox: &Sandbox) {
    let mut client = StdioClient::with_puppet(sandbox, json!({}));
    client.connect().send_each(&[echo()]);
    client.close();
}

#[test]
fn the_echo_call_of_a_real_server_is_accepted_in_both_eras() {
    let eras = [
        (
            "2025-11-25",
            vec![initialize(), initialized(), list(), echo()],
        ),
        (
            "2026-07-28",
            vec![discover(), modern(list()), modern(echo())],
        ),
        ("2026-07-28", vec![modern(list()), modern(echo())]),
    ];
    for (version, messages) in eras {
        let sandbox = Sandbox::new();
        let mut client = StdioClient::start(&sandbox, &[], &[BINARY, "serve"]);
        assert_eq!(
            client.send_each(&messages)["result"]["content"][0]["text"],
            MARKER
        );
        client.close();
        let outcome = analyze(&sandbox, &[]);
        outcome.assert_clean().assert_verdict("accepted");
        assert_eq!(
            (
                &outcome.server()["protocol"]["version"],
                &outcome.server()["call"]["id"]
            ),
            (&json!(version), &json!(2))
        );
    }
}

#[test]
fn it_holds_the_folder_the_path_and_the_names_that_the_client_gave() {
    let sandbox = Sandbox::new().with_env("REGION", "a-value-of-its-own");
    record_echo(&sandbox);
    let outcome = analyze(&sandbox, &[]);
    outcome
        .assert_says(&format!("folder: {}", sandbox.root.display()))
        .assert_says(&sandbox.path("bin"));
    outcome.assert_says("REGION").assert_says("test-client 1.0");
    assert!(!sandbox.read(FILE).contains("a-value-of-its-own"));
}

#[cfg(unix)]
#[test]
fn only_its_owner_can_read_it() {
    use std::os::unix::fs::PermissionsExt;

    for exists in [false, true] {
        let sandbox = Sandbox::new();
        if exists {
            std::fs::set_permissions(sandbox.write(FILE, ""), PermissionsExt::from_mode(0o666))
                .unwrap();
        }
        record_echo(&sandbox);
        assert_eq!(
            std::fs::metadata(sandbox.path(FILE))
                .unwrap()
                .permissions()
                .mode()
                & 0o777,
            0o600
        );
    }
}

#[test]
fn it_never_appends_to_another_kind_of_file() {
    let sandbox = Sandbox::new();
    sandbox.write("mcp.json", "{\"mcpServers\": {}}");
    for (file, says) in [
        ("mcp.json", "not a recording"),
        ("absent/tap.jsonl", "cannot record to"),
    ] {
        let outcome = sandbox.run(&["tap", "--record", file, "--", BINARY, "serve"]);
        assert!(
            outcome.status == 2 && outcome.stderr.contains(says),
            "{outcome}"
        );
    }
    assert_eq!(sandbox.read("mcp.json"), "{\"mcpServers\": {}}");
    for text in [
        "{\n  \"mcpServers\": {}\n}\n",
        "{\n",
        "\n",
        "{\"mcptriage\":{\"command\":\"a\"}}",
    ] {
        sandbox.write(FILE, text);
        let outcome = sandbox.run(&["tap", "--record", FILE, "--", BINARY, "serve"]);
        assert_eq!(
            (outcome.status, sandbox.read(FILE).as_str()),
            (2, text),
            "{outcome}"
        );
    }
}

#[test]
fn two_copies_append_without_mixing() {
    let sandbox = Sandbox::new();
    let mut clients = [(); 2].map(|()| StdioClient::start(&sandbox, &[], &[BINARY, "serve"]));
    for client in &mut clients {
        client.connect();
    }
    std::thread::scope(|scope| {
        for mut client in clients {
            scope.spawn(move || {
                for id in 2..200 {
                    client.send_each(&[call(id, json!({"text": MARKER}))]);
                }
                client.close();
            });
        }
    });
    let records: Vec<Value> = sandbox
        .read(FILE)
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let of_first = records
        .iter()
        .filter(|record| record["run"] == records[0]["run"]);
    assert_eq!(
        of_first
            .filter(|record| record["event"].get("message").is_some())
            .count(),
        5 + 2 * 198
    );
    analyze(&sandbox, &[])
        .assert_clean()
        .assert_verdict("accepted")
        .assert_says("starts 1 to 2 of 2");
}

#[test]
fn a_restart_appends_after_a_torn_line_and_the_latest_start_is_judged() {
    let sandbox = Sandbox::new();
    let mut client = StdioClient::with_puppet(&sandbox, json!({"start": [{"stdout": "ready\n"}]}));
    client.connect();
    client.close();
    let text = sandbox.read(FILE);
    sandbox.write(FILE, &text[..text.len() - 9]);
    analyze(&sandbox, &[]).assert_cause("stdout-noise");

    record_echo(&sandbox);
    analyze(&sandbox, &[])
        .assert_clean()
        .assert_verdict("accepted")
        .assert_says("start 2 of 2");
    let all = analyze(&sandbox, &["--all"]);
    assert_eq!(
        (
            &all.json["servers"][0]["verdict"],
            &all.json["servers"][1]["verdict"]
        ),
        (&json!("failed"), &json!("accepted"))
    );
}

#[test]
fn a_full_file_is_set_aside_and_the_new_one_can_be_judged_alone() {
    let sandbox = Sandbox::new();
    let mut client = StdioClient::start(
        &sandbox,
        &["--max-size", "1", "--payloads"],
        &[BINARY, "serve"],
    );
    client.connect();
    for id in 3..400 {
        client.send_each(&[call(id, json!({"text": "a word ".repeat(500)}))]);
    }
    client.send_each(&[echo()]);
    client.close();
    for name in [FILE, "tap.jsonl.1"] {
        assert!(
            (1..(1 << 20) + (1 << 17)).contains(&sandbox.read(name).len()),
            "{name}"
        );
    }
    analyze(&sandbox, &[])
        .assert_clean()
        .assert_verdict("accepted")
        .finding("recording-incomplete");
}

#[test]
fn a_full_file_is_set_aside_only_over_a_recording() {
    let sandbox = Sandbox::new();
    sandbox.write("tap.jsonl.1", "my notes");
    sandbox.write("tap.jsonl.2", "");
    let mut client = StdioClient::start(
        &sandbox,
        &["--max-size", "1", "--payloads"],
        &[BINARY, "serve"],
    );
    client.connect();
    for id in 3..600 {
        client.send_each(&[call(id, json!({"text": "a word ".repeat(500)}))]);
    }
    client.close();
    assert_eq!(
        [sandbox.read("tap.jsonl.1"), sandbox.read("tap.jsonl.2")],
        ["my notes", ""]
    );
    assert!(sandbox.read("tap.jsonl.3").starts_with("{\"mcptriage\":1"));
    assert!(!std::fs::exists(sandbox.path("tap.jsonl.4")).unwrap());
}

#[test]
fn a_file_that_gets_other_content_meanwhile_is_left_alone() {
    let sandbox = Sandbox::new();
    let mut client = StdioClient::start(&sandbox, &[], &[BINARY, "serve"]);
    client.connect().send_each(&[echo()]);
    eventually("the call to be recorded", || {
        sandbox.read(FILE).contains("tools/call")
    });
    // The lock keeps this from falling between the tap's look at the file and its write.
    let file = std::fs::File::open(sandbox.path(FILE)).unwrap();
    file.lock().unwrap();
    sandbox.write("draft", "my notes");
    std::fs::rename(sandbox.path("draft"), sandbox.path(FILE)).unwrap();
    file.unlock().unwrap();
    assert_eq!(
        client.send_each(&[echo()])["result"]["content"][0]["text"],
        MARKER
    );
    client.close();
    assert_eq!(sandbox.read(FILE), "my notes");
}

#[test]
fn a_tool_cannot_be_expected_of_a_recording_without_a_list() {
    let sandbox = Sandbox::new();
    let mut client = StdioClient::start(&sandbox, &[], &[BINARY, "serve"]);
    client.send_each(&[initialize(), initialized(), request(1, "ping", json!({}))]);
    client.close();
    assert_eq!(analyze(&sandbox, &[]).status, 0);
    let outcome = analyze(&sandbox, &["--expect-tool", "echo"]);
    assert!(
        outcome.status == 2 && outcome.stderr.contains("no list of tools"),
        "{outcome}"
    );
}
