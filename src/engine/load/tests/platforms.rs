//! The rules of macOS and Windows, on whatever platform runs the tests.

use serde_json::{Value, json};

use crate::{
    base::{
        Host,
        Platform::{self, *},
    },
    clients,
    config::Selection,
    diagnosis, engine,
    rules::{Finding, Investigation, Severity, View},
};

const DESKTOP: &str = "AppData/Roaming/Claude/claude_desktop_config.json";
const MSIX: &str = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/\
                    claude_desktop_config.json";

#[test]
fn each_platform_has_its_own_places() {
    let cases = [
        (
            MacOs,
            "Library/Application Support/Claude/claude_desktop_config.json",
            "claude-desktop",
        ),
        (
            Linux,
            ".config/Claude/claude_desktop_config.json",
            "claude-desktop",
        ),
        (Windows, DESKTOP, "claude-desktop"),
        (Windows, MSIX, "claude-desktop"),
        (
            MacOs,
            "Library/Application Support/Code/User/mcp.json",
            "vscode",
        ),
        (Windows, "AppData/Roaming/Code/User/mcp.json", "vscode"),
        (Windows, ".kiro/settings/mcp.json", "kiro"),
        (MacOs, ".junie/mcp/mcp.json", "junie"),
        (Windows, ".qwen/settings.json", "qwen-code"),
        (Windows, ".gemini/config/mcp_config.json", "antigravity"),
        (Windows, ".continue/mcpServers/mcp.json", "continue"),
        (
            MacOs,
            "Library/Application Support/Cursor/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json",
            "roo-code",
        ),
        (
            Windows,
            "AppData/Roaming/Code/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json",
            "roo-code",
        ),
        (MacOs, ".config/zed/settings.json", "zed"),
        (Windows, "AppData/Roaming/Zed/settings.json", "zed"),
        (Windows, "AppData/Roaming/devin/mcp_config.json", "windsurf"),
        (
            Windows,
            "AppData/Roaming/Block/goose/config/config.yaml",
            "goose",
        ),
    ];
    for (platform, path, client) in cases {
        let key = clients::find(client).unwrap().dialect.key;
        let files = [(path, json!({ key: { "notes": { "command": "notes" } } }))];
        assert_eq!(
            discover(platform, &files, &[])[0].target.client.unwrap().id,
            client,
            "{path}"
        );
    }
    assert!(
        discover(
            MacOs,
            &[(MSIX, servers(json!({ "command": "notes" })))],
            &[]
        )
        .is_empty()
    );
}

#[test]
fn the_store_build_of_claude_desktop_reads_its_own_copy() {
    let edited = (DESKTOP, servers(json!({ "command": "notes" })));
    let both = discover(Windows, &[edited.clone(), (MSIX, json!({}))], &[]);
    let finding = find(&both[0], "config-not-read").unwrap();
    assert_eq!(finding.severity, Severity::Warning);
    assert!(finding.fix.unwrap().summary.contains("LocalCache"));
    assert!(find(&discover(Windows, &[edited], &[])[0], "config-not-read").is_none());
}

#[test]
fn windows_ignores_the_case_of_variables() {
    let entry = json!({ "command": "notes", "env": { "PATH": r"C:\tools" } });
    let shell = [
        ("Path", r"C:\Windows"),
        ("SystemRoot", r"C:\Windows"),
        ("EDITOR", "notepad"),
    ];
    let found = discover(Windows, &[(DESKTOP, servers(entry.clone()))], &shell);
    let env: Vec<_> = found[0]
        .target
        .launch()
        .unwrap()
        .env
        .iter()
        .map(|(name, value)| format!("{name}={value}"))
        .collect();
    assert_eq!(env, [r"Path=C:\tools", r"SystemRoot=C:\Windows"]);

    let found = discover(
        Windows,
        &[(
            "AppData/Roaming/Code/User/mcp.json",
            json!({ "servers": { "notes": entry } }),
        )],
        &shell,
    );
    assert_eq!(
        found[0].target.launch().unwrap().env["Path"],
        r"C:\Windows;C:\tools"
    );
}

#[test]
fn gemini_expands_percent_signs_only_on_windows() {
    let files = [(
        ".gemini/settings.json",
        servers(json!({ "command": "notes", "env": { "DIR": "%NOTES%" } })),
    )];
    for (platform, expected) in [(Windows, "here"), (Linux, "%NOTES%")] {
        let found = discover(platform, &files, &[("NOTES", "here")]);
        assert_eq!(found[0].target.launch().unwrap().env["DIR"], expected);
    }
}

#[test]
fn a_space_breaks_the_arguments_of_a_shim_on_windows() {
    let fix = space_warning(Windows, "npx", "X-Team: blue")
        .unwrap()
        .fix
        .unwrap();
    assert!(
        fix.summary.contains("X-Team:${HEADER_VALUE}"),
        "{}",
        fix.summary
    );
    assert!(space_warning(Windows, "npx", "X-Team:blue").is_none());
    assert!(space_warning(Windows, "node.exe", "X-Team: blue").is_none());
    assert!(space_warning(MacOs, "npx", "X-Team: blue").is_none());
}

/// The warning, if any, about an entry in which `command` passes `header` to a bridge.
fn space_warning(platform: Platform, command: &str, header: &str) -> Option<Finding> {
    let entry = json!({ "command": command, "args": ["mcp-remote", "--header", header] });
    let found = discover(platform, &[(".cursor/mcp.json", servers(entry))], &[]);
    find(&found[0], "argument-has-space")
}

#[test]
fn a_windows_command_line_keeps_its_backslashes_when_it_is_divided() {
    let line = r#""C:\Program Files\nodejs\node.exe" C:\notes\server.js"#;
    let found = discover(
        Windows,
        &[(DESKTOP, servers(json!({ "command": line })))],
        &[],
    );
    let change = find(&found[0], "command-has-arguments")
        .unwrap()
        .fix
        .unwrap()
        .change
        .unwrap();
    let fixed = engine::trial::prepare(&found[0], &change);
    let words: Vec<_> = fixed.target.launch().unwrap().words().collect();
    assert_eq!(
        words,
        [r"C:\Program Files\nodejs\node.exe", r"C:\notes\server.js"]
    );

    let path = discover(
        Windows,
        &[(
            DESKTOP,
            servers(json!({ "command": r"C:\Program Files\nodejs\npx" })),
        )],
        &[],
    );
    assert!(find(&path[0], "command-has-arguments").is_none());
}

fn servers(entry: Value) -> Value {
    json!({ "mcpServers": { "notes": entry } })
}

fn discover(
    platform: Platform,
    files: &[(&str, Value)],
    shell: &[(&str, &str)],
) -> Vec<Investigation> {
    let home = tempfile::tempdir().unwrap();
    for (path, content) in files {
        let path = home.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content.to_string()).unwrap();
    }
    let env = shell
        .iter()
        .map(|(name, value)| (name.to_string(), value.to_string()))
        .collect();
    let host = Host {
        platform,
        home: Some(home.path().into()),
        cwd: home.path().into(),
        env,
        ..Host::default()
    };
    engine::load(&Selection::default(), &host, &Default::default()).unwrap_or_default()
}

fn find(investigation: &Investigation, code: &str) -> Option<Finding> {
    diagnosis::findings(&View::new(investigation))
        .findings
        .into_iter()
        .find(|finding| finding.rule.code == code)
}
