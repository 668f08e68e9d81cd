//! A protected Streamable HTTP server that meets every requirement, and whose answers a test can
//! spoil.

use std::{
    collections::HashSet,
    hash::{BuildHasher, RandomState},
    sync::Mutex,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::web::mock::{Asked, Reply, hold};

pub const MODERN: &str = "2026-07-28";
pub const LEGACY: [&str; 4] = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"];
pub const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource/mcp";
pub const ISSUER_METADATA: &str = "/.well-known/oauth-authorization-server";
pub const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
pub const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
const TASKS: &str = "io.modelcontextprotocol/tasks";

#[derive(Default)]
pub struct Model {
    /// Such a one has no prompts either, so that there is something undeclared to ask for.
    pub is_modern_only: bool,
    pub ended_sessions: Mutex<HashSet<String>>,
}

/// An answer before it is written.
pub struct Draft {
    pub asked: Asked,
    /// How many requests with this subject came before.
    pub earlier: usize,
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    /// The server's requests and notifications.
    pub before: Vec<Value>,
    /// The response, or any other JSON body. Null for none.
    pub reply: Value,
    pub is_stream: bool,
    pub is_primed: bool,
    pub stays_open: bool,
    pub event_ids: fn() -> String,
}

pub fn token() -> String {
    "model".repeat(4)
}

/// What a request is about: its method, or else its verb, or the path of a metadata document.
pub fn subject(asked: &Asked) -> &str {
    match asked.method() {
        _ if asked.path != "/mcp" => &asked.path,
        "" => &asked.verb,
        method => method,
    }
}

fn random() -> String {
    format!(
        "{:016x}{:016x}",
        RandomState::new().hash_one(0),
        RandomState::new().hash_one(0)
    )
}

impl Model {
    pub fn draft(&self, asked: &Asked, earlier: usize) -> Draft {
        let mut draft = Draft {
            asked: asked.clone(),
            earlier,
            status: 200,
            headers: Vec::new(),
            before: Vec::new(),
            reply: Value::Null,
            is_stream: false,
            is_primed: true,
            stays_open: false,
            event_ids: random,
        };
        let origin = &asked.origin;
        if asked.path != "/mcp" {
            draft.reply = metadata(&asked.path, origin);
            draft.status = if draft.reply.is_null() { 404 } else { 200 };
        } else if asked.header("origin").is_some() {
            draft.status = 403;
        } else if asked.header("authorization") != Some(&format!("Bearer {}", token())) {
            draft.challenge(&format!(
                "resource_metadata=\"{origin}{RESOURCE_METADATA}\", scope=\"read\""
            ));
        } else if self.is_modern_only || draft.is_modern() {
            self.modern(&mut draft);
        } else {
            self.legacy(&mut draft);
        }
        draft
    }

    fn modern(&self, draft: &mut Draft) {
        let asked = draft.asked.clone();
        let params = &asked.json["params"];
        let meta = &params["_meta"];
        let name = [&params["name"], &params["uri"], &params["taskId"]]
            .into_iter()
            .find_map(Value::as_str);
        let header_name =
            asked
                .header("mcp-name")
                .map(|sent| match sent.strip_prefix("=?base64?") {
                    Some(data) => String::from_utf8(
                        BASE64_STANDARD
                            .decode(data.strip_suffix("?=").unwrap())
                            .unwrap(),
                    )
                    .unwrap(),
                    None => sent.to_owned(),
                });
        if asked.verb != "POST" {
            draft.status = 405;
        } else if asked.json.get("id").is_none() {
            draft.status = 202;
        } else if asked.method() == "initialize" {
            draft.refuse(400, -32022).reply["error"]["data"] =
                json!({"supported": [MODERN], "requested": params["protocolVersion"]});
        } else if meta[VERSION].is_null() || meta[CAPABILITIES].is_null() {
            draft.refuse(400, -32602);
        } else if asked.header("mcp-protocol-version") != meta[VERSION].as_str()
            || asked.header("mcp-method") != Some(asked.method())
            || header_name.as_deref() != name
        {
            draft.refuse(400, -32020);
        } else if meta[VERSION] != MODERN {
            draft.refuse(400, -32022).reply["error"]["data"] =
                json!({"supported": [MODERN], "requested": meta[VERSION]});
        } else if asked.method() == "subscriptions/listen" {
            let meta = json!({"io.modelcontextprotocol/subscriptionId": asked.json["id"]});
            draft.notify(
                "notifications/subscriptions/acknowledged",
                json!({"notifications": params["notifications"], "_meta": meta}),
            );
            draft.is_stream = true;
            draft.stays_open = true;
        } else {
            self.dispatch(draft);
        }
    }

    fn legacy(&self, draft: &mut Draft) {
        let asked = draft.asked.clone();
        let mut ended = self.ended_sessions.lock().unwrap();
        let has_known_version = asked
            .header("mcp-protocol-version")
            .is_none_or(|version| LEGACY.contains(&version));
        match (subject(&asked), asked.header("mcp-session-id")) {
            ("initialize", _) => {
                self.dispatch(draft);
                draft.headers.push(("Mcp-Session-Id", random()));
            }
            (_, None) => draft.status = 400,
            _ if !has_known_version => draft.status = 400,
            (_, Some(id)) if ended.contains(id) => draft.status = 404,
            ("DELETE", Some(id)) => _ = ended.insert(id.to_owned()),
            ("GET", _) => (draft.is_stream, draft.stays_open) = (true, true),
            ("POST", _) if asked.json.is_object() => draft.status = 202,
            ("POST", _) => {
                let pong = |ping: &Value| json!({"jsonrpc": "2.0", "id": ping["id"], "result": {}});
                draft.reply = asked.json.as_array().unwrap().iter().map(pong).collect();
            }
            _ if asked.json.get("id").is_none() => draft.status = 202,
            _ => self.dispatch(draft),
        }
    }

    /// Answers a request that the transport has let through.
    pub fn dispatch(&self, draft: &mut Draft) {
        let asked = draft.asked.clone();
        let is_modern = draft.is_modern();
        let params = &asked.json["params"];
        let meta = &params["_meta"];
        let mut capabilities = json!({
            "tools": {"listChanged": true},
            "resources": {},
            "logging": {},
            "completions": {},
        });
        if !self.is_modern_only {
            (capabilities["prompts"], capabilities["tasks"]) = (json!({}), json!({}));
        }
        capabilities["extensions"] = json!({TASKS: {}});
        let outcome = match (asked.method(), params["cursor"].as_str()) {
            _ if meta.get("io.modelcontextprotocol/logLevel").is_some() => Err(-32602),
            ("initialize", _) => {
                let version = LEGACY
                    .into_iter()
                    .find(|version| params["protocolVersion"] == *version)
                    .unwrap_or(LEGACY[3]);
                Ok(json!({
                    "protocolVersion": version,
                    "capabilities": capabilities,
                    "serverInfo": identity(),
                }))
            }
            ("server/discover", _) => {
                Ok(json!({"supportedVersions": [MODERN], "capabilities": capabilities}))
            }
            ("ping", _) => Ok(json!({})),
            ("tools/list", None) => {
                Ok(json!({"tools": [tool("tide"), tool("wind")], "nextCursor": "2"}))
            }
            ("tools/list", Some("2")) => Ok(json!({"tools": [tool("swell")]})),
            ("resources/list", None) => {
                Ok(json!({"resources": [{"uri": "sea://north/a%20b", "name": "north"}]}))
            }
            ("resources/templates/list", None) => Ok(json!({"resourceTemplates": []})),
            ("prompts/list", None) if !self.is_modern_only => {
                Ok(json!({"prompts": [{"name": "forecast"}]}))
            }
            ("resources/read", _) if !is_modern => Err(-32002),
            ("tasks/get", _)
                if is_modern && meta[CAPABILITIES]["extensions"].get(TASKS).is_none() =>
            {
                Err(-32021)
            }
            ("tools/list" | "tools/call" | "resources/read" | "prompts/get" | "tasks/get", _) => {
                Err(-32602)
            }
            ("completion/complete" | "logging/setLevel", _) => Err(-32602),
            _ => Err(-32601),
        };
        if let Some(token) = meta.get("progressToken") {
            for step in 1..=2 {
                draft.notify(
                    "notifications/progress",
                    json!({"progressToken": token, "progress": step}),
                );
            }
        }
        match outcome {
            Ok(result) => draft.serve(result),
            Err(code) => {
                _ = draft.refuse(
                    if is_modern && code == -32601 {
                        404
                    } else {
                        200
                    },
                    code,
                )
            }
        }
    }
}

impl Draft {
    pub fn is_modern(&self) -> bool {
        self.asked.header("mcp-protocol-version") == Some(MODERN)
            || self.params()["_meta"].get(VERSION).is_some()
    }

    pub fn params(&self) -> &Value {
        &self.asked.json["params"]
    }

    /// Changes a member of the result, if there is a result and it has what the path leads through.
    pub fn set(&mut self, path: &str, value: Value) {
        let (parent, member) = path.rsplit_once('/').unwrap();
        if let Some(parent) = self
            .reply
            .pointer_mut(&format!("/result{parent}"))
            .and_then(Value::as_object_mut)
        {
            _ = if value.is_null() {
                parent.remove(member)
            } else {
                parent.insert(member.to_owned(), value)
            };
        }
    }

    pub fn serve(&mut self, mut result: Value) {
        if self.is_modern() {
            (result["resultType"], result["ttlMs"], result["cacheScope"]) =
                (json!("complete"), json!(0), json!("private"));
            result["_meta"] = json!({"io.modelcontextprotocol/serverInfo": identity()});
        }
        self.status = 200;
        self.is_stream = true;
        self.reply = json!({"jsonrpc": "2.0", "id": self.asked.json["id"], "result": result});
    }

    pub fn refuse(&mut self, status: u16, code: i64) -> &mut Self {
        self.status = status;
        self.is_stream = false;
        self.stays_open = false;
        self.reply = json!({
            "jsonrpc": "2.0",
            "id": self.asked.json["id"],
            "error": {"code": code, "message": "No"},
        });
        self
    }

    pub fn challenge(&mut self, parameters: &str) {
        self.status = 401;
        self.headers = vec![("WWW-Authenticate", format!("Bearer {parameters}"))];
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.before
            .push(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    pub fn ask(&mut self, method: &str) {
        self.before
            .push(json!({"jsonrpc": "2.0", "id": "own", "method": method}));
    }

    fn event(&self, data: &str) -> String {
        if self.is_modern() {
            format!("data: {data}\n\n")
        } else {
            format!("id: {}\ndata: {data}\n\n", (self.event_ids)())
        }
    }

    pub fn write(self) -> Reply {
        let mut events = String::new();
        if self.is_primed && !self.is_modern() {
            events += &self.event("");
        }
        for message in &self.before {
            events += &self.event(&message.to_string());
        }
        if !self.reply.is_null() {
            events += &self.event(&self.reply.to_string());
        }
        let reply = match &self.reply {
            _ if self.stays_open => Reply::stream(move |socket| {
                socket
                    .write_all(events.as_bytes())
                    .and_then(|()| hold(socket))
            }),
            _ if self.is_stream => Reply::bytes(self.status, "text/event-stream", events),
            Value::Null => Reply::text(self.status, ""),
            body => Reply::json(self.status, body),
        };
        let reply = reply.header("X-Accel-Buffering", "no");
        self.headers
            .iter()
            .fold(reply, |reply, (name, value)| reply.header(name, value))
    }
}

fn identity() -> Value {
    json!({"name": "model", "version": "1.0.0", "icons": [{"src": "data:image/png;base64,"}]})
}

fn tool(name: &str) -> Value {
    let port = json!({"type": "string", "description": "Where.", "x-mcp-header": "Port"});
    json!({
        "name": name,
        "description": "Reports on the sea.",
        "inputSchema": {"type": "object", "properties": {"port": port}},
        "outputSchema": {"type": "object"},
        "_meta": {"com.example/kind": "sea"},
    })
}

fn metadata(path: &str, origin: &str) -> Value {
    match path {
        RESOURCE_METADATA => {
            json!({"resource": format!("{origin}/mcp"), "authorization_servers": [origin]})
        }
        ISSUER_METADATA => json!({
            "issuer": origin,
            "authorization_endpoint": format!("{origin}/authorize"),
            "token_endpoint": format!("{origin}/token"),
            "registration_endpoint": format!("{origin}/register"),
            "response_types_supported": ["code"],
            "code_challenge_methods_supported": ["S256"],
            "client_id_metadata_document_supported": true,
            "authorization_response_iss_parameter_supported": true,
        }),
        _ => Value::Null,
    }
}
