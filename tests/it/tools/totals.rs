//! What a client's servers come to together.

use serde_json::{Map, Value, json};

use super::tool;
use crate::support::{Outcome, Sandbox};

const GEMINI: &str = "home/.gemini/settings.json";

fn entry(sandbox: &Sandbox, file: &str, tools: impl IntoIterator<Item = Value>) -> Value {
    let script = json!({"tools": Vec::from_iter(tools)});
    let [program, script] = sandbox.puppet(file, script);
    json!({"command": program, "args": [script]})
}

fn named(names: &[&str]) -> Vec<Value> {
    names.iter().map(|name| tool(name, json!({}))).collect()
}

/// Checks a config of VS Code with a server of each size.
fn in_vscode(sizes: &[usize], flags: &[&str]) -> Outcome {
    let sandbox = Sandbox::new();
    let mut servers = Map::new();
    for (index, size) in sizes.iter().enumerate() {
        let name = format!("s{index}");
        let tools = (0..*size).map(|number| tool(&format!("find_{number}"), json!({})));
        servers.insert(name.clone(), entry(&sandbox, &name, tools));
    }
    let config = sandbox.write(".vscode/mcp.json", json!({"servers": servers}).to_string());
    sandbox.run(&[&["check", "--config", &config], flags].concat())
}

fn codes(outcome: &Outcome) -> Vec<&Value> {
    let servers = outcome.json["servers"].as_array().unwrap().iter();
    let findings = servers.flat_map(|server| server["findings"].as_array().unwrap());
    let serious = findings.filter(|finding| finding["severity"] != "note");
    serious.map(|finding| &finding["code"]).collect()
}

#[test]
fn servers_that_are_over_the_cap_together_are_something_to_do() {
    let over = in_vscode(&[60, 40, 29], &["--format", "json"]);
    assert_eq!(
        (over.status, codes(&over)),
        (0, vec![&json!("too-many-tools")])
    );
    over.assert_says("129 tools together")
        .assert_says("Switch off 1 tool or more in VS Code; `s0` has the most");
    let total = &over.json["clients"][0];
    assert_eq!(
        (&total["tools"], &total["tool_cap"]),
        (&json!(129), &json!(128))
    );

    for format in ["text", "markdown", "html"] {
        let report = in_vscode(&[60, 40, 29], &["--format", format]).stdout;
        assert!(report.contains("129 of 128"), "{report}");
        assert!(report.to_lowercase().contains("what to do"), "{report}");
    }
    for (sizes, flags) in [
        ([60, 40, 28], &["--brief"][..]),
        ([60, 40, 29], &["--brief", "--ignore", "too-many-tools"]),
    ] {
        assert!(codes(&in_vscode(&sizes, flags)).is_empty());
    }
    assert_eq!(codes(&in_vscode(&[130, 1], &["--brief"])).len(), 1);
}

#[test]
fn the_cost_is_that_of_the_tools_that_the_model_gets() {
    let sandbox = Sandbox::new();
    let wordy = |name| super::tide(json!({"name": name, "description": "x".repeat(1000)}));
    let mut filtered = entry(&sandbox, "wiki", ["find", "read", "list"].map(wordy));
    filtered["excludeTools"] = json!(["list"]);
    let servers = json!({
        "small": entry(&sandbox, "small", named(&["find"])),
        "wiki": filtered,
        "gone": {"command": "no-such-program"},
    });
    sandbox.write(GEMINI, json!({"mcpServers": servers}).to_string());
    let outcome = sandbox.check(&["--yes"]);
    let total = &outcome.json["clients"][0];
    assert_eq!(
        (&total["tools"], &total["uncounted"]),
        (&json!(3), &json!(1))
    );
    let bytes = total["bytes"].as_u64().unwrap();
    assert!((2100..2400).contains(&bytes), "{total}");
    assert_eq!(total["tokens"], bytes.div_ceil(4));
    assert_eq!(total["servers"][0]["name"], "wiki");
    assert_eq!(total["clash_count"], 0);
}

#[test]
fn a_clash_is_a_warning_only_where_it_loses_a_tool() {
    for (file, loses_tool) in [(GEMINI, true), ("claude_desktop_config.json", false)] {
        let sandbox = Sandbox::new();
        let servers = json!({
            "team wiki": entry(&sandbox, "one", named(&["find_page", "list_spaces"])),
            "team_wiki": entry(&sandbox, "other", named(&["find_page", "list_authors"])),
        });
        let config = sandbox.write(file, json!({"mcpServers": servers}).to_string());
        let outcome = sandbox.check(&["--config", &config]);
        let clashes = outcome.json["clients"][0]["clashes"].as_array().unwrap();
        assert_eq!(clashes.len(), 1, "{outcome}");
        assert!(clashes[0]["name"].as_str().unwrap().ends_with("find_page"));
        assert_eq!(clashes[0]["loses_tool"], loses_tool);
        let is_warned = codes(&outcome).contains(&&json!("tool-name-collision"));
        assert_eq!(is_warned, loses_tool);
    }
}

#[test]
fn being_over_the_cap_is_said_once_and_marks_the_row() {
    let outcome = in_vscode(&[100, 29], &[]);
    let said = outcome.stdout.matches("129 tools together").count();
    assert!(said == 1 && outcome.stdout.contains("! s0 "), "{outcome}");
}

#[test]
fn entries_that_were_picked_by_name_make_no_total() {
    let outcome = in_vscode(&[1, 2, 3], &["s0", "s1"]);
    assert!(outcome.stdout.contains("2 servers: 2 working"), "{outcome}");
    assert!(!outcome.stdout.contains("of 128"), "{outcome}");
}
