//! Where reports go, and what fails a run.

use serde_json::json;

use super::report;
use crate::support::{Sandbox, check_puppet};

#[test]
fn one_run_writes_several_formats() {
    let sandbox = Sandbox::new();
    let outcome = report(
        &sandbox,
        "junit=a.xml",
        json!({}),
        &["--format", "html=b", "--format", "json=c"],
    );
    assert!(
        outcome.stdout.contains("connected:") && outcome.starts() == 2,
        "{outcome}"
    );
    for (file, start) in [("a.xml", "<?xml"), ("b", "<!doctype html>"), ("c", "{")] {
        assert!(sandbox.read(file).starts_with(start), "{file}");
    }
}

#[test]
fn a_files_ending_chooses_its_format_unless_one_is_given() {
    let sandbox = Sandbox::new();
    let [program, script] = sandbox.puppet("puppet", json!({}));
    assert_eq!(
        sandbox
            .run(&["check", "--output", "a.md", "--", &program, &script])
            .stdout,
        ""
    );
    assert!(sandbox.read("a.md").starts_with("## MCP server"));
    report(&sandbox, "json", json!({}), &["--output", "a.md"]);
    assert!(sandbox.read("a.md").starts_with('{'));
}

#[test]
fn bad_options_are_refused_before_anything_starts() {
    for (flags, says) in [
        (&["--format", "yaml"][..], "the formats are"),
        (&["--format", "html"], "only one format"),
        (&["--format", "html=a", "--output", "a"], "two reports"),
        (&["--output", "missing/a.json"], "its folder does not exist"),
        (&["--ignore", "stdout-nois"], "did you mean `stdout-noise`"),
        (&["--baseline", "absent.json"], "cannot use absent.json"),
        (&["--baseline", "puppet.json"], "not a JSON report"),
        (
            &["--baseline", "puppet.json", "--output", "./puppet.json"],
            "would overwrite",
        ),
    ] {
        let outcome = check_puppet(json!({}), flags);
        assert!(
            outcome.status == 2 && outcome.stderr.contains(says) && outcome.starts() == 0,
            "{flags:?}: {outcome}"
        );
    }
}

#[test]
fn a_report_never_replaces_the_config() {
    let sandbox = Sandbox::new();
    for text in [
        r#"{"mcpServers": {"a": {"command": "absent"}}}"#,
        "{ broken",
    ] {
        sandbox.write("mcp.json", text);
        assert_eq!(
            sandbox
                .check(&["--config", "mcp.json", "--output", "mcp.json"])
                .status,
            2
        );
        assert_eq!(sandbox.read("mcp.json"), text);
    }
}

#[test]
fn a_warning_fails_the_run_only_if_denied_and_not_ignored() {
    let warns = json!({"start": [{"stderr": "signed in as ann@example.org\n"}]});
    for (flags, status) in [
        (&[][..], 0),
        (&["--deny-warnings"], 1),
        (&["--deny-warnings", "--ignore", "personal-data-in-logs"], 0),
    ] {
        let outcome = report(&Sandbox::new(), "junit", warns.clone(), flags);
        assert_eq!(
            (outcome.status, outcome.stdout.contains("<failure")),
            (status, status == 1),
            "{flags:?}: {outcome}"
        );
    }
}

#[test]
fn an_option_that_could_have_no_effect_is_refused() {
    let sandbox = Sandbox::new();
    let entries = json!({
        "on": {"command": "notes"},
        "off": {"command": "notes", "disabled": true},
        "web": {"url": "http://localhost:1"},
    });
    sandbox.write(
        "cline_mcp_settings.json",
        json!({"mcpServers": entries}).to_string(),
    );
    for (line, says) in [
        (
            "check --echo --expect-text a -- notes",
            "cannot be used with",
        ),
        (
            "check --config cline_mcp_settings.json --server on --header A:b",
            "are for a URL",
        ),
        (
            "check --config cline_mcp_settings.json --server web --env A=b",
            "are for a command",
        ),
        (
            "conform --config cline_mcp_settings.json --server off",
            "switched off",
        ),
    ] {
        let outcome = sandbox.run(&line.split(' ').collect::<Vec<_>>());
        assert!(
            outcome.status == 2 && outcome.stderr.contains(says),
            "{line}: {outcome}"
        );
    }
}
