//! Findings whose evidence is written out, since no server that a test can start would give it.

use std::{
    io::ErrorKind,
    time::{Duration, SystemTime},
};

use serde_json::{Value, json};

use crate::{
    base::{Host, Layer},
    diagnosis,
    evidence::{
        Event, Purpose, Run, Transport,
        http::{ConnectionFault, Dial, HttpEvent, RequestFailure},
    },
    mcp::{Message, requests},
    policy::{Options, Permissions},
    rules::{Finding, Investigation, View},
    target::{Endpoint, Remote, Target},
};

/// What the rules make of a call without `arguments` that got `reply` after `seconds`. A check
/// never makes such a call.
fn judge(mut reply: Value, seconds: u64) -> Vec<Finding> {
    reply["jsonrpc"] = json!("2.0");
    reply["id"] = json!(1);
    let mut run = Run::new(Purpose::Ordinary, Transport::Stdio, SystemTime::UNIX_EPOCH);
    run.record(
        Duration::ZERO,
        Event::Sent(requests::request(1, "tools/call", json!({"name": "tide"}))),
    );
    run.record(
        Duration::from_secs(seconds),
        Event::Received(Message::from_json(reply)),
    );
    let mut investigation = Investigation::of_target(
        Target::new("tides", Endpoint::Absent, Default::default()),
        Default::default(),
    );
    investigation.evidence.add_run(run);
    let found = diagnosis::findings(&View::new(&investigation)).findings;
    found
        .into_iter()
        .filter(|finding| finding.layer == Layer::Call)
        .collect()
}

#[test]
fn a_call_that_outlasts_a_clients_limit_gets_a_warning() {
    let reply = json!({"result": {"content": [{"type": "text", "text": "done"}]}});
    assert!(judge(reply.clone(), 59).is_empty());
    assert_eq!(judge(reply, 61)[0].rule.code, "slow-call");
}

#[test]
fn a_server_that_insists_on_an_arguments_member_is_named() {
    let message = "Invalid input: expected object, received undefined";
    let found = judge(json!({"error": {"code": -32603, "message": message}}), 0);
    assert!(
        found[0].message.contains("left out `arguments`"),
        "{found:?}"
    );
}

/// No loopback address behaves like this, so the evidence is written out.
#[test]
fn a_host_that_drops_connection_attempts() {
    let url: url::Url = "https://mcp.test/mcp".parse().unwrap();
    let target = Target::new(
        "web",
        Endpoint::Url(Box::new(Remote::new(url.clone()))),
        Host::default(),
    );
    let allow = Permissions {
        hosts: vec!["mcp.test".to_owned()],
        ..Permissions::default()
    };
    let mut investigation = Investigation::of_target(
        target,
        Options {
            allow,
            ..Options::default()
        },
    );
    let fault = ConnectionFault::Tcp(vec![Dial {
        address: ([192, 0, 2, 1], 443).into(),
        error: ErrorKind::TimedOut,
    }]);
    let mut run = Run::new(
        Purpose::Ordinary,
        Transport::StreamableHttp,
        SystemTime::UNIX_EPOCH,
    );
    run.record(
        Duration::ZERO,
        Event::Sent(requests::request(1, "initialize", json!({}))),
    );
    run.record(
        Duration::ZERO,
        Event::Http(HttpEvent::Failed(Box::new(RequestFailure {
            url,
            proxy: None,
            at_proxy: false,
            fault,
        }))),
    );
    investigation.evidence.add_run(run);
    let found = diagnosis::findings(&View::new(&investigation));
    assert_eq!(
        found
            .findings
            .iter()
            .map(|finding| finding.rule.code)
            .collect::<Vec<_>>(),
        ["host-unreachable"]
    );
}
