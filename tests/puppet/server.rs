//! A stdio MCP server that follows a script: `puppet SCRIPT.json`. With the script `{}` it is a
//! healthy echo server of both eras. Beside the script it keeps a journal of its starts and of what
//! it was sent.
//!
//! | Member | Meaning |
//! |---|---|
//! | `eras` | a list of `"modern"` and `"legacy"` |
//! | `tools`, `capabilities`, `version` | what it lists, declares and answers `initialize` with |
//! | `start`, `start#2`, `end` | actions at every start, at the second, and at the end of input |
//! | `on` | actions by `METHOD`, by `METHOD#2` for its second time in this process, by `METHOD URI`, or by `*` |
//! | `if_declared` | `[CAPABILITY, [actions]]`, for an `initialize` that declares it |
//! | `framing` | `pretty`, `batch`, `no-newline`, `unflushed`, `length`, `stderr` |
//! | `delay` | milliseconds before each reply, spent on another thread as an async server does |
//! | `chokes` | with `length`: `exit` or `refuse`, for a line that is no header |
//! | `drops_id_zero` | whether id 0 is taken for no id |
//!
//! An action is an object with one member. `result`, `error` and `ignore` replace the usual reply;
//! `patch` and `patch_result` change members of it (`"<absent>"` removes one). The others are
//! `stdout` and `stderr` (text, with `{pid}` and `{$VARIABLE}` filled in), `bytes`, `flood`,
//! `sleep`, `exit`, `abort`, `spawn` (a command that is left running), `lock` (a file), `keep`
//! (bytes of memory that it never frees), `hold`
//! (milliseconds: `delay` for this reply alone), `repeat` (the request, to stdout),
//! `progress` (the params of a report, which has the request's token unless they give one),
//! `unless_env`: `[NAME, [actions]]`, and `later`: `[MILLISECONDS, [actions]]`, which keeps the
//! process alive as a timer of Node.js does.

#![allow(clippy::unwrap_used, clippy::panic)]

use std::{
    collections::HashMap,
    fs,
    io::{BufRead, Read, Write, stderr, stdin, stdout},
    process, thread,
    time::Duration,
};

use serde_json::{Value, json};

const VERSION: &str = "io.modelcontextprotocol/protocolVersion";

const REFUSAL: &str =
    "{\"jsonrpc\":\"2.0\",\"id\":null,\"error\":{\"code\":-32700,\"message\":\"no\"}}\n";

#[derive(Default)]
struct Puppet {
    script: Value,
    journal: String,
    seen: HashMap<String, usize>,
    unflushed: Vec<u8>,
    request: Value,
    reply: Option<Value>,
    hold: Option<u64>,
    kept: Vec<Vec<u8>>,
    locks: Vec<fs::File>,
    timers: Vec<thread::JoinHandle<()>>,
}

fn main() {
    let path = std::env::args().nth(1).unwrap();
    let script = serde_json::from_str(&fs::read_to_string(&path).unwrap()).unwrap();
    let journal = format!("{path}.journal");
    let mut puppet = Puppet {
        script,
        journal,
        ..Puppet::default()
    };
    let starts = fs::read_to_string(&puppet.journal)
        .unwrap_or_default()
        .matches("{\"start\"")
        .count()
        + 1;
    let env: HashMap<_, _> = std::env::vars().collect();
    let cwd = std::env::current_dir().ok();
    puppet.record(json!({"start": starts, "pid": process::id(), "env": env, "cwd": cwd}));
    for name in ["start".to_owned(), format!("start#{starts}")] {
        puppet.act(&puppet.script[name].clone());
    }
    while let Some(message) = puppet.read() {
        puppet.handle(&message);
    }
    for timer in puppet.timers.drain(..) {
        timer.join().unwrap();
    }
    puppet.act(&puppet.script["end"].clone());
    write(&puppet.unflushed);
}

impl Puppet {
    fn read(&self) -> Option<Value> {
        let mut lines = stdin().lock().lines().map_while(Result::ok);
        if self.script["framing"] != "length" {
            return lines
                .next()
                .map(|line| serde_json::from_str(&line).unwrap_or(json!({"unreadable": line})));
        }
        let length = lines.find_map(|line| {
            let length = line.strip_prefix("Content-Length: ");
            match (length, self.script["chokes"].as_str()) {
                (None, Some("exit")) => process::exit(1),
                (None, Some(_)) => write(REFUSAL.as_bytes()),
                _ => {}
            }
            length?.parse().ok()
        })?;
        lines.next();
        drop(lines);
        serde_json::from_reader(stdin().take(length)).ok()
    }

    fn handle(&mut self, message: &Value) {
        self.record(json!({"message": message}));
        self.request = message.clone();
        let Some(method) = message["method"].as_str() else {
            return;
        };
        let id = message
            .get("id")
            .filter(|id| **id != 0 || self.script["drops_id_zero"] != true);
        let (member, value) = match self.usual_answer(method, &message["params"]) {
            Ok(result) => ("result", result),
            Err(error) => ("error", error),
        };
        self.reply = id.map(|id| json!({"jsonrpc": "2.0", "id": id, member: value}));
        let actions = self.next_actions(method, &message["params"]);
        self.act(&actions);
        let condition = self.script["if_declared"].clone();
        if condition[0]
            .as_str()
            .is_some_and(|name| message["params"]["capabilities"].get(name).is_some())
        {
            self.act(&condition[1]);
        }
        let Some(mut reply) = self.reply.take() else {
            return;
        };
        if let Some(result) = reply.get_mut("result").and_then(Value::as_object_mut) {
            if message["params"]["_meta"].get(VERSION).is_some() {
                if method != "tools/call" {
                    result.entry("ttlMs").or_insert(json!(0));
                    result.entry("cacheScope").or_insert(json!("private"));
                }
                result.entry("resultType").or_insert(json!("complete"));
            }
            result.retain(|_, value| value != "<absent>");
        }
        reply
            .as_object_mut()
            .unwrap()
            .retain(|_, value| value != "<absent>");
        self.send(&reply);
    }

    /// Counts a message with this method, and gives what the script says to do about it.
    fn next_actions(&mut self, method: &str, params: &Value) -> Value {
        let times = self.seen.entry(method.to_owned()).or_default();
        *times += 1;
        let of_uri = format!("{method} {}", params["uri"].as_str().unwrap_or_default());
        let keys = [&format!("{method}#{times}"), &of_uri, method, "*"];
        let actions = keys.iter().find_map(|key| self.script["on"].get(key));
        actions.cloned().unwrap_or_default()
    }

    fn usual_answer(&self, method: &str, params: &Value) -> Result<Value, Value> {
        let era = if params["_meta"].get(VERSION).is_some() {
            "modern"
        } else {
            "legacy"
        };
        let capabilities = self.setting("capabilities", json!({"tools": {}}));
        let unknown = json!({"code": -32601, "message": "Method not found"});
        let eras = self.setting("eras", json!([era]));
        if !eras.as_array().unwrap().contains(&json!(era)) {
            return Err(unknown);
        }
        match method {
            "server/discover" => Ok(json!({
                "supportedVersions": ["2026-07-28"],
                "capabilities": capabilities,
            })),
            "initialize" => Ok(json!({
                "protocolVersion": self.setting("version", params["protocolVersion"].clone()),
                "capabilities": capabilities,
                "serverInfo": {"name": "puppet", "version": "1.0.0"},
            })),
            "ping" if era == "legacy" => Ok(json!({})),
            "tools/list" => Ok(json!({"tools": self.setting("tools", json!([echo_tool()]))})),
            "tools/call" => {
                let text = params["arguments"]["text"].as_str().unwrap_or("done");
                Ok(json!({"content": [{"type": "text", "text": text}]}))
            }
            _ => Err(unknown),
        }
    }

    fn setting(&self, name: &str, usual: Value) -> Value {
        self.script.get(name).cloned().unwrap_or(usual)
    }

    fn act(&mut self, actions: &Value) {
        for (name, value) in actions
            .as_array()
            .into_iter()
            .flatten()
            .flat_map(|action| action.as_object().unwrap())
        {
            let id = self.reply.as_ref().map(|reply| reply["id"].clone());
            match name.as_str() {
                "result" | "error" => {
                    self.reply = Some(json!({"jsonrpc": "2.0", "id": id, name: filled(value)}))
                }
                "ignore" => self.reply = None,
                "patch" => patch(self.reply.as_mut(), value),
                "patch_result" => {
                    let result = self
                        .reply
                        .as_mut()
                        .and_then(|reply| reply.get_mut("result"));
                    patch(result, value);
                }
                "stdout" => write(filled(value).as_str().unwrap().as_bytes()),
                "stderr" => stderr()
                    .write_all(filled(value).as_str().unwrap().as_bytes())
                    .unwrap(),
                "bytes" => write(&serde_json::from_value::<Vec<u8>>(value.clone()).unwrap()),
                "flood" => loop {
                    write(value.as_str().unwrap().repeat(4096).as_bytes());
                },
                "sleep" => thread::sleep(Duration::from_millis(value.as_u64().unwrap())),
                "exit" => process::exit(value.as_i64().unwrap() as i32),
                "keep" => self.kept.push(vec![1; value.as_u64().unwrap() as usize]),
                "hold" => self.hold = value.as_u64(),
                "repeat" => write(format!("{}\n", self.request).as_bytes()),
                "progress" => self.report_progress(value),
                "abort" => process::abort(),
                "spawn" => self.spawn(serde_json::from_value(value.clone()).unwrap()),
                "lock" => {
                    let file = fs::File::create(value.as_str().unwrap()).unwrap();
                    file.try_lock().unwrap();
                    self.locks.push(file);
                }
                "unless_env" if std::env::var_os(value[0].as_str().unwrap()).is_none() => {
                    self.act(&value[1])
                }
                "unless_env" => {}
                "later" => {
                    let actions = [json!([{"sleep": value[0]}]), value[1].clone()];
                    self.timers.push(thread::spawn(move || {
                        actions.iter().for_each(|list| Puppet::default().act(list));
                    }));
                }
                other => panic!("unknown action {other}"),
            }
        }
    }

    fn report_progress(&self, members: &Value) {
        let token = &self.request["params"]["_meta"]["progressToken"];
        let mut params = json!({"progressToken": token});
        patch(Some(&mut params), members);
        let report =
            json!({"jsonrpc": "2.0", "method": "notifications/progress", "params": params});
        write(format!("{report}\n").as_bytes());
    }

    #[expect(
        clippy::zombie_processes,
        reason = "the test is whether mcptriage ends it"
    )]
    fn spawn(&self, words: Vec<String>) {
        let child = process::Command::new(&words[0])
            .args(&words[1..])
            .stdin(process::Stdio::null())
            .spawn()
            .unwrap();
        self.record(json!({"pid": child.id()}));
    }

    fn send(&mut self, reply: &Value) {
        let line = format!("{reply}\n");
        let delay = self.hold.take().or(self.script["delay"].as_u64());
        match (self.script["framing"].as_str(), delay) {
            (Some("pretty"), _) => write(format!("{reply:#}\n").as_bytes()),
            (Some("batch"), _) => write(format!("[{reply}]\n").as_bytes()),
            (Some("no-newline"), _) => write(line.trim_end().as_bytes()),
            (Some("unflushed"), _) => self.unflushed.extend(line.bytes()),
            (Some("length"), _) => {
                write(format!("Content-Length: {}\r\n\r\n{reply}", line.len() - 1).as_bytes())
            }
            (Some("stderr"), _) => stderr().write_all(line.as_bytes()).unwrap(),
            (_, Some(delay)) => drop(thread::spawn(move || {
                thread::sleep(Duration::from_millis(delay));
                write(line.as_bytes());
            })),
            _ => write(line.as_bytes()),
        }
    }

    fn record(&self, entry: Value) {
        let mut journal = fs::OpenOptions::new()
            .create(true)
            .append(true)
            .open(&self.journal)
            .unwrap();
        journal.write_all(format!("{entry}\n").as_bytes()).unwrap();
    }
}

fn echo_tool() -> Value {
    let properties = json!({"text": {"type": "string"}});
    let schema = json!({"type": "object", "properties": properties, "required": ["text"]});
    json!({"name": "echo", "description": "Echoes.", "inputSchema": schema})
}

fn patch(target: Option<&mut Value>, members: &Value) {
    if let Some(Value::Object(target)) = target {
        target.extend(members.as_object().unwrap().clone());
    }
}

/// `value` with `{pid}` and each `{$VARIABLE}` filled in.
fn filled(value: &Value) -> Value {
    let pid = process::id().to_string();
    let mut text = value.to_string().replace("{pid}", &pid);
    for (name, content) in std::env::vars() {
        let quoted = json!(content).to_string();
        text = text.replace(&format!("{{${name}}}"), &quoted[1..quoted.len() - 1]);
    }
    serde_json::from_str(&text).unwrap()
}

fn write(bytes: &[u8]) {
    let mut out = stdout().lock();
    if out.write_all(bytes).and_then(|()| out.flush()).is_err() {
        process::exit(0);
    }
}
