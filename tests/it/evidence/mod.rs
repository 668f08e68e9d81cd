//! What a live server shows beside its tools reaches the verdict.

mod coverage;
mod crashes;
mod endings;
mod late_replies;
mod lists;
mod pages;
mod subjects;
mod warnings;

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox};

/// Checks a config's entry for a puppet, which gets `args` after its script, and `env`.
fn check_entry(sandbox: &Sandbox, script: Value, args: &[&str], env: Value) -> Outcome {
    let [program, script] = sandbox.puppet("puppet", script);
    let args = [&[script.as_str()], args].concat();
    let config = json!({"mcpServers": {"notes": {"command": program, "args": args, "env": env}}});
    let file = sandbox.write("mcp.json", format!("{config:#}"));
    sandbox.check(&["--config", &file, "--client", "cursor"])
}

/// The finding is at the one line of the config that holds `text`.
#[track_caller]
fn assert_points_at(sandbox: &Sandbox, finding: &Value, text: &str) {
    let config = sandbox.read("mcp.json");
    let line = config.lines().position(|line| line.contains(text)).unwrap() + 1;
    assert_eq!(finding["location"]["line"], line, "{finding:#}");
}

fn error(code: i64, message: &str) -> Value {
    json!([{"error": {"code": code, "message": message}}])
}
