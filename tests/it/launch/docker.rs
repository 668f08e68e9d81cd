//! A container's options.

use super::{die, server_after};
use crate::support::Sandbox;

fn with_engine(needs: &str, otherwise: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    server_after(
        &sandbox,
        "bin/docker",
        &format!(r#"case " $* " in *"{needs}"*) ;; *) {otherwise};; esac"#),
    );
    sandbox
}

#[test]
fn wrong_stream_options_are_fixed() {
    let sandbox = with_engine(" -i ", "exit 0");
    for (options, says) in [
        ("--rm", "without `-i`"),
        ("-it", "`-t`"),
        ("-t --rm", "`-t`"),
        ("-i --detach", "`-d`"),
        ("-dit", "`-d`"),
    ] {
        let line = format!("docker run {options} notes:1 --tty-of-the-server -t");
        let words: Vec<&str> = ["--"].into_iter().chain(line.split(' ')).collect();
        sandbox
            .check(&words)
            .assert_cause("docker-stdin")
            .assert_says(says)
            .assert_proven("docker-stdin");
    }
}

#[test]
fn right_options_are_quiet() {
    let command = [
        "--env",
        "MODE=a",
        "--",
        "docker",
        "run",
        "--interactive",
        "-e",
        "MODE",
        "-v",
        "a:b",
        "notes:1",
        "-t",
    ];
    with_engine("", "").check(&command).assert_clean();
}

#[test]
fn a_variable_that_stays_outside_is_a_warning_or_the_cause() {
    let command = [
        "--env",
        "NOTES_DIR=/a",
        "--",
        "docker",
        "run",
        "-i",
        "notes:1",
    ];
    with_engine("", "")
        .check(&command)
        .assert_verdict("connected")
        .assert_says("-e NOTES_DIR")
        .finding("docker-env");
    let outcome = with_engine(" -e NOTES_DIR ", &die("NOTES_DIR not set")).check(&command);
    outcome
        .assert_cause("env-missing")
        .assert_says("never enters")
        .assert_proven("env-missing");
}

#[test]
fn a_value_in_place_of_a_name_is_reported() {
    let outcome =
        with_engine("", "").check(&["--", "docker", "run", "-i", "-e", "some-value", "notes:1"]);
    assert!(
        !outcome
            .finding("docker-env")
            .to_string()
            .contains("some-value"),
        "{outcome}"
    );
}
