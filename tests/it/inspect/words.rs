//! Whose each word is: ours, the server's, or nobody's.

use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

use serde_json::json;

use super::{assert_refused, inspect, inspect_in};
use crate::support::{BINARY, Outcome, Sandbox};

/// Runs a command line in which `SERVER` notes its arguments, and returns those too.
fn run(line: &str) -> (Outcome, Option<String>) {
    let sandbox = Sandbox::new();
    let server = sandbox.program(
        "server",
        format!("#!/bin/sh\nprintf %s \"$*\" >given\nexec '{BINARY}' serve\n"),
    );
    let words = line
        .split(' ')
        .map(|word| if word == "SERVER" { &server } else { word });
    let outcome = sandbox.run(&["inspect"].into_iter().chain(words).collect::<Vec<_>>());
    (outcome, std::fs::read_to_string(sandbox.path("given")).ok())
}

#[test]
fn the_server_gets_its_own_words_and_no_others() {
    for (line, expected) in [
        (
            "SERVER --board main -y --method tools/list",
            "--board main -y",
        ),
        (
            "SERVER --strict a --advertise-apps --stored-auth-only -q b --method=tools/list",
            "a b",
        ),
        (
            "SERVER --method tools/list --strict --format=json --timeout 60",
            "",
        ),
        (
            "SERVER -eA=b -qe C=d -ea --load-plugins --method tools/list",
            "-ea --load-plugins",
        ),
        (
            "--strict --method tools/list SERVER -y --board main --timeout 60",
            "-y --board main",
        ),
        (
            "--method tools/list -- SERVER --strict --load -h --cli --method x",
            "--strict --load -h --cli --method x",
        ),
        (
            "SERVER --output x --allow-write -- --method tools/list",
            "--output x --allow-write",
        ),
        (
            "--cwd . SERVER a --method tools/list -- --verify",
            "a --verify",
        ),
        (
            "--cli SERVER --cli --web --method tools/list",
            "--cli --web",
        ),
        ("SERVER --cli --method initialize --method tools/list", ""),
    ] {
        let (outcome, given) = run(line);
        assert_eq!(
            (outcome.status, given.as_deref()),
            (0, Some(expected)),
            "{line}: {outcome}"
        );
    }
}

#[test]
fn what_is_not_supported_is_refused_wherever_it_stands() {
    for (option, advice) in [
        ("--load-open-loop", "load tests"),
        ("--load-workers=5", "one session"),
        ("--verify", "skills"),
        ("--catalog c.json", "--config"),
        ("--use-stored-auth", "--bearer-env"),
        ("--callback-url http://127.0.0.1:1/", "--redirect-uri"),
        ("--strict=false", "takes no value"),
    ] {
        for line in [
            format!("{option} SERVER --method tools/list"),
            format!("SERVER {option} --method tools/list"),
            format!("SERVER --method tools/list {option}"),
            format!("--method tools/list SERVER {option}"),
            format!("SERVER -- {option} --method tools/list"),
            format!("--method tools/list {option} -- SERVER"),
            format!("--config c.json {option} --method tools/list"),
        ] {
            let (outcome, given) = run(&line);
            assert_refused(&outcome, advice);
            assert_eq!(given, None, "{line}");
        }
    }
}

#[test]
fn a_word_that_may_be_a_gate_is_not_guessed_at() {
    for (line, advice) in [
        (
            "SERVER --method tools/list --fail-on-drift",
            "--fail-on-drift is not an option",
        ),
        (
            "--fail-on-drift SERVER --method tools/list",
            "--fail-on-drift is not an option",
        ),
        (
            "SERVER -- --fail-on-drift --method tools/list",
            "--fail-on-drift is not an option",
        ),
        (
            "--method tools/list SERVER -q --fail-on-drift",
            "--fail-on-drift is not an option",
        ),
        (
            "SERVER --method tools/list --stirct",
            "did you mean --strict?",
        ),
        (
            "SERVER --method tools/list --output --strict",
            "--output needs a value",
        ),
        (
            "SERVER -h localhost --method tools/list",
            "could be the server's",
        ),
        (
            "SERVER run -e PATH image --method tools/list",
            "could be the server's",
        ),
        (
            "--method tools/list SERVER run --env A=b image",
            "could be the server's",
        ),
        (
            "--method tools/list SERVER --allow-write",
            "could be the server's",
        ),
        ("--web SERVER --method tools/list", "use the Inspector"),
    ] {
        let (outcome, given) = run(line);
        assert_refused(&outcome, advice);
        assert_eq!(given, None, "{line}");
    }
}

#[test]
fn a_doubtful_word_goes_to_the_server_with_a_warning() {
    for (line, warning) in [
        (
            "SERVER --stirct --method tools/list",
            "an option like --strict went to the server",
        ),
        (
            "SERVER --timeout 5 --method tools/list",
            "--timeout went to the server",
        ),
        (
            "SERVER --method tools/list --metadata note=two words",
            "a word among the options went to the server",
        ),
    ] {
        let (outcome, _) = run(line);
        assert!(
            outcome.status == 0 && outcome.stderr.contains(warning),
            "{line}: {outcome}"
        );
        assert_eq!(run(&format!("-q {line}")).0.stderr, "");
    }
    assert_eq!(
        run("SERVER --board main -y --port 1 --method tools/list")
            .0
            .stderr,
        ""
    );
}

#[test]
fn no_long_option_of_check_goes_to_the_server_in_silence() {
    let help = Sandbox::new().run(&["check", "--help"]).stdout;
    let options: Vec<_> = help
        .lines()
        .filter_map(|line| line.strip_prefix("      --")?.split(' ').next())
        .collect();
    assert!(
        options.contains(&"deny-warnings") && options.contains(&"baseline"),
        "{help}"
    );
    for option in options {
        let (outcome, given) = run(&format!("SERVER --{option}=1 --method tools/list"));
        if given.is_some_and(|given| !given.is_empty()) {
            assert!(
                outcome
                    .stderr
                    .contains(&format!("--{option} went to the server")),
                "{outcome}"
            );
        }
    }
    let (late, _) = run("--method tools/list SERVER --deny-warnings");
    assert!(
        late.stderr.contains("--deny-warnings went to the server"),
        "{late}"
    );
}

#[test]
fn the_servers_own_allow_write_lifts_no_gate() {
    let tools = json!([{"name": "delete_all", "inputSchema": {"type": "object"}}]);
    let outcome = inspect(
        json!({"tools": tools}),
        "--allow-write --method tools/call --tool-name delete_all",
    );
    assert!(
        outcome.status == 3 && !outcome.methods().contains(&"tools/call"),
        "{outcome}"
    );
}

#[test]
fn no_refusal_shows_a_value() {
    for option in [
        "--client-secret hunter2x",
        "--client-secret=hunter2x",
        "--password hunter2x",
        "--password=hunter2x",
        "-phunter2x",
        "--hunter2x",
        "--quiet=hunter2x",
        "--tool-arg hunter2x",
        "--header hunter2x",
    ] {
        let outcome = inspect(
            json!({}),
            &format!("--method tools/call --tool-name echo {option}"),
        );
        assert_eq!(outcome.assert_hides("hunter2x").status, 2, "{outcome}");
    }
}

#[test]
fn help_and_version_start_nothing() {
    let sandbox = Sandbox::new();
    for (option, text) in [("--help", "--app-info"), ("-V", env!("CARGO_PKG_VERSION"))] {
        let outcome = inspect_in(
            &sandbox,
            json!({}),
            &format!("--method tools/list {option}"),
        );
        assert!(
            outcome.status == 0 && outcome.stdout.contains(text) && outcome.starts() == 0,
            "{outcome}"
        );
    }
}

#[test]
fn a_word_that_is_not_utf8_is_refused_and_not_altered() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command();
    command
        .args(["inspect", "echo"])
        .arg(OsStr::from_bytes(b"a\xff"))
        .args(["--method", "initialize"]);
    let output = command.output().unwrap();
    assert!(
        output.status.code() == Some(2)
            && String::from_utf8_lossy(&output.stderr).contains("UTF-8"),
        "{output:?}"
    );
}
