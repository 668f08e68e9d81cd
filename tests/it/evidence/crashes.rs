use serde_json::json;

use super::{assert_points_at, check_entry, error};
use crate::support::{Outcome, Sandbox, check_puppet};

const CODE: &str = "crashed-at-start";

fn check_dying(sandbox: &Sandbox, words: &str) -> Outcome {
    let script = json!({"start": [{"stderr": words}, {"exit": 1}]});
    let args = [
        "/srv/notse",
        "--zone",
        "Europe/Lundon",
        "--mode",
        "fats",
        "/var/db/a.db",
    ];
    let outcome = check_entry(sandbox, script, &args, json!({"NOTES_LIMIT": "ten"}));
    outcome.assert_cause(CODE);
    outcome
}

#[test]
fn a_crash_that_names_a_setting_points_at_it() {
    for (words, culprit) in [
        (
            "Warning: Cannot access directory /srv/notse\nError: no folder is left",
            "notse",
        ),
        (
            "KeyError: 'No time zone found with key Europe/Lundon'",
            "Lundon",
        ),
        ("Error: mode \"fats\" is none of ours", "fats"),
        ("ValueError: NOTES_LIMIT takes a number", "NOTES_LIMIT"),
        (
            "Error: ENOENT: no such file or directory, stat '/srv/notse'",
            "notse",
        ),
        (
            "PermissionError: [Errno 13] Permission denied: '/var/db'",
            "a.db",
        ),
        ("OSError: [Errno 30] Read-only file system: '/var'", "a.db"),
        (
            "sqlite3.OperationalError: unable to open database file",
            "a.db",
        ),
    ] {
        let sandbox = Sandbox::new();
        let outcome = check_dying(&sandbox, words);
        assert_points_at(&sandbox, outcome.finding(CODE), culprit);
    }
}

#[test]
fn a_crash_that_names_none_gets_the_step_that_tells_the_causes_apart() {
    let outcome = check_dying(
        &Sandbox::new(),
        "Serving /srv/notse\nError: the index is corrupt",
    );
    outcome.assert_says("If it fails alike");
    assert!(outcome.finding(CODE)["location"].is_null(), "{outcome}");

    check_dying(
        &Sandbox::new(),
        "Please give the URL: that argument is required",
    )
    .assert_says("Add the argument");
}

#[test]
fn a_server_that_hangs_on_its_database_is_told_from_one_that_is_slow() {
    for words in [
        "Error: connect ECONNREFUSED 127.0.0.1:6390\n",
        "[Fatal] Connection: redis://localhost:6390\n[Fatal] Error: Max retries reached\n",
    ] {
        let script = json!({"start": [{"stderr": words}], "on": {"*": [{"ignore": true}]}});
        check_puppet(
            script,
            &["--timeout", "1", "--env", "CACHE=redis://localhost:6390"],
        )
        .assert_cause("no-response")
        .assert_says("the variable `CACHE`");
    }
}

#[test]
fn a_death_without_a_word_names_the_database_as_the_first_suspect() {
    let script = json!({"on": {"tools/list": [{"exit": 1}]}});
    check_puppet(script, &["--env", "MYSQL_HOST=127.0.0.1"])
        .assert_cause("tools-list-failed")
        .assert_says("First check that the database in the variable `MYSQL_HOST`");
}

#[test]
fn a_death_in_one_handshake_of_several_is_not_blamed_on_the_capabilities() {
    let last_reply =
        json!([{"error": {"code": -32601, "message": "Method not found"}}, {"exit": 1}]);
    let script = json!({"on": {"server/discover": last_reply, "tools/list": [{"exit": 1}]}});
    let outcome = check_puppet(script, &["--client", "claude-code"]);
    assert!(
        outcome.assert_cause("tools-list-failed").starts() > 2,
        "{outcome}"
    );
}

#[test]
fn a_tools_error_points_at_a_setting_only_if_it_names_one() {
    for (path, fix) in [
        ("/srv/notes", "the variable `NOTES`"),
        ("/srv/notes/a.md", "absolute path"),
    ] {
        let refusal = error(
            -32603,
            &format!("ENOENT: no such file or directory, open '{path}'"),
        );
        check_puppet(
            json!({"on": {"tools/call": refusal}}),
            &["--echo", "--env", "NOTES=/srv/notes"],
        )
        .assert_cause("tool-error")
        .assert_says(fix);
    }
}
