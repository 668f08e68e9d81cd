//! Faults of one entry.

use super::stage::*;

#[test]
fn an_entry_in_another_clients_shape_is_translated() {
    let cases = [
        (CLAUDE, r#""url": "URL""#, r#"`type` to `"http"`"#),
        (
            CLAUDE,
            r#""serverUrl": "URL""#,
            "Rename `serverUrl` to `url`. Then set `type`",
        ),
        (
            CLAUDE,
            r#""type": "streamableHttp", "url": "URL""#,
            r#"`"http"`"#,
        ),
        (CLAUDE, r#""type": "stdio", "url": "URL""#, "has a URL"),
        (
            CLINE,
            r#""type": "http", "url": "URL""#,
            r#"`"streamableHttp"`"#,
        ),
        (CURSOR, r#""url": "BARE""#, "Put `http://` before it"),
        (
            CLINE,
            r#""type": "local", "command": "notes""#,
            r#"`"stdio"`"#,
        ),
        (
            OPENCODE,
            r#""command": "notes", "args": ["a"]"#,
            "as one list",
        ),
        (
            DESKTOP,
            r#""command": ["notes", "a"]"#,
            "Keep only the program",
        ),
        (
            DESKTOP,
            r#""comand": "notes""#,
            "Rename `comand` to `command`",
        ),
        (CURSOR, r#""command": "notes", "args": "-y a""#, "as a list"),
        (
            CODEX,
            "command = 'notes'\nenv = { PORT = 80 }",
            "`env.PORT` must be in quotes",
        ),
        (
            GOOSE,
            "type: stdio, command: notes",
            "Rename `command` to `cmd`",
        ),
    ];
    let sandbox = stage();
    let served = sandbox.serve(&[]);
    for (file, entry, says) in cases {
        let entry = entry
            .replace("URL", &served.url)
            .replace("BARE", served.url.trim_start_matches("http://"));
        let outcome = sandbox.check_entry(file, &entry);
        outcome
            .assert_cause("config-entry-shape")
            .assert_says(says)
            .assert_proven("config-entry-shape");
    }
}

#[test]
fn an_entry_that_the_client_refuses_is_not_started() {
    let cases = [
        (DESKTOP, r#""url": "http://localhost:1/mcp""#, "mcp-remote"),
        (CURSOR, r#""command": "http://localhost:1/mcp""#, "is a URL"),
        (CLAUDE, r#""args": ["a"]"#, "no command"),
        (
            CLAUDE,
            r#""command": "notes", "env": ["A"]"#,
            "an object of names",
        ),
        (
            CLAUDE,
            r#""inner": {"command": "notes"}"#,
            "holds other servers",
        ),
        (
            CODEX,
            "url = 'http://localhost:1/mcp'\nenv = { A = 'b' }",
            "refuses `env` beside `url`",
        ),
        (
            GOOSE,
            "type: sse, uri: 'http://localhost:1/sse'",
            "no `type` called `sse`",
        ),
    ];
    for (file, entry, says) in cases {
        assert_eq!(
            stage()
                .check_entry(file, entry)
                .assert_cause("config-entry-shape")
                .assert_says(says)
                .starts(),
            0
        );
    }
}

#[test]
fn a_name_that_the_client_refuses_is_renamed() {
    let cases = [
        (
            CODEX,
            "[mcp_servers.\"my notes\"]\ncommand = 'notes'".to_owned(),
            "`my-notes`",
        ),
        (
            CLAUDE,
            config(CLAUDE, r#""command": "notes""#).replacen("notes", "workspace", 1),
            "reserves",
        ),
    ];
    for (file, text, says) in cases {
        stage()
            .check_file(file, text)
            .assert_cause("config-entry-shape")
            .assert_says(says)
            .assert_proven("config-entry-shape");
    }
}

#[test]
fn a_fault_that_kills_the_server_is_the_cause_and_its_fix_is_proven() {
    let two_words = "[ $# = 2 ]";
    let folder = r#"[ "$DIR" = /srv/notes ]"#;
    let secret = &format!(r#"[ "$API_KEY" = {} ]"#, token());
    let cases = [
        (
            two_words,
            CURSOR,
            r#""command": "notes -v", "args": ["a"]"#,
            "command-has-arguments",
        ),
        (
            two_words,
            CODEX,
            r#"command = "notes -v 'a b'""#,
            "command-has-arguments",
        ),
        (
            two_words,
            OPENCODE,
            r#""type": "local", "command": ["notes -v", "a"]"#,
            "command-has-arguments",
        ),
        (
            folder,
            DESKTOP,
            r#""command": "DIR=/srv/notes notes""#,
            "command-has-arguments",
        ),
        (
            "true",
            CLAUDE,
            r#""command": "cd / && notes""#,
            "command-has-arguments",
        ),
        (
            "true",
            CLAUDE,
            r#""command": "notes ""#,
            "command-has-arguments",
        ),
        (
            two_words,
            CLAUDE,
            r#""command": "notes", "args": ["--port 80"]"#,
            "arguments-joined",
        ),
        (
            "true",
            DESKTOP,
            r#""command": "~/../bin/notes""#,
            "variable-not-expanded",
        ),
        (
            r#"[ -d "$1" ]"#,
            CLAUDE,
            r#""command": "notes", "args": ["~/"]"#,
            "variable-not-expanded",
        ),
        (
            r#"[ -d "$1" ]"#,
            CLAUDE,
            r#""command": "notes", "args": ["${workspaceFolder}"]"#,
            "variable-not-expanded",
        ),
        (
            folder,
            DESKTOP,
            r#""command": "notes", "env": {"DIR": "${NOTES_DIR}"}"#,
            "variable-not-expanded",
        ),
        (
            folder,
            CLAUDE,
            r#""command": "notes", "env": {"DIR": "$NOTES_DIR"}"#,
            "variable-not-expanded",
        ),
        (
            folder,
            CLINE,
            r#""command": "notes", "env": {"DIR": "%NOTES_DIR%"}"#,
            "variable-not-expanded",
        ),
        (
            secret,
            VSCODE,
            r#""command": "notes", "env": {"API_KEY": "${NOTES_TOKEN}"}"#,
            "variable-not-expanded",
        ),
        (
            secret,
            CLAUDE,
            r#""command": "notes", "env": {"API_KEY": "${env:NOTES_TOKEN}"}"#,
            "variable-not-expanded",
        ),
        (
            folder,
            CLAUDE,
            r#""command": "notes", "environment": {"DIR": "/srv/notes"}"#,
            "config-unknown-field",
        ),
        (
            two_words,
            DESKTOP,
            r#""command": "notes", "arg": ["a", "b"]"#,
            "config-unknown-field",
        ),
        (
            folder,
            CLAUDE,
            r#""command": "notes", "env": {"DIR": "/srv/notes "}"#,
            "config-whitespace",
        ),
        (
            r#"[ "$1" = 'D:\new\tools' ]"#,
            CLAUDE,
            r#""command": "notes", "args": ["D:\new\tools"]"#,
            "config-backslash",
        ),
    ];
    for (condition, file, entry, code) in cases {
        stage_needing(condition)
            .check_entry(file, entry)
            .assert_cause(code)
            .assert_proven(code)
            .assert_hides(&token());
    }
}

#[test]
fn a_missing_value_is_named() {
    let cases = [
        (
            CLAUDE,
            r#""command": "notes", "env": {"DIR": "${GONE}"}"#,
            "variable-unset",
            "`GONE`, which is not set",
        ),
        (
            VSCODE,
            r#""command": "notes", "env": {"DIR": "${env:GONE}"}"#,
            "variable-unset",
            "gets nothing",
        ),
        (
            GEMINI,
            r#""command": "notes", "env": {"DIR": "/srv/no$tes"}"#,
            "variable-unset",
            "reads a `$`",
        ),
        (
            CODEX,
            "url = 'http://localhost:1'\nbearer_token_env_var = 'GONE_TOKEN'",
            "variable-unset",
            "GONE_TOKEN",
        ),
        (
            CURSOR,
            r#""url": "${env:GONE}/mcp""#,
            "variable-unset",
            "GONE",
        ),
        (
            VSCODE,
            r#""command": "notes", "envFile": "gone.env""#,
            "env-file-missing",
            "gone.env",
        ),
        (
            VSCODE,
            r#""command": "notes", "env": {"DIR": "${input:dir}"}"#,
            "input-needed",
            "--input",
        ),
        (
            GOOSE,
            "type: stdio, cmd: notes, env_keys: [DIR]",
            "input-needed",
            "only Goose",
        ),
        (
            GEMINI,
            r#""command": "notes", "env": {"PYTHONPATH": "src"}"#,
            "variable-discarded",
            "PYTHONPATH",
        ),
    ];
    for (file, entry, code, says) in cases {
        stage_needing(r#"[ "$DIR" = /srv/notes ]"#)
            .check_entry(file, entry)
            .assert_cause(code)
            .assert_says(says);
    }
}

#[test]
fn an_input_is_filled_from_the_shell() {
    let sandbox = stage_needing(r#"[ "$DIR" = /srv/notes ]"#);
    sandbox.write(
        VSCODE,
        config(
            VSCODE,
            r#""command": "notes", "env": {"DIR": "${input:dir}"}"#,
        ),
    );
    sandbox
        .check(&["--config", VSCODE, "--input", "dir=NOTES_DIR"])
        .assert_quiet();
}

#[test]
fn a_trial_hands_over_no_secret_that_the_client_withholds() {
    let sandbox = stage();
    let outcome = sandbox.check_entry(
        CODEX,
        "command = 'notes'\nenv = { NOTES_TOKEN = '${NOTES_TOKEN}' }",
    );
    outcome
        .assert_cause("variable-not-expanded")
        .assert_says("env_vars");
    assert_eq!(
        (
            outcome.starts(),
            &outcome.finding("variable-not-expanded")["fix"]["proven"]
        ),
        (0, &false.into())
    );
    let shared = sandbox.check(&["--config", CODEX, "--share-env"]);
    assert_eq!(
        shared.assert_proven("variable-not-expanded").env()["NOTES_TOKEN"],
        token()
    );
}

#[test]
fn what_does_the_server_no_harm_is_not_an_error() {
    let secret = format!(r#""command": "notes", "env": {{"API_KEY": "{}"}}"#, token());
    let cases = [
        (
            VSCODE,
            r#""command": "notes", "env": {"API_KEY": "${env:GONE}"}"#,
            "warning",
            "variable-unset",
        ),
        (
            DESKTOP,
            r#""command": "notes", "env": {"API_KEY": "${NOTES_TOKEN}"}"#,
            "warning",
            "variable-not-expanded",
        ),
        (
            DESKTOP,
            r#""command": "notes", "args": ["~/notes"]"#,
            "note",
            "variable-not-expanded",
        ),
        (
            DESKTOP,
            r#""command": "notes", "env": {"PORT": 80}"#,
            "warning",
            "config-entry-shape",
        ),
        (
            CLAUDE,
            r#""command": "notes", "cwd": "/srv""#,
            "warning",
            "config-unknown-field",
        ),
        (
            CLAUDE,
            r#""command": "notes", "autoApprove": ["echo"]"#,
            "note",
            "config-unknown-field",
        ),
        (
            CLAUDE,
            r#""type": "ws", "url": "ws://localhost:1""#,
            "note",
            "config-unchecked",
        ),
        (
            VSCODE,
            r#""command": "notes", "env": {"DIR": "${input:dir}"}"#,
            "note",
            "input-needed",
        ),
        (
            GOOSE,
            "type: stdio, cmd: notes, envs: { NODE_OPTIONS: x }",
            "warning",
            "variable-discarded",
        ),
        (CLAUDE, &secret, "warning", "secret-in-config"),
    ];
    for (file, entry, severity, code) in cases {
        stage()
            .check_entry(file, entry)
            .assert_passes_with(severity, code)
            .assert_hides(&token());
    }
}

#[test]
fn a_harmless_oddity_is_not_blamed_for_another_fault() {
    let entries = [
        r#""command": "notes", "args": ["~/a", "--title x"], "environment": {"A": "b"}"#,
        r#""command": "gone", "env": {"DIR": "${GONE}"}"#,
    ];
    for entry in entries {
        let outcome = stage_needing("false").check_entry(CLAUDE, entry);
        assert_eq!(
            (outcome.status, &outcome.server()["layers"]["config"]),
            (1, &"warned".into()),
            "{outcome}"
        );
    }
}

#[test]
fn a_token_in_an_ignored_field_explains_a_refusal() {
    let mock = crate::web::mock::Mock::start(|_| crate::web::mock::Reply::text(401, ""));
    let entry = format!(
        r#""url": "{}", "authorization_token": "{}""#,
        mock.url("/mcp"),
        token()
    );
    stage()
        .check_entry(CURSOR, &entry)
        .assert_cause("config-unknown-field")
        .assert_says("`headers`")
        .assert_hides(&token());
}

#[test]
fn what_only_looks_like_a_fault_is_left_alone() {
    let secret = format!(r#""command": "notes", "env": {{"API_KEY": "{}"}}"#, token());
    let cases = [
        (DESKTOP, secret.as_str()),
        (
            DESKTOP,
            r#""command": "sh", "args": ["-c", "exec notes $HOME ${USER} ~/a"]"#,
        ),
        (
            DESKTOP,
            r#""command": "notes", "args": ["mcp-remote", "X-Team:${TEAM}"], "env": {"TEAM": "blue"}"#,
        ),
        (
            CLAUDE,
            r#""command": "notes", "args": ["^a$", "pa$word", "%C3%A9", "{a:b}", "a~b", "C:\\temp\\new", "a b"]"#,
        ),
        (
            CLAUDE,
            r#""command": "notes", "env": {"PROMPT": "Error:\nline\ttwo", "NOTES_TOKEN": "${NOTES_TOKEN}"}"#,
        ),
        (
            CURSOR,
            r#""command": "notes", "type": "stdio", "description": "Ours", "disabled": false, "autoApprove": []"#,
        ),
        (CLAUDE, r#""command": "./my tools/run -v""#),
    ];
    let sandbox = stage();
    sandbox.program("my tools/run -v", "#!/bin/sh\nexec notes\n");
    for (file, entry) in cases {
        sandbox.check_entry(file, entry).assert_quiet();
    }
}

#[test]
fn an_unset_variable_does_not_explain_a_missing_module() {
    let sandbox = stage();
    sandbox.program(
        "bin/broken",
        "#!/bin/sh\necho \"ModuleNotFoundError: No module named 'yaml'\" >&2; exit 1\n",
    );
    let outcome = sandbox.check_entry(
        VSCODE,
        r#""command": "broken", "env": {"API_KEY": "${env:GONE}"}"#,
    );
    assert_eq!(
        [
            &outcome.server()["layers"]["config"],
            &outcome.server()["layers"]["launch"]
        ],
        ["warned", "failed"]
    );
}

#[test]
fn options_override_the_entry_in_trials_too() {
    let sandbox = stage_needing(r#"[ $# = 2 ] && [ "$API_KEY" = given ]"#);
    sandbox.write(
        CLAUDE,
        config(
            CLAUDE,
            r#""command": "notes", "args": ["--port 80"], "env": {"API_KEY": "${GONE}"}"#,
        ),
    );
    sandbox
        .check(&["--config", CLAUDE, "--env", "API_KEY=given"])
        .assert_cause("arguments-joined");
}

#[test]
fn a_refusal_for_want_of_a_helpers_headers_is_a_stop() {
    let mock = crate::web::mock::Mock::start(|_| crate::web::mock::Reply::text(401, ""));
    let entry = format!(
        r#""type": "http", "url": "{}", "headersHelper": "notes""#,
        mock.url("/mcp")
    );
    assert_eq!(
        stage()
            .check_entry(CLAUDE, &entry)
            .assert_cause("input-needed")
            .starts(),
        0
    );
}

#[test]
fn dying_on_the_probe_is_not_blamed_on_the_entry() {
    let sandbox = stage();
    sandbox.puppet(
        "puppet",
        serde_json::json!({ "eras": ["legacy"], "on": { "server/discover": [{ "exit": 1 }] } }),
    );
    sandbox.write(
        CLAUDE,
        config(CLAUDE, r#""command": "notes", "env": {"DIR": "${GONE}"}"#),
    );
    assert_eq!(
        sandbox
            .check(&["--config", CLAUDE])
            .finding("variable-unset")["severity"],
        "warning"
    );
}

#[test]
fn a_refusal_is_blamed_only_on_a_credential() {
    let mock = crate::web::mock::Mock::start(|_| crate::web::mock::Reply::text(401, ""));
    let cases = [
        (
            r#""headers": {"Authorization": "Bearer ${env:GONE}"}"#,
            "variable-unset",
        ),
        (
            r#""headers": {"X-Api-Key": "${NOTES_TOKEN}"}"#,
            "variable-not-expanded",
        ),
        (
            r#""headers": {"X-Team": "${env:GONE}"}, "env": {"API_KEY": "${env:GONE}"}"#,
            "credential-missing",
        ),
    ];
    for (fields, code) in cases {
        stage()
            .check_entry(
                CURSOR,
                &format!(r#""url": "{}", {fields}"#, mock.url("/mcp")),
            )
            .assert_cause(code);
    }
    assert!(
        mock.asked()
            .iter()
            .all(|asked| asked.header("x-api-key") != Some(&token()))
    );
}
