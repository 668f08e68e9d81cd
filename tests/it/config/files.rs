//! Faults of a whole file.

use super::stage::*;

const SOUND: &str = r#""command": "notes""#;

#[test]
fn a_slip_of_syntax_is_named_and_its_repair_is_proven() {
    let cases = [
        (
            CLAUDE,
            r#""command": "notes", "args": ["a",],"#,
            "config-syntax",
            "a comma follows",
        ),
        (
            GEMINI,
            r#""command": "notes","#,
            "config-syntax",
            "a comma follows",
        ),
        (
            VSCODE,
            r#""command": "notes" "args": []"#,
            "config-syntax",
            "a comma is missing",
        ),
        (
            DESKTOP,
            r#""command": "notes" /* mine */"#,
            "config-syntax",
            "a comment",
        ),
        (
            CURSOR,
            r#"'command': 'notes'"#,
            "config-syntax",
            "single quotes",
        ),
        (
            CURSOR,
            r#""command": "notes",, "args": []"#,
            "config-syntax",
            "no item before it",
        ),
        (
            CURSOR,
            "# mine\n\"command\": \"notes\"",
            "config-syntax",
            "starts no comment",
        ),
        (
            CURSOR,
            r#"command:"notes""#,
            "config-syntax",
            "a key has no quotes",
        ),
        (
            CLINE,
            r#""command": "notes", "disabled": False"#,
            "config-syntax",
            "capital letter",
        ),
        (
            DESKTOP,
            "“command”: “notes”",
            "config-syntax",
            "curly quotes",
        ),
        (CODEX, "command = “notes”", "config-syntax", "curly quotes"),
        (
            CLAUDE,
            "\"command\":\u{a0}\"notes\"",
            "config-syntax",
            "U+00A0",
        ),
        (
            DESKTOP,
            r#""command": "notes", "args": ["C:\Users\me\"]"#,
            "config-backslash",
            "backslash",
        ),
        (
            CODEX,
            r#"command = "C:\Users\me\notes.exe""#,
            "config-backslash",
            "backslash",
        ),
        (
            GOOSE,
            r#"type: stdio, cmd: "C:\Users\me\notes.exe""#,
            "config-backslash",
            "backslash",
        ),
    ];
    for (file, entry, code, says) in cases {
        let outcome = stage().check_entry(file, entry);
        outcome
            .assert_cause(code)
            .assert_says(says)
            .assert_proven(code);
        assert_eq!(
            (outcome.starts(), outcome.server()["name"].as_str()),
            (0, file.rsplit('/').next())
        );
    }
}

#[test]
fn a_file_that_yields_no_server_says_why() {
    let utf16: Vec<u8> = "\u{feff}{}"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let aliases: String = (1..40)
        .map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1))
        .collect();
    let cases: [(&str, Vec<u8>, &str, &str); 23] = [
        (
            GOOSE,
            "a: 1\n---\nextensions: {}".into(),
            "config-syntax",
            "second document",
        ),
        (
            CODEX,
            "```toml\na = 1\n```".into(),
            "config-syntax",
            "Markdown",
        ),
        (GOOSE, "a:\u{a0}1\nb: 2".into(), "config-syntax", "U+00A0"),
        (
            DESKTOP,
            r#""mcpServers": {}"#.into(),
            "config-syntax",
            "outer braces are missing",
        ),
        (
            DESKTOP,
            "```json\n{}\n```".into(),
            "config-syntax",
            "Markdown",
        ),
        (DESKTOP, utf16, "config-encoding", "UTF-16"),
        (DESKTOP, "".into(), "config-no-servers", "is empty"),
        (
            CODEX,
            "model = 'x'".into(),
            "config-no-servers",
            "looked under `mcp_servers`",
        ),
        (
            ".claude.json",
            r#"{"projects": {"/else": {"mcpServers": {"a": {}}}}}"#.into(),
            "config-other-project",
            "/else",
        ),
        (
            DESKTOP,
            r#"{"mcpServers": {"a": {}}"#.into(),
            "config-syntax",
            "never closed",
        ),
        (
            DESKTOP,
            r#"{"a": 1} {"mcpServers": {}}"#.into(),
            "config-syntax",
            "outer braces",
        ),
        (
            CODEX,
            config(DESKTOP, SOUND).into(),
            "config-syntax",
            "written in JSON",
        ),
        (
            GOOSE,
            "extensions:\n\tnotes: 1".into(),
            "config-syntax",
            "tab",
        ),
        (
            CODEX,
            "[mcp_servers.a]\n[mcp_servers.a]".into(),
            "config-duplicate-key",
            "twice",
        ),
        (
            GOOSE,
            "extensions:\n  a: 1\n  a: 2".into(),
            "config-duplicate-key",
            "twice",
        ),
        (
            CLAUDE,
            r#"{"mcpServers": {"a": {}}, "mcpServers": {}}"#.into(),
            "config-duplicate-key",
            "only the later",
        ),
        (
            CLAUDE,
            r#"{"mcpServers": [{"command": "notes"}]}"#.into(),
            "config-entry-shape",
            "is a list",
        ),
        (
            CLAUDE,
            r#"{"notes": {"command": "notes"}}"#.into(),
            "config-wrong-key",
            "outside `mcpServers`",
        ),
        (
            CLAUDE,
            r#"{"command": "notes"}"#.into(),
            "config-wrong-key",
            "one entry",
        ),
        (
            CLAUDE,
            "[".repeat(100_000).into(),
            "limit-exceeded",
            "nested",
        ),
        (
            CODEX,
            format!("a = {}", "[".repeat(100_000)).into(),
            "limit-exceeded",
            "nested",
        ),
        (
            GOOSE,
            "- ".repeat(100_000).into(),
            "limit-exceeded",
            "nested",
        ),
        (
            GOOSE,
            format!("a0: &a0 x\n{aliases}").into(),
            "limit-exceeded",
            "aliases",
        ),
    ];
    for (file, content, code, says) in cases {
        stage()
            .check_file(file, content)
            .assert_cause(code)
            .assert_says(says);
    }
}

#[test]
fn a_huge_file_or_a_folder_is_not_read() {
    let sandbox = stage();
    std::fs::File::create(sandbox.path(CLAUDE))
        .unwrap()
        .set_len(65 << 20)
        .unwrap();
    sandbox
        .check(&["--config", CLAUDE])
        .assert_cause("limit-exceeded")
        .assert_says("64 MiB");
    sandbox
        .check(&["--config", "home"])
        .assert_cause("config-unreadable");
}

#[test]
fn servers_under_the_wrong_key_get_the_right_one() {
    let cases = [
        (CLAUDE, config(VSCODE, SOUND), "`servers` to `mcpServers`"),
        (
            ZED,
            config(CLAUDE, SOUND),
            "`mcpServers` to `context_servers`",
        ),
        (
            DESKTOP,
            config(CLAUDE, SOUND).replace("mcpServers", "mcpservers"),
            "`mcpservers` to `mcpServers`",
        ),
        (
            VSCODE,
            r#"{"servers": {}, "mcpServers": {"a": {"url": "http://localhost"}}}"#.into(),
            "to `servers`",
        ),
        (
            CODEX,
            "[mcp-servers.a]\ncommand = 'x'\n[mcp-servers.a.env]\n[mcp-servers.b]\ncommand = 'y'"
                .into(),
            "to `mcp_servers`",
        ),
    ];
    for (file, text, says) in cases {
        stage()
            .check_file(file, text)
            .assert_cause("config-wrong-key")
            .assert_says(says)
            .assert_proven("config-wrong-key");
    }
}

#[test]
fn a_lesser_fault_of_the_file_is_a_warning() {
    let cases = [
        (
            DESKTOP,
            format!("\u{feff}{}", config(DESKTOP, SOUND)),
            "config-bom",
        ),
        (
            CLAUDE,
            config(CLAUDE, r#""command": "gone", "command": "notes""#),
            "config-duplicate-key",
        ),
        (
            CLAUDE,
            r#"{"mcpServers": {"a": {"command": "gone"}, "a": {"command": "notes"}}}"#.into(),
            "config-duplicate-key",
        ),
    ];
    for (file, text, code) in cases {
        stage()
            .check_file(file, text)
            .assert_passes_with("warning", code);
    }
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    let cases = [
        (CLAUDE, config(CLAUDE, SOUND).replace('\n', "\r\n").replace("  ", "\t")),
        (CODEX, format!("\u{feff}{}", config(CODEX, "command = 'notes'").replace('\n', "\r\n"))),
        (GOOSE, format!("\u{feff}# é\r\n{}", config(GOOSE, "type: stdio, cmd: notes").replace('\n', "\r\n"))),
        ("dossier d'été 日本/.mcp.json", config(CLAUDE, SOUND)),
        (
            CLAUDE,
            r#"{"mcpServers": {"//": "ours", "a": {"command": "notes"}}, "servers": {"a": {"command": "notes"}}}"#
                .into(),
        ),
    ];
    for (file, text) in cases {
        stage()
            .check_file(file, text)
            .assert_clean()
            .assert_verdict("connected");
    }
}

#[test]
fn a_line_that_does_not_parse_is_shown_masked() {
    let sandbox = crate::support::Sandbox::new();
    sandbox.write(
        CLAUDE,
        config(
            CLAUDE,
            &format!(
                r#""command": "notes", "env": {{"API_KEY": "{}",}}"#,
                token()
            ),
        ),
    );
    let outcome = sandbox.run(&["check", "--config", CLAUDE]);
    assert!(
        outcome.stdout.contains(".mcp.json:3:") && outcome.stdout.contains("API_KEY"),
        "{outcome}"
    );
    outcome.assert_hides(&token());
}
