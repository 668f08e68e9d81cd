//! What users read, compared with the files in `expected/`.
//!
//! After a deliberate change, run `INSTA_UPDATE=always cargo test` and read the diff.

mod commands;
mod findings;
mod formats;
mod help;

use std::env::consts::{ARCH, OS};

use regex_lite::Regex;
use serde_json::Value;

use crate::support::{Outcome, Sandbox, puppet_program};

/// What differs between runs or machines, and what stands in its place.
const FILTERS: &[(&str, &str)] = &[
    (r"127\.0\.0\.1:\d+", "127.0.0.1:[PORT]"),
    (
        r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|\+00:00)?",
        "[TIME]",
    ),
    (r"\b\d+(\.\d+)? m?s\b", "[DURATION]"),
    (
        r#"("(seconds|startup_seconds|milliseconds|sent_at)": )[\d.]+"#,
        "${1}[DURATION]",
    ),
    (r#"time="[\d.]+""#, r#"time="[DURATION]""#),
    (r"left:[\d.]+%;width:[\d.]+%", "[PLACE ON THE TIMELINE]"),
    (r"\.\w{16}\.bak", ".[RANDOM].bak"),
];

/// A sandbox whose PATH holds one program, `notes`. The command `notes notes.json` follows
/// `script`.
fn stage(script: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    let bin = sandbox.path("bin");
    std::fs::create_dir(&bin).unwrap();
    std::os::unix::fs::symlink(puppet_program(), sandbox.path("bin/notes")).unwrap();
    sandbox.write("notes.json", script.to_string());
    sandbox.with_env("PATH", &bin)
}

/// Runs `mcptriage ARGUMENTS`, and compares its exit status and output with `expected/NAME.snap`.
fn assert_snapshot(name: &str, sandbox: &Sandbox, arguments: &str) {
    compare(name, &filtered(&transcript(sandbox, arguments), sandbox));
}

/// The same with nothing filtered, for a command whose times and ports come from a file.
fn assert_exact_snapshot(name: &str, sandbox: &Sandbox, arguments: &str) {
    compare(name, &transcript(sandbox, arguments));
}

fn transcript(sandbox: &Sandbox, arguments: &str) -> String {
    let Outcome {
        status,
        stdout,
        stderr,
        ..
    } = sandbox.run(&shlex::split(arguments).unwrap());
    format!(
        "$ mcptriage {arguments}\nexit status: {status}\n--- stdout\n{stdout}--- stderr\n{stderr}"
    )
}

fn filtered(text: &str, sandbox: &Sandbox) -> String {
    let mut text = text.replace(sandbox.root.to_str().unwrap(), "[SANDBOX]");
    text = text.replace(&format!("{OS} {ARCH}"), "[PLATFORM]");
    text = text.replace(env!("CARGO_PKG_VERSION"), "[VERSION]");
    for (pattern, replacement) in FILTERS {
        text = Regex::new(pattern)
            .unwrap()
            .replace_all(&text, *replacement)
            .into_owned();
    }
    text
}

fn compare(name: &str, text: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path("expected");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, text));
}
