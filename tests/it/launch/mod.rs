//! The launch layer. Small shell scripts stand in for runtimes and package runners; tests/real has
//! the real ones.

#![cfg(unix)]

mod command;
mod crash;
mod difference;
mod docker;
mod gates;

use serde_json::json;

use crate::support::Sandbox;

/// Writes a program that runs the shell code `before`, and then is a healthy server.
fn server_after(sandbox: &Sandbox, name: &str, before: &str) -> String {
    let [program, script] = sandbox.puppet("puppet", json!({}));
    sandbox.program(
        name,
        format!("#!/bin/sh\n{before}\nexec '{program}' '{script}'\n"),
    )
}

/// Writes a runtime of this version, which runs the shell code `before` and then is a healthy
/// server.
fn runtime(sandbox: &Sandbox, name: &str, version: &str, before: &str) -> String {
    let answers = format!(
        "case $1 in --version) echo {version}; exit;; -c) echo {version}; echo $0; exit;; esac"
    );
    server_after(sandbox, name, &format!("{answers}\n{before}"))
}

/// Shell code that prints `text` on stderr and fails.
fn die(text: &str) -> String {
    format!(
        "{{ printf '%s\\n' {} >&2; exit 1; }}",
        shlex::try_quote(text).unwrap()
    )
}

/// A sandbox whose PATH has nothing but its own `bin`.
fn bare_sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let bin = sandbox.path("bin");
    sandbox.with_env("PATH", &bin)
}
