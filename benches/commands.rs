//! Time and peak memory of each command and format, on small and large inputs:
//! `cargo bench --bench commands`.
//!
//! The server is this program again. Its answers are prepared in advance, so that the client is
//! what is measured. `--operations N` measures only a list of N calls, which takes the library
//! since no option repeats a call. `mcp-doctor` and `mcp-inspector` are raced too if they are on
//! PATH. Memory needs GNU time.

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

use mcptriage::{CheckOptions, Format, McpOperation, McpServer, Verdict};
use serde_json::{Value, json};

const BINARY: &str = env!("CARGO_BIN_EXE_mcptriage");

fn main() {
    let words: Vec<String> = std::env::args().collect();
    if let [_, mode, tools, ..] = words.as_slice()
        && mode == "--serve"
    {
        let server = Server::new(tools.parse().unwrap());
        let lines = io::stdin().lines().map_while(Result::ok);
        return lines
            .filter_map(|line| server.answer(line.as_bytes()))
            .for_each(|reply| println!("{reply}"));
    }
    if let [me, mode, count, ..] = words.as_slice()
        && mode == "--operations"
    {
        return perform_operations(me, count.parse().unwrap());
    }
    let folder = tempfile::tempdir().unwrap();
    let bench = Bench {
        folder: folder.path(),
        me: &words[0],
    };
    bench.race();
    bench.tools();
    bench.configs();
    bench.operations();
}

/// Checks the server with `count` echo calls, each of which is verified.
fn perform_operations(me: &str, count: u64) {
    let server = McpServer::command(me).args(["--serve", "1"]);
    let options = CheckOptions::new()
        .operation(McpOperation::echo("echo"))
        .repeat(count);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .build()
        .unwrap();
    let report = runtime.block_on(mcptriage::check(server, options)).unwrap();
    assert_eq!(report.verdict(), Verdict::Accepted);
    // Each request takes the next id, so the last call's shows that all were made.
    let json: Value = serde_json::from_str(&report.render(Format::Json).unwrap()).unwrap();
    assert!(json["servers"][0]["call"]["id"].as_u64().unwrap() > count);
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
                    let (our_time, their_time) = (self.median(ours), self.median(theirs));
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
        let write = |servers: usize, entry: &dyn Fn(usize) -> Value| {
            let entries: serde_json::Map<_, _> = (0..servers)
                .map(|n| (format!("server{n}"), entry(n)))
                .collect();
            fs::create_dir_all(self.folder.join(".cursor")).unwrap();
            fs::write(
                self.folder.join(".cursor/mcp.json"),
                format!("{:#}", json!({"mcpServers": entries})),
            )
            .unwrap();
        };
        let sound = |n: usize| json!({"command": self.me, "args": ["--serve", "1", n.to_string()]});
        let unsplit = |n: usize| json!({"command": format!("{} --serve 1 {n}", self.me)});
        let words = |line: &str| line.split(' ').map(String::from).collect();
        self.scale("discovery and check", "servers", &[20, 200], |servers| {
            write(servers, &sound);
            words("check --yes")
        });
        self.scale(
            "--fix, every entry faulty",
            "servers",
            &[20, 200],
            |servers| {
                write(servers, &unsplit);
                words("check --yes --fix")
            },
        );
        self.scale(
            "SARIF, a finding for each",
            "servers",
            &[100, 1_000],
            |servers| {
                write(
                    servers,
                    &|n| json!({"command": format!("no-such-program-{n}")}),
                );
                words("check --yes --format sarif")
            },
        );
    }

    fn operations(&self) {
        self.scale_of(
            self.me,
            "a list of echo calls",
            "calls",
            &[10_000, 100_000, 1_000_000],
            |calls| vec!["--operations".to_owned(), calls.to_string()],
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
        self.scale_of(BINARY, title, unit, sizes, prepare);
    }

    fn scale_of(
        &self,
        program: &str,
        title: &str,
        unit: &str,
        sizes: &[usize],
        prepare: impl Fn(usize) -> Vec<String>,
    ) {
        let peak_file = self.folder.join("peak");
        let measure = |size: &usize| {
            let run = |_| {
                let args = prepare(*size);
                let timed = [
                    "time",
                    "--quiet",
                    "--format=%M",
                    "--output",
                    peak_file.to_str().unwrap(),
                    program,
                ];
                self.milliseconds(
                    &timed
                        .into_iter()
                        .chain(args.iter().map(String::as_str))
                        .collect::<Vec<_>>(),
                )
            };
            let time = median((0..3).map(run).collect());
            let kilobytes: f64 = fs::read_to_string(&peak_file)
                .unwrap()
                .trim()
                .parse()
                .unwrap();
            format!("{size} {unit}: {time:.0} ms, {:.0} MB", kilobytes / 1024.0)
        };
        println!(
            "{title:32} {}",
            sizes.iter().map(measure).collect::<Vec<_>>().join(" | ")
        );
    }

    fn median(&self, words: &[&str]) -> f64 {
        median((0..9).map(|_| self.milliseconds(words)).collect())
    }

    fn milliseconds(&self, words: &[&str]) -> f64 {
        let started = Instant::now();
        let status = self.command(words).status().unwrap();
        assert!(
            matches!(status.code(), Some(0 | 1)),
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
        let tool = |n: usize| {
            let property = |k: usize| {
                (
                    format!("field_{k}"),
                    json!({"type": "string", "description": format!("Field {k} of record {n}")}),
                )
            };
            let properties: serde_json::Map<_, _> = (1..8)
                .map(property)
                .chain([("text".into(), json!({"type": "string"}))])
                .collect();
            let name = if n == 0 {
                "echo".to_owned()
            } else {
                format!("read_record_{n}")
            };
            json!({"name": name, "description": "Reads one record.", "inputSchema": {"type": "object", "properties": properties, "required": ["text"]}})
        };
        Self {
            tools: (0..tools)
                .map(|n| tool(n).to_string())
                .collect::<Vec<_>>()
                .join(","),
        }
    }

    fn answer(&self, request: &[u8]) -> Option<String> {
        let request: Value = serde_json::from_slice(request).ok()?;
        let (id, params) = (request.get("id")?, &request["params"]);
        let (capabilities, cache) = (
            r#""capabilities":{"tools":{}}"#,
            r#""ttlMs":0,"cacheScope":"private""#,
        );
        let members = match request["method"].as_str()? {
            "initialize" => format!(
                r#""protocolVersion":{},{capabilities},"serverInfo":{{"name":"bench","version":"1"}}"#,
                params["protocolVersion"]
            ),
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
                return Some(format!(
                    r#"{{"jsonrpc":"2.0","id":{id},"error":{{"code":-32601,"message":"Method not found"}}}}"#
                ));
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
            listener
                .incoming()
                .flatten()
                .for_each(|socket| drop(thread::spawn(move || server.serve(socket))))
        });
        url
    }

    fn serve(&self, mut socket: std::net::TcpStream) -> Option<()> {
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
            let (status, reply) = self
                .answer(&body)
                .map_or((if is_post { 202 } else { 405 }, String::new()), |reply| {
                    (200, reply)
                });
            let response = format!(
                "HTTP/1.1 {status} -\r\nContent-Type: application/json\r\nContent-Length: \
                 {}\r\n\r\n{reply}",
                reply.len()
            );
            socket.write_all(response.as_bytes()).ok()?;
        }
    }
}
