//! `--brief`, and the commands of docs/agents.md.

use serde_json::{Map, json};

use crate::support::{BINARY, Sandbox};

const CONFIG: &str = "home/.cursor/mcp.json";

/// Some entries that work, and `typo`, whose fix can be proven.
fn home(working: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    let serve = json!({"command": BINARY, "args": ["serve"]});
    let mut entries: Map<_, _> = (0..working)
        .map(|number| (format!("notes{number}"), serve.clone()))
        .collect();
    entries.insert("typo".into(), json!({"command": BINARY, "arg": ["serve"]}));
    sandbox.write(CONFIG, format!("{:#}", json!({"mcpServers": entries})));
    sandbox
}

#[test]
fn it_has_the_same_verdicts_and_fixes_in_far_less() {
    let sandbox = home(5);
    let full = sandbox.check(&["--yes"]);
    let brief = sandbox.run(&["check", "--yes", "--brief"]);
    assert_eq!((brief.status, full.status), (1, 1));
    for index in 0..6 {
        for member in ["name", "verdict", "root_cause"] {
            let of = |report: &serde_json::Value| report["servers"][index][member].clone();
            assert_eq!(of(&brief.json), of(&full.json));
        }
    }
    let [short, long] = [&brief, &full].map(|it| &it.json["servers"][5]["findings"][0]);
    assert_eq!(short["fix"], long["fix"]);
    assert_eq!(short["location"]["line"], long["location"]["line"]);
    assert!(brief.json["next"].as_str().unwrap().contains("--fix"));
    assert!(brief.stdout.len() * 10 < full.stdout.len(), "{brief}");
}

#[test]
fn it_is_json_and_no_baseline() {
    let sandbox = home(1);
    let run = |flags: &[&str]| sandbox.run(&[&["check", "--yes", "--brief"], flags].concat());
    for flags in [["--format", "text"], ["--output", "report.html"]] {
        let outcome = run(&flags);
        assert!(outcome.status == 2 && outcome.stderr.contains("--brief writes JSON"));
    }
    for _ in 0..2 {
        let outcome = run(&["--output", "brief.out", "--format", "json=full.json"]);
        assert_eq!(outcome.status, 1, "{outcome}");
    }
    assert!(sandbox.read("full.json").contains("tool_definitions"));
    let outcome = run(&["--baseline", "brief.out"]);
    assert!(outcome.status == 2 && outcome.stderr.contains("written with --brief"));
}

#[test]
fn analyze_has_it_too() {
    let sandbox = Sandbox::new();
    let log = sandbox.write("maps.log", "ModuleNotFoundError: No module named 'maps'");
    let outcome = sandbox.run(&["analyze", "--brief", &log]);
    outcome.assert_cause("dependency-missing");
    assert_eq!(outcome.json["brief"], true);
}

#[test]
fn the_commands_for_agents_run() {
    let sandbox = home(1);
    let config = sandbox.read(CONFIG).replace("notes0", "notes");
    sandbox.write(CONFIG, &config);
    let log = "2027-01-02T09:00:00.100Z [drive] [info] Initializing server...\n\
               2027-01-02T09:00:00.120Z [drive] [error] spawn uvx ENOENT\n";
    for folder in [
        ".config/Claude/logs",
        "Library/Logs/Claude",
        "AppData/Roaming/Claude/logs",
    ] {
        sandbox.write(&format!("home/{folder}/mcp-server-drive.log"), log);
    }
    assert!(sandbox.run(&["--help"]).stdout.contains("\n  agents "));
    let page = sandbox.run(&["agents"]).stdout;

    let commands = page.lines().filter_map(|it| it.strip_prefix("mcptriage "));
    let statuses = commands.map(|line| {
        let words = line.split_whitespace().take_while(|word| *word != "#");
        sandbox.run(&words.collect::<Vec<_>>()).status
    });
    assert_eq!(statuses.collect::<Vec<_>>(), [0, 3, 1, 0, 0, 0, 1, 0]);
    assert_eq!(sandbox.read(CONFIG), config);

    let help = sandbox.run(&["check", "--help"]).stdout;
    let (_, permissions) = page.split_once("## Permissions").unwrap();
    for quoted in permissions.split('`').filter(|it| it.starts_with("--")) {
        let option = quoted.split(' ').next().unwrap();
        assert!(help.contains(option), "`check` has no {option}");
    }
}
