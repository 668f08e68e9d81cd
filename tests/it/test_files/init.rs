//! `test --init`.

use serde_json::json;

use super::{FILE, tool};
use crate::support::Sandbox;

#[test]
fn the_file_runs_as_it_is_and_nothing_was_called_to_write_it() {
    let mut tide = tool("get_tide", json!({}));
    tide["annotations"] = json!({"readOnlyHint": true});
    let resources = json!({"resources": [{"uri": "note://a: #b", "name": "a"}]});
    let contents = json!({"contents": [{"uri": "note://a: #b", "text": "a"}]});
    let script = json!({
        "capabilities": {"tools": {}, "resources": {}},
        "tools": [tide, tool("delete_note", json!({}))],
        "on": {
            "resources/list": [{"result": resources}],
            "resources/templates/list": [{"result": {"resourceTemplates": []}}],
            "resources/read": [{"result": contents}],
        },
    });
    let sandbox = Sandbox::new();
    let [program, _] = sandbox.puppet("puppet", script);
    sandbox.write("tests/.keep", "");
    let written = sandbox.run(&[
        "test",
        "--init",
        "tests/a.yaml",
        "--",
        &program,
        "puppet.json",
    ]);
    assert_eq!(written.status, 0, "{written}");
    assert!(written.sent("tools/call").is_empty() && written.sent("resources/read").is_empty());

    let outcome = sandbox.run(&[
        "test",
        "tests/a.yaml",
        "--format",
        "json",
        "--protocol",
        "2025-11-25",
    ]);
    assert_eq!(
        outcome.statuses(),
        ["passed", "skipped", "passed"],
        "{outcome}"
    );
    assert_eq!(outcome.sent("resources/read")[0]["uri"], "note://a: #b");
}

#[test]
fn a_secret_is_written_as_a_reference() {
    let sandbox = Sandbox::new().with_env("NOTES_TOKEN", "Zq81xLp0Vt93");
    let [program, script] = sandbox.puppet("puppet", json!({}));
    let options = [
        "--env",
        "NOTES_TOKEN",
        "--env",
        "DB_PASSWORD=Kd72mWq5",
        "--env",
        "LOG_LEVEL=debug",
    ];
    let command = ["--", &program, &script, "--api-key=Rr45nBv8Yy21", "${x}"];
    let outcome = sandbox.run(&[&["test", "--init", FILE], &options[..], &command].concat());
    let file = sandbox.read(FILE);
    for secret in ["Zq81", "Kd72", "Rr45"] {
        assert!(!file.contains(secret), "{file}");
        outcome.assert_hides(secret);
    }
    for wanted in [
        "${env:NOTES_TOKEN}",
        "${env:DB_PASSWORD}",
        "LOG_LEVEL: debug",
        "--api-key=${env:",
    ] {
        assert!(file.contains(wanted), "no {wanted} in {file}");
    }
    assert!(
        outcome.stdout.contains("DB_PASSWORD") && !outcome.stdout.contains("NOTES_TOKEN"),
        "{outcome}"
    );
}

#[test]
fn nothing_is_overwritten_and_a_broken_server_gives_no_file() {
    let sandbox = Sandbox::new();
    let outcome = sandbox.test(json!({}), "mine", &["--init"]);
    assert_eq!(
        (outcome.status, outcome.starts(), &*sandbox.read(FILE)),
        (2, 0, "mine")
    );

    let [program, script] = sandbox.puppet("puppet", json!({"start": [{"exit": 1}]}));
    assert_eq!(
        sandbox
            .run(&["test", "--init", "new.yaml", "--", &program, &script])
            .status,
        1
    );
    assert!(!sandbox.root.join("new.yaml").exists());
}
