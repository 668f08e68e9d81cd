//! `list`, `check NAME`, and a command without `--`.

use serde_json::{Value, json};

use crate::config::stage::*;
use crate::support::{Outcome, Sandbox};

fn furnished() -> Sandbox {
    let sandbox = stage();
    let servers = json!({
        "redis": {"command": "notes", "args": ["--key", token()]},
        "io.example/kafka": {"command": "notes", "args": ["kafka"]},
        "far": {"url": format!("http://127.0.0.1:1/mcp?key={}", token())},
    });
    let cursor = format!("{:#}", json!({"mcpServers": servers}));
    sandbox.write("home/.cursor/mcp.json", cursor);
    let codex = "[mcp_servers.arxiv]\ncommand = 'notes'\nenabled = false\n";
    sandbox.write("home/.codex/config.toml", codex);
    sandbox
}

fn names(outcome: &Outcome) -> Vec<&str> {
    let servers = outcome.json["servers"].as_array().into_iter().flatten();
    servers.map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn the_list_has_each_entry_and_each_unread_file_and_starts_nothing() {
    let sandbox = furnished();
    sandbox.write(CLAUDE, "{\n\"mcpServers\": {,}}");
    let outcome = sandbox.run(&["list", "--format", "json"]);
    let row = |name: &str| -> Value {
        let mut servers = outcome.json["servers"].as_array().unwrap().iter();
        let it = servers.find(|it| it["name"] == name).unwrap();
        json!([
            it["client"],
            it["file"],
            it["line"],
            it["state"],
            it["command"]
        ])
    };
    assert_eq!(
        row("io.example/kafka"),
        json!([
            "cursor",
            "<home>/.cursor/mcp.json",
            10,
            "enabled",
            "notes kafka"
        ])
    );
    assert_eq!(
        row("arxiv"),
        json!(["codex", "<home>/.codex/config.toml", 1, "disabled", "notes"])
    );
    assert_eq!(outcome.json["unread"][0]["file"], sandbox.path(CLAUDE));

    let text = sandbox.run(&["list"]);
    for words in [
        "Cursor: <home>",
        "redis",
        "disabled",
        "Not read",
        "line 2: ",
    ] {
        assert!(text.stdout.contains(words), "{text}");
    }
    for outcome in [outcome, text] {
        outcome.assert_hides(&token());
        assert_eq!((outcome.status, outcome.starts()), (0, 0));
    }
}

#[test]
fn an_empty_list_is_no_error_and_a_missing_config_is() {
    let sandbox = Sandbox::new();
    let outcome = sandbox.run(&["list", "--format", "json"]);
    assert_eq!((outcome.status, &outcome.json["servers"]), (0, &json!([])));
    assert_eq!(sandbox.run(&["list", "--config", "absent.json"]).status, 2);
}

#[test]
fn names_choose_and_approve_their_entries_among_any_options() {
    let words = ["redis", "--timeout", "20", "io.example/kafka", "--quick"];
    let outcome = furnished().check(&words);
    assert_eq!(names(&outcome), ["redis", "io.example/kafka"], "{outcome}");
    assert_eq!(outcome.status, 0, "{outcome}");
}

#[test]
fn an_unknown_name_starts_nothing() {
    let cases: [(&[&str], &str); 7] = [
        (&["./kit.dxt"], "--config"),
        (&["redsi"], "did you mean `redis`?"),
        (&["redsi", "other"], "did you mean `redis`?"),
        (&["redis", "nowhere"], "`nowhere`"),
        (&["notes", "--yes"], "`notes`"),
        (&["notes", "redis"], "`notes`"),
        (&["./mcp.json"], "--config"),
    ];
    for (words, says) in cases {
        let outcome = furnished().check(words);
        assert!(outcome.stderr.contains(says), "{words:?}: {outcome}");
        assert_eq!((outcome.status, outcome.starts()), (2, 0), "{words:?}");
    }
}

#[test]
fn the_rest_of_a_credential_without_quotes_is_not_shown() {
    let secret = "Zq8vT3mK1xW7pR5n";
    for rest in [
        &[secret][..],
        &["Bearer", secret],
        &[secret, "http://localhost:1"],
    ] {
        let outcome = furnished().check(&[&["--header", "Authorization:"], rest].concat());
        assert_eq!(outcome.assert_hides(secret).status, 2, "{outcome}");
    }
}

#[test]
fn a_command_needs_no_dashes_if_it_has_an_argument_or_a_path() {
    let cases: [(&[&str], &str); 3] = [
        (&["notes", "-y", "package"], "-y package"),
        (&["notes", "--port", "80", "--quick"], "--port 80 --quick"),
        (&["bin/notes"], ""),
    ];
    for (words, arguments) in cases {
        let outcome = furnished().check(&[&["--quick"], words].concat());
        outcome.assert_verdict("connected");
        assert_eq!(outcome.env()["ARGUMENTS"], arguments);
    }
}

#[test]
fn the_list_takes_names() {
    let sandbox = furnished();
    let outcome = sandbox.run(&["list", "arxiv", "redis", "--format", "json"]);
    assert_eq!(names(&outcome), ["redis", "arxiv"], "{outcome}");
    let text = sandbox.run(&["list", "redis"]);
    assert!(text.stdout.contains("repeat this command"), "{text}");
    let unknown = sandbox.run(&["list", "redsi"]);
    assert!(unknown.status == 2 && unknown.stderr.contains("`redis`?"));
}
