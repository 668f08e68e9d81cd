//! Servers in a list, in a pasted block, or in a file that their client never reads.

use super::*;

fn after_fix(file: &str, text: &str) -> (Outcome, String) {
    let sandbox = stage();
    sandbox.write(file, text);
    let outcome = sandbox.check(&["--quick", "--config", file, "--fix", "--yes"]);
    let fixed = sandbox.read(file);
    sandbox.run(&["undo"]);
    assert_eq!(sandbox.read(file), text);
    (outcome, fixed)
}

#[test]
fn a_readmes_whole_block_leaves_no_empty_entry() {
    let block = json!({"mcpServers": {"notes": {"command": "notes"}}});
    for name in ["notes", "mine"] {
        let (outcome, text) = after_fix(CURSOR, &json!({"mcpServers": {name: block}}).to_string());
        outcome.assert_verdict("connected");
        assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), block);
    }
}

#[test]
fn a_list_becomes_an_object_with_its_layout_and_comments() {
    let text = r#"{
  "servers": [
    {
      "name": "a",
      // Mine.
      "command": "notes"
    },
    { "b": { "command": "notes" } }
  ]
}"#;
    let expected = r#"{
  "servers": {
    "a": {
      // Mine.
      "command": "notes"
    },
    "b": { "command": "notes" }
  }
}"#;
    let (outcome, fixed) = after_fix(VSCODE, text);
    assert_eq!((outcome.status, fixed.as_str()), (0, expected), "{outcome}");
}

#[test]
fn a_list_is_left_if_a_server_or_a_comment_would_be_lost() {
    let item = r#"{"name": "a", "command": "notes"}"#;
    for rest in [
        format!(", {item}"),
        r#", {"command": "notes"}"#.into(),
        "/* b */".into(),
    ] {
        let text = format!(r#"{{"servers": [{item}{rest}]}}"#);
        let (outcome, fixed) = after_fix(VSCODE, &text);
        assert_eq!((outcome.status, fixed), (1, text), "{outcome}");
    }
}

#[test]
fn tabs_become_spaces_only_where_no_line_has_spaces() {
    let spaced = config(GOOSE, "type: stdio, name: notes, cmd: notes");
    let (outcome, fixed) = after_fix(GOOSE, &spaced.replace("  ", "\t"));
    assert_eq!((outcome.status, fixed), (0, spaced), "{outcome}");
    let mixed = "extensions:\n  notes:\n\tcmd: notes\n";
    assert_eq!(after_fix(GOOSE, mixed).1, mixed);
}

const SETTINGS: &str = "home/.claude/settings.json";

fn settings(key: &str) -> String {
    let notes = json!({"command": "notes -v", "env": {"NOTES_KEY": key}});
    format!(
        "{:#}\n",
        json!({"model": "x", "mcpServers": {"notes": notes}})
    )
}

fn set_mode(path: &str, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

#[test]
fn a_server_goes_to_the_file_that_is_read_and_comes_back() {
    for before in [None, Some("{\n  \"numStartups\": 4\n}\n")] {
        let sandbox = stage();
        let secret = token().to_lowercase();
        sandbox.write(SETTINGS, settings(&secret));
        if let Some(text) = before {
            set_mode(&sandbox.write(OWN_CLAUDE, text), 0o600);
        }
        let checked = sandbox.check(&["--quick", "--yes"]);
        let finding = checked.assert_hides(&secret).finding("config-not-read");
        let edits = finding["fix"]["edits"].as_array().unwrap();
        let steps = Vec::from_iter(edits.iter().map(|it| json!([it["operation"], it["file"]])));
        let expected = json!([
            ["set", "<home>/.claude.json"],
            ["remove", "<home>/.claude/settings.json"]
        ]);
        assert_eq!(json!(steps), expected);

        let outcome = sandbox.check(&["--quick", "--fix", "--yes"]);
        outcome.assert_verdict("connected").assert_hides(&secret);
        let expected = json!({"command": "notes", "args": ["-v"], "env": {"NOTES_KEY": secret}});
        assert_eq!(written(&sandbox, OWN_CLAUDE), expected);
        assert_eq!(mode(&sandbox.path(OWN_CLAUDE)), 0o600);
        assert!(!sandbox.read(SETTINGS).contains(&secret));

        assert_eq!(sandbox.run(&["undo"]).status, 0);
        assert_eq!(sandbox.read(SETTINGS), settings(&secret));
        let after = fs::read_to_string(sandbox.path(OWN_CLAUDE)).ok();
        assert_eq!(after.as_deref(), before);
    }
}

#[test]
fn a_new_file_stays_after_undo_if_it_has_been_added_to() {
    let sandbox = stage();
    sandbox.write(SETTINGS, settings(""));
    sandbox.check(&["--quick", "--fix", "--yes"]);
    let grown = sandbox.read(OWN_CLAUDE).replacen('{', "{\"tips\": 1,", 1);
    sandbox.write(OWN_CLAUDE, grown);
    sandbox.run(&["undo"]);
    let after: Value = serde_json::from_str(&sandbox.read(OWN_CLAUDE)).unwrap();
    assert_eq!(after, json!({"tips": 1, "mcpServers": {}}));
}

#[test]
fn a_secret_is_not_moved_to_where_more_people_can_read_it() {
    for (source, destination) in [
        (SETTINGS, OWN_CLAUDE),
        (".claude/settings.local.json", CLAUDE),
    ] {
        let sandbox = stage();
        let text = settings(&token().to_lowercase());
        set_mode(&sandbox.write(source, &text), 0o600);
        let mode = if destination == CLAUDE { 0o600 } else { 0o644 };
        set_mode(&sandbox.write(destination, "{}"), mode);
        let outcome = sandbox.check(&["--fix", "--yes", "--trust-project"]);
        outcome.assert_cause("config-not-read");
        assert!(outcome.stderr.contains("a secret's value"), "{outcome}");
        assert_eq!(
            (sandbox.read(source), sandbox.read(destination)),
            (text, "{}".into())
        );
    }
}

#[test]
fn a_server_stays_if_its_new_file_cannot_be_written_or_was_not_named() {
    let sandbox = stage();
    sandbox.write(SETTINGS, settings(""));
    sandbox.check(&["--config", SETTINGS, "--fix", "--yes"]);
    assert_eq!(sandbox.read(SETTINGS), settings(""));

    set_mode(&sandbox.write(OWN_CLAUDE, "{}"), 0o400);
    let outcome = sandbox.check(&["--quick", "--fix", "--yes"]);
    outcome.assert_cause("config-not-read");
    assert!(outcome.stderr.contains("their new file"), "{outcome}");
    assert_eq!(sandbox.read(SETTINGS), settings(""));
}

#[test]
fn utf16_becomes_utf8_together_with_what_it_hid() {
    let sound = config(CURSOR, &command("notes")).replace("\"notes\":", "\"é\":");
    let broken = sound.replace("\" }", "\", }");
    for (text, unit) in [
        (&sound, u16::to_le_bytes as fn(u16) -> [u8; 2]),
        (&broken, u16::to_be_bytes),
    ] {
        let sandbox = stage();
        let wide: Vec<u8> = format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(unit)
            .collect();
        let path = sandbox.write(OWN_CURSOR, &wide);
        let outcome = sandbox.check(&["--quick", "--fix", "--yes"]);
        outcome.assert_verdict("connected");
        assert_eq!(sandbox.read(OWN_CURSOR), sound);
        sandbox.run(&["undo"]);
        assert_eq!(fs::read(path).unwrap(), wide);
    }
}

#[test]
fn a_server_in_json_becomes_a_table_of_codexs_toml() {
    let sandbox = stage();
    let own = "model = \"x\" # Mine.\n";
    sandbox.write(CODEX, own);
    sandbox.write(".codex/mcp.json", config(CURSOR, &command("notes")));
    let outcome = sandbox.check(&["--quick", "--fix", "--yes"]);
    let expected = format!("{own}\n[mcp_servers.notes]\ncommand = \"notes\"\n");
    assert_eq!(sandbox.read(CODEX), expected, "{outcome}");
}

#[test]
fn the_tables_of_an_array_get_their_names() {
    let text = "[[mcp_servers]] # First.\nname = 'a'\ncommand = 'notes'\n[mcp_servers.env]\nA = '1'\n\n\
                [[mcp_servers]]\nname = 'b'\ncommand = 'notes'\n";
    let expected = "[mcp_servers.a] # First.\ncommand = 'notes'\n[mcp_servers.a.env]\nA = '1'\n\n\
                    [mcp_servers.b]\ncommand = 'notes'\n";
    let (outcome, fixed) = after_fix(CODEX, text);
    assert_eq!((outcome.status, fixed.as_str()), (0, expected), "{outcome}");
    let twice = text.replace("'b'", "'a'");
    assert_eq!(after_fix(CODEX, &twice).1, twice);
}
