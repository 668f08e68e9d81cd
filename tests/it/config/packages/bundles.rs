//! Claude Desktop's extensions, and a bundle's manifest that is named.

use super::*;

const ROOT: &str = "home/.config/Claude/Claude Extensions/local.acme.notes";
const SETTINGS: &str = "home/.config/Claude/Claude Extensions Settings/local.acme.notes.json";
const SERVE: &str = "${__dirname}${/}bin/serve";

fn with_extension(sandbox: Sandbox, manifest: Value, settings: Value) -> Sandbox {
    let sandbox = sandbox.with_env("XDG_CONFIG_HOME", "home/.config");
    sandbox.ship_server(ROOT);
    sandbox.write_json(&format!("{ROOT}/manifest.json"), manifest);
    sandbox.write_json(SETTINGS, settings);
    #[cfg(target_os = "macos")]
    {
        sandbox.write("home/Library/.keep", "");
        let support = sandbox.path("home/Library/Application Support");
        std::os::unix::fs::symlink(sandbox.path("home/.config"), support).unwrap();
    }
    sandbox
}

fn named(sandbox: &Sandbox, manifest: Value) -> Outcome {
    sandbox.ship_server("bundle");
    sandbox.check_named(&sandbox.write_json("bundle/manifest.json", manifest))
}

#[test]
fn an_extension_gets_its_saved_values_and_defaults() {
    let args = [
        "${user_config.folders}",
        "--at=${user_config.at}",
        "${user_config.fast}",
    ];
    let options = json!({
        "folders": {"multiple": true, "required": true},
        "at": {"default": "${DOCUMENTS}"},
        "fast": {"default": false},
    });
    let manifest = manifest(
        json!({"command": SERVE, "args": args}),
        json!({"user_config": options}),
    );
    let saved =
        json!({"isEnabled": true, "userConfig": {"folders": ["/usr", "/tmp"], "fast": true}});
    let sandbox = with_extension(stage(), manifest, saved);
    sandbox.write("home/Documents/note", "");
    let outcome = sandbox.discover();
    let expected = format!("/usr /tmp --at={} true", sandbox.path("home/Documents"));
    assert_eq!(outcome.assert_quiet().server_arguments(), expected);

    sandbox.write_json(
        SETTINGS,
        json!({"isEnabled": true, "userConfig": {"folders": []}}),
    );
    sandbox
        .discover()
        .assert_cause("package-unconfigured")
        .assert_says("`folders`");
    sandbox.write_json(SETTINGS, json!({"isEnabled": false}));
    sandbox
        .discover()
        .assert_passes_with("note", "config-disabled");
}

#[test]
fn an_extension_and_an_entry_may_share_a_name() {
    let sandbox = with_extension(
        stage(),
        manifest(json!({"command": SERVE}), json!({})),
        json!({}),
    );
    let entry = config(DESKTOP, r#""command": "notes""#);
    sandbox.write(&format!("home/.config/Claude/{DESKTOP}"), entry);
    assert_eq!(sandbox.discover().results(), ["notes connected"; 2]);
}

#[test]
fn a_sensitive_value_is_hidden_and_an_encrypted_one_is_not_passed_on() {
    let launch = json!({"command": SERVE, "env": {"LOG_LEVEL": "${user_config.word}"}});
    let manifest = manifest(
        launch,
        json!({"user_config": {"word": {"sensitive": true}}}),
    );
    let needing = stage_needing(r#"{ echo "cannot use $LOG_LEVEL" >&2; false; }"#);
    let sandbox = with_extension(
        needing,
        manifest,
        json!({"userConfig": {"word": "marmalade"}}),
    );
    sandbox
        .discover()
        .assert_verdict("failed")
        .assert_hides("marmalade");

    sandbox.write_json(
        SETTINGS,
        json!({"userConfig": {"word": "__encrypted__:djEwAAAA"}}),
    );
    sandbox
        .discover()
        .assert_cause("input-needed")
        .assert_hides("djEwAAAA");
}

#[test]
fn a_file_that_an_extension_lacks_is_its_authors_and_a_missing_runtime_the_users() {
    for (command, is_authors) in [("${__dirname}/bin/gone", true), ("no-such-runtime", false)] {
        let manifest = manifest(json!({"command": command}), json!({}));
        let sandbox = with_extension(stage(), manifest, json!({}));
        assert_eq!(sandbox.blames_author(), is_authors, "{command}");
    }
}

#[test]
fn the_built_in_node_is_no_fault_of_the_machine() {
    let server = json!({"type": "node", "mcp_config": {"command": "node"}});
    let manifest = manifest(json!({}), json!({"server": server}));
    let sandbox = with_extension(stage(), manifest, json!({}));
    let folder = sandbox.path("bin");
    let sandbox = sandbox.with_env("PATH", &folder);
    let without = sandbox.discover();
    without
        .assert_verdict("skipped")
        .assert_says("built-in Node.js");
    sandbox.program("bin/node", sandbox.read("bin/notes"));
    sandbox
        .discover()
        .assert_verdict("connected")
        .assert_passes_with("note", "package-runtime");
}

#[test]
fn this_platforms_override_replaces_a_field() {
    let own = json!({"args": ["here"]});
    let overrides = json!({"linux": own, "darwin": own, "win32": {"command": "serve.exe"}});
    let launch =
        json!({"command": "bin/serve", "args": ["usual"], "platform_overrides": overrides});
    let outcome = named(&stage(), manifest(launch, json!({})));
    assert_eq!(outcome.assert_clean().server_arguments(), "here");
}

#[test]
fn a_named_manifest_asks_for_a_required_value() {
    let launch = json!({"command": SERVE, "args": ["${user_config.folder}"]});
    let options = json!({"user_config": {"folder": {"required": true}}});
    let sandbox = stage();
    assert_eq!(
        named(&sandbox, manifest(launch, options))
            .assert_cause("input-needed")
            .starts(),
        0
    );
    let given = sandbox.check(&["--quick", "--config", "bundle", "--input", "folder=HOME"]);
    assert_eq!(
        given.assert_quiet().server_arguments(),
        sandbox.path("home")
    );
}

#[test]
fn a_fault_of_a_manifest_has_its_line() {
    let sound = json!({"command": SERVE});
    for (launch, more, code, line) in [
        (
            &sound,
            json!({"author": "Acme"}),
            "package-invalid",
            "author",
        ),
        (
            &sound,
            json!({"server": {"type": "ruby"}}),
            "package-invalid",
            "type",
        ),
        (
            &json!({"args": []}),
            json!({}),
            "package-invalid",
            "mcp_config",
        ),
        (
            &json!({"command": SERVE, "args": "-v"}),
            json!({}),
            "config-entry-shape",
            "args",
        ),
        (
            &json!({"command": "${dirname}/bin/serve"}),
            json!({}),
            "variable-not-expanded",
            "command",
        ),
    ] {
        named(&stage(), manifest(launch.clone(), more)).assert_cause_at(code, line);
    }
    let windows = json!({"compatibility": {"platforms": ["win32"]}});
    named(&stage(), manifest(sound, windows)).assert_cause("package-platform");
    let broken = stage().check_file("manifest.json", r#"{"name": "notes",}"#);
    broken.assert_cause_at("config-syntax", "name");
}

#[test]
fn an_extension_whose_settings_do_not_parse_is_not_started() {
    let manifest = manifest(json!({"command": SERVE}), json!({}));
    let sandbox = with_extension(stage(), manifest, json!({}));
    sandbox.write(SETTINGS, r#"{"isEnabled": false,}"#);
    let outcome = sandbox.discover();
    outcome.assert_says("notes.json cannot be read");
    assert_eq!(outcome.assert_verdict("skipped").starts(), 0);
}
