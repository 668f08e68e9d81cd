//! Configs with many faulty entries.

use crate::{
    base::Host,
    config::Selection,
    engine,
    rules::Investigation,
    target::config_change::{ConfigChange, Edit, KeyPath},
};

fn load(name: &str, text: &str) -> Vec<Investigation> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    let selection = Selection {
        files: vec![name.into()],
        ..Selection::default()
    };
    let host = Host {
        cwd: folder.path().into(),
        ..Host::default()
    };
    engine::load(&selection, &host, &Default::default()).unwrap()
}

/// Four copies of `entry`, each with its own name in place of `§`.
fn four_of(entry: &str, gap: &str) -> String {
    ["a", "b", "c", "d"]
        .map(|name| entry.replace('§', name))
        .join(gap)
}

fn tried(server: &Investigation, edit: impl FnOnce(KeyPath) -> Edit) -> Investigation {
    let facts = server.config.as_ref().unwrap();
    let path = facts.entry.as_ref().unwrap().path.clone();
    engine::trial::prepare(server, &ConfigChange::of([edit(path)]).unwrap())
}

/// Reading the whole file for each entry's trial would take quadratic time.
#[test]
fn a_trial_reads_only_its_own_entry() {
    let json = format!(
        r#"{{"mcpServers": {{{}}}}}"#,
        four_of(r#""§": {"command": "x", "args": ["§"]}"#, ",\n")
    );
    let toml = four_of(
        "[mcp_servers.§]\ncommand = 'x'\nargs = ['§']\n[mcp_servers.§.env]\nA = 'b'\n",
        "\n",
    );
    let yaml = format!(
        "extensions:\n{}",
        four_of(
            "  §:\n    type: stdio\n    cmd: x\n    args:\n      - §\n",
            ""
        )
    );
    for (name, text, key) in [
        ("a.json", json, "command"),
        ("a.toml", toml, "command"),
        ("a.yaml", yaml, "cmd"),
    ] {
        let servers = load(name, &text);
        assert_eq!(servers.len(), 4);
        for server in &servers[1..] {
            let trial = tried(server, |path| Edit::Set(path.key(key), "y".into()));
            assert!(
                trial
                    .target
                    .launch()
                    .unwrap()
                    .words()
                    .eq(["y", &server.target.name]),
                "{name}"
            );
            assert_eq!(
                trial.config.as_ref().unwrap().file.servers().len(),
                1,
                "{name}"
            );
        }
    }
}

#[test]
fn a_trial_reads_the_other_entries_where_they_matter() {
    let text = "extensions:\n  a: {type: stdio, cmd: x, args: &same [z]}\n  b: {type: stdio, cmd: \
                x, args: *same}\n";
    let trial = tried(&load("a.yaml", text)[1], |path| {
        Edit::Set(path.key("cmd"), "y".into())
    });
    assert!(trial.target.launch().unwrap().words().eq(["y", "z"]));

    let servers = load(
        "a.json",
        r#"{"mcpServers": {"a": {"command": "x"}, "b": {"command": "x"}}}"#,
    );
    for (new, expected) in [("a", "b"), ("c", "c")] {
        let trial = tried(&servers[1], |path| Edit::Rename(path, new.into()));
        assert_eq!(trial.target.name, expected);
    }
}
