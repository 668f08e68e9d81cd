//! The servers that the tests of operations run against.

use std::{
    convert::Infallible,
    net::Ipv4Addr,
    sync::{Arc, Mutex},
};

use bytes::Bytes;
use http::{Request, Response, StatusCode};
use http_body_util::{BodyExt, Full};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use url::Url;

/// Changes the result of the request that comes after this many others.
pub(crate) type MockFault = (usize, Spoil);
pub(crate) type Spoil = fn(&mut Value);

/// A server on loopback with two tools, a resource and a prompt. It remembers what it was asked to
/// do.
#[derive(Clone)]
pub(crate) struct Mock {
    pub url: Url,
    fault: Option<MockFault>,
    served: Arc<Mutex<Vec<String>>>,
}

impl Mock {
    pub(crate) async fn start(fault: Option<MockFault>) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
        let url = format!("http://{}/mcp", listener.local_addr().unwrap())
            .parse()
            .unwrap();
        let mock = Self {
            url,
            fault,
            served: Arc::default(),
        };
        tokio::spawn(mock.clone().accept(listener));
        mock
    }

    /// The methods of the requests so far, without those that any check sends.
    pub(crate) fn served(&self) -> Vec<String> {
        self.served.lock().unwrap().clone()
    }

    async fn accept(self, listener: TcpListener) {
        while let Ok((stream, _)) = listener.accept().await {
            let mock = self.clone();
            let service = service_fn(move |request| mock.clone().respond(request));
            tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
        }
    }

    async fn respond(
        self,
        request: Request<Incoming>,
    ) -> Result<Response<Full<Bytes>>, Infallible> {
        if request.headers().contains_key("origin") {
            return Ok(empty(StatusCode::FORBIDDEN));
        }
        let body = request.collect().await.unwrap().to_bytes();
        let Ok(message) = serde_json::from_slice::<Value>(&body) else {
            return Ok(empty(StatusCode::METHOD_NOT_ALLOWED));
        };
        if message.get("id").is_none() {
            return Ok(empty(StatusCode::ACCEPTED));
        }
        let reply = match self.answer(message["method"].as_str().unwrap(), &message["params"]) {
            Ok(result) => json!({"jsonrpc": "2.0", "id": message["id"], "result": result}),
            Err(error) => json!({"jsonrpc": "2.0", "id": message["id"], "error": error}),
        };
        let response = Response::builder().header("content-type", "application/json");
        Ok(response.body(reply.to_string().into()).unwrap())
    }

    fn answer(&self, method: &str, params: &Value) -> Result<Value, Value> {
        match method {
            "initialize" => Ok(json!({
                "protocolVersion": params["protocolVersion"],
                "capabilities": {"tools": {}, "logging": {}},
                "serverInfo": {"name": "mock", "version": "1"},
            })),
            "tools/list" => Ok(json!({"tools": [tool("echo"), tool("delete_note")]})),
            "ping" => Ok(json!({})),
            // Any check sets a level as it connects. The tests set this other one.
            "logging/setLevel" if params["level"] != "alert" => Ok(json!({})),
            "server/discover" => Err(json!({"code": -32601, "message": "Method not found"})),
            _ => self.work(method, params),
        }
    }

    fn work(&self, method: &str, params: &Value) -> Result<Value, Value> {
        let mut served = self.served.lock().unwrap();
        served.push(method.to_owned());
        let text = &params["arguments"]["text"];
        let mut result = match method {
            "tools/call" if text.is_null() => {
                json!({"content": [text_block(&"no text".into())], "isError": true})
            }
            "tools/call" => json!({"content": [text_block(text)]}),
            "resources/read" if params["uri"] == "note://1" => {
                json!({"contents": [{"uri": "note://1", "text": "buy milk"}]})
            }
            "prompts/get" => json!({"messages": [{"role": "user", "content": text_block(text)}]}),
            "logging/setLevel" => json!({}),
            _ => return Err(json!({"code": -32602, "message": "no such thing"})),
        };
        if let Some((earlier, spoil)) = self.fault
            && earlier + 1 == served.len()
        {
            spoil(&mut result);
        }
        Ok(result)
    }
}

/// A stdio server in the shell's language. It runs `on_call` before it answers each call, which
/// `$calls` counts.
#[cfg(unix)]
pub(crate) fn script(on_call: &str) -> crate::target::Launch {
    let handshake = json!({
        "protocolVersion": "2025-11-25",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "script", "version": "1"},
    });
    let tools = json!({"tools": [tool("echo")]});
    let echo = json!({"content": [text_block(&crate::mcp::ECHO_MARKER.into())]});
    let script = format!(
        r#"calls=0
        while read -r line; do
            case $line in
                *'"initialize"'*) result='{handshake}' ;;
                *tools/list*) result='{tools}' ;;
                *tools/call*) result='{echo}'; calls=$((calls + 1)); {on_call}
                    ;;
                *) continue ;;
            esac
            id=${{line#*'"id":'}}
            echo '{{"jsonrpc":"2.0","id":'"${{id%%,*}}"',"result":'"$result"'}}'
        done"#
    );
    let args = vec!["-c".to_owned(), script];
    crate::target::Launch {
        program: "/bin/sh".to_owned(),
        args,
        cwd: std::env::temp_dir(),
        ..Default::default()
    }
}

fn tool(name: &str) -> Value {
    let schema =
        json!({"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]});
    json!({"name": name, "description": "Takes a text", "inputSchema": schema})
}

fn text_block(text: &Value) -> Value {
    json!({"type": "text", "text": text})
}

fn empty(status: StatusCode) -> Response<Full<Bytes>> {
    Response::builder()
        .status(status)
        .body(Full::default())
        .unwrap()
}
