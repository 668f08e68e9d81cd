//! A client that does as a test says, through a real tap.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, ChildStdout, Output, Stdio},
    time::Duration,
};

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox};

pub const FILE: &str = "tap.jsonl";
pub const MARKER: &str = "MCP_OK_2026";

pub fn request(id: i64, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

pub fn initialize() -> Value {
    let info = json!({"name": "test-client", "version": "1.0"});
    request(
        0,
        "initialize",
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": info}),
    )
}

pub fn initialized() -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/initialized"})
}

pub fn list() -> Value {
    request(1, "tools/list", json!({}))
}

pub fn call(id: i64, arguments: Value) -> Value {
    request(
        id,
        "tools/call",
        json!({"name": "echo", "arguments": arguments}),
    )
}

pub fn echo() -> Value {
    call(2, json!({"text": MARKER}))
}

pub fn discover() -> Value {
    modern(request(9, "server/discover", json!({})))
}

pub fn modern(mut request: Value) -> Value {
    request["params"]["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    request
}

pub fn analyze(sandbox: &Sandbox, flags: &[&str]) -> Outcome {
    sandbox.run(&[&["analyze", FILE, "--format", "json"], flags].concat())
}

/// Waits for something that another process is about to do.
#[track_caller]
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let mut tries = (0..2000).inspect(|_| std::thread::sleep(Duration::from_millis(10)));
    assert!(
        has_happened() || tries.any(|_| has_happened()),
        "never happened: {what}"
    );
}

pub struct StdioClient {
    pub tap: Child,
    stdout: BufReader<ChildStdout>,
}

impl StdioClient {
    pub fn start(sandbox: &Sandbox, flags: &[&str], command: &[impl AsRef<str>]) -> Self {
        let mut tap = sandbox.command();
        tap.args(["tap", "--record", FILE])
            .args(flags)
            .arg("--")
            .args(command.iter().map(AsRef::as_ref));
        Self::of(&mut tap)
    }

    pub fn of(tap: &mut std::process::Command) -> Self {
        let mut tap = tap
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        Self {
            stdout: BufReader::new(tap.stdout.take().unwrap()),
            tap,
        }
    }

    pub fn with_puppet(sandbox: &Sandbox, script: Value) -> Self {
        Self::start(sandbox, &[], &sandbox.puppet("puppet", script))
    }

    pub fn write(&mut self, text: &str) {
        _ = self.tap.stdin.as_mut().unwrap().write_all(text.as_bytes());
    }

    /// Empty at the end of stdout.
    pub fn read_line(&mut self) -> String {
        let mut line = String::new();
        self.stdout.read_line(&mut line).unwrap();
        line
    }

    /// Sends the messages in one write, and reads a reply for each request. Returns the last.
    pub fn send(&mut self, messages: &[Value]) -> Value {
        self.write(
            &messages
                .iter()
                .map(|message| format!("{message}\n"))
                .collect::<String>(),
        );
        let lines = std::iter::repeat_with(|| self.read_line()).take_while(|line| !line.is_empty());
        let replies = lines.filter_map(|line| serde_json::from_str::<Value>(&line).ok());
        replies
            .take(messages.iter().filter(|it| it.get("id").is_some()).count())
            .last()
            .unwrap_or_default()
    }

    /// Sends each message when the one before has been answered.
    pub fn send_each(&mut self, messages: &[Value]) -> Value {
        let mut last_reply = Value::Null;
        for message in messages {
            last_reply = self.send(std::slice::from_ref(message));
        }
        last_reply
    }

    pub fn connect(&mut self) -> &mut Self {
        self.send_each(&[initialize(), initialized(), list()]);
        self
    }

    /// Closes stdin, and waits for the tap's end.
    pub fn close(mut self) -> Output {
        drop(self.tap.stdin.take());
        let mut stdout = Vec::new();
        self.stdout.read_to_end(&mut stdout).unwrap();
        Output {
            stdout,
            ..self.tap.wait_with_output().unwrap()
        }
    }
}

pub struct HttpClient {
    tap: Child,
    pub url: url::Url,
}

impl HttpClient {
    pub fn start(sandbox: &Sandbox, server: &str) -> Self {
        let mut tap = sandbox.command();
        let mut tap = tap
            .args(["tap", "--record", FILE, "--listen", "0", server])
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(tap.stderr.as_mut().unwrap())
            .read_line(&mut line)
            .unwrap();
        Self {
            url: line.split_whitespace().last().unwrap().parse().unwrap(),
            tap,
        }
    }

    /// Writes a request, with the tap's own `Host` unless `headers` has one.
    pub fn open(&self, verb_and_target: &str, headers: &[(&str, &str)], body: &[u8]) -> TcpStream {
        let mut stream = TcpStream::connect(self.url.authority()).unwrap();
        let has_host = headers.iter().any(|(name, _)| *name == "Host");
        let host = if has_host {
            None
        } else {
            Some(("Host", self.url.authority()))
        };
        let headers: String = headers
            .iter()
            .chain(&host)
            .map(|(name, value)| format!("{name}: {value}\r\n"))
            .collect();
        let length = body.len();
        let head = format!(
            "{verb_and_target} HTTP/1.1\r\n{headers}Content-Length: {length}\r\nConnection: \
             close\r\n\r\n"
        );
        stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
        stream
    }

    /// The whole response.
    pub fn fetch(&self, verb_and_target: &str, headers: &[(&str, &str)], body: &[u8]) -> Vec<u8> {
        let mut response = Vec::new();
        _ = self
            .open(verb_and_target, headers, body)
            .read_to_end(&mut response);
        response
    }

    /// Posts a message with the headers that it needs. `changes` add to those; an empty value
    /// removes one.
    pub fn post(&self, message: &Value, changes: &[(&str, &str)]) -> String {
        let is_modern = message["params"].get("_meta").is_some();
        let only_modern = |value: &Value| match value.as_str() {
            Some(text) if is_modern => text.to_owned(),
            _ => String::new(),
        };
        let method = only_modern(&message["method"]);
        let name = only_modern(&message["params"]["name"]);
        let usual = [
            ("Accept", "application/json, text/event-stream"),
            ("Content-Type", "application/json"),
            (
                "MCP-Protocol-Version",
                if is_modern {
                    "2026-07-28"
                } else {
                    "2025-11-25"
                },
            ),
            ("Mcp-Method", &method),
            ("Mcp-Name", &name),
        ];
        let kept = usual
            .iter()
            .filter(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
        let headers: Vec<_> = kept
            .chain(changes)
            .filter(|(_, value)| !value.is_empty())
            .copied()
            .collect();
        let response = self.fetch(
            &format!("POST {}", self.url.path()),
            &headers,
            message.to_string().as_bytes(),
        );
        String::from_utf8_lossy(&response).into_owned()
    }

    /// Analyzes the recording once it holds the ends of this many exchanges.
    pub fn analyze(&self, sandbox: &Sandbox, exchanges: usize) -> Outcome {
        eventually("the last record", || {
            sandbox.read(FILE).matches(r#"{"closed":"#).count() >= exchanges
        });
        analyze(sandbox, &[])
    }
}

impl Drop for HttpClient {
    fn drop(&mut self) {
        _ = self.tap.kill();
        _ = self.tap.wait();
    }
}

/// The value of a header in a response's text.
pub fn header<'a>(response: &'a str, name: &str) -> &'a str {
    response
        .lines()
        .find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
        .unwrap_or_default()
}
