//! Claude Code's plugins, held to what release 2.1.358 does with them.

use super::*;

const ROOT: &str = "home/.claude/plugins/cache/acme/kit/1.0.0";
const INDEX: &str = "home/.claude/plugins/installed_plugins.json";
const SETTINGS: &str = "home/.claude/settings.json";
const SERVE: &str = "${CLAUDE_PLUGIN_ROOT}/bin/serve";

/// Installs and enables the plugin `kit`. `servers` go in its `.mcp.json`, unless they are null.
fn with_plugin(sandbox: Sandbox, mut manifest: Value, servers: Value) -> Sandbox {
    manifest["name"] = "kit".into();
    sandbox.ship_server(ROOT);
    sandbox.write_json(&format!("{ROOT}/.claude-plugin/plugin.json"), manifest);
    if !servers.is_null() {
        sandbox.write_json(&format!("{ROOT}/.mcp.json"), servers);
    }
    let record = json!({"scope": "user", "installPath": sandbox.path(ROOT)});
    sandbox.write_json(
        INDEX,
        json!({"version": 2, "plugins": {"kit@acme": [record]}}),
    );
    sandbox.write_json(SETTINGS, json!({"enabledPlugins": {"kit@acme": true}}));
    sandbox
}

fn plain() -> Sandbox {
    with_plugin(
        stage(),
        json!({}),
        json!({"mcpServers": {"a": {"command": SERVE}}}),
    )
}

#[test]
fn a_server_gets_the_plugins_folders_and_waits_for_approval() {
    let args = ["${CLAUDE_PROJECT_DIR}", "${CLAUDE_PLUGIN_DATA}"];
    let sandbox = with_plugin(
        stage(),
        json!({}),
        json!({"a": {"command": SERVE, "args": args}}),
    );
    let data = "home/.claude/plugins/data/kit-acme";
    sandbox.write(&format!("{data}/state"), "");
    let unasked = sandbox.check(&["--quick"]);
    assert_eq!(unasked.assert_cause("launch-not-approved").starts(), 0);

    let outcome = sandbox.discover();
    assert_eq!(outcome.assert_quiet().results(), ["plugin:kit:a connected"]);
    let expected = format!("{} {}", sandbox.root.display(), sandbox.path(data));
    assert_eq!(outcome.server_arguments(), expected);
    assert_eq!(outcome.env()["CLAUDE_PLUGIN_ROOT"], sandbox.path(ROOT));
}

#[test]
fn a_folder_for_data_that_is_missing_is_stood_in_for() {
    let needing = stage_needing(r#"touch "$CLAUDE_PLUGIN_DATA/state""#);
    let sandbox = with_plugin(needing, json!({}), json!({"a": {"command": SERVE}}));
    let outcome = sandbox.discover();
    let folder = outcome.assert_quiet().env()["CLAUDE_PLUGIN_DATA"].as_str();
    assert!(!std::path::Path::new(folder.unwrap()).exists());
}

#[test]
fn the_manifests_servers_join_those_of_the_usual_file_and_outrank_them() {
    let entry = |word: &str| json!({"command": SERVE, "args": [word]});
    let manifest = json!({"mcpServers": ["./more.json", {"a": entry("inline")}]});
    let sandbox = with_plugin(stage(), manifest, json!({"a": {"command": "gone"}}));
    sandbox.write_json(&format!("{ROOT}/more.json"), json!({"b": entry("more")}));
    let expected = ["a connected", "b connected", "a skipped"].map(|it| format!("plugin:kit:{it}"));
    assert_eq!(sandbox.discover().results(), expected);
}

#[test]
fn a_plugin_that_is_off_here_is_not_started() {
    let off = json!({"enabledPlugins": {"kit@acme": false}});
    for (file, settings) in [
        (SETTINGS, &off),
        (SETTINGS, &json!({})),
        (".claude/settings.local.json", &off),
    ] {
        let sandbox = plain();
        sandbox.write_json(file, settings.clone());
        let outcome = sandbox.discover();
        outcome.assert_passes_with("note", "config-disabled");
        assert_eq!(outcome.starts(), 0);
    }
}

#[test]
fn the_users_lists_know_a_server_by_its_full_name() {
    let sandbox = plain();
    let project = sandbox.root.display().to_string();
    let projects = json!({"projects": {project: {"disabledMcpServers": ["plugin:kit:a"]}}});
    sandbox.write_json("home/.claude.json", projects);
    assert_eq!(sandbox.discover().results(), ["plugin:kit:a skipped"]);
}

#[test]
fn a_plugin_of_another_project_is_named_with_the_command_that_checks_it() {
    let sandbox = plain();
    for (project, verdict) in [
        ("/srv/shop".into(), "skipped"),
        (sandbox.root.clone(), "connected"),
    ] {
        let record = json!({"installPath": sandbox.path(ROOT), "projectPath": project});
        sandbox.write_json(INDEX, json!({"plugins": {"kit@acme": [record]}}));
        let outcome = sandbox.discover();
        if outcome.assert_verdict(verdict).starts() == 0 {
            outcome.assert_says("cd /srv/shop && mcptriage check --client claude-code");
        }
    }
}

#[test]
fn the_users_own_entry_of_the_same_server_counts_instead() {
    let sandbox = with_plugin(stage(), json!({}), json!({"a": {"command": "notes"}}));
    let own = json!({"mcpServers": {"mine": {"command": "notes"}}});
    sandbox.write_json("home/.claude.json", own);
    assert_eq!(
        sandbox.discover().results(),
        ["mine connected", "plugin:kit:a skipped"]
    );
}

#[test]
fn a_marketplace_stands_in_for_a_manifest_and_must_list_the_plugin() {
    let sandbox = with_plugin(stage(), json!({}), Value::Null);
    std::fs::remove_dir_all(sandbox.path(&format!("{ROOT}/.claude-plugin"))).unwrap();
    let known = json!({"acme": {"installLocation": sandbox.path("acme")}});
    sandbox.write_json("home/.claude/plugins/known_marketplaces.json", known);
    let catalogue = "acme/.claude-plugin/marketplace.json";
    let listed = json!({"name": "kit", "mcpServers": {"a": {"command": SERVE}}});
    sandbox.write_json(catalogue, json!({"plugins": [listed]}));
    assert_eq!(sandbox.discover().results(), ["plugin:kit:a connected"]);

    sandbox.write_json(catalogue, json!({"plugins": []}));
    sandbox.write_json(
        &format!("{ROOT}/.mcp.json"),
        json!({"a": {"command": SERVE}}),
    );
    sandbox.discover().assert_cause("package-not-installed");
}

#[test]
fn a_wrong_manifest_is_its_authors_fault_at_its_line() {
    let uses_unknown = json!({"a": {"command": SERVE, "args": ["${user_config.colour}"]}});
    for (servers, line) in [
        (json!("more.json"), "mcpServers"),
        (json!("./gone.json"), "mcpServers"),
        (json!({"odd": {"command": 5}}), "odd"),
        (uses_unknown, "user_config"),
    ] {
        let sandbox = with_plugin(stage(), json!({"mcpServers": servers}), Value::Null);
        sandbox.write_json(
            &format!("{ROOT}/more.json"),
            json!({"a": {"command": SERVE}}),
        );
        let outcome = sandbox.discover();
        outcome.assert_cause_at("package-invalid", line);
        assert!(sandbox.blames_author());
        assert_eq!(
            outcome.assert_says("reinstall the plugin `kit`").starts(),
            0
        );
    }
}

#[test]
fn a_file_that_does_not_parse_has_a_row_and_spares_the_users_entries() {
    for (file, name) in [
        (format!("{ROOT}/.claude-plugin/plugin.json"), "kit"),
        (format!("{ROOT}/.mcp.json"), "kit"),
        (INDEX.to_owned(), "installed_plugins.json"),
    ] {
        let sandbox = plain();
        let own = json!({"mcpServers": {"mine": {"command": "notes"}}});
        sandbox.write_json("home/.claude.json", own);
        sandbox.write(&file, r#"{"a": 1,}"#);
        let expected = ["mine connected".to_owned(), format!("{name} config-syntax")];
        assert_eq!(sandbox.discover().results(), expected);
    }
}

#[test]
fn settings_come_from_the_user_or_the_default_and_a_required_one_must_be_there() {
    let options = json!({"team": {"required": true}, "size": {"default": 5}, "note": {}});
    let args = [
        "${user_config.team}",
        "${user_config.size}${user_config.note}",
    ];
    let servers = json!({"a": {"command": SERVE, "args": args}});
    let sandbox = with_plugin(stage(), json!({"userConfig": options}), servers);
    let settings = json!({
        "enabledPlugins": {"kit@acme": true},
        "pluginConfigs": {"kit@acme": {"options": {"team": "blue"}}},
    });
    sandbox.write_json(".claude/settings.json", settings.clone());
    let outcome = sandbox.discover();
    assert_eq!(outcome.assert_cause("package-unconfigured").starts(), 0);
    assert!(!sandbox.blames_author());

    sandbox.write_json(SETTINGS, settings);
    assert_eq!(
        sandbox.discover().assert_quiet().server_arguments(),
        "blue 5"
    );
    let named = sandbox.check_named(&format!("{ROOT}/.mcp.json"));
    assert_eq!(named.assert_quiet().server_arguments(), "blue 5");
}

#[test]
fn a_sensitive_setting_is_asked_for_when_the_server_needs_it() {
    let needing = stage_needing(&format!(r#"[ "$KEY" = {} ]"#, token()));
    let options = json!({"userConfig": {"key": {"required": true, "sensitive": true}}});
    let servers = json!({"a": {"command": SERVE, "env": {"KEY": "${user_config.key}"}}});
    let sandbox = with_plugin(needing, options, servers);
    sandbox.discover().assert_cause("input-needed");
    let given = sandbox.check(&["--quick", "--yes", "--input", "key=NOTES_TOKEN"]);
    given.assert_quiet().assert_hides(&token());
}

#[test]
fn fix_leaves_a_plugins_files_alone() {
    let sandbox = with_plugin(
        stage(),
        json!({}),
        json!({"a": {"command": "notes --quiet"}}),
    );
    let file = format!("{ROOT}/.mcp.json");
    let before = sandbox.read(&file);
    assert_eq!(sandbox.check(&["--quick", "--yes", "--fix"]).status, 1);
    assert_eq!(sandbox.read(&file), before);

    sandbox.write_json(
        &file,
        json!({"a": {"command": "${CLAUDE_PLUGIN_ROOT}/bin/plain"}}),
    );
    sandbox.write(&format!("{ROOT}/bin/plain"), sandbox.read("bin/notes"));
    assert_eq!(sandbox.check(&["--quick", "--yes", "--fix"]).status, 1);
    assert!(sandbox.blames_author());
}

#[test]
fn a_plugin_that_is_not_installed_is_checked_by_its_folder_manifest_or_file() {
    let sandbox = stage();
    sandbox.ship_server("kit");
    sandbox.write_json("kit/.claude-plugin/plugin.json", json!({"name": "kit"}));
    sandbox.write_json("kit/.mcp.json", json!({"a": {"command": SERVE}}));
    for path in ["kit", "kit/.claude-plugin/plugin.json", "kit/.mcp.json"] {
        let outcome = sandbox.check_named(path);
        assert_eq!(outcome.assert_quiet().results(), ["plugin:kit:a connected"]);
    }
}

#[test]
fn somebody_elses_plugin_json_makes_no_plugin_of_a_project() {
    let sandbox = stage();
    sandbox.write_json(
        "plugin.json",
        json!({"name": "panel", "type": "datasource"}),
    );
    let outcome = sandbox.check_entry(CLAUDE, r#""command": "notes""#);
    assert_eq!(outcome.assert_quiet().env()["CLAUDECODE"], "1");
}

#[test]
fn settings_that_do_not_parse_are_named_in_place_of_a_switch() {
    let sandbox = plain();
    sandbox.write(SETTINGS, "{\n\"enabledPlugins\": {\"kit@acme\": true,}}");
    let outcome = sandbox.discover();
    outcome.assert_says("settings.json cannot be read: line 2");
    assert_eq!(outcome.results(), ["plugin:kit:a skipped"]);
}

#[test]
fn a_servers_own_name_leads_to_its_full_one() {
    let outcome = plain().check(&["a"]);
    assert!(outcome.stderr.contains("`plugin:kit:a`?"), "{outcome}");
}
