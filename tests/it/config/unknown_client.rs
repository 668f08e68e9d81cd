//! Files of clients that have no profile.

use super::stage::*;

const NOTE: &str = "config-unknown-client";
const USUAL: &str = r#"{"mcpServers": {"notes": {"command": "notes"}}}"#;

#[test]
fn each_usual_shape_is_checked_with_a_note() {
    for (file, content) in [
        (
            ".acme/tools.json",
            r#"{"mcpServers": {"notes": {"command": "notes", "groups": ["a"]}}}"#,
        ),
        (
            "acme.json",
            r#"{"amp.mcpServers": {"notes": {"command": "notes", "args": [8080]}}}"#,
        ),
        (
            "acme.json",
            r#"{"tools": {"mcp": {"servers": [{"name": "notes", "command": ["notes"]}]}}}"#,
        ),
        (
            "acme.json",
            r#"{"mcp": {"notes": {"transport": {"type": "stdio", "command": "notes"}}}}"#,
        ),
        (
            "acme.json5",
            "{context_servers: {notes: {command: 'notes'}}, /* mine */}",
        ),
        (
            "acme.toml",
            "[[mcp_servers]]\nname = 'notes'\ntransport = 'stdio'\ncommand = 'notes'\n",
        ),
        (
            "acme.yaml",
            "mcp:\n  timeout: 5\n  servers:\n    notes:\n      command: notes\n",
        ),
        ("acmerc", "servers:\n  - name: notes\n    command: notes\n"),
    ] {
        let outcome = stage().check_file(file, content);
        let server = outcome
            .assert_clean()
            .assert_passes_with("note", NOTE)
            .server();
        assert_eq!(
            [&server["name"], &server["target"]["client"]],
            ["notes", "an unknown client"],
            "{content}"
        );
    }
}

#[test]
fn any_clients_placeholders_are_filled_in() {
    let entry =
        r#""command": "notes", "args": ["${NOTES_DIR}", "${env:NOTES_DIR}", "{env:NOTES_DIR}"]"#;
    let outcome = stage().check_entry(".acme/mcp.json", entry);
    assert_eq!(
        outcome.assert_clean().env()["ARGUMENTS"],
        ["/srv/notes"; 3].join(" ")
    );
}

#[test]
fn a_file_that_suits_a_known_client_has_no_note() {
    stage()
        .check_entry("servers.json", r#""command": "notes""#)
        .assert_quiet();
}

#[test]
fn loose_json_is_a_warning() {
    let outcome = stage().check_entry("servers.json", r#""command": "notes","#);
    outcome.assert_passes_with("warning", "config-syntax");
}

#[test]
fn other_kinds_of_servers_are_not_taken_for_mcp() {
    for (file, content) in [
        (
            "openapi.yaml",
            "openapi: 3.1.0\nservers:\n  - url: http://127.0.0.1:9/v1\n",
        ),
        (
            "editor.yaml",
            "lsp:\n  servers:\n    notes:\n      command: notes\n",
        ),
    ] {
        let outcome = stage().check_file(file, content);
        assert!(
            outcome.status != 0 && outcome.journal.is_empty(),
            "{outcome}"
        );
        assert!(!outcome.stdout.contains(NOTE), "{outcome}");
    }
}

#[test]
fn files_in_hidden_folders_are_found_and_do_not_outrank_each_other() {
    let sandbox = stage();
    let content = config(CURSOR, r#""command": "notes""#);
    for file in [".acme/mcp.json", "home/.zenith/mcp.json"] {
        sandbox.write(file, &content);
    }
    // A known client's folder holds no other client's file.
    sandbox.write(
        ".roo/mcp_config.json",
        content.replace("\"notes\": {", "\"lost\": {"),
    );
    let outcome = sandbox.check(&["--quick", "--yes", "--trust-project"]);
    let report = &outcome.stdout;
    assert!(
        outcome.status == 0 && report.contains(".acme") && report.contains(".zenith"),
        "{report}"
    );
    assert!(
        !report.contains("lost") && !report.contains("config-shadowed"),
        "{report}"
    );
}

#[test]
fn a_projects_file_needs_trust() {
    let sandbox = stage();
    sandbox.write(".acme/mcp.json", config(CURSOR, r#""command": "notes""#));
    let outcome = sandbox.check(&["--quick", "--yes"]);
    assert!(
        outcome.status != 0 && outcome.journal.is_empty(),
        "{outcome}"
    );
}

#[test]
fn the_files_of_common_programs_are_found() {
    for (file, content) in [
        (
            ".grok/config.toml",
            "[mcp_servers.notes]\ncommand = 'notes'\n",
        ),
        (".agents/mcp.json", USUAL),
        (".warp/.mcp.json", USUAL),
        ("home/.config/mcp/mcp.json", USUAL),
        ("home/.tabnine/mcp_servers.json", USUAL),
        ("home/.acme/mcp_config.json", USUAL),
        (
            "home/.hermes/config.yaml",
            "mcp_servers:\n  notes:\n    command: notes\n",
        ),
        (
            ".acme/mcp.json",
            r#"{"servers": {"notes": {"command": "notes"}}}"#,
        ),
        (
            ".amp/settings.json",
            r#"{"amp.mcpServers": {"notes": {"command": "notes"}}}"#,
        ),
        (
            ".crush.json",
            r#"{"lsp": {"go": {"command": "gopls"}}, "mcp": {"notes": {"command": "notes"}}}"#,
        ),
        (
            "mcp_agent.config.yaml",
            "mcp:\n  servers:\n    notes:\n      command: notes\n",
        ),
    ] {
        let sandbox = stage();
        sandbox.write(file, content);
        let outcome = sandbox.check(&["--quick", "--yes", "--trust-project"]);
        assert_eq!(
            outcome.assert_passes_with("note", NOTE).server()["name"],
            "notes"
        );
    }
}

#[test]
fn other_programs_settings_go_unmentioned() {
    let sandbox = stage();
    sandbox.write("home/.cargo/config.toml", "[build]\njobs = 2\n");
    sandbox.write("home/.acme/settings.json", "{ broken, and no mcp here");
    sandbox.write("home/.zenith/settings.json", "");
    sandbox.write(
        "home/.quill/config.toml",
        "[servers.rust]\ncommand = 'notes'\n",
    );
    let outcome = sandbox.check(&["--quick", "--yes"]);
    assert!(outcome.stderr.contains("found no MCP server"), "{outcome}");
    for folder in [".cargo", ".acme", ".zenith", ".quill"] {
        outcome.assert_hides(folder);
    }
}

#[test]
fn an_entry_whose_command_is_misspelt_has_a_row() {
    let sandbox = stage();
    let entry = r#""comand": "notes", "args": ["-v"]"#;
    sandbox.write("home/.acme/mcp.json", config(CURSOR, entry));
    let outcome = sandbox.check(&["--quick", "--yes"]);
    let server = outcome.server();
    assert_eq!([&server["name"], &server["verdict"]], ["notes", "failed"]);
}

#[test]
fn a_file_that_no_client_reads_is_named_and_not_started() {
    for file in ["mcp.json", ".cursor/mcp-direct.json"] {
        let sandbox = stage();
        sandbox.write(file, USUAL);
        sandbox.write("mcp-notes.json", r#"{"title": "No servers"}"#);
        let outcome = sandbox.check(&["--quick", "--yes", "--trust-project"]);
        assert!(
            outcome.status == 2 && outcome.journal.is_empty(),
            "{outcome}"
        );
        let command = format!("mcptriage check --config ./{file}");
        assert!(outcome.stderr.contains(&command), "{outcome}");
        outcome.assert_hides("mcp-notes");
        sandbox.check(&["--quick", "--config", file]).assert_clean();
    }
}

#[test]
fn a_file_in_utf_16_is_reported() {
    let sandbox = stage();
    let units = "\u{feff}".encode_utf16().chain(USUAL.encode_utf16());
    let bytes: Vec<u8> = units.flat_map(u16::to_le_bytes).collect();
    sandbox.write("home/.acme/mcp.json", bytes);
    sandbox
        .check(&["--quick", "--yes"])
        .assert_cause("config-encoding");
}
