//! The commands that a report prints, run in a shell as they were printed.

use std::process::Command;

use serde_json::json;

use crate::support::{BINARY, Outcome, Sandbox};

fn stage() -> Sandbox {
    let sandbox = Sandbox::new().with_env("COLUMNS", "40");
    let launcher = format!("#!/bin/sh\nexec '{BINARY}' \"$@\"\n");
    sandbox.program("bin/mcptriage", launcher);
    sandbox.program("bin/notes", "#!/bin/sh\nexec mcptriage serve\n");
    sandbox
}

#[track_caller]
fn paste(sandbox: &Sandbox, line: &str) {
    let pasted = Command::new("/bin/sh")
        .args(["-c", line])
        .current_dir(&sandbox.root)
        .env_clear()
        .envs(&sandbox.env)
        .output()
        .unwrap();
    assert!(pasted.status.success(), "{line}: {pasted:?}");
}

/// The command between backticks that starts with `program`, on whichever line has it.
#[track_caller]
fn printed<'o>(outcome: &'o Outcome, program: &str) -> &'o str {
    let mut pieces = outcome.stdout.lines().flat_map(|line| line.split('`'));
    let command = pieces.find(|piece| piece.starts_with(&format!("{program} ")));
    command.unwrap_or_else(|| panic!("{outcome}"))
}

fn next(outcome: &Outcome) -> &str {
    outcome.stdout.rsplit_once("next: ").unwrap().1
}

#[test]
fn a_scripts_fix_and_the_check_after_it_run_whatever_its_path() {
    for name in ["my tools/run.sh", "it's mine (1)/run.sh", "我的 工具/运行"] {
        let sandbox = stage();
        let script = sandbox.program(&format!("home/{name}"), "#!/bin/sh\r\nexec notes\r\n");
        paste(
            &sandbox,
            &format!("chmod -x {}", shlex::try_quote(&script).unwrap()),
        );
        for program in ["chmod", "perl"] {
            let outcome = sandbox.run(&["check", "--", &script]);
            outcome.assert_hides(&sandbox.path("home"));
            paste(&sandbox, printed(&outcome, program));
            if program == "perl" {
                paste(&sandbox, next(&outcome));
            }
        }
    }
}

#[test]
fn an_install_runs_in_the_servers_folder() {
    let sandbox = stage();
    let manifest = json!({"dependencies": {"left-pad": "1"}}).to_string();
    sandbox.write("home/my app/package.json", manifest);
    let script = sandbox.write("home/my app/index.js", "");
    let crash = "echo \"Error: Cannot find module 'left-pad'\" >&2; exit 1";
    sandbox.program("bin/node", format!("#!/bin/sh\n{crash}\n"));
    sandbox.program("bin/npm", "#!/bin/sh\necho \"$@\" > npm.log\n");
    let outcome = sandbox.run(&["check", "--", "node", &script]);
    paste(&sandbox, printed(&outcome, "cd"));
    assert_eq!(sandbox.read("home/my app/npm.log"), "install\n");
}

#[test]
fn one_command_lifts_the_gates_behind_the_first_and_says_what_it_permits() {
    let sandbox = stage().with_env("COLUMNS", "200");
    let servers = json!({
        "package": {"command": "npx", "args": ["-y", "notes-mcp"]},
        "remote": {"url": "https://mcp.example.invalid/mcp"},
    });
    sandbox.write(
        "home/.cursor/mcp.json",
        json!({"mcpServers": servers}).to_string(),
    );
    let own = json!({"mcpServers": {"own": {"command": "notes"}}});
    sandbox.write(".cursor/mcp.json", own.to_string());
    let outcome = sandbox.run(&["check"]);
    assert_eq!(
        next(&outcome),
        "mcptriage check --yes --trust-project --allow-install --allow-host mcp.example.invalid\n"
    );
    let permits = "latest version of notes-mcp, and contact mcp.example.invalid";
    assert!(outcome.stdout.contains(permits), "{outcome}");
}

#[test]
fn with_nobody_to_ask_each_next_command_gets_further() {
    let sandbox = stage();
    let config = json!({"mcpServers": {"notes": {"command": "notes -v"}}}).to_string();
    sandbox.write(".cursor/mcp.json", &config);
    let shown = sandbox.run(&["check", "--config", ".cursor/mcp.json", "--fix"]);
    assert_eq!(sandbox.read(".cursor/mcp.json"), config);
    paste(&sandbox, next(&shown));
    assert_ne!(sandbox.read(".cursor/mcp.json"), config);
}

#[test]
fn a_variable_that_an_option_needs_is_asked_for() {
    let sandbox = stage();
    let servers = json!({"servers": {"notes": {"command": "${input:program}"}},
        "inputs": [{"id": "program", "type": "promptString"}]});
    let config = sandbox.write(".vscode/mcp.json", servers.to_string());
    let outcome = sandbox.check(&["--config", &config]);
    let variable = outcome.json["next_variables"][0].as_str().unwrap();
    let sandbox = sandbox.with_env(variable, "notes");
    paste(&sandbox, outcome.json["next"].as_str().unwrap());
}

#[test]
fn a_fix_from_a_recording_runs_although_the_recording_hides_the_home_folder() {
    let sandbox = stage();
    let script = sandbox.write("home/my tools/run.sh", "#!/bin/sh\nexec notes\n");
    sandbox.run(&["tap", "--record", "tap.jsonl", "--", &script]);
    let outcome = sandbox.run(&["analyze", "tap.jsonl"]);
    assert_eq!(next(&outcome), "mcptriage check\n");
    paste(&sandbox, printed(&outcome, "chmod"));
    assert_eq!(sandbox.run(&["check", "--", &script]).status, 0);
}

#[test]
fn a_command_in_the_list_of_fixes_runs() {
    let sandbox = stage();
    let script = sandbox.write("home/my tools/run.sh", "#!/bin/sh\nexec notes\n");
    let config = json!({"mcpServers": {"notes": {"command": script}}});
    sandbox.write("home/.cursor/mcp.json", config.to_string());
    let shown = sandbox.run(&["check", "notes", "--fix"]);
    let mut pieces = shown.stderr.lines().flat_map(|line| line.split('`'));
    let command = pieces.find(|piece| piece.starts_with("chmod "));
    paste(&sandbox, command.unwrap_or_else(|| panic!("{shown}")));
    assert_eq!(sandbox.run(&["check", "notes"]).status, 0);
}

#[test]
fn a_clients_login_command_has_the_servers_name() {
    let sandbox = stage();
    let log = include_str!("../analyze/real_samples/codex.txt");
    let log = sandbox.write("codex.txt", log);
    let outcome = sandbox.run(&["analyze", &log, "--server", "locked"]);
    assert_eq!(printed(&outcome, "codex"), "codex mcp login locked");
}
