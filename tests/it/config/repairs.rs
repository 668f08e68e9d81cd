//! The mechanical work of `--fix`: scripts, variables, bridges, namesakes, and chains of those.

mod brackets;
mod paths;
mod places;
mod remote;
mod words;

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::{Value, json};

use super::stage::*;
use crate::support::{BINARY, Outcome, Sandbox};

const OWN_CURSOR: &str = "home/.cursor/mcp.json";
const OWN_CLAUDE: &str = "home/.claude.json";

fn fix(sandbox: &Sandbox, file: &str, entry: &str) -> Outcome {
    sandbox.write(file, config(file, entry));
    sandbox.check(&["--quick", "--config", file, "--fix", "--yes"])
}

fn command(program: &str) -> String {
    format!(r#""command": {}"#, json!(program))
}

fn written(sandbox: &Sandbox, file: &str) -> Value {
    let config: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
    config["mcpServers"]["notes"].clone()
}

fn mode(path: &str) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

fn script(sandbox: &Sandbox, text: impl AsRef<[u8]>, mode: u32) -> String {
    let path = sandbox.write("home/tools/run", text);
    fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
    path
}

/// A program that runs `notes` if it has `variable`, and asks for that if not.
fn needing(sandbox: &Sandbox, variable: &str, before: &str) {
    let guard =
        format!("[ -n \"${variable}\" ] || {{ echo '{variable} is not set' >&2; exit 1; }}");
    sandbox.program(
        "bin/needy",
        format!("#!/bin/sh\n{before}\n{guard}\nexec notes\n"),
    );
}

#[test]
fn a_script_is_proven_untouched_and_then_fixed() {
    let sound = "#!/bin/sh\nset -e\nexec \"$(dirname \"$0\")/beside\"\n";
    let crlf = sound.replace('\n', "\r\n");
    let cases = [
        (sound.to_owned(), 0o640),
        (crlf.clone(), 0o750),
        (format!("\u{feff}{sound}"), 0o750),
        (format!("\u{feff}{crlf}"), 0o640),
    ];
    for (text, before) in cases {
        let sandbox = stage();
        sandbox.program("home/tools/beside", "#!/bin/sh\nexec notes\n");
        let path = script(&sandbox, &text, before);
        let checked = sandbox.check_entry(CURSOR, &command(&path));
        assert_eq!(
            checked.server()["findings"][0]["fix"]["automatic"],
            true,
            "{checked}"
        );
        sandbox.check(&["--config", CURSOR, "--fix"]);
        assert_eq!(
            (sandbox.read("home/tools/run"), mode(&path)),
            (text, before)
        );

        fix(&sandbox, CURSOR, &command(&path)).assert_verdict("connected");
        assert_eq!(
            (sandbox.read("home/tools/run").as_str(), mode(&path)),
            (sound, 0o750)
        );
        assert_eq!(sandbox.read(CURSOR), config(CURSOR, &command(&path)));
    }
}

#[test]
fn a_script_behind_a_shell_or_a_wrapper_is_fixed_too() {
    let sound = "#!/bin/sh\nset -e\nexec \"$(dirname \"$0\")/beside\"\n";
    let crlf = sound.replace('\n', "\r\n");
    let cases = [
        ("sh", r#"["§"]"#, crlf.as_str(), 0o644),
        ("sh", r#"["-c", "§ --quiet"]"#, crlf.as_str(), 0o755),
        ("env", r#"["MODE=1", "§"]"#, sound, 0o755),
    ];
    for (program, args, text, after) in cases {
        let sandbox = stage();
        sandbox.program("home/tools/beside", "#!/bin/sh\nexec notes\n");
        let path = script(&sandbox, text, 0o644);
        let entry = command(program) + r#", "args": "# + &args.replace('§', &path);
        let state = || (sandbox.read("home/tools/run"), mode(&path));
        sandbox.check_entry(CURSOR, &entry).assert_verdict("failed");
        assert_eq!(state(), (text.to_owned(), 0o644));
        fix(&sandbox, CURSOR, &entry).assert_verdict("connected");
        assert_eq!(state(), (sound.to_owned(), after));
        sandbox.run(&["undo"]);
        assert_eq!(state(), (text.to_owned(), 0o644));
    }
}

#[test]
fn an_untrusted_projects_script_is_left_alone_behind_a_wrapper() {
    let sandbox = stage();
    let path = sandbox.write("run", "#!/bin/sh\nexec notes\n");
    let entry = command("env") + r#", "args": ["./run"]"#;
    sandbox.write(OWN_CLAUDE, config(OWN_CLAUDE, &entry));
    let outcome = sandbox.check(&["--fix", "--yes"]);
    assert_eq!((outcome.starts(), mode(&path) & 0o111), (0, 0), "{outcome}");
}

#[test]
fn slips_in_a_commands_words_are_taken_out() {
    let cases = [
        (command("notes.cmd"), "args", Value::Null),
        (
            command("notes") + r#", "args": ["notes", "-v"]"#,
            "args",
            json!(["-v"]),
        ),
        (
            command("notes") + r#", "env": ["MODE=a=b"]"#,
            "env",
            json!({"MODE": "a=b"}),
        ),
        (command("ndoe"), "command", json!("node")),
    ];
    for (entry, field, expected) in cases {
        let sandbox = stage_needing("[ \"$1\" != notes ]");
        sandbox.program("bin/node", "#!/bin/sh\nexec notes\n");
        fix(&sandbox, CURSOR, &entry).assert_verdict("connected");
        assert_eq!(written(&sandbox, CURSOR)[field], expected);
    }
}

#[test]
fn a_program_with_only_a_similar_name_is_not_started() {
    let sandbox = stage();
    let outcome = fix(&sandbox, CURSOR, &command("ntoes"));
    assert_eq!(outcome.assert_cause("command-not-found").starts(), 0);
}

#[test]
fn a_binary_is_proven_in_a_copy() {
    let sandbox = stage();
    let path = script(&sandbox, fs::read("/bin/sh").unwrap(), 0o600);
    let entry = command(&path) + &format!(r#", "args": ["-c", "exec '{BINARY}' serve"]"#);
    fix(&sandbox, CURSOR, &entry).assert_verdict("connected");
    assert_eq!(mode(&path), 0o700);
}

#[test]
fn a_copy_finds_the_files_around_the_original() {
    let sandbox = stage();
    let runtime = "#!/bin/sh\nhead -c 2 \"$1\" | grep -q '#!' && exec \"${1%/*}/../lib/serve\"\n";
    sandbox.program("bin/runtime", runtime);
    sandbox.program("home/lib/serve", "#!/bin/sh\nexec notes\n");
    let path = script(
        &sandbox,
        "\u{feff}#!/usr/bin/env runtime\r\nrest\r\n",
        0o755,
    );
    fix(&sandbox, CURSOR, &command(&path)).assert_verdict("connected");
    assert_eq!(
        sandbox.read("home/tools/run"),
        "#!/usr/bin/env runtime\nrest\r\n"
    );
}

#[test]
fn a_package_is_divided_from_its_argument() {
    let sandbox = stage_needing("[ $# = 2 ]");
    let entry = command("notes") + r#", "args": ["@acme/notes /srv"]"#;
    fix(&sandbox, CURSOR, &entry).assert_verdict("connected");
    assert_eq!(
        written(&sandbox, CURSOR)["args"],
        json!(["@acme/notes", "/srv"])
    );
}

#[test]
fn a_script_is_left_alone_if_it_still_fails_or_would_download() {
    for text in [
        "#!/bin/sh\r\nexit 1\r\n",
        "\u{feff}#!/bin/sh\r\nexec npx -y notes\r\n",
    ] {
        let sandbox = stage();
        let npx = "#!/bin/sh\n[ -z \"$npm_config_offline\" ] && exec notes\nexit 1\n";
        sandbox.program("bin/npx", npx);
        let path = script(&sandbox, text, 0o644);
        let outcome = fix(&sandbox, CURSOR, &command(&path));
        assert_eq!((outcome.status, outcome.starts()), (1, 0), "{outcome}");
        assert_eq!(
            (sandbox.read("home/tools/run").as_str(), mode(&path)),
            (text, 0o644)
        );
    }
}

#[test]
fn an_untrusted_projects_script_is_neither_run_nor_changed() {
    for file in [CLAUDE, OWN_CLAUDE] {
        let sandbox = stage();
        let path = sandbox.write("run", "#!/bin/sh\nexec notes\n");
        sandbox.write(file, config(file, &command("./run")));
        let outcome = sandbox.check(&["--fix", "--yes"]);
        assert_eq!((outcome.starts(), mode(&path) & 0o111), (0, 0), "{outcome}");
        let trusted = sandbox.check(&["--fix", "--yes", "--trust-project"]);
        trusted.assert_verdict("connected");
    }
}

#[test]
fn a_misspelt_variable_keeps_its_value_in_every_syntax() {
    let cases = [
        (DESKTOP, r#""command": "needy", "env": {"SEARCH_KEY": "§"}"#),
        (DESKTOP, r#""command": "needy", "SEARCH_API_KEY": "§""#),
        (
            CODEX,
            "command = 'needy'\n[mcp_servers.notes.env]\nSERACH_API_KEY = '§'",
        ),
        (GOOSE, "type: stdio, cmd: needy, envs: {search_api_key: §}"),
    ];
    let value = token().to_lowercase();
    for (file, entry) in cases {
        let sandbox = stage();
        needing(&sandbox, "SEARCH_API_KEY", "");
        let entry = entry.replace('§', &value);
        sandbox.check_entry(file, &entry).assert_hides(&value);
        let outcome = fix(&sandbox, file, &entry);
        outcome.assert_verdict("connected").assert_hides(&value);
        assert_eq!(outcome.env()["SEARCH_API_KEY"], value);
        assert_eq!(sandbox.read(file).matches(&value).count(), 1);
    }
}

#[test]
fn another_services_key_is_not_handed_over() {
    let sandbox = stage();
    needing(&sandbox, "GITLAB_TOKEN", "");
    let entry = r#""command": "needy", "env": {"GITHUB_TOKEN": "k7Qp2xVb"}"#;
    let outcome = fix(&sandbox, DESKTOP, entry);
    assert_eq!(outcome.assert_cause("env-missing").starts(), 0);
    assert_eq!(sandbox.read(DESKTOP), config(DESKTOP, entry));
}

#[test]
fn three_faults_of_one_entry_are_fixed_together() {
    let sandbox = stage();
    let option = "[ \"$1\" = --root ] || { echo \"unknown option $1\" >&2; exit 2; }";
    needing(&sandbox, "SEARCH_API_KEY", option);
    let entry = command("/gone/.nvm/versions/node/v18.0.0/bin/needy")
        + r#", "args": ["--root /srv"], "env": {"SEARCH_KEY": "k7Qp2xVb"}"#;
    sandbox
        .check_entry(CURSOR, &entry)
        .assert_proven("command-not-found");
    fix(&sandbox, CURSOR, &entry).assert_verdict("connected");
    let expected = json!({
        "command": sandbox.path("bin/needy"),
        "args": ["--root", "/srv"],
        "env": {"SEARCH_API_KEY": "k7Qp2xVb"},
    });
    assert_eq!(written(&sandbox, CURSOR), expected);
}

#[test]
fn a_url_gets_a_bridge_only_with_leave_to_install_it() {
    let sandbox = stage();
    let npx = "#!/bin/sh\n[ -z \"$npm_config_offline\" ] && exec notes\n\
               echo 'npm error code ENOTCACHED' >&2; exit 1\n";
    sandbox.program("bin/npx", npx);
    let served = sandbox.serve(&[]);
    let header = format!("Bearer {}", token().to_lowercase());
    let entry = format!(
        r#""type": "http", "url": "{}", "headers": {{"Authorization": "{header}"}}"#,
        served.url
    );
    let held = fix(&sandbox, DESKTOP, &entry);
    assert!(
        held.json["next"].to_string().contains("--allow-install"),
        "{held}"
    );
    assert_eq!(sandbox.read(DESKTOP), config(DESKTOP, &entry));

    let outcome = sandbox.check(&["--config", DESKTOP, "--fix", "--yes", "--allow-install"]);
    outcome
        .assert_verdict("connected")
        .assert_hides(&token().to_lowercase());
    let expected = json!({
        "command": "npx",
        "args": ["-y", "mcp-remote", served.url, "--header", "Authorization:${AUTHORIZATION_HEADER}"],
        "env": {"AUTHORIZATION_HEADER": header},
    });
    assert_eq!(written(&sandbox, DESKTOP), expected);
}

#[test]
fn a_url_in_command_or_outside_the_block_becomes_a_typed_url() {
    let sandbox = stage();
    let served = sandbox.serve(&[]);
    let outside = json!({"mcpServers": {}, "notes": {"url": served.url}});
    for text in [config(CLAUDE, &command(&served.url)), outside.to_string()] {
        sandbox.write(CLAUDE, text);
        let outcome = sandbox.check(&["--config", CLAUDE, "--fix", "--yes"]);
        outcome.assert_verdict("connected");
        assert_eq!(
            written(&sandbox, CLAUDE),
            json!({"type": "http", "url": served.url})
        );
    }
}

#[test]
fn another_clients_command_is_taken_without_its_arguments_or_secrets() {
    let cases = [
        ("true", json!(["/srv/mine"]), Some(json!(["/srv/mine"]))),
        ("[ \"$1\" = --key ]", json!([]), None),
    ];
    for (condition, own, expected) in cases {
        let sandbox = stage_needing(condition);
        let path = script(&sandbox, "#!/bin/sh\nexec notes \"$@\"\n", 0o755);
        let working = command(&path) + r#", "args": ["--key", "zq81Lw0pXk44RtYb"]"#;
        sandbox.write(OWN_CURSOR, config(OWN_CURSOR, &working));
        let broken = command("notes-gone") + &format!(r#", "args": {own}"#);
        sandbox.write(OWN_CLAUDE, config(OWN_CLAUDE, &broken));
        let outcome = sandbox.check(&["--quick", "--fix", "--yes"]);
        let expected = match expected {
            Some(args) => json!({"command": path, "args": args}),
            None => json!({"command": "notes-gone", "args": own}),
        };
        assert_eq!(written(&sandbox, OWN_CLAUDE), expected, "{outcome}");
    }
}

#[test]
fn a_healthy_server_is_started_as_in_one_check_and_its_line_is_current() {
    let sandbox = stage();
    sandbox.program(
        "bin/sound",
        "#!/bin/sh\necho >> \"$0.starts\"\nexec notes\n",
    );
    let text = "{\"mcpServers\": {\n\"a\": {\n\"command\": \"notes -v\"\n},\n\
                \"b\": {\"command\": \"sound\"}},\n\"c\": {\"command\": \"notes -c\"}}";
    sandbox.write(CURSOR, text);
    let outcome = sandbox.check(&["--quick", "--config", CURSOR, "--fix", "--yes"]);
    assert_eq!(
        (outcome.status, sandbox.read("bin/sound.starts").len()),
        (0, 1),
        "{outcome}"
    );
    assert_eq!(outcome.json["servers"][1]["target"]["line"], 6);
    assert_eq!(outcome.stderr.matches("Written").count(), 1);
}

#[test]
fn two_misplaced_blocks_both_survive() {
    let sandbox = stage();
    let notes = json!({"command": "notes"});
    let text = json!({"mcpServers": {}, "servers": {"a": notes}, "mcp_servers": {"b": notes}});
    sandbox.write(CURSOR, text.to_string());
    sandbox.check(&["--quick", "--config", CURSOR, "--fix", "--yes"]);
    let after: Value = serde_json::from_str(&sandbox.read(CURSOR)).unwrap();
    assert_eq!(after, json!({"mcpServers": {"a": notes, "b": notes}}));
}

#[test]
fn a_fix_carries_its_edits_masked() {
    let sandbox = stage();
    let secret = token().to_lowercase();
    let outcome = sandbox.check_entry(CURSOR, &command(&format!("notes --key {secret}")));
    let edits = &outcome
        .assert_hides(&secret)
        .finding("command-has-arguments")["fix"]["edits"];
    let file = sandbox.path(CURSOR);
    let edit = |key: &str, value: Value| json!({"file": file, "operation": "set", "path": ["mcpServers", "notes", key], "value": value});
    let expected = [
        edit("command", json!("notes")),
        edit("args", json!(["--key", "<secret>"])),
    ];
    assert_eq!(*edits, json!(expected));
}
