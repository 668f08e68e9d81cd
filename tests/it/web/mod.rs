//! HTTP, TLS and proxies.

#[cfg(unix)]
mod bridges;
mod compression;
mod connection;
mod editors;
mod healthy;
mod libraries;
mod limits;
pub mod mock;
mod old_sse;
mod proxy;
mod quota;
mod replies;
mod responses;
mod sessions;
mod strictness;
mod tls;

use std::sync::atomic::{AtomicUsize, Ordering};

use mock::{Asked, Mock, Reply, answer, mcp};
use serde_json::json;

use crate::support::{Outcome, Sandbox};

/// A label longer than DNS allows, so that no resolver can send a query for it.
const UNASKABLE: &str =
    "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.invalid";

/// Checks `/mcp` of a mock.
fn check(flags: &[&str], handler: impl Fn(&Asked) -> Reply + Send + Sync + 'static) -> Outcome {
    check_at(&Mock::start(handler), "/mcp", flags)
}

fn check_at(mock: &Mock, path: &str, flags: &[&str]) -> Outcome {
    Sandbox::new().check(&[flags, &[&mock.url(path)]].concat())
}

fn token() -> String {
    ["q7Zp", "4kXw", "9mTr", "2vLd", "8hNc"].concat()
}

fn rpc_error(status: u16, code: i64, message: &str) -> Reply {
    Reply::json(
        status,
        &json!({"jsonrpc": "2.0", "id": null, "error": {"code": code, "message": message}}),
    )
}

/// A healthy legacy server with sessions.
fn legacy(asked: &Asked) -> Reply {
    static SESSIONS: AtomicUsize = AtomicUsize::new(0);
    match (asked.method(), asked.header("mcp-session-id")) {
        ("initialize", _) => mcp(asked).header(
            "Mcp-Session-Id",
            &format!("session-{}", SESSIONS.fetch_add(1, Ordering::SeqCst)),
        ),
        (_, None) => rpc_error(
            400,
            -32000,
            "Bad Request: Mcp-Session-Id header is required",
        ),
        _ => mcp(asked),
    }
}

/// The healthy server, with each reply written into a stream by `frame`.
fn streamed(asked: &Asked, frame: impl Fn(String) -> String) -> Reply {
    match answer(&asked.json) {
        Some(reply) if asked.header("origin").is_none() => {
            Reply::bytes(200, "text/event-stream", frame(reply.to_string()))
        }
        _ => mcp(asked),
    }
}
