//! The public interface, used as a server's author would in their own tests.

mod input;
mod operations;
mod reports;

use mcptriage::{
    AnalyzeOptions, CheckOptions, ConformOptions, Error, Layer, McpOperation, McpServer,
    Permission, Severity, Status, TriageReport, Verdict,
};
use serde_json::{Value, json};

use crate::support::{BINARY, Sandbox};

fn block_on<T>(work: impl Future<Output = T>) -> T {
    // It has neither timers nor I/O, since the library must ask nothing of the executor.
    tokio::runtime::Builder::new_current_thread()
        .build()
        .unwrap()
        .block_on(work)
}

fn check(server: McpServer, options: CheckOptions) -> TriageReport {
    block_on(mcptriage::check(server, options)).unwrap()
}

fn echo_server() -> McpServer {
    McpServer::command(BINARY).args(["serve"])
}

fn puppet(sandbox: &Sandbox, script: Value) -> McpServer {
    let [program, script] = sandbox.puppet("puppet", script);
    McpServer::command(program).args([script])
}

/// The messages with this method that the puppet was sent.
fn sent(sandbox: &Sandbox, method: &str) -> Vec<Value> {
    let messages = sandbox
        .journal("puppet")
        .into_iter()
        .map(|entry| entry["message"].clone());
    messages
        .filter(|message| message["method"] == method)
        .collect()
}

fn cause(report: &TriageReport) -> Option<&str> {
    Some(report.root_cause()?.code())
}

#[test]
fn a_command_a_url_and_a_config_entry_are_checked() {
    let sandbox = Sandbox::new();
    let served = sandbox.serve(&[]);
    let entries =
        json!({"notes": {"command": BINARY, "args": ["serve"]}, "other": {"command": "absent"}});
    let config = sandbox.write("config.json", json!({"mcpServers": entries}).to_string());
    for server in [
        echo_server(),
        McpServer::url(&served.url),
        McpServer::config_entry(config, "notes").client("cursor"),
    ] {
        let report = check(
            server,
            CheckOptions::new()
                .expect_tool("echo")
                .operation(McpOperation::echo("echo")),
        );
        assert_eq!(
            (report.verdict(), report.servers().len()),
            (Verdict::Accepted, 1),
            "{report}"
        );
        assert!(report.is_success() && report.servers().all(|server| server.tools().eq(["echo"])));
    }
}

#[test]
fn a_fault_is_a_finding_with_its_layer_evidence_and_fix() {
    let report = check(
        echo_server().args(["--fault", "stdout-noise"]),
        CheckOptions::new(),
    );
    let found = report.root_cause().unwrap();
    assert_eq!(
        (found.code(), found.layer(), found.severity()),
        ("stdout-noise", Layer::Transport, Severity::Error)
    );
    assert!(
        found
            .evidence()
            .any(|line| line.contains("echo server ready")),
        "{report}"
    );
    assert!(
        found
            .fix()
            .is_some_and(|fix| fix.is_proven() && fix.summary().contains("ECHO_QUIET=1")),
        "{report}"
    );
    let server = report.servers().next().unwrap();
    assert_eq!(
        (server.layer(Layer::Launch), server.layer(Layer::Transport)),
        (Status::Passed, Status::Failed)
    );
    assert!(!report.is_success());
}

#[test]
fn expectations_are_held() {
    let sandbox = Sandbox::new();
    let legacy = puppet(&sandbox, json!({"eras": ["legacy"]}));
    let failed_layer = |options| {
        check(legacy.clone(), options)
            .root_cause()
            .map(|cause| cause.layer())
    };
    assert_eq!(failed_layer(CheckOptions::new()), None);
    assert_eq!(
        failed_layer(CheckOptions::new().expect_tool("tide")),
        Some(Layer::Tools)
    );
    assert_eq!(
        failed_layer(CheckOptions::new().protocol("2026-07-28")),
        Some(Layer::Protocol)
    );
}

#[test]
fn a_server_gets_its_variables_and_its_working_directory() {
    let sandbox = Sandbox::new();
    let file = sandbox.write(".env", "TIDE=low\nPORT_NAME=Brest\n");
    let server = puppet(&sandbox, json!({}))
        .env_file(file)
        .env("TIDE", "high")
        .current_dir(sandbox.path("home"));
    check(server, CheckOptions::new().quick());
    let start = &sandbox.journal("puppet")[0];
    assert_eq!(
        [&start["env"]["TIDE"], &start["env"]["PORT_NAME"]],
        ["high", "Brest"]
    );
    assert_eq!(start["cwd"], sandbox.path("home"));
}

#[test]
fn conform_probes_an_http_server_only_with_permission() {
    let sandbox = Sandbox::new();
    let served = sandbox.serve(&[]);
    let conform = |options: ConformOptions| {
        block_on(mcptriage::conform(
            McpServer::url(&served.url),
            options.protocol("2026-07-28"),
        ))
        .unwrap()
    };
    let stopped = conform(ConformOptions::new());
    assert_eq!(
        (stopped.verdict(), cause(&stopped)),
        (Verdict::Stopped, Some("probes-not-approved"))
    );

    let probed = conform(ConformOptions::new().allow(Permission::RiskyProbes));
    let json: Value =
        serde_json::from_str(&probed.render(mcptriage::Format::Json).unwrap()).unwrap();
    let results = json["servers"][0]["conformance"]["results"]
        .as_array()
        .unwrap();
    assert!(
        results
            .iter()
            .filter(|result| result["outcome"] == "passed")
            .count()
            > 10,
        "{probed}"
    );
}

#[test]
fn analyze_finds_the_cause_in_a_log() {
    let sandbox = Sandbox::new();
    let log = sandbox.write("stderr.txt", "ModuleNotFoundError: No module named 'mcp'\n");
    let report = mcptriage::analyze(&log, AnalyzeOptions::new()).unwrap();
    assert_eq!(
        report.root_cause().map(|cause| cause.layer()),
        Some(Layer::Launch),
        "{report}"
    );
    let refused = mcptriage::analyze(&log, AnalyzeOptions::new().server("tides")).unwrap_err();
    assert!(matches!(refused, Error::Input(text) if text.contains("no server named `tides`")));
}

#[cfg(unix)]
#[test]
fn a_dropped_future_ends_a_server_that_would_not_exit() {
    use std::{task, thread, time::Duration};

    use rustix::process::{Pid, test_kill_process};

    let sandbox = Sandbox::new();
    let server = puppet(&sandbox, json!({"end": [{"sleep": 120_000}]}));
    let operations = [
        McpOperation::echo("echo"),
        McpOperation::wait(Duration::from_secs(120)),
    ];
    let options = CheckOptions::new().quick().operations(operations);
    // That it can be boxed like this shows that it can be spawned on any executor.
    let mut checking: std::pin::Pin<Box<dyn Future<Output = _> + Send>> =
        Box::pin(mcptriage::check(server, options));
    let journal = sandbox.path("puppet.json.journal");
    while !std::fs::read_to_string(&journal)
        .is_ok_and(|text| text.contains("tools/call") && text.ends_with('\n'))
    {
        assert!(
            checking
                .as_mut()
                .poll(&mut task::Context::from_waker(task::Waker::noop()))
                .is_pending()
        );
        thread::sleep(Duration::from_millis(10));
    }
    let id = sandbox
        .journal("puppet")
        .iter()
        .rev()
        .find_map(|entry| entry["pid"].as_i64())
        .unwrap();
    let process = Pid::from_raw(id.try_into().unwrap()).unwrap();
    assert!(test_kill_process(process).is_ok());
    drop(checking);
    assert!(test_kill_process(process).is_err());
}
