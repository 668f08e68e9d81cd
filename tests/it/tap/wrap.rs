//! `tap --wrap`.

use serde_json::{Value, json};

use super::client::*;
use crate::support::{BINARY, Outcome, Sandbox};

const CURSOR: &str = "home/.cursor/mcp.json";

fn wrap(sandbox: &Sandbox, words: &[&str]) -> Outcome {
    sandbox.run(&[&["tap", "--wrap"], words].concat())
}

fn entry(sandbox: &Sandbox) -> Value {
    let config: Value = serde_json::from_str(&sandbox.read(CURSOR)).unwrap();
    config["mcpServers"]["notes"].clone()
}

#[test]
fn the_wrapped_entry_records_and_undo_takes_the_tap_out() {
    let sandbox = Sandbox::new();
    let key = format!("key{}", "7hT2mW9c".repeat(3));
    let notes = json!({"command": BINARY, "args": ["serve"], "env": {"API_KEY": key}});
    let config = format!("{:#}", json!({"mcpServers": {"notes": notes}}));
    sandbox.write(CURSOR, &config);

    let unapproved = wrap(&sandbox, &["notes"]);
    assert!(unapproved.stderr.contains("\n+ "), "{unapproved}");
    assert_eq!(
        (unapproved.status, sandbox.read(CURSOR)),
        (3, config.clone())
    );

    let outcome = wrap(&sandbox, &["notes", "--yes"]);
    outcome.assert_hides(&key);
    assert!(outcome.stderr.contains("mcptriage analyze"), "{outcome}");
    let wrapped = entry(&sandbox);
    assert_eq!(wrapped["env"], notes["env"]);
    let args: Vec<String> = serde_json::from_value(wrapped["args"].clone()).unwrap();
    assert!(args[2].starts_with(&sandbox.path("home")), "{args:?}");
    let program = wrapped["command"].as_str().unwrap();
    let mut client = StdioClient::of(std::process::Command::new(program).args(&args));
    client.connect().send_each(&[echo()]);
    client.close();
    let analysis = sandbox.run(&["analyze", "--format", "json", &args[2]]);
    analysis.assert_verdict("accepted");

    let recorded = std::fs::read(&args[2]).unwrap();
    sandbox.check(&["notes"]).assert_verdict("connected");
    assert!(std::fs::read(&args[2]).unwrap() == recorded);

    let again = wrap(&sandbox, &["notes", "--yes"]);
    assert!(
        again.status == 2 && again.stderr.contains("already"),
        "{again}"
    );
    assert_eq!(sandbox.run(&["undo"]).status, 0);
    assert_eq!(sandbox.read(CURSOR), config);
}

#[test]
fn a_url_is_pointed_at_the_tap_that_the_user_is_told_to_run() {
    let sandbox = Sandbox::new();
    let notes = json!({"url": "https://mcp.vendor.test/mcp", "headers": {"X-Team": "a"}});
    sandbox.write(CURSOR, json!({"mcpServers": {"notes": notes}}).to_string());
    let outcome = wrap(&sandbox, &["notes", "--listen", "7001", "--yes"]);
    assert_eq!(
        entry(&sandbox),
        json!({"url": "http://127.0.0.1:7001/mcp", "headers": {"X-Team": "a"}})
    );
    let listen = "--listen 7001 https://mcp.vendor.test/mcp";
    assert!(outcome.stderr.contains(listen), "{outcome}");
}

#[test]
fn nothing_is_written_for_an_unclear_name_or_a_recording_with_no_place() {
    let sandbox = Sandbox::new();
    let config = json!({"mcpServers": {"notes": {"command": "notes"}}}).to_string();
    sandbox.write(CURSOR, &config);
    sandbox.write("home/.claude.json", &config);
    let cases = [
        ("notes", "--client"),
        ("noets", "did you mean `notes`"),
        (
            "notes --client cursor --record absent/tap.jsonl",
            "cannot record",
        ),
        (
            "notes --client cursor --record home/.cursor/mcp.json",
            "cannot record",
        ),
    ];
    for (line, says) in cases {
        let words: Vec<_> = line.split(' ').chain(["--yes"]).collect();
        let outcome = wrap(&sandbox, &words);
        assert!(
            outcome.status == 2 && outcome.stderr.contains(says),
            "{outcome}"
        );
        assert_eq!(sandbox.read(CURSOR), config);
    }
}
