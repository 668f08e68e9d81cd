//! `--repeat`, `--parallel` and `--hold`.

mod figures;
mod idle;
mod overlap;
mod sessions;

use std::{
    sync::atomic::{AtomicUsize, Ordering::SeqCst},
    thread::sleep,
    time::Duration,
};

use serde_json::{Value, json};

use crate::{
    support::{Outcome, Sandbox, check_puppet},
    web::mock::{Asked, Mock, Reply, answer, mcp},
};

const LEGACY: &str = "2025-11-25";
const MODERN: &str = "2026-07-28";

fn check(mock: &Mock, flags: &str) -> Outcome {
    let url = mock.url("/mcp");
    Sandbox::new().check(&[&words(flags)[..], &[&url]].concat())
}

fn words(flags: &str) -> Vec<&str> {
    flags.split_whitespace().collect()
}

/// How many calls the report counts, and how many of those as failed.
fn counts(outcome: &Outcome) -> (u64, u64) {
    let load = &outcome.server()["load"];
    let counts = load["calls"].as_u64().zip(load["errors"].as_u64());
    counts.unwrap_or_else(|| panic!("no load in {outcome}"))
}

fn calls_to_puppet(outcome: &Outcome) -> usize {
    let methods = outcome.methods().into_iter();
    methods.filter(|method| *method == "tools/call").count()
}

fn calls_to(mock: &Mock) -> Vec<Asked> {
    mock.asked().into_iter().filter(is_call).collect()
}

fn is_call(asked: &Asked) -> bool {
    asked.method() == "tools/call"
}

fn tool_error(text: &str) -> Value {
    json!({"result": {"content": [{"type": "text", "text": text}], "isError": true}})
}

/// A healthy server of both eras that gives each legacy client a session.
fn with_sessions(asked: &Asked) -> Reply {
    match asked.method() {
        "initialize" => mcp(asked).header("Mcp-Session-Id", "one"),
        _ => mcp(asked),
    }
}

fn rpc_error(status: u16, message: &str) -> Reply {
    let error = json!({"code": -32000, "message": message});
    Reply::json(
        status,
        &json!({"jsonrpc": "2.0", "id": null, "error": error}),
    )
}
