//! Time and peak memory of each command and format, on small and large inputs:
//! `cargo bench --bench commands`.
//!
//! The server is this program again. Its answers are prepared in advance, so that the client is
//! what is measured. Load tests run against `mcptriage serve`, and `-- --load` measures only those.
//! `mcp-doctor` and `mcp-inspector` are raced too if they are on PATH. Memory needs GNU time.

#![allow(clippy::unwrap_used, clippy::print_stdout)]

use std::{
    fs,
    io::{self, BufRead, BufReader, Read, Write},
    net::TcpListener,
    path::Path,
    process::{Command, Stdio},
    thread,
    time::Instant,
};

use serde_json::{Value, json};

const BINARY: &str = env!("CARGO_BIN_EXE_mcptriage");

fn main() {
    let words: Vec<String> = std::env::args().collect();
    if let [_, mode, tools, ..] = words.as_slice()
        && mode == "--serve"
    {
        let server = Server::new(tools.parse().unwrap());
        return server.serve_stdio();
    }
    let folder = tempfile::tempdir().unwrap();
    let bench = Bench {
        folder: folder.path(),
        me: &words[0],
    };
    if !words.iter().any(|word| word == "--load") {
        bench.race();
        bench.tools();
        bench.configs();
    }
    bench.load();
}

struct Bench<'a> {
    folder: &'a Path,
    me: &'a str,
}

impl Bench<'_> {
    fn race(&self) {
        for tools in [1, 1_000] {
            let url = Server::new(tools).listen();
            let ours = [BINARY, "check", "--quick", &url];
            let doctor = [
                "mcp-doctor",
                "inspect",
                "--allow-private-network",
                &url,
                "--allow-cleartext-http",
                &url,
                &url,
            ];
            let inspector = ["mcp-inspector", "--cli", &url, "--method", "tools/list"];
            let inspect = [BINARY, "inspect", &url, "--method", "tools/list"];
            for (ours, theirs) in [(&ours[..], &doctor[..]), (&inspect, &inspector)] {
                if which::which(theirs[0]).is_ok() {
                    let our_time = self.median(ours);
                    let their_time = self.median(theirs);
                    let ratio = their_time / our_time;
                    println!(
                        "{}, {tools} tools: {our_time:.1} ms, {} {their_time:.1} ms, {ratio:.1}x",
                        ours[1], theirs[0]
                    );
                }
            }
        }
    }

    fn tools(&self) {
        let formats = ["text", "json", "markdown", "html", "junit", "sarif"]
            .map(|format| format!("check --echo --format {format}"));
        let others = [
            "check --baseline baseline.json",
            "inspect --method tools/list",
            "conform",
        ];
        for command in formats.iter().map(String::as_str).chain(others) {
            self.scale(command, "tools", &[1, 1_000, 10_000], |tools| {
                let server = ["--", self.me, "--serve", &tools.to_string()].map(String::from);
                if command.contains("baseline") {
                    self.command(&[BINARY, "check", "--output", "baseline.json"])
                        .args(&server)
                        .status()
                        .unwrap();
                }
                command.split(' ').map(String::from).chain(server).collect()
            });
        }
    }

    fn configs(&self) {
        self.scale("discovery and check", "servers", &[20, 200], |servers| {
            self.write_config(
                servers,
                |n| json!({"command": self.me, "args": ["--serve", "1", n.to_string()]}),
            );
            split("check --yes")
        });
        self.scale(
            "--fix, every entry faulty",
            "servers",
            &[20, 200],
            |servers| {
                self.write_config(
                    servers,
                    |n| json!({"command": format!("{} --serve 1 {n}", self.me)}),
                );
                split("check --yes --fix")
            },
        );
        self.scale(
            "SARIF, a finding for each",
            "servers",
            &[100, 1_000],
            |servers| {
                self.write_config(
                    servers,
                    |n| json!({"command": format!("no-such-program-{n}")}),
                );
                split("check --yes --format sarif")
            },
        );
    }

    fn write_config(&self, servers: usize, entry: impl Fn(usize) -> Value) {
        let entries: serde_json::Map<_, _> = (0..servers)
            .map(|n| (format!("server{n}"), entry(n)))
            .collect();
        let config = format!("{:#}", json!({"mcpServers": entries}));
        fs::create_dir_all(self.folder.join(".cursor")).unwrap();
        fs::write(self.folder.join(".cursor/mcp.json"), config).unwrap();
    }

    /// Verified echo calls on each transport, beside the Inspector's load test.
    fn load(&self) {
        let mut server = (self.command(&[BINARY, "serve", "--http", "0"]))
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut announcement = BufReader::new(server.stderr.take().unwrap()).lines();
        let announcement = announcement.next().unwrap().unwrap();
        let url = announcement.rsplit(' ').next().unwrap();
        let transports: [(&str, &[&str], &[&str]); 2] = [
            ("HTTP", &[url], &[url]),
            ("stdio", &["--", BINARY, "serve"], &[BINARY, "serve", "--"]),
        ];
        for (transport, target, inspectors_target) in transports {
            let arguments = |calls: usize, parallel: usize| {
                let load = format!("--repeat {calls} --parallel {parallel}");
                let mut words = split(&format!("check --echo --protocol 2026-07-28 {load}"));
                words.extend(target.iter().map(ToString::to_string));
                words
            };
            for parallel in [1, 16] {
                let title = format!("{transport}, {parallel} at once");
                let sizes = [10_000, 100_000, 1_000_000];
                self.scale(&title, "calls", &sizes, |calls| arguments(calls, parallel));
            }
            self.race_load(transport, &arguments(40_000, 16), inspectors_target);
        }
        server.kill().unwrap();
        server.wait().unwrap();
    }

    fn race_load(&self, transport: &str, arguments: &[String], inspectors_target: &[&str]) {
        const LOAD: &str = "--protocol-era auto --method tools/call --tool-name echo --tool-arg \
            text=MCP_OK_2026 --load --load-requests 40000 --load-concurrency 16 --load-duration \
            120 --quiet";
        if which::which("mcp-inspector").is_err() {
            return;
        }
        let mut ours = vec![BINARY];
        ours.extend(arguments.iter().map(String::as_str));
        let mut theirs = [&["mcp-inspector", "--cli"], inspectors_target].concat();
        theirs.extend(LOAD.split(' '));
        let [our_time, their_time] =
            [ours, theirs].map(|words| median((0..3).map(|_| self.milliseconds(&words)).collect()));
        let ratio = their_time / our_time;
        println!(
            "{transport}, 40000 calls, 16 at once: {our_time:.0} ms, mcp-inspector \
             {their_time:.0} ms, {ratio:.1}x"
        );
    }

    /// `prepare` runs before each measurement, and gives the arguments.
    fn scale(
        &self,
        title: &str,
        unit: &str,
        sizes: &[usize],
        prepare: impl Fn(usize) -> Vec<String>,
    ) {
        let peak_file = self.folder.join("peak");
        let peak_path = peak_file.to_str().unwrap();
        let mut columns = Vec::new();
        for &size in sizes {
            let mut times = Vec::new();
            for _ in 0..3 {
                let args = prepare(size);
                let mut words = vec![
                    "time",
                    "--quiet",
                    "--format=%M",
                    "--output",
                    peak_path,
                    BINARY,
                ];
                words.extend(args.iter().map(String::as_str));
                times.push(self.milliseconds(&words));
            }
            let time = median(times);
            let peak = fs::read_to_string(&peak_file).unwrap();
            let megabytes = peak.trim().parse::<f64>().unwrap() / 1024.0;
            columns.push(format!("{size} {unit}: {time:.0} ms, {megabytes:.0} MB"));
        }
        println!("{title:32} {}", columns.join(" | "));
    }

    fn median(&self, words: &[&str]) -> f64 {
        median((0..9).map(|_| self.milliseconds(words)).collect())
    }

    fn milliseconds(&self, words: &[&str]) -> f64 {
        let started = Instant::now();
        let status = self.command(words).status().unwrap();
        // A load test that fails ends early, and would look fast.
        let may_fail = !words
            .iter()
            .any(|word| ["--repeat", "--load"].contains(word));
        assert!(
            status.success() || (may_fail && status.code() == Some(1)),
            "{words:?} ended with {status}"
        );
        started.elapsed().as_secs_f64() * 1000.0
    }

    fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(words[0]);
        command
            .args(&words[1..])
            .current_dir(self.folder)
            .env_clear()
            .env("HOME", self.folder);
        command
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("MCP_INSPECTOR_SECRET_STORE", "memory");
        command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command
    }
}

fn split(line: &str) -> Vec<String> {
    line.split(' ').map(String::from).collect()
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// An echo server of both eras, with any number of further tools.
struct Server {
    tools: String,
}

impl Server {
    fn new(tools: usize) -> Self {
        let tools: Vec<String> = (0..tools).map(|n| tool(n).to_string()).collect();
        Self {
            tools: tools.join(","),
        }
    }

    fn serve_stdio(&self) {
        for line in io::stdin().lines().map_while(Result::ok) {
            if let Some(reply) = self.answer(line.as_bytes()) {
                println!("{reply}");
            }
        }
    }

    fn answer(&self, request: &[u8]) -> Option<String> {
        let request: Value = serde_json::from_slice(request).ok()?;
        let id = request.get("id")?;
        let params = &request["params"];
        let capabilities = r#""capabilities":{"tools":{}}"#;
        let cache = r#""ttlMs":0,"cacheScope":"private""#;
        let members = match request["method"].as_str()? {
            "initialize" => {
                let version = &params["protocolVersion"];
                let info = r#""serverInfo":{"name":"bench","version":"1"}"#;
                format!(r#""protocolVersion":{version},{capabilities},{info}"#)
            }
            "server/discover" => {
                format!(r#""supportedVersions":["2026-07-28"],{capabilities},{cache}"#)
            }
            "tools/list" => format!(r#""tools":[{}],{cache}"#, self.tools),
            "tools/call" if params["name"] == "echo" => {
                format!(
                    r#""content":[{{"type":"text","text":{}}}]"#,
                    params["arguments"]["text"]
                )
            }
            _ => {
                let error = r#"{"code":-32601,"message":"Method not found"}"#;
                return Some(format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{error}}}"#));
            }
        };
        Some(format!(
            r#"{{"jsonrpc":"2.0","id":{id},"result":{{"resultType":"complete",{members}}}}}"#
        ))
    }

    fn listen(self) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/mcp", listener.local_addr().unwrap());
        let server = &*Box::leak(Box::new(self));
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                thread::spawn(move || server.serve_http(socket));
            }
        });
        url
    }

    fn serve_http(&self, mut socket: std::net::TcpStream) -> Option<()> {
        socket.set_nodelay(true).ok()?;
        let mut reader = BufReader::new(socket.try_clone().ok()?);
        loop {
            let head: Vec<String> = reader
                .by_ref()
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let is_post = head.first()?.starts_with("POST");
            let length = head.iter().find_map(|line| {
                line.to_lowercase()
                    .strip_prefix("content-length: ")?
                    .parse()
                    .ok()
            });
            let mut body = vec![0; length.unwrap_or(0)];
            reader.read_exact(&mut body).ok()?;
            let (status, reply) = match self.answer(&body) {
                Some(reply) => (200, reply),
                None if is_post => (202, String::new()),
                None => (405, String::new()),
            };
            let response = format!(
                "HTTP/1.1 {status} -\r\nContent-Type: application/json\r\nContent-Length: \
                 {}\r\n\r\n{reply}",
                reply.len()
            );
            socket.write_all(response.as_bytes()).ok()?;
        }
    }
}

/// The definition of the tool at position `n`. The first is the echo tool.
fn tool(n: usize) -> Value {
    let mut properties = serde_json::Map::new();
    for k in 1..8 {
        let field = json!({"type": "string", "description": format!("Field {k} of record {n}")});
        properties.insert(format!("field_{k}"), field);
    }
    properties.insert("text".into(), json!({"type": "string"}));
    let name = if n == 0 {
        "echo".to_owned()
    } else {
        format!("read_record_{n}")
    };
    json!({
        "name": name,
        "description": "Reads one record.",
        "inputSchema": {"type": "object", "properties": properties, "required": ["text"]},
    })
}
