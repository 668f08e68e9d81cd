//! What an entry's own text shows: a README's values, and syntax that no client reads.

use serde_json::json;

use super::stage::*;

const CODE: &str = "placeholder-value";

#[test]
fn a_readmes_value_fails_although_the_server_starts() {
    let cases = [
        (r#""env": {"API_KEY": "<YOUR_TOKEN>"}"#, "`env.API_KEY`"),
        (r#""env": {"API_KEY": "<secret>"}"#, "your own credential"),
        (r#""env": {"API_KEY": "[REDACTED_KEY]"}"#, "`env.API_KEY`"),
        (
            r#""args": ["--access-token", "sk-..."]"#,
            "`--access-token`",
        ),
        (r#""args": ["/Users/username/Desktop"]"#, "the real path"),
        (
            r#""args": ["-v", "/path/to/a:/path/to/a"]"#,
            "the real path",
        ),
        (
            r#""env": {"API_KEY": "${FROM_README}"}"#,
            "Set `FROM_README`",
        ),
    ];
    for (fields, says) in cases {
        let sandbox = stage().with_env("FROM_README", "your-api-key");
        let outcome = sandbox.check_entry(CLAUDE, &format!(r#""command": "notes", {fields}"#));
        outcome.assert_cause(CODE).assert_says(says);
        assert_eq!(outcome.codes(), [CODE], "{fields}");
    }
}

#[test]
fn a_placeholder_is_the_one_cause_of_what_follows_from_it() {
    let mock = crate::web::mock::Mock::start(|_| crate::web::mock::Reply::text(401, ""));
    let url = mock.url("/mcp");
    for entry in [
        format!(r#""url": "{url}", "headers": {{"Authorization": "Bearer YOUR_API_KEY"}}"#),
        r#""command": "sh", "args": ["/path/to/start.sh"]"#.to_owned(),
        r#""command": "/absolute/path/to/notes""#.to_owned(),
        r#""url": "https://<your-tenant>.localhost/mcp""#.to_owned(),
    ] {
        stage().check_entry(CURSOR, &entry).assert_cause(CODE);
    }
}

#[test]
fn a_placeholder_in_an_oauth_client_or_an_extensions_settings_fails() {
    let mock = crate::web::mock::Mock::start(|_| crate::web::mock::Reply::text(401, ""));
    let url = mock.url("/mcp");
    let secret = token();
    let cases = [
        (
            CURSOR,
            format!(
                r#""url": "{url}", "auth": {{"CLIENT_ID": "your-client-id", "CLIENT_SECRET": "{secret}"}}"#
            ),
            "`auth.CLIENT_ID`",
        ),
        (
            GEMINI,
            format!(
                r#""httpUrl": "{url}", "oauth": {{"clientId": "notes", "clientSecret": "<secret>"}}"#
            ),
            "`oauth.clientSecret`",
        ),
        (
            ZED,
            format!(r#""settings": {{"notebook": "{secret}", "api_key": "YOUR_KEY"}}"#),
            "`settings.api_key`",
        ),
    ];
    for (file, entry, says) in cases {
        let outcome = stage().check_entry(file, &entry);
        outcome
            .assert_cause(CODE)
            .assert_says(says)
            .assert_hides(&secret);
    }
    let settings = format!(r#""settings": {{"url": "http://localhost", "api_key": "{secret}"}}"#);
    let as_zed_writes_it = format!(r#""enabled": true, "remote": false, {settings}"#);
    for entry in [settings, as_zed_writes_it] {
        stage().check_entry(ZED, &entry).assert_verdict("skipped");
    }
}

#[test]
fn an_unset_variable_with_a_readmes_name_is_a_placeholder() {
    let entry = r#""command": "notes", "env": {"API_KEY": "${YOUR_API_KEY}"}"#;
    stage().check_entry(CLAUDE, entry).assert_cause(CODE);
    stage()
        .with_env("YOUR_API_KEY", &token())
        .check_entry(CLAUDE, entry)
        .assert_quiet();
}

#[test]
fn a_path_inside_a_container_may_have_any_name() {
    for mount in [
        r#""-v", "/srv:/path/to/data:ro""#,
        r#""--mount", "type=bind,src=/srv,dst=/path/to/data""#,
    ] {
        let entry = format!(r#""command": "notes", "args": [{mount}, "/path/to/data/a.db"]"#);
        stage().check_entry(CLAUDE, &entry).assert_quiet();
    }
}

#[test]
fn a_local_model_may_take_any_key() {
    let entry = |host: &str| {
        format!(
            r#""command": "notes", "env": {{"OPENAI_API_KEY": "sk-xxx", "OPENAI_BASE_URL": "http://{host}/v1"}}"#
        )
    };
    stage()
        .check_entry(DESKTOP, &entry("localhost:11434"))
        .assert_passes_with("warning", CODE);
    stage()
        .check_entry(DESKTOP, &entry("models.internal"))
        .assert_cause(CODE);
}

#[test]
fn a_placeholder_in_an_env_file_is_named() {
    let sandbox = stage();
    sandbox.write(".env", "API_KEY=your_key_here\n");
    sandbox
        .check_entry(
            VSCODE,
            r#""command": "notes", "envFile": "${workspaceFolder}/.env""#,
        )
        .assert_cause(CODE)
        .assert_says("`API_KEY`");
}

#[test]
fn a_value_that_is_real_or_replaced_or_ignored_passes() {
    let sandbox = stage();
    let folder = sandbox.write("your-project/notes.md", "");
    let entry = json!({ "command": "notes", "args": [folder], "env": { "API_KEY": "dummy" } });
    sandbox
        .check_file(
            DESKTOP,
            json!({ "mcpServers": { "notes": entry } }).to_string(),
        )
        .assert_quiet();

    let entry = r#""command": "notes", "env": {"API_KEY": "YOUR_KEY"}"#;
    sandbox.write(DESKTOP, config(DESKTOP, entry));
    for flags in [["--env", "API_KEY=dummy"], ["--ignore", CODE]] {
        let flags = [&["--config", DESKTOP, "--echo"][..], &flags].concat();
        sandbox.check(&flags).assert_verdict("accepted");
    }
}

#[test]
fn a_typed_command_fails_with_a_placeholder_too() {
    let sandbox = stage();
    sandbox
        .check(&["--", "notes", "--token", "<secret>"])
        .assert_cause(CODE)
        .assert_says("`--token`");
    sandbox
        .check(&["--env", "API_KEY=your-api-key", "--", "notes"])
        .assert_cause(CODE);
    sandbox
        .check(&[
            "--",
            "notes",
            "--token",
            "dummy",
            "--root",
            "/srv/your-project",
        ])
        .assert_clean();
}

#[test]
fn a_value_that_may_be_real_is_a_warning_and_stays_hidden() {
    let entry = r#""command": "notes", "env": {"API_KEY": "my-zebra-token"}"#;
    stage()
        .check_entry(DESKTOP, entry)
        .assert_passes_with("warning", CODE)
        .assert_hides("zebra");
}

#[test]
fn syntax_that_no_client_reads_is_put_in_the_clients_own() {
    let cases = [
        (CLAUDE, "${process.env.NOTES_DIR}", "`${NOTES_DIR}`"),
        (VSCODE, "process.env.NOTES_DIR", "`${env:NOTES_DIR}`"),
        (CLAUDE, "${{ secrets.NOTES_DIR }}", "`${NOTES_DIR}`"),
        (CLAUDE, "$env:NOTES_DIR", "`${NOTES_DIR}`"),
        (CLAUDE, "${NOTES_LIMIT:100}", "`${NOTES_LIMIT:-100}`"),
        (CLAUDE, "$(pwd)/notes", "No shell runs"),
    ];
    for (file, value, says) in cases {
        let entry = format!(r#""command": "notes", "env": {{"DIR": "{value}"}}"#);
        stage()
            .check_entry(file, &entry)
            .assert_passes_with("warning", "variable-not-expanded")
            .assert_says(says);
    }
    let entry = format!(
        r#""command": "notes", "env": {{"DIR": "${{NOTES_DIR:{}}}"}}"#,
        token()
    );
    stage().check_entry(CLAUDE, &entry).assert_hides(&token());
    let script = r#""command": "sh", "args": ["-c", "exec notes $(pwd) ${NOTES_DIR-none}"]"#;
    stage().check_entry(DESKTOP, script).assert_quiet();
    let script = r#""command": "notes", "args": ["node", "-e", "run(`${process.env.HOME}`)"]"#;
    stage().check_entry(DESKTOP, script).assert_quiet();
}

#[test]
fn an_unset_variable_fails_only_a_server_that_needs_it() {
    let entry = r#""command": "notes", "env": {"API_KEY": "${GONE}"}"#;
    stage()
        .check_entry(CLAUDE, entry)
        .assert_passes_with("warning", "variable-unset");
    stage()
        .check_entry(
            CLAUDE,
            r#""command": "notes", "args": ["${CLAUDE_PROJECT_DIR}"]"#,
        )
        .assert_says("${CLAUDE_PROJECT_DIR:-.}");
}

#[test]
fn a_key_with_no_name_is_a_secret_and_a_hash_is_not() {
    let entry = |word: &str| format!(r#""command": "notes", "args": ["start", "{word}"]"#);
    let key = format!("napi_{0}{0}", token());
    stage()
        .check_entry(CURSOR, &entry(&key))
        .assert_passes_with("warning", "secret-in-config")
        .assert_hides(&token());
    stage()
        .check_entry(CURSOR, &entry("3f786850e387550fdab836ed7e6dc881de23001b"))
        .assert_quiet();
}

#[cfg(target_os = "linux")]
#[test]
fn a_relative_script_shows_before_any_launch() {
    for (script, is_found) in [("server.py", true), ("/srv/server.py", false)] {
        let sandbox = stage();
        let entry = format!(r#""command": "python3", "args": ["{script}"]"#);
        sandbox.write(
            &format!("home/.config/Claude/{DESKTOP}"),
            config(DESKTOP, &entry),
        );
        let outcome = sandbox.check(&["--quick"]);
        outcome.assert_cause("launch-not-approved");
        assert_eq!(
            outcome.codes().contains(&"wrong-cwd"),
            is_found,
            "{outcome}"
        );
    }
}
