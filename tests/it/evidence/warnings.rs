use serde_json::{Value, json};

use super::{assert_points_at, check_entry};
use crate::support::{Outcome, Sandbox};

const CODE: &str = "setting-complaint";

fn check_logging(sandbox: &Sandbox, actions: Value) -> Outcome {
    let args = [
        "/srv/notes",
        "/srv/notes-old/",
        "--exclude",
        "node_modules",
        "--colour=auto",
    ];
    let env = json!({"SEARCH_URL": "http://localhost:9200", "NOTES_TOKEN": "k3Jq9ZpLw82mXv7T"});
    check_entry(sandbox, json!({"start": actions}), &args, env)
}

#[test]
fn a_complaint_about_the_entry_points_at_its_line() {
    for (line, culprit) in [
        (
            "Warning: Cannot access directory /srv/notes-old, skipping",
            "notes-old",
        ),
        ("WARN ignoring option --colour", "--colour"),
        (
            r#"{"level":"warn","msg":"dial tcp 127.0.0.1:9200: connection refused"}"#,
            "SEARCH_URL",
        ),
        (
            "ERROR invalid value for SEARCH_URL, using /srv/notes-old",
            "SEARCH_URL",
        ),
        ("Could not list projects: 401 Unauthorized", "NOTES_TOKEN"),
    ] {
        let sandbox = Sandbox::new();
        let outcome = check_logging(&sandbox, json!([{"stderr": format!("{line}\n")}]));
        outcome
            .assert_verdict("connected")
            .assert_hides("k3Jq9ZpLw82mXv7T");
        assert_eq!(outcome.finding(CODE)["severity"], "warning");
        assert_points_at(&sandbox, outcome.finding(CODE), culprit);
    }
}

#[test]
fn a_database_that_the_server_has_given_up_on_is_an_error() {
    let refused = "could not connect to localhost:5432";
    for (line, verdict) in [
        (format!("ERROR {refused}"), "failed"),
        (format!("ERROR {refused}, retrying"), "connected"),
        (format!("WARN {refused}"), "connected"),
        (
            format!("ERROR {refused}\nPostgres MCP server ready"),
            "failed",
        ),
        (format!("pool ready\nERROR {refused}"), "failed"),
        ("ERROR cannot connect to the database".to_owned(), "failed"),
        (
            "PSQLException: Connection to localhost:5432 refused.".to_owned(),
            "failed",
        ),
        (
            "AggregateError:\n    at a (a.js:1:1) {\n    Error: connect ECONNREFUSED ::1:5432"
                .to_owned(),
            "connected",
        ),
    ] {
        let script = json!({"start": [{"stderr": line}]});
        let env = json!({"NOTES_URL": "postgres://localhost/notes"});
        let outcome = check_entry(&Sandbox::new(), script, &[], env);
        outcome.assert_verdict(verdict).assert_says("`NOTES_URL`");
    }
}

#[test]
fn a_fault_that_is_mended_or_is_another_services_is_no_complaint() {
    for log in [
        "ERROR could not connect to localhost:5432\nINFO pool ready",
        "WARN connect ECONNREFUSED 127.0.0.1:5432, retrying\nConnected to the database",
        "WARN file not found: /srv/notes.json\nINFO created /srv/notes.json",
        "ERROR cannot connect to the vector database at localhost:6333",
        "WARNING: READ_ONLY is on, so notes cannot be written",
    ] {
        let script = json!({"start": [{"stderr": log}]});
        let env = json!({"NOTES_URL": "postgres://localhost/notes", "READ_ONLY": "1"});
        let outcome = check_entry(&Sandbox::new(), script, &["/srv/notes.json"], env);
        assert!(!outcome.codes().contains(&CODE), "{outcome}");
    }
}

#[test]
fn a_variable_that_is_missed_is_named() {
    let actions = json!([{"stderr": "Warning: NOTES_REGION is not set\n"}]);
    check_logging(&Sandbox::new(), actions).assert_says("Set `NOTES_REGION`");
}

#[test]
fn a_log_message_counts_as_stderr_does() {
    let params = json!({"level": "warning", "data": "/srv/notes does not exist"});
    let message = json!({"jsonrpc": "2.0", "method": "notifications/message", "params": params});
    let outcome = check_logging(&Sandbox::new(), json!([{"stdout": format!("{message}\n")}]));
    outcome.assert_says("log message: warning: /srv/notes does not exist");
}

#[test]
fn the_chatter_of_a_healthy_server_is_no_complaint() {
    let chatter = [
        "Serving /srv/notes",
        "Roots are not supported by this client, using allowed directories: [ '/srv/notes' ]",
        "Indexed /srv/notes: 120 files, 0 failed",
        "Scanned /srv/notes failed=0",
        "Ignoring node_modules",
        "Warning: cannot parse /srv/notes/draft.md",
        "Warning: /srv/notes does not exist, creating it",
        "INFO no index in /srv/notes, cache not found",
        "Warning: NOTES_THEME is not set, using the default",
        "To get more detail, set the NOTES_DEBUG variable",
        "WARN update check failed: getaddrinfo ENOTFOUND registry.example",
        "(node:42) [DEP0040] DeprecationWarning: The `punycode` module is deprecated.",
        "Traceback (most recent call last):\n  File \"a.py\", line 2\n    fail(\"invalid SEARCH_URL\")",
    ];
    let outcome = check_logging(&Sandbox::new(), json!([{"stderr": chatter.join("\n")}]));
    assert!(
        !outcome.assert_verdict("connected").codes().contains(&CODE),
        "{outcome}"
    );
}
