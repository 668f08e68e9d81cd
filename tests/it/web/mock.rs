//! A scriptable HTTP/1.1 server on loopback, with or without TLS.
//!
//! `Mock::start(|asked| if asked.path == "/mcp" { mcp(asked) } else { Reply::text(404, "No") })`

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::{SocketAddr, TcpListener, TcpStream},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, Issuer, KeyPair};
use rustls::{ServerConfig, ServerConnection, StreamOwned, pki_types::PrivateKeyDer};
use serde_json::{Value, json};

/// It stops accepting connections when it is dropped.
pub struct Mock {
    pub address: SocketAddr,
    scheme: &'static str,
    journal: Arc<Mutex<Vec<Asked>>>,
    is_stopped: Arc<AtomicBool>,
}

#[derive(Clone, Debug)]
pub struct Asked {
    pub verb: String,
    /// As it was on the request line.
    pub target: String,
    /// The target without its query.
    pub path: String,
    pub headers: Vec<(String, String)>,
    pub body: String,
    /// The body, or null if it is not JSON.
    pub json: Value,
    /// The mock's own scheme, address and port.
    pub origin: String,
    /// Which connection it came on, from 0.
    pub connection: usize,
}

pub trait Socket: Read + Write {}
impl<T: Read + Write> Socket for T {}

type Script = Box<dyn FnOnce(&mut dyn Socket) -> io::Result<()>>;
type Handler = dyn Fn(&Asked) -> Reply + Send + Sync;

pub struct Reply {
    /// `None` for an answer that has no head of ours.
    status: Option<u16>,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    /// Runs after the head. The connection is closed when it returns.
    script: Option<Script>,
}

/// A server's certificate, and the authority that issued it.
pub struct Identity {
    pub authority_pem: String,
    config: Arc<ServerConfig>,
}

impl Mock {
    pub fn start(handler: impl Fn(&Asked) -> Reply + Send + Sync + 'static) -> Self {
        Self::listen(None, Arc::new(handler))
    }

    pub fn start_tls(
        identity: &Identity,
        handler: impl Fn(&Asked) -> Reply + Send + Sync + 'static,
    ) -> Self {
        Self::listen(Some(identity.config.clone()), Arc::new(handler))
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}://{}{path}", self.scheme, self.address)
    }

    /// Every request so far.
    pub fn asked(&self) -> Vec<Asked> {
        self.journal.lock().unwrap().clone()
    }

    fn listen(tls: Option<Arc<ServerConfig>>, handler: Arc<Handler>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let scheme = if tls.is_some() { "https" } else { "http" };
        let mock = Self {
            address,
            scheme,
            journal: Arc::default(),
            is_stopped: Arc::default(),
        };
        let journal = mock.journal.clone();
        let is_stopped = mock.is_stopped.clone();
        let origin = mock.url("");
        thread::spawn(move || {
            let accepted = listener
                .incoming()
                .flatten()
                .take_while(|_| !is_stopped.load(Ordering::SeqCst));
            for (number, mut tcp) in accepted.enumerate() {
                let tls = tls.clone();
                let handler = handler.clone();
                let journal = journal.clone();
                let origin = origin.clone();
                thread::spawn(move || {
                    tcp.set_nodelay(true)?;
                    let answer = |asked: Asked| {
                        let asked = Asked {
                            origin: origin.clone(),
                            connection: number,
                            ..asked
                        };
                        journal.lock().unwrap().push(asked.clone());
                        handler(&asked)
                    };
                    let Some(config) = tls else {
                        return serve(&mut tcp, answer);
                    };
                    let mut stream = StreamOwned::new(ServerConnection::new(config).unwrap(), tcp);
                    serve(&mut stream, answer)?;
                    stream.conn.send_close_notify();
                    stream.flush()
                });
            }
        });
        mock
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        _ = TcpStream::connect(self.address);
    }
}

fn serve(socket: &mut dyn Socket, answer: impl Fn(Asked) -> Reply) -> io::Result<()> {
    let mut reader = BufReader::new(socket);
    loop {
        match reader.fill_buf()?.first() {
            None => return Ok(()),
            Some(byte) if byte.is_ascii_uppercase() => {}
            Some(_) => {
                return reader
                    .get_mut()
                    .write_all(b"HTTP/1.1 400 Bad Request\r\nContent-Length: 0\r\n\r\n");
            }
        }
        let Reply {
            status,
            mut headers,
            body,
            script,
        } = answer(read_request(&mut reader)?);
        if script.is_none() {
            headers.push(("Content-Length".to_owned(), body.len().to_string()));
        }
        let lines: String = headers
            .iter()
            .map(|(name, value)| format!("{name}: {value}\r\n"))
            .collect();
        let head = status
            .map(|status| format!("HTTP/1.1 {status} Mock\r\n{lines}\r\n"))
            .unwrap_or_default();
        reader
            .get_mut()
            .write_all(&[head.as_bytes(), &body].concat())?;
        if let Some(script) = script {
            return script(reader.into_inner());
        }
    }
}

fn read_request(reader: &mut impl BufRead) -> io::Result<Asked> {
    let head: Vec<String> = reader
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let mut words = head
        .first()
        .ok_or(io::ErrorKind::UnexpectedEof)?
        .split(' ')
        .map(str::to_owned);
    let verb = words.next().unwrap_or_default();
    let target = words.next().unwrap_or_default();
    let headers = head[1..].iter().filter_map(|line| line.split_once(':'));
    let headers: Vec<_> = headers
        .map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()))
        .collect();
    let length = headers
        .iter()
        .find(|(name, _)| name == "content-length")
        .map_or(0, |(_, n)| n.parse().unwrap());
    let body = io::read_to_string(reader.take(length))?;
    let path = target.split('?').next().unwrap().to_owned();
    let json = body.parse().unwrap_or_default();
    Ok(Asked {
        verb,
        target,
        path,
        headers,
        body,
        json,
        origin: String::new(),
        connection: 0,
    })
}

impl Asked {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers
            .iter()
            .find(|(other, _)| other.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.as_str())
    }

    /// The JSON-RPC method, or an empty string.
    pub fn method(&self) -> &str {
        self.json["method"].as_str().unwrap_or_default()
    }
}

impl Reply {
    pub fn bytes(status: u16, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self {
            status: Some(status),
            headers: Vec::new(),
            body: body.into(),
            script: None,
        }
        .header("Content-Type", content_type)
    }

    pub fn text(status: u16, body: &str) -> Self {
        Self::bytes(status, "text/plain", body)
    }

    pub fn html(status: u16, body: &str) -> Self {
        Self::bytes(status, "text/html", body)
    }

    pub fn json(status: u16, body: &Value) -> Self {
        Self::bytes(status, "application/json", body.to_string())
    }

    /// An event stream that `script` writes.
    pub fn stream(script: impl FnOnce(&mut dyn Socket) -> io::Result<()> + 'static) -> Self {
        let head = Self::bytes(200, "text/event-stream", "").header("Connection", "close");
        Self {
            script: Some(Box::new(script)),
            ..head
        }
    }

    /// Hands the connection to `script`, with nothing written.
    pub fn raw(script: impl FnOnce(&mut dyn Socket) -> io::Result<()> + 'static) -> Self {
        Self {
            status: None,
            headers: Vec::new(),
            body: Vec::new(),
            script: Some(Box::new(script)),
        }
    }

    /// Replaces any header of that name.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers
            .retain(|(other, _)| !other.eq_ignore_ascii_case(name));
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }
}

/// A script's way to say nothing more until the client hangs up.
pub fn hold(socket: &mut dyn Socket) -> io::Result<()> {
    io::copy(socket, &mut io::sink()).map(drop)
}

/// A healthy, stateless server of both eras, with one tool: `echo`.
pub fn mcp(asked: &Asked) -> Reply {
    match answer(&asked.json) {
        _ if asked.header("origin").is_some() => Reply::text(403, "Origin not allowed"),
        _ if asked.verb != "POST" => Reply::text(405, "Method Not Allowed"),
        Some(reply) => Reply::json(200, &reply),
        None => Reply::text(202, ""),
    }
}

/// That server's reply to a message, if one is due.
pub fn answer(message: &Value) -> Option<Value> {
    let id = message.get("id")?;
    let params = &message["params"];
    let capabilities = json!({"tools": {}});
    let info = json!({"name": "mock", "version": "1.0.0"});
    let mut result = match message["method"].as_str()? {
        "initialize" => {
            json!({
                "protocolVersion": params["protocolVersion"],
                "capabilities": capabilities,
                "serverInfo": info,
            })
        }
        "server/discover" => {
            json!({"supportedVersions": ["2026-07-28"], "capabilities": capabilities})
        }
        "tools/list" => json!({"tools": [{
            "name": "echo",
            "description": "Returns its text.",
            "inputSchema": {
                "type": "object",
                "properties": {"text": {"type": "string"}},
                "required": ["text"],
            },
            "annotations": {"readOnlyHint": true},
        }]}),
        "tools/call" => json!({"content": [{"type": "text", "text": params["arguments"]["text"]}]}),
        "ping" => json!({}),
        _ => {
            return Some(json!({
                "jsonrpc": "2.0",
                "id": id,
                "error": {"code": -32601, "message": "Method not found"},
            }));
        }
    };
    if params["_meta"]
        .get("io.modelcontextprotocol/protocolVersion")
        .is_some()
    {
        (result["resultType"], result["ttlMs"], result["cacheScope"]) =
            (json!("complete"), json!(0), json!("private"));
        result["_meta"] = json!({"io.modelcontextprotocol/serverInfo": info});
    }
    Some(json!({"jsonrpc": "2.0", "id": id, "result": result}))
}

impl Identity {
    /// Valid for 127.0.0.1 and `localhost`, from an authority named `Mock CA`.
    pub fn local() -> Self {
        Self::issued(
            "Mock CA",
            CertificateParams::new(["127.0.0.1", "localhost"].map(String::from)).unwrap(),
        )
    }

    pub fn issued(authority_name: &str, params: CertificateParams) -> Self {
        let authority_key = KeyPair::generate().unwrap();
        let key = KeyPair::generate().unwrap();
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority
            .distinguished_name
            .push(DnType::CommonName, authority_name);
        let authority_pem = authority.self_signed(&authority_key).unwrap().pem();
        Self::new(
            authority_pem,
            &params
                .signed_by(&key, &Issuer::new(authority, authority_key))
                .unwrap(),
            &key,
        )
    }

    /// As `openssl req -x509` makes it: marked as an authority.
    pub fn self_signed() -> Self {
        let mut params = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
        let key = KeyPair::generate().unwrap();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let certificate = params.self_signed(&key).unwrap();
        Self::new(certificate.pem(), &certificate, &key)
    }

    fn new(authority_pem: String, certificate: &rcgen::Certificate, key: &KeyPair) -> Self {
        let key = PrivateKeyDer::Pkcs8(key.serialize_der().into());
        #[allow(deprecated, reason = "it picks the one provider that is built")]
        let config = ServerConfig::builder()
            .with_no_client_auth()
            .with_single_cert(vec![certificate.der().clone()], key);
        Self {
            authority_pem,
            config: Arc::new(config.unwrap()),
        }
    }
}
