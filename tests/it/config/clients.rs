//! Each client, from a config in its usual place, written the way that its documentation writes
//! one.

use super::stage::*;
use crate::support::{Outcome, Sandbox};

fn discovered(sandbox: &Sandbox, file: &str, text: &str) -> Outcome {
    sandbox.write(file, text);
    let outcome = sandbox.check(&["--yes", "--trust-project"]);
    assert_eq!(
        outcome.json["servers"].as_array().map(Vec::len),
        Some(1),
        "{outcome}"
    );
    outcome.assert_quiet().assert_hides(&token());
    outcome
}

#[test]
fn claude_desktop_gives_few_variables_and_starts_in_the_root() {
    let folder = if cfg!(target_os = "macos") {
        "Library/Application Support"
    } else {
        ".config"
    };
    let text = r#"{"mcpServers": {"my notes": {"command": "notes", "args": ["-y", "/data"], "env": {"MODE": "a"}}}}"#;
    let outcome = discovered(&stage(), &format!("home/{folder}/Claude/{DESKTOP}"), text);
    assert_eq!(
        [
            &outcome.env()["MODE"],
            &outcome.env()["ARGUMENTS"],
            &outcome.start()["cwd"]
        ],
        ["a", "-y /data", "/"]
    );
    assert!(outcome.env()["NOTES_DIR"].is_null());
    assert_eq!(outcome.methods()[0], "initialize");
    outcome.assert_passes_with("note", "launch-approximate");
}

#[test]
fn claude_code_expands_variables_and_probes() {
    let sandbox = stage().with_env("OTEL_SERVICE_NAME", "x");
    let entry = r#""type": "stdio", "command": "${RUNNER:-notes}", "args": ["${NOTES_DIR}/a"], "env": {"KEY": "${NOTES_TOKEN}"}"#;
    let outcome = discovered(&sandbox, CLAUDE, &config(CLAUDE, entry));
    let env = outcome.env();
    assert_eq!(
        [&env["ARGUMENTS"], &env["KEY"], &env["CLAUDECODE"]],
        ["/srv/notes/a", &token(), "1"]
    );
    assert!(env["OTEL_SERVICE_NAME"].is_null());
    assert_eq!(outcome.methods()[0], "server/discover");
    assert!(!outcome.codes().contains(&"launch-approximate"));
}

#[test]
fn cursor_reads_an_env_file_and_its_own_variables() {
    let sandbox = stage();
    sandbox.write(
        ".env",
        "# remark\r\nTITLE=My notes\r\nexport QUOTED=\"a # b\"\r\n",
    );
    let entry = r#""command": "notes", "args": ["${workspaceFolder}${/}x"], "env": {"DIR": "${env:NOTES_DIR}"}, "envFile": ".env""#;
    let outcome = discovered(&sandbox, CURSOR, &config(CURSOR, entry));
    let env = outcome.env();
    assert_eq!(
        [
            &env["ARGUMENTS"],
            &env["DIR"],
            &env["TITLE"],
            &env["QUOTED"]
        ],
        [&sandbox.path("x"), "/srv/notes", "My notes", "a # b"]
    );
}

#[test]
fn vscode_takes_comments_inputs_numbers_and_null() {
    let sandbox = stage();
    let text = r#"{
      // Asked for at the first start.
      "inputs": [{"type": "promptString", "id": "mode", "default": "fast"}],
      "servers": {"notes": {"type": "stdio", "command": "notes", "args": ["~/a", "${input:mode}"], "cwd": "home",
        "env": {"PORT": 80, "NOTES_DIR": null, "PATH": "/extra"},},},
    }"#;
    let outcome = discovered(&sandbox, VSCODE, text);
    let env = outcome.env();
    assert_eq!(
        [&env["ARGUMENTS"], &env["PORT"]],
        [&format!("{} fast", sandbox.path("home/a")), "80"]
    );
    assert_eq!(env["PATH"], format!("{}:/extra", sandbox.env["PATH"]));
    assert_eq!(outcome.start()["cwd"], sandbox.path("home"));
    assert!(env["NOTES_DIR"].is_null());
}

#[test]
fn codex_forwards_only_the_variables_that_are_listed() {
    let entry = "command = \"notes\"\nenv_vars = [\"NOTES_TOKEN\"]\nstartup_timeout_sec = \
                 45\n\n[mcp_servers.notes.env]\nMODE = 'a'";
    let outcome = discovered(&stage(), "home/.codex/config.toml", &config(CODEX, entry));
    assert_eq!(
        [&outcome.env()["NOTES_TOKEN"], &outcome.env()["MODE"]],
        [&token(), "a"]
    );
    assert!(outcome.env()["NOTES_DIR"].is_null());
}

#[test]
fn gemini_withholds_secrets_unless_the_entry_names_them() {
    let sandbox = stage();
    sandbox.write("home/.gemini/.env", "TEAM=blue\n");
    let entry = r#"/* local */ "command": "notes", "env": {"KEY": "$NOTES_TOKEN", "T": "${TEAM}"}, "timeout": 30000, "trust": false"#;
    let outcome = discovered(
        &sandbox,
        "home/.gemini/settings.json",
        &config(GEMINI, entry),
    );
    let env = outcome.env();
    assert_eq!(
        [&env["KEY"], &env["T"], &env["NOTES_DIR"]],
        [&token(), "blue", "/srv/notes"]
    );
    assert!(env["NOTES_TOKEN"].is_null());
}

#[test]
fn windsurf_reads_a_value_from_a_file() {
    let sandbox = stage();
    sandbox.write("home/key.txt", "a plain phrase\n");
    let text = config(
        CURSOR,
        r#""command": "notes", "env": {"PHRASE": "${file:~/key.txt}"}"#,
    );
    assert_eq!(
        discovered(&sandbox, "home/.codeium/windsurf/mcp_config.json", &text).env()["PHRASE"],
        "a plain phrase"
    );
}

#[test]
fn zed_takes_both_of_its_layouts() {
    let entries = [
        r#""source": "custom", "command": "notes", "args": ["a"], "env": {}"#,
        r#""command": {"path": "notes", "args": ["a"], "env": null}, "settings": {}"#,
    ];
    for entry in entries {
        assert_eq!(
            discovered(
                &stage(),
                "home/.config/zed/settings.json",
                &config(ZED, entry)
            )
            .env()["ARGUMENTS"],
            "a"
        );
    }
}

#[test]
fn cline_takes_a_nested_transport() {
    let entry = r#""transport": {"type": "stdio", "command": "notes", "env": {"DIR": "${env:NOTES_DIR}"}}, "disabled": false, "autoApprove": ["echo"]"#;
    let outcome = discovered(
        &stage(),
        &format!("home/.cline/data/settings/{CLINE}"),
        &config(CLINE, entry),
    );
    assert_eq!(
        [&outcome.env()["DIR"], &outcome.start()["cwd"]],
        ["/srv/notes", "/"]
    );
    assert!(outcome.env()["NOTES_DIR"].is_null());
}

#[test]
fn opencode_has_the_command_as_one_list() {
    let entry = r#""type": "local", "command": ["notes", "a"], "enabled": true, "environment": {"DIR": "{env:NOTES_DIR}"},"#;
    let outcome = discovered(
        &stage(),
        "home/.config/opencode/opencode.json",
        &config(OPENCODE, entry),
    );
    assert_eq!(
        [&outcome.env()["ARGUMENTS"], &outcome.env()["DIR"]],
        ["a", "/srv/notes"]
    );
}

#[test]
fn goose_leaves_out_its_built_in_extensions() {
    let text = "GOOSE_MODEL: any\nextensions:\n  developer:\n    bundled: true\n    enabled: \
                true\n    type: builtin\n  notes:\n    name: Notes\n    cmd: notes\n    args:\n    \
                - a\n    enabled: true\n    envs: { MODE: b }\n    type: stdio\n    timeout: 300\n";
    let outcome = discovered(&stage(), "home/.config/goose/config.yaml", text);
    assert_eq!(
        [&outcome.env()["ARGUMENTS"], &outcome.env()["MODE"]],
        ["a", "b"]
    );
}

#[test]
fn each_client_reaches_a_url_in_its_own_words() {
    let sandbox = stage();
    let served = sandbox.serve(&[]);
    let entries = [
        (
            CLAUDE,
            r#""type": "http", "url": "URL", "headers": {"X-Dir": "${NOTES_DIR}"}"#,
        ),
        (CURSOR, r#""url": "URL""#),
        (VSCODE, r#""type": "http", "url": "URL""#),
        (CODEX, "url = 'URL'\nbearer_token_env_var = 'NOTES_TOKEN'"),
        (GEMINI, r#""httpUrl": "URL""#),
        ("mcp_config.json", r#""serverUrl": "URL""#),
        (ZED, r#""url": "URL""#),
        (CLINE, r#""type": "streamableHttp", "url": "URL""#),
        (OPENCODE, r#""type": "remote", "url": "URL""#),
        (GOOSE, "type: streamable_http, uri: 'URL'"),
    ];
    for (file, entry) in entries {
        sandbox
            .check_entry(file, &entry.replace("URL", &served.url))
            .assert_quiet()
            .assert_verdict("connected");
    }
}

#[test]
fn a_file_with_no_telling_name_is_known_by_its_content() {
    let cases = [
        r#"{"servers": {"notes": {"command": "notes", "env": {"DIR": "${env:NOTES_DIR}"}}}}"#,
        r#"{"mcpServers": {"notes": {"command": "notes", "env": {"DIR": "${env:NOTES_DIR}"}}}}"#,
        r#"{"mcpServers": {"notes": {"command": "notes", "env": {"DIR": "${NOTES_DIR}"}}}}"#,
        r#"{"mcp": {"notes": {"type": "local", "command": ["notes"], "environment": {"DIR": "{env:NOTES_DIR}"}}}}"#,
        "[mcp_servers.notes]\ncommand = 'notes'\nenv = { DIR = '/srv/notes' }",
    ];
    for text in cases {
        assert_eq!(
            stage().check_file("servers.txt", text).assert_quiet().env()["DIR"],
            "/srv/notes"
        );
    }
}
