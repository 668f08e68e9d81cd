//! What people read: the text report, `explain`, and the generated docs.

#[cfg(unix)]
mod owners;
#[cfg(unix)]
mod pasting;
#[cfg(unix)]
mod several;

use serde_json::json;

use crate::support::{BINARY, Sandbox};

#[test]
fn the_readme_shows_the_real_output() {
    let readme = include_str!("../../README.md").replace("\r\n", "\n");
    let sandbox = Sandbox::new().at_default_width();
    std::fs::create_dir(sandbox.path("bin")).unwrap();
    let linked = sandbox.path(&format!("bin/mcptriage{}", std::env::consts::EXE_SUFFIX));
    std::fs::hard_link(BINARY, &linked)
        .or_else(|_| std::fs::copy(BINARY, &linked).map(drop))
        .unwrap();
    let outcome = sandbox.run(&[
        "check",
        "--",
        "mcptriage",
        "serve",
        "--fault",
        "stdout-noise",
    ]);
    assert_eq!(outcome.status, 1, "{outcome}");
    // The other lines hold a time or the command.
    for line in outcome
        .stdout
        .lines()
        .filter(|line| !line.contains("answered in") && !line.contains("serve --fault"))
    {
        assert!(readme.contains(line), "the README lacks {line:?}");
    }
}

#[test]
fn the_page_of_codes_is_current() {
    let page = include_str!("../../docs/codes.md").replace("\r\n", "\n");
    let generated = Sandbox::new().run(&["explain", "--markdown"]).stdout;
    assert!(
        page == generated,
        "run: cargo run -- explain --markdown > docs/codes.md"
    );
}

#[test]
fn a_code_is_explained_and_a_misspelt_one_is_corrected() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox
            .run(&["explain", "stdout-noise"])
            .stdout
            .contains("stderr")
    );
    assert!(
        sandbox
            .run(&["explain", "stdout-nosie"])
            .stderr
            .contains("did you mean `stdout-noise`")
    );
}

#[test]
fn a_server_cannot_write_lines_of_the_report() {
    let sandbox = Sandbox::new();
    let forged = "x\naccepted: all five conditions are met\u{1b}[2J";
    let [program, script] = sandbox.puppet(
        "puppet",
        json!({"on": {"tools/list": [{"error": {"code": 1, "message": forged}}]}}),
    );
    let outcome = sandbox.run(&["check", "--", &program, &script]);
    assert!(
        outcome.stdout.contains("all five")
            && !outcome.stdout.contains("\naccepted")
            && !outcome.stdout.contains('\u{1b}'),
        "{outcome}"
    );
}

#[test]
fn several_servers_get_a_row_each_and_their_layers_only_when_verbose() {
    let sandbox = Sandbox::new();
    // The same server twice, which could not take its lock if both copies ran at once.
    let [program, script] = sandbox.puppet(
        "puppet",
        json!({"start": [{"lock": sandbox.path("lock")}, {"sleep": 100}]}),
    );
    let twin = json!({"command": program, "args": [script]});
    let broken = json!({"command": BINARY, "args": ["serve", "--fault", "crash"]});
    let config = sandbox.write(
        ".mcp.json",
        json!({"mcpServers": {"first": twin, "second": twin, "third": broken}}).to_string(),
    );
    let outcome = sandbox.run(&["check", "--config", &config, "--jobs", "3"]);
    assert_eq!(outcome.status, 1, "{outcome}");
    assert!(
        outcome.stdout.contains("3 servers: 2 working, 1 failed"),
        "{outcome}"
    );
    assert!(!outcome.stdout.contains(" launch "), "{outcome}");

    let verbose = sandbox.run(&["check", "--config", &config, "--verbose"]);
    let count = |layer| verbose.stdout.matches(layer).count();
    assert_eq!((count("✓ launch"), count("✗ launch")), (2, 1), "{verbose}");
}

#[test]
fn a_tool_is_called_once_however_many_fixes_come_first() {
    let sandbox = Sandbox::new();
    let [program, script] = sandbox.puppet("puppet", json!({}));
    let entries = json!({
        "sound": {"command": program, "args": [script]},
        "unsplit": {"command": format!("{BINARY} serve")},
    });
    let config = sandbox.write(".mcp.json", json!({"mcpServers": entries}).to_string());
    let outcome = sandbox.check(&["--config", &config, "--fix", "--yes", "--echo"]);
    assert_eq!(
        (outcome.status, &outcome.json["servers"][1]["verdict"]),
        (0, &json!("accepted")),
        "{outcome}"
    );
    assert_eq!(
        outcome
            .methods()
            .iter()
            .filter(|method| **method == "tools/call")
            .count(),
        1
    );
}

#[test]
fn a_stray_word_is_not_repeated() {
    let sandbox = Sandbox::new();
    for words in [
        &["-H", "Authorization:", "Bearer", "opensesame"][..],
        &["-H", "X-Key:", "opensesame"],
    ] {
        let outcome = sandbox.check(words);
        assert!(
            outcome
                .assert_hides("opensesame")
                .stderr
                .contains("after `--`"),
            "{outcome}"
        );
    }
}

#[test]
fn completions_know_the_options() {
    assert!(
        Sandbox::new()
            .run(&["completions", "bash"])
            .stdout
            .contains("--expect-tool")
    );
}
