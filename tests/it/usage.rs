//! The command line as people use it: the next command pasted, files as they are saved, and slips
//! of the hand.

use serde_json::json;

#[cfg(unix)]
use crate::support::BINARY;
use crate::support::{Sandbox, check_puppet};

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}

#[cfg(unix)]
#[test]
fn the_next_command_works_for_a_server_in_the_home_folder() {
    let sandbox = Sandbox::new();
    sandbox.program(
        "bin/mcptriage",
        format!("#!/bin/sh\nexec '{BINARY}' \"$@\"\n"),
    );
    let server = sandbox.program(
        "home/my notes/run",
        "#!/bin/sh\nexec mcptriage serve --fault stdout-noise\n",
    );
    let outcome = sandbox.check(&["--", &server]);
    let next = outcome.assert_hides(&sandbox.path("home")).json["next"]
        .as_str()
        .unwrap();
    let mut shell = std::process::Command::new("/bin/sh");
    let pasted = shell
        .args(["-c", next])
        .current_dir(&sandbox.root)
        .env_clear()
        .envs(&sandbox.env)
        .output()
        .unwrap();
    assert!(
        next.contains("ECHO_QUIET") && pasted.status.success(),
        "{next}: {pasted:?}"
    );
}

#[cfg(unix)]
#[test]
fn the_next_command_never_approves_a_launch_and_an_edit_at_once() {
    let sandbox = Sandbox::new();
    sandbox.program("bin/notes", format!("#!/bin/sh\nexec '{BINARY}' serve\n"));
    sandbox.write(
        "home/.cursor/mcp.json",
        json!({"mcpServers": {"notes": {"command": "notes -v"}}}).to_string(),
    );
    let next = |flags: &[&str]| {
        sandbox.check(flags).json["next"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert!(next(&[]).ends_with("json --yes"));
    assert!(next(&["--yes"]).ends_with("--yes --fix"));

    let fixed = sandbox.check(&["--yes", "--fix"]);
    assert!(
        fixed.json["next"]
            .as_str()
            .unwrap()
            .ends_with("--yes --echo echo"),
        "{fixed}"
    );
    assert!(
        fixed.stderr.contains("Written") && !fixed.stderr.contains("no proven change"),
        "{fixed}"
    );
}

#[test]
fn a_crash_that_prints_a_secret_reaches_no_later_layer() {
    let script = json!({"start": [{"stderr": "bad key {$NOTES_TOKEN}\n"}, {"exit": 1}]});
    let outcome = check_puppet(
        script,
        &[
            "--env",
            &format!("NOTES_TOKEN={}", crate::privacy::secret("crash")),
        ],
    );
    assert_eq!(outcome.finding("secret-in-logs")["severity"], "stop");
    assert_eq!(outcome.server()["layers"]["transport"], "blocked");
    let next = outcome.json["next"].as_str().unwrap();
    assert!(!next.contains("--keep-going"), "{next}");
    assert_eq!(outcome.json["next_note"], "After the fix, check again:");
}

#[test]
fn an_ignored_error_is_not_an_accepted_condition() {
    let outcome = check_puppet(
        json!({"start": [{"stdout": "hello\n"}]}),
        &["--echo", "--ignore", "stdout-noise"],
    );
    outcome.assert_clean().assert_verdict("called");
    assert_eq!(
        outcome.server()["acceptance"][1]["evidence"],
        "stdout-noise was found, and ignored"
    );
}

#[test]
fn an_env_file_gives_its_values_as_they_are_written() {
    let cases = [
        ("A=pa$$word", "pa$$word"),
        (r"export B = C:\Users\ann", r"C:\Users\ann"),
        (r#"C="C:\Users\ann\""#, r"C:\Users\ann\"),
        (r#"D={"a": 1} # JSON"#, r#"{"a": 1}"#),
        ("E=it's two#words", "it's two#words"),
        ("F='one\ntwo' # lines", "one\ntwo"),
        (r#"G="one\n\"two\" $HOME""#, "one\n\"two\" $HOME"),
        ("H= # nothing", ""),
    ];
    let text = format!("# settings\n\n{}", cases.map(|(line, _)| line).join("\n"));
    for saved in [
        text.clone().into_bytes(),
        utf16(&text.replace('\n', "\r\n")),
    ] {
        let sandbox = Sandbox::new();
        let outcome = sandbox.check_puppet(
            json!({}),
            &["--quick", "--env-file", &sandbox.write("saved.env", saved)],
        );
        for (name, (line, value)) in ('A'..).zip(cases) {
            assert_eq!(outcome.journal[0]["env"][name.to_string()], value, "{line}");
        }
    }
}

#[test]
fn a_baseline_that_powershell_saved_is_read() {
    let sandbox = Sandbox::new();
    let baseline = sandbox.write(
        "old.json",
        utf16(&sandbox.check_puppet(json!({}), &[]).stdout),
    );
    sandbox
        .check_puppet(json!({}), &["--baseline", &baseline])
        .assert_clean();
}

#[test]
fn a_slip_is_refused_without_repeating_a_credential() {
    let sandbox = Sandbox::new();
    sandbox.write("open.env", "A=1\nB=\"swordfish\n");
    let cases: [(&[&str], &str); 7] = [
        (&["check", "--header", "X-Key:", "swordfish"], "nor a URL"),
        (&["check", "--env", "API_KEY", "swordfish"], "nor a URL"),
        (
            &["check", "--header", "Authorization:", "Bearer", "swordfish"],
            "error",
        ),
        (
            &["check", "--env", "API_KEY:swordfish", "--", "x"],
            "NAME=VALUE",
        ),
        (&["check", "--env-file", "open.env", "--", "x"], "line 2"),
        (&["check", "--login", "--", "x"], "for a URL"),
        (
            &[
                "inspect",
                "--server",
                "x",
                "--fix",
                "--method",
                "tools/list",
            ],
            "an option of check",
        ),
    ];
    for (args, said) in cases {
        let outcome = sandbox.run(args);
        assert!(
            outcome.assert_hides("swordfish").status == 2 && outcome.stderr.contains(said),
            "{args:?}: {outcome}"
        );
    }
}

#[test]
fn a_printed_entry_masks_the_key_in_its_url() {
    let url = "http://localhost:3000/mcp?key=swordfish";
    let outcome = Sandbox::new().run(&["tap", "--print-config", "--client", "cursor", url]);
    assert!(
        outcome
            .assert_hides("swordfish")
            .stdout
            .contains("?key=<secret>"),
        "{outcome}"
    );
}

#[test]
fn analyze_suggests_no_option_that_it_lacks() {
    let sandbox = Sandbox::new();
    let recording = include_str!("analyze/samples/recording-v1.jsonl");
    let first_lines: Vec<_> = recording
        .lines()
        .take_while(|line| !line.contains("tools/call"))
        .collect();
    let outcome = sandbox.run(&[
        "analyze",
        &sandbox.write("handshake.jsonl", first_lines.join("\n") + "\n"),
    ]);
    assert!(
        outcome.stdout.contains("connected: no fault") && !outcome.stdout.contains("--echo"),
        "{outcome}"
    );
    let outcome = sandbox.run(&["analyze", &sandbox.write("other.log", "all is well\n")]);
    assert!(
        outcome
            .stdout
            .ends_with("stopped: nothing-recognised applies\n"),
        "{outcome}"
    );
}
