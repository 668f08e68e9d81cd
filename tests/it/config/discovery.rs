//! Which files and entries are checked, and which wait for approval.

mod choosing;
#[cfg(target_os = "linux")]
mod question;

use serde_json::json;

use super::stage::*;
use crate::support::Outcome;

const SOUND: &str = r#""command": "notes""#;

fn codes_by_server(outcome: &Outcome) -> Vec<Vec<&str>> {
    let servers = outcome.json["servers"]
        .as_array()
        .unwrap_or_else(|| panic!("{outcome}"))
        .iter();
    let findings = servers.map(|server| {
        server["findings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["layer"] == "config")
    });
    findings
        .map(|findings| {
            findings
                .map(|finding| finding["code"].as_str().unwrap())
                .collect()
        })
        .collect()
}

#[test]
fn nothing_found_says_where_it_looked() {
    let sandbox = stage();
    sandbox.write(
        "home/.config/zed/settings.json",
        r#"{"theme": "dark", "lsp": {"a": {"command": "x"}}}"#,
    );
    sandbox.write("home/.cursor/mcp.json", "");
    let outcome = sandbox.check(&["--yes"]);
    assert_eq!(outcome.status, 2);
    for place in [
        "<home>/.codex/config.toml",
        "zed/settings.json (it has no servers)",
        ".vscode/mcp.json",
    ] {
        assert!(outcome.stderr.contains(place), "{outcome}");
    }
    assert!(
        !sandbox
            .check(&["--client", "codex"])
            .stderr
            .contains("Cursor")
    );
    assert!(
        sandbox
            .check(&["--config", "gone.json"])
            .stderr
            .contains(&sandbox.path("gone.json"))
    );
}

#[test]
fn a_users_entry_waits_for_approval() {
    let sandbox = stage();
    sandbox.write(
        "home/.cursor/mcp.json",
        config(
            CURSOR,
            r#""command": "notes", "env": {"KEY": "${env:NOTES_TOKEN}"}"#,
        ),
    );
    let outcome = sandbox.check(&["--trust-project"]);
    outcome
        .assert_cause("launch-not-approved")
        .assert_says("run: notes")
        .assert_says("NOTES_TOKEN")
        .assert_hides(&token());
    assert_eq!(outcome.starts(), 0);
    assert!(
        sandbox
            .check(&["--server", "note"])
            .stderr
            .contains("did you mean `notes`")
    );
    sandbox.check(&["--server", "notes"]).assert_quiet();
}

#[test]
fn a_projects_entry_waits_for_trust_even_in_a_trial() {
    for entry in [SOUND, r#""command": "notes -v""#] {
        let sandbox = stage();
        sandbox.write(CLAUDE, config(CLAUDE, entry));
        for flags in [&["--yes"][..], &["--server", "notes"], &["--yes", "--fix"]] {
            let outcome = sandbox.check(flags);
            assert!(
                outcome.stdout.contains("untrusted-project") && outcome.starts() == 0,
                "{outcome}"
            );
        }
        assert_eq!(sandbox.read(CLAUDE), config(CLAUDE, entry));
        sandbox
            .check(&["--yes", "--trust-project", "--fix"])
            .assert_quiet();
    }
}

#[test]
fn a_projects_url_is_untrusted_only_if_it_would_send_a_variable() {
    let sandbox = stage();
    let served = sandbox.serve(&[]);
    let entry = format!(r#""type": "http", "url": "{}""#, served.url);
    sandbox.write(CLAUDE, config(CLAUDE, &entry));
    sandbox.check(&["--yes"]).assert_quiet();
    sandbox.write(
        CLAUDE,
        config(
            CLAUDE,
            &format!(r#"{entry}, "headers": {{"X-Any": "${{NOTES_TOKEN}}"}}"#),
        ),
    );
    sandbox
        .check(&["--yes"])
        .assert_cause("untrusted-project")
        .assert_hides(&token());
}

#[test]
fn a_project_is_found_from_a_folder_inside_its_repository() {
    let sandbox = stage();
    sandbox.write(CURSOR, config(CURSOR, SOUND));
    sandbox.write("src/deep/file", "");
    let status = || {
        let mut command = sandbox.command();
        command
            .current_dir(sandbox.path("src/deep"))
            .args(["check", "--yes", "--trust-project"])
            .output()
            .unwrap()
            .status
            .code()
    };
    assert_eq!(status(), Some(2));
    sandbox.write(".git/HEAD", "");
    assert_eq!(status(), Some(0));
    assert_eq!(
        sandbox.journal("puppet")[0]["cwd"],
        sandbox.root.to_str().unwrap()
    );
}

#[test]
fn the_nearest_scope_shadows_the_others() {
    let sandbox = stage();
    let servers = |scope: &str| json!({ "notes": { "command": "notes", "args": [scope] } });
    let projects = json!({ sandbox.root.to_str().unwrap(): { "mcpServers": servers("local") } });
    sandbox.write(
        "home/.claude.json",
        json!({ "mcpServers": servers("user"), "projects": projects }).to_string(),
    );
    sandbox.write(
        CLAUDE,
        json!({ "mcpServers": servers("project") }).to_string(),
    );
    let outcome = sandbox.check(&["--yes"]);
    assert_eq!(
        codes_by_server(&outcome),
        [vec!["config-shadowed"], vec![], vec!["config-shadowed"]]
    );
    assert_eq!(outcome.status, 0);
    assert!(
        outcome
            .journal
            .iter()
            .filter_map(|entry| entry.get("env"))
            .all(|env| env["ARGUMENTS"] == "local")
    );

    let named = sandbox.check(&["--config", CLAUDE]);
    named
        .assert_passes_with("warning", "config-shadowed")
        .assert_says(".claude.json:1");
    assert_eq!(named.env()["ARGUMENTS"], "project");
}

#[test]
fn an_entry_that_is_switched_off_is_listed_and_not_started() {
    let cases = [
        vec![(CODEX, config(CODEX, "command = 'notes'\nenabled = false"))],
        vec![(
            CURSOR,
            config(CURSOR, r#""command": "notes", "disabled": true"#),
        )],
        vec![
            (CLAUDE, config(CLAUDE, SOUND)),
            (
                ".claude/settings.local.json",
                r#"{"disabledMcpjsonServers": ["notes"]}"#.into(),
            ),
        ],
        vec![
            (GEMINI, config(GEMINI, SOUND)),
            (
                "home/.gemini/mcp-server-enablement.json",
                r#"{"notes": {"enabled": false}}"#.into(),
            ),
        ],
    ];
    for files in cases {
        let sandbox = stage();
        for (file, text) in files.iter() {
            sandbox.write(file, text);
        }
        assert_eq!(
            sandbox
                .check(&["--yes", "--trust-project"])
                .assert_passes_with("note", "config-disabled")
                .starts(),
            0
        );
    }
}

#[test]
fn servers_in_a_file_that_the_client_never_reads_are_pointed_out() {
    let cases = [
        (
            ".claude/settings.json",
            config(CLAUDE, SOUND),
            "`.mcp.json`",
        ),
        (
            "home/.claude/mcp.json",
            config(CLAUDE, SOUND),
            "`~/.claude.json`",
        ),
        (
            ".vscode/settings.json",
            format!(r#"{{"mcp": {}}}"#, config(VSCODE, SOUND)),
            "`.vscode/mcp.json`",
        ),
    ];
    for (file, text, says) in cases {
        let sandbox = stage();
        sandbox
            .check_file(file, text)
            .assert_cause("config-not-read")
            .assert_says(says);
        sandbox.check(&["--yes"]).assert_cause("config-not-read");
    }
}

#[test]
fn every_one_of_many_servers_is_reported() {
    let servers: serde_json::Map<_, _> = (0..200)
        .map(|n| (format!("notes{n}"), json!({ "command": "notes" })))
        .collect();
    let sandbox = stage();
    sandbox.write(
        "home/.cursor/mcp.json",
        json!({ "mcpServers": servers }).to_string(),
    );
    assert_eq!(codes_by_server(&sandbox.check(&[""; 0])).len(), 200);
}

#[test]
fn the_clients_log_gives_its_real_path_and_its_last_failure() {
    let folder = if cfg!(target_os = "macos") {
        "home/Library/Logs/Claude"
    } else {
        "home/.config/Claude/logs"
    };
    let log = |path: &str| {
        let lines = [
            "[info] Initializing server...".to_owned(),
            format!(
                "[info] Using MCP server command: notes with args and path: {{\n  metadata: \
                 {{\n    args: [],\n    paths: [\n      '{path}',\n      [length]: 1\n    ]\n  \
                 }}\n}} %o"
            ),
            "[error] spawn notes ENOENT".to_owned(),
        ];
        lines
            .map(|line| format!("2026-12-30T10:00:00.000Z [notes] {line}\n"))
            .concat()
    };
    let sandbox = stage();
    sandbox.write(&format!("{folder}/mcp-server-notes.log"), log("/opt/none"));
    let outcome = sandbox.check_entry(DESKTOP, SOUND);
    assert_eq!(outcome.server()["layers"]["launch"], "failed", "{outcome}");
    outcome
        .assert_says("its PATH: /opt/none")
        .assert_says("spawn notes ENOENT");

    sandbox.write(
        &format!("{folder}/mcp-server-notes.log"),
        log(&sandbox.path("bin")),
    );
    sandbox
        .check_entry(DESKTOP, SOUND)
        .assert_passes_with("warning", "client-log")
        .assert_says("works now");
}
