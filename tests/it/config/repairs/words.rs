//! Commands and options that were pasted, or written for another system.

use super::*;

/// It insists on `--db-path`, and shows its usage if that is not there.
const STRICT: &str = "#!/bin/sh\ncase \"$1\" in --db-path*) exec notes;; esac\n\
                      echo 'usage: run [--db-path FILE] [--sort]' >&2\n\
                      echo \"error: unrecognized arguments: $1\" >&2; exit 2\n";

fn with_args(program: &str, args: &Value) -> String {
    command(program) + &format!(r#", "args": {args}"#)
}

#[test]
fn what_stands_before_the_program_is_taken_out() {
    let cases = [
        ("wsl.exe", json!(["-d", "Ubuntu", "--", "notes", "-v"])),
        ("powershell", json!(["-NoProfile", "-Command", "notes -v"])),
        ("--", json!(["notes", "-v"])),
        ("$ notes", json!(["-v"])),
        ("\u{200b}notes", json!(["-v"])),
    ];
    for (program, args) in cases {
        let sandbox = stage();
        fix(&sandbox, CURSOR, &with_args(program, &args)).assert_verdict("connected");
        let expected = json!({"command": "notes", "args": ["-v"]});
        assert_eq!(written(&sandbox, CURSOR), expected, "{program}");
    }
}

#[test]
fn a_wrapper_stays_if_it_sets_a_folder_or_a_variable() {
    let cases = [
        ("wsl", json!(["--cd", "/srv", "notes"])),
        ("cmd", json!(["/c", "env", "MODE=1", "notes"])),
    ];
    for (program, args) in cases {
        let sandbox = stage();
        let entry = with_args(program, &args);
        fix(&sandbox, CURSOR, &entry).assert_cause("command-not-found");
        assert_eq!(sandbox.read(CURSOR), config(CURSOR, &entry));
    }
}

#[test]
fn an_option_is_spelt_as_the_server_spells_it() {
    for given in ["--db_path", "--dbPath", "-db-path", "—db-path"] {
        let sandbox = stage();
        let path = script(&sandbox, STRICT, 0o755);
        let entry = with_args(&path, &json!([format!("{given}=a.db"), "--port"]));
        fix(&sandbox, CURSOR, &entry).assert_verdict("connected");
        let expected = json!(["--db-path=a.db", "--port"]);
        assert_eq!(written(&sandbox, CURSOR)["args"], expected, "{given}");
    }
}

#[test]
fn an_option_of_another_name_is_left() {
    let sandbox = stage();
    let path = script(&sandbox, STRICT, 0o755);
    let entry = with_args(&path, &json!(["--database"]));
    assert_eq!(fix(&sandbox, CURSOR, &entry).starts(), 0);
}

#[test]
fn stdio_is_asked_for_in_the_servers_own_way() {
    let sandbox = stage();
    let text =
        "#!/bin/sh\n[ \"$1\" = stdio ] && exec notes\necho \"Unknown transport: $1\" >&2; exit 1\n";
    let entry = with_args(&script(&sandbox, text, 0o755), &json!(["--stdio"]));
    fix(&sandbox, CURSOR, &entry).assert_verdict("connected");
    assert_eq!(written(&sandbox, CURSOR)["args"], json!(["stdio"]));
}

#[test]
fn a_project_or_a_script_gets_its_own_runtime() {
    let sandbox = stage();
    sandbox.program("bin/node", "#!/bin/sh\n[ -f \"$1\" ] && exec notes\n");
    sandbox.program("bin/python3", "#!/bin/sh\necho SyntaxError >&2; exit 1\n");
    sandbox.write("home/app/package.json", r#"{"bin": {"app": "./out/a.js"}}"#);
    let args = json!([sandbox.write("home/app/out/a.js", "")]);
    for entry in [
        command(&sandbox.path("home/app")),
        with_args("python3", &args),
    ] {
        fix(&sandbox, CURSOR, &entry).assert_verdict("connected");
        let expected = json!({"command": "node", "args": args});
        assert_eq!(written(&sandbox, CURSOR), expected);
    }
}

#[test]
fn a_placeholder_stays_in_an_argument_that_is_corrected() {
    let sandbox = stage();
    let path = script(&sandbox, STRICT, 0o755);
    let entry = with_args(&path, &json!(["--db_path=${env:NOTES_DIR}/a.db"]));
    fix(&sandbox, CURSOR, &entry).assert_verdict("connected");
    let expected = json!(["--db-path=${env:NOTES_DIR}/a.db"]);
    assert_eq!(written(&sandbox, CURSOR)["args"], expected);
}

#[test]
fn a_variable_in_a_shells_or_a_command_lines_form_goes_to_env() {
    let cases = [
        r#""args": ["--env", "SEARCH_API_KEY=§"]"#,
        r#""args": [], "env": {"export SEARCH_API_KEY": "§"}"#,
        r#""args": [], "env": "SEARCH_API_KEY=§""#,
    ];
    let secret = token().to_lowercase();
    for fields in cases {
        let sandbox = stage();
        needing(&sandbox, "SEARCH_API_KEY", "");
        let entry = format!("{}, {}", command("needy"), fields.replace('§', &secret));
        sandbox.check_entry(DESKTOP, &entry).assert_hides(&secret);
        let outcome = fix(&sandbox, DESKTOP, &entry);
        outcome.assert_verdict("connected").assert_hides(&secret);
        let expected = json!({"command": "needy", "args": [], "env": {"SEARCH_API_KEY": secret}});
        assert_eq!(written(&sandbox, DESKTOP), expected);
    }
}

#[test]
fn python_gets_the_modules_name() {
    for args in [
        json!(["-m", "mcp-notes"]),
        json!(["mcp_notes"]),
        json!([["-m", "mcp_notes"]]),
    ] {
        let sandbox = stage();
        let python =
            "#!/bin/sh\n[ \"$*\" = '-m mcp_notes' ] && exec notes\necho failed >&2; exit 1\n";
        sandbox.program("bin/python3", python);
        fix(&sandbox, CURSOR, &with_args("python3", &args)).assert_verdict("connected");
        assert_eq!(
            written(&sandbox, CURSOR)["args"],
            json!(["-m", "mcp_notes"])
        );
    }
}

#[test]
fn an_entry_that_is_one_string_becomes_an_object_unless_it_is_a_remark() {
    let sandbox = stage();
    sandbox.program("bin/node", "#!/bin/sh\nexec notes\n");
    let url = sandbox.serve(&[]);
    let cases = [
        (
            json!("node a.js"),
            json!({"command": "node", "args": ["a.js"]}),
        ),
        (json!(url.url), json!({"url": url.url})),
        (
            json!({"url": format!("<{}>", url.url)}),
            json!({"url": url.url}),
        ),
        (
            json!({"command": "", "url": url.url}),
            json!({"url": url.url}),
        ),
        (json!("notes for work"), json!("notes for work")),
    ];
    for (entry, expected) in cases {
        sandbox.write(CURSOR, json!({"mcpServers": {"notes": entry}}).to_string());
        let outcome = sandbox.check(&["--quick", "--config", CURSOR, "--fix", "--yes"]);
        assert_eq!(written(&sandbox, CURSOR), expected, "{outcome}");
    }
}

#[test]
fn a_piece_that_was_pasted_one_level_too_deep_comes_up() {
    let sandbox = stage();
    sandbox.program("bin/node", "#!/bin/sh\nexec notes\n");
    let entry = r#""args": ["node", "a.js"], "env": {"A": "1", "env": {"B": "2"}}"#;
    sandbox.write(
        DESKTOP,
        config(DESKTOP, entry).trim_end().to_owned() + ";\n",
    );
    let outcome = sandbox.check(&["--quick", "--config", DESKTOP, "--fix", "--yes"]);
    outcome.assert_verdict("connected");
    let expected = json!({"command": "node", "args": ["a.js"], "env": {"A": "1", "B": "2"}});
    assert_eq!(written(&sandbox, DESKTOP), expected);
}
