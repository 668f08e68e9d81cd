//! What `tap` adds to a stdio round trip, and how `tap` and `analyze` scale:
//! `cargo bench --bench tap`.
//!
//! The server is this program again, and does nothing but answer, so that the relay is all there is
//! to measure. Memory is read from /proc, and shown as 0 elsewhere.

#![allow(clippy::unwrap_used, clippy::print_stdout)]

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Read, Write},
    path::Path,
    process::{Child, ChildStdout, Command, Stdio},
    time::{Duration, Instant},
};

const BINARY: &str = env!("CARGO_BIN_EXE_mcptriage");
const LOG: &str = include_str!("../tests/it/analyze/samples/claude-desktop.log");

/// A request's members after its id, and the result that answers it.
struct Exchange {
    request: &'static str,
    result: &'static str,
}

const INITIALIZE: Exchange = Exchange {
    request: concat!(
        r#""method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"#,
        r#""clientInfo":{"name":"bench","version":"1"}}"#,
    ),
    result: concat!(
        r#"{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"#,
        r#""serverInfo":{"name":"bench","version":"1"}}"#,
    ),
};
const LIST: Exchange = Exchange {
    request: r#""method":"tools/list""#,
    result: concat!(
        r#"{"tools":[{"name":"echo","description":"Echoes.","#,
        r#""inputSchema":{"type":"object","properties":{"text":{"type":"string"}}}}]}"#,
    ),
};
const CALL: Exchange = Exchange {
    request: r#""method":"tools/call","params":{"name":"echo","arguments":{"text":"MCP_OK_2026"}}"#,
    result: r#"{"content":[{"type":"text","text":"MCP_OK_2026"}]}"#,
};

fn main() {
    if std::env::args().any(|word| word == "--serve") {
        return serve();
    }
    let folder = tempfile::tempdir().unwrap();
    latency(&folder.path().join("latency.jsonl"));
    for messages in [100_000, 1_000_000] {
        recording(&folder.path().join(format!("{messages}.jsonl")), messages);
    }
    for megabytes in [10, 100] {
        let copies = (megabytes << 20) / LOG.len();
        let (time, memory, _) = analyze(|stdin| {
            for _ in 0..copies {
                stdin.write_all(LOG.as_bytes()).unwrap();
            }
        });
        println!("analyze, a log of {megabytes} MB: {time:.2?}, {memory:.1} MiB");
    }
}

/// The two sides take turns, so that any other load on the machine falls on both.
fn latency(file: &Path) {
    let mut sides = [Client::direct(), Client::tapped(file)].map(|client| (client, Vec::new()));
    for _ in 0..20 {
        for (client, times) in &mut sides {
            times.extend((0..500).map(|_| client.ask(CALL.request)));
        }
    }
    let [direct, tapped] = sides.map(|(client, mut times)| {
        client.close();
        times.sort_unstable();
        times[times.len() / 2]
    });
    let added = tapped.saturating_sub(direct);
    println!(
        "round trip, median of 10,000: direct {direct:.1?}, through tap {tapped:.1?}, added \
         {added:.1?}"
    );
}

fn recording(file: &Path, messages: usize) {
    let mut client = Client::tapped(file);
    for _ in 0..messages / 2 {
        client.ask(CALL.request);
    }
    let memory = peak_memory(&client.process);
    client.close();
    let lines = BufReader::new(File::open(file).unwrap()).lines();
    let recorded = lines
        .filter(|line| line.as_ref().unwrap().contains("MCP_OK_2026"))
        .count();
    println!("tap, {messages} messages back to back: {memory:.1} MiB, {recorded} recorded");

    let (time, memory, report) =
        analyze(|stdin| _ = io::copy(&mut File::open(file).unwrap(), stdin).unwrap());
    assert_eq!(report["servers"][0]["verdict"], "accepted");
    println!("analyze, that recording: {time:.2?}, {memory:.1} MiB");
}

fn analyze(feed: impl FnOnce(&mut dyn Write)) -> (Duration, f64, serde_json::Value) {
    let began = Instant::now();
    let mut command = Command::new(BINARY);
    command
        .args(["analyze", "--format", "json"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut process = command.spawn().unwrap();
    feed(process.stdin.as_mut().unwrap());
    let memory = peak_memory(&process);
    let report = serde_json::from_slice(&process.wait_with_output().unwrap().stdout).unwrap();
    (began.elapsed(), memory, report)
}

/// In MiB.
fn peak_memory(process: &Child) -> f64 {
    let status = fs::read_to_string(format!("/proc/{}/status", process.id())).unwrap_or_default();
    let peak = status.lines().find_map(|line| {
        line.strip_prefix("VmHWM:")?
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    });
    peak.unwrap_or(0.0) / 1024.0
}

struct Client {
    process: Child,
    stdout: BufReader<ChildStdout>,
    asked: u64,
}

impl Client {
    fn direct() -> Self {
        Self::connect(&mut Command::new(std::env::current_exe().unwrap()))
    }

    fn tapped(file: &Path) -> Self {
        let mut tap = Command::new(BINARY);
        tap.args(["tap", "--max-size", "1024", "--record"])
            .arg(file)
            .arg("--");
        Self::connect(tap.arg(std::env::current_exe().unwrap()))
    }

    fn connect(command: &mut Command) -> Self {
        let mut process = command
            .arg("--serve")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut client = Self {
            stdout: BufReader::new(process.stdout.take().unwrap()),
            process,
            asked: 0,
        };
        client.ask(INITIALIZE.request);
        client.write("{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n");
        client.ask(LIST.request);
        client
    }

    fn ask(&mut self, members: &str) -> Duration {
        self.asked += 1;
        let request = format!("{{\"jsonrpc\":\"2.0\",\"id\":{},{members}}}\n", self.asked);
        let began = Instant::now();
        self.write(&request);
        assert!(self.stdout.skip_until(b'\n').unwrap() > 0);
        began.elapsed()
    }

    fn write(&mut self, line: &str) {
        self.process
            .stdin
            .as_mut()
            .unwrap()
            .write_all(line.as_bytes())
            .unwrap();
    }

    fn close(mut self) {
        drop(self.process.stdin.take());
        self.stdout.read_to_end(&mut Vec::new()).unwrap();
        assert!(self.process.wait().unwrap().success());
    }
}

fn serve() {
    for line in io::stdin().lines().map(Result::unwrap) {
        let Some((head, members)) = line
            .split_once(",\"method\"")
            .filter(|(head, _)| head.contains("id"))
        else {
            continue;
        };
        let result = [CALL, LIST, INITIALIZE]
            .into_iter()
            .find(|known| known.request.ends_with(&members[..members.len() - 1]))
            .unwrap()
            .result;
        io::stdout()
            .write_all(format!("{head},\"result\":{result}}}\n").as_bytes())
            .unwrap();
    }
}
