//! An editor's other builds and profiles, and the scopes of other projects.

use super::*;

const APP_DATA: &str = if cfg!(target_os = "macos") {
    "home/Library/Application Support"
} else {
    "home/.config"
};

#[test]
fn each_build_and_profile_has_its_own_entry_of_one_name() {
    let sandbox = stage();
    let write = |folder: &str, command: &str| {
        let servers = json!({"servers": {"notes": {"command": command}}});
        sandbox.write_json(&format!("{folder}/mcp.json"), servers)
    };
    write(&format!("{APP_DATA}/Code/User"), "notes");
    let profile = write(&format!("{APP_DATA}/Code/User/profiles/-5f3a"), "gone");
    write(&format!("{APP_DATA}/Code - Insiders/User"), "notes");
    write("home/.vscode-server/data/User", "notes");
    let state = json!({"userDataProfiles": [{"location": "-5f3a", "name": "Work"}]});
    sandbox.write_json(
        &format!("{APP_DATA}/Code/User/globalStorage/storage.json"),
        state,
    );
    let expected = ["connected", "command-not-found", "connected", "connected"];
    assert_eq!(
        sandbox.discover().results(),
        expected.map(|it| format!("notes {it}"))
    );

    assert_eq!(sandbox.check_named(&profile).codes(), ["command-not-found"]);
    let unasked = sandbox.check(&["--quick"]);
    for label in ["VS Code (profile Work)", "VS Code (Insiders)"] {
        assert!(unasked.stdout.contains(label), "{unasked}");
    }
}

#[test]
fn another_projects_different_server_of_the_same_name_has_a_row() {
    let sandbox = stage();
    let servers = |command: &str| json!({"notes": {"command": command}});
    let projects = json!({"/srv/shop": {"mcpServers": servers("gone")}});
    let content = json!({"mcpServers": servers("notes"), "projects": projects});
    sandbox.write_json("home/.claude.json", content);
    let outcome = sandbox.discover();
    assert_eq!(outcome.results(), ["notes connected", "notes skipped"]);
    assert!(
        sandbox
            .run(&["check", "--quick", "--yes"])
            .stdout
            .contains("cd /srv/shop && mcptriage check --client claude-code")
    );
}
