//! Which of a client's files count in a folder, and how they add up.

use serde_json::json;

use super::stage::{CLAUDE, CODEX, GEMINI, OPENCODE, VSCODE, config, stage};
use crate::support::{Outcome, Sandbox};

const OWN_CODEX: &str = "home/.codex/config.toml";
const OWN_GEMINI: &str = "home/.gemini/settings.json";
const TRUSTED_FOLDERS: &str = "home/.gemini/trustedFolders.json";
const PLAIN: &str = r#""command": "notes""#;
const LOCAL: &str = r#""type": "local", "command": ["notes"]"#;
const APPROVED: &[&str] = &["--quick", "--yes", "--trust-project"];

fn folder(sandbox: &Sandbox) -> String {
    sandbox.path("").trim_end_matches('/').to_owned()
}

fn codex_trust(folder: &str, level: &str) -> String {
    format!("[projects.'{folder}']\ntrust_level = '{level}'\n")
}

/// The verdicts of a check that is run in `sub`, and the folder of the server's latest start.
fn check_below(sandbox: &Sandbox) -> (serde_json::Value, Option<String>) {
    sandbox.write("sub/file", "");
    let mut command = sandbox.command();
    command.current_dir(sandbox.path("sub"));
    let output = command
        .args(["check", "--format", "json"])
        .args(APPROVED)
        .output()
        .unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let starts = sandbox.journal("puppet").into_iter();
    let cwd = starts
        .filter_map(|entry| Some(entry["cwd"].as_str()?.to_owned()))
        .next_back();
    (report["servers"][0]["verdict"].clone(), cwd)
}

#[test]
fn codex_loads_a_project_only_once_it_is_trusted() {
    let check = |trust: fn(&str) -> String| -> Outcome {
        let sandbox = stage();
        sandbox.write(OWN_CODEX, trust(&folder(&sandbox)));
        sandbox.write(CODEX, config(CODEX, "command = 'notes'"));
        sandbox.check(APPROVED)
    };
    check(|folder| codex_trust(folder, "trusted")).assert_quiet();
    check(|_| String::new())
        .assert_cause("folder-not-trusted")
        .assert_says("trust_level");
    check(|folder| codex_trust(folder, "untrusted")).assert_says("as not trusted");
    check(|_| codex_trust("/", "trusted")).assert_cause("folder-not-trusted");
}

#[test]
fn a_worktree_is_trusted_with_its_repository() {
    let sandbox = stage();
    sandbox.write("main/.git/worktrees/one/HEAD", "");
    sandbox.write(".git", "gitdir: main/.git/worktrees/one\n");
    sandbox.write(OWN_CODEX, codex_trust(&sandbox.path("main"), "trusted"));
    sandbox.write(CODEX, config(CODEX, "command = 'notes'"));
    sandbox.check(APPROVED).assert_quiet();
}

#[test]
fn an_untrusted_project_neither_changes_nor_spoils_the_users_servers() {
    for text in ["[mcp_servers.other]\ncommand = 1\n", "[mcp_servers"] {
        let sandbox = stage();
        let own = sandbox.write(OWN_CODEX, config(CODEX, "command = 'notes'"));
        sandbox.write(CODEX, text);
        sandbox.check(&["--quick", "--config", &own]).assert_quiet();
    }
}

#[test]
fn gemini_cli_withholds_the_users_own_servers_in_a_folder_that_it_does_not_trust() {
    let check = |level: &str, key: &str| {
        let sandbox = stage();
        sandbox.write(OWN_GEMINI, config(GEMINI, PLAIN));
        sandbox.write(
            TRUSTED_FOLDERS,
            json!({sandbox.path(key): level}).to_string(),
        );
        sandbox.check(APPROVED)
    };
    check("TRUST_FOLDER", "").assert_quiet();
    check("TRUST_PARENT", "sibling").assert_quiet();
    check("DO_NOT_TRUST", "").assert_cause("folder-not-trusted");
    check("TRUST_FOLDER", "elsewhere").assert_passes_with("warning", "folder-not-trusted");
}

#[test]
fn a_variable_or_the_users_setting_decides_gemini_clis_trust() {
    let check = |sandbox: Sandbox| {
        sandbox.write(GEMINI, config(GEMINI, PLAIN));
        sandbox.check(APPROVED)
    };
    check(stage()).assert_cause("folder-not-trusted");
    check(stage().with_env("GEMINI_CLI_TRUST_WORKSPACE", "true")).assert_quiet();
    check(stage().with_env("GEMINI_RESTRICTED_MODE", "true"))
        .assert_says("Unset `GEMINI_RESTRICTED_MODE`");
    let sandbox = stage();
    sandbox.write(
        OWN_GEMINI,
        r#"{"security": {"folderTrust": {"enabled": false}}}"#,
    );
    check(sandbox).assert_quiet();
}

fn with_codex_override(own: &str, project: &str) -> Sandbox {
    let sandbox = stage();
    let trust = codex_trust(&folder(&sandbox), "trusted");
    sandbox.write(OWN_CODEX, trust + &config(CODEX, own));
    sandbox.write(CODEX, config(CODEX, project));
    sandbox
}

#[test]
fn codex_merges_fields_and_what_a_project_adds_needs_approval() {
    let sandbox = with_codex_override(
        "command = 'notes'\nenv = { A = 'own', B = 'own' }",
        "env = { B = 'project' }",
    );
    sandbox.check(&["--yes"]).assert_cause("untrusted-project");
    let outcome = sandbox.check(APPROVED);
    outcome.assert_quiet();
    assert_eq!(
        (&outcome.env()["A"], &outcome.env()["B"]),
        (&json!("own"), &json!("project"))
    );
    assert_eq!(outcome.starts(), 1);
}

#[test]
fn entries_that_merge_into_a_command_with_a_url_are_refused() {
    with_codex_override("command = 'notes'", "url = 'http://127.0.0.1:9/mcp'")
        .check(APPROVED)
        .assert_cause("config-entry-shape");
}

#[test]
fn a_projects_switch_decides_for_the_users_entry() {
    for (enabled, starts) in [(true, 1), (false, 0)] {
        let sandbox = stage();
        let own = format!(r#"{LOCAL}, "enabled": {}"#, !enabled);
        sandbox.write("home/.config/opencode/config.json", config(OPENCODE, &own));
        sandbox.write(
            OPENCODE,
            config(OPENCODE, &format!(r#""enabled": {enabled}"#)),
        );
        let outcome = sandbox.check(&["--quick", "--yes"]);
        assert_eq!((outcome.status, outcome.starts()), (0, starts), "{outcome}");
    }
}

#[test]
fn a_file_above_the_current_folder_counts_as_far_as_its_client_looks() {
    for (file, entry, in_repository, verdict) in [
        (CLAUDE, PLAIN, false, "connected"),
        (OPENCODE, LOCAL, false, "connected"),
        (GEMINI, PLAIN, true, "skipped"),
    ] {
        let sandbox = stage().with_env("GEMINI_CLI_TRUST_WORKSPACE", "true");
        sandbox.write(file, config(file, entry));
        if in_repository {
            sandbox.write(".git/HEAD", "");
        }
        let started_in = (verdict == "connected").then(|| sandbox.path("sub"));
        assert_eq!(
            check_below(&sandbox),
            (json!(verdict), started_in),
            "{file}"
        );
    }
}

#[test]
fn opencode_stops_at_the_root_of_a_repository_and_claude_code_does_not() {
    for (file, entry, verdict) in [
        (CLAUDE, PLAIN, json!("connected")),
        (OPENCODE, LOCAL, json!(null)),
    ] {
        let sandbox = stage();
        sandbox.write(file, config(file, entry));
        sandbox.write("sub/.git/HEAD", "");
        assert_eq!(check_below(&sandbox).0, verdict, "{file}");
    }
}

#[test]
fn a_rejection_of_a_projects_server_leaves_the_users_of_that_name_alone() {
    for (file, verdict) in [(CLAUDE, "skipped"), ("home/.claude.json", "connected")] {
        let sandbox = stage();
        sandbox.write(file, config(CLAUDE, PLAIN));
        sandbox.write(
            ".claude/settings.local.json",
            r#"{"disabledMcpjsonServers": ["notes"]}"#,
        );
        sandbox.check(APPROVED).assert_verdict(verdict);
    }
}

#[test]
fn variables_from_a_clients_own_files_reach_the_server() {
    let sandbox = stage();
    sandbox.write(
        "home/.claude/settings.json",
        r#"{"env": {"NOTES_DIR": "/settings"}}"#,
    );
    let outcome = sandbox.check_entry(
        CLAUDE,
        &format!(r#"{PLAIN}, "env": {{"A": "${{NOTES_DIR}}"}}"#),
    );
    assert_eq!(outcome.assert_quiet().env()["A"], "/settings");

    let sandbox = stage();
    sandbox.write("home/.codex/.env", "MODE=file\n");
    let outcome = sandbox.check_entry(CODEX, "command = 'notes'\nenv_vars = ['MODE']");
    assert_eq!(outcome.assert_quiet().env()["MODE"], "file");
}

#[test]
fn a_projects_dotenv_reaches_the_users_servers_only_if_the_project_is_trusted() {
    let sandbox = stage();
    sandbox.write(OWN_GEMINI, config(GEMINI, PLAIN));
    sandbox.write(".env", "MODE=file\nNOTES_DIR=/file\nOTHER_TOKEN=1\n");
    assert_eq!(sandbox.check(&["--quick", "--yes"]).env().get("MODE"), None);
    let outcome = sandbox.check(APPROVED);
    assert_eq!(outcome.env()["MODE"], "file");
    assert_eq!(outcome.env()["NOTES_DIR"], "/srv/notes");
    assert_eq!(outcome.env().get("OTHER_TOKEN"), None);
}

#[test]
fn claude_codes_project_settings_reach_a_server_and_fill_no_placeholder() {
    let sandbox = stage();
    sandbox.write(
        ".claude/settings.local.json",
        r#"{"env": {"MODE": "local"}}"#,
    );
    let outcome = sandbox.check_entry(CLAUDE, &format!(r#"{PLAIN}, "env": {{"A": "${{MODE}}"}}"#));
    outcome.assert_passes_with("warning", "variable-unset");
    assert_eq!(outcome.env()["MODE"], "local");
}

#[test]
fn a_projects_server_that_claude_code_has_yet_to_be_allowed_gets_a_note() {
    let check = |settings: serde_json::Value| {
        let sandbox = stage();
        sandbox.write(
            "home/.claude.json",
            json!({"projects": {folder(&sandbox): {}}}).to_string(),
        );
        sandbox.write(".claude/settings.local.json", settings.to_string());
        sandbox.check_entry(CLAUDE, PLAIN)
    };
    check(json!({})).assert_passes_with("note", "approval-pending");
    check(json!({"enabledMcpjsonServers": ["notes"]})).assert_quiet();
    check(json!({"enableAllProjectMcpServers": true})).assert_quiet();
}

#[test]
fn each_client_takes_its_proxy_from_its_own_variables() {
    let closed = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let check = |file: &str, settings: &str| {
        let sandbox = stage().with_env("HTTPS_PROXY", &format!("http://{closed}"));
        let served = sandbox.serve(&[]);
        sandbox.write("home/.claude/settings.json", settings);
        sandbox.check_entry(file, &format!(r#""type": "http", "url": "{}""#, served.url))
    };
    check(CLAUDE, "{}").assert_cause("loopback-proxied");
    check(CLAUDE, r#"{"env": {"NO_PROXY": "127.0.0.1"}}"#).assert_verdict("connected");
    check(VSCODE, "{}").assert_verdict("connected");
}

#[test]
fn claude_code_keeps_a_worktrees_servers_under_the_main_one() {
    for (key, verdict) in [("main", "connected"), ("", "skipped")] {
        let sandbox = stage();
        sandbox.write(
            ".git",
            format!("gitdir: {}\n", sandbox.path("main/.git/worktrees/one")),
        );
        let project = json!({"mcpServers": {"notes": {"command": "notes"}}});
        sandbox.write(
            "home/.claude.json",
            json!({"projects": {sandbox.path(key): project}}).to_string(),
        );
        sandbox.check(APPROVED).assert_verdict(verdict);
    }
}
