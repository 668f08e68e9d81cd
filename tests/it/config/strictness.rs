//! What each client demands of an entry, and what a breach costs its neighbours.

use serde_json::{Value, json};

use super::stage::{CLAUDE, CODEX, GEMINI, OPENCODE, config, stage};
use crate::support::Sandbox;

const OWN_CODEX: &str = "home/.codex/config.toml";
const OWN_OPENCODE: &str = "home/.config/opencode/opencode.json";
const PLAIN: &str = r#""command": "notes""#;
const LOCAL: &str = r#""type": "local", "command": ["notes"]"#;

#[test]
fn a_value_is_judged_by_the_clients_own_schema() {
    for (file, sound, field, says) in [
        (CLAUDE, PLAIN, r#""timeout": 0.5"#, "a whole number"),
        (CLAUDE, PLAIN, r#""args": null"#, "a list of strings"),
        (CLAUDE, PLAIN, r#""env": {"A": null}"#, "a value in `env`"),
        (GEMINI, PLAIN, r#""timeout": true"#, "a number"),
        (GEMINI, PLAIN, r#""env": {"PORT": 80}"#, "in quotes"),
        (OPENCODE, LOCAL, r#""enabled": "no""#, "`true` or `false`"),
    ] {
        let outcome = stage().check_entry(file, &format!("{sound}, {field}"));
        outcome.assert_cause("config-entry-shape").assert_says(says);
    }
}

#[test]
fn a_number_in_quotes_has_a_proven_fix() {
    stage()
        .check_entry(CLAUDE, &format!(r#"{PLAIN}, "timeout": "60000""#))
        .assert_proven("config-entry-shape");
}

#[test]
fn what_a_client_converts_or_does_not_read_is_no_fault() {
    for (file, sound, field) in [
        (GEMINI, PLAIN, r#""timeout": "60000", "args": [80]"#),
        (GEMINI, PLAIN, r#""type": "local""#),
        (CLAUDE, PLAIN, r#""headers": 1"#),
        (OPENCODE, LOCAL, r#""timeout": {"startup": 9000}"#),
    ] {
        let outcome = stage().check_entry(file, &format!("{sound}, {field}"));
        outcome.assert_quiet().assert_verdict("connected");
    }
}

#[test]
fn variables_that_a_client_takes_and_cannot_use_are_a_warning() {
    stage()
        .check_entry(GEMINI, &format!(r#"{PLAIN}, "env": ["A=1"]"#))
        .assert_passes_with("warning", "config-entry-shape");
}

#[test]
fn a_switch_that_the_client_passes_over_does_not_keep_the_server_from_starting() {
    for (file, entry) in [
        (CLAUDE, format!(r#"{PLAIN}, "disabled": true"#)),
        (CODEX, "command = 'notes'\ndisabled = true".into()),
        (
            OPENCODE,
            format!(r#"{LOCAL}, "disabled": true, "timeout": 9000"#),
        ),
    ] {
        stage()
            .check_entry(file, &entry)
            .assert_verdict("connected")
            .assert_passes_with("warning", "config-unknown-field")
            .assert_says("starts the server all the same");
    }
    stage()
        .check_entry(OPENCODE, &format!(r#"{LOCAL}, "disabled": true"#))
        .assert_verdict("skipped");
}

fn with_codex_neighbour(fields: &str) -> Sandbox {
    let sandbox = stage();
    let sound = config(CODEX, "command = 'notes'");
    sandbox.write(OWN_CODEX, format!("{sound}[mcp_servers.tides]\n{fields}\n"));
    sandbox
}

#[test]
fn a_wrong_entry_costs_codex_every_server_even_when_it_is_disabled() {
    for fields in [
        "command = 'notes'\nargs = [1]",
        "command = 1\nenabled = false",
        "enabled = false",
    ] {
        let sandbox = with_codex_neighbour(fields);
        let outcome = sandbox.check(&["--server", "notes"]);
        outcome
            .assert_cause("config-spoiled")
            .assert_says("`tides` at");
        assert_eq!(outcome.starts(), 0);
        sandbox
            .check(&["--server", "tides"])
            .assert_verdict("failed");
    }
}

#[test]
fn a_fault_that_shows_only_at_the_start_costs_no_neighbour() {
    for fields in ["command = ''", "url = 'nowhere'"] {
        let outcome = with_codex_neighbour(fields).check(&["--quick", "--server", "notes"]);
        outcome.assert_quiet();
    }
}

#[test]
fn a_required_server_that_fails_costs_codex_its_neighbours() {
    let neighbour = |fields| {
        let outcome = with_codex_neighbour(fields).check(&["--quick", "--yes"]);
        let rows = outcome.json["servers"].as_array().unwrap();
        let row = rows.iter().find(|row| row["name"] == "notes").unwrap();
        (row["verdict"].clone(), row["findings"][0]["code"].clone())
    };
    for fields in [
        "command = 'gone'\nrequired = true",
        "command = ''\nrequired = true",
        "command = 'notes --all'\nrequired = true",
    ] {
        assert_eq!(
            neighbour(fields),
            (json!("failed"), json!("config-spoiled")),
            "{fields}"
        );
    }
    for fields in [
        "command = 'gone'\nrequired = false",
        "command = 'gone'\nrequired = true\nenabled = false",
        "command = 'notes'\nrequired = true",
        "command = 'notes'\nrequired = true\nenabled_tools = []",
    ] {
        assert_eq!(neighbour(fields).0, "connected", "{fields}");
    }
}

#[test]
fn gemini_cli_starts_no_command_with_a_provider_that_needs_a_url() {
    let check = |provider| {
        stage().check_entry(
            GEMINI,
            &format!(r#"{PLAIN}, "authProviderType": "{provider}""#),
        )
    };
    for provider in ["google_credentials", "service_account_impersonation"] {
        check(provider)
            .assert_cause("config-entry-shape")
            .assert_says("Remove `authProviderType`");
    }
    check("dynamic_discovery").assert_verdict("connected");
}

#[test]
fn opencode_skips_a_nested_entry_whose_timeout_is_a_number() {
    let check = |fields| {
        let text = format!(r#"{{"mcp": {{"servers": {{"notes": {{{LOCAL}, {fields}}}}}}}}}"#);
        stage().check_file(OPENCODE, text)
    };
    check(r#""timeout": 9000"#)
        .assert_cause("config-entry-shape")
        .assert_says("under `mcp.servers`");
    check(r#""timeout": {"startup": 9000}"#).assert_verdict("connected");
    check(r#""timeout": 9000, "enabled": true"#).assert_verdict("connected");
}

#[test]
fn fixing_the_wrong_entry_brings_its_neighbours_back() {
    let sandbox = with_codex_neighbour("command = 'notes'\nargs = [1]");
    let outcome = sandbox.check(&["--quick", "--yes", "--fix"]);
    outcome.assert_quiet().assert_verdict("connected");
}

#[test]
fn opencode_loses_the_other_files_too_unless_the_entry_passes_for_a_switch() {
    let check = |tides: Value| {
        let sandbox = stage();
        sandbox.write(OWN_OPENCODE, config(OPENCODE, LOCAL));
        sandbox.write(OPENCODE, json!({"mcp": {"tides": tides}}).to_string());
        sandbox.check(&["--quick", "--server", "notes"])
    };
    check(json!({"command": "notes"})).assert_cause("config-spoiled");
    check(json!({"type": "local", "command": ["notes", "{file:gone}"]}))
        .assert_cause("config-spoiled")
        .assert_says("cannot be read");
    check(json!({"command": "notes", "enabled": true})).assert_quiet();
}

#[test]
fn claude_code_skips_only_the_wrong_entry_and_falls_back_on_the_next() {
    let sandbox = stage();
    sandbox.write("home/.claude.json", config(CLAUDE, PLAIN));
    sandbox.write(CLAUDE, config(CLAUDE, r#""command": 1"#));
    let outcome = sandbox.check(&["--quick", "--yes"]);
    outcome.assert_cause("config-entry-shape");
    assert_eq!(outcome.starts(), 1);
}

#[test]
fn a_file_that_does_not_parse_costs_the_others_only_where_the_client_then_stops() {
    for (broken, sound, text, is_lost) in [
        (OWN_OPENCODE, OPENCODE, config(OPENCODE, LOCAL), true),
        ("home/.claude.json", CLAUDE, config(CLAUDE, PLAIN), true),
        (CLAUDE, "home/.claude.json", config(CLAUDE, PLAIN), false),
    ] {
        let sandbox = stage();
        sandbox.write(broken, "{");
        let outcome = sandbox.check_file(sound, text);
        if is_lost {
            outcome
                .assert_cause("config-spoiled")
                .assert_says("cannot parse");
        } else {
            outcome.assert_quiet();
        }
    }
}

#[test]
fn a_byte_order_mark_fails_every_server_of_gemini_cli_and_is_fixed() {
    let sandbox = stage();
    let servers =
        json!({"mcpServers": {"first": {"command": "notes"}, "notes": {"command": "notes"}}});
    sandbox.write("home/.gemini/settings.json", format!("\u{feff}{servers}"));
    let outcome = sandbox.check(&["--quick", "--yes"]);
    outcome.assert_cause("config-bom");
    assert_eq!(
        outcome
            .stdout
            .matches(r#""root_cause": "config-bom""#)
            .count(),
        2
    );
    sandbox.check(&["--quick", "--yes", "--fix"]).assert_quiet();
}

#[test]
fn opencode_reads_servers_and_common_limits_in_its_newer_layout() {
    let servers = json!({"notes": {"type": "local", "command": ["notes"]}});
    let text = json!({"mcp": {"timeout": {"startup": 9000}, "servers": servers}});
    let outcome = stage().check_file(OPENCODE, text.to_string());
    outcome.assert_quiet().assert_verdict("connected");
}

#[test]
fn a_value_that_fits_the_schema_and_cannot_work_costs_only_its_entry() {
    let entry = format!(r#"{LOCAL}, "timeout": 9999999999"#);
    stage()
        .check_entry(OPENCODE, &entry)
        .assert_cause("config-entry-shape")
        .assert_says("at most");
    for field in ["cwd = ''", "startup_timeout_sec = 0"] {
        let sandbox = with_codex_neighbour(&format!("command = 'notes'\n{field}"));
        sandbox
            .check(&["--server", "tides"])
            .assert_cause("config-entry-shape");
        sandbox
            .check(&["--quick", "--server", "notes"])
            .assert_quiet();
    }
}

#[test]
fn a_list_of_servers_costs_opencode_its_other_files() {
    let sandbox = stage();
    sandbox.write(OWN_OPENCODE, r#"{"mcp": []}"#);
    sandbox
        .check_entry(OPENCODE, LOCAL)
        .assert_cause("config-spoiled")
        .assert_says("not an object");
}

#[test]
fn opencode_leaves_the_dollar_of_another_clients_placeholder() {
    let entry = format!(r#"{LOCAL}, "environment": {{"DIR": "${{env:NOTES_DIR}}"}}"#);
    let outcome = stage().check_entry(OPENCODE, &entry);
    outcome
        .assert_passes_with("warning", "variable-not-expanded")
        .assert_says("the `$` before it");
    assert_eq!(outcome.journal[0]["env"]["DIR"], "$/srv/notes");
}

#[test]
fn null_in_place_of_an_entry_costs_gemini_cli_its_neighbours() {
    let check = |other: Value| {
        let text = json!({"mcpServers": {"notes": {"command": "notes"}, "other": other}});
        stage().check_file(GEMINI, text.to_string())
    };
    check(Value::Null).assert_cause("config-spoiled");
    check(json!("text")).assert_verdict("connected");
}
