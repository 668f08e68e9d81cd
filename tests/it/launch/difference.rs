//! Servers that work in the shell and fail under their client.

use serde_json::{Value, json};

use super::{die, server_after};
use crate::support::{Outcome, Sandbox};

/// Checks `entry` under a client that passes on few variables, and starts its servers in another
/// folder.
fn check_entry(sandbox: &Sandbox, entry: Value, flags: &[&str]) -> Outcome {
    let config = sandbox.write(
        "config.json",
        json!({"mcpServers": {"notes": entry}}).to_string(),
    );
    sandbox.check(&[&["--config", &config, "--client", "claude-desktop"], flags].concat())
}

fn busy_shell() -> Sandbox {
    (0..30).fold(Sandbox::new(), |sandbox, number| {
        sandbox.with_env(&format!("OTHER_{number}"), "1")
    })
}

/// A server that fails, without saying why, unless `test` holds.
fn needing(sandbox: &Sandbox, test: &str) -> Value {
    let script = server_after(sandbox, "inner", &format!("{test} || {}", die("no luck")));
    json!({"command": sandbox.program("outer", format!("#!/bin/sh\nexec '{script}'\n"))})
}

#[test]
fn the_variables_that_matter_are_found_and_proven() {
    let sandbox = busy_shell().with_env("A_DIR", "/a").with_env("Z_MODE", "z");
    let outcome = check_entry(
        &sandbox,
        needing(&sandbox, r#"[ "$A_DIR$Z_MODE" = /az ]"#),
        &[],
    );
    outcome
        .assert_cause("env-not-inherited")
        .assert_says("`A_DIR` and `Z_MODE`")
        .assert_proven("env-not-inherited");
    outcome.assert_hides("OTHER_");
}

#[test]
fn a_secret_is_tried_only_with_permission() {
    let secret = "k7q2".repeat(8);
    let sandbox = busy_shell().with_env("NOTES_TOKEN", &secret);
    let entry = needing(&sandbox, r#"[ -n "$NOTES_TOKEN" ]"#);
    let outcome = check_entry(&sandbox, entry.clone(), &[]);
    outcome
        .assert_cause("crashed-at-start")
        .assert_says("NOTES_TOKEN")
        .assert_hides(&secret);
    assert_eq!(outcome.starts(), 0);
    check_entry(&sandbox, entry, &["--share-env"])
        .assert_proven("env-not-inherited")
        .assert_hides(&secret);
}

#[test]
fn a_secret_that_the_server_names_is_not_passed_either() {
    let sandbox = Sandbox::new().with_env("NOTES_TOKEN", &"k7q2".repeat(8));
    let command = server_after(
        &sandbox,
        "server",
        &format!(
            r#"[ -n "$NOTES_TOKEN" ] || {}"#,
            die("NOTES_TOKEN is required")
        ),
    );
    let outcome = check_entry(&sandbox, json!({"command": command}), &[]);
    assert_eq!(outcome.assert_cause("env-not-inherited").starts(), 0);
}

#[test]
fn a_value_that_is_not_known_to_be_harmless_is_not_passed_either() {
    let sandbox = Sandbox::new().with_env("NOTES_DSN", "scott/walrus@localhost/xe");
    let entry = needing(&sandbox, r#"[ -n "$NOTES_DSN" ]"#);
    assert_eq!(
        check_entry(&sandbox, entry, &[])
            .assert_hides("walrus")
            .starts(),
        0
    );
}

#[test]
fn the_one_folder_of_the_path_is_found() {
    let sandbox = Sandbox::new();
    sandbox.program("bin/notes-helper", "#!/bin/sh\n");
    let mut entry = needing(&sandbox, "notes-helper 2>/dev/null");
    entry["env"] = json!({"PATH": "/usr/bin:/bin"});
    let outcome = check_entry(&sandbox, entry, &[]);
    outcome
        .assert_says(&format!("Put `{}` first", sandbox.path("bin")))
        .assert_proven("env-not-inherited");
}

#[test]
fn a_failure_that_does_not_repeat_blames_no_variable() {
    let sandbox = busy_shell();
    let flag = sandbox.path("started");
    let entry = needing(&sandbox, &format!("[ -e '{flag}' ] || ! : > '{flag}'"));
    check_entry(&sandbox, entry, &["--quick"])
        .assert_cause("crashed-at-start")
        .assert_says("nothing changed");
}

#[test]
fn a_failure_in_the_shell_too_stays_what_it_is() {
    let sandbox = busy_shell();
    check_entry(&sandbox, needing(&sandbox, "false"), &[]).assert_cause("crashed-at-start");
}

#[test]
fn a_relative_path_is_made_absolute() {
    let sandbox = Sandbox::new();
    let script = server_after(&sandbox, "tools/start.sh", "");
    for entry in [
        json!({"command": "sh", "args": ["tools/start.sh"]}),
        json!({"command": "./tools/start.sh"}),
    ] {
        check_entry(&sandbox, entry, &[])
            .assert_cause("wrong-cwd")
            .assert_says(&script)
            .assert_proven("wrong-cwd");
    }
}

#[test]
fn a_server_that_reads_its_working_directory_is_started_there() {
    let sandbox = Sandbox::new();
    sandbox.write("app/notes.db", "");
    let script = server_after(
        &sandbox,
        "app/start.sh",
        &format!("[ -f notes.db ] || {}", die("no luck")),
    );
    let outcome = check_entry(&sandbox, json!({"command": "sh", "args": [script]}), &[]);
    outcome
        .assert_cause("wrong-cwd")
        .assert_says("cd FOLDER")
        .assert_proven("wrong-cwd");
    sandbox
        .check(&["--", "sh", &script])
        .assert_says(&sandbox.path("app"))
        .assert_proven("wrong-cwd");
}
