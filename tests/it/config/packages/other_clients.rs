//! Gemini CLI's extensions, and the plugins of Codex, Copilot CLI and Cursor.

use super::*;

const PORTABLE: &str = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json";

#[test]
fn a_gemini_extension_gets_its_folder_and_settings_unless_it_is_off_here() {
    let sandbox = stage();
    let root = "home/.gemini/extensions/kit";
    sandbox.ship_server(root);
    sandbox.write(&format!("{root}/.env"), "TEAM=blue\n");
    let entry = json!({"command": "${extensionPath}${/}bin/serve", "args": ["${TEAM}"]});
    let manifest =
        json!({"name": "kit", "mcpServers": {"a": entry}, "settings": [{"envVar": "TEAM"}]});
    sandbox.write_json(&format!("{root}/gemini-extension.json"), manifest);
    let outcome = sandbox.discover();
    assert_eq!(outcome.assert_quiet().server_arguments(), "blue");
    assert_eq!(outcome.env()["TEAM"], "blue");

    let here = format!("{}/*", sandbox.root.display());
    for (rules, verdict) in [
        (json!(["!/*", here]), "connected"),
        (json!(["/*", format!("!{here}")]), "skipped"),
        (json!(["!/srv/shop/*"]), "connected"),
    ] {
        let enablement = json!({"kit": {"overrides": rules}});
        sandbox.write_json(
            "home/.gemini/extensions/extension-enablement.json",
            enablement,
        );
        sandbox.discover().assert_verdict(verdict);
    }
    sandbox.write("home/.gemini/extensions/extension-enablement.json", "{,}");
    let outcome = sandbox.discover();
    outcome
        .assert_says("cannot be read")
        .assert_verdict("skipped");
}

#[test]
fn a_linked_extension_is_read_where_it_is_and_a_broken_one_spoils_nothing() {
    let sandbox = stage();
    let record = json!({"type": "link", "source": sandbox.path("kit")});
    sandbox.write_json(
        "home/.gemini/extensions/kit/.gemini-extension-install.json",
        record,
    );
    let manifest = json!({"name": "kit", "mcpServers": {"a": {"command": "notes"}}});
    sandbox.write_json("kit/gemini-extension.json", manifest);
    sandbox.write(
        "home/.gemini/extensions/odd/gemini-extension.json",
        r#"{"mcpServers": {"#,
    );
    sandbox.write(
        "home/.gemini/extensions/plain/gemini-extension.json",
        r#"{"name": "plain"}"#,
    );
    assert_eq!(
        sandbox.discover().results(),
        ["a connected", "odd config-syntax"]
    );
}

#[test]
fn codex_runs_the_newest_version_and_fills_in_only_a_portable_plugins_folder() {
    let sandbox = stage();
    let settings = "home/.codex/config.toml";
    sandbox.write(settings, "[plugins.'kit@acme']\nenabled = true\n");
    sandbox.write("home/.codex/plugins/cache/acme/kit/1.9.0/.mcp.json", "{");
    let root = "home/.codex/plugins/cache/acme/kit/1.10.0";
    sandbox.ship_server(root);
    sandbox.write_json(
        &format!("{root}/.codex-plugin/plugin.json"),
        json!({"name": "kit"}),
    );
    let write = |file: &str, entry: Value| {
        sandbox.write_json(
            &format!("{root}/{file}"),
            json!({"mcpServers": {"a": entry}}),
        );
    };
    write(".mcp.json", json!({"command": "./bin/serve", "cwd": "."}));
    sandbox
        .discover()
        .assert_clean()
        .assert_verdict("connected");
    let by_placeholder = json!({"type": "stdio", "command": "${PLUGIN_ROOT}/bin/serve"});
    write(".mcp.json", by_placeholder.clone());
    sandbox.discover().assert_cause("variable-not-expanded");

    sandbox.write_json(
        &format!("{root}/plugin.json"),
        json!({"$schema": PORTABLE, "name": "kit"}),
    );
    write("mcp.json", by_placeholder);
    sandbox
        .discover()
        .assert_quiet()
        .assert_verdict("connected");
    for switch in [
        "enabled = false",
        "mcp_servers.a.enabled = false",
        "[features]\nplugins = false",
    ] {
        sandbox.write(settings, format!("[plugins.'kit@acme']\n{switch}\n"));
        sandbox.discover().assert_verdict("skipped");
    }
}

#[test]
fn copilot_starts_a_plugin_in_its_folder_whether_it_is_copied_or_live() {
    let sandbox = stage();
    for name in ["copied", "live"] {
        sandbox.ship_server(&format!("acme/{name}"));
        sandbox.write_json(&format!("acme/{name}/plugin.json"), json!({"name": name}));
        let servers = json!({"mcpServers": {name: {"command": "./bin/serve"}}});
        sandbox.write_json(&format!("acme/{name}/.mcp.json"), servers);
    }
    let record =
        json!({"name": "copied", "marketplace": "web", "cache_path": sandbox.path("acme/copied")});
    sandbox.write_json(
        "home/.copilot/config.json",
        json!({"installedPlugins": [record]}),
    );
    let listed = json!({"plugins": [{"name": "live", "source": "./live"}]});
    sandbox.write_json("acme/.claude-plugin/marketplace.json", listed);
    let source = json!({"source": {"source": "directory", "path": sandbox.path("acme")}});
    for (is_on, verdict) in [(true, "connected"), (false, "skipped")] {
        let settings = json!({
            "extraKnownMarketplaces": {"acme": source},
            "enabledPlugins": {"live@acme": is_on, "copied@web": is_on},
        });
        sandbox.write_json("home/.copilot/settings.json", settings);
        let expected = [format!("copied {verdict}"), format!("live {verdict}")];
        assert_eq!(sandbox.discover().results(), expected);
    }
    sandbox.write("home/.copilot/settings.json", "{,}");
    let outcome = sandbox.discover();
    outcome.assert_says("settings.json cannot be read");
    assert_eq!(outcome.results(), ["copied skipped"]);
}

#[test]
fn a_plugin_of_cursor_is_named_as_unchecked_and_checked_when_it_is_named() {
    let sandbox = stage();
    let root = "home/.cursor/plugins/local/kit";
    sandbox.ship_server(root);
    sandbox.write_json(
        &format!("{root}/.cursor-plugin/plugin.json"),
        json!({"name": "kit"}),
    );
    let servers = json!({"mcpServers": {"a": {"command": "${CURSOR_PLUGIN_ROOT}/bin/serve"}}});
    let file = sandbox.write_json(&format!("{root}/mcp.json"), servers);
    assert_eq!(
        sandbox
            .discover()
            .assert_passes_with("note", "config-unchecked")
            .starts(),
        0
    );
    sandbox
        .check_named(&file)
        .assert_quiet()
        .assert_verdict("connected");
}
