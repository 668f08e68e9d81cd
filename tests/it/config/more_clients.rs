//! How Antigravity, OpenClaw, Kiro, Junie, Qwen Code, Roo Code and Continue find and read entries.

use serde_json::{Value, json};

use super::stage::*;
use crate::support::{Outcome, Sandbox};

const CLAW: &str = "home/.openclaw/openclaw.json";
const QWEN: &str = "home/.qwen/settings.json";
const ROO: &str =
    "home/.config/Code/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json";
const CONTINUE: &str = "home/.continue/config.yaml";

fn discover(sandbox: &Sandbox, file: &str, content: impl ToString) -> Outcome {
    sandbox.write(file, content.to_string());
    sandbox.check(&["--quick", "--yes", "--trust-project"])
}

fn notes(entry: Value) -> Value {
    json!({"mcpServers": {"notes": entry}})
}

#[test]
fn each_clients_file_is_found_as_its_own() {
    let plain = notes(json!({"command": "notes"})).to_string();
    let listed = "mcpServers:\n  - name: notes\n    command: notes\n";
    let older = r#"{"experimental": {"modelContextProtocolServers":
        [{"transport": {"type": "stdio", "command": "notes"}}]}}"#;
    for (client, file, content) in [
        (
            "Antigravity",
            "home/.gemini/config/mcp_config.json",
            &*plain,
        ),
        ("Antigravity", ".agents/mcp_config.json", &plain),
        ("Kiro", "home/.kiro/settings/mcp.json", &plain),
        ("Kiro", ".kiro/agents/writer.json", &plain),
        ("Junie", ".junie/mcp/mcp.json", &plain),
        ("Qwen Code", QWEN, &plain),
        ("Roo Code", ".roo/mcp.json", &plain),
        (
            "OpenClaw",
            CLAW,
            "// Mine.\n{mcp: {servers: {notes: {command: 'notes',},},},}",
        ),
        ("Continue", CONTINUE, listed),
        ("Continue", ".continue/mcpServers/mine.yaml", listed),
        ("Continue", ".continue/mcpServers/mcp.json", &plain),
        (
            "Continue",
            ".continue/mcpServers/notes.json",
            r#"{"command": "notes"}"#,
        ),
        ("Continue", "home/.continue/config.json", older),
    ] {
        let outcome = discover(&stage(), file, content);
        assert_eq!(
            outcome.assert_quiet().server()["target"]["client"],
            client,
            "{file}"
        );
        let copy = format!("backup/{}", file.trim_start_matches("home/"));
        let outcome = stage().check_file(&copy, content);
        assert_eq!(
            outcome.assert_quiet().server()["target"]["client"],
            client,
            "{copy}"
        );
    }
}

#[test]
fn openclaw_fills_in_its_own_variables_and_drops_dangerous_ones() {
    let config = "{env: {vars: {MODE: 'fast'}}, mcp: {servers: {notes: {command: 'notes',
        args: ['${MODE}', '${NOTES_DIR}'], env: {PORT: 80, PYTHONPATH: '/lib'}}}}}";
    let outcome = discover(&stage(), CLAW, config);
    let env = outcome
        .assert_passes_with("warning", "variable-discarded")
        .env();
    assert_eq!([&env["ARGUMENTS"], &env["PORT"]], ["fast /srv/notes", "80"]);
    assert!(env["NOTES_TOKEN"].is_null() && env["PYTHONPATH"].is_null());
}

#[test]
fn a_retired_field_costs_openclaw_every_server() {
    let config =
        "{mcp: {servers: {notes: {command: 'notes'}, old: {command: 'notes', disabled: true}}}}";
    let outcome = discover(&stage(), CLAW, config);
    let report = &outcome.stdout;
    assert!(
        report.contains("config-spoiled") && report.contains("`enabled: false`"),
        "{report}"
    );
    assert_eq!(outcome.status, 1, "{report}");
}

#[test]
fn openclaw_does_not_read_the_usual_key() {
    let outcome = discover(&stage(), CLAW, notes(json!({"command": "notes"})));
    let message = outcome.finding("config-wrong-key")["message"].to_string();
    assert!(message.contains("`mcp.servers`"), "{outcome}");
}

#[test]
fn a_filter_inside_a_field_hides_tools() {
    let config = "{mcp: {servers: {notes: {command: 'notes', toolFilter: {exclude: ['*']}}}}}";
    let outcome = discover(&stage(), CLAW, config);
    assert!(outcome.stdout.contains("toolFilter.exclude"), "{outcome}");
}

#[test]
fn qwen_code_probes_only_on_request() {
    let outcome = discover(&stage(), QWEN, notes(json!({"command": "notes"})));
    assert_eq!(outcome.methods()[0], "initialize");
    let entry = json!({"command": "notes", "versionNegotiation": "auto"});
    let outcome = discover(&stage(), QWEN, notes(entry));
    assert_eq!(outcome.assert_quiet().methods()[0], "server/discover");
}

#[test]
fn qwen_code_knows_no_defaults() {
    let entry = json!({"command": "notes", "args": ["$NOTES_DIR", "${MODE:-fast}"]});
    let outcome = discover(&stage(), QWEN, notes(entry));
    outcome.assert_passes_with("warning", "variable-not-expanded");
    // A later start is the trial of the fix.
    let first = outcome.journal.iter().find(|it| it.get("start").is_some());
    assert_eq!(
        first.unwrap()["env"]["ARGUMENTS"],
        "/srv/notes ${MODE:-fast}"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_wrong_entry_costs_roo_code_only_a_projects_file() {
    let config = json!({"mcpServers": {
        "notes": {"command": "notes", "timeout": 3600},
        "slow": {"command": "notes", "timeout": 60000},
    }});
    for (file, is_spoiled) in [(".roo/mcp.json", true), (ROO, false)] {
        let report = discover(&stage(), file, &config).stdout;
        assert!(report.contains("a number from 1 to 3600"), "{report}");
        assert_eq!(report.contains("config-spoiled"), is_spoiled, "{report}");
    }
}

#[test]
fn continue_takes_secrets_from_its_files_and_the_shell() {
    let sandbox = stage();
    sandbox.write("home/.continue/.env", "MODE=fast\n");
    let config = "mcpServers:\n  - name: notes\n    command: notes\n    args:\n      \
                  - ${{ secrets.MODE }}\n      - ${{ secrets.NOTES_DIR }}\n";
    let outcome = discover(&sandbox, CONTINUE, config);
    let env = outcome.assert_quiet().env();
    assert_eq!(env["ARGUMENTS"], "fast /srv/notes");
    assert!(env["MODE"].is_null());
}

#[test]
fn an_item_of_a_list_is_fixed_in_place() {
    let sandbox = stage_needing("[ \"$DIR\" = /srv/notes ]");
    let config = "mcpServers:\n  - uses: acme/search\n  - name: notes\n    command: notes\n    \
                  env:\n      DIR: ${NOTES_DIR}\n";
    let path = sandbox.write(CONTINUE, config);
    let outcome = sandbox.check(&["--quick", "--yes", "--fix"]);
    let fixed = config.replace("${NOTES_DIR}", "\"${{ secrets.NOTES_DIR }}\"");
    assert_eq!(std::fs::read_to_string(path).unwrap(), fixed, "{outcome}");
}

#[test]
fn continue_needs_a_list() {
    let outcome = discover(
        &stage(),
        CONTINUE,
        "mcpServers:\n  notes:\n    command: notes\n",
    );
    let message = outcome.finding("config-entry-shape")["message"].to_string();
    assert!(message.contains("needs a list"), "{outcome}");
}

#[test]
fn continues_older_file_yields_to_the_newer() {
    let sandbox = stage();
    sandbox.write(CONTINUE, "name: mine\n");
    let servers = json!([{"transport": {"type": "stdio", "command": "notes"}}]);
    let config = json!({"experimental": {"modelContextProtocolServers": servers}});
    let outcome = discover(&sandbox, "home/.continue/config.json", config);
    outcome.finding("config-not-read");
    assert!(outcome.journal.is_empty(), "{outcome}");
}

#[test]
fn an_mcp_json_in_a_folder_where_the_client_reads_none_is_reported() {
    for folder in [
        ".cline",
        ".codex",
        ".gemini",
        ".qwen",
        ".zed",
        ".opencode",
        ".continue",
        ".kiro",
        ".junie",
    ] {
        let config = notes(json!({"command": "notes"}));
        discover(&stage(), &format!("{folder}/mcp.json"), config).assert_cause("config-not-read");
    }
}

#[test]
fn a_fix_changes_only_the_fault_in_each_dialect() {
    let served = stage().serve(&[]);
    let url = &served.url;
    let claw =
        |servers: &str| format!("// Mine.\n{{\n  mcp: {{\n    {servers}, // Why.\n  }},\n}}\n");
    let remote = |field: &str| format!("{{\"mcpServers\": {{\"notes\": {{{field}: \"{url}\"}}}}}}");
    for (file, text, old, new) in [
        (
            CLAW,
            claw("servers: {notes: {command: 'notes', disabled: false}}"),
            "disabled: false",
            "\"enabled\": true",
        ),
        (
            CLAW,
            claw("mcpServers: {notes: {command: 'notes'}}"),
            "mcpServers",
            "\"servers\"",
        ),
        (
            CLAW,
            claw(&format!("servers: {{notes: {{url: '{url}'}}}}")),
            "'}",
            "', \"transport\": \"streamable-http\"}",
        ),
        (QWEN, remote("\"url\""), "\"url\"", "\"httpUrl\""),
        (
            ".roo/mcp.json",
            remote("\"type\": \"http\", \"url\""),
            "\"http\"",
            "\"streamable-http\"",
        ),
        (
            ".kiro/settings/mcp.json",
            remote("\"serverUrl\""),
            "serverUrl",
            "url",
        ),
        (
            ".agents/mcp_config.json",
            remote("\"httpUrl\""),
            "httpUrl",
            "serverUrl",
        ),
        (
            ".junie/mcp/mcp.json",
            notes(json!({"cmd": "notes"})).to_string(),
            "cmd",
            "command",
        ),
        (
            CONTINUE,
            "# Mine.\r\nmcp_servers:\r\n  - name: notes # Why.\r\n    command: notes\r\n".into(),
            "mcp_servers",
            "mcpServers",
        ),
        (
            CONTINUE,
            format!("mcpServers:\n  - name: notes\n    type: http # Why.\n    url: {url}\n"),
            "http #",
            "\"streamable-http\" #",
        ),
        (
            ".continue/mcpServers/notes.json",
            r#"{"command": "notes", "args": [1]}"#.into(),
            "1",
            "\"1\"",
        ),
    ] {
        let sandbox = stage();
        sandbox.write(file, &text);
        let outcome = sandbox.check(&["--quick", "--yes", "--trust-project", "--fix"]);
        assert_eq!(sandbox.read(file), text.replace(old, new), "{outcome}");
        outcome.assert_verdict("connected");
    }
}

#[test]
fn servers_under_the_usual_key_move_to_openclaws() {
    let sandbox = stage();
    sandbox.write(
        CLAW,
        "{\n  // Mine.\n  mcpServers: {\n    notes: {command: 'notes'},\n  },\n}\n",
    );
    let outcome = sandbox.check(&["--quick", "--yes", "--fix"]);
    outcome.assert_verdict("connected");
    let text = sandbox.read(CLAW);
    assert!(
        text.contains("// Mine.") && text.contains("{command: 'notes'}"),
        "{text}"
    );
}

#[test]
fn qwen_code_allows_and_excludes_servers_by_pattern() {
    for (lists, is_loaded) in [
        (json!({"allowed": ["n?t*"]}), true),
        (json!({"allowed": ["n.tes"]}), false),
        (json!({"allowed": ["notes"], "excluded": ["*te*"]}), false),
        (json!({"excluded": ["notes?"]}), true),
    ] {
        let config = json!({"mcp": lists, "mcpServers": {"notes": {"command": "notes"}}});
        let outcome = discover(&stage(), QWEN, config);
        assert_eq!(outcome.starts() > 0, is_loaded, "{outcome}");
    }
}

#[test]
fn roo_code_knows_one_of_the_editors_placeholders() {
    let entry = |word: &str| notes(json!({"command": "notes", "args": [word]}));
    discover(&stage(), ".roo/mcp.json", entry("${workspaceFolder}")).assert_quiet();
    discover(&stage(), ".roo/mcp.json", entry("${userHome}")).finding("variable-not-expanded");
}

#[test]
fn the_servers_of_kiros_powers_are_not_misplaced() {
    let mut config = notes(json!({"command": "notes"}));
    config["powers"] = json!({"mcpServers": {"power-wiki": {"command": "wiki-mcp"}}});
    discover(&stage(), "home/.kiro/settings/mcp.json", config).assert_quiet();
}

#[test]
fn continues_keys_for_a_url_are_masked() {
    let (key, header) = (token(), token().to_uppercase());
    let config = format!(
        "mcpServers:\n  - name: notes\n    url: no-address\n    apiKey: {key}\n  \
         - {{name: wiki, url: none, requestOptions: {{headers: {{X-Key: {header}}}}}}}\n"
    );
    let outcome = discover(&stage(), CONTINUE, config);
    outcome.assert_hides(&key).assert_hides(&header);
}

#[test]
fn client_limits_discovery_to_one() {
    let sandbox = stage();
    let config = notes(json!({"command": "notes"})).to_string();
    for file in [QWEN, "home/.kiro/settings/mcp.json", "home/.acme/mcp.json"] {
        sandbox.write(file, &config);
    }
    for (id, name) in [
        ("kiro", "Kiro"),
        ("qwen-code", "Qwen Code"),
        ("other", "an unknown client"),
    ] {
        let outcome = sandbox.check(&["--quick", "--yes", "--client", id]);
        assert_eq!(outcome.server()["target"]["client"], name);
    }
}

#[test]
fn a_comment_suits_only_kiros_editor() {
    let config = format!("// Mine.\n{}", notes(json!({"command": "notes"})));
    discover(&stage(), "home/.kiro/settings/mcp.json", config)
        .assert_passes_with("warning", "config-syntax")
        .assert_says("`kiro-cli` cannot read it");
}

#[test]
fn kiros_agents_do_not_outrank_each_other() {
    let sandbox = stage();
    let mut agent = notes(json!({"command": "notes", "timeout": 120_000}));
    agent["hooks"] = json!({"agentSpawn": [{"command": "git status"}]});
    for file in [".kiro/agents/editor.json", ".kiro/agents/writer.json"] {
        sandbox.write(file, agent.to_string());
    }
    sandbox
        .check(&["--quick", "--config", ".kiro/agents/writer.json"])
        .assert_quiet();
}

#[test]
fn antigravity_knows_the_field_that_its_store_writes() {
    let config = notes(json!({"$typeName": "CommandTemplate", "command": "notes"}));
    discover(&stage(), "home/.gemini/config/mcp_config.json", config).assert_quiet();
}

#[test]
fn a_package_that_is_left_blank_is_not_the_value_of_an_option() {
    let config =
        "mcpServers:\n  - name: notes\n    command: notes\n    args: [-y, <your-server>]\n";
    discover(&stage(), CONTINUE, config)
        .assert_cause("placeholder-value")
        .assert_hides("the value of");
}
