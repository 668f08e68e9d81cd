//! `tap --wrap`.

use serde_json::{Value, json};

use super::client::*;
use crate::{
    support::{BINARY, Outcome, Sandbox},
    web::mock::{self, Mock},
};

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
        json!({"url": "http://127.0.0.1:7001/mcp?mcptriage-tap=https://mcp.vendor.test", "headers": {"X-Team": "a"}})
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

fn write_entry(sandbox: &Sandbox, notes: Value) {
    sandbox.write(CURSOR, json!({"mcpServers": {"notes": notes}}).to_string());
}

#[test]
fn each_wrapped_url_has_a_port_of_its_own() {
    let sandbox = Sandbox::new();
    let other = json!({"mcpServers": {"wiki": {"type": "http", "url": "http://127.0.0.1:1/mcp"}}});
    sandbox.write("home/.claude.json", other.to_string());
    write_entry(&sandbox, json!({"url": "http://127.0.0.1:2/mcp"}));
    let port_in = |file| {
        let text = sandbox.read(file);
        let (_, rest) = text.split_once("127.0.0.1:").unwrap();
        rest.split_once('/').unwrap().0.to_owned()
    };
    assert_eq!(wrap(&sandbox, &["wiki", "--yes"]).status, 0);
    let taken = port_in("home/.claude.json");
    for port in [&taken, "2"] {
        let refused = wrap(&sandbox, &["notes", "--listen", port, "--yes"]);
        assert!(
            refused.status == 2 && refused.stderr.contains("has port"),
            "{refused}"
        );
    }
    assert_eq!(wrap(&sandbox, &["notes", "--yes"]).status, 0);
    assert_ne!(port_in(CURSOR), taken);
    let again = wrap(&sandbox, &["notes", "--yes"]);
    assert!(again.stderr.contains("already"), "{again}");
}

#[test]
fn a_tap_serves_only_the_entries_of_its_own_server() {
    let sandbox = Sandbox::new();
    let server = Mock::start(mock::mcp);
    let tap = HttpClient::start(&sandbox, &server.url("/mcp"));
    let port = tap.url.port().unwrap().to_string();
    let check_wrapped = |url: &str| {
        let headers = json!({"Authorization": "Bearer Zq8vLm29XkPw77Ta"});
        write_entry(&sandbox, json!({"url": url, "headers": headers}));
        wrap(&sandbox, &["notes", "--listen", &port, "--yes"]);
        sandbox.check(&["notes", "--yes"])
    };
    check_wrapped("http://127.0.0.1:1/mcp")
        .assert_cause("tap-not-running")
        .assert_says("the tap of another server");
    assert!(server.asked().is_empty());

    check_wrapped(&server.url("/mcp?team=a")).assert_verdict("connected");
    let asked = server.asked();
    assert_eq!(asked[0].target, "/mcp?team=a");
    assert!(asked.iter().all(|it| !it.target.contains("mcptriage-tap")));

    drop(tap);
    check_wrapped(&server.url("/mcp"))
        .assert_cause("tap-not-running")
        .assert_says("mcptriage undo")
        .assert_says(&format!("--listen {port} {}", server.url("/mcp")));
}

#[test]
fn keys_and_placeholders_stay_in_the_url() {
    let cases = [
        (
            "http://127.0.0.1:1/mcp?key=Aq8vLm29XkPw77Ta",
            "http://127.0.0.1:7001/mcp?key=Aq8vLm29XkPw77Ta&",
        ),
        (
            "http://me:${env:KEY}@127.0.0.1:1/${env:KEY}/mcp",
            "http://me:${env:KEY}@127.0.0.1:7001/${env:KEY}/mcp?",
        ),
        ("${env:URL}", "http://127.0.0.1:7001/mcp?"),
    ];
    for (url, start) in cases {
        let sandbox = Sandbox::new()
            .with_env("KEY", "Aq8vLm29XkPw77Ta")
            .with_env("URL", "http://127.0.0.1:1/mcp?key=Aq8vLm29XkPw77Ta");
        write_entry(&sandbox, json!({"url": url}));
        let outcome = wrap(&sandbox, &["notes", "--listen", "7001", "--yes"]);
        outcome.assert_hides("Aq8vLm29XkPw77Ta");
        assert!(outcome.stderr.contains(".bak"), "{outcome}");
        let expected = format!("{start}mcptriage-tap=http://127.0.0.1:1");
        assert_eq!(entry(&sandbox)["url"], expected);
    }
}

#[test]
fn a_secret_path_is_not_copied_from_a_variable_into_the_file() {
    let url = "http://127.0.0.1:1/s/Aq8vLm29XkPw77TaZ3hT2mW9cR5yBn4K/mcp";
    let sandbox = Sandbox::new().with_env("URL", url);
    write_entry(&sandbox, json!({"url": "${env:URL}"}));
    let outcome = wrap(&sandbox, &["notes", "--yes"]);
    assert!(
        outcome.status == 2 && outcome.stderr.contains("secret"),
        "{outcome}"
    );
    assert_eq!(entry(&sandbox)["url"], "${env:URL}");
}

#[test]
fn a_wrapped_command_keeps_its_diagnosis_and_a_fix_keeps_the_tap() {
    let sandbox = Sandbox::new();
    let unmarked = sandbox.write("serve.sh", "#!/bin/sh\n");
    let cases = [
        ("nosuchnode".to_owned(), "command-not-found"),
        (unmarked, "command-not-executable"),
        (format!("{BINARY} serve"), "command-has-arguments"),
    ];
    for (command, code) in cases {
        write_entry(&sandbox, json!({"command": command}));
        let before = sandbox.check(&["notes", "--yes"]);
        assert_eq!(wrap(&sandbox, &["notes", "--yes"]).status, 0);
        let after = sandbox.check(&["notes", "--yes"]);
        after.assert_cause(code);
        assert_eq!(
            after.finding(code)["fix"]["proven"],
            before.finding(code)["fix"]["proven"]
        );
    }
    sandbox
        .check(&["notes", "--fix", "--yes"])
        .assert_verdict("connected");
    let args: Vec<String> = serde_json::from_value(entry(&sandbox)["args"].clone()).unwrap();
    assert_eq!(args[0], "tap");
    assert_eq!(args[args.len() - 3..], ["--", BINARY, "serve"]);
}

#[test]
fn a_tap_that_was_put_in_by_hand_names_the_missing_command() {
    let sandbox = Sandbox::new();
    let tap = sandbox.program("mcptriage", format!("#!/bin/sh\nexec '{BINARY}' \"$@\"\n"));
    let args = ["tap", "--record", &sandbox.path(FILE), "--", "nosuchnode"];
    write_entry(&sandbox, json!({"command": tap, "args": args}));
    sandbox
        .check(&["notes", "--yes"])
        .assert_cause("command-not-found")
        .assert_says("`nosuchnode`");
}

#[test]
fn the_tap_is_listed_and_its_own_failure_is_named() {
    let sandbox = Sandbox::new();
    write_entry(&sandbox, json!({"command": BINARY, "args": ["serve"]}));
    std::fs::create_dir(sandbox.path("gone")).unwrap();
    wrap(&sandbox, &["notes", "--record", "gone/tap.jsonl", "--yes"]);
    let listed = sandbox.run(&["list", "--format", "json"]);
    assert!(listed.stdout.contains(" tap --record "), "{listed}");
    std::fs::remove_dir_all(sandbox.path("gone")).unwrap();
    sandbox
        .check(&["notes", "--yes"])
        .assert_cause("crashed-at-start")
        .assert_says("the tap cannot record to");
}
