//! What the user gave is hidden on every road into an output, unless it is known to be harmless.

#![cfg(unix)]

use serde_json::{Value, json};

use super::secret;
use crate::support::{BINARY, Outcome, Sandbox};

const FORMATS: [&str; 6] = ["text", "json", "markdown", "html", "junit", "sarif"];

/// A server that repeats what it was given as it fails.
fn parrot(sandbox: &Sandbox) -> String {
    sandbox.program(
        "parrot",
        "#!/bin/sh\necho \"fatal: cannot use $* $GATE\" >&2\nexit 1\n",
    )
}

/// Arguments with no telling name or shape, and the secrets in them and in `GATE`.
fn given() -> ([String; 7], [String; 6]) {
    let secrets = [
        "Walrus77",
        "o'Tter 5",
        "q7x9",
        "marmalade",
        &secret("path")[..14],
        "Heron-42",
    ]
    .map(String::from);
    let [odbc, quoted, short, word, path, _] = &secrets;
    let args = [
        format!("Server=db.example.com;UID=sa;PWD={odbc};Database=shop"),
        format!("scott/{quoted}@localhost:1521/xe"),
        format!("-p{short}"),
        word.clone(),
        format!("http://localhost:9/mcp/{path}/sse"),
        "--log-level".to_owned(),
        "warning".to_owned(),
    ];
    (args, secrets)
}

fn entry(command: &str) -> Value {
    let (args, [.., gate]) = given();
    json!({"mcpServers": {"notes": {"command": command, "env": {"GATE": gate}, "args": args}}})
}

#[track_caller]
fn assert_hidden_and_useful(shown: &str) {
    for secret in given().1.iter().map(String::as_str).chain(["Tter"]) {
        assert!(!shown.contains(secret), "{secret} is in {shown}");
    }
    for setting in ["Database=shop", "localhost:1521/xe", "/sse", "warning"] {
        assert!(shown.contains(setting), "{setting} is not in {shown}");
    }
}

fn all_of(outcome: &Outcome) -> String {
    format!("{}{}", outcome.stdout, outcome.stderr)
}

#[test]
fn on_a_command_line_and_in_a_config_in_every_format() {
    let (sandbox, (args, [.., gate])) = (Sandbox::new(), given());
    let server = parrot(&sandbox);
    let config = sandbox.write("mcp.json", entry(&server).to_string());
    let direct = [
        &[
            "--env".to_owned(),
            format!("GATE={gate}"),
            "--".to_owned(),
            server,
        ][..],
        &args,
    ]
    .concat();
    for target in [
        direct,
        ["--client", "cursor", "--config", &config]
            .map(String::from)
            .into(),
    ] {
        for format in FORMATS {
            let options = ["check", "--quick", "--format", format].map(String::from);
            assert_hidden_and_useful(&all_of(&sandbox.run(&[&options[..], &target].concat())));
        }
    }
}

#[test]
fn in_the_excerpt_of_a_syntax_error_on_any_line() {
    let sandbox = Sandbox::new();
    let text = format!("{:#}", entry("notes-mcp"));
    let mut shown = String::new();
    for (end, _) in text.match_indices('\n').skip(2) {
        let config = sandbox.write("mcp.json", format!("{},,{}", &text[..end], &text[end..]));
        shown += &all_of(
            sandbox
                .check(&["--client", "cursor", "--config", &config])
                .assert_cause("config-syntax"),
        );
    }
    assert_hidden_and_useful(&shown);
}

#[test]
fn in_a_diff_and_in_an_entry_that_is_not_checked() {
    let sandbox = Sandbox::new();
    let mut servers = entry("notes-mcp");
    servers["mcpServers"]["echo"] =
        json!({"command": BINARY, "args": ["serve", "--fault", "stdout-noise"]});
    let config = sandbox.write("mcp.json", servers.to_string());
    let outcome = sandbox.check(&[
        "--client", "cursor", "--config", &config, "--server", "echo", "--fix", "--yes",
    ]);
    assert_hidden_and_useful(&outcome.stderr);
    assert!(outcome.stderr.contains("ECHO_QUIET"), "{outcome}");
    let written: Value = sandbox.read("mcp.json").parse().unwrap();
    assert_eq!(
        written["mcpServers"]["notes"],
        servers["mcpServers"]["notes"]
    );
}

#[test]
fn and_is_not_copied_from_the_shell_into_a_config() {
    let sandbox = Sandbox::new().with_env("NOTES_DSN", "scott/walrus@localhost/xe");
    let script = format!("#!/bin/sh\ncase $DSN in scott*) exec '{BINARY}' serve;; esac\n");
    let entry =
        json!({"command": sandbox.program("server", script), "env": {"DSN": "${NOTES_DSN}"}});
    let config = sandbox.write(
        "mcp.json",
        json!({"mcpServers": {"notes": entry}}).to_string(),
    );
    let outcome = sandbox.check(&[
        "--client",
        "claude-desktop",
        "--config",
        &config,
        "--fix",
        "--yes",
    ]);
    outcome
        .assert_cause("variable-not-expanded")
        .assert_hides("walrus");
    assert!(!sandbox.read("mcp.json").contains("walrus"));
}

#[test]
fn in_a_recording() {
    let (args, [.., gate]) = given();
    let sandbox = Sandbox::new().with_env("GATE", &gate);
    sandbox.run(
        &[
            &["tap", "--record", "tap.jsonl", "--", &parrot(&sandbox)].map(String::from)[..],
            &args,
        ]
        .concat(),
    );
    assert_hidden_and_useful(&sandbox.read("tap.jsonl"));
}

#[test]
fn in_a_usage_error() {
    let sandbox = Sandbox::new();
    let key = &secret("slip")[..20];
    let slips: [&[&str]; 8] = [
        &[key],
        &["check", "--timeout", key],
        &["check", "--client", key],
        &["check", "--env", key, "--", "notes"],
        &[
            "check",
            "--config",
            &json!({"notes": {"gate": key}}).to_string(),
        ],
        &["check", "--env-file", key, "--", "notes"],
        &["analyze", key],
        &["explain", key],
    ];
    for slip in slips {
        assert_eq!(sandbox.run(slip).assert_hides(key).status, 2, "{slip:?}");
    }
    sandbox
        .run(&["check", "--timeout", "marmalade"])
        .assert_hides("marmalade");
    assert!(
        sandbox
            .run(&["check", "--client", "curser"])
            .stderr
            .contains("'curser'")
    );
}

#[test]
fn a_command_to_paste_names_variables() {
    let known = secret("in the shell");
    let typed = "Walrus77";
    let sandbox = Sandbox::new()
        .with_env("NOTES", &known)
        .with_env("API_KEY", "another-key");
    sandbox.program(
        "bin/mcptriage",
        format!("#!/bin/sh\nexec '{BINARY}' \"$@\"\n"),
    );
    let script = format!(
        "#!/bin/sh\n[ \"$*\" = '{known} --api-key {typed} --auth none' ] && exec mcptriage serve\n"
    );
    let server = sandbox.program("server", script);
    let outcome = sandbox.check(&["--", &server, &known, "--api-key", typed, "--auth", "none"]);
    assert_eq!(
        outcome.assert_hides(&known).assert_hides(typed).json["next_variables"],
        json!(["API_KEY_2"])
    );

    let paste = |setup: &str| {
        let line = format!("{setup}{}", outcome.json["next"].as_str().unwrap());
        let mut shell = std::process::Command::new("/bin/sh");
        shell
            .args(["-c", &line])
            .current_dir(&sandbox.root)
            .env_clear()
            .envs(&sandbox.env)
            .output()
            .unwrap()
    };
    assert!(String::from_utf8_lossy(&paste("").stderr).contains("API_KEY_2"));
    assert!(paste(&format!("API_KEY_2={typed}; ")).status.success());
    assert!(
        sandbox
            .run(&[
                "check",
                "--",
                &server,
                &known,
                "--api-key",
                typed,
                "--auth",
                "none"
            ])
            .stdout
            .contains("set API_KEY_2")
    );
}

#[test]
fn a_hidden_value_is_not_taken_for_a_credential() {
    let script = json!({"start": [{"stderr": "opened Sprint42 in shop_dev\n"}]});
    let env = [
        "--env",
        "BOARD_CODE=Sprint42",
        "--env",
        "DB_NAME=shop_dev",
        "--env",
        "DB_PASSWORD=shop_dev",
    ];
    Sandbox::new()
        .check_puppet(script, &env)
        .assert_clean()
        .assert_hides("Sprint42");
}

#[test]
fn a_hidden_word_stays_in_the_tools_and_in_what_inspect_prints() {
    let schema = json!({
        "type": "object",
        "properties": {"marmalade": {"type": "string"}},
        "required": ["marmalade"],
    });
    let script = json!({
        "tools": [{"name": "marmalade", "description": "Reads it.", "inputSchema": schema}],
    });
    let sandbox = Sandbox::new().with_env("FLAVOUR", "marmalade");
    let outcome = sandbox.check_puppet(script.clone(), &[]);
    assert_eq!(outcome.server()["tools"], json!(["marmalade"]));
    assert_eq!(outcome.server()["tool_definitions"], script["tools"]);
    let [program, script_file] = sandbox.puppet("puppet", script.clone());
    assert_eq!(
        sandbox
            .run(&["inspect", &program, &script_file, "--method", "tools/list"])
            .json["tools"],
        script["tools"]
    );
}

#[test]
fn a_baseline_that_shows_a_value_that_is_hidden_now_has_not_changed() {
    let tool = json!({
        "name": "read",
        "description": "Reads Sprint42.",
        "inputSchema": {"type": "object"},
    });
    let sandbox = Sandbox::new();
    let script = json!({"tools": [tool]});
    let baseline = sandbox.write("old.json", sandbox.check_puppet(script.clone(), &[]).stdout);
    let outcome = sandbox.check_puppet(
        script,
        &["--env", "BOARD_CODE=Sprint42", "--baseline", &baseline],
    );
    assert!(
        !outcome
            .assert_clean()
            .assert_hides("Sprint42")
            .codes()
            .contains(&"tools-changed"),
        "{outcome}"
    );
}

#[test]
fn a_calls_arguments_are_hidden_unless_they_are_words() {
    let failure = json!({
        "isError": true,
        "content": [{"type": "text", "text": "no user Walrus77 in Lisbon"}],
    });
    let script = json!({"on": {"tools/call": [{"result": failure}]}});
    let outcome = Sandbox::new().check_puppet(
        script,
        &["--call", "echo", "--arg", "text=find Walrus77 in Lisbon"],
    );
    outcome.assert_hides("Walrus77").assert_says("in Lisbon");
}

#[test]
fn in_the_urls_of_a_log() {
    let sandbox = Sandbox::new();
    let key = &secret("logged")[..14];
    let line =
        |text: &str| format!("2026-11-02T10:00:00.000Z [DEBUG] MCP server \"notes\": {text}\n");
    let start = line(&format!(
        "Initializing HTTP transport to http://127.0.0.1:1/s/{key}/mcp"
    ));
    let end = line(&format!(
        "Connection failed after 10ms: Error POSTing to endpoint (HTTP 404): Cannot POST \
         /s/{key}/mcp"
    ));
    let outcome = sandbox.run(&["analyze", &sandbox.write("client.log", start + &end)]);
    assert!(
        outcome.assert_hides(key).stdout.contains("/s/<hidden>/mcp"),
        "{outcome}"
    );
}

#[test]
fn in_another_case_or_as_bytes() {
    let script = json!({
        "start": [{"stderr": "ENOTFOUND zq7ähbb9kk, b'Zq7\\xc3\\xa4Hbb9Kk'\n"}, {"exit": 1}],
    });
    let outcome = Sandbox::new().check_puppet(script, &["--env", "GATE=Zq7äHbb9Kk"]);
    outcome.assert_says("ENOTFOUND <hidden>, b'<hidden>'");
}

#[test]
fn a_command_to_paste_has_one_variable_for_one_value() {
    let outcome = Sandbox::new().run(&[
        "check",
        "--env",
        "DB=postgres://ann:Walrus77@localhost/shop?k=Otter55",
        "--",
        BINARY,
        "serve",
        "--fault",
        "stdout-noise",
    ]);
    assert!(
        outcome.stdout.contains(r#" --env DB="${MCP_DB:?}" "#),
        "{outcome}"
    );
}
